"""What the relay's benchmark and the fault script share: servers of their own, for one run."""

import os
import runpy
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
_SERVERS = runpy.run_path(str(ROOT / "deploy" / "servers.py"))


@contextmanager
def running(*, postgresql: bool = True) -> Iterator[tuple[Path, Any, Any]]:
    """A scratch folder, a Kafka broker and a PostgreSQL server."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)
        folder.chmod(0o711)
        os.environ["CARDSPEAK_KEY"] = str(folder / "signing.key")
        broker, database = _SERVERS["Kafka"](folder), _SERVERS["PostgreSQL"](folder)
        for server in (broker, database) if postgresql else (broker,):
            stack.callback(server.kill)
            server.start()
        yield folder, broker, database
