"""Writes docs/reference.md from the code. Run it after changing anything that it lists."""

import json
import os
import re
import tomllib
from argparse import SUPPRESS, Action, ArgumentParser
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields
from datetime import date
from decimal import Decimal
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin
from unittest.mock import patch

from google.rpc.code_pb2 import Code
from msgspec import structs

from cardspeak.domain.committed import facts as committed
from cardspeak.domain.games import FAMILIES
from cardspeak.domain.house import choices
from cardspeak.formats.input import limits as input_limits
from cardspeak.formats.parquet.tables import TABLES
from cardspeak.formats.parquet.tournaments import TOURNAMENT_TABLES
from cardspeak.formats.presets import NAMES
from cardspeak.formats.presets.options import to_table
from cardspeak.formats.report.rulebook import rulebook_json
from cardspeak.formats.report.thirteen import ThirteenReport
from cardspeak.formats.report.types import Report
from cardspeak.formats.wording import catalogue
from cardspeak.projections.across.tournaments import check as tournaments
from cardspeak.projections.ruling import Unchecked
from cardspeak.services.api import inferring
from cardspeak.services.cli.main import COMMANDS, parser_for
from cardspeak.services.commands import limits as service_limits
from cardspeak.services.commands.errors import Reason
from cardspeak.services.evidence import documents
from cardspeak.services.export.exporter import Exported
from cardspeak.services.investigate import bundle_format, bundles
from cardspeak.services.store import message_checks
from cardspeak.services.store.catalogue import Listing
from cardspeak.services.store.importer import Imported
from cardspeak.services.store.reread import Change, RereadOutcome

ROOT = Path(__file__).resolve().parent.parent
WORDS = catalogue("en")
OTHER_LIMITS = {  # Those that are defined beside the code that they bound.
    "Entries in a list inside a hand's fact.": message_checks.LIST_ITEMS,
    "Bytes in a seed for a committed deck.": committed.MAX_SEED_BYTES,
    "Cards in a committed deck.": committed.MAX_CARDS,
    "Committed decks in a hand, with its reshuffles.": committed.MAX_DECKS,
    "Bytes in an evidence file or a bundle.": documents.MAX_BYTES,
    "Hands in a bundle.": bundle_format.MOST_HANDS,
    "Facts in all of a bundle's hands.": bundle_format.MOST_FACTS,
    "Bundles for one rule, in one investigation.": bundles.MOST_OF_A_RULE,
    "Hands of a tournament that is checked whole, or in one call.": tournaments.MOST_HANDS,
    "Hands that `rules --infer` takes.": inferring.MOST_HANDS,
}
JSON_OF = {"hands": Listing, "import": Imported, "export": Exported, "reread": Change}
SQL_TYPES = {str: "VARCHAR", int: "BIGINT", bool: "BOOLEAN", Decimal: "DECIMAL", date: "DATE"}

TOP = """\
<!-- Written by `python docs/generate.py`. Change the code that it reads, not this page. -->
# Reference

- [Commands](#commands) and their options
- [Findings](#findings), and [what can go unchecked](#what-can-go-unchecked)
- [House options](#house-options) and presets
- [JSON keys](#json-keys) and [Parquet tables](#parquet-tables)
- [Limits](#limits), and the service's [errors](#errors)"""
COMMANDS_INTRO = """\
## Commands

`cardspeak COMMAND --help` prints a command's options, and `cardspeak --version` gives the release.
These options are shared. Every command takes `--lang`, and names the others that it takes."""
OPTIONS_INTRO = """\
## House options

`--rules` takes a preset's name or a TOML file. `cardspeak rules online > my-room.toml` writes a
file to edit. In it, `extends` names a preset and the other keys change that preset's options. A
preset, or a file with `extends`, replaces the rules of each hand of its game. A file with no
`extends` is laid over each hand's own rules, so one that sets only `rake` keeps a site's customs.
Entries of a table such as `royalties` are merged with the preset's, and 0 removes one.

The defaults are those of each game's first preset."""
FINDINGS_INTRO = """\
## Findings

These are the rules that a finding can name, as `cardspeak rules` prints them. A `violation` makes
a hand faulty. A `ruling` is an irregularity that the rules resolve, a `note` is for information,
and a `lead` is statistical evidence."""
UNCHECKED_INTRO = """\
## What can go unchecked

A report's `unchecked` lists what the record gave no way to check. A `clean` verdict says nothing
of these."""
JSON_INTRO = """\
## JSON keys

[Formats](formats.md#output) says how amounts are written, and has the keys of `investigate`."""
ERRORS_INTRO = """\
## Errors

These are the gRPC service's status codes, with the `reason` that its `ErrorInfo` gives. A malformed
request gets `INVALID_ARGUMENT`, with a reason that names what is wrong."""
TABLES_INTRO = """\
## Parquet tables

[The analyst's guide](guide-analyst.md) shows how to export and query these. `DECIMAL` is
`DECIMAL(38,8)`, in the record's own unit. `NULL` is a figure that cannot be known or does not
apply. Cards are written as `Ah Kd`, with `??` for an unknown one."""


