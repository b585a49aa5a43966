"""The options that the hands do not settle, and the hands that alone show a rule."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from cardspeak.projections.inference.fit import FamilyInference, Fit, hands_against
from cardspeak.projections.inference.options import changed, names_of, value_of
from cardspeak.projections.inference.proposals import other_values


class Doubt(StrEnum):
    NO_HAND = "no-hand"  # No hand that fits bears on it.
    ALIKE = "alike"  # Other values explain the same hands.
    ONE_HAND = "one-hand"  # It rests on one hand, which may itself be a wrong payment.


@dataclass(frozen=True, slots=True)
class Unsettled:
    option: str
    doubt: Doubt
    others: list[Any]  # Values that fit as well, or all but that one hand. There may be more.


def unsettled(
    game: FamilyInference, fits: Sequence[Fit], rules: Any, shown: Container[str]
) -> Iterator[Unsettled]:
    """`shown` are the options that the cards settle by themselves."""
    fitting = [fit for fit in fits if not fit.cost]
    for option in names_of(type(rules)):
        if option in shown or game.is_moot(option, rules):
            continue
        bearing = [fit for fit in fitting if option in fit.in_play]
        if not bearing:
            yield Unsettled(option, Doubt.NO_HAND, [])
            continue
        against = {
            value: len(hands_against(bearing, rules, ((option, value),)))
            for value in other_values(game, option, rules, bearing)
        }
        fewest = min(against.values(), default=2)
        if fewest < 2:
            others = [value for value, count in against.items() if count == fewest]
            yield Unsettled(option, Doubt.ONE_HAND if fewest else Doubt.ALIKE, others)


def unconfirmed(
    game: FamilyInference, fits: Sequence[Fit], rules: Any, start: Any
) -> dict[int, list[str]]:
    """Each hand, by index, that fits only by changes from `start` that no other hand needs.

    A rare rule and a wrong payment look alike in one hand, so it has to be looked at.
    """
    found: dict[int, list[str]] = {}
    fitting = [fit for fit in fits if not fit.cost]
    for option in names_of(type(rules)):
        if (usual := value_of(start, option)) == value_of(rules, option):
            continue
        for value in usual, *other_values(game, option, rules, fitting):
            change = ((option, value),)
            against = hands_against(fitting, rules, change)
            if len(against) == 1 and game.is_valid(changed(rules, change)):
                found.setdefault(fits.index(against[0]), []).append(option)
                break
    return dict(sorted(found.items()))
