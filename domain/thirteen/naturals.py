"""Naturals (特殊牌型): what 13 cards hold, however they are set.

Each test asks whether the real cards fit into the natural's 13 places. Jokers fill what is left.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import product
from operator import le

from cardspeak.domain.cards import ACE, EIGHT, JACK, JOKER, TWO, UNKNOWN, Card, Cards, Rank
from cardspeak.domain.thirteen.house import ROW_SIZES, Natural, ThirteenRules
from cardspeak.domain.thirteen.rows import Ranks, run_of

CLUBS, DIAMONDS, HEARTS, SPADES = range(4)

# The naturals that are groups of equal ranks, with the sizes of those groups.
_GROUPS = {
    Natural.THREE_QUADS: (4, 4, 4),
    Natural.SEVEN_OF_A_KIND: (7,),
    Natural.SIX_OF_A_KIND: (6,),
    Natural.TWO_FULL_HOUSES: (3, 3, 2, 2, 2),
    Natural.FOUR_TRIPLES: (3, 3, 3, 3),
    Natural.FIVE_PAIRS_TRIPLE: (3, 2, 2, 2, 2, 2),
    Natural.SIX_PAIRS: (2, 2, 2, 2, 2, 2),
}
# The naturals whose cards all lie between two ranks.
_SPANS = {
    Natural.TWELVE_ROYALS: (JACK, ACE),
    Natural.ALL_BIG: (EIGHT, ACE),
    Natural.ALL_SMALL: (TWO, EIGHT),
}
_RUNS = (Natural.THREE_STRAIGHTS, Natural.THREE_STRAIGHT_FLUSHES)
_SUITED = (Natural.THREE_FLUSHES, Natural.THREE_STRAIGHT_FLUSHES)
THREE_SETS = {*_RUNS, *_SUITED}  # The naturals that are sets of 3, 5 and 5.

_TABLE = tuple(Natural)
_FLUSHES_FIRST = (*_TABLE[:-2], Natural.THREE_FLUSHES, Natural.THREE_STRAIGHTS)

# A tally packs a count for each rank into 5 bits, so that one subtraction compares all 13 counts.
# The top bit of each 5 is set beforehand, and is still set afterwards if that count was enough.
Tally = int
_GUARDS: Tally = sum(16 << 5 * rank for rank in range(13))
_ONE_OF: list[Tally] = [1 << 5 * (card >> 2) for card in range(UNKNOWN)]


class _Holding:
    __slots__ = ("by_rank", "by_suit", "jokers", "low_ace", "real")

    def __init__(self, cards: Cards, low_ace: bool) -> None:
        self.low_ace = low_ace
        self.real = real = [card for card in cards if card != JOKER]
        self.jokers = len(cards) - len(real)
        self.by_rank, self.by_suit = by_rank, by_suit = [0] * 13, [0] * 4
        for card in real:
            by_rank[card >> 2] += 1
            by_suit[card & 3] += 1

    @property
    def has_one_suit(self) -> bool:
        return max(self.by_suit) == len(self.real)


def table_of(rules: ThirteenRules) -> tuple[Natural, ...]:
    """Every natural, from the highest down."""
    return _FLUSHES_FIRST if rules.flushes_first else _TABLE


def held_naturals(cards: Cards, rules: ThirteenRules) -> list[Natural]:
    """The naturals in these cards that the house pays for, from the highest down."""
    if not rules.naturals or (JOKER in cards and not rules.joker_naturals):
        return []
    if not (held := naturals_in(cards, rules.wheel != "none")):
        return []
    return sorted(filter(dict(rules.naturals).__contains__, held), key=table_of(rules).index)


@lru_cache(maxsize=4096)  # A diagnosis or an inference asks about the same hands under many rules.
def naturals_in(cards: Cards, low_ace: bool) -> list[Natural]:
    """Every natural in these cards, with a joker as any card."""
    hand = _Holding(cards, low_ace)
    held = [
        *_by_rank_counts(tuple(sorted(hand.by_rank)), hand.jokers),
        *_by_suit_counts(tuple(hand.by_suit)),
        *_by_span(min(cards) >> 2, max(hand.real, default=0) >> 2),
    ]
    if Natural.DRAGON in held and hand.has_one_suit:
        held.append(Natural.PURE_DRAGON)
    if _fits_runs(_tally(hand.real), ROW_SIZES, hand):
        held.append(Natural.THREE_STRAIGHTS)
        if _three_straight_flushes(hand):
            held.append(Natural.THREE_STRAIGHT_FLUSHES)
    return held


# Most naturals depend only on a few counts, which take a few hundred values in all.


@cache
def _by_rank_counts(counts: tuple[int, ...], jokers: int) -> list[Natural]:
    held = [natural for natural, sizes in _GROUPS.items() if _has_groups(counts, jokers, sizes)]
    return [*held, Natural.DRAGON] if max(counts) <= 1 else held


@cache
def _by_suit_counts(counts: tuple[int, ...]) -> list[Natural]:
    red, black = counts[DIAMONDS] + counts[HEARTS], counts[CLUBS] + counts[SPADES]
    is_held = {
        Natural.ALL_RED: not black,
        Natural.ALL_BLACK: not red,
        Natural.TWELVE_ONE_COLOUR: min(red, black) <= 1,
        Natural.THREE_FLUSHES: bool(_suit_plans(counts)),
    }
    return [natural for natural in is_held if is_held[natural]]


@cache
def _by_span(lowest: Rank, highest: Rank) -> list[Natural]:
    return [natural for natural, (low, high) in _SPANS.items() if low <= lowest and highest <= high]


def points_for(natural: Natural, cards: Cards, rules: ThirteenRules) -> int:
    """What a natural that these cards hold is worth."""
    plus = dict(rules.natural_plus).get(natural)
    if plus and _is_plus(natural, cards, rules.wheel != "none"):
        return plus
    return dict(rules.naturals)[natural]


def set_as(natural: Natural, rows: tuple[Cards, ...], rules: ThirteenRules) -> bool:
    """Whether the rows are the sets that one of `THREE_SETS` names."""
    for row in rows:
        held = _Holding(row, rules.wheel != "none")
        if natural in _SUITED and not held.has_one_suit:
            return False
        if natural in _RUNS and not _fits_runs(_tally(held.real), (len(row),), held):
            return False
    return True


def tie_ranks(natural: Natural, cards: Cards, rules: ThirteenRules) -> Ranks:
    """The ranks that two holders of this natural compare, in order. The cards have no joker."""
    if natural in _GROUPS:
        return next(_groups(_Holding(cards, False).by_rank, 0, _GROUPS[natural]))
    downwards = sorted(cards, reverse=True)
    if natural in THREE_SETS:
        return max(_splits(natural, downwards, ROW_SIZES[::-1], rules.wheel))
    return tuple(card >> 2 for card in downwards)


def _splits(
    natural: Natural, cards: list[Card], sizes: tuple[int, ...], wheel: str
) -> Iterator[Ranks]:
    """The ranks of each way to split all these cards into the natural's sets."""
    if not sizes:
        yield ()
        return
    suits = [[card for card in cards if card & 3 == suit] for suit in range(4)]
    for pool in suits if natural in _SUITED else [cards]:
        for chosen in _sets_from(pool, sizes[0], wheel, runs=natural in _RUNS):
            ranks = tuple(card >> 2 for card in chosen)
            compared = run_of(ranks, wheel) if natural in _RUNS else ranks
            rests = _splits(natural, _without(cards, chosen), sizes[1:], wheel)
            yield from (compared + rest for rest in rests)


