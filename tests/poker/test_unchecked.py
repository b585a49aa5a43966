"""A clean verdict means checked: what was not is said, and no fault hides behind it."""

import json
from decimal import Decimal

import pytest
from msgspec.structs import replace

from cardspeak.domain.facts import HandClosed
from cardspeak.domain.poker import facts as f
from cardspeak.formats.notation import read_cards
from cardspeak.formats.report.build import report_on
from cardspeak.projections.replay import replay
from support import (
    FLOP,
    RIVER,
    TURN,
    call,
    checked_down,
    facts_before_closing,
    notes_in,
    phh,
    play,
    violations_in,
)

ALL_IN = ("p3 f", "p1 cbr 1000", "p2 cc")
BOARD = (FLOP, TURN, RIVER)
SHOWN = ("p1 sm -", "p2 sm -")
ROYAL = ("d db AsKsQs", "d db Js", "d db Ts")
THREE_WAYS = ("p3 cc", "p1 cc", "p2 cc", *checked_down("p1", "p2", "p3", streets=ROYAL))
LOW_CARDS = ["2c3c", "2d3d", "2h3h"]


def ruled(facts, *more, live=False):
    opening = replace(facts[0], payouts_expected=live)
    return report_on(replay([opening, *facts[1:], *more]), "", "", None, list, "en")


def test_a_file_with_no_payouts_is_clean_and_says_that_only_the_play_was_checked():
    report = play(*ALL_IN, *BOARD, *SHOWN)
    assert (report.verdict, notes_in(report)) == ("clean", ["no-payouts"])
    assert "only the play was checked" in report.findings[0].message
    assert json.loads(report.to_json())["unchecked"] == ["payouts"]


def test_a_record_that_gives_everything_leaves_nothing_unchecked():
    assert play(*ALL_IN, *BOARD, *SHOWN, winnings=[2000, 0, 0]).unchecked == ()


@pytest.mark.parametrize(
    ("table", "unchecked"),
    [
        ({"winnings": [1990, 0, 0]}, ("rake",)),
        ({"winnings": [1990, 0, 0], "_rules": {"rake": {"percent": 5}}}, ()),
        ({"winnings": [1990, 0, 0], "_rules": {"rake": {"no_flop_no_drop": True}}}, ("rake",)),
        (
            {"winnings": [1985, 0, 0], "_rules": {"rake": {"percent": 5}}}
            | {"_stated_rake": 10, "_stated_fees": 5},
            ("fee",),
        ),
        ({"holes": ["AsAh", "KsKh", "????"]}, ("hidden-cards",)),
        ({"stacks": [1000, 1000, float("inf")]}, ("stacks",)),
    ],
)
def test_each_thing_that_the_record_lacks_is_named(table, unchecked):
    report = play(*ALL_IN, *BOARD, *SHOWN, **{"winnings": [2000, 0, 0]} | table)
    assert (report.verdict, report.unchecked) == ("clean", unchecked)


def test_a_live_hand_that_closes_unpaid_is_undetermined_and_says_what_was_due():
    report = ruled(facts_before_closing(*ALL_IN, *BOARD, *SHOWN), HandClosed(), live=True)
    assert (report.verdict, report.cause.id) == ("undetermined", "unpaid")
    assert report.cause.message.endswith("no payment on record. Due from the pots: p1 2000.")


@pytest.mark.parametrize("shown", [(), SHOWN[:1], SHOWN])
def test_a_house_cannot_void_a_hand_that_has_been_decided(shown):
    report = ruled(facts_before_closing(*ALL_IN, *BOARD, *shown), f.HandCancelled(), HandClosed())
    assert (report.verdict, report.status) == ("faulty", "settled")
    assert ("late-cancel", None) in violations_in(report)
    assert report.owed == {"p1": 1000, "p2": -1000}


def test_nor_one_that_everyone_else_has_folded_even_with_the_refunds_written_out():
    refunds = f.Payout(0, 5), f.Payout(1, 10), f.Payout(2, 10)
    report = ruled(
        facts_before_closing("p3 cbr 50", "p1 f", "p2 f"), f.HandCancelled(), *refunds, HandClosed()
    )
    assert report.owed == {"p1": -5, "p2": -10, "p3": 15}


def test_a_late_cancel_does_no_harm_if_the_winner_is_paid():
    facts = facts_before_closing(*ALL_IN, *BOARD, *SHOWN)
    report = ruled(facts, f.HandCancelled(), f.Payout(0, 2000), HandClosed())
    assert (report.verdict, notes_in(report)) == ("clean", ["no-effect"])


