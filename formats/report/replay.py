"""A stored hand's replay for the terminal: its play, its verdict, warnings and any what-if."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, Opening
from cardspeak.domain.findings import UNDETERMINED, Finding, Severity
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.domain.schedule import Schedule
from cardspeak.formats.report import thirteen
from cardspeak.formats.report.audit import add_finding, add_owed, add_unchecked, cite
from cardspeak.formats.report.build import report_on
from cardspeak.formats.report.families import BY_FAMILY
from cardspeak.formats.report.layout import Page, signed
from cardspeak.formats.report.rules import describe_rules
from cardspeak.formats.report.types import Balance, Report
from cardspeak.projections.receipt import Receipt, receipt_for
from cardspeak.projections.replay import replay, rule_on
from cardspeak.projections.ruling import Ruling
from cardspeak.release import EDITION


@dataclass(frozen=True, slots=True)
class RedealCheck:
    """A re-deal compared with its original. `original_id` is None unless just one hand matches."""

    number: str
    original_id: str | None
    differences: list[Finding]


@dataclass(frozen=True, slots=True)
class Replay:
    """A stored hand, with what the store knows of it."""

    id: str  # Empty for a hand that is replayed from its file.
    source: str
    hand: str
    line: int | None
    lines: Sequence[int]
    facts: Sequence[Fact]
    what_if: Sequence[Fact] | None  # The same facts under other rules.
    whole: bool = True  # False if `facts` stop at an event that was asked for.
    receipts: Sequence[Receipt] = ()  # The result at closing, then under any later editions.
    redeal: RedealCheck | None = None
    version_of: str | None = None
    conflict: bool = False
    cards_from: Sequence[str] = ()  # Other records of the hand, whose hole cards are in `facts`.
    superseded_by: str | None = None  # The id of a better reading of its text.
    supersedes: Sequence[str] = ()
    refunded: Sequence[Balance] = ()  # The balances of players who have had a refund.
    schedule: Schedule | None = None

    @property
    def receipt(self) -> Receipt | None:
        return self.receipts[-1] if self.receipts else None

    def report(self, language: str) -> Report:
        """The hand's report, under the what-if rules if any were asked for."""
        return self.report_on(replay(self.what_if or self.facts, self.schedule), language)

    def report_on(self, ruling: Ruling, language: str) -> Report:
        return report_on(ruling, self.source, self.hand, self.line, lambda: self.lines, language)


def replay_lines(stored: Replay, language: str) -> list[str]:
    page, hand = Page(language), games.play(stored.facts)
    ruling = rule_on(hand, stored.schedule)
    report = stored.report_on(ruling, language)
    _add_header(page, stored, hand.opening, report)
    family = BY_FAMILY[games.family_of(hand.opening)]
    family.add_replay(page, hand, ruling, report)

    page.add()
    if stored.whole:
        page.say("replay.verdict", verdict=page.text(f"verdict.{report.verdict}"))
    else:
        page.say("replay.stopped", event=len(stored.facts) - 1)
        for legal in hand.legal_actions():
            page.add(page.word(legal), 2)
    for finding in report.findings:
        pending = not stored.whole and finding.rule == UNDETERMINED.id
        if not pending and (
            finding.severity is not Severity.NOTE or not family.is_in_replay(finding)
        ):
            add_finding(page, finding)
    add_owed(page, report)
    for balance in stored.refunded:
        page.say("audit.balance", **balance._asdict(), outstanding=balance.outstanding)
    if stored.whole:
        add_unchecked(page, report)
    if (last := stored.receipt) and last.edition != EDITION and last == receipt_for(rule_on(hand)):
        page.add()
        page.say("reread.same-result", edition=last.edition, today=EDITION)
    for caution in cautions(stored, language):
        page.add()
        page.add(caution)
    if stored.what_if is not None:
        _add_what_if(page, stored.what_if[0], report, stored.report(language))
    return page.lines


