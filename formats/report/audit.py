"""An audit for the terminal: the hands that need a look, then a summary."""

from collections import Counter

from cardspeak.domain.findings import Severity
from cardspeak.domain.phrases import Value, say
from cardspeak.formats.report import thirteen
from cardspeak.formats.report.causes import Coverage
from cardspeak.formats.report.layout import Page, signed
from cardspeak.formats.report.types import FindingReport, Report
from cardspeak.projections.ruling import Unchecked, Verdict

SAMPLE = 5  # The most hands shown for each verdict that is not in `_ALWAYS_SHOWN`.
_ALWAYS_SHOWN = (Verdict.FAULTY, Verdict.UNREADABLE)


class Summary:
    """The counts and hands to show for one chunk of an audit. `join` adds chunks up in order."""

    def __init__(self, language: str, *, show_all: bool) -> None:
        self.language, self.show_all = language, show_all
        self.verdicts: Counter[Verdict] = Counter()
        self._coverage = Coverage()
        self._rules: Counter[tuple[Severity, str, str]] = Counter()
        self._sampled: Counter[Verdict] = Counter()
        # The lines of each hand to show. A sampled hand also has its verdict and its number.
        self._shown: list[tuple[tuple[Verdict, int] | None, list[str]]] = []

    def add(self, report: Report) -> None:
        verdict, sample = report.verdict, None
        self.verdicts[verdict] += 1
        self._coverage.add(report)
        rules = {
            (f.severity, f.rule, f.cites)
            for f in report.findings
            if f.severity is not Severity.NOTE
        }
        if rules:
            self._rules.update(rules)
        if not self.show_all and verdict not in _ALWAYS_SHOWN:
            if not rules and verdict is Verdict.CLEAN and not thirteen.is_typed(report):
                return
            self._sampled[verdict] += 1
            if self._sampled[verdict] > SAMPLE:
                return
            sample = verdict, self._sampled[verdict]
        self._shown.append((sample, hand_lines(report, self.language)))

    def join(self, part: "Summary") -> list[str]:
        """Count the next part's hands, and give the lines of those that are to be shown."""
        shown = [
            line
            for sample, lines in part._shown
            if sample is None or self._sampled[sample[0]] + sample[1] <= SAMPLE
            for line in lines
        ]
        self.verdicts += part.verdicts
        self._coverage.merge(part._coverage)
        self._rules += part._rules
        self._sampled += part._sampled
        return shown

    def lines(self) -> list[str]:
        page = Page(self.language)
        if hidden := sum(max(0, count - SAMPLE) for count in self._sampled.values()):
            page.say("audit.more", count=hidden)
            page.add()
        page.say("audit.total", count=f"{self.verdicts.total():,}")
        verdicts = [verdict for verdict in Verdict if self.verdicts[verdict]]
        page.table([(page.text(f"verdict.{v}"), f"{self.verdicts[v]:,}") for v in verdicts], "lr")
        if self._rules:
            page.heading("by-rule")
            ranked = sorted(
                self._rules.items(), key=lambda r: (r[0][0] != Severity.VIOLATION, -r[1], r[0])
            )
            rows = [
                (rule, f"{count:,}", page.text(f"severity.{severity}"), cite(page, cites))
                for (severity, rule, cites), count in ranked
            ]
            page.table(rows, "lr")
        _add_coverage(page, self._coverage)
        return page.lines


def _add_coverage(page: Page, coverage: Coverage) -> None:
    causes = coverage.causes()
    if sum(each.count for each in causes) > 1:  # A lone hand is shown above, with its cause.
        page.heading("by-cause")
        for each in causes:
            example, verdict = each.example, page.text(f"verdict.{each.verdict}")
            assert example.cause is not None
            count = f"{each.count:,}"
            page.say("audit.cause", 2, count=count, verdict=verdict, place=example.place)
            page.add(example.cause.message, 4)
    if coverage.unchecked:
        page.heading("unchecked")
        counts = [(check, coverage.unchecked[check]) for check in Unchecked]
        rows = [(f"{n:,}", page.text(f"unchecked.{check}")) for check, n in counts if n]
        page.table(rows, "rl")


def hand_lines(report: Report, language: str) -> list[str]:
    page = Page(language)
    verdict = page.text(f"verdict.{report.verdict}")
    is_whole_file = report.line is None and report.verdict is Verdict.UNREADABLE
    key = "audit.file" if is_whole_file else "audit.hand"
    page.say(key, place=report.place, hand=report.hand, verdict=verdict)
    for finding in report.findings:
        if finding.rule == report.verdict:  # The note that gives the verdict needs no heading.
            page.add(finding.message, 2)
        else:
            add_finding(page, finding)
    add_owed(page, report)
    if report.verdict is Verdict.CLEAN and report.net:
        results: list[Value] = [f"{name} {signed(net)}" for name, net in report.net.items() if net]
        page.say("audit.net" if results else "audit.even", 2, results=results)
    thirteen.add_terms(page, report)
    add_unchecked(page, report)
    page.add()
    return page.lines


def add_finding(page: Page, finding: FindingReport, indent: int = 2, *, line: bool = True) -> None:
    severity, cites = page.text(f"severity.{finding.severity}"), cite(page, finding.cites)
    key = "audit.finding-at" if line and finding.line is not None else "audit.finding"
    page.say(key, indent, severity=severity, rule=finding.rule, cites=cites, line=finding.line or 0)
    page.add(finding.message, indent + 2)


def add_owed(page: Page, report: Report) -> None:
    """Add any diagnosis of the platform's figures, and then who was underpaid or overpaid."""
    thirteen.add_diagnosis(page, report)
    for name, amount in sorted(report.owed.items(), key=lambda entry: entry[1] < 0):
        key = "audit.owed" if amount > 0 else "audit.overpaid"
        page.say(key, 2, player=name, amount=amount.copy_abs())


def add_unchecked(page: Page, report: Report) -> None:
    if report.unchecked:
        page.say("audit.unchecked", 2, checks=[say(f"unchecked.{c}") for c in report.unchecked])


def cite(page: Page, cites: str) -> str:
    """A rule's citation in the page's language. TDA numbers need no translation."""
    book, _, part = cites.partition(": ")
    if book == "house rule":
        return page.text("cites.house", option=part)
    return cites if book.startswith("TDA") else page.text(f"cites.{cites}")
