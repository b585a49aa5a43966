"""Disputes on the page: listing them, and opening and closing one by the service's commands."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from google.protobuf import json_format

from cardspeak.services.access.disputes import HandDisputes
from cardspeak.services.access.identity import Role
from cardspeak.services.access.views import View
from cardspeak.services.commands import permissions, queries
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.store.catalogue import PAGE, Filter, Listing
from cardspeak.services.store.disputes import Dispute, DisputeClosed
from cardspeak.services.web import search
from cardspeak.services.web.context import Json, PageRequest, page_error
from cardspeak.services.web.user_input import plain_amount
from cardspeak.v1 import service_pb2 as pb

Command = TypeVar("Command", pb.OpenDisputeRequest, pb.CloseDisputeRequest)

EVENTS_SEARCHED = 500_000  # The most events scanned for one page of decided disputes.


async def open_dispute(request: PageRequest) -> Json:
    return await _send(request, _parse(request, pb.OpenDisputeRequest()))


async def close_dispute(request: PageRequest) -> Json:
    command = _parse(request, pb.CloseDisputeRequest())
    for seat, typed in list(command.refunds.items()):
        command.refunds[seat] = plain_amount(typed)
    return await _send(request, command)


def _parse(request: PageRequest, command: Command) -> Command:
    try:
        json_format.Parse(request.body, command)
    except (json_format.ParseError, UnicodeError):
        raise page_error("malformed", field="body") from None
    command.hand_id = request.fields["hand"]
    return command


async def _send(request: PageRequest, command: Command) -> Json:
    if request.context.temporary:
        raise page_error("nothing-is-kept")
    call = ServiceCall(command, request.reader, request.language)
    await request.context.executors.commands.execute(call)
    return {}


def list_disputes(request: PageRequest) -> Json:
    if request.reader.role is Role.ANALYST:
        return {"hands": [], "after": None}
    hands, after = _decided(request) if request.text("decided") else _undecided(request)
    return {"hands": hands, "after": after}


def _undecided(request: PageRequest) -> tuple[list[Json], int | None]:
    rows = (
        (position, _row(listing, request, view, still_open))
        for position, listing in search.matching(request, Filter(disputed=True), PAGE)
        for view in [queries.view_of(request.context.history, listing.id, request.reader)]
        if (still_open := [each for each in view.disputes().values() if each.closed is None])
    )
    return search.first_page(rows, search.PAGE_HANDS)


def _decided(request: PageRequest) -> tuple[list[Json], int | None]:
    """Lists decided disputes, latest first. They have no index, so a call scans part of the log."""
    history, reader = request.context.history, request.reader
    until = min(request.number("after") or history.head(), history.head())
    start = max(0, until - EVENTS_SEARCHED)
    rows: list[Json] = []
    while places := history.decisions(start, until, PAGE):
        listings = {each.id: each for each in history.catalogue.by_ids([p.hand_id for p in places])}
        reached = permissions.reached(history, reader, list(listings))
        for position, hand_id, index in places:
            listing, until = listings[hand_id], position - 1
            if hand_id not in reached:
                continue
            view = queries.view_of(history, hand_id, reader)
            if isinstance(closed := view.event(index)[0], DisputeClosed):
                listing = search.without_hidden_notes(request, listing)
                rows.append(_row(listing, request, view, [view.disputes()[closed.dispute]]))
            if len(rows) == search.PAGE_HANDS:
                return rows, until
    return rows, start or None


def _row(listing: Listing, request: PageRequest, view: View, shown: list[Dispute]) -> Json:
    disputes = [_dispute_json(each.event, each, view.opening.players) for each in shown]
    is_open = any(each.closed is None for each in shown)
    return search.row(listing, request) | {"disputes": disputes, "disputed": is_open}


def _dispute_json(number: int, dispute: Dispute, names: Sequence[str]) -> Json:
    opened, closed = dispute.opened, dispute.closed
    seat = opened.seat if opened else None
    return {
        "event": number,
        "opened": _as_datetime(dispute.opened_at) if opened else None,
        "seat": seat,
        "player": None if seat is None else names[seat],
        "claim": opened.claim if opened else "",
        "closed": closed
        and {
            "at": _as_datetime(dispute.closed_at),
            "by": closed.by,
            "outcome": closed.outcome,
            "decision": closed.decision,
            "goodwill": closed.goodwill,
            "refunds": [
                {"player": names[seat], "amount": f"{paid:f}"} for seat, paid in closed.refunds
            ],
        },
    }


def disputes_json(hand: HandDisputes) -> Json:
    """A hand's disputes, and each player's balance of refunds."""
    names, balances = hand.view.opening.players, hand.balances()
    return {
        "disputes": [_dispute_json(*each, names) for each in hand.numbered.items()],
        "balances": {
            str(seat): each._asdict() | {"outstanding": each.outstanding}
            for seat, each in balances.items()
        },
    }


def _as_datetime(microseconds: int) -> datetime:
    return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=microseconds)
