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
from cardspeak.domain.thirteen.facts import Arranged, Dealt, Declared
from cardspeak.services.store import disputes
from cardspeak.services.store.aggregate import HandAggregate, HandEvent, Live, Origin, Request
from cardspeak.services.store.codec import TOPICS, Codec
from cardspeak.v1 import events_pb2 as pb

SALT_BYTES = 16
FACE_DOWN_TOPIC = pb.Fact.DESCRIPTOR.full_name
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
        topic, event, secret = self._body_out(happened)
        sealed = b"" if secret is None else _seal(event, secret)
        event.recorded_at = microseconds(happened.timestamp)
        if (request := happened.request) is not None:
            event.request.key, event.request.digest = request.key, request.digest
            event.request.first = request.first
        state = pb.Stored(event=event.SerializeToString(), sealed=sealed).SerializeToString()
        return StoredEvent(happened.originator_id, happened.originator_version, topic, state)

    def to_domain_event(self, stored_event: StoredEvent) -> DomainEventProtocol[UUID]:
        stored = pb.Stored.FromString(stored_event.state)
        event, sealed = pb.Event.FromString(stored.event), pb.Sealed.FromString(stored.sealed)
        if event.seal and event.seal != sha256(stored.sealed).digest():
            raise ValueError("sealed cards do not match their seal")
        hand_id, version = stored_event.originator_id, stored_event.originator_version
        at = _EPOCH + event.recorded_at * _MICROSECOND
        mark = event.request
        request = Request(mark.key, mark.digest, mark.first) if mark.key else None
        kind, *body = self._body_back(event, sealed, version)
        happened: HandEvent = kind(hand_id, version, at, *body, request=request)
        return happened

    def _body_out(self, happened: Any) -> tuple[str, pb.Event, pb.Sealed | None]:
        """The topic, the public event, and what is to be sealed."""
        if isinstance(happened, HandAggregate.Recorded):
            fact, public = happened.fact, face_down(happened.fact)
            if isinstance(fact, Declared):  # It has no face-down form.
                whole = pb.Sealed(fact=self.codec.encode(fact))
                return FACE_DOWN_TOPIC, pb.Event(fact=pb.Fact()), whole
            secret = None if public is fact else pb.Sealed(fact=self.codec.encode(fact))
            return TOPICS[type(fact)], pb.Event(fact=self.codec.encode(public)), secret
        if isinstance(happened, HandAggregate.Started):
            event, origin = pb.Event(fact=self.codec.encode(happened.opening)), happened.origin
            if (live := happened.live) is not None:
                event.live.mode = pb.MODE_ENFORCE if live.enforce else pb.MODE_OBSERVE
                event.live.redeal_of = live.redeal_of
            if origin is None:
                return TOPICS[type(happened.opening)], event, None
            event.origin.CopyFrom(_origin_out(origin))
            return TOPICS[type(happened.opening)], event, pb.Sealed(text=origin.text)
        if isinstance(happened, HandAggregate.Receipted):
            receipt = disputes.receipt_out(happened.receipt)
            return (
                receipt.DESCRIPTOR.full_name,
                pb.Event(receipt=pb.Receipt()),
                pb.Sealed(ruling=receipt),
            )
        if isinstance(happened, HandAggregate.Disputed):
            opened = disputes.opened_out(happened.opened)
            secret = pb.Sealed(text=opened.claim, ruling=opened.ruling)
            opened.ClearField("claim")
            opened.ClearField("ruling")
            return opened.DESCRIPTOR.full_name, pb.Event(dispute_opened=opened), secret
        closed = disputes.closed_out(happened.closed)
        secret = pb.Sealed(text=closed.decision)
        closed.ClearField("decision")
        return closed.DESCRIPTOR.full_name, pb.Event(dispute_closed=closed), secret

    def _body_back(self, event: pb.Event, sealed: pb.Sealed, version: int) -> tuple[Any, ...]:
        """The event's class, and then its own fields."""
        body = event.WhichOneof("body")
        if body == "receipt":
            return HandAggregate.Receipted, disputes.receipt_back(sealed.ruling)
        if body == "dispute_opened":
            return HandAggregate.Disputed, disputes.opened_back(event.dispute_opened, sealed)
        if body == "dispute_closed":
            return HandAggregate.Decided, disputes.closed_back(event.dispute_closed, sealed)
        fact = self.codec.decode(sealed.fact if sealed.HasField("fact") else event.fact)
        if version > HandAggregate.INITIAL_VERSION:
            return HandAggregate.Recorded, fact
        origin = _origin_back(event.origin, sealed.text) if event.HasField("origin") else None
        mode = event.live.mode
        live = Live(mode == pb.MODE_ENFORCE, event.live.redeal_of) if mode else None
        return HandAggregate.Started, get_topic(HandAggregate), fact, origin, live


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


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
