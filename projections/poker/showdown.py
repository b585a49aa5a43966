"""Who shows when, and what their cards make."""

from typing import NamedTuple

from cardspeak.domain import ranking
from cardspeak.domain.cards import UNKNOWN, Cards
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.domain.poker.facts import Muck, Show
from cardspeak.domain.poker.table import Table
from cardspeak.domain.ranking import Category
from cardspeak.projections.ruling import Pot

SHOW_ORDER = Rule("show-order", Severity.NOTE, cites="TDA 18")
MUCKED_WINNER = Rule("mucked-winner", Severity.NOTE, cites="TDA 13")
LAST_HAND = Rule("last-hand", Severity.NOTE, cites="TDA 37")

MAX_HOLE_SHOWN = 8


class Made(NamedTuple):
    category: Category
    five: Cards
    low: Cards  # Empty without a low.


def showdown_order(table: Table) -> list[Seat]:
    """From the last round's last aggressor, else from the button's left, clockwise."""
    seats = table.contenders
    first = seats.index(table.aggressor) if table.aggressor in seats else 0
    return seats[first:] + seats[:first]


def best_five(table: Table, seat: Seat, board: Cards) -> Made | None:
    """None where a card is unknown or too few are out, or the player holds a heap of them."""
    variant, hole = table.variant, table.holes[seat]
    if UNKNOWN in hole + board or not 0 < len(hole) <= MAX_HOLE_SHOWN:
        return None
    fives = list(variant.fives(hole, board))
    if not fives:
        return None
    five = max(fives, key=variant.ranking.strength)
    low = max(fives, key=ranking.low_strength)
    has_low = variant.has_low and ranking.low_strength(low) != ranking.NO_LOW
    category = variant.ranking.category(variant.ranking.strength(five))
    return Made(category, _as_read(five, category), _as_low(low) if has_low else ())


def showdown_notes(table: Table, order: list[Seat], pots: list[Pot]) -> list[Finding]:
    notes = []
    # When a player is all-in, everyone tables at once. Software lists hands in an order of its own.
    declared = [seat for seat in table.declared if seat in order]
    if table.rules.dealer == "human" and all(table.ledger.behind[seat] for seat in order):
        for seat, due in zip(declared, order, strict=False):
            if seat != due:
                player, first = table.name(seat), table.name(due)
                notes.append(SHOW_ORDER.found(_event(table, seat), seat, player=player, due=first))
                break
    for seat in table.mucked:
        if any(_would_win(table, seat, pot) for pot in pots):
            notes.append(MUCKED_WINNER.found(_event(table, seat), seat, player=table.name(seat)))
    if len(table.live) == 1 and table.has_wrong_count(seat := table.live[0]):
        count = len(table.holes[seat])
        notes.append(LAST_HAND.found(None, seat, player=table.name(seat), count=count))
    return notes


def _would_win(table: Table, seat: Seat, pot: Pot) -> bool:
    rivals = [other for other in pot.eligible if other in table.live]
    holes = [table.holes[other] for other in (seat, *rivals)]
    if seat not in pot.eligible or not rivals or not table.board_complete:
        return False
    if table.has_wrong_count(seat) or not all(holes) or any(UNKNOWN in hole for hole in holes):
        return False
    variant = table.variant
    for board in table.boards:
        for strength in (variant.high, variant.low)[: 1 + variant.has_low]:
            if UNKNOWN not in board:
                mine, *theirs = (strength(hole, board) for hole in holes)
                if mine and mine >= max(theirs):
                    return True
    return False


def _event(table: Table, seat: Seat) -> int:
    facts = enumerate(table.facts)
    return max(n for n, fact in facts if isinstance(fact, Show | Muck) and fact.seat == seat)


def _as_read(five: Cards, category: Category) -> Cards:
    """Larger groups first, then higher ranks, with a low ace last."""
    ranks = [card >> 2 for card in five]
    cards = sorted(five, key=lambda card: (ranks.count(card >> 2), card), reverse=True)
    straight = category in (Category.STRAIGHT, Category.STRAIGHT_FLUSH)
    if straight and (cards[0] >> 2) - (cards[1] >> 2) > 1:
        cards.append(cards.pop(0))
    return tuple(cards)


def _as_low(five: Cards) -> Cards:
    return tuple(sorted(five, key=lambda card: ((card >> 2) + 1) % 13, reverse=True))
