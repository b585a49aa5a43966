"""The `eventsourcing` application: saves and loads streams, and gives followers the log."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import EventStore, Notification, Recording
from eventsourcing.utils import Environment, EnvType

from cardspeak.domain.facts import Fact
from cardspeak.domain.games import HouseRules
from cardspeak.formats.presets.content import from_content, id_of
from cardspeak.services.store.address import is_url, shown
from cardspeak.services.store.aggregate import HandAggregate, HandEvent, Origin
from cardspeak.services.store.catalogue import Catalogue
from cardspeak.services.store.codec import Codec
from cardspeak.services.store.database import FORMAT, Database, in_pages
from cardspeak.services.store.errors import store_error, undamaged
from cardspeak.services.store.log import HandRows, Head, Log
from cardspeak.services.store.mapper import HandMapper
from cardspeak.services.store.recorder import Recorder
from cardspeak.services.store.sqlite import SQLiteDatabase
from cardspeak.services.store.tournament_aggregate import TOPICS, TournamentEvent
from cardspeak.services.store.tournaments import Tournaments
from cardspeak.services.store.tracking import FollowerPositions, Requests, SettingsTable
from cardspeak.v1.events_pb2 import DisputeClosed

HANDS_AT_ONCE = 500


class EventRef(NamedTuple):
    """Where an event stands in the log, and in its hand."""

    position: int
    hand_id: str
    version: int

    @classmethod
    def of(cls, notification: Notification) -> "EventRef":
        assert isinstance(notification.originator_id, UUID)
        return cls(notification.id, notification.originator_id.hex, notification.originator_version)


def open_database(
    store: str, *, write: bool, secret: bytes | None = None, stored_format: int = FORMAT
) -> Database:
    """`secret` and `stored_format` are used only if a new store is made."""
    if not is_url(store):
        return SQLiteDatabase(shown(store), write=write, secret=secret, stored_format=stored_format)
    from cardspeak.services.store.postgres import PostgresDatabase  # Its driver is slow to load.

    return PostgresDatabase(store, write=write, secret=secret, stored_format=stored_format)


class _EventStore(EventStore[UUID]):
    def put(
        self, domain_events: Sequence[DomainEventProtocol[UUID]], **kwargs: Any
    ) -> list[Recording[UUID]]:
        """Also passes the unencoded events to the recorder, whose projector needs them."""
        return super().put(domain_events, events=domain_events, **kwargs)


class HandHistory(Application[UUID]):
    name = "cardspeak"
    recorder: Recorder
    log_section_size = 10_000  # The most that `notification_log.select` gives at once.

    def __init__(self, store: str, *, write: bool) -> None:
        self.database = open_database(store, write=write)
        self.address = self.database.address
        self.codec = Codec(lru_cache(maxsize=256)(self._rules_by_id))
        self.hand_mapper = HandMapper(self.codec)
        self.catalogue = Catalogue(self.database, self.facts_of_each)
        self.requests = Requests(self.database)
        self.settings = SettingsTable(self.database)
        self.tournaments = Tournaments(self)
        self.followers = FollowerPositions(self.settings)
        super().__init__()

    @contextmanager
    def open_log(self) -> Iterator[Log]:
        with self.database.connect() as sql:
            yield Log(sql)

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """Ignores the process's environment variables, which the library would read."""
        return Environment(name, dict(env or {}))

    def construct_mapper(self) -> HandMapper:
        return self.hand_mapper

    def construct_recorder(self) -> Recorder:
        return Recorder(self.database, self.facts_of)

    def construct_event_store(self) -> EventStore[UUID]:
        return _EventStore(self.mapper, self.recorder)

    def close(self) -> None:
        """Skips the library's `close`, which would hang on a lock that Ctrl-C can leave held."""
        self.database.close()

    def load(self, hand_id: str) -> HandAggregate:
        with undamaged(hand_id):
            hand: HandAggregate = self.repository.get(UUID(hand_id))
        return hand

    def facts_of(self, hand_id: str) -> list[Fact]:
        return self.load(hand_id).hand.facts

    def events_of(self, hand_id: str) -> list[HandEvent]:
        """A hand's events in order, or an empty list if there is no such hand."""
        return self.events_and_head(hand_id)[0]

    def events_and_head(self, hand_id: str) -> tuple[list[HandEvent], Head | None]:
        """A hand's events and head. A tournament's id is no hand's, so it gives none."""
        events, head = self.stream_and_head(hand_id)
        return ([], None) if events and isinstance(events[0], TournamentEvent) else (events, head)

    def stream_and_head(self, hand_id: str) -> tuple[list[HandEvent], Head | None]:
        """A hand's or a tournament's events and head, read in one query so that the two match."""
        with undamaged(hand_id), self.open_log() as log:
            (stored,) = log.hands(UUID(hand_id).hex).values()
        return self._decoded(hand_id, stored), stored.head()

    def events_of_each(self, hand_ids: Sequence[str]) -> dict[str, list[HandEvent]]:
        """The events of many hands, in few queries. A hand that has none is damaged."""
        return {each: self._decoded(each, stored) for each, stored in self._stored(hand_ids)}

    def tournament_events(self, places: Sequence[EventRef]) -> dict[EventRef, TournamentEvent]:
        """Those of these events that are a tournament's. Its other events are not read."""
        own = self.tournaments.sites_of(list({place.hand_id for place in places}))
        wanted = {place.position: place for place in places if place.hand_id in own}
        if not wanted:
            return {}
        with self.open_log() as log:
            rows = log.page(min(wanted), max(wanted), max(wanted) - min(wanted) + 1, TOPICS)
        found = {}
        for row in (row for row in rows if row.position in wanted):
            with undamaged(row.hand):
                event = self.hand_mapper.read(UUID(row.hand), row.version, row.state)
            assert isinstance(event, TournamentEvent)
            found[wanted[row.position]] = event
        return found

    def facts_of_each(self, hand_ids: Sequence[str]) -> dict[str, list[Fact]]:
        """Each hand's facts alone, which are quicker to read than its events."""
        return {each: self._facts(each, stored) for each, stored in self._stored(hand_ids)}

    def facts_and_origins(
        self, hand_ids: Sequence[str]
    ) -> Iterator[tuple[list[Fact], Origin | None]]:
        """Each hand's facts, with the record that they were imported from."""
        for hand_id, stored in self._stored(hand_ids):
            yield self._facts(hand_id, stored), self._origin(hand_id, stored)

    def last_event_times(self, hand_ids: Sequence[str]) -> dict[str, datetime]:
        """When each live hand was last written to. Only its last event is decoded."""
        times = {}
        for hand_id, stored in self._stored(hand_ids):
            for row in stored.rows[-1:]:
                with undamaged(hand_id):
                    event = self.hand_mapper.read(UUID(hand_id), row.version, row.state)
                times[hand_id] = event.timestamp
        return times

    def save_live(
        self,
        events: Sequence[HandEvent],
        hands: Sequence[HandAggregate],
        built_on: Mapping[str, Head],
    ) -> dict[str, Head]:
        """Saves new events of these hands in one transaction, or raises IntegrityError.

        `built_on` has the heads that the events were decided on. Returns the hands' new heads.
        """
        heads = dict(built_on)
        self.events.put(events, hands=hands, heads=heads)  # `save` tests each one's type, slowly.
        return heads

    def head(self) -> int:
        """The position of the last event, or 0."""
        return self.recorder.max_notification_id() or 0

    def hash_at(self, position: int) -> bytes:
        """The hash of the event at a position, or empty. It changes if the log is rewound."""
        return self.hashes_at([position]).get(position, b"")

    def hashes_at(self, positions: Sequence[int]) -> dict[int, bytes]:
        with self.open_log() as log:
            return log.hashes_at(positions)

    def places(self, after: int, limit: int, hand_id: str | None = None) -> list[EventRef]:
        """The events past a position: all of them, or those of one hand."""
        if hand_id is None:
            return list(map(EventRef.of, self.notification_log.select(after + 1, limit)))
        with self.open_log() as log:  # The notification log cannot select by hand.
            rows = [row for row in log.rows_of(hand_id) if row.position > after]
        return [EventRef(*row[:3]) for row in rows[:limit]]

    def decisions(self, after: int, until: int, limit: int) -> list[EventRef]:
        """The events in a range that closed a dispute, newest first. None is ever packed."""
        query = (
            "SELECT $position, originator_id, originator_version FROM stored_events"
            f" WHERE $position > ? AND $position <= ? AND topic = ? ORDER BY 1 DESC LIMIT {limit}"
        )
        rows = self.database.rows(query, after, until, DisputeClosed.DESCRIPTOR.full_name)
        return list(map(EventRef._make, rows))

    def secret(self) -> bytes:
        with self.open_log() as log:
            return log.secret()

    def _stored(self, hand_ids: Sequence[str]) -> Iterator[tuple[str, HandRows]]:
        for some in in_pages(hand_ids, HANDS_AT_ONCE):
            with self.open_log() as log:
                found = log.hands(*some)
            for hand_id, stored in found.items():
                if not (stored.packed or stored.rows):
                    raise store_error("bad-hand", hand=hand_id, cause="its events are missing")
                yield hand_id, stored

    def _facts(self, hand_id: str, stored: HandRows) -> list[Fact]:
        with undamaged(hand_id):
            if stored.packed:
                return self.hand_mapper.packed_facts(stored.packed)
            started, *later = self._decoded(hand_id, stored)
            assert isinstance(started, HandAggregate.Started)
        facts = (each.fact for each in later if isinstance(each, HandAggregate.Recorded))
        return [started.opening, *facts]

    def _origin(self, hand_id: str, stored: HandRows) -> Origin | None:
        with undamaged(hand_id):
            if stored.packed:
                return self.hand_mapper.packed_origin(stored.packed)
            started = self.hand_mapper.read(UUID(hand_id), 0, stored.rows[0].state)
            assert isinstance(started, HandAggregate.Started)
        return started.origin

    def _decoded(self, hand_id: str, stored: HandRows) -> list[HandEvent]:
        with undamaged(hand_id):
            uuid, mapper, packed = UUID(hand_id), self.hand_mapper, stored.packed
            events = mapper.read_packed(packed) if packed else []
            events += [mapper.read(uuid, row.version, row.state) for row in stored.rows]
            if events and events[-1].originator_version != len(events) - 1:
                raise ValueError("an event is missing")
        return events

    def _rules_by_id(self, rules_id: str) -> HouseRules:
        with self.open_log() as log:
            text = log.rules(rules_id)
        if text is None:
            raise ValueError(f"{rules_id} is missing")
        if id_of(str(text)) != rules_id:
            raise ValueError("its house rules do not match their hash")
        return from_content(text)
