"""Settling where the record lacks cards or stacks: what can still be said of the payouts."""

from collections.abc import Sequence

from cardspeak.domain import games
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED
from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import Value
from cardspeak.domain.poker.facts import Call, Muck, Post, Show
from cardspeak.domain.poker.table import Table
from cardspeak.domain.poker.unknown_stacks import may_be_short
from cardspeak.projections.poker.awards import award, winning_seats
from cardspeak.projections.poker.books import Books
from cardspeak.projections.poker.claims import account_for
from cardspeak.projections.poker.payouts import PAYOUT, check_bounds, paid_wrongly
from cardspeak.projections.poker.rake import EXCESSIVE_PERCENT, check_rake, is_doubtful
from cardspeak.projections.poker.winners import MAX_OUTCOMES, Outcome, contestants
from cardspeak.projections.ruling import Ruling


def settle_unknown_cards(
    table: Table, books: Books, outcomes: list[Outcome], ruling: Ruling
) -> None:
    """Nobody can say who won, but a payout that no cards could explain is still a violation."""
    ruling.findings.append(UNDETERMINED.found(None, None, "cards"))
    if len(outcomes) > MAX_OUTCOMES:
        check_bounds(table, books, ruling, [set(contestants(table, pot)) for pot in books.pots])
        return
    if not books.readings or None in books.readings[0]:
        check_bounds(table, books, ruling, possible_winners(outcomes))
        for pot, (winners, *others) in zip(books.pots, zip(*outcomes, strict=True), strict=True):
            if not books.stated_rake and all(other == winners for other in others):
                pot.won = award(pot.amount, winners, books.chip)
        return

    accounts = []
    for outcome in outcomes:
        accounts.append(account := account_for(table, books, outcome))
        if not account.owed and not is_doubtful(table, books, account.rake):
            ruling.rake = account.rake
            ruling.findings += check_rake(table, books, account.rake)
            return
    if short_call_explains(table, books, outcomes, ruling):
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
        ruling.findings.append(paid_wrongly(table, books, seat, paid, due))
    if not always_wrong:
        ruling.findings.append(PAYOUT.found(table.event, None, "unexplained"))


def with_paid_mucks_in_play(table: Table, ruling: Ruling) -> Table | None:
    """Where a mucked hand plays, one that was paid may have won with cards that are not known."""
    paid = {seat for seat in table.mucked if ruling.owed.get(seat, 0) < 0}
    if not paid or table.rules.mucked_hand != "plays":
        return None
    facts = [Show(f.seat, ()) if isinstance(f, Muck) and f.seat in paid else f for f in table.facts]
    again = games.play(facts)
    assert isinstance(again, Table)
    return again if paid.isdisjoint(again.mucked) else None


def allow_for_a_misdeal(ruling: Ruling) -> None:
    """If nobody can say whether the hand was void, nobody can say what it should have paid."""
    if any(found.says.key == "finding.undetermined.exposed" for found in ruling.findings):
        ruling.findings = [found for found in ruling.findings if found.rule is not PAYOUT]
        ruling.net, ruling.rake, ruling.owed = None, None, {}


def possible_winners(outcomes: Sequence[Outcome]) -> list[set[Seat]]:
    """By pot."""
    return [set().union(*map(winning_seats, pot)) for pot in zip(*outcomes, strict=True)]


def short_call_explains(
    table: Table, books: Books, outcomes: Sequence[Outcome], ruling: Ruling
) -> bool:
    """A call from an unknown stack may have been all-in for less, which would change the pots."""
    callers = may_be_short(table) if table.maybe_all_in and table.contenders else []
    if not callers:
        return False
    least = _surely_in_play(table, books, callers) * (100 - EXCESSIVE_PERCENT) // 100
    most = books.total + sum(books.returned.values())
    readings = [[chips or 0 for chips in reading] for reading in books.readings]
    if not any(
        least <= sum(paid) <= most and _went_to_winners(table, outcome, callers, paid)
        for outcome in outcomes
        for paid in readings
    ):
        return False
    names: list[Value] = [table.name(seat) for seat in callers]
    ruling.findings.append(UNDETERMINED.found(table.event, None, "short-call", players=names))
    return True


def _went_to_winners(
    table: Table, outcome: Outcome, callers: list[Seat], paid: list[Chips]
) -> bool:
    """Only a winner who was all-in for less leaves chips over for a loser."""
    winners = set().union(*map(winning_seats, outcome))
    may_be_paid = table.contenders if winners.intersection(callers) else winners
    return all(paid[seat] > 0 for seat in winning_seats(outcome[0])) and all(
        chips >= 0 and (not chips or seat in may_be_paid) for seat, chips in enumerate(paid)
    )


def _surely_in_play(table: Table, books: Books, callers: list[Seat]) -> Chips:
    """The main pot, had every one of these last calls been for nothing."""
    last = {f.seat: n for n, f in enumerate(table.facts) if isinstance(f, Call | Post)}
    floors = [table.ledger.live[seat] for seat in table.contenders]
    for seat in callers:
        before = games.play(table.facts[: last[seat]])
        assert isinstance(before, Table)
        floors.append(before.ledger.live[seat])
    zoom: int = 10 ** (books.scale - table.opening.scale)
    return zoom * sum(min(chips, *floors) for chips in table.ledger.live)
