"""The ruling on a poker hand: what each player should have won, and what they are owed."""

from collections.abc import Sequence
from operator import sub
from typing import cast

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Finding, Rule, Severity
from cardspeak.domain.money import Chips, to_amount
from cardspeak.domain.phrases import Value, say
from cardspeak.domain.poker import turns
from cardspeak.domain.poker.table import Table
from cardspeak.domain.poker.unknown_stacks import may_be_short
from cardspeak.projections.poker import claims
from cardspeak.projections.poker.asides import judge_asides, with_forfeits
from cardspeak.projections.poker.awards import award, winning_seats
from cardspeak.projections.poker.books import Books, open_books
from cardspeak.projections.poker.claims import Account
from cardspeak.projections.poker.gaps import allow_for_gaps
from cardspeak.projections.poker.rake import check_rake, is_doubtful
from cardspeak.projections.poker.showdown import showdown_notes, showdown_order
from cardspeak.projections.poker.winners import (
    MAX_OUTCOMES,
    Outcome,
    contestants,
    possible_outcomes,
)
from cardspeak.projections.ruling import Ruling, Status

PAYOUT = Rule("payout", Severity.VIOLATION, cites="TDA 13, 21, 23")
REDEAL_OF = Rule("redeal-of", Severity.NOTE, cites="TDA 37")
ODD_CHIP = Rule("odd-chip", Severity.NOTE, cites="TDA 21")


def settle_poker(table: Table) -> Ruling:
    books = open_books(table)
    ruling = _rule(table, books)
    if table.asides:
        judge_asides(table, books, ruling)
        allow_for_gaps(table, ruling)
    return ruling


def _rule(table: Table, books: Books) -> Ruling:
    ruling = Ruling(table.opening, Status.SETTLED, list(table.found), books.scale)
    if original := table.opening.details.redeal_of:
        ruling.findings.append(REDEAL_OF.found(0, None, original=original))
    if table.voided is not None:
        _refund(table, books, ruling)
        return ruling
    ruling.pots, ruling.returned = books.pots, books.returned
    if table.contenders:
        ruling.showdown_order = showdown_order(table)
    if not table.over:
        _leave_open(table, books, ruling)
        return ruling
    if table.contenders or table.has_wrong_count(table.live[0]):
        ruling.findings += showdown_notes(table, ruling.showdown_order, books.pots)

    outcomes = possible_outcomes(table, books.pots)
    if books.unstated_shares:
        books.readings = with_forfeits(books, outcomes[0]) if len(outcomes) == 1 else []
    if table.doubts and any(doubt.hides_amounts for doubt in table.doubts):
        _check_bounds(table, books, ruling, _any_contestant(table, books))
    elif len(outcomes) > 1:
        _settle_unknown_cards(table, books, outcomes, ruling)
    else:
        _settle(table, books, outcomes[0], ruling)
    return ruling


def _settle(table: Table, books: Books, outcome: Outcome, ruling: Ruling) -> None:
    account = claims.by_the_book(books, outcome)
    if books.readings and account.due not in books.readings:
        if None in books.readings[0]:
            _check_bounds(table, books, ruling, [winning_seats(pot) for pot in outcome])
        else:
            account = _account(table, books, outcome)
            doubtful = account.owed or is_doubtful(table, books, account.rake)
            if doubtful and _short_call_explains(table, books, outcome, account.paid, ruling):
                return
    ruling.rake = account.rake
    ruling.net = list(map(sub, account.due, books.cost))
    for pot, won in zip(books.pots, account.awards, strict=True):
        pot.won = won
    if account.due is not account.paid:
        ruling.owed = account.owed
        ruling.findings += [
            _paid_wrongly(table, books, seat, account.paid[seat], account.due[seat])
            for seat in ruling.owed
        ]
    if account.chip != books.chip:
        chip = to_amount(account.chip, books.scale)
        ruling.findings.append(ODD_CHIP.found(table.event, None, chip=chip))
    if account.rake:
        ruling.findings += check_rake(table, books, account.rake)


def _account(table: Table, books: Books, outcome: Outcome) -> Account:
    readings = cast(list[list[Chips]], books.readings)
    for paid in readings:
        if account := claims.explain(table, books, outcome, paid):
            return account
    accounts = [claims.fairest(table, books, outcome, paid) for paid in readings]
    return min(accounts, key=lambda account: sum(map(abs, account.owed.values())))


