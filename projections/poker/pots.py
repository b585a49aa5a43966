"""Main and side pots."""

from typing import NamedTuple

from cardspeak.domain.facts import Seat
from cardspeak.domain.money import Chips
from cardspeak.domain.poker.ledger import BOTTOMLESS
from cardspeak.domain.poker.table import Table
from cardspeak.projections.ruling import Pot


class _Level(NamedTuple):
    """The most that a player can win from each opponent's ante, and from their bets."""

    ante: Chips
    live: Chips


def build_pots(table: Table) -> tuple[list[Pot], dict[Seat, Chips]]:
    """The pots, main pot first, and the uncalled chips that are in none of them."""
    ledger = table.ledger
    owner, uncalled = ledger.uncalled()
    returned = {owner: uncalled} if uncalled else {}
    holders = sorted(table.live + table.mucked)
    live = ledger.live
    called = live[owner] - uncalled
    if called and all(live[seat] >= called for seat in holders):
        return [Pot(ledger.total() - uncalled, holders)], returned

    live, antes = list(live), list(ledger.antes)
    live[owner] = called
    levels = [_level(table, seat, live[seat]) for seat in range(table.size)]
    if sum(level.ante == BOTTOMLESS for level in levels) == 1:
        second, most = sorted([0, *antes])[-2:]
        if most > second:
            seat = antes.index(most)
            antes[seat] = second
            returned[seat] = returned.get(seat, 0) + most - second

    layers = [
        (level, [seat for seat in holders if levels[seat] >= level])
        for level in sorted({levels[seat] for seat in holders})
    ]
    # Above every hand still held, a layer goes to the last of its players to give up their cards.
    layers += [(levels[seat], [seat]) for seat in reversed(table.left)]
    pots, below = [], 0
    for level, eligible in layers:
        upto = ledger.house + sum(min(ante, level.ante) for ante in antes)
        if level.ante == BOTTOMLESS:
            upto += sum(ledger.dead) + sum(min(bet, level.live) for bet in live)
        if upto > below:
            pots.append(Pot(upto - below, eligible))
            below = upto
    return pots, returned


def _level(table: Table, seat: Seat, live: Chips) -> _Level:
    ledger = table.ledger
    if seat in table.acting and not table.contenders:
        return _Level(BOTTOMLESS, BOTTOMLESS)  # They may yet match anything, or need not.
    ante = ledger.antes[seat]
    short = not ledger.live[seat] and not ledger.behind[seat] and ante < max(ledger.antes)
    return _Level(ante if short and table.stakes.trim_antes else BOTTOMLESS, live)
