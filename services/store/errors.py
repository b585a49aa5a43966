"""The store's exceptions, and the translation of database errors into them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from eventsourcing.domain import EventSourcingError
from eventsourcing.persistence import OperationalError, PersistenceError
from google.protobuf.message import DecodeError

from cardspeak.domain.phrases import Value, say
from cardspeak.formats.input.records import CardspeakError

SQLiteError = sqlite3.DatabaseError
_SIGNS_OF_DAMAGE = (
    DecodeError,
    EventSourcingError,
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    ValueError,
)
_SIGNS = {"locked": "locked", "readonly": "read-only", "full": "full", "malformed": "damaged"}
# Wording keys by PostgreSQL's error code. No code means that the server was not reached.
_SQLSTATES: dict[str | None, str] = {
    None: "away",
    **dict.fromkeys(("57P01", "57P02", "57P03", "53300", "57014", "25P03"), "away"),
    **dict.fromkeys(("XX001", "XX002"), "damaged"),
    "55P03": "locked",
    "25006": "read-only",
    "53100": "full",
}
_MACHINE_ERRORS = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_NOMEM,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_CANTOPEN,
)
_BAD_VALUE = ("22", "54")  # The classes "data exception" and "program limit exceeded".


class StoreError(CardspeakError):
    """Any trouble with a store. The subclasses are the kinds that callers treat differently."""


class TransientStoreError(StoreError):
    """Trouble that may pass by itself, such as a lock or a full disk, so a worker tries again."""


class StoreAway(TransientStoreError):
    """The database cannot be reached."""


class StoreLocked(TransientStoreError):
    """Another program has held the write lock for too long."""


class Unstorable(StoreError):
    """PostgreSQL refuses a value that was to be stored, so trying again cannot help."""


class DamagedStore(StoreError):
    """The database's own files are corrupt."""


class DamagedHand(StoreError):
    """One hand's events cannot be read. Other hands may be sound."""

    @property
    def hand_id(self) -> str:
        return str(self.says.values["hand"])


class DamagedPack(DamagedHand):
    """A packed hand cannot be opened, or does not match its check."""

    position = 0  # Of its first event.

    @classmethod
    def at(cls, position: int, hand_id: str) -> "DamagedPack":
        cause = say("store.bad-pack", position=position)
        error = cls(say("store.bad-hand", hand=hand_id[:32], cause=cause))
        error.position = position
        return error


_CLASSES: dict[str, type[StoreError]] = {
    "away": StoreAway,
    "locked": StoreLocked,
    "full": TransientStoreError,
    "damaged": DamagedStore,
    "bad-hand": DamagedHand,
}


class DatabaseUnavailable(OperationalError):
    """The database cannot be used just now. `plain_errors` makes it a store error."""

    def __init__(self, key: str, cause: str = "") -> None:
        super().__init__(cause)
        self.key = key


def store_error(key: str, /, **values: Value) -> StoreError:
    return _CLASSES.get(key, StoreError)(say(f"store.{key}", **values))


@contextmanager
def plain_errors(path: str) -> Iterator[None]:
    try:
        yield
    except (PersistenceError, sqlite3.Error, OSError) as error:
        # Keep only the first line, as PostgreSQL's later lines may quote a row.
        cause = (getattr(error, "strerror", None) or str(error)).partition("\n")[0].rstrip(".")
        if isinstance(error, DatabaseUnavailable):
            key = error.key
        elif hasattr(error.__cause__, "sqlstate"):
            key = _SQLSTATES.get(getattr(error.__cause__, "sqlstate", None), "failed")
        elif sqlite3.SQLITE_IOERR_SHMSIZE in map(_code_of, (error, error.__cause__)):
            key = "full"  # Even a reader needs room for the write-ahead log's index.
        else:
            key = next((key for sign, key in _SIGNS.items() if sign in cause), "failed")
        failure = store_error(key, path=path, cause=cause)
        sqlstate = getattr(error.__cause__, "sqlstate", None) or ""
        raise Unstorable(failure.says) if sqlstate.startswith(_BAD_VALUE) else failure from error


@contextmanager
def undamaged(hand_id: str) -> Iterator[None]:
    """Turns a failure to decode, replay or rule on a stored hand into `DamagedHand`."""
    try:
        yield
    except PersistenceError:  # A database failure, not damage, though also an EventSourcingError.
        raise
    except DamagedHand:
        raise
    except _SIGNS_OF_DAMAGE as error:
        raise store_error("bad-hand", hand=hand_id, cause=str(error)) from error


def is_machine_trouble(error: SQLiteError) -> bool:
    """Whether the error, such as a full disk, says nothing against the store's contents."""
    return _code_of(error) & 0xFF in _MACHINE_ERRORS


def _code_of(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0)
