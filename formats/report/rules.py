"""House rules in words, and as a file to edit."""

import json
from dataclasses import fields

from cardspeak.domain.games import HouseRules, family_ruled_by
from cardspeak.domain.house import choices
from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.presets import NAMES, nearest_preset
from cardspeak.formats.presets.options import to_table
from cardspeak.formats.report.layout import Page

_EXAMPLES = {"chip": 25, "rake": {"percent": 5, "cap": 3, "no_flop_no_drop": True}}


def describe_rules(
    rules: HouseRules, site: str = "", idle: frozenset[str] = frozenset()
) -> Phrase | str:
    name, changed = nearest_preset(rules, site, idle)
    if not changed:
        return name
    changes = [f"{option} = {_toml(value)}" for option, value in changed.items()]
    return say("rules.changed", preset=name, changes=[*changes])


def preset_file(rules: HouseRules, language: str) -> list[str]:
    """A rules file of every option. It extends the defaults, so a deleted line resets one."""
    page, game = Page(language), family_ruled_by(rules).name
    values, words = to_table(rules), choices(type(rules))
    page.add("# " + page.text("rules.file", rules=describe_rules(rules)))
    page.add(f"extends = {_toml(NAMES[type(rules)][0])}")
    for option in fields(rules):
        name = option.name
        page.add()
        page.add("# " + page.text(f"option.{game}.{name}"))
        if name in words and option.type is not bool:
            page.add("# " + " | ".join(map(_toml, words[name])))
        if name not in values:
            page.add(f"# {name} = {_toml(_EXAMPLES[name])}")
        elif isinstance(values[name], dict) and values[name]:
            page.lines += [f"{name}.{key} = {_toml(value)}" for key, value in values[name].items()]
        else:
            page.add(f"{name} = {_toml(values[name])}")
    return page.lines


def _toml(value: object) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    entries = ", ".join(f"{key} = {_toml(item)}" for key, item in value.items())
    return f"{{ {entries} }}" if entries else "{}"
