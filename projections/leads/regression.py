"""Logistic regression, and the odds that it works in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cardspeak.projections.leads.columns import Column, Numbers

SWEEPS = 4  # The passes that `fit_logistic` makes over all its terms.


def logit(chances: Column) -> Column:
    return np.asarray(np.log(chances / (1 - chances)))


def expit(odds: Column) -> Column:
    """The inverse of `logit`. The clipping keeps a float32 from overflowing."""
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -80, 80))))


def with_odds(chance: Numbers, times: Numbers) -> Column:
    """The probability whose odds are `times` those of `chance`."""
    return np.asarray(chance * times / (1 - chance + chance * times))


class Term(NamedTuple):
    groups: Column  # From `numbered`. Each group has a coefficient of its own.
    slope: Column | None = None  # A covariate that multiplies the group's coefficient.


def log_odds(chances: Column) -> Column:
    return np.asarray(logit(np.clip(chances, 0.01, 0.99)), np.float32)


def fit_logistic(outcomes: Column, terms: Sequence[Term], start: Column, ridge: float) -> Column:
    """Fitted probabilities of a ridge logistic regression, by Newton steps on one term at a time.

    `start` is an offset in log odds. The ridge penalty keeps a small group's coefficient near 0.
    """
    score, outcomes = start.astype(np.float32), outcomes.astype(np.float32)
    effects = [np.zeros(term.groups.max(initial=0) + 1) for term in terms]
    for _ in range(SWEEPS):
        for (groups, slope), effect in zip(terms, effects, strict=True):
            chances = expit(score)
            error, weight = outcomes - chances, chances * (1 - chances)
            if slope is not None:
                error, weight = error * slope, weight * slope**2
            gradient = np.bincount(groups, error, len(effect)) - ridge * effect
            step = np.clip(gradient / (np.bincount(groups, weight, len(effect)) + ridge), -1.5, 1.5)
            effect += step
            moved = step.astype(np.float32)[groups]
            score += moved if slope is None else moved * slope
    return expit(score)
