"""The part of `deal-bias` that tests match-ups: one strong holding dealt against a stronger.

Given a seat's two cards, every opponent's are a fair draw from the rest. An opponent's unknown
cards count as no match-up, so the test holds on one player's export too.
"""

from functools import cache
from heapq import nlargest
from math import comb
from typing import NamedTuple

import numpy as np

from cardspeak.domain.cards import ACE, JACK, KING, QUEEN
from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import Conclusion, Series
from cardspeak.projections.across.datasets import Dataset, Output, Run
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, groups
from cardspeak.projections.leads.deal_counts import FAMILIES
from cardspeak.projections.leads.p_values import poisson_p_value
from cardspeak.projections.leads.sample import ENOUGH, DealKind, Sample
from cardspeak.projections.leads.significance import (
    HANDS_NAMED,
    Candidate,
    bar_plot,
    correct,
    fairness,
    figure,
    lead,
)
from cardspeak.projections.leads.strength import card_set, every_holding

Ranks = list[tuple[int, int]]  # Holdings, each by its higher and its lower rank.


def _pairs(lowest: int, highest: int) -> Ranks:
    return [(rank, rank) for rank in range(lowest, highest + 1)]


# By name: what one player holds, and what it runs into.
MATCH_UPS: dict[str, tuple[Ranks, Ranks]] = {
    "kings-aces": (_pairs(KING, KING), _pairs(ACE, ACE)),
    "queens-kings": (_pairs(JACK, QUEEN), _pairs(KING, ACE)),
    "ace-king-kings": ([(ACE, KING)], _pairs(KING, ACE)),
    "ace-queen-ace-king": ([(ACE, QUEEN), (ACE, JACK)], [(ACE, KING)]),
    "pair-big-pair": (_pairs(0, JACK - 1), _pairs(JACK, ACE)),
    "good-big-pair": ([*_pairs(JACK - 2, QUEEN), (ACE, KING), (ACE, QUEEN)], _pairs(KING, ACE)),
}
_NAMES = [say(f"leads.match-{name}") for name in MATCH_UPS]


class Sums(NamedTuple):
    """Each is by match-up, and adds up over blocks."""

    hands: Column
    seen: Column
    expected: Column
    squares: Column  # Of the count in each hand.
    stronger: Column  # How often any seat was dealt the stronger side.
    stronger_expected: Column


Examples = list[list[tuple[float, int]]]  # By match-up: the largest hands' stakes and indexes.

_SUMS = Dataset[int, tuple[Column, Examples]]("match-ups", most=2_000)  # By kind of deal.


def _is_among(holes: Column, ranks: Ranks) -> Column:
    codes = 16 * (holes.max(1).astype(int) >> 2) + (holes.min(1) >> 2)
    return np.isin(codes, [16 * higher + lower for higher, lower in ranks])


@cache
def _stronger_sides(deal: DealKind) -> list[Column]:
    """By match-up: each holding that makes its stronger side, as a set of cards."""
    holdings = every_holding(np.array(deal.deck, np.uint8), 2)
    return [card_set(holdings[_is_among(holdings, ranks)]) for _, ranks in MATCH_UPS.values()]


def gather(sample: Sample, out: Output) -> None:
    seats, fair = sample.seats, np.flatnonzero(sample.trusted & ~sample.quality.picked)
    for kind, rows in groups(sample.hands.deal[seats.hand[fair]]):
        deal, own = sample.deals[kind], fair[rows]
        if deal.size != 2:
            continue
        holes, sums, examples = seats.cards[own, :2], [], []
        for (weaker, stronger), sets in zip(MATCH_UPS.values(), _stronger_sides(deal), strict=True):
            held = own[_is_among(holes, weaker)]
            which, other = sample.opponents_of(held)
            possible = (card_set(seats.cards[held, :2])[:, None] & sets == 0).sum(1)
            met = held[which[seats.known[other] & _is_among(seats.cards[other, :2], stronger)]]
            by_hand = np.bincount(seats.hand[met])
            expected = possible[which].sum() / comb(len(deal.deck) - 2, 2)
            anyone = (
                _is_among(holes, stronger).sum(),
                len(own) * len(sets) / comb(len(deal.deck), 2),
            )
            sums.append((sample.hands_among(own), len(met), expected, by_hand @ by_hand, *anyone))
            stakes, hands = np.abs(seats.net[met]).tolist(), sample.indexes_of(met).tolist()
            examples.append(nlargest(HANDS_NAMED, zip(stakes, hands, strict=True)))
        out.add(_SUMS, kind, (np.array(sums).T, examples))


def conclude(run: Run, samples: Samples, conclusion: Conclusion) -> None:
    """Adds the match-ups' counts to the conclusion, and a lead for each game where one fails."""
    totals: dict[int, tuple[Column, Examples]] = {}
    for kind, blocks, _ in run.groups(_SUMS):
        for sums, examples in blocks:
            before, best = totals.get(kind, (0 * sums, [[] for _ in examples]))
            best = [nlargest(HANDS_NAMED, a + b) for a, b in zip(best, examples, strict=True)]
            totals[kind] = before + sums, best
    tested = {k: (Sums(*sums), best) for k, (sums, best) in totals.items() if sums[0, 0] >= ENOUGH}
    for kind, (own, examples) in tested.items():
        deal, hands = samples.deals[kind], int(own.hands[0])
        clustering = np.maximum(own.squares / np.maximum(own.seen, 1), 1)
        for name, seen, expected, times in zip(
            _NAMES, own.seen, own.expected, clustering, strict=True
        ):
            if expected:
                says = say("leads.fair-match-up", what=name, game=deal.name)
                conclusion.tests.append(fairness(says, hands, seen, expected, expected * times))
        # Too many aces for somebody is a lead of its own, and no sign that they are aimed.
        bound = own.expected * np.maximum(own.stronger / own.stronger_expected, 1)
        p_values = [
            poisson_p_value(seen / times, most / times) if seen > most else 1.0
            for seen, most, times in zip(own.seen, bound, clustering, strict=True)
        ]
        at = int(np.argmin(p_values))
        if (chance := correct(p_values[at], len(tested) * len(MATCH_UPS), FAMILIES)).is_lead:
            named = list(dict.fromkeys(hand for _, hand in examples[at]))
            found = _candidate(deal, own, at, chance.uncorrected, named)
            conclusion.leads.append(lead(run, conclusion.rule, found, chance))
    if conclusion.checked and any(deal.size != 2 and deal.variant for deal in samples.deals):
        conclusion.could_not("leads.match-ups-two-cards")


def _candidate(deal: DealKind, sums: Sums, at: int, p_value: float, named: list[int]) -> Candidate:
    seen, expected, hands = sums.seen[at], sums.expected[at], int(sums.hands[at])
    what = say(
        "leads.dealt",
        what=_NAMES[at],
        seen=round(seen),
        expected=figure(expected),
        hands=hands,
        game=say(f"game.{deal.game}"),
    )
    plot = bar_plot(
        say("leads.match-ups-plot"),
        (say("leads.counted"), say("leads.times")),
        _NAMES,
        Series(say("leads.observed"), sums.seen.tolist()),
        Series(say("leads.fair"), sums.expected.tolist(), "expected"),
    )
    return Candidate(what, deal.site, p_value, seen / expected, "ratio", hands, named, plot)
