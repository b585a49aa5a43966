"""One short day's work in Firefox. The other tests run in Chromium."""

from page.firefox import ENTER, FIREFOX, HOME, RIGHT, running_firefox
from support import EXAMPLES, need, walks

ROWS = "document.querySelectorAll('.hand-row').length"


def test_a_hand_is_found_replayed_and_audited_in_firefox(room, tmp_path):
    need("" if FIREFOX else "needs firefox-esr on PATH")
    list(room.client().import_hands([walks(range(9500, 9540), table="Fox")]))
    with running_firefox(tmp_path) as firefox:
        firefox.call("Navigate", url=f"{room.url}#/?table=Fox")
        firefox.type("#token", room.auditor + ENTER)
        firefox.click(".paged > button")
        firefox.wait_until(f"{ROWS} === 40")
        firefox.click(".hand-row:nth-child(35) a")
        firefox.wait_for_text("h1", "Hand 9505")
        firefox.call("Back")
        firefox.wait_until(f"{ROWS} === 40 && scrollY > 0")

        firefox.click(".brand")
        firefox.wait_until("document.getElementById('table').value === ''")
        firefox.type("#number", "Hand #1002" + ENTER)
        firefox.wait_for_text("#ruling", "Ben is owed 140.")
        firefox.type("#step", HOME + RIGHT)
        firefox.wait_for_text(".caption", "posts")

        firefox.click("nav a[href^='#/upload']")
        firefox.type("#paste", "half typed")
        firefox.type("[type=file]", str(EXAMPLES / "thirteen-dispute.toml"))
        firefox.wait_for_text(".hand-row", "1004")
        firefox.click("#language [value=zh-Hant]")
        firefox.wait_for_text("h1", "查核檔案")
        assert firefox.evaluate("document.getElementById('paste').value") == "half typed"
        firefox.click(".hand-row a")
        firefox.wait_for_text(".stage", "Mei")
        assert firefox.evaluate("document.documentElement.scrollWidth <= innerWidth")
