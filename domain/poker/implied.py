"""What a record only implies, such as the size of a call, filled in from the state of the hand."""

from collections.abc import Callable
from typing import Any, Final

from cardspeak.domain.facts import Fact, Seat
from cardspeak.domain.money import Chips
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker import posting
from cardspeak.domain.poker.table import Table


def spell_out(table: Table, fact: Fact) -> Fact:
    spell = _SPELLINGS.get(type(fact))
    return fact if spell is None else spell(table, fact)


def _call(table: Table, fact: f.Call) -> Fact:
    if not fact.implied:
        return fact
    seat, street = fact.seat, table.street
    to = min(street.price, table.all_in_total(seat))
    due = to - street.bets[seat]
    if due <= 0:
        return f.Check(seat, implied=True)
    if to == table.all_in_total(seat):
        return f.AllIn(seat, to, implied=True)
    return f.Call(seat, due, implied=True)


def _bet(table: Table, fact: f.Bet) -> Fact:
    return f.AllIn(fact.seat, fact.to) if fact.to == table.all_in_total(fact.seat) else fact


def _finishing_stack(table: Table, fact: f.FinishingStack) -> Fact:
    if not table.over or table.voided:
        return fact
    seat, stack = fact.seat, fact.stack
    owner, uncalled = table.ledger.uncalled()
    paid = stack - _kept(table, seat) - (uncalled if seat == owner else 0)
    return f.Payout(seat, paid, stack) if paid > 0 else fact


def _kept(table: Table, seat: Seat) -> Chips:
    known = table.stacks[seat] is not None
    return table.stack_left(seat) if known else table.ledger.behind[seat]


def _post(table: Table, fact: f.Post) -> Fact:
    return posting.as_posted(table, fact) if fact.implied else fact


def _show(table: Table, fact: f.Show) -> Fact:
    return fact if fact.cards else f.Show(fact.seat, table.holes[fact.seat])


def _exposed(table: Table, fact: f.Exposed) -> Fact:
    seat, card = fact.seat, fact.card
    if card not in table.holes[seat]:
        return fact
    return f.Exposed(seat, card, fact.new, was_first=table.holes[seat][0] == card)


_SPELLINGS: Final[dict[type[Fact], Callable[[Table, Any], Fact]]] = {
    f.Call: _call,
    f.Bet: _bet,
    f.FinishingStack: _finishing_stack,
    f.Post: _post,
    f.Show: _show,
    f.Exposed: _exposed,
}
