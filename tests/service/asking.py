"""Every call that a reader can make about a hand, and the cards that the answers name."""

import re
import uuid

import grpc
from google.protobuf import text_format
from grpc_status import rpc_status

from cardspeak.client import fact
from cardspeak.v1 import deck_pb2, events_pb2
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1 import thirteen_pb2 as thirteen

WORD_OF_CARDS = re.compile(r"(?<![A-Za-z0-9])(?:[2-9TJQKA][cdhs]|\?\?)+(?![A-Za-z0-9])")
BYTES_FIELDS = {
    field.name
    for file in (pb.DESCRIPTOR, events_pb2.DESCRIPTOR, deck_pb2.DESCRIPTOR)
    for message in file.message_types_by_name.values()
    for field in message.fields
    if field.type == field.TYPE_BYTES
}
# Three hashes in a thousand spell a card when their bytes are printed. A field of text may have
# the same name as one of bytes, so the value must also hold an escaped byte.
RAW_BYTES = re.compile(rf'(?m)\b(?:{"|".join(BYTES_FIELDS)}): ".*\\[0-3][0-7]{{2}}.*"$')
BASE64_HASH = re.compile("[A-Za-z0-9+/]{43}=")  # As JSON writes 32 bytes.


def cards_in(text):
    words = WORD_OF_CARDS.findall(BASE64_HASH.sub("", RAW_BYTES.sub("", text)))
    return {word[at : at + 2] for word in words for at in range(0, len(word), 2)} - {"??"}


def answers(client, method, request):
    """Everything that comes back, as text: responses, or an error with its details."""
    call, options = getattr(client.stub, method), {"metadata": client.metadata, "timeout": 20}
    try:
        if method == "ImportHands":
            return "".join(map(str, call(iter([request]), **options)))
        if method == "Investigate":
            return "".join(map(str, call(request, **options)))
        if method != "Subscribe":
            return text_format.MessageToString(call(request, **options), as_utf8=True)
        stream = call(request, **options)
        pages = [next(stream), next(stream)]
        stream.cancel()
        return "".join(map(str, pages))
    except grpc.RpcError as error:
        assert error.code().name not in ("INTERNAL", "UNKNOWN", "DEADLINE_EXCEEDED"), error
        return f"{error.code()} {error.details()} {rpc_status.from_call(error)}"


def queries(hand_id, table, version, is_poker, what_if=None):
    what_if = what_if or pb.Rules(preset="online" if is_poker else "taiwan")
    yield "ListEvents", pb.ListEventsRequest(hand_id=hand_id)
    yield "Subscribe", pb.SubscribeRequest(hand_id=hand_id, after=0)
    for at in (None, version // 2):
        yield "GetHand", pb.GetHandRequest(hand_id=hand_id, at=at)
        yield "GetReport", pb.GetReportRequest(hand_id=hand_id, at=at)
    yield "GetReport", pb.GetReportRequest(hand_id=hand_id, rules=what_if)
    yield "ListHands", pb.ListHandsRequest(table=table)


def evidence(hand_id):
    yield "GetEvidence", pb.GetEvidenceRequest(hand_id=hand_id)
    yield "GetEvidence", pb.GetEvidenceRequest(hand_id=hand_id, player="Bo")


def proofs(hand_id):
    yield from evidence(hand_id)
    yield "GetCheckpoint", pb.GetCheckpointRequest()
    yield "GetInclusionProof", pb.GetInclusionProofRequest(position=1, size=1)
    yield "GetConsistencyProof", pb.GetConsistencyProofRequest(old_size=0, size=1)


def commands(hand_id, version, is_poker):
    """None of these adds a fact, and most are refused over a hidden card."""
    wrong = poker.Show(seat=1, cards="4c4d") if is_poker else thirteen.Arranged(rows=["??"])
    wrongs = [fact(wrong), events_pb2.Fact(hand_closed={}), fact(wrong)]
    ids = [{"request_id": uuid.uuid4().hex, "hand_id": hand_id} for _ in range(4)]
    yield "Record", pb.RecordRequest(facts=wrongs, **ids[0])
    yield "Redeal", pb.RedealRequest(hole_cards=["????"] * 3, **ids[1])
    yield "OpenDispute", pb.OpenDisputeRequest(claim="Look at this", **ids[2])
    outcome = events_pb2.OUTCOME_REJECTED
    yield (
        "CloseDispute",
        pb.CloseDisputeRequest(dispute=version + 1, outcome=outcome, decision="No", **ids[3]),
    )
    yield "GetPayouts", pb.GetPayoutsRequest(hand_id=hand_id)


def unchanging_calls(hand_id, table):
    """Their answers do not change from one event to the next."""
    opening = poker.PokerStarted(details={"table": table})
    yield "StartHand", pb.StartHandRequest(request_id=uuid.uuid4().hex)
    yield "ImportHands", pb.ImportHandsRequest(text="variant = 'NT'")
    yield "StartNextHand", pb.StartNextHandRequest(request_id=uuid.uuid4().hex, poker=opening)
    yield "CloseAbandoned", pb.CloseAbandonedRequest(request_id=uuid.uuid4().hex, hand_id=hand_id)
    yield "IssuePlayerToken", pb.IssuePlayerTokenRequest(player="Ann")
    yield "RecordTournament", pb.RecordTournamentRequest(request_id=uuid.uuid4().hex, number=table)
    yield "GetTournament", pb.GetTournamentRequest(number=table)
    yield "ListTournaments", pb.ListTournamentsRequest()
