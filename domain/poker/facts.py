"""Everything that can happen in a poker hand.

Seat 0 is left of the button and the last seat has it. A fact marked `implied` was recorded without
its amount: the amount given is the one worked out when it was stored, and a replay works it out
again, since other house rules could change it.
"""

from dataclasses import dataclass
from enum import StrEnum

from cardspeak.domain.cards import Card, Cards
from cardspeak.domain.facts import Fact, Opening, Seat
from cardspeak.domain.money import Chips
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import Game, Limit

MIN_PLAYERS, MAX_PLAYERS = 2, 10


class Antes(StrEnum):
    EVERYONE = "everyone"
    BIG_BLIND = "big-blind"
    BUTTON = "button"
    AS_POSTED = "as-posted"


class Forced(StrEnum):
    ANTE = "ante"
    SMALL_BLIND = "small-blind"
    BIG_BLIND = "big-blind"
    BUTTON_BLIND = "button-blind"
    STRADDLE = "straddle"
    NEW_PLAYER = "new-player"
    DEAD_BLIND = "dead-blind"


class MisdealCause(StrEnum):
    BOXED_CARDS = "boxed-cards"
    WRONG_SEAT = "wrong-seat"
    EXTRA_HAND = "extra-hand"
    MISSED_SEAT = "missed-seat"
    WRONG_COUNT = "wrong-count"
    EXPOSED_CARDS = "exposed-cards"
    OTHER = "other"


class KillCause(StrEnum):
    PENALTY = "penalty"
    ABSENT = "absent"
    MUCKED = "mucked"
    WRONG_COUNT = "wrong-count"


class Word(StrEnum):
    FOLD = "fold"
    CHECK = "check"
    CALL = "call"
    RAISE = "raise"
    ALL_IN = "all-in"


@dataclass(frozen=True, slots=True)
class Stakes:
    """A blind of 0 is not part of the game."""

    min_bet: Chips  # In fixed limit, the small bet.
    big_bet: Chips = 0
    small_blind: Chips = 0
    big_blind: Chips = 0
    button_blind: Chips = 0
    ante: Chips = 0
    antes: Antes = Antes.EVERYONE
    trim_antes: bool = False


@dataclass(frozen=True, slots=True)
class PokerStarted(Opening):
    rules: PokerRules
    game: Game
    limit: Limit
    hole_cards: int
    scale: int
    stakes: Stakes
    stacks: tuple[Chips | None, ...]


# Forced bets and cards


@dataclass(frozen=True, slots=True)
class Post(Fact):
    seat: Seat
    kind: Forced
    amount: Chips
    all_in: bool = False
    implied: bool = False  # The record gives the table's amount, which a short stack cannot post.


@dataclass(frozen=True, slots=True)
class HoleCards(Fact):
    seat: Seat
    cards: Cards


@dataclass(frozen=True, slots=True)
class Board(Fact):
    cards: Cards


@dataclass(frozen=True, slots=True)
class RunAgreed(Fact):
    """The rest of the board will be dealt this many times, one run after another."""

    times: int


# Actions


@dataclass(frozen=True, slots=True)
class Fold(Fact):
    seat: Seat


@dataclass(frozen=True, slots=True)
class Check(Fact):
    seat: Seat
    implied: bool = False


@dataclass(frozen=True, slots=True)
class Call(Fact):
    seat: Seat
    amount: Chips  # What the player adds.
    implied: bool = False


@dataclass(frozen=True, slots=True)
class Bet(Fact):
    """A bet or a raise."""

    seat: Seat
    to: Chips  # The player's total on this street.


@dataclass(frozen=True, slots=True)
class AllIn(Fact):
    seat: Seat
    to: Chips
    implied: bool = False  # Recorded as a plain call.


@dataclass(frozen=True, slots=True)
class Show(Fact):
    seat: Seat
    cards: Cards  # None at all stands for the cards that were dealt.


@dataclass(frozen=True, slots=True)
class Muck(Fact):
    seat: Seat


# Claims


@dataclass(frozen=True, slots=True)
class Payout(Fact):
    """Where the record gives the finishing `stack` instead, the amount is implied by it."""

    seat: Seat
    amount: Chips
    stack: Chips | None = None


@dataclass(frozen=True, slots=True)
class FinishingStack(Fact):
    seat: Seat
    stack: Chips


@dataclass(frozen=True, slots=True)
class RakeTaken(Fact):
    amount: Chips


# Incidents


@dataclass(frozen=True, slots=True)
class MisdealCalled(Fact):
    cause: MisdealCause


@dataclass(frozen=True, slots=True)
class Reported(Fact):
    seat: Seat
    cause: MisdealCause


@dataclass(frozen=True, slots=True)
class Boxed(Fact):
    card: Card


@dataclass(frozen=True, slots=True)
class Exposed(Fact):
    seat: Seat
    card: Card
    new: Card | None = None


@dataclass(frozen=True, slots=True)
class Killed(Fact):
    seat: Seat
    cause: KillCause


@dataclass(frozen=True, slots=True)
class FouledDeckCalled(Fact):
    pass


@dataclass(frozen=True, slots=True)
class Burned(Fact):
    card: Card


@dataclass(frozen=True, slots=True)
class NoBurn(Fact):
    card: Card | None = None
    new: Card | None = None


@dataclass(frozen=True, slots=True)
class Premature(Fact):
    cards: Cards


@dataclass(frozen=True, slots=True)
class Said(Fact):
    seat: Seat
    word: Word
    to: Chips | None = None


@dataclass(frozen=True, slots=True)
class Pushed(Fact):
    seat: Seat
    to: Chips
    more: tuple[Chips, ...] = ()


@dataclass(frozen=True, slots=True)
class ActedEarly(Fact):
    seat: Seat
    word: Word
    to: Chips | None = None


@dataclass(frozen=True, slots=True)
class TimedOut(Fact):
    seat: Seat


@dataclass(frozen=True, slots=True)
class Disconnected(Fact):
    seat: Seat
