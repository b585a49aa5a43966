"""Tells a wrong payment from a hand that the inferred rules may only be too poor to explain.

The search can miss a rule, and the hands may not show one. So a misfit counts as wrongly paid only
if the other hands bear out every rule that could change its result.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from cardspeak.projections.inference.alternatives import Alternatives
from cardspeak.projections.inference.fit import Fit
from cardspeak.projections.leads.p_values import fisher_p_value

HANDS_PER_MISFIT = 20  # With fewer, a rule that was not found is as likely as so many mistakes.
_CHANCE = 0.001  # It is small because some fifty options are tested.


class Reason(StrEnum):
    NOT_SCORED = "not-scored"  # The record lacks something.
    POOR_FIT = "poor-fit"  # Too many hands are misfits.
    RARE_RULE = "rare-rule"  # Too few other hands show these options.
    SHARED_RULE = "shared-rule"  # Misfits have these options in play more often than by chance.


@dataclass(frozen=True, slots=True)
class Undecided:
    """Why a hand that does not fit cannot be called wrongly paid."""

    reason: Reason
    options: Sequence[str] = ()


def undecided(fits: Sequence[Fit], rules: Any) -> Iterator[tuple[int, Undecided]]:
    """Each such hand, by index."""
    fitting = [fit for fit in fits if not fit.cost]
    misfits = [fit for fit in fits if fit.cost and fit.score.points is not None]
    is_poor = len(misfits) * HANDS_PER_MISFIT > len(fitting) + len(misfits)
    shared = set() if is_poor else _shared_by(misfits, fitting)
    alternatives = Alternatives(fits, rules)
    for n, fit in enumerate(fits):
        if not fit.cost:
            continue
        if fit.score.points is None:
            yield n, Undecided(Reason.NOT_SCORED)
        elif is_poor:
            yield n, Undecided(Reason.POOR_FIT)
        elif options := alternatives.open_options(fit):
            yield n, Undecided(Reason.RARE_RULE, sorted(options))
        elif options := shared & fit.in_play:
            yield n, Undecided(Reason.SHARED_RULE, sorted(options))


def _shared_by(misfits: Sequence[Fit], fitting: Sequence[Fit]) -> set[str]:
    """The options in play in more of the misfits than chance allows, by Fisher's exact test."""
    wrong = Counter(option for fit in misfits for option in fit.in_play)
    right = Counter(option for fit in fitting for option in fit.in_play)

    def chance(option: str) -> float:
        table = wrong[option], len(misfits), right[option], len(fitting)
        return fisher_p_value([table], odds_ratio=1)

    return {option for option in wrong if chance(option) < _CHANCE}
