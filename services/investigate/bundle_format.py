"""An evidence bundle: a finding across hands, with the records that it rests on, and its check.

A bundle is untrusted input, so its hands are decoded as strictly as an evidence file's.
"""

import json
import re
from collections.abc import Sequence
from functools import lru_cache, partial
from hashlib import sha256
from itertools import accumulate
from typing import Annotated, Any, Final, Literal, NamedTuple

import msgspec
import zstandard
from msgspec import Meta, Struct

from cardspeak.domain import games
from cardspeak.domain.facts import MAX_EVENTS, Fact
from cardspeak.domain.phrases import Phrase, Value
from cardspeak.domain.tournament.terms import BuyIn
from cardspeak.formats.input.limits import BOARD_CARDS, CARDS_AT_ONCE, HAND_CHARS, MIB
from cardspeak.formats.presets.content import content, content_id, from_content
from cardspeak.formats.report.types import to_json
from cardspeak.formats.schedule import read_schedule
from cardspeak.formats.wording import ENGLISH, word
from cardspeak.projections.across.checks import HandRef
from cardspeak.projections.across.tournaments.check import Stated
from cardspeak.projections.across.tournaments.record import Statement
from cardspeak.release import VERSION
from cardspeak.services.evidence import decode, documents
from cardspeak.services.evidence.documents import Hex32
from cardspeak.services.evidence.errors import Unproven, unproven, untrusted_hands
from cardspeak.services.evidence.exhibit import Proven, verify_evidence
from cardspeak.services.investigate.held import Held
from cardspeak.services.investigate.inputs import Inputs
from cardspeak.services.investigate.run import investigate
from cardspeak.services.store.catalogue import IMPORTED, Filter
from cardspeak.services.store.codec import Codec
from cardspeak.services.store.tournament_codec import KINDS, NAMES, plain
from cardspeak.v1 import events_pb2 as pb

FORMAT: Final = "cardspeak bundle 1"
FIRST_RELEASE = [0, 3, 0]  # That wrote bundles.
MOST_HANDS = 30_000
MOST_FACTS = 2_000_000
MOST_STATEMENTS = 500_000
STATEMENT_BYTES = 16  # A statement counts as one fact for this many bytes, about one row of places.
MOST_PROOFS = 20
MOST_UNPACKED = 128 * MIB
MOST_RATIO = 100  # Past the first MiB, the records may unpack to this many times their size.

Line = dict[str, Any]  # A finding, as `investigate --json` prints it.


class _CitedHand(Struct):
    id: str
    number: str
    source: str
    site: str
    table: str


class Claim(Struct):
    """The part of a finding's JSON line that says which finding it is."""

    rule: str
    severity: Literal["violation", "lead"]
    site: str
    player: str | None
    message: str
    hand: str | None
    hands: list[_CitedHand]
    tournament: str | None = None
    other: str | None = None
    amount: str | None = None
    date: str | None = None
    p_value: float | None = None


class Bundle(Struct, forbid_unknown_fields=True, omit_defaults=True):
    format: Literal["cardspeak bundle 1"]
    release: str
    language: Literal["en", "zh-Hant", "zh-Hans"]
    finding: Line
    derivable: bool  # That release found it again in these records alone.
    schedule: Annotated[str, Meta(max_length=HAND_CHARS)]
    proofs: Annotated[list[Any], Meta(max_length=MOST_PROOFS)]  # Evidence files of stored hands.
    records: bytes
    # What the finding's message says, apart from its words. A statistical lead has neither.
    kind: str = ""
    values: dict[str, str] = {}
    sha256: Hex32 = "0" * 64  # Of all the rest.

    @property
    def claim(self) -> Claim:
        return documents.convert(Claim, self.finding)

    @property
    def digest(self) -> str:
        fields = json.loads(to_json(self))
        fields.pop("sha256", None)
        return sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()

    def states(self, says: Phrase, line: Line) -> bool:
        """Whether this is the finding that the bundle states."""
        claim, found = self.claim, msgspec.json.decode(to_json(line), type=Claim)
        if claim.p_value is not None and found.p_value is not None:
            # A statistical lead's figures may differ among fewer hands. Nothing else may.
            names = "rule", "severity", "site", "player", "other", "amount", "date"
            return all(getattr(claim, name) == getattr(found, name) for name in names)
        if _is_earlier(self.release):  # Only then can an honest bundle have other words.
            claim.message = found.message
        values = values_of(says)
        is_same = all(values.get(name, value) == value for name, value in self.values.items())
        return claim == found and self.kind in ("", says.key) and is_same


