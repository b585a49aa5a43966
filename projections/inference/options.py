"""House options as a search sees them: one flat list, in which each entry of a table is its own."""

from collections.abc import Iterator
from dataclasses import fields, replace
from functools import cache
from typing import Any, TypeVar, get_args

from cardspeak.domain.house import Points, choices

Rules = TypeVar("Rules")
Change = tuple[tuple[str, Any], ...]  # Options and their new values, to be made together.


def names_of(kind: Any) -> Iterator[str]:
    for option in fields(kind):
        if entries := _entries(kind).get(option.name):
            yield from (f"{option.name}.{entry}" for entry in entries)
        else:
            yield option.name


@cache
def words_of(kind: Any) -> dict[str, tuple[str | bool, ...]]:
    return choices(kind)


def value_of(rules: Any, option: str) -> Any:
    table, _, entry = option.partition(".")
    return dict(getattr(rules, table)).get(entry, 0) if entry else getattr(rules, option)


def changed(rules: Rules, change: Change) -> Rules:
    made: Any = rules
    values: dict[str, Any] = {}
    for option, value in change:
        table, _, entry = option.partition(".")
        if entry:
            points = dict(values.get(table, getattr(rules, table))) | {entry: value}
            names = _entries(made.__class__)[table]
            value = tuple([(name, points[name]) for name in names if points.get(name)])
        values[table] = value
    result: Rules = replace(made, **values)
    return result


@cache
def _entries(kind: Any) -> dict[str, tuple[str, ...]]:
    """The entries that each table of points may have, in their order."""
    return {
        option.name: tuple(map(str, mark.names))
        for option in fields(kind)
        for mark in get_args(option.type)
        if isinstance(mark, Points)
    }
