"""Folds, checks, calls, bets and raises. A faulty action gets its finding and play goes on."""

from typing import Final

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule, Severity, Topic
from cardspeak.domain.money import Chips
from cardspeak.domain.poker import bring_in, dealing, discards, limits, moves, turns, unknown_stacks
from cardspeak.domain.poker.chips import NOT_ACTED
from cardspeak.domain.poker.facts import Word
from cardspeak.domain.poker.posting import stake
from cardspeak.domain.poker.state import PokerState

NOT_IN_HAND = Rule("not-in-hand", Severity.VIOLATION, cites="manual: betting", topic=Topic.TURN)
CALL_AMOUNT = Rule("call-amount", Severity.VIOLATION, cites="manual: betting", topic=Topic.PRICE)
OVER_STACK = Rule("over-stack", Severity.VIOLATION, cites="manual: betting", topic=Topic.PRICE)
NOT_ALL_IN = Rule("not-all-in", Severity.VIOLATION, cites="manual: betting")

# Looking a member up on its enum is slow, and these are needed for every action.
FOLD: Final = Word.FOLD
CHECK: Final = Word.CHECK
CALL: Final = Word.CALL
RAISE: Final = Word.RAISE
ALL_IN: Final = Word.ALL_IN


def act(hand: PokerState, seat: Seat, word: Word, to: Chips | None) -> None:
    """Play an action. `to` is the player's total for the street, or None to call what is due."""
    if not hand.cards.complete or hand.board.four_card_flop is not None:
        dealing.end_deal(hand)
    if not hand.turns.is_on(seat) or hand.deal.in_progress or hand.turns.openers:
        _begin_betting(hand, seat)
    if not hand.turns.is_on(seat):
        if _is_harmless(hand, seat, word):
            _act_unopposed(hand, seat, word, to)
            return
        if hand.over or seat not in hand.seats.acting:
            if not (word is FOLD and seat in hand.seats.killed):
                hand.add(not_in_hand(hand, seat))
            return
    if hand.bring_in.is_due:
        if to is None and word is not FOLD and bring_in.is_passed_to(hand, seat):
            to = bring_in.amount_for(hand, seat)
        if not to:
            bring_in.check_no_chips(hand, seat, word)
        elif _brings_in(hand, seat, word, to):
            return
        else:
            word = RAISE
    in_turn = turns.take_turn(hand, seat)
    if hand.unknown.maybe_all_in or hand.unknown.doubts:
        unknown_stacks.acted(hand, seat, raised=word is RAISE)

    betting = hand.betting
    before, price = betting.bets[seat], betting.price
    betting.begin_action()
    if word is FOLD:
        turns.leave(hand, seat)
    elif to is not None:
        _wager(hand, seat, word, to)
    elif before < price:
        stake(hand, seat, min(price - before, hand.ledger.behind[seat]), hand.ledger.live)
    betting.end_action(seat)
    _add_wager(hand, seat, word, before, price)
    if in_turn and not hand.first_actions.substantial:
        hand.first_actions.count(hand.event, seat, word, betting.bets[seat] - before)
    turns.pass_turn(hand, seat)


def _begin_betting(hand: PokerState, seat: Seat) -> None:
    """An action ends the street's deal or draw, finished or not, unless the betting is over."""
    if hand.over or hand.seats.contenders or seat not in hand.seats.acting:
        return
    if hand.turns.current is None and discards.is_draw_next(hand):
        discards.begin_draw(hand)
    if hand.deal.in_progress:
        dealing.end_street_deal(hand)
    if hand.turns.openers:
        turns.settle_opener(hand, seat)


def _brings_in(hand: PokerState, seat: Seat, word: Word, to: Chips) -> bool:
    """Judge third street's first chips, and post them if they are a bring-in and not a bet."""
    amount = min(to, hand.all_in_total(seat))
    bring_in.check_first_chips(hand, seat, amount)
    if bring_in.is_a_bet(hand, seat, word, amount):
        return False
    if to > amount:
        hand.add(limits.fault(hand, OVER_STACK, seat, to, all_in=hand.money(amount)))
    unknown_stacks.acted(hand, seat, raised=False)
    bring_in.post(hand, seat, amount)
    return True