def values_of(value: Value, path: str = "") -> dict[str, str]:
    """A phrase's values as text, each under its path. A phrase within it is given by its key."""
    if isinstance(value, Phrase):
        flat, items = {path: value.key} if path else {}, list(value.values.items())
    elif isinstance(value, list):
        flat, items = {}, [(str(at), item) for at, item in enumerate(value)]
    else:
        return {path: word(value, ENGLISH)}  # Names, figures and cards are alike in any language.
    for name, item in items:
        flat |= values_of(item, f"{path}.{name}" if path else name)
    return flat


def _is_earlier(release: str) -> bool:
    """Whether this is a release that wrote bundles, from before today's."""
    stated, today = ([*map(int, re.findall(r"\d{1,9}", each))] for each in (release, VERSION))
    return FIRST_RELEASE <= stated[:3] < today[:3]


class _PackedHand(Struct, array_like=True):
    names: tuple[str, str, str, str, str]  # Those of its `HandRef`.
    date: str
    store: int | None
    facts: msgspec.Raw  # A list that is decoded only while the bundle is within its limit.


_FACTS = msgspec.msgpack.Decoder(Annotated[list[bytes], Meta(max_length=2 * MAX_EVENTS)])


class _PackedStatement(Struct, array_like=True):
    site: str
    tournament: str
    kind: str
    fact: msgspec.Raw  # It is decoded once its kind is known.
    buy_in: BuyIn | None
    source: str


class _Packed(Struct):
    rules: Annotated[dict[str, str], Meta(max_length=2 * MOST_HANDS)]
    hands: Annotated[list[_PackedHand], Meta(max_length=2 * MOST_HANDS)]
    statements: Annotated[list[_PackedStatement], Meta(max_length=MOST_STATEMENTS)]


class Checked(NamedTuple):
    bundle: Bundle
    hands: int
    derived: Line | None  # The finding as today's release finds it in the bundle's records.
    proofs: dict[str, Proven]  # By hand id.
    unsigned: int  # How many of the hands have no proof.
    has_terms: bool  # It has a schedule or a tournament's summary, which are never signed.
    other_rules: bool  # A proved hand was judged by other house rules than those stored with it.


def packed(hands: Sequence[Held], statements: Sequence[Stated]) -> bytes:
    codec, whole = Codec(from_content), _Packed({}, [], [])
    for held in hands:
        (ref, hand), rules = held.played(), games.pinned_rules(held.opening)
        if rules is not None and content_id(rules) not in whole.rules:
            whole.rules[content_id(rules)] = content(rules)
        names = ref.id, ref.number, ref.source, ref.site, ref.table
        facts = msgspec.Raw(msgspec.msgpack.encode([*map(codec.wire, hand.facts)]))
        whole.hands.append(_PackedHand(names, held.date, held.store, facts))
    for site, number, (fact, buy_in, source) in statements:
        kind, data = NAMES[type(fact)], msgspec.Raw(msgspec.msgpack.encode(plain(fact)))
        whole.statements.append(_PackedStatement(site, number, kind, data, buy_in, source))
    return zstandard.compress(msgspec.msgpack.encode(whole), 9)


def is_within_limits(records: bytes) -> bool:
    try:
        _checked_size(records)
    except (Unproven, msgspec.ValidationError):
        return False
    return True


