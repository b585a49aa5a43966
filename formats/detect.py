"""From paths to records. The format is told from the content, whatever the file's name."""

import io
from collections.abc import Iterable, Iterator
from functools import partial

from cardspeak.domain.phrases import say
from cardspeak.formats import limits, toml_hands
from cardspeak.formats.records import BadInput, Record, Unreadable, bad
from cardspeak.formats.sources import HEAD_BYTES, Progress, Source, open_sources, stem
from cardspeak.formats.text import encoding_of, whole_lines

# Each reader: whether it knows the start of a file, and the records in that file's lines.
READERS = ((toml_hands.recognises, toml_hands.read),)


def read_paths(
    paths: Iterable[str], progress: Progress | None = None
) -> Iterator[Record | Unreadable]:
    for source in open_sources(paths, progress):
        if isinstance(source, Unreadable):
            yield source
        else:
            yield from _read_source(source)


def read_text(text: str, name: str) -> Iterator[Record | Unreadable]:
    data = io.BytesIO(text.removeprefix("\ufeff").encode("utf-8-sig", "replace"))
    return _read_source(Source(name, data, None))


def _read_source(source: Source) -> Iterator[Record | Unreadable]:
    name, head = source.name, source.head
    try:
        sample = head if len(head) < HEAD_BYTES else whole_lines(head)
        encoding = encoding_of(sample)
        start = sample.decode(encoding)
        if not start.strip():
            raise bad("empty-file")
        read = next((read for recognises, read in READERS if recognises(start)), None)
        if read is None:
            raise bad("unknown-format")
        # A byte that is no text spoils the hand that it is in, and only that one.
        text = io.TextIOWrapper(io.BufferedReader(source, 1 << 16), encoding, "surrogateescape")
        yield from read(name, iter(partial(text.readline, limits.HAND_CHARS), ""))
    except BadInput as error:
        yield Unreadable(name, stem(name), error.line, error.says)
    except UnicodeError:
        yield Unreadable(name, stem(name), None, say("error.not-text"))
