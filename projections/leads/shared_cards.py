"""`shared-cards`: a player's decisions follow one partner's hidden cards.

Only a player's first decision counts, and only against opponents who have yet to act. Their cards
are then a fresh draw, of which no skill can tell anything. Every pair is screened by sums that add
up over blocks, and the few suspects' decisions are then gathered for an exact test.
"""

from collections.abc import Iterator
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import say
from cardspeak.domain.poker.variants import PREFLOP
from cardspeak.projections.across.checks import Conclusion, Lead, PlayerId
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.leads import exchange
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, groups, numbered, rows_of, stacked
from cardspeak.projections.leads.contrast import Contrast, rates
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.p_values import normal_tail, saddlepoint_p_value
from cardspeak.projections.leads.regression import Term, fit_logistic, log_odds
from cardspeak.projections.leads.sample import NEVER, Act, Sample
from cardspeak.projections.leads.significance import (
    MOST_SUSPECTS,
    Candidate,
    PValue,
    correct,
    could_be_lead,
    deviations_to_show,
    lead,
    note_if_capped,
    note_share_that_shows,
    telling,
)

RULE = "shared-cards"
ENOUGH = 60  # The fewest decisions of a pair for a test.
STRONG = 0.8  # A strong holding beats this share of all.
# Each pairs a choice with a fact about the partner's cards.
HYPOTHESES = (("folded", "better"), ("folded", "strong"), ("raised", "strong"))
FAMILIES = 2  # The families of tests: both of a pair together, and each of them alone.
_WAYS = ([0, 1], [0], [1])
# From planted cheats: the deviations that a worse hand's folding adds, per root of the decisions.
DEVIATIONS_PER_ROOT = 0.2

_SUMS = Dataset[int, Piece]("pairs-sums", most=1_000_000)


class Meetings(NamedTuple):
    """A row for each first decision and opponent yet to act. The last four are by hypothesis."""

    player: Column  # An id, as is the next.
    partner: Column
    hand: Column  # By `HandRef.index`.
    chose: Column
    predicted: Column
    held: Column
    chance: Column

    def scores(self) -> Column:
        """By row: the product of the two surprises, and its variance, each by hypothesis."""
        surprise = self.chose - self.predicted
        variance = surprise**2 * self.chance * (1 - self.chance)
        return np.stack([surprise * (self.held - self.chance), variance], 1)


class Side(NamedTuple):
    """From one block: a suspect's decisions before their partner, and scores before the others."""

    player: PlayerId
    meetings: Meetings
    elsewhere: Column


class SharingCase(NamedTuple):
    found: Candidate
    alone: bool  # It rests on one player's decisions.
    hands: Column  # Those in which the choice and the partner's cards were both a surprise.


_SIDES = Dataset[int, Side]("suspects-decisions", most=1_000_000)


def _first_decisions(sample: Sample) -> tuple[Column, Column, Column]:
    """The moves that are tested, and a row for each opponent yet to act: its move, and its seat."""
    moves, seats = sample.moves, sample.seats
    # Picking hands for their action would tie a player's choice to the others' cards.
    fit = sample.trusted & sample.people & ~sample.quality.picked
    # Heads-up there is nobody to cheat together, and one whose cards are followed is the victim.
    fit &= sample.hands.size[seats.hand] > 2
    early = np.flatnonzero(moves.street == PREFLOP)
    acted, at = np.unique(moves.seat[early], return_index=True)
    first = np.full(len(seats.hand), NEVER)
    first[acted] = early[at]
    rows = first[acted[fit[acted]]]
    which, other = sample.opponents_of(moves.seat[rows])
    waiting = fit[other] & (np.minimum(first, seats.folded)[other] > rows[which])
    return rows, which[waiting], other[waiting]