def reference() -> str:
    sections = [commands, findings, house_options, json_keys, parquet_tables, limits, errors]
    return "\n\n".join([TOP, *(part for section in sections for part in section())]) + "\n"


def commands() -> Iterator[str]:
    # The environment can supply a flag that is otherwise required.
    plain = {name: value for name, value in os.environ.items() if "CARDSPEAK" not in name}
    with patch.dict(os.environ, plain, clear=True):
        parsers = [
            each for name in COMMANDS for each in leaves(subcommands(parser_for(name))[name])
        ]
    uses = Counter(flag_row(each) for parser in parsers for each in arguments(parser))
    # Where a flag has several meanings, only its commonest is shared.
    shared: dict[str, str] = {}
    for (flag, meaning), count in uses.most_common():
        if count > 1 and flag.startswith("`--"):
            shared.setdefault(flag, meaning)
    yield COMMANDS_INTRO
    yield table(["option", "meaning"], sorted(shared.items(), key=lambda row: row[0].strip("`")))
    for parser in parsers:
        own = [each for each in arguments(parser) if flag_row(each) not in shared.items()]
        others = [each.option_strings[0] for each in arguments(parser) if each not in own]
        also = ", ".join(f"`{flag}`" for flag in others if flag != "--lang")
        needed = [usage(each) for each in arguments(parser) if is_in_usage(each)]
        yield f"### {parser.prog.removeprefix('cardspeak ')}"
        yield f"`{' '.join([parser.prog, *needed])}`: {parser.description} Shared options: {also}."
        if own:
            yield table(["option", "meaning"], map(flag_row, own))


def subcommands(parser: ArgumentParser) -> dict[str, ArgumentParser]:
    return next((each.choices for each in parser._actions if isinstance(each.choices, dict)), {})


def leaves(parser: ArgumentParser) -> list[ArgumentParser]:
    """The command itself or, if it has verbs as `token` does, each of them."""
    return list(subcommands(parser).values()) or [parser]


def arguments(parser: ArgumentParser) -> list[Action]:
    return [each for each in parser._actions if each.dest != "help" and each.help != SUPPRESS]


def is_in_usage(argument: Action) -> bool:
    return argument.required or not argument.option_strings


def usage(argument: Action) -> str:
    """How an argument is typed. argparse's own wording of this changes between Pythons."""
    name = argument.metavar or argument.dest.upper()
    forms = {0: "", "?": f"[{name}]", "*": f"[{name}...]", "+": f"{name}..."}
    return " ".join([*argument.option_strings[:1], forms.get(argument.nargs, name)]).strip()


def flag_row(argument: Action) -> tuple[str, str]:
    spellings = [usage(argument), *argument.option_strings[1:]]
    values = ": " + ", ".join(f"`{each}`" for each in argument.choices) if argument.choices else ""
    return ", ".join(f"`{each}`" for each in spellings), (argument.help or "") + values


def findings() -> Iterator[str]:
    yield FINDINGS_INTRO
    for game, rules in groupby(rulebook_json("en")["rules"], itemgetter("game")):
        rows = [[f"`{r['rule']}`", r["severity"], r["cites"], r["summary"]] for r in rules]
        yield "### " + WORDS[f"heading.rules-{game}"].replace(". ", "\n\n", 1)
        yield table(["rule", "severity", "cites", "when"], rows)
    yield UNCHECKED_INTRO
    rows = [[f"`{each}`", WORDS[f"unchecked.{each}"]] for each in Unchecked]
    yield table(["value", "not checked"], rows)


def house_options() -> Iterator[str]:
    yield OPTIONS_INTRO
    for family in FAMILIES:
        if rules := family.rules:
            yield f"### Options of {WORDS[f'game.{family.name}']}"
            yield table(["option", "default", "or", "meaning"], option_rows(family.name, rules))
            yield table(["preset", "is", "sets"], map(preset_row, NAMES[rules]))


def option_rows(game: str, rules: type[Any]) -> Iterator[list[str]]:
    defaults, words, notes = to_table(rules()), choices(rules), comments(rules)
    for name in (option.name for option in fields(rules)):
        default = defaults.get(name)
        others = [f"`{json.dumps(each)}`" for each in words.get(name, ()) if each != default]
        meaning = f"{WORDS[f'option.{game}.{name}']} {notes.get(name, '')}".strip()
        yield [f"`{name}`", default_cell(default), ", ".join(others) or " ", meaning]


