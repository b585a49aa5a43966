"""A vectorised hand evaluator, for many hands at once. It gives the same ints as `Ranking`."""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from cardspeak.domain.cards import ACE, UNKNOWN
from cardspeak.domain.evaluators import NO_LOW, Category, Ranking
from cardspeak.domain.lowball import eight_or_better
from cardspeak.domain.poker.variants import VARIANTS, Game, Variant
from cardspeak.projections.leads.columns import Column

BOARD_SIZES = VARIANTS[Game.HOLDEM].board_sizes  # By street. The leads model no other board.

# A card is 4 * rank + suit. A set of cards is a bit mask with 16 bits for each suit, and a set
# of ranks has 13 bits. A strength is category << 26 | main ranks << 13 | kickers.
_BIT = np.array([1 << 16 * (card & 3) + (card >> 2) for card in range(UNKNOWN)], np.int64)
_RANK_SETS = np.arange(1 << 13, dtype=np.int32)


def _top(count: int) -> Column:
    """For every set of ranks, its highest `count`. `x & x - 1` clears the lowest bit."""
    ranks = _RANK_SETS
    for _ in range(13):
        ranks = np.where(np.bitwise_count(ranks) > count, ranks & ranks - 1, ranks)
    return ranks


_TOP = {count: _top(count) for count in (1, 2, 3, 5)}


def deck_of(variant: Variant) -> Column:
    return np.arange(4 * variant.ranking.lowest_rank, UNKNOWN, dtype=np.uint8)


def card_set(cards: Column) -> Column:
    """The bit mask of the cards along the last axis, where this module always keeps cards."""
    return np.asarray(_BIT[cards].sum(-1))


@cache
def _straights_and_flushes(ranking: Ranking) -> tuple[Column, Column]:
    """By set of ranks: the strength of its straight, and its strength if all of one suit."""
    runs = _RANK_SETS << 1 | (_RANK_SETS >> ACE) << ranking.lowest_rank
    top = _TOP[1][(runs & runs << 1 & runs << 2 & runs << 3 & runs << 4) >> 1]
    flush = np.where(
        top, _base(ranking, Category.STRAIGHT_FLUSH) | top, _base(ranking, Category.FLUSH) | _TOP[5]
    )
    straight = (_base(ranking, Category.STRAIGHT) | top) * (top > 0)
    return straight, flush * (np.bitwise_count(_RANK_SETS) >= 5)


def _base(ranking: Ranking, category: Category) -> int:
    return ranking.order.index(category) << 26


@cache
def _pairings(ranking: Ranking) -> tuple[Column, Column, Column]:
    """For hands without trips, by the set of paired ranks: the ranks that make the hand, its
    strength without kickers, and where its table of kickers starts in `_KICKERS`."""
    count = np.minimum(np.bitwise_count(_RANK_SETS), 2).astype(np.int32)
    kinds = (Category.HIGH_CARD, Category.PAIR, Category.TWO_PAIR)
    bases = np.array([_base(ranking, kind) for kind in kinds], np.int32)
    return _TOP[2], bases[count] | _TOP[2] << 13, count << 13


_KICKERS = np.concatenate([_TOP[5], _TOP[3], _TOP[1]])


def strength_of(sets: Column, ranking: Ranking) -> Column:
    """The strength of the best five cards in each set."""
    c, d, h, s = suits = np.ascontiguousarray(sets).reshape(-1, 1).view(np.int16).T.copy()
    held = c | d | h | s
    pairs = c & d | h & s | (c | d) & (h | s)
    trips = c & d & (h | s) | h & s & (c | d)
    made, bare, kickers = (table.take(pairs) for table in _pairings(ranking))
    best = bare | _KICKERS.take(kickers + (held ^ made))

    rare = np.flatnonzero(trips)
    quads = (c & d & h & s)[rare]
    three, others = _TOP[1][trips[rare]], held[rare]
    two = _TOP[1][pairs[rare] ^ three]
    best[rare] = np.select(
        [quads > 0, two > 0],
        [
            _base(ranking, Category.QUADS) | _TOP[1][quads] << 13 | _TOP[1][others ^ quads],
            _base(ranking, Category.FULL_HOUSE) | three << 13 | two,
        ],
        _base(ranking, Category.TRIPS) | three << 13 | _TOP[2][others ^ three],
    )
    straights, flushes = _straights_and_flushes(ranking)
    np.maximum(best, straights.take(held), out=best)
    # Seven cards hold at most one suit of five.
    suited = (suits * (np.bitwise_count(suits) >= 5)).max(0)
    return np.asarray(np.maximum(best, flushes.take(suited))).reshape(sets.shape)


