"""Bytes to text."""

from math import inf

import charset_normalizer

from cardspeak.formats.records import bad

# What Windows and editors save in the languages that the product speaks.
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "cp950", "gb18030"]


def encoding_of(sample: bytes) -> str:
    """Bytes that are valid UTF-8 are UTF-8, however odd the names in them look to a detector."""
    matches = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=inf)
    if not matches:
        raise bad("not-text")
    is_utf_8 = any({"ascii", "utf_8"} & {*match.could_be_from_charset} for match in matches)
    return "utf_8_sig" if is_utf_8 else matches[0].encoding


def whole_lines(head: bytes) -> bytes:
    """The start of a file, cut at a line's end so that no character is split, in UTF-16 too."""
    end = head.rfind(b"\n")
    return head[: end + (end & 1)] if end > 0 else head


def whole_characters(data: bytes) -> bytes:
    """UTF-16 that has been through a tool for bytes may end in half a character."""
    return data[:-1] if len(data) % 2 and data.startswith((b"\xff\xfe", b"\xfe\xff")) else data
