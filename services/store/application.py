"""The `eventsourcing` application: the library owns versions, write conflicts and the log."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import EventSourcingError
from eventsourcing.persistence import DatabaseError, InfrastructureFactory, StoredEvent
from eventsourcing.sqlite import SQLiteApplicationRecorder, SQLiteCursor, SQLiteFactory
from eventsourcing.utils import Environment, EnvType
from google.protobuf.message import DecodeError

from cardspeak.domain.games import HouseRules
from cardspeak.formats.presets.content import content, content_id, from_content
from cardspeak.services.store import catalogue
from cardspeak.services.store.aggregate import HandAggregate
from cardspeak.services.store.catalogue import Catalogue, Listing
from cardspeak.services.store.codec import Codec
from cardspeak.services.store.database import LOCK_SECONDS
from cardspeak.services.store.errors import store_error
from cardspeak.services.store.mapper import HandMapper


@dataclass(frozen=True, slots=True)
class Entry:
    """What is written beside a new hand's events, in the same transaction."""

    listing: Listing
    lineage: str | None
    rules: HouseRules | None


class HandRecorder(SQLiteApplicationRecorder):
    def _insert_events(
        self, c: SQLiteCursor, stored_events: Sequence[StoredEvent], **kwargs: Any
    ) -> Sequence[int] | None:
        positions = super()._insert_events(c, stored_events) or ()
        entries: Sequence[Entry] = kwargs.get("entries", ())
        events = zip(positions, stored_events, strict=True)
        firsts = [position for position, event in events if event.originator_version == 0]
        for position, entry in zip(firsts, entries, strict=True):
            catalogue.add(c, position, entry.listing, entry.lineage)
        pinned = {id(entry.rules): entry.rules for entry in entries if entry.rules is not None}
        rows = [(content_id(rules), content(rules)) for rules in pinned.values()]
        c.executemany("INSERT OR IGNORE INTO house_rules VALUES (?, ?)", rows)
        return positions


class HandHistory(Application[UUID]):
    name = "cardspeak"

    def __init__(self, uri: str) -> None:
        self.codec = Codec(lru_cache(maxsize=256)(self._rules_by_id))
        super().__init__({"SQLITE_DBNAME": uri, "SQLITE_LOCK_TIMEOUT": str(LOCK_SECONDS)})
        self.catalogue = Catalogue(self.datastore)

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
        try:
            hand: HandAggregate = self.repository.get(UUID(hand_id))
        except (DecodeError, EventSourcingError, LookupError, ValueError, AssertionError) as error:
            raise store_error("bad-hand", hand=hand_id, cause=str(error)) from error
        return hand

    def secret(self) -> bytes:
        return bytes(self._one("SELECT value FROM settings WHERE name = ?", "secret"))

    def _rules_by_id(self, rules_id: str) -> HouseRules:
        return from_content(self._one("SELECT content FROM house_rules WHERE id = ?", rules_id))

    def _one(self, query: str, key: str) -> Any:
        with self.datastore.transaction(commit=False) as cursor:
            cursor.execute(query, (key,))
            if (row := cursor.fetchone()) is None:
                raise DatabaseError(f"{key} is missing: malformed store")
            return row[0]
