"""The search for the rules that explain the most hands.

It starts from the preset that fits best. Then it makes any change that lowers the hands' total
cost: estimates from all the hands at first, and then what each hand that is still wrong suggests.
Last it tries two changes at once. Every change is judged by the scorer that an audit uses, so a few
wrong payments only stay misfits.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from cardspeak.projections.inference import money
from cardspeak.projections.inference.alternatives import Alternatives
from cardspeak.projections.inference.fit import FamilyInference, Fit
from cardspeak.projections.inference.options import Change, changed, names_of, value_of
from cardspeak.projections.inference.proposals import trials
from cardspeak.projections.thirteen.score import Score

_SAMPLE = 40  # The hands that each preset is first tried on.
_BATCH = 10  # The misfits that are asked for suggestions at a time.
_MOST_MISFITS = 80  # The search ends once so many in a row have suggested nothing that helps.
_MOST_ESTIMATES = 5
_SETBACK = 15.0  # A change is dropped once it has added this cost, or about four hands' worth.
_LEAST_GAIN = 0.002  # A change that takes a smaller share off the cost is fitting noise.
_MOST_SCORINGS = 150  # For each hand. It ends a search among results that follow no rules.
_NOISE = 1e-6


class Search:
    def __init__(self, game: FamilyInference, hands: Sequence[Any], starts: Sequence[Any]) -> None:
        self.game = game
        self.start, self.fits = _best_start(game, hands, starts)
        self.rules = self.start
        self._refused: set[Change] = set()
        self._scorings = 0

    def run(self) -> None:
        estimates, asked, is_stale = 0, set[int](), True
        while misfits := [n for n, fit in enumerate(self.fits) if fit.cost]:
            if self._scorings > _MOST_SCORINGS * max(len(self.fits), 100):
                break
            if is_stale and estimates < _MOST_ESTIMATES:
                estimates, is_stale = estimates + 1, False
                if self._estimate():
                    asked.clear()
                    continue
            batch = [n for n in misfits if n not in asked][:_BATCH]
            if not batch or len(asked) >= _MOST_MISFITS:
                if estimates < _MOST_ESTIMATES and self._estimate():
                    estimates += 1
                elif not self._follow_pairs([self.fits[n] for n in misfits[: 2 * _BATCH]]):
                    break
                asked = set()
            elif self._follow([self.fits[n] for n in batch]):
                asked, is_stale = set(), len(misfits) > len(self.fits) // 2
            else:
                asked.update(batch)
        self._prune()

    def _estimate(self) -> bool:
        before = self.rules
        self._try(money.unit(self.fits), 5 * _SETBACK)
        for estimate in self.game.estimates:
            self._try(estimate(self.fits, self.rules), 5 * _SETBACK)
        if any(fit.cost and fit.claim.net for fit in self.fits):
            self._try(money.rake(self.fits), 5 * _SETBACK)
        return self.rules is not before

    def _follow(self, misfits: list[Fit]) -> bool:
        """Tries these hands' suggestions, the most helpful first. True if any was taken."""
        gains: dict[Change, float] = defaultdict(float)
        for fit in misfits:
            for change, then in trials(fit, self.rules):
                if then.cost < fit.cost:
                    gains[change] += fit.cost - then.cost
        taken: set[str] = set()
        for change in sorted(gains, key=gains.__getitem__, reverse=True):
            option = change[-1][0]
            if option in taken or change in self._refused:
                continue
            if self._try(change):
                taken.add(option)
            else:
                self._refused.add(change)
        return bool(taken)

    def _follow_pairs(self, misfits: list[Fit]) -> bool:
        """Tries two changes at once. A pair can be found for almost any one wrong payment."""
        alternatives = Alternatives(self.fits, self.rules)
        hands = Counter(both for fit in misfits for both in dict.fromkeys(alternatives.pairs(fit)))
        return any(self._try(both) for both, count in hands.most_common() if count > 1)

    def _prune(self) -> None:
        """Takes back each change from the start without which as many hands would fit."""
        for option in reversed([*names_of(type(self.rules))]):
            change = ((option, value_of(self.start, option)),)
            self._make(change, lambda fit: fit.cost > 0, least_gain=0, setback=_SETBACK)

    def _try(self, change: Change, setback: float = _SETBACK) -> bool:
        least_gain = _LEAST_GAIN * sum(fit.cost for fit in self.fits) + _NOISE
        return self._make(change, lambda fit: fit.cost, least_gain, setback)

    def _make(
        self, change: Change, cost: Callable[[Fit], float], least_gain: float, setback: float
    ) -> bool:
        """Makes the change if it takes that much off the total cost."""
        options = [
            name for name, value in dict(change).items() if value_of(self.rules, name) != value
        ]
        if not options or not self.game.is_valid(rules := changed(self.rules, change)):
            return False
        touched = {n: fit for n, fit in enumerate(self.fits) if not fit.in_play.isdisjoint(options)}
        gain, left = 0.0, sum(map(cost, touched.values()))
        for n, fit in touched.items():
            if gain + left < least_gain or gain < -setback:
                return False
            touched[n] = fit.under(rules, options)
            gain, left = gain + cost(fit) - cost(touched[n]), left - cost(fit)
            self._scorings += 1
        if gain < least_gain:
            return False
        self.rules = rules
        self._refused.clear()
        self.fits = [touched.get(n, fit) for n, fit in enumerate(self.fits)]
        return True


def _best_start(
    game: FamilyInference, hands: Sequence[Any], starts: Sequence[Any]
) -> tuple[Any, list[Fit]]:
    """The start that costs least, or the first of several, with every hand's fit under it."""

    def fit(hand: Any, rules: Any) -> Fit:
        return Fit(game, hand, rules, game.rescore(hand, rules, Score(), []))

    sample = hands[:: max(1, len(hands) // _SAMPLE)]
    if any(hand.claimed.net for hand in hands):
        unit = money.unit([fit(hand, starts[0]) for hand in hands])
        starts = [changed(rules, unit) for rules in starts]
    costs = {rules: sum(fit(hand, rules).cost for hand in sample) for rules in starts}
    least = min(costs.values())
    # Presets that differ only in rare hands can be told apart only on all of them.
    near = [rules for rules in costs if costs[rules] <= least + _SETBACK]
    tried = ((rules, [fit(hand, rules) for hand in hands]) for rules in near)
    return min(tried, key=lambda each: round(sum(one.cost for one in each[1]), 6))