def _picks(cards: Column, count: int) -> Column:
    return cards[..., list(combinations(range(cards.shape[-1]), count))]


def high(variant: Variant, holes: Column, boards: Column) -> Column:
    """The high-hand strength of each holding on each board, broadcast against each other."""
    if not variant.high.uses_two:
        return strength_of(card_set(holes) | card_set(boards), variant.ranking)
    twos, threes = (np.moveaxis(card_set(_picks(*of)), -1, 0) for of in ((holes, 2), (boards, 3)))
    best = [strength_of(twos | three, variant.ranking).max(0) for three in threes]
    return np.asarray(np.max(best, 0))


@cache
def _lows() -> Column:
    lows = np.full(1 << 13, NO_LOW, np.int16)
    for ranks in combinations(range(13), 5):
        lows[sum(1 << rank for rank in ranks)] = eight_or_better([4 * rank for rank in ranks])
    return lows


def low(holes: Column, boards: Column) -> Column:
    twos, threes = (
        np.bitwise_or.reduce(1 << _picks(cards >> 2, count).astype(np.int16), -1)
        for cards, count in ((holes, 2), (boards, 3))
    )
    return np.asarray(_lows()[twos[..., None] | threes[..., None, :]].max((-1, -2)))


def pot_shares(variant: Variant, holes: Column, boards: Column) -> Column:
    """What each of the holdings, along the first axis, takes of a pot that they all contest."""

    def split(strengths: Column) -> Column:
        best = strengths == strengths.max(0)
        return np.asarray(best / best.sum(0))

    shares = split(high(variant, holes, boards))
    if variant.low is not None:
        lows = low(holes, boards)
        shares = np.where(lows.max(0) > NO_LOW, (shares + split(lows)) / 2, shares)
    return shares


def run_outs(left: int, needed: int, most: int) -> tuple[Column, bool]:
    """Ways to draw `needed` of `left` cards, as indexes, and whether those are all or a sample."""
    if comb(left, needed) <= most:
        return np.array(list(combinations(range(left), needed))), True
    places = np.tile(np.arange(left), (most, 1))
    return np.random.default_rng(left).permuted(places, axis=1)[:, :needed], False


def starting_points(holes: Column) -> Column:
    """A preflop score. For two cards it follows their equity against a random hand. For more, it is
    the sum over every two of them, with the best two counted three times."""
    twos = _picks(holes, 2).astype(np.int32)
    upper, lower = twos.max(-1) >> 2, twos.min(-1) >> 2
    suited = (twos[..., 0] ^ twos[..., 1]) & 3 == 0
    unpaired = 265 + 22 * upper + 10 * lower + 25 * suited + 9 * (upper - lower == 1)
    points = np.where(upper == lower, 500 + 29 * upper, unpaired)
    return np.asarray(points.sum(-1) + 2 * points.max(-1))


def fair_holdings(deck: Column, size: int, decks: int) -> Column:
    """A seeded sample of holdings, cut from shuffled decks so that no card is favoured."""
    shuffled = np.random.default_rng(size).permuted(np.tile(deck, (decks, 1)), axis=1)
    return shuffled[:, : len(deck) // size * size].reshape(-1, size)


def every_holding(deck: Column, size: int) -> Column:
    """Every two-card holding, or a large sample of holdings of more cards."""
    if size == 2:
        return np.array(list(combinations(deck, 2)))
    return fair_holdings(deck, size, 100_000 // (len(deck) // size))


def share_beaten(variant: Variant, strengths: Column, boards: Column, size: int) -> Column:
    """The share of possible holdings that each strength beats on its board. A tie counts half."""
    opponents = fair_holdings(deck_of(variant), size, 4 if variant.high.uses_two else 8)
    boards, which = np.unique(boards, axis=0, return_inverse=True)
    possible = (card_set(opponents) & card_set(boards)[:, None] == 0)[which]
    theirs = high(variant, opponents[None], boards[:, None])[which]
    lead = (np.sign(strengths[:, None] - theirs) * possible).sum(1)
    return np.asarray(0.5 + lead / (2 * possible.sum(1) + 1))
