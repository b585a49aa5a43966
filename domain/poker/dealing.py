"""Hole cards and the board."""

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Rule, Severity
from cardspeak.domain.phrases import Faces, say
from cardspeak.domain.poker import deck, posting, turns
from cardspeak.domain.poker.facts import Board, HoleCards, RunAgreed
from cardspeak.domain.poker.limits import FIXED
from cardspeak.domain.poker.street import BOARD_SIZES, FLOP, PREFLOP, RIVER, STREET_NAMES, Street
from cardspeak.domain.poker.table import Table
from cardspeak.domain.poker.unknown_stacks import doubt

DEAL = Rule("deal", Severity.VIOLATION, cites="manual: dealing")
RABBIT_HUNT = Rule("rabbit-hunt", Severity.NOTE, cites="manual: dealing")
RUN_AGAIN = Rule("run-again", Severity.NOTE, cites="manual: dealing")

MAX_RUNS = 4


def deal_hole(table: Table, fact: HoleCards) -> None:
    seat, cards = fact.seat, fact.cards
    if not table.blinds_in:
        posting.finish(table)
    if table.dealt_in:
        table.find(DEAL, None, "late-hole", player=table.name(seat))
        table.miscounted.append(seat)
    table.holes[seat] += cards
    deck.draw(table, cards)
    if len(table.holes[seat]) > table.hole_cards:
        check_count(table, seat)


def ready(table: Table) -> None:
    """Play moves on, so a deal that is not right by now never will be."""
    if not table.blinds_in:
        posting.finish(table)
    if not table.dealt_in:
        table.dealt_in = True
        check_counts(table)
    if table.four_card_flop is not None:
        if not table.burn_misnamed:
            table.file(DEAL.found(table.four_card_flop, None, "four-card-flop"))
        table.four_card_flop, table.board_faulted = None, True


def check_counts(table: Table) -> None:
    count = table.hole_cards
    undealt = []
    for seat, cards in enumerate(table.holes):
        if len(cards) != count:
            if cards or (table.rules.dealer == "software" and any(table.holes)):
                check_count(table, seat)
            elif seat in table.live:
                undealt.append(table.name(seat))
    if undealt and table.dealt_in:
        table.find(UNDETERMINED, None, "no-deal", players=[*undealt])


def check_count(table: Table, seat: Seat) -> None:
    """A person can slip, and the rules mend it. Software that miscounts is at fault."""
    if table.rules.dealer == "software" and seat not in table.miscounted:
        table.miscounted.append(seat)
        count, right = len(table.holes[seat]), table.hole_cards
        table.find(DEAL, None, "hole-count", player=table.name(seat), count=count, right=right)


def deal_board(table: Table, fact: Board) -> None:
    ready(table)
    cards = fact.cards
    if table.board_complete:
        table.find(DEAL, None, "extra-board", cards=Faces(cards))
        return
    if table.over:
        table.find(RABBIT_HUNT, None, cards=Faces(cards))
        return
    _close_betting(table)
    before = table.street.number
    if before == RIVER:
        before = table.run_from
        table.boards.append(table.boards[0][: BOARD_SIZES[before]])
    number = _street_reached(table, before, len(cards))
    table.boards[-1] += cards
    deck.turn_over(table, cards)

    stakes = table.stakes
    big = number > FLOP and table.limit is FIXED
    table.street = Street(number, table.size, stakes.big_bet if big else stakes.min_bet)
    table.said.clear()
    turns.pass_turn(table, -1)


def agree_runs(table: Table, fact: RunAgreed) -> None:
    ready(table)
    number = table.street.number
    if table.over or table.runs > 1 or number == RIVER or not 1 < fact.times <= MAX_RUNS:
        table.find(DEAL, None, "runs")
    elif table.contenders or table.maybe_all_in:
        table.runs, table.run_from = fact.times, number
        table.find(RUN_AGAIN, None, times=fact.times)
    else:
        table.find(DEAL, None, "runs")


def _close_betting(table: Table) -> None:
    street = table.street
    # With antes alone there may be no betting before the flop, as in a bomb pot.
    if street.turn is None or (street.number == PREFLOP and not (street.price or street.actions)):
        return
    queue = turns.owing(table)
    if not table.silent.issuperset(queue):
        name = say(f"street.{STREET_NAMES[street.number]}")
        fault = DEAL.found(table.event, None, "early", street=name, due=table.name(queue[0]))
        if not doubt(table, fault, turns.all_ins_that_close(table), hides_amounts=True):
            table.silent.update(seat for seat in queue if seat == street.passed_over)


def _street_reached(table: Table, before: int, count: int) -> int:
    """With the betting over, several streets may be dealt in one go."""
    size = BOARD_SIZES[before] + count
    if size == BOARD_SIZES[before + 1]:
        return before + 1
    if table.contenders and size in BOARD_SIZES[before + 1 :] and (before, count) != (PREFLOP, 4):
        return BOARD_SIZES.index(size)
    if (before, count) == (PREFLOP, 4):
        table.four_card_flop = table.event
    else:
        name = say(f"street.{STREET_NAMES[before + 1]}")
        right = BOARD_SIZES[before + 1] - BOARD_SIZES[before]
        table.find(DEAL, None, "board-size", street=name, count=count, right=right)
        table.board_faulted = True
    return before + 1
