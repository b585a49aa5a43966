"""The SQLite file. It is checked before SQLite may touch it, so a wrong one is left as it was."""

import os
import secrets
import sqlite3
import stat
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from cardspeak.services.store import catalogue, requests
from cardspeak.services.store.errors import store_error

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"CSPK")
LOCK_SECONDS = 5

TREE = """CREATE TABLE tree (
    level INTEGER, place INTEGER, hash BLOB NOT NULL, PRIMARY KEY (level, place)) WITHOUT ROWID"""
_TABLES = (
    # The library's own table, made here so that a store comes into being in one transaction.
    """CREATE TABLE stored_events (
        originator_id TEXT, originator_version INTEGER, topic TEXT, state BLOB,
        PRIMARY KEY (originator_id, originator_version))""",
    "CREATE TABLE house_rules (id TEXT PRIMARY KEY, content TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID",
    "CREATE TABLE checkpoints (number INTEGER PRIMARY KEY, document TEXT NOT NULL)",
    """CREATE TABLE tokens (
        hash BLOB NOT NULL UNIQUE, id TEXT NOT NULL UNIQUE, role TEXT NOT NULL,
        player TEXT NOT NULL, site TEXT NOT NULL, label TEXT NOT NULL, issued TEXT NOT NULL,
        revoked TEXT)""",
)
SCHEMA = (*_TABLES, TREE, *catalogue.SCHEMA, *requests.SCHEMA)


def prepare(name: str, *, write: bool) -> str:
    """The URI to open the store by. For writing, one is made where there is none."""
    if "://" in name:
        raise store_error("url", scheme=name.partition("://")[0])
    path = Path(name)
    if not path.exists():
        if not write:
            raise store_error("missing", path=name)
        path.touch(0o600)  # It will hold hole cards.
    info = path.stat()
    if not stat.S_ISREG(info.st_mode) or not (_is_ours(path) if info.st_size else write):
        raise store_error("not-a-store", path=name)

    uri = path.resolve().as_uri()
    # The mode counts even for root, whom the system would let write.
    if not (info.st_mode & 0o222 and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        if write:
            raise store_error("read-only", path=name)
        # With no write-ahead log to read, SQLite need not make any file beside it.
        uri += "?mode=ro" if Path(f"{path.resolve()}-wal").exists() else "?mode=ro&immutable=1"
    with closing(sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None)) as db:
        if write and not _format(db):
            _create(db)
        found = _format(db)
    if found != FORMAT:
        raise store_error("newer" if found else "not-a-store", path=name, found=found, known=FORMAT)
    return uri


def back_up(uri: str, target: Path) -> None:
    """A copy of one moment, while writers go on. It appears whole, and never over another file."""
    if os.path.lexists(target) or Path(f"{target}-wal").exists():
        raise store_error("exists", path=str(target))
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
        draft = Path(folder) / "store"
        draft.touch(0o600)
        with (
            closing(sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS)) as db,
            closing(sqlite3.connect(draft)) as copy,
        ):
            db.backup(copy)
        draft.rename(target)


def _is_ours(path: Path) -> bool:
    # Through SQLite, since closing any other handle on the file would drop this process's locks.
    uri = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    with closing(sqlite3.connect(uri, uri=True)) as db:
        db.execute("PRAGMA writable_schema = ON")  # The header alone: a cut file is still ours.
        try:
            return bool(db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
        except sqlite3.DatabaseError:
            return False


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _create(db: sqlite3.Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    if not _format(db):  # Another import may have got here first.
        for statement in SCHEMA:
            db.execute(statement)
        db.execute("INSERT INTO settings VALUES ('secret', ?)", (secrets.token_bytes(32),))
        db.execute("INSERT INTO settings VALUES ('checkpoints', 0)")
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {FORMAT}")
    db.execute("COMMIT")
