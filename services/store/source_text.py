"""The text that a hand was imported from: how to find it again, compare it, and read it again."""

import re
from collections.abc import Iterator, Sequence
from hashlib import sha256

from msgspec.structs import replace

from cardspeak.domain.facts import Fact
from cardspeak.domain.poker.facts import CutOff, Unread
from cardspeak.formats.input.detect import read_text
from cardspeak.formats.input.encoding import ENCODINGS
from cardspeak.formats.input.records import Record, Unreadable
from cardspeak.services.store.aggregate import Origin

# Matches the heading of a site's hand: a first line that does not look like TOML, JSON or XML.
_HEADING = re.compile(r"[^#\[{<=\s][^=\n]*+\n")
_COMMENT = re.compile(r"\n[ \t]*+#.*")  # A newline is far quicker to search for than `^`.
_NOT_ALPHANUMERIC = bytes(byte for byte in range(128) if not chr(byte).isalnum())
# The encodings that are detected, and others that users commonly name with --encoding.
_ENCODINGS = [*ENCODINGS, "latin_1", "cp1250", "cp1251", "cp932", "cp949"]
_BLANK_LINE, _LINE_END, _NO_END = "\n\n", "\n", ""


def text_key(text: str) -> str | None:
    """The key that finds the stored hands read from this text, however they were parsed.

    Parsers differ on where a site's hand ends, so only its heading counts. Stores keep these keys,
    so this function must never change.
    """
    if not text:
        return None
    heading = _HEADING.match(text)
    identifying = heading[0] if heading else _COMMENT.sub("", f"\n{text}")
    letters = identifying.encode("ascii", "ignore").translate(None, _NOT_ALPHANUMERIC)
    return sha256(letters).hexdigest()[:16]


def is_same_text(one: str, other: str) -> bool:
    return one.split() == other.split()


def is_decoded_otherwise(one: str, other: str) -> bool:
    """Whether two different texts are the same bytes, taken to be in different encodings."""
    return not is_same_text(one, other) and not _as_bytes(one).isdisjoint(_as_bytes(other))


def _as_bytes(text: str) -> set[bytes]:
    spellings = set()
    for encoding in () if text.isascii() else _ENCODINGS:
        try:
            spellings.add(b"".join(text.encode(encoding).split()))
        except UnicodeError:
            continue
    return spellings


def lacks_context(origin: Origin) -> bool:
    """Whether this is an iPoker game that 0.2.0 kept without its session's game and stakes."""
    return origin.text.startswith("<") and not origin.context


def read_again(origin: Origin, facts: Sequence[Fact]) -> Iterator[list[Record | Unreadable]]:
    """What today's parsers make of the kept text, with lines counted as in its file.

    The kept text of a site's hand does not show whether the file broke off in its last line. So it
    is read once for each way that it may have ended, starting with what the stored facts suggest.
    """
    if not origin.text or lacks_context(origin):
        return
    texts = [origin.text]
    if _HEADING.match(origin.text):
        texts = [origin.text.rstrip("\n") + ending for ending in _endings(origin.text, facts)]
    for text in texts:
        records = read_text(origin.context + text, origin.source)
        down = origin.line - 1 - origin.context.count("\n")
        yield [_moved_down(record, down) for record in records]


def _endings(text: str, facts: Sequence[Fact]) -> list[str]:
    if not any(isinstance(fact, CutOff) for fact in facts):
        return [_BLANK_LINE, _LINE_END, _NO_END]
    last_line = text.rstrip().rpartition("\n")[2]
    if any(isinstance(fact, Unread) and fact.text.rstrip() == last_line for fact in facts):
        return [_NO_END, _LINE_END, _BLANK_LINE]
    return [_LINE_END, _BLANK_LINE, _NO_END]


def _moved_down(record: Record | Unreadable, lines: int) -> Record | Unreadable:
    if isinstance(record, Unreadable):
        return replace(record, line=record.line and record.line + lines)
    lines_of_facts = record.lines
    return replace(
        record, line=record.line + lines, lines=lambda: [n + lines for n in lines_of_facts()]
    )
