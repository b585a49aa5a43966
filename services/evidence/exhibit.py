"""An evidence file: one hand's stored bytes with their proof, and what they say in plain JSON.

The plain parts are derived from the bytes by one function, for the writer and the verifier alike.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Annotated, Any, Final, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from cardspeak.domain.committed.facts import MAX_CARDS, MAX_DECKS
from cardspeak.domain.facts import MAX_EVENTS, Opening
from cardspeak.domain.merkle import leaf_hash, proves_inclusion
from cardspeak.domain.phrases import say
from cardspeak.formats.input.records import quote
from cardspeak.formats.presets.content import id_of
from cardspeak.projections.across.identity import seat_called
from cardspeak.projections.ruling import Verdict
from cardspeak.release import EDITION
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.access.views import View
from cardspeak.services.evidence import decode, documents, shape
from cardspeak.services.evidence.checkpoints import Checkpoint
from cardspeak.services.evidence.deck import OpenedCard, opened_cards
from cardspeak.services.evidence.decode import DecodedHand, RulingDifference
from cardspeak.services.evidence.documents import Count, Hex, Hex16, Hex32
from cardspeak.services.evidence.errors import (
    NoEvidence,
    evidence_error,
    unproven,
    untrusted_hands,
)
from cardspeak.services.evidence.signer import Signer
from cardspeak.services.store import hash_chain
from cardspeak.services.store.codec import pinned_id
from cardspeak.v1 import events_pb2 as pb

FORMAT: Final = "cardspeak evidence 1"
MAX_RULES_CHARS = 1 << 16
MAX_OPENED = MAX_DECKS * MAX_CARDS
_LATER = re.compile("cardspeak (evidence|checkpoint) [0-9]{1,9}")


class _Header(Struct):
    format: str


class EvidenceEvent(Struct, frozen=True, forbid_unknown_fields=True):
    topic: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9.]{1,99}\Z")]
    says: Any
    event: Hex
    sealed: Hex | None  # None if there is none, or if it is not for this reader.


class InclusionProof(Struct, frozen=True, forbid_unknown_fields=True):
    """The inclusion proof of the hand's last event, whose hash covers all the others."""

    position: Count
    path: Annotated[tuple[Hex32, ...], Meta(max_length=64)]


