"""Decides when a p-value makes a lead, and builds the lead.

The correction is a weighted Bonferroni: each of the nine checks has a ninth of the level, and
splits it evenly among its families of tests, as each family does among its tests. That holds
however the tests depend on each other, and a check with many tests costs the others nothing.
"""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from heapq import nsmallest
from itertools import chain
from math import ceil, sqrt
from statistics import NormalDist
from typing import NamedTuple

from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.projections.across.checks import (
    Conclusion,
    FairnessTest,
    Lead,
    PlayerId,
    Plot,
    Series,
)
from cardspeak.projections.across.datasets import Run
from cardspeak.projections.leads.columns import Column
from cardspeak.projections.leads.p_values import SMALLEST, normal_tail

LEVEL = 0.005  # The family-wise error rate: the chance of any false lead in an investigation.
CHECKS = 9
HANDS_NAMED = 10
MOST_SUSPECTS = 1_000  # For each check. Past this many, only the strongest are followed up.
PLOT_POINTS = 60


class PValue(NamedTuple):
    corrected: float
    uncorrected: float

    @property
    def is_lead(self) -> bool:
        return self.corrected <= LEVEL


def correct(p_value: float, tests: int, families: int) -> PValue:
    p_value = max(float(p_value), SMALLEST)
    return PValue(min(1.0, p_value * max(tests, 1) * families * CHECKS), p_value)


class Candidate(NamedTuple):
    """A lead, if its p-value survives the correction for the tests that all workers made."""

    what: Phrase
    who: PlayerId | str  # A site, if it is about no one player.
    p_value: float
    effect: float
    unit: str
    sample: int
    hands: list[int]  # By `HandRef.index`, the most telling first.
    plot: Plot
    other: PlayerId | None = None


def could_be_lead(p_value: float, tests_here: int, families: int) -> bool:
    """Whether a result survives the correction for one worker's tests, as any lead must."""
    return correct(p_value, tests_here, families).is_lead


def telling(hands: Column) -> list[int]:
    """The first few distinct hands, to name in a lead."""
    return list(dict.fromkeys(hands[: 10 * HANDS_NAMED].tolist()))[:HANDS_NAMED]


def lead(run: Run, rule: str, found: Candidate, chance: PValue) -> Lead:
    site, name = found.who if isinstance(found.who, PlayerId) else (found.who, None)
    named = [run.record(index).ref for index in found.hands]
    numbers: list[Value] = [ref.number for ref in named[:3]]
    p, honest = f"{chance.corrected:.1e}", say(f"leads.honest-{rule}")
    return Lead(
        rule,
        say("leads.lead", what=found.what, p=p, hands=numbers, honest=honest),
        site,
        name,
        round(float(found.effect), 3),
        say(f"leads.unit-{found.unit}"),
        int(found.sample),
        chance.uncorrected,
        chance.corrected,
        named,
        found.other.name if found.other else None,
        found.plot,
    )


def strongest(parts: Iterable[Iterable[Candidate]]) -> list[Candidate]:
    """The strongest of the workers' candidates. Once it returns, they have counted every test."""
    return nsmallest(MOST_SUSPECTS, chain.from_iterable(parts), lambda each: each.p_value)


def add_leads(run: Run, conclusion: Conclusion, found: Iterable[Candidate], tests: int) -> None:
    """For a check with one family of tests. It names each player, or pair, once."""
    named = set()
    for each in found:
        chance = correct(each.p_value, tests, 1)
        if chance.is_lead and (each.who, each.other) not in named:
            named.add((each.who, each.other))
            conclusion.leads.append(lead(run, conclusion.rule, each, chance))
    note_if_capped(conclusion, len(named))


def note_if_capped(conclusion: Conclusion, suspects: int) -> None:
    if suspects >= MOST_SUSPECTS:
        conclusion.could_not("leads.too-many", most=MOST_SUSPECTS)


def level_of(tests: int, families: int) -> float:
    """The largest p-value that makes a lead."""
    return LEVEL / (max(tests, 1) * families * CHECKS)


def deviations_to_show(tests: int, families: int) -> float:
    """The size of an effect, in standard deviations, that makes a lead nine times in ten."""
    return NormalDist().inv_cdf(0.9) - NormalDist().inv_cdf(level_of(tests, families))


def note_share_that_shows(conclusion: Conclusion, cheat: str, share: float, sample: float) -> None:
    """Says how often a cheat with this typical sample would have had to cheat, to be named."""
    how = say(f"leads.cheat-{cheat}", sample=round(sample))
    if share <= 1:
        conclusion.detects.append(say("leads.would-show", how=how, percent=ceil(100 * share)))
    else:
        conclusion.detects.append(say("leads.would-not-show", how=how))


def fairness(
    says: Phrase, sample: float, seen: float, expected: float, variance: float
) -> FairnessTest:
    """A count against a fair game's, with its two-sided p-value by the normal curve."""
    z = float(seen - expected) / sqrt(max(variance, 1e-9))
    p_value = 2 * normal_tail(abs(z))
    return FairnessTest(
        says, int(sample), round(seen), round(float(expected), 1), round(z, 2), p_value
    )


def figure(value: float, places: int = 1) -> Decimal:
    return Decimal(f"{value:.{places}f}") + 0  # Adding turns -0 into 0.


def percent(share: float) -> Decimal:
    return figure(100 * share, 0)


def line_plot(title: Phrase, axes: tuple[Phrase, Phrase], *series: Series) -> Plot:
    """A line plot, thinned evenly to at most PLOT_POINTS points, always keeping the last."""
    count = len(series[0].values)
    points = range(count - 1, -1, -ceil(count / PLOT_POINTS))[::-1]
    thinned = [Series(s.name, _rounded(s.values[at] for at in points), s.role) for s in series]
    return Plot(title, "line", *axes, [str(at + 1) for at in points], thinned)


def bar_plot(
    title: Phrase, axes: tuple[Phrase, Phrase], labels: Sequence[Phrase], *series: Series
) -> Plot:
    rounded = [Series(each.name, _rounded(each.values), each.role) for each in series]
    return Plot(title, "bars", *axes, labels, rounded)


def _rounded(values: Iterable[float]) -> list[float]:
    return [round(float(value), 2) for value in values]
