"""The store that a command names."""

from argparse import Namespace

from cardspeak.formats.wording import word
from cardspeak.services.cli.terminal import warn
from cardspeak.services.store.store import Store


def opened(options: Namespace, *, write: bool = False) -> Store:
    return Store(options.store, write=write, warn=lambda says: warn(word(says, options.lang)))
