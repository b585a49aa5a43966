"""Shows how a player's choice differs with cards that they should not have known."""

from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.projections.across.checks import Plot, Series
from cardspeak.projections.leads.columns import Column
from cardspeak.projections.leads.significance import bar_plot, percent


def rates(choices: Column, held: Column) -> Column:
    """The mean of the choices when a fact about the cards held, and when it did not.

    Either may be given as probabilities.
    """
    sides = held.astype(float), 1 - held.astype(float)
    return np.array([choices @ side / max(1, side.sum()) for side in sides])


class Contrast(NamedTuple):
    """The `rates` of a choice as it was made, and as honest play explains it."""

    seen: Column
    expected: Column

    @property
    def effect(self) -> float:
        """In percentage points."""
        return float(100 * ((self.seen - self.expected) @ (1, -1)))

    @property
    def percentages(self) -> dict[str, Value]:
        return {
            "seen": percent(self.seen[0]),
            "seen_otherwise": percent(self.seen[1]),
            "expected": percent(self.expected[0]),
            "expected_otherwise": percent(self.expected[1]),
        }

    def plot(self, title: Phrase, sides: list[Phrase]) -> Plot:
        return bar_plot(
            title,
            (say("leads.hidden-cards"), say("leads.percent-of-choices")),
            sides,
            Series(say("leads.observed"), (100 * self.seen).tolist()),
            Series(say("leads.explained"), (100 * self.expected).tolist(), "expected"),
        )