def _sets_from(pool: list[Card], size: int, wheel: str, *, runs: bool) -> list[list[Card]]:
    """Each run of this size in the pool, or else its highest cards. The pool is in that order."""
    if not runs:
        return [pool[:size]] if len(pool) >= size else []
    by_rank = {card >> 2: card for card in pool}
    return [
        [by_rank[rank] for rank in sorted(run, reverse=True)]
        for run in _runs_of(size, wheel != "none")
        if run <= by_rank.keys()
    ]


def _without(cards: list[Card], taken: list[Card]) -> list[Card]:
    """The cards, less one copy of each that is taken."""
    left = list(cards)
    for card in taken:
        if card in left:
            left.remove(card)
    return left


def _is_plus(natural: Natural, cards: Cards, low_ace: bool) -> bool:
    """Whether six pairs can hold quads, or three straights or flushes a straight flush."""
    hand = _Holding(cards, low_ace)
    if natural is Natural.SIX_PAIRS:
        return _has_groups(hand.by_rank, hand.jokers, (4, 2, 2, 2, 2))
    for run, suit in product(_runs_of(5, low_ace), range(4)):
        rest = _without(hand.real, [4 * rank + suit for rank in run])
        if len(rest) > 8:  # There are too few jokers for the cards that it lacks.
            continue
        if natural is Natural.THREE_STRAIGHTS:
            if _fits_runs(_tally(rest), (3, 5), hand):
                return True
        elif sorted(_Holding(tuple(rest), low_ace).by_suit) in _TWO_SUITED_SETS:
            return True
    return False


