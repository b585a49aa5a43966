"""`chip-dumping` in 十三支: hands thrown away by a foul or a poor setting, for one opponent.

A beginner throws hands whoever is there. So a player's rate with an opponent is compared with
their rate without, and their rate when that opponent holds strong cards with their rate when not.
"""

from collections.abc import Iterator
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import Conclusion, PlayerId, Series
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.leads import exchange
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, groups, rows_of
from cardspeak.projections.leads.dump_patterns import HONEST_ODDS_RATIO
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.p_values import binomial_p_value, fisher_p_value
from cardspeak.projections.leads.sample import FOULED, NONE, UNSET, Sample
from cardspeak.projections.leads.significance import (
    MOST_SUSPECTS,
    Candidate,
    bar_plot,
    correct,
    could_be_lead,
    figure,
    lead,
    level_of,
    note_share_that_shows,
    telling,
)

ENOUGH, FEWEST_THROWN = 10, 5
POOR = 0.7  # A poor setting can expect this many rows fewer than such cards usually get.
HONEST_FOULS = 0.1  # The bound for a player who has no other opponent to be compared on.
TESTS = 5  # For each pair.

_SETTINGS = Dataset[PlayerId, Piece]("settings", most=1_000_000)


class Settings(NamedTuple):
    """A row for each opponent that a player's setting was scored against."""

    player: Column
    hand: Column  # By `HandRef.index`.
    opponent: Column  # An id.
    fouled: Column
    thrown: Column  # Fouled, or set poorly.
    strong: Column  # The opponent's cards are in the best third.
    points: Column  # The player's result in the hand.


class Thrown(NamedTuple):
    p_value: float
    giver: PlayerId
    taker: int | None  # None if several opponents were there in just the same hands.
    how: str  # "fouled" or "thrown".
    compared: str  # "absent", "weak" or "bound".
    table: tuple[int, int, int, int]  # Hands thrown and played, and the same for the comparison.
    lost: float
    hands: list[int]


def gather(sample: Sample, out: Output) -> None:
    seats, hands = sample.seats, sample.hands
    scored = np.flatnonzero((seats.setting != UNSET) & sample.people)
    if not len(scored):
        return
    out.counts["thrown.hands"] += sample.hands_among(scored)
    which, other = sample.opponents_of(scored)
    seat, banker = scored[which], hands.banker[seats.hand[other]]
    meet = (banker == NONE) | (sample.places[seat] == banker) | (sample.places[other] == banker)
    seat, other = (each[meet & sample.people[other]] for each in (seat, other))
    (poor, strong), fouled = _judge_cards(sample), seats.setting == FOULED
    who = seats.player[seat], sample.indexes_of(seat), sample.player_ids[seats.player[other]]
    rows = Settings(*who, fouled[seat], (fouled | poor)[seat], strong[other], seats.net[seat])
    exchange.send(out, _SETTINGS, sample.players, rows)


def _judge_cards(sample: Sample) -> Column:
    """By seat: whether the setting is poor, and whether the cards are strong. What such cards
    usually get is a least-squares fit to everybody's settings."""
    seats = sample.seats
    poor, strong = judged = np.zeros((2, len(seats.hand)), bool)
    for kind, rows in groups(np.where(seats.known, sample.hands.deal[seats.hand], NONE)):
        if kind == NONE or sample.deals[kind].variant is not None:
            continue
        points, kinds = sample.deals[kind].classify(seats.cards[rows])
        strong[rows] = points > np.quantile(points, 2 / 3)
        is_set = seats.setting[rows] >= 0
        features = np.column_stack([np.ones(len(rows)), points, *(held for _, held in kinds)])
        features, worth = features[is_set], seats.setting[rows[is_set]]
        poor[rows[is_set]] = worth < features @ np.linalg.lstsq(features, worth)[0] - POOR
    return judged


def conclude(run: Run, samples: Samples, conclusion: Conclusion, families: int) -> None:
    """Adds 十三支's leads and coverage to the conclusion."""
    counts, parts = run.counts, run.map(_SETTINGS, partial(_test_players, families))
    found = nsmallest(MOST_SUSPECTS, (each for some in parts for each in some), lambda e: e.p_value)
    pairs = counts["thrown.pairs"]
    found = [each for each in found if could_be_lead(each.p_value, TESTS * pairs, families)]
    names = samples.names_of({each.taker for each in found if each.taker is not None})
    for each in found:
        candidate = _candidate(each, None if each.taker is None else names[each.taker])
        chance = correct(each.p_value, TESTS * pairs, families)
        conclusion.leads.append(lead(run, conclusion.rule, candidate, chance))
    if pairs:
        conclusion.did("leads.thrown-checked", hands=counts["thrown.hands"], pairs=pairs)
        conclusion.left_out("leads.thrown-always", count=counts["thrown.always-together"])
        typical = counts["thrown.tested"] / pairs
        note_share_that_shows(
            conclusion,
            "thrown",
            _share_that_shows(round(typical), level_of(TESTS * pairs, families)),
            typical,
        )
    elif counts["thrown.hands"]:
        conclusion.could_not("leads.thrown-none", least=ENOUGH)


