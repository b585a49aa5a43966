"""The table of how each family deals from a committed deck."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from cardspeak.domain import games
from cardspeak.domain.committed.places import Portion
from cardspeak.domain.facts import Fact
from cardspeak.domain.hand import Hand
from cardspeak.domain.open_face import deal_order as open_face
from cardspeak.domain.poker import deal_order as poker
from cardspeak.domain.thirteen import deal_order as thirteen


class DealOrder(Struct, frozen=True):
    portions: Callable[[Any], list[Portion]]  # Each card of a hand so far, with its place.
    due: Callable[[Any], list[Fact]]  # What the dealer owes next, face down.


_BY_FAMILY = {
    games.POKER: DealOrder(poker.portions, poker.due),
    games.THIRTEEN: DealOrder(thirteen.portions, thirteen.due),
    games.OPEN_FACE: DealOrder(open_face.portions, open_face.due),
}


def portions_of(hand: Hand) -> list[Portion]:
    return _BY_FAMILY[games.family_of(hand.opening)].portions(hand)


def due_in(hand: Hand) -> list[Fact]:
    return _BY_FAMILY[games.family_of(hand.opening)].due(hand)
