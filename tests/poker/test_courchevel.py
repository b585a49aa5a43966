"""Courchevel is only a row of the variants' table, so these show that nothing else assumes one."""

import pytest

import cardspeak
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import state_pb2
from serving import Server, dealt, fetch, holdem, url_of
from support import audit_one, call, checked_down, phh, play, violations_in

HOLES = ["AsAd2c3dJh", "KsKd7c7dTs", "8s8h9s9dTc"]
CALLS = ("p3 cc", "p1 cc", "p2 cc")
LATER = ("d db Kh6d", "d db 8c", "d db Qd")
WHOLE = ("d db 4c", *CALLS, *checked_down("p1", "p2", "p3", streets=LATER))


def courchevel(*actions, variant="PC", **fields):
    return play(*actions, variant=variant, holes=HOLES, **fields)


@pytest.mark.parametrize(("variant", "won"), [("PC", {"p2": 30}), ("PC/8", {"p1": 15, "p2": 15})])
def test_the_first_card_of_the_flop_comes_before_the_betting(variant, won):
    report = courchevel(*WHOLE, variant=variant)
    assert (report.verdict, report.pots[0].won) == ("clean", won)


def test_betting_without_that_card_is_one_fault_and_the_flop_makes_the_board_up():
    streets = ("d db 4cKh6d", *LATER[1:])
    report = courchevel(*CALLS, *checked_down("p1", "p2", "p3", streets=streets))
    assert (violations_in(report), report.pots[0].won) == ([("deal", None)], {"p2": 30})


def test_an_all_in_before_the_flop_may_be_run_twice_from_the_shared_card():
    all_in = ("d db 4c", "p3 f", "p1 cbr 30", "p2 cc")
    report = courchevel(*all_in, *LATER, "d db Ah5d", "d db Qs", "d db Qc", stacks=[30, 30, 30])
    assert (report.verdict, report.pots[0].won) == ("clean", {"p1": 30, "p2": 30})


def test_it_is_stored_replayed_exported_and_investigated(tmp_path):
    text = phh(*WHOLE, variant="PC", holes=HOLES, hand=7, winnings=[0, 30, 0])
    (tmp_path / "hand.phh").write_text(text)

    def run(*arguments):
        return call(*arguments, "--store", "hands.db", cwd=tmp_path).stdout

    run("import", "hand.phh")
    replay = run("replay", "7")
    assert "Pot-limit Courchevel" in replay and "The flop: Kh 6d" in replay
    assert "cannot describe Courchevel" in run("export", "--format", "ohh", "--out", "ohh")
    assert ": 1." in run("export", "--format", "parquet", "--out", "tables")
    run("export", "--format", "phh", "--extended", "--out", "phh")
    (again,) = cardspeak.audit(*(tmp_path / "phh").glob("*.phhs"))
    assert (again.verdict, again.net["p2"]) == ("clean", 20)
    assert "do not model" in run("investigate")


def test_a_live_hand_waits_for_that_card_and_the_page_draws_it(tmp_path):
    with Server(tmp_path) as server:
        opening = holdem(game=poker.GAME_COURCHEVEL, limit=poker.LIMIT_POT_LIMIT)
        hand = dealt(server.client(), HOLES, opening)
        assert (hand.state.phase, list(hand.state.legal_actions)) == (state_pb2.PHASE_BOARD, [])
        state = hand.record(poker.Board(cards="4c")).state
        assert (state.phase, state.street, state.to_act) == (state_pb2.PHASE_BETTING, "preflop", 2)
        hand.record(poker.Fold(seat=2), poker.Fold(seat=0))
        assert hand.close(poker.Payout(seat=1, amount=10)).verdict == "clean"
        drawn = fetch(url_of(server), f"/api/hands/{hand.id}", server.issue("auditor"))
        assert '"boards":[["4c"]]' in drawn.text


@pytest.mark.parametrize("at", [1, 2])
def test_courchevels_first_card_dealt_late_is_one_finding(at):
    actions = ["p2 cc", "p1 cc", "d db 9dTh", "p1 cbr 4", "p2 f"]
    actions.insert(at, "d db 9c")
    holes = ["AcAdKh2c3c", "2d3h4s5s6s"]
    report = audit_one(phh(*actions, holes=holes, variant="PC", stacks=[99, 99], blinds=(1, 2)))
    assert (violations_in(report), report.net) == ([("deal", None)], {"p1": 2, "p2": -2})
