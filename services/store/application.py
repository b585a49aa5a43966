"""The `eventsourcing` application: the library owns versions, write conflicts and the log."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple, cast
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import EventSourcingError
from eventsourcing.persistence import (
    DatabaseError,
    InfrastructureFactory,
    IntegrityError,
    StoredEvent,
)
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor, SQLiteFactory
from eventsourcing.utils import Environment, EnvType
from google.protobuf.message import DecodeError

from cardspeak.domain.games import HouseRules, pinned_rules
from cardspeak.formats.presets.content import content, content_id, from_content, id_of
from cardspeak.services.store import catalogue, database, links, requests
from cardspeak.services.store.address import Address
from cardspeak.services.store.aggregate import HandAggregate, HandEvent
from cardspeak.services.store.catalogue import Catalogue, Listing, live_listing
from cardspeak.services.store.codec import Codec
from cardspeak.services.store.database import LOCK_SECONDS
from cardspeak.services.store.errors import store_error
from cardspeak.services.store.log import Log
from cardspeak.services.store.mapper import HandMapper
from cardspeak.services.store.requests import Requests

_SIGNS_OF_DAMAGE = (
    *(DecodeError, EventSourcingError),
    *(ArithmeticError, AssertionError, LookupError, ValueError),
)


@dataclass(frozen=True, slots=True)
class Entry:
    """What is written beside a new hand's events, in the same transaction."""

    listing: Listing
    lineage: str | None
    rules: HouseRules | None
    compared_with: Sequence[str] = ()


class Overtaken(IntegrityError):
    """Another record of the same hand was stored after the new one had been compared."""


class Place(NamedTuple):
    """Where an event stands in the log, and in its hand."""

    position: int
    hand_id: str
    version: int


class HandRecorder(SQLiteApplicationRecorder):
    def insert_events(
        self, stored_events: Sequence[StoredEvent], **kwargs: Any
    ) -> Sequence[int] | None:
        with self.datastore.get_connection(commit=True) as connection:
            # Some builds of SQLite would otherwise report a commit before it is on disk.
            connection.cursor().execute("PRAGMA synchronous = FULL")
            # Read first: a transaction that begins by reading cannot wait for its turn to write.
            rows = links.linked(stored_events, partial(_hash_of, connection.cursor()))
            with connection.transaction(commit=True) as cursor:
                return self._insert_events(cursor, rows, **kwargs)

    def _insert_events(
        self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **kwargs: Any
    ) -> Sequence[int] | None:
        positions = super()._insert_events(c, stored_events) or ()
        entries: Sequence[Entry] = kwargs.get("entries", ())
        events = zip(positions, stored_events, strict=True)
        firsts = [position for position, event in events if event.originator_version == 0]
        for position, entry in zip(firsts, entries, strict=True):
            if entry.lineage and catalogue.versions(c, entry.lineage) != entry.compared_with:
                raise Overtaken
            catalogue.add(c, position, entry.listing, entry.lineage)
        pinned = {id(entry.rules): entry.rules for entry in entries if entry.rules is not None}
        rows = [(content_id(rules), content(rules)) for rules in pinned.values()]
        if rows:
            c.executemany("INSERT OR IGNORE INTO house_rules VALUES (?, ?)", rows)
        for ended in kwargs.get("ended", ()):
            catalogue.end(c, *ended)
        for hand_id, opened in kwargs.get("disputed", ()):
            catalogue.count_dispute(c, hand_id, opened)
        if served := kwargs.get("served"):
            requests.add(c, served)
        return positions


def _hash_of(cursor: SQLiteCursor, hand_id: str, version: int) -> bytes:
    query = "SELECT state FROM stored_events WHERE originator_id = ? AND originator_version = ?"
    cursor.execute(query, (hand_id, version))
    if not (rows := cursor.fetchall()):
        raise DatabaseError("an event is missing: malformed store")
    return bytes(rows[0][0][-links.HASH_BYTES :])


