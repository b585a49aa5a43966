"""A poker hand: each kind of fact, and the rule that takes it."""

from collections.abc import Callable, Sequence
from typing import Any, Final

from cardspeak.domain.committed import decks
from cardspeak.domain.committed.facts import DECK_FACTS
from cardspeak.domain.facts import CannotApply, Fact, HandClosed, Part, TooManyCards
from cardspeak.domain.findings import Finding
from cardspeak.domain.money import MAX_CHIPS
from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.poker import (
    betting,
    boards,
    bring_in,
    claims,
    conduct,
    dealing,
    deck,
    discards,
    exposed,
    implied,
    incidents,
    leaving,
    legal,
    posting,
    stud,
    tabling,
)
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.betting import CALL, CHECK, FOLD, RAISE
from cardspeak.domain.poker.state import PokerState

# The facts that put chips in or give a hand up, which a void hand no longer takes.
_ACTIONS: Final = (*legal.WAGERS, f.Discard, f.Pushed, f.ActedEarly, f.TimedOut)
# The commonest facts.
_FOLD: Final = f.Fold
_CALL: Final = f.Call
_HOLE_CARDS: Final = f.HoleCards
_FINISHING_STACK: Final = f.FinishingStack


class PokerHand(PokerState):
    def play(self, fact: Fact) -> None:
        self.facts.append(fact)
        # Compiled code calls a function far more quickly by its name than through a table.
        if type(fact) is _FOLD:
            _fold(self, fact)
        elif type(fact) is _HOLE_CARDS:
            _hole_cards(self, fact)
        elif type(fact) is _FINISHING_STACK:
            claims.keep_payout(self, fact)
        elif type(fact) is _CALL:
            _call(self, fact)
        else:
            HANDLERS[type(fact)](self, fact)
        if self.conduct.early:
            conduct.play_early(self)
        if self.gone:
            leaving.act_for_those_gone(self)

    def takes(self, fact: Fact) -> bool:
        return type(fact) in HANDLERS

    def may_reshuffle(self) -> bool:
        return True

    def check_size(self, most_hole_cards: int, most_board_cards: int) -> None:
        if self.ledger.total > 10 * MAX_CHIPS:  # Unknown stacks put no bound on a pot.
            raise CannotApply(say("error.too-large", field="facts"))
        # A Show of more cards could not be read back, and ranking on a longer board is too slow.
        holes, board = max(map(len, self.cards.holes)), max(map(len, self.board.runs))
        if holes > most_hole_cards or board > most_board_cards:
            says = say("service.too-many-cards", hand=most_hole_cards, board=most_board_cards)
            raise TooManyCards(says)

    def enforce(self, fact: Fact) -> None:
        if isinstance(fact, f.Unread | f.CutOff):  # Either would excuse the faults after it.
            raise CannotApply(say("error.only-in-records"))
        super().enforce(fact)

    def legal_actions(self) -> list[Phrase]:
        return legal.describe(self, legal.legal_now(self))

    def _objections(self, fact: Fact) -> list[Finding]:
        if self.voided and isinstance(fact, _ACTIONS):
            return [betting.not_in_hand(self, fact.seat)]
        if isinstance(fact, f.ActedEarly):
            return conduct.early_faults(self, fact)
        return legal.objections(self, fact)

    def spell_out(self, fact: Fact) -> Fact:
        return implied.spell_out(self, super().spell_out(fact))


def play_poker(facts: Sequence[Fact]) -> PokerHand:
    opening = facts[0]
    assert isinstance(opening, f.PokerStarted)
    hand = PokerHand(opening)
    for fact in facts[1:]:
        hand.play(fact)
    return hand


def _fold(hand: PokerState, fact: f.Fold) -> None:
    conduct.take_action(hand, fact.seat, FOLD, None)


def _check(hand: PokerState, fact: f.Check) -> None:
    conduct.take_action(
        hand, fact.seat, CHECK, None if fact.implied else hand.betting.bets[fact.seat]
    )


def _call(hand: PokerState, fact: f.Call) -> None:
    to = None if fact.implied else hand.betting.bets[fact.seat] + fact.amount
    conduct.take_action(hand, fact.seat, CALL, to)


def _bet(hand: PokerState, fact: f.Bet) -> None:
    conduct.take_action(hand, fact.seat, RAISE, fact.to)


