"""What only a store on a server has: URLs, roles, restarts, shared keys, and `copy`."""

import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import cardspeak
from cardspeak import CardspeakError
from cardspeak.v1 import poker_pb2 as poker
from local_servers import running, servers
from serving import Server, dealt, walked
from stores import load, sql
from support import EXAMPLES, ROOT, call, json_lines

CLEAN, FAULTY = EXAMPLES / "clean.phh", EXAMPLES / "side-pot.phh"
FORMAT_1 = ROOT / "tests" / "proofs" / "format-1" / "store.sqlite"


@pytest.fixture
def url(postgresql):
    return postgresql.fresh()


def verified(store):
    with cardspeak.open_store(store) as opened:
        return opened.verify()


def as_user(url, login):
    parts = urlsplit(url)
    return parts._replace(netloc=f"{login}@{parts.hostname}:{parts.port}").geturl()


def test_a_copy_keeps_its_hands_proofs_tokens_and_key_there_and_back(url, tmp_path):
    file, kept, back = tmp_path / "hands.db", tmp_path / "kept.json", tmp_path / "back.db"
    with Server(tmp_path) as server:
        load(file, EXAMPLES)
        hand, token = dealt(server.client(), request_id="once"), server.issue("platform")
    call("checkpoint", "--store", file, "--out", kept)
    (copied,) = json_lines(call("copy", "--store", file, "--to", url, "--json"))
    assert Path(copied["key"]).read_bytes() == Path(f"{file}.key").read_bytes()
    assert call("hands", "--store", url).stdout == call("hands", "--store", file).stdout

    shutil.copy(f"{file}.token", Path(copied["key"]).with_suffix(".token"))
    with Server(tmp_path, store=url) as server:
        client = server.client(token=token)
        assert dealt(client, request_id="once").id == hand.id
        walked(client)
    assert load(url, EXAMPLES).imported == 0
    assert call("backup", "--store", url, "--out", back).returncode == 0
    for store in (url, back):
        (found,) = json_lines(call("verify", "--store", store, "--against", kept, "--json"))
        assert (found["signer_confirmed"], found["cautions"]) == (True, [])
        assert found["hands"] == copied["hands"] + 1


def test_a_store_of_format_1_is_copied_whole(url, tmp_path):
    with cardspeak.open_store(shutil.copy(FORMAT_1, tmp_path)) as old, old.copy_to(url) as new:
        assert new.verify() == old.verify()
        for listing in old.hands():
            assert new.history.events_of(listing.id) == old.history.events_of(listing.id)


def test_a_copy_never_goes_over_a_store(url, tmp_path):
    for store, hand in ((url, CLEAN), (tmp_path / "hands.db", FAULTY)):
        load(store, hand)
    for source in (tmp_path / "hands.db", url):
        done = call("copy", "--store", source, "--to", url)
        assert done.returncode == 2 and "left as it was" in done.stderr
    assert sql(url, "SELECT hand FROM hands") == [("1001",)]


def test_a_dump_restores_with_its_proofs(postgresql, url):
    load(url, EXAMPLES)
    dump = subprocess.check_output([postgresql.program("pg_dump"), "-Fc", "-n", "cardspeak", url])
    restored = postgresql.fresh()
    subprocess.run([postgresql.program("pg_restore"), "-d", restored], input=dump, check=True)
    assert verified(restored) == verified(url)


def test_reading_makes_no_store_and_other_tables_are_left_alone(url):
    with pytest.raises(CardspeakError, match="no store at postgresql://cardspeak@127"):
        cardspeak.open_store(url)
    sql(url, "CREATE SCHEMA cardspeak; CREATE TABLE theirs (x int)")
    with pytest.raises(CardspeakError, match="not a cardspeak store"):
        cardspeak.open_store(url, write=True)
    sql(url, "DROP TABLE theirs")
    with ThreadPoolExecutor(4) as pool:
        stores = list(pool.map(lambda _: cardspeak.open_store(url, write=True), range(4)))
    assert len({store.history.secret() for store in stores}) == 1
    for store in stores:
        store.close()
    sql(url, "UPDATE store SET format = 99")
    with pytest.raises(CardspeakError, match="format 99"):
        cardspeak.open_store(url, write=True)


