"""The log as it lies in the file: its rows, its tree and its checkpoints."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from hashlib import sha256
from typing import Any, NamedTuple

from cardspeak.services.store.database import LOCK_SECONDS


class Row(NamedTuple):
    position: int
    hand: str
    version: int
    topic: str
    state: bytes


_ROWS = "SELECT rowid, originator_id, originator_version, topic, state FROM stored_events"


class Log:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    @classmethod
    @contextmanager
    def open(cls, uri: str) -> Iterator["Log"]:
        """A transaction that is still open at the end is rolled back."""
        db = sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None)
        with closing(db):
            db.execute("PRAGMA synchronous = FULL")
            db.text_factory = partial(str, errors="replace")  # A garbled row must still be named.
            yield cls(db)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self.db:
            self.db.execute("BEGIN IMMEDIATE")
            yield

    @property
    def id(self) -> str:
        """It names the log in checkpoints, and so also vouches for the store's secret."""
        secret = self.one("SELECT CAST(value AS BLOB) FROM settings WHERE name = 'secret'")
        return sha256(b"cardspeak log\0" + (secret or b"")).hexdigest()[:32]

    def size(self) -> int:
        return int(self.one("SELECT max(rowid) FROM stored_events") or 0)

    def rows(self) -> Iterator[Row]:
        return map(Row._make, self.db.execute(f"{_ROWS} ORDER BY rowid"))

    def rows_of(self, hand: str) -> list[Row]:
        query = f"{_ROWS} WHERE originator_id = ? ORDER BY originator_version"
        return list(map(Row._make, self.db.execute(query, (hand,))))

    def row(self, hand: str, index: int) -> Row | None:
        query = f"{_ROWS} WHERE originator_id = ? AND originator_version = ?"
        found = self.db.execute(query, (hand, index)).fetchone()
        return found and Row._make(found)

    def hashes(self, start: int, end: int) -> list[bytes]:
        """Those of the events after position `start`, up to `end`."""
        query = (
            "SELECT substr(CAST(state AS BLOB), -32) FROM stored_events"
            " WHERE rowid > ? AND rowid <= ? ORDER BY rowid"
        )
        return [row[0] or b"" for row in self.db.execute(query, (start, end))]

    def rules(self, rules_id: str) -> str | None:
        text: str | None = self.one("SELECT content FROM house_rules WHERE id = ?", rules_id)
        return text

    def node(self, level: int, index: int) -> bytes | None:
        query = "SELECT hash FROM tree WHERE level = ? AND place = ?"
        found: bytes | None = self.one(query, level, index)
        return found

    def add_nodes(self, nodes: Iterable[tuple[int, int, bytes]]) -> None:
        self.db.executemany("INSERT OR IGNORE INTO tree VALUES (?, ?, ?)", nodes)

    def checkpoints(self) -> Iterator[tuple[int, str]]:
        return self.db.execute("SELECT number, document FROM checkpoints ORDER BY number")

    def last_checkpoint(self) -> str | None:
        text: str | None = self.one("SELECT document FROM checkpoints ORDER BY number DESC")
        return text

    def checkpoints_made(self) -> object:
        return self.one("SELECT value FROM settings WHERE name = 'checkpoints'")

    def add_checkpoint(self, number: int, document: str) -> None:
        self.db.execute("INSERT INTO checkpoints VALUES (?, ?)", (number, document))
        self.db.execute("UPDATE settings SET value = ? WHERE name = 'checkpoints'", (number,))

    def one(self, query: str, *values: object) -> Any:
        row = self.db.execute(f"{query} LIMIT 1", values).fetchone()
        return row and row[0]
