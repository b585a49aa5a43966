"""The tournament as an `eventsourcing` aggregate, and its events as the log holds them."""

from dataclasses import dataclass
from typing import Any, Final, NamedTuple, Self
from uuid import UUID

from eventsourcing.domain import Aggregate
from eventsourcing.utils import get_topic

from cardspeak.domain.tournament.facts import LaterFact, TournamentOpened
from cardspeak.domain.tournament.state import Tournament
from cardspeak.services.store import tournament_codec as codec
from cardspeak.services.store.aggregate import HandEvent
from cardspeak.services.store.encoded import EncodedEvent
from cardspeak.v1 import events_pb2, tournament_pb2

OPENED_TOPIC: Final = tournament_pb2.TournamentOpened.DESCRIPTOR.full_name
LATER_TOPIC: Final = tournament_pb2.TournamentEvent.DESCRIPTOR.full_name
TOPICS: Final = (OPENED_TOPIC, LATER_TOPIC)


class SummaryFile(NamedTuple):
    """Where a summary came from. It is sealed, since its text may have an e-mail address."""

    source: str
    text: str


@dataclass(frozen=True)
class TournamentEvent(HandEvent):
    """Like a hand's event, it may carry the mark of the request that stored it."""


class TournamentAggregate(Aggregate):
    INITIAL_VERSION = 0

    @dataclass(frozen=True)
    class Opened(Aggregate.Created, TournamentEvent):
        opening: TournamentOpened

    @dataclass(frozen=True)
    class Stated(TournamentEvent):
        fact: LaterFact
        from_hand: bool
        file: SummaryFile | None

        def apply(self, aggregate: "TournamentAggregate") -> None:
            aggregate.tournament.take(self.fact)
            if not self.from_hand:
                aggregate.statements.append((self.fact, self.file.source if self.file else ""))

    def __init__(self, opening: TournamentOpened) -> None:
        self.tournament = Tournament(opening)
        # What no hand says, each with the path of any file that says it.
        self.statements: list[tuple[LaterFact, str]] = []

    @classmethod
    def open(cls, stream_id: UUID, opening: TournamentOpened) -> Self:
        return cls._create(cls.Opened, id=stream_id, opening=opening)

    def state(
        self, fact: LaterFact, *, from_hand: bool = False, file: SummaryFile | None = None
    ) -> None:
        self.trigger_event(self.Stated, fact=fact, from_hand=from_hand, file=file)


_AGGREGATE_TOPIC: Final = get_topic(TournamentAggregate)


def body_of(event: TournamentEvent) -> dict[str, Any]:
    """The event's public part, as the field that both an `Event` and a `HandEvent` have for it."""
    if isinstance(event, TournamentAggregate.Opened):
        return {"tournament_opened": codec.plain(event.opening)}
    assert isinstance(event, TournamentAggregate.Stated)
    return {"tournament_event": {"fact": codec.fact_out(event.fact), "from_hand": event.from_hand}}


def event_out(event: TournamentEvent) -> EncodedEvent:
    public = events_pb2.Event(**body_of(event)).SerializeToString()
    if not isinstance(event, TournamentAggregate.Stated):
        return EncodedEvent(OPENED_TOPIC, public, None)
    sealed = event.file and events_pb2.Sealed(source=event.file.source, text=event.file.text)
    return EncodedEvent(LATER_TOPIC, public, sealed.SerializeToString() if sealed else None)


def event_back(event: events_pb2.Event, sealed: events_pb2.Sealed) -> tuple[Any, ...]:
    """The event's class, followed by that class's own fields."""
    if event.HasField("tournament_opened"):
        opening = codec.struct_of(event.tournament_opened, TournamentOpened)
        return TournamentAggregate.Opened, _AGGREGATE_TOPIC, opening
    body, file = event.tournament_event, SummaryFile(sealed.source, sealed.text)
    fact = codec.fact_back(body.fact)
    return TournamentAggregate.Stated, fact, body.from_hand, file if any(file) else None
