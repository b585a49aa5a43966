"""Small files that are for their owner alone, and appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cardspeak.services.evidence.errors import cannot


@contextmanager
def drafted(path: Path, data: bytes) -> Iterator[Path]:
    """On disk beside `path`, for the caller to put in its place."""
    with writing_to(path):
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            yield Path(name)
        finally:
            Path(name).unlink(missing_ok=True)
        sync_folder(path.parent)


def sync_folder(path: Path) -> None:
    """A new name is on disk only once its folder is."""
    if os.name == "posix":  # Elsewhere a folder cannot be opened.
        folder = os.open(path, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot("unwritable", path=str(path), cause=error.strerror or "") from None
