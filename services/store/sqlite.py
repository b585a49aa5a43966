"""A store in a SQLite file. A file that is not a store is recognised first, and left untouched."""

import os
import secrets
import sqlite3
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import lru_cache, partial
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path, PurePath
from string import Template
from typing import Any

from eventsourcing.persistence import IntegrityError

from cardspeak.services.store.address import StoreAddress
from cardspeak.services.store.database import (
    ADDED_IN_FORMAT_2,
    FORMAT,
    IS_PACKED,
    LOCK_SECONDS,
    Database,
    Pool,
    Sql,
    values_for,
)
from cardspeak.services.store.errors import DatabaseUnavailable, store_error

APPLICATION_ID = int.from_bytes(b"CSPK")
CONNECTIONS = 16  # At most, for each process.
ROWS_A_STATEMENT = 100
WORTH_A_VACUUM = 0.05  # The share of the file that is free.
CACHE_KIB = 16_384  # Enough that the pages of one commit are written once.

# The library's own table. A store of format 1 has it until `pack` has run to its end.
_EVENTS_OF_FORMAT_1 = """CREATE TABLE stored_events (
    originator_id TEXT, originator_version INTEGER, topic TEXT, state BLOB,
    PRIMARY KEY (originator_id, originator_version))"""
# Each table, and then its indexes.
SCHEMA = {
    # The rowid has a name, since packs leave gaps in it, which a dump would otherwise close up.
    "stored_events": """CREATE TABLE stored_events (
        originator_id TEXT, originator_version INTEGER, topic TEXT, state BLOB,
        notification_id INTEGER PRIMARY KEY, UNIQUE (originator_id, originator_version))""",
    # pack_tables.py describes these three.
    "packed_hands": """CREATE TABLE packed_hands (
        position INTEGER PRIMARY KEY, hand BLOB NOT NULL UNIQUE, events INTEGER NOT NULL,
        run INTEGER NOT NULL, pack BLOB NOT NULL)""",
    "packed_positions": """CREATE TABLE packed_positions (
        position INTEGER PRIMARY KEY, first INTEGER NOT NULL)""",
    "packed_parity": """CREATE TABLE packed_parity (
        stripe INTEGER PRIMARY KEY, parity BLOB NOT NULL)""",
    # Each set of house rules once, under the SHA-256 of its text.
    "house_rules": """CREATE TABLE house_rules (
        id TEXT PRIMARY KEY, content TEXT NOT NULL) WITHOUT ROWID""",
    # The store's secret, how many checkpoints it has signed, followers' positions, and the offsets
    # and refused commands of `consume`.
    "settings": "CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID",
    "checkpoints": "CREATE TABLE checkpoints (number INTEGER PRIMARY KEY, document TEXT NOT NULL)",
    # Each token's hash, role and site. An issuer's hash is its public key.
    "tokens": """CREATE TABLE tokens (
        hash BLOB NOT NULL UNIQUE, id TEXT NOT NULL UNIQUE, role TEXT NOT NULL,
        player TEXT NOT NULL, site TEXT NOT NULL, label TEXT NOT NULL, issued TEXT NOT NULL,
        revoked TEXT)""",
    # The Merkle tree's nodes over 64 events or more.
    "tree": """CREATE TABLE tree (
        level INTEGER, place INTEGER, hash BLOB NOT NULL, PRIMARY KEY (level, place))
        WITHOUT ROWID""",
    # These three are the catalogue.
    "hands": """CREATE TABLE hands (
        position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, hand TEXT NOT NULL,
        source TEXT NOT NULL, site TEXT NOT NULL, table_name TEXT NOT NULL, date TEXT NOT NULL,
        time TEXT NOT NULL, game TEXT NOT NULL, verdict TEXT NOT NULL, status TEXT,
        players TEXT NOT NULL, rules TEXT NOT NULL, lineage TEXT, version_of TEXT,
        conflict INTEGER NOT NULL, live INTEGER NOT NULL, open_disputes INTEGER NOT NULL);
        CREATE INDEX hands_by_hand ON hands (hand);
        CREATE INDEX hands_by_table ON hands (table_name) WHERE table_name != '';
        CREATE INDEX hands_by_date ON hands (date) WHERE date != '';
        CREATE INDEX hands_by_verdict ON hands (verdict);
        CREATE INDEX hands_by_lineage ON hands (lineage) WHERE lineage IS NOT NULL;
        CREATE INDEX hands_in_play ON hands (position) WHERE live;
        CREATE INDEX hands_in_dispute ON hands (position) WHERE open_disputes""",
    "hand_players": """CREATE TABLE hand_players (
        player TEXT, position INTEGER, PRIMARY KEY (player, position)) WITHOUT ROWID""",
    "hand_rules": """CREATE TABLE hand_rules (
        rule TEXT, position INTEGER, PRIMARY KEY (rule, position)) WITHOUT ROWID""",
    # The commands that have been served, for retries.
    "requests": """CREATE TABLE requests (
        key BLOB PRIMARY KEY, digest BLOB NOT NULL, hand_id TEXT NOT NULL,
        first INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID""",
    # Each tournament's streams and hands, by site and number.
    "tournaments": """CREATE TABLE tournaments (
        id TEXT PRIMARY KEY, site TEXT NOT NULL, number TEXT NOT NULL,
        position INTEGER NOT NULL) WITHOUT ROWID;
        CREATE INDEX tournaments_by_number ON tournaments (site, number)""",
    "tournament_hands": """CREATE TABLE tournament_hands (
        site TEXT, number TEXT, position INTEGER, PRIMARY KEY (site, number, position))
        WITHOUT ROWID""",
}
_TRIGGER = f"""CREATE TRIGGER refuse_packed BEFORE INSERT ON stored_events WHEN {IS_PACKED}
    BEGIN SELECT RAISE(ABORT, 'that event is packed'); END"""
