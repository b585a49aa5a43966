"""Everything that can happen in a 十三支 hand."""

from dataclasses import dataclass
from decimal import Decimal

from cardspeak.domain.cards import Cards
from cardspeak.domain.facts import Fact, Opening, Seat
from cardspeak.domain.thirteen.house import Natural, ThirteenRules

MIN_PLAYERS, MAX_PLAYERS = 2, 8
HAND_SIZE = 13


@dataclass(frozen=True, slots=True)
class ThirteenStarted(Opening):
    rules: ThirteenRules
    banker: Seat | None = None
    unit: Decimal | None = None  # Replaces the option.


@dataclass(frozen=True, slots=True)
class Dealt(Fact):
    seat: Seat
    cards: Cards


@dataclass(frozen=True, slots=True)
class Arranged(Fact):
    seat: Seat
    rows: tuple[Cards, ...]  # Front, middle, back.
    jokers_as: Cards = ()


@dataclass(frozen=True, slots=True)
class Declared(Fact):
    seat: Seat
    natural: Natural


@dataclass(frozen=True, slots=True)
class Clocked(Fact):
    """How long a player took, and whether the platform timed them out."""

    seat: Seat
    timed_out: bool
    seconds: Decimal | None = None


@dataclass(frozen=True, slots=True)
class ClaimedPair:
    first: Seat
    second: Seat
    results: tuple[int, ...]  # As the first player sees them.


@dataclass(frozen=True, slots=True)
class ResultClaimed(Fact):
    """The platform's result: any part of it, for any players."""

    fouled: tuple[Seat, ...] | None = None
    pairs: tuple[ClaimedPair, ...] = ()
    points: tuple[tuple[Seat, int], ...] = ()
    net: tuple[tuple[Seat, Decimal], ...] = ()
