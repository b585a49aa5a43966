"""Splits a file into its summaries. One file may hold many, and hands may follow them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Final

from cardspeak.formats.input import limits
from cardspeak.formats.input.records import RawHands, SummaryRecord, Unreadable, bad
from cardspeak.formats.input.sources import stem
from cardspeak.formats.sites import text as hands
from cardspeak.formats.sites.layouts import may_start_a_hand
from cardspeak.formats.sites.lines import untypeset
from cardspeak.formats.summaries.layouts import LAYOUTS

_START: Final = re.compile("|".join(f"({layout.start})" for layout in LAYOUTS), re.IGNORECASE)
# Every hand has seats and every summary one buy-in, so these show one that lost its first line.
_SEAT: Final = re.compile(r"(?i)Seat #?[0-9]+ ?[:-]")
_BUY_IN: Final = re.compile("(?i)Buy-In ?:")
_QUOTING: Final = "> \0\ufeff"


def recognises(start: str) -> bool:
    return any(_START.match(_tidy(line)) for line in start.splitlines())


def split(
    source: str, lines: Iterable[str], first_line: int = 1, *, may_have_hands: bool = True
) -> Iterator[RawHands]:
    rest = iter(lines)
    held: list[str] = []
    first = size = 0
    has_buy_in = False
    for number, raw in enumerate(rest, first_line):
        line = _tidy(raw)
        is_buy_in = _BUY_IN.match(line) is not None
        hand_begins = may_have_hands and _is_of_a_hand(line)
        if hand_begins or _START.match(line) or (is_buy_in and (has_buy_in or not first)):
            if held:
                yield RawHands(size, _read, (source, first, held, size))
            held, first, size, has_buy_in = [], number, 0, False
        if hand_begins:
            yield from hands.split(source, chain([raw], rest), number)
            return
        has_buy_in |= is_buy_in
        if first:
            size += len(line) + 1
            if size <= limits.SUMMARY_CHARS:
                held.append(line)
    if held:
        yield RawHands(size, _read, (source, first, held, size))


def _is_of_a_hand(line: str) -> bool:
    return _SEAT.match(line) is not None or (may_start_a_hand(line) and hands.recognises(line))


def _tidy(line: str) -> str:
    """The line without an e-mail's quoting, and with single spaces and plain marks."""
    return " ".join(untypeset(line[: limits.LINE_CHARS]).split()).lstrip(_QUOTING)


def _read(source: str, line: int, lines: list[str], size: int) -> list[SummaryRecord | Unreadable]:
    start = _START.match(lines[0])
    if start is None:
        return [Unreadable(source, stem(source), line, bad("summary.no-number").says)]
    layout, text = LAYOUTS[(start.lastindex or 1) - 1], "\n".join(lines).rstrip() + "\n"
    if size > limits.SUMMARY_CHARS:
        error = bad("summary.too-large", limit=limits.SUMMARY_CHARS // limits.MIB)
        return [Unreadable(source, stem(source), line, error.says)]
    number, summary = layout.read(text)
    if not number or not (summary.places or summary.entries):
        error = bad("summary.no-result" if number else "summary.no-number")
        return [Unreadable(source, number or stem(source), line, error.says)]
    return [SummaryRecord(source, line, text, layout.site, number, summary)]
