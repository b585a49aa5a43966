"""`cardspeak evidence`."""

from argparse import Namespace

from cardspeak.services.cli.proofs import opened, save
from cardspeak.services.cli.terminal import OK


def run(options: Namespace) -> int:
    with opened(options) as store:
        save(store.evidence(options.hand, reader=options.reader, player=options.player), options)
    return OK
