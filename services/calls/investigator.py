"""The service's investigations. Each runs in a worker process with a limit on its memory, so that
it can neither hold up a live hand nor take the server down."""

import asyncio
import os
import sys
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, NamedTuple

from cardspeak.domain.phrases import say
from cardspeak.domain.schedule import Schedule
from cardspeak.formats.input.limits import MIB
from cardspeak.formats.input.records import CardspeakError, batches, quote
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.commands import permissions
from cardspeak.services.commands.errors import Reason, as_rejection, rejected
from cardspeak.services.evidence.signer import Signer
from cardspeak.services.runtime.spill import SpillFile, spill_folder
from cardspeak.services.runtime.workers import BackgroundWorker
from cardspeak.services.store.catalogue import Filter
from cardspeak.v1 import investigation_pb2
from cardspeak.v1.service_pb2 import InvestigateResponse

if TYPE_CHECKING:
    from cardspeak.services.investigate.result import Investigation

PROGRESS_SECONDS = 0.5
# A result is sent in parts, so that no message comes near the 4 MB that a client takes by default.
PART_FINDINGS, PART_CHARS = 50, 500_000
MEMORY_SETTING = "CARDSPEAK_INVESTIGATION_MIB"
# A container's limit, under version 2 and version 1 of Linux's control groups.
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class Job(NamedTuple):
    wanted: Filter
    language: str
    html: bool


def job_for(reader: Reader, wanted: Filter, language: str, *, html: bool) -> Job:
    permissions.check_role(reader, [Role.AUDITOR])
    return Job(permissions.narrowed(reader, wanted), language, html)


class Investigator:
    """One investigation runs at a time, for gRPC and the page together, and the rest wait."""

    def __init__(self, store: str, schedule: Schedule | None) -> None:
        self._store, self._schedule, self._memory_bytes = store, schedule, _memory_limit()
        self._thread = ThreadPoolExecutor(1, "investigate")

    async def responses(self, job: Job) -> AsyncGenerator[bytes]:
        """Yields serialised `InvestigateResponse`s. Closing the generator ends the worker.

        The result waits on disk, so a client that has stopped reading holds up no other job.
        """
        loop, cancelled = asyncio.get_running_loop(), Event()
        queue: asyncio.Queue[bytes | None] = asyncio.Queue()

        def on_progress(response: bytes) -> None:
            loop.call_soon_threadsafe(queue.put_nowait, response)

        running = loop.run_in_executor(self._thread, self._run, job, on_progress, cancelled)
        running.add_done_callback(lambda _: queue.put_nowait(None))
        try:
            while (response := await queue.get()) is not None:
                yield response
            parts = iter(running.result())
            while (part := await asyncio.to_thread(lambda: next(parts, None))) is not None:
                yield part
        finally:
            running.cancel()
            cancelled.set()

    def _run(self, job: Job, on_progress: Callable[[bytes], object], cancelled: Event) -> SpillFile:
        main = partial(_worker_main, self._store, self._schedule, job)
        with closing(BackgroundWorker(main, cancelled, self._memory_bytes)) as worker:
            try:
                for response in iter(worker.receive, None):
                    on_progress(response)
                result = SpillFile(spill_folder())
                for part in iter(worker.receive, None):
                    result.append(part)
                return result
            except MemoryError:
                mib = self._memory_bytes // MIB
                raise rejected(Reason.TOO_MUCH_MEMORY, limit=mib, setting=MEMORY_SETTING) from None
            except CardspeakError as error:
                raise as_rejection(error) from error


def _memory_limit() -> int:
    """Returns the limit in bytes, or 0 for none. The default is half of the usable memory."""
    if sys.platform != "linux":
        return 0
    if given := os.environ.get(MEMORY_SETTING, "").strip():
        if not (given.isascii() and given.isdigit() and len(given) < 10 and int(given)):
            raise CardspeakError(say("serve.memory", setting=MEMORY_SETTING, value=quote(given)))
        return int(given) * MIB
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for name in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # Where there is no limit, the file says "max".
            sizes.append(int(Path(name).read_text("ascii")))
    return min(sizes) // 2


def _worker_main(store: str, schedule: Schedule | None, job: Job, pipe: Connection) -> None:
    """Sends progress, and then the result in parts. None follows the last of each."""
    # Imported here, so that the server itself never loads numpy or jinja2.
    from cardspeak.services.investigate.inputs import Inputs, opened
    from cardspeak.services.investigate.report import html_report, seal
    from cardspeak.services.investigate.run import investigate

    latest, due = InvestigateResponse(), 0.0

    def progress(read: int, total: int) -> None:
        nonlocal due
        latest.read, latest.total = read, total
        if time.monotonic() >= due:
            due = time.monotonic() + PROGRESS_SECONDS
            pipe.send(latest.SerializeToString())

    result = investigate(Inputs(stores=[store], schedule=schedule), job.wanted, progress)
    html: Iterable[str] = ()
    if job.html:
        with opened([store]) as (history,):
            html = html_report(result, [seal(Signer(history))], job.language)
    pipe.send(None)
    for part in _parts(result, html, job.language):
        part.MergeFrom(latest)
        pipe.send(part.SerializeToString())
    pipe.send(None)


def _parts(
    result: "Investigation", html: Iterable[str], language: str
) -> Iterator[InvestigateResponse]:
    for some in batches(result.findings(language, gaps=True), lambda _: 1, PART_FINDINGS):
        yield InvestigateResponse(findings=map(_finding, some))
    checks = result.coverage(language)
    yield InvestigateResponse(checks=[investigation_pb2.CheckCoverage(**each) for each in checks])
    for name, pieces in (("json", result.json_pieces(language)), ("html", html)):
        for texts in batches(pieces, len, PART_CHARS):
            part: dict[str, Any] = {name: "".join(texts)}
            yield InvestigateResponse(**part)


def _finding(line: dict[str, Any]) -> investigation_pb2.CrossFinding:
    finding = investigation_pb2.CrossFinding(
        **{name: line[name] for name in ("rule", "severity", "player", "site", "message")}
    )
    if line.get("amount") is not None:
        finding.amount = f"{line['amount']:f}"
    for hand in line["hands"]:
        finding.hands.add(hand_id=hand["id"], hand=hand["number"], table=hand["table"])
    if line["severity"] == "lead":
        figures = investigation_pb2.LeadFigures
        values = {name: line[name] for name in figures.DESCRIPTOR.fields_by_name}
        values["amount"] = None if line["amount"] is None else f"{line['amount']:f}"
        finding.figures.CopyFrom(figures(**values))
    return finding
