"""`cardspeak rebuild`."""

from argparse import ArgumentParser, Namespace

from cardspeak.domain.phrases import say
from cardspeak.formats.report import to_json
from cardspeak.formats.wording import word
from cardspeak.services.cli.options import add_json, add_store
from cardspeak.services.cli.terminal import OK, show
from cardspeak.services.store.store import Store


def add_options(parser: ArgumentParser) -> None:
    add_store(parser)
    add_json(parser, "the counts as JSON")


def run(options: Namespace) -> int:
    with Store(options.store) as store:
        found = store.rebuild()
    counts = {"hands": found.hands, "events": found.events}
    show(
        [to_json(counts) if options.json else word(say("evidence.rebuilt", **counts), options.lang)]
    )
    return OK
