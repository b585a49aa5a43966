"""The play as it stood. A timeout is the fold that it was ruled, and a string bet the call."""

from collections.abc import Sequence

from msgspec import Struct

from cardspeak.domain.cards import Cards
from cardspeak.domain.facts import Fact, Seat
from cardspeak.domain.money import Chips
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.street import NOT_ACTED

FOLD, CHECK, CALL, BET, RAISE = WAGERS = ("fold", "check", "call", "bet", "raise")
BOARD, SHOW, MUCK, KILL, HOUSE_ADDS = "board", "show", "muck", "kill", "house-adds"

_NO_MOVE = frozenset((f.HoleCards, f.Payout, f.FinishingStack, f.RakeTaken))


class Move(Struct, gc=False):
    event: int
    street: int
    seat: Seat | None
    action: str  # One of the above, or a kind of forced bet.
    pot: Chips  # All that was in before it, with the bets on the table.
    amount: Chips = 0  # What it added.
    total: Chips = 0  # The player's bet on this street, afterwards.
    to_call: Chips = 0  # What they faced, whether or not they had that much.
    all_in: bool = False
    cards: Cards = ()

    @property
    def price(self) -> Chips:
        """The bet that a wager was made against."""
        return self.total - self.amount + self.to_call


def play_out(facts: Sequence[Fact]) -> tuple[PokerHand, list[Move]]:
    """The played hand, and its moves. An action that had no effect is none."""
    opening = facts[0]
    assert isinstance(opening, f.PokerStarted)
    watcher = _Watcher(PokerHand(opening))
    for fact in facts[1:]:
        if type(fact) in _NO_MOVE and not watcher.hand.early:
            watcher.hand.play(fact)
        else:
            watcher.play(fact)
    return watcher.hand, watcher.moves


class _Watcher:
    """It tells moves by what an event did to the table, so it holds no rules of its own."""

    def __init__(self, hand: PokerHand) -> None:
        self.hand = hand
        self.moves: list[Move] = []
        self.pot: Chips = 0
        self.put_in = [0] * hand.size

    def play(self, fact: Fact) -> None:
        hand, street = self.hand, self.hand.street
        price, faced, actions = street.price, list(street.faced), street.actions
        left, killed, early = len(hand.left), len(hand.killed), bool(hand.early)
        hand.play(fact)
        if hand.street is not street:
            price, faced, actions = 0, [NOT_ACTED] * hand.size, 0
        gone = hand.left[left:]
        folded = [seat for seat in gone if seat not in hand.killed and seat not in hand.mucked]
        own: Seat | None = getattr(fact, "seat", None)

        if isinstance(fact, f.Post):
            self._move(own, fact.kind.value)
        elif isinstance(fact, f.Board) and hand.street is not street:
            self._move(None, BOARD).cards = fact.cards
        elif isinstance(fact, f.Show):
            self._move(own, SHOW).cards = fact.cards or hand.holes[fact.seat]
        elif isinstance(fact, f.Muck) and own not in folded:
            self._move(own, MUCK)
        elif isinstance(fact, f.HouseAdded):
            self._move(None, HOUSE_ADDS).amount = fact.amount
            self.pot += fact.amount
        for seat in hand.killed[killed:]:
            self._move(seat, KILL)

        # Actions that were made early are played on another's event, as their turns come.
        if early:
            seats = [((own or 0) + step) % hand.size for step in range(hand.size)]
        else:
            seats = [] if own is None else [own]
        for seat in seats:
            acted = hand.street.faced[seat] != faced[seat] or seat in folded
            if acted or (not early and hand.street.actions > actions):
                price = self._wager(seat, price, folds=seat in folded)

    def _wager(self, seat: Seat, price: Chips, *, folds: bool) -> Chips:
        move = self._move(seat, FOLD)
        move.to_call = max(0, price - move.total + move.amount)
        if move.total > price:
            move.action = RAISE if price else BET
        elif not folds:
            move.action = CALL if move.amount else CHECK
        return max(price, move.total)

    def _move(self, seat: Seat | None, action: str) -> Move:
        hand = self.hand
        move = Move(len(hand.facts) - 1, hand.street.number, seat, action, self.pot)
        if seat is not None:
            put_in = hand.ledger.put_in(seat)
            move.amount, self.put_in[seat] = put_in - self.put_in[seat], put_in
            move.total, move.all_in = hand.street.bets[seat], not hand.ledger.behind[seat]
            self.pot += move.amount
        self.moves.append(move)
        return move
