"""Temporary tables, for a job whose working data grows with the store."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from cardspeak.services.store.database import INDEXES, Sql
from cardspeak.services.store.sqlite import SCHEMA, scratch_database

Value = TypeVar("Value")


@contextmanager
def scratch_indexes() -> Iterator[Sql]:
    """Empty copies of the tables that index the log, with only what the projector searches by."""
    with scratch_database() as sql:
        for table in INDEXES:
            sql.rows(SCHEMA[table].partition(";")[0])
        sql.rows("CREATE INDEX by_lineage ON hands (lineage) WHERE lineage IS NOT NULL")
        sql.has_seen_packs = True  # It has every index, whatever the store's format.
        yield sql


class ByPosition(Generic[Value]):
    """Values by their position in the log, kept in a `scratch_database`."""

    def __init__(self, scratch: Sql) -> None:
        self._sql = scratch
        scratch.rows("CREATE TABLE kept (position INTEGER PRIMARY KEY, value BLOB)")

    def put(self, position: int, value: Value) -> None:
        self._sql.rows("REPLACE INTO kept VALUES (?, ?)", position, pickle.dumps(value))

    def between(self, first: int, last: int) -> dict[int, Value]:
        rows = self._sql.rows("SELECT * FROM kept WHERE position BETWEEN ? AND ?", first, last)
        return {position: pickle.loads(value) for position, value in rows}
