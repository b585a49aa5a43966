"""Dealing, showing and who wins which pot."""

import pytest

from support import FLOP, RIVER, TURN, checked_down, notes_in, play, violations_in

HEADS_UP = {"stacks": [1000, 1000]}
TO_THE_RIVER = ("p2 cc", "p1 cc", *checked_down("p1", "p2"))
SIDE_POT = ("p3 cbr 100", "p1 cc", "p2 cc", *checked_down("p2", "p3"))


def won(report):
    return [pot.won for pot in report.pots]


def test_a_side_pot_whose_players_all_muck_goes_to_the_last_to_hold_cards():
    report = play(*SIDE_POT, "p1 sm -", "p2 sm", "p3 sm", stacks=[50, 1000, 1000])
    assert won(report) == [{"p1": 150}, {"p3": 100}]


def test_a_tabled_hand_cannot_be_mucked():
    report = play(*TO_THE_RIVER, "p1 sm -", "p1 sm", "p2 sm -", **HEADS_UP)
    assert (won(report), notes_in(report)) == ([{"p1": 20}], ["tabled-hand", "no-payouts"])


def test_mucking_the_winner_and_showing_out_of_order_are_only_notes():
    report = play(*TO_THE_RIVER, "p2 sm -", "p1 sm", **HEADS_UP)
    assert (report.verdict, notes_in(report)) == (
        "clean",
        ["show-order", "mucked-winner", "no-payouts"],
    )
    assert report.showdown_order == ["p1", "p2"]


def test_cards_may_be_shown_in_part_and_after_the_end():
    report = play("p3 cbr 30", "p1 f", "p2 f", "p3 sm Qs", "p1 sm ??Ah")
    assert (report.verdict, report.showdown_order) == ("clean", [])


def test_unknown_cards_do_not_matter_against_a_hand_that_cannot_be_beaten():
    streets = checked_down("p1", "p2", streets=("d db QsJsTs", "d db 2d", "d db 3c"))
    report = play("p2 cc", "p1 cc", *streets, holes=["AsKs", "????"], **HEADS_UP)
    assert (report.verdict, won(report)) == ("clean", [{"p1": 20}])


@pytest.mark.parametrize("stacks", [[1010, 990, 1000], [990, 1010, 1000], [1000, 1000, 1000]])
def test_with_unknown_cards_any_payout_that_cards_could_explain_is_undetermined(stacks):
    actions = ("p3 f", "p1 cc", "p2 cc", *checked_down("p1", "p2"))
    report = play(*actions, holes=["KsKh", "????", "4s4h"], finishing_stacks=stacks)
    assert (report.verdict, report.net, won(report)) == ("undetermined", None, [None])


@pytest.mark.parametrize(
    ("stacks", "wrong"), [([990, 990, 1020], ["p3"]), ([1004, 996, 1000], ["p1", "p2"])]
)
def test_but_one_that_no_cards_could_explain_is_a_violation(stacks, wrong):
    actions = ("p3 f", "p1 cc", "p2 cc", *checked_down("p1", "p2"))
    report = play(*actions, holes=["KsKh", "????", "4s4h"], finishing_stacks=stacks)
    assert violations_in(report) == [("payout", player) for player in wrong]


def test_a_known_loser_cannot_be_paid_whatever_the_unknown_cards():
    actions = ("p3 cc", "p1 cc", "p2 cc", *checked_down("p1", "p2", "p3"))
    report = play(*actions, holes=["AsAh", "KsKh", "????"], winnings=[0, 30, 0])
    assert (violations_in(report), report.owed) == ([("payout", "p2")], {"p2": -30})


def test_ten_unknown_hands_all_in_for_different_amounts_are_undetermined():
    actions = [f"p{n} cbr {100 * n}" for n in range(3, 11)] + ["p1 cc", "p2 cc", FLOP, TURN, RIVER]
    stacks = [100 * n for n in range(1, 11)]
    report = play(*actions, stacks=stacks, holes=["????"] * 10, winnings=[0] * 9 + [5400])
    assert (report.verdict, len(report.pots)) == ("undetermined", 9)


@pytest.mark.parametrize(
    ("rules", "winner"), [("live", "p1"), ({"trips_beat_straight": True}, "p2")]
)
def test_whether_trips_beat_a_straight_in_short_deck_is_a_house_rule(rules, winner):
    streets = checked_down("p1", "p2", streets=("d db 6c7d8h", "d db Qd", "d db Kc"))
    table = {"variant": "NS", "holes": ["As9h", "QsQh"], "_rules": rules, **HEADS_UP}
    assert won(play("p2 cc", "p1 cc", *streets, **table)) == [{winner: 20}]


