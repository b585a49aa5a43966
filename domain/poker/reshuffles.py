"""When a platform may commit to another deck in a hand, and which cards that deck must hold."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from cardspeak.domain.cards import UNKNOWN, Card
from cardspeak.domain.committed.places import Place
from cardspeak.domain.poker import deck
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.deal_order import Dealer
from cardspeak.domain.poker.state import PokerState


class Pile(NamedTuple):
    """The cards of a reshuffled deck. It has all of `needed`, and nothing beyond `allowed`."""

    needed: Counter[Card]
    allowed: Counter[Card]
    is_known: bool  # If not, cards that are face down or not recorded decide the other two.


def pile_due(hand: PokerState, card_at: Callable[[Place], Card]) -> Pile | None:
    """What a reshuffle at this point must hold, or None if there is no cause for one."""
    dealer = Dealer(hand)
    if hand.variant.has_draws and _needs_discards(hand, len(dealer.stub)):
        return _all_but_live_hands(hand)
    if not dealer.returned:
        return None
    cards = Counter(map(card_at, [*dealer.stub, *dealer.returned]))
    return Pile(cards, cards, UNKNOWN not in cards)


def barred_discards(hand: PokerState) -> Counter[Card]:
    """The discards that a reshuffle leaves out, so that nobody gets their own back."""
    owed, discards = hand.deal.owed, hand.cards.discards
    waiting = [discards[seat] for seat in hand.seats.live if owed[seat] > 0 and seat in discards]
    if hand.rules.discards_return:
        return Counter(card for draws in waiting for card in draws[-1])
    # Everyone's discards of every draw would leave too few cards, so this is for the next player.
    return Counter(card for draws in waiting[:1] for cards in draws for card in cards)


def _needs_discards(hand: PokerState, cards_left: int) -> bool:
    owed = sum(max(0, hand.deal.owed[seat]) for seat in hand.seats.live)
    # Where discards never return, each player may need a deck without their own.
    may_shuffle_early = len(hand.decks) == 1 or not hand.rules.discards_return
    return owed > cards_left or (owed > 0 and may_shuffle_early and deck.has_run_out(hand))


def _all_but_live_hands(hand: PokerState) -> Pile:
    """A house may leave out cards that lie face up, and discards that it may not deal yet."""
    held = Counter(card for seat in hand.seats.live for card in hand.cards.holes[seat])
    optional = Counter(
        card
        for move in hand.moves
        if isinstance(hand.facts[move.event], f.Discard)
        and (move.street == hand.betting.street or not hand.rules.discards_return)
        for card in move.cards
    )
    for fact in hand.facts:
        if isinstance(fact, f.Boxed | f.Exposed | f.Premature):
            optional.update(fact.cards if isinstance(fact, f.Premature) else (fact.card,))
    allowed = Counter(hand.whole_deck()) - held
    holes, discards = hand.cards.holes, hand.cards.discards
    is_dealt = all(holes[seat] or seat in discards for seat in hand.seats.live)
    return Pile(allowed - optional, allowed, is_dealt and UNKNOWN not in held + optional)
