"""`cardspeak view`: the page on files, with nothing to set up and nothing left behind."""

import signal
import sys
from urllib.parse import parse_qs

import pytest
from playwright.sync_api import expect

from page.browsing import button, viewing
from serving import fetch
from support import EXAMPLES, eventually, run


def test_one_hand_opens_at_once_and_nothing_is_left(visit, tmp_path):
    arguments = EXAMPLES / "side-pot.phh", "--no-browser"
    with viewing(tmp_path, *arguments, CARDSPEAK_KEY=str(tmp_path / "real.key")) as (process, url):
        tab = visit(url)
        expect(tab.locator("#ruling")).to_contain_text("Ben is owed 140.")
        expect(tab.locator("#disputes")).to_have_count(0)
        with tab.expect_download():
            button(tab, "Download evidence").click()
        expect(tab.locator("#ruling")).to_contain_text("a key that lasts only as long as")
        assert fetch(url, "/api/hands").status == 401
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGHUP and a shell script")
def test_it_opens_the_browser_names_what_it_cannot_read_and_tidies_up_on_a_hangup(tmp_path):
    folder, browser, opened = tmp_path / "empty", tmp_path / "browser", tmp_path / "opened"
    folder.mkdir()
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}.part && mv {opened}.part {opened}\n')
    browser.chmod(0o700)
    with viewing(folder, EXAMPLES, "missing.txt", BROWSER=str(browser)) as (process, url):
        eventually(opened.exists)
        assert opened.read_text().strip() == url
        (token,) = parse_qs(url.partition("?")[2])["token"]
        assert fetch(url, "/api/session", token).json["unreadable"][0]["source"] == "missing.txt"
        hands = fetch(url, "/api/hands", token).json["hands"]
        assert {"1001", "1002"} < {hand["hand"] for hand in hands}
        disputes = f"/api/hands/{hands[0]['id']}/disputes"
        assert fetch(url, disputes, token, body="{}").json["reason"] == "nothing-is-kept"
        process.send_signal(signal.SIGHUP)
        assert process.wait(30) == 2 and "missing.txt" in process.stderr.read()
    assert list(folder.iterdir()) == []


def test_a_link_in_another_browser_asks_for_the_address_that_was_printed(visit, tmp_path):
    with viewing(tmp_path, EXAMPLES / "side-pot.phh", "--no-browser") as (_, url):
        tab = visit(url.partition("?")[0])
        expect(tab.locator("main")).to_contain_text("started by `cardspeak view`")
        expect(tab.locator("main")).not_to_contain_text("token issue")
        tab.get_by_label("The address that it printed").fill(url)
        button(tab, "Sign in").click()
        expect(tab.locator("#ruling")).to_contain_text("Ben is owed 140.")


def test_with_no_files_it_opens_on_the_form_for_a_hand_from_paper(tmp_path):
    with viewing(tmp_path, "--no-browser") as (_, url):
        path, _, query = url.partition("#")[2].partition("?")
        (token,) = parse_qs(query)["token"]
        assert path == "/enter"
        assert len(fetch(url, "/api/entry/check", token, body="{}").json["deck"]) == 52


def test_with_nothing_to_show_it_says_why_and_stops(tmp_path):
    done = run("view", "missing.txt", cwd=tmp_path, TMPDIR=str(tmp_path))
    assert (done.returncode, done.stdout) == (2, "") and "missing.txt" in done.stderr
    assert list(tmp_path.iterdir()) == []
