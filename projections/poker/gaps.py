"""A record that is cut off, or has a line that was not understood, accuses nobody by that."""

from cardspeak.domain.findings import UNDETERMINED, Finding, Rule, Severity
from cardspeak.domain.poker.facts import CutOff, Unread
from cardspeak.domain.poker.table import Table
from cardspeak.projections.ruling import Ruling, Status, Verdict

UNKNOWN_LINE = Rule("unknown-line", Severity.NOTE, cites="the record")

_ON_THE_MONEY = ("payout", "rake", "unstated-rake", "unstated-fee", "pot-total", "odd-chip")
_ON_THE_TURN = ("out-of-turn", "not-in-hand", "deal")


def allow_for_gaps(table: Table, ruling: Ruling) -> None:
    unread = []
    for event, fact in table.asides:
        if isinstance(fact, Unread):
            unread.append((event, fact))
        elif isinstance(fact, CutOff) and ruling.status is Status.SETTLED:
            _cut_off(table, ruling, event, fact)
    if unread:
        _not_understood(ruling, unread)


def _cut_off(table: Table, ruling: Ruling, event: int, fact: CutOff) -> None:
    """Lines that are missing could pay a player more, but could not take a payout back."""
    if not fact.certain:
        shares = [share for pot in ruling.pots for share in (pot.won or {}).items()]
        unpaid = any(ruling.owed.get(seat, 0) >= chips for seat, chips in shares)
        missing = unpaid or len(table.claims) < len(shares)
        if ruling.verdict is not Verdict.FAULTY or not missing:
            return
    if any(chips < 0 for chips in ruling.owed.values()):
        return
    kept = [found for found in ruling.findings if not _is_on_the_money(found)]
    if fact.certain or len(kept) < len(ruling.findings):
        ruling.findings = [*kept, UNDETERMINED.found(event, None, "cut-off")]
        ruling.status = Status.OPEN
        _withhold_figures(ruling)


def _is_on_the_money(found: Finding) -> bool:
    return found.rule.id in _ON_THE_MONEY or found.says.key == "finding.undetermined.rake"


def _not_understood(ruling: Ruling, unread: list[tuple[int, Unread]]) -> None:
    """What such a line might explain is only told of, and nobody is accused of it."""
    doubtful = any(
        _could_explain(event, fact, found)
        for found in ruling.findings
        if found.rule.severity is Severity.VIOLATION
        for event, fact in unread
    )
    if doubtful or any(fact.could_move_money for _, fact in unread):
        _withhold_figures(ruling)
    ruling.findings = [
        UNDETERMINED.found(found.event, found.seat, "suspect", fault=found.says)
        if doubtful and found.rule.severity is Severity.VIOLATION
        else found
        for found in ruling.findings
    ]
    ruling.findings += [
        UNDETERMINED.found(event, None, "line", text=fact.text)
        if doubtful or fact.could_move_money
        else UNKNOWN_LINE.found(event, None, text=fact.text)
        for event, fact in unread
    ]


def _could_explain(event: int, line: Unread, fault: Finding) -> bool:
    """A line with no money in it could still be a fold or a check, in other words."""
    return line.could_move_money or (fault.rule.id in _ON_THE_TURN and event < (fault.event or 0))


def _withhold_figures(ruling: Ruling) -> None:
    ruling.net, ruling.rake, ruling.owed = None, None, {}
    for pot in ruling.pots:
        pot.won = None
