"""A hand's exact share of a pot, over every way that the board could run out.

There can be 1.7 million run-outs, so they are counted by class. Without a flush, only a board's
ranks matter. A flush needs three board cards of one suit, and then only that suit's ranks do too.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from itertools import combinations
from math import comb, lcm
from typing import Final

from cardspeak.domain.cards import ACE, UNKNOWN, Cards, Rank
from cardspeak.domain.evaluators import NO_LOW, Evaluator, Strength
from cardspeak.domain.facts import Seat
from cardspeak.domain.poker.variants import Variant
from cardspeak.projections.ruling import Pot

Ranks = tuple[Rank, ...]  # Sorted.
RankCounts = int  # Three bits for each rank, so that adding two of these joins their cards.
Strengths = list[Strength]  # By share of the pot, then by hand.
Draw = tuple[Ranks, RankCounts, int]  # With the number of ways in which it can come.

BOARD_CARDS: Final = 5
_SUITED_ON_BOARD: Final = 3  # The fewest cards of one suit that a board needs for a flush.


def can_count(variant: Variant, holes: Sequence[Cards], board: Cards) -> bool:
    """Whether all these cards are known, in a game where a hand plays three or more of a board."""
    return (
        variant.board_sizes[-1] == BOARD_CARDS >= len(board)
        and not variant.discards
        and all(len(hole) == 2 or (variant.high.uses_two and len(hole) > 2) for hole in holes)
        and all(UNKNOWN not in cards for cards in (board, *holes))
    )


def fields_of(pots: Sequence[Pot], seats: Sequence[Seat]) -> tuple[tuple[int, ...], ...]:
    """For each pot, the indexes in `seats` of the hands that contest it."""
    return tuple(
        [tuple([at for at, seat in enumerate(seats) if seat in pot.eligible]) for pot in pots]
    )


@lru_cache(maxsize=64)
def equities(
    variant: Variant, holes: tuple[Cards, ...], board: Cards, fields: tuple[tuple[int, ...], ...]
) -> tuple[tuple[Fraction, ...], ...]:
    """By pot, then by hand. Each of `fields` gives the indexes of the hands that contest a pot."""
    pots = [_Winnings(len(holes), field) for field in fields]
    for strengths, ways in _run_outs(variant, holes, board):
        for pot in pots:
            pot.add(strengths, ways)
    return tuple([pot.shares() for pot in pots])


class _Winnings:
    """What each hand wins of one pot, summed over the run-outs."""

    def __init__(self, hands: int, field: tuple[int, ...]) -> None:
        self._field, self._won, self._run_outs = field, [0] * hands, 0
        # The pot, in units that either half splits into among any number of winners.
        self._whole = 2 * lcm(*range(1, len(field) + 1))

    def add(self, strengths: Strengths, ways: int) -> None:
        hands = len(self._won)
        high = self._best(strengths, 0)
        low = self._best(strengths, hands) if len(strengths) > hands else NO_LOW
        if low == NO_LOW:
            self._split(self._whole * ways, strengths, 0, high)
        else:
            self._split(self._whole // 2 * ways, strengths, 0, high)
            self._split(self._whole // 2 * ways, strengths, hands, low)
        self._run_outs += ways

    def shares(self) -> tuple[Fraction, ...]:
        return tuple([Fraction(won, self._whole * self._run_outs) for won in self._won])

    def _best(self, strengths: Strengths, start: int) -> Strength:
        best = NO_LOW
        for hand in self._field:
            best = max(best, strengths[start + hand])
        return best

    def _split(self, units: int, strengths: Strengths, start: int, best: Strength) -> None:
        winners = [hand for hand in self._field if strengths[start + hand] == best]
        for hand in winners:
            self._won[hand] += units // len(winners)


def _run_outs(
    variant: Variant, holes: tuple[Cards, ...], board: Cards
) -> Iterator[tuple[Strengths, int]]:
    """The result of each class of run-out, and how many run-outs the class has."""
    gone = set(board).union(*holes)
    deck = [card for card in range(UNKNOWN) if card not in gone and not variant.foreign >> card & 1]
    to_come, on_board = BOARD_CARDS - len(board), _ranks(board)
    hands = [_ByRank(share, hole) for share in variant.shares for hole in holes]

    # First as if there were no flushes. Those run-outs that make one are then taken out.
    plain: dict[RankCounts, Strengths] = {}
    unflushed: dict[RankCounts, int] = {}
    for ranks, counts, ways in _draws(deck, to_come):
        whole = tuple(sorted(on_board + ranks))
        plain[counts], unflushed[counts] = [hand.strength(whole) for hand in hands], ways
    for suit in range(4):
        for suited, flushes, rest in _flushes(variant, holes, board, deck, suit):
            for _, others, ways in rest:
                unflushed[suited + others] -= ways
                strengths = plain[suited + others].copy()
                for at, flush in enumerate(flushes):
                    strengths[at] = max(strengths[at], flush)
                yield strengths, ways
    for counts, ways in unflushed.items():
        yield plain[counts], ways


def _flushes(
    variant: Variant, holes: tuple[Cards, ...], board: Cards, deck: list[int], suit: int
) -> Iterator[tuple[RankCounts, Strengths, list[Draw]]]:
    """Each draw from one suit that makes a flush: its ranks, the flushes, and the other draws."""

    def of_suit(cards: Sequence[int]) -> Cards:
        return tuple(card for card in cards if card & 3 == suit)

    held, shown, to_come = list(map(of_suit, holes)), of_suit(board), BOARD_CARDS - len(board)
    for count in range(max(0, _SUITED_ON_BOARD - len(shown)), to_come + 1):
        rest = _draws([card for card in deck if card & 3 != suit], to_come - count)
        for drawn in combinations(of_suit(deck), count):
            suited = shown + drawn
            flushes = [
                variant.high.best(hole, suited) if len(hole + suited) >= 5 else 0 for hole in held
            ]
            if any(flushes):
                yield _counts(_ranks(drawn)), flushes, rest


def _draws(deck: Sequence[int], count: int) -> list[Draw]:
    """The ranks that so many cards from this deck could have."""
    by_size: list[list[Draw]] = [[] for _ in range(count + 1)]
    by_size[0].append(((), 0, 1))
    left = [card >> 2 for card in deck]
    for rank in range(ACE + 1):
        for size in range(count, 0, -1):  # Downwards, so that the smaller draws lack this rank.
            for taken in range(1, min(size, left.count(rank)) + 1):
                choices = comb(left.count(rank), taken)
                more: Ranks = (rank,) * taken
                for ranks, counts, ways in by_size[size - taken]:
                    by_size[size].append(
                        (ranks + more, counts + (taken << 3 * rank), ways * choices)
                    )
    return by_size[count]


class _ByRank:
    """One hand's strength on a board of given ranks, with flushes left out."""

    def __init__(self, share: Evaluator, hole: Cards) -> None:
        self._share, self._hole = share, _ranks(hole)
        self._pairs = set(combinations(self._hole, 2))
        self._with_three: dict[RankCounts, Strength] = {}
        self._known = _strengths_known(share)

    def strength(self, board: Ranks) -> Strength:
        if not self._share.uses_two:
            return self._strength_of(self._hole, board)
        best = NO_LOW
        for three in combinations(board, 3):
            key = _counts(three)
            if (strength := self._with_three.get(key)) is None:
                strength = max([self._strength_of(pair, three) for pair in self._pairs])
                self._with_three[key] = strength
            best = max(best, strength)
        return best

    def _strength_of(self, held: Ranks, board: Ranks) -> Strength:
        key = _counts(held) + _counts(board)
        if (strength := self._known.get(key)) is None:
            strength = self._known[key] = self._share.strength(unsuited(held + board))
        return strength


@cache
def _strengths_known(share: Evaluator) -> dict[RankCounts, Strength]:
    """All hands share this. Seven cards can have only 49,205 sets of ranks."""
    return {}


def _counts(ranks: Ranks) -> RankCounts:
    counts = 0
    for rank in ranks:
        counts += 1 << 3 * rank
    return counts


def _ranks(cards: Cards) -> Ranks:
    return tuple(sorted([card >> 2 for card in cards]))


def unsuited(ranks: Ranks) -> list[int]:
    """Different cards of these ranks. They take the suits in turn, and so make no flush."""
    return [rank << 2 | place & 3 for place, rank in enumerate(sorted(ranks))]
