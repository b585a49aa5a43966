"""`soft-play`: a pair who bet and raise less against each other than against others.

Only decisions with two players left count. A model gives the chance of a bet in each, which is then
moved to fit the player's own decisions against everybody else.
"""

from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import Conclusion, PlayerId, Series
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.leads import exchange
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import (
    Column,
    groups,
    ids_of,
    numbered,
    rows_of,
    stacked,
    total_by,
)
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.p_values import saddlepoint_p_value
from cardspeak.projections.leads.regression import Term, fit_logistic, log_odds, with_odds
from cardspeak.projections.leads.sample import NONE, Act, Sample
from cardspeak.projections.leads.significance import (
    Candidate,
    add_leads,
    could_be_lead,
    deviations_to_show,
    figure,
    line_plot,
    note_share_that_shows,
    strongest,
    telling,
)

RULE = "soft-play"
ENOUGH = 3  # The fewest bets that each of a pair must be expected to make.
HONEST_ODDS = 1.25  # Honest players may be this much less ready to bet at some opponent.
MOST_KEPT = 0.75  # A pair who make more than this share of their expected bets are never a lead.
MOST_DOUBT = 2  # See `PairChoices.doubt`.

_CHOICES = Dataset[PlayerId, Piece]("heads-up-choices", most=1_000_000)


class Choices(NamedTuple):
    """Decisions against one opponent, in which the player could bet or raise."""

    player: Column
    opponent: Column  # An id.
    hand: Column  # By `HandRef.index`.
    postflop: Column
    bet: Column
    chance: Column


class PairChoices(NamedTuple):
    """One player's choices against one opponent."""

    player: PlayerId
    choices: Choices
    doubt: float  # The variance of their usual rate, as a multiple of that of these choices.


_PAIRS = Dataset[tuple[int, int], PairChoices]("heads-up-pairs", most=500_000)


def gather(sample: Sample, out: Output) -> None:
    moves, seats = sample.moves, sample.seats
    rows = np.flatnonzero((moves.rivals == 1) & moves.may_raise & (moves.foe != NONE))
    named = sample.people[moves.seat[rows]] & sample.people[moves.foe[rows]]
    out.counts["soft.nameless"] += sample.hands_among(moves.seat[rows[~named]])
    if len(rows := rows[named]):
        seat, opponent = moves.seat[rows], sample.player_ids[seats.player[moves.foe[rows]]]
        out.counts["soft.hands"] += sample.hands_among(seat)
        out.counts["soft.hidden"] += sample.hands_among(seat[~sample.trusted[seat]])
        made = moves.street[rows] > 0, moves.act[rows] == Act.RAISE, _chances(sample, rows)
        choices = Choices(seats.player[seat], opponent, sample.indexes_of(seat), *made)
        exchange.send(out, _CHOICES, sample.players, choices)


def _chances(sample: Sample, rows: Column) -> Column:
    """The chance of a bet or raise at each of these moves."""
    every, seats, hands = sample.moves, sample.seats, sample.hands
    moves = rows_of(every, rows)
    hand, me, them = seats.hand[moves.seat], seats.player[moves.seat], seats.player[moves.foe]
    raises = np.where(every.act == Act.RAISE, np.arange(len(every.act)), NONE)
    last = np.append(NONE, np.maximum.accumulate(raises))[rows]
    raiser = np.where(last == NONE, NONE, every.seat[last])
    initiative = (raiser == moves.seat) + 2 * (raiser == moves.foe)
    is_fresh = (initiative > 0) & (every.street[last] >= moves.street - 1)
    # Cards that are only sometimes shown would tell how the hand went on.
    known = sample.trusted[moves.seat]
    own = np.where(known, sample.strengths[1][moves.seat, moves.street], NONE)
    strength = log_odds(own) * known
    stage = numbered(moves.street > 0, moves.raises > 0)
    game = numbered(hands.deal[hand], hands.fixed_limit[hand])
    spot = numbered(game, moves.street, np.minimum(moves.raises, 2), moves.due > 0)
    position = numbered(moves.seat > moves.foe, hands.size[hand] == 2)
    price = np.digitize(moves.due / (moves.pot + moves.due + 0.01), (0.2, 0.28, 0.36))
    terms = [
        Term(numbered(spot, position, initiative, is_fresh)),
        Term(numbered(spot, np.digitize(own, (0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.88, 0.94, 0.98)))),
        Term(numbered(spot, price, np.digitize(moves.pot, (4, 8, 16, 32, 64)))),
        Term(numbered(stage, me)),
        Term(numbered(stage, me), strength),
        Term(numbered(stage, them)),
    ]
    return fit_logistic(moves.act == Act.RAISE, terms, np.zeros(len(rows)), ridge=2)


