"""What players say and do at the table, and the action that it is ruled to be."""

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Finding, Rule, Severity
from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.poker import betting, dealing, limits, turns
from cardspeak.domain.poker.betting import ALL_IN, CALL, CHECK, FOLD, RAISE
from cardspeak.domain.poker.facts import ActedEarly, Disconnected, Pushed, Said, TimedOut, Word
from cardspeak.domain.poker.incidents import NO_EFFECT
from cardspeak.domain.poker.table import Early, Move, Table

VERBAL_BINDING = Rule("verbal-binding", Severity.RULING, cites="TDA 42, 53")
STRING_BET = Rule("string-bet", Severity.RULING, cites="TDA 58")
SHORT_RAISE = Rule("short-raise", Severity.RULING, cites="TDA 45")
EARLY_ACTION = Rule("early-action", Severity.RULING, cites="TDA 55")
EARLY_OUTCOME = Rule("early-outcome", Severity.NOTE, cites="TDA 55")
TIMEOUT = Rule("timeout", Severity.RULING, cites="house rule: timeout")
DISCONNECT = Rule("disconnect", Severity.RULING, cites="house rule: disconnect")


def move(table: Table, seat: Seat, word: Word, to: Chips | None = None) -> None:
    """A player's next action, held to whatever they said first."""
    if table.said and (said := table.said.pop(seat, None)) and seat in table.acting:
        done = Move(word, to)
        word, to = ruled = _keep_word(table, seat, said, done)
        if _total(table, seat, ruled) != _total(table, seat, done):
            table.find(
                VERBAL_BINDING,
                seat,
                player=table.name(seat),
                said=say(f"word.{said.word}"),
                done=describe(table, seat, done),
                ruled=describe(table, seat, ruled),
            )
    betting.act(table, seat, word, to)


def declare(table: Table, fact: Said) -> None:
    dealing.ready(table)
    seat = fact.seat
    first = table.said.get(seat)
    if not _has_turn(table, seat):
        table.find(NO_EFFECT, seat, "said-out-of-turn", player=table.name(seat))
    elif first is None or (first == Move(RAISE) and fact.word in (RAISE, ALL_IN)):
        table.said[seat] = Move(fact.word, fact.to)
    elif first != Move(fact.word, fact.to):
        table.find(NO_EFFECT, seat, "said-again", player=table.name(seat))


def push(table: Table, fact: Pushed) -> None:
    dealing.ready(table)
    seat, to, street = fact.seat, fact.to, table.street
    said = table.said.get(seat)
    if seat in table.acting and not table.over:
        if said not in (None, Move(RAISE), Move(CHECK)):
            to += sum(fact.more)
        elif fact.more:
            first, more = table.money(to), table.money(sum(fact.more))
            table.find(STRING_BET, seat, player=table.name(seat), to=first, more=more)
            to = max(to, min(street.price, table.all_in_total(seat)))
        if said is None:
            to = _round_short_raise(table, seat, to)
    move(table, seat, RAISE if to > street.price else CALL, to)


def act_early(table: Table, fact: ActedEarly) -> None:
    dealing.ready(table)
    seat, street = fact.seat, table.street
    early = Move(CALL) if fact.word in (CHECK, CALL) else Move(fact.word, fact.to)
    if early.word is ALL_IN or (early.word is RAISE and early.to is None):
        early = _keep_word(table, seat, early, Move(CALL))
    if _has_turn(table, seat) or seat not in table.acting or table.contenders or table.over:
        move(table, seat, *early)
        return
    table.find(EARLY_ACTION, seat, player=table.name(seat), action=describe(table, seat, early))
    # Between rounds it is an action in the dark on the next street.
    waiting = table.early.get(seat)
    if waiting is None or (waiting.move.word is not FOLD and waiting.raises != table.raises):
        table.early[seat] = Early(early, street.number + (street.turn is None), table.raises)


def early_faults(table: Table, fact: ActedEarly) -> list[Finding]:
    """Enforce must refuse an illegal early bet now: by its turn, it rides on another's action."""
    seat, to = fact.seat, fact.to
    if fact.word in (FOLD, CHECK, CALL) or seat not in table.acting or _has_turn(table, seat):
        return []
    if table.street.turn is None:
        return [turns.OUT_OF_TURN.found(table.event + 1, seat, "closed", player=table.name(seat))]
    if to is None or _nearest_raise(table, seat, to) == (RAISE, to):
        return []
    due = table.name(table.street.turn)
    return [turns.OUT_OF_TURN.found(table.event + 1, seat, player=table.name(seat), due=due)]


def play_early(table: Table) -> None:
    """Play the early actions whose turn has come."""
    while table.four_card_flop is None and (seat := table.street.turn) in table.early:
        assert seat is not None
        early, _, raises = table.early.pop(seat)
        if early.word is not FOLD and raises != table.raises:
            table.find(EARLY_OUTCOME, seat, "released", player=table.name(seat))
            return
        action = describe(table, seat, early)
        table.find(EARLY_OUTCOME, seat, "played", player=table.name(seat), action=action)
        betting.act(table, seat, *early)
    if table.street.turn is None:
        _end_round(table)


