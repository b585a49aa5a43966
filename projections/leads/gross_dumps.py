"""The patterns of `chip-dumping` that are so gross that a few hands show them.

A new account has no other play to be compared with, so these are held to fixed bounds. Each is
tested for one taker, and for several together. Amounts are in big blinds.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import ceil, comb, log
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.poker.variants import PREFLOP
from cardspeak.projections.leads.columns import Column, groups, rows_of
from cardspeak.projections.leads.dump_patterns import (
    WEAK,
    PatternResult,
    Suspicion,
    count_pairs,
    plays_high,
)
from cardspeak.projections.leads.p_values import binomial_p_value
from cardspeak.projections.leads.sample import NONE, Act, Sample
from cardspeak.projections.leads.significance import figure

LARGE, ODDS = 20, 10  # A gross fold: with this much put in, and the pot offering this much to 1.
HUGE, PREMIUM = 40, 0.875  # A gross all-in: this much before the flop, against such a holding.
FEWEST_FOLDS, FEWEST_ALL_INS = 3, 5
# The share of a wild player's weak all-ins that one opponent may meet with a premium holding. Over
# a whole table the chance for each is nearer the one in eight of being dealt it.
ONE_TAKER, EACH_OF_MANY = 0.2, 0.15


class LargePots(NamedTuple):
    """A row for each opponent at the table, in each pot where a player put in LARGE or more."""

    giver: Column
    seat: Column
    taker: Column
    contested: Column  # The opponent put in as much, in a game where a bet may be of any size.
    gave_up: Column  # The player made a gross fold to this opponent.
    junk: Column  # The player put in HUGE before the flop, with a weak or unknown holding.
    raised: Column  # They did so by raising.
    opened: Column  # Nobody had raised before them.
    met: Column  # The holding was weak, and the opponent put in as much with a premium one.


class PoolFolds(NamedTuple):
    """Over all the hands: the large pots contested, and the gross folds in them."""

    pots: int
    folds: int


class Bound(NamedTuple):
    """For some takers: the giver's chances to dump, and what honest play explains."""

    chances: int
    share: float
    gross: float  # The least share of dumps that is worth a lead.


def large_pots(sample: Sample) -> LargePots:
    moves, seats, shares = sample.moves, sample.seats, sample.starting_strengths[1]
    large = np.flatnonzero((sample.put_in >= LARGE) & sample.people)
    which, other = sample.opponents_of(large)
    seat, other = large[which][sample.people[other]], other[sample.people[other]]
    contested = (sample.put_in[other] >= LARGE) & (sample.hands.fixed_limit[seats.hand[seat]] == 0)
    fold = sample.folds[seat]
    chose = (fold != NONE) & (moves.foe[fold] == other)
    cheap = (moves.due[fold] > 0) & (ODDS * moves.due[fold] <= moves.pot[fold])

    huge = (moves.street == PREFLOP) & (moves.invested + moves.paid >= HUGE)
    paid, raised, opened = np.zeros((3, len(seats.hand)), bool)
    raising = huge & (moves.act == Act.RAISE)
    paid[moves.seat[huge]], raised[moves.seat[raising]] = True, True
    opened[moves.seat[raising & (moves.raises == 0)]] = True
    # Cards are shown when they are called, and callers are strong. So a holding that was never
    # shown counts as a weak one that nobody met.
    junk = (paid & plays_high(sample) & (~seats.known | (shares < WEAK)))[seat]
    met = junk & seats.known[seat] & paid[other] & (shares[other] >= PREMIUM)
    giver, taker, gave_up = seats.player[seat], seats.player[other], contested & chose & cheap
    how = (raised & sample.trusted)[seat], opened[seat]
    return LargePots(giver, seat, taker, contested, gave_up, junk, *how, met)


def folds_in(pots: LargePots) -> PoolFolds:
    return PoolFolds(int(pots.contested.sum()), int(pots.gave_up.sum()))


def _fold_bound(pots: int, folds: int) -> float:
    """Three times the others' rate, shrunk towards 2% where they are few, and at least 1%."""
    return min(1, max(0.01, (3 * folds + 0.02 * 300) / (max(pots, 0) + 300)))


def what_shows(pool: PoolFolds, level: float) -> Phrase:
    folds = ceil(log(level) / log(min(_fold_bound(*pool), 0.99)))
    return say("leads.dumping-shows", folds=max(folds, FEWEST_FOLDS), least=LARGE, odds=ODDS)


