"""Running the server: its tokens, addresses, limits, telemetry and stop."""

import json
import signal
import stat
from pathlib import Path

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from prometheus_client.parser import text_string_to_metric_families

from cardspeak.client import Refused
from cardspeak.services.calls.listening import checked_address
from cardspeak.services.commands import limits
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from serving import Server, dealt, fails, holdem, walked
from stores import is_postgresql, locked, on_sqlite_alone, sql
from support import call, eventually, json_lines, run

SERVICE = pb.DESCRIPTOR.services_by_name["HandService"]


def subscription(client, **request):
    stream = client.stub.Subscribe(pb.SubscribeRequest(**request), metadata=client.metadata)
    next(stream)
    return stream


def test_the_first_start_makes_one_private_token_and_says_where(own_server):
    (line,) = [line for line in own_server.lines() if line["event"] == "first token written"]
    assert stat.S_IMODE(Path(line["file"]).stat().st_mode) == 0o600
    token = Path(line["file"]).read_text().strip()
    assert own_server.address.startswith("127.0.0.1:")
    own_server.stop()
    own_server.start()
    assert dealt(own_server.client(token=token)).id
    assert len(json_lines(call("token", "list", "--store", own_server.store, "--json"))) == 1
    for path in own_server.log.parent.iterdir():
        assert (token.encode() in path.read_bytes()) == (path.suffix == ".token")


@pytest.mark.parametrize("method", [*SERVICE.methods], ids=lambda method: method.name)
@pytest.mark.parametrize("header", [None, "Bearer ", "Bearer cspk_0_0", "Basic {token}"])
def test_no_call_is_open_without_a_token(server, analyst, method, header):
    request = getattr(pb, method.input_type.name)()
    metadata = [("authorization", header.format(token=server.token))] if header else []
    with pytest.raises(grpc.RpcError) as caught:
        call = getattr(analyst.stub, method.name)
        next(call(iter([request]) if method.client_streaming else request, metadata=metadata))
    assert caught.value.code().name == "UNAUTHENTICATED"


@pytest.mark.parametrize("role", ["auditor", "analyst", "player"])
def test_only_a_platform_writes_hands(server, platform, role):
    client, hand = server.client(role, player="Cy" * (role == "player")), dealt(platform)
    for write in (
        lambda: client.start_hand(holdem()),
        lambda: client.record(hand.id, poker.Fold(seat=2)),
        lambda: client.redeal(hand.id, []),
        lambda: list(client.import_hands(["text"])),
    ):
        with fails("PERMISSION_DENIED", "ROLE"):
            write()


def test_the_command_issues_lists_and_revokes_tokens_while_the_server_runs(server, platform):
    store, hand = ("--store", server.store), dealt(platform)
    issued = call(
        "token", "issue", "--role", "player", "--player", "Bo", "--label", "phone", *store
    )
    token, token_id = issued.stdout.strip(), issued.stdout.split("_")[1]
    bo = server.client(token=token)
    assert [player.cards for player in bo.hand(hand.id).state.players] == ["????", "KsKh", "????"]
    listed = call("token", "list", *store).stdout
    assert token_id in listed and "phone" in listed and token not in listed

    stream = subscription(bo)
    assert call("token", "revoke", token_id, *store).returncode == 0
    hand.record(poker.Fold(seat=2))
    with fails("UNAUTHENTICATED", "BAD_TOKEN"):
        bo.hand(hand.id)
    with pytest.raises(grpc.RpcError, match="revoked"):
        next(stream)
    for wrong in (["revoke", "nothing"], ["issue", "--role", "player"]):
        assert call("token", *wrong, *store).returncode == 2


def test_health_and_reflection_need_no_token(server):
    with grpc.insecure_channel(server.address) as channel:
        for service in ("", SERVICE.full_name):
            request = health_pb2.HealthCheckRequest(service=service)
            status = health_pb2_grpc.HealthStub(channel).Check(request).status
            assert status == health_pb2.HealthCheckResponse.SERVING
        database = ProtoReflectionDescriptorDatabase(channel)
        assert SERVICE.full_name in database.get_services()
        assert database.FindFileContainingSymbol("cardspeak.v1.Refusal").service[0].method


@on_sqlite_alone
def test_calls_are_counted_and_logged(own_server):
    hand = dealt(own_server.client())
    with pytest.raises(Refused):
        hand.record(poker.Check(seat=2))
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(own_server.metrics())
        for sample in family.samples
    }
    assert samples["cardspeak_calls_total", "FAILED_PRECONDITION", "Record"] == 1
    assert samples["cardspeak_call_seconds_count", "StartHand"] == 1
    assert samples["cardspeak_events_stored_total",] == 6
    expected = {"method": "Record", "rule": "call-amount", "hand_id": hand.id, "role": "platform"}
    assert expected.items() <= own_server.lines()[-1].items()