def time_out(table: Table, fact: TimedOut) -> None:
    dealing.ready(table)
    seat = fact.seat
    if table.street.turn is None or seat not in table.acting:
        table.find(NO_EFFECT, seat, "timeout", player=table.name(seat))
    else:
        _absent(table, seat, TIMEOUT)


def disconnect(table: Table, fact: Disconnected) -> None:
    dealing.ready(table)
    seat = fact.seat
    if not _has_turn(table, seat):
        table.find(NO_EFFECT, seat, "disconnect", player=table.name(seat))
    elif table.rules.disconnect == "all-in" and seat not in table.said:
        put_in = table.money(table.ledger.put_in(seat))
        table.find(DISCONNECT, seat, "all-in", player=table.name(seat), amount=put_in)
        table.stop_acting(seat)
        turns.drop_out(table, seat)
    else:
        _absent(table, seat, DISCONNECT)


def describe(table: Table, seat: Seat, action: Move) -> Phrase:
    street = table.street
    to = _total(table, seat, action)
    if to is None:
        return say("action.fold")
    if to > street.price:
        return say("action.raise" if street.price else "action.bet", to=table.money(to))
    due = to - street.bets[seat]
    return say("action.call", amount=table.money(due)) if due > 0 else say("action.check")


def _has_turn(table: Table, seat: Seat) -> bool:
    return seat in (table.street.turn, table.street.passed_over) and seat in turns.owing(table)


def _total(table: Table, seat: Seat, action: Move) -> Chips | None:
    """What the action brings the player's bet to. None for a fold."""
    if action.word is FOLD:
        return None
    return min(table.street.price, table.all_in_total(seat)) if action.to is None else action.to


def _keep_word(table: Table, seat: Seat, said: Move, done: Move) -> Move:
    if said.word is FOLD:
        return Move(FOLD)
    if said.word is CHECK and table.street.bets[seat] < table.street.price:
        # There is no check to be had, so it only gives up the right to raise.
        return done if done.word is FOLD else Move(CALL)
    if said.word in (CHECK, CALL):
        return Move(CALL)
    raised = done.to if done.word is RAISE else None
    if said.word is RAISE:
        return _nearest_raise(table, seat, raised if said.to is None else said.to)
    if table.stacks[seat] is not None:
        return _nearest_raise(table, seat, table.all_in_total(seat))
    if raised is None and said.to is None:
        table.find(UNDETERMINED, seat, "said-all-in", player=table.name(seat))
        return Move(CALL)
    return _nearest_raise(table, seat, said.to or raised)


def _nearest_raise(table: Table, seat: Seat, to: Chips | None) -> Move:
    """The legal raise nearest to an amount, or a call where the player may not raise."""
    may = limits.options(table, seat)
    if may.least is None:
        unopposed = len(table.acting) == 1 and to is not None and may.call < to
        return Move(RAISE, min(to or 0, table.all_in_total(seat))) if unopposed else Move(CALL)
    to = max(to or 0, may.least)
    return Move(
        RAISE, limits.nearest_size(table, seat, to if may.most is None else min(to, may.most))
    )


def _round_short_raise(table: Table, seat: Seat, to: Chips) -> Chips:
    """Silent chips: half a raise or more is a minimum raise, and less is a call."""
    price, least = table.street.price, limits.least_to(table)
    may = limits.options(table, seat)
    if not price < to < min(least, table.all_in_total(seat)) or to >= (may.least or least):
        return to
    # An opening bet has no call to fall back to, so any chips make it the minimum.
    half = not price or 2 * (to - price) >= least - price
    ruled = _nearest_raise(table, seat, least) if half and may.least else Move(CALL)
    table.find(
        SHORT_RAISE,
        seat,
        "half" if half else "less",
        player=table.name(seat),
        to=table.money(to),
        least=table.money(least),
        ruled=describe(table, seat, ruled),
    )
    return price if ruled.to is None else ruled.to


def _absent(table: Table, seat: Seat, rule: Rule) -> None:
    free = table.street.bets[seat] >= table.street.price
    action = Move(CALL) if free and table.rules.timeout == "check-fold" else Move(FOLD)
    table.find(rule, seat, player=table.name(seat), action=describe(table, seat, action))
    move(table, seat, *action)


def _end_round(table: Table) -> None:
    """Their turn never came: an early fold still binds, and anything else lapses."""
    for seat, early in list(table.early.items()):
        if early.street <= table.street.number:
            del table.early[seat]
            if early.move.word is FOLD and seat in table.acting and not table.over:
                folded = say("action.fold")
                table.find(EARLY_OUTCOME, seat, "played", player=table.name(seat), action=folded)
                betting.fold_unopposed(table, seat)
