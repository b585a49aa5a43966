"""What `cardspeak rules` lists: every preset and every rule."""

from itertools import groupby

from cardspeak.domain.games import FAMILIES
from cardspeak.formats.presets import NAMES
from cardspeak.formats.report.audit import cite
from cardspeak.formats.report.layout import Page
from cardspeak.projections.across.rulebook import ACROSS_HANDS
from cardspeak.projections.rulebook import RULEBOOK

_PRESETS = [(name, each.name) for each in FAMILIES if each.rules for name in NAMES[each.rules]]
_LISTED = {**RULEBOOK, "across": ACROSS_HANDS}


def rulebook_lines(language: str) -> list[str]:
    page, book = Page(language), rulebook_json(language)
    page.say("heading.presets")
    page.table([(p["name"], page.text(f"game.{p['game']}"), p["summary"]) for p in book["presets"]])
    for game, rules in groupby(book["rules"], lambda rule: rule["game"]):
        page.heading(f"rules-{game}")
        rows = []
        for rule in rules:
            severity = page.text(f"severity.{rule['severity']}")
            rows.append((rule["rule"], severity, cite(page, rule["cites"]), rule["summary"]))
        page.table(rows)
    page.add()
    page.say("rules.hint")
    return page.lines


def rulebook_json(language: str) -> dict[str, list[dict[str, str]]]:
    page = Page(language)
    return {
        "presets": [
            {"name": name, "game": game, "summary": page.text(f"preset.{name}")}
            for name, game in _PRESETS
        ],
        "rules": [
            {
                "rule": rule.id,
                "game": game,
                "severity": rule.severity,
                "cites": rule.cites,
                "summary": page.text(f"rule.{game}.{rule.id}.{rule.severity}"),
            }
            for game, rules in _LISTED.items()
            for rule in rules
        ],
    }
