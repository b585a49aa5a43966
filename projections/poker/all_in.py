"""What each hand was worth when the betting ended with cards still to come."""

from fractions import Fraction
from typing import NamedTuple

from cardspeak.domain.cards import UNKNOWN, Cards
from cardspeak.domain.facts import Seat
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.projections.poker.equity import can_count, equities, fields_of
from cardspeak.projections.poker.preflop_equity import preflop_equities
from cardspeak.projections.ruling import Ruling, Status


class AllIn(NamedTuple):
    street: int
    equity: dict[Seat, Fraction]  # Of the main pot. Empty if it cannot be known.
    expected: dict[Seat, Fraction]  # Chips from all the pots, after rake.


def all_in_of(hand: PokerHand, ruling: Ruling) -> AllIn | None:
    """None unless two or more hands went to a showdown with no betting on the last street."""
    seats, variant = hand.seats.contenders, hand.variant
    if len(seats) < 2 or ruling.status is not Status.SETTLED:
        return None
    street = hand.last_street_of_betting
    if street >= variant.last_street:
        return None
    holes = tuple(_known_cards(hand, seat) for seat in seats)
    board = tuple(hand.board.runs[0][: variant.board_sizes[street]])
    fields = fields_of(ruling.pots, seats)
    is_sound = not (hand.deck.fouls or hand.board.faulted or hand.opening.two_boards)
    is_settled = fields and all(fields) and all(pot.won is not None for pot in ruling.pots)
    if not (is_sound and is_settled and can_count(variant, holes, board)):
        return AllIn(street, {}, {})
    shares = (
        equities(variant, holes, board, fields)
        if board
        else preflop_equities(variant, holes, fields)
    )
    paid = [sum((pot.won or {}).values()) for pot in ruling.pots]
    expected = {
        seat: sum((pot[at] * chips for pot, chips in zip(shares, paid, strict=True)), Fraction())
        for at, seat in enumerate(seats)
    }
    return AllIn(street, dict(zip(seats, shares[0], strict=True)), expected)


def _known_cards(hand: PokerHand, seat: Seat) -> Cards:
    hole = hand.cards.holes[seat]
    return hole if hole and UNKNOWN not in hole else hand.cards.shown.get(seat, ())
