"""`same-player`: two names that never share a hand, and size their bets alike.

Only near neighbours are compared: a large pool is cut into buckets by random planes, several times
over, so that like habits are likely to meet in one. The more that a pool's players resemble each
other, the nearer a pair must be.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from math import ceil, comb, log2
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import Conclusion, PlayerId, Series
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.across.graphs import components
from cardspeak.projections.leads import exchange, habits
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, groups, numbered, rows_of
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.habits import BET, CELLS, PLAY, SIZES, SPOTS, Difference
from cardspeak.projections.leads.sample import Sample
from cardspeak.projections.leads.significance import (
    HANDS_NAMED,
    Candidate,
    add_leads,
    bar_plot,
    deviations_to_show,
    figure,
)

RULE = "same-player"
ENOUGH = 150  # The fewest sized bets for a name to be compared.
APART = 0.08  # In a small pool, two people's sizes are at least this far apart.
ALIKE = 0.04  # Names that are further apart than this are never a lead.
SAME_PLAY = 0.01  # One person's rates of folding, calling and raising are nearer than this.
MOST_NAMES = 4  # More names than this, all alike, are a common style.
FEW_LOOKALIKES = 12  # In a pool with more, the bound is tighter than APART.
MOST_LOOKALIKES = 100_000
NEIGHBOURS, BUCKET, ROUNDS = 4, 400, 10

Profile = tuple[PlayerId, Column]  # A player's counts in one game, by spot and cell.


class Lookalike(NamedTuple):
    sizes: Difference
    plays_alike: bool


Lookalikes = dict[tuple[PlayerId, PlayerId], Lookalike]


class Account(NamedTuple):
    counts: Column
    hands: Column  # Of every game, by `HandRef.index`.
    with_bets: list[int]  # A few hands in which the player sized the most bets.


# By player: what they did, with the game and how often; and the hands, with their sized bets.
_HABITS = Dataset[PlayerId, Piece]("habits", most=1_000_000)
PROFILES = Dataset[int, Profile]("profiles", most=5_000)  # By kind of deal.
_BUCKETS = Dataset[tuple[int, int, int], Profile]("profile-buckets", most=2_000)


def gather(sample: Sample, out: Output) -> None:
    seats, (seat, cell) = sample.seats, habits.habits_in(sample)
    played = seats.last_street >= 0
    out.counts["same.nameless"] += sample.hands_among(played & ~sample.people)
    seat, cell = seat[sample.people[seat]], cell[sample.people[seat]]
    player, deal = seats.player[seat], sample.hands.deal[seats.hand[seat]]
    _, at, times = np.unique(numbered(player, deal, cell), return_index=True, return_counts=True)
    done = player[at], deal[at], cell[at].astype(np.int16), times.astype(np.int32)
    bets = np.bincount(sample.moves.seat[sample.moves.raised_to > 0], minlength=len(played))
    sat = np.flatnonzero(sample.people)
    hands = seats.player[sat], sample.indexes_of(sat), bets[sat].astype(np.int8)
    exchange.send(out, _HABITS, sample.players, done, hands)


def _counts(cells: Column, times: Column) -> Column:
    return np.bincount(cells, times, SPOTS * CELLS).astype(np.int32).reshape(SPOTS, CELLS)


def _make_profiles(players: list[Group[PlayerId, Piece]], out: Output) -> None:
    player, deal, cell, times = exchange.receive(players)
    for _, rows in groups(numbered(player, deal)):
        counts, (name, _, continued) = _counts(cell[rows], times[rows]), players[player[rows[0]]]
        if habits.sized_bets(counts) < ENOUGH:
            out.counts["same.few"] += not continued
        elif not continued:
            out.add(PROFILES, int(deal[rows[0]]), (name, counts))


def _add_up(pools: list[Group[int, Profile]], out: Output) -> list[tuple[int, int, Column]]:
    """Each pool's size, and the sum of its players' directions."""
    totals = []
    for deal, profiles, _ in pools:
        counts = np.array([counts for _, counts in profiles])
        out.counts["same.bets"] += int(habits.sized_bets(counts).sum())
        totals.append((deal, len(profiles), habits.directions(counts).sum(0)))
    return totals


def _fill_buckets(
    sizes: Counter[int], sums: dict[int, Column], pools: list[Group[int, Profile]], out: Output
) -> None:
    for deal, profiles, _ in pools:
        planes = max(0, ceil(log2(sizes[deal] / BUCKET)))
        centred = habits.directions(np.array([c for _, c in profiles])) - sums[deal] / sizes[deal]
        for turn in range(ROUNDS if planes else 1):
            normals = np.random.default_rng(turn).normal(size=(centred.shape[1], planes))
            codes = (centred @ normals > 0) @ (1 << np.arange(planes))
            for code, profile in zip(codes.tolist(), profiles, strict=True):
                out.add(_BUCKETS, (deal, turn, code), profile)


def _compare_neighbours(
    buckets: list[Group[tuple[int, int, int], Profile]], _: Output
) -> list[tuple[int, Lookalikes]]:
    found = []
    for (deal, *_code), profiles, _continued in buckets:
        names, counts = [name for name, _ in profiles], np.array([c for _, c in profiles])
        vectors, nearest = habits.directions(counts), min(NEIGHBOURS, len(names) - 1)
        # Each player is their own nearest, so one more is taken.
        other = np.argpartition(-vectors @ vectors.T, nearest, axis=1)[:, : nearest + 1].ravel()
        pairs = np.sort([np.arange(len(names)).repeat(nearest + 1), other], axis=0)
        one, other = np.unique(pairs[:, pairs[0] < pairs[1]], axis=1)
        sizes = habits.difference(counts[one, SIZES], counts[other, SIZES])
        play = habits.difference(counts[one, PLAY], counts[other, PLAY]).distance
        near = {
            (names[one[at]], names[other[at]]): Lookalike(rows_of(sizes, at), play[at] < SAME_PLAY)
            for at in np.flatnonzero(sizes.distance < APART).tolist()
        }
        found.append((deal, near))
    return found


def lookalikes(run: Run) -> tuple[Counter[int], dict[int, Lookalikes]]:
    """By kind of deal: the number of names that have profiles, and the pairs nearer than APART."""
    sizes, sums = Counter[int](), dict[int, Column]()
    for deal, count, total in (each for some in run.map(PROFILES, _add_up) for each in some):
        sizes[deal] += count
        sums[deal] = sums.get(deal, 0) + total
    run.each(PROFILES, partial(_fill_buckets, sizes, sums))
    near: dict[int, Lookalikes] = defaultdict(dict)
    for deal, more in (each for some in run.map(_BUCKETS, _compare_neighbours) for each in some):
        if len(near[deal]) < MOST_LOOKALIKES:
            near[deal] |= more
    return sizes, near


def conclude(run: Run, samples: Samples) -> Conclusion:
    conclusion, counts = Conclusion(RULE), run.counts
    run.each(_HABITS, _make_profiles)
    sizes, near = lookalikes(run)
    tests = sum(comb(names, 2) for names in sizes.values())
    compared, bounds = 0, []
    for deal in (deal for deal, names in sizes.items() if names > 1):
        bound, pairs, common = standing_out(near[deal])
        suspects = {p: each for p, each in pairs.items() if each.sizes.p_value(APART) < 0.01}
        accounts = _accounts_of(run, deal, {name for pair in suspects for name in pair})
        met = (len(np.intersect1d(accounts[a].hands, accounts[b].hands)) for a, b in suspects)
        # Names that shared a hand, or play differently, are two people. If such a pair is alike,
        # so could any be.
        if not bound or any(met) or not all(each.plays_alike for each in suspects.values()):
            conclusion.could_not(
                "leads.same-alike", game=samples.deals[deal].name, count=sizes[deal]
            )
            continue
        add_leads(run, conclusion, _candidates(suspects, accounts, bound), tests)
        counts["same.common"] += common
        compared += sizes[deal] - common
        bounds += [bound] if common < sizes[deal] else []
    if compared:
        conclusion.did("leads.same-checked", players=compared, bets=counts["same.bets"])
        needed = _bets_to_show(min(bounds), deviations_to_show(tests, 1))
        typical = counts["same.bets"] // sizes.total()
        conclusion.detects.append(say("leads.same-shows", bets=needed, typical=typical))
        conclusion.left_out("leads.same-few", count=counts["same.few"], least=ENOUGH)
    elif not tests:
        conclusion.could_not("leads.same-none", least=ENOUGH)
    conclusion.left_out("leads.same-common", count=counts["same.common"])
    conclusion.left_out("leads.nameless", count=counts["same.nameless"])
    return conclusion


def standing_out(near: Lookalikes) -> tuple[float, Lookalikes, int]:
    """The bound for a pool, its pairs that are alike and like few others, and the number of names
    that have a common style instead. The bound is 0 if nobody can be told apart."""
    if not near or len(near) >= MOST_LOOKALIKES:
        return 0 if near else APART, {}, 0
    alike = {pair: each for pair, each in near.items() if each.sizes.distance < ALIKE}
    styles = list(components(alike))
    style_of = {name: names[0] for names in styles for name in names}
    common = {name for names in styles if len(names) > MOST_NAMES for name in names}
    # Each style that several names share, and each near miss of two styles, counts once.
    crowding = len({frozenset(style_of.get(name, name) for name in pair) for pair in near})
    rare = {pair: each for pair, each in alike.items() if pair[0] not in common}
    return APART * min(1, FEW_LOOKALIKES / crowding) ** 2, rare, len(common)


def _bets_to_show(bound: float, deviations: float) -> int:
    """For each of two names with the same habits. Each bet is counted twice, so the weight is four
    times the bets, and the statistic's variance is about 2 × 100 + 4 × its shift."""
    shift = 2 * deviations**2 + deviations * (4 * deviations**2 + 200) ** 0.5
    return max(ENOUGH, round(0.75 * shift / (4 * bound) / 10) * 10)


