"""Finds imported hands by the key of their source text.

Stored format 1 has no table for this and must not change, so the keys are rows of `hand_rules`,
under a prefix that no rule has. Only this module knows that. The first import into a store of
release 0.2.0 adds its keys, and `rebuild` adds those of hands that 0.2.0 has imported since.
"""

from collections.abc import Sequence
from itertools import chain
from uuid import UUID

from cardspeak.services.store.aggregate import HandAggregate
from cardspeak.services.store.catalogue import CURRENT, PAGE
from cardspeak.services.store.database import Database, Sql, in_pages, marks, values_for
from cardspeak.services.store.errors import undamaged
from cardspeak.services.store.log import Log
from cardspeak.services.store.mapper import HandMapper
from cardspeak.services.store.source_text import text_key

_PREFIX = "text:"
_COMPLETE = _PREFIX, 0  # This row says that `complete` has run. No hand is at position 0.


def add(sql: Sql, keys: Sequence[tuple[str | None, int]]) -> None:
    """Indexes hands, given as (text key, position)."""
    sql.insert("hand_rules", [(_PREFIX + key, position) for key, position in keys if key])


def find(sql: Sql, keys: Sequence[str]) -> dict[str, dict[str, str]]:
    """For each key, the id and source of every hand that has it and is not superseded."""
    found: dict[str, dict[str, str]] = {key: {} for key in keys}
    for some in in_pages((_PREFIX + key for key in keys), PAGE):
        query = (
            "SELECT position, rule, id, source FROM hand_rules JOIN hands USING (position)"
            f" WHERE rule IN ({marks(some)}) AND {CURRENT}"
        )
        for _, rule, hand_id, source in sorted(sql.rows(query, *some)):
            found[rule.removeprefix(_PREFIX)][hand_id] = source
    return found


def has(sql: Sql, key: str, position: int) -> bool:
    query = "SELECT 1 FROM hand_rules WHERE rule = ? AND position = ?"
    return bool(sql.one(query, _PREFIX + key, position))


def is_complete(sql: Sql) -> bool:
    return has(sql, "", 0)


def mark_complete(sql: Sql) -> None:
    sql.rows("INSERT INTO hand_rules VALUES (?, ?) ON CONFLICT DO NOTHING", *_COMPLETE)


def complete(database: Database, mapper: HandMapper) -> None:
    """Adds the keys that release 0.2.0 did not write. It may be stopped, and run again."""
    with database.connect() as sql:
        if is_complete(sql):
            return
    query = f"SELECT id, position FROM hands WHERE position > ? ORDER BY position LIMIT {PAGE}"
    after = 0
    while hands := dict(database.rows(query, after)):
        with database.connect() as sql:
            openings = Log(sql).rows_at([*hands], 0)
        keys = [(_key_of(mapper, row.hand, row.state), row.position) for row in openings]
        if rows := [(_PREFIX + key, position) for key, position in keys if key]:
            insert = f"INSERT INTO hand_rules {values_for(rows)} ON CONFLICT DO NOTHING"
            with database.connect() as sql, sql.writing():
                sql.rows(insert, *chain.from_iterable(rows))
        after = max(hands.values())
    with database.connect() as sql, sql.writing():
        mark_complete(sql)


def _key_of(mapper: HandMapper, hand_id: str, state: bytes) -> str | None:
    with undamaged(hand_id):
        started = mapper.read(UUID(hand_id), 0, state)
        assert isinstance(started, HandAggregate.Started)
    return text_key(started.origin.text) if started.origin else None
