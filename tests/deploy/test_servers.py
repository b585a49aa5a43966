import subprocess
import sys

import psycopg
import pytest

from local_servers import need, scratch, servers
from support import ROOT


def script(*arguments):
    words = [sys.executable, ROOT / "deploy" / "servers.py", *arguments]
    return subprocess.run(words, capture_output=True, text=True)


def test_a_killed_server_comes_back_with_its_address_and_data():
    need(servers.PostgreSQL.missing())
    with scratch() as folder:
        try:
            started = script("start", folder, "postgresql")
            url = started.stdout.strip().removeprefix("export CARDSPEAK_STORE=")
            with psycopg.connect(url) as connection:
                connection.execute("CREATE TABLE kept AS SELECT 7 AS seven")
            assert script("kill", folder, "postgresql").returncode == 0
            with pytest.raises(psycopg.OperationalError):
                psycopg.connect(url)
            assert script("start", folder, "postgresql").stdout == started.stdout
            with psycopg.connect(url) as connection:
                assert connection.execute("SELECT seven FROM kept").fetchall() == [(7,)]
        finally:
            assert script("stop", folder).returncode == 0


def test_each_fresh_database_is_empty_and_needs_the_password(postgresql):
    first, second = postgresql.fresh(), postgresql.fresh()
    with psycopg.connect(first) as connection:
        connection.execute("CREATE TABLE kept (seven int)")
    with psycopg.connect(second) as connection:
        assert connection.execute("SELECT to_regclass('kept')").fetchone() == (None,)
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(first, password="wrong")
