"""The pages of a subscription: the log's events, each as its subscriber may see it."""

from collections.abc import Iterator, Sequence

from cardspeak.services.commands import messages, permissions
from cardspeak.services.commands.errors import Reason, rejected
from cardspeak.services.commands.queries import view_of
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.store.application import EventRef, HandHistory
from cardspeak.v1 import service_pb2 as pb

LOG_PAGE = 200


def first_page(history: HandHistory, call: ServiceCall) -> pb.SubscribeResponse:
    """Returns a subscription's first page, which has its starting position and no events."""
    request: pb.SubscribeRequest = call.request
    if request.hand_id:
        request.hand_id = view_of(history, request.hand_id, call.reader).id  # It may be a number.
    head = history.head()
    position = request.after if request.HasField("after") else head
    position_hash = history.hash_at(position)
    if request.after_hash not in (b"", position_hash):
        raise rejected(Reason.LOG_REWOUND, position=position)
    if position > head:
        raise rejected(Reason.NO_SUCH_POSITION, position=position, last=head)
    return pb.SubscribeResponse(position=position, position_hash=position_hash)


def follow(
    history: HandHistory, call: ServiceCall, last: pb.SubscribeResponse
) -> tuple[pb.SubscribeResponse, bool]:
    """Returns a subscription's page after `last`, and whether more events may be waiting."""
    places = history.places(last.position, LOG_PAGE, call.request.hand_id or None)
    response = pb.SubscribeResponse(position=last.position, position_hash=last.position_hash)
    if places:
        response.position = places[-1].position
        response.position_hash = history.hash_at(response.position)
        response.events.extend(_events_at(history, places, call))
    # Checked after the page is read, so that a restore or a failover meanwhile is noticed too.
    if history.hash_at(last.position) != last.position_hash:
        raise rejected(Reason.LOG_REWOUND, position=last.position)
    return response, len(places) == LOG_PAGE


def _events_at(
    history: HandHistory, places: Sequence[EventRef], call: ServiceCall
) -> Iterator[pb.HandEvent]:
    reader, ids = call.reader, list({place.hand_id for place in places})
    sites = history.tournaments.sites_of(ids) if call.request.tournaments else {}
    reached = {each for each, site in sites.items() if permissions.reaches_site(reader, site)}
    of_tournaments = history.tournament_events([p for p in places if p.hand_id in reached])
    hands = permissions.reached(history, reader, ids)
    views = {hand_id: view_of(history, hand_id, reader) for hand_id in hands}
    for place in places:
        position, hand_id, index = place
        if place in of_tournaments:
            yield messages.tournament_event_out(of_tournaments[place], position)
        elif hand_id in views and views[hand_id].shows(index):
            event = pb.HandEvent(position=position)
            messages.fill_event(event, views[hand_id], index, history.codec)
            yield event
