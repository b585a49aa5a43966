from decimal import Decimal

import pytest

from support import FLOP, RIVER, TURN, checked_down, notes_in, play, violations_in

INF = float("inf")
LIMPED = ("p3 cc", "p1 cc", "p2 cc", FLOP)


def message(report):
    (finding,) = report.findings
    return finding.message


def test_a_short_all_in_does_not_reopen_the_betting():
    actions = ("p3 cbr 300", "p1 cbr 350", "p2 cc", "p3 cbr 900")
    report = play(*actions, stacks=[350, 5000, 5000], blinds=[50, 100])
    assert violations_in(report) == [("not-reopened", "p3")]


def test_a_fault_says_what_was_legal():
    report = play("p3 cbr 30", "p1 cbr 45", "p2 f", "p3 f")
    assert message(report).endswith("Legal: fold, call 25 or raise to between 50 and 1000.")
    assert (report.findings[0].cites, report.findings[0].event) == ("TDA 45", 7)


def test_a_short_raise_that_stands_reopens_the_betting_and_leaves_the_minimum():
    faulty = ("p1 cbr 100", "p2 cbr 150", "p3 f")
    assert violations_in(play(*LIMPED, *faulty, "p1 cbr 250", "p2 f")) == [("min-raise", "p2")]
    assert len(violations_in(play(*LIMPED, *faulty, "p1 cbr 249", "p2 f"))) == 2


def test_a_player_who_checked_may_not_raise_an_all_in_under_the_minimum_bet():
    report = play(*LIMPED, "p1 cc", "p2 cbr 4", "p3 cc", "p1 cbr 50", stacks=[1000, 14, 1000])
    assert violations_in(report) == [("not-reopened", "p1")]


def test_a_raise_that_nobody_can_call_is_harmless():
    report = play("p3 cbr 100", "p1 f", "p2 cbr 110", FLOP, TURN, RIVER, stacks=[1000, 1000, 100])
    assert (report.verdict, report.net["p2"]) == ("clean", 105)


def test_checks_by_the_only_player_with_chips_are_harmless():
    actions = ("p3 cbr 100", "p1 f", "p2 cc", "p2 sm -", "p3 sm -", *checked_down("p2"))
    assert play(*actions, stacks=[1000, 1000, 100]).verdict == "clean"


@pytest.mark.parametrize("rest", [("p3 cc", "p1 cc", "p2 cc"), ("p1 cc", "p2 cc", "p3 cc")])
def test_one_action_out_of_turn_is_one_finding_wherever_play_goes_on_from(rest):
    report = play("p4 cc", *rest, FLOP, "p1 cbr 10", "p2 f", "p3 f", "p4 f", stacks=[1000] * 4)
    assert violations_in(report) == [("out-of-turn", "p4")]


def test_a_missing_fold_is_never_supplied():
    report = play("p1 cc", "p2 cc", *checked_down("p1", "p2"), "p1 sm -", "p2 sm -")
    assert violations_in(report) == [("out-of-turn", "p1"), ("deal", None)]
    assert (report.status, report.net) == ("open", None)


@pytest.mark.parametrize(
    ("actions", "stacks", "player"),
    [
        (("p3 f", "p3 cc"), [1000] * 3, "p3"),
        (("p3 cbr 50", "p3 cbr 80"), [1000, 1000, 50], "p3"),
        (("p3 f", "p1 f", "p2 cbr 50"), [1000] * 3, "p2"),
    ],
)
def test_an_action_by_a_player_who_is_out_of_it_is_ignored(actions, stacks, player):
    assert violations_in(play(*actions, stacks=stacks)) == [("not-in-hand", player)]


def test_chips_short_of_a_call_stand_as_paid():
    report = play("p3 cbr 100", "p1 push 60", "p2 f", *checked_down("p1", "p3"))
    assert violations_in(report) == [("call-amount", "p1")]
    assert report.net == {"p1": 70, "p2": -10, "p3": -60}


def test_a_new_players_post_is_live_and_does_not_move_the_first_action():
    report = play(
        "p3 f", "p4 cc", "p1 f", "p2 cbr 30", "p4 f", stacks=[1000] * 4, blinds=[5, 10, 0, -10]
    )
    assert (report.verdict, report.net["p4"]) == ("clean", -10)


def test_a_button_straddle_puts_the_small_blind_first():
    report = play("p1 f", "p2 f", "p3 f", stacks=[1000] * 4, blinds=[5, 10, 0, 20])
    assert (report.verdict, report.net["p4"]) == ("clean", 15)


def test_a_dead_small_blind_is_no_fault():
    assert play("p2 f", "p3 f", blinds=[10, 0]).verdict == "clean"
    assert play("p3 f", "p1 f", blinds=[0, 10]).verdict == "clean"


def test_blinds_from_the_wrong_seats_stand_as_posted():
    report = play("p3 f", "p1 cbr 20", "p2 f", blinds=[10, 5])
    assert (violations_in(report), report.net["p1"]) == ([("forced-bet", "p2")], 5)


