"""Brings each table's hands together, for `gap`, `stack-continuity` and `button`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from cardspeak.projections.across import button, stacks, tables
from cardspeak.projections.across.checks import Conclusion, EndedHand, SequenceGap, Violation
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.across.families import summary_of
from cardspeak.projections.across.hand_pairs import HandSummary
from cardspeak.projections.across.numbering import NumberRun, SiteNumbers, runs_in, serial_of
from cardspeak.projections.across.sequence import session_of
from cardspeak.projections.across.tables import Sessions, TableId

# A site and a tournament, whose tables are examined together, or else a site and one cash table.
GameKey = tuple[str, str, str, str]

SUMMARIES = Dataset[GameKey, tuple[str, HandSummary]]("summaries", overlap=True)  # With its source.
# By file: a hand with no table that may be the file's only one, or None for any other hands.
_LONE_HANDS = Dataset[str, HandSummary | None]("lone-hands")
_NUMBERS = Dataset[tuple[str, NumberRun], None]("numbers", most=100_000)


class _Found(NamedTuple):
    gaps: list[SequenceGap]
    stacks: list[Violation]
    button: list[Violation]


def take(hands: Sequence[EndedHand], out: Output) -> None:
    in_file = Counter(ended.ref.source for ended in hands)
    numbers: defaultdict[str, list[NumberRun]] = defaultdict(list)
    for summary in map(summary_of, hands):
        file = summary.ref.source
        if summary.details.table:
            _add(summary, "", out)
            if (serial := serial_of(summary)) is not None and not serial.again:
                numbers[summary.details.site].append((serial.series, serial.number, serial.number))
        elif in_file[file] > 1:
            _add(summary, file, out)
        else:
            out.add(_LONE_HANDS, file, summary)
            del in_file[file]
    for file in in_file:
        out.add(_LONE_HANDS, file, None)
    for site, each in numbers.items():
        for numbered in runs_in(sorted(each)):
            out.add(_NUMBERS, (site, numbered), None)


def _add(summary: HandSummary, source: str, out: Output) -> None:
    """`source` stands for the table where none is named."""
    details = summary.details
    table = ("", "") if details.tournament else (details.table, source)
    # The order only decides where a game with very many hands is cut into parts.
    number = details.number if details.table else ""
    when = (details.date, summary.moment or 0, len(number), number, summary.ref.index)
    key: GameKey = (details.site, details.tournament, *table)
    out.add(SUMMARIES, key, (source, summary), (details.table, source, *when))


def _place_lone_hands(files: list[Group[str, HandSummary | None]], out: Output) -> None:
    for file, rows, _ in files:
        for summary in filter(None, rows):
            _add(summary, _split(file)[0] if len(rows) == 1 else file, out)


def _split(path: str) -> tuple[str, str]:
    """A path's folder and last part. It may have been written on any system."""
    cut = max(path.rfind("/"), path.rfind("\\"))
    return path[: max(cut, 0)], path[cut + 1 :]


def conclude(run: Run) -> list[Conclusion]:
    run.each(_LONE_HANDS, _place_lone_hands)
    rules = (tables.GAP, stacks.STACK_CONTINUITY, button.BUTTON)
    of_gaps, of_stacks, of_button = (run.conclusion(rule.id) for rule in rules)
    for found in run.map(SUMMARIES, partial(_examine, site_numbers(run))):
        of_gaps.gaps.extend(found.gaps)
        of_stacks.violations.extend(found.stacks)
        of_button.violations.extend(found.button)
    tables.add_coverage(of_gaps, run)
    stacks.add_coverage(of_stacks, run)
    button.add_coverage(of_button, run)
    return [of_gaps, of_stacks, of_button]


def site_numbers(run: Run) -> dict[str, SiteNumbers]:
    runs = (group.key for group in run.groups(_NUMBERS) for _ in group.rows)
    by_site = groupby(runs, lambda each: each[0])
    return {site: SiteNumbers(numbered for _, numbered in own) for site, own in by_site}


def _examine(
    numbers: dict[str, SiteNumbers],
    games: list[Group[GameKey, tuple[str, HandSummary]]],
    out: Output,
) -> _Found:
    sessions = sessions_of(games, numbers)
    return _Found(
        tables.examine(sessions, out), stacks.examine(sessions, out), button.examine(sessions, out)
    )


def sessions_of(
    games: list[Group[GameKey, tuple[str, HandSummary]]], numbers: dict[str, SiteNumbers]
) -> Sessions:
    sessions: Sessions = {}
    unnumbered = SiteNumbers([])
    for (site, tournament, _, _), rows, continued in games:
        by_table = groupby(rows, lambda row: (row[1].details.table, row[0]))
        for at, ((table, source), own) in enumerate(by_table):
            as_filed = sorted((summary for _, summary in own), key=lambda each: each.ref.index)
            session = session_of(as_filed, numbers.get(site, unnumbered) if table else unnumbered)
            session.continued = continued and at == 0
            sessions[TableId(site, tournament, table, source, table or _split(source)[1])] = session
    return sessions
