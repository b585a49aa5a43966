"""Reads, writes and overrides the options of house rules, going by their type annotations."""

import re
from dataclasses import fields, is_dataclass, replace
from decimal import Decimal
from functools import cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

from msgspec import Struct

from cardspeak.domain.cards import UNKNOWN, Cards, spell
from cardspeak.domain.facts import Fact
from cardspeak.domain.games import HouseRules, pinned_rules
from cardspeak.domain.house import Bounds, Letters, OneCard, Order, Percents, Points
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.formats.input.records import BadInput, bad, nearest, quote
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.input.toml_fields import as_table, as_whole, as_word, flag_of, lower_keys
from cardspeak.formats.notation import read_cards, read_number

Options = TypeVar("Options")

_SCORE = range(1_000_001)


def with_options(base: Options, table: Fields) -> Options:
    rules: Any = base
    kinds = {option.name: option.type for option in fields(rules)}
    for name in table:
        if name not in kinds:
            raise bad("unknown-option", name, option=quote(name), nearest=nearest(name, kinds))
    read = {
        name: _read(value, name, kinds[name], getattr(rules, name)) for name, value in table.items()
    }
    rules = replace(rules, **read)
    if isinstance(rules, ThirteenRules) and (unranked := rules.unranked_fronts()):
        raise bad("unranked-front", "front", category=unranked[0])
    return cast(Options, rules)


def to_table(rules: Any) -> Fields:
    """Every option that is set, in the form that `with_options` reads."""
    table = {}
    for option in fields(rules):
        if (value := getattr(rules, option.name)) is not None:
            table[option.name] = written = _write(value)
            # Entries are merged into the default's, so one that was removed must be written as 0.
            if isinstance(written, dict) and isinstance(option.default, tuple):
                table[option.name] = {entry: 0 for entry, _ in option.default} | written
    return table


def changes(base: Any, rules: Any) -> Fields:
    """The options that turn `base` into `rules`. A table of points has only what differs."""
    before, changed = to_table(base), {}
    for name, value in to_table(rules).items():
        if getattr(base, name) == getattr(rules, name):
            continue
        changed[name] = value
        if isinstance(value, dict) and isinstance(getattr(rules, name), tuple):
            entries = dict.fromkeys(before[name], 0) | value
            changed[name] = {key: n for key, n in entries.items() if n != before[name].get(key, 0)}
    return changed


def accepts(game: type[HouseRules], table: Fields) -> bool:
    """Whether a game has every option in the table, and takes those values."""
    try:
        with_options(game(), table)
    except BadInput:
        return False
    return True


def _read(value: object, name: str, kind: Any, current: Any) -> object:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        kinds = [each for each in arguments if each is not NoneType]
        is_word = isinstance(value, str) and not value.isdigit()
        return _read(value, name, kinds[-1] if is_word else kinds[0], current)
    if origin is Literal:
        return as_word(value, name, arguments)
    if kind is bool:
        return flag_of({name: value}, name)
    if kind is Decimal:
        return Decimal(read_number(value, name))
    if isinstance(kind, type) and is_dataclass(kind):
        return with_options(current or kind(), lower_keys(as_table(value, name)))
    assert origin is Annotated
    return _read_bounded(value, name, arguments[1], current)


def _read_bounded(value: object, name: str, bounds: object, current: Any) -> object:
    match bounds:
        case range():
            return as_whole(value, name, bounds)
        case Bounds(above_zero, most):
            amount = Decimal(read_number(value, name))
            if above_zero and not amount:
                raise bad("zero", name, field=name)
            if most is not None and amount > most:
                raise bad("over", name, field=name, value=quote(value), most=most)
            return amount
        case Letters(pattern, example):
            if not isinstance(value, str) or not re.fullmatch(pattern, value.lower()):
                raise bad("suits", name, field=name, value=quote(value), example=example)
            return value.lower()
        case OneCard():
            return spell(card_or_none(value, name))
        case Order():
            return _read_order(value, name, bounds)
    assert isinstance(bounds, Points)
    limits = Bounds(most=100) if isinstance(bounds, Percents) else _SCORE
    if value == "off":
        return ()
    points, names = dict(current), {each.lower(): each for each in bounds.names}
    for key, entry in _entries(as_table(value, name)).items():
        entry_name = names.get(key.lower().replace("_", "-"))
        if entry_name is None:
            option, close = quote(f"{name}.{key}"), f"{name}.{nearest(key, bounds.names)}"
            raise bad("unknown-option", key.split(".")[-1], option=option, nearest=close)
        points[entry_name] = _read_bounded(entry, key, limits, None)
    return tuple((str(key), points[key]) for key in bounds.names if points.get(key))


def card_or_none(value: object, name: str) -> Cards:
    """One real card, or none for an empty string."""
    error = bad("real-card", name, field=name, value=quote(value))
    if not isinstance(value, str):
        raise error
    try:
        cards = read_cards(value)
    except BadInput:
        raise error from None
    if len(cards) > 1 or any(card >= UNKNOWN for card in cards):
        raise error
    return cards


def _read_order(value: object, name: str, order: Order) -> tuple[str, ...]:
    """A list of words, or text with commas between them, as gRPC and the page send it."""
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list):
        raise bad("type.list", name, field=name)
    words = tuple(as_word(item, name, order.always + order.extras) for item in items)
    if len(set(words)) < len(words) or [w for w in words if w in order.always] != [*order.always]:
        raise bad("order", name, field=name, always=[*order.always], extras=[*order.extras])
    return words


def _entries(table: Fields) -> Fields:
    """Flatten `row.category = points`, which TOML parses as a table of tables."""
    flat: Fields = {}
    for key, value in table.items():
        inner = isinstance(value, dict)
        flat |= {f"{key}.{k}": v for k, v in value.items()} if inner else {key: value}
    return flat


def _write(value: object) -> object:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, tuple):
        is_list = any(isinstance(item, str) for item in value)
        return [*map(str, value)] if is_list else {key: _write(item) for key, item in value}
    return to_table(value) if is_dataclass(value) else value


class RuleChanges(Struct, frozen=True, dict=True):
    """A rules file with no `extends`. Its options override each hand's own rules."""

    game: type[HouseRules]
    options: Fields

    @cached_property
    def _last(self) -> list[HouseRules]:
        """The rules that were last changed, and the result. Most of a file's hands share them."""
        return []

    def over(self, own: HouseRules | None) -> HouseRules:
        """Apply these changes to `own`, or to the defaults if `own` is for another game."""
        if (last := self._last.copy()) and last[0] is own:
            return last[1]
        base = own if own is not None and reaches(self, type(own)) else self.game()
        changed = with_options(base, self.options)
        self._last[:] = base, changed
        return changed


ChosenRules = HouseRules | RuleChanges  # What `--rules` gives.


def game_of(chosen: ChosenRules) -> type[HouseRules]:
    return chosen.game if isinstance(chosen, RuleChanges) else type(chosen)


def reaches(chosen: ChosenRules, game: type[HouseRules]) -> bool:
    """Whether chosen rules apply to a game. Changes that both kinds of 十三支 have reach both."""
    if game is game_of(chosen):
        return True
    both = {game, game_of(chosen)} == {ThirteenRules, OpenFaceRules}
    return both and isinstance(chosen, RuleChanges) and accepts(game, chosen.options)


def rules_for(opening: Fact, chosen: ChosenRules) -> HouseRules:
    return chosen.over(pinned_rules(opening)) if isinstance(chosen, RuleChanges) else chosen
