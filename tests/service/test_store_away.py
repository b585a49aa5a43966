"""While the tokens cannot be read, calls fail promptly and the server goes on answering."""

import grpc

from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1.service_pb2_grpc import HandServiceStub
from serving import Server, walked
from stores import connected


def test_a_token_that_cannot_be_looked_up_holds_up_nothing_else(tmp_path, postgresql):
    with (
        Server(tmp_path, store=postgresql.fresh()) as server,
        grpc.insecure_channel(server.address) as channel,
    ):
        header = [("authorization", f"Bearer {server.token}")]
        with connected(server.store) as db:
            db.execute("BEGIN; LOCK tokens IN ACCESS EXCLUSIVE MODE")
            list_hands = HandServiceStub(channel).ListHands
            calls = [
                list_hands.future(pb.ListHandsRequest(), metadata=header, timeout=20)
                for _ in range(20)
            ]
            while not all(call.done() for call in calls):
                assert server.is_healthy(timeout=10)
            assert {call.code() for call in calls} == {grpc.StatusCode.UNAVAILABLE}
        assert walked(server.client(token=server.token)).id
