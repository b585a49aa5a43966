"""The house rules of open-face. The defaults are the `open-face` preset, and 0 is no limit."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Literal

from cardspeak.domain.cards import RANKS
from cardspeak.domain.house import Percent, Points, Positive, Score
from cardspeak.domain.thirteen.house import PointsTable, ThirteenRules

_FRONTS = (*(rank * 2 for rank in RANKS), *(rank * 3 for rank in RANKS))
_FIVE_CARDS = ("trips", "straight", "flush", "full-house", "quads", "straight-flush", "royal-flush")
_LOWS = ("9-low", "8-low", "7-low", "75432")

ROYALTIES = (
    *(f"front.{name}" for name in _FRONTS),
    *(f"middle.{name}" for name in (*_FIVE_CARDS, "five-of-a-kind", *_LOWS)),
    *(f"back.{name}" for name in (*_FIVE_CARDS, "five-of-a-kind")),
)


def _worth(row: str, names: tuple[str, ...], *points: int) -> PointsTable:
    return tuple((f"{row}.{name}", each) for name, each in zip(names, points, strict=True))


_USUAL_ROYALTIES = (
    *_worth("front", _FRONTS[_FRONTS.index("66") :], *range(1, 23)),
    *_worth("middle", _FIVE_CARDS, 2, 4, 8, 12, 20, 30, 50),
    *_worth("middle", _LOWS, 1, 2, 4, 8),
    *_worth("back", _FIVE_CARDS[1:], 2, 4, 6, 10, 15, 25),
)


@dataclass(frozen=True, slots=True)
class OpenFaceRules:
    """How a house deals and scores open-face."""

    # The play
    deal: Literal["classic", "pineapple"] = "classic"
    middle: Literal["high", "2-7"] = "high"
    # Fantasyland
    fantasy: Literal["flat", "progressive", "ultimate", "none"] = "flat"
    fantasy_from: Literal["QQ", "KK", "AA"] = "QQ"
    stay_middle: bool = True
    # Rows and fouls
    jokers: Annotated[int, range(5)] = 0
    joker_choice: Literal["best-legal", "best"] = "best-legal"
    five_of_a_kind: Literal["none", "top"] = "none"
    equal_rows: Literal["legal", "foul"] = "legal"
    # Points
    royalties: Annotated[PointsTable, Points(ROYALTIES)] = _USUAL_ROYALTIES
    scoop_add: Score = 3
    cap: Score = 0
    # Money
    unit: Decimal = Decimal(1)
    min_unit: Decimal = Decimal(0)
    max_unit: Decimal = Decimal(0)
    wallet: Literal["in-order", "none"] = "in-order"
    rake_percent: Percent = Decimal(0)
    rake_step: Positive = Decimal("0.01")
    rake_cap: Decimal = Decimal(0)

    @property
    def players(self) -> range:
        """How many may play. Pineapple deals 17 cards to each, so one deck seats only three."""
        return range(2, 4 if self.deal == "pineapple" else 5)

    def shared(self) -> ThirteenRules:
        """The options for the deck and the money, as the closed game's code takes them."""
        return ThirteenRules(
            jokers=self.jokers,
            unit=self.unit,
            min_unit=self.min_unit,
            max_unit=self.max_unit,
            wallet=self.wallet,
            rake_percent=self.rake_percent,
            rake_step=self.rake_step,
            rake_cap=self.rake_cap,
        )
