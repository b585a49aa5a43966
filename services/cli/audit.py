"""`cardspeak audit`."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Container, Iterator

from cardspeak.domain.phrases import say
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.formats.report import Report
from cardspeak.formats.wording import word
from cardspeak.projections.ruling import Verdict
from cardspeak.services.auditing import audit, chosen_rules
from cardspeak.services.cli.options import add_paths, add_rules
from cardspeak.services.cli.terminal import ERROR, FAULTY, OK, ProgressBar, show, warn


def add_options(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_rules(parser, "in place of each record's own")
    parser.add_argument("--all", action="store_true", help="show every hand, not only the faulty")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="one line of JSON a hand")
    form.add_argument("--csv", action="store_true", help="one row a finding, for a spreadsheet")


def run(options: Namespace) -> int:
    if options.csv:
        return _for_a_spreadsheet(options)
    return _for_a_program(options) if options.json else _for_a_person(options)


def _for_a_program(options: Namespace) -> int:
    verdicts, write = set(), sys.stdout.write
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(write_through=False)  # Not a system call for every hand.
    with ProgressBar(options.paths, wanted=not sys.stdout.isatty()) as bar:
        for report in _reports(options, bar):
            verdicts.add(report.verdict)
            write(report.to_json() + "\n")
    return _status(verdicts)


def _for_a_spreadsheet(options: Namespace) -> int:
    from cardspeak.formats.spreadsheet import FindingsSheet

    verdicts, sheet = set(), FindingsSheet(sys.stdout, every_hand=options.all)
    with ProgressBar(options.paths, wanted=not sys.stdout.isatty()) as bar:
        for report in _reports(options, bar):
            verdicts.add(report.verdict)
            sheet.add(report)
    return _status(verdicts)


def _for_a_person(options: Namespace) -> int:
    from cardspeak.formats.display.audit import Summary

    summary = Summary(options.lang, show_all=options.all)
    with ProgressBar(options.paths) as bar:
        for report in _reports(options, bar):
            if lines := summary.add(report):
                bar.show(lines)
    show(summary.lines())
    return _status(summary.verdicts)


def _reports(options: Namespace, bar: ProgressBar) -> Iterator[Report]:
    rules, others = chosen_rules(options.rules), 0
    for report in audit(*options.paths, rules=rules, lang=options.lang, progress=bar.progress):
        if rules is not None and report.status is not None:
            others += isinstance(rules, ThirteenRules) != (report.thirteen is not None)
        yield report
    if others:
        warn(word(say("audit.other-game", count=others), options.lang))


def _status(verdicts: Container[Verdict]) -> int:
    return ERROR if Verdict.UNREADABLE in verdicts else FAULTY if Verdict.FAULTY in verdicts else OK
