"""Joins pass one's small samples into blocks, which are large enough to fit models to.

Two things are first decided over all the hands: which deals are repeats, and how each player's and
each file's record was kept.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from cardspeak.domain.cards import UNKNOWN
from cardspeak.projections.across.checks import PlayerId
from cardspeak.projections.across.datasets import Dataset, Group, Output, Result, Run
from cardspeak.projections.leads import exchange, quality
from cardspeak.projections.leads.columns import Column, groups
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.sample import MOST_CARDS_HELD, DealKind, Sample

MOVES_IN_BLOCK = 300_000
# This many cards do not recur by chance, so a repeat is a copy and no new evidence.
CARDS_THAT_IDENTIFY = 7

# Both are keyed by a sample's first hand. Its first row is the sample, and later rows amend it.
_SAMPLES = Dataset[int, Sample | Column]("samples", MOVES_IN_BLOCK)  # Its repeated hands.
_BLOCKS = Dataset[int, Sample | tuple[Column, Column]]("blocks", 1)  # Ids, and their total counts.

# A batch has about as many deals as there are buckets, so nearly every deal is a piece of its own.
_DEALS = Dataset[int, Piece]("sampled-deals", 300_000)
_COUNTS = Dataset[int, Piece]("record-counts", 500_000)


class Samples(NamedTuple):
    """Every block. `Sample.deals` is the same list in each."""

    run: Run
    deals: list[DealKind]

    def map(self, work: Callable[[Sample, Output], Result]) -> Iterator[Result]:
        parts = self.run.map(_BLOCKS, partial(_visit, self.deals, work))
        return (result for results in parts for result in results)

    def each(self, work: Callable[[Sample, Output], object]) -> None:
        self.run.each(_BLOCKS, partial(_visit, self.deals, work))

    def names_of(self, ids: set[int]) -> dict[int, PlayerId]:
        """The players with these few of `Sample.player_ids`."""
        blocks = self.map(partial(_names_of, ids)) if ids else ()
        return {number: player for named in blocks for number, player in named}


def _names_of(ids: set[int], sample: Sample, _: Output) -> list[tuple[int, PlayerId]]:
    named = zip(sample.player_ids.tolist(), sample.players, strict=True)
    return [(number, player) for number, player in named if number in ids]


def add(sample: Sample, out: Output) -> None:
    hands = sample.hands
    if not len(hands.ref):
        return
    key = int(hands.ref[0])
    out.add(_SAMPLES, key, sample, weight=max(len(sample.moves.seat), 2 * len(sample.seats.hand)))
    held, boards = sample.seats.cards.tobytes(), hands.board.tobytes()
    spans = (MOST_CARDS_HELD * np.stack([hands.first, hands.first + hands.size], 1)).tolist()
    deals = [
        (held[start:end] + boards[5 * at : 5 * at + 5]).translate(None, bytes([UNKNOWN]))
        for at, (start, end) in enumerate(spans)
    ]
    telling = [at for at, cards in enumerate(deals) if len(cards) >= CARDS_THAT_IDENTIFY]
    hashes = b"".join([blake2b(deals[at], digest_size=8).digest() for at in telling])
    ids = np.frombuffer(hashes, "<i8")
    exchange.send_by_id(out, _DEALS, ids, np.full(len(ids), key), hands.ref[telling])


def assemble(run: Run) -> Samples:
    run.each(_DEALS, _find_repeats)
    deals = dict.fromkeys(deal for some in run.map(_SAMPLES, _make_block) for deal in some)
    run.each(_COUNTS, _add_up_counts)
    return Samples(run, list(deals))


def _find_repeats(buckets: list[Group[int, Piece]], out: Output) -> None:
    _, ids, keys, hands = exchange.receive(buckets)
    repeats = np.delete(np.arange(len(ids)), np.unique(ids, return_index=True)[1])
    out.counts["leads.repeats"] += len(repeats)
    for key, rows in groups(keys[repeats]):
        out.add(_SAMPLES, key, hands[repeats[rows]], weight=0)


def _make_block(samples: list[Group[int, Sample | Column]], out: Output) -> list[DealKind]:
    rows = [row for group in samples for row in group.rows]
    block = Sample.joined([row for row in rows if isinstance(row, Sample)])
    if repeats := [row for row in rows if not isinstance(row, Sample)]:
        block = block.subset(~np.isin(block.hands.ref, np.concatenate(repeats)))
    if not len(block.hands.ref):
        return []
    key, counted = samples[0].key, quality.count(block)
    out.add(_BLOCKS, key, block)
    keys = np.full(len(counted.ids), key)
    exchange.send_by_id(out, _COUNTS, counted.ids, keys, counted.counts.astype(np.int32))
    return block.deals


def _add_up_counts(buckets: list[Group[int, Piece]], out: Output) -> None:
    """Tells each block the totals of those of its players and files that are in others too."""
    _, ids, keys, counts = exchange.receive(buckets)
    _, which, blocks = np.unique(ids, return_inverse=True, return_counts=True)
    totals = np.stack([np.bincount(which, column) for column in counts.T], 1).astype(np.int64)
    shared = np.flatnonzero(blocks[which] > 1)
    for key, rows in groups(keys[shared]):
        out.add(_BLOCKS, key, (ids[shared[rows]], totals[which[shared[rows]]]), weight=0)


def _visit(
    deals: list[DealKind],
    work: Callable[[Sample, Output], Result],
    blocks: list[Group[int, Sample | tuple[Column, Column]]],
    out: Output,
) -> list[Result]:
    results = []
    for _, (block, *amendments), _ in blocks:
        assert isinstance(block, Sample)
        counted = quality.count(block)
        for ids, totals in (each for each in amendments if isinstance(each, tuple)):
            counted.counts[counted.ids.searchsorted(ids)] = totals
        assessed = replace(block.with_deals(deals), assessed=quality.assess(block, counted))
        results.append(work(assessed, out))
    return results
