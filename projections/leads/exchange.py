"""Sends columns through a dataset, so that all the rows of one player or one id come together."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from cardspeak.projections.across.datasets import Dataset, Group, Key, Output
from cardspeak.projections.leads.columns import Column

ID_BUCKETS = 1024

Columns = Sequence[Column]  # A table, usually a NamedTuple.
Piece = tuple[tuple[np.dtype[Any], ...], list[bytes]]  # Some rows of each table.


def send(out: Output, dataset: Dataset[Key, Piece], keys: Sequence[Key], *tables: Columns) -> None:
    """Adds tables whose first column gives each row's key, as an index into `keys`."""
    owners = np.unique(np.concatenate([table[0] for table in tables]))
    kinds, pieces, weights = [], [], np.zeros(len(owners), int)
    for owner, *columns in tables:
        kind = np.dtype([(f"c{n}", c.dtype, c.shape[1:]) for n, c in enumerate(columns)])
        order, records = np.argsort(owner, kind="stable"), np.empty(len(owner), kind)
        for name, column in zip(kind.names or (), columns, strict=True):
            records[name] = column[order]
        starts = np.append(owner[order].searchsorted(owners), len(owner))
        data = records.tobytes()
        kinds.append(kind)
        pieces.append([data[a:b] for a, b in pairwise((starts * kind.itemsize).tolist())])
        weights += np.diff(starts)
    layout = tuple(kinds)
    for owner, weight, *own in zip(owners.tolist(), weights.tolist(), *pieces, strict=True):
        out.add(dataset, keys[owner], (layout, own), weight=weight)


def receive(groups: Sequence[Group[Any, Piece]], table: int = 0) -> list[Column]:
    """One of the tables that were sent, now with each row's index into `groups` as first column."""
    kind = groups[0].rows[0][0][table]
    joined = [b"".join([data[table] for _, data in group.rows]) for group in groups]
    records = np.frombuffer(b"".join(joined), kind)
    owner = np.arange(len(groups)).repeat([len(data) // kind.itemsize for data in joined])
    return [owner, *(np.ascontiguousarray(records[name]) for name in kind.names or ())]


def send_by_id(out: Output, dataset: Dataset[int, Piece], ids: Column, *columns: Column) -> None:
    """Adds rows under 64-bit hashes. `receive` gives a bucket, then the id and these columns."""
    send(out, dataset, range(ID_BUCKETS), (ids % ID_BUCKETS, ids, *columns))
