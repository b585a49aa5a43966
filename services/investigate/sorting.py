"""Keeps a dataset's rows on disk, and sorts them into parts that each fit in memory.

It is a sample sort. Rows arrive in blocks, each with a small random sample of its keys. A bucket of
blocks that is too heavy is split at the sample's quantiles, and so on until every bucket is light
enough to be a part. Workers do the splitting, and sort each part as they read it. This process only
moves their bytes, so the workers need no disk in common.
"""

import pickle
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from math import ceil
from operator import attrgetter, itemgetter
from random import Random
from typing import Any, NamedTuple

from cardspeak.formats.input.records import batches
from cardspeak.projections.across.datasets import Dataset, Entry, Group
from cardspeak.services.runtime.executors import Executor
from cardspeak.services.runtime.spill import SpillFile, pack, unpack

FAN_OUT = 50  # The most buckets that one is split into. Each is an open file.
FILL = 0.7  # The share of a part's limit to aim for, as quantiles of a sample are rough.
SAMPLED_PER_PART, MOST_SAMPLED = 60, 2_000
TASK_BYTES = 1 << 20

Place = tuple[Any, Any]  # A row's key and order.
Cut = tuple[Any, bool]  # A key or an order, and whether the cut is after it rather than before.
KEY, ORDER, WEIGHT, ROW = range(4)  # The fields of an `Entry`.

_place, _key, _weight, _row = itemgetter(KEY, ORDER), *map(itemgetter, (KEY, WEIGHT, ROW))


class Block(NamedTuple):
    """One task's rows for one dataset."""

    weight: int
    low: Place
    high: Place
    sample: list[Place]
    data: bytes


def block_of(dataset: Dataset[Any, Any], entries: Sequence[Entry]) -> Block:
    places, weights = list(map(_place, entries)), list(map(_weight, entries))
    low, high, weight = min(places), max(places), sum(weights)
    rng = Random(repr((low, high)))
    count = int(weight * SAMPLED_PER_PART / dataset.most + rng.random())
    sample = rng.choices(places, weights, k=count) if count else []
    return Block(weight, low, high, sample, pack(entries))


class Part(NamedTuple):
    """Where a part is on disk, and the keys that it spans."""

    offset: int
    low: Any
    high: Any
    continued: bool  # Its first key began in the part before.


def groups_in(part: bytes, continued: bool) -> list[Group[Any, Any]]:
    entries = sorted(_entries_in(pickle.loads(part)), key=_place)
    groups = [Group(key, list(map(_row, own))) for key, own in groupby(entries, _key)]
    groups[0] = groups[0]._replace(continued=continued)
    return groups


def _entries_in(blocks: Iterable[Block]) -> list[Entry]:
    return [entry for block in blocks for entry in unpack(block.data)]


class _Bucket:
    """Blocks on disk, with an even sample of their rows' places."""

    def __init__(self, folder: str) -> None:
        self._file = SpillFile(folder)
        self.weight = 0
        self.ends: list[Place] = []  # The lowest and the highest.
        self.sample: list[Place] = []
        self._offered, self._stride = 0, 1

    def add(self, block: Block) -> None:
        self._file.append(pickle.dumps(block))
        self.weight += block.weight
        ends = [*self.ends, block.low, block.high]
        self.ends = [min(ends), max(ends)]
        self.sample += block.sample[-self._offered % self._stride :: self._stride]
        self._offered += len(block.sample)
        if len(self.sample) > MOST_SAMPLED:
            self.sample, self._stride = self.sample[::2], 2 * self._stride

    def blocks(self) -> Iterator[Block]:
        return map(pickle.loads, self._file)


class SortedRows:
    """One dataset's rows."""

    def __init__(self, dataset: Dataset[Any, Any], folder: str, executor: Executor) -> None:
        self._dataset, self._folder, self._executor = dataset, folder, executor
        self._unsorted: _Bucket | None = None
        self._sorted = SpillFile(folder)
        self._parts: list[Part] = []

    def add(self, block: Block) -> None:
        if self._unsorted is None:
            self._unsorted = _Bucket(self._folder)
            for part in self._parts:  # Rows that were already sorted must be sorted again.
                for earlier in pickle.loads(self.read(part)):
                    self._unsorted.add(earlier)
        self._unsorted.add(block)

    def parts(self, keys: Sequence[Any] | None = None) -> list[Part]:
        """The parts in order, or only those that span one of the sorted `keys`."""
        if self._unsorted is not None:
            self._sort()
        if keys is None:
            return self._parts
        return [p for p in self._parts if bisect_left(keys, p.low) < bisect_right(keys, p.high)]

    def read(self, part: Part) -> bytes:
        return self._sorted.read(part.offset)

    def _sort(self) -> None:
        assert self._unsorted is not None
        stack, self._unsorted = [self._unsorted], None
        self._sorted, self._parts = SpillFile(self._folder), []
        while stack:
            bucket = stack.pop()
            if bucket.weight <= self._dataset.most:
                self._add_part(list(bucket.blocks()))
            elif bucket.ends[0] == bucket.ends[1]:  # All its rows tie, so any cut will do.
                half = self._dataset.most // 2
                for blocks in batches(bucket.blocks(), attrgetter("weight"), half):
                    self._add_part(blocks)
            else:
                stack += reversed(self._split(bucket))

    def _add_part(self, blocks: list[Block]) -> None:
        low, high = min(b.low[KEY] for b in blocks), max(b.high[KEY] for b in blocks)
        continued = bool(self._parts) and self._parts[-1].high == low
        self._parts.append(Part(self._sorted.append(pickle.dumps(blocks)), low, high, continued))

    def _split(self, bucket: _Bucket) -> list[_Bucket]:
        """Splits a bucket between keys, or by order if it has only one key."""
        field = KEY if bucket.ends[0][KEY] != bucket.ends[1][KEY] else ORDER
        count = min(FAN_OUT, ceil(bucket.weight / (FILL * self._dataset.most)))
        cuts = _cuts(sorted(place[field] for place in bucket.sample or bucket.ends), count)
        split = partial(_split_blocks, self._dataset, field, cuts)
        some_blocks = batches(bucket.blocks(), lambda block: len(block.data), TASK_BYTES)
        buckets: dict[int, _Bucket] = {}
        for blocks in self._executor.map(partial(split, some) for some in some_blocks):
            for number, block in blocks.items():
                if number not in buckets:
                    buckets[number] = _Bucket(self._folder)
                buckets[number].add(block)
        return [buckets[number] for number in sorted(buckets)]


def _cuts(sample: list[Any], count: int) -> list[Cut]:
    """Cuts at a sorted sample's quantiles. A value that spans two gets a bucket to itself."""
    quantiles = [sample[len(sample) * n // count] for n in range(count)]
    heavy = [value for value, times in Counter(quantiles).items() if times > 1]
    return sorted({*((value, False) for value in quantiles[1:]), *((v, True) for v in heavy)})


def _split_blocks(
    dataset: Dataset[Any, Any], field: int, cuts: list[Cut], blocks: list[Block]
) -> dict[int, Block]:
    buckets: list[list[Entry]] = [[] for _ in range(len(cuts) + 1)]
    overlap = dataset.overlap and field == ORDER
    for entry in _entries_in(blocks):
        before = (entry[field], False)
        number = bisect_right(cuts, before)
        buckets[number].append(entry)
        if overlap and number and cuts[number - 1] == before:
            buckets[number - 1].append((entry[0], entry[1], 0, entry[3]))  # It weighs nothing here.
    return {n: block_of(dataset, entries) for n, entries in enumerate(buckets) if entries}
