"""Home games' ledgers, for a terminal and as lines of JSON."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.formats.report.layout import Page, signed
from cardspeak.projections.across.checks import Violation
from cardspeak.projections.across.identity import with_id
from cardspeak.projections.across.ledger import Ledger, LedgerRow

HEADS = ("player", "hands", "buy-ins", "cash-outs", "stack", "result")


def title_of(ledger: Ledger) -> Phrase:
    first, last = ledger.first, ledger.last
    return say(
        "ledger.title", site=first.site, date=ledger.date, first=first.number, last=last.number
    )


def verdict_on(ledger: Ledger) -> Phrase:
    return say(f"ledger.{ledger.balance}", total=signed(ledger.total), missing=ledger.missing)


def cells_of(ledger: Ledger, row: LedgerRow) -> list[str]:
    """A player's row under `HEADS`."""
    name = row.player
    if sum(other.player == name for other in ledger.players) > 1:
        name = with_id(name, row.id)
    if row.other_names:
        name += f" ({', '.join(row.other_names)})"
    sums = (f"{_sum(row, amounts):f}" for amounts in (row.buy_ins, row.cash_outs))
    return [name, f"{row.hands:,}", *sums, f"{row.stack:f}", signed(row.result)]


def _sum(row: LedgerRow, amounts: list[Decimal]) -> Decimal:
    return sum(amounts, 0 * row.stack)  # Nothing has the game's decimal places too.


def add_ledgers(page: Page, ledgers: Iterable[Ledger]) -> None:
    for ledger in ledgers:
        page.add()
        page.add(page.word(title_of(ledger)))
        heads = [page.text(f"ledger.column.{head}") for head in HEADS]
        page.table([heads, *(cells_of(ledger, row) for row in ledger.players)], "lrrrrr")
        page.add(page.word(verdict_on(ledger)), 2)
        for change in ledger.changes:
            page.add(page.word(change.says), 2)


def notes_on(ledger: Ledger) -> Iterator[tuple[Violation, dict[str, Any]]]:
    """The game, each player and each change, as a finding with the keys that its line adds."""
    span = ledger.last, (ledger.first,)
    says = say("ledger.game", title=title_of(ledger), verdict=verdict_on(ledger))
    game = {"balance": ledger.balance, "amount": ledger.total, "count": ledger.hands}
    yield Violation("ledger", says, span[0], None, span[1]), game | {"date": ledger.date}
    for row in ledger.players:
        sums: dict[str, Value] = {
            "bought": _sum(row, row.buy_ins),
            "cashed": _sum(row, row.cash_outs),
            "stack": row.stack,
        }
        says = say("ledger.player", player=row.player, result=signed(row.result), **sums)
        own = {"id": row.id, "other_names": row.other_names, "count": row.hands}
        money = {"buy_ins": row.buy_ins, "cash_outs": row.cash_outs, "stack": row.stack}
        finding = Violation("ledger", says, span[0], row.player, span[1])
        yield finding, own | money | {"amount": row.result, "date": ledger.date}
    for change in ledger.changes:
        stacks = {"was": change.was, "now": change.now, "amount": change.now - change.was}
        finding = Violation("stack-change", change.says, change.hand, change.player)
        yield finding, stacks | {"made_by": change.made_by, "other": change.admin}
