"""Splits the sites' text files into hands."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Final

from cardspeak.formats.input import limits
from cardspeak.formats.input.records import STRING_OVERHEAD, Found, RawHands
from cardspeak.formats.sites.layouts import first_start, may_start_a_hand, site_of
from cardspeak.formats.sites.lines import COUNTER, HandText, read, untypeset

_PADDING: Final = " \t\r\n\0\ufeff\ufffd\xa0"
_HAND_CHARS: Final = limits.HAND_CHARS
# What may come before a hand on its first line: an e-mail's quoting, or a counter.
_BEFORE_A_HAND: Final = rf"(?i)(?P<quote>(?:>\s?)*+)\s*+(?:{COUNTER})?"


def recognises(start: str) -> bool:
    for raw in io.StringIO(start, newline=None):
        line = untypeset(raw.strip(_PADDING)) if may_start_a_hand(raw) else ""
        found = first_start(line) if line else None
        if found and (found[0] == 0 or re.fullmatch(_BEFORE_A_HAND, line[: found[0]])):
            return True
    return False


def split(source: str, lines: Iterable[str], first_line: int = 1) -> Iterator[RawHands]:
    layout: int | None = None  # None for the text before the first hand.
    held: list[str] = []
    size, first, number, ended = 0, first_line, first_line - 1, True
    quote = ""
    for raw in lines:
        number += ended
        whole, ended = ended, raw.endswith("\n")  # A very long line comes in pieces.
        line = raw.strip(_PADDING)
        if quote and line.startswith(quote):
            line = line[len(quote) :].strip(_PADDING)
        found = None
        if may_start_a_hand(line):
            found = first_start(line)
            if not found and not line.isascii() and (found := first_start(untypeset(line))):
                line = untypeset(line)
        if found:
            at, begun = found
            # A hand starts in mid-line only where a hand of the same site was cut off.
            follows_a_cut = line.startswith(line[:5], at) if layout is None else begun == layout
            if whole and at and (before := re.fullmatch(_BEFORE_A_HAND, line[:at])):
                quote = before["quote"].rstrip() or quote
                line, at = line[at:], 0
            if (whole and not at) or (follows_a_cut and not re.match(site_of(begun).chat, line)):
                held += [line[:at]] if at else []
                yield _raw_hand(source, layout, HandText(first, held, size, unterminated=at > 0))
                layout, held, size, first, line = begun, [], 0, number, line[at:]
        size += len(raw)
        if size <= _HAND_CHARS and (whole or not held):
            held.append(line)
    unterminated = not ended and any(held[-1:])
    yield _raw_hand(source, layout, HandText(first, held, size, unterminated))


def _raw_hand(source: str, layout: int | None, hand: HandText) -> RawHands:
    return RawHands(hand.size + STRING_OVERHEAD * len(hand.lines), _read, (source, layout, hand))


def _read(source: str, layout: int | None, hand: HandText) -> list[Found]:
    """Read a hand in a worker, which is sent a layout's index as a `Site` cannot be pickled."""
    return read(source, None if layout is None else site_of(layout), hand)
