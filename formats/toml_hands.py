"""Files of TOML hands: PHH and 十三支, one to a file or many."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from cardspeak.domain.facts import MAX_EVENTS
from cardspeak.formats import limits, phh, thirteen, toml
from cardspeak.formats.fields import lower_keys, text_of
from cardspeak.formats.records import BadInput, Record, Unreadable, bad
from cardspeak.formats.sections import Section, sections
from cardspeak.formats.sources import stem
from cardspeak.formats.toml import Fields

_TELLTALE = re.compile(
    r"""(?i)(?:^|[\r\n])[ \t]*+(?:["']?(?:variant|actions|starting_stacks)["']?[ \t]*+[=＝]"""
    r"|\[\[players)"
)
_NUMBER = re.compile(r"""(?m)^[ \t]*+hand[ \t]*+=[ \t]*+["']?([\w-]{1,200})["']?[ \t]*+(?:#|$)""")


def recognises(start: str) -> bool:
    return _TELLTALE.search(start) is not None


def read(source: str, lines: Iterable[str]) -> Iterator[Record | Unreadable]:
    file_stem = stem(source)
    for section in sections(lines):
        try:
            yield _read_hand(source, file_stem, section)
        except BadInput as error:
            within = (
                toml.line_of(section.text, error.near) if error.line is None else error.line - 1
            )
            number = _NUMBER.search(section.text)
            hand = number[1] if number else (section.name or file_stem)[: limits.NAME_CHARS]
            yield Unreadable(source, hand, section.line + within, error.says)


def _read_hand(source: str, file_stem: str, section: Section) -> Record:
    if not section.text:
        raise bad("hand-size", limit=limits.HAND_CHARS >> 10)
    fields = lower_keys(_unwrap(toml.parse(section.text), section.name))
    if "variant" not in fields:
        raise bad("missing", field="variant")
    key = text_of(fields, "hand") or (section.name or "")[: limits.NAME_CHARS]
    variant = unicodedata.normalize("NFKC", text_of(fields, "variant")).strip().upper()
    reader = thirteen if variant in thirteen.VARIANTS else phh
    facts, locate = reader.read(fields, variant, section.text)
    if len(facts) > MAX_EVENTS:
        raise bad("too-many-events", "actions", limit=MAX_EVENTS)

    def lines() -> list[int]:
        return [section.line + line for line in locate()]

    return Record(source, key or file_stem, key, section.line, section.text, facts, lines)


def _unwrap(document: Fields, name: str | None) -> Fields:
    """A section's fields. Tables under it may leave the section's name out of their headers."""
    if name is None:
        return document
    fields = document.pop(name if name in document else next(iter(document)))
    if isinstance(fields, list):  # [[hands]]
        fields = fields[0]
    if twice := fields.keys() & document.keys():
        raise bad("given-twice", min(twice), field=min(twice))
    merged: Fields = fields | document if document else fields
    return merged
