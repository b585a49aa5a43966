"""Estimates closed 十三支's royalties, multipliers, caps and horse all at once.

In most hands several of these act together, so no one of them can be found by itself. This fits
them as real numbers to the claimed totals, by Gauss-Newton with weights that discount outliers, and
rounds. Who won each row comes from the scorer. The result is only a proposal for the search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

from cardspeak.domain.cards import NAMES, UNKNOWN
from cardspeak.domain.thirteen.house import ROYALTIES, ThirteenRules
from cardspeak.projections.inference.fit import Fit
from cardspeak.projections.inference.options import Change, value_of
from cardspeak.projections.thirteen.pairs import ENTRIES, Pair, aces_of

Array = NDArray[np.float64]

_ENTRIES = len(ROYALTIES)
_TIMES = ("scoop_times", "home_run_times", "horse_times")
_CAPS = ("scoop_cap", "cap")
_NUMBERS = (
    *(f"royalties.{entry}" for entry in ROYALTIES),
    "majority",
    "scoop_add",
    "home_run_add",
    "ace_points",
    *_TIMES,
    *_CAPS,
)
_AT = {name: column for column, name in enumerate(_NUMBERS)}
_NO_CAP = 1e4
_MOST_HANDS = 400
_MOST_PIVOTS = 500
_LEAST_HANDS = 20  # With fewer, so many numbers could fit anything.


@dataclass(frozen=True, slots=True)
class _Model:
    """The options that are not numbers, and the numbers in the order of `_NUMBERS`."""

    numbers: Array
    always: bool  # `royalty_when`. A royalty that needs a win is fitted as if `add`.
    replaces: bool
    scoop_ties: bool
    home_run_players: int
    horse: int | None
    loss: float = np.inf

    def with_number(self, name: str, value: float) -> "_Model":
        numbers = self.numbers.copy()
        numbers[_AT[name]] = value
        return replace(self, numbers=numbers)


class _Pairs:
    """The pairs of many hands as arrays, each as its first player sees it."""

    def __init__(self, fits: Sequence[Fit], rules: ThirteenRules) -> None:
        pairs = [(n, fit, pair) for n, fit in enumerate(fits) for pair in fit.score.pairs]
        self.results = np.array([pair.results for _, _, pair in pairs])
        settled = ("surrender", "natural", "foul", "rows")
        self.base = np.array([sum(p.layers[each] for each in settled) for _, _, p in pairs], float)
        self.won, self.held = np.zeros((2, len(pairs), len(_NUMBERS)))
        self.cards = np.zeros((len(pairs), len(NAMES)))
        self.own_horses = np.zeros(len(pairs))
        self.aces, self.seats, self.rivals = np.zeros((3, len(pairs)))
        # A player's number among those of all the hands.
        self.players = np.array([(8 * n + p.first, 8 * n + p.second) for n, _, p in pairs])
        for row, (_, fit, pair) in enumerate(pairs):
            self._fill(row, fit, pair, rules)
        claimed = {8 * n + seat: to for n, fit in enumerate(fits) for seat, to in _claimed(fit)}
        self.claimed = np.array([*claimed.values()])
        # Each claim's pairs, and the side that its player has in each. The padding has no side.
        own: dict[int, list[tuple[int, int]]] = {player: [] for player in claimed}
        for row, players in enumerate(self.players.tolist()):
            for player, side in zip(players, (1, -1), strict=True):
                own.get(player, []).append((row, side))
        width = max([1, *map(len, own.values())])
        padded = np.array([each + [(0, 0)] * (width - len(each)) for each in own.values()], int)
        self._rows, self._sides = padded.reshape(-1, width, 2).transpose(2, 0, 1)

    def by_claim(self, by_pair: Array) -> Array:
        """Adds up a figure of each pair, or a row of figures, for each player with a claim."""
        return np.asarray(np.einsum("ij,ij...->i...", 1.0 * self._sides, by_pair[self._rows]))

    def _fill(self, row: int, fit: Fit, pair: Pair, rules: ThirteenRules) -> None:
        standings, players = fit.score.standings, fit.hand.players
        for seat, side in ((pair.first, 1), (pair.second, -1)):
            for n, made in enumerate(standings[seat].rows or () if pair.compared else ()):
                column = _AT[f"royalties.{ENTRIES[n][made.category]}"]
                self.won[row, column] += side * (pair.results[n] == side)
                self.held[row, column] += side * (pair.results[n] == side or not pair.forfeit)
        first, second = players[pair.first], players[pair.second]
        cards = first.cards + second.cards
        if (own := fit.hand.opening.horse) is None:
            self.cards[row] = np.bincount(cards, minlength=len(NAMES))
        self.own_horses[row] = sum(map(cards.count, own or ()))
        self.aces[row], self.seats[row] = aces_of(first) - aces_of(second), len(players)
        naturals = sum(each.natural is not None for each in standings)
        self.rivals[row] = len(players) - 1 - naturals * (rules.natural_home_run == "ignored")

    def totals(self, model: _Model) -> tuple[Array, Array]:
        """Each pair's total, and its slope in each number. The layers are the scorer's."""
        numbers, rows = model.numbers, self.results.sum(1)
        slopes = (self.held if model.always else self.won).copy()
        wins, losses = (self.results > 0).sum(1), (self.results < 0).sum(1)
        slopes[:, _AT["majority"]] = (wins >= 2) * 1 - (losses >= 2)
        totals = self.base + slopes @ numbers
        if model.always and model.replaces:
            totals -= self.won @ np.minimum(numbers, 1)
            slopes -= self.won * (numbers < 0.5)

        scoop = np.sign(rows) * (np.abs(rows) >= 3 - model.scoop_ties)
        scooper = np.where(scoop > 0, *self.players.T)
        scoops = np.bincount(scooper, np.abs(scoop))[scooper]
        home_run = scoop * ((scoops == self.rivals) & (self.seats >= model.home_run_players))
        stages = (("scoop", scoop, "scoop_cap", scoop != 0), ("home_run", home_run, "cap", True))
        for layer, side, cap, is_capped in stages:
            totals = _multiplied(totals, slopes, np.abs(side), numbers, _AT[f"{layer}_times"])
            totals += side * numbers[_AT[f"{layer}_add"]]
            slopes[:, _AT[f"{layer}_add"]] += side
            over = is_capped & (np.abs(totals) > numbers[_AT[cap]])
            slopes[over] = 0
            slopes[over, _AT[cap]] = np.sign(totals[over])
            totals[over] = np.sign(totals[over]) * numbers[_AT[cap]]

        horses = self.own_horses + (0 if model.horse is None else self.cards[:, model.horse])
        totals = _multiplied(totals, slopes, horses, numbers, _AT["horse_times"])
        slopes[:, _AT["ace_points"]] = self.aces
        return totals + self.aces * numbers[_AT["ace_points"]], slopes

    def fitted(self, model: _Model, fixed: Sequence[str] = ()) -> _Model:
        least = np.array([name in _TIMES or name in _CAPS for name in _NUMBERS], float)
        # Damping holds a number that no hand bears on. Royalties also lean towards 0, since adding
        # the same to all that a row can hold may change nothing.
        damping = np.array([1e9 if name in fixed else 0.02 for name in _NUMBERS])
        leaning = 0.05 * (np.arange(len(_NUMBERS)) < _ENTRIES)
        best = replace(model, loss=np.inf)
        for power in (1, 1, 1, 1, 1, 1.5, 1.5, 2, 2, 2):
            totals, slopes = self.totals(model)
            gaps, slopes = self.claimed - self.by_claim(totals), self.by_claim(slopes)
            if (loss := float(np.log1p(np.abs(gaps)).sum())) < best.loss:
                best = replace(model, loss=loss)
            weighted = slopes.T / (np.abs(gaps) + 0.3) ** power
            normal = weighted @ slopes
            normal += np.diag(damping + leaning + 1e-9 * normal.diagonal())
            target = normal @ (model.numbers - least) + weighted @ gaps - leaning * model.numbers
            above = _solve_nonnegative(normal, target)
            model = replace(model, numbers=np.minimum(least + above, _NO_CAP))
        return best

    def neighbours(self, model: _Model) -> Iterator[_Model]:
        """Other points to fit from, which the slopes alone would never lead to."""
        doubling = model.with_number("horse_times", 2)
        yield replace(doubling, horse=self._likeliest_horse(model) if model.horse is None else None)
        for always, replaces in ((False, False), (True, False), (True, True)):
            if (always, replaces) != (model.always, model.always and model.replaces):
                yield replace(model, always=always, replaces=replaces)
        yield replace(model, scoop_ties=not model.scoop_ties)
        for seats in {*map(int, self.seats)} - {model.home_run_players}:
            yield replace(model, home_run_players=seats)
        sizes = np.abs(self.totals(model)[0])
        scoops = sizes[np.abs(self.results.sum(1)) == 3]
        for cap in _CAPS:
            for share in (0.2, 0.6, 0.95) if len(scoops) else ():
                yield model.with_number(cap, np.quantile(scoops, share) - 0.1)
            if model.numbers[_AT[cap]] < _NO_CAP / 2:
                yield model.with_number(cap, _NO_CAP)

    def _likeliest_horse(self, model: _Model) -> int:
        """The card whose holders' pairs are most often larger than the model has them."""
        totals, _ = self.totals(model)
        gaps = self.claimed - self.by_claim(totals)
        holders = self.cards[:, :UNKNOWN] - self.cards[:, :UNKNOWN].mean(0)
        effects = self.by_claim(holders * np.clip(totals, -8, 8)[:, None])
        return int(np.argmax(np.sign(gaps) @ effects))


