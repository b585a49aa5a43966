"""`finish-place` and `summary`: places follow the order of going out, and a summary agrees."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from cardspeak.domain.phrases import Phrase
from cardspeak.domain.tournament.facts import PlaceTaken, SummaryPlace, TournamentSummary
from cardspeak.domain.tournament.terms import CENT
from cardspeak.projections.across.tournaments.course import MUCH_LONGER, Course, Finish
from cardspeak.projections.across.tournaments.findings import FINISH_PLACE, SUMMARY, Findings, why

_STAND_IN = re.compile(r"(?i)(?:player|villain|anon)[ _-]?[0-9]+")


class Standings:
    """The places that hands or the platform give, and which of them are final."""

    def __init__(self, course: Course, not_whole: Phrase | None) -> None:
        self.course, self.not_whole = course, not_whole
        self.placed = [finish for finish in course.finishes if finish.fact.place]
        self._sharing: defaultdict[int, list[Finish]] = defaultdict(list)
        self._closed_from = self._entry_closed_by() if not_whole else course.entries[-1].order
        for finish in filter(self.is_final, self.placed):
            self._sharing[finish.fact.place].append(finish)

    def _entry_closed_by(self) -> int:
        """The first hand by which entry is known to have closed, in a record that is not whole."""
        course, entries = self.course, self.course.record.final_entries
        # A place that a finished summary repeats was final, unless it may be another entry's.
        listed = {
            (player, rows[0].place)
            for summary in course.record.finished
            for player, rows in self._listed_in(summary).items()
            if len(rows) == 1
        }
        signs = [
            finish.order
            for finish in self.placed
            if finish.order is not None
            and (finish.fact.prize or (finish.fact.player, finish.fact.place) in listed)
        ]
        if entries and len(course.entries) >= entries:
            signs.append(course.entries[entries - 1].order)
        return min(signs, default=len(course.hands))

    def is_final(self, finish: Finish) -> bool:
        """Whether entry had closed. Until then, each new entry pushes the places given down."""
        if finish.hand is None or finish.fact.prize or finish.fact.place == 1:
            return True
        return finish.order is not None and finish.order >= self._closed_from

    def tied_with(self, finish: Finish) -> list[Finish]:
        """Those who rightly share a place with this player, the player included."""
        others = [
            e for e in self._sharing[finish.fact.place] if e.fact.player != finish.fact.player
        ]
        return [finish, *filter(finish.ties_with, others)]

    def check_order(self, found: Findings) -> None:
        if self.not_whole or not self.placed:
            found.skip(FINISH_PLACE, "places", self.not_whole or why("no-places"))
            return
        final = [finish for finish in self.placed if self.is_final(finish) and finish.last]
        if early := len(self.course.finishes) - len(final):
            found.skip(FINISH_PLACE, "some-places", why("open", count=early))
        found.checked.add(FINISH_PLACE.id)
        error = self._errors(final)
        wrong: dict[int, tuple[Finish, str, Finish]] = {}
        for one, other, kind in [*self._repeats(final), *self._inversions(final, found)]:
            # Of two places that cannot both be right, the one further from its due is named.
            for finish, rival in ((one, other), (other, one)):
                if error[id(finish)] >= error[id(rival)]:
                    wrong.setdefault(id(finish), (finish, kind, rival))
        for finish, kind, rival in wrong.values():
            if kind == "order":
                kind = "too-good" if finish.fact.place < rival.fact.place else "too-bad"
            found.add(
                FINISH_PLACE,
                kind,
                (finish.hand, rival.hand),
                finish.fact.player,
                place=finish.fact.place,
                other=rival.fact.player,
                other_place=rival.fact.place,
            )

    def _errors(self, final: Sequence[Finish]) -> dict[int, int]:
        """How far each place is from the one that the order of the hands gives, by `id`."""
        exits = sorted((s.order, s.end != 0, s.start or 0) for s in self.course.exits)
        errors = {}
        for finish in final:
            assert finish.last is not None
            own = finish.last.order, finish.last.end != 0, finish.last.start or 0
            errors[id(finish)] = abs(finish.fact.place - 1 - len(exits) + bisect_right(exits, own))
        return errors

    def _repeats(self, final: Sequence[Finish]) -> list[tuple[Finish, Finish, str]]:
        repeats = []
        for finish in final:
            for other in self._sharing[finish.fact.place]:
                if other.fact.player != finish.fact.player and not finish.ties_with(other):
                    repeats.append((finish, other, "twice"))
                    break
        return repeats

    def _inversions(
        self, final: Sequence[Finish], found: Findings
    ) -> list[tuple[Finish, Finish, str]]:
        """Pairs each player with the best placed of those out much earlier, and the worst placed
        of those out much later, where that contradicts their own place."""
        moments = {id(e): e.last.summary.moment for e in final if e.last}
        if None in moments.values() or any(link.starts_a_round for link in self.course.links):
            has_times = None not in moments.values()
            found.skip(FINISH_PLACE, "order", why("rounds" if has_times else "no-times"))
            return []
        out = sorted(final, key=lambda finish: moments[id(finish)] or 0)
        times = [moments[id(finish)] or 0 for finish in out]
        best, worst = list(accumulate(out, _better)), list(accumulate(reversed(out), _worse))[::-1]
        inversions = []
        for finish, time in zip(out, times, strict=True):
            earlier = bisect_right(times, time - MUCH_LONGER)
            if earlier and _place(best[earlier - 1]) < _place(finish):
                inversions.append((finish, best[earlier - 1], "order"))
            later = bisect_left(times, time + MUCH_LONGER)
            if later < len(out) and _place(worst[later]) > _place(finish):
                inversions.append((finish, worst[later], "order"))
        return inversions

    def check_summaries(self, found: Findings) -> None:
        finished, in_hands = self.course.record.finished, [e for e in self.placed if e.hand]
        if not (finished and in_hands):
            found.skip(SUMMARY, "summary", why("no-places" if finished else "no-summary"))
            return
        for summary in finished:
            listed = self._listed_in(summary)
            unlisted = unsettled = 0
            for finish in in_hands:
                rows = listed.get(finish.fact.player, [])
                if not rows:
                    unlisted += 1
                elif self.is_final(finish) or _late_entries_cannot_explain(finish, rows):
                    self._compare(finish, rows, summary, found)
                else:
                    unsettled += 1
            if unlisted:
                found.skip(SUMMARY, "summary", why("other-names", count=unlisted))
            if unsettled:
                found.skip(SUMMARY, "summary", why("open", count=unsettled))

    def _listed_in(self, summary: TournamentSummary) -> dict[str, list[SummaryPlace]]:
        listed: dict[str, list[SummaryPlace]] = {}
        for row in summary.places:
            listed.setdefault(row.player, []).append(row)
        if self.course.seatings.keys() <= listed.keys():
            return listed
        # Names were changed in one of the two, so a stand-in need not mean one player in both.
        return {name: rows for name, rows in listed.items() if not _STAND_IN.fullmatch(name)}

    def _compare(
        self,
        finish: Finish,
        rows: Sequence[SummaryPlace],
        summary: TournamentSummary,
        found: Findings,
    ) -> None:
        found.checked.add(SUMMARY.id)
        fact, ties = finish.fact, len(self.tied_with(finish))
        row = min(rows, key=lambda row: abs(row.place - fact.place))
        difference = None if fact.ticket or row.ticket else row.prize - fact.prize
        is_misplaced = abs(row.place - fact.place) >= ties
        if is_misplaced and self.not_whole and _may_be_a_tie(fact, row, summary):
            found.skip(SUMMARY, "some-places", why("may-be-a-tie"))
        elif is_misplaced or (difference and ties == 1):
            found.add(
                SUMMARY,
                "place" if is_misplaced else "prize",
                [finish.hand],
                fact.player,
                difference or None,
                place=fact.place,
                prize=fact.prize,
                listed_place=row.place,
                listed_prize=row.prize,
            )


def _may_be_a_tie(stated: PlaceTaken, row: SummaryPlace, summary: TournamentSummary) -> bool:
    """Whether the summary lists the player one place off, beside another with the same prize."""
    if abs(row.place - stated.place) != 1 or not row.prize or row.prize != stated.prize:
        return False
    beside = (each for each in summary.places if each.place == stated.place)
    return any(abs(each.prize - row.prize) <= CENT for each in beside)


def _late_entries_cannot_explain(finish: Finish, rows: Sequence[SummaryPlace]) -> bool:
    """Later entries only push a place down, and nobody is paid until entry has closed."""
    is_paid = len(rows) == 1 and rows[0].prize > 0
    return is_paid or all(row.place < finish.fact.place for row in rows)


def _place(finish: Finish) -> int:
    return finish.fact.place


def _better(one: Finish, other: Finish) -> Finish:
    return min(one, other, key=_place)


def _worse(one: Finish, other: Finish) -> Finish:
    return max(one, other, key=_place)
