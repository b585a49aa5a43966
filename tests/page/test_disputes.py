"""Four disputes, each from the search to the evidence that goes back to the player."""

import json

import pytest
from playwright.sync_api import expect

from page.browsing import button, cards_in, find, on_both_stores, pages_in, rows_of
from page.conftest import Room
from support import call


@pytest.fixture
def room(request, tmp_path):
    """A room for each test, since a refund changes what other tests expect of the example hands."""
    on_postgresql = getattr(request, "param", "sqlite") == "postgresql"
    store = request.getfixturevalue("postgresql").fresh() if on_postgresql else None
    with Room(tmp_path, store) as room:
        yield room


def open_dispute(tab, player, claim):
    tab.get_by_text("Open a dispute").click()
    tab.get_by_label("For the player").select_option(label=player)
    tab.get_by_label("What is said to be wrong").fill(claim)
    button(tab, "Record the dispute").click()
    expect(tab.locator("#disputes blockquote")).to_have_text(claim)


def close_dispute(tab, outcome, decision, **refunds):
    tab.get_by_text("Close this dispute").click()
    tab.get_by_label("Outcome").select_option(outcome)
    tab.get_by_label("The decision").fill(decision)
    for player, amount in refunds.items():
        tab.locator(".refunds").get_by_label(player).fill(amount)
    button(tab, "Record the decision").click()
    expect(tab.locator("#disputes .badge")).to_have_text(outcome)


def send_back(tab, folder, player):
    """The evidence, once `verify` has accepted it. Both it and the print are the claimant's."""
    expect(tab.get_by_label("A copy for").locator(":checked")).to_have_text(player)
    with tab.expect_download() as download:
        button(tab, "Download evidence").click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    assert call("verify", path).returncode == 0
    expect(tab.locator(".sheet footer")).to_contain_text(f"This copy is for: {player}.")
    assert pages_in(tab.pdf()) == 1
    return path.read_text("utf-8")


@on_both_stores
def test_a_side_pot_paid_wrongly(room, visit, tmp_path):
    tab = visit(room.url)
    tab.get_by_label("Token").fill(f" {room.auditor}\n")
    button(tab, "Sign in").click()
    find(tab, "1002")

    expect(tab.locator("#ruling h2")).to_have_text("faulty")
    expect(tab.locator("#ruling .debts li")).to_have_text(
        ["Ben is owed 140.", "Ana was overpaid by 140."]
    )
    expect(tab.locator("#pots dt")).to_have_text(["Main pot120", "Side pot 1140"])
    expect(tab.locator("#pots dd")).to_have_text(["Anawins 120BenCal", "Benwins 140Cal"])
    assert rows_of(tab.locator("#money")) == {
        "Ana": ["40", "120", "260", "−140", "+80"],
        "Ben": ["110", "140", "0", "+140", "+30"],
        "Cal": ["110", "0", "0", "–", "−110"],
    }
    finding = tab.locator("#timeline .finding").first
    expect(finding).to_contain_text("payoutTDA 13, 21, 23line 19")
    expect(finding.locator("samp")).to_have_text("finishing_stacks = [260, 0, 150]")
    button(finding, "line 19").click()
    expect(tab.locator("#record .now")).to_be_in_viewport()
    expect(tab.locator("#record .now")).to_contain_text("finishing_stacks")
    expect(tab.locator("#showdown .made")).to_have_text(
        ["a pair, JBest: Side pot 1", "high card, A", "a pair, ABest: Main pot"]
    )

    open_dispute(tab, "Ben", "My jacks beat Cal, and I got nothing.")
    tab.get_by_role("link", name="Disputes").click()
    expect(tab.locator(".hand-row", has_text="1002")).to_contain_text("My jacks beat Cal")
    tab.get_by_role("link", name="1002").click()
    close_dispute(tab, "upheld", "The side pot was yours.", Ben="140")
    expect(tab.locator("#disputes")).to_contain_text("Ben was refunded 140.")
    assert "1002" not in [hand["hand"] for hand in room.ask("disputes").json["hands"]]

    evidence = send_back(tab, tmp_path, "Ben")
    assert json.loads(evidence)["ruling"]["verdict"] == "faulty"
    assert "The side pot was yours." in evidence


