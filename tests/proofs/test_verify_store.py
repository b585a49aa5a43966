"""What `verify --store` finds in rows, and the commands that keep a store. See test_packing.py."""

import json
import random
import shutil
import signal
import sqlite3
import stat
import subprocess
import time
from contextlib import closing
from dataclasses import replace

import pytest

import cardspeak
from builders.site_hands import Deal, pokerstars
from cardspeak.services.evidence import checkpoints, documents
from cardspeak.services.evidence.checkpoints import SigningKey
from cardspeak.services.evidence.errors import Unproven
from cardspeak.services.store import hash_chain, whole_hands
from cardspeak.v1 import events_pb2 as pb
from serving import Server, dealt, walked
from stores import is_postgresql, of_format_1, sql, unpack
from support import EXAMPLES, call, command, environment, json_lines, write_walks

EVENT = "originator_id, originator_version, topic, state"
DERIVED = ("hands", "hand_players", "hand_rules", "requests", "tree")


def verify(path, *options):
    done = call("verify", "--store", path, "--json", *options)
    (found,) = json_lines(done)
    assert done.returncode == (0 if found["verified"] and not found.get("changed_rulings") else 1)
    return found


def failure(path, **options):
    with cardspeak.open_store(path) as store, pytest.raises(Unproven) as caught:
        store.verify(**options)
    return caught.value


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Imported and live hands, two records of one hand, and a dispute, under four checkpoints."""
    folder = tmp_path_factory.mktemp("original")
    for name, deal in (("a.txt", Deal()), ("b.txt", Deal(river="4d"))):
        (folder / name).write_text(pokerstars(deal))
    with cardspeak.open_store(of_format_1(folder / "hands.db"), write=True) as store:
        store.import_hands(EXAMPLES, folder / "a.txt", folder / "b.txt")
        (folder / "early.json").write_text(store.checkpoint())
        store.import_hands(write_walks(folder / "walks.phhs", range(12)))
    with Server(folder) as server:
        client = server.client()
        dealt(client)
        client.open_dispute(walked(client, to=0).id, "Bo won that")
        client.checkpoint()
        walked(client)
    call("checkpoint", "--store", server.store, "--out", folder / "late.json")
    return folder


@pytest.fixture
def file(original, tmp_path):
    for name in ("hands.db", "hands.db.key", "early.json", "late.json"):
        shutil.copy(original / name, tmp_path)
    return tmp_path / "hands.db"


@pytest.fixture
def db(file, new_store):
    """In PostgreSQL it is a copy, so every test of it also shows that a copy keeps its proofs."""
    if (store := new_store(file.parent)) != file:
        with cardspeak.open_store(file) as source:
            source.copy_to(store).close()
        unpack(store)
    return store


def relink(path):
    """What someone who knows the manual would do after a change."""
    heads = {}
    for position, hand, index, topic, state in sql(
        path, f"SELECT rowid, {EVENT} FROM stored_events ORDER BY 1"
    ):
        stored, previous = pb.Stored.FromString(state), heads.get(hand, hash_chain.BEFORE_THE_FIRST)
        stored.hash = heads[hand] = hash_chain.link(
            previous, bytes.fromhex(hand), index, topic, stored.event
        )
        if (linked := stored.SerializeToString()) != state:
            sql(path, "UPDATE stored_events SET state = ? WHERE rowid = ?", linked, position)


def edit(path, position, old=None, new=None):
    ((state,),) = sql(path, "SELECT state FROM stored_events WHERE rowid = ?", position)
    stored = pb.Stored.FromString(state)
    if old is None:
        event = pb.Event.FromString(stored.event)
        event.recorded_at += 1
        stored.event = event.SerializeToString()
    else:
        assert old in stored.sealed
        stored.sealed = stored.sealed.replace(old, new)
    state = stored.SerializeToString()
    sql(path, "UPDATE stored_events SET state = ? WHERE rowid = ?", state, position)


def last_of(path, topic):
    return sql(path, "SELECT max(rowid) FROM stored_events WHERE topic LIKE ?", f"%{topic}")[0][0]


def test_a_sound_store_verifies_and_says_what_it_cannot_vouch_for(db, tmp_path):
    found = verify(db, "--rulings")
    assert found["verified"] and (found["hands"], found["changed_rulings"]) == (21, [])
    assert found["events"] == found["checkpoint"]["size"] == last_of(db, "")
    assert not found["signer_confirmed"] and "--against" in found["cautions"][0]
    for kept in ("early.json", "late.json"):
        found = verify(db, "--against", tmp_path / kept)
        assert (found["signer_confirmed"], found["cautions"]) == (True, [])


def test_an_edit_is_named_by_its_position_and_hand(db):
    edit(db, 100)
    edit(db, 150)
    ((hand,),) = sql(db, "SELECT originator_id FROM stored_events WHERE rowid = 100")
    found = verify(db)
    assert (found["position"], found["hand"]) == (100, hand)
    assert call("verify", "--store", db).stdout.startswith("NOT VERIFIED. Position 100, event")


@pytest.mark.parametrize(
    ("topic", "old", "new"), [("HoleCards", b"Qs", b"As"), ("ThirteenStarted", b"rows", b"cows")]
)
def test_altered_sealed_cards_and_source_text_are_found(db, topic, old, new):
    edit(db, position := last_of(db, topic), old, new)
    assert (failure(db).position, "seal" in str(failure(db))) == (position, True)


def test_an_edit_with_its_hashes_worked_out_again_is_narrowed_to_64_positions(db):
    edit(db, 70)
    relink(db)
    assert "between positions 65 and 128" in str(failure(db))


@pytest.mark.parametrize("closed_up", [False, True])
def test_a_removed_hand_is_found(db, closed_up):
    ((hand, first),) = sql(db, "SELECT id, position FROM hands WHERE hand = '3'")
    sql(db, "DELETE FROM stored_events WHERE originator_id = ?", hand)
    if closed_up:
        ((after,),) = sql(db, "SELECT min(rowid) FROM stored_events WHERE rowid > ?", first)
        sql(db, "UPDATE stored_events SET rowid = ? - rowid WHERE rowid > ?", after - first, first)
        sql(db, "UPDATE stored_events SET rowid = -rowid WHERE rowid < 0")
    assert first - (64 if closed_up else 1) < failure(db).position <= first


def test_a_cut_tail_is_found_and_never_signed(db):
    size = last_of(db, "")
    sql(db, "DELETE FROM stored_events WHERE rowid > ?", size - 3)
    assert failure(db).position == size - 2
    refused = call("checkpoint", "--store", db)
    assert (refused.returncode, refused.stdout) == (2, "") and "removed" in refused.stderr


def test_a_log_rewritten_and_signed_again_is_found_only_against_a_kept_checkpoint(db, tmp_path):
    edit(db, 3)
    relink(db)
    sql(db, "DELETE FROM checkpoints")
    sql(db, "UPDATE settings SET value = 0 WHERE name = 'checkpoints'")
    assert call("rebuild", "--store", db).returncode == 0
    assert call("checkpoint", "--store", db).returncode == 0
    assert verify(db)["verified"]
    assert "rewritten" in verify(db, "--against", tmp_path / "early.json")["cause"]


def changed(value, chance):
    if isinstance(value, int):
        return value + chance.choice([-1, 1])
    if not value or chance.random() < 0.1:
        return "x" if not value or chance.random() < 0.5 else value[:-2]
    at = chance.randrange(len(value))
    if isinstance(value, bytes):
        return value[:at] + bytes([value[at] ^ 1 << chance.randrange(8)]) + value[at + 1 :]
    return value[:at] + chance.choice([c for c in "01aF" if c != value[at]]) + value[at + 1 :]


def change_once(db, table, chance):
    """A cell is altered, or a row removed, copied, or made to change places with another."""
    with closing(sqlite3.connect(db)) as store, store:
        names = [row[1] for row in store.execute(f"PRAGMA table_info({table})")]
        is_log = table == "stored_events"
        rows = store.execute(f"SELECT {'rowid' if is_log else 0}, * FROM {table}").fetchall()
        (position, *row), column = chance.choice(rows), chance.randrange(len(names))
        where = " AND ".join(f"{name} IS ?" for name in names)
        how = chance.choice(["alter"] * 3 + ["remove"] + ["insert", "swap"] * is_log)
        if how == "alter":
            new = changed(row[column], chance)
            store.execute(f"UPDATE {table} SET {names[column]} = ? WHERE {where}", [new, *row])
        elif how == "remove":
            store.execute(f"DELETE FROM {table} WHERE {where}", row)
        elif how == "insert":
            store.execute("UPDATE stored_events SET rowid = -rowid - 1 WHERE rowid > ?", [position])
            store.execute("UPDATE stored_events SET rowid = -rowid WHERE rowid < 0")
            columns = f"stored_events (rowid, {', '.join(names)})"
            copy = position + 1, row[0], row[1] + 100, *row[2:]
            store.execute(f"INSERT INTO {columns} VALUES (?, ?, ?, ?, ?)", copy)
        else:
            other = chance.choice([each[0] for each in rows if each[0] != position])
            for old, new in ((position, 0), (other, position), (0, other)):
                store.execute("UPDATE stored_events SET rowid = ? WHERE rowid = ?", (new, old))


@pytest.mark.parametrize(
    "table", ["stored_events", "house_rules", "checkpoints", "settings", *DERIVED]
)
def test_any_single_change_is_caught(original, tmp_path, table):
    chance, caught = random.Random(table), 0
    while caught < (120 if table == "stored_events" else 12):
        db = shutil.copy(original / "hands.db", tmp_path / f"{caught}.db")
        try:
            change_once(db, table, chance)
        except sqlite3.IntegrityError:
            continue
        assert str(failure(db))
        caught += 1


def test_rebuild_makes_every_derived_table_as_it_was(db):
    before = {table: sorted(sql(db, f"SELECT * FROM {table}"), key=repr) for table in DERIVED}
    assert all(before.values()) and sql(db, "SELECT 1 FROM hands WHERE conflict = 1")
    sql(db, "UPDATE hands SET verdict = 'clean'")
    assert "`hands`" in verify(db)["cause"]
    sql(db, "DROP TABLE requests")
    sql(db, "DELETE FROM tree")
    assert json_lines(call("rebuild", "--store", db, "--json"))[0]["hands"] == 21
    assert before == {t: sorted(sql(db, f"SELECT * FROM {t}"), key=repr) for t in DERIVED}
    assert verify(db)["verified"]

    edit(db, 100)
    assert call("rebuild", "--store", db).returncode == 2
    assert before == {t: sorted(sql(db, f"SELECT * FROM {t}"), key=repr) for t in DERIVED}


def test_rulings_lists_the_hands_that_another_engine_ruled_otherwise(db, tmp_path, monkeypatch):
    true = whole_hands.receipt_for
    monkeypatch.setattr(
        whole_hands, "receipt_for", lambda r: replace(true(r), net=("1", "-1", "0"))
    )
    with cardspeak.open_store(db, write=True) as store:
        store.import_hands(write_walks(tmp_path / "old.phhs", [77]))
    assert verify(db)["verified"]
    (hand,) = verify(db, "--rulings")["changed_rulings"]
    assert hand["hand"] == "77"
    assert (hand["receipt"]["net"], hand["replay"]["net"]) == (["1", "-1", "0"], ["-5", "5", "0"])
    call("evidence", "77", "--store", db, "--reader", "auditor", "--out", tmp_path / "77.json")
    assert "receipt gives another result" in call("verify", tmp_path / "77.json").stdout


def test_the_key_is_its_owner_s_alone_and_can_be_rotated(file):
    key, old = file.with_name("hands.db.key"), file.with_name("old.pem")
    old.write_text(call("key", "--store", file).stdout)
    secret = key.read_text()
    new = json_lines(call("key", "--store", file, "--rotate", "--json"))[0]
    assert stat.S_IMODE(key.stat().st_mode) == 0o600 and secret not in key.read_text()
    assert secret.splitlines()[1].encode() not in file.read_bytes()
    for trusted in (old, new["key"], new["fingerprint"].upper()):
        found = verify(file, "--key", trusted)
        assert (found["signer"], found["signer_confirmed"]) == (new["fingerprint"], True)
    assert "not the trusted key" in verify(file, "--key", "ab" * 32)["cause"]

    assert new["earlier"] == [json.loads(file.with_name("late.json").read_text())["key"]]

    key.unlink()
    done = call("import", write_walks(file.with_name("more.phhs"), [50]), "--store", file)
    assert done.returncode == 0 and new["fingerprint"] in done.stderr
    found = verify(file, "--against", file.with_name("late.json"))
    assert "did not hand over" in found["cautions"][0] and not found["signer_confirmed"]
    assert not verify(file, "--key", old)["verified"]


def test_key_prints_the_one_that_signs_now(file):
    stolen = call("key", "--store", file).stdout
    file.with_name("link.db").symlink_to(file)
    assert call("key", "--store", file.with_name("link.db")).stdout == stolen
    file.with_name("hands.db.key").unlink()
    assert call("key", "--store", file).stdout not in (stolen, "")


def test_a_removed_checkpoint_is_not_signed_over(db):
    sql(db, "DELETE FROM checkpoints")
    assert call("checkpoint", "--store", db).returncode == 2
    assert not verify(db)["verified"]


def test_a_well_linked_event_after_a_hand_s_receipt_is_found(db):
    ((hand, last),) = sql(
        db,
        "SELECT originator_id, originator_version FROM stored_events ORDER BY rowid DESC LIMIT 1",
    )
    event = pb.Event(fact={"payout": {"amount": 5}}).SerializeToString()
    row = hand, last + 1, "cardspeak.v1.Payout", pb.Stored(event=event).SerializeToString()
    sql(
        db,
        f"INSERT INTO stored_events (rowid, {EVENT}) VALUES (?, ?, ?, ?, ?)",
        last_of(db, "") + 1,
        *row,
    )
    relink(db)
    assert "cannot stand there" in str(failure(db))


def test_a_trigger_is_found(db):
    action, named = "BEGIN DELETE FROM hand_rules; END", "t"
    if is_postgresql(db):
        action, named = "EXECUTE FUNCTION suppress_redundant_updates_trigger()", "stored_events"
    sql(db, f"CREATE TRIGGER t BEFORE UPDATE ON stored_events FOR EACH ROW {action}")
    assert f"`{named}` in the store's schema" in str(failure(db))


@pytest.mark.parametrize("table", ["checkpoints", "hands"])
def test_an_altered_table_is_found(db, table):
    sql(db, f"ALTER TABLE {table} ADD COLUMN more text")
    assert f"`{table}`" in str(failure(db))


def test_a_stranger_s_checkpoint_convicts_nobody(db, tmp_path):
    kept = json.loads((tmp_path / "late.json").read_text())
    forged = checkpoints.sign(SigningKey(), kept["log"], 1, 5, bytes(32))
    (tmp_path / "forged.json").write_text(documents.write(forged))
    done = call(
        "verify", "--store", db, "--against", tmp_path / "forged.json", "--key", kept["key"]
    )
    assert done.returncode == 2 and "proves nothing" in done.stderr


@pytest.mark.parametrize("name", ["hands.db", "hands.db.key"])
@pytest.mark.parametrize("verb", ["checkpoint", "backup"])
def test_a_slip_of_out_costs_no_file(file, verb, name):
    before = file.with_name(name).read_bytes()
    assert call(verb, "--store", file, "--out", file.with_name(name)).returncode == 2
    assert file.with_name(name).read_bytes() == before


def test_a_damaged_checkpoint_is_not_held_against_the_store(db, tmp_path):
    kept = tmp_path / "late.json"
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"size": 5}))
    done = call("verify", "--store", db, "--against", kept)
    assert done.returncode == 2 and "signature" in done.stderr


def test_a_store_verifies_during_imports_and_after_one_is_killed(tmp_path, new_store):
    """The first import cannot end, since its input stays open."""
    db, copy = new_store(tmp_path), tmp_path / "copy.db"
    first, second = (
        write_walks(tmp_path / "a", range(1500)),
        write_walks(tmp_path / "b", range(1400, 1700)),
    )
    with (
        cardspeak.open_store(db, write=True) as store,
        subprocess.Popen(
            command("import", first, "-", "--store", db, "--jobs", 1),
            stdin=subprocess.PIPE,
            env=environment(),
        ) as killed,
    ):
        while not sql(db, "SELECT 1 FROM hands LIMIT 1"):
            assert killed.poll() is None
            time.sleep(0.02)
        assert "after the last checkpoint" in verify(db)["cautions"][0]
        other = subprocess.Popen(command("import", second, "--store", db), env=environment())
        store.back_up(copy)
        killed.kill()
        while other.poll() is None:
            store.verify()
            store.checkpoint()
        assert (killed.wait(), other.wait()) == (-signal.SIGKILL, 0)
        store.import_hands(first)
        after = store.verify()
    assert (after.hands, after.checkpoint.size) == (1700, after.events)
    assert verify(copy)["hands"] and stat.S_IMODE(copy.stat().st_mode) == 0o600
