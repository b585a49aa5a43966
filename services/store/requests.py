"""Which commands have been served, so that a retry gets its first answer. The log holds it all."""

from collections.abc import Sequence
from typing import NamedTuple

from eventsourcing.sqlite import SQLiteCursor, SQLiteDatastore

from cardspeak.services.store.aggregate import HandEvent

SCHEMA = (
    """CREATE TABLE requests (
        key BLOB PRIMARY KEY, digest BLOB NOT NULL, hand_id TEXT NOT NULL,
        first INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID""",
)


class Served(NamedTuple):
    key: bytes
    digest: bytes
    hand_id: str
    first: int
    last: int


def served_by(events: Sequence[HandEvent]) -> list[Served]:
    return [
        Served(mark.key, mark.digest, event.originator_id.hex, mark.first, event.originator_version)
        for event in events
        if (mark := event.request) is not None
    ]


def add(cursor: SQLiteCursor, served: Sequence[Served]) -> None:
    cursor.executemany("INSERT INTO requests VALUES (?, ?, ?, ?, ?)", served)


class Requests:
    def __init__(self, datastore: SQLiteDatastore) -> None:
        self._datastore = datastore

    def served(self, keys: Sequence[bytes]) -> dict[bytes, Served]:
        marks = ", ".join("?" * len(keys))
        with self._datastore.get_connection(commit=False) as connection:
            cursor = connection.cursor()
            cursor.execute(f"SELECT * FROM requests WHERE key IN ({marks})", keys)
            return {row[0]: Served(*row) for row in cursor.fetchall()}