# The sorted counts of each suit that fit into suited sets of 3 and 5.
_TWO_SUITED_SETS = [[0, 0, few, more] for few in range(4) for more in range(6 if few else 9)]


def _has_groups(counts: Sequence[int], jokers: int, sizes: tuple[int, ...]) -> bool:
    if 13 - counts.count(0) > len(sizes) + 13 - sum(sizes):  # Too many ranks for the odd cards.
        return False
    return any(_groups(counts, jokers, sizes))


def _groups(
    counts: Sequence[int], jokers: int, sizes: tuple[int, ...], top: Rank = ACE
) -> Iterator[Ranks]:
    """The ranks of each way to make groups of these sizes, best first. Two may share a rank."""
    if not sizes:
        yield ()
        return
    size, later = sizes[0], sizes[1:]
    for rank in range(top, -1, -1):
        real = min(counts[rank], size)
        if size - real <= jokers:
            left = [*counts[:rank], counts[rank] - real, *counts[rank + 1 :]]
            below = rank if later[:1] == (size,) else ACE  # Groups of one size go downwards.
            yield from ((rank, *rest) for rest in _groups(left, jokers - size + real, later, below))


def _suit_plans(by_suit: Sequence[int]) -> list[list[tuple[int, ...]]]:
    """Each way to give the rows suits so that every card fits, as the row sizes of each suit."""
    return [plan for plan, room in _PLANS if all(map(le, by_suit, room))]


def _plan(suits: tuple[int, ...]) -> tuple[list[tuple[int, ...]], list[int]]:
    rows = list(zip(ROW_SIZES, suits, strict=True))
    plan = [tuple(size for size, chosen in rows if chosen == suit) for suit in range(4)]
    return plan, list(map(sum, plan))


# The middle and the back are the same size, so swapping their suits gives no new plan.
_PLANS = [_plan(suits) for suits in product(range(4), repeat=3) if suits[1] <= suits[2]]


def _three_straight_flushes(hand: _Holding) -> bool:
    tallies = [_tally([card for card in hand.real if card & 3 == suit]) for suit in range(4)]
    return any(
        all(_fits_runs(tally, sizes, hand) for tally, sizes in zip(tallies, plan, strict=True))
        for plan in _suit_plans(hand.by_suit)
    )


def _tally(cards: list[Card]) -> Tally:
    return sum([_ONE_OF[card] for card in cards])


def _fits_runs(tally: Tally, sizes: tuple[int, ...], hand: _Holding) -> bool:
    layouts = _runs(sizes, hand.low_ace)
    if not hand.jokers:
        return tally in layouts
    return any(((layout | _GUARDS) - tally) & _GUARDS == _GUARDS for layout in layouts)


@cache
def _runs(sizes: tuple[int, ...], low_ace: bool) -> frozenset[Tally]:
    """Every tally that runs of these lengths can make."""
    runs = [[sum(1 << 5 * rank for rank in run) for run in _runs_of(n, low_ace)] for n in sizes]
    return frozenset(map(sum, product(*runs)))


@cache
def _runs_of(size: int, low_ace: bool) -> list[set[Rank]]:
    """The ranks of every run of this length. A run from -1 starts with the low ace."""
    firsts = range(-1 if low_ace else 0, 14 - size)
    return [{rank % 13 for rank in range(first, first + size)} for first in firsts]