def _multiplied(totals: Array, slopes: Array, count: Array, numbers: Array, column: int) -> Array:
    """The totals, multiplied `count` times by one of the numbers. It updates the slopes."""
    factor: Array = numbers[column] ** count
    slopes *= factor[:, None]
    slopes[:, column] += totals * count * factor / numbers[column]
    return totals * factor


def _claimed(fit: Fit) -> Iterator[tuple[int, float]]:
    """Each seat's claimed points, or else what a loser's money comes to, as no rake is in it."""
    money = fit.score.money
    assert money is not None
    value, points = money.value, dict(fit.claim.points)
    yield from ((seat, float(total)) for seat, total in points.items())
    for seat, net in fit.claim.net:
        unit = value.stakes.get(seat, 0 if value.stakes else value.unit)
        if seat not in points and net < 0 and unit:
            yield seat, float(net / value.amount(unit))


def estimate(fits: Sequence[Fit], rules: ThirteenRules) -> Change:
    usable = [fit for fit in fits if fit.score.pairs and any(_claimed(fit))][:_MOST_HANDS]
    if len(usable) < _LEAST_HANDS or sum(any(fit.gaps) for fit in usable) < len(usable) // 50:
        return ()
    pairs = _Pairs(usable, rules)
    best = pairs.fitted(pairs.fitted(_model_of(rules)))
    for _ in range(6):
        found = min(map(pairs.fitted, pairs.neighbours(best)), key=lambda model: model.loss)
        found, best = pairs.fitted(found), pairs.fitted(best)
        if found.loss > 0.98 * best.loss - 1:
            break
        best = found
    # The multipliers are rounded first, so that what is added can make up the difference.
    for n, name in enumerate(_TIMES):
        value = min(best.numbers[_AT[name]], 100)
        rounded = [best.with_number(name, whole) for whole in sorted({floor(value), ceil(value)})]
        best = min((pairs.fitted(each, _TIMES[: n + 1]) for each in rounded), key=lambda m: m.loss)
    return _change_to(best, rules, np.abs(pairs.totals(best)[1]).sum(0) > 0)


