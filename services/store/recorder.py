"""Appends events to the log, and updates its indexes in the same transaction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any, NoReturn
from uuid import UUID

from eventsourcing.persistence import ApplicationRecorder, IntegrityError, Notification, StoredEvent
from msgspec import Struct

from cardspeak.domain.facts import Fact
from cardspeak.domain.games import pinned_rules
from cardspeak.formats.presets.content import content, id_of
from cardspeak.projections.across.tournaments.notes import HandNotes
from cardspeak.services.store import duplicates, hash_chain, pack_tables
from cardspeak.services.store.aggregate import HandAggregate, HandEvent
from cardspeak.services.store.catalogue import Entry
from cardspeak.services.store.database import LAST_POSITION, Database, Sql
from cardspeak.services.store.duplicates import RecordComparer
from cardspeak.services.store.errors import store_error, undamaged
from cardspeak.services.store.hash_chain import Linked
from cardspeak.services.store.log import Head, Log
from cardspeak.services.store.pack import PackRow, unpack
from cardspeak.services.store.projector import CannotSupersede, Projector
from cardspeak.v1 import events_pb2


class Overtaken(IntegrityError):
    """Another record of the same hand was stored after the new one had been compared."""


class WholeHand(Struct, gc=False):
    """A hand that arrived whole, made ready to store. It lacks only its position."""

    id: str
    pack: bytes
    hashes: list[bytes]
    entry: Entry
    rules: str | None  # The text of its pinned house rules.
    verdict: str
    notes: HandNotes | None  # For its tournament's stream.


@dataclass(slots=True)
class Commit:
    """One write transaction: whole hands and then rows, and what was assumed in making them."""

    comparer: RecordComparer
    rows: list[Linked] = field(default_factory=list)
    events: list[HandEvent] = field(default_factory=list)  # The rows' events, for the projector.
    built_on: Mapping[str, Head] = field(default_factory=dict)  # By hand id.
    compared: dict[str, list[str]] = field(default_factory=dict)  # Record ids by lineage.
    hands: list[WholeHand] = field(default_factory=list)

    def write(self, database: Database) -> range:
        """Returns the new positions. Raises IntegrityError if an assumption no longer holds."""
        started = [each for each in self.events if isinstance(each, HandAggregate.Started)]
        pinned = {id(rules): rules for each in started if (rules := pinned_rules(each.opening))}
        texts = {*map(content, pinned.values()), *(each.rules for each in self.hands if each.rules)}
        with database.connect() as sql, sql.writing():
            # After a failover or a restore, a hand may have other events under the same versions.
            if not Log(sql).holds(self.built_on):
                raise IntegrityError("a hand is not as it was read")
            first = Log(sql).next_position()
            *starts, end = accumulate((len(each.hashes) for each in self.hands), initial=first)
            self._insert_hands(sql, starts)
            rows = [(position, *row) for position, row in enumerate(self.rows, end)]
            sql.insert("stored_events", rows)
            if duplicates.first_records(sql, list(self.compared)) != self.compared:
                raise Overtaken
            self._project(
                sql, starts, {hand: at for at, hand, version, _, _ in rows if not version}
            )
            for details in (each.opening.details for each in started if each.live):
                site, number = details.site, details.number
                if details.unique_number and len(duplicates.holders(sql, site, number)) > 1:
                    raise IntegrityError("another hand has taken a unique number")
            for text in texts:
                query = "INSERT INTO house_rules VALUES (?, ?) ON CONFLICT DO NOTHING"
                sql.rows(query, id_of(text), text)
        return range(first, end + len(rows))

    def hashes(self) -> list[bytes]:
        """The new events' hashes, in the log's order."""
        packed = chain.from_iterable(each.hashes for each in self.hands)
        return [*packed, *(hash_chain.hash_of(state) for *_, state in self.rows)]

    def _insert_hands(self, sql: Sql, starts: Sequence[int]) -> None:
        packs = [
            PackRow(position, each.id, len(each.hashes), len(each.hashes), each.pack)
            for position, each in zip(starts, self.hands, strict=True)
        ]
        if not packs:
            return
        if not sql.has_packs():  # A store stays in format 1 until its owner packs it.
            sql.insert("stored_events", [row for each in packs for row in unpack(each).rows()])
        elif Log(sql).has_unpacked([each.hand for each in packs]):
            raise IntegrityError("a hand is already stored")
        else:
            pack_tables.add(sql, packs)

    def _project(self, sql: Sql, starts: Sequence[int], new_hands: Mapping[str, int]) -> None:
        projector = Projector(sql, self.comparer)
        for position, each in zip(starts, self.hands, strict=True):
            projector.add(position, each.entry)
        try:
            for event in self.events:
                projector.apply(event, new_hands.get(event.originator_id.hex, 0))
        except CannotSupersede:
            raise Overtaken from None
        projector.flush()


@lru_cache(maxsize=1024)  # A hand's events lie close together in the log.
def _uuid(hand_id: str) -> UUID:
    with undamaged(hand_id):
        return UUID(hand_id)


class Recorder(ApplicationRecorder):
    """The library's recorder interface, implemented for both databases.

    The library's own recorders let positions have gaps, which the Merkle tree over the log cannot
    have. Here each position is given out under the write lock.
    """

    def __init__(self, database: Database, facts_of: Callable[[str], Sequence[Fact]]) -> None:
        self._database, self._facts_of = database, facts_of

    def insert_events(self, stored_events: Sequence[StoredEvent], **kwargs: Any) -> Sequence[int]:
        """Takes the domain `events`, and from `HandHistory.save_live` also `hands` and `heads`."""
        heads: dict[str, Head] = kwargs.get("heads", {})
        comparer = RecordComparer(self._facts_of)
        comparer.unsaved = {each.id.hex: each.hand.facts for each in kwargs.get("hands", ())}
        rows = self.chained(stored_events, heads)
        positions = Commit(comparer, rows, list(kwargs["events"]), heads).write(self._database)
        for hand_id, version, _, state in rows:
            heads[hand_id] = Head(version, hash_chain.hash_of(state))
        return positions

    def chained(self, events: Sequence[StoredEvent], heads: Mapping[str, Head]) -> list[Linked]:
        """The events as rows with their hashes. A head that is not given is read from the log."""
        hashes, rows = {hand_id: head.hash for hand_id, head in heads.items()}, []
        for each in events:
            assert isinstance(each.originator_id, UUID)
            hand_id, version = each.originator_id.hex, each.originator_version
            previous = hashes.get(hand_id) or self._hash_before(hand_id, version)
            unlinked = each.topic, events_pb2.Stored.FromString(each.state).event, each.state
            rows += hash_chain.chain(hand_id, [unlinked], version, previous)
            hashes[hand_id] = hash_chain.hash_of(rows[-1][-1])
        return rows

    def select_events(
        self,
        originator_id: UUID | str,
        *,
        gt: int | None = None,
        lte: int | None = None,
        desc: bool = False,
        limit: int | None = None,
    ) -> Sequence[StoredEvent]:
        assert isinstance(originator_id, UUID)
        with self._database.connect() as sql:
            rows = Log(sql).rows_of(originator_id.hex)
        events = [
            StoredEvent(originator_id, row.version, row.topic, row.state)
            for row in (reversed(rows) if desc else rows)
            if (gt is None or row.version > gt) and (lte is None or row.version <= lte)
        ]
        return events[:limit]

    def max_notification_id(self) -> int | None:
        with self._database.connect() as sql:
            return Log(sql).size() or None

    def select_notifications(
        self,
        start: int | None,
        limit: int,
        stop: int | None = None,
        topics: Sequence[str] = (),
        *,
        inclusive_of_start: bool = True,
    ) -> Sequence[Notification]:
        first = (start or 0) + (not inclusive_of_start)
        with self._database.connect() as sql:
            rows = Log(sql).page(first, LAST_POSITION if stop is None else stop, limit, topics)
        return [
            Notification(_uuid(row.hand), row.version, row.topic, row.state, row.position)
            for row in rows
        ]

    def subscribe(self, *_: Any, **__: Any) -> NoReturn:
        raise NotImplementedError("SQLite cannot notify, so followers poll notification_log")

    def _hash_before(self, hand_id: str, version: int) -> bytes:
        if version == 0:
            return hash_chain.BEFORE_THE_FIRST
        with self._database.connect() as sql:
            row = Log(sql).row(hand_id, version - 1)
        if row is None:
            raise store_error("bad-hand", hand=hand_id, cause="an event is missing")
        return hash_chain.hash_of(row.state)