def test_three_hole_cards_at_showdown(open_page, tmp_path):
    tab = open_page()
    tab.get_by_label("Player", exact=True).fill("Dee")
    tab.get_by_label("Rule").select_option("dead-hand")
    button(tab, "Search").click()
    expect(tab.locator(".hand-row a")).to_have_text(["1003"])
    tab.get_by_role("link", name="1003").click()

    expect(tab.locator("#ruling h2")).to_have_text("clean")
    expect(tab.locator("#ruling .finding")).to_contain_text("too late for a misdeal")
    expect(tab.locator("#timeline li:has(.substantial) .event")).to_have_text("6Ben calls 4")
    expect(tab.locator("#showdown .says")).to_have_text(["dead hand", "a pair, 9"])
    button(tab, "Step 16").click()
    expect(tab.locator(".caption")).to_contain_text("Ben shows K♥")
    ben = tab.get_by_role("group", name="Ben")
    assert cards_in(ben) == ["K of hearts", "Q of hearts", "7 of clubs"]
    expect(ben.locator(".tag")).to_have_text("dead hand")

    open_dispute(tab, "Ben", "That was a misdeal.")
    close_dispute(tab, "rejected", "It was too late for a misdeal.")
    assert "dead-hand" in send_back(tab, tmp_path, "Ben")


def test_a_fouled_deck(open_page, tmp_path):
    tab = open_page()
    for label, text in {"Table": "Harbour", "From": "2026/3/16", "Until": "2026-03"}.items():
        tab.get_by_label(label, exact=True).fill(text)
    button(tab, "Search").click()
    expect(tab.locator(".hand-row a")).to_have_text(["2014"])
    tab.get_by_role("link", name="2014").click()

    expect(tab.locator("#ruling")).to_contain_text("The hand is void, and every stake goes back.")
    expect(tab.locator("#ruling .finding").first).to_contain_text("appears more than once")
    assert cards_in(tab.locator(".boards")).count("9 of hearts") == 2
    expect(tab.locator(".chips-left")).to_have_text(["1,000"] * 3)
    assert rows_of(tab.locator("#money"))["Ben"] == ["150", "150", "450", "−300", "0"]

    open_dispute(tab, "Cal", "There were two nines of hearts.")
    close_dispute(tab, "upheld", "The deck was fouled.", Ana="150", Cal="150")
    evidence = send_back(tab, tmp_path, "Cal")
    assert ("QsQh" in evidence, "AsAh" in evidence) == (True, False)


def test_a_scoop_that_the_player_did_not_expect(open_page, tmp_path):
    tab = open_page()
    find(tab, "1004")

    expect(tab.locator("#ruling .debts")).to_contain_text("Mei is owed 150.")
    assert rows_of(tab.locator("#money"))["Mei"] == ["+2", "−13", "+20", "+150"]
    button(tab, "Mei against Hua: −5").click()
    expect(tab.locator(".duel li > .change")).to_have_text(["0", "−1", "−1", "−3", "−5", "−50"])
    expect(tab.locator(".duel")).not_to_contain_text("Scoop")
    button(tab, "Bo against Mei: −6 scoop").click()
    expect(tab.locator(".duel li", has_text="Scoop: Mei")).to_contain_text("−3")

    button(tab, "scoop_ties = true").click()
    expect(tab.locator(".trial")).to_contain_text("This is a what-if, and not the ruling.")
    trial = rows_of(tab.locator(".trial table").first)  # The second is the grid of pairs.
    assert (trial["Verdict"], trial["Mei"]) == (["faulty", "clean"], ["+20", "−130"])
    expect(tab.locator("#ruling h2")).to_have_text("faulty")

    open_dispute(tab, "Mei", "I tied the front, so that was no scoop.")
    close_dispute(tab, "upheld", "A scoop takes all three rows here.", Mei="150")
    assert "settlement" in send_back(tab, tmp_path, "Mei")
    expect(tab.locator(".sheet .own-pair").first).to_contain_text("Mei against Hua −5")
