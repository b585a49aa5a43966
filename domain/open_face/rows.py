"""What three full rows are worth in open-face, and when they foul. Only 2-7 differs from closed."""

from functools import cache, lru_cache
from itertools import combinations
from typing import Any

from msgspec import Struct

from cardspeak.domain.cards import (
    ACE,
    FIVE,
    FOUR,
    JOKER,
    RANKS,
    SEVEN,
    TEN,
    THREE,
    TWO,
    Cards,
)
from cardspeak.domain.evaluators import Category
from cardspeak.domain.open_face.facts import Rows
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.phrases import Faces, Phrase, say
from cardspeak.domain.thirteen import jokers, players
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.domain.thirteen.rows import (
    Ranks,
    Row,
    RowOptions,
    front_ceiling,
    front_fouls,
    read_ranks,
)

FRONT, MIDDLE, BACK = range(3)
BEST_LOW = (SEVEN, FIVE, FOUR, THREE, TWO)

_ACE_IS_HIGH = RowOptions(wheel="none", five_of_a_kind="none")


class Setting(Struct, frozen=True):
    """A player's three rows, with each joker at its best."""

    rows: tuple[Row, ...]
    has_low: bool  # The middle is played as 2-7, and qualifies.
    foul: Phrase | None  # Why the rows foul, if they do.

    @property
    def has_best_low(self) -> bool:
        return self.has_low and self.rows[MIDDLE].ranks == BEST_LOW

    def describe(self, index: int) -> Phrase:
        row = self.rows[index]
        if index == MIDDLE and self.has_best_low:
            return say("row.best-low")
        if index == MIDDLE and self.has_low:
            return say("row.low-described", leading=RANKS[row.ranks[0]])
        return say("row.royal-flush") if is_royal(row) else players.describe(row)


def is_royal(row: Row) -> bool:
    return row.category is Category.STRAIGHT_FLUSH and row.ranks[0] == ACE


def read_rows(cards: Rows, rules: OpenFaceRules) -> Setting:
    options = rules.joker_choice, rules.five_of_a_kind, rules.equal_rows
    return _read_rows(cards, rules.middle == "2-7", *options)


@lru_cache(maxsize=4096)  # A diagnosis or an inference reads the same rows under many rules.
def _read_rows(
    cards: Rows, is_lowball: bool, joker_choice: Any, five_of_a_kind: Any, equal_rows: Any
) -> Setting:
    shared = ThirteenRules(
        joker_choice=joker_choice, five_of_a_kind=five_of_a_kind, equal_rows=equal_rows
    )
    if not is_lowball:
        rows = jokers.best_rows(cards, shared)
        return Setting(rows, False, players.foul_cause(cards, rows, shared))

    front, middle, back = (jokers.highest_row(row, shared) for row in cards)
    assert front and middle and back
    if JOKER in cards[MIDDLE]:
        middle = _lowest(_ranks(cards[MIDDLE]))
    if middle.category is not Category.HIGH_CARD or middle.ranks[0] > TEN:
        faces, hand = Faces(cards[MIDDLE]), players.describe(middle)
        named = say("row.named", row=say("row.middle"), cards=faces, hand=hand)
        return Setting((front, middle, back), False, say("foul.no-low", middle=named))
    if joker_choice == "best-legal":
        front = jokers.highest_row(cards[FRONT], shared, front_ceiling(back, shared)) or front
    rows = (front, middle, back)
    if front_fouls(front, back, shared):
        return Setting(rows, True, players.beats(FRONT, BACK, cards, rows, equal=False))
    return Setting(rows, True, None)


def _ranks(cards: Cards) -> Ranks:
    return tuple(sorted([card >> 2 for card in cards if card != JOKER]))


@cache
def _lowest(held: Ranks) -> Row:
    """The best low that jokers can make of these ranks. A joker can always break up a flush."""
    unused = [rank for rank in range(len(RANKS)) if rank not in held]
    filled = (sorted(held + more, reverse=True) for more in combinations(unused, 5 - len(held)))
    return min(read_ranks(tuple(ranks), False, _ACE_IS_HIGH) for ranks in filled)
