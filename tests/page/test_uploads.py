"""A file or pasted text is audited and replayed, and stored only when that is asked for."""

from playwright.sync_api import expect

from cardspeak.services.commands import limits
from page.browsing import button, on_both_stores, set_language, unreachable
from support import EXAMPLES, phh, walks, zipped

SIDE_POT = (EXAMPLES / "side-pot.phh").read_text("utf-8")


def choose(tab, name, data):
    file = {"name": name, "mimeType": "text/plain", "buffer": data}
    tab.locator("input[type=file]").set_input_files(file)


def test_pasted_text_opens_in_the_replay_and_is_not_stored(room, open_page):
    tab = open_page("/upload", token=room.issue("analyst"))
    tab.get_by_label("Or paste its text").fill(SIDE_POT.replace("1002", "7001"))
    button(tab, "Audit").click()
    tab.get_by_role("link", name="7001").click()
    expect(tab.locator("#ruling .debts")).to_contain_text("Ben is owed 140.")
    expect(tab.locator("#timeline samp").first).to_contain_text("finishing_stacks")
    button(tab, "Compare").click()
    expect(tab.locator(".trial")).to_be_visible()
    assert room.ask("hands", number="7001").json["hands"] == []

    tab.reload()
    expect(tab.get_by_role("alert")).to_contain_text("Drop it in once more.")


@on_both_stores
def test_a_dropped_file_is_stored_when_a_platform_asks(room, open_page):
    tab, text = open_page(token=room.token), phh("p3 f", "p1 f", hand=7002)
    dropped = tab.evaluate_handle(
        """text => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "walk.phh"));
            return transfer;
        }""",
        text,
    )
    tab.dispatch_event("main", "drop", {"dataTransfer": dropped})
    button(tab, "Add them to the store").click()
    expect(tab.get_by_role("status")).to_have_text("New hands stored: 1.")
    assert room.id_of("7002")
    assert room.ask("upload/keep", body=text).status == 403


def test_what_cannot_be_audited_gets_a_clear_message(open_page):
    tab = open_page("/upload")
    choose(tab, "year.txt", b" " * (limits.MESSAGE_BYTES + 1))
    expect(tab.get_by_role("alert")).to_contain_text("year.txt is over the limit of 4 MiB.")
    choose(tab, "notes.txt", b"Dear support, I was robbed.")
    expect(tab.get_by_role("alert")).to_contain_text("Could not be read: 1notes.txt")

    bad, good = SIDE_POT.replace("AhAd", "AhZz"), SIDE_POT.replace("Ana", "陳小美").encode("utf-16")
    choose(tab, "export.zip", zipped({"bad.phh": bad, "good.phh": good}))
    expect(tab.get_by_role("alert")).to_contain_text("export.zip/bad.phh")
    expect(tab.get_by_role("alert")).to_contain_text("ine 8")
    tab.get_by_role("link", name="1002").click()
    expect(tab.locator("#ruling")).to_contain_text("陳小美 was overpaid by 140.")


def paste(tab, text):
    tab.get_by_label("Or paste its text").fill(text)
    button(tab, "Audit").click()


def test_pasted_text_stays_whatever_happens(open_page):
    tab = open_page("/upload", alone=True)
    box = tab.locator("textarea")
    paste(tab, "Dear support")
    expect(tab.get_by_role("alert")).to_contain_text("Could not be read")
    expect(box).to_have_value("Dear support")

    with unreachable(tab):
        paste(tab, SIDE_POT)
        expect(tab.get_by_role("alert")).to_contain_text("The server did not answer.")
        expect(box).to_have_value(SIDE_POT)
    button(tab, "Try again").click()
    expect(tab.locator(".hand-row a")).to_have_text("1002")
    expect(box).to_have_value(SIDE_POT)

    box.fill("half typed")
    tab.get_by_role("link", name="1002").click()
    expect(tab.locator("#ruling")).to_be_visible()
    tab.go_back()
    expect(box).to_have_value("half typed")
    choose(tab, "other.phh", SIDE_POT.encode())
    expect(tab.locator(".tally h2")).to_have_text("other.phh")
    with unreachable(tab):
        tab.locator("#language").select_option("zh-Hans")
        expect(tab.get_by_role("alert")).to_contain_text("The server did not answer.")
    set_language(tab, "zh-Hant")
    expect(box).to_have_value("half typed")


def test_the_summary_says_what_has_no_ruling_and_what_was_not_checked(open_page):
    tab, stops_early = open_page("/upload"), phh("p3 cc")
    paste(tab, f"{walks([1, 2])}[3]\n{stops_early}[4]\n{stops_early}[5]\n{phh('p9 f')}")
    causes = tab.locator("#causes li")
    expect(causes.locator("> b")).to_have_text(["2", "1"])
    expect(causes.locator(".badge")).to_have_text(["undetermined", "unreadable"])
    expect(tab.locator("#unchecked")).to_contain_text("4the payouts, which the record lacks")


def test_a_guessed_encoding_is_named(open_page):
    tab = open_page("/upload")
    choose(tab, "old.phh", SIDE_POT.replace("Ana", "陳小美").encode("big5"))
    expect(tab.locator(".audited")).to_contain_text("old.phh was read as")


def test_a_hand_of_another_site_is_not_stored_and_is_named(room, open_page):
    tab = open_page("/upload", token=room.issue("platform", site="Harbour Poker"))
    paste(tab, phh("p3 f", "p1 f", hand=7020, venue="Elsewhere"))
    button(tab, "Add them to the store").click()
    expect(tab.get_by_role("alert")).to_contain_text("Not stored: 1")
    assert room.ask("hands", number="7020").json["hands"] == []


def test_two_pastes_have_two_addresses(open_page):
    tab, addresses = open_page("/upload"), {}
    for number in ("7011", "7012"):
        paste(tab, SIDE_POT.replace("1002", number))
        tab.get_by_role("link", name=number).click()
        expect(tab.get_by_role("heading", level=1)).to_have_text(f"Hand {number}")
        addresses[number] = tab.url
        tab.get_by_role("link", name="Audit a file").click()
        expect(tab.locator(".hand-row a")).to_have_text(number)
    for number, address in addresses.items():
        tab.goto(address)
        expect(tab.get_by_role("heading", level=1)).to_have_text(f"Hand {number}")


def test_a_dropped_folder_gets_a_plain_message(open_page):
    tab = open_page()
    dragged = {"items": [], "files": [str(EXAMPLES)], "dragOperationsMask": 1}
    devtools = tab.context.new_cdp_session(tab)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 9, "y": 99, "data": dragged})
    expect(tab.get_by_role("alert")).to_contain_text("examples is a folder. Drop a zip of it")


def test_the_server_holds_to_its_own_limits(room):
    whole, over = b" " * limits.MESSAGE_BYTES, b" " * (limits.MESSAGE_BYTES + 1)
    assert room.ask("upload", body=whole).status == 200
    for body in (over, iter([over, over])):  # With its length declared, and without.
        answer = room.ask("upload", body=body)
        assert answer.status == 413 and "over the limit of 4 MiB" in answer.json["message"]

    many = "".join(f"[{n}]\nvariant = 'F5S'\n" for n in range(limits.IMPORT_HANDS + 1))
    assert "over the limit of 5,000 hands" in room.ask("upload", body=many).json["message"]
    assert room.ask("upload/1", body=SIDE_POT).status == 404