def _model_of(rules: ThirteenRules) -> _Model:
    numbers = np.array([value_of(rules, name) for name in _NUMBERS], float)
    always, replaces = rules.royalty_when == "always", rules.royalty_mode == "replace"
    if replaces and not always:
        numbers[:_ENTRIES] = np.maximum(numbers[:_ENTRIES] - 1, 0)
    for name in (*_TIMES, *_CAPS):
        numbers[_AT[name]] = numbers[_AT[name]] or (_NO_CAP if name in _CAPS else 1)
    horse = NAMES.index(rules.horse) if rules.horse else None
    return _Model(numbers, always, replaces, rules.scoop_ties, rules.home_run_players, horse)


def _change_to(model: _Model, rules: ThirteenRules, has_effect: NDArray[np.bool_]) -> Change:
    replaces = model.replaces if model.always else rules.royalty_mode == "replace"
    numbers = np.rint(model.numbers).astype(int)
    if replaces and not model.always:
        numbers[:_ENTRIES] += numbers[:_ENTRIES] > 0
    return (
        *((name, 0) for name in _CAPS),
        *((name, int(numbers[n])) for n, name in enumerate(_NUMBERS) if has_effect[n]),
        ("royalty_when", "always" if model.always else "won"),
        ("royalty_mode", "replace" if replaces else "add"),
        ("scoop_ties", model.scoop_ties),
        ("home_run_players", model.home_run_players),
        ("horse", "" if model.horse is None else NAMES[model.horse]),
    )


def _solve_nonnegative(normal: Array, target: Array) -> Array:
    """Least squares from its normal equations, with no number below 0, by block pivoting."""
    free, slack = np.ones(len(target), bool), 1e-9 * normal.diagonal()
    for attempt in range(_MOST_PIVOTS):
        numbers = np.zeros(len(target))
        numbers[free] = np.linalg.solve(normal[free][:, free], target[free])
        # A free number may have gone below 0, and one that is held at 0 may fit better above it.
        wrong = np.flatnonzero(np.where(free, numbers < -1e-9, normal @ numbers < target - slack))
        if not len(wrong):
            break
        # Swapping them all is quick but can go round in circles, which one at a time cannot.
        free[wrong if attempt < 10 else wrong[-1]] ^= True
    return np.maximum(numbers, 0)
