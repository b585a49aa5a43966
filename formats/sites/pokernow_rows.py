"""Reads the rows of a PokerNow log and puts them in order, however a spreadsheet saved them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from cardspeak.formats.input import limits
from cardspeak.formats.sites.headings import in_utc

START = "-- starting hand #"
_SEPARATORS = ",;\t|"
_ISO_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9]{2}:[0-9]{2}")
_BEFORE_A_TIME = re.compile(rf'([{_SEPARATORS}])"?{_ISO_TIME.pattern}')
_ORDER = re.compile(r"[0-9]{15}")  # The time in milliseconds, and two digits that break ties.
_AFTER_A_START = ("Player stacks", "The player")
_ROW_CHARS = 4 * limits.LINE_CHARS  # A list of ten stacks is one row.


class Row(NamedTuple):
    line: int
    entry: str
    at: str  # Empty in a row that is cut short, or is one line of a longer entry.
    order: str  # Empty if a spreadsheet rounded it.
    raw: str

    @property
    def time(self) -> str:
        """The date and time in UTC. A spreadsheet may have rewritten `at`, but `order` has it."""
        if self.order and not _ISO_TIME.match(self.at):
            return f"{datetime.fromtimestamp(int(self.order[:10]), UTC):%Y-%m-%d %H:%M:%S}"
        return in_utc(self.at)[:19]


class Columns(NamedTuple):
    separator: str = ","
    names: tuple[str, ...] = ("entry", "at", "order")

    @property
    def heading(self) -> str:
        return self.separator.join(self.names)


def is_log(start: str) -> bool:
    """Whether the text has the log's heading or, without it, begins with one of its rows."""
    lines = list(_numbered(start[: 20 * _ROW_CHARS].splitlines(keepends=True)[:20]))
    return (
        _columns_of(lines)[1] > 0 or _BEFORE_A_TIME.search(lines[0][1] if lines else "") is not None
    )


def rows_in(lines: Iterable[str]) -> tuple[Columns, list[Row]]:
    """The log's columns, and its rows from the oldest."""
    numbered = list(_numbered(lines))
    columns, first = _columns_of(numbered)
    entry_at, time_at, order_at = (
        columns.names.index(name) if name in columns.names else len(columns.names)
        for name in Columns().names
    )
    rows, blanks = [], [""] * (len(columns.names) + 1)
    for number, line in numbered[first:]:
        cells = _cells(line, columns.separator)
        if len(cells) == 1:  # A spreadsheet that expected another separator quotes the whole row.
            cells = _cells(cells[0], columns.separator)
        cells += blanks
        entry = _as_logged(cells[entry_at])
        if entry and entry.lower() != "entry":
            rows.append(Row(number, entry, cells[time_at].strip(), _order(cells[order_at]), line))
    while rows and not rows[-1].at and " @ " not in rows[-1].entry:  # A total, or another footer.
        rows.pop()
    return columns, _oldest_first(rows)


def _numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    number, whole = 0, True
    for raw in lines:  # A very long line comes in pieces.
        number += whole
        if whole and (line := raw.strip("\r\n\ufeff")):
            yield number, line[:_ROW_CHARS]
        whole = raw.endswith("\n")


def _cells(line: str, separator: str) -> list[str]:
    """Each line is parsed alone, so that a lost quotation mark spoils no other row."""
    return next(csv.reader((line,), delimiter=separator), [])


def _columns_of(lines: list[tuple[int, str]]) -> tuple[Columns, int]:
    """The columns, and the index of the line after their heading."""
    for at, (_, line) in enumerate(lines[:20]):
        for separator in _SEPARATORS:
            names = tuple(name.strip(' "').lower() for name in line.split(separator))
            if "entry" in names and "at" in names:
                return Columns(separator, names), at + 1
    found = next(filter(None, (_BEFORE_A_TIME.search(line) for _, line in lines)), None)
    return Columns(found[1] if found else ","), 0


def _as_logged(entry: str) -> str:
    """Undo a spreadsheet's guard against formulas, and its reading of UTF-8 as Windows-1252."""
    if "â™" in entry:
        with suppress(UnicodeError):
            entry = entry.encode("cp1252").decode()
    return entry.strip().lstrip("='")


def _order(cell: str) -> str:
    if len(cell) == 15 and cell.isdecimal():
        return cell
    digits = re.sub(r"[\s.,']", "", re.sub(r"(?i)E\+?14$|[.,]0{1,2}$", "", cell.strip()))
    return digits if _ORDER.fullmatch(digits) else ""


def _oldest_first(rows: list[Row]) -> list[Row]:
    """Sort by `order` or, failing that, by time. Ties go the way in which hands begin rightly."""
    whole = [row for row in rows if row.at]
    distinct = {(row.order or row.line, row.entry) for row in whole}
    if 10 * len({row.order for row in whole}) > 9 * len(distinct):
        rows = _without_repeats(rows)
        keys = _keys(rows, lambda row: row.order if row.at else "")
    elif 10 * sum(bool(_ISO_TIME.match(row.at)) for row in whole) > 9 * len(whole):
        keys = _keys(rows, lambda row: row.at)
    else:
        keys = [""] * len(rows)
    places = range(len(rows))
    ways = ([rows[n] for n in sorted(way, key=keys.__getitem__)] for way in (places[::-1], places))
    return max(ways, key=_right_beginnings)


def _without_repeats(rows: list[Row]) -> list[Row]:
    """Drop the second copy of a row, for two downloads that were pasted into one file."""
    kept: dict[object, Row] = {}
    for row in rows:
        kept.setdefault((row.entry, row.order) if row.order else row.line, row)
    return list(kept.values())


def _keys(rows: list[Row], key_of: Callable[[Row], str]) -> list[str]:
    """Each row's key. A row that has none stays beside the one above it."""
    keys, key = [], next(filter(None, map(key_of, rows)), "")
    for row in rows:
        key = key_of(row) or key
        keys.append(key)
    return keys


def _right_beginnings(rows: list[Row]) -> int:
    return sum(
        (after.entry.startswith("Player stacks") + after.entry.startswith(_AFTER_A_START))
        for row, after in pairwise(rows)
        if row.entry.startswith(START)
    )
