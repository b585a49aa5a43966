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
        if os.name == "posix":  # The new name too must be on disk.
            folder = os.open(path.parent, os.O_RDONLY)
            os.fsync(folder)
            os.close(folder)


@contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise cannot("unwritable", path=str(path), cause=error.strerror or "") from None
