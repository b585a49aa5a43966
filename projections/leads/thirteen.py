"""十三支's part in the statistics: sampling cards and settings, and classifying holdings."""

from functools import cache
from itertools import product

import numpy as np

from cardspeak.domain.cards import ACE, EIGHT, JOKER, SUITS, TEN, UNKNOWN
from cardspeak.domain.evaluators import Category
from cardspeak.domain.phrases import say
from cardspeak.domain.thirteen.facts import HAND_SIZE
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.domain.thirteen.house import ROW_SIZES, Natural
from cardspeak.domain.thirteen.players import Standing
from cardspeak.projections.across.checks import EndedHand
from cardspeak.projections.leads.columns import Column, row_counts
from cardspeak.projections.leads.sample import FOULED, UNSET, Classified, DealKind
from cardspeak.projections.leads.sampling import SampleBuilder, SampledPlay

_RANK_DIGITS = 14 ** np.arange(13)  # Packs the count of each rank into one number, in base 14.

# For the front, middle and back: about how often the worst row of each category wins, from high
# card up. The next figure is then that of its best row.
_WINS = (
    (0, 0.5, 0.97, 0.97, 1, 1, 1, 1, 1, 1, 1),
    (0, 0.03, 0.42, 0.66, 0.76, 0.9, 0.98, 1, 1, 1, 1),
    (0, 0, 0.03, 0.15, 0.17, 0.35, 0.65, 0.95, 0.99, 1, 1),
)
_CATEGORIES = {category: at for at, category in enumerate(Category)}


def take(sample: SampleBuilder, ended: EndedHand, hand: ThirteenHand) -> None:
    suits = SUITS * hand.rules.decks + hand.rules.extra_suits
    cards = sorted(4 * rank + SUITS.index(suit) for suit in suits for rank in range(13))
    deck = (*cards, *[JOKER] * hand.rules.jokers)
    deal = DealKind(ended.ref.site, "thirteen", HAND_SIZE, deck, None, classify)
    play, score = SampledPlay(), ended.ruling.score
    if score is not None and score.points is not None:
        play.nets = [float(points) for points in score.points]
        play.settings = [
            UNSET if player.timed_out else _setting(standing)  # A lost connection is no choice.
            for player, standing in zip(hand.players, score.standings, strict=True)
        ]
    if hand.rules.mode == "banker" and hand.opening.banker is not None:
        play.banker = hand.opening.banker
    sample.add(ended, deal, [player.cards for player in hand.players], (), play)


def _setting(standing: Standing) -> float:
    """The rows that a setting can expect to win against one opponent, from 0 to 3."""
    if standing.fouled:
        return FOULED
    if standing.surrendered:
        return 0
    if standing.rows is None:
        return UNSET
    total = 0.0
    for row, wins in zip(standing.rows, _WINS, strict=True):
        at, height = _CATEGORIES[row.category], row.ranks[0] / ACE
        # A high-card row is seldom led by a low card, so only the top few ranks count.
        total += wins[at] + (wins[at + 1] - wins[at]) * (height if at else height**6)
    return total


def classify(cards: Column) -> Classified:
    each = row_counts(cards, UNKNOWN).reshape(-1, 13, 4)
    ranks, suits = each.sum(2, dtype=np.int8), each.sum(1, dtype=np.int8)
    pairs, trips = (ranks > 1).sum(1), (ranks > 2).sum(1)
    types = {
        "straight": (_has_straight(ranks > 0), 10),
        "flush": (suits.max(1) >= 5, 15),
        "full-house": ((trips > 0) & (pairs > 1), 20),
        "quads": (ranks.max(1) >= 4, 45),
        "straight-flush": (_has_straight(each.transpose(0, 2, 1) > 0).any(1), 55),
    }
    held = _naturals(ranks, suits)
    natural = np.any(list(held.values()), 0)
    points = (
        sum(rows * worth for rows, worth in types.values())
        + ranks @ np.array([0] * TEN + [1, 2, 3, 4, 6])
        + 4 * pairs
        + 6 * trips
        + 40 * (cards == JOKER).sum(1)
        + 60 * natural
    )
    named = [
        *((say(f"category.{name}"), rows) for name, (rows, _) in types.items()),
        *((say(f"natural.{name}"), rows) for name, rows in held.items()),
        (say("leads.natural"), natural),
    ]
    return points, named


def _naturals(ranks: Column, suits: Column) -> dict[Natural, Column]:
    """Which holdings make each basic natural, without jokers. Rarer ones are special cases."""
    held = {
        Natural.DRAGON: ranks.max(1) == 1,
        Natural.ALL_BIG: ranks[:, :EIGHT].sum(1) == 0,
        Natural.ALL_SMALL: ranks[:, EIGHT + 1 :].sum(1) == 0,
        Natural.ALL_RED: suits[:, [0, 3]].sum(1) == 0,
        Natural.ALL_BLACK: suits[:, [1, 2]].sum(1) == 0,
        Natural.FOUR_TRIPLES: (ranks // 3).sum(1) >= 4,
        Natural.SIX_PAIRS: (ranks // 2).sum(1) >= 6,
        Natural.THREE_STRAIGHTS: np.isin(ranks @ _RANK_DIGITS, _three_straights()),
        Natural.THREE_FLUSHES: (suits % 5 > 0).sum(1) == 1,  # Suits split into 5, 5 and 3.
    }
    return {natural: rows & (ranks.sum(1) == 13) for natural, rows in held.items()}


def _has_straight(held: Column) -> Column:
    """Whether five ranks run, with the ace high or low. `held` is a rank mask on its last axis."""
    ranks = held @ (2 << np.arange(13)) + held[..., ACE]
    return np.asarray(ranks & ranks >> 1 & ranks >> 2 & ranks >> 3 & ranks >> 4 > 0)


@cache
def _three_straights() -> Column:
    runs = [
        [_RANK_DIGITS[np.arange(first, first + size) % 13].sum() for first in range(-1, 14 - size)]
        for size in ROW_SIZES
    ]
    return np.unique([sum(three) for three in product(*runs)])