def _all_in(hand: PokerState, fact: f.AllIn) -> None:
    seat = fact.seat
    if fact.implied:
        conduct.take_action(hand, seat, CALL)
        return
    if hand.stacks[seat] is None and seat in hand.seats.acting:
        hand.ledger.reveal_stack(seat, max(0, fact.to - hand.betting.bets[seat]))
    left = hand.all_in_total(seat) - fact.to
    conduct.take_action(hand, seat, RAISE if fact.to > hand.betting.price else CALL, fact.to)
    # Report chips left after an all-in, unless an earlier fault may have put the stack off.
    if left > 0 and not any(found.is_violation for found in hand.findings()):
        to, kept = hand.money(fact.to), hand.money(left)
        hand.find(betting.NOT_ALL_IN, seat, player=hand.name(seat), to=to, left=kept)


def _board(hand: PokerState, fact: f.Board) -> None:
    if hand.variant.is_stud:
        stud.deal_community_card(hand, fact.cards)
    else:
        boards.deal_board(hand, fact.cards)


def _hole_cards(hand: PokerState, fact: f.HoleCards) -> None:
    seat, cards = fact.seat, fact.cards
    if not hand.blinds.complete:
        posting.end_posting(hand)
    if hand.variant.is_stud:
        stud.deal(hand, seat, cards, face_up=False)
    elif discards.is_drawing(hand, seat):
        discards.replace(hand, seat, cards)
    else:
        dealing.deal_hole(hand, seat, cards)


def _up_cards(hand: PokerState, fact: f.UpCards) -> None:
    if not hand.blinds.complete:
        posting.end_posting(hand)
    if hand.variant.is_stud:
        stud.deal(hand, fact.seat, fact.cards, face_up=True)
    else:
        hand.find(dealing.DEAL, None, "face-up", player=hand.name(fact.seat))
        hand.cards.turn_up(fact.seat, fact.cards)
        _hole_cards(hand, f.HoleCards(fact.seat, fact.cards))
        deck.check_face_up(hand)


def _bring_in(hand: PokerState, fact: f.BringIn) -> None:
    dealing.end_deal(hand)
    seat, is_absent = fact.seat, fact.seat in hand.bring_in.absent
    amount = bring_in.amount_for(hand, seat) if fact.implied else fact.amount
    if is_absent and hand.bring_in.posted_by == seat:
        return  # It was posted for them as the hand was killed.
    if is_absent and hand.bring_in.is_due:  # A door card is unknown, so the record decides.
        bring_in.post(hand, seat, min(amount, hand.all_in_total(seat)))
        return
    bring_in.check_is_due(hand, seat)
    conduct.take_action(hand, seat, CALL, amount if hand.bring_in.is_due else None)


def _discard(hand: PokerState, fact: f.Discard) -> None:
    dealing.end_deal(hand)
    if hand.over or fact.seat not in hand.seats.live:
        hand.add(betting.not_in_hand(hand, fact.seat))
    else:
        discards.discard(hand, fact.seat, fact.cards)


def _deck_fact(hand: PokerState, fact: Fact) -> None:
    decks.play(hand.decks, hand.event, fact)


def _close(hand: PokerState, _: HandClosed) -> None:
    if not hand.over:
        if not hand.cards.complete and all(hand.cards.holes) and not hand.deal.is_waiting:
            dealing.check_counts(hand)
        tabling.judge_unshown(hand)
    hand.closed = True


HANDLERS: Final[dict[type[Fact], Callable[[PokerState, Any], None]]] = {
    f.Post: posting.post,
    f.HoleCards: _hole_cards,
    f.UpCards: _up_cards,
    f.Board: _board,
    f.RunAgreed: boards.agree_runs,
    f.Fold: _fold,
    f.Check: _check,
    f.Call: _call,
    f.Bet: _bet,
    f.AllIn: _all_in,
    f.BringIn: _bring_in,
    f.Discard: _discard,
    f.Show: tabling.show,
    f.Muck: tabling.muck,
    f.Payout: claims.keep_payout,
    f.FinishingStack: claims.keep_payout,
    f.RakeTaken: claims.keep_rake,
    f.HouseAdded: claims.add_to_pot,
    f.HandCancelled: claims.cancel,
    **{kind: claims.keep_aside for kind in f.KINDS if kind.part is Part.ASIDE},
    f.MisdealCalled: incidents.call_misdeal,
    f.Reported: incidents.report,
    f.Boxed: incidents.box,
    f.Exposed: exposed.expose,
    f.Killed: incidents.kill,
    f.FouledDeckCalled: incidents.call_fouled_deck,
    f.Burned: incidents.burn,
    f.NoBurn: incidents.no_burn,
    f.Premature: incidents.premature,
    f.Said: conduct.declare,
    f.Pushed: conduct.push,
    f.ActedEarly: conduct.act_early,
    f.TimedOut: conduct.time_out,
    f.Disconnected: conduct.disconnect,
    f.LeftTable: leaving.leave_table,
    **dict.fromkeys(DECK_FACTS, _deck_fact),
    HandClosed: _close,
}
