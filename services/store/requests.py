"""Which commands have been served, so that a retry gets its first answer. The log holds it all."""

from collections.abc import Sequence
from typing import NamedTuple

from cardspeak.services.store.aggregate import HandEvent
from cardspeak.services.store.database import Database, marks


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
