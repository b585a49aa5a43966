"""Per-caller quotas, so that no role, site, token or player can use up what another needs."""

import asyncio
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from weakref import WeakValueDictionary

from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.commands.errors import rejected
from cardspeak.services.commands.limits import Quota


def caller_of(reader: Reader) -> Hashable:
    """Returns a caller's key: the token, or the player, however many tokens they have."""
    return (reader.site, reader.identity) if reader.role is Role.PLAYER else reader.token


class Quotas:
    """Counts the calls that are under way, and refuses one that is past its quota."""

    def __init__(self, quota: Quota) -> None:
        self._quota = quota
        self._counts: dict[Hashable, int] = {}
        self.total = 0

    @contextmanager
    def held_by(self, reader: Reader) -> Iterator[None]:
        quota, counts = self._quota, self._counts
        own = quota.player if reader.role is Role.PLAYER else quota.token
        limits = {("caller", caller_of(reader)): own, (reader.role, reader.site): quota.role}
        for key, limit in limits.items():
            if counts.get(key, 0) >= limit:
                raise rejected(quota.reason, limit=limit)
        for key in limits:
            counts[key] = counts.get(key, 0) + 1
        self.total += 1
        try:
            yield
        finally:
            self.total -= 1
            for key in limits:
                counts[key] -= 1
                if not counts[key]:
                    del counts[key]


class PerCallerSemaphores:
    """A semaphore for each caller, so that none can fill a shared queue and starve the others."""

    def __init__(self, at_once: int = 1) -> None:
        self._at_once = at_once
        self._semaphores: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, reader: Reader) -> asyncio.Semaphore:
        return self._semaphores.setdefault(caller_of(reader), asyncio.Semaphore(self._at_once))
