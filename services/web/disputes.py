"""Opening and closing a dispute, by the service's own commands."""

from datetime import UTC, datetime
from typing import TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message

from cardspeak.services.live.commands import Call
from cardspeak.services.views import View
from cardspeak.services.web.desk import Desk, Json, Question
from cardspeak.services.web.errors import turned_away
from cardspeak.v1 import service_pb2 as pb

Request = TypeVar("Request", pb.OpenDisputeRequest, pb.CloseDisputeRequest)


async def open_one(desk: Desk, question: Question) -> Json:
    return await _send(desk, question, _filled(pb.OpenDisputeRequest(), question))


async def close_one(desk: Desk, question: Question) -> Json:
    return await _send(desk, question, _filled(pb.CloseDisputeRequest(), question))


def disputes_in(view: View) -> list[Json]:
    names = view.opening.players
    return [
        {
            "event": event,
            "opened": datetime.fromtimestamp(view.recorded_at(event) // 1_000_000, UTC),
            "seat": opened.seat,
            "player": None if opened.seat is None else names[opened.seat],
            "claim": opened.claim,
            "closed": closed
            and {
                "outcome": closed.outcome,
                "decision": closed.decision,
                "refunds": [
                    {"player": names[seat], "amount": f"{paid:f}"} for seat, paid in closed.refunds
                ],
            },
        }
        for event, (opened, closed) in view.disputes().items()
    ]


def _filled(request: Request, question: Question) -> Request:
    try:
        json_format.Parse(question.body, request)
    except (json_format.ParseError, UnicodeError):
        raise turned_away("malformed", field="body") from None
    request.hand_id = question.fields["hand"]
    return request


async def _send(desk: Desk, question: Question, request: Message) -> Json:
    if desk.temporary:
        raise turned_away("nothing-is-kept")
    await desk.lanes.command(Call(request, question.reader, question.language))
    return {}
