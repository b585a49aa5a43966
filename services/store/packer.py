"""`cardspeak pack`: brings a store to format 2, and packs its closed hands while it is in use.

Each batch swaps rows for packs in one short transaction, so a kill loses nothing. Only the events
up to a hand's receipt are packed. Disputes and later rulings stay rows, as do other streams.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby
from operator import attrgetter
from typing import NamedTuple

from google.protobuf.message import DecodeError

from cardspeak.services.runtime.progress import JobProgress
from cardspeak.services.store import pack_tables
from cardspeak.services.store.database import Database, Sql, values_for
from cardspeak.services.store.log import Log
from cardspeak.services.store.mapper import RECEIPT_TOPIC, details_in
from cardspeak.services.store.pack import PackRow, pack_rows

HANDS_AT_ONCE = 250


@dataclass(slots=True)
class Packed:
    hands: int = 0
    events: int = 0
    left: int = 0  # Closed hands whose rows would not come back exactly, as when they are damaged.
    in_use: bool = False  # Another program has the store open, so the freed space stays in it.


class Batch(NamedTuple):
    packs: list[PackRow]
    left: int
    reached: int  # The position of the last receipt that was looked at.


def pack_store(database: Database, progress: JobProgress | None) -> Packed:
    upgrade(database)
    counts = Packed()
    with database.connect() as sql:  # One connection throughout, so a failover ends the run.
        size = Log(sql).size()
        for batch in batches(sql, size):
            with sql.writing():
                packs = _replace_rows(sql, batch.packs)
            counts.hands += len(packs)
            counts.events += sum(each.events for each in packs)
            counts.left += batch.left
            if progress:
                progress(batch.reached, size)
    counts.in_use = not database.shrink()
    return counts


def upgrade(database: Database) -> None:
    """Adds the tables of format 2 to a store of format 1, in one transaction. No event changes."""
    with database.connect() as sql:
        if sql.has_packs():
            return
        size = Log(sql).size()
        entries = list(tournament_entries(sql, 0, size))  # Most are read before the lock is taken.
        with sql.writing(long_job=True):
            if not sql.has_packs():
                entries += tournament_entries(sql, size, Log(sql).size())
                sql.upgrade()
                sql.insert("tournament_hands", entries)


def tournament_entries(sql: Sql, after: int, until: int) -> Iterator[tuple[str, str, int]]:
    """The rows of `tournament_hands`, a table that format 1 lacks, for a range of its log."""
    query = (
        "SELECT $position, state FROM stored_events WHERE originator_version = 0"
        f" AND $position > ? AND $position <= ? ORDER BY $position LIMIT {HANDS_AT_ONCE}"
    )
    while openings := sql.rows(query, after, until):
        for position, state in openings:
            with suppress(DecodeError, TypeError):  # A damaged hand must not hold up the others.
                if (details := details_in(state)).tournament:
                    yield details.site, details.tournament, position
        after = openings[-1][0]


def batches(sql: Sql, until: int) -> Iterator[Batch]:
    """Makes packs of the hands that are rows, and closed by a position. Nothing is written."""
    query = (
        "SELECT $position, originator_id, originator_version FROM stored_events WHERE topic = ?"
        f" AND $position > ? AND $position <= ? ORDER BY $position LIMIT {HANDS_AT_ONCE}"
    )
    after = 0
    while receipts := sql.rows(query, RECEIPT_TOPIC, after, until):
        last = {hand_id: version for _, hand_id, version in receipts}
        rows = (row for row in Log(sql).unpacked_rows_of(*last) if row.version <= last[row.hand])
        packs = [pack_rows(list(own)) for _, own in groupby(rows, attrgetter("hand"))]
        after = receipts[-1][0]
        yield Batch(sorted(filter(None, packs)), packs.count(None), after)


def _replace_rows(sql: Sql, packs: list[PackRow]) -> list[PackRow]:
    """Swaps rows for packs. Returns the packs stored: another run may have stored some first."""
    taken = pack_tables.event_counts(sql, [each.hand for each in packs])
    if packs := [each for each in packs if each.hand not in taken]:
        ends = [(each.hand, each.events) for each in packs]
        sql.rows(
            "DELETE FROM stored_events WHERE $position IN (SELECT own.$position"
            f" FROM ({values_for(ends)}) AS ends JOIN stored_events own"
            " ON originator_id = column1 AND originator_version < column2)",
            *chain.from_iterable(ends),
        )
        pack_tables.add(sql, packs)
    return packs
