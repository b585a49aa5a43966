"""The house rules of 十三支. The defaults are the `basic` preset, and a limit of 0 is no limit.

A `#:` comment follows the option's description in docs/reference.md.
"""

from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import Annotated, Literal

from cardspeak.domain.evaluators import Category
from cardspeak.domain.house import (
    Letters,
    OneCard,
    Order,
    Percent,
    Percents,
    Points,
    Positive,
    Score,
)

ROW_NAMES = ("front", "middle", "back")
ROW_SIZES = (3, 5, 5)
FRONT_CATEGORIES = (Category.HIGH_CARD, Category.PAIR, Category.TRIPS)
FRONT_EXTRAS = (Category.STRAIGHT, Category.FLUSH, Category.STRAIGHT_FLUSH)  # See `front_order`.


class Natural(StrEnum):
    """The naturals (特殊牌型), from the highest down."""

    PURE_DRAGON = "pure-dragon"
    DRAGON = "dragon"
    TWELVE_ROYALS = "twelve-royals"
    THREE_STRAIGHT_FLUSHES = "three-straight-flushes"
    THREE_QUADS = "three-quads"
    SEVEN_OF_A_KIND = "seven-of-a-kind"
    SIX_OF_A_KIND = "six-of-a-kind"
    ALL_BIG = "all-big"
    ALL_SMALL = "all-small"
    ALL_RED = "all-red"
    ALL_BLACK = "all-black"
    TWELVE_ONE_COLOUR = "twelve-one-colour"
    TWO_FULL_HOUSES = "two-full-houses"
    FOUR_TRIPLES = "four-triples"
    FIVE_PAIRS_TRIPLE = "five-pairs-triple"
    SIX_PAIRS = "six-pairs"
    THREE_STRAIGHTS = "three-straights"
    THREE_FLUSHES = "three-flushes"


PLUS_NATURALS = (Natural.SIX_PAIRS, Natural.THREE_STRAIGHTS, Natural.THREE_FLUSHES)

ROYALTIES = tuple(
    f"{row}.{category}"
    for row in ROW_NAMES
    for category in (FRONT_CATEGORIES + FRONT_EXTRAS if row == "front" else Category)
)

# Points by name, in the order of `ROYALTIES` or `Natural`. A name worth 0 is left out.
PointsTable = tuple[tuple[str, int], ...]


@dataclass(frozen=True, slots=True)
class ThirteenRules:
    """How a house deals and scores closed 十三支."""

    # The deck
    decks: Annotated[int, range(1, 3)] = 1
    extra_suits: Annotated[str, Letters("[cdhs]{0,8}", "sh")] = ""
    jokers: Annotated[int, range(5)] = 0
    joker_scope: Literal["any", "bug"] = "any"
    #: A declaration is the record's `jokers_as`, where a forbidden card fouls.
    joker_choice: Literal["best-legal", "best", "declared"] = "best-legal"
    joker_naturals: bool = False  #: If not, a hand with a joker has no natural.
    # Rows and fouls
    five_of_a_kind: Literal["top", "below-straight-flush", "none"] = "top"
    #: `"second"` is just under AKQJT, and with `"none"` it is no straight.
    wheel: Literal["lowest", "second", "none"] = "lowest"
    front_order: Annotated[tuple[str, ...], Order(FRONT_CATEGORIES, FRONT_EXTRAS)] = (
        FRONT_CATEGORIES
    )
    equal_rows: Literal["legal", "foul"] = "legal"
    front_vs_middle: Literal["kickers", "leading"] = "kickers"
    #: Rows that should have been refused, and were not, lose all three.
    foul: Literal["lose-rows", "fixed", "reject"] = "lose-rows"
    foul_points: Score = 6
    #: `"compare"` scores them as if neither had fouled, if both have rows.
    both_foul: Literal["push", "compare"] = "push"
    timeout: Literal["foul", "auto"] = "foul"
    time_limit: Score = 0
    surrender: Score = 0  #: A surrender that is not allowed counts as a foul.
    # Points
    mode: Literal["all-pairs", "banker"] = "all-pairs"
    #: `"suit"` goes by the best suit among the real cards of the leading rank.
    ties: Literal["push", "suit", "banker"] = "push"
    suit_order: Annotated[str, Letters(r"(?:([cdhs])(?!.*\1)){4}", "shdc")] = "shdc"
    royalties: Annotated[PointsTable, Points(ROYALTIES)] = ()
    royalty_mode: Literal["add", "replace"] = "add"
    royalty_when: Literal["won", "always"] = "won"
    majority: Score = 0
    scoop_times: Score = 1
    scoop_add: Score = 0
    scoop_ties: bool = False
    scoop_cap: Score = 0
    home_run_times: Score = 1
    home_run_add: Score = 0
    home_run_players: Score = 4
    naturals: Annotated[PointsTable, Points(tuple(Natural))] = ()
    natural_plus: Annotated[PointsTable, Points(PLUS_NATURALS)] = ()
    natural_rows: bool = False
    natural_claim: Literal["automatic", "declared"] = "automatic"
    false_declaration: Literal["play", "foul"] = "play"
    #: Under `"higher"` the one worth more collects in full, and equal points push. `"ranked"`
    #: gives equal points to the higher natural, and `"difference"` pays only that.
    natural_clash: Literal["higher", "ranked", "difference", "push"] = "higher"
    #: `"cards"` applies whatever `natural_clash` is, but a joker pushes.
    natural_tie: Literal["push", "cards"] = "push"
    flushes_first: bool = False
    natural_home_run: Literal["blocks", "ignored"] = "blocks"
    cap: Score = 0
    horse: Annotated[str, OneCard()] = ""
    horse_times: Annotated[int, range(101)] = 2
    ace_points: Score = 0
    # Money
    unit: Decimal = Decimal(1)
    min_unit: Decimal = Decimal(0)
    max_unit: Decimal = Decimal(0)
    #: `"in-order"` pays the pairs in seat order, as far as both stacks allow. `"pro-rata"` cuts
    #: totals to the stacks, and the side with more shares what the other has. Shares round down
    #: to `rake_step`, and the rest goes to the first seat with room.
    wallet: Literal["none", "in-order", "pro-rata"] = "none"
    rake_percent: Percent = Decimal(0)
    rake_step: Positive = Decimal("0.01")
    rake_cap: Decimal = Decimal(0)
    #: It is divided by the number of winners.
    jackpot: Annotated[tuple[tuple[str, Decimal], ...], Percents(tuple(Natural))] = ()
    jackpot_card: Annotated[str, OneCard()] = ""

    def unranked_fronts(self) -> list[str]:
        """The categories that have a royalty in the front, where `front_order` lacks them."""
        entries = dict(self.royalties)
        return [
            category
            for category in FRONT_EXTRAS
            if f"front.{category}" in entries and category not in self.front_order
        ]