def _share_that_shows(hands: int, level: float) -> float:
    """For a player who fouls once in fifty of as many hands without the taker."""
    for share in np.arange(1, 21) / 20:
        table = round(share * hands), hands, round(hands / 50), hands
        if fisher_p_value([table], HONEST_ODDS_RATIO) <= level:
            return float(share)
    return np.inf


def _test_players(
    families: int, players: list[Group[PlayerId, Piece]], out: Output
) -> list[Thrown]:
    settings, found = Settings(*exchange.receive(players)), []
    for player, rows in groups(settings.player):
        own = rows_of(settings, rows)
        together = np.unique(own.opponent, return_counts=True)[1]
        together, played = together[together >= ENOUGH], len(np.unique(own.hand))
        out.counts["thrown.pairs"] += len(together)
        out.counts["thrown.tested"] += int(together.sum())
        out.counts["thrown.always-together"] += int((played - together < ENOUGH).sum())
        # Each taker explains their hands, and the rest are tested again for another.
        while tests := sorted(_tests(players[player].key, own), key=lambda each: each.p_value):
            best = tests[0]
            if not could_be_lead(best.p_value, TESTS, families):
                break
            is_tied = any(
                each.taker != best.taker and each.p_value == best.p_value for each in tests
            )
            found.append(best._replace(taker=None) if is_tied else best)
            rest = ~np.isin(own.hand, own.hand[own.opponent == best.taker])
            own = rows_of(own, rest)
    return found


def _tests(giver: PlayerId, own: Settings) -> Iterator[Thrown]:
    once = np.unique(own.hand, return_index=True)[1]
    met = dict(groups(own.opponent))
    constant = [taker for taker, rows in met.items() if len(once) - len(rows) < ENOUGH]
    for how, bad in (("fouled", own.fouled), ("thrown", own.thrown)):
        in_all = int(bad[once].sum())
        for taker, rows in met.items():
            if len(rows) < ENOUGH or (count := int(bad[rows].sum())) < FEWEST_THROWN:
                continue
            strong = rows[own.strong[rows]]
            comparisons = [
                ("absent", rows, in_all - count, len(once) - len(rows)),
                ("weak", strong, count - int(bad[strong].sum()), len(rows) - len(strong)),
            ]
            if how == "fouled" and constant == [taker]:
                comparisons.append(("bound", rows, 0, 0))
            for compared, chosen, others, other_hands in comparisons:
                given = chosen[bad[chosen]]
                table = len(given), len(chosen), others, other_hands
                if compared == "bound":
                    p_value = binomial_p_value(len(given), len(chosen), HONEST_FOULS)
                elif len(given) * other_hands > 2 * others * len(chosen):
                    p_value = fisher_p_value([table], HONEST_ODDS_RATIO)
                else:
                    continue
                hands = telling(own.hand[given[np.argsort(own.points[given], kind="stable")]])
                lost = -float(own.points[given].sum())
                yield Thrown(p_value, giver, taker, how, compared, table, lost, hands)


def _candidate(found: Thrown, taker: PlayerId | None) -> Candidate:
    count, hands, others, other_hands = found.table
    other = taker.name if taker else say("leads.same-opponents")
    how, is_bound = say(f"leads.{found.how}"), found.compared == "bound"
    when = say(
        "leads.when-strong" if found.compared == "weak" else "leads.when-against", other=other
    )
    usual = 100 * (HONEST_FOULS if is_bound else others / other_hands)
    what = say(
        "leads.thrown-lead",
        player=found.giver.name,
        how=how,
        count=count,
        hands=hands,
        when=when,
        lost=figure(found.lost, 0),
        compared=say(
            f"leads.thrown-{found.compared}",
            count=others,
            hands=other_hands,
            share=figure(usual, 0),
        ),
    )
    plot = bar_plot(
        say("leads.thrown-plot", player=found.giver.name, how=how),
        (say("leads.which-hands"), say("leads.percent-of-hands")),
        [when],
        Series(say("leads.observed"), [100 * count / hands]),
        Series(say("leads.honest-most" if is_bound else "leads.other-hands"), [usual], "expected"),
    )
    return Candidate(
        what, found.giver, found.p_value, found.lost, "thrown", hands, found.hands, plot, taker
    )
