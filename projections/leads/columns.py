"""Columns of numbers, and tables made of them: choosing, joining and grouping their rows."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Column: TypeAlias = NDArray[Any]
Numbers: TypeAlias = Column | float
Table = TypeVar("Table", bound=NamedTuple)  # Of columns that have one length.


def rows_of(table: Table, rows: Column | int) -> Table:
    return table._make(column[rows] for column in table)


def stacked(tables: Sequence[Table]) -> Table:
    return tables[0]._make(map(np.concatenate, zip(*tables, strict=True)))


def groups(keys: Column) -> Iterator[tuple[int, Column]]:
    """Each key, with the indexes of its rows in ascending order."""
    order = np.argsort(keys, kind="stable")
    found, starts = np.unique(keys[order], return_index=True)
    return zip(found.tolist(), np.split(order, starts[1:]), strict=False)


def numbered(*keys: Column) -> Column:
    """A small group id for each distinct combination of these integer columns."""
    joint = np.zeros(len(keys[0]), np.int64)
    if not len(joint):
        return joint
    for key in keys:
        shifted = key.astype(np.int64) - int(key.min())
        joint = joint * (int(shifted.max()) + 1) + shifted
        if joint.max() > len(joint):
            joint = np.unique(joint, return_inverse=True)[1]
    return joint


def ids_of(names: Iterable[object]) -> Column:
    """A 64-bit hash of each name, or tuple of names."""
    hashes = (blake2b(repr(name).encode(), digest_size=8).digest() for name in names)
    return np.frombuffer(b"".join(hashes), "<i8")


def total_by(keys: Column, values: Column | None = None) -> Column:
    """For each row, the sum of `values` over the rows with its key, or else the count of those."""
    return np.bincount(keys, values)[keys]


def batches(rows: Column, size: int) -> Iterator[Column]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def row_counts(values: Column, kinds: int) -> Column:
    """How often each value below `kinds` occurs in each row."""
    cells = np.arange(len(values))[:, None] * (kinds + 1) + np.minimum(values, kinds)
    counts = np.bincount(cells.ravel(), minlength=len(values) * (kinds + 1))
    return counts.astype(np.int8).reshape(-1, kinds + 1)[:, :kinds]
