"""The `Run` that checks are given: it runs their tasks on an executor, and keeps their rows."""

import gc
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any

from cardspeak.domain.phrases import Value
from cardspeak.domain.schedule import Schedule
from cardspeak.projections.across.checks import Conclusion, HandRecord
from cardspeak.projections.across.datasets import (
    EXAMPLES_KEPT,
    Dataset,
    Group,
    Key,
    Output,
    Result,
    Row,
    Work,
)
from cardspeak.services.investigate.sorting import Block, SortedRows, block_of, groups_in
from cardspeak.services.runtime.executors import Executor
from cardspeak.services.runtime.spill import SpilledList

ROWS_IN_BLOCK = 5_000  # For rows that are added in this process.

Blocks = dict[Dataset[Any, Any], Block]


class SpillingRun:
    def __init__(
        self,
        executor: Executor,
        folder: str,
        record: Callable[[int], HandRecord],
        on_task: Callable[[], object] = lambda: None,
        schedule: Schedule | None = None,
    ) -> None:
        """`record` loads a record by its index, and `on_task` is called as each task ends."""
        self._executor, self._folder = executor, folder
        self._record, self._on_task = record, on_task
        self._datasets: dict[Dataset[Any, Any], SortedRows] = {}
        self._added = Output()
        self.counts: Counter[str] = Counter()
        self.examples: defaultdict[str, list[Value]] = defaultdict(list)
        self.schedule = schedule

    def run_tasks(self, tasks: Iterable[Callable[[Output], Result]]) -> Iterator[Result]:
        """Runs the tasks, keeps what they add to the datasets, and yields their results."""
        for result, out, blocks in self._executor.map(partial(_do, task) for task in tasks):
            self.counts.update(out.counts)
            for name, examples in out.examples.items():
                self.examples[name] = [*self.examples[name], *examples][:EXAMPLES_KEPT]
            self._keep(blocks)
            self._on_task()
            yield result

    def map(
        self,
        dataset: Dataset[Key, Row],
        work: Work[Key, Row, Result],
        keys: Collection[Key] | None = None,
    ) -> Iterator[Result]:
        rows = self._rows_of(dataset)
        chosen: list[Any] | None = None if keys is None else sorted(keys)
        return self.run_tasks(
            partial(_work_on_part, work, rows.read(part), part.continued, keys)
            for part in rows.parts(chosen)
        )

    def each(self, dataset: Dataset[Key, Row], work: Work[Key, Row, object]) -> None:
        for _ in self.map(dataset, work):
            pass

    def groups(self, dataset: Dataset[Key, Row]) -> Iterator[Group[Key, Row]]:
        rows = self._rows_of(dataset)
        return (group for p in rows.parts() for group in groups_in(rows.read(p), p.continued))

    def rows(self, dataset: Dataset[Key, Row]) -> Iterator[Row]:
        return (row for group in self.groups(dataset) for row in group.rows)

    def add(self, dataset: Dataset[Key, Row], key: Key, row: Row, order: object = 0) -> None:
        self._added.add(dataset, key, row, order)
        if len(self._added.entries[dataset]) == ROWS_IN_BLOCK:
            self._keep_added()

    def record(self, index: int) -> HandRecord:
        return self._record(index)

    def new_list(self) -> SpilledList[Any]:
        return SpilledList(self._folder)

    def conclusion(self, rule: str) -> Conclusion:
        return Conclusion(rule, violations=self.new_list(), gaps=self.new_list())

    def forget(self, dataset: Dataset[Any, Any]) -> None:
        """Frees a dataset's disk space."""
        self._datasets.pop(dataset, None)

    def _rows_of(self, dataset: Dataset[Any, Any]) -> SortedRows:
        self._keep_added()
        if dataset not in self._datasets:
            self._datasets[dataset] = SortedRows(dataset, self._folder, self._executor)
        return self._datasets[dataset]

    def _keep_added(self) -> None:
        if self._added.entries:
            self._keep(_packed(self._added))

    def _keep(self, blocks: Blocks) -> None:
        for dataset, block in blocks.items():
            self._rows_of(dataset).add(block)


def _do(task: Callable[[Output], Result]) -> tuple[Result, Output, Blocks]:
    out, was_collecting = Output(), gc.isenabled()
    # A task holds very many small objects until it ends, and searching them for cycles took a
    # tenth of the time. Its input is bounded, so any garbage can wait.
    gc.disable()
    try:
        return task(out), out, _packed(out)
    finally:
        if was_collecting:
            gc.enable()


def _packed(out: Output) -> Blocks:
    """Takes the rows out of an `Output`, as blocks."""
    return {dataset: block_of(dataset, out.entries.pop(dataset)) for dataset in list(out.entries)}


def _work_on_part(
    work: Work[Key, Row, Result],
    part: bytes,
    continued: bool,
    keys: Collection[Key] | None,
    out: Output,
) -> Result:
    groups = groups_in(part, continued)
    return work([group for group in groups if keys is None or group.key in keys], out)
