"""Which places of a committed deck a reader is shown: those of the cards that they saw."""

from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter

from msgspec.structs import replace

from cardspeak.domain import games
from cardspeak.domain.cards import UNKNOWN, Card, known
from cardspeak.domain.committed.facts import DeckOpened, DeckPartlyOpened
from cardspeak.domain.committed.places import Place
from cardspeak.domain.facts import Fact
from cardspeak.domain.hand import Hand
from cardspeak.projections.committed.check import DeckCards, examined_decks
from cardspeak.projections.committed.orders import portions_of

Opened = Mapping[tuple[int, int], Card]  # By deck, and index in its committed order.


def indexes_to_open(seen: Hand, cards: DeckCards) -> set[tuple[int, int]]:
    """The deck and committed index of each card to open. `seen` has only the reader's cards.

    Where the reader saw every card of a portion, all its places are opened, whatever they hold.
    Where they saw only some, a place is opened only if it holds one of those.
    """
    places: list[Place] = []
    for portion in filter(attrgetter("is_opened"), portions_of(seen)):
        unplaced = Counter(known(portion.cards))
        saw_all = unplaced.total() >= len(portion.places)
        for place in portion.places:
            if saw_all or unplaced[cards.at(place)] > 0:
                unplaced[cards.at(place)] -= 1
                places.append(place)
    orders = [deck.order for deck in seen.decks]
    return {
        (place.deck, orders[place.deck][place.depth])
        for place in places
        if cards.has(place) and seen.decks[place.deck].can_be_proved
    }


def with_opened(seen: Hand, opened: Opened) -> list[Fact]:
    """The hand's facts, with those cards turned up in each opening that is face down."""
    facts = list(seen.facts)
    for number, deck in enumerate(seen.decks):
        if deck.opened is not None and deck.opened_at and not deck.opened.key:
            indexes = range(deck.committed.size)
            cards = tuple([opened.get((number, index), UNKNOWN) for index in indexes])
            faults = deck.opened.wrong_root, deck.opened.not_whole
            facts[deck.opened_at] = DeckPartlyOpened(cards, b"", *faults)
    return facts


def opened_for_reader(facts: Sequence[Fact], visible: list[Fact]) -> list[Fact]:
    """An ended hand's visible facts, with each deck opened as far as their reader may see it."""
    if not any(isinstance(fact, DeckOpened) and not fact.key for fact in visible):
        return visible
    seen, decks = games.play(visible), examined_decks(games.play(facts))
    for shown, deck in zip(seen.decks, decks, strict=True):  # The stored faults are not trusted.
        if shown.opened is not None and deck.opened is not None:
            wrong_root, not_whole = deck.opened.wrong_root, deck.opened.not_whole
            shown.opened = replace(shown.opened, wrong_root=wrong_root, not_whole=not_whole)
    whole = [deck.opened.cards if deck.opened else () for deck in decks]
    indexes = indexes_to_open(seen, DeckCards(decks))
    return with_opened(seen, {(deck, index): whole[deck][index] for deck, index in indexes})
