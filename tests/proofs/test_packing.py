"""Stored format 2: packing changes no event, and a damaged pack harms no other hand."""

import os
import random
import shutil
import sqlite3
from contextlib import closing, suppress
from importlib.resources import files
from itertools import count
from pathlib import Path

import pytest

import cardspeak
from builders.site_hands import pokerstars, written
from cardspeak import CardspeakError
from cardspeak.services.evidence.errors import Unproven
from cardspeak.services.evidence.exhibit import verify_evidence
from cardspeak.services.store import copying, importer, pack_tables, packer
from cardspeak.services.store.application import open_database
from cardspeak.services.store.catalogue import Filter
from cardspeak.services.store.encoded import hashes_of
from cardspeak.services.store.pack import unpack
from cardspeak.services.store.ranges import read_range
from cardspeak.services.store.sqlite import SQLiteSql
from cardspeak.v1 import poker_pb2 as poker
from proofs import outsider
from serving import Server, dealt, fails, walked
from stores import events_in, is_postgresql, of_format_1, sql
from support import EXAMPLES, call, json_lines, write_walks

FORMAT_1 = Path(__file__).with_name("format-1")
KEPT = FORMAT_1 / "checkpoint.json"
DICTIONARY = (files("cardspeak.services.store") / "format-2.dictionary").read_bytes()


def format_of(store):
    return sql(store, "SELECT format FROM store" if is_postgresql(store) else "PRAGMA user_version")


def packed(store):
    (counts,) = json_lines(call("pack", "--store", store, "--json"))
    return counts["hands"], counts["left"]


@pytest.fixture
def old_file(tmp_path):
    return Path(shutil.copy(FORMAT_1 / "store.sqlite", tmp_path))


