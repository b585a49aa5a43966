"""Turns records into reports: seats become names, chips amounts, and findings words."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Final

from cardspeak.domain import games
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNREADABLE, Finding
from cardspeak.domain.money import MAX_SCALE, Chips, to_amount
from cardspeak.domain.phrases import say
from cardspeak.domain.poker.incidents import BadRemedy
from cardspeak.domain.schedule import Row, Schedule
from cardspeak.formats.input.records import BATCH_CHARS, LEAST_CHARS, Record, Unreadable, batches
from cardspeak.formats.presets.options import ChosenRules
from cardspeak.formats.report.causes import error_id, why_no_ruling
from cardspeak.formats.report.families import BY_FAMILY
from cardspeak.formats.report.types import Amounts, Cause, FindingReport, PotReport, Report
from cardspeak.formats.wording import word
from cardspeak.projections.replay import rule_on
from cardspeak.projections.ruling import Pot, Ruling, Verdict

_CLEAN: Final = Verdict.CLEAN
_ZEROS: Final = [to_amount(0, scale) for scale in range(MAX_SCALE + 1)]


def reports_on(
    records: Iterable[Record | Unreadable],
    rules: ChosenRules | None,
    language: str,
    schedule: Schedule | None = None,
    used: set[Row] | None = None,
) -> Iterator[Report]:
    """Rule on each record. `used` collects the rows of the schedule that apply to these hands."""
    # Each stage runs over a whole batch, which is faster than taking one hand through them all.
    for batch in batches(records, _size, BATCH_CHARS):
        readable = [record for record in batch if isinstance(record, Record)]
        hands = [games.play(record.facts_under(rules)) for record in readable]
        rulings = iter([rule_on(hand, schedule) for hand in hands])
        if schedule and used is not None and len(used) < len(schedule.rows):
            used.update([row for hand in hands for row in schedule.rows_for(hand.opening)])
        yield from [
            report_on(
                next(rulings), record.source, record.hand, record.line, record.lines, language
            )
            if isinstance(record, Record)
            else report_unreadable(record, language)
            for record in batch
        ]


def _size(record: Record | Unreadable) -> int:
    return LEAST_CHARS + (len(record.text) if isinstance(record, Record) else 0)


def report_on(
    ruling: Ruling,
    source: str,
    hand: str,
    line: int | None,
    lines: Callable[[], Sequence[int]],
    language: str,
) -> Report:
    """Build a ruling's report. `lines` finds each event's line, slowly, so is called on demand."""
    opening, scale = ruling.opening, ruling.scale
    names, verdict, cause = opening.players, _CLEAN, None
    findings: list[FindingReport] = []
    if ruling.findings:
        ordered = sorted(ruling.findings, key=lambda found: (found.event is None, found.event))
        places = () if ordered[0].event is None else lines()
        findings = [_finding(found, names, places, language) for found in ordered]
        if why := why_no_ruling(ruling):
            cause = Cause(why[0], word(why[1], language))
        if (verdict := ruling.verdict) is Verdict.UNSUPPORTED:
            return Report(source, hand, line, verdict, findings, cause=cause)
    rake, net, rounding = ruling.rake, ruling.net, ruling.rounding
    report = Report(
        source,
        hand,
        line,
        verdict,
        findings,
        ruling.status,
        [_pot(pot, names, scale) for pot in ruling.pots],
        [names[seat] for seat in ruling.showdown_order],
        None if rake is None else _amount(rake, scale),
        None if net is None else {name: _amount(net[at], scale) for at, name in enumerate(names)},
        _amounts(ruling.owed, names, scale),
        unchecked=ruling.unchecked,
        rounding=_amounts(rounding, names, scale) if rounding and net is not None else None,
        cause=cause,
    )
    BY_FAMILY[games.family_of(opening)].add_to_report(report, ruling)
    return report


def report_unreadable(record: Unreadable, language: str) -> Report:
    says = record.says
    if record.line is not None:
        says = say("error.at-line", line=record.line, cause=says)
    rule, message = UNREADABLE, word(says, language)
    note = FindingReport(rule.id, rule.severity, None, None, message, rule.cites, record.line)
    cause = Cause(error_id(record.says), word(record.says, language))
    return Report(record.source, record.hand, record.line, Verdict.UNREADABLE, [note], cause=cause)


def _amount(chips: Chips, scale: int) -> Decimal:
    """`to_amount`, but quicker for zero, which is what most players in most hands win."""
    return _ZEROS[scale] if not chips and scale < len(_ZEROS) else to_amount(chips, scale)


def _pot(pot: Pot, names: tuple[str, ...], scale: int) -> PotReport:
    won = None if (by_seat := pot.won) is None else _amounts(by_seat, names, scale)
    return PotReport(_amount(pot.amount, scale), [names[seat] for seat in pot.eligible], won)


def _amounts(by_seat: dict[Seat, Chips], names: tuple[str, ...], scale: int) -> Amounts:
    return {names[seat]: _amount(chips, scale) for seat, chips in by_seat.items()}


def _finding(
    found: Finding, names: Sequence[str], lines: Sequence[int], language: str
) -> FindingReport:
    rule, event, says = found.rule, found.event, found.says
    line = lines[event] if event is not None and event < len(lines) else None
    if line is not None and isinstance(found.kind, BadRemedy):  # The line may have a typo.
        says = say("error.at-line", line=line, cause=says)
    player = None if found.seat is None else names[found.seat]
    message = word(says, language)
    return FindingReport(rule.id, rule.severity, player, event, message, rule.cites, line)
