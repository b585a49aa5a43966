"""For relay.py and consume.py to import: servers of their own, for one run."""

import os
import runpy
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr
from io import StringIO
from pathlib import Path
from typing import Any

from cardspeak.services.cli.main import main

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
            # Killed, PostgreSQL would leave its shared memory behind.
            stack.callback(server.kill if server is broker else server.stop)
            server.start()
        yield folder, broker, database


def once(*arguments: str) -> None:
    """`relay` or `consume`, in this process, until it has caught up."""
    with redirect_stderr(StringIO()) as log:
        status = main([*arguments, "--once"])
    assert status == 0, log.getvalue()


def timed(work: Callable[[], None]) -> tuple[float, float]:
    """By this process's CPU time, and by the clock."""
    cpu, clock = time.process_time(), time.perf_counter()
    work()
    return time.process_time() - cpu, time.perf_counter() - clock
