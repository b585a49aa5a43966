"""A store in a file, on the desktops and disks that people have."""

import errno
import os
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import PureWindowsPath

import pytest

import cardspeak
from cardspeak import CardspeakError
from cardspeak.services.evidence.checkpoints import SigningKey
from cardspeak.services.store.sqlite import file_uri
from serving import Server, walked
from support import EXAMPLES, ROOT, run, write_walks


@pytest.fixture
def path(tmp_path):
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as store:
        store.import_hands(EXAMPLES / "clean.phh")
    return tmp_path / "hands.db"


@contextmanager
def without_write_permission(path):
    """Its owner may write again as soon as it is open."""
    path.chmod(0o444)
    with cardspeak.open_store(path) as store:
        assert len(list(store.hands())) == 1
        path.chmod(0o600)
        yield store


def owner_imports(path, count):
    hands = write_walks(path.with_name("more.phhs"), range(count))
    assert run("import", hands, "--store", path).returncode == 0


def test_a_reader_without_write_permission_sees_what_the_owner_imports(path):
    with without_write_permission(path) as reader:
        owner_imports(path, 200)
        assert len(list(reader.hands())) == reader.verify().hands == 201


def test_such_a_reader_follows_a_server_that_comes_and_goes(path):
    with without_write_permission(path) as reader:
        with Server(path.parent) as server:
            walked(server.client())
            assert reader.verify(progress=lambda *_: walked(server.client())).hands == 2
            count = len(list(reader.hands()))
        assert reader.verify().hands == count > 2


def test_a_store_that_changes_under_such_a_reader_is_not_called_damaged(path):
    with without_write_permission(path) as reader:
        with pytest.raises(CardspeakError, match="was written to while it was being read"):
            reader.verify(progress=lambda *_: owner_imports(path, 200))
        assert reader.verify().hands == 201


def test_a_commit_is_flushed_from_the_drive_s_cache(path):
    with cardspeak.open_store(path, write=True) as store:
        assert store.history.database.rows("PRAGMA fullfsync") == [(1,)]
        assert store.history.database.rows("PRAGMA synchronous") == [(2,)]


@pytest.mark.skipif(os.name != "posix", reason="here //tmp/x is /tmp/x, and so stands for a share")
def test_a_unc_path_is_spelled_as_sqlite_takes_it(path):
    uri = file_uri(PureWindowsPath(f"/{path}"))
    with closing(sqlite3.connect(uri, uri=True)) as db:
        assert db.execute("SELECT count(*) FROM hands").fetchall() == [(1,)]
    assert file_uri(PureWindowsPath(r"\\nas\poker\a b.db")) == "file:////nas/poker/a%20b.db"
    assert file_uri(PureWindowsPath(r"C:\poker\a.db")) == "file:///C:/poker/a.db"


def test_a_file_system_without_hard_links_gets_one_key_and_a_token(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    with ThreadPoolExecutor(8) as pool:
        keys = pool.map(SigningKey.load_or_make, [tmp_path / "raced.key"] * 8)
        assert len({key.public for key in keys}) == 1
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as store:
        store.import_hands(EXAMPLES / "clean.phh")
        assert store.tokens.issue_first().exists()
        store.back_up(tmp_path / "backup.db")
        assert store.verify().checkpoint


def test_no_query_needs_a_sqlite_newer_than_3_34():
    newer = re.compile(
        r"\b(RETURNING|MATERIALIZED|DROP COLUMN|(RIGHT|FULL)( OUTER)? JOIN|DISTINCT FROM)\b"
        r"|\) STRICT\b|->>|\b(unixepoch|concat_ws|string_agg|octet_length|unhex)\("
    )
    sources = [each for each in (ROOT / "services").rglob("*.py") if "postgres" not in each.name]
    assert [each.name for each in sources if newer.search(each.read_text("utf-8"))] == []
