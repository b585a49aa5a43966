"""`investigate` for the page. It may take a minute, so the page asks again until it is done."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

from cardspeak.services.investigation.result import Investigation
from cardspeak.services.live import access
from cardspeak.services.live.errors import rejected
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter
from cardspeak.services.views import Role
from cardspeak.services.web.desk import Json, Question
from cardspeak.services.web.search import filter_in

KEPT = 8  # So that coming back from a lead's hand does not start it all again.
PATIENCE_SECONDS = 90  # A browser may wake a hidden tab only once a minute.


@dataclass(slots=True)
class _Run:
    result: Future[Investigation] = field(init=False)
    read: int = 0
    total: int = 0
    wanted_until: float = float("inf")

    def note(self, read: int, total: int) -> None:
        if time.monotonic() > self.wanted_until:
            raise rejected("cancelled")
        self.read, self.total = read, total


class Investigations:
    """One runs at a time, and only for as long as someone keeps asking after it."""

    def __init__(self, history: HandHistory) -> None:
        self._history, self._thread = history, ThreadPoolExecutor(1, "investigate")
        self._runs: dict[tuple[str | None, Filter], _Run] = {}

    async def ask(self, question: Question) -> Json:
        """The field `run` tells a new investigation from an old one of the same hands."""
        access.check_role(question.reader, [Role.AUDITOR])
        key = question.text("run"), filter_in(question)
        run = self._runs.pop(key) if key in self._runs else self._start(key[1])
        self._runs[key] = run  # Now the last to be dropped.
        run.wanted_until = time.monotonic() + PATIENCE_SECONDS
        if len(self._runs) > KEPT:
            self._runs.pop(next(iter(self._runs))).wanted_until = 0
        if not run.result.done():
            return {"read": run.read, "total": run.total, "result": None}
        if run.result.exception() is not None:
            del self._runs[key]
        return {"result": run.result.result().worded(question.language)}

    def close(self) -> None:
        for run in self._runs.values():
            run.wanted_until = 0
        self._thread.shutdown(cancel_futures=True)

    def _start(self, wanted: Filter) -> _Run:
        run = _Run()
        run.result = self._thread.submit(self._investigate, wanted, run)
        return run

    def _investigate(self, wanted: Filter, run: _Run) -> Investigation:
        from cardspeak.services.investigation.inquiry import investigate  # It loads SciPy.

        return investigate(self._history, wanted, run.note)
