"""Turns hands, one at a time, into the columns of a `Sample`."""

from array import array
from dataclasses import dataclass, field

import numpy as np

from cardspeak.domain.cards import UNKNOWN, Cards
from cardspeak.domain.facts import Seat
from cardspeak.projections.across.checks import EndedHand, PlayerId
from cardspeak.projections.leads.columns import Column
from cardspeak.projections.leads.sample import (
    MOST_CARDS_HELD,
    NEVER,
    NONE,
    UNSET,
    DealKind,
    HandColumns,
    MoveColumns,
    Sample,
    SeatColumns,
)

_FACE_DOWN = bytes([UNKNOWN] * MOST_CARDS_HELD)
# How many values each move adds to `SampledPlay.moves` and `amounts`, in `MoveColumns`' order.
MOVE_WIDTH, _AMOUNTS_WIDTH = 7, 5


@dataclass
class SampledPlay:
    """One hand's share of the columns, with its seats and moves counted from 0."""

    moves: list[int] = field(default_factory=list)
    amounts: list[float] = field(default_factory=list)
    folded: dict[Seat, int] = field(default_factory=dict)
    last_street: dict[Seat, int] = field(default_factory=dict)
    nets: list[float] = field(default_factory=list)
    settings: list[float] = field(default_factory=list)
    all_in: int = NONE
    fixed_limit: bool = False
    banker: int = NONE
    blind: int = 1


class SampleBuilder:
    def __init__(self) -> None:
        self.not_modelled = 0  # Hands left out.
        self._players: dict[PlayerId, int] = {}
        self._deals: dict[DealKind, int] = {}
        self._sources: dict[str, int] = {}
        self._hands: list[int] = []
        self._seats: list[int] = []
        self._moves: list[int] = []
        self._nets: list[float] = []
        self._settings: list[float] = []
        self._blinds: list[int] = []
        self._amounts: list[float] = []
        self._boards: list[bytes] = []
        self._cards: list[bytes] = []

    def add(
        self, ended: EndedHand, deal: DealKind, dealt: list[Cards], board: Cards, play: SampledPlay
    ) -> None:
        size = deal.size
        for seat, hole in enumerate(dealt):
            name = ended.person(seat)
            who = PlayerId(deal.site, name) if name else ended.occupant(seat)
            player = self._players.setdefault(who, len(self._players))
            folded, last_street = play.folded.get(seat, NEVER), play.last_street.get(seat, NONE)
            self._seats += (player, folded, last_street, not name)
            is_known = len(hole) == size and UNKNOWN not in hole
            self._cards.append(bytes(hole) + _FACE_DOWN[size:] if is_known else _FACE_DOWN)
        self._moves += play.moves
        self._amounts += play.amounts
        self._nets += play.nets or [0.0] * len(dealt)
        self._settings += play.settings or [UNSET] * len(dealt)
        self._blinds.append(play.blind)
        kind = self._deals.setdefault(deal, len(self._deals))
        source = self._sources.setdefault(ended.ref.source, len(self._sources))
        self._hands += (ended.ref.index, len(play.moves) // MOVE_WIDTH, kind, source, len(dealt))
        self._hands += (len(board), play.all_in, play.fixed_limit, play.banker)
        self._boards.append(bytes(board) + _FACE_DOWN[len(board) : 5])

    def sample(self) -> Sample:
        by_hand = np.asarray(array("q", self._hands)).reshape(-1, 9).T
        moves, deal, source, size, *others = by_hand[1:].astype(np.int32, "C")
        first, first_move = (each.cumsum(dtype=np.int32) - each for each in (size, moves))
        boards, blinds = _bytes(self._boards, 5), np.array(self._blinds, float)
        hands = HandColumns._make(
            (by_hand[0].copy(), deal, source, first, size, *others, boards, blinds)
        )

        player, folded, last_street, anonymous = _columns(array("i", self._seats), 4)
        hand = np.arange(len(size), dtype=np.int32).repeat(size)
        folded = folded + first_move[hand] * (folded != NEVER)
        net, setting = np.array([self._nets, self._settings], np.float32)
        cards = _bytes(self._cards, MOST_CARDS_HELD)
        known = cards[:, 0] != UNKNOWN
        seats = SeatColumns(
            hand, player, folded, last_street, anonymous > 0, net, setting, cards, known
        )

        seat, foe, *rest, rivals, may_raise = _columns(array("i", self._moves), MOVE_WIDTH)
        offset = first.repeat(moves)
        made = (
            seat + offset,
            foe + offset * (foe != NONE),
            *rest,
            rivals.astype(np.int8),
            may_raise > 0,
        )
        amounts = _columns(array("f", self._amounts), _AMOUNTS_WIDTH)
        names = list(self._players), list(self._sources), list(self._deals)
        return Sample(*names, hands, seats, MoveColumns(*made, *amounts))


def _columns(values: "array[int] | array[float]", width: int) -> Column:
    return np.asarray(values).reshape(-1, width).T.copy()


def _bytes(rows: list[bytes], width: int) -> Column:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, width)
