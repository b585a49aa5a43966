"""`cardspeak hands`."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from itertools import islice

from cardspeak.formats.display.layout import Page
from cardspeak.formats.report import to_json
from cardspeak.services.cli.options import add_filters, add_json, add_store, count
from cardspeak.services.cli.terminal import OK, show
from cardspeak.services.store.catalogue import PAGE, SHORT_ID, Listing
from cardspeak.services.store.store import Store

_FILTERS = ("player", "table", "date", "since", "until", "verdict", "rule")
_COLUMNS = ("id", "hand", "date", "table", "game", "verdict", "rules", "players")


def add_options(parser: ArgumentParser) -> None:
    add_store(parser)
    add_filters(parser)
    parser.add_argument("--verdict", help="clean, faulty, undetermined or unsupported")
    parser.add_argument("--rule", help="only hands with a finding under this rule")
    parser.add_argument("--limit", type=count, metavar="N", help="at most N hands")
    add_json(parser, "one line of JSON a hand")


def run(options: Namespace) -> int:
    wanted = {name: getattr(options, name) for name in _FILTERS}
    with Store(options.store) as store:
        listings = islice(store.hands(**wanted), options.limit)
        if options.json:
            show(to_json(asdict(listing)) for listing in listings)
            return OK
        listed = 0
        while batch := list(islice(listings, PAGE)):
            page = Page(options.lang)
            header = [page.text(f"column.{name}") for name in _COLUMNS]
            page.table([header, *(_row(page, listing) for listing in batch)], indent=0)
            show(page.lines)
            listed += len(batch)
    show([Page(options.lang).text("hands.count", count=listed)])
    return OK


def _row(page: Page, listing: Listing) -> list[str]:
    rules = [*listing.rules, *(["conflict"] if listing.conflict else [])]
    return [
        listing.id[:SHORT_ID],
        listing.hand,
        f"{listing.date} {listing.time}".strip(),
        listing.table,
        "十三支" if listing.game == "thirteen" else listing.game,
        page.text(f"verdict.{listing.verdict}"),
        " ".join(rules),
        page.word([*listing.players]),
    ]
