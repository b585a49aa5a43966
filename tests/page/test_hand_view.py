"""One hand on the screen and on paper: keys, what-ifs, notices, and a small phone."""

import re
import shutil
from unittest.mock import patch
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import cardspeak
from cardspeak.projections.receipt import Receipt
from page.browsing import button, go
from serving import Server, dealt, url_of
from support import ROOT, checked_down, phh

SMALL_PHONE = {"width": 320, "height": 640}
CUT_NAMES = """() => [...document.querySelectorAll(".hand .name")].filter((name) => {
    const box = name.closest("button, th, .chip") ?? name;
    return [name, box].some((each) => each.scrollWidth > each.clientWidth + 1);
}).map((name) => name.textContent)"""
CARDS_OVER_POINTS = """() => [...document.querySelectorAll(".duel li")].filter((row) => {
    const points = row.querySelector(":scope > .change").getBoundingClientRect();
    const cards = [...row.querySelectorAll(".card")];
    return cards.some((card) => card.getBoundingClientRect().right > points.left);
}).length"""


def test_the_replay_s_keys_never_change_whose_cards_show(open_page):
    tab = open_page("1001", alone=True)
    for label in ("A copy for", "Seen by"):
        tab.get_by_label(label).focus()
        tab.get_by_label(label).select_option(label="Cal")
        tab.wait_for_selector("main[aria-busy=false]")
        for key in ("End", "ArrowLeft", "Home", "ArrowRight", "ArrowRight", "ArrowLeft"):
            tab.keyboard.press(key)
        expect(tab.get_by_label(label)).to_have_value("2")
        expect(tab.locator(".counter")).to_have_text(re.compile("^1 /"))
    tab.keyboard.press("ArrowUp")
    expect(tab.get_by_label("Seen by")).to_have_value("1")


def test_a_link_keeps_the_what_if(open_page):
    clipboard = ["clipboard-read", "clipboard-write"]
    tab = open_page("1004", {"if.scoop_ties": "true"}, alone=True, permissions=clipboard)
    expect(tab.locator(".trial mark").first).to_be_visible()
    button(tab, "Copy a link to this step").click()
    expect(tab.get_by_text("Link copied")).to_be_visible()
    assert "if.scoop_ties=true" in tab.evaluate("navigator.clipboard.readText()")


def test_a_slow_what_if_gives_way_to_a_later_choice(open_page):
    tab, held = open_page("1004", alone=True), []
    tab.route(re.compile("preset=basic"), lambda route: held.append(route))
    tab.get_by_label("Start from").select_option("basic")
    tab.get_by_label("Start from").select_option("two-four")
    expect(tab.locator(".trial")).to_be_visible()
    shown = tab.locator("#what-if").inner_text()
    with tab.expect_request_finished(lambda request: "preset=basic" in request.url):
        held[0].continue_()
    tab.evaluate("fetch('api/words')")  # By its answer, the page has dealt with the slow one.
    assert tab.locator("#what-if").inner_text() == shown
    assert "preset=two-four" in tab.url


def test_an_unknown_option_in_a_link_can_be_undone(open_page):
    tab = open_page("1003", {"if.colour": "red", "if.dealer": "software"})
    expect(tab.get_by_role("alert")).to_contain_text("colour")
    button(tab, "Undo colour = red").click()
    expect(tab.locator(".trial")).to_be_visible()
    assert "colour" not in tab.url


def test_the_ruling_says_why_mucked_aces_lost_and_what_was_not_checked(room, open_page):
    play = ["p2 cc", "p1 cc", *checked_down("p1", "p2"), "p1 sm", "p2 sm KsKh"]
    text = phh(*play, stacks=(100, 100), holes=["AsAh", "KsKh"], hand=6301)
    tab = open_page(f"/hand/{room.add(text)}")
    expect(tab.locator("#ruling")).to_contain_text("p1 mucked a hand that would have won")
    tab.get_by_label("A copy for").select_option(label="p1")
    expect(tab.locator(".sheet")).to_contain_text("p1 mucked a hand that would have won")
    for place in ("#ruling", ".sheet"):
        expect(tab.locator(f"{place} .headline")).to_contain_text("Not checked: the payouts")


