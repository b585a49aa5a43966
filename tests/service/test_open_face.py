"""An open-face hand, played live through the client."""

import pytest

from cardspeak.client import Refused
from cardspeak.v1 import open_face_pb2 as open_face
from cardspeak.v1 import service_pb2
from cardspeak.v1 import state_pb2 as state
from cardspeak.v1 import thirteen_pb2 as thirteen
from open_face.hands import BO, MEI
from serving import fails


def start(platform, rules="pineapple-ultimate", **fields):
    usual = {"players": ["Mei", "Bo"], "fantasy_by_seat": {0: 16}}
    return platform.start_hand(open_face.OpenFaceStarted(**usual | fields), rules=rules)


def take(hand, seat, turn):
    hand.record(thirteen.Dealt(seat=seat, cards=turn["dealt"]))
    return hand.record(open_face.CardsSet(seat=seat, rows=turn["set"]))


def legal(hand):
    return [(each.seat, each.set_count, each.discard_count) for each in hand.state.legal_actions]


def test_a_platform_asks_what_is_due_pays_less_and_is_found_out(server, platform):
    hand = start(platform, unit="2", stack_by_seat={1: "20"})
    assert (legal(hand), hand.state.to_act) == ([(0, 13, 3), (1, 5, 0)], 1)
    for turn in BO[:2]:
        take(hand, 1, turn)
    assert legal(hand) == [(0, 13, 3), (1, 2, 1)]
    bo = server.client("player", player="Bo").hand(hand.id).state.players[1]
    assert (bo.rows, bo.discards) == (["Ah", "Qs3h", "TdTc5s5c"], "Jc")
    assert hand.state.players[1].discards == "??"

    take(hand, 0, MEI)
    with fails("FAILED_PRECONDITION"):
        hand.due()
    for turn in BO[2:]:
        take(hand, 1, turn)
    assert (legal(hand), hand.state.phase) == ([], state.PHASE_SETTLEMENT)

    due = hand.due()
    scored = due.thirteen
    assert (due.net.by_player, scored.fantasy) == ({"Mei": "20", "Bo": "-20"}, {"Mei": 16, "Bo": 0})
    assert (scored.pairs[0].total, scored.pairs[0].paid) == (16, "20")
    assert scored.rows["Mei"].royalties == 16
    with fails("FAILED_PRECONDITION"):
        hand.cancel()
    paid = thirteen.ResultClaimed(net={0: "15", 1: "-20"})
    report = hand.close(paid, open_face.FantasyGranted(fantasy_by_seat={0: 16}))
    assert (report.verdict, report.owed) == ("faulty", {"Mei": "5"})


@pytest.mark.parametrize(
    ("wrong", "rule"),
    [
        (thirteen.Dealt(seat=0, cards="2c2d"), "dealt-cards"),
        (thirteen.Dealt(seat=0, cards="2c2d2h2sQs"), "fouled-deck"),
        (open_face.CardsSet(seat=1, rows=["Ah", "3h", ""]), "out-of-turn"),
        (open_face.CardsSet(seat=0, rows=["2c2d2h2s", "3s", ""]), "row-full"),
        (open_face.Discarded(seat=1, cards="2c"), "card-not-dealt"),
    ],
)
def test_enforce_refuses_a_fault_and_says_whose_turn_it_is(platform, wrong, rule):
    hand = start(platform, button=0, fantasy_by_seat={0: 0})
    take(hand, 1, BO[0])
    with pytest.raises(Refused) as caught:
        hand.record(wrong)
    assert caught.value.rule == rule
    assert [(each.seat, each.move) for each in caught.value.legal_actions] == [(0, state.MOVE_SET)]


def test_a_refused_call_that_would_fill_the_rows_tells_nothing_of_fantasyland(platform):
    hand = start(platform)
    for seat, turn in [(0, MEI), *((1, each) for each in BO[:-1])]:
        take(hand, seat, turn)

    def refusal(guess):
        last_turn = open_face.CardsSet(seat=1, rows=[guess, "4s", ""])
        with pytest.raises(Refused) as caught:
            hand.record(last_turn, open_face.CardsSet(seat=1, rows=["2h", "", ""]))
        return str(caught.value).replace(guess, "GUESS")

    assert refusal("Kh") == refusal("2d")  # Mei has set the first, and nobody has the second.


def test_a_what_if_s_unit_replaces_the_hand_s_own_however_it_is_spelled(platform):
    hand = start(platform, unit="2")
    for seat, turn in [(0, MEI), *((1, each) for each in BO)]:
        take(hand, seat, turn)
    hand.close()
    report = platform.report(hand.id, rules=service_pb2.Rules(options={"Unit": "5"}))
    assert report.net.by_player["Mei"] == "80"


def test_a_misdeal_is_dealt_again_with_the_same_fantasyland(platform):
    hand = start(platform)
    take(hand, 1, BO[0])
    hand.cancel(misdeal=True)
    assert (hand.state.phase, legal(hand)) == (state.PHASE_VOID, [])
    again = platform.redeal(hand.id, [MEI["dealt"], BO[0]["dealt"]])
    assert [(each.fantasy, each.card_count) for each in again.state.players] == [(16, 16), (0, 5)]
    void = platform.report(hand.id)
    assert (void.status, void.findings[0].rule) == ("void", "cancelled")


def test_what_has_no_meaning_in_open_face_is_turned_away(platform):
    for fields in ({"fantasy_by_seat": {0: 12}}, {"button": 2}, {"players": [*"ABCD"]}):
        with fails("INVALID_ARGUMENT"):
            start(platform, **fields)
    with pytest.raises(Refused, match="grant only 14"):
        start(platform, "pineapple")
    hand = start(platform)
    for wrong in (open_face.CardsSet(seat=1, rows=["Ah"]), thirteen.Arranged(rows=MEI["set"])):
        with fails("INVALID_ARGUMENT"):
            hand.record(wrong)
