"""Main and side pots, and a hand's money laid out for settling them."""

from typing import NamedTuple

from cardspeak.domain.facts import Seat
from cardspeak.domain.money import Chips, places, to_chips
from cardspeak.domain.poker.chips import BOTTOMLESS
from cardspeak.domain.poker.facts import CashedOut, Payout, UncalledReturned
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.schedule import NO_TERMS, Terms
from cardspeak.projections.ruling import Pot

Paid = list[Chips | None]  # From the pots, by seat. None where the starting stack is unknown.


class PotLedger:
    """A hand's pots and payouts, in chips of `scale`. A small house chip makes that scale finer."""

    def __init__(self, hand: PokerState, terms: Terms = NO_TERMS) -> None:
        self.terms = terms  # The schedule's rows for this hand.
        self.scale = hand.opening.scale
        self.rescale = 1  # How many of these chips make one of the record's.
        self.chip: Chips = 1  # The smallest unit that a pot can be split into.
        pots, returned = build_pots(hand)
        self.pots = pots
        self.returned = returned  # Uncalled bets.
        cost = [hand.ledger.put_in(seat) for seat in range(hand.size)]
        total = hand.ledger.total
        for seat, chips in returned.items():
            cost[seat] -= chips
            total -= chips
        self.cost = cost  # What each player has in the pots.
        self.total = total  # All the pots, with any money that the house added.
        self.readings: list[Paid] = []  # Interpretations of the payouts, the likelier first.
        self.stated_rake = hand.claims.stated_rake  # With the stated fees.
        self.fee: Chips = 0  # The part of `stated_rake` that only the house rules state.
        if hand.closed:
            self._read_payouts(hand)
        if (chip := hand.rules.chip) is not None:
            self._rescale_to(max(self.scale, places(chip)))
            self.chip = to_chips(chip, self.scale)

    def has_unknown_payout(self) -> bool:
        return any(chips is None for chips in self.readings[0])

    def _read_payouts(self, hand: PokerState) -> None:
        claims = hand.claims
        if claims.payouts:
            self.readings = _readings(hand, self.returned)
        elif claims.late_cancel is not None:  # Each was paid back their own bets.
            self.readings, self.stated_rake = [[*self.cost]], 0
        if claims.asides and (cashed := cash_out_shares(hand)):
            readings = self.readings or _readings(hand, self.returned)
            self.readings = [_with_shares(paid, cashed) for paid in readings]
        rake = self.stated_rake
        if rake is None or not hand.rules.unstated_fee:
            return
        if self.readings and not self.has_unknown_payout():
            missing = self.total - rake - sum(chips or 0 for chips in self.readings[0])
            if 0 < missing <= to_chips(hand.rules.unstated_fee, self.scale):
                self.stated_rake, self.fee = rake + missing, missing

    def _rescale_to(self, scale: int) -> None:
        times: int = 10 ** (scale - self.scale)
        self.scale, self.rescale = scale, times
        self.pots = [Pot(pot.amount * times, pot.eligible) for pot in self.pots]
        self.returned = {seat: chips * times for seat, chips in self.returned.items()}
        self.cost = [chips * times for chips in self.cost]
        self.total *= times
        self.readings = [[chips and chips * times for chips in paid] for paid in self.readings]
        self.stated_rake = self.stated_rake and self.stated_rake * times
        self.fee *= times


class _Level(NamedTuple):
    """The most that a player can win from each opponent's ante, and from their bets."""

    ante: Chips
    live: Chips


