"""The patterns of giving chips away that `chip-dumping` tests. Amounts are in big blinds.

A spot is a chance to dump chips, and a dump is a spot in which the player did.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.poker.variants import PREFLOP
from cardspeak.projections.leads.columns import Column, groups, numbered, rows_of
from cardspeak.projections.leads.p_values import binomial_p_value, fisher_p_value
from cardspeak.projections.leads.regression import with_odds
from cardspeak.projections.leads.sample import NEVER, NONE, Act, Sample
from cardspeak.projections.leads.significance import percent

Pair = tuple[int, int]  # The giver and the taker.

ENOUGH = 6  # The fewest spots for one test.
HONEST_ODDS_RATIO = 3  # Honest players treat opponents differently, by up to this much.
COMPARED = 60  # The fewest control spots, where the player has that many.
FIXED_SEATS = 0.8  # Position counts if a pair sit the same way in this share of the dumps.
# Thresholds on a hand's percentile: the share of all holdings that it beats.
WEAK, FAIR, POOR, STRONG, VERY_STRONG = 0.5, 0.6, 0.65, 0.8, 0.93


class Suspicion(NamedTuple):
    pair: Pair
    p_value: float
    dumps: Column  # The giver's seats.
    says: Phrase


@dataclass
class PatternResult:
    only: int | None = None  # The one giver to look at, if the others' spots are incomplete.
    tests: int = 0
    pairs: list[Column] = field(default_factory=list)  # The tested pairs, from `count_pairs`.
    suspicions: list[Suspicion] = field(default_factory=list)

    def to_test(self, givers: Column, takers: Column, dump: Column) -> Iterator[Pair]:
        """Counts a test for each pair with enough spots. Yields those who dump mainly one way."""
        pairs, chances = count_pairs(givers, takers)
        self.pairs.append(pairs[chances >= ENOUGH])
        self.tests += len(self.pairs[-1])
        pairs, dumps = count_pairs(givers[dump], takers[dump])
        often = dumps >= ENOUGH // 2  # Fewer could not be half of enough.
        keys = zip(*(half.tolist() for half in unpacked(pairs[often])), strict=True)
        given = dict(zip(keys, dumps[often].tolist(), strict=True))
        for (giver, taker), count in given.items():
            least = max(ENOUGH, 2 * given.get((taker, giver), 0))
            if count >= least and self.only in (None, giver):
                yield giver, taker


def count_pairs(givers: Column, takers: Column) -> tuple[Column, Column]:
    """Each distinct pair, packed in one int64, and how often it comes."""
    return np.unique(givers.astype(np.int64) << 32 | takers, return_counts=True)


def unpacked(pairs: Column) -> tuple[Column, Column]:
    return pairs >> 32, pairs & (2**32 - 1)


class BetsFaced(NamedTuple):
    """Moves that face a bet, by a player whose cards are known."""

    giver: Column
    seat: Column
    taker: Column  # The bettor.
    preflop: Column
    own: Column  # The percentile of the player's hand.
    behind: Column  # The bettor's cards were no worse or, if unknown, the player paid and lost.
    ahead: Column  # The bettor's cards were worse, and would be known whatever the play.
    folded: Column
    due: Column
    price: Column  # The share of the pot that a call would be.
    stake: Column  # What the player would have put in the hand after a call.


def bets_faced(sample: Sample) -> BetsFaced:
    moves, seats, (order, shares) = sample.moves, sample.seats, sample.strengths
    rows = np.flatnonzero((moves.raises > 0) & (moves.due > 0) & (moves.foe != NONE))
    rows = rows[(sample.trusted & plays_high(sample) & ~sample.quality.nameless)[moves.seat[rows]]]
    seat, foe, street, due = (c[rows] for c in (moves.seat, moves.foe, moves.street, moves.due))
    folded = moves.act[rows] == Act.FOLD
    unknown = ~folded & (seats.net[seat] < 0)
    behind = np.where(seats.known[foe], order[seat, street] <= order[foe, street], unknown)
    price, stake = due / (moves.pot[rows] + due), moves.invested[rows] + due
    own = shares[seat, street]
    ahead, preflop = sample.trusted[foe] & ~behind, street == PREFLOP
    giver, taker = seats.player[seat], seats.player[foe]
    return BetsFaced(giver, seat, taker, preflop, own, behind, ahead, folded, due, price, stake)


def plays_high(sample: Sample) -> Column:
    """By seat: whether the game is high-only poker. In hi-lo, a weak hand may be the best low."""
    high = [deal.variant is not None and deal.variant.low is None for deal in sample.deals]
    return np.asarray(np.array(high, bool)[sample.hands.deal[sample.seats.hand]])


def _last_of_each_hand(bets: BetsFaced, chosen: Column) -> BetsFaced:
    rows = np.flatnonzero(chosen)[::-1]
    rows = rows[np.unique(bets.seat[rows], return_index=True)[1]]
    return rows_of(bets, rows)


def _says(pattern: str, dump: Column, others: Column, least: int) -> Phrase:
    names = ("count", "chances", "others", "other_chances")
    counts = dict(zip(names, _contingency(dump, others), strict=True))
    return say(f"leads.{pattern}", **counts, least=least)


def _contingency(dump: Column, others: Column) -> tuple[int, int, int, int]:
    return int(dump.sum()), len(dump), int(others.sum()), len(others)


def paying_with_nothing(faced: BetsFaced, only: int | None) -> PatternResult:
    """Tests calls and raises with weak hands against controls, preflop and postflop apart."""
    result = PatternResult(only)
    weak = (faced.own < WEAK) & (faced.price >= 0.2)
    for least in (5, 12, 30):
        # A hand's spot is its first bet of that size, or failing that its last bet.
        rows = np.flatnonzero(weak & (faced.stake >= least))
        early = weak.copy()
        early[np.delete(rows, np.unique(faced.seat[rows], return_index=True)[1])] = False
        bets = _last_of_each_hand(faced, early)
        paid, spots_of = ~bets.folded, dict(groups(bets.giver))
        dumps, large = paid & bets.behind, bets.stake >= least
        chances = bets.giver[large], bets.taker[large], dumps[large]
        for giver, taker in result.to_test(*chances):
            spots = spots_of[giver]
            strata = [
                _matched_spots(bets, rows, taker, least)
                for rows in (spots[bets.preflop[spots]], spots[~bets.preflop[spots]])
            ]
            mine, rest = map(np.concatenate, zip(*strata, strict=True))
            if 2 * paid[rest].sum() * len(mine) > dumps[mine].sum() * len(rest):
                continue  # The giver pays off other players at over half this rate.
            tables = [_contingency(dumps[one], paid[other]) for one, other in strata]
            p_value = fisher_p_value(tables, HONEST_ODDS_RATIO)
            says = _says("paid-with-nothing", dumps[mine], paid[rest], least=least)
            given = bets.seat[mine[dumps[mine]]]
            result.suspicions.append(Suspicion((giver, taker), p_value, given, says))
    return result


def _matched_spots(bets: BetsFaced, spots: Column, taker: int, least: int) -> tuple[Column, Column]:
    """The taker's large bets, and as controls, bets that were no harder to call: the largest from
    other players and, where the taker is almost the only opponent, the taker's small ones."""
    theirs, stake = bets.taker[spots] == taker, bets.stake[spots]
    mine = spots[theirs & (stake >= least)]
    if not len(mine):
        return mine, mine
    rest = spots[~theirs & (bets.price[spots] <= np.median(bets.price[mine]) + 0.03)]
    rest = rest[np.argsort(-bets.stake[rest], kind="stable")]
    rest = rest[: max(COMPARED, (bets.stake[rest] >= least).sum())]
    if theirs.mean() > 0.9:
        rest = np.append(rest, spots[theirs & (stake < least / 2)])
    return mine, rest


