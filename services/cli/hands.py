"""`cardspeak hands` and `replay`: the commands that show stored hands."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from cardspeak.domain.phrases import say
from cardspeak.formats.input.detect import Decoding, read_paths
from cardspeak.formats.input.records import CardspeakError, Unreadable
from cardspeak.formats.presets import chosen_rules
from cardspeak.formats.report.audit import hand_lines
from cardspeak.formats.report.build import report_unreadable
from cardspeak.formats.report.game_names import game_name
from cardspeak.formats.report.layout import Page
from cardspeak.formats.report.replay import Replay, cautions, replay_lines
from cardspeak.formats.report.types import to_json
from cardspeak.formats.schedule import chosen_schedule
from cardspeak.services.cli.options import (
    add_abandon_after,
    add_encoding,
    add_filters,
    add_json,
    add_rules,
    add_schedule,
    add_store,
    count,
    filters,
)
from cardspeak.services.cli.stores import open_store, warn_if_no_match
from cardspeak.services.cli.terminal import ERROR, OK, show, warn
from cardspeak.services.store.catalogue import PAGE, SHORT_ID, Listing

_COLUMNS = ("id", "hand", "date", "table", "game", "verdict", "rules", "players")


def hands_options(parser: ArgumentParser) -> None:
    add_store(parser)
    add_filters(parser)
    parser.add_argument("--verdict", help="clean, faulty, undetermined or unsupported")
    parser.add_argument("--rule", help="only hands with a finding under this rule")
    parser.add_argument("--abandoned", action="store_true", help="only hands that were left open")
    add_abandon_after(parser)
    parser.add_argument("--limit", type=count, metavar="N", help="at most N hands")
    add_json(parser, "one line of JSON a hand")


def run_hands(options: Namespace) -> None:
    wanted = filters(options) | {"verdict": options.verdict, "rule": options.rule}
    with open_store(options) as store:
        warn_if_no_match(store, wanted, options.lang)
        idle = options.abandon_after if options.abandoned else None
        listings = islice(store.hands(**wanted, abandoned_after=idle), options.limit)
        if options.json:
            show(to_json(asdict(listing)) for listing in listings)
            return
        listed = repeats = 0
        while batch := list(islice(listings, PAGE)):
            page = Page(options.lang)
            header = [page.text(f"column.{name}") for name in _COLUMNS]
            page.table([header, *(_row(page, listing) for listing in batch)], indent=0)
            show(page.lines)
            listed += len(batch)
            repeats += sum(listing.version_of is not None for listing in batch)
    key = "hands.records" if repeats else "hands.count"
    show([Page(options.lang).text(key, count=listed, again=repeats)])


def _row(page: Page, listing: Listing) -> list[str]:
    rules = [*listing.rules, *(["conflict"] if listing.conflict else [])]
    return [
        listing.id[:SHORT_ID],
        f"{listing.hand} = {first[:SHORT_ID]}" if (first := listing.version_of) else listing.hand,
        f"{listing.date} {listing.time}".strip(),
        listing.table,
        page.word(game_name(listing.game)),
        page.text("page.live" if listing.live else f"verdict.{listing.verdict}"),
        " ".join(rules),
        page.word([*listing.players]),
    ]


def replay_options(parser: ArgumentParser) -> None:
    purpose = "a stored hand's id or its own number, or a file of hands; - is standard input"
    parser.add_argument("hand", metavar="HAND", help=purpose)
    add_encoding(parser)
    add_store(parser)
    add_rules(parser, "to compare with the pinned ones")
    add_schedule(parser)
    parser.add_argument("--at", type=int, metavar="N", help="stop after event N; the first is 0")
    add_json(parser, "the audit's line for it")


def run_replay(options: Namespace) -> int:
    # A file that happens to be named like a hand's number does not hide that stored hand.
    path = Path(options.hand)
    if options.hand == "-" or (path.is_file() and not options.hand.isdecimal()):
        return _replay_file(options)
    try:
        with open_store(options) as store:
            replay = store.load_replay(
                options.hand, at=options.at, rules=options.rules, schedule=options.schedule
            )
    except CardspeakError as error:
        if _is_a_path(path) and error.says.key in ("store.missing", "store.no-such-hand"):
            return _replay_file(options)
        raise
    _show_replay(replay, options)
    return OK


def _is_a_path(name: Path) -> bool:
    """Whether a name that no stored hand has was meant as a folder's, or a missing file's."""
    return name.suffix[1:].isalpha() or len(name.parts) > 1 or name.is_dir()


def _replay_file(options: Namespace) -> int:
    """Replays each hand of a file, under the rules that `audit` would judge it by."""
    rules, schedule, status = chosen_rules(options.rules), chosen_schedule(options.schedule), OK
    decoding = Decoding(options.encoding, lambda says: warn(says, options.lang))
    for n, record in enumerate(read_paths([options.hand], decoding=decoding)):
        show([""] if n and not options.json else [])
        if isinstance(record, Unreadable):
            report, status = report_unreadable(record, options.lang), ERROR
            show([report.to_json()] if options.json else hand_lines(report, options.lang))
            continue
        facts, last = record.facts_under(rules), len(record.facts) - 1
        at = last if options.at is None else options.at
        if not 0 <= at <= last:
            raise CardspeakError(say("store.no-such-event", event=at, last=last))
        place = record.source, record.hand, record.line, record.lines()
        replay = Replay("", *place, facts[: at + 1], None, whole=at == last, schedule=schedule)
        _show_replay(replay, options)
    return status


def _show_replay(replay: Replay, options: Namespace) -> None:
    if options.json:
        show([replay.report(options.lang).to_json()])
        for caution in cautions(replay, options.lang):
            warn(caution, options.lang)
    else:
        show(replay_lines(replay, options.lang))
