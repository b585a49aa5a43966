"""The sums that `deal-bias` tests, as workers make them: by block of hands, and by player."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cardspeak.projections.across.checks import PlayerId
from cardspeak.projections.across.datasets import Dataset, Group, Output
from cardspeak.projections.leads import exchange, tallies
from cardspeak.projections.leads.columns import Column, batches, groups, rows_of
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.p_values import binomial_p_values
from cardspeak.projections.leads.sample import ENOUGH, DealKind, Sample
from cardspeak.projections.leads.significance import MOST_SUSPECTS, could_be_lead
from cardspeak.projections.leads.tallies import Holdings, Tally

# The families of tests: four tallies overall and by player, and the boards and match-ups overall.
FAMILIES = 10
BOARDS = -1  # Stands for the tally of boards, among the indexes into `tallies_of`.
ROWS_AT_ONCE = 4_000  # For sums with a group for each row, which are wide.

TallyKey = tuple[int, int]  # The indexes of a kind of deal, and of one of its tallies.

HOLDINGS = Dataset[PlayerId, Piece]("holdings", most=150_000)


class OverallSums(NamedTuple):
    """One tally's sums over everybody. Every field adds up over blocks."""

    hands: int
    rows: int
    sums: Column  # What was seen, expected and tried, by category.
    # For a variance clustered by hand: the sums of seen², seen × holdings and holdings².
    moments: Column

    def plus(self, more: "OverallSums") -> "OverallSums":
        counts = self.hands + more.hands, self.rows + more.rows
        return OverallSums(*counts, self.sums + more.sums, self.moments + more.moments)


@dataclass
class Screened:
    """All tested players' sums together, and apart those of the few who could give a lead."""

    players: Counter[TallyKey] = field(default_factory=Counter)
    totals: dict[TallyKey, Column] = field(default_factory=dict)
    suspects: dict[PlayerId, dict[TallyKey, tuple[int, Column]]] = field(default_factory=dict)
    least: dict[PlayerId, float] = field(default_factory=dict)  # Each one's least p-value.

    def add(self, more: "Screened") -> None:
        self.players += more.players
        for key, sums in more.totals.items():
            self.totals[key] = self.totals.get(key, 0) + sums
        for player, own in more.suspects.items():
            known = self.suspects.setdefault(player, {})
            for key, (hands, sums) in own.items():
                before = known.get(key, (0, 0))
                known[key] = before[0] + hands, before[1] + sums
        self.least |= more.least
        for player in sorted(self.least, key=self.least.__getitem__)[MOST_SUSPECTS:]:
            del self.least[player], self.suspects[player]


def tally_at(deals: list[DealKind], key: TallyKey) -> Tally:
    deal = deals[key[0]]
    of_holdings = tallies.tallies_of(deal)
    if key[1] != BOARDS:
        return of_holdings[key[1]]
    names = tallies.board_names(deal)
    return of_holdings[0]._replace(family="boards", names=names, by_player=False, sampled=np.inf)


def _tallied(deals: list[DealKind], holdings: Holdings) -> Iterator[tuple[TallyKey, Tally, Column]]:
    """Each tally that has any of these holdings, with their rows."""
    for deal, rows in groups(holdings.deal):
        for at, tally in enumerate(tallies.tallies_of(deals[deal])):
            if len(own := rows[tally.rows_in(holdings)[rows]]):
                yield (deal, at), tally, own


