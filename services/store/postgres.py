"""A store in PostgreSQL: the schema `cardspeak` of a database, which many processes may share."""

import os
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from itertools import chain, count
from string import Template
from typing import Any, NamedTuple

import psycopg
from eventsourcing.persistence import IntegrityError, PersistenceError
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Format

from cardspeak.services.store.address import StoreAddress, shown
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
from cardspeak.services.store.log import Log
from cardspeak.services.store.postgres_connection import Connection, Watchdog

NAME = "cardspeak"
CONNECTIONS = 8  # At most, for each process.
COPIED_FROM = 24  # More rows than this use COPY, which is quicker but takes three round trips.
STREAMED_ROWS = 2_000
# A writer that keeps the database waiting for this long, while another wants the lock, has hung.
HUNG_SECONDS, LONG_JOB_HUNG_SECONDS = 5, 60


class Deadlines(NamedTuple):
    """Timeouts in seconds. A long job is many statements, and has no overall deadline."""

    connect: int
    statement: int


FOR_COMMANDS = Deadlines(connect=10, statement=600)
FOR_SERVERS = Deadlines(connect=3, statement=LOCK_SECONDS + 1)

# Each table, and then its indexes. Text sorts by its bytes, as in SQLite. Users' text is varchar.
SCHEMA = {
    # As the library's table, but positions are assigned under the write lock, so have no gaps.
    "stored_events": """CREATE TABLE stored_events (
        notification_id bigint NOT NULL UNIQUE, originator_id text COLLATE "C",
        originator_version bigint, topic text NOT NULL, state bytea NOT NULL,
        PRIMARY KEY (originator_id, originator_version))""",
    "packed_hands": """CREATE TABLE packed_hands (
        position bigint PRIMARY KEY, hand bytea NOT NULL UNIQUE,
        events bigint NOT NULL, run bigint NOT NULL, pack bytea NOT NULL)""",
    "packed_positions": """CREATE TABLE packed_positions (
        position bigint PRIMARY KEY, first bigint NOT NULL)""",
    "packed_parity": """CREATE TABLE packed_parity (
        stripe bigint PRIMARY KEY, parity bytea NOT NULL)""",
    "house_rules": "CREATE TABLE house_rules (id text PRIMARY KEY, content text NOT NULL)",
    "store": "CREATE TABLE store (format bigint PRIMARY KEY, secret bytea NOT NULL)",
    "settings": "CREATE TABLE settings (name varchar PRIMARY KEY, value bigint NOT NULL)",
    "checkpoints": "CREATE TABLE checkpoints (number bigint PRIMARY KEY, document text NOT NULL)",
    "tokens": """CREATE TABLE tokens (
        hash bytea NOT NULL UNIQUE, id text PRIMARY KEY, role text NOT NULL,
        player varchar NOT NULL, site varchar NOT NULL, label varchar NOT NULL,
        issued text NOT NULL, revoked text, rowid bigint GENERATED ALWAYS AS IDENTITY)""",
    "tree": """CREATE TABLE tree (
        level bigint, place bigint, hash bytea NOT NULL, PRIMARY KEY (level, place))""",
    "hands": """CREATE TABLE hands (
        position bigint PRIMARY KEY, id text COLLATE "C" NOT NULL UNIQUE,
        hand varchar COLLATE "C" NOT NULL, source varchar NOT NULL, site varchar NOT NULL,
        table_name varchar COLLATE "C" NOT NULL, date varchar COLLATE "C" NOT NULL,
        time varchar NOT NULL, game varchar NOT NULL, verdict text COLLATE "C" NOT NULL,
        status text, players text NOT NULL, rules text NOT NULL, lineage text COLLATE "C",
        version_of text, conflict bigint NOT NULL, live bigint NOT NULL,
        open_disputes bigint NOT NULL);
        CREATE INDEX hands_by_hand ON hands (hand, position);
        CREATE INDEX hands_by_table ON hands (table_name, position) WHERE table_name != '';
        CREATE INDEX hands_by_date ON hands (date, position) WHERE date != '';
        CREATE INDEX hands_by_verdict ON hands (verdict, position);
        CREATE INDEX hands_by_lineage ON hands (lineage) WHERE lineage IS NOT NULL;
        CREATE INDEX hands_in_play ON hands (position) WHERE live != 0;
        CREATE INDEX hands_in_dispute ON hands (position) WHERE open_disputes != 0""",
    "hand_players": """CREATE TABLE hand_players (
        player varchar COLLATE "C", position bigint, PRIMARY KEY (player, position))""",
    "hand_rules": """CREATE TABLE hand_rules (
        rule text COLLATE "C", position bigint, PRIMARY KEY (rule, position))""",
    "requests": """CREATE TABLE requests (
        key bytea PRIMARY KEY, digest bytea NOT NULL, hand_id text NOT NULL,
        first bigint NOT NULL, last bigint NOT NULL)""",
    "tournaments": """CREATE TABLE tournaments (
        id text COLLATE "C" PRIMARY KEY, site varchar COLLATE "C" NOT NULL,
        number varchar COLLATE "C" NOT NULL, position bigint NOT NULL);
        CREATE INDEX tournaments_by_number ON tournaments (site, number)""",
    "tournament_hands": """CREATE TABLE tournament_hands (
        site varchar COLLATE "C", number varchar COLLATE "C", position bigint,
        PRIMARY KEY (site, number, position))""",
}
_WORDS = {
    "position": "notification_id",
    "state": "state",
    "pack": "pack",
    "hand": "encode(hand, 'hex') COLLATE \"C\"",
    "among": "= ANY (ARRAY",  # Unlike IN, it is never planned as a join that reads a whole index.
    "hash": "substr(state, length(state) - 31)",
    "secret": "SELECT secret FROM store",
    "live": "live != 0",
    "disputed": "open_disputes != 0",
}
_REFUSAL = Template(
    f"BEGIN IF {IS_PACKED} THEN RAISE unique_violation; END IF; RETURN new; END"
).substitute(_WORDS)
_TRIGGER = f"""
    CREATE FUNCTION refuse_packed() RETURNS trigger LANGUAGE plpgsql SET search_path = {NAME}
        AS $${_REFUSAL}$$;
    CREATE TRIGGER refuse_packed BEFORE INSERT ON stored_events
        FOR EACH ROW EXECUTE FUNCTION refuse_packed()"""