def test_a_signal_stops_it_cleanly_with_streams_open(own_server):
    how = signal.SIGTERM if is_postgresql(own_server.store) else signal.SIGINT
    hand, stream = dealt(own_server.client()), subscription(own_server.client("analyst"))
    with grpc.insecure_channel(own_server.address) as channel:
        watch = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest())
        next(watch)
        assert own_server.stop(how) == 0
        assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
    assert own_server.lines()[-1]["event"] == "stopped"
    with pytest.raises(grpc.RpcError, match="stopping"):
        next(stream)
    assert not Path(f"{own_server.store}-wal").exists()
    assert [
        line["id"] for line in json_lines(call("hands", "--store", own_server.store, "--json"))
    ] == [hand.id]


@on_sqlite_alone
def test_a_port_in_use_is_an_error_that_makes_no_store(server, tmp_path):
    metrics_port = server.metrics_url.rpartition(":")[2].removesuffix("/metrics")
    for ports in ((server.port, 0), (0, metrics_port)):
        done = run("serve", "--port", ports[0], "--http-port", ports[1], cwd=tmp_path)
        assert done.returncode == 2 and "the port is in use" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--host", "0.0.0.0"], "needs TLS"),
        (["--host", "::"], "needs TLS"),
        (["--host", "my-server"], "must be an IP address"),
        (["--tls-cert", "a.pem"], "needs both"),
        (["--tls-cert", "a.pem", "--tls-key", "b.pem"], "are not a PEM certificate"),
        (["--port", "70000"], "from 0 to 65535"),
    ],
)
def test_an_unsafe_or_unusable_address_is_refused(tmp_path, options, cause):
    done = call("serve", *options, cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr


def test_a_proxy_s_tls_is_taken_on_the_operator_s_word():
    assert checked_address("0.0.0.0", None, None, behind_proxy=True).host == "0.0.0.0"


def test_with_a_certificate_it_speaks_only_tls(tmp_path):
    authority, pem = trustme.CA(), tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    with Server(tmp_path, "--tls-cert", pem, "--tls-key", pem) as server:
        assert walked(server.client(tls=authority.cert_pem.bytes())).id
        assert server.metrics_url.startswith("https://")
        with pytest.raises(Exception, match=r"onnect|losed|Deadline"):
            walked(server.client(timeout=0.5))


@on_sqlite_alone
def test_open_streams_are_limited_by_token_and_in_all(own_server):
    share = limits.STREAMS.token
    clients = [own_server.client("analyst") for _ in range(limits.STREAMS.role // share + 1)]
    streams = [subscription(clients[0]) for _ in range(share)]
    with fails("RESOURCE_EXHAUSTED", "TOO_MANY_STREAMS"):
        next(clients[0].subscribe())
    streams += [subscription(client) for client in clients[1:-1] for _ in range(share)]
    with fails("RESOURCE_EXHAUSTED", "TOO_MANY_STREAMS"):
        next(clients[-1].subscribe())
    assert walked(own_server.client()).id
    for stream in streams:
        stream.cancel()
    eventually(lambda: "cardspeak_open_streams 0.0" in own_server.metrics())
    assert next(clients[0].subscribe()).position == 1


def test_subscribers_that_never_read_hold_up_no_writer_and_miss_nothing(own_server):
    """Their windows are made small, so that the server's writes to them really do block."""
    platform = own_server.client()
    options = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)]
    with grpc.insecure_channel(own_server.address, options) as channel:
        subscribe = channel.unary_stream(
            f"/{SERVICE.full_name}/Subscribe", bytes, pb.SubscribeResponse.FromString
        )
        streams = [subscribe(b"\x08\x00", metadata=platform.metadata) for _ in range(16)]
        hands = [walked(platform) for _ in range(40)]
        positions = []
        while len(positions) < 11 * len(hands):
            positions += [event.position for event in next(streams[0]).events]
    assert positions == list(range(1, 11 * len(hands) + 1))


def test_a_locked_store_is_unavailable_and_the_retry_takes_effect_once(own_server):
    platform = own_server.client()
    hand = dealt(platform)
    request = pb.RecordRequest(request_id="once", hand_id=hand.id, facts=[{"fold": {"seat": 2}}])
    with locked(own_server.store), pytest.raises(grpc.RpcError) as caught:
        platform.stub.Record(request, metadata=platform.metadata)
    assert caught.value.code().name == "UNAVAILABLE"
    assert platform.stub.Record(request, metadata=platform.metadata).state.version == 6


def test_a_damaged_hand_is_data_loss_and_harms_no_other(own_server):
    platform = own_server.client()
    damaged, whole = walked(platform), walked(platform)
    sql(own_server.store, "UPDATE stored_events SET state = ? WHERE rowid = 4", b"\xff")
    with fails("DATA_LOSS", "STORE_DAMAGED"):
        platform.report(damaged.id)
    assert platform.report(whole.id).verdict == "clean"
    assert "bad-hand" in json.dumps(own_server.lines())
