"""`hole-card-knowledge`: choices that follow hidden cards beyond what the table reveals.

It is a doubly robust test of conditional independence. The choice and the hidden cards are each
regressed on what is visible. An honest player's two residuals are uncorrelated if either model
holds.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import say
from cardspeak.domain.poker.variants import PREFLOP, RIVER
from cardspeak.projections.across.checks import Conclusion, PlayerId
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.leads import exchange, ranges
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, groups
from cardspeak.projections.leads.contrast import Contrast, rates
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.p_values import saddlepoint_p_value
from cardspeak.projections.leads.ranges import Decisions
from cardspeak.projections.leads.regression import with_odds
from cardspeak.projections.leads.sample import Sample
from cardspeak.projections.leads.significance import (
    Candidate,
    add_leads,
    could_be_lead,
    note_share_that_shows,
    strongest,
    telling,
)

RULE = "hole-card-knowledge"
ENOUGH = 30  # The fewest decisions for one test.
FEW = 500
LARGE_POT = 20  # In big blinds.
# A player may read the table better than the model, so the null allows this odds ratio either way.
READING_ODDS, UNREAD_ODDS = 1.25, 1.08
# A weaker correlation is never a lead, except where the hidden cards' probabilities are exact.
LEAST_CORRELATION = 0.15
LEAST_CHANCE = 0.02  # The model's probabilities are clipped to this distance from 0 and 1.
# From planted cheats: one who always looks shows in this many decisions, and one who looks in
# a smaller share of hands than this stays below LEAST_CORRELATION.
DECISIONS_TO_SHOW, LEAST_SHARE = 500, 0.3
# Each hypothesis pairs a choice with a fact about the hidden cards.
_HYPOTHESES = (("bold", "ahead"), ("stay", "ahead"), ("raise", "ahead"), ("raise", "weak"))

_DECISIONS = Dataset[PlayerId, Piece]("decisions", most=500_000)


class ChoiceTest(NamedTuple):
    player: int
    stage: str
    choice: str
    hidden: str
    rows: Column
    p_value: float


def gather(sample: Sample, out: Output) -> None:
    """Fits the models to this block's hands, and sends each player their decisions."""
    seats = sample.seats
    open_hands = np.bincount(seats.hand, ~sample.trusted) == 0
    hand = seats.hand[sample.moves.seat]
    rows = np.flatnonzero(open_hands[hand])
    out.counts["knowledge.hidden"] += len(np.unique(hand[~open_hands[hand]]))
    if len(rows) >= ENOUGH:
        made = ranges.decisions(sample, rows)
        exchange.send(out, _DECISIONS, sample.players, made)
        out.counts["knowledge.hands"] += len(np.unique(hand[rows]))
        out.counts["knowledge.decisions"] += len(made.player)


def _test_players(players: list[Group[PlayerId, Piece]], out: Output) -> list[Candidate]:
    made = Decisions(*exchange.receive(players))
    tests, best = 0, []
    for player, rows in groups(made.player):
        is_new = not players[player].continued
        out.counts["knowledge.few"] += is_new and len(rows) < FEW
        if own := list(_tests(made, player, rows)):
            out.counts["knowledge.players"] += is_new
            out.counts["knowledge.tested"] += len(rows)
            tests += len(own)
            best.append(min(reversed(own), key=lambda test: test.p_value))
    out.counts["knowledge.tests"] += tests
    return [
        _candidate(made, players[test.player].key, test)
        for test in best
        if could_be_lead(test.p_value, tests, 1)
    ]


def conclude(run: Run, _: Samples) -> Conclusion:
    conclusion, counts = Conclusion(RULE), run.counts
    found = strongest(run.map(_DECISIONS, _test_players))
    add_leads(run, conclusion, found, counts["knowledge.tests"])
    if players := counts["knowledge.players"]:
        made, hands = counts["knowledge.decisions"], counts["knowledge.hands"]
        conclusion.did("leads.knowledge-checked", count=made, hands=hands, players=players)
        few = counts["knowledge.few"]
        conclusion.left_out("leads.knowledge-few", count=few, few=FEW, least=ENOUGH)
        typical = counts["knowledge.tested"] / players
        share = max(LEAST_SHARE, (DECISIONS_TO_SHOW / typical) ** 0.5)
        note_share_that_shows(conclusion, "knowledge", share, typical)
    else:
        conclusion.could_not("leads.knowledge-none", least=ENOUGH)
    conclusion.left_out("leads.knowledge-hidden", count=counts["knowledge.hidden"])
    return conclusion


