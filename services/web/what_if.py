"""The house options that a hand could have been played under, and its result under them."""

from collections.abc import Iterator
from dataclasses import fields
from typing import get_args

from cardspeak.domain.games import HouseRules
from cardspeak.domain.house import Points, choices
from cardspeak.domain.poker.house import PokerRules, Rake
from cardspeak.formats.presets import NAMES
from cardspeak.formats.wording import catalogue
from cardspeak.projections.replay import replay
from cardspeak.services.live import messages, queries
from cardspeak.services.views import View
from cardspeak.services.web.desk import Json, Question
from cardspeak.services.web.rulings import ruling_of
from cardspeak.v1 import service_pb2 as pb

_CHANGE = "if."  # Starts each field that changes an option, such as if.odd_chip=any.


def choices_from(rules: HouseRules, language: str) -> Json:
    texts, game = catalogue(language), "poker" if isinstance(rules, PokerRules) else "thirteen"
    pinned = messages.rules_out(rules).options
    return {
        "presets": [{"name": name, "help": texts[f"preset.{name}"]} for name in NAMES[type(rules)]],
        "options": [
            {
                "name": name,
                "help": texts[f"option.{game}.{name.partition('.')[0]}"],
                "pinned": pinned.get(name, ""),
                "values": values,
            }
            for name, values in _options(type(rules))
        ],
    }


def ruling_under(view: View, question: Question) -> Json:
    changes = {
        name.removeprefix(_CHANGE): value
        for name, value in question.fields.items()
        if name.startswith(_CHANGE)
    }
    rules = queries.other_rules(
        view, pb.Rules(preset=question.fields.get("preset", ""), options=changes)
    )
    return ruling_of(view, replay(view.under(rules)), question.language)


def _options(game: type[HouseRules]) -> Iterator[tuple[str, list[str]]]:
    """Each with the words that it takes, or with none if it takes a number or letters."""
    words = choices(game)
    for option in fields(game):
        name, parts = option.name, get_args(option.type)
        if Rake in parts:
            inner = choices(Rake)
            for each in fields(Rake):
                yield f"{name}.{each.name}", _spelled(inner.get(each.name, ()))
        elif parts and isinstance(parts[-1], Points):
            yield name, ["off"]
            yield from ((f"{name}.{entry}", []) for entry in parts[-1].names)
        else:
            yield name, _spelled(words.get(name, ()))


def _spelled(values: tuple[str | bool, ...]) -> list[str]:
    return [str(value).lower() for value in values]
