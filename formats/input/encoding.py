"""Decodes a file's bytes into text, or says what kind of binary file it is."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from math import inf
from typing import IO

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input import limits
from cardspeak.formats.input.records import bad, quote

# The encodings that Windows and editors use for English and Chinese.
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "cp950", "gb18030"]
UTF_8 = "utf_8_sig"
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
SAMPLE_BYTES = limits.MIB
_BLOCK_BYTES = 1 << 16
_KINDS = {
    "picture": (".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".webp", ".heic", ".tiff"),
    "document": (".pdf", ".rtf"),
    "archive": (".rar", ".7z", ".gz", ".bz2", ".xz", ".zst", ".tar"),
    "office": (".doc", ".xls", ".ppt"),
}
_KIND_OF = {extension: kind for kind, extensions in _KINDS.items() for extension in extensions}
# What cardspeak itself writes, which users take for hands: a store, an export or a proof.
_OWN_FILES = {
    rb"SQLite format 3\0": say("error.kind.database", format="SQLite"),
    rb"PAR1": say("error.kind.parquet"),
    rb'\s*{\s*"format":\s*"cardspeak ': say("error.kind.proof"),
}


def encodings_of(sample: bytes) -> list[str]:
    """The encodings that the bytes fit, the likeliest first. Valid UTF-8 is always UTF-8."""
    if b"\0" not in sample and sample.decode(errors="ignore").encode() == sample:
        return [UTF_8]
    import charset_normalizer  # Slow to load and to run, and most files are UTF-8.

    matches = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=inf)
    if not matches:
        raise bad("not-text")
    if any({"ascii", "utf_8"} & {*match.could_be_from_charset} for match in matches):
        return [UTF_8]
    best, *others = (match.encoding for match in matches)
    # Nearly any even number of bytes fits UTF-16, so it is not offered as an alternative.
    return [best] if best == "utf_16" else [best, *(name for name in others if name != "utf_16")]


def checked_encoding(name: str) -> str:
    try:
        "".encode(name)  # Unlike a look-up, this also refuses codecs such as base64.
    except (LookupError, ValueError):
        raise bad("encoding", value=quote(name)) from None
    return name


def decoded(stream: IO[bytes], choose: Callable[[bytes], str], errors: str) -> Iterator[str]:
    """The text in blocks, with every line end as a line feed.

    `choose` picks the encoding at the first non-ASCII block, since any encoding fits until then.
    """
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    while (block := stream.read(_BLOCK_BYTES)) and is_ascii(block):
        yield line_ends.decode(block.decode())
    if block:
        block += stream.read(SAMPLE_BYTES - len(block))
        decoder = codecs.getincrementaldecoder(choose(sample_of(block)))(errors)
        while block:
            yield line_ends.decode(decoder.decode(block))
            block = stream.read(_BLOCK_BYTES)
        yield line_ends.decode(decoder.decode(b"", final=True))
    yield line_ends.decode("", final=True)


def is_ascii(data: bytes) -> bool:
    """Whether the bytes are ASCII text. Zero bytes suggest UTF-16 with no byte-order mark."""
    return data.isascii() and b"\0" not in data


def sample_of(head: bytes) -> bytes:
    """The start of a file, cut so that no character is split, even in UTF-16."""
    if len(head) >= SAMPLE_BYTES:
        end = head.rfind(b"\n")
        return head[: end + (end & 1)] if end > 0 else head  # Cut at an even length.
    # A tool that works on bytes may have left half a UTF-16 character at the end.
    return head[:-1] if len(head) % 2 and head.startswith((b"\xff\xfe", b"\xfe\xff")) else head


def describe_file(head: bytes) -> Phrase | None:
    for start, says in _OWN_FILES.items():
        if re.match(start, head):
            return says
    import puremagic  # Needed only to word an error.

    try:
        matches = puremagic.magic_string(head)
    except (puremagic.PureError, ValueError):  # No kind is known, or the file is empty.
        return None
    for match in matches:
        # Text may start with a short signature by chance, such as a bitmap's "BM".
        is_sure = len(match.byte_match) > 3 or not is_ascii(head)
        if is_sure and (kind := _KIND_OF.get(match.extension)):
            return say(f"error.kind.{kind}", format=match.extension[1:].upper())
    return None
