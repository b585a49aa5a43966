"""Fills a `Sheet` from one hand's lines, by its site's table of patterns."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Final, NamedTuple

from cardspeak.formats.input import limits, records
from cardspeak.formats.input.records import Found, Unreadable
from cardspeak.formats.sites.entries import RESTATEMENTS, Verb
from cardspeak.formats.sites.grammar import Site
from cardspeak.formats.sites.headings import evenly_spaced
from cardspeak.formats.sites.sheet import NotUnderstood, Sheet
from cardspeak.formats.sites.translate import record_of
from cardspeak.formats.sites.unparsed import describe, report_stray_text

_LINE_CHARS: Final = limits.LINE_CHARS
# What e-mailed histories and trackers put between hands.
_RULER: Final = r"[\s:.#*=_~+-]*+"
COUNTER: Final[str] = rf"{_RULER}(?:hand|game)?{_RULER}(?:no)?{_RULER}\d++(?: of \d+)?{_RULER}"
_DIVIDER: Final = rf"(?i){_RULER}|{COUNTER}"
_NEXT_HAND: Final = r"(?i)#\s*Game\s+No[\s:.]*\w+\W*|Game[\s#]+\w+\s+starts\W*"
_IN_A_SUMMARY = re.compile(r"(?i)\W*(?:seat|board|player|total pot|(?:first|second|third) )")
_OPEN_NUMBER = re.compile(r"[0-9][.,]?$(?<!\.[0-9]{2})")  # No cents yet, so more digits may follow.
_OPEN_BRACKET = re.compile(r'[(\[][^()\[\]"]*+$')
_FROM_A_POT = re.compile(r"from (?:the )?(?:main|side) pot")
_TO_ASCII = str.maketrans("\xa0‘’“”–—", " ''\"\"--")


def untypeset(text: str) -> str:
    """Undo the typographic quotes, dashes and spaces of a web page or a word processor."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_TO_ASCII)


class HandText(NamedTuple):
    """The lines from one hand's first line up to the next hand's."""

    first: int
    lines: list[str]
    size: int
    unterminated: bool  # The last line has no line end, so it may have been cut short.


def read(source: str, site: Site | None, hand: HandText) -> list[Found]:
    first, lines, size = hand.first, hand.lines, hand.size
    if site is None:
        return report_stray_text(source, first, lines, too_long=size > limits.HAND_CHARS)
    start = site.starts.match(lines[0]) if lines else None
    if start is None or size > limits.HAND_CHARS:
        return [Unreadable(source, start[1] if start else "", first, records.hand_too_large().says)]
    sheet = Sheet(site.habits, first)
    sheet.number = start[1]
    site.before(sheet, lines)
    if len(lines[0]) < _LINE_CHARS:
        site.heading(sheet, evenly_spaced(untypeset(lines[0][start.end() :])))
    end = _fill(sheet, site, lines, hand.unterminated)
    site.after(sheet, lines[:end])
    record = record_of(sheet, source, "\n".join(lines[:end]).rstrip() + "\n")
    return [record, *report_stray_text(source, first + end, lines[end:])]


def _fill(sheet: Sheet, site: Site, lines: list[str], unterminated: bool) -> int:
    """Apply the lines to the sheet. Returns the index of the first line after the hand."""
    last = len(lines) - 1
    while not lines[last]:
        last -= 1
    end, looked_ahead = 1, False
    for at in range(1, last + 1):
        line = lines[at]
        if not line:
            continue
        if "\t" in line:
            line = line.replace("\t", " ")
        before, sheet.line = sheet.line, sheet.first_line + at
        try:
            if len(line) >= _LINE_CHARS or (at == last and _is_left_open(sheet, line)):
                raise NotUnderstood
            if at == last and _may_be_cut(sheet, line, unterminated):
                _apply_unless_money(sheet, site, line)
                return len(lines)
            while line:
                line = _apply(sheet, site, line)
        except NotUnderstood:
            announced = re.fullmatch(_NEXT_HAND, line)
            if announced and not sheet.habits.has_end_line:
                sheet.close()
            cut_short = at == last == end and unterminated  # `***` may begin a street's line.
            if announced or (re.fullmatch(_DIVIDER, line) and not cut_short):
                sheet.line = before
                continue
            if at > end and (sheet.complete or sheet.paid or sheet.cancelled) and not looked_ahead:
                looked_ahead = True
                if _is_between_hands(sheet, lines[at:]):
                    sheet.line = before
                    break
            sheet.unread(line, partial=at == last and (unterminated or _is_fragment(sheet, line)))
        end = at + 1
    if end < len(lines) and not sheet.habits.has_end_line and sheet.paid:
        sheet.close()  # A blank line or other text follows, so the hand was not cut off.
    return end