def test_patterns(pots: LargePots, pool: PoolFolds, only: int | None = None) -> list[PatternResult]:
    folds, all_ins = PatternResult(only), PatternResult(only)
    contested, junk = rows_of(pots, pots.contested), rows_of(pots, pots.junk)
    pairs, counts = count_pairs(contested.giver, contested.taker)
    folds.pairs.append(pairs[counts >= FEWEST_FOLDS])
    folds.tests = len(folds.pairs[0])
    for giver, own in _by_giver(contested, only):
        folds.tests += len(own.seat) >= FEWEST_FOLDS  # The test of several takers.
        if own.gave_up.sum() >= FEWEST_FOLDS:
            bound = partial(_of_folds, own, pool)
            folds.suspicions += _suspicions("gross-folds", giver, own, own.gave_up, bound)
    for giver, own in _by_giver(junk, only):
        if len(np.unique(own.seat)) >= FEWEST_ALL_INS:
            # No more opponents than this can each take their full share.
            all_ins.tests += round(1 / ONE_TAKER) + 1
            all_ins.pairs.append(count_pairs(own.giver, own.taker)[0])
            bound = partial(_of_all_ins, own)
            all_ins.suspicions += _suspicions("gross-all-ins", giver, own, own.met, bound)
    return [folds, all_ins]


def _by_giver(pots: LargePots, only: int | None) -> Iterator[tuple[int, LargePots]]:
    for giver, rows in groups(pots.giver):
        if only in (None, giver):
            yield giver, rows_of(pots, rows)


def _of_folds(own: LargePots, pool: PoolFolds, takers: Column) -> Bound:
    share = _fold_bound(pool.pots - len(own.seat), pool.folds - int(own.gave_up.sum()))
    return Bound(len(np.unique(own.seat[np.isin(own.taker, takers)])), share, 0.1)


def _of_all_ins(own: LargePots, takers: Column) -> Bound:
    """Wild players do go all-in with nothing, so this asks only who takes."""
    hands = len(np.unique(own.seat))
    opponents = len(own.seat) / hands
    if len(takers) == 1:
        # An opponent who raised first may well be strong, and at a short table few others can be.
        by_seating = 0 if own.opened.mean() >= 0.5 else 1 / opponents
        return Bound(hands, max(ONE_TAKER, by_seating), 0.6)
    if own.raised.mean() < 0.5:  # Whoever calls all-ins with nothing mostly meets strong hands.
        return Bound(hands, 1, 1)
    anyone = 1 - (1 - EACH_OF_MANY) ** opponents
    return Bound(hands, max(ONE_TAKER, min(anyone, 1 - (1 - ONE_TAKER) ** len(takers))), 0.8)


def _suspicions(
    pattern: str, giver: int, own: LargePots, dump: Column, bound_for: Callable[[Column], Bound]
) -> Iterator[Suspicion]:
    """Tests each taker who got several dumps, those takers together, and everybody together."""
    everybody = np.unique(own.taker)
    takers, counts = np.unique(own.taker[dump], return_counts=True)
    # Each set of takers, with the number of tests that it stands for.
    sets = [(takers[at : at + 1], 1) for at in np.flatnonzero(counts >= FEWEST_FOLDS)]
    if len(repeated := takers[counts > 1]) > 1:
        sets.append((repeated, 4 * min(comb(len(everybody), len(repeated)), 10**100)))
    if len(takers) > 1:
        sets.append((everybody, 2))
    for chosen, ways in sets:
        given = dump & np.isin(own.taker, chosen)
        count, bound = len(np.unique(own.seat[given])), bound_for(chosen)
        if count < bound.gross * bound.chances:
            continue
        p_value = min(1, ways * binomial_p_value(count, bound.chances, bound.share))
        got = np.isin(takers, chosen) * counts
        named = takers[3 * got > got.max()].tolist()  # Not whoever came by a stray hand.
        says = say(
            f"leads.{pattern}",
            count=count,
            chances=bound.chances,
            whom=say(
                "leads.one-taker" if len(chosen) == 1 else "leads.takers",
                count=int((got > 0).sum()),
            ),
            share=figure(100 * bound.share, 0),
        )
        for taker in named:
            yield Suspicion((giver, taker), p_value, own.seat[given & (own.taker == taker)], says)
