"""PostgreSQL in trouble: failovers, restores, stalls, vacuum, and writers that hang."""

import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import grpc
import pytest

import cardspeak
from cardspeak import CardspeakError
from cardspeak.client import ServiceError
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from local_servers import Proxy, replica_of, running, servers
from serving import Server, dealt, fails, walked
from stores import connected, load, of_format_1, sql
from support import EXAMPLES, command, environment, eventually, write_walks

PATIENCE = 120
CLEAN = EXAMPLES / "clean.phh"
WAITING = """SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND wait_event_type = 'Lock'"""
COPYING = """SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND state = 'active' AND starts_with(query, 'COPY hands')"""


def load_in_turn(store, path):
    """A writer waits five seconds for the lock, which on a busy machine may not be enough."""
    for _ in range(3):
        with suppress(CardspeakError):
            return load(store, path).imported
    return load(store, path).imported


@contextmanager
def served(folder, store):
    """Killed at the end, so that one that hangs fails its test and no other."""
    server = Server(folder, store=store)
    try:
        yield server, server.client(token=server.token, timeout=PATIENCE)
    finally:
        for client in server.clients:
            client.close()
        server.stop(signal.SIGKILL)


@pytest.fixture(scope="module")
def primary():
    with running(servers.PostgreSQL) as server:
        yield server


@pytest.fixture
def proxied(primary, tmp_path):
    """A server that reaches its store through a proxy, and has a hand in play."""
    direct = primary.fresh()
    with Proxy(primary.port) as proxy, served(tmp_path, proxy.url(direct)) as (server, client):
        yield SimpleNamespace(
            proxy=proxy, direct=direct, server=server, client=client, hand=dealt(client)
        )


def test_a_hand_in_memory_is_not_built_on_once_a_failover_has_changed_it(primary, tmp_path_factory):
    direct = primary.fresh()
    with (
        Proxy(primary.port) as proxy,
        served(tmp_path_factory.mktemp("a"), proxy.url(direct)) as (_, first),
        served(tmp_path_factory.mktemp("b"), proxy.url(direct)) as (_, second),
    ):
        changed, shortened = dealt(first), dealt(first)
        with replica_of(primary) as replica:
            replica.lag()
            changed.record(poker.Fold(seat=2))
            shortened.record(poker.Fold(seat=2), request_id="lost")
            replica.promote()
            proxy.point_at(replica.port)
            proxy.cut()

            second.record(changed.id, poker.Call(seat=2, amount=10))
            changed.record(poker.Fold(seat=0))
            # The first server remembers that Cy folded, which would leave the pot to Bo.
            assert changed.state == second.hand(changed.id).state
            with fails("ABORTED", "STALE_VERSION"):
                shortened.record(poker.Fold(seat=0))
            again = first.record(shortened.id, poker.Fold(seat=2), request_id="lost")
            assert again.state.version == 6

            for hand in (changed, shortened):
                hand.refresh()
                hand.close()
            with cardspeak.open_store(proxy.url(direct)) as store:
                assert store.verify().hands == 2
                assert list(store.changed_rulings()) == []


def test_a_restore_is_noticed_by_the_writer_and_by_a_subscriber(primary, proxied):
    client, hand = proxied.client, proxied.hand
    backup = primary.back_up(primary.folder.parent / "backup")
    hand.record(poker.Fold(seat=2), poker.Fold(seat=0))
    pages = client.stub.Subscribe(pb.SubscribeRequest(), metadata=client.metadata, timeout=PATIENCE)
    seen = next(pages)
    pages.cancel()

    primary.restore(backup)
    with fails("ABORTED", "STALE_VERSION"):
        hand.close(poker.Payout(seat=1, amount=10))
    walked(client)
    resume = pb.SubscribeRequest(after=seen.position, after_hash=seen.position_hash)
    with pytest.raises(grpc.RpcError, match="OUT_OF_RANGE"):
        next(client.stub.Subscribe(resume, metadata=client.metadata, timeout=PATIENCE))


def test_a_server_does_not_write_to_another_store_at_the_same_address(proxied):
    sql(proxied.direct, "UPDATE store SET secret = 'of another store'")
    proxied.proxy.cut()
    hasty = proxied.server.client(token=proxied.server.token, timeout=1)
    with pytest.raises(ServiceError):
        dealt(hasty)
    assert sql(proxied.direct, "SELECT count(*) FROM hands") == [(1,)]


def test_a_read_only_node_is_left_as_soon_as_there_is_another(primary, proxied):
    proxy, server = proxied.proxy, proxied.server
    with replica_of(primary) as replica:
        proxy.point_at(replica.port)
        proxy.cut()
        with pytest.raises(ServiceError):
            dealt(server.client(token=server.token, timeout=1))
        proxy.point_at(primary.port)
        assert proxied.hand.record(poker.Fold(seat=2)).state.version == 6

        hosts = f":{replica.port},{servers.HOST}:{primary.port}/"
        assert load(proxied.direct.replace(f":{primary.port}/", hosts), CLEAN).imported == 1


