"""Holds an ended hand's cards against its committed decks, as far as those are opened."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from cardspeak.domain.cards import UNKNOWN, Card, Cards, known
from cardspeak.domain.committed.decks import CommittedDeck, examined
from cardspeak.domain.committed.places import Place, Portion
from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.domain.hand import Hand
from cardspeak.domain.phrases import Faces, Phrase, Value, say
from cardspeak.domain.poker.hand import play_poker
from cardspeak.domain.poker.reshuffles import Pile, pile_due
from cardspeak.projections.committed.orders import portions_of
from cardspeak.projections.ruling import Ruling, Unchecked

_CITES = "manual: committed deck"
DECK_CARD = Rule("deck-card", Severity.VIOLATION, _CITES)
DECK_NOT_OPENED = Rule("deck-not-opened", Severity.VIOLATION, _CITES)
DECK_NOT_WHOLE = Rule("deck-not-whole", Severity.VIOLATION, _CITES)
DECK_RESHUFFLED = Rule("deck-reshuffled", Severity.VIOLATION, _CITES)
DECK_UNSEEDED = Rule("deck-unseeded", Severity.NOTE, _CITES)


class DeckCards:
    """The card at each place of a hand's decks. It is unknown where the deck is not opened."""

    def __init__(self, decks: Sequence[CommittedDeck]) -> None:
        self.by_deck = [deck.cards for deck in decks]

    def has(self, place: Place) -> bool:
        return place.depth < len(self.by_deck[place.deck])

    def at(self, place: Place) -> Card:
        return self.by_deck[place.deck][place.depth] if self.has(place) else UNKNOWN


class Comparison(Struct, frozen=True):
    portion: Portion
    committed: Cards  # The deck's card at each of the portion's places.
    is_past_the_end: bool

    @property
    def unmatched(self) -> Cards:
        """The known cards that are at none of the opened places."""
        return _less(self.portion.cards, self.committed)

    @property
    def surplus(self) -> int:
        """Cards beyond a hand's number have no place, and are left to the game's own rules."""
        return max(0, len(self.portion.cards) - len(self.committed))

    @property
    def differs(self) -> bool:
        excused = self.committed.count(UNKNOWN) + self.surplus
        return self.is_past_the_end or len(self.unmatched) > excused


def comparisons(hand: Hand) -> list[Comparison]:
    cards = DeckCards(examined_decks(hand))
    return [
        Comparison(each, tuple(map(cards.at, each.places)), not all(map(cards.has, each.places)))
        for each in portions_of(hand)
    ]


def with_decks_checked(hand: Hand, ruling: Ruling) -> Ruling:
    """The result stands, since nobody can say how other cards would have been played."""
    if not hand.closed:
        return ruling.with_unchecked(Unchecked.COMMITTED_DECK)
    decks, compared = examined_decks(hand), comparisons(hand)
    cards = DeckCards(decks)
    # Only a poker hand takes a second deck.
    piles = [pile_due(play_poker(hand.facts[: deck.event]), cards.at) for deck in decks[1:]]
    findings = [
        *(found for deck in decks for found in _check_commitment(deck)),
        *_check_whole(decks[0], hand.whole_deck()),
        *filter(None, map(_check_reshuffle, decks[1:], piles)),
        *(_differing(hand, each) for each in compared if each.differs),
    ]
    ruling = ruling.with_findings(findings)
    is_checked = (
        not any(UNKNOWN in deck for deck in cards.by_deck)
        and all(pile is None or pile.is_known for pile in piles)
        and _names_every_card(compared, len(hand.opening.players))
    )
    return ruling if is_checked else ruling.with_unchecked(Unchecked.COMMITTED_DECK)


def _names_every_card(compared: Sequence[Comparison], players: int) -> bool:
    """Whether everyone's cards are recorded, each with a place, and each place's card is named."""
    portions = [each.portion for each in compared]
    named = [each for each in portions if len(known(each.cards)) == len(each.places)]
    return (
        {each.seat for each in portions} >= set(range(players))
        and not any(each.surplus for each in compared)
        and _places_in(named) == _places_in(portions)
    )


def _places_in(portions: Sequence[Portion]) -> set[Place]:
    return {place for portion in portions for place in portion.places}


def examined_decks(hand: Hand) -> list[CommittedDeck]:
    """The decks, with each face-up opening's faults worked out again rather than trusted."""
    whole = hand.whole_deck()
    return [
        replace(deck, opened=deck.opened and examined(deck.opened, deck, None if number else whole))
        for number, deck in enumerate(hand.decks)
    ]


def _check_commitment(deck: CommittedDeck) -> Iterator[Finding]:
    if deck.opened is None:
        yield DECK_NOT_OPENED.found(deck.event, None)
    elif deck.opened.wrong_root:
        yield DECK_NOT_OPENED.found(deck.opened_at, None, "wrong-root")
    if not deck.seeds:
        yield DECK_UNSEEDED.found(deck.event, None)


def _check_whole(deck: CommittedDeck, whole: Cards) -> Iterator[Finding]:
    cards = deck.cards
    extra, lacking = _less(cards, whole), () if UNKNOWN in cards else _less(whole, cards)
    if extra or lacking:
        yield DECK_NOT_WHOLE.found(deck.event, None, faults=_faults(extra, lacking))
    elif len(cards) != len(whole):
        yield DECK_NOT_WHOLE.found(deck.event, None, "size", size=len(cards), due=len(whole))
    elif deck.opened is not None and deck.opened.not_whole:
        yield DECK_NOT_WHOLE.found(deck.event, None, "hidden")


def _check_reshuffle(deck: CommittedDeck, pile: Pile | None) -> Finding | None:
    if pile is None:
        return DECK_RESHUFFLED.found(deck.event, None)
    cards = deck.cards
    if UNKNOWN in cards or UNKNOWN in pile.allowed:
        return None
    extra = _less(cards, tuple(pile.allowed.elements()))
    # A card that it lacks may be in a hand that is not known.
    lacking = _less(tuple(pile.needed.elements()), cards) if pile.is_known else ()
    faults = _faults(extra, lacking)
    return DECK_RESHUFFLED.found(deck.event, None, "cards", faults=faults) if faults else None


def _differing(hand: Hand, compared: Comparison) -> Finding:
    """The finding carries no player, since the fault is the house's."""
    portion = compared.portion
    to: Value = say("deck.table") if portion.seat is None else hand.opening.players[portion.seat]
    if compared.is_past_the_end:
        return DECK_CARD.found(portion.event, None, "past-the-end", to=to)
    due = _less(compared.committed, portion.cards)
    return DECK_CARD.found(
        portion.event, None, to=to, cards=Faces(compared.unmatched), due=Faces(due)
    )


def _faults(extra: Cards, lacking: Cards) -> list[Value]:
    parts: list[tuple[Cards, Phrase]] = [
        (extra, say("deck.extra", cards=Faces(extra))),
        (lacking, say("deck.lacking", cards=Faces(lacking))),
    ]
    return [says for cards, says in parts if cards]


def _less(cards: Cards, others: Cards) -> Cards:
    return tuple(sorted((Counter(known(cards)) - Counter(others)).elements()))