def cautions(stored: Replay, language: str) -> Iterator[str]:
    """Warnings from outside the hand's events: changed rulings, other records, and re-deals."""
    page = Page(language)
    ruling = replay(stored.facts)
    if stored.superseded_by is not None:
        yield page.text("reread.superseded-by", other=stored.superseded_by)
    if stored.supersedes:
        yield page.text("reread.supersedes", others=[*stored.supersedes])
    if stored.schedule and not stored.schedule.rows_for(ruling.opening):
        yield page.text("schedule.no-row", file=stored.schedule.source)
    today = receipt_for(ruling)
    for earlier in (receipt for receipt in stored.receipts if receipt != today):
        players = zip(ruling.opening.players, earlier.net, strict=False)
        yield page.text(
            "replay.receipt",
            release=earlier.release,
            edition=earlier.edition,
            verdict=page.text(f"verdict.{earlier.verdict}"),
            net=[f"{name} {net}" for name, net in players] or "-",
            findings=[finding.split()[0] for finding in earlier.findings] or "-",
        )
    if stored.version_of is not None:
        key = "replay.conflict" if stored.conflict else "replay.version"
        yield page.text(key, other=stored.version_of)
    if stored.cards_from:
        yield page.text("replay.merged", others=[*stored.cards_from])
    if (redeal := stored.redeal) is not None:
        if not redeal.differences:
            key = "replay.redeal-unchecked" if redeal.original_id is None else "replay.redeal-exact"
            yield page.text(key, original=redeal.number)
        for found in redeal.differences:
            cites = cite(page, found.rule.cites)
            yield page.text(
                "replay.redeal-differs", rule=found.rule.id, cites=cites, message=found.says
            )


def describe_receipt(receipt: Receipt) -> Phrase:
    return say(
        "evidence.result",
        verdict=receipt.verdict,
        net=" ".join(receipt.net) or "?",
        findings=", ".join(receipt.findings) or "-",
        notes=", ".join(receipt.notes) or "-",
        release=receipt.release,
        edition=receipt.edition,
    )


def _add_header(page: Page, stored: Replay, opening: Opening, report: Report) -> None:
    details = opening.details
    page.say(
        "replay.title" if stored.id else "replay.title-unstored", hand=stored.hand, id=stored.id
    )
    page.add(report.place)
    table = details.table and page.text("replay.table", table=details.table)
    when = " ".join(filter(None, (details.date, details.time, details.zone)))
    parts = (details.site, details.tournament, table, when, details.currency)
    if where := [part for part in parts if part]:
        page.add(page.word([*where]))
    if (rules := games.pinned_rules(opening)) is not None:
        page.say("replay.rules", rules=describe_rules(rules, details.site, opening.idle_options()))


def _add_what_if(page: Page, opening: Fact, pinned: Report, other: Report) -> None:
    rules = games.pinned_rules(opening)
    assert rules is not None and isinstance(opening, Opening)
    described = describe_rules(rules, opening.details.site, opening.idle_options())
    page.heading("what-if", rules=described)
    both = (pinned, other)

    def findings(report: Report) -> str:
        ids: list[Value] = [f.rule for f in report.findings if f.severity is not Severity.NOTE]
        return page.word(ids) or "-"

    rows = [["", page.text("column.pinned"), page.text("column.what-if")]]
    rows.append([page.text("column.verdict"), *(page.text(f"verdict.{r.verdict}") for r in both)])
    rows.append([page.text("column.findings"), *map(findings, both)])
    for name in opening.players:
        rows.append([name, *("?" if r.net is None else signed(r.net[name]) for r in both)])
    rows += thirteen.pair_totals(page, both)
    rakes = ["?" if r.rake is None else f"{r.rake:f}" for r in both]
    rows.append([page.text("column.rake"), *rakes])
    page.table(rows, "lrr")
    for finding in other.findings:
        if finding not in pinned.findings:
            add_finding(page, finding)
