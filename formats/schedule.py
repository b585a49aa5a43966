"""Reads a schedule's file. A mistake is reported with its line, and the nearest valid key."""

import datetime
import os
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any, Final, TypeVar

from cardspeak.domain.money import Rounding
from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import Game, Limit
from cardspeak.domain.schedule import (
    Charge,
    Games,
    Preflop,
    Row,
    Schedule,
    SitePreset,
    TournamentRow,
)
from cardspeak.formats import presets, tournament_terms
from cardspeak.formats.input import toml
from cardspeak.formats.input.records import BadInput, bad, quote
from cardspeak.formats.input.settings_files import load_file
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.input.toml_fields import (
    as_table,
    as_text,
    as_whole,
    as_word,
    check_keys,
    lower_keys,
)
from cardspeak.formats.notation import read_number

Bound = TypeVar("Bound", int, Decimal)
ReadValue = Callable[[object, str], Any]  # Takes a value and its key.

_BEFORE_A_ROW: Final = re.compile(r"(?m)^(?=[ \t]*+\[\[[^.\n]*\]\])")


def chosen_schedule(schedule: Schedule | str | os.PathLike[str] | None) -> Schedule | None:
    """The schedule that a caller asks for, loaded if it is a file's path."""
    if isinstance(schedule, str | os.PathLike):
        return load_schedule(os.fspath(schedule))
    return schedule


def load_schedule(path: str) -> Schedule:
    return load_file(path, partial(read_schedule, source=path))


def read_schedule(text: str, source: str = "") -> Schedule:
    """Each row is parsed alone, which finds its lines and keeps it within the limit on brackets."""
    rows: dict[str, Any] = dict.fromkeys(_READ_ROW, ())
    line = 1
    for part in _BEFORE_A_ROW.split(text):
        try:
            for kind, fields in _tables(part):
                row = Row(kind, len(rows[kind]) + 1, line + toml.line_of(part, kind))
                rows[kind] += (_READ_ROW[kind](fields, row),)
        except BadInput as error:
            within = error.line - 1 if error.line else toml.line_of(part, error.near)
            raise BadInput(error.says, line=line + within) from None
        line += part.count("\n")
    if not any(rows.values()):
        raise bad("schedule.empty")
    return Schedule(source, **rows)


def unused_rows(schedule: Schedule | None, used: Iterable[Row]) -> list[Phrase]:
    """One warning for all the rows that applied to no hand, if there are any."""
    if schedule is None:
        return []
    applied = set(used)
    lines = sorted(row.line for row in schedule.rows if row not in applied)
    if len(lines) > 1:
        return [say("schedule.unused-rows", file=schedule.source, lines=[*lines])]
    return [say("schedule.unused", file=schedule.source, line=line) for line in lines]


def _tables(text: str) -> Iterator[tuple[str, Fields]]:
    """Each row's kind and keys. A lone `[rake]` is taken for `[[rake]]`."""
    kinds = lower_keys(toml.parse(text))
    check_keys(kinds, _READ_ROW)
    for kind in _READ_ROW:
        tables = kinds.get(kind, [])
        for table in tables if isinstance(tables, list) else [tables]:
            yield kind, lower_keys(as_table(table, kind))


def _rake(fields: Fields, row: Row) -> Charge:
    check_keys(fields, [*_GAMES, *_CHARGE, "cash_out_fee"])
    if fields.keys().isdisjoint(("percent", "cap", "preflop", "cash_out_fee")):
        raise bad("missing", field="percent")
    _refuse_a_fraction(fields.get("percent", 0))
    return _charge(fields, row, **_read(fields, {"cash_out_fee": _percent}))


def _refuse_a_fraction(written: object) -> None:
    """Rake of 0.05 most likely means 5%. Taken at its word, it would make every hand faulty."""
    percent = _percent(written, "percent")
    if 0 < percent <= Decimal("0.1") and set("%％").isdisjoint(str(written)):
        meanings = {"whole": f"{(percent * 100).normalize():f}", "decimal": f'"{percent}%"'}
        raise bad("ambiguous-number", "percent", field="percent", value=str(percent), **meanings)


