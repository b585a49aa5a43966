"""Each event's hash takes in the one before it in its hand, so writers never share a head."""

from collections.abc import Callable, Sequence
from hashlib import sha256

from eventsourcing.persistence import StoredEvent

from cardspeak.v1 import events_pb2 as pb

HASH_BYTES = 32
BEFORE_THE_FIRST = bytes(HASH_BYTES)
# The hash is the last field of a `Stored`, so it is added to the bytes and read off their end.
_HASH_FIELD = pb.Stored(hash=BEFORE_THE_FIRST).SerializeToString()[:-HASH_BYTES]


def link(previous: bytes, hand: bytes, index: int, topic: str, event: bytes) -> bytes:
    return sha256(previous + hand + index.to_bytes(4) + topic.encode() + b"\0" + event).digest()


def linked(
    events: Sequence[StoredEvent], hash_of: Callable[[str, int], bytes]
) -> list[StoredEvent]:
    """`hash_of` gives that of an event that is already stored."""
    heads: dict[object, tuple[bytes, bytes]] = {}
    rows = []
    for each in events:
        hand_id, index = each.originator_id, each.originator_version
        if (head := heads.get(hand_id)) is None:
            digits = str(hand_id).replace("-", "")
            head = bytes.fromhex(digits), hash_of(digits, index - 1) if index else BEFORE_THE_FIRST
        hand, previous = head
        own = link(previous, hand, index, each.topic, pb.Stored.FromString(each.state).event)
        heads[hand_id] = hand, own
        rows.append(StoredEvent(hand_id, index, each.topic, each.state + _HASH_FIELD + own))
    return rows
