"""`cardspeak backup`."""

from argparse import ArgumentParser, Namespace

from cardspeak.domain.phrases import say
from cardspeak.formats.display.layout import inert
from cardspeak.formats.wording import word
from cardspeak.services.cli.options import add_store
from cardspeak.services.cli.terminal import OK, hands_bar, show
from cardspeak.services.store.store import Store


def add_options(parser: ArgumentParser) -> None:
    add_store(parser)
    parser.add_argument("--out", required=True, metavar="FILE", help="the copy, a new SQLite file")


def run(options: Namespace) -> int:
    with Store(options.store) as store, hands_bar() as bar:
        store.back_up(options.out, bar)
    says = say("evidence.backed-up", path=options.out, key=str(store.notary.key_path))
    show([inert(word(says, options.lang))])
    return OK
