"""The thread pools that serve calls. Each kind of work has its own pool, and staff do not share one
with players and analysts, so none can starve another. A stream that waits holds no thread."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from google.protobuf.message import Message

from cardspeak.domain.schedule import Schedule
from cardspeak.services.access.identity import Reader
from cardspeak.services.calls.investigator import Investigator
from cardspeak.services.calls.quotas import PerCallerSemaphores
from cardspeak.services.calls.search_worker import SearchWorker
from cardspeak.services.calls.telemetry import Telemetry
from cardspeak.services.commands.errors import Rejected, as_rejection
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.commands.writer import Answer, CommandWriter
from cardspeak.services.store.address import shown
from cardspeak.services.store.errors import plain_errors

Result = TypeVar("Result")

COMMANDS_IN_A_BATCH = 256
PLAYERS_IN_A_BATCH = 4  # Few, so that staff's commands never queue behind many players'.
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
        self._writer, self._store, self._telemetry = writer, shown(store), telemetry
        self.investigator, self.search_worker = Investigator(store, schedule), SearchWorker(store)
        self._writing, self._authenticating = _Pool("write"), _Pool("authenticate", 2)
        self._reading = _Pools(_Pool("read", 2), _Pool("public-read", throttled=True))
        self._computing = _Pools(_Pool("compute"), _Pool("public-compute", throttled=True))
        self._following = _Pools(
            _Pool("follow", throttled=True), _Pool("public-follow", throttled=True)
        )
        self._per_player = PerCallerSemaphores()
        self._player_commands = asyncio.Semaphore(PLAYERS_IN_A_BATCH)
        self._waiting: list[tuple[ServiceCall, asyncio.Future[Answer]]] = []
        self._draining: asyncio.Task[None] | None = None
        self._next_write, self._closing = asyncio.Event(), threading.Event()
        self._last_command = 0.0

    async def command(self, call: ServiceCall) -> Message:
        """Runs a command. Those that arrive during one commit share the next."""
        if call.reader.is_staff:
            return await self._commit(call)
        async with self._per_player.of(call.reader), self._player_commands:
            return await self._commit(call)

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
        if self._draining is not None:
            await self._draining
        readers = [*self._computing, *self._following, *self._reading]
        for pool in (self._authenticating, *readers, self._writing):
            await asyncio.to_thread(pool.executor.shutdown, cancel_futures=True)

    async def _commit(self, call: ServiceCall) -> Message:
        future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.append((call, future))
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())
        answer = await future
        if isinstance(answer, Rejected):
            raise answer
        return answer

    async def _drain(self) -> None:
        try:
            while waiting := [each for each in self._waiting if not each[1].cancelled()]:
                batch, self._waiting = waiting[:COMMANDS_IN_A_BATCH], waiting[COMMANDS_IN_A_BATCH:]
                self._last_command, before = time.monotonic(), self._writer.events_stored
                try:
                    answers = await self.write(self._writer.execute, [call for call, _ in batch])
                except Exception as error:  # Answer the whole batch, or it would wait for ever.
                    answers = [as_rejection(error)] * len(batch)
                self._telemetry.batch.observe(len(batch))
                self._telemetry.events.inc(self._writer.events_stored - before)
                for (_, future), answer in zip(batch, answers, strict=True):
                    if not future.done():  # Its caller may have given up.
                        future.set_result(answer)
        finally:
            self._draining = None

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
                if pool.throttled and time.monotonic() < self._last_command + 1:
                    self._closing.wait(THROTTLE * (time.thread_time() - began))

        return await asyncio.get_running_loop().run_in_executor(pool.executor, run)
