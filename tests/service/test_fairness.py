"""No caller can use up what another needs. The database has no part in that, so it is SQLite."""

import socket
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import grpc
import pytest

from cardspeak.services.grpc.handlers import SERVICE
from cardspeak.services.web.api import BODY_SECONDS
from cardspeak.v1 import hand_pb2
from cardspeak.v1 import service_pb2 as pb
from serving import Server, dealt, fails, fetch, holdem, url_of, walked
from support import eventually, phh, run

PATIENCE = 240
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")


def wait_for_status(status, url, path, token, seconds=PATIENCE):
    def answered():
        answer = fetch(url, path, token)
        return answer if answer.status == status else None

    return eventually(answered, seconds)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its investigations have the memory that the shipped pod gives them, and must fit in it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARDSPEAK_INVESTIGATION_MIB", "512")
        running = Server(tmp_path_factory.mktemp("fairness"))
    with running:
        yield running


@pytest.fixture
def subscribe():
    with ExitStack() as streams:

        def open_stream(client):
            request = pb.SubscribeRequest()
            stream = client.stub.Subscribe(request, metadata=client.metadata, timeout=PATIENCE)
            streams.callback(stream.cancel)
            return stream

        def open_streams(client, count):
            for stream in [open_stream(client) for _ in range(count)]:
                try:
                    next(stream)
                except grpc.RpcError as error:
                    if error.code() is not grpc.StatusCode.UNAVAILABLE:
                        raise
                    open_streams(client, 1)  # A busy machine was slow to look up the token.

        yield open_streams


def test_players_streams_leave_room_for_staff_and_for_other_sites(server, subscribe):
    for number in range(8):
        subscribe(server.client("player", player=f"P{number}", site="Crowded"), 32)
    with fails("RESOURCE_EXHAUSTED", "TOO_MANY_STREAMS"):
        next(server.client("player", player="Late", site="Crowded").subscribe())
    subscribe(server.client("player", player="Late", site="Elsewhere"), 1)
    subscribe(server.client("auditor", site="Crowded"), 1)
    platform = server.client(site="Crowded", timeout=PATIENCE)
    (imported,) = platform.import_hands([phh("p3 f", "p1 f", venue="Crowded")])
    assert imported.hand_id


def test_a_player_with_many_tokens_has_one_share(server, subscribe):
    subscribe(server.client("player", player="Greedy"), 32)
    with pytest.raises(grpc.RpcError, match="32 open streams"):
        subscribe(server.client("player", player="Greedy"), 1)
    subscribe(server.client("player", player="Modest"), 1)


def test_a_player_s_flood_of_queries_refuses_nobody_else(server):
    """It is more than gRPC's own queue holds by default, and than any one token may have."""
    platform = server.client(timeout=PATIENCE)
    hand, ann = walked(platform), server.client("player", player="Ann")
    others = server.client("player", player="Bo", timeout=PATIENCE), platform
    request = pb.GetHandRequest(hand_id=hand.id)
    flood = [ann.stub.GetHand.future(request, metadata=ann.metadata) for _ in range(1_100)]
    assert [each.report(hand.id).verdict for each in others] == ["clean", "clean"]
    errors = filter(None, (call.exception(PATIENCE) for call in flood))
    # A busy machine may be slow to look up the token, which is UNAVAILABLE.
    refusals = {each.details() for each in errors if each.code() is not grpc.StatusCode.UNAVAILABLE}
    assert refusals <= {"The limit of 64 waiting calls has been reached. Try again shortly."}


def test_uploads_that_never_arrive_do_not_close_the_page_to_others(server):
    url, token = url_of(server), server.issue("player", player="Stuck")
    where = urlsplit(url)
    head = f"Host: {where.netloc}\r\nAuthorization: Bearer {token}\r\nContent-Length: 9"
    with ExitStack() as stack:
        for _ in range(64):
            stuck = stack.enter_context(socket.create_connection((where.hostname, where.port)))
            stuck.sendall(f"POST /api/upload HTTP/1.1\r\n{head}\r\n\r\n".encode())
        wait_for_status(429, url, "/api/session", token)
        for other in (server.issue("auditor"), server.issue("player", player="Other")):
            wait_for_status(200, url, "/api/session", other, seconds=BODY_SECONDS / 2)


def test_an_auditor_who_stops_reading_does_not_keep_the_turn_to_investigate(server):
    """The window is made small, so that the server's writes to that auditor really do block."""
    walked(server.client(), opening=holdem(details=hand_pb2.Details(site="Audited")))
    auditor, other = (server.client("auditor", site="Audited") for _ in range(2))
    options = [("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 64)]
    with grpc.insecure_channel(server.address, options) as channel:
        investigate = channel.unary_stream(f"/{SERVICE.full_name}/Investigate")
        request = pb.InvestigateRequest(html=True).SerializeToString()
        stuck = investigate(request, metadata=auditor.metadata, timeout=2 * PATIENCE)
        next(stuck)
        assert other.investigate(html=True, timeout=PATIENCE).total == 1


@ON_LINUX
def test_an_investigation_past_its_memory_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDSPEAK_INVESTIGATION_MIB", "20")
    with Server(tmp_path) as server:
        platform, token = server.client(), server.issue("auditor")
        list(platform.import_hands([phh("p3 f", "p1 f")]))
        live = dealt(platform)
        with fails("RESOURCE_EXHAUSTED", "TOO_MUCH_MEMORY") as caught:
            server.client(token=token).investigate(html=True)
        assert "20 MiB" in str(caught.value)
        answer = wait_for_status(429, url_of(server), "/api/investigation", token)
        assert "20 MiB" in answer.json["message"]
        assert live.close().verdict


@ON_LINUX
def test_a_memory_limit_that_is_no_number_stops_the_server_at_once(tmp_path):
    done = run("serve", "--port", 0, cwd=tmp_path, CARDSPEAK_INVESTIGATION_MIB="1G")
    assert done.returncode == 2 and "whole number of MiB" in done.stderr
