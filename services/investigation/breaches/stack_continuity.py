"""`stack-continuity`: chips that appear or vanish between one hand of a table and the next."""

from collections import defaultdict

from cardspeak.domain.phrases import Value, say
from cardspeak.projections.across.stacks import (
    STACK_CONTINUITY,
    Purchases,
    check_stacks,
    odd_top_ups,
)
from cardspeak.projections.across.steps import Step
from cardspeak.services.investigation.breaches.tables import Tables, say_of_tables
from cardspeak.services.investigation.checks import Conclusion, EndedHand


class StackContinuity:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def take(self, ended: EndedHand) -> None:
        """The tables have all that it needs."""

    def conclude(self) -> Conclusion:
        runs, found = self._tables.runs, Conclusion(STACK_CONTINUITY.id)
        games: defaultdict[tuple[str, str], list[Step]] = defaultdict(list)
        for place, run in runs.items():
            if not run.resets:
                # What differs in a re-deal is for `redeal` to say.
                steps = (step for step in run.steps if not step.is_redeal)
                games[place.site, place.tournament] += steps
        stacks = unknown = bought = 0
        odd: list[Value] = []
        for (_, tournament), game in games.items():
            sold = Purchases(game) if tournament else None
            for step in game:
                faults = check_stacks(step, sold)
                found.violations += self._tables.violations(step, faults)
                named = {fault.seat for fault in faults}
                stacks += len(step.changes)
                unknown += len(step.stayers) - len(step.changes)
                bought += sum(
                    change > 0 and step.stayers[seat] not in named
                    for seat, change in step.changes.items()
                )
                for seat in [] if tournament or faults else odd_top_ups(step):
                    hand = self._tables.ref(step.later).number
                    odd.append(say("breach.stacks.at", player=step.earlier.names[seat], hand=hand))
        if stacks:
            found.checked.append(say("breach.stacks.checked", stacks=stacks))
        if bought:
            found.unchecked.append(say("breach.stacks.bought", stacks=bought))
        if odd:
            found.unchecked.append(say("breach.stacks.odd", stacks=len(odd), examples=odd[:10]))
        if raked := [place for place, run in runs.items() if run.raked]:
            short = sum(run.raked for run in runs.values())
            found.unchecked.append(say_of_tables("breach.stacks.raked", raked, stacks=short))
        if unknown:
            found.unchecked.append(say("breach.stacks.unknown", stacks=unknown))
        if reset := [place for place, run in runs.items() if run.resets]:
            found.unchecked.append(say_of_tables("breach.stacks.reset", reset))
        if not (found.checked or found.unchecked):
            found.unchecked.append(say("breach.no-pairs"))
        return found
