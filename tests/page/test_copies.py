"""Whose copy is printed, what it says of refunds, and the forms of a dispute."""

import json

import pytest
from playwright.sync_api import expect

from builders.disputed_hands import BO, CY, SITE, exports
from cardspeak.v1.events_pb2 import OUTCOME_REJECTED as REJECTED
from cardspeak.v1.events_pb2 import OUTCOME_UPHELD as UPHELD
from page.browsing import button, on_both_stores, pages_in, set_language, unreachable


class Hand:
    """Bo has disputed Ann's export, and then Cy his own."""

    def __init__(self, room):
        self.number, *texts = exports()
        self.first, self.second = map(room.add, texts)
        self.staff = room.client(token=room.auditor)
        self.bos = self.staff.open_dispute(self.first, "Bo's claim", seat=BO).dispute.dispute
        self.cys = self.staff.open_dispute(self.second, "Cy's claim", seat=CY).dispute.dispute


@pytest.fixture
def hand(room):
    return Hand(room)


def download(tab):
    with tab.expect_download() as started:
        button(tab, "Download evidence").click()
    return started.value.suggested_filename, started.value.path().read_text("utf-8")


@on_both_stores
def test_the_copy_stays_with_its_reader_when_a_dispute_is_closed(hand, open_page):
    tab = open_page(hand.number)
    expect(tab.locator("#disputes blockquote")).to_have_text(["Bo's claim", "Cy's claim"])
    tab.get_by_label("A copy for").select_option(label="Bo")
    cys = tab.locator(".dispute", has_text="Cy's claim")
    cys.get_by_text("Close this dispute").click()
    cys.get_by_label("Outcome").select_option("upheld")
    cys.get_by_label("The decision").fill("Bo was not paid.")
    cys.locator(".refunds").get_by_label("Bo").fill("1,40")
    button(cys, "Record the decision").click()
    expect(cys.get_by_role("alert")).to_contain_text("1400 or 1400.50")
    cys.locator(".refunds").get_by_label("Bo").fill("1,000 ")
    button(cys, "Record the decision").click()
    balance = "Bo was owed 1,400 and has been refunded 1,000. Outstanding: 400."
    expect(tab.locator("#ruling")).to_contain_text(balance)

    sheet = tab.locator(".sheet")
    expect(sheet).to_contain_text("This copy is for: Bo.")
    expect(sheet).to_contain_text(balance)
    expect(sheet).not_to_contain_text("Cy's claim")
    expect(sheet).not_to_contain_text("Bo was not paid.")
    name, evidence = download(tab)
    assert (name, "QsQh" in evidence) == (f"evidence-{hand.number}-for-Bo.json", False)
    tab.get_by_label("A copy for").select_option(label="Cy")
    assert "QsQh" in download(tab)[1]  # From his own export.


def test_a_copy_for_anyone_holds_no_player_s_words(room, hand, open_page):
    tab = open_page(f"/hand/{hand.first}", token=room.token)
    expect(tab.locator("#disputes")).to_contain_text("Bo's claim")
    expect(tab.locator(".sheet")).to_contain_text("This copy is for")
    expect(tab.locator(".sheet")).not_to_contain_text("'s claim")


@on_both_stores
def test_a_decided_dispute_is_listed_for_those_who_may_see_it(room, hand):
    hand.staff.close_dispute(hand.first, hand.bos, REJECTED, "No.")

    def listed(token, **fields):
        rows = room.ask("disputes", token, **fields).json["hands"]
        return [each for row in rows if row["hand"] == hand.number for each in row["disputes"]]

    (decided,) = listed(room.auditor, decided="yes")
    assert decided["claim"] == "Bo's claim"
    assert decided["closed"]["by"] and decided["closed"]["at"] >= decided["opened"]
    for token in (room.issue("analyst"), room.issue("player", player="Ann", site=SITE)):
        assert listed(token) == listed(token, decided="yes") == []
        rows = room.ask("hands", token, number=hand.number).json["hands"]
        assert [row["disputed"] for row in rows] == [False]
    assert room.ask("hands", number=hand.number).json["hands"][0]["disputed"]


def test_a_long_claim_leaves_the_sheet_legible_and_an_earlier_refund_on_it(hand, open_page):
    hand.staff.close_dispute(hand.first, hand.bos, UPHELD, "Yes.", refunds={BO: 1400})
    again = hand.staff.open_dispute(hand.first, "More!\n" * 660, seat=BO).dispute.dispute
    hand.staff.close_dispute(hand.first, again, REJECTED, "不" * 4000)
    tab = open_page(f"/hand/{hand.second}")
    expect(tab.locator(".sheet")).to_contain_text("Bo was refunded 1,400")
    assert pages_in(tab.pdf()) == 1
    assert float(tab.locator(".sheet").evaluate("s => s.style.getPropertyValue('--fit')")) > 0.8


def test_a_claim_needs_its_player_and_survives_what_goes_wrong(hand, open_page):
    tab = open_page(f"/hand/{hand.first}", alone=True)
    claim, player = tab.locator("[name=claim]"), tab.locator("[name=seat]")
    tab.get_by_text("Open a dispute").click()
    claim.fill("Half typed")
    assert not player.evaluate("select => select.checkValidity()")
    player.select_option(label="Ann")
    with unreachable(tab):
        button(tab, "Record the dispute").click()
        expect(tab.locator("#disputes").get_by_role("alert")).to_be_visible()
    set_language(tab, "zh-Hant")
    set_language(tab, "en")
    tab.get_by_role("link", name="Disputes").click()
    expect(tab.get_by_role("heading", name="Open disputes")).to_be_visible()
    tab.go_back()
    expect(claim).to_have_value("Half typed")

    tab.route("**/disputes", lambda call: (call.fetch(), call.abort()), times=1)
    button(tab, "Record the dispute").click()
    expect(tab.locator("#disputes").get_by_role("alert")).to_be_visible()
    claim.fill("Edited")
    button(tab, "Record the dispute").click()
    expect(tab.locator("#disputes")).to_contain_text("What you sent before was recorded")
    expect(tab.locator("#disputes blockquote").last).to_have_text("Half typed")
    expect(claim).to_have_value("Edited")


@pytest.mark.parametrize(
    ("typed", "amount"),
    [("140 ", "140"), ("1 400", "1400"), ("１，４００", "1400"), ("1.400", None), ("-5", None)],
)
def test_a_refund_is_read_as_people_type_it(room, hand, typed, amount):
    decision = {"request_id": hand.number, "dispute": hand.bos, "outcome": 1, "decision": "Yes"}
    body = json.dumps(decision | {"refunds": {BO: typed}})
    answer = room.ask(f"hands/{hand.first}/decisions", body=body)
    assert answer.json.get("reason") == (None if amount else "unclear-amount")
    assert hand.staff.hand(hand.first).disputes[0].closed.refunds.get(BO) == amount
