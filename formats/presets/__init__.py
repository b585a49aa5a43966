"""Loads house rules: the presets beside this file, and tables or files that extend them."""

import os
import unicodedata
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import TypeVar

from cardspeak.domain.games import HouseRules
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.formats.input import toml
from cardspeak.formats.input.records import bad, nearest, quote
from cardspeak.formats.input.settings_files import load_file
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.input.toml_fields import as_table, as_word, lower_keys, plain_word
from cardspeak.formats.presets.options import (
    ChosenRules,
    RuleChanges,
    accepts,
    changes,
    with_options,
)

Rules = TypeVar("Rules", PokerRules, ThirteenRules, OpenFaceRules)

# Each family's presets. The first is the defaults of its rules class, and the others are files.
NAMES: dict[type[HouseRules], tuple[str, ...]] = {
    PokerRules: (
        "live",
        "online",
        "pokerstars",
        "pokerstars-early",
        "ggpoker",
        "winamax",
        "888poker",
        "partypoker",
        "wpn",
        "wpn-jackpot",
        "ipoker",
        "pokernow",
        "coinpoker",
        "ignition",
        "converted",
    ),
    ThirteenRules: ("basic", "two-four", "banker", "taiwan", "jokers", "fujian", "mau-binh"),
    OpenFaceRules: (
        "open-face",
        "pineapple",
        "pineapple-progressive",
        "pineapple-ultimate",
        "pineapple-jokers",
        "pineapple-2-7",
    ),
}
GAME_OF = {name: game for game, names in NAMES.items() for name in names}


@cache
def preset(name: str) -> HouseRules:
    game = GAME_OF[name]
    if name == NAMES[game][0]:
        return game()
    from importlib.resources import files

    return _from_table(toml.parse((files(__name__) / f"{name}.toml").read_text("utf-8")), game)


def rules_of_record(value: object, game: type[Rules]) -> Rules:
    """Load a hand's `_rules`, which is absent, a preset's name or a table, but never a path."""
    if value is None:
        rules = preset(NAMES[game][0])
    elif isinstance(value, str):
        rules = preset(as_word(value, "_rules", NAMES[game]))
    else:
        rules = _from_table(as_table(value, "_rules"), game)
    assert isinstance(rules, game)
    return rules


def named_in(value: object, game: type[HouseRules]) -> str | None:
    """The preset that a hand's `_rules` names or extends, if it is one of that game's."""
    name = lower_keys(value).get("extends") if isinstance(value, dict) else value
    word = plain_word(name)
    return word if word in NAMES[game] else None


def rules_in_file(value: object, game: type[Rules]) -> Rules | None:
    """Like `rules_of_record`, but None if `_rules` is absent or is another tool's text.

    "WSOP 2023" is such text. A near miss of a preset's name is still an error.
    """
    if value is None or (isinstance(value, str) and not _may_mean_a_preset(value)):
        return None
    return rules_of_record(value, game)


def _may_mean_a_preset(text: str) -> bool:
    if text in GAME_OF:
        return True
    from difflib import get_close_matches

    word = unicodedata.normalize("NFKC", quote(text)).strip().lower()
    # Poker has a Pineapple too, so an open-face preset's name is no hint of one.
    names = [name for name, game in GAME_OF.items() if game is not OpenFaceRules]
    is_part = len(word) > 2 and any(word in name for name in names)
    return is_part or word.endswith(".toml") or any(get_close_matches(word, names, cutoff=0.7))


def chosen_rules(rules: ChosenRules | str | os.PathLike[str] | None) -> ChosenRules | None:
    """The rules that a caller asks for, loaded if they are a preset's name or a file's path."""
    return load_rules(os.fspath(rules)) if isinstance(rules, str | os.PathLike) else rules


def load_rules(name_or_file: str) -> ChosenRules:
    """Load a preset or a rules file. A file with no `extends` overrides each hand's own rules."""
    if name_or_file.lower() in GAME_OF:
        return preset(name_or_file.lower())
    if not (Path(name_or_file).suffix or os.path.lexists(name_or_file)):
        raise bad("no-such-rules", name=quote(name_or_file), nearest=nearest(name_or_file, GAME_OF))
    return load_file(name_or_file, _read_rules)


def _read_rules(text: str) -> ChosenRules:
    table = lower_keys(toml.parse(text))
    for row in ("rake", "fee", "tournament"):
        if isinstance(table.get(row), list):
            raise bad("schedule.as-rules", row)
    game = _game_of(table)
    rules = _from_table(table, game)  # A wrong option is an error now, not at the first hand.
    return rules if "extends" in table else RuleChanges(game, table)


def nearest_preset(
    rules: HouseRules, site: str = "", idle: frozenset[str] = frozenset()
) -> tuple[str, Fields]:
    """The preset that these rules differ least from, and the options that differ.

    Two sites' presets may be equal, so a tie goes to the preset named for `site`. An `idle`
    option that has its default is no difference, as the rules may be older than the option.
    """
    unset = {name for name in idle if getattr(rules, name) == getattr(type(rules)(), name)}
    by_name = {
        name: {
            option: value
            for option, value in changes(preset(name), rules).items()
            if option not in unset
        }
        for name in NAMES[type(rules)]
    }
    return min(by_name.items(), key=lambda entry: (len(entry[1]), entry[0] not in site.lower()))


def _from_table(table: Fields, game: type[HouseRules]) -> HouseRules:
    options = dict(lower_keys(table))
    base = as_word(options.pop("extends", NAMES[game][0]), "extends", NAMES[game])
    return with_options(preset(base), options)


def _game_of(table: Fields) -> type[HouseRules]:
    """The game that a rules file is for, going by the preset it extends or else by its options."""
    if "extends" in table:
        return GAME_OF[as_word(table["extends"], "extends", GAME_OF)]
    known = {game: [option.name for option in fields(game)] for game in NAMES}
    options = [name for names in known.values() for name in names]
    meant = {key if key in options else nearest(key, options) for key in table}

    def fit(game: type[HouseRules]) -> tuple[int, bool]:
        """Score a game by its options in the table. Among shared ones, the values decide."""
        return len(meant.intersection(known[game])), accepts(game, table)

    return max(known, key=fit)
