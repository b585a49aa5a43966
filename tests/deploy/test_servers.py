import subprocess
import sys

import psycopg
import pytest

from local_servers import Proxy, replica_of, running, scratch, servers
from support import ROOT, need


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


def numbers(url):
    with psycopg.connect(url, connect_timeout=2) as connection:
        return [n for (n,) in connection.execute("SELECT n FROM kept ORDER BY n")]


def test_a_promoted_replica_and_a_restored_backup_lack_what_came_later():
    with (
        running(servers.PostgreSQL) as primary,
        replica_of(primary) as replica,
        Proxy(primary.port) as proxy,
    ):
        url = proxy.url(primary.url())
        primary.ask("CREATE TABLE kept AS SELECT 1 AS n")
        backup = primary.back_up(primary.folder.parent / "backup")
        primary.ask("INSERT INTO kept VALUES (2)")
        replica.follow(primary)
        replica.lag()
        primary.ask("INSERT INTO kept VALUES (3)")
        assert numbers(url) == [1, 2, 3]

        primary.suspend()
        with pytest.raises(psycopg.OperationalError, match="timeout"):
            numbers(url)
        replica.promote()
        proxy.point_at(replica.port)
        replica.ask("INSERT INTO kept VALUES (4)")
        assert numbers(url) == [1, 2, 4]

        primary.restore(backup)
        assert numbers(primary.url()) == [1]


def test_the_script_loads_where_there_is_no_pwd_module():
    code = "import runpy, sys; sys.modules['pwd'] = None; runpy.run_path('deploy/servers.py')"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)
