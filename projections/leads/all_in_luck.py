"""`all-in-luck`: all-ins that are won more or less often than the cards' chances allow.

The run-out (the rest of the board) comes after all choices, so skill plays no part in the test.
"""

from collections.abc import Iterator
from functools import partial
from heapq import nsmallest
from typing import NamedTuple
from zlib import crc32

import numpy as np

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import Conclusion, Lead, PlayerId, Series
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.leads import exchange, strength
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, batches, groups, numbered, total_by
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.p_values import saddlepoint_p_value
from cardspeak.projections.leads.sample import NEVER, NONE, Sample
from cardspeak.projections.leads.significance import (
    MOST_SUSPECTS,
    Candidate,
    correct,
    could_be_lead,
    deviations_to_show,
    fairness,
    figure,
    lead,
    line_plot,
    note_if_capped,
    note_share_that_shows,
    telling,
)

RULE = "all-in-luck"
FAMILIES = 2  # The families of tests: each player's all-ins, and each site's favourites.
ENOUGH = 8
FEW = 50
RUN_OUTS, OMAHA_RUN_OUTS = 1000, 200  # Above this many run-outs, a random sample is used.

_BY_PLAYER = Dataset[PlayerId | str, Piece]("all-ins", most=500_000)
_FAVOURITES = Dataset[PlayerId | str, Piece]("favourites", most=1_000_000)  # By site.


class AllIns(NamedTuple):
    """A row for each seat of each all-in, or for each all-in's favourite. To win is to take more
    than half the main pot, and exactly half is no result."""

    who: Column
    hand: Column  # By `HandRef.index`.
    decided: Column  # The player was in it, with every card known, and could win or lose.
    won: Column
    chance: Column
    stake: Column  # What the player had put in, in big blinds.
    unseen_win: Column  # Some cards are unknown, and the player did not lose chips.
    unseen_loss: Column
    has_favourite: Column  # The hand is among those that test its site's favourites.


class LuckTest(NamedTuple):
    who: int
    part: str  # Which all-ins were tested: "all", "behind", "large" or "favourites".
    rows: Column
    lucky: bool
    p_value: float


class Suspect(NamedTuple):
    found: Candidate
    lucky: bool
    tested: Column  # The hands that were tested.
    hands: Column  # All the all-in hands in which the player sat.
    edge_kept: float  # The share of their edge over one half that these all-ins kept.


class Explained(NamedTuple):
    """What the leads so far account for."""

    named: set[PlayerId | str]
    hands: Column
    edges_kept: dict[str, float]  # For each site whose favourites gave a lead.


def gather(sample: Sample, out: Output) -> None:
    seats, hands, quality = sample.seats, sample.hands, sample.quality
    ran_out = ((hands.all_in != NONE) & (hands.board_size == 5))[seats.hand]
    contesting = ran_out & (seats.folded == NEVER)
    hidden = contesting & (np.bincount(seats.hand, contesting & ~seats.known) > 0)[seats.hand]
    shares, chance = _results(sample, np.flatnonzero(contesting & ~hidden))
    decided = (shares != 0.5) & (chance > 0) & (chance < 1)
    out.counts["luck.hands"] += sample.hands_among(decided)
    out.counts["luck.hidden"] += sample.hands_among(hidden)

    # Hands that look picked, such as bad beats, are no test of favourites.
    by_chance = np.flatnonzero(decided)[np.lexsort((-chance[decided], seats.hand[decided]))]
    best = by_chance[np.unique(seats.hand[by_chance], return_index=True)[1]]
    favourites = best[(quality.well_sampled & ~quality.picked_for_action & (chance > 0.5))[best]]
    has_favourite = np.isin(seats.hand, seats.hand[favourites])
    results = (hands.ref[seats.hand], decided, shares > 0.5, chance, sample.put_in)
    unseen = (hidden & (seats.net >= 0), hidden & (seats.net <= 0))
    by_seat = (seats.player, *results, *unseen, has_favourite)
    exchange.send(out, _BY_PLAYER, sample.players, [column[ran_out] for column in by_seat])

    sites = sorted({deal.site for deal in sample.deals})
    site = np.array([sites.index(deal.site) for deal in sample.deals])[hands.deal[seats.hand]]
    once = np.flatnonzero(hidden)[np.unique(seats.hand[hidden], return_index=True)[1]]
    rows, by_site = np.append(favourites, once), (site, *results, hidden, hidden, has_favourite)
    exchange.send(out, _FAVOURITES, sites, [column[rows] for column in by_site])