def not_in_hand(hand: PokerState, seat: Seat) -> Finding:
    seats = hand.seats
    if seat in seats.killed or seat in seats.mucked:
        kind = "dead"
    elif seat not in seats.live:
        kind = "folded"
    else:
        kind = "over" if hand.over or hand.voided else "all-in"
    return NOT_IN_HAND.found(hand.event, seat, kind, player=hand.name(seat))


def fold_unopposed(hand: PokerState, seat: Seat) -> None:
    """A fold with no round of betting open. The player takes no part in any showdown."""
    hand.seats.drop_contender(seat)
    turns.leave(hand, seat)
    _add_wager(hand, seat, FOLD, hand.betting.bets[seat], hand.betting.price)
    turns.close_round(hand)


def _add_wager(hand: PokerState, seat: Seat, word: Word, before: Chips, price: Chips) -> None:
    """Add the move to the timeline, named by its effect, whatever the record called it."""
    total = hand.betting.bets[seat]
    if total > price:
        action = moves.RAISE if price else moves.BET
    elif word is FOLD:
        action = moves.FOLD
    else:
        action = moves.CALL if total > before else moves.CHECK
    hand.add_move(seat, action, total - before, price - before if price > before else 0)


def _wager(hand: PokerState, seat: Seat, word: Word, to: Chips) -> None:
    betting = hand.betting
    bet, price = betting.bets[seat], betting.price
    all_in = bet + hand.ledger.behind[seat]
    if to > all_in:
        hand.add(limits.fault(hand, OVER_STACK, seat, to, all_in=hand.money(all_in)))
        to = all_in
    if word is RAISE and to > price:
        if hand.bring_in.is_due:  # A bet in its place, whose size has been judged.
            hand.bring_in.waive()
        else:
            limits.check_raise(hand, seat, to)
        limits.count_raise(hand, seat, to, all_in=to == all_in)
    elif word is RAISE and to == price < all_in and betting.faced[seat] < price:
        if not limits.is_unanswerable(hand, seat):  # It is a raise by nothing.
            least = hand.money(limits.least_to(hand))
            rule = limits.MIN_RAISE if price else limits.MIN_BET
            hand.add(limits.fault(hand, rule, seat, to, least=least))
    elif to != min(max(price, bet), all_in):
        _check_call(hand, seat, to)
    stake(hand, seat, max(0, to - bet), hand.ledger.live)


def _check_call(hand: PokerState, seat: Seat, to: Chips) -> None:
    """Report a call that is not for the amount due."""
    bets, price = hand.betting.bets, hand.betting.price
    others = [other for other in hand.seats.live if other != seat]
    if bets[seat] <= to < price and all(hand.all_in_total(other) <= to for other in others):
        return  # The call covers a short all-in blind, and any more would be returned.
    paid, due = hand.money(max(0, to - bets[seat])), hand.money(max(0, price - bets[seat]))
    fault = limits.fault(hand, CALL_AMOUNT, seat, to, paid=paid, due=due)
    explained = hand.stacks[seat] is None and bets[seat] < to < price
    unknown_stacks.fault_or_doubt(hand, fault, [{seat}] if explained else [])


def _is_harmless(hand: PokerState, seat: Seat, word: Word) -> bool:
    """Whether this is a needless but allowed action by a player whom nobody can bet against."""
    seats = hand.seats
    if not seats.contenders or seat not in seats.acting or len(seats.live) < 2:
        return False
    if word is FOLD:
        return not hand.over
    return len(seats.acting) == 1 and hand.betting.faced[seat] == NOT_ACTED


def _act_unopposed(hand: PokerState, seat: Seat, word: Word, to: Chips | None) -> None:
    betting = hand.betting
    before, price = betting.bets[seat], betting.price
    has_acted = betting.faced[seat] == price
    betting.end_action(seat)
    if word is not FOLD:
        all_in = hand.all_in_total(seat)
        if to is not None and to > all_in:
            hand.add(limits.fault(hand, OVER_STACK, seat, to, all_in=hand.money(all_in)))
        total = min(price if to is None else to, all_in)
        stake(hand, seat, max(0, total - before), hand.ledger.live)
        _add_wager(hand, seat, word, before, price)
    elif seat not in hand.cards.tabled:
        fold_unopposed(hand, seat)
    elif not has_acted:  # A tabled hand cannot be folded.
        _add_wager(hand, seat, CHECK, before, price)
