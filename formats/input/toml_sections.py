"""Splits a TOML file into one section for each hand, so that a broken hand spoils no other."""

import re
from collections.abc import Iterable, Iterator
from typing import Final

from cardspeak.formats.input import limits, toml

# A line that may start a hand: `variant =`, or a header such as `[1]` or `[[1.players]]`.
_BOUNDARY: Final = re.compile(
    r"""[ \t\ufeff]*+(?:
        (?P<variant>["']?variant["']?[ \t]*+[=＝])
      | \[\[?[ \t]*+(?P<name>"[^"]*+"|'[^']*+'|[^.,\[\]"'\n]++)[ \t]*+
        (?P<dotted>\.[^,\]\n]*+)?(?:\]\]?[ \t]*+(?:\#.*)?)?$
    )""",
    re.VERBOSE | re.IGNORECASE,
).match
# Indexed by a line's first character, to rule out most lines without running `_BOUNDARY`.
_MAY_START_BOUNDARY: Final = [chr(code) in "[vV\"' \t" for code in range(128)]
_KEY: Final = re.compile(r"""(?m)^[ \t\ufeff]*+[\w"'.-]++[ \t]*+[=＝]""").search
# A line that could be part of a hand, even a damaged one, is not skipped as a title.
_NOT_TITLE = re.compile(
    r"""[ \t\ufeff]*+(?:[\[\]"'_]|[\w.-]++[ \t]*+(?:[=＝]|:?[ \t]*+["\[]))"""
).match
_SUBTABLES: Final[tuple[str, ...]] = ("players", "turns", "claimed")
_BYTE_ORDER_MARK: Final = 0xFEFF
_HAND_CHARS: Final = limits.HAND_CHARS


class Section:
    def __init__(self, name: str | None, line: int, text: str, has_variant: bool = False) -> None:
        self.name = name  # None for a hand with no header.
        self.line = line
        self.text = text  # Empty if the section was too long to keep.
        self.has_variant = has_variant


def sections(blocks: Iterable[str]) -> Iterator[Section]:
    """Split blocks of lines into hands. A split inside a multi-line string is undone."""
    held: list[Section] = []
    quote, size = "", 0
    for section in _split_at_boundaries(blocks):
        if held and (section.has_variant or size > _HAND_CHARS):
            yield _joined(held)
            held, quote, size = [], "", 0
        held.append(section)
        quote, size = toml.open_quote(quote + section.text), size + len(section.text)
        if not quote:
            yield _joined(held)
            held, size = [], 0
    if held:
        yield _joined(held)


def _joined(parts: list[Section]) -> Section:
    if len(parts) > 1:
        parts[0].text = "".join([part.text for part in parts])
    return parts[0]


def _split_at_boundaries(blocks: Iterable[str]) -> Iterator[Section]:
    splitter = _Splitter()
    for block in blocks:
        yield from splitter.take(block)
    yield from splitter.finish()


class _Splitter:
    """Splits at each hand's header, or at a second `variant` line where files were joined."""

    def __init__(self) -> None:
        self._lines = 0  # How many have been read whole.
        self._done: list[Section] = []
        self._name: str | None = None
        self._begin_section()

    def take(self, block: str) -> list[Section]:
        """Read whole lines, or part of a very long one. Returns the sections that they end."""
        self._done, start = [], 0
        while start < len(block):
            end = _line_end(block, start)
            boundary = _boundary(block[start:end]) if _may_be_boundary(block, start) else None
            if boundary is not None:
                self._cross(boundary[0], boundary[1])
                while ord(block[start]) == _BYTE_ORDER_MARK:
                    start += 1
            lines = 1
            if self._size or boundary is not None or not _is_title(block[start:end]):
                while end < len(block) and not _may_be_boundary(block, end):
                    end, lines = _line_end(block, end), lines + 1
                self._keep(block[start:end])
            self._lines += lines if ord(block[end - 1]) == ord("\n") else lines - 1
            start = end
        return self._done

    def finish(self) -> list[Section]:
        return [self._section()] if self._size else []

    def _begin_section(self) -> None:
        self._kept: list[str] = []
        self._first_line = self._size = 0
        self._has_variant = self._variant_is_first = False

    def _cross(self, header: str | None, is_dotted: bool) -> None:
        """Note a header or a `variant` line, and end the section if that starts another hand."""
        if header is None:
            starts = self._has_variant and self._variant_is_first
        else:
            is_part = header.lower() in _SUBTABLES or header.startswith("_")
            starts = not is_part and not (is_dotted and header == self._name)
        if starts and self._size:
            self._done.append(self._section())
            self._begin_section()
        if starts:
            self._name = header
        if header is None and not self._has_variant:
            self._has_variant, self._variant_is_first = True, not _has_keys(self._kept)

    def _keep(self, text: str) -> None:
        if not self._size:
            self._first_line = self._lines + 1
        self._size += len(text)
        if self._size <= _HAND_CHARS:
            self._kept.append(text)
        else:
            self._kept = []

    def _section(self) -> Section:
        return Section(self._name, self._first_line, "".join(self._kept), self._has_variant)


def _line_end(block: str, start: int) -> int:
    return block.find("\n", start) + 1 or len(block)


def _may_be_boundary(block: str, start: int) -> bool:
    first = ord(block[start])
    return first >= 128 or _MAY_START_BOUNDARY[first]


def _is_title(line: str) -> bool:
    """Whether a line above a hand is a title, a comment or blank, and so is skipped."""
    return line.lstrip().startswith("#") or not _NOT_TITLE(line)


def _boundary(line: str) -> tuple[str | None, bool] | None:
    """(name, is dotted) for a header, (None, False) for a `variant` line, and otherwise None."""
    if line.startswith("variant ="):
        return None, False
    if line.startswith("[") and line.endswith("]\n") and (number := line[1:-2]).isalnum():
        return number, False
    match = _BOUNDARY(line)
    if match is None:
        return None
    name = match["name"]
    return name and name.strip().strip("\"'"), bool(match["dotted"])


def _has_keys(kept: list[str]) -> bool:
    text = "".join(kept)
    return ("=" in text or "＝" in text) and _KEY(text) is not None  # `in` is far quicker.
