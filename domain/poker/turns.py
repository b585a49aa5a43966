"""Whose turn it is, when a round of betting closes, and when the hand ends."""

from typing import Final

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Rule, Severity, Topic
from cardspeak.domain.poker import openers
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.poker.unknown_stacks import fault_or_doubt, may_be_short
from cardspeak.domain.poker.variants import Opener

OUT_OF_TURN = Rule("out-of-turn", Severity.VIOLATION, cites="TDA 52", topic=Topic.TURN)

_AFTER_BLINDS: Final = Opener.AFTER_BLINDS


def await_cards(hand: PokerState) -> None:
    """A new street begins. It is nobody's turn until its cards are out."""
    turns = hand.turns
    turns.current = turns.passed_over = None
    turns.overrun = False
    if turns.openers or hand.bring_in.is_due:
        turns.openers = []
        hand.bring_in.waive()


def open_round(hand: PokerState) -> None:
    await_cards(hand)
    if hand.deal.is_waiting:
        return
    if hand.variant.is_stud:
        _open_by_up_cards(hand)
    else:
        pass_turn(hand, hand.blinds.last if hand.street.opener is _AFTER_BLINDS else -1)


def open_if_dealt(hand: PokerState) -> None:
    """Open the betting, if the street has just had the last of its cards and draws."""
    deal = hand.deal
    if not deal.is_waiting or deal.second_board or hand.over:
        return
    if not any(seat in deal.to_draw or hand.lacks_cards(seat) for seat in hand.seats.live):
        deal.stop_waiting()
        open_round(hand)


def _open_by_up_cards(hand: PokerState) -> None:
    """The turn goes to the right up cards or, if that player is all-in, passes left."""
    street, acting = hand.street, hand.seats.acting
    brings_in = street.opener in openers.BRINGS_IN
    seats = sorted({*hand.seats.live, *hand.bring_in.absent}) if brings_in else hand.seats.live
    if not seats:
        return
    first = openers.first_to_act(hand, seats)
    pass_turn(hand, first[0] - 1)
    if hand.turns.current is None:
        return
    passed_to = [_next_from(acting, seat) for seat in first if seat not in acting]
    hand.turns.openers = list(dict.fromkeys([_next_from(acting, seat) for seat in first]))
    if brings_in:
        hand.bring_in.call_for([s for s in first if s in acting and s not in passed_to])
    if street.open_pair and hand.rules.open_pair and openers.may_show_a_pair(hand):
        hand.betting.allow_big_bet(hand.stakes.big_bet)


def _next_from(seats: list[Seat], seat: Seat) -> Seat:
    return next((other for other in seats if other >= seat), seats[0])


def settle_opener(hand: PokerState, seat: Seat) -> None:
    """The street's first action shows which of several possible openers it was."""
    turns, bring_in = hand.turns, hand.bring_in
    if seat in turns.openers:
        turns.current = seat
        if bring_in.is_due:
            bring_in.call_for([seat] if seat in bring_in.owed_by else [])
    turns.openers = []


def give_turn(hand: PokerState, seat: Seat) -> None:
    """Let play go on from this player, as if nobody had been due before them."""
    hand.turns.current, hand.turns.passed_over, hand.turns.openers = seat, None, []


def pass_turn(hand: PokerState, after: Seat) -> None:
    """Give the turn to the next player clockwise who owes an action, or else close the round."""
    if hand.over:
        return
    seats, turn = hand.seats, None
    acting = seats.acting
    if len(acting) != 1 or not _covers_every_bet(hand, acting[0]):
        faced, price = hand.betting.faced, hand.betting.price
        for seat in acting:
            if faced[seat] < price:
                if seat > after:
                    turn = seat
                    break
                if turn is None:
                    turn = seat
    hand.turns.current = turn
    if turn is None:
        close_round(hand)
    elif seats.contenders:
        seats.resume_betting()


def close_round(hand: PokerState) -> None:
    hand.turns.current = hand.turns.passed_over = None
    hand.bring_in.waive()
    if not hand.over and (hand.on_last_street or len(hand.seats.acting) < 2):
        hand.seats.end_betting()
        end_if_decided(hand)


