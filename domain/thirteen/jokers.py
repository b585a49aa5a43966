"""What the jokers (鬼牌) in a row can stand for, and which choice the house takes."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement

from cardspeak.domain.cards import ACE, JOKER, Cards, Rank
from cardspeak.domain.ranking import Category
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.domain.thirteen.rows import (
    Reading,
    Row,
    front_fouls,
    middle_fouls,
    read_ranks,
    read_row,
)

_BUG_FILLS = (Category.STRAIGHT, Category.FLUSH, Category.STRAIGHT_FLUSH)


def best_rows(rows: tuple[Cards, ...], rules: ThirteenRules) -> tuple[Row, Row, Row]:
    """Under `best-legal`: the best back, then middle, then front that do not foul.

    A higher row never makes the one before it foul, so each can be chosen in turn.
    """
    reading, bug = Reading.of(rules), rules.joker_scope == "bug"
    fronts, middles, backs = (_choices(tuple(sorted(cards)), reading, bug) for cards in rows)
    if rules.joker_choice == "best-legal":
        middle = next((row for row in middles if not middle_fouls(row, backs[0], rules)), None)
        if middle is not None:
            for front in fronts:
                if not front_fouls(front, middle, rules):
                    return front, middle, backs[0]
    return fronts[0], middles[0], backs[0]


def declared_rows(
    rows: tuple[Cards, ...], jokers_as: Cards, rules: ThirteenRules
) -> tuple[list[Row], Cards]:
    """The rows read as named, and the named cards that no joker may stand for."""
    names = iter(jokers_as)
    read, forbidden = [], []
    for cards in rows:
        named = tuple(next(names) for card in cards if card == JOKER)
        whole = (*(card for card in cards if card != JOKER), *named)
        row = read_row(whole, Reading.of(rules))
        five_equal = len(whole) == 5 and len({card >> 2 for card in whole}) == 1
        for card in named:
            repeats = whole.count(card) > 1 and not five_equal
            if repeats or (rules.joker_scope == "bug" and not _suits_bug(row, (card >> 2,))):
                forbidden.append(card)
        read.append(row)
    return read, tuple(forbidden)


@lru_cache(maxsize=512)
def _choices(cards: Cards, reading: Reading, bug: bool) -> list[Row]:
    """Everything that the row can be, best first."""
    if JOKER not in cards:
        return [read_row(cards, reading)]
    readings = _readings(cards, reading)
    return sorted({row for row, ranks in readings if not bug or _suits_bug(row, ranks)})[::-1]


def _readings(cards: Cards, reading: Reading) -> Iterator[tuple[Row, tuple[Rank, ...]]]:
    """Suits matter only for a flush, so only the jokers' ranks are searched."""
    real = [card for card in cards if card != JOKER]
    held = [card >> 2 for card in real]
    jokers = len(cards) - len(real)
    one_suit = len(cards) == 5 and len({card & 3 for card in real}) == 1
    # A joker needs a card of its rank that the row does not hold yet.
    scarce = [(rank, 4 - len({c for c in real if c >> 2 == rank})) for rank in set(held)]
    scarce = [(rank, left) for rank, left in scarce if left < jokers]
    for added in combinations_with_replacement(range(13), jokers):
        ranks = tuple(sorted((*held, *added), reverse=True))
        five_equal = len(ranks) == 5 and ranks[0] == ranks[4]
        if scarce and not five_equal and any(added.count(rank) > left for rank, left in scarce):
            continue
        yield read_ranks(ranks, False, reading), added
        if one_suit and len({*added} - {*held}) == jokers:
            yield read_ranks(ranks, True, reading), added


def _suits_bug(row: Row, ranks: tuple[Rank, ...]) -> bool:
    return row.category in _BUG_FILLS or min(ranks) == ACE
