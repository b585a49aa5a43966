"""The changes of rule that a hand which does not fit suggests."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache, partial
from itertools import takewhile
from typing import Any

from cardspeak.projections.inference.fit import FamilyInference, Fit
from cardspeak.projections.inference.money import RAKE_STEPS
from cardspeak.projections.inference.options import Change, value_of, words_of

_CAPS = ("cap", "scoop_cap")
_MOST_POINTS = 1_000
_LEFT_TO_ESTIMATES = ("horse",)  # It has too many values to try on every hand.

Tried = Callable[[int], Fit]  # A hand under each value of one number.


def trials(fit: Fit, rules: Any) -> Iterator[tuple[Change, Fit]]:
    """Each change that might put this hand right, and the hand after it. The option comes last."""
    game = fit.game
    is_cut = any(getattr(rules, cap, 0) for cap in _CAPS) or rules.wallet != "none"
    for option in sorted(fit.in_play.difference(_LEFT_TO_ESTIMATES)):
        for others in game.companions(option, rules):
            tried = cache(partial(_tried, fit, rules, others, option))
            values = _listed_values(game, option, rules)
            if not values and type(now := value_of(rules, option)) is int:
                values = _solved(fit, option, now, tried, is_cut=is_cut)
            yield from (((*others, (option, value)), tried(value)) for value in values)


def other_values(
    game: FamilyInference, option: str, rules: Any, fitting: Sequence[Fit]
) -> list[Any]:
    """All of an option's other values, or for a number the nearest."""
    return _listed_values(game, option, rules) or _nearby_values(option, rules, fitting)


def _tried(fit: Fit, rules: Any, others: Change, option: str, value: Any) -> Fit:
    return fit.after(rules, (*others, (option, value)))


def _listed_values(game: FamilyInference, option: str, rules: Any) -> list[Any]:
    """The values of an option that has few enough to list, but for its present one."""
    values = words_of(rules.__class__).get(option) or game.values(option, rules)
    if option == "rake_step":
        values = RAKE_STEPS
    return [value for value in values if value != value_of(rules, option)]


def _nearby_values(option: str, rules: Any, fitting: Sequence[Fit]) -> list[Any]:
    """The values beside a number. For a cap that is off, the lowest that no hand would reach."""
    now = value_of(rules, option)
    if option in _CAPS and not now:
        return [max([1, *(_before_cap(fit, option) for fit in fitting)])]
    if option == "rake_cap" and not now:
        paid = [money for fit in fitting if (money := fit.score.money)]
        most = max([each.value.amount(max(each.rake)) for each in paid], default=0)
        return [most] if most else []
    if option.startswith("royalties.") and not now:
        return [2]  # An entry of 1 that replaces the row's point is the same as none.
    step: Any = Decimal("0.5") if option.startswith(("rake_", "jackpot.")) else 1
    return [value for value in (now - step, now + step) if value >= 0]


def _solved(fit: Fit, option: str, now: int, tried: Tried, *, is_cut: bool) -> list[int]:
    """The values of a number that would put one of the hand's figures right."""
    least, most = (1, 100) if option.endswith("_times") else (0, _MOST_POINTS)
    at = now or (max(1, _before_cap(fit, option) - 2) if option in _CAPS else 1)
    values = _on_the_line(tried, at)
    if option.startswith("naturals."):  # It may count only when it is worth more than another.
        values |= _on_the_line(tried, _MOST_POINTS)
    if is_cut and option not in _CAPS:
        values |= _bisected(tried, range(at, 0, -1)) | _bisected(tried, range(at, most + 1))
    if now:
        values.add(0)  # This takes the rule away, which may not be on the line.
    return sorted(value for value in values if least <= value <= most)


def _on_the_line(tried: Tried, at: int) -> set[int]:
    """A total that nothing cuts is linear in each number, so two values of it give the line."""
    gaps = zip(tried(at).gaps, tried(at + 1).gaps, strict=False)
    return {at + round(gap / (gap - then)) for gap, then in gaps if gap != then}


def _bisected(tried: Tried, values: range) -> set[int]:
    """For each wrong figure, the first of these values at which it is reached or passed.

    A total that a cap or a wallet cuts is flat over many values, so it gives no line to follow.
    """

    def is_reached(figure: int, value: int) -> bool:
        return tried(value).gaps[figure] * tried(values[0]).gaps[figure] <= 0

    gaps = tried(values[0]).gaps if values else []
    return {
        values[bisect_left(values, True, key=partial(is_reached, figure))]
        for figure, gap in enumerate(gaps)
        if gap and is_reached(figure, values[-1])
    }


def _before_cap(fit: Fit, cap: str) -> int:
    """The largest total in the hand that this cap would have to cut."""
    totals = [
        sum(pair.layers[layer] for layer in takewhile(cap.__ne__, pair.layers))
        for pair in fit.score.pairs
        if cap == "cap" or pair.scooper is not None
    ]
    return max(map(abs, totals), default=0)