def _checked_size(records: bytes) -> _Packed:
    """Unpacks the records and counts their facts, so that too many are refused before any plays."""
    most = min(MOST_UNPACKED, MIB + MOST_RATIO * len(records))
    if not 0 <= zstandard.frame_content_size(records) <= most:
        raise unproven("bundle-size", limit=most // MIB)
    whole = msgspec.msgpack.decode(zstandard.decompress(records), type=_Packed)
    stated = sum(len(each.fact) for each in whole.statements) // STATEMENT_BYTES
    counts = accumulate((len(_FACTS.decode(each.facts)) for each in whole.hands), initial=stated)
    if any(count > MOST_FACTS for count in counts):
        raise unproven("bundle-facts", limit=f"{MOST_FACTS:,}")
    return whole


def _unpacked(bundle: Bundle) -> Inputs:
    whole = _checked_size(bundle.records)
    codec = Codec(lru_cache(lambda rules_id: from_content(whole.rules[rules_id])))
    decoded = lru_cache(1 << 15)(partial(_fact_of, codec))
    hands = []
    for each in whole.hands:
        first, *later = _FACTS.decode(each.facts)
        hand = games.start(decode.decode_opening(codec, pb.Fact.FromString(first)))
        for fact in map(decoded, later):
            hand.check_next(fact)
            hand.play(fact)
        hand.check_size(CARDS_AT_ONCE, BOARD_CARDS)
        hands.append(Held(HandRef(*each.names), hand.facts, each.date, each.store))
    statements = []
    for stated in whole.statements:
        told = msgspec.msgpack.decode(stated.fact, type=KINDS[stated.kind])
        statement = Statement(told, stated.buy_in, stated.source)
        statements.append(Stated(stated.site, stated.tournament, statement))
    schedule = read_schedule(bundle.schedule, "schedule") if bundle.schedule else None
    return Inputs(records=hands, statements=statements, schedule=schedule)


def _fact_of(codec: Codec, wire: bytes) -> Fact:
    return decode.decode_fact(codec, pb.Fact.FromString(wire))


def derived_from(bundle: Bundle) -> tuple[Line | None, Inputs]:
    """Investigates the bundle's records. Returns its finding if they give it, and the records."""
    claim = bundle.claim
    with untrusted_hands():
        inputs = _unpacked(bundle)
        found = investigate(inputs, Filter(), statistics=claim.p_value is not None)
    same = (
        line
        for finding, line in found.with_lines(bundle.language)
        if finding.rule == claim.rule and bundle.states(finding.says, line)
    )
    return max(same, key=lambda line: line["message"] == claim.message, default=None), inputs


def verify_bundle(document: object, trusted: str | None) -> Checked:
    bundle = documents.convert(Bundle, document)
    with documents.as_damage():  # Not all that parses as JSON can be written as JSON again.
        digest = bundle.digest
    if digest != bundle.sha256:
        raise unproven("bundle-digest")
    if trusted is not None and not bundle.proofs:
        raise unproven("bundle-unsigned")
    proven = (verify_evidence(json.dumps(each), trusted) for each in bundle.proofs)
    proofs = {proof.hand: proof for proof in proven}
    derived, inputs = derived_from(bundle)
    hands, ids = inputs.records, {held.ref.id for held in inputs.records}
    if any(cited.id not in ids for cited in bundle.claim.hands):
        raise unproven("bundle-lacks")
    signed = [(held, proofs[held.ref.id].reading) for held in hands if held.ref.id in proofs]
    altered = {held.ref.id for held, reading in signed if not _is_copy(held, reading)}
    if unmatched := altered | (proofs.keys() - ids):
        raise unproven("bundle-other-hand", hand=min(unmatched))
    if derived is None and bundle.derivable and bundle.release == VERSION:
        raise unproven("bundle-finding")
    return Checked(
        bundle,
        len(hands),
        derived,
        proofs,
        unsigned=len(hands) - len(signed),
        has_terms=bool(bundle.schedule or inputs.statements),
        other_rules=any(held.opening != reading.facts[0] for held, reading in signed),
    )


def _is_copy(held: Held, signed: decode.DecodedHand) -> bool:
    """The names count as well as the facts, since they decide which hands are compared."""
    ref, details = held.ref, signed.hand.opening.details
    return (
        (ref.number, ref.source or IMPORTED) == (signed.name, signed.source)
        and (ref.site, ref.table) == (details.site, details.table)
        and _without_rules(held.facts) == _without_rules(signed.facts)
    )


def _without_rules(facts: Sequence[Fact]) -> list[Fact]:
    rules = games.pinned_rules(facts[0])
    return list(facts) if rules is None else games.under(type(rules)(), facts)