def default_cell(value: object) -> str:
    if isinstance(value, dict):
        return "the usual table" if value else "none"
    return "unset" if value is None else f"`{json.dumps(value)}`"


def preset_row(name: str) -> list[str]:
    file = ROOT / "formats" / "presets" / f"{name}.toml"
    settings = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
    sets = [
        f"`{key}`" if isinstance(value, dict) else f"`{key} = {json.dumps(value)}`"
        for key, value in settings.items()
    ]
    return [f"`{name}`", WORDS[f"preset.{name}"], ", ".join(sets) or "the defaults"]


def json_keys() -> Iterator[str]:
    yield JSON_INTRO
    yield "### The audit's JSON"
    yield "`audit --json` and `replay --json` print a line for each hand."
    yield keys_table(Report, but="thirteen")
    yield "A 十三支 hand adds these."
    yield keys_table(ThirteenReport, but="terms")
    for command, output in JSON_OF.items():
        yield f"### The JSON of {command}"
        yield keys_table(output)
    outcomes = comments(RereadOutcome)
    yield table(["outcome", "means"], ([f"`{e}`", outcomes[e.name]] for e in RereadOutcome))


def keys_table(output: type[Any], but: str = "") -> str:
    notes = comments(output)
    keys = [key for key in output.__annotations__ if key != but]
    described = table(["key", "holds"], ([f"`{key}`", notes[key]] for key in keys if notes[key]))
    others = ", ".join(f"`{key}`" for key in keys if not notes[key])
    return f"{described}\n\nIt also has {others}." if others else described


def limits() -> Iterator[str]:
    yield "## Limits"
    yield "These are the limits on files and on requests to the service."
    sizes, quotas = [], []
    for module in (input_limits, service_limits):
        for name, meaning in noted(source_of(module.__name__), indent="").items():
            if not meaning:
                continue
            value = getattr(module, name)
            if isinstance(value, service_limits.Quota):
                quotas.append([meaning, f"{value.role:,}", f"{value.token:,}", f"{value.player:,}"])
            else:
                is_size = name.endswith(("_BYTES", "_ALLOWANCE"))
                sizes.append([meaning, f"{value >> 20:,} MiB" if is_size else f"{value:,}"])
    sizes += [[meaning, f"{value:,}"] for meaning, value in OTHER_LIMITS.items()]
    yield table(["limit", "most"], sizes)
    yield "Each role at each site has its own share of a server, so players cannot crowd out staff."
    yield table(["at once", "one role at one site", "one token", "one player"], quotas)


def errors() -> Iterator[str]:
    yield ERRORS_INTRO
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    for reason in Reason:
        reasons[Code.Name(reason.code)].append(f"`{reason.name}`")
    rows = ([f"`{code}`", ", ".join(names)] for code, names in reasons.items())
    yield table(["code", "reasons"], rows)


def parquet_tables() -> Iterator[str]:
    yield TABLES_INTRO
    for name, row in [*reversed(TABLES.items()), *reversed(TOURNAMENT_TABLES.items())]:
        notes = comments(row.__base__) | comments(row)
        columns = [
            [f"`{column.name}`", sql_type(column.type), notes.get(column.name, "")]
            for column in structs.fields(row)
        ]
        yield f"### The {name} table"
        yield row.__doc__
        yield table(["column", "type", "holds"], columns)


def sql_type(annotation: Any) -> str:
    if get_origin(annotation) is UnionType:
        return sql_type(get_args(annotation)[0])
    if get_origin(annotation) is list:
        return sql_type(get_args(annotation)[0]) + "[]"
    return SQL_TYPES[annotation]


def comments(owner: type[Any]) -> dict[str, str]:
    """The `#:` comment of each of a class's fields."""
    body = source_of(owner.__module__).split(f"\nclass {owner.__name__}")[1].split("\n\n\n")[0]
    return noted(body, indent="    ")


def noted(code: str, indent: str) -> dict[str, str]:
    """Each name's `#:` comment, which stands above it or at the end of its line."""
    return {
        found[1]: " ".join(re.findall(r"#: (.*)", found[0]))
        for found in re.finditer(rf"(?m)^(?:{indent}#: .*\n)*{indent}(\w+)(?::|,| =) .*", code)
    }


def source_of(module: str) -> str:
    """The checkout's file is read, since a compiled module has no source."""
    return ROOT.joinpath(*module.split(".")[1:]).with_suffix(".py").read_text("utf-8")


def table(heading: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [heading, *rows]]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


if __name__ == "__main__":
    (ROOT / "docs" / "reference.md").write_text(reference(), "utf-8", newline="\n")
