"""One player's part in an open-face hand: their turns, and the rows that those build."""

from collections import Counter

from msgspec import Struct, field

from cardspeak.domain.cards import UNKNOWN, Cards, known
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule
from cardspeak.domain.open_face.facts import Rows
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.phrases import Value
from cardspeak.domain.thirteen.facts import HAND_SIZE
from cardspeak.domain.thirteen.house import ROW_SIZES

NO_ROWS: Rows = ((), (), ())


class TurnSize(Struct, frozen=True):
    dealt: int
    placed: int

    @property
    def discarded(self) -> int:
        return self.dealt - self.placed


_TURN_SIZES = {
    "classic": (TurnSize(5, 5), *[TurnSize(1, 1)] * 8),
    "pineapple": (TurnSize(5, 5), *[TurnSize(3, 2)] * 4),
}


def turn_sizes(rules: OpenFaceRules, fantasy: int) -> tuple[TurnSize, ...]:
    """All of a player's turns. In Fantasyland there is only one."""
    return (TurnSize(fantasy, HAND_SIZE),) if fantasy else _TURN_SIZES[rules.deal]


def cards_in(rows: Rows) -> Cards:
    return tuple([card for row in rows for card in row])


def added(rows: Rows, more: Rows) -> Rows:
    return tuple([row + new for row, new in zip(rows, more, strict=True)])


class Turn(Struct):
    """A turn as far as it is recorded. It begins at the deal, or else when its cards are set."""

    seat: Seat
    size: TurnSize | None  # None if the player had no turn left.
    before: Rows  # The player's rows when it began.
    dealt: Cards | None = None
    placed: Rows | None = None
    discard: Cards | None = None
    timed_out: bool = False
    events: dict[str, int] = field(default_factory=dict)  # The index of each fact above.

    @property
    def used(self) -> Cards:
        """The cards that the record says were set or discarded."""
        return cards_in(self.placed or ()) + (self.discard or ())

    @property
    def from_deck(self) -> Cards:
        """The known cards of the turn, each counted once though it is both dealt and used."""
        return tuple((Counter(known(self.dealt or ())) | Counter(known(self.used))).elements())

    @property
    def discarded(self) -> Cards:
        """The discard as it is named, or else the rest of the deal, with `??` where unknown."""
        if self.discard is not None or self.placed is None or self.size is None:
            return self.discard or ()
        rest = tuple((Counter(known(self.dealt or ())) - Counter(self.used)).elements())
        if UNKNOWN in self.used:  # Any of the rest may be the unknown card that was set.
            rest = ()
        return rest + (UNKNOWN,) * (self.size.discarded - len(rest))


class Player(Struct):
    seat: Seat
    name: str
    fantasy: int  # The cards that they are dealt in Fantasyland, or 0 outside it.
    sizes: tuple[TurnSize, ...]
    turns: list[Turn] = field(default_factory=list)
    built: Rows = NO_ROWS  # What their turns have set.
    shown: Rows | None = None
    discards: Cards = ()  # Known discards that belong to no turn.
    events: dict[str, int] = field(default_factory=dict)  # The index of `rows` and `discards`.

    @property
    def rows(self) -> Rows:
        """The rows that count: those that the turns built, if there are any turns."""
        return self.built if self.turns or self.shown is None else self.shown

    @property
    def is_full(self) -> bool:
        return all(len(row) >= size for row, size in zip(self.rows, ROW_SIZES, strict=True))

    @property
    def takes_turns(self) -> bool:
        """Whether they are ever due: not in Fantasyland, nor if only their rows are recorded."""
        return not self.fantasy and (bool(self.turns) or self.shown is None)

    @property
    def open_turn(self) -> Turn | None:
        """The turn whose cards they have been dealt and have yet to set."""
        return self.turns[-1] if self.turns and self.turns[-1].placed is None else None

    @property
    def turns_taken(self) -> int:
        return len(self.turns) - (self.open_turn is not None)

    @property
    def discarded(self) -> Cards:
        if not self.turns:
            return self.discards
        return tuple([card for turn in self.turns for card in turn.discarded])

    @property
    def next_size(self) -> TurnSize | None:
        """The size of the turn that they have yet to take, or None if they have had them all."""
        return self.sizes[self.turns_taken] if self.turns_taken < len(self.sizes) else None

    @property
    def rows_event(self) -> int | None:
        """The latest event that gave the rows that count."""
        placings = (turn.events.get("placed") for turn in reversed(self.turns))
        return next(filter(None, placings), self.events.get("rows"))

    def found(self, rule: Rule, event: int | None, kind: str = "", /, **values: Value) -> Finding:
        return rule.found(event, self.seat, kind, player=self.name, **values)
