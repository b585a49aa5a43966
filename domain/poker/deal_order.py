"""The order of dealing from a committed deck, as docs/proofs.md states it.

A card's place follows from public facts alone, so every reader finds the same one. It does not
depend on the order in which a street's cards are recorded, or a platform could choose who gets
which.
"""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

from cardspeak.domain.cards import UNKNOWN, Card, Cards, known
from cardspeak.domain.committed.facts import DeckCommitted
from cardspeak.domain.committed.places import Place, Portion, first_deal
from cardspeak.domain.facts import Fact, Seat
from cardspeak.domain.poker import dealing, deck, discards, stud
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.poker.variants import FLOP


class _Round(NamedTuple):
    """The cards that share one burn: a street's or a draw's, or one board's part of a street."""

    run: int
    street: int
    board: int


class Dealer:
    """Goes through a hand's facts, and gives each card its place."""

    def __init__(self, hand: PokerState) -> None:
        self._hand, self._house = hand, hand.decks[0].committed
        self.portions: list[Portion] = []
        self.returned: list[Place] = []  # Premature cards, since the last shuffle.

        self._deck, self._size = 0, self._house.size
        self._stub = deque(range(hand.size * hand.opening.hole_cards, self._size))
        self._waiting: list[tuple[_Round, Seat, Portion]] = []  # One entry for each card.
        self._first_cards: list[list[tuple[bool, Portion]]] = [[] for _ in range(hand.size)]
        self._unrecorded = [_unrecorded_down_cards(hand, seat) for seat in range(hand.size)]
        self._counts = [*self._unrecorded]

        self._burn_stands = False  # The next round's burn has already been made.
        has_no_burn = any(isinstance(fact, f.NoBurn) for fact in hand.facts)
        self._burnt = {_Round(0, FLOP, 0)} if has_no_burn else set()

        self._boards, self._run, self._shared = [0] * hand.board.count, 0, 0
        self._draw, self._last_to_discard = 0, hand.size
        self.have_drawn: set[Seat] = set()

        for event, fact in enumerate(hand.facts):
            self._follow(event, fact)
        self._deal_waiting()
        self._deal_first_cards()

    @property
    def stub(self) -> list[Place]:
        """What is left of the deck, from the top."""
        return [Place(self._deck, depth) for depth in self._stub]

    def unnamed(self, seat: Seat, cards: Counter[Card], until: int) -> tuple[Cards, list[Place]]:
        """Which of a player's cards and places the deal leaves unnamed, up to an event."""
        own = [each for each in self.portions if each.seat == seat and each.event <= until]
        recorded = {place for each in own for place in each.places}
        first = first_deal(self._house, seat, self._hand.size, self._hand.opening.hole_cards)
        places = [place for place in first if place not in recorded]
        places += [place for each in own if UNKNOWN in each.cards for place in each.places]
        named = Counter(card for each in own if UNKNOWN not in each.cards for card in each.cards)
        return tuple((cards - named).elements()), places

    def _follow(self, event: int, fact: Fact) -> None:
        match fact:
            case f.HoleCards(seat, cards) | f.UpCards(seat, cards):
                portion = self._portion(event, seat, cards)
                for _ in cards:
                    self._to_player(seat, portion, is_up=isinstance(fact, f.UpCards))
            case f.Board(cards):
                self._to_board(self._portion(event, None, cards))
            case f.RunAgreed():
                self._shared = self._boards[0]
            case f.Discard(seat, cards) if self._hand.variant.has_draws:
                self._draw += seat <= self._last_to_discard
                self.have_drawn |= {seat} if cards else set()
                self._last_to_discard = seat
            case f.Check() | f.Call() | f.Bet() | f.AllIn():
                self._last_to_discard = self._hand.size
            case DeckCommitted(size=size) if event > self._hand.decks[0].event:
                self._deal_waiting()
                self._deck, self._size = self._deck + 1, size
                self._stub, self.returned = deque(range(size)), []
            case _:
                self._follow_incident(event, fact)

    def _follow_incident(self, event: int, fact: Fact) -> None:
        match fact:
            case f.Boxed(card) | f.NoBurn(new=int(card)):
                self._off_the_top(self._portion(event, None, (card,)))
            case f.Exposed(seat, new=new) if new is not None or not self._hand.variant.is_stud:
                self._off_the_top(self._portion(event, seat, (UNKNOWN if new is None else new,)))
            case f.Burned():
                self._deal_waiting()
                self._boards[0], self._burn_stands = self._hand.variant.board_sizes[FLOP], True
            case f.Premature(cards):
                self._deal_waiting()
                self._burn()
                self._off_the_top(portion := self._portion(event, None, cards))
                self.returned += portion.places
                self._burn_stands = True

    def _portion(self, event: int, seat: Seat | None, cards: Cards) -> Portion:
        self.portions.append(Portion(event, seat, cards))
        return self.portions[-1]

    def _to_player(self, seat: Seat, portion: Portion, *, is_up: bool) -> None:
        self._counts[seat] += 1
        beyond_first = self._counts[seat] - self._hand.opening.hole_cards
        if self._draw:
            self._waiting.append((_Round(0, self._draw, 0), seat, portion))
            self.have_drawn.add(seat)
        elif beyond_first <= 0:
            self._first_cards[seat].append((is_up, portion))
        elif self._hand.variant.is_stud:
            self._waiting.append((_Round(0, beyond_first, 0), seat, portion))
        else:  # A card too many.
            self._deal_waiting()
            portion.places.append(self._take())

    def _to_board(self, portion: Portion) -> None:
        sizes = self._hand.variant.board_sizes
        if min(self._boards) >= sizes[-1] > 0:
            self._boards, self._run = [self._shared] * len(self._boards), self._run + 1
        before = min(self._boards)
        board, after = self._boards.index(before), before + len(portion.cards)
        is_four_card_flop = len(self._boards) == 1 and before < sizes[FLOP] == after - 1
        for index in range(before, after):
            street = FLOP if is_four_card_flop else bisect_right(sizes, index)
            self._waiting.append((_Round(self._run, street, board), 0, portion))
        self._boards[board] = after

    def _off_the_top(self, portion: Portion) -> None:
        self._deal_waiting()
        portion.places += [self._take() for _ in portion.cards]

    def _deal_waiting(self) -> None:
        for round_, _, portion in sorted(self._waiting, key=lambda card: card[:2]):
            if round_ not in self._burnt:
                self._burnt.add(round_)
                self._burn()
            portion.places.append(self._take())
        self._waiting = []

    def _deal_first_cards(self) -> None:
        hand = self._hand
        for seat, cards in enumerate(self._first_cards):
            places = first_deal(self._house, seat, hand.size, hand.opening.hole_cards)
            door_last = sorted(cards, key=lambda card: card[0])
            for (_, portion), place in zip(
                door_last, places[self._unrecorded[seat] :], strict=False
            ):
                portion.places.append(place)

    def _burn(self) -> None:
        """A burnt card goes under the deck, so burning never makes a deck run short."""
        if self._house.burns and not self._burn_stands:
            self._stub.rotate(-1)
        self._burn_stands = False

    def _take(self) -> Place:
        return Place(self._deck, self._stub.popleft() if self._stub else self._size)


