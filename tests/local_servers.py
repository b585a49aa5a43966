"""A real PostgreSQL and a real Kafka broker, from deploy/servers.py, for the tests that ask.

`postgresql.fresh()` is the URL of a new, empty database, and `kafka.address()` is the broker's.
A test that kills a server starts it again before it ends.
"""

import os
import runpy
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

servers = SimpleNamespace(**runpy.run_path(Path(__file__).parent.parent / "deploy" / "servers.py"))


def need(missing):
    """Skip for what the machine lacks. CI sets CARDSPEAK_SKIP_NOTHING, so that it fails there."""
    if missing:
        (pytest.fail if "CARDSPEAK_SKIP_NOTHING" in os.environ else pytest.skip)(missing)


@contextmanager
def running(kind, **options):
    need(kind.missing())
    # Not under pytest's own folder, which no other user can enter: see PostgreSQL._account.
    with tempfile.TemporaryDirectory(prefix="cardspeak-") as folder:
        Path(folder).chmod(0o711)
        server = kind(folder, **options)
        try:
            server.start()
            yield server
        finally:
            server.kill() if kind is servers.Kafka else server.stop()


@pytest.fixture(scope="session")
def postgresql():
    with running(servers.PostgreSQL) as server:
        yield server


@pytest.fixture(scope="session")
def kafka():
    with running(servers.Kafka) as server:
        yield server
