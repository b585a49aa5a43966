"""Where a stack is unknown, a fault that an all-in would explain is only a doubt.

It becomes the fault after all once the players in question show that they still had chips.
"""

from collections.abc import Sequence

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Finding
from cardspeak.domain.poker.facts import AllIn, Bet, Call, Forced, Post
from cardspeak.domain.poker.street import NOT_ACTED, PREFLOP
from cardspeak.domain.poker.table import Doubt, Table
from cardspeak.domain.poker.variants import Limit


def doubt(
    table: Table,
    fault: Finding,
    all_in: Sequence[set[Seat]],
    callers: set[Seat] | None = None,
    *,
    hides_amounts: bool = False,
) -> bool:
    """File the fault, or a doubt if some all-in would explain it. True for a doubt."""
    if not all_in and not callers:
        table.file(fault)
        return False
    if hides_amounts and any(each.hides_amounts and each.all_in == all_in for each in table.doubts):
        return True  # The same all-in, a street later.
    note = table.file(UNDETERMINED.found(fault.event, fault.seat, "all-in", fault=fault.says))
    table.doubts.append(
        Doubt(fault, note, list(all_in), callers or set(), table.street.number, hides_amounts)
    )
    return True


def may_be_short(table: Table) -> list[Seat]:
    """Those whose last chips the record only implies, so that they may have had fewer."""
    last = {fact.seat: fact for fact in table.facts if isinstance(fact, Post | Call | Bet | AllIn)}
    seats = [seat for seat in table.live if seat in table.maybe_all_in]
    return [seat for seat in seats if getattr(last.get(seat), "implied", False)]


def all_ins_that_resize(table: Table) -> list[set[Seat]]:
    """The all-ins that would change what size a raise must now be."""
    if not table.maybe_all_in:
        return []
    number = table.street.number
    straddles = [
        seat for seat, kind in table.posts if kind is Forced.STRADDLE and number == PREFLOP
    ]
    sets = [{seat} for seat in straddles if table.street.faced[seat] == NOT_ACTED]
    if table.limit is Limit.FIXED_LIMIT:
        sets += [seats for each in table.doubts if each.street == number for seats in each.all_in]
    return [seats for seats in sets if seats <= table.maybe_all_in]


def acted(table: Table, seat: Seat, *, raised: bool) -> None:
    """A player who acts was not all-in."""
    table.maybe_all_in.discard(seat)
    for open_doubt in list(table.doubts):
        open_doubt.all_in = [seats for seats in open_doubt.all_in if seat not in seats]
        if seat in open_doubt.callers and (raised or table.street.number > open_doubt.street):
            open_doubt.callers = set()
        if not open_doubt.all_in and not open_doubt.callers:
            table.doubts.remove(open_doubt)
            table.withdraw(open_doubt.note)
            table.file(open_doubt.fault)
