"""Who wins each pot. Where cards are unknown there is more than one possible outcome."""

from collections.abc import Callable, Iterator
from itertools import combinations, islice, product
from typing import Final, NamedTuple

from cardspeak.domain.cards import UNKNOWN, Card, Cards, known
from cardspeak.domain.facts import Seat
from cardspeak.domain.poker.facts import MAX_PLAYERS
from cardspeak.domain.poker.table import Table
from cardspeak.domain.ranking import NO_LOW, Strength
from cardspeak.projections.ruling import Pot

MAX_OUTCOMES = 256

Seats = tuple[Seat, ...]
Possible = dict[Seat, frozenset[Strength]]

_ANYTHING = frozenset(range(12))  # Enough strengths to put ten hands in any order.


class Winners(NamedTuple):
    """Of one pot on one board, from the button's left."""

    high: Seats
    low: Seats = ()


Outcome = list[tuple[Winners, ...]]  # By pot, then by board.

_ALONE: Final = [(Winners((seat,)),) for seat in range(MAX_PLAYERS)]


def possible_outcomes(table: Table, pots: list[Pot]) -> list[Outcome]:
    """One, if the record decides. The list is cut short past MAX_OUTCOMES."""
    if len(pots) == 1 and len(table.live) == 1 and table.live[0] in pots[0].eligible:
        return [[_ALONE[table.live[0]]]]
    fields = [contestants(table, pot) for pot in pots]
    if all(len(field) == 1 for field in fields):
        return [[_ALONE[seat] for (seat,) in fields]]
    if (
        len(table.boards) == 1
        and not table.variant.has_low
        and (sure := _plain_showdown(table, fields))
    ):
        return [sure]
    by_board = [_on_board(table, fields, board) for board in table.boards]
    outcomes = islice(product(*by_board), MAX_OUTCOMES + 1)
    return [list(zip(*outcome, strict=True)) for outcome in outcomes]


def contestants(table: Table, pot: Pot) -> Seats:
    """A pot whose players all muck goes to the last of them to hold cards."""
    live = tuple([seat for seat in pot.eligible if seat in table.live])
    return live or (max(pot.eligible, key=table.left.index),)


def _plain_showdown(table: Table, fields: list[Seats]) -> Outcome | None:
    """The usual one: a single board, no low, and every card known."""
    board, strengths = table.boards[0], [0] * table.size
    for seat in table.live:
        hole = table.holes[seat]
        if not hole or UNKNOWN in hole or UNKNOWN in board:
            return None
        strengths[seat] = table.variant.high(hole, board)
    outcome: Outcome = []
    for field in fields:
        best = max([strengths[seat] for seat in field])
        outcome.append((Winners(tuple([seat for seat in field if strengths[seat] == best])),))
    return outcome


def _on_board(table: Table, fields: list[Seats], board: Cards) -> list[tuple[Winners, ...]]:
    variant = table.variant
    highs = _chains(fields, _possible(table, board, variant.high), None, qualifies=False)
    lows: list[list[Seats]] = [[()] * len(fields)]
    if variant.has_low:
        chains = _chains(fields, _possible(table, board, variant.low), None, qualifies=True)
        lows = list(islice(chains, MAX_OUTCOMES + 1))
    distinct: dict[tuple[Winners, ...], None] = {}
    for high_chain in highs:
        for low_chain in lows:
            outcome = tuple(
                Winners(high, () if len(high) == 1 and low == high else low)
                for high, low in zip(high_chain, low_chain, strict=True)
            )
            distinct[outcome] = None
            if len(distinct) > MAX_OUTCOMES:
                return list(distinct)
    return list(distinct)


def _chains(
    fields: list[Seats], possible: Possible, before: Seats | None, *, qualifies: bool
) -> Iterator[list[Seats]]:
    """Whoever wins a pot also wins every later one that they are in."""
    if not fields:
        yield []
        return
    field, *later = fields
    carried = tuple(seat for seat in before or () if seat in field)
    choices: list[Seats]
    if len(field) == 1:
        choices = [field]
    elif carried or before == ():
        choices = [carried]
    else:
        choices = _best_of(field, possible, qualifies=qualifies)
    for winners in choices:
        for rest in _chains(later, possible, winners, qualifies=qualifies):
            yield [winners, *rest]


def _best_of(field: Seats, possible: Possible, *, qualifies: bool) -> list[Seats]:
    floors = {seat: min(possible[seat]) for seat in field}
    best = max(floors.values())
    no_low: list[Seats] = [()] if qualifies and best == NO_LOW else []
    if all(len(possible[seat]) == 1 for seat in field):
        return no_low or [tuple(seat for seat in field if floors[seat] == best)]
    hopeful = [seat for seat in field if max(possible[seat]) >= best]
    choices = no_low
    for count in range(1, len(hopeful) + 1):
        for winners in combinations(hopeful, count):
            shared = frozenset.intersection(*(possible[seat] for seat in winners))
            beaten = [floors[seat] for seat in field if seat not in winners]
            if max(shared, default=-1) > max(beaten, default=NO_LOW if qualifies else -1):
                choices.append(winners)
    return choices


def _possible(table: Table, board: Cards, strength: Callable[[Cards, Cards], Strength]) -> Possible:
    """What each hand could be worth. It may allow too much, so that it never accuses wrongly."""
    if UNKNOWN in board:
        return dict.fromkeys(table.live, _ANYTHING)
    by_hole: dict[Cards, frozenset[Strength]] = {}
    by_pair: dict[Cards, Strength] = {}
    for seat in table.live:
        hole = table.holes[seat]
        if hole in by_hole:
            continue
        if hole and UNKNOWN not in hole:
            by_hole[hole] = frozenset((strength(hole, board),))
            continue
        floor = strength(known(hole), board) if table.variant.uses_two else 0
        pairs = _unseen_pairs(table, hole or (UNKNOWN, UNKNOWN), board)
        by_pair |= {pair: strength(pair, board) for pair in pairs if pair not in by_pair}
        worth = frozenset(max(floor, by_pair[pair]) for pair in pairs)
        by_hole[hole] = worth or frozenset((floor,))
    return {seat: by_hole[table.holes[seat]] for seat in table.live}


def _unseen_pairs(table: Table, hole: Cards, board: Cards) -> list[Cards]:
    """The two-card holdings to try. Suits matter only where the board has three of one."""
    suits = [card & 3 for card in board]
    deck = [card for card in range(UNKNOWN) if not table.gone >> card & 1]
    pairs = list(product(known(hole), deck))
    if hole.count(UNKNOWN) > 1:
        pairs += combinations(deck, 2)

    def kind(card: Card) -> int:
        return card if suits.count(card & 3) >= 3 else -1 - (card >> 2)

    kinds = [kind(card) for card in range(UNKNOWN)]
    return list({(kinds[one], kinds[other]): (one, other) for one, other in pairs}.values())
