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
        self._eligible = [pot.eligible for pot in ledger.pots]
        # Each board of a shared pot may give a player an odd chip.
        chip: Chips = min(hand.ledger.largest_chip, 10**hand.opening.scale) * ledger.rescale
        self._odd_chips = boards * boards * chip
        # A converter may charge the rake to any of several pots.
        self._rake = boards * account.rake if len(ledger.pots) > 1 else 0
        self._widest_margin = self._odd_chips * len(ledger.pots) + self._rake

    def explains_payouts(self) -> bool:
        account, lost, margin = self._account, self._boards - self._kept, self._widest_margin
        if sum(account.owed.values()):  # Another board only moves chips between the players.
            return False
        # What each seat must have won on the lost boards.
        pairs = zip(account.paid, account.due, strict=True)
        rest = [self._boards * paid - self._kept * due for paid, due in pairs]
        pots = list(zip(self._amounts, self._eligible, strict=True))
        for seat, chips in enumerate(rest):
            most = lost * sum([amount for amount, eligible in pots if seat in eligible])
            if not -margin <= chips <= most + margin:
                return False
        winners = [frozenset(won) for won in account.awards]
        if not self._has_low:
            return self._could_win(rest, winners, lost)
        # A low makes the shares too many to try. Only a few chips from a scooped pot are ruled out.
        is_small = self._boards * max(map(abs, account.owed.values()), default=0) <= margin
        return not is_small or any(len(seats) > 1 for seats in winners)

    def _could_win(self, rest: list[Chips], winners: _Winners, boards: int) -> bool:
        """Whether this many more boards could give each seat its `rest`."""
        if not boards:
            return all(abs(chips) <= self._margin(seat, winners) for seat, chips in enumerate(rest))
        return any(
            self._could_win(left, [*map(frozenset.union, winners, more)], boards - 1)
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

        It goes from the last side pot to the main pot. Of the seats in a later pot, only its
        winners can win an earlier one, and each other seat beats them, ties with them or loses.
        """
        at = len(self._amounts) - len(later) - 1
        if at < 0:
            yield rest, later
            return
        leaders, in_later = (later[0], self._eligible[at + 1]) if later else (frozenset(), [])
        new = [seat for seat in self._eligible[at] if seat not in in_later]
        subsets = (frozenset(c) for size in range(len(new) + 1) for c in combinations(new, size))
        for best in subsets:
            for winners in filter(None, dict.fromkeys([best, best | leaders])):
                self._budget.spend()
                share = self._amounts[at] // len(winners)
                left = [chips - share * (seat in winners) for seat, chips in enumerate(rest)]
                if min(left) >= -self._widest_margin:
                    yield from self._one_board(left, [winners, *later])
