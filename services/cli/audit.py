"""`cardspeak audit`: checks files of hands by the rules, with no store."""

import io
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, TextIO, TypeVar

from cardspeak.domain import games
from cardspeak.domain.phrases import say
from cardspeak.domain.schedule import Row, Schedule
from cardspeak.formats.input.detect import Decoding, read_raw_hands, split_paths
from cardspeak.formats.input.records import RawHands, Record, SummaryRecord, Unreadable
from cardspeak.formats.presets import chosen_rules
from cardspeak.formats.presets.options import ChosenRules, reaches
from cardspeak.formats.report.build import reports_on
from cardspeak.formats.report.types import Report, json_lines
from cardspeak.formats.schedule import chosen_schedule, unused_rows
from cardspeak.projections.ruling import Verdict
from cardspeak.services.cli.options import (
    add_cluster,
    add_jobs,
    add_out,
    add_paths,
    add_rules,
    add_schedule,
)
from cardspeak.services.cli.terminal import ERROR, FAULTY, OK, ProgressBar, show, warn
from cardspeak.services.runtime.parallel import map_chunks

if TYPE_CHECKING:
    from cardspeak.formats.report.audit import Summary

Output = TypeVar("Output")


def audit_options(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_rules(parser, "to judge by")
    add_schedule(parser)
    parser.add_argument("--all", action="store_true", help="show every hand, not only the faulty")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="one line of JSON a hand")
    form.add_argument("--csv", action="store_true", help="one row a finding, for a spreadsheet")
    add_out(parser, "with --csv: the file to write")
    add_jobs(parser)
    add_cluster(parser)


def run_audit(options: Namespace) -> int:
    if options.csv:
        from cardspeak.formats.report.spreadsheet import HEADING
        from cardspeak.services.cli.saving import saving

        with saving(options.out, HEADING) as out:
            out.write(HEADING)
            return _audit_to_stream(options, partial(_as_rows, options.all), out)
    if options.out != "-":
        options.parser.error("--out goes with --csv")
    if options.json:
        return _audit_to_stream(options, json_lines, sys.stdout)
    return _audit_to_summary(options)


def _audit_to_stream(
    options: Namespace, render: Callable[[Iterable[Report]], str], out: TextIO
) -> int:
    with ProgressBar(options.paths, wanted=not out.isatty()) as bar:
        return _audit(options, bar, render, out.write)


def _audit_to_summary(options: Namespace) -> int:
    whole = _summary(options.lang, options.all, ())
    with ProgressBar(options.paths) as bar:

        def emit(part: "Summary") -> None:
            if lines := whole.join(part):
                bar.show(lines)

        status = _audit(options, bar, partial(_summary, options.lang, options.all), emit)
    show(whole.lines())
    return status


def _audit(
    options: Namespace,
    bar: ProgressBar,
    render: Callable[[Iterable[Report]], Output],
    emit: Callable[[Output], object],
) -> int:
    """Runs the audit. `render` may run in a worker, and `emit` gets its outputs in order."""
    decoding = Decoding(options.encoding, lambda says: warn(says, options.lang))
    raw_hands = split_paths(options.paths, bar.progress, decoding)
    rules, schedule = chosen_rules(options.rules), chosen_schedule(options.schedule)
    work = partial(_audit_chunk, rules, schedule, options.lang, render)
    used: set[Row] = set()
    verdicts: set[Verdict] = set()
    others = summaries = 0
    with closing(map_chunks(work, raw_hands, options.jobs, cluster=options.cluster)) as parts:
        for output, chunk_verdicts, chunk_others, chunk_used, chunk_summaries in parts:
            emit(output)
            verdicts |= chunk_verdicts
            others += chunk_others
            used |= chunk_used
            summaries += chunk_summaries
    if summaries:
        warn(say("audit.summaries", count=summaries), options.lang)
    if others:
        warn(say("audit.other-game", count=others), options.lang)
    for says in unused_rows(schedule, used):
        warn(says, options.lang)
    return ERROR if Verdict.UNREADABLE in verdicts else FAULTY if Verdict.FAULTY in verdicts else OK


def _audit_chunk(
    rules: ChosenRules | None,
    schedule: Schedule | None,
    language: str,
    render: Callable[[Iterable[Report]], Output],
    chunk: list[RawHands],
) -> tuple[Output, set[Verdict], int, set[Row], int]:
    """Returns the output, the verdicts, how many hands `rules` are not for, the rows used, and
    how many tournament summaries were passed over."""
    summaries: list[SummaryRecord] = []
    records: Iterable[Record | Unreadable] = read_raw_hands(chunk, summaries.append)
    others = 0
    if rules is not None:
        records = list(records)
        families = [games.family_of(each.opening) for each in records if isinstance(each, Record)]
        others = sum(not reaches(rules, family.rules) for family in families if family.rules)
    used: set[Row] = set()
    reports = list(reports_on(records, rules, language, schedule, used))
    return render(reports), {report.verdict for report in reports}, others, used, len(summaries)


def _summary(language: str, show_all: bool, reports: Iterable[Report]) -> "Summary":
    from cardspeak.formats.report.audit import Summary

    summary = Summary(language, show_all=show_all)
    for report in reports:
        summary.add(report)
    return summary


def _as_rows(every_hand: bool, reports: Iterable[Report]) -> str:
    from cardspeak.formats.report.spreadsheet import FindingsSheet

    rows = io.StringIO()
    sheet = FindingsSheet(rows, every_hand=every_hand)
    for report in reports:
        sheet.add(report)
    return rows.getvalue()
