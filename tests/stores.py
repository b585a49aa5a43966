"""A store's tables, as someone with the database's own tools would reach them."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
import pytest

import cardspeak
from cardspeak.services.store.application import open_database

# For a slow test in which the database plays no part that other tests leave untried.
on_sqlite_alone = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)


def is_postgresql(store):
    return str(store).startswith("postgresql://")


@contextmanager
def connected(store):
    if is_postgresql(store):
        db = psycopg.connect(store, autocommit=True, options="-c search_path=cardspeak")
    else:
        db = sqlite3.connect(store, isolation_level=None)
    with closing(db):
        yield db


def sql(store, statement, *values):
    """Written as for SQLite."""
    if is_postgresql(store):
        statement = statement.replace("rowid", "notification_id").replace("?", "%s")
    with connected(store) as db:
        cursor = db.execute(statement, values or ())
        return cursor.fetchall() if cursor.description else []


@contextmanager
def locked(store):
    with connected(store) as db:
        db.execute(
            "BEGIN; LOCK stored_events IN EXCLUSIVE MODE"
            if is_postgresql(store)
            else "BEGIN IMMEDIATE"
        )
        yield


def of_format_1(store):
    """Makes an empty store with the tables that release 0.2.0 made."""
    open_database(str(store), write=True, stored_format=1).close()
    return store


def load(store, *paths):
    with cardspeak.open_store(store, write=True) as opened:
        return opened.import_hands(*paths)


def events_in(store):
    """Every event, packed or not: its position, hand, version, topic and state."""
    with cardspeak.open_store(store) as opened, opened.history.open_log() as log:
        return log.page(1, log.size(), log.size())


def unpack(store):
    """Makes each packed event a row, as a live hand's are, so that a test can change one."""
    events = events_in(store)
    for table in ("packed_hands", "packed_positions", "packed_parity", "stored_events"):
        sql(store, f"DELETE FROM {table}")
    with (
        closing(open_database(str(store), write=True)) as database,
        database.connect() as db,
        db.writing(),
    ):
        db.insert("stored_events", events)