class EvidenceFile(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal["cardspeak evidence 1"]
    hand: Hex16
    ruling: Any
    rules: Annotated[str, Meta(max_length=MAX_RULES_CHARS)] | None
    events: Annotated[tuple[EvidenceEvent, ...], Meta(min_length=1, max_length=2 * MAX_EVENTS)]
    proof: InclusionProof
    checkpoint: Checkpoint
    edition: Annotated[int, Meta(ge=1, lt=1 << 32)] = 1  # Of `ruling`. Edition 1 omits it.
    deck: Annotated[tuple[OpenedCard, ...], Meta(max_length=MAX_OPENED)] | UnsetType = UNSET


@dataclass(frozen=True, slots=True)
class Proven:
    hand: str
    events: int
    reading: DecodedHand
    checkpoint: Checkpoint
    signer_confirmed: bool
    edition: int  # The edition of the ruling written in the file. `reading` has today's ruling.
    differences: list[RulingDifference]  # Between those two rulings. Empty if their editions match.


def reader_of(opening: Opening, player: str | None) -> Reader:
    """The `Reader` for one of the hand's players, or for the public if no player is given."""
    if player is None:
        return Reader(Role.ANALYST)
    seat = seat_called(opening, player)
    if seat is None:
        raise evidence_error("not-seated", player=quote(player), players=[*opening.players])
    return Reader(Role.PLAYER, opening.players[seat], opening.details.site, seat=seat)


def write_evidence(signer: Signer, view: View) -> str:
    if not view.ended:
        raise NoEvidence(say("evidence.hand-live", hand=view.id))
    opened = view.unsealed()
    with signer.open_log() as log:
        rows = log.rows_of(view.id)[: len(opened)]
        parts = [pb.Stored.FromString(row.state) for row in rows]
        rules = log.rules(pinned_id(pb.Event.FromString(parts[0].event).fact))
    entries = tuple(
        EvidenceEvent(
            row.topic, None, part.event.hex(), (part.sealed.hex() or None) if is_open else None
        )
        for row, part, is_open in zip(rows, parts, opened, strict=True)
    )
    position = rows[-1].position
    checkpoint = signer.checkpoint(position)
    path = tuple(each.hex() for each in signer.inclusion(position, checkpoint.size)[1])
    proof = InclusionProof(position, path)
    deck = opened_cards(view) or UNSET
    bare = EvidenceFile(FORMAT, view.id, None, rules, entries, proof, checkpoint, EDITION, deck)
    reading = _verified_hand(bare)  # This fails if the store has been changed.
    # Refuse evidence in which hidden cards alone make a hand look faulty.
    is_faulty = reading.ruling.verdict is Verdict.FAULTY
    if is_faulty and reading.hidden and view.true_ruling.verdict is not Verdict.FAULTY:
        raise NoEvidence(say("evidence.needs-hidden-cards", hand=view.id))
    described = (
        replace(each, says=says) for each, says in zip(entries, reading.events, strict=True)
    )
    return documents.write(replace(bare, ruling=reading.result, events=tuple(described)))


def verify_evidence(data: bytes | str, trusted: str | None = None) -> Proven:
    document = documents.parse(data)
    if (name := documents.convert(_Header, document).format) != FORMAT and _LATER.fullmatch(name):
        raise evidence_error("other-format", format=name, known=FORMAT)
    exhibit = documents.convert(EvidenceFile, document)
    exhibit.checkpoint.check()
    if trusted is not None:
        exhibit.checkpoint.check_signer(trusted)
    reading = _verified_hand(exhibit)
    for index, (entry, says) in enumerate(zip(exhibit.events, reading.events, strict=True)):
        if documents.canonical_json(entry.says) != documents.canonical_json(says):
            raise unproven("says", event=index)
    differences = decode.check_ruling(exhibit.ruling, exhibit.edition, reading)
    return Proven(
        exhibit.hand,
        len(exhibit.events),
        reading,
        exhibit.checkpoint,
        bool(trusted),
        exhibit.edition,
        differences,
    )


def _verified_hand(exhibit: EvidenceFile) -> DecodedHand:
    head, hand = hash_chain.BEFORE_THE_FIRST, bytes.fromhex(exhibit.hand)
    for index, entry in enumerate(exhibit.events):
        head = hash_chain.link(head, hand, index, entry.topic, bytes.fromhex(entry.event))
    proof, checkpoint = exhibit.proof, exhibit.checkpoint
    path, root = [bytes.fromhex(each) for each in proof.path], bytes.fromhex(checkpoint.root)
    if not proves_inclusion(leaf_hash(head), proof.position - 1, checkpoint.size, path, root):
        raise unproven("not-included")
    # Anyone can sign, so bytes with a valid proof are still untrusted input.
    with untrusted_hands():
        events = [_unseal(index, entry) for index, entry in enumerate(exhibit.events)]
        _check_shapes([entry.topic for entry in exhibit.events], events)
        pinned = pinned_id(events[0][0].fact)
        if pinned != ("" if exhibit.rules is None else id_of(exhibit.rules)):
            raise unproven("rules", id=pinned[:64])
        return decode.decode_hand(exhibit.hand, events, exhibit.rules, exhibit.deck or ())


def _unseal(index: int, entry: EvidenceEvent) -> tuple[pb.Event, pb.Sealed | None]:
    event = pb.Event.FromString(bytes.fromhex(entry.event))
    if entry.sealed is None:
        return event, None
    sealed = bytes.fromhex(entry.sealed)
    if sha256(sealed).digest() != event.seal:
        raise unproven("sealed-part", event=index)
    return event, pb.Sealed.FromString(sealed)


def _check_shapes(topics: list[str], events: Sequence[tuple[pb.Event, pb.Sealed | None]]) -> None:
    for before, topic, (event, sealed) in zip([None, *topics], topics, events, strict=False):
        is_sound = shape.may_follow(before, topic) and shape.is_consistent(topic, event, sealed)
        if not is_sound or len(event.origin.offsets) > 2 * MAX_EVENTS:
            raise unproven("not-a-hand")