def test_a_stopped_database_holds_up_neither_calls_nor_health_nor_a_shutdown(primary, proxied):
    client, server = proxied.client, proxied.server
    fold = {"hand_id": proxied.hand.id, "facts": [{"fold": {"seat": 2}}]}
    primary.suspend()
    try:
        calls = [
            client.stub.Record.future(
                pb.RecordRequest(request_id=str(n), **fold),
                metadata=client.metadata,
                timeout=PATIENCE,
            )
            for n in range(50)
        ]
        assert server.is_healthy(PATIENCE)
        assert {call.code().name for call in calls} == {"UNAVAILABLE"}
        assert server.stop() == 0
    finally:
        primary.resume()
    assert {"no checkpoint", "stopped"} <= {line["event"] for line in server.lines()}


def test_vacuum_runs_beside_a_writer(postgresql):
    load(url := postgresql.fresh(), CLEAN)
    with connected(url) as db:
        db.execute("BEGIN; LOCK stored_events IN SHARE UPDATE EXCLUSIVE MODE")  # As vacuum does.
        assert load(url, EXAMPLES / "side-pot.phh").imported == 1


def test_a_writer_of_release_0_2_0_still_has_its_turn(postgresql):
    load(url := of_format_1(postgresql.fresh()), CLEAN)
    with connected(url) as old, ThreadPoolExecutor() as pool:
        old.execute("BEGIN; LOCK stored_events IN EXCLUSIVE MODE")
        new = pool.submit(load_in_turn, url, EXAMPLES / "side-pot.phh")
        eventually(lambda: sql(url, WAITING) == [(1,)])
        old.execute(
            "INSERT INTO stored_events SELECT max(notification_id) + 1, 'old', 0, '', ''"
            " FROM stored_events; COMMIT"
        )
        assert new.result() == 1
    assert sql(url, "SELECT count(*) - max(rowid) FROM stored_events") == [(0,)]


@pytest.fixture(scope="module")
def waits(postgresql, tmp_path_factory):
    """Each of these waits out a real deadline, in a database of its own, so they run together."""
    with ThreadPoolExecutor(3) as pool:
        yield {
            each: pool.submit(each, postgresql, postgresql.fresh(), tmp_path_factory.mktemp("wait"))
            for each in (stall_connections, stop_an_import, pause_a_long_job)
        }


def test_stalled_connections_are_given_up(waits):
    waits[stall_connections].result()


def test_an_import_that_is_stopped_in_its_copy_loses_the_lock(waits):
    waits[stop_an_import].result()


def test_a_long_job_that_pauses_keeps_its_lock(waits):
    waits[pause_a_long_job].result()


def stall_connections(postgresql, url, folder):
    with Proxy(postgresql.port) as proxy, served(folder, proxy.url(url)) as (server, client):
        hand = dealt(client)
        proxy.stall()
        with ThreadPoolExecutor() as pool:
            folded = pool.submit(hand.record, poker.Fold(seat=2))
            while not folded.done():
                assert server.is_healthy(PATIENCE)
                time.sleep(0.2)
        assert folded.result().state.version == 6
        assert any(line.get("fault") == "store.away" for line in server.lines())


def stop_an_import(_, url, folder):
    load(url, CLEAN)
    hands = write_walks(folder / "hands.phhs", range(30))
    # An import gives up after five seconds, so on a busy machine it may not be caught at once.
    stopped = next(filter(None, (stopped_in_its_copy(url, hands) for _ in range(5))))
    try:
        assert load_in_turn(url, EXAMPLES / "side-pot.phh") == 1
    finally:
        stopped.send_signal(signal.SIGCONT)
        said = stopped.communicate(timeout=PATIENCE)[1].decode()
    assert stopped.returncode == 2 and "cannot be reached" in said
    assert load(url, hands).imported == 30


def stopped_in_its_copy(url, hands):
    with connected(url) as db:
        db.execute("BEGIN; LOCK hands IN SHARE MODE")  # The import waits here, with the lock.
        process = subprocess.Popen(
            command("import", hands, "--store", url), env=environment(), stderr=subprocess.PIPE
        )
        eventually(lambda: sql(url, WAITING) == [(1,)] or process.poll() is not None)
        process.send_signal(signal.SIGSTOP)
    eventually(lambda: sql(url, WAITING) == [(0,)])
    if sql(url, COPYING) == [(1,)]:
        return process
    process.kill()
    process.communicate()
    return None


def pause_a_long_job(_, url, __):
    load(url, CLEAN)
    refusals = []

    def pause(*_):
        if not refusals:
            with pytest.raises(CardspeakError, match="locked") as caught:
                load(url, EXAMPLES / "side-pot.phh")
            refusals.append(caught.value)

    with cardspeak.open_store(url, write=True) as store:
        assert store.rebuild(pause).hands == store.verify().hands
    assert refusals
