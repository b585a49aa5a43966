"""The thread pools that serve calls. Each kind of work has its own pool, and staff do not share one
with players and analysts, so none can starve another. A stream that waits holds no thread."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from cardspeak.domain.schedule import Schedule
from cardspeak.services.access.identity import Reader
from cardspeak.services.calls.command_queue import CommandQueue
from cardspeak.services.calls.investigator import Investigator
from cardspeak.services.calls.quotas import PerCallerSemaphores
from cardspeak.services.calls.search_worker import SearchWorker
from cardspeak.services.calls.telemetry import Telemetry
from cardspeak.services.commands.writer import CommandWriter
from cardspeak.services.store.address import shown
from cardspeak.services.store.errors import plain_errors

Result = TypeVar("Result")

POLL_SECONDS = 0.25  # How often a subscription looks for events that another process stored.
# Threads share one interpreter lock. While commands are coming, a throttled pool sleeps this many
# times as long as it works, which leaves it a fifth of the time however many callers it has.
THROTTLE = 4


class _Pool:
    def __init__(self, name: str, threads: int = 1, *, throttled: bool = False) -> None:
        self.executor, self.throttled = ThreadPoolExecutor(threads, name), throttled
        self.per_caller = PerCallerSemaphores(threads)


class _Pools(NamedTuple):
    staff: _Pool
    public: _Pool  # For players and analysts.


class Executors:
    def __init__(
        self,
        writer: CommandWriter,
        store: str,
        telemetry: Telemetry,
        schedule: Schedule | None = None,
    ) -> None:
        """`store` is as `--store` gave it, since child processes open it too."""
        self._store = shown(store)
        self.investigator, self.search_worker = Investigator(store, schedule), SearchWorker(store)
        self._writing, self._authenticating = _Pool("write"), _Pool("authenticate", 2)
        self._reading = _Pools(_Pool("read", 2), _Pool("public-read", throttled=True))
        self._computing = _Pools(_Pool("compute"), _Pool("public-compute", throttled=True))
        self._following = _Pools(
            _Pool("follow", throttled=True), _Pool("public-follow", throttled=True)
        )
        self.commands = CommandQueue(writer, self.write, telemetry)
        self._next_write, self._closing = asyncio.Event(), threading.Event()

    async def write(self, job: Callable[..., Result], *args: Any) -> Result:
        result = await self._run(self._writing, job, *args)
        self.wake_subscribers()
        return result

    async def authenticate(self, job: Callable[..., Result], *args: Any) -> Result:
        return await self._run(self._authenticating, job, *args)

    async def read(self, job: Callable[..., Result], *args: Any) -> Result:
        """Runs a read that the server makes for itself."""
        return await self._run(self._reading.staff, job, *args)

    async def read_for(self, reader: Reader, job: Callable[..., Result], *args: Any) -> Result:
        return await self._run_for(reader, self._reading, job, *args)

    async def follow_for(self, reader: Reader, job: Callable[..., Result], *args: Any) -> Result:
        """Runs a job that reads a subscription's next page."""
        return await self._run_for(reader, self._following, job, *args)

    async def compute_for(self, reader: Reader, job: Callable[..., Result], *args: Any) -> Result:
        """Runs slow work, such as auditing a file, on a pool where it delays no query."""
        return await self._run_for(reader, self._computing, job, *args)

    def next_write(self) -> asyncio.Event:
        """Returns the event that the next write sets. Take it before reading, to miss no write."""
        return self._next_write

    async def wait_for(self, write: asyncio.Event) -> None:
        # Before Python 3.12, asyncio.wait_for loses a cancellation that comes with the event.
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await write.wait()

    def wake_subscribers(self) -> None:
        self._next_write.set()
        self._next_write = asyncio.Event()

    async def close(self) -> None:
        self._closing.set()
        await self.search_worker.close()
        await self.commands.close()
        readers = [*self._computing, *self._following, *self._reading]
        for pool in (self._authenticating, *readers, self._writing):
            await asyncio.to_thread(pool.executor.shutdown, cancel_futures=True)

    async def _run_for(
        self, reader: Reader, pools: _Pools, job: Callable[..., Result], *args: Any
    ) -> Result:
        pool = pools.staff if reader.is_staff else pools.public
        async with pool.per_caller.of(reader):
            return await self._run(pool, job, *args)

    async def _run(self, pool: _Pool, job: Callable[..., Result], *args: Any) -> Result:
        def run() -> Result:
            began = time.thread_time()
            try:
                with plain_errors(self._store):
                    return job(*args)
            finally:
                if pool.throttled and time.monotonic() < self.commands.last_batch_at + 1:
                    self._closing.wait(THROTTLE * (time.thread_time() - began))

        return await asyncio.get_running_loop().run_in_executor(pool.executor, run)
