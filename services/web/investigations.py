"""Runs `investigate` for the page, which polls until the result is ready."""

import asyncio
import json
import math
import time
from collections import defaultdict
from contextlib import aclosing

import msgspec

from cardspeak.formats.input.limits import MIB
from cardspeak.formats.report.audit import cite
from cardspeak.formats.report.game_names import game_name
from cardspeak.formats.report.layout import Page
from cardspeak.formats.wording import catalogue, word
from cardspeak.projections.across.checks import Plot, Series
from cardspeak.projections.across.rings import Flow
from cardspeak.services.calls import investigator
from cardspeak.services.commands import limits
from cardspeak.services.commands.errors import Reason, as_rejection, rejected
from cardspeak.services.investigate import plots
from cardspeak.services.investigate.ring_picture import draw_flows
from cardspeak.services.web.context import Json, PageRequest, page_error
from cardspeak.services.web.search import filter_in
from cardspeak.v1.service_pb2 import InvestigateResponse

RUNS_KEPT = 8  # The runs kept for each site, so that reloading the page does not start one again.
ABANDONED_SECONDS = 90  # A browser may wake a hidden tab only once a minute.


class _PolledRun:
    """One investigation in a worker process. It is cancelled when nobody polls it any more."""

    def __init__(self, job: investigator.Job, investigator: investigator.Investigator) -> None:
        self.read = self.total = 0
        self.polled_at = time.monotonic()
        self.result: list[str] = []
        self.report: list[str] = []
        self.failure: Exception | None = None
        self.task = asyncio.create_task(self._follow(job, investigator))

    async def _follow(self, job: investigator.Job, investigator: investigator.Investigator) -> None:
        size = 0
        try:
            async with aclosing(investigator.responses(job)) as responses:
                async for wire in responses:
                    if time.monotonic() > self.polled_at + ABANDONED_SECONDS:
                        raise rejected(Reason.CANCELLED)
                    if (size := size + len(wire)) > limits.PAGE_RESULT_BYTES:
                        raise page_error("large-result", limit=limits.PAGE_RESULT_BYTES // MIB)
                    part = InvestigateResponse.FromString(wire)
                    self.read, self.total = part.read, part.total
                    self.result.append(part.json)
                    self.report.append(part.html)
        except Exception as error:
            self.failure, self.result, self.report = as_rejection(error), [], []


_Key = tuple[str | None, investigator.Job]


class Investigations:
    """The latest runs. The request's field `run` tells apart two runs over the same hands."""

    def __init__(self, investigator: investigator.Investigator) -> None:
        self._investigator = investigator
        self._runs_by_site: defaultdict[str, dict[_Key, _PolledRun]] = defaultdict(dict)

    async def progress(self, request: PageRequest) -> Json:
        """Returns how far the run has read or, once it is done, its result and its HTML report."""
        run = self._run_for(request)
        if not run.task.done():
            return {"read": run.read, "total": run.total}
        return await request.context.executors.compute_for(
            request.reader, _laid_out, run, request.language
        )

    async def close(self) -> None:
        if tasks := [run.task for runs in self._runs_by_site.values() for run in runs.values()]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _run_for(self, request: PageRequest) -> _PolledRun:
        """Finds or starts the run. A failed run raises once, and the next poll restarts it."""
        job = investigator.job_for(request.reader, filter_in(request), request.language, html=True)
        key, runs = (request.text("run"), job), self._runs_by_site[request.reader.site]
        run = runs.pop(key) if key in runs else _PolledRun(job, self._investigator)
        if run.failure is not None:
            raise run.failure
        runs[key], run.polled_at = run, time.monotonic()  # The least recently used goes first.
        if len(runs) > RUNS_KEPT:
            runs.pop(next(iter(runs))).task.cancel()
        return run


def _laid_out(run: _PolledRun, language: str) -> Json:
    """A finished run, with the words and shapes that the page draws."""
    result, texts = json.loads("".join(run.result)), catalogue(language)
    for found in result["findings"]:
        found["summary"] = texts.get(f"rule.across.{found['rule']}.{found['severity']}")
        found["plot"] = found.get("plot") and _plot_shapes(found["plot"])
    for money in (money for ring in result["rings"] for money in ring["money"]):
        flows = msgspec.convert(money["flows"], list[Flow])
        money["picture"] = draw_flows(flows, texts["ring.outsiders"])._asdict()
    for rate in result["rates"]:
        rate["plot"] = rate["plot"] and _plot_shapes(rate["plot"])
    for stake in result["excess_by_stake"]:
        stake["name"] += f" {word(game_name(stake['game']), language)}"
    for fault in result["faults"]:
        fault["cites"] = cite(Page(language), fault["cites"])
    for stake in result["rake"]:
        stake["game"] = word(game_name(stake["game"]), language)
    return {"result": result, "report": "".join(run.report), "language": language}


def _plot_shapes(worded: Json) -> Json:
    """Lays a plot out as the HTML report does. A null in the JSON is a missing value."""
    series = [
        Series(**each | {"values": [math.nan if v is None else v for v in each["values"]]})
        for each in worded["series"]
    ]
    titles = {name: worded[name] for name in ("title", "x_axis", "y_axis")}
    plot = Plot(**titles, kind=worded["kind"], labels=worded["labels"], series=series)
    frame = (plots.LEFT, plots.RIGHT, plots.BOTTOM)
    return {**titles, "frame": frame, **plots.draw(plot, str)._asdict()}
