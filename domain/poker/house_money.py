"""What a site does beside the play: money that it adds or moves, and hands that it cancels."""

from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.poker.facts import Aside, HandCancelled, HouseAdded
from cardspeak.domain.poker.incidents import NO_EFFECT
from cardspeak.domain.poker.table import Table

HOUSE_MONEY = Rule("house-money", Severity.NOTE, cites="manual: sites")
CANCELLED = Rule("cancelled", Severity.RULING, cites="manual: sites")


def add_to_pot(table: Table, fact: HouseAdded) -> None:
    """It goes to the main pot, and counts toward a pot limit."""
    table.ledger.house += fact.amount
    table.find(HOUSE_MONEY, None, amount=table.money(fact.amount))


def cancel(table: Table, _: HandCancelled) -> None:
    """A hand that has been won cannot be called off."""
    if table.over:
        table.find(NO_EFFECT, None, "cancel-over")
    elif table.voided is None:
        table.voided = table.find(CANCELLED, None)


def set_aside(table: Table, fact: Aside) -> None:
    """It changes nothing at the table, so it is kept for a projection to judge."""
    table.asides.append((table.event, fact))
