"""A cash-out's price, against the exact value of the hand."""

import random
from decimal import Decimal
from fractions import Fraction
from itertools import combinations

import pytest

from builders.site_hands import stars
from cardspeak.domain.poker.variants import VARIANTS, Game
from cardspeak.formats.notation import read_cards
from cardspeak.formats.schedule import read_schedule
from cardspeak.projections.poker.equity import equities
from support import audit_one, violations_in

BLINDS = "Bo: posts small blind $1; Cy: posts big blind $2; *** HOLE CARDS ***"
FLOP, TURN = "*** FLOP *** [2c 7d 9h]", "*** TURN *** [2c 7d 9h] [Jd]"
RIVER = "*** RIVER *** [2c 7d 9h Jd] [3d]"
PREFLOP = f"{BLINDS}; Ann: raises $198 to $200 and is all-in; Bo: folds; Cy: calls $198"
SHOWS = "Cy: shows [Ks Kh]; Ann: shows [As Ah]"
WON, TOTAL = "Ann collected $396 from pot", "Total pot $401 | Rake $5"


def sold_on_the_turn(price, shows=SHOWS):
    """Cy has 2 outs in 44, to a pot of 396: a value of 18."""
    play = (
        f"{BLINDS}; Ann: calls $2; Bo: folds; Cy: checks; {FLOP}; Cy: checks; Ann: checks; {TURN}; "
        f"Cy: bets $198 and is all-in; Ann: calls $198 and is all-in; {RIVER}"
    )
    return stars(play, shows, WON, f"Cy cashed out the hand for ${price}", TOTAL)


def ev_cash_out(name, settled):
    """It is all-in before the flop, but chosen on the turn, where Ann's hand is worth 378."""
    chooses = f"{name}: Chooses to EV Cashout"
    play = (PREFLOP, SHOWS, FLOP, TURN, chooses, RIVER, f"{name}: {settled}", WON, TOTAL)
    return audit_one(stars(*play, site="Poker"))


def test_a_price_over_3_chips_short_is_owed():
    fair = audit_one(sold_on_the_turn("17.61"))
    assert (fair.verdict, "cash-out" in fair.unchecked) == ("clean", False)
    short = audit_one(sold_on_the_turn("1.78"))
    assert violations_in(short) == [("cash-out", "Cy")]
    assert (short.owed, short.net["Cy"]) == ({"Cy": Decimal("15.86")}, Decimal("-182.36"))
    assert audit_one(sold_on_the_turn("17.60")).owed == {"Cy": Decimal("0.04")}


def test_a_schedule_gives_the_fee():
    schedule = read_schedule("[[rake]]\npercent = 5\ncash_out_fee = 1")
    assert audit_one(sold_on_the_turn("17.64"), schedule=schedule).owed == {"Cy": Decimal("0.18")}


def test_a_price_on_unknown_cards_is_listed_as_not_checked():
    report = audit_one(sold_on_the_turn("1.78", "Ann: shows [As Ah]; Cy: mucks hand"))
    assert (violations_in(report), "cash-out" in report.unchecked) == ([], True)


def test_an_ev_cash_out_is_priced_on_the_street_of_its_choice():
    assert ev_cash_out("Ann", "Pays Cashout Risk ($21.78)").verdict == "clean"
    assert ev_cash_out("Ann", "Pays Cashout Risk ($10)").verdict == "clean"
    assert ev_cash_out("Ann", "Pays Cashout Risk ($70)").owed == {"Ann": Decimal("44.44")}


def test_with_no_street_for_the_choice_the_lowest_value_counts():
    """That is before the flop: 327.24, or 320.69 less the fee."""
    play = (PREFLOP, SHOWS, FLOP, TURN, RIVER, "Ann: Pays Cashout Risk ($96)", WON, TOTAL)
    assert audit_one(stars(*play, site="Poker")).owed == {"Ann": Decimal("20.69")}


def test_a_loser_may_have_sold_only_a_part():
    assert ev_cash_out("Cy", "Receives Cashout ($17.82)").verdict == "clean"
    report = ev_cash_out("Cy", "Receives Cashout ($9)")
    assert (report.verdict, report.owed) == ("undetermined", {})


def test_where_the_payouts_do_not_show_which_pot_was_raked_the_lowest_value_counts():
    def owed(price):
        play = (
            f"{BLINDS}; Ann: calls $2; Bo: calls $1; Cy: checks; {FLOP}; Bo: checks; Cy: checks; "
            f"Ann: checks; {TURN}; Bo: bets $42 and is all-in; Cy: raises $44 to $86; "
            f"Ann: calls $86 and is all-in; {RIVER}; Bo: shows [Qs Ts]; {SHOWS}; "
            f"Ann collected $210 from pot; Cy cashed out the hand for ${price}"
        )
        return audit_one(stars(play, "Total pot $220 | Rake $10", stacks=[88, 44, 88])).owed

    # Cy's two kings would give Bo a straight, so Cy can win only the side pot: 88 less the rake.
    assert owed("1") == {"Cy": Decimal("2.64")}


def counted_one_by_one(variant, holes, board, field):
    gone = {*board, *(card for hole in holes for card in hole)}
    deck = [card for card in range(52) if card not in gone and not variant.foreign >> card & 1]
    shares, run_outs = [Fraction()] * len(holes), list(combinations(deck, 5 - len(board)))
    for cards in run_outs:
        halves = [{n: way.best(holes[n], board + cards) for n in field} for way in variant.shares]
        halves = [half for half in halves if any(half.values())]
        for half in halves:
            winners = [n for n in half if half[n] == max(half.values())]
            for n in winners:
                shares[n] += Fraction(1, len(halves) * len(winners) * len(run_outs))
    return tuple(shares)


@pytest.mark.parametrize(
    ("game", "held", "shown"),
    [
        (Game.HOLDEM, 2, 3),
        (Game.SHORT_DECK, 2, 2),
        (Game.OMAHA, 6, 4),
        (Game.OMAHA_HI_LO, 4, 3),
    ],
)
def test_equity_is_that_of_every_run_out(game, held, shown):
    variant, rng = VARIANTS[game], random.Random(4)
    # Two suits, and a few other cards, make flushes common.
    deck = [c for c in range(52) if (c & 3 < 2 or c > 40) and not variant.foreign >> c & 1]
    cards = rng.sample(deck, 3 * held + shown)
    holes, board = tuple(tuple(cards[n::3][:held]) for n in range(3)), tuple(cards[3 * held :])
    (counted,) = equities(variant, holes, board, ((0, 1, 2),))
    assert counted == counted_one_by_one(variant, holes, board, (0, 1, 2))


def test_equity_before_the_flop():
    """Of 1,712,304 boards, the aces win 1,410,336 and tie 9,308."""
    holes = (read_cards("AsAh"), read_cards("KsKh"))
    ((aces, _),) = equities(VARIANTS[Game.HOLDEM], holes, (), ((0, 1),))
    assert aces == Fraction(1_410_336 + 9_308 // 2, 1_712_304)
