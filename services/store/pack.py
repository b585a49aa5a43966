"""Packs a closed hand's events into one row, and gives back the very same bytes.

Hashes and seals are left out, since they can be worked out again, and the rest is compressed.
Nothing here knows one kind of event from another. docs/proofs.md defines the bytes.
"""

import os
import re
import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from hashlib import shake_256
from importlib.resources import files
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

import zstandard
from google.protobuf.message import DecodeError

from cardspeak.services.store import encoded, hash_chain
from cardspeak.services.store.encoded import SALT_BYTES, SALT_FIELD, EncodedEvent
from cardspeak.services.store.errors import DamagedPack
from cardspeak.v1 import events_pb2
from cardspeak.v1.pack_pb2 import Pack, PackedEvent, PackedEvents

# The dictionary is part of stored format 2. No pack can be read without these very bytes.
DICTIONARY = "format-2.dictionary"
# The compressor's settings are not. These give nearly the size of level 9 in a third of its time.
_SETTINGS = zstandard.ZstdCompressionParameters(
    strategy=zstandard.STRATEGY_GREEDY,
    window_log=18,
    hash_log=17,
    chain_log=17,
    search_log=5,
    min_match=4,
)
CHECK_BYTES = 8
# Far above any hand, so that a forged pack cannot use up the memory.
MOST_BYTES, MOST_EVENTS = 1 << 25, 1 << 16
CACHED_BYTES = 1 << 10  # Longer events seldom repeat, and a cache of them could fill the memory.
_STAMP = re.compile(rb"(\x18[\x80-\xff]*[\x00-\x7f])?")  # `Event.recorded_at`, or nothing.


class EventRow(NamedTuple):
    """An event as format 1 stores it, and as a hand that is not packed still is."""

    position: int
    hand: str
    version: int
    topic: str
    state: bytes


class PackRow(NamedTuple):
    """A row of `packed_hands`."""

    position: int  # Of the first event.
    hand: str
    events: int
    run: int  # How many events stand at consecutive positions, from the first.
    pack: bytes

    def later_positions(self) -> list[int]:
        """The positions after the run, which a live hand has if other tables were playing."""
        if self.run == self.events:
            return []
        steps = Pack.FromString(self.pack).steps
        if len(steps) != self.events - self.run or 0 in steps:
            raise ValueError("its positions are wrong")
        return list(accumulate(steps, initial=self.position + self.run - 1))[1:]


class PackedHand(NamedTuple):
    """A pack that has been opened, and found to match its check."""

    id: str
    positions: Sequence[int]
    events: list[EncodedEvent]
    stamp: bytes
    salts: bytes
    hashes: list[bytes]
    size: int  # In bytes, decompressed.
    is_cacheable: bool  # No event after its opening is long.

    def rows(self) -> list[EventRow]:
        unlinked = encoded.each_stamped(self.events, self.stamp, self.salts)
        events = enumerate(zip(self.positions, unlinked, self.hashes, strict=True))
        return [
            EventRow(position, self.id, index, topic, state + hash_chain.HASH_FIELD + own)
            for index, (position, (topic, _, state), own) in events
        ]


def pack_new(
    hand_ids: Sequence[str], hands: Sequence[list[EncodedEvent]], stamp: bytes
) -> list[tuple[bytes, list[bytes]]]:
    """Seals and packs hands that arrive whole. Returns each one's pack and its events' hashes."""
    frames, made = [_compressed(events, stamp) for events in hands], []
    for hand_id, events, frame in zip(hand_ids, hands, frames, strict=True):
        seed = os.urandom(SALT_BYTES)
        hashes = encoded.hashes_of(hand_id, events, stamp, _salts_from(seed, events))
        pack = Pack(events=frame, check=hashes[-1][:CHECK_BYTES], seed=seed)
        made.append((pack.SerializeToString(), hashes))
    return made


def pack_rows(rows: Sequence[EventRow]) -> PackRow | None:
    """Packs stored rows, or returns None if they would not come back exactly, as when damaged."""
    try:
        packed = _packed(rows)
        return packed if unpack(packed).rows() == rows else None
    except (DamagedPack, DecodeError, TypeError, ValueError):
        return None


def unpack(row: PackRow) -> PackedHand:
    try:
        return _unpacked(row)
    except (DecodeError, TypeError, ValueError, zstandard.ZstdError) as error:
        raise DamagedPack.at(row.position, str(row.hand)) from error


