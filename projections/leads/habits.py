"""A player's habits, as counts by spot and by what they did there, and how far apart two are."""

from typing import NamedTuple

import numpy as np

from cardspeak.projections.leads.columns import Column
from cardspeak.projections.leads.p_values import chi_square_below
from cardspeak.projections.leads.sample import Act, Sample

CELLS = 24  # For each spot.
# The first spot of each kind.
OPEN = 0  # One for each of six positions.
AFTER_LIMP, RERAISE, FOUR_BET = 6, 7, 8
BET = 9  # One for each street after the flop.
RAISE = 12
ROUNDING = 13  # How amounts are rounded: before the flop, and after.
ACTS = 15  # Folds, calls and so on: before the flop or after, and facing a bet or not.
SPOTS = 19
SIZES, PLAY = slice(ACTS), slice(ACTS, SPOTS)
_ROUND_TO = (1, 2, 4, 10, 20)  # Parts of a big blind.


class Difference(NamedTuple):
    """Pearson's test of two players' counts, added up over spots. Each field is by pair."""

    chi_square: Column
    freedom: Column
    weight: Column  # What `chi_square` would be for habits with nothing in common.

    @property
    def distance(self) -> Column:
        """About 0 for the same habits, and 1 for those with nothing in common."""
        return np.asarray((self.chi_square - self.freedom) / np.maximum(self.weight, 1))

    def p_value(self, least: float) -> float:
        """For one pair: the chance of so small a difference, were the distance `least` or more."""
        chi_square, freedom, weight = map(float, self)
        return chi_square_below(chi_square, max(freedom, 1), least * weight)


def difference(ones: Column, others: Column) -> Difference:
    """Both are counts by pair, spot and cell."""
    a, b = ones.sum(-1).astype(float), others.sum(-1).astype(float)
    both, pooled = a * b > 0, ones + others
    gaps = (ones * b[..., None] - others * a[..., None]) ** 2 / np.maximum(pooled, 1)
    chi_square = gaps.sum(-1) / np.maximum(a * b, 1)
    freedom = ((pooled > 0).sum(-1) - 1) * both
    weight = 4 * a * b / np.maximum(a + b, 1)
    return Difference(chi_square.sum(-1), freedom.sum(-1), weight.sum(-1))


def directions(counts: Column) -> Column:
    """Each player's sizes as a unit vector. Like habits point the same way."""
    sizes = counts[:, SIZES].reshape(len(counts), -1)
    return np.asarray(np.sqrt(sizes / sizes.sum(1, keepdims=True)), np.float32)


def sized_bets(counts: Column) -> Column:
    return np.asarray(counts[..., :ROUNDING, :].sum((-1, -2)))


def habits_in(sample: Sample) -> tuple[Column, Column]:
    """A row for each thing that a player did: their seat, and its spot × CELLS + its cell."""
    moves = sample.moves
    made = np.flatnonzero(moves.act != Act.WAIT)
    situation = ACTS + 2 * (moves.street[made] > 0) + (moves.raises[made] > 0)
    acts = situation * CELLS + moves.act[made]
    rows = np.flatnonzero(moves.raised_to > 0)
    seat, street, raises, total = (
        c[rows] for c in (moves.seat, moves.street, moves.raises, moves.raised_to)
    )
    hand, place = sample.seats.hand[seat], sample.places[seat]
    increase = moves.paid[rows] - moves.due[rows]
    multiple = total / np.maximum(total - increase, 0.01)
    fraction = increase / np.maximum(moves.pot[rows] + moves.due[rows], 0.01)
    calls = np.flatnonzero(moves.act == Act.CALL)
    first_call = np.full(len(sample.hands.size), len(moves.act))
    np.minimum.at(first_call, sample.seats.hand[moves.seat[calls]], calls)
    # The blinds, and then the seats counted back from the button.
    position = np.where(place < 2, place, np.minimum(1 + sample.hands.size[hand] - place, 5))
    opening = np.where(first_call[hand] < rows, AFTER_LIMP, OPEN + position)
    kinds = [(street == 0) & (raises == 0), street == 0, raises == 0]
    spot = np.select(
        kinds, [opening, np.where(raises > 1, FOUR_BET, RERAISE), BET + street - 1], RAISE
    )
    size = np.select(kinds[:2], [4 * (multiple - 2), 2 * (multiple - 2)], 12 * fraction)
    sizes = spot * CELLS + np.clip(np.rint(size), 0, CELLS - 1).astype(int)

    whole = [np.abs(total * parts - np.rint(total * parts)) < 0.002 for parts in _ROUND_TO]
    rounding = (ROUNDING + (street > 0)) * CELLS + np.argmax([*whole, total > 0], 0)
    return np.concatenate([moves.seat[made], seat, seat]), np.concatenate([acts, sizes, rounding])