def build_pots(hand: PokerState) -> tuple[list[Pot], dict[Seat, Chips]]:
    """The pots, main pot first, and the uncalled chips that are in none of them."""
    ledger = hand.ledger
    owner, uncalled = ledger.uncalled()
    returned = {owner: uncalled} if uncalled else {}
    holders = sorted(hand.seats.live + hand.seats.mucked)
    live = ledger.live
    called = live[owner] - uncalled
    if called and all(live[seat] >= called for seat in holders):
        return [Pot(ledger.total - uncalled, holders)], returned

    live, antes = list(live), list(ledger.antes)
    live[owner] = called
    levels = [_level(hand, seat, live[seat]) for seat in range(hand.size)]
    if sum(level.ante == BOTTOMLESS for level in levels) == 1:
        second, most = sorted([0, *antes])[-2:]
        if most > second:
            seat = antes.index(most)
            antes[seat] = second
            returned[seat] = returned.get(seat, 0) + most - second

    layers = [
        (level, [seat for seat in holders if levels[seat] >= level])
        for level in sorted({levels[seat] for seat in holders})
    ]
    # Above every hand still held, a layer goes to the last of its players to give up their cards.
    layers += [(levels[seat], [seat]) for seat in reversed(hand.seats.left)]
    pots, below = [], 0
    for level, eligible in layers:
        upto = ledger.house + sum(min(ante, level.ante) for ante in antes)
        if level.ante == BOTTOMLESS:
            upto += sum(ledger.dead) + sum(min(bet, level.live) for bet in live)
        if upto > below:
            pots.append(Pot(upto - below, eligible))
            below = upto
    return pots, returned


def _level(hand: PokerState, seat: Seat, live: Chips) -> _Level:
    ledger = hand.ledger
    if seat in hand.seats.acting and not hand.seats.contenders:
        return _Level(BOTTOMLESS, BOTTOMLESS)  # The player can still match any bet.
    ante = ledger.antes[seat]
    short = not ledger.live[seat] and not ledger.behind[seat] and ante < max(ledger.antes)
    return _Level(ante if short and hand.stakes.trim_antes else BOTTOMLESS, live)


def cash_out_shares(hand: PokerState) -> dict[Seat, Chips | None]:
    """For each player who cashed out, what their hand won for the house, if the record says."""
    return {fact.seat: fact.share for _, fact in hand.claims.asides if isinstance(fact, CashedOut)}


def _readings(hand: PokerState, returned: dict[Seat, Chips]) -> list[Paid]:
    """Interpretations of the payouts: winnings may or may not include the winner's uncalled bet."""
    paid: Paid = [0] * hand.size
    winnings = None
    kept = hand.ledger.behind
    if hand.stakes.cap:
        kept = list(map(hand.stack_left, range(hand.size)))
    for _, claim in hand.claims.payouts:
        seat, stack = claim.seat, claim.stack
        if stack is None:
            assert isinstance(claim, Payout)
            paid[seat] = (paid[seat] or 0) + claim.amount
            winnings = claim
        elif hand.stacks[seat] is None:
            paid[seat] = None
        else:
            paid[seat] = stack - kept[seat] - returned.get(seat, 0)
    if hand.claims.asides and (winnings or not hand.claims.payouts):
        given = [fact for _, fact in hand.claims.asides if isinstance(fact, UncalledReturned)]
        if given:
            return [_with_returns(paid, given, returned)]
    if winnings is None or winnings.with_uncalled is False or not returned:
        return [paid]
    if any((paid[seat] or 0) < back for seat, back in returned.items()):
        return [paid]
    without: Paid = [chips and chips - returned.get(seat, 0) for seat, chips in enumerate(paid)]
    return [without] if winnings.with_uncalled else [paid, without]


def _with_returns(paid: Paid, given: list[UncalledReturned], due: dict[Seat, Chips]) -> Paid:
    """Adjust the payouts by any difference between the uncalled bets returned and those due."""
    paid = paid.copy()
    for fact in given:
        paid[fact.seat] = (paid[fact.seat] or 0) + fact.amount
    for seat, chips in due.items():
        paid[seat] = (paid[seat] or 0) - chips
    return paid


def _with_shares(paid: Paid, shares: dict[Seat, Chips | None]) -> Paid:
    return [
        (chips or 0) + (shares[seat] or 0) if seat in shares else chips
        for seat, chips in enumerate(paid)
    ]
