"""The order of dealing from a committed deck: turn by turn, from the button's left.

Every turn's places are fixed from the start, so dealing a turn early changes no card.
"""

from itertools import count, islice, zip_longest

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.committed.places import Place, Portion
from cardspeak.domain.facts import Fact, Seat
from cardspeak.domain.open_face.hand import OpenFaceHand
from cardspeak.domain.open_face.players import cards_in
from cardspeak.domain.thirteen.facts import Dealt


def portions(hand: OpenFaceHand) -> list[Portion]:
    places, found = _places_by_turn(hand), []
    for player in hand.players:
        seat = player.seat
        for turn, own in zip(player.turns, places[seat], strict=False):
            found.append(Portion(min(turn.events.values()), seat, turn.from_deck, own))
        all_own = [place for own in places[seat] for place in own]
        if player.events and not player.turns:
            cards = cards_in(player.rows) + player.discards
            found.append(Portion(min(player.events.values()), seat, cards, all_own))
        elif player.shown and UNKNOWN in cards_in(player.built):
            cards = cards_in(player.shown)
            found.append(Portion(player.events["rows"], seat, cards, all_own, is_opened=False))
    return sorted(found, key=lambda portion: portion.event)


def due(hand: OpenFaceHand) -> list[Fact]:
    """The cards that the dealer owes now, face down."""
    return [
        Dealt(player.seat, (UNKNOWN,) * player.next_size.dealt)
        for player in hand.may_set()
        if player.next_size and player.open_turn is None
    ]


def _places_by_turn(hand: OpenFaceHand) -> dict[Seat, list[list[Place]]]:
    stub = (Place(0, depth) for depth in count())
    places: dict[Seat, list[list[Place]]] = {player.seat: [] for player in hand.players}
    for sizes in zip_longest(*(player.sizes for player in hand.in_order)):
        for player, size in zip(hand.in_order, sizes, strict=True):
            if size is not None:
                places[player.seat].append(list(islice(stub, size.dealt)))
    return places
