"""Copies a snapshot of a store into another. Events keep their bytes, so every proof holds."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cardspeak.services.runtime.private_files import sync_folder
from cardspeak.services.runtime.progress import JobProgress
from cardspeak.services.store import pack_tables, packer
from cardspeak.services.store.address import is_url
from cardspeak.services.store.application import HandHistory, open_database
from cardspeak.services.store.database import DERIVED, FORMAT, Sql, in_pages
from cardspeak.services.store.errors import store_error
from cardspeak.services.store.hash_chain import is_id
from cardspeak.services.store.log import Log

ROWS_AT_ONCE = 5_000

_QUERIES = {
    "stored_events": "SELECT $position, originator_id, originator_version, topic, state"
    " FROM stored_events ORDER BY $position",
    "settings": "SELECT * FROM settings WHERE name != 'secret'",
    "tokens": "SELECT hash, id, role, player, site, label, issued, revoked FROM tokens"
    " ORDER BY rowid",
    **{
        table: f"SELECT * FROM {table}"
        for table in ("packed_hands", "house_rules", "checkpoints", *DERIVED)
    },
}


def copy_store(history: HandHistory, target: str, progress: JobProgress | None) -> None:
    """Copies to an empty database or a new file, and packs the closed hands on the way."""
    (fill if is_url(target) else _to_file)(history, target, progress, pack=True)


def back_up(history: HandHistory, name: str, progress: JobProgress | None) -> None:
    """Copies to a new file in the store's own format, so the release that wrote it can open it."""
    _to_file(history, name, progress, pack=False)


def _to_file(history: HandHistory, name: str, progress: JobProgress | None, *, pack: bool) -> None:
    """Copies to a new SQLite file while writers go on. The file appears only when complete."""
    target = Path(name)
    if is_url(name):
        raise store_error("backup-url")
    if os.path.lexists(target) or Path(f"{target}-wal").exists():
        raise store_error("exists", path=name)
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
        draft = Path(folder) / "store"
        fill(history, str(draft), progress, pack=pack)
        draft.rename(target)
    sync_folder(target.parent)


def fill(history: HandHistory, target: str, progress: JobProgress | None, *, pack: bool) -> None:
    """Copies in one transaction into a new store. A target that holds anything is refused."""
    with history.open_log() as source, source.sql.snapshot():
        secret, stored_format = source.secret(), FORMAT if pack else source.sql.format()
        database = open_database(target, write=True, secret=secret, stored_format=stored_format)
        with closing(database), database.connect() as sql, sql.writing(long_job=True):
            copy = Log(sql)
            if copy.id != source.id or copy.size() or copy.checkpoints_made():
                raise store_error("occupied", path=database.address.shown)
            sql.rows("DELETE FROM settings WHERE name != 'secret'")
            done, size = 0, source.size()
            for events in _copy_tables(source, sql, pack=pack):
                if progress and events:
                    progress(done := done + events, size)


def _copy_tables(source: Log, target: Sql, *, pack: bool) -> Iterator[int]:
    """Yields the number of events in each part that has been copied."""
    for table in source.sql.present(_QUERIES):
        for rows in pages_of(table, source.sql) if table != "stored_events" else ():
            target.insert(table, rows)
            if table == "packed_hands":  # A damaged row may have no count.
                yield sum(events for _, _, events, *_ in rows if isinstance(events, int))
    size = source.size()
    if pack and not source.sql.has_packs():
        for entries in in_pages(packer.tournament_entries(source.sql, 0, size), ROWS_AT_ONCE):
            target.insert("tournament_hands", entries)
    for batch in packer.batches(source.sql, size) if pack else ():
        pack_tables.add(target, batch.packs)
        yield sum(each.events for each in batch.packs)
    for rows in pages_of("stored_events", source.sql):
        left = _not_packed(target, rows) if pack else rows
        target.insert("stored_events", left)
        yield len(left)


def _not_packed(target: Sql, rows: list[Any]) -> list[Any]:
    packed = pack_tables.event_counts(target, list({row[1] for row in rows if is_id(row[1])}))
    return [row for row in rows if row[1] not in packed or row[2] >= packed[row[1]]]


def pages_of(table: str, sql: Sql) -> Iterator[list[Any]]:
    return in_pages(sql.stream(_QUERIES[table]), ROWS_AT_ONCE)
