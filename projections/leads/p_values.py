"""One-sided p-values. The tests compare them with SciPy's, which is too large to depend on."""

from collections.abc import Iterable
from math import erfc, exp, lgamma, log, log1p, pi, sinh, sqrt

import numpy as np

from cardspeak.projections.leads.columns import Column
from cardspeak.projections.leads.regression import expit, logit

SMALLEST = 1e-300  # No p-value is reported as less.
MOST_TILT = 200.0


def normal_tail(deviations: float) -> float:
    return erfc(deviations / sqrt(2)) / 2


def binomial_p_value(count: float, trials: float, chance: float) -> float:
    """P(X ≥ count) for a binomial X, by the incomplete beta function. Counts need not be whole."""
    if count <= 1e-6 or chance >= 1:
        return 1.0
    if chance <= 0:
        return 0.0
    a, b = count, max(trials - count, 0) + 1
    front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(chance) + b * log1p(-chance))
    if chance < (a + 1) / (a + b + 2):
        return front / (a * _beta_fraction(a, b, chance))
    return 1 - front / (b * _beta_fraction(b, a, 1 - chance))  # This side converges faster.


def binomial_p_values(counts: Column, trials: Column, chances: Column) -> Column:
    return np.asarray(np.vectorize(binomial_p_value, [float])(counts, trials, chances))


def _beta_fraction(a: float, b: float, x: float) -> float:
    """The incomplete beta function's continued fraction, by Lentz's method."""
    value, before, c, d, m = 1.0, 0.0, 1.0, 0.0, 0
    while abs(value - before) > 1e-12 * abs(value):
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        before, m = value, m + 1
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        for term in (odd, even):
            c, d = 1 + term / c, 1 / (1 + term * d)
            value *= c * d
    return value


def chi_square_below(statistic: float, freedom: float, noncentrality: float) -> float:
    """P(X ≤ statistic) for a noncentral chi-square X.

    It is the incomplete gamma function's series, with each term weighted by a Poisson's lower
    tail. The terms are all positive and are made from logarithms, so far tails are accurate.
    """
    x, shape, mean = max(statistic / 2, SMALLEST), freedom / 2, max(noncentrality / 2, SMALLEST)
    steps = np.arange(1, x + 40 * sqrt(x) + 300)  # Later terms are below SMALLEST.
    first = shape * log(x) - x - lgamma(shape + 1)
    gamma = np.append(first, np.log(x / (shape + steps))).cumsum()
    poisson = np.append(-mean, np.log(mean / steps)).cumsum()
    return min(1.0, float(np.exp(gamma + np.logaddexp.accumulate(poisson)).sum()))


def poisson_p_value(count: float, mean: float) -> float:
    """P(X ≥ count) for a Poisson X. The count need not be whole."""
    return chi_square_below(2 * mean, 2 * count, 0)


def saddlepoint_p_value(happened: Column, chances: Column, weights: Column | None = None) -> float:
    """The upper tail of a weighted sum of independent Bernoulli trials, by Lugannani and Rice.

    The approximation suits small, skewed samples. Up to two deviations above the mean it returns 1.
    """
    counting = weights is None
    weights = np.ones(len(chances)) if weights is None else weights.astype(float)
    chances = np.clip(chances.astype(float), 1e-9, 1 - 1e-9)
    seen = float(weights @ happened) - (0.5 if counting else 0)
    if seen - weights @ chances <= 2 * sqrt(weights**2 @ (chances * (1 - chances))):
        return 1.0
    odds = logit(chances)
    tilt = _saddlepoint(odds, weights, seen)
    tilted = odds + tilt * weights
    rate = tilt * seen - float((np.logaddexp(0, tilted) - np.logaddexp(0, odds)).sum())
    spread = sqrt(weights**2 @ (expit(tilted) * expit(-tilted)))
    w, u = sqrt(2 * rate), spread * (2 * sinh(tilt / 2) if counting else tilt)
    bound = exp(-rate)
    tail = normal_tail(w) + bound * (1 / max(u, 1e-9) - 1 / w) / sqrt(2 * pi)
    # Chernoff's bound takes over at the very edge, where the formula breaks down.
    return tail if 0 < tail < bound else bound


def _saddlepoint(odds: Column, weights: Column, seen: float) -> float:
    """The tilt of the log odds at which `seen` is the mean. Newton's method, kept in a bracket."""
    low, high, tilt, squares = 0.0, MOST_TILT, 0.0, weights**2
    while high - low > 1e-10:
        chances = expit(odds + tilt * weights)
        excess, slope = float(weights @ chances) - seen, float(squares @ (chances * (1 - chances)))
        low, high = (low, tilt) if excess > 0 else (tilt, high)
        newton = tilt - excess / max(slope, 1e-300)
        if abs(newton - tilt) < 1e-10 and slope > 1e-12:
            break
        tilt = newton if low < newton < high else (low + high) / 2
    return tilt


def fisher_p_value(tables: Iterable[tuple[int, int, int, int]], odds_ratio: float) -> float:
    """Fisher's exact test, stratified. The null is that the odds ratio is at most `odds_ratio`.

    Each table is one stratum: the successes and trials of one group, then those of the other.
    """
    seen, chances = 0, np.ones(1)
    for count, trials, other_count, other_trials in tables:
        total = count + other_count
        least = max(0, total - other_trials)
        counts = np.arange(least, min(trials, total))
        # Each count's probability, as a multiple of that of the count before it.
        steps = odds_ratio * (trials - counts) * (total - counts)
        steps = steps / ((counts + 1) * (other_trials - total + counts + 1))
        logs = np.append(0, np.log(steps)).cumsum()
        weights = np.exp(logs - logs.max())
        seen, chances = seen + count - least, np.convolve(chances, weights / weights.sum())
    return min(1.0, float(chances[seen:].sum()))