# Other roles get the rights on a new table that they have on the table that it is most like.
_GRANTS = """
    SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_class, aclexplode(relacl) WHERE oid = to_regclass(?)"""
_OTHER_SESSIONS = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND pid != pg_backend_pid() AND usename IS NOT NULL"""
_SESSION = f"""
    SET search_path = {NAME};
    SET lock_timeout = '{LOCK_SECONDS}s';
    -- Every query has its index, but a plan kept from when a table was small would pass it by.
    SET enable_seqscan = off;
    SET jit = off;
    -- The server lets go of a client whose machine has vanished, and so of its lock.
    SET tcp_keepalives_idle = 10;
    SET tcp_keepalives_interval = 5;
    SET tcp_keepalives_count = 4;
    -- A command is answered only once it is on disk, whatever the server's default.
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'"""
_CREATION_LOCK, _WRITE_LOCK = int.from_bytes(b"CSPK"), int.from_bytes(b"CSPW")
_LONG_JOB = f"{NAME} long job"
# Writers take turns by an advisory lock, which unlike a lock on the table lets vacuum run. Release
# 0.2.0 locks the table instead, so the weak table lock keeps its writers and these apart too.
_LOCK = f"""
    SELECT pg_advisory_xact_lock({_WRITE_LOCK});
    LOCK TABLE stored_events IN ROW EXCLUSIVE MODE"""
_BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED"
_WRITE = f"{_BEGIN}; SET LOCAL idle_in_transaction_session_timeout = '{2 * HUNG_SECONDS}s'; {_LOCK}"
_WRITE_AT_LENGTH = f"""{_BEGIN};
    SET LOCAL idle_in_transaction_session_timeout = 0;
    SET LOCAL application_name = '{_LONG_JOB}'; {_LOCK}"""
