"""Turns a ruling into a report: seats become names, chips amounts, and findings words."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Final

from cardspeak.domain import games
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNREADABLE, Finding
from cardspeak.domain.money import MAX_SCALE, Chips, to_amount
from cardspeak.domain.phrases import say
from cardspeak.domain.poker.incidents import BadRemedy
from cardspeak.formats.input.records import Unreadable
from cardspeak.formats.report import open_face, poker, thirteen
from cardspeak.formats.report.causes import error_id, why_no_ruling
from cardspeak.formats.report.types import Amounts, Cause, FindingReport, PotReport, Report
from cardspeak.formats.wording import word
from cardspeak.projections.ruling import Pot, Ruling, Verdict

# Each sets the fields of a report that only its game has.
_ADD_TO_REPORT: Final[dict[games.Family, Callable[[Report, Ruling], None]]] = {
    games.POKER: poker.add_to_report,
    games.THIRTEEN: thirteen.add_to_report,
    games.OPEN_FACE: open_face.add_to_report,
}
_ZEROS: Final = [to_amount(0, scale) for scale in range(MAX_SCALE + 1)]


def report_on(
    ruling: Ruling,
    source: str,
    hand: str,
    line: int | None,
    lines: Callable[[], Sequence[int]],
    language: str,
) -> Report:
    """Build a ruling's report. `lines` finds each event's line, slowly, so is called on demand."""
    names, scale = ruling.opening.players, ruling.scale
    report = Report(source, hand, line, ruling.verdict, [])
    if ruling.findings:
        ordered = sorted(ruling.findings, key=lambda found: (found.event is None, found.event))
        places = () if ordered[0].event is None else lines()
        report.findings = [_finding(found, names, places, language) for found in ordered]
        if cause := why_no_ruling(ruling):
            report.cause = Cause(cause[0], word(cause[1], language))
        if report.verdict is Verdict.UNSUPPORTED:
            return report
    report.status, report.unchecked = ruling.status, ruling.unchecked
    report.pots = [_pot(pot, names, scale) for pot in ruling.pots]
    report.showdown_order = [names[seat] for seat in ruling.showdown_order]
    report.rake = None if ruling.rake is None else _amount(ruling.rake, scale)
    report.owed = _amounts(ruling.owed, names, scale)
    if (net := ruling.net) is not None:
        report.net = {name: _amount(net[seat], scale) for seat, name in enumerate(names)}
        report.rounding = _amounts(ruling.rounding, names, scale) if ruling.rounding else None
    _ADD_TO_REPORT[games.family_of(ruling.opening)](report, ruling)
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
    won = None if pot.won is None else _amounts(pot.won, names, scale)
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
