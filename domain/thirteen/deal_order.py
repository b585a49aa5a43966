"""The order of dealing from a committed deck: thirteen cards each, from the first seat."""

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.committed.places import Portion, first_deal
from cardspeak.domain.facts import Fact
from cardspeak.domain.thirteen.facts import HAND_SIZE, Dealt
from cardspeak.domain.thirteen.hand import ThirteenHand


def portions(hand: ThirteenHand) -> list[Portion]:
    found = []
    for player in hand.players:
        places = first_deal(hand.decks[0].committed, player.seat, len(hand.players), HAND_SIZE)
        if player.dealt is not None:
            found.append(Portion(player.events["dealt"], player.seat, player.dealt, places))
        # Where every card is known, the game's own rules hold the rows to the deal.
        if player.rows and (player.dealt is None or UNKNOWN in player.dealt + player.arranged):
            found.append(Portion(player.events["rows"], player.seat, player.arranged, places))
    return found


def due(hand: ThirteenHand) -> list[Fact]:
    """The cards that the dealer owes now, face down."""
    return [Dealt(each.seat, (UNKNOWN,) * HAND_SIZE) for each in hand.players if not each.cards]