def _accounts_of(run: Run, deal: int, names: set[PlayerId]) -> dict[PlayerId, Account]:
    """A name with very many hands comes in pieces. The first made its profile, but two names may
    have met in any."""
    accounts: dict[PlayerId, Account] = {}
    for name, piece in chain.from_iterable(run.map(_HABITS, partial(_pieces, deal), names)):
        first = accounts.get(name, piece)
        accounts[name] = first._replace(hands=np.union1d(first.hands, piece.hands))
    return accounts


def _pieces(
    deal: int, players: list[Group[PlayerId, Piece]], _: Output
) -> list[tuple[PlayerId, Account]]:
    pieces = []
    for group in players:
        _owner, deals, cell, times = exchange.receive([group])
        _owner, hands, bets = exchange.receive([group], 1)
        most = hands[np.argsort(-bets, kind="stable")[: HANDS_NAMED // 2]].tolist()
        pieces.append((group.key, Account(_counts(cell, times * (deals == deal)), hands, most)))
    return pieces


def _candidates(
    pairs: Lookalikes, accounts: dict[PlayerId, Account], bound: float
) -> Iterator[Candidate]:
    for (one, other), (sizes, _) in pairs.items():
        own, theirs = accounts[one], accounts[other]
        bets = [int(habits.sized_bets(each.counts)) for each in (own, theirs)]
        distance = max(0, float(sizes.distance))
        what = say(
            "leads.same",
            player=one.name,
            other=other.name,
            bets=bets[0],
            other_bets=bets[1],
            distance=figure(distance, 3),
            bound=figure(bound, 3),
        )
        shares = [each.counts[BET : BET + 3].sum(0) for each in (own, theirs)]
        shares = [
            100 * np.append(c[2:15], c[:2].sum() + c[15:].sum()) / max(1, c.sum()) for c in shares
        ]
        labels = [say("leads.of-the-pot", percent=round(100 * cell / 12)) for cell in range(2, 15)]
        plot = bar_plot(
            say("leads.same-plot"),
            (say("leads.share-of-pot"), say("leads.percent-of-bets")),
            [*labels, say("leads.other-sizes")],
            Series(say("leads.name", name=one.name), shares[0].tolist()),
            Series(say("leads.name", name=other.name), shares[1].tolist(), "expected"),
        )
        hands = [hand for two in zip(own.with_bets, theirs.with_bets, strict=True) for hand in two]
        p_value = sizes.p_value(bound)
        yield Candidate(what, one, p_value, distance, "same", sum(bets), hands, plot, other)