def _meetings(sample: Sample, rows: Column, which: Column, other: Column) -> Meetings:
    moves, seats, (points, shares) = sample.moves, sample.seats, sample.starting_strengths
    seat = moves.seat[rows]
    own, me, deal = shares[seat], seats.player[seat], sample.hands.deal[seats.hand[seat]]
    facing = numbered(deal, np.minimum(moves.raises[rows], 2), moves.due[rows] > 0)
    holding = numbered(deal, np.round(40 * own))
    terms = [
        Term(facing),
        Term(facing, log_odds(own)),
        Term(numbered(facing, np.minimum(sample.places[seat], 2), moves.rivals[rows])),
        Term(numbered(facing, np.digitize(moves.due[rows], (1.01, 2, 4, 10, 30)))),
        Term(numbered(facing, holding)),
        Term(numbered(deal, points[seat], moves.raises[rows] > 0)),
        Term(numbered(facing, me)),
    ]
    made = {"folded": moves.act[rows] == Act.FOLD, "raised": moves.act[rows] == Act.RAISE}
    predicted = {how: fit_logistic(made[how], terms, np.zeros(len(rows)), ridge=1) for how in made}
    held = {"better": shares[other] > own[which], "strong": shares[other] > STRONG}
    # The player's own cards are out of the deck, which moves these chances a little.
    fair = {"better": 1 - own[which], "strong": np.full(len(which), 1 - STRONG)}
    removal = [Term(holding[which])]
    chances = {
        fact: fit_logistic(held[fact], removal, log_odds(fair[fact]), ridge=20) for fact in held
    }
    return Meetings(
        sample.player_ids[me[which]],
        sample.player_ids[seats.player[other]],
        sample.indexes_of(other),
        np.stack([made[how] for how, _ in HYPOTHESES], 1)[which],
        np.stack([predicted[how] for how, _ in HYPOTHESES], 1)[which],
        np.stack([held[fact] for _, fact in HYPOTHESES], 1),
        np.stack([chances[fact] for _, fact in HYPOTHESES], 1),
    )


def gather(sample: Sample, out: Output) -> None:
    rows, which, other = _first_decisions(sample)
    tested = sample.hands_among(other)
    out.counts["shared.hands"] += tested
    out.counts["shared.hidden"] += sample.hands_among(sample.moves.seat) - tested
    if tested:
        met = _meetings(sample, rows, which, other)
        pairs, pair = np.unique(met.player + met.partner, return_inverse=True)
        side = 2 * pair + (met.player > met.partner)
        scores = met.scores().reshape(len(side), -1)
        sums = _sums(side, scores, 2 * len(pairs)).reshape(len(pairs), -1).astype(np.float32)
        exchange.send_by_id(out, _SUMS, pairs, np.bincount(pair).astype(np.int32), sums)


def _sums(group: Column, rows: Column, groups: int) -> Column:
    return np.stack([np.bincount(group, column, groups) for column in rows.T], 1)


def _screen(buckets: list[Group[int, Piece]], out: Output) -> list[tuple[float, int]]:
    """Counts the pairs, and returns each suspect pair after a p-value that errs low."""
    _, ids, counts, rows = exchange.receive(buckets)
    pairs, pair = np.unique(ids, return_inverse=True)
    decisions = np.bincount(pair, counts)
    tested = decisions >= ENOUGH
    out.counts["shared.pairs"] += int(tested.sum())
    out.counts["shared.decisions"] += int(decisions[tested].sum())
    sums = _sums(pair, rows, len(pairs))[tested].reshape(-1, 2, 2, len(HYPOTHESES))
    by_way = np.stack([sums[:, way].sum(1) for way in _WAYS], 1)
    z = (by_way[:, :, 0] / np.sqrt(by_way[:, :, 1] + 1e-9)).max((1, 2), initial=0)
    suspects = zip(map(normal_tail, (z + 0.2).tolist()), pairs[tested].tolist(), strict=True)
    return [each for each in suspects if could_be_lead(each[0], len(z) * len(HYPOTHESES), FAMILIES)]


def conclude(run: Run, samples: Samples) -> Conclusion:
    conclusion, counts = Conclusion(RULE), run.counts
    screened = nsmallest(MOST_SUSPECTS, (each for some in run.map(_SUMS, _screen) for each in some))
    if suspects := [pair for p_value, pair in screened if _corrected(run, p_value, False).is_lead]:
        samples.each(partial(_collect, suspects))
        conclusion.leads += _leads(run)
    note_if_capped(conclusion, len(suspects))
    if pairs := counts["shared.pairs"]:
        conclusion.did("leads.shared-checked", hands=counts["shared.hands"], pairs=pairs)
        typical = counts["shared.decisions"] / pairs
        needed = deviations_to_show(pairs * len(HYPOTHESES), FAMILIES)
        share = needed / (DEVIATIONS_PER_ROOT * typical**0.5)
        note_share_that_shows(conclusion, "shared", share, typical)
        conclusion.could_not("leads.shared-preflop")
    else:
        conclusion.could_not("leads.shared-none", least=ENOUGH)
    conclusion.left_out("leads.shared-hidden", count=counts["shared.hidden"])
    return conclusion


def _corrected(run: Run, p_value: float, alone: bool) -> PValue:
    return correct(p_value, run.counts["shared.pairs"] * len(HYPOTHESES) * (1 + alone), FAMILIES)


