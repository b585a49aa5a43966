"""`seated-together`: a pair who share a table far more than the open tables explain.

Each time that one of a pair sits down while the other is playing at that stake is one trial. Those
who merely keep the same hours have many trials, and share no more of them than anybody else.
"""

from collections import Counter
from collections.abc import Iterator
from heapq import nsmallest
from itertools import accumulate
from math import ceil, comb, log
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import Conclusion, PlayerId, Series
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.leads import sittings
from cardspeak.projections.leads.p_values import binomial_p_value
from cardspeak.projections.leads.significance import (
    Candidate,
    add_leads,
    could_be_lead,
    figure,
    level_of,
    line_plot,
    strongest,
    telling,
)
from cardspeak.projections.leads.sittings import SITTINGS, Sitting

RULE = "seated-together"
ENOUGH = 4  # The fewest sittings, with a choice of tables, for a player to be tested.
ALLOWANCE = 2  # Some tables are full or unwanted, so a meeting may be this much likelier.
COMPANIONS = 20  # Each player is compared with at most this many: those whom they meet most.

_PAIRS = Dataset[tuple[PlayerId, PlayerId], tuple[PlayerId, list[Sitting]]]("companions", 200_000)


class Trial(NamedTuple):
    shared: bool
    chance: float  # Of that, were a table drawn by lot.
    hand: int


def _find_companions(players: list[Group[PlayerId, Sitting]], out: Output) -> None:
    for player, own, _ in players:
        free = [each for each in own if each.tables_open > ALLOWANCE]
        if len(free) < ENOUGH:
            out.counts["seated.few"] += 1
            continue
        out.counts["seated.players"] += 1
        out.counts["seated.sittings"] += len(free)
        out.counts["seated.tables"] += sum(each.tables_open for each in free)
        met = Counter(name for each in own for name in set(each.company))
        bare = [each._replace(company=[]) for each in own]
        for name, times in nsmallest(COMPANIONS, met.items(), lambda each: (-each[1], each[0])):
            if times >= ENOUGH:
                one, other = sorted((player, PlayerId(player.site, name)))
                out.add(_PAIRS, (one, other), (player, bare), weight=len(own))


def _trials(sides: list[tuple[PlayerId, list[Sitting]]]) -> Iterator[Trial]:
    playing: list[tuple[PlayerId, Sitting]] = []
    in_order = sorted(((p, each) for p, own in sides for each in own), key=lambda e: e[1].start)
    for player, sitting in in_order:
        playing = [each for each in playing if each[1].end >= sitting.start]
        there = [(who, each.table) for who, each in playing if each.stake == sitting.stake]
        # A player cannot take a second seat at a table, so those that the two share are no choice.
        theirs = {t for who, t in there if who != player} - {t for who, t in there if who == player}
        if theirs and ALLOWANCE * len(theirs) < sitting.tables_open:
            chance = len(theirs) / sitting.tables_open
            yield Trial(sitting.table in theirs, chance, sitting.first_hand)
        playing.append((player, sitting))


def _test_pairs(
    pairs: list[Group[tuple[PlayerId, PlayerId], tuple[PlayerId, list[Sitting]]]], _: Output
) -> list[Candidate]:
    found = []
    for pair, sides, _continued in pairs:
        if trials := list(_trials(sides)):
            shared, by_lot = sum(t.shared for t in trials), sum(t.chance for t in trials)
            p_value = binomial_p_value(shared, len(trials), ALLOWANCE * by_lot / len(trials))
            if could_be_lead(p_value, 1, 1):
                found.append(_candidate(*pair, trials, p_value))
    return found


def conclude(run: Run) -> Conclusion:
    conclusion, counts = Conclusion(RULE), run.counts
    sittings.assemble(run)
    run.each(SITTINGS, _find_companions)
    players = counts["seated.players"]
    add_leads(run, conclusion, strongest(run.map(_PAIRS, _test_pairs)), comb(players, 2))
    if players > 1:
        tested = counts["seated.sittings"]
        conclusion.did("leads.seated-checked", sittings=tested, players=players)
        tables = counts["seated.tables"] / tested
        needed = ceil(log(level_of(comb(players, 2), 1)) / log(ALLOWANCE / tables))
        shows = say("leads.seated-shows", sittings=max(needed, ENOUGH), tables=round(tables))
        conclusion.detects.append(shows)
        conclusion.left_out("leads.seated-few", count=counts["seated.few"], least=ENOUGH)
    else:
        conclusion.could_not("leads.seated-none", least=ENOUGH)
    conclusion.left_out("leads.seated-unplaced", count=counts["seated.unplaced"])
    conclusion.left_out("leads.seated-pools", count=counts["seated.pools"])
    conclusion.left_out("leads.seated-tournament", count=counts["seated.tournament"])
    conclusion.left_out("leads.nameless", count=counts["seated.nameless"])
    return conclusion


def _candidate(one: PlayerId, other: PlayerId, trials: list[Trial], p_value: float) -> Candidate:
    shared = list(accumulate(float(each.shared) for each in trials))
    by_lot = list(accumulate(each.chance for each in trials))
    what = say(
        "leads.seated",
        player=one.name,
        other=other.name,
        count=len(trials),
        shared=round(shared[-1]),
        expected=figure(by_lot[-1]),
    )
    plot = line_plot(
        say("leads.seated-plot", player=one.name, other=other.name),
        (say("leads.sittings"), say("leads.shared-so-far")),
        Series(say("leads.observed"), shared),
        Series(say("leads.by-lot"), by_lot, "expected"),
    )
    hands = telling(np.array([each.hand for each in trials if each.shared]))
    ratio = shared[-1] / by_lot[-1]
    return Candidate(what, one, p_value, ratio, "seated", len(trials), hands, plot, other)
