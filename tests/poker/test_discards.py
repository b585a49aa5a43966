"""The rules of the draw games, Pineapple and two boards, beyond the worked cases."""

import pytest

from support import play, rulings_in, violations_in

HOLES = ["7h6d4c3sKd", "8c5s4d2hQs", "9c9d9hJsJc"]
CALLS = ("p3 cc", "p1 cc", "p2 cc")
CHECKS = ("p1 cc", "p2 cc", "p3 cc")
PAT = ("p1 sd", "p2 sd", "p3 sd")
SHOWS = ("p1 sm -", "p2 sm -", "p3 sm -")
DEAL = ("deal", None)


def draw(*actions, variant="F2L3D", holes=HOLES, **table):
    return play(*actions, variant=variant, holes=holes, **table)


@pytest.mark.parametrize(
    ("actions", "faults"),
    [
        (("p3 cc", "p1 cc", *PAT, *CHECKS), [DEAL]),
        ((*CALLS, "p1 sd", *CHECKS, *PAT, "p1 cbr 20"), [DEAL]),
        ((*CALLS, *CHECKS, *PAT, "p1 cbr 20"), [DEAL]),
        ((*CALLS, "p1 sd Kd", *PAT[1:], "p1 cc", "d dh p1 2c", "p2 cc"), [DEAL]),
        ((*CALLS, *PAT, *PAT, "p1 cbr 20"), [DEAL]),
        ((*CALLS, "p2 sd", "p3 sd", "p1 sd", *CHECKS), [("out-of-turn", "p2")]),
        ((*CALLS, "p1 sd", "p1 sd Kd", "d dh p1 2c", *PAT[1:], *CHECKS), [("discard", "p1")]),
        ((*CALLS, *(*PAT, *CHECKS) * 3, "p2 sd"), [("discard", "p2")]),
        (("p3 f", "p1 cc", "p2 cc", *PAT), [("not-in-hand", "p3")]),
        ((*CALLS, "d db 2c"), [DEAL]),
        ((*CALLS, "p1 sd Kd", "d dh p1 8c"), [("fouled-deck", None)]),
    ],
)
@pytest.mark.parametrize("rules", ["live", "online"])
def test_a_fault_in_a_draw_is_one_finding(actions, faults, rules):
    assert violations_in(draw(*actions, _rules=rules)) == faults


@pytest.mark.parametrize(("rules", "faults"), [("live", []), ("online", [DEAL])])
@pytest.mark.parametrize("stacks", [[99] * 3, [10] * 3], ids=["betting", "all-in"])
def test_a_hand_that_drew_too_few_is_dead_at_the_showdown(rules, faults, stacks):
    calls, checks = (CALLS, CHECKS) if stacks[0] > 10 else (CALLS[:2], ())
    actions = (*calls, "p1 sd Kd7h", *PAT[1:], "d dh p1 2c", *checks, *SHOWS)
    report = draw(*actions, variant="F2L1D", stacks=stacks, _rules=rules)
    assert (violations_in(report), rulings_in(report)) == (faults, [("dead-hand", "p1")])
    assert report.pots[0].won == {"p2": 30}


@pytest.mark.parametrize(
    ("shown", "paid", "verdict"),
    [
        ("7h6d4c3s2c", [30, 0, 0], "clean"),
        ("7h5d4c3s2c", [30, 0, 0], "faulty"),
        (None, [0, 30, 0], "undetermined"),
        (None, [0, 0, 30], "faulty"),
    ],
)
def test_an_unnamed_discard_leaves_the_hand_unknown_until_it_is_shown(shown, paid, verdict):
    actions = (
        *CALLS,
        "p1 sd ??",
        "d dh p1 2c",
        *PAT[1:],
        *CHECKS,
        *[f"p1 sm {shown}"] * bool(shown),
    )
    assert draw(*actions, variant="N2L1D", winnings=paid).verdict == verdict


def six_handed(first, second, new, **table):
    """p1 is dealt 7h and discards it in the first draw, and gets `new` in the second."""
    order, others = [3, 4, 5, 6, 1, 2], range(2, 7)

    def unseen(counts):
        for seat, count in zip(others, counts, strict=True):
            yield f"p{seat} sd {'??' * count}"
            yield from [f"d dh p{seat} {'??' * count}"] * bool(count)

    actions = [*(f"p{n} cc" for n in order), "p1 sd 7h", "d dh p1 2c", *unseen(first)]
    actions += [*(f"p{n} cc" for n in range(1, 7)), "p1 sd Kd"]
    actions += [*(f"p{n} sd {'??' * count}" for n, count in zip(others, second, strict=True))]
    holes = [HOLES[0], *["??" * 5] * 5]
    return draw(*actions, f"d dh p1 {new}", holes=holes, stacks=[99] * 6, **table)


@pytest.mark.parametrize(
    ("asked", "new", "rules", "faults"),
    [
        (1, "7h", "live", []),  # 51 cards and two burns.
        (0, "7h", "live", ["fouled-deck"]),
        (2, "7h", "online", ["fouled-deck"]),
        (3, "7h", "online", []),
        (3, "7h", "pokerstars", ["reshuffle"]),
        (3, "Kd", "online", ["reshuffle"]),
        (3, "2c", "online", ["fouled-deck"]),
    ],
)
def test_a_card_may_come_again_once_the_count_passes_the_deck(asked, new, rules, faults):
    report = six_handed([4, 4, 4, 4, 2], [asked, 0, 0, 0, 0], new, _rules=rules)
    assert [rule for rule, _ in violations_in(report)] == faults


