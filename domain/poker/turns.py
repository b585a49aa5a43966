"""Whose turn it is, and when a round of betting closes."""

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.poker.street import RIVER
from cardspeak.domain.poker.table import Table
from cardspeak.domain.poker.unknown_stacks import doubt, may_be_short

OUT_OF_TURN = Rule("out-of-turn", Severity.VIOLATION, cites="TDA 52")


def pass_turn(table: Table, after: Seat) -> None:
    """To the next player clockwise who owes an action. With none, the round closes."""
    street, acting = table.street, table.acting
    if table.over:
        return
    turn = None
    if len(acting) != 1 or not covers_every_bet(table, acting[0]):
        faced, price = street.faced, street.price
        for seat in acting:
            if faced[seat] < price:
                if seat > after:
                    turn = seat
                    break
                if turn is None:
                    turn = seat
    street.turn = turn
    if turn is None:
        close_round(table)
    elif table.contenders:
        table.contenders = []


def close_round(table: Table) -> None:
    table.street.turn = table.street.passed_over = None
    if not table.over and (table.street.number == RIVER or len(table.acting) < 2):
        table.contenders = table.contenders or list(table.live)
        table.check_end()


def drop_out(table: Table, seat: Seat) -> None:
    """Mend the turn after a player stopped acting other than by taking their turn."""
    turn = table.street.turn
    if turn is not None:
        pass_turn(table, turn - 1)
    elif table.blinds_in:
        close_round(table)
    if table.street.passed_over == seat:
        table.street.passed_over = None


def covers_every_bet(table: Table, seat: Seat) -> bool:
    bets = table.street.bets
    return all(bets[seat] >= bets[other] for other in table.live)


def owing(table: Table) -> list[Seat]:
    """Everyone who still owes an action, starting with the player whose turn it is."""
    street = table.street
    turn = street.turn
    if turn is None:
        return []
    seats = [seat for seat in table.acting if street.faced[seat] < street.price]
    return sorted(seats, key=lambda seat: (seat - turn) % table.size)


def check_turn(table: Table, seat: Seat) -> bool:
    """For a player who is not next. True if the action counts as in turn all the same."""
    street = table.street
    queue = owing(table)
    if seat == street.passed_over and seat in queue:
        street.passed_over = None
        return True
    if street.overrun:
        return True
    if not queue:
        street.overrun = True
        table.find(OUT_OF_TURN, seat, "closed", player=table.name(seat))
        return False
    skipped = queue[: queue.index(seat)] if seat in queue else queue
    # One missing line is one fault, however often play passes that player afterwards.
    if seat in queue and table.silent.issuperset(set(skipped) - {street.passed_over}):
        return True
    fault = OUT_OF_TURN.found(table.event, seat, player=table.name(seat), due=table.name(queue[0]))
    explained = seat in queue and table.maybe_all_in.issuperset(skipped)
    if doubt(table, fault, [set(skipped)] if explained else [], hides_amounts=True):
        return True
    if street.passed_over not in queue:
        street.passed_over = queue[0]
    return False


def all_ins_that_close(table: Table) -> list[set[Seat]]:
    """The sets of players who, if all-in, would leave no action due."""
    short, bets = may_be_short(table), table.street.bets
    sure = max((bets[seat] for seat in table.live if seat not in short), default=0)
    sets = [set(owing(table))]
    sets += [set(table.acting) - {seat} for seat in table.acting if bets[seat] >= sure]
    return [seats for seats in sets if seats and seats <= table.maybe_all_in]