def overall_sums(
    sample: Sample, holdings: Holdings, seats: Column, apart: Column
) -> Iterator[tuple[TallyKey, OverallSums]]:
    """The sums over the holdings at these seats, but for the seats that are set `apart`."""
    for key, tally, all_rows in _tallied(sample.deals, holdings):
        if not len(rows := all_rows[~apart[seats[all_rows]]]):
            continue
        _, hand, sizes = np.unique(holdings.hand[rows], return_inverse=True, return_counts=True)
        if tally.family == "kinds":  # Holdings in one deal are correlated.
            by_hand = tally.sums(rows_of(holdings, rows), hand, len(sizes))
            seen, squares = by_hand[0], np.full(len(tally.names), sizes @ sizes)
            sums, moments = by_hand.sum(1), np.array([(seen**2).sum(0), sizes @ seen, squares])
        else:
            sums, moments = tally.sums(rows_of(holdings, rows), 0 * hand, 1)[:, 0], np.zeros(3)
        yield key, OverallSums(len(sizes), len(rows), sums, moments)
    leading = seats[holdings.whole & (sample.places[seats] == 0) & ~apart[seats]]
    for deal, rows in groups(sample.hands.deal[sample.seats.hand[leading]]):
        hands = sample.seats.hand[leading[rows]]
        sums = np.zeros((3, len(tallies.board_names(sample.deals[deal]))))
        for some in batches(hands[sample.hands.board_size[hands] > 0], ROWS_AT_ONCE):
            sums += tallies.of_boards(sample, sample.deals[deal], some).sum(1)
        yield (deal, BOARDS), OverallSums(len(hands), len(hands), sums, np.zeros(3))


def screen(
    deals: list[DealKind], tested: set[TallyKey], players: list[Group[PlayerId, Piece]], out: Output
) -> Screened:
    """Tests each player against the fair rates alone. The full test can only be more lenient."""
    holdings, found = Holdings(*exchange.receive(players)), Screened()
    least, is_new = np.ones(len(players)), not players[0].continued
    in_tally, in_test = np.zeros((2, len(players)), bool)
    by_tally = {}
    for key, tally, rows in _tallied(deals, holdings):
        if key not in tested or not tally.by_player:
            continue
        whose, hands, sums = by_tally[key] = _player_sums(tally, holdings, rows)
        in_tally[holdings.player[rows]], in_test[whose] = True, True
        found.players[key], found.totals[key] = is_new * len(whose), sums.sum(1)
        p_values = _least_p_values(sums / (1 + hands[:, None] / tally.sampled))
        passed = [could_be_lead(p, 2 * sums[0].size, FAMILIES) for p in p_values.tolist()]
        least[whose[passed]] = np.minimum(least[whose[passed]], p_values[passed])
    out.counts["deal.players"] += is_new * int(in_test.sum())
    out.counts["deal.few-players"] += is_new * int((in_tally & ~in_test).sum())
    if len(players) == 1:  # It may be one piece of a player's hands, to be added to the others.
        least[0] = 0
    for number in np.flatnonzero(least < 1).tolist():
        found.least[players[number].key] = least[number]
        found.suspects[players[number].key] = {
            key: (hands[at], sums[:, at].copy())
            for key, (whose, hands, sums) in by_tally.items()
            for at in np.flatnonzero(whose == number)
        }
    return found


def _player_sums(tally: Tally, holdings: Holdings, rows: Column) -> tuple[Column, Column, Column]:
    """The players with enough of these rows, the number that each has, and their sums."""
    player = holdings.player[rows]
    enough = np.bincount(player)[player] >= ENOUGH
    players, whose, hands = np.unique(player[enough], return_inverse=True, return_counts=True)
    return players, hands, tally.sums(rows_of(holdings, rows[enough]), whose, len(players))


def _least_p_values(sums: Column) -> Column:
    """By player: the least p-value. A count within three deviations of fair is never a lead."""
    seen, expected, trials = sums
    chance, p_values = expected / np.maximum(trials, 1e-9), np.ones(seen.shape)
    far = (seen - expected) ** 2 > 9 * expected * (1 - chance)
    # Too few of one kind are too many of all the others.
    too_few = seen < expected
    seen, chance = np.where(too_few, trials - seen, seen), np.where(too_few, 1 - chance, chance)
    p_values[far] = binomial_p_values(seen[far], trials[far], chance[far])
    return np.asarray(p_values.min(1))
