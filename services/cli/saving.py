"""A document to `--out`. It may hold cards, so the file is for its owner alone."""

import sys
from pathlib import Path

from cardspeak.services.evidence.errors import cannot
from cardspeak.services.private_files import drafted, writing_to


def save(document: str, out: str) -> None:
    """A slip of `--out` must not cost a store or a key, nor a full disk the last copy."""
    if out == "-":
        sys.stdout.write(document)
        return
    path, data = Path(out), document.encode()
    with writing_to(out):
        if path.is_file():
            heading = data[: data.index(b",")]  # Its format.
            with path.open("rb") as old:
                if old.read(len(heading)) not in (b"", heading):
                    raise cannot("other-file", path=out)
        elif path.exists():  # A pipe or a device.
            path.write_bytes(data)
            return
        with drafted(path.resolve(), data) as draft:
            draft.replace(path.resolve())