def _compare_with_others(players: list[Group[PlayerId, Piece]], out: Output) -> None:
    """Sends each pair their choices, with chances that fit the player's other opponents."""
    made = Choices(*exchange.receive(players))
    pair = numbered(made.player, np.unique(made.opponent, return_inverse=True)[1])
    own, here = numbered(made.player, made.postflop), numbered(pair, made.postflop)
    surprise, variance = made.bet - made.chance, made.chance * (1 - made.chance)
    elsewhere = 1 + total_by(own, variance) - total_by(here, variance)
    shift = (total_by(own, surprise) - total_by(here, surprise)) / elsewhere
    made = made._replace(chance=with_odds(made.chance, np.exp(np.clip(shift, -1.5, 1.5))))
    doubts, ids = total_by(here, variance) / elsewhere, ids_of(each.key for each in players)
    often = np.flatnonzero(total_by(pair, made.chance) >= ENOUGH)
    for rows in (often[some] for _, some in groups(pair[often])):
        player, opponent = made.player[rows[0]], int(made.opponent[rows[0]])
        doubt = float(np.average(doubts[rows], weights=variance[rows] + 1e-9))
        if doubt > MOST_DOUBT:
            out.counts["soft.no-others"] += 1
            continue
        key = min(int(ids[player]), opponent), max(int(ids[player]), opponent)
        own_choices = rows_of(made, rows)
        out.add(_PAIRS, key, PairChoices(players[player].key, own_choices, doubt), weight=len(rows))


def _test_pairs(pairs: list[Group[tuple[int, int], PairChoices]], out: Output) -> list[Candidate]:
    found = []
    for _, sides, _ in pairs:
        if len(names := sorted({side.player for side in sides})) < 2:
            continue
        made = stacked([side.choices for side in sides])
        first = np.concatenate([np.full(len(s.choices.bet), s.player == names[0]) for s in sides])
        out.counts["soft.pairs"] += 1
        out.counts["soft.decisions"] += len(first)
        out.counts["soft.expected"] += round(made.chance.sum())
        dispersion = 1 + float(np.mean([side.doubt for side in sides]))
        p_value, postflop = min(
            (_p_value(made, chosen, first) ** (1 / dispersion), postflop)
            for postflop, chosen in ((False, np.ones(len(first), bool)), (True, made.postflop))
        )
        if could_be_lead(p_value, 2, 1):
            found.append(_candidate(names, made, postflop, p_value))
    return found


def _p_value(made: Choices, chosen: Column, first: Column) -> float:
    bet, chance = made.bet[chosen], made.chance[chosen]
    both_soft = all((bet - chance)[side].sum() < 0 for side in (first[chosen], ~first[chosen]))
    if not both_soft or bet.sum() > MOST_KEPT * chance.sum():
        return 1.0
    return saddlepoint_p_value(~bet, 1 - with_odds(chance, 1 / HONEST_ODDS))


def conclude(run: Run, _: Samples) -> Conclusion:
    conclusion, counts = Conclusion(RULE), run.counts
    run.each(_CHOICES, _compare_with_others)
    found = strongest(run.map(_PAIRS, _test_pairs))
    add_leads(run, conclusion, found, 2 * counts["soft.pairs"])
    if pairs := counts["soft.pairs"]:
        conclusion.did("leads.soft-checked", hands=counts["soft.hands"], pairs=pairs)
        # A count of bets varies by about 0.85 times its square root.
        spread = 0.85 / (counts["soft.expected"] / pairs) ** 0.5
        share = max(1 - MOST_KEPT, 0.15 + deviations_to_show(2 * pairs, 1) * spread)
        note_share_that_shows(conclusion, "soft", share, counts["soft.decisions"] / pairs)
        conclusion.left_out("leads.soft-hidden", count=counts["soft.hidden"])
    else:
        conclusion.could_not("leads.soft-none")
    conclusion.left_out("leads.soft-no-others", count=counts["soft.no-others"])
    conclusion.left_out("leads.nameless", count=counts["soft.nameless"])
    return conclusion


def _candidate(names: list[PlayerId], made: Choices, postflop: bool, p_value: float) -> Candidate:
    rows = np.flatnonzero(made.postflop | (not postflop))
    rows = rows[np.argsort(made.hand[rows], kind="stable")]
    bet, chance, (one, other) = made.bet[rows], made.chance[rows], names
    what = say(
        "leads.soft",
        player=one.name,
        other=other.name,
        count=len(rows),
        stage=say("leads.postflop" if postflop else "leads.anywhere"),
        seen=int(bet.sum()),
        expected=figure(chance.sum(), 0),
    )
    plot = line_plot(
        say("leads.soft-plot", player=one.name, other=other.name),
        (say("leads.decisions"), say("leads.bets-so-far")),
        Series(say("leads.observed"), np.cumsum(bet).tolist()),
        Series(say("leads.against-others"), np.cumsum(chance).tolist(), "expected"),
    )
    hands, which = np.unique(made.hand[rows], return_inverse=True)
    named = telling(hands[np.argsort(np.bincount(which, bet - chance), kind="stable")])
    ratio = bet.sum() / chance.sum()
    return Candidate(what, one, p_value, ratio, "soft", len(rows), named, plot, other)
