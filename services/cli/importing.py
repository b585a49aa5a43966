"""`cardspeak import` and `reread`: the commands that read hands into a store."""

import gc
import re
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from cardspeak.domain.phrases import say
from cardspeak.formats.presets import chosen_rules
from cardspeak.formats.report.audit import hand_lines
from cardspeak.formats.report.layout import Page
from cardspeak.formats.report.replay import describe_receipt
from cardspeak.formats.report.types import place_of, to_json
from cardspeak.services.cli import terminal
from cardspeak.services.cli.options import (
    add_jobs,
    add_json,
    add_paths,
    add_rules,
    add_store,
    default_store,
)
from cardspeak.services.cli.stores import open_store, open_to_change
from cardspeak.services.cli.terminal import ERROR, OK, show, show_outcome, warn
from cardspeak.services.store.catalogue import SHORT_ID
from cardspeak.services.store.reread import Change, RereadOutcome


def import_options(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_store(parser)
    add_rules(parser, "to pin in each new hand in place of its record's own")
    add_jobs(parser)
    add_json(parser, "the counts as JSON")


def run_import(options: Namespace) -> int:
    # Collect garbage less than once a batch, since a collection in mid-batch would free nothing.
    gc.set_threshold(400_000)
    language, rules = options.lang, chosen_rules(options.rules)
    try:
        with open_store(options, write=True) as store, terminal.ProgressBar(options.paths) as bar:
            counts = store.import_hands(
                *options.paths,
                rules=rules,
                lang=language,
                encoding=options.encoding,
                on_unreadable=lambda report: bar.show(hand_lines(report, language), sys.stderr),
                progress=bar.progress,
                jobs=options.jobs,
            )
    except KeyboardInterrupt:
        warn(say("import.interrupted"), language)
        raise
    extras = [
        name
        for name in ("faulty", "unsupported", "conflicts", "summaries")
        if getattr(counts, name)
    ]
    flag = "" if options.store == default_store() else f" --store {_quoted(store.path)}"
    phrases = [say(f"import.{key}", **asdict(counts), store=flag) for key in ("done", *extras)]
    if counts.superseded:
        phrases.append(say("reread.on-import", count=counts.superseded))
    show_outcome(options, asdict(counts), *phrases)
    if rules is not None and counts.duplicates:
        warn(say("import.rules-kept"), language)
    return ERROR if counts.unreadable else OK


def _quoted(path: str) -> str:
    """Double quotes suit the shells of Unix and Windows alike."""
    return path if re.fullmatch(r"[\w./:@-]+", path) else f'"{path}"'


def reread_options(parser: ArgumentParser) -> None:
    add_store(parser)
    parser.add_argument("--dry-run", action="store_true", help="say what would change; store none")
    add_json(parser, "one line of JSON a change, and then one with the counts")


def run_reread(options: Namespace) -> int:
    def show_change(change: Change) -> None:
        show([to_json(asdict(change))] if options.json else _change_lines(change, options.lang))

    try:
        opening = open_store if options.dry_run else open_to_change
        with opening(options) as store, terminal.hands_bar() as bar:
            counts = store.reread(
                dry_run=options.dry_run, lang=options.lang, on_change=show_change, progress=bar
            )
    except KeyboardInterrupt:
        warn(say("reread.interrupted"), options.lang)
        raise
    phrases = [say("reread.done", **asdict(counts))]
    if counts.needs_file:
        phrases.append(say("reread.needs-file", count=counts.needs_file))
    if options.dry_run:
        phrases.append(say("reread.dry-run"))
    show_outcome(options, asdict(counts) | {"dry_run": options.dry_run}, *phrases)
    return ERROR if counts.unreadable else OK


def _change_lines(change: Change, language: str) -> list[str]:
    page = Page(language)
    if change.outcome is RereadOutcome.NEEDS_FILE:  # There may be thousands, so none is listed.
        return []
    page.say(
        f"reread.{change.outcome.replace('_', '-')}",
        place=place_of(change.source, change.line),
        hand=change.hand,
        id=change.id[:SHORT_ID],
    )
    if change.cause:
        page.add(change.cause, 2)
    if change.before:
        page.say("reread.before", 2, result=describe_receipt(change.before))
    if change.after:
        page.say("reread.after", 2, result=describe_receipt(change.after))
    if change.new_id:
        page.say("reread.stored-as", 2, id=change.new_id[:SHORT_ID])
    return page.lines