@pytest.fixture
def old(old_file, new_store):
    """The frozen store of format 1. In PostgreSQL it is a copy of its rows."""
    if not is_postgresql(store := new_store(old_file.parent)):
        return old_file
    with cardspeak.open_store(old_file) as source:
        copying.fill(source.history, store, None, pack=False)
    return store


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Imported hands, then live ones that were played at once, all packed, and a later dispute."""
    folder = tmp_path_factory.mktemp("packed")
    (folder / "a.txt").write_text(written(pokerstars))
    call(
        "import",
        folder / "a.txt",
        write_walks(folder / "b", range(12)),
        "--store",
        folder / "hands.db",
    )
    with Server(folder) as server:
        client = server.client()
        hands, seen = [dealt(client) for _ in range(3)], {}
        for fact in (poker.Fold(seat=2), poker.Fold(seat=0)):
            for hand in hands:
                hand.record(fact)
        for hand in hands[:2]:
            hand.close(poker.Payout(seat=1, amount=10))
        for when in ("before", "after"):
            events = client.subscribe(after=0, tournaments=True)
            size = len(events_in(server.store))
            seen[when] = [next(events) for _ in range(size)], events_in(server.store)
            seen[f"pack {when}"] = packed(server.store)
        client.open_dispute(hands[0].id, "Bo won that")
        with fails("FAILED_PRECONDITION"):
            hands[1].record(poker.Fold(seat=1))
        hands[2].close(poker.Payout(seat=1, amount=10))
        walked(client)
    seen["pack later"] = packed(server.store)
    call("checkpoint", "--store", server.store, "--out", folder / "kept.json")
    return folder, seen


@pytest.fixture
def file(original, tmp_path):
    for name in ("hands.db", "hands.db.key", "kept.json"):
        shutil.copy(original[0] / name, tmp_path)
    return tmp_path / "hands.db"


@pytest.fixture
def db(file, new_store):
    if (store := new_store(file.parent)) != file:
        with cardspeak.open_store(file) as source:
            source.copy_to(store).close()
    return store


def test_an_old_store_is_packed_in_place_and_no_event_changes(old):
    before = events_in(old)
    with cardspeak.open_store(old) as reader:  # It was opened as format 1, and stays open.
        ids = [listing.id for listing in reader.hands()]
        hands, sound = reader.history.events_of_each(ids), reader.verify(against=KEPT)
        evidence = reader.evidence(ids[0], reader="auditor")
        assert (packed(old), format_of(old)) == ((17, 0), [(2,)])
        assert (reader.history.events_of_each(ids), events_in(old)) == (hands, before)
        assert reader.verify(against=KEPT) == sound
        assert reader.evidence(ids[0], reader="auditor") == evidence
    assert packed(old) == (0, 0)
    assert call("rebuild", "--store", old).returncode == 0


def test_an_old_store_keeps_its_format_until_it_is_packed_or_copied(old_file, tmp_path):
    backup, copy = tmp_path / "backup.db", tmp_path / "copy.db"
    (tmp_path / "a.txt").write_text(written(pokerstars))  # It is in a tournament.
    call("import", EXAMPLES, tmp_path / "a.txt", "--store", old_file)
    old_file.chmod(0o444)
    assert "read-only" in call("pack", "--store", old_file).stderr
    assert call("backup", "--store", old_file, "--out", backup).returncode == 0
    assert call("copy", "--store", old_file, "--to", copy).returncode == 0
    assert [format_of(each) for each in (backup, copy)] == [[(1,)], [(2,)]]
    assert sql(copy, "SELECT count(*) FROM packed_hands") == [(22,)]
    assert events_in(old_file) == events_in(backup) == events_in(copy)
    size = backup.stat().st_size
    assert packed(backup) == (22, 0) and backup.stat().st_size < size
    assert call("verify", "--store", backup, "--against", KEPT).returncode == 0


@pytest.mark.parametrize("words", [("copy", "--to"), ("backup", "--out")])
def test_a_new_file_s_name_is_synced(old_file, tmp_path, monkeypatch, words):
    target, synced = tmp_path / "copy.db", []
    monkeypatch.setattr(os, "fsync", lambda fd: synced.append((os.fstat(fd), target.exists())))
    assert call(*words, target, "--store", old_file).returncode == 0
    assert any(os.path.samestat(stat, tmp_path.stat()) and named for stat, named in synced)


def test_packing_that_stops_at_any_statement_loses_nothing(tmp_path, monkeypatch):
    """`benchmarks/store.py` does the same with SIGKILL."""
    start = of_format_1(tmp_path / "start.db")
    call("import", write_walks(tmp_path / "a", range(3)), "--store", start)
    before, true_rows = events_in(start), SQLiteSql.rows
    monkeypatch.setattr(packer, "HANDS_AT_ONCE", 2)
    for stop in count():
        path, changes = shutil.copy(start, tmp_path / f"{stop}.db"), count()

        def rows(self, query, *values, changes=changes, stop=stop):
            if not query.startswith(("SELECT", "PRAGMA")) and next(changes) == stop:
                raise KeyboardInterrupt
            return true_rows(self, query, *values)

        with cardspeak.open_store(path, write=True) as store, monkeypatch.context() as patch:
            patch.setattr(SQLiteSql, "rows", rows)
            with suppress(KeyboardInterrupt):
                store.pack()
                break
        with cardspeak.open_store(path, write=True) as store:
            assert (events_in(path), store.verify().hands) == (before, 3)
            store.pack()
            assert (events_in(path), store.verify().hands) == (before, 3)
        assert sql(path, "SELECT count(*) FROM stored_events") == [(0,)]
    assert stop >= 10


def test_a_damaged_hand_is_left_as_its_rows(old):
    sql(old, "UPDATE stored_events SET topic = 'cardspeak.v1.Muck' WHERE rowid = 3")
    before, done = events_in(old), call("pack", "--store", old)
    assert (done.returncode, events_in(old)) == (2, before) and "Hands: 16." in done.stdout
    assert json_lines(call("verify", "--store", old, "--json"))[0]["position"] == 3


def test_live_hands_are_packed_while_the_service_runs(original, db, tmp_path):
    seen = original[1]
    assert seen["before"] == seen["after"]
    assert [seen[f"pack {when}"] for when in ("before", "after", "later")] == [
        (2, 0),
        (0, 0),
        (2, 0),
    ]
    rows = [topic for (topic,) in sql(db, "SELECT topic FROM stored_events")]
    of_hands = [topic for topic in rows if not topic.startswith("cardspeak.v1.Tournament")]
    assert of_hands == ["cardspeak.v1.DisputeOpened"]  # Only hands are packed.
    assert sql(db, "SELECT count(*) FROM packed_hands WHERE run < events") == [(3,)]
    with cardspeak.open_store(db) as store:
        assert store.verify(against=tmp_path / "kept.json").hands == store.rebuild().hands == 17
        assert store.verify().hands == 17


def test_any_range_of_the_log_is_read_alike(db):
    with cardspeak.open_store(db) as store:
        history, events = store.history, events_in(db)
        for start in range(len(events) - 50, len(events) + 2):
            page = history.notification_log.select(start, 3)
            assert [each.state for each in page] == [row.state for row in events[start - 1 :][:3]]
        some = {row.position: row.state[-32:] for row in events[::7]}
        assert history.hashes_at([*some, len(events) + 1]) == some
        ranges = [range(start, start + 25) for start in range(1, len(events) + 1, 25)]
        read = [hand for each in ranges for hand in read_range(history, Filter(), each)]
        assert [hand.facts for hand in read] == [history.facts_of(h.id) for h in store.hands()]


@pytest.mark.parametrize("is_live", [False, True])
def test_a_damaged_pack_is_named_and_harms_no_other_hand(db, is_live):
    before = events_in(db)
    with cardspeak.open_store(db) as store:
        ids = [listing.id for listing in store.hands()]
        damaged = ids.pop(14 if is_live else 5)
        ((position,),) = sql(db, "SELECT position FROM hands WHERE id = ?", damaged)
        sql(db, "UPDATE packed_hands SET pack = ? WHERE position = ?", b"\xff\0", position)
        (found,) = json_lines(call("verify", "--store", db, "--json"))
        assert (found["verified"], found["position"], found["hand"]) == (False, position, damaged)
        with pytest.raises(CardspeakError, match=f"{damaged} is damaged.*position {position}"):
            store.replay(damaged)
        assert [verify_evidence(store.evidence(each)).hand for each in ids] == ids
    assert events_in(db) == before
    assert call("import", EXAMPLES, "--store", db).returncode == 0
    assert call("rebuild", "--store", db).returncode == 2


@pytest.mark.parametrize(
    "table", ["packed_hands", "packed_positions", "packed_parity", "tournament_hands"]
)
def test_any_single_change_is_caught(file, tmp_path, table):
    chance = random.Random(table)
    for trial in range(60 if table == "packed_hands" else 5):
        path = shutil.copy(file, tmp_path / f"{trial}.db")
        names = [row[1] for row in sql(path, f"PRAGMA table_info({table})")]
        row, column = chance.choice(sql(path, f"SELECT * FROM {table}")), chance.choice(names)
        value = row[names.index(column)]
        if isinstance(value, bytes):
            at = chance.randrange(len(value))
            value = value[:at] + bytes([value[at] ^ 1 << chance.randrange(8)]) + value[at + 1 :]
        else:
            value = value + chance.choice([-1, 1]) if isinstance(value, int) else "x"
        change = (
            f"UPDATE OR REPLACE {table} SET {column} = ?" if trial % 5 else f"DELETE FROM {table}"
        )
        sql(path, f"{change} WHERE {names[0]} = ?", *[value] * bool(trial % 5), row[0])
        with cardspeak.open_store(path) as store, pytest.raises(Unproven):
            store.verify()


def test_a_pack_that_is_forged_with_its_check_is_found_by_the_checkpoint(file):
    with closing(open_database(str(file), write=True)) as database, database.connect() as db:
        row = next(pack_tables.pages(db))[3]
    hand = unpack(row)
    stamp = hand.stamp[:-1] + b"\x04"
    hashes = hashes_of(hand.id, hand.events, stamp, hand.salts)
    forged = hand._replace(stamp=stamp, hashes=hashes).rows()
    sql(
        file,
        "UPDATE packed_hands SET pack = ? WHERE position = ?",
        packer.pack_rows(forged).pack,
        row.position,
    )
    (found,) = json_lines(call("verify", "--store", file, "--json"))
    assert row.position - 64 < found["position"] <= row.position and "signed" in found["cause"]


def test_no_row_can_take_a_packed_event_s_place(db):
    """As a process of release 0.2.0 would try, which sees no packs."""
    events = events_in(db)
    insert = "INSERT INTO stored_events (rowid, originator_id, originator_version, topic, state)"
    scattered = sql(db, "SELECT min(position) FROM packed_positions")[0][0]
    for place in ((2, "new", 0), (scattered, "new", 0), (len(events) + 1, events[0].hand, 3)):
        with pytest.raises(Exception, match=r"packed|unique_violation"):
            sql(db, f"{insert} VALUES (?, ?, ?, 'topic', ?)", *place, b"state")


def test_a_dump_of_a_packed_file_keeps_its_positions(old_file, tmp_path):
    packed(old_file)
    with closing(sqlite3.connect(old_file)) as db, closing(sqlite3.connect(tmp_path / "b")) as new:
        new.executescript("\n".join(db.iterdump()))
        query = "SELECT rowid, state FROM stored_events"
        assert new.execute(query).fetchall() == db.execute(query).fetchall() != []


def test_the_outsider_verifies_a_store_of_either_format(file, old_file):
    kept = file.with_name("kept.json").read_text()
    assert outsider.verify_store(file, DICTIONARY, kept) == len(events_in(file))
    size = outsider.verify_store(old_file, DICTIONARY, KEPT.read_text())
    packed(old_file)
    assert outsider.verify_store(old_file, DICTIONARY, KEPT.read_text()) == size
    sql(file, "DELETE FROM packed_hands WHERE position = 1")
    with pytest.raises(AssertionError, match="positions"):
        outsider.verify_store(file, DICTIONARY, kept)


def test_workers_import_what_one_process_does(tmp_path, monkeypatch):
    monkeypatch.setattr(importer, "CHUNK_CHARS", 1)
    paths = write_walks(tmp_path / "a", range(20)), tmp_path / "missing", EXAMPLES, tmp_path / "a"
    alone = call("import", *paths, "--store", tmp_path / "1.db", "--jobs", 1, "--json")
    shared = call("import", *paths, "--store", tmp_path / "2.db", "--jobs", 2, "--json")
    assert (alone.stdout, alone.stderr) == (shared.stdout, shared.stderr)
    query = "SELECT position, hand, source, verdict FROM hands"
    assert sql(tmp_path / "1.db", query) == sql(tmp_path / "2.db", query)
    assert call("verify", "--store", tmp_path / "2.db").returncode == 0
