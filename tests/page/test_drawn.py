"""What the page is sent agrees with the audit, for every kind of hand."""

import json
from decimal import Decimal
from itertools import islice, takewhile

import pytest

import cardspeak
from builders.site_hands import pokerstars, winamax, written
from cardspeak.domain.thirteen.house import FRONT_EXTRAS
from cardspeak.formats.report.types import to_json
from cardspeak.formats.wording import LANGUAGES
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.web import hands
from cardspeak.services.web.context import PageContext, PageRequest
from page.browsing import HANDS
from serving import holdem, walked
from support import CASES, CORPUS, needs_corpus


def drawn(folder, *paths, most=None):
    """Each stored hand as the page gets it, beside its report."""
    with cardspeak.open_store(folder / "hands.db", write=True) as store:
        store.import_hands(*paths)
        context = PageContext(store.history, None, None, None)
        for n, listing in enumerate(islice(store.hands(), most)):
            fields = {"hand": listing.id}
            request = PageRequest(context, Reader(Role.AUDITOR), LANGUAGES[n % 3], fields, b"")
            yield json.loads(to_json(hands.stored(request))), store.replay(listing.id)


def is_before_payment(step):
    is_paid = step["paying"] or any(seat["paid"] for seat in step["seats"])
    return not (is_paid or step.get("settled"))


def check(hand, report):
    name = hand["name"]
    assert hand["ruling"]["verdict"] == report.verdict, name
    for found in hand["ruling"]["findings"] if hand["steps"] else ():
        assert (found["event"] or 0) < len(hand["steps"]), name
        assert (found["line"] or hand["record"]["first"]) - hand["record"]["first"] >= 0, name
    if hand["kind"] != "poker":
        return
    for step in takewhile(is_before_payment, hand["steps"]):  # No chip appears or goes missing.
        stacks = [seat["stack"] for seat in step["seats"]]
        if None not in stacks and "house-money" not in [f.rule for f in report.findings]:
            start = sum(Decimal(seat["stack"]) for seat in hand["steps"][0]["seats"])
            assert sum(map(Decimal, stacks)) + Decimal(step["total"]) == start, name
    halves = [
        (shown["seat"], shown[half])
        for board in hand["showdown"]
        for shown in board["hands"]
        for half in ("high", "low")
        if shown[half]
    ]
    best = {(seat, take["pot"]) for seat, half in halves for take in half["takes"]}
    pots = enumerate(hand["steps"][-1]["pots"])
    assert best <= {(won["seat"], n) for n, pot in pots for won in pot["won"]}, name
    for player, account in zip(hand["players"], hand["accounts"], strict=True):
        if report.net and account["paid"] is not None and report.verdict != "undetermined":
            put_in, due, paid = (Decimal(account[key]) for key in ("put_in", "due", "paid"))
            assert (due - put_in, due - paid) == (report.net[player], report.owed.get(player, 0)), (
                name
            )


def test_every_worked_case(tmp_path):
    assert len([check(*each) for each in drawn(tmp_path, CASES)]) > 100


@needs_corpus
@pytest.mark.parametrize("part", ["sites/winamax", "sites/ggpoker", "ohh", "phh/famous"])
def test_real_hands(tmp_path, part):
    assert [check(*each) for each in drawn(tmp_path, CORPUS / part, most=60)]


def test_a_hand_left_alone_on_two_boards_is_the_best_on_both(tmp_path):
    text = (HANDS / "two-boards.phh").read_text("utf-8")
    text = text.replace(', "p2 sm QcJcTs9d", "p3 sm As3d4c8s"', "")
    (tmp_path / "mucks.phh").write_text(text.replace('7s",', '7s", "p2 sm", "p3 sm",'), "utf-8")
    ((hand, _),) = drawn(tmp_path, tmp_path / "mucks.phh")
    best = [[s["seat"] for s in run["hands"] if s["high"]["takes"]] for run in hand["showdown"]]
    assert best == [[0], [0]]


def test_a_site_s_rules_go_by_its_own_name_where_another_s_are_alike(tmp_path):
    (tmp_path / "hand.txt").write_text(written(winamax), "utf-8")
    assert [hand["rules"] for hand, _ in drawn(tmp_path, tmp_path / "hand.txt")] == ["winamax"]


def test_two_exports_of_a_hand_show_as_one_and_lend_no_card_to_a_player(room):
    anns = written(pokerstars).replace("7001", "8001")
    room.add(anns)
    room.add(anns.replace("to Ann [As Ah]", "to Bo [8c 4s]"))
    path = f"hands/{room.id_of('8001')}"

    def known(**fields):
        hand = room.ask(path, **fields).json
        dealt = [step for step in hand["steps"] if "is dealt" in step["says"]][-1]
        held = zip(hand["players"], dealt["seats"], strict=True)
        return {name: seat["cards"] for name, seat in held if "??" not in seat["cards"]}

    assert known() == {"Ann": ["As", "Ah"], "Bo": ["8c", "4s"]}
    hand = room.ask(path).json
    assert known(**{"as": hand["players"].index("Bo")}) == {"Bo": ["8c", "4s"]}
    assert len(hand["cautions"]) == 1


def test_every_house_option_that_is_offered_can_be_tried(room):
    not_numbers = {"extra_suits": "s", "horse": "Ah", "jackpot_card": "Ah"}
    for number in ("1001", "1004"):
        path = f"hands/{room.id_of(number)}"
        offered = room.ask(path).json["what_if"]
        assert len(offered["options"]) > 15 and all(each["help"] for each in offered["options"])
        for each in offered["options"]:
            name, usual = each["name"], (each["values"] or [each["pinned"] or "1"])[-1]
            change = {f"if.{name}": not_numbers.get(name, usual)}
            if (front := name.removeprefix("royalties.front.")) in FRONT_EXTRAS:
                assert "front_order" in room.ask(f"{path}/what-if", **change).json["message"]
                change["if.front_order"] = f"high-card,pair,{front},trips"
            assert room.ask(f"{path}/what-if", **change).status == 200, each


def test_a_search_goes_from_the_newest_hand_back_a_page_at_a_time(room):
    client, table = room.client(), {"details": {"table": "Paged"}}
    stored = [walked(client, opening=holdem(**table)).id for _ in range(27)]
    first = room.ask("hands", table="Paged").json
    rest = room.ask("hands", table="Paged", after=first["after"]).json
    assert [hand["id"] for hand in first["hands"] + rest["hands"]] == stored[::-1]
    assert (len(first["hands"]), rest["after"]) == (25, None)
    assert room.id_of(stored[0][:8]) == stored[0]
