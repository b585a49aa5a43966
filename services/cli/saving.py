"""Writes a document to `--out`. It may hold cards, so only the file's owner can read it."""

import errno
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from cardspeak.services.evidence.errors import evidence_error
from cardspeak.services.runtime.private_files import temporary_beside, writing_to


def save(document: str, out: str) -> None:
    with saving(out, document) as file:
        file.write(document)


@contextmanager
def saving(out: str, start: str) -> Iterator[TextIO]:
    """Opens a stream for a document that begins with `start`. A file appears whole or not at all.

    Only a file of the same format is replaced, so that a typo cannot overwrite a store or key.
    """
    if out == "-":
        yield sys.stdout
        return
    path = Path(out)
    with writing_to(out):
        if path.is_file():
            _refuse_other_format(out, start)
        elif path.exists():  # A pipe or a device.
            with path.open("w", encoding="utf-8", newline="") as file:
                yield file
            return
        with temporary_beside(path.resolve(), b"") as draft:
            with draft.open("w", encoding="utf-8", newline="") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path.resolve())


def check_savable(out: str | None, start: str) -> None:
    """Raises what `saving` would, so that a long job fails before its work and not after it."""
    if out is None or out == "-":
        return
    path = Path(out)
    with writing_to(out):
        if path.is_file():
            _refuse_other_format(out, start)
        elif path.is_dir():
            raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
        elif path.exists():
            return
        tempfile.TemporaryFile(dir=path.resolve().parent).close()


def _refuse_other_format(out: str, start: str) -> None:
    heading = start.partition(",")[0].encode()  # The text up to the first comma tells the format.
    with Path(out).open("rb") as old:
        if old.read(len(heading)) not in (b"", heading):
            raise evidence_error("other-file", path=out)
