"""From paths to records. The format is told from the content, whatever the file's name."""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from importlib import import_module
from types import ModuleType

from cardspeak.domain.phrases import say
from cardspeak.formats import limits
from cardspeak.formats.records import BadInput, Record, Unreadable, bad
from cardspeak.formats.sources import HEAD_BYTES, Progress, Source, open_bytes, open_sources, stem
from cardspeak.formats.text import encoding_of, whole_characters, whole_lines

# Each reader `recognises` the start of a file and can `read` its lines. It is imported only when
# its turn comes. Beside it is what becomes of a byte that is no text: in TOML it spoils the hand
# that it is in, and only that one, while a site's file may well have one in a name or in chat.
READERS = (
    ("toml_hands", "surrogateescape"),
    ("sites.ipoker", "replace"),
    ("ohh", "replace"),
    ("sites.layouts", "replace"),
)


def read_paths(
    paths: Iterable[str], progress: Progress | None = None
) -> Iterator[Record | Unreadable]:
    return _read_sources(open_sources(paths, progress))


def read_bytes(data: bytes, name: str) -> Iterator[Record | Unreadable]:
    """What `read_paths` would give for a file of that name."""
    return _read_sources(open_bytes(data, name))


def read_text(text: str, name: str) -> Iterator[Record | Unreadable]:
    data = io.BytesIO(text.removeprefix("\ufeff").encode("utf-8-sig", "replace"))
    return _read_source(Source(name, data, None))


def _read_sources(sources: Iterable[Source | Unreadable]) -> Iterator[Record | Unreadable]:
    for source in sources:
        if isinstance(source, Unreadable):
            yield source
        else:
            yield from _read_source(source)


def _read_source(source: Source) -> Iterator[Record | Unreadable]:
    name, head = source.name, source.head
    try:
        sample = whole_characters(head) if len(head) < HEAD_BYTES else whole_lines(head)
        encoding = encoding_of(sample)
        start = sample.decode(encoding)
        if not start.strip():
            raise bad("empty-file")
        reader, errors = _reader_of(start)
        text = io.TextIOWrapper(io.BufferedReader(source, 1 << 16), encoding, errors)
        yield from reader.read(name, iter(partial(text.readline, limits.HAND_CHARS), ""))
    except BadInput as error:
        yield Unreadable(name, stem(name), error.line, error.says)
    except UnicodeError:
        yield Unreadable(name, stem(name), None, say("error.not-text"))


def _reader_of(start: str) -> tuple[ModuleType, str]:
    for module, errors in READERS:
        reader = import_module(f"cardspeak.formats.{module}")
        if reader.recognises(start):
            return reader, errors
    from cardspeak.formats.sites.strays import describe

    raise BadInput(describe(start) or say("error.unknown-format"))
