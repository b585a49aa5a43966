"""The house rules of poker. The defaults are the `live` preset.

A `#:` comment follows the option's description in docs/reference.md.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Annotated, Literal

from cardspeak.domain.house import Percent, Positive

# The options that bear on some games only.
STUD_OPTIONS = ("open_pair", "stud_tie", "stud_odd_chip", "stud_exposed")
DRAW_OPTIONS = ("discards_return",)
FIXED_LIMIT_OPTIONS = (
    "raise_cap",
    "fixed_raise_adds",
    "fixed_raise_rounds_up",
    "fixed_raise_completes",
)


@dataclass(frozen=True, slots=True)
class Rake:
    """The most that the house may take from a hand."""

    percent: Percent = Decimal(100)
    cap: Decimal = Decimal(0)  # 0 for none.
    no_flop_no_drop: bool = False


@dataclass(frozen=True, slots=True)
class PokerRules:
    """The choices that the rules of poker leave to the house."""

    dealer: Literal["human", "software"] = "human"
    chip: Positive | None = None
    odd_chip: Literal["left-of-button", "any"] = "left-of-button"
    #: It is a table, such as `{ percent = 5, cap = 3, no_flop_no_drop = true }`.
    rake: Rake | None = None
    raise_cap: Annotated[int, range(1001)] | Literal["tda"] = "tda"
    short_all_in_reopens: bool = False
    straddle_min_raise: Literal["big-blind", "straddle"] = "big-blind"
    short_big_blind: Literal["blind-first", "ante-first"] = "blind-first"
    trips_beat_straight: bool = False
    timeout: Literal["check-fold", "fold"] = "check-fold"
    #: Under `"all-in"` the player is all-in for what is already in.
    disconnect: Literal["timeout", "all-in"] = "timeout"
    blind_seats: Literal["by-button", "as-posted"] = "by-button"
    #: If they are not, it has lost, or the hand is `undetermined` if it was paid.
    mucked_hand: Literal["dead", "plays"] = "dead"
    fixed_raise_adds: bool = False
    fixed_raise_rounds_up: bool = False
    unstated_fee: Decimal = Decimal(0)
    fee_shares: Literal["even", "any"] = "even"
    min_raise_from: Literal["last-bet", "last-full-bet"] = "last-bet"
    fixed_raise_completes: bool = False
    open_pair: bool = False  #: After a big bet, all are big.
    stud_tie: Literal["suit", "seat", "any"] = "suit"
    stud_odd_chip: Literal["suit", "seat", "any"] = "suit"  #: It is `"any"` too if `odd_chip` is.
    stud_exposed: Literal["door", "misdeal"] = "door"
    discards_return: bool = True
    may_omit_board: bool = False

    def with_defaults(self, options: frozenset[str]) -> "PokerRules":
        usual = PokerRules()
        return replace(self, **{name: getattr(usual, name) for name in options})

    def bets_a_street(self, players: int) -> int:
        """The most bets and raises on a fixed-limit street, or 0 for no cap."""
        if self.raise_cap == "tda":
            return 5 if players > 2 else 0
        return self.raise_cap