def test_a_role_that_may_only_read_can_verify_and_survives_a_rebuild(url):
    load(url, EXAMPLES)
    role = urlsplit(url).path[1:]
    sql(url, f"CREATE ROLE {role} LOGIN PASSWORD 'pw'; GRANT USAGE ON SCHEMA cardspeak TO {role}")
    sql(url, f"GRANT SELECT ON ALL TABLES IN SCHEMA cardspeak TO {role}")
    assert call("rebuild", "--store", url).returncode == 0
    with cardspeak.open_store(reader := as_user(url, f"{role}:pw")) as store:
        assert store.verify().hands == len(list(store.hands()))
        assert json.loads(store.evidence("1002"))
    assert "read-only" in call("import", CLEAN, "--store", reader).stderr


@pytest.mark.parametrize(
    "store",
    [
        "postgresql://ann:hunter2@{server}/postgres",
        "postgresql://ann@{server}/postgres?password=hunter2",
        "postgres://ann:hunter2@{closed}/hands",
        "postgresql://ann:x@hunter2@{server}/hands",
        "postgresql://ann:hunter2/x@{server}/hands",
        "postgresql://ann:1?hunter2@{server}/hands",
        "postgresql://ann:hunter2%zz@{server}/hands",
        "postgresql://ann:hunter2[@{server}/hands",
        "postgresql://ann:hunter2",
        "postgresql://{server}/hands?pasword=hunter2",
        "postgresql:/ann:hunter2@{server}/hands",
        "mysql://ann:hunter2@{server}/hands",
        "dbname=hands password=hunter2",
    ],
)
def test_no_error_holds_a_password(postgresql, store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket() as closed, pytest.raises(CardspeakError) as caught:
        closed.bind(("127.0.0.1", 0))
        server = urlsplit(postgresql.url()).netloc.partition("@")[2]
        unheard = f"127.0.0.1:{closed.getsockname()[1]}"
        cardspeak.open_store(store.format(server=server, closed=unheard), write=True)
    assert "hunter2" not in str(caught.value) and "postgresql://" in str(caught.value)
    assert list(tmp_path.iterdir()) == []


def test_a_machine_without_the_key_stores_hands_and_signs_nothing(url, tmp_path):
    elsewhere = {"CARDSPEAK_KEY": str(tmp_path / "none.key")}
    load(url, CLEAN)
    key = call("key", "--store", url).stdout
    done = call("import", FAULTY, "--store", url, **elsewhere)
    assert done.returncode == 0 and "Nothing was signed" in done.stderr
    assert call("checkpoint", "--store", url, **elsewhere).returncode == 2
    assert call("key", "--store", url, **elsewhere).stdout == key
    assert list(tmp_path.iterdir()) == []

    assert json.loads(call("checkpoint", "--store", url).stdout)["number"] == 2
    assert call("key", "--store", url, "--rotate", **elsewhere).stdout not in (key, "")
    assert "did not hand over" in call("verify", "--store", url).stdout


def test_two_services_share_a_hand_and_outlive_their_database(tmp_path_factory):
    with running(servers.PostgreSQL) as postgresql:
        url = postgresql.url()
        sql(url, f"ALTER DATABASE {urlsplit(url).path[1:]} SET synchronous_commit = off")
        first, second = (Server(tmp_path_factory.mktemp("serve"), store=url) for _ in range(2))
        with first, second:
            here, there = first.client(), second.client()
            hand = dealt(here)
            postgresql.kill()
            with ThreadPoolExecutor() as pool:
                folded = pool.submit(there.record, hand.id, poker.Fold(seat=2))
                postgresql.start()
                assert folded.result().state.version == 6
            assert here.record(hand.id, poker.Fold(seat=0)).state.version == 7
        assert urlsplit(url).password not in first.log.read_text() + second.log.read_text()
        assert verified(url).events == 8