def _fee(fields: Fields, row: Row) -> Charge:
    check_keys(fields, [*_GAMES, *_CHARGE, "amount"])
    if ("amount" in fields) == ("percent" in fields) or {"amount", "cap"} <= fields.keys():
        raise bad("schedule.amount-or-percent")
    if "amount" in fields:
        return _charge(fields, row, cap=_amount(fields["amount"], "amount"))
    return _charge(fields, row)


def _tournament(fields: Fields, row: Row) -> TournamentRow:
    check_keys(fields, ["id", "site", *tournament_terms.KEYS])
    if not (number := as_text(fields.get("id", ""), "id").strip().lstrip("#")):
        raise bad("missing", field="id")
    site, terms = as_text(fields.get("site", ""), "site"), tournament_terms.read_terms(fields)
    return TournamentRow(row.kind, row.number, row.line, number, site, terms)


def _charge(fields: Fields, row: Row, **more: Any) -> Charge:
    games = Games(**_read(fields, _GAMES))
    if games.until and games.since > games.until:
        raise bad("dates-reversed", "until", since=games.since, until=games.until)
    return Charge(row.kind, row.number, row.line, games, **_read(fields, _CHARGE), **more)


def _read(fields: Fields, readers: dict[str, ReadValue]) -> Fields:
    return {key: read(fields[key], key) for key, read in readers.items() if key in fields}


def _amount(value: object, key: str) -> Decimal:
    return Decimal(read_number(value, key))


def _amount_or_none(value: object, key: str) -> Decimal | None:
    """Zero stands for none, as it does in the house rules."""
    return _amount(value, key) or None


def _percent(value: object, key: str) -> Decimal:
    percent = _amount(value.rstrip("%％ ") if isinstance(value, str) else value, key)
    if percent > 100:
        raise bad("over", key, field=key, value=quote(value), most=100)
    return percent


def _count(value: object, key: str) -> int:
    return as_whole(value, key, range(1, 101))


def _date(value: object, key: str) -> str:
    try:
        return datetime.date(*map(int, re.split("[-/.]", str(value), maxsplit=2))).isoformat()
    except (ValueError, TypeError, OverflowError):
        raise bad("date", key, value=quote(value)) from None


def _site(value: object, key: str) -> SitePreset:
    name = as_word(value, key, presets.NAMES[PokerRules])
    return SitePreset(name, presets.rules_of_record(name, PokerRules))


def _one_of(kind: Any) -> ReadValue:
    return lambda value, key: kind(as_word(value, key, list(map(str, kind))))


def _range_of(read: Callable[[object, str], Bound]) -> ReadValue:
    def read_range(value: object, key: str) -> tuple[Bound, Bound]:
        ends = [read(end, key) for end in (value if isinstance(value, list) else [value])]
        if len(ends) not in (1, 2) or ends[0] > ends[-1]:
            raise bad("schedule.range", key, field=key)
        return ends[0], ends[-1]

    return read_range


_GAMES: Final[dict[str, ReadValue]] = {
    "site": _site,
    "venue": as_text,
    "game": _one_of(Game),
    "limit": _one_of(Limit),
    "hole_cards": _count,
    "currency": lambda value, key: as_text(value, key).strip().upper(),
    "table": as_text,
    "big_blind": _range_of(_amount),
    "players": _range_of(_count),
    "since": _date,
    "until": _date,
}
_CHARGE: Final[dict[str, ReadValue]] = {
    "percent": _percent,
    "cap": _amount_or_none,
    "rounding": _one_of(Rounding),
    "step": _amount_or_none,
    "from_pot": _amount,
    "preflop": _one_of(Preflop),
}
# Each takes a row's keys and its place. The `near` of a `BadInput` is looked for in that row.
_READ_ROW: Final[dict[str, Callable[[Fields, Row], Row]]] = {
    "rake": _rake,
    "fee": _fee,
    "tournament": _tournament,
}