_WORDS = {
    "position": "rowid",
    "state": "CAST(state AS BLOB)",  # Even where a damaged row holds another type.
    "pack": "CAST(pack AS BLOB)",
    # A pack's hand, as the other tables spell it. No look-up finds one that is not a blob.
    "hand": "lower(hex(hand)) || CASE typeof(hand) WHEN 'blob' THEN '' ELSE '?' END",
    "among": "IN (SELECT * FROM",  # Then a subquery, and a closing bracket.
    "hash": "substr(CAST(state AS BLOB), -32)",
    "secret": "SELECT CAST(value AS BLOB) FROM settings WHERE name = 'secret'",
    # A partial index serves only a query that spells out its condition.
    "live": "live",
    "disputed": "open_disputes",
}
_EVENTS = "stored_events (rowid, originator_id, originator_version, topic, state)"


class SQLiteSql(Sql):
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._db.execute(_spelled(query), values).fetchall()

    def stream(self, query: str) -> Iterator[Any]:
        return self._db.execute(_spelled(query))

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        # Insert many rows per statement. OR FAIL spares SQLite a statement journal.
        into = f"INSERT OR FAIL INTO {_EVENTS if table == 'stored_events' else table} "
        for start in range(0, len(rows), ROWS_A_STATEMENT):
            some = rows[start : start + ROWS_A_STATEMENT]
            self._db.execute(into + values_for(some), list(chain.from_iterable(some)))

    @contextmanager
    def writing(self, *, long_job: bool = False) -> Iterator[None]:
        try:
            with self._db:
                # Lock at once: a read transaction cannot wait to become a write transaction.
                self._db.execute("BEGIN IMMEDIATE")
                yield
        except sqlite3.IntegrityError as error:
            raise IntegrityError(error) from error

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        self._db.text_factory = partial(str, errors="replace")  # A garbled row must still be named.
        self._db.execute("BEGIN")
        try:
            yield
        finally:
            self._db.text_factory = str
            self._db.rollback()

    def format(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    def upgrade(self) -> None:
        for table in ADDED_IN_FORMAT_2:
            self.remake(table)
        self.rows(_TRIGGER)
        self.rows(f"PRAGMA user_version = {FORMAT}")

    def create(self, secret: bytes, stored_format: int) -> None:
        with self.writing():
            if self.format():  # Another import got here first.
                return
            self.rows(SCHEMA["stored_events"] if stored_format > 1 else _EVENTS_OF_FORMAT_1)
            for table in SCHEMA:
                if table not in ("stored_events", *ADDED_IN_FORMAT_2):
                    self.remake(table)
            self.insert("settings", [("secret", secret), ("checkpoints", 0)])
            self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
            self.rows("PRAGMA user_version = 1")
            if stored_format > 1:
                self.upgrade()

    def name_positions(self) -> None:
        """Moves the rows of format 1's `stored_events`, which are few by now, to format 2's."""
        with self.writing():
            if self._definitions()["stored_events"] == _squeezed(_EVENTS_OF_FORMAT_1):
                self.rows("ALTER TABLE stored_events RENAME TO unnamed")
                self.rows(SCHEMA["stored_events"])
                self.rows(f"INSERT INTO {_EVENTS} SELECT rowid, * FROM unnamed")
                self.rows("DROP TABLE unnamed")
                self.rows(_TRIGGER)

    def vacuum_if_alone(self) -> bool:
        """Returns False if there is space to give back, but another connection has the file."""
        ((free,),), ((size,),) = self.rows("PRAGMA freelist_count"), self.rows("PRAGMA page_count")
        if free < size * WORTH_A_VACUUM:
            return True
        self.rows("PRAGMA busy_timeout = 0")
        self.rows("PRAGMA locking_mode = EXCLUSIVE")
        try:
            self.rows("VACUUM")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            return False
        return True

    def remake(self, table: str) -> None:
        self._db.execute(f"DROP TABLE IF EXISTS {table}")
        for statement in SCHEMA[table].split(";"):
            self._db.execute(statement)

    def first_altered(self) -> str | None:
        due = {name: _squeezed(SCHEMA[name].partition(";")[0]) for name in self.present(SCHEMA)}
        found, earlier = self._definitions(), _squeezed(_EVENTS_OF_FORMAT_1)
        if not self.has_packs() or found.get("stored_events") == earlier:
            due["stored_events"] = earlier
        if self.has_packs():
            due["refuse_packed"] = _squeezed(_spelled(_TRIGGER))
        return min((name for name, _ in due.items() ^ found.items()), default=None)

    def first_fault(self) -> str | None:
        fault: str = self.rows("PRAGMA integrity_check(1)")[0][0]
        return None if fault == "ok" else fault

    def is_reusable(self) -> bool:
        return not self._db.in_transaction

    def interrupt(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # The connection's thread has just closed it.
            self._db.interrupt()

    def close(self) -> None:
        self._db.close()

    def _definitions(self) -> dict[str, str]:
        kept = "type != 'index' AND name NOT LIKE 'sqlite%'"
        rows = self.rows(f"SELECT name, sql FROM sqlite_master WHERE {kept} ORDER BY name, type")
        # A trigger may have a table's name, and must not hide behind it.
        return {
            name: "".join(_squeezed(sql) for _, sql in own)
            for name, own in groupby(rows, itemgetter(0))
        }


class _ReadOnlySql(SQLiteSql):
    """A connection for a user who may not create SQLite's -wal and -shm files.

    While the owner has the store open those files exist, and are used. Otherwise the store is
    read without locks (`immutable`), and what was read counts only if the file did not change.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._open()

    def rows(self, query: str, *values: object) -> list[Any]:
        if self._db.in_transaction:
            return super().rows(query, *values)
        until = time.monotonic() + LOCK_SECONDS
        while True:
            try:
                with self._unchanged():
                    return super().rows(query, *values)
            except DatabaseUnavailable:
                if time.monotonic() > until:
                    raise

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self._unchanged(), super().snapshot():
            yield

    def _open(self) -> None:
        self._version, self._unlocked = self._file_version(), not self._has_wal()
        mode = "mode=ro&immutable=1" if self._unlocked else "mode=ro"
        self._db = _connect(f"{file_uri(self._path)}?{mode}")

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        if self._is_stale():
            self._db.close()
            self._open()
        try:
            yield
        except Exception:  # What looks like damage may be a writer's half-done work.
            if self._was_overwritten() or not (self._unlocked or self._has_wal()):
                raise DatabaseUnavailable("changed") from None
            raise
        if self._was_overwritten():
            raise DatabaseUnavailable("changed")

    def _is_stale(self) -> bool:
        """Whether the owner has come, gone or written since this connection was opened."""
        return self._unlocked == self._has_wal() or self._was_overwritten()

    def _was_overwritten(self) -> bool:
        return self._unlocked and self._file_version() != self._version

    def _file_version(self) -> tuple[int, ...]:
        info = self._path.stat()
        return info.st_ino, info.st_size, info.st_mtime_ns

    def _has_wal(self) -> bool:
        """Whether a write-ahead log is in use. An empty one with no -shm is still being set up."""
        try:
            size = Path(f"{self._path}-wal").stat().st_size
        except FileNotFoundError:
            return False
        return size > 0 or Path(f"{self._path}-shm").exists()


class SQLiteDatabase(Database):
    def __init__(
        self, name: str, *, write: bool, secret: bytes | None = None, stored_format: int = FORMAT
    ) -> None:
        """With `write`, creates the store if there is none."""
        self._path = _checked(name, write)
        self.address, self.read_only = StoreAddress.of_file(name), not _is_writable(self._path)
        if write and self.read_only:
            raise store_error("read-only", path=name)
        with closing((_ReadOnlySql if self.read_only else _for_writing)(self._path)) as sql:
            if write and not sql.format():
                sql.create(secret or secrets.token_bytes(32), stored_format)
            if not 1 <= (found := sql.format()) <= FORMAT:
                cause = "newer" if found else "not-a-store"
                raise store_error(cause, path=name, found=found, known=FORMAT)
        self._pool = Pool(self._new_connection, CONNECTIONS)

    def connect(self) -> AbstractContextManager[Sql]:
        return self._pool.connection()

    def shrink(self) -> bool:
        self._pool.drain()
        with closing(_for_writing(self._path)) as sql:
            sql.name_positions()
            return sql.vacuum_if_alone()

    def use_short_deadlines(self) -> None:
        """Does nothing: SQLite waits only for its lock, and that wait is always short."""

    def close(self) -> None:
        self._pool.close()

    def _new_connection(self) -> Sql:
        if self.read_only:
            return _ReadOnlySql(self._path)
        sql = _for_writing(self._path)
        sql.rows("PRAGMA journal_mode = WAL")
        return sql


@contextmanager
def scratch_database() -> Iterator[Sql]:
    """An empty database. What outgrows its cache goes to a private file, which SQLite removes."""
    with closing(_connect("")) as db:
        db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        db.execute("BEGIN")
        yield SQLiteSql(db)


def file_uri(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, so a UNC path's server becomes part of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _for_writing(path: Path) -> SQLiteSql:
    db = _connect(file_uri(path))
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA fullfsync = ON")  # On macOS, fsync leaves the data in the drive's cache.
    db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    return SQLiteSql(db)


def _connect(uri: str) -> sqlite3.Connection:
    return sqlite3.connect(
        uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False
    )


@lru_cache(maxsize=512)
def _spelled(query: str) -> str:
    return Template(query).substitute(_WORDS)


def _squeezed(definition: str) -> str:
    return "".join(definition.split())


def _checked(name: str, write: bool) -> Path:
    path = Path(name)
    if not path.exists():
        if not write:
            raise store_error("missing", path=name)
        path.touch(0o600)  # It will hold hole cards.
    info = path.stat()
    if not stat.S_ISREG(info.st_mode) or not (_is_ours(path) if info.st_size else write):
        raise store_error("not-a-store", path=name)
    return path.resolve()


def _is_writable(path: Path) -> bool:
    # Check the mode bits too, since `os.access` always lets root write.
    allowed = path.stat().st_mode & 0o222
    return bool(allowed) and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def _is_ours(path: Path) -> bool:
    # Read through SQLite: closing any other handle on the file would drop this process's locks.
    with closing(_connect(f"{file_uri(path.resolve())}?mode=ro&immutable=1")) as db:
        db.execute("PRAGMA writable_schema = ON")  # So that a truncated store is recognised too.
        try:
            return bool(db.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID)
        except sqlite3.DatabaseError:
            return False