# Ends a hung writer's session. No server timeout covers a client that stops in mid-statement.
_END_HUNG_WRITER = f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND (classid, objid, objsubid) = (0, {_WRITE_LOCK}, 1) AND granted
        AND datname = current_database() AND wait_event_type = 'Client'
        AND clock_timestamp() - state_change > interval '1 second' * CASE application_name
            WHEN '{_LONG_JOB}' THEN {LONG_JOB_HUNG_SECONDS} ELSE {HUNG_SECONDS} END"""
_PLAIN_TABLES = f"""
    SELECT relname::text, relkind = 'r' AND relpersistence = 'p' AND NOT relrowsecurity
        AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid)
        AND NOT EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhparent, inhrelid))
        AND EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'),
        ARRAY(SELECT attname || ' ' || atttypid::regtype FROM pg_attribute
            WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
        ARRAY(SELECT tgenabled::text || prosrc FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid
            WHERE tgrelid = c.oid)
    FROM pg_class c WHERE relnamespace = to_regnamespace('{NAME}') AND relkind NOT IN ('i', 'S')"""
# Without these, a call to a server that has vanished would wait for hours.
_DEFAULTS = {"keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
_cursors = count()


class PostgresSql(Sql):
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def rows(self, query: str, *values: object) -> list[Any]:
        return self._connection.rows(_spelled(query), _escaped(values))

    def stream(self, query: str) -> Iterator[Any]:
        name = f"stream_{next(_cursors)}"  # The cursor is dropped when its transaction ends.
        self._connection.run(f"DECLARE {name} CURSOR FOR {_spelled(query)}")
        while rows := self._connection.rows(f"FETCH {STREAMED_ROWS} {name}", prepare=False):
            yield from rows
        self._connection.run(f"CLOSE {name}")

    def insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        columns = {name: kind for name, kind in _columns(table) if name != "rowid"}
        into = f"{table} ({', '.join(columns)})"
        if len(rows) > COPIED_FROM:
            with self._connection.copy(f"COPY {into} FROM STDIN (FORMAT BINARY)") as copy:
                copy.set_types(list(columns.values()))
                for row in map(_escaped, rows) if "varchar" in columns.values() else rows:
                    copy.write_row(row)
        elif rows:
            self.rows(f"INSERT INTO {into} {values_for(rows)}", *chain.from_iterable(rows))

    @contextmanager
    def writing(self, *, long_job: bool = False) -> Iterator[None]:
        begin = _WRITE_AT_LENGTH if long_job else _WRITE
        with self._transaction():
            try:
                self._connection.run(begin)
            except psycopg.errors.LockNotAvailable:
                self._connection.roll_back()
                if not self._end_hung_writer():
                    raise
                self._connection.run(begin)
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self._transaction():
            self._connection.run("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield

    def create(self, secret: bytes, stored_format: int) -> None:
        if (encoding := self.one("SELECT current_setting('server_encoding')")) != "UTF8":
            raise store_error("encoding", encoding=encoding)
        # Lock before the transaction begins, so that it sees what another process has created.
        self.rows("SELECT pg_advisory_lock(?)", _CREATION_LOCK)
        with self._transaction():
            self._connection.run("BEGIN")
            if _format(self) is not None:
                return
            if not self.one(f"SELECT to_regnamespace('{NAME}') IS NOT NULL"):
                self._connection.run(f"CREATE SCHEMA {NAME}")
            first = (SCHEMA[table] for table in SCHEMA if table not in ADDED_IN_FORMAT_2)
            self._connection.run(";".join(first))
            self.insert("store", [(1, secret)])
            self.insert("settings", [("checkpoints", 0)])
            if stored_format > 1:
                self.upgrade()

    def format(self) -> int:
        return int(self.one("SELECT max(format) FROM store") or 0)

    def upgrade(self) -> None:
        for table in ADDED_IN_FORMAT_2:
            self._connection.run(SCHEMA[table])
            like = "stored_events" if table == "packed_hands" else "hands"
            for right, role in self.rows(_GRANTS, like):
                self._connection.run(f"GRANT {right} ON {table} TO {role}")
        self._connection.run(f"{_TRIGGER}; UPDATE store SET format = {FORMAT}")

    def remake(self, table: str) -> None:
        """A sound table is only emptied, so that it keeps its grants."""
        if self._is_sound().get(table):
            self._connection.run(f"TRUNCATE {table}")
        else:
            self._connection.run(f"DROP TABLE IF EXISTS {table}; {SCHEMA[table]}")

    def first_altered(self) -> str | None:
        found = dict.fromkeys(self.present(SCHEMA), False) | self._is_sound()
        return min((name for name, sound in found.items() if not sound), default=None)

    def is_reusable(self) -> bool:
        return self._connection.is_reusable()

    def interrupt(self) -> None:
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()

    def _end_hung_writer(self) -> bool:
        with suppress(psycopg.errors.InsufficientPrivilege):
            return any(ended for (ended,) in self.rows(_END_HUNG_WRITER))
        return False

    def _is_sound(self) -> dict[str, bool]:
        tables = self.present(SCHEMA)
        due = {"stored_events": [f"O{_REFUSAL}"]} if self.has_packs() else {}  # O is for enabled.
        return {
            name: plain
            and name in tables
            and triggers == due.get(name, [])
            and [each.replace("character varying", "varchar") for each in columns]
            == list(map(" ".join, _columns(name)))
            for name, plain, columns, triggers in self.rows(_PLAIN_TABLES)
        }

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._connection.roll_back()
            raise
        self._connection.commit()


class PostgresDatabase(Database):
    def __init__(
        self, url: str, *, write: bool, secret: bytes | None = None, stored_format: int = FORMAT
    ) -> None:
        """With `write`, creates the store if there is none. The database must already exist."""
        self._settings, self._deadlines = _settings(url, write), FOR_COMMANDS
        self._watchdog, self._log_id = Watchdog(), ""
        self._pool = Pool(self._new_connection, CONNECTIONS)
        try:
            self._open(url, write, secret or secrets.token_bytes(32), stored_format)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def connect(self) -> Iterator[Sql]:
        with _library_errors(), self._pool.connection() as sql:
            yield sql

    def shrink(self) -> bool:
        """Only a full vacuum shrinks the table, and it keeps everyone else waiting."""
        with self.connect() as sql:
            self._pool.drain()
            sql.rows("VACUUM stored_events")
            if is_alone := not sql.one(_OTHER_SESSIONS):
                sql.rows("VACUUM FULL stored_events")
        return is_alone

    def use_short_deadlines(self) -> None:
        self._deadlines = FOR_SERVERS
        self._pool.drain()

    def close(self) -> None:
        self._pool.close()
        self._watchdog.stop()

    def _open(self, url: str, write: bool, secret: bytes, stored_format: int) -> None:
        with _library_errors(), closing(self._new_connection()) as sql:
            if write and _format(sql) is None:
                sql.create(secret, stored_format)
            if (found := _format(sql)) not in range(1, FORMAT + 1):
                cause = "missing" if found is None else "newer" if found else "not-a-store"
                raise store_error(cause, path=shown(url), found=found or 0, known=FORMAT)
            self._log_id = Log(sql).id
            self.address = StoreAddress.of_server(url, self._log_id)
            self.read_only = not sql.one(
                "SELECT has_table_privilege('checkpoints', 'INSERT')"
                " AND current_setting('transaction_read_only') = 'off'"
            )
        if write and self.read_only:
            raise store_error("read-only", path=shown(url))

    def _new_connection(self) -> PostgresSql:
        connect, statement = self._deadlines
        timeout = {"connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", connect)}
        connection = Connection(timeout | self._settings, self._watchdog, connect)
        try:
            # The server too gives up on a statement that nobody waits for any more.
            connection.run(f"{_SESSION}; SET statement_timeout = '{statement}s'")
            connection.adapters.register_loader("varchar", _Unescaped)
            sql = PostgresSql(connection)
            # Cached values, such as the secret, are valid only for the store first opened.
            if self._log_id and Log(sql).id != self._log_id:
                raise DatabaseUnavailable("away", "it now holds another store")
        except BaseException:
            connection.close()
            raise
        connection.seconds = statement
        return sql


def _settings(url: str, write: bool) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        raise store_error("url") from None  # The driver's message would quote the URL.
    usual = {**_DEFAULTS, "fallback_application_name": NAME}
    if write:  # libpq then refuses a read-only node, and tries the URL's next host.
        usual["target_session_attrs"] = os.environ.get("PGTARGETSESSIONATTRS", "read-write")
    return {**usual, **given, "client_encoding": "UTF8", "autocommit": True}


@contextmanager
def _library_errors() -> Iterator[None]:
    try:
        yield
    except psycopg.IntegrityError as error:
        raise IntegrityError(str(error)) from error
    except psycopg.Error as error:
        raise PersistenceError(str(error)) from error


def _format(sql: Sql) -> int | None:
    """The stored format, None if the schema has no tables, or 0 if they are not a store's."""
    query = f"SELECT tablename::text FROM pg_tables WHERE schemaname = '{NAME}'"
    if not (tables := {name for (name,) in sql.rows(query)}):
        return None
    ours = {"store", "stored_events"} <= tables
    return sql.format() if ours else 0


@lru_cache(maxsize=512)
def _spelled(query: str) -> str:
    return Template(query).substitute(_WORDS).replace("?", "%s")


@lru_cache
def _columns(table: str) -> list[tuple[str, str]]:
    return re.findall(r"(\w+) (bigint|bytea|text|varchar)\b", SCHEMA[table])


def _escaped(values: Sequence[object]) -> list[object]:
    """Escapes NUL, which a name may hold but PostgreSQL's text cannot. Sort order is kept."""
    return [
        each.replace("\1", "\1\2").replace("\0", "\1\1") if type(each) is str else each
        for each in values
    ]


class _Unescaped(Loader):
    format = Format.BINARY

    def load(self, data: Buffer) -> str:
        text = str(data, "utf-8")
        return re.sub("\1(.)", lambda pair: chr(ord(pair[1]) - 1), text) if "\1" in text else text
