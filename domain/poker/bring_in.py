"""Stud's bring-in: the first chips of third street, which the low door card is forced to put in."""

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule, Severity, Topic
from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import Value
from cardspeak.domain.poker import limits, moves, openers, turns
from cardspeak.domain.poker.facts import Word
from cardspeak.domain.poker.posting import stake
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.poker.unknown_stacks import fault_or_doubt

BRING_IN = Rule("bring-in", Severity.VIOLATION, cites="TDA RP-10", topic=Topic.TURN)


def amount_for(hand: PokerState, seat: Seat) -> Chips:
    return min(hand.stakes.bring_in, hand.all_in_total(seat))


def owes(hand: PokerState, seat: Seat) -> bool:
    """Whether the player must bring in or bet, and so may neither check nor fold."""
    return hand.bring_in.is_due and seat in hand.bring_in.owed_by


def is_passed_to(hand: PokerState, seat: Seat) -> bool:
    """Whether the low card is all-in, and it is this player's turn to fold, bring in or bet."""
    owed_by = hand.bring_in.owed_by
    if not hand.bring_in.is_due or seat in owed_by:
        return False
    return seat in hand.turns.openers or (not owed_by and turns.has_turn(hand, seat))


def check_no_chips(hand: PokerState, seat: Seat, word: Word) -> None:
    """Report a check or fold in place of the bring-in. Nobody else then owes it."""
    if owes(hand, seat) or (word is not Word.FOLD and is_passed_to(hand, seat)):
        hand.add(_fault(hand, seat, "fold" if word is Word.FOLD else "check"))
        hand.bring_in.waive()


def check_first_chips(hand: PokerState, seat: Seat, to: Chips) -> None:
    """Report third street's first chips if they are from the wrong player or of the wrong size."""
    stakes, all_in = hand.stakes, hand.all_in_total(seat)
    if not owes(hand, seat) and not is_passed_to(hand, seat):
        queue = hand.bring_in.owed_by or turns.owing(hand)
        fault = _fault(hand, seat, "player", due=hand.name(queue[0]))
        maybe_all_in = [{other} for other in queue if other in hand.unknown.maybe_all_in]
        fault_or_doubt(hand, fault, maybe_all_in)
    elif to not in (stakes.bring_in or min(to, stakes.min_bet), stakes.min_bet):
        is_short = to < stakes.min_bet
        if not (is_short and (to == all_in or stakes.bring_in < limits.reach(hand, seat) <= to)):
            sizes = {"amount": hand.money(stakes.bring_in), "bet": hand.money(stakes.min_bet)}
            fault = _fault(hand, seat, "size", to=hand.money(to), **sizes)
            explained = is_short and hand.stacks[seat] is None
            fault_or_doubt(hand, fault, [{seat}] if explained else [])
    turns.give_turn(hand, seat)


def is_a_bet(hand: PokerState, seat: Seat, word: Word, to: Chips) -> bool:
    """Whether these first chips open the betting, rather than only bring it in."""
    if to >= hand.stakes.min_bet:
        return True
    if not hand.stakes.bring_in:  # The record does not state it, so what was posted is in force.
        return word is Word.RAISE
    return to > hand.stakes.bring_in and (word is Word.RAISE or to == hand.all_in_total(seat))


def post(hand: PokerState, seat: Seat, amount: Chips) -> None:
    """Post the bring-in. It is no bet and no action, and its player has no option."""
    stake(hand, seat, amount, hand.ledger.live)
    price = amount if hand.ledger.behind[seat] else max(amount, hand.stakes.bring_in)
    hand.betting.set_blind(price, sets_min_raise=False)
    hand.betting.end_action(seat)
    hand.bring_in.mark_posted(seat)
    hand.add_move(seat, moves.BRING_IN, amount)
    turns.give_turn(hand, seat)
    turns.pass_turn(hand, seat)


def post_for_absent(hand: PokerState) -> None:
    """An absent or penalised player with the low card still brings in (TDA 32, 74)."""
    absent = hand.bring_in.absent
    if absent and hand.bring_in.is_due and hand.stakes.bring_in:
        seat, *others = openers.first_to_act(hand, sorted({*hand.seats.live, *absent}))
        if seat in absent and not others and hand.ledger.behind[seat]:
            post(hand, seat, amount_for(hand, seat))


def check_is_due(hand: PokerState, seat: Seat) -> None:
    """Report a bring-in where none is due, unless the bring-in has already had its finding."""
    if hand.bring_in.is_due or hand.over or hand.seats.contenders or seat not in hand.seats.acting:
        return
    if hand.street.opener not in openers.BRINGS_IN or hand.betting.raises:
        hand.add(_fault(hand, seat, "none"))
    elif not hand.betting.price and turns.owing(hand):  # Whoever owed it checked or folded.
        hand.bring_in.call_for([])
    elif not any(found.rule is BRING_IN for found in hand.findings()):
        hand.add(_fault(hand, seat, "none"))


def _fault(hand: PokerState, seat: Seat, kind: str, **values: Value) -> Finding:
    return BRING_IN.found(hand.event, seat, kind, player=hand.name(seat), **values)
