"""A hand's committed decks, and when each of their facts may come."""

from collections.abc import Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from cardspeak.domain.cards import UNKNOWN, Cards
from cardspeak.domain.committed import facts as f
from cardspeak.domain.committed.hashes import DeckTree, dealing_order
from cardspeak.domain.facts import CannotApply, Fact, Seat, WrongState
from cardspeak.domain.phrases import say


class CommittedDeck(Struct):
    event: int
    committed: f.DeckCommitted
    seeds: dict[Seat, bytes] = field(default_factory=dict)
    opened: f.DeckOpened | None = None
    opened_at: int | None = None  # The event.

    @property
    def order(self) -> list[int]:
        return dealing_order(self.committed, self.seeds)

    @property
    def can_be_proved(self) -> bool:
        return self.opened is not None and not self.opened.wrong_root

    @property
    def cards(self) -> Cards:
        """From the top, after the seeds. A card that is not known to match the root is unknown."""
        opened = self.opened
        if opened is None or opened.wrong_root or len(opened.cards) != self.committed.size:
            return (UNKNOWN,) * self.committed.size
        if not opened.key and not isinstance(opened, f.DeckPartlyOpened):
            return (UNKNOWN,) * self.committed.size
        return tuple([opened.cards[index] for index in self.order])


def play(decks: list[CommittedDeck], event: int, fact: Fact) -> None:
    if isinstance(fact, f.DeckCommitted):
        decks.append(CommittedDeck(event, fact))
    elif isinstance(fact, f.SeedAdded) and decks:
        decks[-1].seeds[fact.seat] = fact.seed
    elif isinstance(fact, f.DeckOpened) and (deck := _next_to_open(decks)):
        deck.opened, deck.opened_at = fact, event


def spell_out(decks: Sequence[CommittedDeck], fact: f.DeckOpened, whole: Cards) -> f.DeckOpened:
    """An opening that is about to be played, with its faults worked out."""
    deck = _next_to_open(decks)
    return fact if deck is None else examined(fact, deck, whole if deck is decks[0] else None)


def examined(fact: f.DeckOpened, deck: CommittedDeck, whole: Cards | None) -> f.DeckOpened:
    """The opening with its faults worked out, if it is face up. A reshuffle has no `whole`."""
    if not fact.key:
        return fact
    committed = deck.committed
    fits = len(fact.cards) == committed.size
    wrong_root = not fits or DeckTree(fact.cards, fact.key).root != committed.root
    not_whole = not wrong_root and whole is not None and sorted(fact.cards) != sorted(whole)
    return replace(fact, wrong_root=wrong_root, not_whole=not_whole)


def check_next(
    decks: Sequence[CommittedDeck], facts: Sequence[Fact], fact: Fact, *, reshuffles: bool
) -> None:
    """Raises CannotApply for a fact that is malformed, or comes when it could bind nobody."""
    if isinstance(fact, f.DeckCommitted):
        _check_range("root", len(fact.root), f.ROOT_BYTES, f.ROOT_BYTES)
        if not 1 <= fact.size <= f.MAX_CARDS:
            raise CannotApply(say("error.deck.size", most=f.MAX_CARDS))
        if not decks and _has_cards(facts):
            raise WrongState(say("error.deck.late"))
        if decks and not (reshuffles and _has_cards(facts[decks[-1].event :])):
            raise WrongState(say("error.deck.committed"))
        if len(decks) >= f.MAX_DECKS:
            raise WrongState(say("error.deck.too-many", most=f.MAX_DECKS))
    elif isinstance(fact, f.SeedAdded):
        _check_range("seed", len(fact.seed), 1, f.MAX_SEED_BYTES)
        if not decks or _has_cards(facts[decks[-1].event :]):
            raise WrongState(say("error.deck.seed-time"))
        if fact.seat in decks[-1].seeds:
            raise WrongState(say("error.deck.seed-twice", seat=fact.seat))
    elif isinstance(fact, f.DeckOpened) and _next_to_open(decks) is None:
        raise WrongState(say("error.deck.none-to-open"))


def check_opening(fact: f.DeckOpened) -> None:
    """Raises CannotApply for an opening that keeps something back."""
    _check_range("key", len(fact.key), f.KEY_BYTES, f.KEY_BYTES)
    if not fact.cards or UNKNOWN in fact.cards:
        raise CannotApply(say("error.deck.cards", most=f.MAX_CARDS))


def _check_range(name: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        due = str(most) if least == most else f"{least}–{most}"
        raise CannotApply(say("error.deck.bytes", field=name, count=count, due=due))


def _has_cards(facts: Sequence[Fact]) -> bool:
    return any(hasattr(fact, name) for fact in facts for name in ("card", "cards", "rows"))


def _next_to_open(decks: Sequence[CommittedDeck]) -> CommittedDeck | None:
    return next((deck for deck in decks if deck.opened is None), None)
