"""The chips that each player has put in. Dividing them is a projection's job."""

from math import gcd
from typing import Final

from cardspeak.domain.facts import Seat
from cardspeak.domain.money import Chips

# An unknown stack covers any bet until the record says otherwise.
BOTTOMLESS: Final[Chips] = 1 << 100


class Ledger:
    __slots__ = ("antes", "behind", "dead", "grain", "house", "live")

    def __init__(self, stacks: tuple[Chips | None, ...], cap: Chips = 0) -> None:
        self.behind = [BOTTOMLESS if stack is None else stack for stack in stacks]
        if cap:  # Reaching it is being all-in.
            self.behind = [min(chips, cap) for chips in self.behind]
        self.house: Chips = 0
        self.live = [0] * len(stacks)
        self.antes = [0] * len(stacks)
        self.dead = [0] * len(stacks)
        self.grain = 0  # The largest chip that every bet, blind and ante could be made of.

    def put(self, account: list[Chips], seat: Seat, chips: Chips) -> None:
        self.behind[seat] -= chips
        account[seat] += chips
        if not self.grain or chips % self.grain:
            self.grain = gcd(self.grain, chips)

    def put_in(self, seat: Seat) -> Chips:
        return self.live[seat] + self.antes[seat] + self.dead[seat]

    def total(self) -> Chips:
        total = self.house
        for seat in range(len(self.live)):
            total += self.put_in(seat)
        return total

    def uncalled(self) -> tuple[Seat, Chips]:
        """Who has put in the most, and how much of it nobody has matched."""
        owner = most = second = 0
        for seat, chips in enumerate(self.live):
            if chips > most:
                owner, most, second = seat, chips, most
            elif chips > second:
                second = chips
        return owner, most - second
