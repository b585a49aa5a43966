"""Discards: a draw, whose cards are replaced, and Pineapple's, whose cards are not."""

from cardspeak.domain.cards import UNKNOWN, Cards, known
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Rule, Severity, Topic
from cardspeak.domain.phrases import Faces
from cardspeak.domain.poker import dealing, deck, moves, turns
from cardspeak.domain.poker.state import PokerState

DISCARD = Rule("discard", Severity.VIOLATION, cites="PHH: discarding", topic=Topic.TURN)


def discard(hand: PokerState, seat: Seat, cards: Cards) -> None:
    """Play a live player's discard, due or not. With no cards, the player stands pat."""
    if seat not in hand.deal.to_draw and _may_begin_draw(hand, seat):
        begin_draw(hand)
    if not hand.cards.holes[seat] and seat not in hand.cards.discards:  # The record has no deal.
        hand.cards.hold(seat, (UNKNOWN,) * hand.cards.due[seat])
    if seat in hand.deal.to_draw:
        _draw(hand, seat)
    elif _is_discard_due(hand, seat):
        _keep_fewer(hand, seat)
        turns.close_round(hand)
    elif not _is_reported_as_late(hand, seat):
        hand.find(DISCARD, seat, "not-due", player=hand.name(seat))
        hand.cards.mark_miscounted(seat)
        if hand.variant.discards:
            hand.cards.set_due(seat, _kept(hand))
    count = _give_up(hand, seat, cards)
    if hand.variant.has_draws:
        hand.deal.ask_for(seat, count)
    hand.add_move(seat, moves.DISCARD, cards=cards)
    turns.open_if_dealt(hand)


def is_draw_next(hand: PokerState) -> bool:
    """Whether a draw is due, and has not begun."""
    street = hand.next_street
    is_ready = street is not None and street.draw and not hand.deal.is_waiting
    return is_ready and not hand.over and dealing.is_betting_over(hand)


def yet_to_draw(hand: PokerState) -> list[Seat]:
    """The players who still have to draw or stand pat, in turn."""
    live = hand.seats.live
    return list(live) if is_draw_next(hand) else [s for s in hand.deal.to_draw if s in live]


def yet_to_discard(hand: PokerState) -> list[Seat]:
    """The players who still have to give up cards before the next street, in any order."""
    due = hand.cards.due
    return [s for s in hand.seats.live if _is_discard_due(hand, s) and due[s] > _kept(hand)]


def begin_draw(hand: PokerState) -> None:
    if hand.deal.in_progress:
        dealing.end_street_deal(hand)
    is_early = dealing.check_betting_closed(hand, "early-draw")
    dealing.begin_street(hand, hand.betting.street + 1)
    hand.deal.begin_draw(hand.seats.live, is_faulted=is_early)


def is_drawing(hand: PokerState, seat: Seat) -> bool:
    """Whether cards dealt to this player now are replacements, in the right number or not."""
    return hand.variant.has_draws and (hand.deal.in_progress or hand.deal.owed[seat] > 0)


def replace(hand: PokerState, seat: Seat, cards: Cards) -> None:
    deal = hand.deal
    if not deal.in_progress and seat not in hand.cards.miscounted:
        dealing.street_fault(hand, "undealt", players=[hand.name(seat)])
    deal.serve(seat, len(cards))
    dealing.give(hand, seat, cards)
    if len(hand.cards.holes[seat]) > hand.cards.due[seat] and seat not in deal.to_draw:
        dealing.check_count(hand, seat)
    turns.open_if_dealt(hand)


def end_discards(hand: PokerState, street: int) -> None:
    """As the board reaches `street`, hold everyone to the discards that come before it."""
    if any(each.discard for each in hand.variant.streets[: street + 1]):
        for seat in hand.seats.live:
            _keep_fewer(hand, seat)
            if hand.has_wrong_count(seat):
                dealing.check_count(hand, seat, "kept-count")


def _may_begin_draw(hand: PokerState, seat: Seat) -> bool:
    """Whether a discard begins the next draw, even too soon, or is a stray one after the last."""
    street, deal = hand.next_street, hand.deal
    if street is None or not street.draw or deal.is_waiting:
        return False
    if hand.turns.current is None:
        return True
    is_second_discard = deal.in_progress and seat != hand.seats.live[0]
    return seat not in deal.held_pat and not is_second_discard


def _draw(hand: PokerState, seat: Seat) -> None:
    deal = hand.deal
    # Passing over a player is one fault, however many others draw before they do.
    ahead = [other for other in yet_to_draw(hand) if other < seat and other not in deal.passed_over]
    if ahead:
        player, due = hand.name(seat), hand.name(ahead[0])
        hand.find(turns.OUT_OF_TURN, seat, "draw", player=player, due=due)
    if hand.has_wrong_count(seat) and seat not in deal.served:
        hand.cards.keep_wrong_count(seat)
    deal.mark_drawn(seat, ahead)


def _kept(hand: PokerState) -> int:
    return hand.opening.hole_cards - hand.variant.discards


def _is_discard_due(hand: PokerState, seat: Seat) -> bool:
    street = hand.next_street
    if street is None or not street.discard or hand.deal.is_waiting:
        return False
    return dealing.is_betting_over(hand) and len(hand.cards.holes[seat]) > _kept(hand)


def _is_reported_as_late(hand: PokerState, seat: Seat) -> bool:
    """Whether the player still owes a discard, and the board dealt without it has its finding."""
    cards = hand.cards
    is_owed = hand.variant.discards > 0 and len(cards.holes[seat]) > cards.due[seat] == _kept(hand)
    return is_owed and seat in cards.miscounted


def _keep_fewer(hand: PokerState, seat: Seat) -> None:
    if hand.cards.due[seat] > _kept(hand):
        if hand.has_wrong_count(seat):
            hand.cards.keep_wrong_count(seat)
        hand.cards.set_due(seat, _kept(hand))


def _give_up(hand: PokerState, seat: Seat, cards: Cards) -> int:
    """Take the cards out of the hand, and count them. One that is not held counts as unknown."""
    holdings, before = hand.cards, len(hand.cards.holes[seat])
    given_up, not_held = [], []
    for card in known(cards):
        if card not in holdings.holes[seat] and holdings.may_hold(seat, (card,)):
            deck.identify(hand, seat, (card,))
        if card in holdings.holes[seat]:
            holdings.remove(seat, card)
            given_up.append(card)
        else:
            not_held.append(card)
    if not_held or len(cards) > before:
        named = Faces(tuple(not_held) or cards)
        hand.find(DISCARD, seat, "not-held", player=hand.name(seat), cards=named)
    was_seen = seat in holdings.shown or seat in hand.incidents.exposed
    while len(given_up) < min(len(cards), before):
        holdings.remove_unknown(seat, was_seen=was_seen)
        given_up.append(UNKNOWN)
    holdings.mark_discarded(seat, tuple(given_up))
    return len(given_up)