def test_a_timeout_stands_pat_and_a_card_exposed_in_a_draw_is_replaced():
    actions = (
        "p1 timeout",
        "p2 sd Qs8c",
        "d dh p2 AdAc",
        "d exposed p2 Ad 3d",
        "d exposed p2 Ac 7d",
    )
    report = draw(*CALLS, *actions, "p3 sd", *CHECKS, *SHOWS, variant="N2L1D")
    assert [rule for rule, _ in rulings_in(report)] == ["timeout", "exposed-card", "exposed-card"]
    assert (report.verdict, report.pots[0].won) == ("clean", {"p2": 30})


def test_the_odd_chip_between_halves_goes_by_seat():
    holes = ["Ac2d3h4sAd", "2c3d4h6c5c", "9c9d9hJsJc"]
    actions = ("p3 f", "p1 cc", "p2 cc", *("p1 sd", "p2 sd", "p1 cc", "p2 cc") * 3)
    assert draw(*actions, variant="FBA", holes=holes, antes=[1] * 3).pots[0].won == {
        "p1": 12,
        "p2": 11,
    }


THREE = ["AsKd7h", "QsQh4c", "Ts9s2d"]
REST = ("d db 7c", *CHECKS, "d db 7d", *CHECKS, *SHOWS)
FLOP = ("d db 9c5d2s", *CHECKS)
DISCARDS = ("p3 sd 2d", "p1 sd Kd", "p2 sd 4c")


@pytest.mark.parametrize(
    ("actions", "rules", "faults", "dead", "winner"),
    [
        ((*CALLS, *DISCARDS, *FLOP), "online", [], [], "p1"),
        ((*CALLS, *DISCARDS[::2], *FLOP), "live", [], ["p1"], "p2"),
        ((*CALLS, *DISCARDS[::2], *FLOP), "online", [DEAL], ["p1"], "p2"),
        ((*CALLS, *DISCARDS[::2], "p1 sd AsKd", *FLOP), "live", [], ["p1"], "p2"),
        ((*CALLS, *DISCARDS[::2], *FLOP, "p1 sd Kd"), "live", [("discard", "p1")], [], "p1"),
        ((*CALLS, *DISCARDS[::2], *FLOP, "p1 sd Kd"), "online", [DEAL], [], "p1"),
        (("p1 sd Kd", *CALLS, *DISCARDS[::2], *FLOP), "online", [("discard", "p1")], [], "p1"),
    ],
)
def test_pineapple_s_discard(actions, rules, faults, dead, winner):
    report = play(*actions, *REST, variant="NP", holes=THREE, _rules=rules)
    assert (violations_in(report), [name for _, name in rulings_in(report)]) == (faults, dead)
    assert report.pots[0].won == {winner: 30}


def test_a_pineapple_bomb_pot_discards_with_no_betting():
    table = {"variant": "NP", "holes": THREE, "blinds": (0, 0), "antes": [10] * 3}
    assert play(*DISCARDS, *FLOP, *REST, **table).verdict == "clean"


FLOPS, TURNS, RIVERS = (
    ("d db 2c7d9h", "d db Kd3c8d"),
    ("d db Jd", "d db 4s"),
    ("d db 3d", "d db 2h"),
)


@pytest.mark.parametrize(
    ("flop", "faults"),
    [
        ((*FLOPS, *CHECKS), []),
        ((FLOPS[0], "p1 cc", FLOPS[1], *CHECKS[1:]), [DEAL]),
        ((FLOPS[0], *CHECKS, FLOPS[1]), [DEAL]),
        ((*FLOPS, "d noburn", *CHECKS), [DEAL]),
        ((FLOPS[0], "d db Kd3c8dTc", "d burn Tc", *CHECKS), [DEAL]),
    ],
)
def test_two_boards(flop, faults):
    report = play(*CALLS, *flop, *TURNS, *CHECKS, *RIVERS, *CHECKS, *SHOWS, _boards=2)
    assert (violations_in(report), report.pots[0].won) == (faults, {"p1": 15, "p2": 15})


def test_two_boards_share_one_deck_and_may_be_run_twice():
    assert play(*CALLS, FLOPS[0], "d db 2c3c8d", _boards=2).status == "void"
    again = ("d db Qd", "d db Qc", "d db 5c", "d db 6c")
    all_in = ("p1 cbr 10", "p2 cc", "p3 cc")
    report = play(*CALLS, *FLOPS, *all_in, *TURNS, *RIVERS, *again, stacks=[20] * 3, _boards=2)
    assert (report.verdict, report.pots[0].won) == ("clean", {"p1": 15, "p2": 30, "p3": 15})


@pytest.mark.parametrize(
    ("variant", "boards", "verdict"),
    [("PC", 2, "unsupported"), ("NT", 3, "unsupported"), ("NT", "two", "unreadable")],
)
def test_other_numbers_of_boards(variant, boards, verdict):
    assert play(variant=variant, _boards=boards).verdict == verdict
