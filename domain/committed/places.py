"""Where in a committed deck each card of a hand must come from. Each family works that out."""

from msgspec import Struct, field

from cardspeak.domain.cards import Cards
from cardspeak.domain.committed.facts import DeckCommitted
from cardspeak.domain.facts import Seat


class Place(Struct, frozen=True):
    deck: int  # 0 for the hand's first deck, and one more for each reshuffle.
    depth: int  # How many cards lie above it after the seeds. It may be past the deck's end.


class Portion(Struct):
    """Cards that must be those at these places, in any order. Some may be unknown, or left out."""

    event: int
    seat: Seat | None  # None for cards that went to no player.
    cards: Cards
    places: list[Place] = field(default_factory=list)
    is_opened: bool = True  # Whether a reader who saw the cards is shown their places.


def first_deal(committed: DeckCommitted, seat: Seat, players: int, cards_each: int) -> list[Place]:
    """The places of a player's first cards."""
    if committed.in_packets:
        return [Place(0, seat * cards_each + card) for card in range(cards_each)]
    return [Place(0, card * players + seat) for card in range(cards_each)]