def conclude(run: Run, _: Samples) -> Conclusion:
    conclusion, counts = Conclusion(RULE), run.counts
    conclusion.leads += _leads(run)
    note_if_capped(conclusion, len(conclusion.leads))
    if (hands := counts["luck.hands"]) >= ENOUGH:
        conclusion.did("leads.luck-checked", hands=hands, players=counts["luck.players"])
        conclusion.left_out("leads.luck-few", count=counts["luck.few"], few=FEW, least=ENOUGH)
        if players := counts["luck.players"]:
            typical = counts["luck.tested"] / players
            share = deviations_to_show(counts["luck.player-tests"], FAMILIES) / typical**0.5
            note_share_that_shows(conclusion, "luck", share, typical)
        count, won, expected, variance = sum(run.map(_FAVOURITES, _sum_favourites), np.zeros(4))
        if count >= ENOUGH:
            conclusion.tests.append(
                fairness(say("leads.fair-favourites"), count, won, expected, variance)
            )
    else:
        conclusion.could_not("leads.luck-none", count=hands, least=ENOUGH)
    conclusion.left_out("leads.luck-hidden", count=counts["luck.hidden"])
    return conclusion


def _sum_favourites(sites: list[Group[PlayerId | str, Piece]], _: Output) -> Column:
    """The favourites' all-ins, their wins, and the mean and variance of those in a fair game."""
    all_ins = AllIns(*exchange.receive(sites))
    won, chance = all_ins.won[all_ins.decided], all_ins.chance[all_ins.decided]
    return np.array([len(won), won.sum(), chance.sum(), chance @ (1 - chance)])


def _leads(run: Run) -> Iterator[Lead]:
    """Yields leads by a step-down procedure. One player's luck is another's misfortune, so the
    strongest result explains its hands, and the other players are tested again without them."""
    named: set[PlayerId | str] = set()
    set_aside, edges_kept = np.zeros(0, np.int64), dict[str, float]()
    while len(named) < MOST_SUSPECTS:
        work = partial(_test_all, Explained(set(named), set_aside, edges_kept))
        parts = (some for family in (_BY_PLAYER, _FAVOURITES) for some in run.map(family, work))
        # Heads-up, the winner's and loser's p-values are equal, so rank lucky results first.
        suspects = nsmallest(
            MOST_SUSPECTS,
            (each for some in parts for each in some),
            lambda each: each.found.p_value / (100 if each.lucky else 1),
        )
        before, explained = len(named), set[int]()
        for found, _, tested, hands, edge_kept in suspects:
            chance = correct(found.p_value, run.counts[_family(found.who)], FAMILIES)
            if not chance.is_lead or found.who in named or explained.intersection(tested.tolist()):
                continue
            yield lead(run, RULE, found, chance)
            named.add(found.who)
            explained.update(tested.tolist())
            if isinstance(found.who, PlayerId):
                set_aside = np.union1d(set_aside, hands)
            else:
                edges_kept[found.who] = edge_kept
        if len(named) == before:
            return


def _family(who: PlayerId | str) -> str:
    """The name of the count of tests that a result is corrected for."""
    return "luck.player-tests" if isinstance(who, PlayerId) else "luck.site-tests"


def _test_all(
    explained: Explained, subjects: list[Group[PlayerId | str, Piece]], out: Output
) -> list[Suspect]:
    all_ins = AllIns(*exchange.receive(subjects))
    counted = all_ins.decided & ~np.isin(all_ins.hand, explained.hands)
    tests: list[LuckTest] = []
    for number, rows in groups(all_ins.who):
        who, _, continued = subjects[number]
        if who in explained.named:
            continue
        is_player = isinstance(who, PlayerId)
        site = who.site if isinstance(who, PlayerId) else who
        if (kept := explained.edges_kept.get(site)) is not None:
            # Scale the chances about one half, so that the favourites' mean is their win rate.
            scaled = rows[all_ins.has_favourite[rows]]
            all_ins.chance[scaled] = np.clip(
                0.5 + kept * (all_ins.chance[scaled] - 0.5), 0.01, 0.99
            )
        own = rows[counted[rows]]
        unseen = int(all_ins.unseen_win[rows].sum()), int(all_ins.unseen_loss[rows].sum())
        for part, lucky, chosen in _parts(all_ins, own, is_player) if len(own) >= ENOUGH else ():
            if len(chosen) >= ENOUGH:
                tests.append(_test(all_ins, number, part, chosen, lucky, unseen[lucky]))
        if is_player and not (explained.named or continued):
            out.counts["luck.players"] += len(own) >= ENOUGH
            out.counts["luck.tested"] += len(own) * (len(own) >= ENOUGH)
            out.counts["luck.few"] += 0 < len(own) < FEW
    if not explained.named:  # Later rounds are corrected for the first round's tests.
        out.counts[_family(subjects[0].key)] += len(tests)
    return [
        _suspect(all_ins, subjects[test.who].key, test)
        for test in tests
        if could_be_lead(test.p_value, len(tests), FAMILIES)
    ]


