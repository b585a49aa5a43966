"""Which commands have been served, and which deliveries refused, so that a repeat fares alike."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from cardspeak.services.store.aggregate import HandEvent
from cardspeak.services.store.database import Database, marks, values_for

_REFUSED = "refused "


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


class Requests:
    def __init__(self, database: Database) -> None:
        self._database = database

    def served(self, keys: Sequence[bytes]) -> dict[bytes, Served]:
        rows = self._database.rows(f"SELECT * FROM requests WHERE key IN ({marks(keys)})", *keys)
        return {row[0]: Served(*row) for row in rows}

    def refused(self, deliveries: Sequence[str]) -> set[str]:
        if not (names := [_REFUSED + each for each in deliveries]):
            return set()
        query = f"SELECT name FROM settings WHERE name IN ({marks(names)})"
        return {name.removeprefix(_REFUSED) for (name,) in self._database.rows(query, *names)}

    def save_refused(self, deliveries: Sequence[str]) -> None:
        """A refusal leaves no event, so unlike what was served it cannot be found from the log."""
        if rows := [(_REFUSED + each, 1) for each in deliveries]:
            query = f"INSERT INTO settings {values_for(rows)} ON CONFLICT (name) DO NOTHING"
            self._database.rows(query, *chain.from_iterable(rows))
