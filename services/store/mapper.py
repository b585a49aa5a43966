"""An aggregate's events to rows of the log and back, with hidden cards sealed apart."""

import secrets
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any
from uuid import UUID

from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import Mapper, StoredEvent
from eventsourcing.utils import get_topic
from msgspec.structs import replace

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.facts import Fact
from cardspeak.domain.poker.facts import Exposed, HoleCards, Unread
from cardspeak.domain.thirteen.facts import Arranged, Dealt
from cardspeak.projections.receipt import Receipt
from cardspeak.services.store.aggregate import HandAggregate, Origin
from cardspeak.services.store.codec import TOPICS, Codec
from cardspeak.v1 import events_pb2 as pb

SALT_BYTES = 16
_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)


def face_down(fact: Fact) -> Fact:
    """The fact as the table sees it."""
    if isinstance(fact, HoleCards | Dealt):
        return type(fact)(fact.seat, (UNKNOWN,) * len(fact.cards))
    if isinstance(fact, Arranged):
        return Arranged(fact.seat, tuple((UNKNOWN,) * len(row) for row in fact.rows))
    if isinstance(fact, Exposed) and fact.new is not None:
        return replace(fact, new=UNKNOWN)
    if isinstance(fact, Unread):  # It may name hole cards.
        return replace(fact, text="")
    return fact


class HandMapper(Mapper[UUID]):
    """Topics are protobuf names. The library's mapper stores Python paths, and imports them."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec

    def to_stored_event(self, domain_event: DomainEventProtocol[UUID]) -> StoredEvent:
        happened: Any = domain_event
        sealed = b""
        if isinstance(happened, HandAggregate.Receipted):
            topic = pb.Receipt.DESCRIPTOR.full_name
            event = pb.Event(receipt=_receipt_out(happened.receipt))
        elif isinstance(happened, HandAggregate.Started):
            topic = TOPICS[type(happened.opening)]
            event = pb.Event(fact=self.codec.encode(happened.opening))
            if happened.origin is not None:
                event.origin.CopyFrom(_origin_out(happened.origin))
                sealed = _seal(event, pb.Sealed(text=happened.origin.text))
        else:
            fact, public = happened.fact, face_down(happened.fact)
            topic, event = TOPICS[type(fact)], pb.Event(fact=self.codec.encode(public))
            if public is not fact:
                sealed = _seal(event, pb.Sealed(fact=self.codec.encode(fact)))
        event.recorded_at = (happened.timestamp - _EPOCH) // _MICROSECOND
        state = pb.Stored(event=event.SerializeToString(), sealed=sealed).SerializeToString()
        return StoredEvent(happened.originator_id, happened.originator_version, topic, state)

    def to_domain_event(self, stored_event: StoredEvent) -> DomainEventProtocol[UUID]:
        stored = pb.Stored.FromString(stored_event.state)
        event, sealed = pb.Event.FromString(stored.event), pb.Sealed.FromString(stored.sealed)
        if event.seal and event.seal != sha256(stored.sealed).digest():
            raise ValueError("sealed cards do not match their seal")
        hand_id, version = stored_event.originator_id, stored_event.originator_version
        assert isinstance(hand_id, UUID)
        at = _EPOCH + event.recorded_at * _MICROSECOND
        if event.HasField("receipt"):
            return HandAggregate.Receipted(hand_id, version, at, _receipt_back(event.receipt))
        fact = self.codec.decode(sealed.fact if sealed.HasField("fact") else event.fact)
        if version > HandAggregate.INITIAL_VERSION:
            return HandAggregate.Recorded(hand_id, version, at, fact)
        origin = _origin_back(event.origin, sealed.text) if event.HasField("origin") else None
        return HandAggregate.Started(hand_id, version, at, get_topic(HandAggregate), fact, origin)


def _seal(event: pb.Event, secret: pb.Sealed) -> bytes:
    secret.salt = secrets.token_bytes(SALT_BYTES)
    sealed = secret.SerializeToString()
    event.seal = sha256(sealed).digest()
    return sealed


def _origin_out(origin: Origin) -> pb.Origin:
    offsets = [line - origin.line for line in origin.lines]
    return pb.Origin(source=origin.source, hand=origin.hand, line=origin.line, offsets=offsets)


def _origin_back(origin: pb.Origin, text: str) -> Origin:
    lines = tuple(origin.line + offset for offset in origin.offsets)
    return Origin(origin.source, origin.hand, origin.line, lines, text)


def _receipt_out(receipt: Receipt) -> pb.Receipt:
    return pb.Receipt(
        edition=receipt.edition,
        release=receipt.release,
        verdict=receipt.verdict,
        status=receipt.status,
        net=receipt.net,
        findings=receipt.findings,
    )


def _receipt_back(receipt: pb.Receipt) -> Receipt:
    net, findings = tuple(receipt.net), tuple(receipt.findings)
    return Receipt(receipt.verdict, receipt.status, net, findings, receipt.edition, receipt.release)
