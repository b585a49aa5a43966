"""`card-reuse`: the same whole deal again."""

from typing import NamedTuple

from cardspeak.domain.facts import Details
from cardspeak.domain.phrases import say
from cardspeak.projections.across.deals import CARD_REUSE, Deal, Match, deal_of, is_proof, match_of
from cardspeak.projections.across.versions import same_play
from cardspeak.services.investigation.checks import Conclusion, EndedHand, HandRef, Violation
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.exports import view_of

MOST_UNDER_A_MARK = 8  # So that no run of look-alikes makes the work quadratic.


class _Seen(NamedTuple):
    ref: HandRef
    details: Details
    deal: Deal

    @property
    def when(self) -> tuple[str, str, int, str]:
        return self.details.date, self.details.time, len(self.ref.number), self.ref.number


class CardReuse:
    def __init__(self, history: HandHistory) -> None:
        self._history = history
        self._marked: dict[bytes, tuple[_Seen, ...]] = {}
        self._repeats: dict[str, tuple[_Seen, list[tuple[_Seen, Match]]]] = {}
        self._deals = self._unseen = self._copies = 0

    def take(self, ended: EndedHand) -> None:
        if (deal := deal_of(ended.hand)) is None:
            self._unseen += 1
            return
        self._deals += 1
        seen, marks = _Seen(ended.ref, ended.hand.opening.details, deal), deal.marks()
        alike = {each.ref.id: each for mark in marks for each in self._marked.get(mark, ())}
        matches = [(each, m) for each in alike.values() if (m := match_of(each.deal, deal))]
        if matches:
            first, match = max(matches, key=lambda each: each[1].odds)
            if self._is_copy(first, ended):
                self._copies += 1
                return
            self._repeats.setdefault(first.ref.id, (first, []))[1].append((seen, match))
        for mark in marks:
            if len(under := self._marked.get(mark, ())) < MOST_UNDER_A_MARK:
                self._marked[mark] = (*under, seen)

    def conclude(self) -> Conclusion:
        found, weak = Conclusion(CARD_REUSE.id), 0
        named: dict[str, Violation] = {}
        for first, repeats in self._repeats.values():
            proven = [(seen, match) for seen, match in repeats if is_proof(match, self._deals)]
            weak += len(repeats) - len(proven)
            # The hand that was stored first need not be the one that was played first.
            original = min([first, *(seen for seen, _ in proven)], key=lambda each: each.when)
            for seen, match in proven:
                again = first if seen is original else seen
                named.setdefault(again.ref.id, _violation(original, again, match))
        found.violations = list(named.values())
        if self._deals:
            found.checked.append(say("breach.reuse.checked", hands=self._deals))
        if self._unseen or not self._deals:
            found.unchecked.append(say("breach.reuse.unseen", hands=self._unseen))
        if weak:
            found.unchecked.append(say("breach.reuse.weak", pairs=weak))
        if self._copies:
            found.unchecked.append(say("breach.reuse.copies", hands=self._copies))
        return found

    def _is_copy(self, first: _Seen, ended: EndedHand) -> bool:
        """One hand in two files or formats, which too few details tie for the store to know it."""
        ours, theirs = first.details, ended.hand.opening.details
        if ours.number and theirs.number and ours.number != theirs.number:
            return False
        if ours.redeal_of != theirs.redeal_of:
            return False
        earlier = view_of(self._history, first.ref.id)
        if ours.number == theirs.number != "" and ours.date == theirs.date:
            return earlier.opening.players == ended.hand.opening.players or same_play(
                earlier.hand, ended.hand
            )
        at_odds = ours.time and theirs.time and (ours.date, ours.time) != (theirs.date, theirs.time)
        return not (at_odds and ours.zone == theirs.zone) and same_play(earlier.hand, ended.hand)


def _violation(original: _Seen, again: _Seen, match: Match) -> Violation:
    says = say(
        "finding.card-reuse",
        earlier=original.ref.number,
        source=original.ref.source,
        cards=match.cards,
        power=len(str(match.odds)) - 1,
    )
    return Violation(CARD_REUSE.id, says, again.ref, None, (original.ref,))
