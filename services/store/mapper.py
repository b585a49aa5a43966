"""Maps a hand's events to rows of the log and back, with hidden cards sealed apart.

A function named `..._out` encodes, and its `..._back` decodes.
"""

import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from hashlib import sha256
from typing import Any
from uuid import UUID

from eventsourcing.domain import DomainEventProtocol
from eventsourcing.persistence import Mapper, StoredEvent

from cardspeak.domain.facts import Fact, Opening, face_down
from cardspeak.formats.presets.content import from_content
from cardspeak.projections.receipt import Receipt
from cardspeak.projections.ruling import Verdict
from cardspeak.services.store import aggregate, disputes, tournament_aggregate, wire
from cardspeak.services.store.aggregate import HandAggregate, HandEvent, LiveMode, RequestMark
from cardspeak.services.store.codec import REMEMBERED, REPEATING, TOPICS, Codec
from cardspeak.services.store.encoded import SALT_BYTES, EncodedEvent, stamped
from cardspeak.services.store.pack import PackedHand
from cardspeak.v1 import events_pb2 as pb
from cardspeak.v1.hand_pb2 import Details

FACE_DOWN_TOPIC = pb.Fact.DESCRIPTOR.full_name
RECEIPT_TOPIC = pb.Receipt.DESCRIPTOR.full_name
_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_VERDICTS = frozenset(Verdict)
_ENCODER = Codec(from_content)  # It never decodes, so it looks no house rules up.
_encoded_before: dict[Fact, EncodedEvent] = {}


