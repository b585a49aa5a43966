"""The tables that index the log, made again from the log alone."""

from typing import Any
from uuid import UUID

from eventsourcing.persistence import StoredEvent

from cardspeak.services.store import catalogue, requests
from cardspeak.services.store.aggregate import HandAggregate, HandEvent
from cardspeak.services.store.application import HandHistory, undamaged
from cardspeak.services.store.codec import TOPICS
from cardspeak.services.store.log import Log, Row
from cardspeak.services.store.mapper import FACE_DOWN_TOPIC
from cardspeak.services.store.versions import beside

TABLES = ("hands", "hand_players", "hand_rules", "requests")
SCHEMA = (*catalogue.SCHEMA, *requests.SCHEMA)

_FACTS = {*TOPICS.values(), FACE_DOWN_TOPIC}


def rebuild(log: Log, history: HandHistory) -> None:
    for table in TABLES:
        log.db.execute(f"DROP TABLE IF EXISTS {table}")
    for statement in SCHEMA:
        log.db.execute(statement)
    _Indexer(log, history).run()


def first_stale(log: Log, history: HandHistory) -> str | None:
    """The first table that is not what a rebuild would make. The store is not written to."""
    for statement in SCHEMA:  # Under the same names, these hide the store's own.
        log.db.execute(statement.replace("CREATE TABLE", "CREATE TEMP TABLE"))
    _Indexer(log, history).run()
    for table in TABLES:
        kept, due = f"SELECT * FROM main.{table}", f"SELECT * FROM temp.{table}"
        if any(
            log.one(f"SELECT 1 FROM ({some} EXCEPT {others})")
            for some, others in ((kept, due), (due, kept))
        ):
            return table
    return None


class _Indexer:
    """It takes results from receipts, so no later change of the rules makes an index stale."""

    def __init__(self, log: Log, history: HandHistory) -> None:
        self._log, self._history = log, history
        self._cursor: Any = log.db.cursor()
        self._imported: tuple[Row, HandAggregate.Started] | None = None

    def run(self) -> None:
        for row in self._log.rows():
            # An imported hand's events lie together, and its facts add nothing to the index.
            if not (self._imported and row.version and row.topic in _FACTS):
                with undamaged(row.hand):
                    self._take(row, self._event(row))

    def _take(self, row: Row, event: HandEvent) -> None:
        cursor = self._cursor
        if isinstance(event, HandAggregate.Started):
            if event.live is None:
                self._imported = row, event
            else:
                catalogue.add(cursor, row.position, catalogue.live_listing(event), None)
        elif isinstance(event, HandAggregate.Receipted):
            self._close(row.hand, event)
        elif isinstance(event, HandAggregate.Disputed | HandAggregate.Decided):
            catalogue.count_dispute(cursor, row.hand, isinstance(event, HandAggregate.Disputed))
        requests.add(cursor, requests.served_by([event]))

    def _close(self, hand_id: str, event: HandAggregate.Receipted) -> None:
        if self._imported is None:
            first = self._log.row(hand_id, 0)
            started = first and self._event(first)
            assert isinstance(started, HandAggregate.Started)
            catalogue.end(self._cursor, hand_id, started.opening, event.receipt)
            return
        (first, started), self._imported = self._imported, None
        opening = started.opening
        listing = catalogue.listing_of(first.hand, opening, started.origin, event.receipt)
        lineage = catalogue.lineage_of(opening)
        if lineage and (earlier := catalogue.versions(self._cursor, lineage)):
            facts = self._history.load(first.hand).hand.facts
            listing = beside(self._history, earlier, listing, facts)
        catalogue.add(self._cursor, first.position, listing, lineage)

    def _event(self, row: Row) -> HandEvent:
        stored = StoredEvent(UUID(row.hand), row.version, row.topic, row.state)
        event = self._history.mapper.to_domain_event(stored)
        assert isinstance(event, HandEvent)
        return event
