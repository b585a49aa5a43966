"""A ruling as others see it: names, decimal amounts, worded findings, and one line of JSON."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import msgspec
from msgspec import Struct, field

from cardspeak.domain.facts import UnsupportedHand
from cardspeak.domain.findings import UNREADABLE, Finding, Severity
from cardspeak.domain.money import Chips, to_amount
from cardspeak.domain.phrases import say
from cardspeak.formats.records import Unreadable
from cardspeak.formats.wording import word
from cardspeak.projections.ruling import Ruling, Status, Verdict
from cardspeak.projections.thirteen.score import Diagnosis, Score

Amounts = dict[str, Decimal]

_encode = msgspec.json.Encoder(enc_hook=str).encode
# JSON allows these as they are, but a terminal or a reader of lines may act on them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class PotReport(Struct):
    amount: Decimal
    eligible: list[str]
    won: Amounts | None


class FindingReport(Struct):
    rule: str
    severity: Severity
    player: str | None
    event: int | None
    message: str
    cites: str
    line: int | None


class RowsReport(Struct):
    front: str | None
    middle: str | None
    back: str | None
    fouled: bool
    natural: str | None


class PairReport(Struct):
    players: list[str]
    results: list[int]
    total: int
    layers: dict[str, int]


class ThirteenReport(Struct):
    points: dict[str, int] | None
    rows: dict[str, RowsReport]
    pairs: list[PairReport]
    diagnosis: Diagnosis | None


class Report(Struct):
    """One hand's audit. None is a figure that cannot be known."""

    source: str
    hand: str
    line: int | None
    verdict: Verdict
    findings: list[FindingReport]
    status: Status | None = None
    pots: list[PotReport] = field(default_factory=list)
    showdown_order: list[str] = field(default_factory=list)
    rake: Decimal | None = None
    net: Amounts | None = None
    owed: Amounts = field(default_factory=dict)
    refunds: Amounts | None = None  # In a void poker hand.
    thirteen: ThirteenReport | None = None

    def to_json(self) -> str:
        line: dict[str, Any] = {
            "source": self.source,
            "hand": self.hand,
            "line": self.line,
            "verdict": self.verdict,
            "status": self.status,
            "pots": self.pots,
            "showdown_order": self.showdown_order,
            "rake": self.rake,
            "net": self.net,
            "owed": self.owed,
            "findings": self.findings,
        }
        if self.refunds is not None:
            line["refunds"] = self.refunds
        if self.thirteen is not None:
            line |= _thirteen_json(self.thirteen)
        return to_json(line)


def to_json(value: object) -> str:
    text = _encode(value).decode()
    if text.isascii() and "\x7f" not in text:
        return text
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def report_on(
    ruling: Ruling,
    source: str,
    hand: str,
    line: int | None,
    lines: Callable[[], Sequence[int]],
    language: str,
) -> Report:
    names, scale = ruling.opening.players, ruling.scale

    def amounts(chips: dict[int, Chips]) -> Amounts:
        return {names[seat]: to_amount(amount, scale) for seat, amount in chips.items()}

    findings = []
    if ruling.findings:
        places = lines()
        ordered = sorted(ruling.findings, key=lambda found: (found.event is None, found.event))
        findings = [_finding(found, names, places, language) for found in ordered]
    report = Report(source, hand, line, ruling.verdict, findings)
    if isinstance(ruling.opening, UnsupportedHand):
        return report
    report.status = ruling.status
    report.pots = [
        PotReport(
            to_amount(pot.amount, scale),
            [names[seat] for seat in pot.eligible],
            None if pot.won is None else amounts(pot.won),
        )
        for pot in ruling.pots
    ]
    report.showdown_order = [names[seat] for seat in ruling.showdown_order]
    if ruling.rake is not None:
        report.rake = to_amount(ruling.rake, scale)
    if ruling.net is not None:
        report.net = {name: to_amount(ruling.net[seat], scale) for seat, name in enumerate(names)}
    if ruling.owed:
        report.owed = amounts(ruling.owed)
    if ruling.score is not None:
        report.thirteen = _thirteen(ruling.score, names)
    elif ruling.status is Status.VOID:
        report.refunds = amounts(ruling.returned)
    return report


def report_unreadable(record: Unreadable, language: str) -> Report:
    says = record.says
    if record.line is not None:
        says = say("error.at-line", line=record.line, cause=says)
    rule = UNREADABLE
    note = FindingReport(
        rule.id, rule.severity, None, None, word(says, language), rule.cites, record.line
    )
    return Report(record.source, record.hand, record.line, Verdict.UNREADABLE, [note])


def _finding(
    found: Finding, names: Sequence[str], lines: Sequence[int], language: str
) -> FindingReport:
    rule, event, says = found.rule, found.event, found.says
    line = lines[event] if event is not None and event < len(lines) else None
    if line is not None and ".remedy." in says.key:  # As likely a slip of the pen as of the dealer.
        says = say("error.at-line", line=line, cause=says)
    player = None if found.seat is None else names[found.seat]
    return FindingReport(
        rule.id, rule.severity, player, event, word(says, language), rule.cites, line
    )


def _thirteen(score: Score, names: Sequence[str]) -> ThirteenReport:
    rows = {}
    for name, each in zip(names, score.standings, strict=False):
        front, middle, back = [row.category for row in each.rows] if each.rows else [None] * 3
        rows[name] = RowsReport(front, middle, back, each.fouled, each.natural)
    return ThirteenReport(
        None if score.points is None else dict(zip(names, score.points, strict=True)),
        rows,
        [
            PairReport(
                [names[pair.first], names[pair.second]], list(pair.results), pair.total, pair.layers
            )
            for pair in score.pairs
        ],
        score.diagnosis,
    )


def _thirteen_json(report: ThirteenReport) -> dict[str, Any]:
    return {
        "points": report.points,
        "rows": report.rows,
        "pairs": [
            {"players": pair.players, "results": pair.results, "total": pair.total, **pair.layers}
            for pair in report.pairs
        ],
        "diagnosis": report.diagnosis,
    }
