"""The two passes: brings each tournament's hands and statements together, and checks them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from cardspeak.domain.findings import Severity
from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.schedule import Schedule
from cardspeak.projections.across.checks import (
    Conclusion,
    EndedHand,
    GrowingList,
    HandRef,
    Lead,
    SequenceGap,
    Violation,
)
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.across.families import summary_of
from cardspeak.projections.across.hand_pairs import HandSummary
from cardspeak.projections.across.identity import hides_players
from cardspeak.projections.across.numbering import SiteNumbers, serial_of
from cardspeak.projections.across.schedule_rows import mark_used
from cardspeak.projections.across.sequence import session_of
from cardspeak.projections.across.table_checks import site_numbers
from cardspeak.projections.across.tables import GAP
from cardspeak.projections.across.tournaments.findings import RULES, Fault, NotChecked
from cardspeak.projections.across.tournaments.notes import notes_of
from cardspeak.projections.across.tournaments.record import Statement, TournamentHand, records_of
from cardspeak.projections.across.tournaments.report import TournamentReport, report_on
from cardspeak.projections.poker.knockouts import UNPAID

Part = TournamentHand | Statement
TournamentKey = tuple[str, str]  # A site and a tournament's number.

# A tournament with more hands than this is checked in parts, none of which is whole.
MOST_HANDS = 50_000
PARTS = Dataset[TournamentKey, Part]("tournaments", most=MOST_HANDS, overlap=True)


class Stated(NamedTuple):
    site: str
    tournament: str
    statement: Statement


STATEMENTS = Dataset[TournamentKey, Stated]("statements", most=2_000)  # Kept apart, for evidence.


class TournamentCoverage(Struct):
    """How far one tournament could be checked."""

    site: str
    tournament: str
    hands: int
    summaries: int
    whole: bool
    checked: list[str]  # The rules of which some part was checked.
    unchecked: list[NotChecked]

    @property
    def title(self) -> Phrase:
        counts = {"hands": self.hands, "summaries": self.summaries}
        key = "tournament.title-whole" if self.whole else "tournament.title"
        return say(key, site=self.site, tournament=self.tournament, **counts)


class _Found(NamedTuple):
    violations: list[Violation]
    leads: list[Lead]
    gaps: list[SequenceGap]
    coverage: list[TournamentCoverage]


def hand_of(ended: EndedHand) -> TournamentHand:
    unpaid = [finding for finding in ended.ruling.findings if finding.kind == UNPAID]
    notes = notes_of(ended.hand.facts)
    if ended.conflicting:  # Either record may be false, so neither is held against other hands.
        notes.big_blind, notes.heads = None, {}
    summary = summary_of(ended)
    if hides_players(summary.details.site):
        names = tuple([ended.player(seat).name for seat in range(len(summary.names))])
        summary = replace(summary, names=names)
    return TournamentHand(summary, notes, unpaid)


def take(hands: Sequence[EndedHand], out: Output) -> None:
    for ended in hands:
        if (details := ended.hand.opening.details).tournament:
            when = details.date, ended.moment or 0, ended.ref.index
            out.add(PARTS, (details.site, details.tournament), hand_of(ended), when)


def take_statement(site: str, number: str, statement: Statement, out: Output | Run) -> None:
    out.add(PARTS, (site, number), statement, ("", 0, -1))
    out.add(STATEMENTS, (site, number), Stated(site, number, statement))


def reports_on(
    key: TournamentKey,
    parts: Sequence[Part],
    schedule: Schedule | None,
    numbers: SiteNumbers | None = None,
) -> Iterator[TournamentReport]:
    """Checks the tournaments with one number. `numbers` are those of all the site's hands."""
    rows = schedule.tournament_rows(*key) if schedule else []
    for record in records_of(*key, parts, rows):
        summaries = sorted((hand.summary for hand in record.hands), key=lambda s: s.ref.index)
        known = numbers or _numbers_of(summaries)
        tables: defaultdict[tuple[str, str], list[HandSummary]] = defaultdict(list)
        for each in summaries:  # Where no table is named, a file stands for one.
            tables[each.details.table, "" if each.details.table else each.ref.source].append(each)
        sessions = [
            session_of(own, known if table else SiteNumbers([]))
            for (table, _), own in tables.items()
        ]
        yield report_on(record, sessions)


