"""What the commands that sign share."""

import os
import sys
from argparse import Namespace
from pathlib import Path

from cardspeak.formats.wording import word
from cardspeak.services.cli.terminal import warn
from cardspeak.services.evidence.errors import cannot
from cardspeak.services.store.store import Store


def opened(options: Namespace, *, write: bool = False) -> Store:
    store = Store(options.store, write=write)
    store.notary.warn = lambda says: warn(word(says, options.lang))
    return store


def save(document: str, options: Namespace) -> None:
    """For its owner alone, as it may hold cards. A slip of `--out` must not cost a store or key."""
    if options.out == "-":
        sys.stdout.write(document)
        return
    path, data = Path(options.out), document.encode()
    try:
        if path.is_file():
            heading = data[: data.index(b",")]  # Its format.
            with path.open("rb") as old:
                if old.read(len(heading)) not in (b"", heading):
                    raise cannot("other-file", path=options.out)
            path.chmod(0o600)
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
    except OSError as error:
        raise cannot("unwritable", path=options.out, cause=error.strerror or "") from None