def test_the_hand_behind_a_violation_across_hands_names_it(room, open_page):
    def at_the_table(number, names, stacks):
        ends = [stacks[0] - 5, stacks[1] + 5, stacks[2]]
        fields = {"players": names, "finishing_stacks": ends, "table": "Leaky", "hand": number}
        return room.add(phh("p3 f", "p1 f", stacks=stacks, **fields))

    at_the_table(6311, ["Ida", "Jo", "Kit"], [500, 600, 700])
    at_the_table(6312, ["Jo", "Kit", "Ida"], [605, 660, 495])
    tab = open_page("/investigate", {"table": "Leaky", "run": "1"}, alone=True)
    violation = tab.locator("#violations .across", has_text="stack-continuity")
    expect(violation).to_contain_text("40 has vanished", timeout=120_000)
    violation.get_by_role("link", name="6312").click()
    expect(tab.locator("#ruling")).to_contain_text("40 has vanished")
    tab.reload()
    expect(tab.locator(".sheet")).to_contain_text("stack-continuity")
    tab.get_by_label("A copy for").select_option("all")
    expect(tab.locator(".sheet")).to_contain_text("40 has vanished")


def test_a_live_hand_says_when_the_server_has_stopped(tmp_path, visit):
    with Server(tmp_path) as server:
        query = urlencode({"token": server.issue("auditor")})
        tab = visit(f"{url_of(server)}#/hand/{dealt(server.client()).id}?{query}")
        expect(tab.locator("#ruling h2")).to_have_text("in play")
    expect(tab.locator(".connection")).to_contain_text("The server is not answering")


def test_a_superseded_reading_links_to_the_later_one(tmp_path, visit):
    path = shutil.copyfile(ROOT / "tests/proofs/format-1/store.sqlite", tmp_path / "old.db")
    with cardspeak.open_store(path, write=True) as store:
        earlier = [listing.id for listing in store.hands()]
        store.reread()
        token = store.tokens.issue("auditor")
        store.history.address.token_path.write_text(token)  # The test's server reads one there.
        old, new = next((id, by) for id in earlier if (by := store.load_replay(id).superseded_by))
    with Server(tmp_path, store=str(path)) as server:
        tab = visit(f"{url_of(server)}#/hand/{old}?token={token}")
        expect(tab.locator(".sheet")).to_contain_text(f"The later reading's id is {new}.")
        tab.get_by_role("link", name="Open the later reading").click()
        expect(tab).to_have_url(re.compile(new))
        expect(tab.locator("#ruling")).not_to_contain_text("no longer stands")


def test_a_receipt_of_another_edition_that_differs_is_told(room, open_page, tmp_path):
    (tmp_path / "hand.phh").write_text(phh("p3 f", "p1 f", hand=6331), "utf-8")
    then = Receipt("faulty", "settled", (), ("payout 0",), edition=1)
    with (
        patch("cardspeak.services.store.whole_hands.receipt_for", return_value=then),
        cardspeak.open_store(room.store, write=True) as store,
    ):
        store.import_hands(tmp_path / "hand.phh")
    tab = open_page("6331")
    expect(tab.locator("#ruling h2")).to_have_text("clean")
    for place in ("#ruling", ".sheet"):
        expect(tab.locator(place)).to_contain_text(re.compile("rules edition 1.*faulty"))


@pytest.mark.parametrize("number", ["1004", "2013", "long names"])
def test_a_small_phone_cuts_no_name_and_covers_no_points(room, open_page, number):
    tab = open_page(viewport=SMALL_PHONE)
    if number == "long names":
        names = [f"TheGreatGrinderOfLisbon_{n}" for n in range(3)]
        play = ["p3 cc", "p1 cc", "p2 cc", *checked_down("p1", "p2", "p3")]
        go(tab, f"/hand/{room.add(phh(*play, players=names, hand=6321))}")
    else:
        go(tab, f"/hand/{room.id_of(number)}")
    assert tab.evaluate(CUT_NAMES) == []
    assert tab.evaluate(CARDS_OVER_POINTS) == 0
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
