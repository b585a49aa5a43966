"""Which other rules the hands that fit leave open, and which pairs of changes would fit a hand."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from cardspeak.projections.inference.fit import Fit, hands_against
from cardspeak.projections.inference.options import Change, changed
from cardspeak.projections.inference.proposals import other_values, trials

LEAST_SUPPORT = 5  # The fitting hands that must contradict a change for it to be ruled out.


class Alternatives:
    def __init__(self, fits: Sequence[Fit], rules: Any) -> None:
        self._fitting, self._rules = [fit for fit in fits if not fit.cost], rules
        self._values: dict[str, list[Any]] = {}
        self._against: dict[Change, list[Fit]] = {}
        self._offsets: dict[Change, list[Change]] = {}

    def open_options(self, fit: Fit) -> set[str]:
        """The options that could change this hand's result in a way that is not ruled out."""
        tried = chain(trials(fit, self._rules), self._nearby(fit))
        changes = [change for change, then in tried if then.outcome != fit.outcome]
        if options := {change[-1][0] for change in changes if self._is_open(change)}:
            return options
        return {option for both in filter(self._is_open, self.pairs(fit)) for option, _ in both}

    def pairs(self, fit: Fit) -> Iterator[Change]:
        """Two changes that put this hand right together, where neither would be taken alone.

        Either the second makes up for the first in other hands, as with two royalties that are
        nearly always paid together, or it has no effect until the first is made.
        """
        for first, then in trials(fit, self._rules):
            if not then.cost:
                offsets = self._with_offsets(first)
                yield from (both for both in offsets if not fit.after(self._rules, both).cost)
            elif _may_enable(first, fit, then) and self._is_open(first):
                yield from self._with_cures(first, then)

    def _nearby(self, fit: Fit) -> Iterator[tuple[Change, Fit]]:
        """The hand under each option's nearest other values, whether or not they help."""
        for option in fit.in_play:
            if option not in self._values:
                self._values[option] = other_values(fit.game, option, self._rules, self._fitting)
            changes = [((option, value),) for value in self._values[option]]
            yield from ((change, fit.after(self._rules, change)) for change in changes)

    def _is_open(self, change: Change) -> bool:
        return len(self._broken_by(change)) < LEAST_SUPPORT

    def _broken_by(self, change: Change) -> list[Fit]:
        if change not in self._against:
            self._against[change] = hands_against(self._fitting, self._rules, change, LEAST_SUPPORT)
        return self._against[change]

    def _with_offsets(self, first: Change) -> list[Change]:
        if first not in self._offsets:
            broken = [fit.after(self._rules, first) for fit in self._broken_by(first)[:1]]
            self._offsets[first] = [both for fit in broken for both in self._with_cures(first, fit)]
        return self._offsets[first]

    def _with_cures(self, first: Change, fit: Fit) -> Iterator[Change]:
        """The change, with each second one that puts right a hand that is scored after it."""
        for second, then in trials(fit, changed(self._rules, first)):
            if not then.cost and dict(first).keys().isdisjoint(dict(second)):
                yield first + second


def _may_enable(change: Change, before: Fit, after: Fit) -> bool:
    """Whether the change could give another option an effect on the hand."""
    return isinstance(change[-1][1], str | bool) or not after.in_play <= before.in_play
