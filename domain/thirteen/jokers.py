"""What the jokers (鬼牌) in a row can stand for, and which choice the house takes.

A "bug" is a limited joker: it may complete a straight or a flush, and is otherwise an ace.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, permutations

from cardspeak.domain.cards import ACE, FIVE, JOKER, Cards
from cardspeak.domain.evaluators import Category
from cardspeak.domain.thirteen.house import FRONT_CATEGORIES, ThirteenRules
from cardspeak.domain.thirteen.rows import (
    NO_CEILING,
    PLACES,
    WHEEL,
    Ceiling,
    Ranks,
    Row,
    RowOptions,
    front_ceiling,
    middle_ceiling,
    plain_front,
    ranked_front,
    read_ranks,
    read_row,
)

_DOWNWARDS = range(ACE, -1, -1)
_STRAIGHTS = (*(tuple(range(top, top - 5, -1)) for top in range(ACE, FIVE, -1)), WHEEL)
_BUG_FILLS = (Category.STRAIGHT, Category.FLUSH, Category.STRAIGHT_FLUSH)
# The sizes of the groups of equal ranks that each category has. Straights are not here.
_GROUPS = {
    Category.QUADS: (4,),
    Category.FULL_HOUSE: (3, 2),
    Category.FLUSH: (),
    Category.TRIPS: (3,),
    Category.TWO_PAIR: (2, 2),
    Category.PAIR: (2,),
    Category.HIGH_CARD: (),
}


def best_rows(rows: tuple[Cards, ...], rules: ThirteenRules) -> tuple[Row, ...]:
    """The front, middle and back, with each joker at its best.

    `best` takes each row at its highest, even if that fouls. `best-legal` takes the highest back,
    then middle, then front that do not foul, and falls back to `best` if every choice fouls.
    Choosing in that order is safe, since a higher row only raises the ceiling of the row in front.
    """
    if rules.front_order == FRONT_CATEGORIES and JOKER not in rows[0] + rows[1] + rows[2]:
        options = RowOptions.of(rules)
        return read_row(rows[0], options), read_row(rows[1], options), read_row(rows[2], options)
    back = highest_row(rows[2], rules)
    assert back
    if rules.joker_choice == "best-legal":
        middle = highest_row(rows[1], rules, middle_ceiling(back, rules))
        if middle and (front := highest_row(rows[0], rules, front_ceiling(middle, rules))):
            return front, middle, back
    front, middle = highest_row(rows[0], rules), highest_row(rows[1], rules)
    assert front and middle
    return front, middle, back


def highest_row(cards: Cards, rules: ThirteenRules, ceiling: Ceiling = NO_CEILING) -> Row | None:
    """A row's best value that is below the ceiling, if it has one."""
    if len(cards) == 3 and rules.front_order != FRONT_CATEGORIES:
        return _highest_ranked_front(cards, rules, ceiling)
    options = RowOptions.of(rules)
    if JOKER in cards:
        return _highest(cards, options, rules.joker_scope == "bug", ceiling)
    return row if (row := read_row(cards, options))[:2] < ceiling else None


def declared_rows(
    rows: tuple[Cards, ...], jokers_as: Cards, rules: ThirteenRules
) -> tuple[list[Row], Cards]:
    """The rows with each joker as its player named it, and any named cards that are forbidden."""
    names = iter(jokers_as)
    read, forbidden = [], []
    for cards in rows:
        named = tuple(next(names) for card in cards if card == JOKER)
        whole = (*(card for card in cards if card != JOKER), *named)
        row = highest_row(whole, rules)
        assert row
        five_equal = len(whole) == 5 and len({card >> 2 for card in whole}) == 1
        aces_only = rules.joker_scope == "bug" and row.category not in _BUG_FILLS
        for card in named:
            if (whole.count(card) > 1 and not five_equal) or (aces_only and card >> 2 != ACE):
                forbidden.append(card)
        read.append(row)
    return read, tuple(forbidden)


