"""`cardspeak checkpoint`."""

from argparse import ArgumentParser, Namespace

from cardspeak.services.cli.options import add_out, add_store
from cardspeak.services.cli.saving import save
from cardspeak.services.cli.stores import opened
from cardspeak.services.cli.terminal import OK


def add_options(parser: ArgumentParser) -> None:
    add_store(parser)
    add_out(parser)


def run(options: Namespace) -> int:
    with opened(options) as store:
        save(store.checkpoint(), options.out)
    return OK
