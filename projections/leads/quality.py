"""Tells how a record was kept, from counts by player, by file, and by player in a file.

One hand cannot tell whether its cards would be known whatever the play, since some formats write
shown cards as if they were dealt face up. Nor can it tell whether it was selected, as televised
hands are. So each block of hands is counted, and then assessed by the sums over all blocks.
"""

from typing import NamedTuple

import numpy as np

from cardspeak.domain.poker.facts import MAX_PLAYERS
from cardspeak.projections.leads.columns import Column, ids_of
from cardspeak.projections.leads.sample import ENOUGH, NEVER, Quality, Sample

_MIXER = 0x2545F4914F6CDD1D  # An odd multiplier, to make one id of two.


class Counts(NamedTuple):
    """Of seats."""

    seats: Column
    first: Column  # The first seat of its hand, so for a file this counts hands.
    unknown: Column
    forward: Column  # The player has moved one place round the table since their last hand.
    backward: Column
    still: Column
    lively: Column  # The hand saw a flop.
    stayed: Column  # The player saw the flop, or never folded.
    folds: Column  # Somebody folded in the hand.


class Counted(NamedTuple):
    ids: Column  # Sorted: those of the players, the files, and the players in each file.
    counts: Column  # A row for each id, and a column for each field of `Counts`.
    rows: Column  # For each of those three groupings, each seat's row.
    nameless: Column


def count(sample: Sample) -> Counted:
    seats, hands, place = sample.seats, sample.hands, sample.places
    size, nameless = hands.size[seats.hand], _nameless(sample)[seats.player]
    order = np.argsort(seats.player, kind="stable")
    step = np.zeros(len(size), np.int32)
    step[order[1:]] = -np.diff(place[order]) % size[order[1:]]
    each = Counts(
        np.ones(len(size), bool),
        place == 0,
        ~seats.known,
        step == 1,
        step == size - 1,
        (step == 0) & ~nameless,
        (hands.board_size[seats.hand] > 0) & (seats.last_street >= 0),
        (seats.last_street > 0) | (seats.folded == NEVER),
        np.bincount(seats.hand, seats.folded != NEVER)[seats.hand] > 0,
    )
    player = sample.player_ids[seats.player]
    source = ids_of(sample.sources)[hands.source[seats.hand]]
    keys = np.concatenate([player, source, player * _MIXER + source])
    ids, rows = np.unique(keys, return_inverse=True)
    counts = np.stack([np.bincount(rows, np.tile(column, 3)) for column in each], 1)
    return Counted(ids, counts.astype(np.int64), rows.reshape(3, -1), nameless)


def _nameless(sample: Sample) -> Column:
    """By player: whether they are named for a place, such as p1, and always sit in it."""
    names = {f"p{seat + 1}": seat for seat in range(MAX_PLAYERS)}
    own_seat = np.array([names.get(player.name, -1) for player in sample.players], int)
    player = sample.seats.player
    return np.asarray(np.bincount(player, sample.places != own_seat[player]) == 0)


def assess(sample: Sample, counted: Counted) -> Quality:
    """`counted` has this sample's rows, with the counts of all the hands."""
    total, (player, source, in_file) = Counts(*counted.counts.T), counted.rows
    always_of_seats, always_of_hands = (
        _always_known(total, total.seats),
        _always_known(total, total.first),
    )
    always = always_of_seats[player] | always_of_hands[source] | always_of_seats[in_file]
    lively, stayed = _mostly(total, total.lively, 0.9), _mostly(total, total.stayed, 0.8)
    return Quality(
        always & sample.seats.known,
        lively[player] | lively[source],
        stayed[player] | stayed[in_file],
        (total.seats[player] >= ENOUGH) | (total.first[source] >= ENOUGH),
        counted.nameless,
    )


def _always_known(total: Counts, hands: Column) -> Column:
    """The few gaps allowed move no result by much more than a third of a standard deviation."""
    return np.asarray((hands >= ENOUGH) & (total.unknown <= 0.2 * np.sqrt(hands)))


def _mostly(total: Counts, happened: Column, share: float) -> Column:
    """Whether a record looks picked, since it lacks the dull hands that any game is full of.

    It is not if it is unbroken: players move round the table a seat at a time, or never move. Nor
    can hands in which nobody ever folds have been picked for their action.
    """
    turning = np.maximum(total.forward, total.backward)
    unbroken = (turning >= 0.7 * total.seats) | (total.still >= 0.9 * total.seats)
    often = (happened >= share * total.seats) & (total.folds > 0)
    return np.asarray((total.seats >= ENOUGH) & often & ~unbroken)