def _choice(made: Decisions, rows: Column, choice: str) -> tuple[Column, Column]:
    """Whether the choice was made, and its fitted chance. "bold" is to bet, call or raise."""
    staying = made.facing[rows] & (choice != "raise")
    return (
        np.where(staying, made.stayed[rows], made.raised[rows]),
        np.where(staying, made.stayed_chance[rows], made.raised_chance[rows]),
    )


def _hidden(made: Decisions, rows: Column, hidden: str) -> tuple[Column, Column]:
    if hidden == "ahead":
        return made.ahead[rows], made.ahead_chance[rows]
    if hidden == "wins":
        return made.wins[rows], made.wins_chance[rows]
    return made.weak[rows], made.weak_chance[rows]


def _tests(made: Decisions, player: int, all_rows: Column) -> Iterator[ChoiceTest]:
    if len(all_rows) < ENOUGH:
        return
    street, facing = made.street[all_rows], made.facing[all_rows]
    for stage, chosen in (
        ("anywhere", street >= PREFLOP),
        ("unread", made.unread[all_rows]),
        ("preflop", street == PREFLOP),
        ("postflop", street > PREFLOP),
        ("river", street == RIVER),
        ("large-pots", made.pot[all_rows] >= LARGE_POT),
    ):
        for choice, hidden in _HYPOTHESES:
            rows = all_rows[chosen & facing if choice == "stay" else chosen]
            if len(rows) >= ENOUGH:
                p_value = _p_value(made, rows, choice, hidden)
                yield ChoiceTest(player, stage, choice, hidden, rows, p_value)
    rows = all_rows[street < RIVER]
    p_value = _p_value(made, rows, "bold", "wins")
    yield ChoiceTest(player, "before-the-river", "bold", "wins", rows, p_value)


def _p_value(made: Decisions, rows: Column, choice: str, hidden: str) -> float:
    chose, predicted = _choice(made, rows, choice)
    happened, chances = _hidden(made, rows, hidden)
    residual = chose - predicted
    hidden_residual, exact = happened - chances, hidden == "wins" or made.unread[rows].all()
    least = 0 if exact else LEAST_CORRELATION * np.linalg.norm(residual)
    if residual @ hidden_residual <= least * np.linalg.norm(hidden_residual):
        return 1.0
    if hidden != "wins":  # The probability of `wins` is exact, and needs no allowance.
        allowance = np.where(made.unread[rows], UNREAD_ODDS, READING_ODDS) ** np.sign(residual)
        chances = with_odds(np.clip(chances, LEAST_CHANCE, 1 - LEAST_CHANCE), allowance)
    p_value = saddlepoint_p_value(happened, chances, residual)
    if p_value < 0.01:
        # Choices in one hand are correlated, so weaken the p-value by the design effect.
        scores = residual * (happened - chances)
        scores -= scores.mean()
        hand = np.unique(made.hand[rows], return_inverse=True)[1]
        by_hand = np.bincount(hand, scores)
        p_value **= min(1, scores @ scores / max(by_hand @ by_hand, 1e-9))
    return p_value


def _candidate(made: Decisions, player: PlayerId, test: ChoiceTest) -> Candidate:
    chose, predicted = _choice(made, test.rows, test.choice)
    happened, chances = _hidden(made, test.rows, test.hidden)
    # For "wins", expect the rates that the real and the resampled boards give alike.
    expected = rates(chose, chances) if test.hidden == "wins" else rates(predicted, happened)
    contrast = Contrast(rates(chose, happened), expected)
    scores = (chose - predicted) * (happened - chances) * np.log1p(made.pot[test.rows])
    sides = [say(f"leads.{test.hidden}"), say(f"leads.not-{test.hidden}")]
    what = say(
        "leads.knowledge",
        player=player.name,
        count=len(test.rows),
        stage=say(f"leads.{test.stage}"),
        choice=say(f"leads.{test.choice}"),
        when=sides[0],
        otherwise=sides[1],
        **contrast.percentages,
    )
    title = say("leads.knowledge-plot", player=player.name, choice=say(f"leads.{test.choice}"))
    plot, count = contrast.plot(title, sides), len(test.rows)
    hands = telling(made.hand[test.rows[np.argsort(-scores, kind="stable")]])
    return Candidate(what, player, test.p_value, contrast.effect, "points", count, hands, plot)
