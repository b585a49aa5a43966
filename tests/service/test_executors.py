"""A race too narrow to be hit at will over a socket."""

import asyncio

import pytest

from cardspeak.services.calls.executors import Executors
from support import run_async


@pytest.mark.parametrize("turns", range(3))
def test_a_subscriber_that_leaves_just_as_an_event_is_written_is_let_go(turns):
    async def goes_on():
        executors = Executors(None, "", None)

        async def follow():
            while True:
                await executors.wait_for(executors.next_write())

        follower = asyncio.create_task(follow())
        await asyncio.sleep(0.01)
        executors.wake_subscribers()
        for _ in range(turns):
            await asyncio.sleep(0)
        follower.cancel()
        return bool((await asyncio.wait([follower], timeout=1))[1])

    assert not run_async(goes_on())
