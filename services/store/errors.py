"""What can go wrong with a store, in words that say what to do."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from eventsourcing.persistence import PersistenceError

from cardspeak.domain.phrases import Value, say
from cardspeak.formats.records import CardspeakError

_CAUSES = {"locked": "locked", "readonly": "read-only", "full": "full", "malformed": "damaged"}


class StoreError(CardspeakError):
    pass


def store_error(key: str, /, **values: Value) -> StoreError:
    return StoreError(say(f"store.{key}", **values))


@contextmanager
def plain_errors(path: str) -> Iterator[None]:
    try:
        yield
    except (PersistenceError, sqlite3.Error, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        key = next((key for sign, key in _CAUSES.items() if sign in cause), "failed")
        raise store_error(key, path=path, cause=cause) from error
