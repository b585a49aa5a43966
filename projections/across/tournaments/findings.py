"""A tournament's rules, and the list of what its checks found and could not check."""

from collections.abc import Sequence
from decimal import Decimal

from msgspec import Struct, field

from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.projections.across.checks import HandRef, SequenceGap
from cardspeak.projections.across.stacks import STACK_CONTINUITY

_MANUAL = "manual: tournaments"

DOUBTFUL_STACK = Rule(STACK_CONTINUITY.id, Severity.LEAD, _MANUAL)
BLIND_LEVEL = Rule("blind-level", Severity.VIOLATION, _MANUAL)
BOUNTY = Rule("bounty", Severity.VIOLATION, _MANUAL)
CHIP_TOTAL = Rule("chip-total", Severity.VIOLATION, _MANUAL)
FINISH_PLACE = Rule("finish-place", Severity.VIOLATION, _MANUAL)
PRIZE = Rule("prize", Severity.VIOLATION, _MANUAL)
PRIZE_POOL = Rule("prize-pool", Severity.VIOLATION, _MANUAL)
SUMMARY = Rule("summary", Severity.VIOLATION, _MANUAL)

RULES = (
    DOUBTFUL_STACK,
    BLIND_LEVEL,
    BOUNTY,
    CHIP_TOTAL,
    FINISH_PLACE,
    PRIZE,
    PRIZE_POOL,
    SUMMARY,
)


class Fault(Struct, frozen=True):
    rule: Rule
    says: Phrase
    player: str | None
    amount: Decimal | None  # The difference, in chips or in money, without its sign.
    hands: Sequence[HandRef]  # Where it shows, then what that was compared with. There may be none.


class NotChecked(Struct, frozen=True):
    rule: str
    id: str  # What was not checked.
    says: Phrase


class Findings(Struct):
    faults: list[Fault] = field(default_factory=list)
    gaps: list[SequenceGap] = field(default_factory=list)
    checked: set[str] = field(default_factory=set)  # The rules of which some part was checked.
    unchecked: list[NotChecked] = field(default_factory=list)

    def add(
        self,
        rule: Rule,
        kind: str,
        hands: Sequence[HandRef | None],
        player: str | None = None,
        amount: Decimal | None = None,
        **values: Value,
    ) -> None:
        amount = None if amount is None else abs(amount)
        says = say(f"finding.{rule.id}.{kind}", player=player or "", amount=amount or 0, **values)
        self.faults.append(Fault(rule, says, player, amount, list(filter(None, hands))))

    def skip(self, rule: Rule, what: str, because: Phrase) -> None:
        says = say("tournament.unchecked", what=say(f"tournament.what.{what}"), why=because)
        if (entry := NotChecked(rule.id, what, says)) not in self.unchecked:
            self.unchecked.append(entry)


def why(key: str, **values: Value) -> Phrase:
    return say(f"tournament.why.{key}", **values)