def _settle_unknown_cards(
    table: Table, books: Books, outcomes: list[Outcome], ruling: Ruling
) -> None:
    """Nobody can say who won, but a payout that no cards could explain is still a violation."""
    ruling.findings.append(UNDETERMINED.found(None, None, "cards"))
    if len(outcomes) > MAX_OUTCOMES:
        _check_bounds(table, books, ruling, _any_contestant(table, books))
        return
    by_pot = list(zip(*outcomes, strict=True))
    if not books.readings or None in books.readings[0]:
        _check_bounds(table, books, ruling, [set().union(*map(winning_seats, p)) for p in by_pot])
        for pot, (winners, *others) in zip(books.pots, by_pot, strict=True):
            if not books.stated_rake and all(other == winners for other in others):
                pot.won = award(pot.amount, winners, books.chip)
        return

    accounts = []
    for outcome in outcomes:
        accounts.append(account := _account(table, books, outcome))
        if not account.owed and not is_doubtful(table, books, account.rake):
            ruling.rake = account.rake
            ruling.findings += check_rake(table, books, account.rake)
            return
    for outcome, account in zip(outcomes, accounts, strict=True):
        if _short_call_explains(table, books, outcome, account.paid, ruling):
            return
    if explained := [account for account in accounts if not account.owed]:
        ruling.rake = min(account.rake for account in explained)
        ruling.findings += check_rake(table, books, ruling.rake)
        return
    always_wrong = [s for s in range(table.size) if all(s in each.owed for each in accounts)]
    for seat in always_wrong:
        paid, dues = accounts[0].paid[seat], {account.due[seat] for account in accounts}
        if len(dues) == 1:
            ruling.owed[seat] = min(dues) - paid
        due = min(dues) if len(dues) == 1 else None
        ruling.findings.append(_paid_wrongly(table, books, seat, paid, due))
    if not always_wrong:
        ruling.findings.append(PAYOUT.found(table.event, None, "unexplained"))


def _short_call_explains(
    table: Table, books: Books, outcome: Outcome, paid: Sequence[Chips], ruling: Ruling
) -> bool:
    """A call from an unknown stack may have been all-in for less, making the pots smaller."""
    callers = may_be_short(table) if table.maybe_all_in else []
    if (
        not callers
        or len(table.live) + len(table.mucked) < 2
        or any(chips and seat not in table.contenders for seat, chips in enumerate(paid))
        or not all(paid[seat] > 0 for seat in winning_seats(outcome[0]))
        or sum(paid) > books.total
    ):
        return False
    names: list[Value] = [table.name(seat) for seat in callers]
    ruling.findings.append(UNDETERMINED.found(table.event, None, "short-call", players=names))
    return True


def _any_contestant(table: Table, books: Books) -> list[set[Seat]]:
    return [set(contestants(table, pot)) for pot in books.pots]


def _check_bounds(table: Table, books: Books, ruling: Ruling, may_win: list[set[Seat]]) -> None:
    """Where exact figures are out of reach: nobody is paid more than every pot they might win."""
    for seat in range(table.size) if books.readings else ():
        most = sum(
            pot.amount for pot, seats in zip(books.pots, may_win, strict=True) if seat in seats
        )
        paid = [paid for reading in books.readings if (paid := reading[seat]) is not None]
        if paid and not any(0 <= chips <= most for chips in paid):
            ruling.findings.append(_paid_wrongly(table, books, seat, paid[0], None if most else 0))
            if not most:
                ruling.owed[seat] = -paid[0]


def _refund(table: Table, books: Books, ruling: Ruling) -> None:
    """A void hand has no pots: every chip goes back."""
    ruling.status, ruling.net, ruling.rake = Status.VOID, [0] * table.size, 0
    refunds = [cost + books.returned.get(seat, 0) for seat, cost in enumerate(books.cost)]
    ruling.returned = {seat: chips for seat, chips in enumerate(refunds) if chips}
    owed_by_reading = [
        {
            s: books.cost[s] - paid
            for s, paid in enumerate(reading)
            if paid is not None and paid != books.cost[s]
        }
        for reading in books.readings
    ]
    ruling.owed = min(owed_by_reading, key=len, default={})
    for seat, owed in ruling.owed.items():
        how, amount = "void-lost" if owed > 0 else "void-won", to_amount(abs(owed), books.scale)
        player = table.name(seat)
        ruling.findings.append(
            PAYOUT.found(_claim_event(table, seat), seat, how, player=player, amount=amount)
        )


def _leave_open(table: Table, books: Books, ruling: Ruling) -> None:
    """The missing actions are never guessed. Only a profit after folding needs none of them."""
    ruling.status = Status.OPEN
    if queue := turns.owing(table):
        waiting = say("waiting.player", player=table.name(queue[0]))
    else:
        waiting = say("waiting.showdown" if table.board_complete else "waiting.dealer")
    ruling.findings.append(UNDETERMINED.found(table.event, None, "open", waiting=waiting))
    for seat in table.left if books.readings else ():
        paid = books.readings[-1][seat] or 0
        if paid > books.cost[seat] and not any(seat in pot.eligible for pot in books.pots):
            ruling.owed[seat] = -paid
            ruling.findings.append(_paid_wrongly(table, books, seat, paid, 0))


def _paid_wrongly(
    table: Table, books: Books, seat: Seat, paid: Chips, due: Chips | None
) -> Finding:
    values: dict[str, Value] = {"player": table.name(seat), "paid": to_amount(paid, books.scale)}
    if due is None:
        return PAYOUT.found(_claim_event(table, seat), seat, "no-cards", **values)
    values |= {"due": to_amount(due, books.scale), "by": to_amount(abs(due - paid), books.scale)}
    how = "docked" if paid < 0 else "short" if due > paid else "over"
    return PAYOUT.found(_claim_event(table, seat), seat, how, **values)


def _claim_event(table: Table, seat: Seat) -> int:
    events = [event for event, claim in table.claims if claim.seat == seat]
    events = events or [event for event, fact in table.asides if getattr(fact, "seat", -1) == seat]
    return events[-1] if events else (table.claims or table.asides)[-1][0]
