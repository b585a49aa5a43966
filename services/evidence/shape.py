"""Checks that events are well formed and in order, which a signature alone does not prove."""

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from google.protobuf.message import DecodeError

from cardspeak.domain.facts import Part, face_down
from cardspeak.formats.presets.content import from_content
from cardspeak.services.store.codec import FACTS, REMEMBERED, Codec, pinned_id
from cardspeak.services.store.encoded import EncodedEvent
from cardspeak.services.store.hash_chain import HASH_BYTES, HASH_FIELD
from cardspeak.services.store.mapper import FACE_DOWN_TOPIC, RECEIPT_TOPIC
from cardspeak.services.store.pack import PackedHand
from cardspeak.services.store.tournament_aggregate import OPENED_TOPIC
from cardspeak.services.store.tournament_aggregate import TOPICS as TOURNAMENT_TOPICS
from cardspeak.v1 import events_pb2 as pb

_OPENINGS = {kind.__name__ for kind in FACTS.values() if kind.part is Part.OPENING}
_AFTER_THE_RECEIPT = {"DisputeOpened", "DisputeClosed", "Superseded", "RuledAgain"}
_ENDED = {"Receipt", *_AFTER_THE_RECEIPT}
_SECRET = {name for name, kind in FACTS.items() if kind.secret.fields}
_CODEC = Codec(from_content)  # No fact with a secret names house rules.
_HASH_END = len(HASH_FIELD) + HASH_BYTES
_PREFIX = f"{pb.DESCRIPTOR.package}."


class ParsedEvent(NamedTuple):
    """What a stored event's bytes hold, wherever it stands in the log."""

    event: bytes
    matches_seal: bool
    is_consistent: bool
    rules: str
    edition: int  # See `edition_of`.


def parse_event(topic: str, state: bytes) -> ParsedEvent | None:
    """None unless `state` is a `Stored` message as a store writes it, with its hash last."""
    body, end = state[:-_HASH_END], state[-_HASH_END:-HASH_BYTES]
    if end != HASH_FIELD:
        return None
    # Hands that were imported together share a time, so their short events repeat.
    return (_parse_cached if len(body) < 48 else _parse)(topic, body)


def _parse(topic: str, body: bytes) -> ParsedEvent | None:
    try:
        stored = pb.Stored.FromString(body)
        event = pb.Event.FromString(stored.event)
        sealed = pb.Sealed.FromString(stored.sealed) if stored.sealed else None
    except DecodeError:
        return None
    stored.DiscardUnknownFields()
    if stored.hash or stored.SerializeToString() != body:
        return None
    matches_seal = event.seal == (stored.sealed and sha256(stored.sealed).digest())
    rules = pinned_id(event.fact) if topic.removeprefix(_PREFIX) in _OPENINGS else ""
    consistent = is_consistent(topic, event, sealed)
    return ParsedEvent(stored.event, matches_seal, consistent, rules, edition_of(event))


_parse_cached = lru_cache(maxsize=1 << 12)(_parse)


class ParsedPack(NamedTuple):
    rules: str
    edition: int


def parse_packed(hand: PackedHand) -> ParsedPack | None:
    """None unless it holds the consistent events of one hand, from its opening to its receipt."""
    opening, *later = hand.events
    parse = _parse_repeated if hand.is_cacheable else _parse_encoded
    first = _parse_encoded(opening)
    if not (first and all(map(parse, later))):
        return None
    last, topics = parse(later[-1]) if later else None, [each.topic for each in hand.events]
    in_order = topics[-1] == RECEIPT_TOPIC and all(map(may_follow, [None, *topics], topics))
    return ParsedPack(first.rules, last.edition) if last and in_order else None


def _parse_encoded(encoded: EncodedEvent) -> ParsedPack | None:
    """Its time and salt bear on no check, so an event that repeats is checked once."""
    try:
        event = pb.Event.FromString(encoded.public)
        sealed = None if encoded.secret is None else pb.Sealed.FromString(encoded.secret)
    except DecodeError:
        return None
    if event.seal:
        return None
    if sealed is not None:
        event.seal = b"sealed"  # Opening the pack gave it its true seal.
    if not is_consistent(encoded.topic, event, sealed):
        return None
    is_opening = encoded.topic.removeprefix(_PREFIX) in _OPENINGS
    return ParsedPack(pinned_id(event.fact) if is_opening else "", edition_of(event))


_parse_repeated = lru_cache(maxsize=REMEMBERED)(_parse_encoded)


def edition_of(event: pb.Event) -> int:
    """A receipt's edition of the rules, or 0 for other events. Edition 1 left the field unset."""
    return (event.receipt.edition or 1) if event.HasField("receipt") else event.ruled_again.edition


@lru_cache(maxsize=1 << 10)
def may_follow(before: str | None, topic: str) -> bool:
    """Whether `topic` may come next. The order is opening, facts, close, receipt, later events.

    A tournament's stream is its opening, and then only its own events.
    """
    if topic in TOURNAMENT_TOPICS or before in TOURNAMENT_TOPICS:
        is_opening = topic == OPENED_TOPIC
        return before is None if is_opening else {before, topic} <= {*TOURNAMENT_TOPICS}
    kind = topic.removeprefix(_PREFIX)
    if before is None or kind in _OPENINGS:
        return before is None and kind in _OPENINGS
    last = before.removeprefix(_PREFIX)
    return (kind == "Receipt") == (last == "HandClosed") and (
        (kind in _AFTER_THE_RECEIPT) == (last in _ENDED)
    )


def is_consistent(topic: str, event: pb.Event, sealed: pb.Sealed | None) -> bool:
    """Whether the topic, the public part and the sealed part all describe the same event.

    A sealed part may only turn cards up, or two readers could be given two rulings.
    """
    body = getattr(event, event.WhichOneof("body") or "", None)
    if body is None:
        return False
    has_fact = sealed is not None and sealed.HasField("fact")
    if not isinstance(body, pb.Fact):
        return topic == body.DESCRIPTOR.full_name and not has_fact
    kind = body.WhichOneof("kind")
    if topic != (getattr(body, kind).DESCRIPTOR.full_name if kind else FACE_DOWN_TOPIC):
        return False
    if kind and kind not in _SECRET:
        return not has_fact and (not event.seal or topic.removeprefix(_PREFIX) in _OPENINGS)
    return sealed is None or _face_down(sealed.fact) == body


def _face_down(whole: pb.Fact) -> pb.Fact | None:
    """The public form of a sealed fact, or None if it cannot be decoded."""
    try:
        shown = face_down(_CODEC.decode(whole))
    except (ValueError, LookupError, ArithmeticError):
        return None
    return pb.Fact() if shown is None else _CODEC.encode(shown)