def folding_the_best_hand(faced: BetsFaced, only: int | None) -> PatternResult:
    """Tests folds of the better hand. Controls are similar hands facing others' similar bets.

    Very strong hands are not stratified by price, which is no reason to fold them. Where the taker
    is almost their only opponent, the giver's middling hands serve as controls.
    """
    result = PatternResult(only)
    middling = _last_of_each_hand(faced, (faced.own >= WEAK) & (faced.own < STRONG))
    middling_of = dict(groups(middling.giver))
    for least in (FAIR, STRONG, VERY_STRONG):
        bets = _last_of_each_hand(faced, faced.own >= np.where(faced.preflop, VERY_STRONG, least))
        dumps, spots_of = bets.folded & bets.ahead, dict(groups(bets.giver))
        size = np.digitize(bets.price, (0.3, 0.4)), np.digitize(bets.due, (6, 20))
        chances = bets.giver[bets.ahead], bets.taker[bets.ahead], dumps[bets.ahead]
        like = numbered(bets.preflop, *size) * (least != VERY_STRONG)
        for giver, taker in result.to_test(*chances):
            spots = spots_of[giver]
            theirs = bets.taker[spots] == taker
            mine, rest = spots[theirs & bets.ahead[spots]], spots[~theirs]
            others, odds = bets.folded[rest], HONEST_ODDS_RATIO
            tables = [
                _contingency(dumps[mine[rows]], others[like[rest] == kind])
                for kind, rows in groups(like[mine])
            ]
            if least == VERY_STRONG and len(rest) < ENOUGH and giver in middling_of:
                others, odds = middling.folded[middling_of[giver]], 1
                tables = [_contingency(dumps[mine], others)]
            says = _says("folded-the-best", dumps[mine], others, least=round(100 * least))
            given = bets.seat[mine[dumps[mine]]]
            p_value = fisher_p_value(tables, odds)
            result.suspicions.append(Suspicion((giver, taker), p_value, given, says))
    return result


