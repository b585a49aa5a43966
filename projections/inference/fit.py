"""How well one hand's claimed result fits some rules, and what a search needs to know of a game."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from math import log2
from typing import Any, NamedTuple

from cardspeak.domain.thirteen.facts import ResultClaimed
from cardspeak.projections.inference.options import Change, changed
from cardspeak.projections.thirteen import claims
from cardspeak.projections.thirteen.score import Score


class FamilyInference(NamedTuple):
    """One family's part in an inference. `Any` is a hand, or the rules, of that family."""

    # What the cards show by themselves, such as the size of the deck.
    from_cards: Callable[[Sequence[Any]], Change]
    is_void: Callable[[Any], bool]
    # Each way in which a deck can have more cards, at its largest.
    larger_decks: Sequence[Change]
    # From a hand, rules, its score under earlier rules and the options that have since changed.
    rescore: Callable[[Any, Any, Score, list[str]], Score]
    options_in_play: Callable[[Any, Any, Score], set[str]]
    # Counts what is wrong with a scored hand besides its claimed points, money, rows and fouls.
    other_faults: Callable[[Any, Any, Score], int]
    # The values to try, for an option that is neither a number nor one of a few words.
    values: Callable[[str, Any], Iterable[Any]] = lambda option, rules: ()
    # Whether an option has no meaning under these rules, such as `rake_cap` with no rake.
    is_moot: Callable[[str, Any], bool] = lambda option, rules: False
    is_valid: Callable[[Any], bool] = lambda rules: True
    # The other changes to try along with an option, since it may fit only together with one.
    companions: Callable[[str, Any], Iterable[Change]] = lambda option, rules: [()]
    # Each works out a change from all the hands at once.
    estimates: Sequence[Callable[[Sequence["Fit"], Any], Change]] = ()


class Fit:
    """A hand scored under some rules. Its `cost` is 0 if it fits, and grows as it fits worse."""

    def __init__(self, game: FamilyInference, hand: Any, rules: Any, score: Score) -> None:
        self.game, self.hand, self.rules, self.score = game, hand, rules, score
        self.claim: ResultClaimed = hand.claimed
        self.gaps = self._gaps()
        if score.points is None:
            self.cost = 3.0 * (1 + len(self.claim.points) + len(self.claim.net))
            return
        in_play = claims.in_play(hand.opening.players, score, self.claim)
        faults = game.other_faults(hand, rules, score) + sum(1 for _ in in_play)
        # A wrong figure costs more the further out it is, so that a search can tell it is nearer.
        cost = faults + sum([0.5 + log2(1 + abs(gap)) / 4 for gap in self.gaps if gap])
        self.cost = cost and cost + 1

    def _gaps(self) -> list[float]:
        """By how many points each claimed figure is above ours."""
        points, money = self.score.points, self.score.money
        if points is None or money is None:
            return []
        gaps = [float(claimed - points[seat]) for seat, claimed in self.claim.points]
        value = money.value
        for seat, net in self.claim.net:
            gap = net - value.amount(money.net[seat])
            unit = value.stakes.get(seat, value.unit) or 1
            gaps.append(float(gap / value.amount(unit)) if gap else 0.0)
        return gaps

    @property
    def outcome(self) -> object:
        """Equal for two fits of a hand unless the rules make a difference to its claims."""
        return self.cost, self.gaps, self.score.jackpot

    @cached_property
    def in_play(self) -> set[str]:
        return self.game.options_in_play(self.hand, self.rules, self.score)

    def after(self, rules: Any, change: Change) -> "Fit":
        return self.under(changed(rules, change), [option for option, _ in change])

    def under(self, rules: Any, options: list[str]) -> "Fit":
        """The same hand under rules that differ in these options."""
        score = self.game.rescore(self.hand, rules, self.score, options)
        return Fit(self.game, self.hand, rules, score)


def hands_against(fitting: Sequence[Fit], rules: Any, change: Change, most: int = 2) -> list[Fit]:
    """The first few of these hands that would no longer fit after the change."""
    other, options = changed(rules, change), [option for option, _ in change]
    bearing = (fit for fit in fitting if not fit.in_play.isdisjoint(options))
    return [*islice((fit for fit in bearing if fit.under(other, options).cost), most)]
