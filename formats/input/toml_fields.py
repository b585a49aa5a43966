"""Typed access to a hand's TOML fields, and the details that every game shares."""

import datetime
import unicodedata
from collections import Counter
from collections.abc import Collection
from decimal import Decimal
from typing import Any, Final

from cardspeak.domain.facts import Details
from cardspeak.formats.input import limits
from cardspeak.formats.input.records import bad, nearest, quote
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.notation import read_number

# The keys, apart from `hand`, that `read_details` reads: where and when a hand was played.
DETAILS: Final = frozenset(
    {"venue", "table", "currency", "seats", "_redeal_of", "_tournament"}
    | {"date", "year", "month", "day", "time", "time_zone", "time_zone_abbreviation"}
)
_DATE_PARTS: Final = {"year": range(1, 10_000), "month": range(1, 13), "day": range(1, 32)}
# The TOML types that a text field also accepts, as in `table = 7`.
_ACCEPTED_AS_TEXT: Final = frozenset((int, Decimal, datetime.time, datetime.date))


def lower_keys(fields: Fields) -> Fields:
    keys = "".join(fields)
    if keys == keys.lower():
        return fields
    lowered = {key.lower(): value for key, value in fields.items()}
    if len(lowered) < len(fields):
        uses = Counter(key.lower() for key in fields)
        twice = next(key for key in fields if key != key.lower() and uses[key.lower()] > 1)
        raise bad("given-twice", twice, field=quote(twice))
    return lowered


def check_keys(fields: Fields, known: Collection[str]) -> None:
    """Refuse unknown keys. A key that starts with an underscore is the user's own, and passes."""
    for key in fields:
        if key not in known and not key.startswith("_"):
            raise bad("unknown-field", key, field=quote(key), nearest=nearest(key, sorted(known)))


def text_of(fields: Fields, key: str) -> str:
    return as_text(fields.get(key, ""), key)


def as_text(value: object, key: str) -> str:
    if not isinstance(value, str) and type(value) not in _ACCEPTED_AS_TEXT:
        raise bad("type.text", key, field=key)
    text = value if isinstance(value, str) else str(value)
    if len(text) > limits.NAME_CHARS:
        raise bad("too-long", key, field=key, limit=limits.NAME_CHARS)
    return text


def flag_of(fields: Fields, key: str) -> bool:
    value = fields.get(key, False)
    if isinstance(value, str) and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if not isinstance(value, bool):
        raise bad("type.flag", key, field=key, value=quote(value))
    return value


def number_of(fields: Fields, key: str) -> Decimal | None:
    return Decimal(read_number(fields[key], key)) if key in fields else None


def list_of(fields: Fields, key: str, count: int | None = None) -> list[Any]:
    """A required list. If it must have one item per player, `count` is the number of players."""
    values = fields.get(key)
    if not isinstance(values, list):
        raise bad("missing", field=key) if values is None else bad("type.list", key, field=key)
    if count is not None and len(values) != count:
        raise bad("length", key, field=key, count=len(values), players=count)
    return values


def as_table(value: object, key: str) -> Fields:
    if not isinstance(value, dict):
        raise bad("type.table", key, field=key)
    return value


def as_whole(value: object, key: str, allowed: range) -> int:
    number = read_number(value, key, signed=True)
    if number != int(number) or int(number) not in allowed:
        least, most = allowed[0], allowed[-1]
        near = min(max(int(number), least), most)
        raise bad("range", key, field=key, value=quote(value), least=least, most=most, nearest=near)
    return int(number)


def plain_word(value: object) -> str:
    """A word with its case, width and separators made plain. Empty for anything but text."""
    typed = unicodedata.normalize("NFKC", value) if isinstance(value, str) else ""
    return typed.strip().lower().replace("_", "-").replace(" ", "-")


def as_word(value: object, key: str, words: Collection[str]) -> str:
    typed = plain_word(value)
    for word in (typed, typed.upper()):  # A word that names ranks, such as QQ, is in capitals.
        if word in words:
            return word
    close = nearest(value, words)
    raise bad("word", key, field=key, value=quote(value), nearest=close, words=[*words])


def read_details(fields: Fields) -> Details:
    number = text_of(fields, "hand")
    if DETAILS.isdisjoint(fields):
        return Details(number)
    seats = list_of(fields, "seats") if "seats" in fields else []
    return Details(
        number,
        site=text_of(fields, "venue"),
        table=text_of(fields, "table"),
        tournament=text_of(fields, "_tournament"),
        currency=text_of(fields, "currency").upper(),
        date=_date(fields),
        time=text_of(fields, "time"),
        zone=text_of(fields, "time_zone") or text_of(fields, "time_zone_abbreviation"),
        seats=tuple(as_whole(seat, "seats", range(1000)) for seat in seats),
        redeal_of=text_of(fields, "_redeal_of"),
    )


def _date(fields: Fields) -> str:
    if "year" not in fields and "date" in fields:
        written = str(fields["date"])[:10].replace("/", "-")
        try:
            return datetime.date.fromisoformat(written).isoformat()
        except ValueError:
            raise bad("date", "date", value=quote(fields["date"])) from None
    parts = []
    for key, allowed in _DATE_PARTS.items():
        if key not in fields:
            break
        parts.append(f"{as_whole(fields[key], key, allowed):0{4 if key == 'year' else 2}}")
    return "-".join(parts)
