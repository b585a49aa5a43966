"""`conflict`: two records of one hand that cannot both be true."""

from collections.abc import Sequence
from hashlib import blake2b

from msgspec import msgpack

from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import (
    Conclusion,
    Differs,
    Disagreement,
    EndedHand,
    HandRecord,
    Violation,
)
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.across.duplicates import contradict, difference

CONFLICT = Rule("conflict", Severity.VIOLATION, cites="manual: investigate")

_FOUND = Dataset[int, Violation]("conflicts")  # By the hand's index.
# The index of each hand that lacks a site or date, by a hash of its details, players and cards.
_BY_CARDS = Dataset[bytes, int]("hands-by-cards", most=200_000)
_SAME_CARDS = Dataset[int, tuple[int, int]]("same-cards", most=200_000)  # The earlier and later.


def take(hands: Sequence[EndedHand], out: Output) -> None:
    for ended in hands:
        if len(ended.records) > 1:
            out.counts["conflict.compared"] += 1
        elif ended.identifiable:
            out.counts["conflict.single"] += 1
        else:
            out.counts["conflict.unidentified"] += 1
            if key := _key_by_cards(ended):
                out.add(_BY_CARDS, key, ended.ref.index)
        for other in ended.conflicting:
            out.add(_FOUND, ended.ref.index, _violation(HandRecord(ended.ref, ended.hand), other))
        is_redeal = ended.hand.opening.details.redeal_of
        if ended.repeats_a_number and not (ended.conflicting or is_redeal):
            out.count("conflict.same-number", ended.ref.number)


def _key_by_cards(ended: EndedHand) -> bytes | None:
    opening, deal = ended.hand.opening, ended.fingerprint
    about = opening.details
    if not about.number or deal is None or sum(map(bool, deal.holdings)) < 2:
        return None
    where = (about.site, about.table, about.number, about.date, about.time, about.redeal_of)
    return blake2b(msgpack.encode((where, opening.players, deal.holdings)), digest_size=16).digest()


def _pair_up(groups: list[Group[bytes, int]], out: Output) -> None:
    for _, indexes, _ in groups:
        for later in indexes[1:]:
            out.add(_SAME_CARDS, later, (indexes[0], later))


def conclude(run: Run) -> list[Conclusion]:
    found, counts = run.conclusion(CONFLICT.id), run.counts
    compared, single = counts["conflict.compared"], counts["conflict.single"]
    unidentified = counts["conflict.unidentified"]
    run.each(_BY_CARDS, _pair_up)
    for indexes in run.rows(_SAME_CARDS):
        compared, unidentified = compared + 1, unidentified - 2
        earlier, later = map(run.record, indexes)
        if contradict(earlier.hand.facts, later.hand.facts):
            run.add(_FOUND, later.ref.index, _violation(earlier, later))
    found.violations.extend(run.rows(_FOUND))
    if compared:
        found.did("breach.conflict.checked", hands=compared)
    if single or not (compared or unidentified):
        found.could_not("breach.conflict.single", hands=single)
    found.left_out("breach.conflict.nameless", hands=max(0, unidentified))
    numbers = run.examples["conflict.same-number"]
    found.left_out(
        "breach.conflict.namesakes", hands=counts["conflict.same-number"], numbers=numbers
    )
    return [found]


def _violation(first: HandRecord, other: HandRecord) -> Violation:
    # `first` pools the cards of several records, and the difference may lie in any of those.
    kind, player = difference(first.hand.facts, other.hand.facts) or Disagreement(Differs.PLAY)
    over = CONFLICT.found(None, None, kind, player=player or "").says
    says = say("breach.conflict", one=first.ref.source, other=other.ref.source, over=over)
    return Violation(CONFLICT.id, says, other.ref, player, (first.ref,))