def _parts(all_ins: AllIns, rows: Column, is_player: bool) -> list[tuple[str, bool, Column]]:
    """The sets of all-ins to test, each with whether the test is for good luck."""
    if not is_player:
        return [("favourites", True, rows), ("favourites", False, rows)]
    stakes = all_ins.stake[rows]
    return [
        ("all", True, rows),
        ("all", False, rows),
        ("behind", True, rows[all_ins.chance[rows] < 0.5]),
        ("large", True, rows[stakes > np.median(stakes)]),
    ]


def _results(sample: Sample, contesting: Column) -> Column:
    """By seat: the share of the pot taken, and the probability of winning. 0 for other seats."""
    seats, hands = sample.seats, sample.hands
    hand = seats.hand[contesting]
    players, known = total_by(hand), np.bincount(seats.hand, seats.known).astype(int)[hand]
    shares, chances = results = np.zeros((2, len(seats.hand)))
    for _, rows in groups(numbered(hands.deal[hand], hands.all_in[hand], players, known)):
        for some in batches(contesting[rows].reshape(-1, players[rows[0]]), 40):
            shares[some.T], chances[some.T] = run_out(sample, some)
    return results


def run_out(sample: Sample, contesting: Column) -> tuple[Column, Column]:
    """The share of the pot taken and the probability of winning, each by player and hand.

    `contesting` has a row of seats per hand, all of one shape. No known card can be dealt again.
    """
    seats, hands = sample.seats, sample.hands
    hand = seats.hand[contesting[:, 0]]
    deal = sample.deals[hands.deal[hand[0]]]
    board_size, boards = hands.all_in[hand[0]], hands.board[hand]
    assert deal.variant is not None
    free = np.zeros((len(hand), UNKNOWN + 1), bool)
    free[:, list(deal.deck)] = True
    np.put_along_axis(free, seats.cards[sample.table_of(hand)].reshape(len(hand), -1), False, 1)
    np.put_along_axis(free, boards[:, :board_size], False, 1)

    holes = seats.cards[contesting.T, : deal.size]
    # A shuffle for each hand keeps the Monte Carlo error independent when a match-up recurs.
    rng = np.random.default_rng(crc32(holes.tobytes()))
    left = rng.permuted(np.nonzero(free)[1].astype(np.uint8).reshape(len(hand), -1), axis=1)
    most = OMAHA_RUN_OUTS if deal.variant.high.uses_two else RUN_OUTS
    places, complete = strength.run_outs(left.shape[1], 5 - board_size, most)
    dealt = np.broadcast_to(boards[:, None, :board_size], (len(hand), len(places), board_size))
    possible = np.concatenate([dealt, left[:, places]], 2)
    shares = strength.pot_shares(deal.variant, holes[:, :, None], possible[None])
    smoothing = 0 if complete else 0.5  # An outcome never sampled is still possible.
    wins, losses = (shares > 0.5).sum(2) + smoothing, (shares < 0.5).sum(2) + smoothing
    taken = strength.pot_shares(deal.variant, holes, boards[None])
    return taken, wins / np.maximum(wins + losses, 1)


def _test(all_ins: AllIns, who: int, part: str, rows: Column, lucky: bool, unseen: int) -> LuckTest:
    """Tests these all-ins. Losers muck, so `unseen` contrary results count as lost certainties."""
    happened = np.append(all_ins.won[rows] == lucky, np.zeros(unseen))
    chances = all_ins.chance[rows] if lucky else 1 - all_ins.chance[rows]
    p_value = saddlepoint_p_value(happened, np.append(chances, [1] * unseen))
    return LuckTest(who, part, rows, lucky, p_value)


def _suspect(all_ins: AllIns, who: PlayerId | str, test: LuckTest) -> Suspect:
    rows = test.rows
    won, chances = all_ins.won[rows], all_ins.chance[rows]
    surplus, band = won - chances, 3 * np.sqrt(np.cumsum(chances * (1 - chances)))
    plot = line_plot(
        say("leads.luck-plot"),
        (say("leads.all-ins"), say("leads.wins-above")),
        Series(say("leads.observed"), np.cumsum(surplus).tolist()),
        Series(say("leads.fair"), [0.0] * len(rows), "expected"),
        Series(say("leads.band"), (-band).tolist(), "low"),
        Series(say("leads.band"), band.tolist(), "high"),
    )
    what = say(
        f"leads.luck-{test.part}",
        player=who.name if isinstance(who, PlayerId) else "",
        won=int(won.sum()),
        count=len(rows),
        expected=figure(chances.sum()),
    )
    tested = all_ins.hand[rows]
    named = telling(tested[np.argsort(-surplus if test.lucky else surplus, kind="stable")])
    found = Candidate(what, who, test.p_value, surplus.sum(), "wins", len(rows), named, plot)
    edge_kept = 1 if isinstance(who, PlayerId) else (won.mean() - 0.5) / (chances.mean() - 0.5)
    return Suspect(found, test.lucky, tested, all_ins.hand[all_ins.who == test.who], edge_kept)
