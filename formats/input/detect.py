"""Reads paths, bytes or text into records, detecting the format from the content."""

import io
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import chain
from types import ModuleType
from typing import IO

from msgspec import Struct

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input import encoding, limits, sources
from cardspeak.formats.input.encoding import UTF_8, is_ascii
from cardspeak.formats.input.records import (
    BadInput,
    Found,
    OnSummary,
    RawHands,
    Record,
    Unreadable,
    bad,
    hands_in,
    pass_over,
)
from cardspeak.formats.input.sources import Progress, Source, printable, stem


class Reader(Struct, frozen=True):
    """A module that `recognises` the start of a file, and can `split` its lines into hands."""

    module: str
    clue: str = ""  # The module is imported only for a file that has this text.
    errors: str = "replace"  # A site's file may harmlessly have invalid bytes in a name or in chat.
    takes_blocks: bool = False  # Its `split` is given many lines at a time.


READERS = (
    Reader("input.toml_hands", errors="surrogateescape", takes_blocks=True),
    Reader("sites.ipoker", "code"),
    Reader("ohh.reader", '"ohh"'),
    Reader("sites.pokernow_json", '"handVersion"'),
    Reader("sites.pokernow_log", "ing hand #"),
    Reader("sites.text"),
    Reader("summaries.reader"),
    Reader("plain_lines.reader"),
)


class Decoding(Struct, frozen=True):
    """The encoding that the user named, if any, and a callback for when one is guessed."""

    encoding: str | None = None
    warn: Callable[[Phrase], object] = lambda _: None

    def __post_init__(self) -> None:
        if self.encoding is not None:
            encoding.checked_encoding(self.encoding)

    def candidates(self, sample: bytes) -> list[str]:
        """The encodings to try. A byte-order mark overrides the one that the user named."""
        if self.encoding is None or sample.startswith(encoding.BYTE_ORDER_MARKS):
            return encoding.encodings_of(sample)
        return [self.encoding]


DETECTED, _IN_UTF_8 = Decoding(), Decoding(UTF_8)


def read_paths(
    paths: Iterable[str],
    progress: Progress | None = None,
    decoding: Decoding = DETECTED,
    on_summary: OnSummary = pass_over,
) -> Iterator[Record | Unreadable]:
    return read_raw_hands(split_paths(paths, progress, decoding), on_summary)


def read_bytes(
    data: bytes, name: str, decoding: Decoding = DETECTED, on_summary: OnSummary = pass_over
) -> Iterator[Record | Unreadable]:
    """What `read_paths` would give for a file of that name."""
    return read_raw_hands(_split_sources(sources.open_bytes(data, name), decoding), on_summary)


def read_text(
    text: str, name: str, on_summary: OnSummary = pass_over
) -> Iterator[Record | Unreadable]:
    data = text.removeprefix("\ufeff").encode("utf-8", "replace")
    return hands_in(_read_whole(name, data), on_summary)


def split_paths(
    paths: Iterable[str], progress: Progress | None = None, decoding: Decoding = DETECTED
) -> Iterator[RawHands]:
    """Split files into hands without parsing them. Only this step cannot run in parallel."""
    return _split_sources(sources.open_sources(paths, progress), decoding)


def read_raw_hands(
    raw_hands: Iterable[RawHands], on_summary: OnSummary = pass_over
) -> Iterator[Record | Unreadable]:
    """Yields the hands. Each tournament summary among them is given to `on_summary`."""
    return hands_in(_read_all(raw_hands), on_summary)


def _read_all(raw_hands: Iterable[RawHands]) -> Iterator[Found]:
    return chain.from_iterable(raw.read() for raw in raw_hands)


def _split_sources(opened: Iterable[Source | Unreadable], decoding: Decoding) -> Iterator[RawHands]:
    for source in opened:
        if isinstance(source, Unreadable):
            yield RawHands.of(source)
            continue
        name, head = source.name, source.head
        if len(head) < sources.SMALL_BYTES and is_ascii(head):  # Split in a worker.
            source.report_progress(head)
            yield RawHands(len(head), _read_whole, (name, head))
        else:
            yield from _split(name, head, io.BufferedReader(source, 1 << 16), decoding)


def _read_whole(name: str, data: bytes) -> Iterator[Found]:
    head = data[: sources.HEAD_BYTES]
    return _read_all(_split(printable(name), head, io.BytesIO(data), _IN_UTF_8))


def _split(name: str, head: bytes, whole: IO[bytes], decoding: Decoding) -> Iterator[RawHands]:
    try:
        sample = encoding.sample_of(head)
        fits = [] if is_ascii(head) else decoding.candidates(sample)
        start = sample.decode(fits[0] if fits else UTF_8, "replace")
        reader = _reader_of(start)
    except BadInput as error:
        says = encoding.describe_file(head) or error.says
        yield RawHands.of(Unreadable(name, stem(name), None, says))
        return

    def choose(sample: bytes) -> str:
        taken, *others = fits or decoding.candidates(sample)
        if others:
            decoding.warn(say("error.guessed-encoding", file=name, taken=taken, others=[*others]))
        return taken

    try:
        blocks = _cut_at_line_ends(encoding.decoded(whole, choose, reader.errors))
        text = blocks if reader.takes_blocks else chain.from_iterable(map(io.StringIO, blocks))
        yield from _load(reader.module).split(name, text)
    except BadInput as error:
        yield RawHands.of(Unreadable(name, stem(name), error.line, error.says))
    except UnicodeError:
        yield RawHands.of(Unreadable(name, stem(name), None, say("error.not-text")))


def _cut_at_line_ends(blocks: Iterable[str]) -> Iterator[str]:
    """Yield blocks of whole lines. A line longer than any hand is yielded in pieces."""
    rest = ""
    for block in blocks:
        run, line_end, rest = (rest + block).rpartition("\n")
        yield run + line_end
        if len(rest) >= limits.HAND_CHARS:
            yield rest
            rest = ""
    yield rest


@cache
def _load(module: str) -> ModuleType:
    return import_module(f"cardspeak.formats.{module}")


def _reader_of(start: str) -> Reader:
    if not start.strip():
        raise bad("empty-file")
    for reader in READERS:
        if reader.clue in start and _load(reader.module).recognises(start):
            return reader
    from cardspeak.formats.sites.unparsed import describe

    raise BadInput(describe(start) or say("error.unknown-format"))