@pytest.mark.parametrize(("option", "faults"), [("big-blind", 0), ("straddle", 1)])
def test_the_minimum_raise_over_a_straddle_is_a_house_rule(option, faults):
    rules = {"straddle_min_raise": option}
    report = play("p4 cbr 30", stacks=[1000] * 4, blinds=[5, 10, 20], _rules=rules)
    assert len(violations_in(report)) == faults


@pytest.mark.parametrize(("rules", "main"), [("live", 32), ("online", 16)])
def test_what_a_short_big_blind_pays_first_is_a_house_rule(rules, main):
    actions = ("p3 cc", "p1 cc", *checked_down("p1", "p3"))
    report = play(*actions, stacks=[1000, 12, 1000], antes=[0, 10, 0], _rules=rules)
    assert (report.verdict, report.pots[0].amount) == ("clean", main)


@pytest.mark.parametrize(("to", "faults"), [(35, []), (36, [("pot-limit", "p3")])])
def test_short_blinds_count_in_full_toward_the_pot_limit(to, faults):
    assert violations_in(play(f"p3 cbr {to}", variant="PT", stacks=[1000, 4, 1000])) == faults


@pytest.mark.parametrize(
    ("all_in", "then", "faults"),
    [
        (4, ("p2 cbr 10",), []),
        (4, ("p2 cbr 14",), [("fixed-limit", "p2")]),
        (4, ("p2 cbr 20",), [("fixed-limit", "p2")]),
        (5, ("p2 cbr 15",), []),
        (5, ("p2 cbr 10",), [("fixed-limit", "p2")]),
    ],
)
def test_half_a_fixed_bet_counts_as_a_full_one_and_less_may_be_completed(all_in, then, faults):
    report = play(
        *LIMPED, f"p1 cbr {all_in}", *then, variant="FT", stacks=[10 + all_in, 1000, 1000]
    )
    assert violations_in(report) == faults


@pytest.mark.parametrize(("rules", "faults"), [("live", 0), ("online", 3), ({"raise_cap": 0}, 0)])
def test_a_live_hand_dealt_to_two_has_no_cap(rules, faults):
    raises = [f"p{2 - n % 2} cbr {20 + 10 * n}" for n in range(6)]
    assert (
        len(violations_in(play(*raises, variant="FT", stacks=[1000] * 2, _rules=rules))) == faults
    )


def test_the_live_cap_is_five_bets():
    raises = ["p3 cbr 20", "p1 cbr 30", "p2 cbr 40", "p3 cbr 50", "p1 cbr 60"]
    assert violations_in(play(*raises, variant="FT")) == [("raise-cap", "p1")]


def test_a_short_raise_from_an_unknown_stack_is_undetermined():
    actions = ("p3 cbr 100", "p1 cbr 150", "p2 f", "p3 f")
    report = play(*actions, stacks=[INF] * 3)
    assert (report.verdict, notes_in(report)) == ("undetermined", ["undetermined"])


def test_and_is_a_violation_once_both_players_show_that_they_had_more():
    actions = ("p3 cbr 100", "p1 cbr 150", "p2 f", "p3 cc", FLOP, "p1 cbr 50", "p3 f")
    assert violations_in(play(*actions, stacks=[INF] * 3)) == [("min-raise", "p1")]


def test_a_board_run_out_after_a_call_from_an_unknown_stack_is_undetermined():
    report = play(
        "p3 cbr 100", "p1 cc", "p2 f", FLOP, TURN, RIVER, "p1 sm -", "p3 sm", stacks=[INF] * 3
    )
    assert (report.verdict, report.net) == ("undetermined", None)


def test_a_check_is_no_all_in_even_from_an_unknown_stack():
    report = play(*LIMPED, "p1 cc", "p2 cc", "p3 cc", TURN, "p2 cc", stacks=[INF] * 3)
    assert violations_in(report) == [("out-of-turn", "p2")]


def test_amounts_are_exact_to_eight_places():
    blinds = [Decimal("0.00000001"), Decimal("0.00000002")]
    report = play("p3 f", "p1 f", stacks=[1, 1, 1], blinds=blinds)
    assert '"net":{"p1":"-0.00000001","p2":"0.00000001","p3":"0.00000000"}' in report.to_json()


@pytest.mark.parametrize(
    "actions",
    [
        ("p3 cbr 30", "p3 cbr 30", "p4 f", "p1 f", "p2 f"),
        ("p4 cbr 30", "p1 cbr 90", "p2 f", "p4 f"),
        ("p3 f", "p4 f", "p1 cc", "p2 cc", "p1 cc", "p2 cc", "p1 cbr 30"),
    ],
    ids=["doubled raise", "missing fold", "missing flop"],
)
def test_one_line_too_many_or_too_few_is_one_action_out_of_turn(actions):
    assert [rule for rule, _ in violations_in(play(*actions, stacks=[1000] * 4))] == ["out-of-turn"]
