"""From paths to records. The format is told from the content, whatever the file's name."""

import io
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import IO

from cardspeak.domain.phrases import say
from cardspeak.formats import limits
from cardspeak.formats.records import BadInput, Clipping, Record, Unreadable, bad
from cardspeak.formats.sources import (
    HEAD_BYTES,
    SMALL_BYTES,
    Progress,
    Source,
    open_bytes,
    open_sources,
    printable,
    stem,
)
from cardspeak.formats.text import encoding_of, whole_characters, whole_lines

# Each reader `recognises` the start of a file and can `cut` its lines up. It is imported only when
# its turn comes. Beside it is what becomes of a byte that is no text: in TOML it spoils the hand
# that it is in, and only that one, while a site's file may well have one in a name or in chat.
READERS = (
    ("toml_hands", "surrogateescape"),
    ("sites.ipoker", "replace"),
    ("ohh.files", "replace"),
    ("sites.layouts", "replace"),
)
_load = cache(import_module)


def read_paths(
    paths: Iterable[str], progress: Progress | None = None
) -> Iterator[Record | Unreadable]:
    return read_clippings(cut_paths(paths, progress))


def read_bytes(data: bytes, name: str) -> Iterator[Record | Unreadable]:
    """What `read_paths` would give for a file of that name."""
    return read_clippings(_cut_sources(open_bytes(data, name)))


def read_text(text: str, name: str) -> Iterator[Record | Unreadable]:
    return _read_whole(name, text.removeprefix("\ufeff").encode("utf-8-sig", "replace"))


def cut_paths(paths: Iterable[str], progress: Progress | None = None) -> Iterator[Clipping]:
    """The part of reading that has to go in order. It does as little as it can."""
    return _cut_sources(open_sources(paths, progress))


def read_clippings(clippings: Iterable[Clipping]) -> Iterator[Record | Unreadable]:
    for clipping in clippings:
        yield from clipping.read()


def _cut_sources(sources: Iterable[Source | Unreadable]) -> Iterator[Clipping]:
    for source in sources:
        if isinstance(source, Unreadable):
            yield Clipping.of(source)
        elif len(source.head) < SMALL_BYTES:  # One clipping, whatever its format.
            source.count(source.head)
            yield Clipping(len(source.head), _read_whole, (source.name, source.head))
        else:
            yield from _cut(source.name, source.head, io.BufferedReader(source, 1 << 16))


def _read_whole(name: str, data: bytes) -> Iterator[Record | Unreadable]:
    return read_clippings(_cut(printable(name), data[:HEAD_BYTES], io.BytesIO(data)))


def _cut(name: str, head: bytes, whole: IO[bytes]) -> Iterator[Clipping]:
    try:
        sample = whole_characters(head) if len(head) < HEAD_BYTES else whole_lines(head)
        encoding = encoding_of(sample)
        start = sample.decode(encoding)
        if not start.strip():
            raise bad("empty-file")
        reader, errors = _reader_of(start)
        text = io.TextIOWrapper(whole, encoding, errors)
        yield from reader.cut(name, chain.from_iterable(_runs_of_lines(text)))
    except BadInput as error:
        yield Clipping.of(Unreadable(name, stem(name), error.line, error.says))
    except UnicodeError:
        yield Clipping.of(Unreadable(name, stem(name), None, say("error.not-text")))


def _runs_of_lines(text: IO[str]) -> Iterator[Iterable[str]]:
    """A line that is longer than any hand comes in pieces."""
    while run := text.read(1 << 13):
        yield io.StringIO(run + text.readline(limits.HAND_CHARS))


def _reader_of(start: str) -> tuple[ModuleType, str]:
    for module, errors in READERS:
        reader = _load(f"cardspeak.formats.{module}")
        if reader.recognises(start):
            return reader, errors
    from cardspeak.formats.sites.strays import describe

    raise BadInput(describe(start) or say("error.unknown-format"))
