"""The values that reports are made of, and their JSON."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct, field

from cardspeak.domain.findings import Severity
from cardspeak.formats.report.thirteen import ThirteenReport
from cardspeak.projections.ruling import Status, Unchecked, Verdict

Amounts = dict[str, Decimal]

_ENCODER = msgspec.json.Encoder(enc_hook=str)
# JSON allows these characters unescaped, but a terminal or a line splitter may act on them.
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


class Cause(Struct):
    """Why a hand has no ruling. Hands with the same `id` lack the same thing."""

    id: str
    message: str


class Balance(NamedTuple):
    player: str
    owed: Decimal
    refunded: Decimal  # Including goodwill, so it may be more than was owed.

    @property
    def outstanding(self) -> Decimal:
        return self.owed - min(self.refunded, self.owed)


class Report(Struct):
    """One hand's audit. A figure that cannot be known is None."""

    source: str  #: The file that the hand came from.
    hand: str  #: The record's own number, or else its section's name or its file's stem.
    line: int | None  #: Where the hand starts, or where it cannot be read.
    verdict: Verdict  #: `clean`, `faulty`, `undetermined`, `unsupported` or `unreadable`.
    #: Each has `rule`, `severity`, `player`, `event`, `message`, `cites` and `line`.
    findings: list[FindingReport]
    status: Status | None = None  #: `settled`, `void`, or `open` if the record stops early.
    #: Main pot first. Each has its `amount` before rake, who is `eligible`, and what each player
    #: `won` after rake.
    pots: list[PotReport] = field(default_factory=list)
    showdown_order: list[str] = field(default_factory=list)  #: Who must show, in order.
    rake: Decimal | None = None  #: All that the house took from the pots and may keep, with fees.
    net: Amounts | None = None  #: What each player should have won or lost.
    #: For each player who was paid wrongly, what was due less what was paid.
    owed: Amounts = field(default_factory=dict)
    refunds: Amounts | None = None  #: In a void poker hand, what goes back to each player.
    thirteen: ThirteenReport | None = None
    unchecked: tuple[Unchecked, ...] = ()  #: What the record gave no way to check.
    #: Where rounding explains a difference, what each winner got beyond the customary share.
    rounding: Amounts | None = None
    #: Why the hand is undetermined, unsupported or unreadable. The JSON has only its id.
    cause: Cause | None = None

    @property
    def place(self) -> str:
        return place_of(self.source, self.line)

    def to_json(self) -> str:
        return to_json(self.json_fields())

    def json_fields(self) -> dict[str, Any]:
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
            "unchecked": self.unchecked,
        }
        if self.cause is not None:
            line["cause"] = self.cause.id
        if self.rounding is not None:
            line["rounding"] = self.rounding
        if self.refunds is not None:
            line["refunds"] = self.refunds
        if self.thirteen is not None:
            line |= self.thirteen.json_fields()
        return line


def place_of(source: str, line: int | None) -> str:
    return source if line is None else f"{source}:{line}"


def to_json(value: object) -> str:
    return _escaped(_ENCODER.encode(value))


def json_lines(reports: Iterable[Report]) -> str:
    return _escaped(_ENCODER.encode_lines([report.json_fields() for report in reports]))


def _escaped(encoded: bytes) -> str:
    text = encoded.decode()
    if text.isascii() and "\x7f" not in text:
        return text
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
