"""How far the checks within hands got, by kind of fraud, and the house rules that they applied."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cardspeak.domain import games
from cardspeak.domain.phrases import say
from cardspeak.domain.poker.facts import CashedOut, CashOutChosen
from cardspeak.projections.across.checks import Conclusion, EndedHand
from cardspeak.projections.across.datasets import Dataset, Output, Run, whole_groups
from cardspeak.projections.ruling import Unchecked, Verdict

PLAY, PAYOUT, RAKE, CASH_OUT = KINDS = ("hand-play", "hand-payout", "hand-rake", "hand-cash-out")

# A violation of any other rule is one of play.
_KIND_OF_RULE = {"rake": RAKE, "fee": RAKE, "cash-out": CASH_OUT} | dict.fromkeys(
    ("payout", "settlement", "pot-total", "side-bet", "unit", "bounty", "finish-place", "summary"),
    PAYOUT,
)


class RulesUsed(NamedTuple):
    rules: games.HouseRules
    site: str
    hands: int
    idle: frozenset[str]  # The options that bear on none of those hands' games.


_RULES = Dataset[tuple[str, str], RulesUsed]("house-rules", most=5_000)


def take(hands: Sequence[EndedHand], out: Output) -> None:
    hands = [ended for ended in hands if not ended.ref.is_context]
    out.counts.update(name for ended in hands for name in _counts_of(ended))
    # Hands share their rules' objects, which are slow to hash.
    pinned = [(games.pinned_rules(ended.hand.opening), ended) for ended in hands]
    by_id = {id(rules): rules for rules, _ in pinned}
    uses = Counter((id(rules), e.ref.site, e.hand.opening.idle_options()) for rules, e in pinned)
    for (which, site, idle), count in uses.items():
        if (rules := by_id[which]) is not None:
            out.add(_RULES, (site, repr(rules)), RulesUsed(rules, site, count, idle))


def _counts_of(ended: EndedHand) -> Iterator[str]:
    ruling, unchecked = ended.ruling, ended.ruling.unchecked
    if ruling.findings:
        broken = (found.rule.id for found in ruling.findings if found.is_violation)
        yield from {f"{_KIND_OF_RULE.get(rule, PLAY)}.faulty" for rule in broken}
        if ruling.verdict is Verdict.UNSUPPORTED:
            yield f"{PLAY}.left-out"
            return
        if Unchecked.CASH_OUT in unchecked:
            yield f"{CASH_OUT}.left-out"
        elif any(isinstance(fact, CashedOut | CashOutChosen) for fact in ended.hand.facts):
            yield CASH_OUT
    yield PLAY
    if ruling.net is None or Unchecked.PAYOUTS in unchecked:
        yield from (f"{PAYOUT}.left-out", f"{RAKE}.left-out")
    else:
        yield from (PAYOUT, RAKE)
        if Unchecked.RAKE in unchecked:
            yield f"{RAKE}.no-rate"


def conclude(run: Run) -> list[tuple[Conclusion, int]]:
    """Each kind, with the number of hands that have such a fault."""
    found = {kind: Conclusion(kind) for kind in KINDS}
    for kind, conclusion in found.items():
        if hands := run.counts[kind]:
            conclusion.did("fraud.hands-checked", hands=f"{hands:,}")
        if hands := run.counts[f"{kind}.left-out"]:
            conclusion.could_not(f"fraud.left-out.{kind}", hands=f"{hands:,}")
    if hands := run.counts[f"{RAKE}.no-rate"]:
        found[RAKE].detects.append(say("fraud.no-rate", hands=f"{hands:,}"))
    return [(conclusion, run.counts[f"{kind}.faulty"]) for kind, conclusion in found.items()]


def rules_used(run: Run) -> Iterator[RulesUsed]:
    for _, rows in whole_groups(run, _RULES):
        used = next(rows)
        for row in rows:
            used = used._replace(hands=used.hands + row.hands, idle=used.idle & row.idle)
        yield used
