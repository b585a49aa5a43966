"""What every game's state offers: one `play` for both modes."""

from collections.abc import Sequence

from cardspeak.domain.facts import MAX_EVENTS, CannotApply, Fact, Opening
from cardspeak.domain.findings import Finding, Severity
from cardspeak.domain.phrases import Phrase, say


class Refused(Exception):
    """Enforce turned a fact down. The hand is as it was."""

    def __init__(self, breaches: list[Finding], legal: list[Phrase]) -> None:
        super().__init__(breaches, legal)
        self.breaches, self.legal = breaches, legal


class Hand:
    """A hand of no known game. Each game's hand extends it with its rules."""

    def __init__(self, opening: Opening) -> None:
        self.opening = opening
        self._begin()

    def _begin(self) -> None:
        self.facts: list[Fact] = [self.opening]
        self.closed = False

    def play(self, fact: Fact) -> None:
        """Observe. Bad play is a finding and never an error, so a stored hand always loads."""
        self.facts.append(fact)

    def findings(self) -> list[Finding]:
        return []

    def legal_actions(self) -> list[Phrase]:
        return []

    def spell_out(self, fact: Fact) -> Fact:
        """The fact that is about to be played, with what its record only implies filled in."""
        return fact

    def enforce(self, fact: Fact) -> None:
        """Play a fact, unless it would be a violation."""
        if self.closed:
            raise CannotApply(say("error.hand-closed"))
        if len(self.facts) >= MAX_EVENTS:
            raise CannotApply(say("error.too-many-events", limit=MAX_EVENTS))
        seat = getattr(fact, "seat", 0)
        if not 0 <= seat < len(self.opening.players):
            raise CannotApply(say("error.no-such-player", player=f"p{seat + 1}"))
        before = list(self.findings())
        self.play(fact)
        if breaches := [
            finding
            for finding in self.findings()
            if finding.rule.severity is Severity.VIOLATION and finding not in before
        ]:
            self._rewind(self.facts[1:-1])
            raise Refused(breaches, self.legal_actions())

    def _rewind(self, facts: Sequence[Fact]) -> None:
        self._begin()
        for fact in facts:
            self.play(fact)
