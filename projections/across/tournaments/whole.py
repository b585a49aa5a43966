"""Decides whether a record is whole: every entry is seen to its end, and no table has a gap.

A missing hand moves chips between two players or more. So where nothing else shows that a table's
hands follow each other, one changed stack is no sign of a gap, and several are.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from cardspeak.domain.phrases import Phrase
from cardspeak.projections.across.hand_pairs import BaseUnits
from cardspeak.projections.across.tournaments.course import Course
from cardspeak.projections.across.tournaments.findings import why
from cardspeak.projections.across.tournaments.record import TournamentHand
from cardspeak.projections.across.tournaments.sales import CHIP


class _StackChange(NamedTuple):
    chips: BaseUnits | None  # None if it is not known.
    may_be_bought: bool


Changes = dict[tuple[int, int], _StackChange]  # By the later hand's order and seat.


def why_not_whole(course: Course) -> Phrase | None:
    entries = course.record.entries
    if not course.hands:
        return why("no-hands")
    if entries is None:
        return why("no-entries")
    with_chips = [seating for seating in course.exits if seating.end != 0]
    still_in = sum(not course.is_out(seating) for seating in with_chips)
    # The last player with chips has won, whether or not a line says so.
    ended = len(course.exits) - (0 if len(with_chips) == 1 else still_in)
    if ended < max(entries, len(course.exits)):
        return why("not-all-out", ended=ended, entries=max(entries, len(course.exits)))
    for hand in _hands_beside_gaps(course):
        return why("gap", hand=hand.summary.ref.number)
    return None


def _hands_beside_gaps(course: Course) -> Iterator[TournamentHand]:
    leaving, arriving = _changes_by_hand(course)
    known = {(pair.earlier.ref.id, pair.later.ref.id) for pair in course.pairs}

    def are_play(changes: Changes, fewest: int = 2) -> bool:
        """Whether the changes cancel out, as a hand's do, beside any purchases."""
        odd = [each.chips for each in changes.values() if each.chips and not each.may_be_bought]
        total = sum(each.chips or 0 for each in changes.values())
        is_even = not total or (len(odd) > 1 and sum(odd) in course.sales.totals)
        return bool(odd) and len(changes) >= fewest and is_even

    for hands in course.tables():
        ids = [hand.summary.ref.id for hand in hands]
        if are_play(arriving[ids[0]]):
            yield hands[0]
        if course.has_every_number:
            continue
        for hand, (earlier, later) in zip(hands, pairwise(ids), strict=False):
            changes = leaving[earlier] | arriving[later]
            odd = [each.chips for each in changes.values() if not each.may_be_bought]
            if (earlier, later) not in known and (are_play(changes) or (len(odd) > 1 and any(odd))):
                yield hand
        if are_play(leaving[ids[-1]]):
            yield hands[-1]
    # All the hands of some table may be missing.
    anywhere = {at: c for own in arriving.values() for at, c in own.items() if not c.may_be_bought}
    if are_play(anywhere, fewest=3) and not course.has_every_number:
        yield course.hands[min(anywhere)[0]]


def _changes_by_hand(course: Course) -> tuple[dict[str, Changes], dict[str, Changes]]:
    """The changes that a missing hand could hide: by the hand before each, and by the one after."""
    leaving: defaultdict[str, Changes] = defaultdict(dict)
    arriving: defaultdict[str, Changes] = defaultdict(dict)
    for link in course.links:
        if link.is_next or link.change == 0 or course.is_re_entry(link) or link.starts_a_round:
            continue
        change = _StackChange(
            link.change, link.change is not None and not course.is_unexplained(link)
        )
        leaving[link.before.summary.ref.id][link.after.order, link.after.seat] = change
        arriving[link.after.summary.ref.id][link.after.order, link.after.seat] = change
    if (terms := course.record.terms) and terms.stack:
        for entry in course.entries:
            if entry.start and (extra := entry.start - terms.stack * CHIP):
                change = _StackChange(extra, extra in course.sales.totals)
                arriving[entry.summary.ref.id][entry.order, entry.seat] = change
    return leaving, arriving