def leave(hand: PokerState, seat: Seat) -> None:
    seats = hand.seats
    seats.leave(seat)
    if seats.contenders or len(seats.live) == 1:
        end_if_decided(hand)


def end_if_decided(hand: PokerState) -> None:
    """End the hand if one player is left, or if all cards are out and all hands are tabled."""
    live, tabled = hand.seats.live, hand.cards.tabled
    if len(live) == 1 or (
        hand.seats.contenders and hand.fully_dealt and all(seat in tabled for seat in live)
    ):
        hand.end()
        hand.turns.current = None


def drop_out(hand: PokerState, seat: Seat) -> None:
    """Update the turn after a player stopped acting other than by taking their turn."""
    turns = hand.turns
    if hand.deal.is_waiting:
        open_if_dealt(hand)
    elif turns.openers:
        open_round(hand)
    elif turns.current is not None:
        pass_turn(hand, turns.current - 1)
    elif hand.blinds.complete:
        close_round(hand)
    if turns.passed_over == seat:
        turns.passed_over = None


def owing(hand: PokerState) -> list[Seat]:
    """Everyone who still owes an action, starting with the player whose turn it is."""
    betting, turn = hand.betting, hand.turns.current
    if turn is None:
        return []
    seats = [seat for seat in hand.seats.acting if betting.faced[seat] < betting.price]
    return sorted(seats, key=lambda seat: (seat - turn) % hand.size)


def has_turn(hand: PokerState, seat: Seat) -> bool:
    turns = hand.turns
    may_act = seat in (turns.current, turns.passed_over) or seat in turns.openers
    return may_act and seat in owing(hand)


def take_turn(hand: PokerState, seat: Seat) -> bool:
    """Note that a player acts. True if that counts as in turn; otherwise a finding is added."""
    turns = hand.turns
    if turns.is_on(seat):
        in_turn = True
        if turns.passed_over is not None and turns.passed_over == seat:
            turns.passed_over = None
    else:
        in_turn = _check_out_of_turn(hand, seat)
    if turns.skipped:
        turns.skipped.discard(seat)
    return in_turn


def carry_over_skipped(hand: PokerState) -> None:
    """Remember a player who was passed over and still has not acted as the street ends."""
    turns = hand.turns
    if turns.passed_over is not None and turns.passed_over in owing(hand):
        turns.skipped.add(turns.passed_over)


def all_ins_that_close(hand: PokerState) -> list[set[Seat]]:
    """The sets of players who, if they were all-in, would leave no action due."""
    short, bets, acting = may_be_short(hand), hand.betting.bets, hand.seats.acting
    sure = max((bets[seat] for seat in hand.seats.live if seat not in short), default=0)
    sets = [set(owing(hand))]
    sets += [set(acting) - {seat} for seat in acting if bets[seat] >= sure]
    return [seats for seats in sets if seats and seats <= hand.unknown.maybe_all_in]


def _covers_every_bet(hand: PokerState, seat: Seat) -> bool:
    bets = hand.betting.bets
    return all(bets[seat] >= bets[other] for other in hand.seats.live)


def _check_out_of_turn(hand: PokerState, seat: Seat) -> bool:
    """Report an action by a player who is not next. True if it counts as in turn after all."""
    turns, queue = hand.turns, owing(hand)
    if seat == turns.passed_over and seat in queue:
        turns.passed_over = None
        return True
    if turns.overrun:
        return True
    if not queue:
        turns.overrun = True
        hand.find(OUT_OF_TURN, seat, "closed", player=hand.name(seat))
        return False
    skipped = queue[: queue.index(seat)] if seat in queue else queue
    # One missing line is one fault, however often play passes that player afterwards.
    if seat in queue and turns.skipped.issuperset(set(skipped) - {turns.passed_over}):
        return True
    fault = OUT_OF_TURN.found(hand.event, seat, player=hand.name(seat), due=hand.name(queue[0]))
    explained = seat in queue and hand.unknown.maybe_all_in.issuperset(skipped)
    if fault_or_doubt(hand, fault, [set(skipped)] if explained else [], hides_amounts=True):
        return True
    if turns.passed_over not in queue:
        turns.passed_over = queue[0]
    return False
