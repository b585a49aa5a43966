"""`cardspeak evidence`."""

from argparse import ArgumentParser, Namespace

from cardspeak.services.cli.options import add_hand, add_out, add_store
from cardspeak.services.cli.saving import save
from cardspeak.services.cli.stores import opened
from cardspeak.services.cli.terminal import OK


def add_options(parser: ArgumentParser) -> None:
    add_hand(parser)
    add_store(parser)
    add_out(parser)
    option = parser.add_mutually_exclusive_group().add_argument
    option("--player", metavar="NAME", help="for this player: their own cards too")
    option(
        "--reader",
        default="public",
        metavar="WHO",
        help="public (the default), or auditor: all cards",
    )


def run(options: Namespace) -> int:
    with opened(options) as store:
        save(
            store.evidence(options.hand, reader=options.reader, player=options.player), options.out
        )
    return OK
