"""Finds the hands that show a `deal-bias` lead best, once it is known what the lead is about."""

from functools import partial
from heapq import nsmallest
from itertools import chain
from typing import NamedTuple

import numpy as np

from cardspeak.projections.across.checks import PlayerId
from cardspeak.projections.across.datasets import Group, Output, Run
from cardspeak.projections.leads import exchange, tallies
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, batches, rows_of
from cardspeak.projections.leads.deal_counts import (
    BOARDS,
    HOLDINGS,
    ROWS_AT_ONCE,
    TallyKey,
    tally_at,
)
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.sample import DealKind, Sample
from cardspeak.projections.leads.significance import HANDS_NAMED, telling
from cardspeak.projections.leads.tallies import Holdings

_SEATS_KEPT = 10 * HANDS_NAMED  # Several may be of one hand.


class Bias(NamedTuple):
    tally: TallyKey
    kind: int
    sign: int  # 1 if the category came too often, and -1 if too seldom.
    player: PlayerId | None


# Hands by index, each after the keys that rank it: first those with the bias, and the largest.
Ranked = list[tuple[bool, float, int]]


def telling_hands(run: Run, samples: Samples, biases: list[Bias]) -> dict[Bias, list[int]]:
    players = {each.player for each in biases if each.player is not None}
    parts = run.map(HOLDINGS, partial(_of_players, samples.deals, biases), players)
    if overall := [each for each in biases if each.player is None]:
        parts = chain(parts, samples.map(partial(_of_everybody, overall)))
    best: dict[Bias, Ranked] = {each: [] for each in biases}
    for bias, ranked in (item for part in parts for item in part.items()):
        best[bias] = nsmallest(_SEATS_KEPT, best[bias] + ranked)
    return {each: telling(np.array([hand for *_, hand in best[each]])) for each in biases}


def _of_players(
    deals: list[DealKind], biases: list[Bias], players: list[Group[PlayerId, Piece]], _: Output
) -> dict[Bias, Ranked]:
    return {
        bias: _rank_holdings(deals, Holdings(*exchange.receive([group])), bias)
        for group in players
        for bias in biases
        if bias.player == group.key
    }


def _of_everybody(biases: list[Bias], sample: Sample, _: Output) -> dict[Bias, Ranked]:
    holdings, seats = tallies.holdings_in(sample)
    return {
        bias: _rank_boards(sample, holdings, seats, bias)
        if bias.tally[1] == BOARDS
        else _rank_holdings(sample.deals, holdings, bias)
        for bias in biases
    }


def _rank_holdings(deals: list[DealKind], holdings: Holdings, bias: Bias) -> Ranked:
    tally, ranked = tally_at(deals, bias.tally), []
    rows = np.flatnonzero((holdings.deal == bias.tally[0]) & tally.rows_in(holdings))
    for some in batches(rows, ROWS_AT_ONCE):
        own = rows_of(holdings, some)
        ranked += _ranked(tally.sums(own, np.arange(len(some)), len(some)), own, bias)
    return ranked


def _rank_boards(sample: Sample, holdings: Holdings, seats: Column, bias: Bias) -> Ranked:
    deal, ranked = bias.tally[0], []
    rows = np.flatnonzero((holdings.deal == deal) & holdings.whole & (sample.places[seats] == 0))
    for some in batches(rows, ROWS_AT_ONCE):
        sums = tallies.of_boards(sample, sample.deals[deal], sample.seats.hand[seats[some]])
        ranked += _ranked(sums, rows_of(holdings, some), bias)
    return ranked


def _ranked(sums: Column, holdings: Holdings, bias: Bias) -> Ranked:
    without = (sums[0, :, bias.kind] - sums[1, :, bias.kind]) * bias.sign <= 0
    columns = without.tolist(), (-holdings.stake).tolist(), holdings.hand.tolist()
    return nsmallest(_SEATS_KEPT, zip(*columns, strict=True))
