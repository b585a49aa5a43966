"""What every reader returns: a hand's facts, a tournament's summary, or why it is unreadable."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from msgspec import Struct

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, Opening
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.formats.input import limits
from cardspeak.formats.wording import ENGLISH, word

if TYPE_CHECKING:
    from cardspeak.domain.tournament.facts import TournamentSummary
    from cardspeak.formats.presets.options import ChosenRules

# A batch of hands goes through each stage together, which keeps that stage's code in the CPU cache.
BATCH_CHARS = 12 * 1024
LEAST_CHARS = 200  # What each hand or file adds to the size of a batch, besides its text.
STRING_OVERHEAD = 32  # What each separate string adds to the size of a batch.

Item = TypeVar("Item")


class CardspeakError(ValueError):
    """An error that the user can put right. `says` is its message, in no language yet."""

    def __init__(self, says: Phrase) -> None:
        super().__init__(says)
        self.says = says

    def __str__(self) -> str:
        return word(self.says, ENGLISH)


class BadInput(CardspeakError):
    """Text that cannot be read. `near` is a key or value to look for, to find its line."""

    def __init__(self, says: Phrase, near: str = "", line: int | None = None) -> None:
        super().__init__(says)
        self.near, self.line = near, line


def bad(key: str, near: str = "", /, **values: Value) -> BadInput:
    """Build a `BadInput` whose message has the wording key `error.<key>`."""
    return BadInput(say(f"error.{key}", **values), near)


def hand_too_large() -> BadInput:
    return bad("hand-size", limit=limits.HAND_CHARS >> 10)


def check_players(family: games.Family, count: int, near: str = "") -> None:
    if count not in family.players:
        raise bad("players", near, count=count, least=family.players[0], most=family.players[-1])


def batches(
    items: Iterable[Item], size_of: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """Group the items. A batch ends with the item that brings its size to the limit."""
    batch: list[Item] = []
    size = 0
    try:
        for item in items:
            batch.append(item)
            size += size_of(item)
            if size >= limit:
                yield batch
                batch, size = [], 0
    except (BadInput, UnicodeError):  # The hands before a file breaks off are still good.
        yield batch
        raise
    if batch:
        yield batch


def quote(value: object) -> str:
    """A user's value, shortened for an error message."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def nearest(value: object, valid: Iterable[str]) -> str:
    from difflib import get_close_matches  # Needed only to word an error.

    return get_close_matches(quote(value), list(valid), n=1, cutoff=0)[0]


class Record(Struct):
    source: str
    hand: str  # The hand's name in reports: its number, or else its file's name.
    key: str  # The hand's number, or empty if the record gives none.
    line: int
    text: str
    facts: list[Fact]
    lines: Callable[[], list[int]]  # Each fact's line in the file, found only when asked for.
    context: str = ""  # The heading that `text` needs to be read alone, such as iPoker's session.

    @property
    def opening(self) -> Opening:
        opening = self.facts[0]
        assert isinstance(opening, Opening)
        return opening

    def facts_under(self, chosen: "ChosenRules | None") -> list[Fact]:
        return under_chosen(chosen, self.facts)


def under_chosen(chosen: "ChosenRules | None", facts: list[Fact]) -> list[Fact]:
    """The facts with the chosen rules pinned, if those are rules of the same game."""
    if chosen is None:
        return facts
    own = games.pinned_rules(facts[0])
    rules = chosen if isinstance(chosen, games.HouseRules) else chosen.over(own)
    return games.under(rules, facts) if type(rules) is type(own) else facts


class Unreadable(Struct):
    source: str
    hand: str
    line: int | None
    says: Phrase


class SummaryRecord(Struct):
    source: str
    line: int
    text: str
    site: str
    number: str
    summary: "TournamentSummary"


Found: TypeAlias = Record | Unreadable | SummaryRecord
OnSummary: TypeAlias = Callable[[SummaryRecord], object]


def pass_over(_: SummaryRecord) -> None:
    """What a caller who wants only hands does with a tournament's summary."""


def hands_in(found: Iterable[Found], on_summary: OnSummary) -> Iterator[Record | Unreadable]:
    for each in found:
        if isinstance(each, SummaryRecord):
            on_summary(each)
        else:
            yield each


class RawHands(Struct):
    """Hands that are split from a file but not yet parsed, to be sent to a worker process."""

    size: int  # Roughly the characters held, for sharing work out evenly.
    reader: Callable[..., Iterable[Found]]
    arguments: tuple[object, ...]

    def read(self) -> Iterable[Found]:
        return self.reader(*self.arguments)

    @classmethod
    def of(cls, found: Unreadable | SummaryRecord) -> "RawHands":
        return cls(0, list, ([found],))