def _numbers_of(summaries: Sequence[HandSummary]) -> SiteNumbers:
    serials = (serial for each in summaries if (serial := serial_of(each)) and not serial.again)
    return SiteNumbers(sorted((each.series, each.number, each.number) for each in serials))


def conclude(
    run: Run, player: str | None, *, needs_hands: bool
) -> tuple[list[Conclusion], GrowingList[TournamentCoverage]]:
    """Call it before the checks on tables conclude, as it adds to their counts of stacks.

    With `needs_hands`, as under a filter, a tournament with no chosen hand is left out.
    """
    found = {rule.id: run.conclusion(rule.id) for rule in (GAP, *RULES)}
    coverage, checked, unchecked = run.new_list(), Counter[str](), Counter[str]()
    examine = partial(_examine, run.schedule, site_numbers(run), player, needs_hands)
    for part in run.map(PARTS, examine):
        for violation in part.violations:
            found[violation.rule].violations.append(violation)
        for lead in part.leads:
            found[lead.rule].leads.append(lead)
        found[GAP.id].gaps.extend(part.gaps)
        coverage.extend(part.coverage)
        for each in part.coverage:
            checked.update(each.checked)
            unchecked.update({entry.rule for entry in each.unchecked})
    for rule, conclusion in found.items():
        if checked[rule]:
            conclusion.did("tournament.checked", count=checked[rule])
        conclusion.left_out("tournament.not-all-checked", count=unchecked[rule])
    concluded = [each for each in found.values() if each.checked or each.unchecked or each.gaps]
    return concluded, coverage


def _examine(
    schedule: Schedule | None,
    numbers: dict[str, SiteNumbers],
    player: str | None,
    needs_hands: bool,
    tournaments: list[Group[TournamentKey, Part]],
    out: Output,
) -> _Found:
    found = _Found([], [], [], [])
    for key, parts, _ in tournaments:
        mark_used(schedule.tournament_rows(*key) if schedule else (), out)
        for report in reports_on(key, parts, schedule, numbers.get(key[0])):
            if report.hands or not needs_hands:
                _add(report, player, found)
                out.counts["stacks"] += report.stacks["checked"]
                out.counts["stacks.bought"] += report.stacks["bought"]
                out.counts["stacks.unknown"] += report.stacks["unknown"]
    return found


def _add(report: TournamentReport, player: str | None, found: _Found) -> None:
    for fault in report.found.faults:
        if fault.rule.severity is Severity.LEAD:
            if player in (None, fault.player):
                found.leads.append(_lead(report, fault))
        elif fault.hands or player is None or fault.player in (None, player):
            # A summary's fault shows in no hand, so its file stands in for one.
            hand, *others = fault.hands or [HandRef("", "", report.source, report.site)]
            where = hand, fault.player, tuple(others)
            found.violations.append(
                Violation(fault.rule.id, fault.says, *where, fault.amount, report.number)
            )
    found.gaps.extend(report.found.gaps)
    counts = report.hands, report.summaries, report.is_whole
    checks = sorted(report.found.checked), report.found.unchecked
    found.coverage.append(TournamentCoverage(report.site, report.number, *counts, *checks))


def _lead(report: TournamentReport, fault: Fault) -> Lead:
    return Lead(
        fault.rule.id,
        fault.says,
        report.site,
        fault.player,
        effect=float(fault.amount or 0),
        effect_unit=say("tournament.chips"),
        sample=1,
        p_value=None,
        p_corrected=None,
        hands=fault.hands,
        amount=fault.amount,
    )
