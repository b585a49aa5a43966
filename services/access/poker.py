"""What a poker hand shows to readers who may not see every card."""

from collections.abc import Sequence

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.facts import Fact, Seat
from cardspeak.domain.poker.facts import HoleCards, Muck, PokerStarted, Show
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.projections.poker.pots import PotLedger


def paid_at_showdown(opening: PokerStarted, facts: Sequence[Fact]) -> list[Seat]:
    """The seats that were paid while another hand was still in.

    The players saw those cards, though some sites record them only as dealt, with no Show.
    They did not see a hand's discards or which cards it drew, so such a hand stays face down.
    """
    hand, was_contested = PokerHand(opening), False
    for fact in facts[1:]:
        if not hand.claims.payouts:
            was_contested = len(hand.seats.live) > 1
        hand.play(fact)
    was_paid = hand.seats.contenders and hand.claims.payouts and hand.voided is None
    if not (was_contested and was_paid):
        return []
    readings = PotLedger(hand).readings
    unchanged = [seat for seat in hand.seats.live if not any(hand.cards.discards.get(seat, ()))]
    return [seat for seat in unchanged if all((paid[seat] or 0) > 0 for paid in readings)]


def keep_mucked_hands_live(
    opening: PokerStarted, facts: Sequence[Fact], visible: Sequence[Fact]
) -> list[Fact]:
    """Replaces a hidden hand's Muck (giving it up unshown) with a Show, if mucked hands play.

    With its cards face down, such a hand would pass for dead, and a payout to it for a fault. As a
    Show of unknown cards it stays in, so a platform can ask what is due before it pays.
    """
    judged = list(visible)
    if opening.rules.mucked_hand != "plays":
        return judged
    hand = PokerHand(opening)
    hidden = {f.seat for f in visible if isinstance(f, HoleCards) and UNKNOWN in f.cards}
    for index, fact in enumerate(facts[1:], 1):
        hand.play(fact)
        if not isinstance(fact, Muck) or hand.over or fact.seat not in hidden:
            continue
        if fact.seat in hand.seats.live and fact.seat not in hand.cards.tabled:
            judged[index] = Show(fact.seat, ())
    return judged