class HandMapper(Mapper[UUID]):
    """Uses protobuf names as topics. The library's mapper would store and import Python paths."""

    def __init__(self, codec: Codec) -> None:
        self.codec = codec
        self._read_before = lru_cache(maxsize=REMEMBERED)(self._read)
        self._fact_before = lru_cache(maxsize=REMEMBERED)(self._fact)

    def to_stored_event(self, domain_event: DomainEventProtocol[UUID]) -> StoredEvent:
        assert isinstance(domain_event, HandEvent)
        stamp = stamp_of(domain_event.timestamp, domain_event.request)
        body = self._body_out(domain_event)
        salt = b"" if body.secret is None else os.urandom(SALT_BYTES)
        topic, _, state = stamped(body, stamp, salt)
        return StoredEvent(
            domain_event.originator_id, domain_event.originator_version, topic, state
        )

    def to_domain_event(self, stored_event: StoredEvent) -> DomainEventProtocol[UUID]:
        assert isinstance(stored_event.originator_id, UUID)
        return self.read(
            stored_event.originator_id, stored_event.originator_version, stored_event.state
        )

    def read(self, hand_id: UUID, version: int, state: bytes) -> HandEvent:
        stored = pb.Stored.FromString(state)
        # Hands that were imported together share a time, so their public events often repeat.
        read = self._read if stored.sealed else self._read_before
        at, request, kind, *body = read(stored.event, stored.sealed, bool(version))
        domain_event: HandEvent = kind(hand_id, version, at, *body, request=request)
        return domain_event

    def read_packed(self, hand: PackedHand) -> list[HandEvent]:
        """The same events as `read` gives for the hand's rows, without making the rows."""
        hand_id, shared_time, events = UUID(hand.id), _time_in(hand.stamp), []
        for version, each in enumerate(hand.events):
            read = self._read_before if version and hand.is_cacheable else self._read
            at, request, kind, *body = read(each.public, each.secret or b"", bool(version))
            events.append(kind(hand_id, version, shared_time or at, *body, request=request))
        return events

    def imported(self, hand: PackedHand) -> tuple[Opening, aggregate.Origin, Receipt] | None:
        """All that the catalogue needs of a packed hand, or None if the hand was not imported."""
        first, last = hand.events[0], hand.events[-1]
        event, sealed = pb.Event.FromString(first.public), pb.Sealed.FromString(first.secret or b"")
        if event.HasField("live") or not event.HasField("origin"):
            return None
        opening = self.codec.decode(event.fact)
        read = self._read_before if hand.is_cacheable else self._read
        *_, receipt = read(last.public, last.secret or b"", True)
        assert isinstance(opening, Opening)
        return opening, _origin_back(event.origin, sealed), receipt

    def packed_facts(self, hand: PackedHand) -> list[Fact]:
        """The facts of a packed hand, which ends with its receipt."""
        event = pb.Event.FromString(hand.events[0].public)
        opening = aggregate.in_mode(self.codec.decode(event.fact), live_back(event))
        read = self._fact_before if hand.is_cacheable else self._fact
        return [opening, *map(read, hand.events[1:-1])]

    def packed_origin(self, hand: PackedHand) -> aggregate.Origin | None:
        first = hand.events[0]
        event, sealed = pb.Event.FromString(first.public), pb.Sealed.FromString(first.secret or b"")
        return _origin_back(event.origin, sealed) if event.HasField("origin") else None

    def _fact(self, event: EncodedEvent) -> Fact:
        fact = _whole_fact(
            pb.Event.FromString(event.public), pb.Sealed.FromString(event.secret or b"")
        )
        return self.codec.decode(fact)

    def _body_out(self, domain_event: Any) -> EncodedEvent:
        if isinstance(domain_event, HandAggregate.Recorded):
            return fact_out(domain_event.fact)
        if isinstance(domain_event, HandAggregate.Started):
            return opening_out(
                fact_out(domain_event.opening), domain_event.origin, domain_event.live
            )
        if isinstance(domain_event, tournament_aggregate.TournamentEvent):
            return tournament_aggregate.event_out(domain_event)
        if isinstance(domain_event, HandAggregate.Receipted):
            return receipt_out(domain_event.receipt)
        if isinstance(domain_event, HandAggregate.Replaced):
            event = pb.Event(superseded=pb.Superseded(by=domain_event.superseded.by))
            return EncodedEvent(pb.Superseded.DESCRIPTOR.full_name, event.SerializeToString(), None)
        if isinstance(domain_event, HandAggregate.RuledAgain):
            event = pb.Event(ruled_again=pb.RuledAgain(edition=domain_event.receipt.edition))
            secret = pb.Sealed(ruling=disputes.receipt_out(domain_event.receipt))
            topic = pb.RuledAgain.DESCRIPTOR.full_name
        elif isinstance(domain_event, HandAggregate.Disputed):
            opened = disputes.opened_out(domain_event.opened)
            secret = pb.Sealed(
                text=opened.claim, ruling=opened.ruling, seat=domain_event.opened.seat
            )
            opened = pb.DisputeOpened(by=opened.by)
            event, topic = pb.Event(dispute_opened=opened), opened.DESCRIPTOR.full_name
        else:
            closed = disputes.closed_out(domain_event.closed)
            secret = pb.Sealed(
                text=closed.decision, refunds=closed.refunds, goodwill=closed.goodwill
            )
            closed = pb.DisputeClosed(dispute=closed.dispute, outcome=closed.outcome, by=closed.by)
            event, topic = pb.Event(dispute_closed=closed), closed.DESCRIPTOR.full_name
        return EncodedEvent(topic, event.SerializeToString(), secret.SerializeToString())

    def _read(self, public: bytes, secret: bytes, is_later: bool) -> tuple[Any, ...]:
        """An event's time, request mark and class, followed by that class's own fields."""
        event, sealed = pb.Event.FromString(public), pb.Sealed.FromString(secret)
        if event.seal and event.seal != sha256(secret).digest():
            raise ValueError("sealed cards do not match their seal")
        at, mark = _EPOCH + event.recorded_at * _MICROSECOND, event.request
        is_marked = mark.key or mark.token
        request = RequestMark(mark.key, mark.digest, mark.first, mark.token) if is_marked else None
        return at, request, *self._body_back(event, sealed, is_later)

    def _body_back(self, event: pb.Event, sealed: pb.Sealed, is_later: bool) -> tuple[Any, ...]:
        body = event.WhichOneof("body")
        if body == "receipt":
            return HandAggregate.Receipted, _receipt_back(sealed)
        if body in ("tournament_opened", "tournament_event"):
            return tournament_aggregate.event_back(event, sealed)
        if body == "ruled_again":
            return HandAggregate.RuledAgain, _receipt_back(sealed)
        if body == "superseded":
            return HandAggregate.Replaced, aggregate.Superseded(event.superseded.by)
        if body == "dispute_opened":
            return HandAggregate.Disputed, disputes.opened_back(event.dispute_opened, sealed)
        if body == "dispute_closed":
            return HandAggregate.Decided, disputes.closed_back(event.dispute_closed, sealed)
        fact = self.codec.decode(_whole_fact(event, sealed))
        if is_later:
            return HandAggregate.Recorded, fact
        if not isinstance(fact, Opening):
            raise ValueError("it does not start with an opening")
        origin = _origin_back(event.origin, sealed) if event.HasField("origin") else None
        live = live_back(event)
        opening = aggregate.in_mode(fact, live)
        return HandAggregate.Started, aggregate.AGGREGATE_TOPIC, opening, origin, live


def live_back(event: pb.Event) -> LiveMode | None:
    mode = event.live.mode
    return LiveMode(mode == pb.MODE_ENFORCE, event.live.redeal_of) if mode else None


def microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def fact_out(fact: Fact) -> EncodedEvent:
    if type(fact) not in REPEATING:
        return _fact_out(fact)
    if (encoded := _encoded_before.get(fact)) is None:
        if len(_encoded_before) >= REMEMBERED:
            _encoded_before.clear()
        encoded = _encoded_before[fact] = _fact_out(fact)
    return encoded


def facts_out(facts: Sequence[Fact]) -> list[EncodedEvent]:
    """`fact_out` for all of a hand's facts. Nearly all repeat, and need only a look-up."""
    known = _encoded_before.get
    return [_fact_out(facts[0]), *[known(fact) or fact_out(fact) for fact in facts[1:]]]


def _fact_out(fact: Fact) -> EncodedEvent:
    public = face_down(fact)  # Raises for a kind of fact that does not declare its secrets.
    whole, topic = _ENCODER.wire(fact), TOPICS[type(fact)]
    if public is None:
        shown, topic = b"", FACE_DOWN_TOPIC
    elif public is fact:
        return EncodedEvent(topic, wire.field(wire.EVENT_FACT, whole), None, whole)
    else:
        shown = _ENCODER.encode(public).SerializeToString()
    secret = wire.field(wire.SEALED_FACT, whole)
    return EncodedEvent(topic, wire.field(wire.EVENT_FACT, shown), secret, whole)


def opening_out(
    opening: EncodedEvent, origin: aggregate.Origin | None, live: LiveMode | None
) -> EncodedEvent:
    public, secret = opening.public, None
    if origin is not None:
        public += wire.field(wire.EVENT_ORIGIN, _origin_out(origin).SerializeToString())
        secret = _origin_sealed(origin).SerializeToString()
    if live is not None:
        mode = pb.MODE_ENFORCE if live.enforce else pb.MODE_OBSERVE
        public += pb.Event(live=pb.Live(mode=mode, redeal_of=live.redeal_of)).SerializeToString()
    return EncodedEvent(opening.topic, public, secret)


def receipt_out(receipt: Receipt) -> EncodedEvent:
    secret = wire.field(wire.SEALED_RULING, disputes.receipt_out(receipt).SerializeToString())
    return EncodedEvent(RECEIPT_TOPIC, _receipt_event(receipt.edition), secret)


def _receipt_back(sealed: pb.Sealed) -> Receipt:
    if sealed.ruling.verdict not in _VERDICTS:
        raise ValueError("its receipt has no verdict")
    return disputes.receipt_back(sealed.ruling)


@cache
def _receipt_event(edition: int) -> bytes:
    """A receipt's public part: its edition, so that evidence cannot claim an earlier one."""
    return pb.Event(receipt=pb.Receipt(edition=edition)).SerializeToString()


def stamp_of(moment: datetime, request: RequestMark | None = None) -> bytes:
    stamp = pb.Event(recorded_at=microseconds(moment)).SerializeToString()
    return stamp + mark_of(request) if request else stamp


def mark_of(request: RequestMark) -> bytes:
    mark = pb.Request(
        key=request.key, digest=request.digest, first=request.first, token=request.token
    )
    return pb.Event(request=mark).SerializeToString()


@lru_cache(maxsize=64)
def _time_in(stamp: bytes) -> datetime | None:
    return _EPOCH + pb.Event.FromString(stamp).recorded_at * _MICROSECOND if stamp else None


def _whole_fact(event: pb.Event, sealed: pb.Sealed) -> pb.Fact:
    return sealed.fact if sealed.HasField("fact") else event.fact


def details_in(first_event: bytes) -> Details:
    """Reads an opening's details from its row. Unlike the codec, it needs no house rules."""
    opening = pb.Event.FromString(pb.Stored.FromString(first_event).event).fact
    kind = opening.WhichOneof("kind")
    return getattr(getattr(opening, kind), "details", Details()) if kind else Details()


def _origin_out(origin: aggregate.Origin) -> pb.Origin:
    offsets = [line - origin.line for line in origin.lines]
    return pb.Origin(
        hand=origin.hand, line=origin.line, offsets=offsets, supersedes=origin.supersedes
    )


def _origin_sealed(origin: aggregate.Origin) -> pb.Sealed:
    """The origin's sealed part. It includes the path, which may name a suspect or a case."""
    return pb.Sealed(
        text=origin.text,
        source=origin.source,
        context=origin.context,
        chosen_rules=origin.chosen_rules,
    )


def _origin_back(origin: pb.Origin, sealed: pb.Sealed) -> aggregate.Origin:
    line = origin.line
    return aggregate.Origin(
        sealed.source or origin.source,
        origin.hand,
        line,
        tuple([line + offset for offset in origin.offsets[:]]),
        sealed.text,
        sealed.context,
        sealed.chosen_rules if sealed.HasField("chosen_rules") else None,
        tuple(origin.supersedes),
    )
