"""Every kind of fraud that an investigation knows, as found, not found or not testable."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from cardspeak.domain.findings import Severity
from cardspeak.domain.phrases import Phrase, say
from cardspeak.projections.across import hand_checks
from cardspeak.projections.across.checks import Conclusion
from cardspeak.projections.across.rulebook import ACROSS_HANDS, RAKE_LEADS
from cardspeak.projections.across.tournaments.findings import RULES as TOURNAMENT_RULES

# A rule that is both a violation and a lead is taken as the violation.
_ACROSS = {rule.id: rule for rule in reversed(ACROSS_HANDS) if rule.severity is not Severity.NOTE}
_ORDER = (*hand_checks.KINDS, *dict.fromkeys(r.id for r in ACROSS_HANDS if r.id in _ACROSS))
_TOO_WEAK = "leads.would-not-show"


class Outcome(StrEnum):
    FOUND = "found"
    LEAD = "lead"
    NOT_FOUND = "not-found"
    NOT_TESTABLE = "not-testable"


class Fraud(Struct):
    rule: str
    name: Phrase
    about: Phrase
    outcome: Outcome
    count: int  # Of faulty hands, or of violations and leads.
    detects: list[Phrase]  # The size of cheat that would have shown.
    checked: list[Phrase]
    unchecked: list[Phrase]
    is_weak: bool  # Nothing was found, but even a gross cheat could have gone unseen.
    result: Phrase


def name_of(rule: str) -> Phrase:
    """The name of a rule across hands."""
    return say(f"fraud-name.{rule}")


def frauds_in(
    within_hands: Sequence[tuple[Conclusion, int]], across: Sequence[Conclusion]
) -> list[Fraud]:
    found = {each.rule: (each, faulty) for each, faulty in within_hands}
    found |= {each.rule: (each, len(each.violations)) for each in across}
    return [_fraud(*found.get(rule, (Conclusion(rule), 0))) for rule in _ORDER]


def _fraud(found: Conclusion, faults: int) -> Fraud:
    rule, across = found.rule, _ACROSS.get(found.rule)
    about = say(f"rule.across.{rule}.{across.severity}" if across else f"fraud.about.{rule}")
    outcome = Outcome.NOT_FOUND if found.checked else Outcome.NOT_TESTABLE
    if faults or found.leads:
        outcome = Outcome.FOUND if faults else Outcome.LEAD
    detects, unchecked = found.detects, found.unchecked
    if outcome is Outcome.NOT_TESTABLE:
        why = "no-tournament" if across in TOURNAMENT_RULES else "no-such-hand"
        detects, unchecked = [], unchecked or [say(f"fraud.{why}")]
    elif across is None or across.severity is Severity.VIOLATION:
        detects = detects or [say("fraud.detects-one")]
    elif rule in RAKE_LEADS:
        detects = detects or [say(f"fraud.detects.{rule}")]
    count = faults + len(found.leads)
    is_weak = outcome is Outcome.NOT_FOUND and {says.key for says in detects} == {_TOO_WEAK}
    result = say("fraud.weak" if is_weak else f"fraud.{outcome}", count=f"{count:,}")
    coverage = detects, found.checked, unchecked
    return Fraud(rule, name_of(rule), about, outcome, count, *coverage, is_weak, result)