def _collect(suspects: list[int], sample: Sample, out: Output) -> None:
    rows, which, other = _first_decisions(sample)
    ids, seat = sample.player_ids[sample.seats.player], sample.moves.seat[rows[which]]
    pair, player = ids[seat] + ids[other], sample.seats.player[seat]
    if not len(chosen := np.flatnonzero(np.isin(pair, suspects))):
        return
    met = _meetings(sample, rows, which, other)
    in_all = _sums(player, met.scores().reshape(len(seat), -1), len(sample.players))
    for number, own in groups(player[chosen]):
        for key, some in groups(pair[chosen[own]]):
            here = rows_of(met, chosen[own[some]])
            elsewhere = in_all[number].reshape(2, -1) - here.scores().sum(0)
            out.add(_SIDES, key, Side(sample.players[number], here, elsewhere), weight=len(some))


def _examine(pairs: list[Group[int, Side]], _: Output) -> list[SharingCase]:
    cases = []
    for _pair, sides, _continued in pairs:
        if len(names := sorted({side.player for side in sides})) < 2:
            continue
        own = [stacked([s.meetings for s in sides if s.player == name]) for name in names]
        elsewhere = [np.sum([s.elsewhere for s in sides if s.player == name], 0) for name in names]
        tests = []
        for way in _WAYS:
            met = stacked([own[side] for side in way])
            if any(_follows_everyone(own[side], elsewhere[side]) for side in way):
                continue
            for at, surprise in enumerate((met.chose - met.predicted).T):
                p_value = saddlepoint_p_value(met.held[:, at], met.chance[:, at], surprise)
                tests.append((p_value * (3 - len(way)), p_value, at, way))
        if tests and could_be_lead(min(tests)[0], 1, FAMILIES):
            _rank, p_value, at, way = min(tests)
            order = names[::-1] if way == [1] else names
            cases.append(_case(order, stacked([own[s] for s in way]), at, p_value, len(way) == 1))
    return cases


def _follows_everyone(met: Meetings, elsewhere: Column) -> bool:
    """Whether the player follows other opponents' cards nearly as closely, by their strongest
    sign. That is `hole-card-knowledge`, and this opponent is then a victim."""
    score, variance = met.scores().sum(0) + 1e-9
    at = np.argmax(score / np.sqrt(variance))
    others, their_variance = elsewhere[0, at], max(elsewhere[1, at], 1e-9)
    is_clear = others > 2.5 * their_variance**0.5
    return bool(is_clear and others / their_variance > 0.35 * score[at] / variance[at])


def _leads(run: Run) -> Iterator[Lead]:
    """Yields leads, strongest first. A pair's play moves the others', who are not to be named."""
    cases = [case for some in run.map(_SIDES, _examine) for case in some]
    named: list[SharingCase] = []
    for case in sorted(cases, key=lambda case: case.found.p_value):
        pair, p_value = {case.found.who, case.found.other}, case.found.p_value
        is_explained = any(
            pair == {each.found.who, each.found.other}
            or (p_value > each.found.p_value**0.5 and np.isin(case.hands, each.hands).mean() > 0.3)
            for each in named
            if pair & {each.found.who, each.found.other}
        )
        if (chance := _corrected(run, p_value, case.alone)).is_lead and not is_explained:
            named.append(case)
            yield lead(run, RULE, case.found, chance)


def _case(
    names: list[PlayerId], met: Meetings, at: int, p_value: float, alone: bool
) -> SharingCase:
    (one, other), (how, fact) = names, HYPOTHESES[at]
    chose, predicted, held = met.chose[:, at], met.predicted[:, at], met.held[:, at]
    contrast = Contrast(rates(chose, held), rates(predicted, held))
    sides = [say(f"leads.{fact}-partner"), say("leads.otherwise")]
    choice = say(f"leads.{how}-first")
    what = say(
        "leads.shared",
        who=say("leads.follows" if alone else "leads.follow", player=one.name, other=other.name),
        count=len(held),
        choice=choice,
        when=sides[0],
        **contrast.percentages,
    )
    plot = contrast.plot(say("leads.shared-plot", choice=choice), sides)
    surprise = (chose - predicted) * held
    hands = telling(met.hand[np.argsort(-surprise, kind="stable")])
    found = Candidate(what, one, p_value, contrast.effect, "points", len(held), hands, plot, other)
    return SharingCase(found, alone, met.hand[surprise >= min(0.3, surprise.max())])
