"""The chips in a poker hand: what each player has put in, and the bets of the current street."""

from math import gcd
from typing import Final

from cardspeak.domain.facts import Seat
from cardspeak.domain.money import Chips

# An unknown stack counts as this much, so that it covers any bet until the record says otherwise.
BOTTOMLESS: Final[Chips] = 1 << 100
NOT_ACTED: Final[Chips] = -1
# These are repeated for each player, which is quicker than repeating a new list.
_ZERO: Final[list[Chips]] = [0]
_NOBODY_HAS_ACTED: Final[list[Chips]] = [NOT_ACTED]


class Ledger:
    """Where every chip is. Dividing them into pots is a projection's job."""

    def __init__(self, stacks: tuple[Chips | None, ...], cap: Chips = 0) -> None:
        self.behind = [BOTTOMLESS if stack is None else stack for stack in stacks]
        if cap:  # A player who reaches the table's cap is all-in.
            self.behind = [min(chips, cap) for chips in self.behind]
        # A player's chips go to one of three accounts: bets and live blinds, antes, dead blinds.
        self.live = _ZERO * len(stacks)
        self.antes = _ZERO * len(stacks)
        self.dead = _ZERO * len(stacks)
        self.house: Chips = 0  # What the house added.
        self.total: Chips = 0
        self.largest_chip = 0  # The greatest common divisor of all bets, blinds and antes.

    def put(self, account: list[Chips], seat: Seat, chips: Chips) -> None:
        self.behind[seat] -= chips
        account[seat] += chips
        self.total += chips
        if not self.largest_chip or chips % self.largest_chip:
            self.largest_chip = gcd(self.largest_chip, chips)

    def add_from_house(self, chips: Chips) -> None:
        self.house += chips
        self.total += chips

    def reveal_stack(self, seat: Seat, behind: Chips) -> None:
        """Set what is left of an unknown stack, once an all-in reveals it."""
        self.behind[seat] = behind

    def put_in(self, seat: Seat) -> Chips:
        return self.live[seat] + self.antes[seat] + self.dead[seat]

    def uncalled(self) -> tuple[Seat, Chips]:
        """Who has bet the most, and how much of it nobody has matched."""
        owner = most = second = 0
        for seat, chips in enumerate(self.live):
            if chips > most:
                owner, most, second = seat, chips, most
            elif chips > second:
                second = chips
        return owner, most - second


class Betting:
    """The current street's round of betting."""

    def __init__(self, players: int, min_bet: Chips) -> None:
        self.raises = 0  # Bets and raises in the whole hand so far.
        self.aggressor: Seat | None = None  # The last to bet or raise, in the last round played.
        self.players = players
        self.begin_street(0, min_bet)

    def begin_street(self, street: int, min_bet: Chips) -> None:
        self.street = street  # An index into the variant's streets.
        self.actions = 0
        self.bets = _ZERO * self.players
        self.faced = _NOBODY_HAS_ACTED * self.players  # The price when each player last acted.
        self.price: Chips = 0  # The total that a call brings a bet to.
        self.full_raise = min_bet  # The least that a raise must add.
        self.reopened_at: Chips = 0  # Whoever acted at a lower price may raise again.
        self.full_bet: Chips = 0  # The last bet that was not a short all-in.
        self.open_pair_bet: Chips = 0  # The big bet, if a pair showing allows it on this street.
        self.full_bets = 0  # How many of those there have been, for the fixed-limit cap.
        self._before_raise = (0, min_bet, 0, 0, 0)

    def add(self, seat: Seat, chips: Chips) -> None:
        self.bets[seat] += chips

    def set_blind(self, bet: Chips, *, sets_min_raise: bool) -> None:
        self.price = max(self.price, bet)
        if sets_min_raise:
            self.full_raise = max(self.full_raise, bet)

    def count_blinds(self) -> None:
        """Count the largest blind as the street's first bet."""
        self.full_bet, self.full_bets = self.price, int(self.price > 0)
        self._remember()

    def allow_big_bet(self, big_bet: Chips) -> None:
        self.open_pair_bet = big_bet

    def begin_action(self) -> None:
        if not self.actions:
            self.aggressor = None
        self.actions += 1

    def end_action(self, seat: Seat) -> None:
        self.faced[seat] = self.price

    def raise_to(self, seat: Seat, to: Chips, *, full: bool, reopens: bool, fixed: bool) -> None:
        self._remember()
        if to - self.full_bet >= self.open_pair_bet > 0:  # After a big bet, only big ones.
            self.full_raise = self.open_pair_bet
        if full:
            self.full_bet = to
            self.full_bets += 1
        if not fixed:
            self.full_raise = max(self.full_raise, to - self.price)
        if reopens:
            self.reopened_at = to
        self.price, self.aggressor = to, seat
        self.raises += 1

    def count_as_one_bet(self) -> None:
        """The last raise only completed an all-in that had already counted toward the cap."""
        self.full_bets -= 1

    def take_back_raise(self, seat: Seat) -> Chips:
        """Undo the part of the last raise that nobody has called, and return that amount."""
        others = max(bet for other, bet in enumerate(self.bets) if other != seat)
        price, full_raise, reopened_at, full_bet, full_bets = self._before_raise
        called = max(others, price)
        uncalled = self.bets[seat] - called
        if seat != self.aggressor or uncalled <= 0:
            return 0
        self.bets[seat] = self.price = called
        self.full_raise, self.reopened_at = full_raise, reopened_at
        self.full_bet, self.full_bets = full_bet, full_bets
        self.aggressor = None
        self.raises += 1  # The action has changed, which releases whoever acted early.
        return uncalled

    def _remember(self) -> None:
        self._before_raise = (
            self.price,
            self.full_raise,
            self.reopened_at,
            self.full_bet,
            self.full_bets,
        )
