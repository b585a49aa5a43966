"""What a store needs of its database. Code above this is the same for SQLite and PostgreSQL."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from cardspeak.services.store.address import StoreAddress
from cardspeak.services.store.errors import DatabaseUnavailable

FORMAT = 2  # Of a new store. Format 2 adds `ADDED_IN_FORMAT_2` to the tables of format 1.
LOCK_SECONDS = 5
WAIT_SECONDS = 3  # For a connection, while all are in use.
LAST_POSITION = 2**63 - 1

Row = TypeVar("Row")

_LATER_INDEXES = ("packed_positions", "packed_parity", "tournaments", "tournament_hands")
ADDED_IN_FORMAT_2 = ("packed_hands", *_LATER_INDEXES)
INDEXES = ("hands", "hand_players", "hand_rules", "requests", *_LATER_INDEXES)
DERIVED = ("tree", *INDEXES)

# Whether a new row of `stored_events` repeats a packed event's place in its hand or in the log.
# No key spans two tables, so a trigger refuses such a row. It also stops a process of release
# 0.2.0 that is still running, which sees no packs and would give their positions out again.
# `verify` compares the trigger with this text, so the text is part of stored format 2.
IS_PACKED = """
    new.originator_version < (SELECT events FROM packed_hands
        WHERE position = (SELECT position FROM hands WHERE id = new.originator_id))
    OR EXISTS (SELECT 1 FROM packed_positions WHERE position = new.$position)
    OR new.$position < (SELECT position + run FROM packed_hands
        WHERE position <= new.$position ORDER BY position DESC LIMIT 1)"""


class Sql(ABC):
    """One connection. In a query, ? is a value and $word is spelled each database's own way."""

    has_seen_packs = False  # Whether `has_packs` was ever true. A store's format never goes back.

    @abstractmethod
    def rows(self, query: str, *values: object) -> list[Any]: ...

    @abstractmethod
    def stream(self, query: str) -> Iterator[Any]:
        """Yields a query's rows without loading them all. Call it inside a transaction."""

    @abstractmethod
    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """Inserts whole rows in a transaction. A `stored_events` row starts with its position."""

    @abstractmethod
    def writing(self, *, long_job: bool = False) -> AbstractContextManager[None]:
        """A transaction that holds the log's write lock.

        A long job, such as a rebuild, may pause for longer before it is taken to have hung.
        """

    @abstractmethod
    def snapshot(self) -> AbstractContextManager[None]:
        """A transaction that reads a consistent snapshot, without blocking writers."""

    @abstractmethod
    def format(self) -> int:
        """The stored format, which `pack` may raise while this connection is open."""

    @abstractmethod
    def upgrade(self) -> None:
        """Takes a store from format 1 to format 2, with empty new tables. Call it in `writing`."""

    @abstractmethod
    def remake(self, table: str) -> None:
        """Empties a derived table, and restores its schema if that was altered."""

    @abstractmethod
    def first_altered(self) -> str | None:
        """The first table or trigger that differs from the schema. An added index is harmless."""

    @abstractmethod
    def is_reusable(self) -> bool:
        """Whether the next caller may have this connection."""

    @abstractmethod
    def interrupt(self) -> None:
        """From another thread, make the statement that is running fail."""

    @abstractmethod
    def close(self) -> None: ...

    def first_fault(self) -> str | None:
        """What the database finds wrong with its own files, if it can be asked."""
        return None

    def has_packs(self) -> bool:
        """Whether the store has the tables of format 2."""
        self.has_seen_packs = self.has_seen_packs or self.format() > 1
        return self.has_seen_packs

    def present(self, tables: Iterable[str]) -> list[str]:
        """Those of the tables that the store's format has."""
        absent = () if self.has_packs() else ADDED_IN_FORMAT_2
        return [table for table in tables if table not in absent]

    def one(self, query: str, *values: object) -> Any:
        rows = self.rows(f"{query} LIMIT 1", *values)
        return rows[0][0] if rows else None


class Database(ABC):
    """The connections to one store."""

    address: StoreAddress
    read_only: bool

    @abstractmethod
    def connect(self) -> AbstractContextManager[Sql]: ...

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.connect() as sql:
            return sql.rows(query, *values)

    @abstractmethod
    def shrink(self) -> bool:
        """Gives freed space back to the disk. Returns False if that would hold up another user."""

    @abstractmethod
    def use_short_deadlines(self) -> None:
        """Shortens timeouts, for a server, whose callers would rather retry than wait."""

    @abstractmethod
    def close(self) -> None: ...


class Pool:
    """A database's connections, each lent to one thread at a time.

    The libraries' pools connect in the background or under a lock. This one connects in the thread
    that asks, so a caller is told why that failed, and a server that is back is used at once.
    """

    def __init__(self, connect: Callable[[], Sql], size: int) -> None:
        self._connect, self._closed = connect, False
        self._idle: deque[Sql] = deque()
        self._lent: set[Sql] = set()
        self._failure, self._next_try = "", 0.0
        # Not a Semaphore, whose own lock Ctrl-C can leave held.
        self._permits: SimpleQueue[None] = SimpleQueue()
        for _ in range(size):
            self._permits.put(None)

    @contextmanager
    def connection(self) -> Iterator[Sql]:
        try:
            self._permits.get(timeout=WAIT_SECONDS)
        except Empty:
            raise DatabaseUnavailable("away", "every connection is in use") from None
        try:
            self._lent.add(sql := self._take())
            try:
                yield sql
            finally:
                self._take_back(sql)
        finally:
            self._permits.put(None)

    def drain(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def close(self) -> None:
        """Closes the idle connections, and interrupts the statements that are still running."""
        self._closed = True
        for sql in self._lent.copy():
            sql.interrupt()
        self.drain()

    def _take(self) -> Sql:
        if self._closed:
            raise DatabaseUnavailable("away", "it has been closed")
        with suppress(IndexError):
            return self._idle.pop()
        if (began := time.monotonic()) < self._next_try:
            raise DatabaseUnavailable("away", self._failure)
        try:
            return self._connect()
        except DatabaseUnavailable as error:
            # After a slow failure, fail fast for a while, so queued calls do not each wait again.
            now = time.monotonic()
            self._failure, self._next_try = str(error), now + (now - began) / 4
            raise

    def _take_back(self, sql: Sql) -> None:
        self._lent.discard(sql)
        if sql.is_reusable() and not self._closed:
            self._idle.append(sql)
        else:  # A restart or failover that broke this connection broke the idle ones too.
            sql.close()
            self.drain()


def in_pages(rows: Iterable[Row], size: int) -> Iterator[list[Row]]:
    rest = iter(rows)
    while page := list(islice(rest, size)):
        yield page


def marks(values: Sequence[object]) -> str:
    """A placeholder for each value, or NULL if there are none: PostgreSQL refuses `IN ()`."""
    return ", ".join("?" * len(values)) or "NULL"


def values_for(rows: Sequence[Sequence[object]]) -> str:
    return "VALUES " + ", ".join([f"({marks(rows[0])})"] * len(rows))
