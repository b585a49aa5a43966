"""`conflict`: two records of one hand that cannot both be true."""

from cardspeak.domain.phrases import Value, say
from cardspeak.projections.across.versions import CONFLICT, contradiction
from cardspeak.services.investigation.checks import Conclusion, EndedHand, Record, Violation
from cardspeak.services.store.catalogue import lineage_of


class Conflict:
    def __init__(self) -> None:
        self._found = Conclusion(CONFLICT.id)
        self._namesakes: list[Value] = []
        self._compared = self._single = self._nameless = 0

    def take(self, ended: EndedHand) -> None:
        if len(ended.records) > 1:
            self._compared += 1
        elif lineage_of(ended.hand.opening):
            self._single += 1
        else:
            self._nameless += 1
        if ended.listing.conflict and not (ended.rivals or ended.hand.opening.details.redeal_of):
            self._namesakes.append(ended.ref.number)
        self._found.violations += [_violation(ended, rival) for rival in ended.rivals]

    def conclude(self) -> Conclusion:
        found = self._found
        if self._compared:
            found.checked.append(say("breach.conflict.checked", hands=self._compared))
        if self._single or not (self._compared or self._nameless):
            found.unchecked.append(say("breach.conflict.single", hands=self._single))
        if self._nameless:
            found.unchecked.append(say("breach.conflict.nameless", hands=self._nameless))
        if numbers := self._namesakes:
            says = say("breach.conflict.namesakes", hands=len(numbers), numbers=numbers[:10])
            found.unchecked.append(says)
        return found


def _violation(ended: EndedHand, rival: Record) -> Violation:
    # With the pooled cards the difference may lie in another export than the one that is named.
    found = contradiction(ended.facts, rival.facts) or CONFLICT.found(None, None, "play")
    says = say("breach.conflict", one=ended.ref.source, other=rival.ref.source, over=found.says)
    player = None if found.seat is None else ended.hand.opening.players[found.seat]
    return Violation(CONFLICT.id, says, rival.ref, player, (ended.ref,))