def test_omaha_deals_as_many_cards_as_most_players_hold():
    holes = ["AsAhKsKh", "QsQhJsJh8c", "6s6h5s5h4c"]
    actions = ("p3 cc", "p1 cc", "p2 cc", *checked_down("p1", "p2", "p3"), "p1 sm -")
    report = play(*actions, variant="PO", holes=holes)
    assert [(f.rule, f.player) for f in report.findings] == [
        ("dead-hand", "p1"),
        ("no-payouts", None),
    ]


def test_the_odd_chip_between_high_and_low_goes_to_the_high():
    streets = checked_down("p2", "p3", streets=("d db 3c6d8h", "d db Kd", "d db Qd"))
    holes = ["9s9hTsTh", "As2hJcJh", "KsKh9c9d"]
    report = play("p3 cc", "p1 f", "p2 cc", *streets, variant="PO/8", holes=holes)
    assert won(report) == [{"p2": 12, "p3": 13}]


def test_each_run_may_be_dealt_in_one_line():
    runs = "d db 2c7d9hJd3d", "d db Kd4c8h5s6c"
    report = play("p3 f", "p1 cbr 1000", "p2 cc", *runs, "p1 sm -", "p2 sm -")
    assert (report.verdict, report.pots[0].won) == ("clean", {"p1": 1000, "p2": 1000})


def test_a_board_run_twice_splits_the_pot_with_the_odd_chip_to_the_first():
    actions = (
        "p3 cbr 100",
        "p1 f",
        "p2 cc",
        FLOP,
        TURN,
        RIVER,
        "d db Qc4d5d",
        "d db 8c",
        "d db 2d",
    )
    report = play(*actions, stacks=[1000, 1000, 100])
    assert (report.verdict, won(report)) == ("clean", [{"p2": 103, "p3": 102}])


def test_a_sixth_card_after_betting_on_the_river_is_a_fault_and_plays_no_part():
    report = play(*TO_THE_RIVER, "d db Kd", **HEADS_UP)
    assert (violations_in(report), won(report)) == ([("deal", None)], [{"p1": 20}])


@pytest.mark.parametrize("flop", ["d db 2c7d", "d db 2c7d9h4d", "d db 2c7d9h4d5d"])
def test_a_flop_of_the_wrong_size_is_one_fault(flop):
    report = play("p2 cc", "p1 cc", flop, "p1 cbr 10", "p2 f", **HEADS_UP)
    assert violations_in(report) == [("deal", None)]


def test_a_flop_may_be_written_a_card_at_a_time_and_a_runout_in_one_line():
    assert (
        play(
            "p2 cc", "p1 cc", "d db 2c", "d db 7d", "d db 9h", "p1 cbr 10", "p2 f", **HEADS_UP
        ).verdict
        == "clean"
    )
    assert play("p2 cbr 1000", "p1 cc", "d db 2c7d9hJd3d", **HEADS_UP).verdict == "clean"


def test_a_foreign_card_voids_the_hand_once_it_is_face_up():
    table = {"variant": "NS", "holes": ["AsAh", "Ks5h"], **HEADS_UP}
    hidden, shown = play("p2 f", **table), play("p2 cbr 1000", "p1 cc", "p2 sm -", **table)
    assert (hidden.status, shown.status) == ("settled", "void")
    assert violations_in(hidden) == violations_in(shown) == [("fouled-deck", None)]


def test_a_duplicate_shown_after_the_end_leaves_the_result_standing():
    actions = ("p2 cc", "p1 cc", FLOP, "p1 cbr 10", "p2 f", "p1 sm 2c2d")
    report = play(*actions, holes=["????", "????"], **HEADS_UP)
    assert (report.status, violations_in(report)) == ("settled", [("fouled-deck", None)])


def test_a_record_that_deals_no_cards_is_undetermined():
    assert play("p3 f", "p1 f", holes=[]).verdict == "undetermined"


def test_where_the_result_stands_a_duplicate_plays_as_it_did_at_the_table():
    actions = ("p3 f", "p1 cbr 1000", "p2 cc", "d db Ks7d9h", TURN, RIVER)
    report = play(*actions, finishing_stacks=[0, 2000, 1000])
    assert (violations_in(report), report.net["p2"]) == ([("fouled-deck", None)], 1000)
