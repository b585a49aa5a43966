"""Gathers the commands that callers send into batches, so that many share one commit."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from google.protobuf.message import Message

from cardspeak.services.calls.quotas import PerCallerSemaphores
from cardspeak.services.calls.telemetry import Telemetry
from cardspeak.services.commands.errors import Rejected, as_rejection
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.commands.writer import Answer, CommandWriter

COMMANDS_IN_A_BATCH = 256
PLAYERS_IN_A_BATCH = 4  # Few, so that staff's commands never queue behind many players'.
COMMIT_DELAY_SECONDS = 0.008


class CommandQueue:
    """One batch is written at a time, and the commands that arrive meanwhile make the next."""

    def __init__(
        self, writer: CommandWriter, write: Callable[..., Awaitable[Any]], telemetry: Telemetry
    ) -> None:
        """`write` runs a function on the thread that writes."""
        self._writer, self._write, self._telemetry = writer, write, telemetry
        self._per_player = PerCallerSemaphores()
        self._player_commands = asyncio.Semaphore(PLAYERS_IN_A_BATCH)
        self._waiting: list[tuple[ServiceCall, asyncio.Future[Answer]]] = []
        self._draining: asyncio.Task[None] | None = None
        self._expected, self._all_arrived = 0, asyncio.Event()
        self.last_batch_at = 0.0

    async def execute(self, call: ServiceCall) -> Message:
        if call.reader.is_staff:
            answer = await self._enqueue(call)
        else:
            async with self._per_player.of(call.reader), self._player_commands:
                answer = await self._enqueue(call)
        if isinstance(answer, Rejected):
            raise answer
        return answer

    async def close(self) -> None:
        if self._draining is not None:
            await self._draining

    def _enqueue(self, call: ServiceCall) -> asyncio.Future[Answer]:
        future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._waiting.append((call, future))
        if len(self._waiting) >= self._expected:
            self._all_arrived.set()
        if self._draining is None:
            self._draining = asyncio.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        try:
            while self._waiting:
                await self._wait_for_more()
                waiting = [each for each in self._waiting if not each[1].cancelled()]
                batch, self._waiting = waiting[:COMMANDS_IN_A_BATCH], waiting[COMMANDS_IN_A_BATCH:]
                if batch:
                    await self._commit(batch)
                self._expected = min(len(batch) + len(self._waiting), COMMANDS_IN_A_BATCH)
        finally:
            self._draining = None

    async def _wait_for_more(self) -> None:
        """Waits a moment for as many commands as were under way at the last commit.

        Otherwise the first caller to come back would get a commit of its own, and its thread would
        contend with the event loop for the interpreter lock. A lone caller never waits.
        """
        if len(self._waiting) < self._expected:
            self._all_arrived.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(COMMIT_DELAY_SECONDS):
                    await self._all_arrived.wait()

    async def _commit(self, batch: list[tuple[ServiceCall, asyncio.Future[Answer]]]) -> None:
        self.last_batch_at, before = time.monotonic(), self._writer.events_stored
        try:
            answers = await self._write(self._writer.execute, [call for call, _ in batch])
        except Exception as error:  # Answer the whole batch, or it would wait for ever.
            answers = [as_rejection(error)] * len(batch)
        self._telemetry.batch.observe(len(batch))
        self._telemetry.events.inc(self._writer.events_stored - before)
        for (_, future), answer in zip(batch, answers, strict=True):
            if not future.done():  # Its caller may have given up.
                future.set_result(answer)
