"""A hand's money, laid out for settling: the pots, what each player put in, and the claims."""

from operator import add

from msgspec import Struct

from cardspeak.domain.facts import Seat
from cardspeak.domain.money import Chips, places, to_chips
from cardspeak.domain.poker.facts import Payout
from cardspeak.domain.poker.table import Table
from cardspeak.projections.poker.pots import Pot, build_pots

Paid = list[Chips | None]  # From the pots, by seat. None where the starting stack is unknown.


class Books(Struct):
    scale: int
    chip: Chips
    pots: list[Pot]
    returned: dict[Seat, Chips]
    cost: list[Chips]  # What each player has in the pots.
    stated_rake: Chips | None
    readings: list[Paid]  # The ways to read the record's payouts, the likelier first.

    @property
    def total(self) -> Chips:
        return sum(self.cost)


def open_books(table: Table) -> Books:
    ledger = table.ledger
    pots, returned = build_pots(table)
    cost = list(map(add, ledger.live, map(add, ledger.antes, ledger.dead)))
    for seat, chips in returned.items():
        cost[seat] -= chips
    readings = _readings(table, returned) if table.closed and table.claims else []
    books = Books(table.opening.scale, 1, pots, returned, cost, table.stated_rake, readings)
    if (chip := table.rules.chip) is not None:
        _refine(books, places(chip))
        books.chip = to_chips(chip, books.scale)
    return books


def _readings(table: Table, returned: dict[Seat, Chips]) -> list[Paid]:
    paid: Paid = [0] * table.size
    winnings = False
    stacks, behind = table.opening.stacks, table.ledger.behind
    for _, claim in table.claims:
        seat = claim.seat
        if claim.stack is None:
            assert isinstance(claim, Payout)
            paid[seat] = (paid[seat] or 0) + claim.amount
            winnings = True
        elif stacks[seat] is None:
            paid[seat] = None
        else:
            paid[seat] = claim.stack - behind[seat] - returned.get(seat, 0)
    # Winnings may or may not include an uncalled bet.
    if winnings and returned and all((paid[seat] or 0) >= back for seat, back in returned.items()):
        return [paid, [chips and chips - returned.get(seat, 0) for seat, chips in enumerate(paid)]]
    return [paid]


def _refine(books: Books, scale: int) -> None:
    """The house's chip may be finer than anything that the record writes."""
    if scale <= books.scale:
        return
    zoom: int = 10 ** (scale - books.scale)
    books.scale = scale
    for pot in books.pots:
        pot.amount *= zoom
    books.returned = {seat: chips * zoom for seat, chips in books.returned.items()}
    books.cost = [chips * zoom for chips in books.cost]
    books.stated_rake = books.stated_rake and books.stated_rake * zoom
    books.readings = [[chips and chips * zoom for chips in paid] for paid in books.readings]
