"""How a check across hands is run, in two passes and bounded memory.

In pass one, a check `take`s each batch of hands and adds small rows to datasets, each under a key.
In pass two it `conclude`s, by mapping functions over a dataset's groups of rows. Both passes run in
worker processes, and services/investigate keeps the datasets on disk.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from cardspeak.domain.phrases import Value
from cardspeak.domain.schedule import Schedule
from cardspeak.projections.across.checks import Conclusion, EndedHand, GrowingList, HandRecord

Key = TypeVar("Key")
Row = TypeVar("Row")
Result = TypeVar("Result")

EXAMPLES_KEPT = 10

Entry = tuple[Any, Any, int, Any]  # A row as it is kept: key, order, weight and the row itself.


class Dataset(Struct, Generic[Key, Row], frozen=True):
    """Names a set of rows. They are sorted by key, then by order, then as they were added."""

    name: str
    # The most weight of rows that a worker is given at once. A heavier key is cut into pieces.
    most: int = 20_000
    overlap: bool = False  # Each piece of a key ends with the row that begins the next.


class Group(NamedTuple, Generic[Key, Row]):
    key: Key
    rows: list[Row]
    continued: bool = False  # These rows are a later piece of a key that was cut.


class Output:
    """What one task adds to the datasets, and to the counts."""

    def __init__(self) -> None:
        self.entries: defaultdict[Dataset[Any, Any], list[Entry]] = defaultdict(list)
        self.counts: Counter[str] = Counter()
        self.examples: defaultdict[str, list[Value]] = defaultdict(list)

    def count(self, name: str, example: Value) -> None:
        """Counts one more, and keeps the first few as examples."""
        self.counts[name] += 1
        if len(self.examples[name]) < EXAMPLES_KEPT:
            self.examples[name].append(example)

    def add(
        self, dataset: Dataset[Key, Row], key: Key, row: Row, order: object = 0, weight: int = 1
    ) -> None:
        """`weight` is the row's size, in the unit of the dataset's `most`."""
        self.entries[dataset].append((key, order, weight, row))


# It must be a module's function, or a `partial` of one, since it is sent to another process.
Work = Callable[[list[Group[Key, Row]], Output], Result]


class Run(Protocol):
    """What a check can do in pass two. No result depends on the number of workers."""

    counts: Counter[str]  # The sums of every task's counts so far.
    examples: defaultdict[str, list[Value]]
    schedule: Schedule | None

    def map(
        self,
        dataset: Dataset[Key, Row],
        work: Work[Key, Row, Result],
        keys: Collection[Key] | None = None,
    ) -> Iterator[Result]:
        """Runs `work` on each part of a dataset, or only on `keys`. Results come in key order."""

    def each(self, dataset: Dataset[Key, Row], work: Work[Key, Row, object]) -> None:
        """Like `map`, for work that only adds to other datasets and to the counts."""

    def groups(self, dataset: Dataset[Key, Row]) -> Iterator[Group[Key, Row]]:
        """Reads a dataset in this process."""

    def rows(self, dataset: Dataset[Key, Row]) -> Iterator[Row]: ...

    def add(self, dataset: Dataset[Key, Row], key: Key, row: Row, order: object = 0) -> None: ...

    def record(self, index: int) -> HandRecord:
        """Loads the record that a `HandRef.index` names."""

    def new_list(self) -> GrowingList[Any]:
        """An empty list that may outgrow memory, and can be read after the run has ended."""

    def conclusion(self, rule: str) -> Conclusion:
        """An empty conclusion, whose violations and gaps are such lists."""


def whole_groups(run: Run, dataset: Dataset[Key, Row]) -> Iterator[tuple[Key, Iterator[Row]]]:
    """Each key once, with the rows of all its pieces. They must be read before the next key."""
    for key, pieces in groupby(run.groups(dataset), lambda group: group.key):
        yield key, (row for piece in pieces for row in piece.rows)


class Check(Protocol):
    """A check is usually a module with these two functions."""

    def take(self, hands: Sequence[EndedHand], out: Output, /) -> None: ...

    def conclude(self, run: Run, /) -> list[Conclusion]: ...
