"""The service's investigations. Each has a process of its own, and so holds up no live hand."""

import asyncio
import pickle
import sys
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import NamedTuple

from cardspeak.domain.phrases import Phrase
from cardspeak.formats.records import CardspeakError
from cardspeak.services.live.errors import Rejected
from cardspeak.services.store.catalogue import Filter

LENGTH_BYTES = 4


class Job(NamedTuple):
    store: str  # It may hold a password, so it goes by pipe and not among the arguments.
    wanted: Filter
    language: str
    html: bool


class Failure(NamedTuple):
    says: Phrase
    cause: Phrase  # For the operator's log.


async def responses(job: Job) -> AsyncGenerator[bytes]:
    """Each is an `InvestigateResponse`. Closing this ends the process."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", f"{__package__}.worker"),
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.DEVNULL,  # The server's log is JSON, and quotes no card.
    )
    assert process.stdin is not None and process.stdout is not None
    try:
        process.stdin.write(pickle.dumps(job))
        process.stdin.close()
        with suppress(asyncio.IncompleteReadError):
            while True:
                length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
                message = pickle.loads(await process.stdout.readexactly(length))
                if isinstance(message, Failure):
                    raise Rejected(message.says) from CardspeakError(message.cause)
                yield message
        if status := await process.wait():
            raise ChildProcessError(status)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
