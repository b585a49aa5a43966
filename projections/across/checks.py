"""The types that the checks across hands share: what a check is given, and what it concludes."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import Literal, NamedTuple, Protocol, TypeVar

from msgspec import Struct, field

from cardspeak.domain.cards import Cards
from cardspeak.domain.facts import Seat
from cardspeak.domain.hand import Hand
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.domain.schedule import Schedule
from cardspeak.projections.across import identity
from cardspeak.projections.ruling import Ruling

Item = TypeVar("Item")


class GrowingList(Protocol[Item]):
    """A list, or one that is kept on disk since it may grow with the number of hands."""

    def append(self, item: Item, /) -> None: ...
    def extend(self, items: Iterable[Item], /) -> None: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Item]: ...


class PlayerId(NamedTuple):
    """A player is identified by (site, name). Hands with no site form one site."""

    site: str
    name: str


class HandRef(Struct, frozen=True, gc=False):
    """Enough to name a hand and find it again."""

    id: str
    number: str  # The hand's name, as `audit` prints it.
    source: str
    site: str = ""
    table: str = ""
    index: int = 0  # Its place in the investigation's input, by which `Run.record` loads it.
    is_context: bool = False  # It is read only because the chosen player also sat at its table.


class HandRecord(NamedTuple):
    ref: HandRef
    hand: Hand


class Fingerprint(Struct, frozen=True, gc=False):
    """A deal's known cards. Holdings and the flop are sorted, as records order them differently."""

    deck: int
    holdings: tuple[bytes, ...]  # From the button's left. Empty for one not wholly known.
    board: bytes = b""


class EndedHand(Struct):
    """One real hand, however many records of it there are. Checks only read it."""

    ref: HandRef
    hand: Hand  # With every card that its agreeing records give.
    ruling: Ruling
    moment: int | None = None  # When it was dealt, in seconds on the record's own clock.
    records: Sequence[str] = ()  # The ids of all its records, agreeing or not.
    conflicting: Sequence[HandRecord] = ()  # The records that contradict `hand`.
    identifiable: bool = False  # Its other records can be told by their details.
    repeats_a_number: bool = False  # An earlier hand, plainly another one, has the same number.
    original: HandRecord | None = None  # For a re-deal, the void deal, if just one hand fits.
    schedule: Schedule | None = None  # What `ruling` was held to.
    fingerprint: Fingerprint | None = None  # None if too few cards are known to prove anything.
    names: identity.Names = {}  # What to call the players who changed their name, or share it.

    def person(self, seat: Seat) -> str | None:
        return identity.person(self.hand.opening, seat, self.names)

    def player(self, seat: Seat) -> PlayerId:
        """A player who cannot be followed is somebody else in every hand."""
        opening = self.hand.opening
        return PlayerId(self.ref.site, self.person(seat) or identity.in_this_hand(opening, seat))

    def occupant(self, seat: Seat) -> PlayerId:
        """The player or, if they cannot be followed, their seat. It is only fit for statistics."""
        opening = self.hand.opening
        return PlayerId(self.ref.site, self.person(seat) or identity.in_this_seat(opening, seat))


class CardsDealt(NamedTuple):
    """A hand's cards in terms that suit any game. Any of them may be UNKNOWN."""

    deck_size: int = 0
    holding_size: int = 0
    holdings: Sequence[Cards] = ()  # By seat.
    board: Cards = ()


class Differs(StrEnum):
    """What two records of one hand disagree about: the kinds of a `conflict` finding."""

    GAME = "game"
    SEATS = "seats"
    STACK = "stack"
    CARDS = "cards"
    BOARD = "board"
    PLAY = "play"
    PAYOUT = "payout"


class Disagreement(NamedTuple):
    kind: Differs
    player: str | None = None


class Violation(Struct, frozen=True):
    rule: str
    says: Phrase
    hand: HandRef  # The hand in which it shows. With no id, it is only a summary's file.
    player: str | None = None
    others: tuple[HandRef, ...] = ()  # What that hand was compared with.
    amount: Decimal | None = None  # The difference, without its sign.
    tournament: str = ""


class SequenceGap(Struct, frozen=True):
    """Two hands of a table that may have had others between them."""

    says: Phrase
    after: HandRef
    before: HandRef
    missing: int | None = None  # The number of missing hands, if hand numbers tell.


class Series(Struct, frozen=True):
    """A plot's values. `observed` is drawn bold, `expected` as a guide, `low`-`high` as a band."""

    name: Phrase
    values: Sequence[float]
    role: Literal["observed", "expected", "low", "high"] = "observed"
    at: Sequence[float] = ()  # Where each value lies, in labels from the first. Else one at each.


class Plot(Struct, frozen=True):
    """A lead's chart. Its labels are evenly spaced."""

    title: Phrase
    kind: Literal["bars", "line", "dots"]
    x_axis: Phrase
    y_axis: Phrase
    labels: Sequence[str | Phrase]
    series: Sequence[Series]


class Lead(Struct, frozen=True):
    """Statistical evidence of cheating, which is never proof."""

    rule: str
    says: Phrase  # A full account: who, what, how large, in what sample and how unlikely.
    site: str
    player: str | None  # None if the lead is about the deal as a whole.
    effect: float
    effect_unit: Phrase
    sample: int
    p_value: float | None  # None for a lead that rests on no test.
    p_corrected: float | None  # Corrected for all the tests that the investigation made.
    hands: Sequence[HandRef]  # The hands to review, the most telling first.
    other: str | None = None  # The second player of a pair.
    plot: Plot | None = None
    count: int | None = None  # The hands that paid too much.
    amount: Decimal | None = None  # The excess in all, or the difference in a stack.
    date: str | None = None  # The first day of a new rate.


class FairnessTest(Struct, frozen=True):
    """One count against what a fair game gives. It is reported whether or not it raises a lead."""

    says: Phrase  # What was counted.
    sample: int
    observed: float
    expected: float
    statistic: float  # In standard deviations from what is expected.
    p_value: float


class Conclusion(Struct):
    rule: str
    checked: list[Phrase] = field(default_factory=list)  # Empty if nothing could be checked.
    unchecked: list[Phrase] = field(default_factory=list)  # What could not be checked, and why.
    violations: GrowingList[Violation] = field(default_factory=list)
    leads: list[Lead] = field(default_factory=list)
    gaps: GrowingList[SequenceGap] = field(default_factory=list)
    detects: list[Phrase] = field(default_factory=list)  # The size of cheat that would have shown.
    tests: list[FairnessTest] = field(default_factory=list)

    def did(self, key: str, /, **values: Value) -> None:
        self.checked.append(say(key, **values))

    def could_not(self, key: str, /, **values: Value) -> None:
        self.unchecked.append(say(key, **values))

    def left_out(self, key: str, /, **values: Value) -> None:
        """Calls `could_not`, unless the first value (the count of what was left out) is zero."""
        if next(iter(values.values())):
            self.could_not(key, **values)
