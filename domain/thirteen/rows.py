"""What a row is worth, and when three rows foul."""

from functools import cache
from typing import NamedTuple

from cardspeak.domain.cards import ACE, FIVE, FOUR, THREE, TWO, Cards, Rank
from cardspeak.domain.ranking import Category
from cardspeak.domain.thirteen.house import ThirteenRules

WHEEL = (ACE, FIVE, FOUR, THREE, TWO)

_ORDER = list(Category)
_BY_GROUPS = {
    (5,): Category.FIVE_OF_A_KIND,
    (4, 1): Category.QUADS,
    (3, 2): Category.FULL_HOUSE,
    (3, 1, 1): Category.TRIPS,
    (3,): Category.TRIPS,
    (2, 2, 1): Category.TWO_PAIR,
    (2, 1, 1, 1): Category.PAIR,
    (2, 1): Category.PAIR,
}


class Reading(NamedTuple):
    """The two options that change what five cards are worth."""

    wheel: str
    five_of_a_kind: str

    @classmethod
    def of(cls, rules: ThirteenRules) -> "Reading":
        return cls(rules.wheel, rules.five_of_a_kind)


class Row(NamedTuple):
    """Rows of one size compare as these tuples do."""

    place: int
    ranks: tuple[Rank, ...]  # In the order that they are compared. The first is the leading rank.
    category: Category


def read_row(cards: Cards, reading: Reading) -> Row:
    """A row of real cards."""
    ranks = tuple(sorted((card >> 2 for card in cards), reverse=True))
    return read_ranks(ranks, len(cards) == 5 and len({card & 3 for card in cards}) == 1, reading)


@cache
def read_ranks(ranks: tuple[Rank, ...], suited: bool, reading: Reading) -> Row:
    """The highest category that these ranks, from the top down, fit."""
    groups = sorted({(ranks.count(rank), rank) for rank in ranks}, reverse=True)
    sizes, compared = zip(*groups, strict=True)
    category = _BY_GROUPS.get(sizes, Category.HIGH_CARD)
    if category is Category.FIVE_OF_A_KIND and reading.five_of_a_kind == "none":
        category, compared = Category.QUADS, compared * 2
    elif len(groups) == 5 and (run := _run(ranks, reading.wheel)):
        category, compared = Category.STRAIGHT_FLUSH if suited else Category.STRAIGHT, run
    elif suited and _ORDER.index(category) < _ORDER.index(Category.FLUSH):
        category, compared = Category.FLUSH, ranks
    place = 2 * _ORDER.index(category)
    if category is Category.FIVE_OF_A_KIND and reading.five_of_a_kind == "below-straight-flush":
        place = 2 * _ORDER.index(Category.QUADS) + 1
    return Row(place, compared, category)


def _run(ranks: tuple[Rank, ...], wheel: str) -> tuple[Rank, ...]:
    if ranks[0] - ranks[4] == 4:
        return ranks
    if ranks != WHEEL or wheel == "none":
        return ()
    return WHEEL if wheel == "second" else (*WHEEL[1:], ACE)


def middle_fouls(middle: Row, back: Row, rules: ThirteenRules) -> bool:
    return middle > back or (middle == back and rules.equal_rows == "foul")


def front_fouls(front: Row, middle: Row, rules: ThirteenRules) -> bool:
    if rules.front_vs_middle == "kickers":
        return (front.place, front.ranks) > (middle.place, middle.ranks[: len(front.ranks)])
    upper, lower = (front.place, front.ranks[0]), (middle.place, middle.ranks[0])
    return upper > lower or (upper == lower and rules.equal_rows == "foul")
