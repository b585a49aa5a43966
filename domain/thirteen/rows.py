"""What a row is worth, and when three rows foul."""

from functools import cache
from typing import NamedTuple

from msgspec import Struct

from cardspeak.domain.cards import ACE, FIVE, FOUR, THREE, TWO, Cards, Rank
from cardspeak.domain.evaluators import Category
from cardspeak.domain.thirteen.house import FRONT_CATEGORIES, ThirteenRules

Ranks = tuple[Rank, ...]

WHEEL = (ACE, FIVE, FOUR, THREE, TWO)

# Each category's place in order. Odd places let a house rule put five of a kind between two.
PLACES = {category: 2 * n for n, category in enumerate(Category)}

# A row fouls unless its (place, ranks) is below the ceiling that the row behind it sets.
Ceiling = tuple[int, Ranks]
_OR_EQUAL = (ACE + 1,)  # Appended to a ceiling's ranks, so that an equal row compares below it.
NO_CEILING: Ceiling = (max(PLACES.values()), _OR_EQUAL)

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


class RowOptions(Struct, frozen=True):
    """The two options that change what five cards are worth."""

    wheel: str
    five_of_a_kind: str

    @classmethod
    def of(cls, rules: ThirteenRules) -> "RowOptions":
        return cls(rules.wheel, rules.five_of_a_kind)


class Row(NamedTuple):
    """A row's value. Two rows of one size compare as these tuples do."""

    place: int  # Its category's place, from `PLACES`.
    ranks: Ranks  # In the order that they are compared. The first is the leading rank.
    category: Category


def read_row(cards: Cards, options: RowOptions) -> Row:
    """The value of a row that has no jokers."""
    if len(cards) == 3:
        a, b, c = sorted(cards)
        return read_ranks((c >> 2, b >> 2, a >> 2), False, options)
    a, b, c, d, e = sorted(cards)
    suited = a & 3 == b & 3 == c & 3 == d & 3 == e & 3
    return read_ranks((e >> 2, d >> 2, c >> 2, b >> 2, a >> 2), suited, options)


@cache
def read_ranks(ranks: Ranks, suited: bool, options: RowOptions) -> Row:
    """The value of a row with these ranks, which are sorted from the highest down."""
    groups = sorted({(ranks.count(rank), rank) for rank in ranks}, reverse=True)
    sizes, compared = zip(*groups, strict=True)
    category = _BY_GROUPS.get(sizes, Category.HIGH_CARD)
    if category is Category.FIVE_OF_A_KIND and options.five_of_a_kind == "none":
        category, compared = Category.QUADS, compared * 2  # The fifth card is the kicker.
    elif len(groups) == 5 and (run := run_of(ranks, options.wheel)):
        category, compared = Category.STRAIGHT_FLUSH if suited else Category.STRAIGHT, run
    elif suited and PLACES[category] < PLACES[Category.FLUSH]:
        category, compared = Category.FLUSH, ranks
    place = PLACES[category]
    if category is Category.FIVE_OF_A_KIND and options.five_of_a_kind == "below-straight-flush":
        place = PLACES[Category.QUADS] + 1
    return Row(place, compared, category)


def run_of(ranks: Ranks, wheel: str) -> Ranks:
    """A straight's ranks in the order compared, or () if the ranks make no straight."""
    size = len(ranks)
    if ranks == tuple(range(ranks[0], ranks[0] - size, -1)):
        return ranks
    if ranks != (ACE, *WHEEL[1 - size :]) or wheel == "none":
        return ()
    # With its ace first, the wheel (A-2-3-4-5, or A-2-3) ranks just below the top straight.
    return ranks if wheel == "second" else (*ranks[1:], ACE)


def ranked_front(ranks: Ranks, suited: bool, rules: ThirteenRules) -> Row:
    """The value of a front in a room whose `front_order` may count straights and flushes."""
    plain = read_ranks(ranks, False, RowOptions.of(rules))
    fits = {plain.category: plain.ranks}
    if suited:
        fits[Category.FLUSH] = ranks
    if run := run_of(ranks, rules.wheel):
        fits[Category.STRAIGHT] = run
        if suited:
            fits[Category.STRAIGHT_FLUSH] = run
    order = rules.front_order
    return max(Row(order.index(each), fits[each], each) for each in fits if each in order)


def plain_front(front: Row, rules: ThirteenRules) -> Row:
    """A front as fouls are judged: with no straight or flush, whatever `front_order` says."""
    if front.category in FRONT_CATEGORIES:
        return Row(PLACES[front.category], front.ranks, front.category)
    return read_ranks(tuple(sorted(front.ranks, reverse=True)), False, RowOptions.of(rules))


def middle_ceiling(back: Row, rules: ThirteenRules) -> Ceiling:
    return back.place, back.ranks if rules.equal_rows == "foul" else back.ranks + _OR_EQUAL


def front_ceiling(middle: Row, rules: ThirteenRules) -> Ceiling:
    if rules.front_vs_middle == "kickers":  # In a tie the front has fewer ranks, so it is lower.
        return middle.place, middle.ranks
    leading = middle.ranks[:1]
    return middle.place, leading if rules.equal_rows == "foul" else leading + _OR_EQUAL


def middle_fouls(middle: Row, back: Row, rules: ThirteenRules) -> bool:
    return middle[:2] >= middle_ceiling(back, rules)


def front_fouls(front: Row, middle: Row, rules: ThirteenRules) -> bool:
    if rules.front_order != FRONT_CATEGORIES:
        front = plain_front(front, rules)
    return front[:2] >= front_ceiling(middle, rules)
