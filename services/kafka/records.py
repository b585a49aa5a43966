"""A page of the log as Kafka's records. All that they hold comes from views."""

from collections.abc import Iterator, Mapping, Sequence

from cardspeak.domain.facts import Fact
from cardspeak.services.kafka.sending import Headers, Outgoing
from cardspeak.services.kafka.topics import EVENTS, HANDS, HIDDEN_CARDS, Topic
from cardspeak.services.live import messages
from cardspeak.services.store.application import HandHistory, Place
from cardspeak.services.store.catalogue import Filter, Listing, lineage_of
from cardspeak.services.store.codec import Codec
from cardspeak.services.views import AUDITOR, WITHHELD, Reader, Role, View
from cardspeak.v1 import events_pb2
from cardspeak.v1.report_pb2 import Finding
from cardspeak.v1.service_pb2 import HandEvent
from cardspeak.v1.stream_pb2 import ClosedHand

PUBLIC = Reader(Role.ANALYST, results=True)

_EVENT = ("type", HandEvent.DESCRIPTOR.full_name.encode())
_CLOSED = ("type", ClosedHand.DESCRIPTOR.full_name.encode())


def records_of(
    history: HandHistory, places: Sequence[Place], topics: Mapping[str, Topic], language: str
) -> Iterator[Outgoing]:
    """In the log's order. A closed hand goes out with its receipt, which only an ended one has."""
    events = history.events_of_each(list(dict.fromkeys(place.hand_id for place in places)))
    views = {hand_id: View(own, PUBLIC) for hand_id, own in events.items()}
    receipts = [place for place in places if place.version == len(views[place.hand_id].facts)]
    listings, codec = _listings(history, receipts, views), history.codec
    if topic := topics.get(EVENTS):
        for place in places:
            yield _event(topic, place, views[place.hand_id], codec)
    for place in receipts:
        hand_id, listing = place.hand_id, listings.get(place.hand_id)
        if topic := topics.get(HANDS):
            yield _closed(topic, place, views[hand_id], listing, codec, language)
        if topic := topics.get(HIDDEN_CARDS):
            yield _closed(topic, place, View(events[hand_id], AUDITOR), listing, codec, language)


def _listings(
    history: HandHistory, receipts: Sequence[Place], views: Mapping[str, View]
) -> dict[str, Listing]:
    """Only an imported hand can be a version of another, and its events lie together in the log."""
    for position, hand_id, version in receipts:
        if views[hand_id].live is None and lineage_of(views[hand_id].opening):
            page = history.catalogue.page(Filter(), position - version - 1, len(views))
            return {listing.id: listing for _, listing in page}
    return {}


def _event(topic: Topic, place: Place, view: View, codec: Codec) -> Outgoing:
    event = HandEvent(position=place.position)
    messages.fill_event(event, view, place.version, codec)
    body = event.WhichOneof("body") or "withheld"
    kind = event.fact.WhichOneof("kind") if body == "fact" else body
    headers = [_EVENT, *_place(place), ("kind", (kind or body).encode())]
    record = Outgoing(topic, view.id.encode(), event.SerializeToString(), headers)
    if body != "withheld" and 2 * len(record.value) > topic.most_bytes and not record.fits:
        event.ClearField(body)
        event.redacted = True
        return record._replace(value=event.SerializeToString())
    return record


def _closed(
    topic: Topic, place: Place, view: View, listing: Listing | None, codec: Codec, language: str
) -> Outgoing:
    hand = ClosedHand(
        hand_id=view.id,
        position=place.position,
        players=view.opening.players,
        report=messages.report_out(view.result(language), view),
        facts=(_fact(view, index, codec) for index in range(place.version)),
    )
    if listing and listing.version_of:
        hand.version_of, hand.conflict = listing.version_of, listing.conflict
    hand.recorded_at.FromMicroseconds(view.recorded_at(place.version))
    first = hand.facts[0]
    hand.details.CopyFrom(getattr(first, first.WhichOneof("kind") or "").details)
    headers = [_CLOSED, *_place(place), ("verdict", hand.report.verdict.encode())]
    record = Outgoing(topic, view.id.encode(), hand.SerializeToString(), headers)
    return record if record.fits else record._replace(value=_abridged(hand))


def _fact(view: View, index: int, codec: Codec) -> events_pb2.Fact:
    fact, _ = view.event(index)
    assert isinstance(fact, Fact)
    return events_pb2.Fact() if fact is WITHHELD else codec.encode(fact)


def _abridged(hand: ClosedHand) -> bytes:
    firsts: dict[str, Finding] = {}
    for found in hand.report.findings:
        firsts.setdefault(found.rule, found)
    hand.report.ClearField("findings")
    hand.report.findings.extend(firsts.values())
    hand.ClearField("facts")
    hand.abridged = True
    return hand.SerializeToString()


def _place(place: Place) -> Headers:
    return [("version", b"%d" % place.version), ("position", b"%d" % place.position)]
