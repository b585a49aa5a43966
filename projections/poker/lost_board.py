"""Payouts that more boards would explain, where a converter may have left boards out."""

from collections.abc import Iterator
from itertools import combinations

from msgspec.structs import replace

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Gap
from cardspeak.domain.money import Chips
from cardspeak.domain.poker.state import PokerState
from cardspeak.projections.poker.payouts import PAYOUT, check_bounds
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.poker.reconcile import Account, account_for
from cardspeak.projections.poker.splits import Budget, TooManyWays
from cardspeak.projections.poker.winners import MAX_OUTCOMES, possible_outcomes
from cardspeak.projections.ruling import Ruling, Status

MOST_RUNS = 3  # No known room runs an all-in more often.

_Winners = list[frozenset[Seat]]  # For each pot.


def allow_for_lost_boards(hand: PokerState, ledger: PotLedger, ruling: Ruling) -> Ruling:
    """Replaces the payout findings with a note, if lost boards could have won the difference."""
    others = [found for found in ruling.findings if found.rule is not PAYOUT]
    if len(others) == len(ruling.findings) or ruling.status is not Status.SETTLED:
        return ruling
    gap, counts = _boards_in_all(hand)
    if not counts or ledger.has_unknown_payout():
        return ruling
    outcomes, budget = possible_outcomes(hand, ledger.pots), Budget()
    if len(outcomes) > MAX_OUTCOMES:  # The findings then rest on no board.
        return ruling
    excused = replace(ruling.without_figures(), findings=others)
    try:
        for outcome in outcomes:
            account = account_for(hand, ledger, outcome, budget)
            if any(_Search(n, hand, ledger, account, budget).explains_payouts() for n in counts):
                return excused.with_findings([UNDETERMINED.found(hand.event, None, gap)])
    except TooManyWays:
        note = UNDETERMINED.found(hand.event, None, Gap.TOO_MANY_SPLITS)
        excused = excused if note in others else excused.with_findings([note])
        return check_bounds(hand, ledger, excused, [set(pot.eligible) for pot in ledger.pots])
    return ruling


def _boards_in_all(hand: PokerState) -> tuple[Gap, range]:
    """How boards could have been lost, and how many the hand would then have had. Often none."""
    variant, stakes, kept = hand.variant, hand.opening.stakes, len(hand.board.runs)
    if not variant.has_board or hand.opening.two_boards or len(hand.seats.contenders) < 2:
        return Gap.LOST_RUN, range(0)
    if kept == 1 and variant.allows_two_boards and not (stakes.big_blind or stakes.button_blind):
        return Gap.LOST_BOMB_POT_BOARD, range(2, 3)
    is_all_in = any(hand.ledger.behind[seat] == 0 for seat in hand.seats.contenders)
    may_be_rerun = is_all_in and hand.last_street_of_betting < variant.last_street
    return Gap.LOST_RUN, range(kept + 1, MOST_RUNS + 1) if may_be_rerun else range(0)


class _Search:
    """Looks for winners of the lost boards that would give the payouts.

    Amounts are multiplied by the number of boards, so that each board is played for whole pots.
    """

    def __init__(
        self, boards: int, hand: PokerState, ledger: PotLedger, account: Account, budget: Budget
    ) -> None:
        """`account` settles the boards that were kept, and `boards` counts the lost ones too."""
        self._account, self._budget, self._has_low = account, budget, hand.variant.low is not None
        self._boards, self._kept = boards, len(hand.board.runs)
        self._amounts = [sum(won.values()) for won in account.awards]
        self._least_pots = [pot.amount - account.rake for pot in ledger.pots]
        self._eligible = [pot.eligible for pot in ledger.pots]
        self._chip: Chips = min(hand.ledger.largest_chip, 10**hand.opening.scale) * ledger.rescale
        # Each board of a shared pot may give a player an odd chip, which is multiplied too.
        self._odd_chips = boards * boards * self._chip
        # A converter may charge the rake to any of several pots.
        self._rake = boards * account.rake if len(ledger.pots) > 1 else 0
        self._widest_margin = self._odd_chips * len(ledger.pots) + self._rake

    def explains_payouts(self) -> bool:
        account, lost = self._account, self._boards - self._kept
        if sum(account.owed.values()):  # Another board only moves chips between the players.
            return False
        # What each seat must have won on the lost boards.
        pairs = zip(account.paid, account.due, strict=True)
        rest = [self._boards * paid - self._kept * due for paid, due in pairs]
        pots = list(zip(self._amounts, self._eligible, strict=True))
        for seat, chips in enumerate(rest):
            at_stake = [amount for amount, eligible in pots if seat in eligible]
            margin = self._widest_margin if at_stake else 0
            if not -margin <= chips <= lost * sum(at_stake) + margin:
                return False
        winners = [frozenset(won) for won in account.awards]
        if self._has_low:  # The ways to share a high and a low are too many to try.
            return any(len(seats) > 1 for seats in winners) or self._moves_a_whole_share()
        return self._could_win(rest, winners, lost)

    def _moves_a_whole_share(self) -> bool:
        """Whether a payout is off by as much as the least that a share of a low could be."""
        pots = zip(self._least_pots, self._eligible, strict=True)
        least = min(amount // (2 * self._boards * len(eligible)) for amount, eligible in pots)
        return max(map(abs, self._account.owed.values()), default=0) + self._chip >= least

    def _could_win(self, rest: list[Chips], winners: _Winners, to_try: int) -> bool:
        """Whether `to_try` more boards could give each seat its `rest`."""
        if not to_try:
            return all(abs(chips) <= self._margin(seat, winners) for seat, chips in enumerate(rest))
        return any(
            self._could_win(left, [*map(frozenset.union, winners, more)], to_try - 1)
            for left, more in self._one_board(rest, [])
        )

    def _margin(self, seat: Seat, winners: _Winners) -> Chips:
        """How far from an exact share a seat may be, given who won any part of each pot."""
        won = [seats for seats in winners if seat in seats]
        shared = sum(len(seats) > 1 for seats in won)
        return self._odd_chips * shared + self._rake if won else 0

    def _one_board(
        self, rest: list[Chips], later: _Winners
    ) -> Iterator[tuple[list[Chips], _Winners]]:
        """Each way that a board could award the pots, with what it leaves of `rest`.

        It goes from the last side pot to the main pot. `later` has the winners of those done.
        """
        at = len(self._amounts) - len(later) - 1
        if at < 0:
            yield rest, later
            return
        leaders, in_later = (later[0], self._eligible[at + 1]) if later else (frozenset(), [])
        new = [seat for seat in self._eligible[at] if seat not in in_later]
        for winners in _possible_winners(leaders, new):
            self._budget.spend()
            share = self._amounts[at] // len(winners)
            left = [chips - share * (seat in winners) for seat, chips in enumerate(rest)]
            if min(left) >= -self._widest_margin:
                yield from self._one_board(left, [winners, *later])


def _possible_winners(leaders: frozenset[Seat], new: list[Seat]) -> Iterator[frozenset[Seat]]:
    """Who could win a pot, given the next side pot's winners and the seats that were not in it."""
    if leaders:
        yield leaders
    for count in range(1, len(new) + 1):
        for best in map(frozenset, combinations(new, count)):
            yield best
            if leaders:
                yield best | leaders
