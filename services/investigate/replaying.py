"""Pass one: replays each chunk of held records as real hands, and gives them to the checks."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec.structs import replace

from cardspeak.domain import games
from cardspeak.domain.hand import Hand
from cardspeak.domain.schedule import Schedule
from cardspeak.projections.across import duplicates
from cardspeak.projections.across.card_reuse import fingerprint_of
from cardspeak.projections.across.checks import EndedHand, HandRecord
from cardspeak.projections.across.datasets import Group, Output
from cardspeak.projections.across.identity import Names, person
from cardspeak.projections.replay import rule_on
from cardspeak.projections.ruling import Status
from cardspeak.services.access.stored_hands import moment_of
from cardspeak.services.investigate.held import PAGE_RECORDS, Held, HeldRecords, Pages, page_of
from cardspeak.services.investigate.matching import Match, lineage_of
from cardspeak.services.runtime.spill import unpack
from cardspeak.services.store.catalogue import LIVE

Take = Callable[[Sequence[EndedHand], Output], None]
IsWanted = Callable[[Held], bool]


class Chunk(NamedTuple):
    pages: list[bytes]
    matches: list[Match]
    others: Pages  # The pages of the records that those matches name.


def chunks_of(held: HeldRecords, matches: Iterator[Group[int, Match]]) -> Iterator[Chunk]:
    upcoming = next(matches, None)
    for number in range(held.chunks):
        own: list[Match] = []
        while upcoming is not None and upcoming.key == number:
            own += upcoming.rows
            upcoming = next(matches, None)
        named = (i for m in own for hand in (m.records or (), *m.originals) for i in hand)
        others = {page: held.page(page) for page in set(map(page_of, named))}
        yield Chunk(held.chunk(number), own, others)


class Replay(NamedTuple):
    """Which hands to replay, and what to give them to."""

    takes: Sequence[Take]
    is_wanted: IsWanted
    schedule: Schedule | None
    names: Names
    player: str | None  # The chosen one.


def replay(job: Replay, chunk: Chunk, out: Output) -> None:
    hands = list(_ended_hands(job, chunk))
    for take in job.takes if hands else ():
        take(hands, out)


def _ended_hands(job: Replay, chunk: Chunk) -> Iterator[EndedHand]:
    """Yields each hand once, merging its records at the place of the first."""
    instead = {m.record: m.records for m in chunk.matches if m.records is not None}
    originals = {m.record: m.originals for m in chunk.matches if m.originals}
    load = partial(_load, chunk.others, lru_cache(maxsize=16)(unpack))
    for held in (held for page in chunk.pages for held in unpack(page)):
        if not job.is_wanted(held):
            continue
        if (indexes := instead.get(held.ref.index)) is None:
            hands = [_ended(held.played(), [held.ref.id], job)]
        else:
            hands = _merged([load(index) for index in indexes], job)
        for ended in hands:
            if ended.hand.opening.details.redeal_of:
                possible = [[*map(load, hand)] for hand in originals.get(held.ref.index, ())]
                ended.original = _original(ended, possible)
            yield ended


def _load(pages: Pages, unpacked: Callable[[bytes], list[Held]], index: int) -> Held:
    return unpacked(pages[page_of(index)])[index % PAGE_RECORDS]


def _merged(held: list[Held], job: Replay) -> list[EndedHand]:
    """The hands in records that say they are of one hand. Two hands may share a number."""
    records = [each.played() for each in held]
    cut_short = [rule_on(each.hand).status is Status.OPEN for each in records]
    grouped = duplicates.group_by_hand([each.hand for each in records], cut_short)
    hands = []
    for agreeing, conflicting in grouped:
        lead = min(agreeing, key=lambda at: (cut_short[at], -_length_if_logged(records[at].hand)))
        ref, hand = records[lead]
        if others := [records[at].hand.facts for at in agreeing if at != lead]:
            hand = games.play(duplicates.with_cards_of(others, hand.facts))
        own = [records[at].ref for at in (*agreeing, *conflicting)]
        ref = replace(ref, is_context=all(each.is_context for each in own))
        ended = _ended(HandRecord(ref, hand), [each.id for each in own], job)
        ended.conflicting = [records[at] for at in conflicting]
        ended.repeats_a_number = len(grouped) > 1 and _contradicts_earlier(records, lead)
        hands.append(ended)
    return hands


def _length_if_logged(hand: Hand) -> int:
    """A home game's log goes on after a hand ends, so a later download may say more of it."""
    return len(hand.facts) if hand.opening.details.tracks_chips else 0


def _contradicts_earlier(records: list[HandRecord], at: int) -> bool:
    lineages = [lineage_of(r.hand.opening.details, r.hand.opening.players) for r in records]
    earlier = (records[n].hand for n in range(at) if lineages[n] == lineages[at])
    return any(duplicates.contradict(each.facts, records[at].hand.facts) for each in earlier)


def _ended(record: HandRecord, ids: list[str], job: Replay) -> EndedHand:
    ref, hand = record
    details, seats = hand.opening.details, range(len(hand.opening.players))
    if ref.is_context and job.player in (person(hand.opening, n, job.names) for n in seats):
        ref = replace(ref, is_context=False)  # They played it under an earlier name.
    return EndedHand(
        ref,
        hand,
        rule_on(hand, job.schedule),
        moment_of(details),
        ids,
        identifiable=bool(lineage_of(details, ())),
        schedule=job.schedule,
        fingerprint=fingerprint_of(hand),
        names=job.names,
    )


def _original(redeal: EndedHand, possible: list[list[Held]]) -> HandRecord | None:
    """Finds the deal that a re-deal names. Numbers restart, so the deal must be at the same table,
    have something else in common with the re-deal, and be the only best match."""
    ref, opening = redeal.ref, redeal.hand.opening
    hands = [[each.played() for each in hand] for hand in possible]

    def in_common(number: int, at: int) -> tuple[bool, ...]:
        other, hand = hands[number][at]
        shares_players = not set(hand.opening.players).isdisjoint(opening.players)
        same_file = other.source == ref.source and (other.source != LIVE or shares_players)
        is_void = rule_on(hand).status is Status.VOID
        date = possible[number][at].date
        same_day = bool(other.table and date) and date == opening.details.date
        return same_file, is_void and shares_players, same_day

    candidates = {
        (number, at): in_common(number, at)
        for number, records in enumerate(hands)
        for at, (other, _) in enumerate(records)
        if other.id != ref.id and other.table == ref.table
    }
    most = max(candidates.values(), default=())
    best = [place for place, shared in candidates.items() if shared == most]
    if not any(most) or len({number for number, _ in best}) > 1:
        return None
    if any(_contradicts_earlier(hands[number], at) for number, at in best):
        return None
    return hands[best[0][0]][best[0][1]]