class PotsBuilt(NamedTuple):
    """A row for each seat that called, bet or raised."""

    seat: Column
    put_in: Column
    bet: Column  # The player's total in the hand after their last bet or raise, or 0.
    bluff: Column  # That bet was made with a poor hand.
    folded: Column
    committed: Column  # The player folded when a call was under a fifth of the resulting pot.


def pots_built(sample: Sample) -> PotsBuilt:
    moves, seats = sample.moves, sample.seats
    seat = np.unique(moves.seat[moves.act >= Act.CALL])
    last, raises = np.full(len(seats.hand), NONE), np.flatnonzero(moves.act == Act.RAISE)
    np.maximum.at(last, moves.seat[raises], raises)
    rows = last[seat]
    bet = np.where(rows == NONE, 0, moves.invested[rows] + moves.paid[rows])
    own = sample.strengths[1][seat, moves.street[rows]]
    bluff = (sample.trusted & plays_high(sample))[seat] & (own < POOR) & (bet > 0)
    folded = seats.folded[seat] != NEVER
    fold = sample.folds[seat]
    committed = (fold != NONE) & (4 * moves.due[fold] < moves.pot[fold])
    return PotsBuilt(seat, sample.put_in[seat], bet, bluff, folded, committed)


class PotsFaced(NamedTuple):
    """A row for each opponent at the table, in each pot that may fit a `LosingPattern`."""

    giver: Column
    seat: Column
    taker: Column
    stayed: Column  # The opponent stayed in to the end.
    alone: Column  # The two had the table to themselves.
    put_in: Column  # This and the rest are as in `PotsBuilt`.
    bet: Column
    bluff: Column
    folded: Column
    committed: Column


def pots_faced(sample: Sample, pots: PotsBuilt) -> PotsFaced:
    seats = sample.seats
    alone = sample.hands.size[seats.hand[pots.seat]] == 2
    fits = np.any([kind.fits(alone) for kind in _losing_patterns(pots)], 0)
    rows = np.flatnonzero(fits & ~sample.quality.nameless[pots.seat])
    which, other = sample.opponents_of(pots.seat[rows])
    row = rows[which]
    seat, *built = (column[row] for column in pots)
    giver, taker, stayed = seats.player[seat], seats.player[other], seats.folded[other] == NEVER
    return PotsFaced(giver, seat, taker, stayed, alone[row], *built)


class LosingPattern(NamedTuple):
    """A kind of hopeless pot. Each is a dump to the opponents who stay in it to the end."""

    name: str
    least: int
    stakes: Column  # The amount at stake. All three columns follow the rows of the pots.
    chances: Column
    floor: float  # The share of such pots that an honest opponent may always stay in.
    odds: float = 2  # The odds ratio by which an honest opponent may exceed their usual share.
    heads_up: Column | None = None  # For a heads-up pattern: which of the chances are dumps.

    def fits(self, alone: Column) -> Column:
        seated = ~alone if self.heads_up is None else alone
        return np.asarray(self.chances & (self.stakes >= self.least) & seated)


def _losing_patterns(pots: PotsBuilt | PotsFaced) -> list[LosingPattern]:
    bet, put_in, folded = pots.bet, pots.put_in, pots.folded
    return [
        *(LosingPattern("bet-and-folded", n, bet, folded & (bet > 0), 0.4) for n in (6, 15, 30)),
        *(LosingPattern("paid-and-folded", n, put_in, folded, 0.4, odds=3) for n in (10, 25)),
        LosingPattern("folded-committed", 10, put_in, pots.committed, 0.4),
        *(LosingPattern("bluffed-off", n, bet, pots.bluff, 0.55, odds=5) for n in (15, 40)),
        *(LosingPattern("gave-up", n, bet, bet > 0, 0.5, heads_up=folded) for n in (12, 24)),
    ]


# Given a losing pattern's number, a pair and the giver's dumps, see `usual_share`.
UsualShare = Callable[[int, Pair, Column], float]