def test_an_earlier_cancel_is_void_but_is_not_taken_on_trust():
    all_in = ruled(facts_before_closing(*ALL_IN, FLOP, TURN), f.HandCancelled(), HandClosed())
    assert (all_in.verdict, all_in.status) == ("undetermined", "void")
    in_play = ruled(facts_before_closing("p3 cc", "p1 cc"), f.HandCancelled(), HandClosed())
    assert (in_play.verdict, in_play.status) == ("clean", "void")
    assert "cancellation" in in_play.unchecked


def test_a_tournament_pot_is_never_raked_whatever_the_rake_rule():
    table = {"winnings": [1990, 0, 0], "_tournament": "7", "_rules": {"rake": {"percent": 5}}}
    assert violations_in(play(*ALL_IN, *BOARD, *SHOWN, **table)) == [("rake", None)]


def test_a_hand_that_is_about_to_be_paid_is_quoted_the_pinned_rake():
    facts = facts_before_closing(
        *ALL_IN, *BOARD, *SHOWN, _rules={"rake": {"percent": 5, "cap": 60}}
    )
    quote = ruled(facts)
    assert (quote.rake, quote.pots[0].won) == (60, {"p1": 1940})
    assert ruled(facts, f.Payout(0, 1940), HandClosed(), live=True).verdict == "clean"


@pytest.mark.parametrize(
    ("stated", "verdict"),
    [
        (f.BoardStated(read_cards("2c7d9hJd3d")), "clean"),
        (f.BoardStated(read_cards("2c7d9hJdKd")), "undetermined"),
        (f.WinningsStated(0, 2000), "clean"),
        (f.WinningsStated(0, 1900), "undetermined"),
    ],
)
def test_a_summary_that_differs_from_the_play_is_a_contradiction(stated, verdict):
    report = ruled(
        facts_before_closing(*ALL_IN, *BOARD, *SHOWN), f.Payout(0, 2000), stated, HandClosed()
    )
    assert report.verdict == verdict
    assert all("contradicts itself" in found.message for found in report.findings)


@pytest.mark.parametrize(
    ("rules", "rake", "paid", "rounding"),
    [
        ({"odd_chip": "any"}, 1, (10, 10, 9), None),
        ({"odd_chip": "any"}, 1, (9, 9, 11), {"p1": -1, "p2": -1, "p3": 2}),
        ({"odd_chip": "any"}, 3, (8, 9, 10), {"p1": -1, "p3": 1}),
        ({"fee_shares": "any"}, 3, (7, 10, 10), {"p1": -2, "p2": 1, "p3": 1}),
        ({}, 1, (9, 9, 11), "faulty"),
        ({"odd_chip": "any"}, 0, (9, 10, 11), "faulty"),
        ({"fee_shares": "any"}, 3, (5, 11, 11), "faulty"),
        ({"fee_shares": "any"}, 3, (8, 9, 9), "faulty"),
    ],
)
def test_a_difference_that_rounding_explains_is_a_note_with_its_amount(rules, rake, paid, rounding):
    payouts = [f.Payout(seat, chips) for seat, chips in enumerate(paid)]
    facts = facts_before_closing(*THREE_WAYS, holes=LOW_CARDS, _rules=rules | {"chip": 1})
    report = ruled(facts, *payouts, f.RakeTaken(rake), HandClosed())
    if rounding == "faulty":
        assert (report.verdict, report.rounding) == ("faulty", None)
        return
    assert (report.verdict, report.rounding, report.owed) == ("clean", rounding, {})
    assert list(report.net.values()) == [Decimal(chips - 10) for chips in paid]
    assert [found.player for found in report.findings] == list(rounding or {})


def test_the_summary_groups_hands_with_no_ruling_by_cause_and_counts_what_was_not_checked(tmp_path):
    hands = [phh("p3 cc")] * 3 + [phh("p3 fold-ish")] * 2 + [phh("p3 f", "p1 f")]
    text = "".join(f"[{number}]\n{hand}" for number, hand in enumerate(hands, 1))
    (tmp_path / "a.phhs").write_text(text)
    summary = call("audit", "a.phhs", cwd=tmp_path).stdout.partition("by cause\n")[2]
    lines = [line.strip() for line in summary.splitlines()]
    assert lines[0] == "3 undetermined, such as a.phhs:1"
    assert lines[1].startswith("The record stops before the hand's end")
    assert lines[2].startswith("2 unreadable, such as a.phhs:")
    assert lines[-1].startswith("4  the payouts")
