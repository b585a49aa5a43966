"""The data that the statistical checks work on: columns with a row per hand, seat and move."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from cardspeak.domain.cards import Cards
from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import RIVER, Game, Variant, variant_of
from cardspeak.projections.across.checks import PlayerId
from cardspeak.projections.leads import strength
from cardspeak.projections.leads.columns import Column, batches, groups, ids_of, rows_of, stacked
from cardspeak.projections.leads.strength import BOARD_SIZES

Name = TypeVar("Name", bound=Hashable)

NONE = -1
NEVER = 2**31 - 1
ENOUGH = 20  # The fewest hands from which to tell how a record was kept.
MOST_CARDS_HELD = 13
MOST_SEATS = 32
FOULED, UNSET = -1.0, -2.0

# A score for each holding, and for each named kind, a mask of the holdings of that kind.
Classified = tuple[Column, list[tuple[Phrase, Column]]]


class Act(IntEnum):
    WAIT = 0  # Not a choice: marks that the player is still in as a street begins.
    FOLD = 1
    CHECK = 2
    CALL = 3
    RAISE = 4


class DealKind(NamedTuple):
    """One game as one site deals it. Hands of one kind are tested together."""

    site: str
    game: str
    size: int
    deck: Cards
    rules: PokerRules | None  # Those that rank hands. None for a game with no board or betting.
    classify: Callable[[Column], Classified]

    @property
    def variant(self) -> Variant | None:
        return None if self.rules is None else variant_of(Game(self.game), self.rules)

    @property
    def name(self) -> Phrase:
        game = say(f"game.{self.game}")
        return say("leads.game-at", game=game, site=self.site) if self.site else game


class HandColumns(NamedTuple):
    ref: Column  # The hand's `HandRef.index`.
    deal: Column  # An index into `Sample.deals`.
    source: Column
    first: Column  # The hand's first row in `Sample.seats`.
    size: Column
    board_size: Column  # The cards on the board, or on the first if it was run more than once.
    all_in: Column  # The board's size when the betting ended with cards to come, or NONE.
    fixed_limit: Column
    banker: Column  # In 十三支: the place of the one player whom all the others play, or NONE.
    board: Column
    blind: Column  # The big blind, in the record's smallest chips.


class SeatColumns(NamedTuple):
    hand: Column
    player: Column
    folded: Column  # The row in `Sample.moves` at which the player folded or timed out, or NEVER.
    last_street: Column  # The last street that the player saw, or NONE if no moves are kept.
    anonymous: Column  # The site hides who plays, so the name stands only for a seat.
    net: Column  # The player's result, or 0 if unknown. All money is in big blinds, or in points.
    setting: Column  # In 十三支: the rows that the setting can expect to win, FOULED or UNSET.
    cards: Column
    known: Column


class MoveColumns(NamedTuple):
    seat: Column
    foe: Column  # The seat whose bet the player faces, or else their only opponent, or NONE.
    street: Column
    act: Column
    raises: Column  # Bets and raises earlier on the street.
    rivals: Column  # Opponents still in the hand.
    may_raise: Column  # The player and an opponent both have chips beyond a call.
    due: Column
    paid: Column  # What the move put in, capped at what an opponent could match.
    pot: Column  # The pot before the move, less what the player is too short to call.
    invested: Column  # What the player had put in the hand before the move.
    raised_to: Column  # Where the size was the player's choice, and not all-in or a limit. Else 0.


class Quality(NamedTuple):
    """By seat: how the record was kept, as all the hands show it. See quality.py."""

    trusted: Column  # The cards would be known whatever the play, so have no selection bias.
    picked_for_action: Column  # The hands seem selected for their action.
    picked_for_player: Column  # They seem selected for this player's.
    well_sampled: Column  # The player or the file has enough hands for those two to be told.
    nameless: Column  # The name is only a position, such as p1, and so may be many people.

    @property
    def picked(self) -> Column:
        return np.asarray(self.picked_for_action | self.picked_for_player)


@dataclass(eq=False)
class Sample:
    """Some hands, few enough to fit in memory."""

    players: list[PlayerId]
    sources: list[str]
    deals: list[DealKind]
    hands: HandColumns
    seats: SeatColumns
    moves: MoveColumns
    assessed: Quality | None = None

    @property
    def quality(self) -> Quality:
        assert self.assessed is not None, "only a block of hands has been assessed"
        return self.assessed

    @property
    def trusted(self) -> Column:
        return self.quality.trusted

    @cached_property
    def people(self) -> Column:
        """By seat: whether the name is one person's, from hand to hand."""
        return np.asarray(~self.quality.nameless & ~self.seats.anonymous)

    @cached_property
    def player_ids(self) -> Column:
        """By player: a number that is the same in every sample."""
        return ids_of(self.players)

    @cached_property
    def places(self) -> Column:
        """By seat: its place at its table, from the button's left."""
        return np.asarray(np.arange(len(self.seats.hand)) - self.hands.first[self.seats.hand])

    def seat_ids(self, seats: Column) -> Column:
        """A number for each of these seats that is the same in every sample."""
        return np.asarray(self.indexes_of(seats) * MOST_SEATS + self.places[seats])

    def indexes_of(self, seats: Column) -> Column:
        """The `HandRef.index` of each of these seats' hands."""
        return np.asarray(self.hands.ref[self.seats.hand[seats]])

    @cached_property
    def put_in(self) -> Column:
        """By seat: all that the player had put in after their last move."""
        moves, amounts = self.moves, np.zeros(len(self.seats.hand), np.float32)
        np.maximum.at(amounts, moves.seat, moves.invested + moves.paid)
        return amounts

    @cached_property
    def folds(self) -> Column:
        """By seat: the row in `moves` at which the player chose to fold, or NONE."""
        rows, folds = np.flatnonzero(self.moves.act == Act.FOLD), np.full(len(self.places), NONE)
        folds[self.moves.seat[rows]] = rows
        return folds

    @cached_property
    def starting_strengths(self) -> tuple[Column, Column]:
        """By seat: `strengths` before the flop, which cost far less than the rest."""
        order = np.full(len(self.seats.hand), NONE, np.int32)
        shares = np.full(order.shape, NONE, np.float32)
        for variant, size, rows in self._known_holdings():
            fair = strength.every_holding(strength.deck_of(variant), size)
            points = np.sort(strength.starting_points(fair))
            for some in batches(rows, 20_000):
                order[some] = own = strength.starting_points(self.seats.cards[some, :size])
                places = points.searchsorted(own) + points.searchsorted(own, "right")
                shares[some] = places / (2 * len(points))
        return order, shares

    @cached_property
    def strengths(self) -> tuple[Column, Column]:
        """By seat and street: a strength that ranks the hands at a table, and its percentile among
        all holdings, from 0 to 1. Both are NONE where the cards are unknown or the street
        unseen."""
        seats, hands = self.seats, self.hands
        order = np.full((len(seats.hand), len(BOARD_SIZES)), NONE, np.int32)
        shares = np.full(order.shape, NONE, np.float32)
        order[:, 0], shares[:, 0] = self.starting_strengths
        for variant, size, rows in self._known_holdings():
            for street in range(1, RIVER + 1):
                for some in batches(rows[seats.last_street[rows] >= street], 600):
                    holes = seats.cards[some, :size]
                    boards = hands.board[seats.hand[some], : BOARD_SIZES[street]]
                    order[some, street] = own = strength.high(variant, holes, boards)
                    shares[some, street] = strength.share_beaten(variant, own, boards, size)
        return order, shares

    def _known_holdings(self) -> Iterator[tuple[Variant, int, Column]]:
        """Each poker game, the size of its holdings, and the seats whose cards are known."""
        seats = self.seats
        for kind, rows in groups(np.where(seats.known, self.hands.deal[seats.hand], NONE)):
            if kind != NONE and (variant := self.deals[kind].variant) is not None:
                yield variant, self.deals[kind].size, rows

    @cached_property
    def seats_of(self) -> dict[int, Column]:
        return dict(groups(self.seats.player))

    def table_of(self, hands: Column) -> Column:
        """For each hand, a row of its seats. A short table is padded by repeating its last seat."""
        sizes = self.hands.size[hands, None]
        places = np.minimum(np.arange(sizes.max(initial=1), dtype=np.int32), sizes - 1)
        return np.asarray(self.hands.first[hands, None] + places)

    def opponents_of(self, seats: Column) -> tuple[Column, Column]:
        """A row for each other seat at each one's table: its index in `seats`, and that seat."""
        table = self.table_of(self.seats.hand[seats])
        others = (np.diff(table, axis=1, prepend=NONE) > 0) & (table != seats[:, None])
        return np.nonzero(others)[0], table[others]

    def hands_among(self, seats: Column) -> int:
        return len(np.unique(self.seats.hand[seats]))

    def subset(self, chosen: Column) -> "Sample":
        """The hands for which `chosen` is true."""
        at_seat = chosen[self.seats.hand]
        at_move = at_seat[self.moves.seat]
        hands = rows_of(self.hands, chosen)
        seats = rows_of(self.seats, at_seat)
        moves = rows_of(self.moves, at_move)
        # A row's new number is the count of the chosen rows before it.
        hand, seat, move = (
            np.append(0, each).cumsum(dtype=np.int32) for each in (chosen, at_seat, at_move)
        )
        folded = np.where(seats.folded == NEVER, NEVER, move.take(seats.folded, mode="clip"))
        players, player = _in_use(self.players, seats.player)
        sources, source = _in_use(self.sources, hands.source)
        return Sample(
            players,
            sources,
            self.deals,
            hands._replace(source=source, first=seat[hands.first]),
            seats._replace(hand=hand[seats.hand], player=player, folded=folded),
            moves._replace(
                seat=seat[moves.seat], foe=np.where(moves.foe == NONE, NONE, seat[moves.foe])
            ),
            self.assessed and rows_of(self.assessed, at_seat),
        )

    def with_deals(self, deals: list[DealKind]) -> "Sample":
        """The same hands, with their kinds of deal numbered as in a longer list."""
        number = np.array([deals.index(deal) for deal in self.deals], np.int32)
        return replace(self, deals=deals, hands=self.hands._replace(deal=number[self.hands.deal]))

    @staticmethod
    def joined(samples: Sequence["Sample"]) -> "Sample":
        players: dict[PlayerId, int] = {}
        sources: dict[str, int] = {}
        deals: dict[DealKind, int] = {}
        all_hands, all_seats, all_moves = [], [], []
        hand = seat = move = 0  # The rows so far.
        for each in samples:
            hands, seats, moves = each.hands, each.seats, each.moves
            hands = hands._replace(
                deal=_numbers(deals, each.deals)[hands.deal],
                source=_numbers(sources, each.sources)[hands.source],
                first=hands.first + seat,
            )
            seats = seats._replace(
                hand=seats.hand + hand,
                player=_numbers(players, each.players)[seats.player],
                folded=seats.folded + np.int32(move) * (seats.folded != NEVER),
            )
            foe = moves.foe + np.int32(seat) * (moves.foe != NONE)
            all_hands.append(hands)
            all_seats.append(seats)
            all_moves.append(moves._replace(seat=moves.seat + seat, foe=foe))
            hand, seat, move = hand + len(hands.size), seat + len(seats.hand), move + len(foe)
        assessed = [each.assessed for each in samples if each.assessed]
        return Sample(
            list(players),
            list(sources),
            list(deals),
            stacked(all_hands),
            stacked(all_seats),
            stacked(all_moves),
            stacked(assessed) if assessed else None,
        )


def _numbers(known: dict[Name, int], names: list[Name]) -> Column:
    """Each name's number in `known`, to which new names are added."""
    return np.array([known.setdefault(name, len(known)) for name in names], np.int32)


def _in_use(names: list[Name], column: Column) -> tuple[list[Name], Column]:
    """The names that a column of indexes uses, and the column as indexes into those."""
    used, numbers = np.unique(column, return_inverse=True)
    return [names[at] for at in used.tolist()], numbers.astype(np.int32)
