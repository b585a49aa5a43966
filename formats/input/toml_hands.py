"""Reads TOML files of PHH and 十三支 hands, a section at a time."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Final

from cardspeak.domain.facts import MAX_EVENTS
from cardspeak.formats import thirteen
from cardspeak.formats.input import limits, records, toml
from cardspeak.formats.input.flat_toml import FlatParser
from cardspeak.formats.input.records import BadInput, RawHands, Record, Unreadable, bad
from cardspeak.formats.input.sources import printable, stem
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.input.toml_fields import lower_keys, text_of
from cardspeak.formats.input.toml_sections import Section, sections
from cardspeak.formats.phh import reader as phh

# The line end is outside the `(?i:`, so that a search can skip quickly from one line to the next.
_SIGNATURE = re.compile(
    r"""[\r\n][ \t]*+(?i:["']?(?:variant|actions|starting_stacks)["']?[ \t]*+[=＝]"""
    r"|\[\[players)"
)
_READER_OF_VARIANT: Final = dict.fromkeys(thirteen.VARIANTS, thirteen.read)  # Any other is PHH.
_NUMBER = re.compile(r"""(?m)^[ \t]*+hand[ \t]*+=[ \t]*+["']?([\w-]{1,200})["']?[ \t]*+(?:#|$)""")
_FLAT_KEYS: Final = {key: key for key in phh.KNOWN_KEYS}
_LEAST_CHARS: Final = records.LEAST_CHARS


def recognises(start: str) -> bool:
    return _SIGNATURE.search("\n" + start) is not None


def split(source: str, blocks: Iterable[str]) -> Iterator[RawHands]:
    file_stem = stem(source)
    for batch in records.batches(sections(blocks), _size, records.BATCH_CHARS):
        parts = [(each.name, each.line, each.text) for each in batch]  # Tuples pickle faster.
        yield RawHands(sum(_size(each) for each in batch), _read, (source, file_stem, parts))


def _size(section: Section) -> int:
    return _LEAST_CHARS + len(section.text)


def _read(
    source: str, file_stem: str, parts: list[tuple[str | None, int, str]]
) -> list[Record | Unreadable]:
    batch = [Section(name, line, text) for name, line, text in parts]
    flat = FlatParser(_FLAT_KEYS)
    parsed = [_parse(section, flat) for section in batch]
    return [_record(source, file_stem, section, parsed[n]) for n, section in enumerate(batch)]


def _record(
    source: str, file_stem: str, section: Section, fields: Fields | BadInput
) -> Record | Unreadable:
    if isinstance(fields, BadInput):
        return _unreadable(source, file_stem, section, fields)
    try:
        return _read_hand(source, file_stem, section, fields)
    except BadInput as error:
        return _unreadable(source, file_stem, section, error)


def _parse(section: Section, flat: FlatParser) -> Fields | BadInput:
    start = _below_header(section)
    if start is not None and (fields := flat.parse(section.text, start)):
        return fields
    try:
        if not section.text:
            raise records.hand_too_large()
        return lower_keys(_unwrap(toml.parse(section.text), section.name))
    except BadInput as error:  # Copied, as the traceback would keep the whole batch alive.
        return BadInput(error.says, error.near, error.line)


def _below_header(section: Section) -> int | None:
    """Where the fields begin. None for any header but a plain one, such as `[1]`."""
    if (name := section.name) is None:
        return 0
    header = f"[{name}]\n"
    is_plain = name.isascii() and name.isalnum() and section.text.startswith(header)
    return len(header) if is_plain else None


def _read_hand(source: str, file_stem: str, section: Section, fields: Fields) -> Record:
    if "variant" not in fields:
        raise bad("missing", field="variant")
    variant = text_of(fields, "variant")
    if variant not in phh.CODES:
        variant = unicodedata.normalize("NFKC", variant).strip().upper()
    facts, locate = _READER_OF_VARIANT.get(variant, phh.read)(fields, variant, section.text)
    if len(facts) > MAX_EVENTS:
        raise bad("too-many-events", "actions", limit=MAX_EVENTS)
    lines = partial(_lines, section.line, locate)
    key = str(fields.get("hand", "")) or (section.name or "")[: limits.NAME_CHARS]
    return Record(source, key or file_stem, key, section.line, section.text, facts, lines)


def _lines(first: int, locate: Callable[[], list[int]]) -> list[int]:
    return [first + line for line in locate()]


def _unreadable(source: str, file_stem: str, section: Section, error: BadInput) -> Unreadable:
    within = toml.line_of(section.text, error.near) if error.line is None else error.line - 1
    number = _NUMBER.search(section.text)
    hand = number[1] if number else (section.name or file_stem)[: limits.NAME_CHARS]
    return Unreadable(source, printable(hand), section.line + within, error.says)


def _unwrap(document: Fields, name: str | None) -> Fields:
    """A section's fields, merged with any sub-tables whose headers omit the section's name."""
    if name is None:
        return document
    fields = document.pop(name if name in document else next(iter(document)))
    if isinstance(fields, list):  # [[hands]]
        fields = fields[0]
    if document and (twice := fields.keys() & document.keys()):
        raise bad("given-twice", min(twice), field=min(twice))
    merged: Fields = fields | document if document else fields
    return merged