def _unrecorded_down_cards(hand: PokerState, seat: Seat) -> int:
    """How many cards came before a stud player's door card, if the record leaves them all out."""
    if not hand.variant.is_stud:
        return 0
    deals = [fact for fact in hand.facts if isinstance(fact, f.HoleCards | f.UpCards)]
    first = [deal for deal in deals if deal.seat == seat][:2]
    are_up = all(isinstance(deal, f.UpCards) and len(deal.cards) == 1 for deal in first)
    return hand.variant.streets[0].down if first and are_up else 0


def portions(hand: PokerState) -> list[Portion]:
    """The cards as dealt, and those named only later, so that an unrecorded deal hides no swap."""
    dealer = Dealer(hand)
    later = [
        portion
        for seat in range(hand.size)
        for portion in (*_turned_up(hand, dealer, seat), *_with_discards(hand, dealer, seat))
    ]
    return [*dealer.portions, *later]


def _turned_up(hand: PokerState, dealer: Dealer, seat: Seat) -> Iterator[Portion]:
    """What a player who did not draw has shown or had exposed."""
    seen: Counter[Card] = Counter()
    last = 0
    for event, fact in enumerate(hand.facts):
        if isinstance(fact, f.Show | f.Exposed) and fact.seat == seat:
            seen, last = seen | _named_by(fact), event
    if hand.variant.is_stud:  # A show may list the community card.
        seen -= Counter(hand.board.runs[0])
    cards, places = dealer.unnamed(seat, seen, len(hand.facts))
    if cards and places and seat not in dealer.have_drawn:
        yield Portion(last, seat, cards, places)


def _with_discards(hand: PokerState, dealer: Dealer, seat: Seat) -> Iterator[Portion]:
    """At each discard or show, all of a player's cards so far, if they drew or named a discard.

    These are never opened, as that would tell which cards were drawn and which were thrown away.
    """
    seen: Counter[Card] = Counter()
    owed, is_needed = 0, seat in dealer.have_drawn
    for event, fact in enumerate(hand.facts):
        if isinstance(fact, f.HoleCards) and fact.seat == seat:
            owed = max(0, owed - len(fact.cards))
        elif isinstance(fact, f.Discard | f.Show | f.Exposed) and fact.seat == seat:
            is_discard, named = isinstance(fact, f.Discard), _named_by(fact)
            seen, is_needed = seen | named, is_needed or (is_discard and bool(named))
            cards, places = dealer.unnamed(seat, seen, event)
            if is_needed and named and cards and places:
                # A replacement that is not recorded has no place, and may be any of these cards.
                rest = _down(len(places) + owed - len(cards))
                yield Portion(event, seat, cards + rest, places, is_opened=False)
            if isinstance(fact, f.Discard) and hand.variant.has_draws:
                owed += len(fact.cards)


def _named_by(fact: f.Discard | f.Show | f.Exposed) -> Counter[Card]:
    return Counter(known((fact.card,) if isinstance(fact, f.Exposed) else fact.cards))


def due(hand: PokerState) -> list[Fact]:
    """The cards that the dealer owes now, face down."""
    variant, live = hand.variant, hand.seats.live
    if hand.over or hand.voided is not None:
        return []
    if not any(hand.cards.holes):
        cards = _down(hand.opening.hole_cards)
        facts = [
            fact for seat in range(hand.size) for fact in stud.first_deal(variant, seat, cards)
        ]
        early = dealing.first_board_cards_due(hand)
        return [*facts, f.Board(_down(early))] if early else facts
    if variant.has_draws:
        owed = hand.deal.owed
        return [f.HoleCards(seat, _down(owed[seat])) for seat in live if owed[seat] > 0]
    if hand.fully_dealt or not dealing.is_betting_over(hand) or discards.yet_to_discard(hand):
        return []
    before = hand.board.run_from if hand.on_last_street else hand.betting.street
    street = variant.streets[before + 1]
    if street.board:
        return [f.Board(_down(street.board))] * hand.board.count
    if deck.SIZE - sum(map(len, hand.cards.holes)) < len(live):
        return [f.Board(_down(1))]
    return [(f.UpCards if street.up else f.HoleCards)(seat, _down(1)) for seat in live]


def _down(count: int) -> Cards:
    return (UNKNOWN,) * count