def _is_between_hands(sheet: Sheet, rest: Sequence[str]) -> bool:
    """Whether the lines after a payout and a gap are outside the hand, as an e-mail's footer is."""
    goes_on = any(line.startswith(sheet.names) or _IN_A_SUMMARY.match(line) for line in rest)
    return not goes_on or describe("\n".join(rest)) is not None


def _is_left_open(sheet: Sheet, line: str) -> bool:
    """Whether the line ends in an open bracket, as when `calls [15]` is cut to `calls [1`."""
    if not _OPEN_BRACKET.search(line):
        return False
    for name in sheet.names:
        line = line.replace(name, "")
    return _OPEN_BRACKET.search(line) is not None


def _is_fragment(sheet: Sheet, line: str) -> bool:
    """Whether a hand's last line may have been cut short and then given a line end."""
    unfinished = not (sheet.complete if sheet.habits.has_end_line else sheet.paid)
    begun = (f"{name} {verb}" for name in sheet.names for verb in ("shows", "collected", "wins"))
    return unfinished or (not sheet.complete and any(text.startswith(line) for text in begun))


def _apply(sheet: Sheet, site: Site, line: str) -> str:
    """Apply a line and return any `{more}`. It is retried with typographic marks made plain."""
    grammar = site.summary if sheet.in_summary else site.play
    try:
        return grammar.apply(sheet, line)
    except NotUnderstood:
        plain = untypeset(line)
    if plain != line:
        with suppress(NotUnderstood):
            return grammar.apply(sheet, plain)
    with suppress(NotUnderstood):
        return site.rare.apply(sheet, line)
    return site.rare.apply(sheet, plain)


def _may_be_cut(sheet: Sheet, line: str, unterminated: bool) -> bool:
    """Whether a hand's last line may have lost its end, as when `calls 15` is cut to `calls 1`."""
    if not sheet.habits.has_end_line:
        sentence = _FROM_A_POT.search(line)
        return line[-1] != "." if sentence else unterminated and _ends_in_open_number(line)
    if unterminated and "|" in line:  # More digits of the rake, or another fee, may have followed.
        return not sheet.tournament and line.rstrip(".,")[-1:].isdigit()
    midway = not (sheet.in_summary or sheet.paid)
    return (unterminated or midway) and _ends_in_open_number(line)


def _ends_in_open_number(line: str) -> bool:
    return _OPEN_NUMBER.search(line[-20:]) is not None


def _apply_unless_money(sheet: Sheet, site: Site, line: str) -> None:
    """Apply a line that may be cut short, but undo it and refuse it if it moves money."""
    entries, posts, complete = len(sheet.entries), len(sheet.posts), sheet.complete
    notes = len(sheet.notes)
    rest = _apply(sheet, site, line)
    del sheet.notes[notes:]  # A place or a prize may have lost digits.
    # A restatement that may be cut short is dropped, since the play has the same amount.
    sheet.entries[entries:] = [e for e in sheet.entries[entries:] if e.verb not in RESTATEMENTS]
    money = any(entry.verb not in (Verb.SHOW, Verb.MUCK) for entry in sheet.entries[entries:])
    if rest or money or len(sheet.posts) > posts:
        del sheet.entries[entries:], sheet.posts[posts:]
        sheet.complete = complete
        raise NotUnderstood