class HandHistory(Application[UUID]):
    name = "cardspeak"

    def __init__(self, store: str, *, write: bool) -> None:
        self.address = Address(store)
        self.uri = uri = database.prepare(store, write=write)
        self.codec = Codec(lru_cache(maxsize=256)(self._rules_by_id))
        super().__init__({"SQLITE_DBNAME": uri, "SQLITE_LOCK_TIMEOUT": str(LOCK_SECONDS)})
        self.catalogue, self.requests = Catalogue(self.datastore), Requests(self.datastore)

    def open_log(self) -> AbstractContextManager[Log]:
        # The library's first connection turns on the write-ahead log, so it must wait for no lock.
        with self.datastore.get_connection(commit=False):
            return Log.open(self.uri)

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        """The library would also take settings from the process's environment."""
        return Environment(name, dict(env or {}))

    def construct_factory(self, env: Environment) -> InfrastructureFactory[Any]:
        factory = SQLiteFactory(env)
        self.datastore = factory.datastore
        return factory

    def construct_mapper(self) -> HandMapper:
        return HandMapper(self.codec)

    def construct_recorder(self) -> HandRecorder:
        return HandRecorder(self.datastore)

    def load(self, hand_id: str) -> HandAggregate:
        with undamaged(hand_id):
            hand: HandAggregate = self.repository.get(UUID(hand_id))
        return hand

    def events_of(self, hand_id: str) -> list[HandEvent]:
        """None at all, if there is no such hand."""
        with undamaged(hand_id):
            events = cast(list[HandEvent], list(self.events.get(UUID(hand_id))))
            if events and events[-1].originator_version != len(events) - 1:
                raise ValueError("an event is missing")
        return events

    def events_of_each(self, hand_ids: Sequence[str]) -> dict[str, list[HandEvent]]:
        return {hand_id: self.events_of(hand_id) for hand_id in hand_ids}

    def save_live(self, events: Sequence[HandEvent], hands: Sequence[HandAggregate]) -> None:
        """New events of these hands, and all that follows from them, in one transaction."""
        by_id = {hand.id: hand for hand in hands}
        entries, ended, disputed, served = [], [], [], requests.served_by(events)
        for event in events:
            hand = by_id[event.originator_id]
            if isinstance(event, HandAggregate.Started):
                entries.append(Entry(live_listing(event), None, pinned_rules(event.opening)))
            elif isinstance(event, HandAggregate.Receipted):
                ended.append((hand.id.hex, hand.hand.opening, event.receipt))
            elif isinstance(event, HandAggregate.Disputed | HandAggregate.Decided):
                disputed.append((hand.id.hex, isinstance(event, HandAggregate.Disputed)))
        self.events.put(events, entries=entries, ended=ended, disputed=disputed, served=served)

    def head(self) -> int:
        return self.recorder.max_notification_id() or 0

    def places(self, after: int, limit: int, hand_id: str | None = None) -> list[Place]:
        """The events past a position: all of them, or those of one hand."""
        # With a hand, the + keeps SQLite to that hand's index.
        where = "rowid > :after" if hand_id is None else "+rowid > :after AND originator_id = :id"
        order = "rowid" if hand_id is None else "originator_version"
        with self.datastore.transaction(commit=False) as cursor:
            cursor.execute(
                "SELECT rowid, originator_id, originator_version FROM stored_events"
                f" WHERE {where} ORDER BY {order} LIMIT {limit}",
                {"after": after, "id": hand_id},
            )
            return [Place(*row) for row in cursor.fetchall()]

    def followed_to(self, follower: str) -> int:
        """The last position that a follower of the log has dealt with."""
        with self.datastore.transaction(commit=False) as cursor:
            cursor.execute("SELECT value FROM settings WHERE name = ?", (f"follower {follower}",))
            return int((cursor.fetchone() or (0,))[0])

    def save_followed(self, follower: str, position: int) -> None:
        with self.datastore.transaction(commit=True) as cursor:
            query = "INSERT OR REPLACE INTO settings VALUES (?, ?)"
            cursor.execute(query, (f"follower {follower}", position))

    def secret(self) -> bytes:
        return bytes(self._one("SELECT value FROM settings WHERE name = ?", "secret"))

    def _rules_by_id(self, rules_id: str) -> HouseRules:
        text = str(self._one("SELECT content FROM house_rules WHERE id = ?", rules_id))
        if id_of(text) != rules_id:
            raise ValueError("its house rules do not match their hash")
        return from_content(text)

    def _one(self, query: str, key: str) -> Any:
        with self.datastore.transaction(commit=False) as cursor:
            cursor.execute(query, (key,))
            if (row := cursor.fetchone()) is None:
                raise DatabaseError(f"{key} is missing: malformed store")
            return row[0]


@contextmanager
def undamaged(hand_id: str) -> Iterator[None]:
    try:
        yield
    except _SIGNS_OF_DAMAGE as error:
        raise store_error("bad-hand", hand=hand_id, cause=str(error)) from error
