"""`cardspeak replay`."""

from argparse import Namespace

from cardspeak.formats.display.replay import cautions, retell
from cardspeak.services.cli.terminal import OK, show, warn
from cardspeak.services.store.store import Store


def run(options: Namespace) -> int:
    with Store(options.store) as store:
        retelling = store.retelling(options.hand, at=options.at, rules=options.rules)
    if options.json:
        show([retelling.report(options.lang).to_json()])
        for caution in cautions(retelling, options.lang):
            warn(caution)
    else:
        show(retell(retelling, options.lang))
    return OK