def building_pots_to_lose(pots: PotsFaced, only: int | None, usual: UsualShare) -> PatternResult:
    """A binomial test of how often the taker stays in the giver's hopeless pots. The null is the
    taker's share of other players' such pots or, heads-up, a fixed bound on sane play."""
    result = PatternResult(only)
    for number, kind in enumerate(_losing_patterns(pots)):
        rows = np.flatnonzero(kind.fits(pots.alone))
        giver, taker = pots.giver[rows], pots.taker[rows]
        dump = (pots.stayed if kind.heads_up is None else kind.heads_up)[rows]
        chances_of = dict(groups(giver))
        for pair in result.to_test(giver, taker, dump):
            mine = chances_of[pair[0]][taker[chances_of[pair[0]]] == pair[1]]
            given, share = pots.seat[rows[mine[dump[mine]]]], kind.floor
            if binomial_p_value(len(given), len(mine), share) > 0.001:
                continue
            if kind.heads_up is None:
                share = max(share, float(with_odds(usual(number, pair, given), kind.odds)))
            counts = {"count": len(given), "chances": len(mine), "least": kind.least}
            says = say(f"leads.{kind.name}", **counts, share=percent(share))
            p_value = binomial_p_value(len(given), len(mine), share)
            result.suspicions.append(Suspicion(pair, p_value, given, says))
    return result


def usual_share(sample: Sample, pots: PotsBuilt, pattern: int, pair: Pair, given: Column) -> float:
    """How often the taker stays in such pots when other players build them.

    The estimate is shrunk towards the share at all stakes, and that towards the taker's share of
    the bets made, since a table may have only one raiser. It is never below `_share_by_seat`.
    """
    seats, kind = sample.seats, _losing_patterns(pots)[pattern]
    giver, taker = (sample.seats_of[player] for player in pair)
    hands = np.setdiff1d(np.intersect1d(seats.hand[giver], seats.hand[taker]), seats.hand[given])
    others = np.setdiff1d(sample.table_of(hands), giver)
    rows = np.minimum(pots.seat.searchsorted(others), len(pots.seat) - 1)
    rows = rows[pots.seat[rows] == others]
    bettors = pots.seat[rows[pots.bet[rows] > 0]]
    share = (np.isin(bettors, taker).sum() + 1) / (len(bettors) + 2)

    def stayed(player: Column) -> Column:
        to_the_end = seats.hand[player[seats.folded[player] == NEVER]]
        return np.isin(seats.hand[pots.seat[rows]], to_the_end)

    # Nobody can see a bluff, so any bet shows how readily the taker stays against one.
    alike = pots.bet > 0 if kind.chances is pots.bluff else kind.chances
    rows = rows[alike[rows]]
    by_seat = _share_by_seat(sample, pots.seat[rows[kind.stakes[rows] >= kind.least]], given, taker)
    rows = rows[~stayed(giver)]
    # Three-handed, the third player has nobody else to fold to, so the taker's own folds count too.
    three = (sample.hands.size[seats.hand[pots.seat[rows]]] == 3) & (kind.chances is not pots.bluff)
    rows = rows[three | ~np.isin(pots.seat[rows], taker)]
    taken, shares = stayed(taker), []
    for least in (0, kind.least):
        large = kind.stakes[rows] >= least
        share = (taken[large].sum() + ENOUGH * share) / (large.sum() + ENOUGH)
        shares.append(float(share))
    return max(*shares, by_seat)


def _share_by_seat(sample: Sample, builders: Column, given: Column, taker: Column) -> float:
    """How often other players lose such pots to whoever sits where the taker does, seen from them.

    Position wins pots, so with fixed seats everyone may lose most to the same neighbour.
    """
    seats, hands, places = sample.seats, sample.hands, sample.places
    _, own, theirs = np.intersect1d(seats.hand[given], seats.hand[taker], return_indices=True)
    to_the_left = (places[taker[theirs]] - places[given[own]]) % hands.size[seats.hand[given[own]]]
    counts, hand = np.bincount(to_the_left, minlength=1), seats.hand[builders]
    if counts.max() < FIXED_SEATS * len(given):
        return 0
    neighbours = hands.first[hand] + (places[builders] + counts.argmax()) % hands.size[hand]
    stayed = (seats.folded[neighbours] == NEVER) & (neighbours != builders)
    return float(stayed.sum() / (len(builders) + ENOUGH))


def test_patterns(
    bets: BetsFaced, pots: PotsFaced, usual: UsualShare, only: int | None = None
) -> list[PatternResult]:
    return [
        paying_with_nothing(bets, only),
        folding_the_best_hand(bets, only),
        building_pots_to_lose(pots, only, usual),
    ]
