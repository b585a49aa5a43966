"""`button`: blinds that skip a player, or stay where they were."""

from cardspeak.domain.phrases import say
from cardspeak.projections.across.button import BUTTON, check_button, places_moved
from cardspeak.projections.across.succession import Run
from cardspeak.services.investigation.breaches.tables import Tables
from cardspeak.services.investigation.checks import Conclusion, EndedHand


class Button:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def take(self, ended: EndedHand) -> None:
        """The tables have all that it needs."""

    def conclude(self) -> Conclusion:
        found, moves, pairs = Conclusion(BUTTON.id), 0, 0
        for run in self._tables.runs.values():
            pairs += len(run.steps)
            for step in [] if _names_are_positions(run) else run.steps:
                if places_moved(step) is not None:
                    moves += 1
                    found.violations += self._tables.violations(step, check_button(step))
        if moves:
            found.checked.append(say("breach.button.checked", pairs=moves))
        if pairs > moves:
            found.unchecked.append(say("breach.button.free", pairs=pairs - moves))
        if not pairs:
            found.unchecked.append(say("breach.no-pairs"))
        return found


def _names_are_positions(run: Run) -> bool:
    """Where neither the stacks nor the names ever move, nothing shows that a name is a person."""
    return run.resets and all(step.earlier.names == step.later.names for step in run.steps)
