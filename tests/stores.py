"""A store's tables, as someone with the database's own tools would reach them."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg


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