def _packed(rows: Sequence[EventRow]) -> PackRow:
    stored = [events_pb2.Stored.FromString(row.state) for row in rows]
    # Each `Event` before its seal, the seal, and what follows it.
    parts = [
        each.event.partition(encoded.seal_of(each.sealed))
        if each.sealed
        else (each.event, b"", b"")
        for each in stored
    ]
    recorded_at = events_pb2.Event.FromString(stored[0].event).recorded_at
    stamp = events_pb2.Event(recorded_at=recorded_at).SerializeToString()
    if not all(public.endswith(stamp) for public, _, _ in parts):
        stamp = b""
    salted_bytes, events = len(SALT_FIELD) + SALT_BYTES, []
    for row, each, (public, _, rest) in zip(rows, stored, parts, strict=True):
        secret = each.sealed[salted_bytes:] if each.sealed else None
        events.append(_encoded(row.topic, public.removesuffix(stamp), secret, rest))
    steps = [later.position - row.position for row, later in pairwise(rows)]
    run = 1 + len(list(takewhile(lambda step: step == 1, steps)))
    pack = Pack(
        events=_compressed(events, stamp),
        check=hash_chain.hash_of(rows[-1].state)[:CHECK_BYTES],
        salts=b"".join(each.sealed[len(SALT_FIELD) : salted_bytes] for each in stored),
        steps=steps[run - 1 :],
    )
    return PackRow(rows[0].position, rows[0].hand, len(rows), run, pack.SerializeToString())


def _unpacked(row: PackRow) -> PackedHand:
    pack = Pack.FromString(row.pack)
    frame = pack.events
    if not 0 < row.run <= row.events <= MOST_EVENTS:
        raise ValueError("its count of events is wrong")
    if not 0 < (size := zstandard.frame_content_size(frame)) <= MOST_BYTES:
        raise ValueError("it is too large")
    packed = PackedEvents.FromString(_zstd.decompressor.decompress(frame))
    stamp = packed.stamp
    if len(packed.events) != row.events or not _STAMP.fullmatch(stamp):
        raise ValueError("its events are wrong")
    opening, *later = packed.events[:]
    is_cacheable = max(map(len, later), default=0) <= CACHED_BYTES
    events = [_event(opening), *map(_repeated_event if is_cacheable else _event, later)]
    salts = _salts_from(pack.seed, events) if pack.seed else pack.salts
    hashes = encoded.hashes_of(row.hand, events, stamp, salts)
    if hashes[-1][:CHECK_BYTES] != pack.check or len(salts) != encoded.salt_bytes_for(events):
        raise ValueError("it does not match its check")
    positions: Sequence[int] = range(row.position, row.position + row.run)
    if row.run < row.events:
        positions = [*positions, *row.later_positions()]
    return PackedHand(row.hand, positions, events, stamp, salts, hashes, size, is_cacheable)


def _event(item: bytes) -> EncodedEvent:
    event = PackedEvent.FromString(item)
    secret = event.secret if event.HasField("secret") else None
    return _encoded(event.topic, event.public, secret, event.rest)


def _encoded(topic: str, public: bytes, secret: bytes | None, rest: bytes) -> EncodedEvent:
    event = EncodedEvent(topic, public + rest, secret)
    if rest:
        # Readers parse the two as one. That is the true event only if the seal is between fields.
        events_pb2.Event.FromString(public)
        if secret is None or events_pb2.Event.FromString(rest).recorded_at:
            raise ValueError("its seal is misplaced")
        event.rest = len(rest)
    return event


_repeated_event = lru_cache(maxsize=1 << 15)(_event)


def _salts_from(seed: bytes, events: list[EncodedEvent]) -> bytes:
    """One salt tells nothing of another, so evidence can still open some events and not others."""
    return shake_256(seed).digest(encoded.salt_bytes_for(events))


def _compressed(events: list[EncodedEvent], stamp: bytes) -> bytes:
    return _zstd.compressor.compress(encoded.packed_events(events, stamp))


@cache
def _dictionary() -> zstandard.ZstdCompressionDict:
    dictionary = zstandard.ZstdCompressionDict((files(__package__) / DICTIONARY).read_bytes())
    dictionary.precompute_compress(compression_params=_SETTINGS)
    return dictionary


class _Zstd(threading.local):
    """Each thread has its own compressor and decompressor, which are not safe to share."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(dict_data=_dictionary())
        self.decompressor = zstandard.ZstdDecompressor(dict_data=_dictionary())


_zstd = _Zstd()
