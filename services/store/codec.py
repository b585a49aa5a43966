"""Facts to protobuf and back. A fact and its message have the same name, and so do their fields."""

from collections.abc import Callable
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from types import NoneType, UnionType
from typing import Any, NamedTuple, get_args, get_origin

from google.protobuf.descriptor import FieldDescriptor
from msgspec import Struct
from msgspec.structs import asdict, fields

from cardspeak.domain import facts as common
from cardspeak.domain.cards import NAMES
from cardspeak.domain.facts import Fact
from cardspeak.domain.games import HouseRules
from cardspeak.domain.poker import facts as poker
from cardspeak.domain.thirteen import facts as thirteen
from cardspeak.formats.notation import plain_cards
from cardspeak.formats.presets.content import content_id
from cardspeak.v1 import events_pb2

_CLASSES = vars(common) | vars(poker) | vars(thirteen)
_KINDS: list[Any] = list(events_pb2.Fact.DESCRIPTOR.fields)

# A fixed table: nothing that is stored can name a class or a module.
FACTS: dict[str, type[Fact]] = {kind.name: _CLASSES[kind.message_type.name] for kind in _KINDS}
TOPICS: dict[type[Fact], str] = {FACTS[kind.name]: kind.message_type.full_name for kind in _KINDS}
# Those worth remembering. Equal decimals may be written differently, and openings do not repeat.
REPEATING = {
    kind
    for kind in TOPICS
    if kind.__module__ != thirteen.__name__ and not issubclass(kind, common.Opening)
}
REMEMBERED = 1 << 15


class _Way(NamedTuple):
    """From a field's value to what its message's constructor takes, and from the message's."""

    out: Callable[[Any], Any]
    back: Callable[[Any], Any]


_AS_IT_IS = _Way(lambda value: value, lambda value: value)


class Codec:
    def __init__(self, rules_by_id: Callable[[str], HouseRules]) -> None:
        self._rules = _Way(self._rules_id, rules_by_id)
        self._last_pinned: tuple[HouseRules | None, str] = None, ""
        self._ways = {
            kind.name: self._message(FACTS[kind.name], kind.message_type) for kind in _KINDS
        }
        self._names = {fact: name for name, fact in FACTS.items()}
        self._recent = lru_cache(maxsize=REMEMBERED)(self._encode)

    def encode(self, fact: Fact) -> events_pb2.Fact:
        """The message may be shared, so it must not be changed."""
        return self._recent(fact) if type(fact) in REPEATING else self._encode(fact)

    def wire(self, fact: Fact) -> bytes:
        """The same bytes every time, since a hand's id is made of them."""
        return self._encode(fact).SerializeToString(deterministic=True)

    def decode(self, message: events_pb2.Fact) -> Fact:
        name = message.WhichOneof("kind")
        if name is None:
            raise ValueError("a kind of event that this release does not know")
        fact: Fact = self._ways[name].back(getattr(message, name))
        return fact

    def _encode(self, fact: Fact) -> events_pb2.Fact:
        name = self._names[type(fact)]
        return events_pb2.Fact(**{name: self._ways[name].out(fact)})

    def _rules_id(self, rules: HouseRules) -> str:
        if (last := self._last_pinned)[0] is not rules:
            last = self._last_pinned = rules, content_id(rules)
        return last[1]

    def _message(self, cls: Any, descriptor: Any) -> _Way:
        ways = {
            each.name: self._field(each.type, descriptor.fields_by_name[each.name])
            for each in fields(cls)
        }
        optional = {each.name for each in fields(cls) if NoneType in get_args(each.type)}

        changed = [(name, way.out) for name, way in ways.items() if way is not _AS_IT_IS]
        parts = [(name, way.back, name in optional) for name, way in ways.items()]

        def out(value: Struct) -> dict[str, Any]:
            values = asdict(value)  # A message's constructor passes over None.
            for name, change in changed:
                if (part := values[name]) is not None:
                    values[name] = change(part)
            return values

        def back(message: Any) -> object:
            return cls(
                *[
                    None if may_lack and not message.HasField(name) else way(getattr(message, name))
                    for name, way, may_lack in parts
                ]
            )

        return _Way(out, back)

    def _field(self, kind: Any, field: Any) -> _Way:
        kind = required(kind)
        if not field.is_repeated:
            return self._single(kind, field)
        item = get_args(kind)[0]
        if is_map(field):
            way = self._single(get_args(item)[1], field.message_type.fields_by_name["value"])
            return _Way(
                lambda pairs: {key: way.out(value) for key, value in pairs},
                lambda table: tuple((key, way.back(table[key])) for key in sorted(table)),
            )
        if (way := self._single(item, field)) is _AS_IT_IS:
            return _Way(list, tuple)
        return _Way(
            lambda items: list(map(way.out, items)), lambda items: tuple(map(way.back, items))
        )

    def _single(self, kind: Any, field: Any) -> _Way:
        if field.message_type is not None:
            descriptor = field.message_type
            return (
                self._message(kind, descriptor)
                if isinstance(kind, type) and issubclass(kind, Struct)
                else self._wrapped(kind, descriptor)
            )
        if field.enum_type is not None:
            return _enum(kind, field.enum_type)
        if field.type != FieldDescriptor.TYPE_STRING or kind is str:
            return _AS_IT_IS
        if kind is Decimal:
            return _Way(lambda amount: f"{amount:f}", Decimal)
        if kind is int:
            return _Way(NAMES.__getitem__, NAMES.index)
        if get_origin(kind) is tuple:
            return _Way(lambda cards: "".join([NAMES[card] for card in cards]), _cards_back)
        return self._rules

    def _wrapped(self, kind: Any, descriptor: Any) -> _Way:
        """A message of one field, where protobuf cannot otherwise say that something is absent."""
        (inner,) = descriptor.fields
        way, name = self._field(kind, inner), inner.name
        return _Way(
            lambda value: {} if value is None else {name: way.out(value)},
            lambda box: (
                way.back(getattr(box, name)) if inner.is_repeated or box.HasField(name) else None
            ),
        )


def _cards_back(text: str) -> tuple[int, ...]:
    """With no limit on how many: whatever has been stored must load."""
    return plain_cards(text) or tuple(NAMES.index(text[n : n + 2]) for n in range(0, len(text), 2))


def pinned_id(opening: events_pb2.Fact) -> str:
    """The id of a hand's house rules. An unsupported hand has none."""
    return opening.poker_started.rules or opening.thirteen_started.rules


def is_map(field: Any) -> bool:
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def required(kind: Any) -> Any:
    if get_origin(kind) is not UnionType:
        return kind
    return next(each for each in get_args(kind) if each is not NoneType)


def _enum(kind: type[Enum], descriptor: Any) -> _Way:
    prefix = descriptor.values[0].name.removesuffix("UNSPECIFIED")
    numbers = {member: descriptor.values_by_name[prefix + member.name].number for member in kind}
    members = {number: member for member, number in numbers.items()}
    return _Way(numbers.__getitem__, members.__getitem__)