def _highest_ranked_front(cards: Cards, rules: ThirteenRules, ceiling: Ceiling) -> Row | None:
    """The best front by `front_order`, of those whose plain value is below the ceiling."""
    held = tuple(card >> 2 for card in cards if card != JOKER)
    one_suit = len({card & 3 for card in cards if card != JOKER}) <= 1
    values = []
    for named in combinations_with_replacement(_DOWNWARDS, len(cards) - len(held)):
        ranks = _downwards(held + named)
        # A joker that repeats a rank has to take another suit.
        suited = one_suit and all(ranks.count(rank) == 1 for rank in named)
        row = ranked_front(ranks, suited, rules)
        allowed = rules.joker_scope == "any" or row.category in _BUG_FILLS or {*named} <= {ACE}
        if allowed and plain_front(row, rules)[:2] < ceiling:
            values.append(row)
    return max(values, default=None)


@lru_cache(maxsize=4096)
def _highest(cards: Cards, options: RowOptions, bug: bool, ceiling: Ceiling) -> Row | None:
    """The best value of a row with jokers that is below the ceiling.

    Only ranks are searched: with at most four of a rank, a joker can always take an unused suit.
    """
    held = tuple(card >> 2 for card in cards if card != JOKER)
    best = next(_values(cards, held, options, bug, ceiling), None)
    if len(cards) == 5 and len(set(held)) == 1 and (not bug or held[0] == ACE):
        five = read_ranks(held[:1] * 5, False, options)
        if five[:2] < ceiling:
            return max(five, best or five)
    return best


def _values(
    cards: Cards, held: Ranks, options: RowOptions, bug: bool, ceiling: Ceiling
) -> Iterator[Row]:
    """The row's possible values below the ceiling, best first, except for five of a kind."""
    size = len(cards)
    one_suit = len({card & 3 for card in cards if card != JOKER}) == 1
    # `[:-1]` leaves out five of a kind, which `_highest` tries.
    for category in reversed(FRONT_CATEGORIES if size == 3 else list(Category)[:-1]):
        suited = category in (Category.FLUSH, Category.STRAIGHT_FLUSH)
        if PLACES[category] > ceiling[0] or (suited and not one_suit):
            continue
        rows: Iterable[Row]
        if category not in _GROUPS:
            runs = [run for run in _STRAIGHTS if len({*run} & {*held}) == len(held)]
            rows = sorted((read_ranks(run, suited, options) for run in runs), reverse=True)
        elif bug and not suited:
            rows = [read_ranks(_downwards(held + (ACE,) * (size - len(held))), False, options)]
        else:
            below = (ceiling if PLACES[category] == ceiling[0] else NO_CEILING)[1]
            fillings = _fillings(held, size, category, below)
            rows = (read_ranks(ranks, suited, options) for ranks in fillings)
        yield from (row for row in rows if row.category is category and row[:2] < ceiling)


def _fillings(held: Ranks, size: int, category: Category, below: Ranks) -> Iterator[Ranks]:
    """Each way to fill the row to this category, best first. Some may make a straight instead."""
    sizes = _GROUPS[category]
    choose = permutations if category is Category.FULL_HOUSE else combinations
    for made in choose(_DOWNWARDS, len(sizes)):
        kickers = tuple([rank for rank in held if rank not in made])
        spare = size - sum(sizes) - len(kickers)
        if spare < 0 or made > below:
            continue
        grouped = tuple(rank for rank, count in zip(made, sizes, strict=True) for _ in range(count))
        if any(held.count(rank) > grouped.count(rank) for rank in made):
            continue
        if len(set(kickers)) == len(kickers) or category is Category.FLUSH:
            yield from (
                _downwards(grouped + rest) for rest in _kickers(made, kickers, spare, below)
            )


def _kickers(made: Ranks, held: Ranks, spare: int, below: Ranks) -> Iterator[Ranks]:
    """Each way to add `spare` kickers that keeps the row's ranks under `below`, best first."""
    free = [rank for rank in _DOWNWARDS if rank not in made and rank not in held]
    added = list(combinations(free, spare))
    # `added` runs from best to worst, so bisect for the first choice that is low enough.
    first = bisect_left(added, True, key=lambda more: made + _downwards(held + more) < below)
    return (held + more for more in added[first:])


def _downwards(ranks: Ranks) -> Ranks:
    return tuple(sorted(ranks, reverse=True))
