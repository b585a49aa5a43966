"""A player begins a hand with what they ended the last one with, or with chips that they bought."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.domain.money import MAX_SCALE, to_amount
from cardspeak.projections.across.sittings import Fine
from cardspeak.projections.across.steps import Step

STACK_CONTINUITY = Rule("stack-continuity", Severity.VIOLATION, cites="manual: investigate")

_CHIP: Fine = 10**MAX_SCALE
_LEAST_PURCHASE = 1000 * _CHIP


class Purchases:
    """The rebuys and add-ons that a tournament sells, as far as its hands show."""

    def __init__(self, steps: Iterable[Step]) -> None:
        buyers: defaultdict[Fine, set[str]] = defaultdict(set)
        self._sizes: set[Fine] = set()
        starting: list[Fine] = []
        for step in steps:
            earlier = step.earlier
            if len(set(earlier.starts)) == 1 and (stack := earlier.starts[0]):
                starting.append(stack)
            for seat, gain in step.changes.items():
                if _is_round(gain) and earlier.ends[seat] == 0:
                    self._sizes.add(gain)
                elif _is_worth_buying(gain, step):
                    buyers[gain].add(earlier.names[seat])
        self._sizes.update(gain for gain, names in buyers.items() if len(names) > 1)
        self._sells = bool(self._sizes)
        self._sizes.update(starting)
        first = min(starting, default=_LEAST_PURCHASE)
        self._least = min(first, max(first // 2, _LEAST_PURCHASE))

    def explain(self, gain: Fine, step: Step) -> bool:
        likely = _is_round(gain) if self._sells else _is_worth_buying(gain, step)
        return gain in self._sizes or (likely and gain >= self._least)


def check_stacks(step: Step, sold: Purchases | None) -> list[Finding]:
    """`sold` is None in a cash game, where a player may add any amount. So may one who is bust."""
    found = []
    changes = {seat: change for seat, change in step.changes.items() if change}
    for seat, change in changes.items():
        other = next((each for each in changes if changes[each] == -change), None)
        if _is_raced_off(step, change):
            continue
        if change < 0:
            found.append(_fault(step, seat, "vanished"))
        elif sold is not None and step.earlier.ends[seat] and not sold.explain(change, step):
            found.append(_fault(step, seat, "appeared"))
        elif other is not None:
            found.append(_fault(step, seat, "moved", step.earlier.names[other]))
    return found


def odd_top_ups(step: Step) -> list[Seat]:
    """By earlier place: those already deep who add an odd amount, to reach an odd stack."""
    level, odd = step.later.level, []
    for seat, gain in step.changes.items():
        start = step.later.starts[step.stayers[seat]] or 0
        if gain > 0 and level and start - gain >= 100 * level and gain % level and start % level:
            odd.append(seat)
    return odd


def _is_worth_buying(gain: Fine, step: Step) -> bool:
    return _is_round(gain) and gain >= 5 * step.later.level


def _is_round(gain: Fine) -> bool:
    return gain > 0 and gain % (50 * _CHIP) == 0 and len(str(gain).rstrip("0")) <= 3


def _is_raced_off(step: Step, change: Fine) -> bool:
    """In a card room, the smallest chips leave the game when the blinds go up."""
    earlier, later = step.earlier, step.later
    went_up = later.level > earlier.level and not later.details.unique_number
    return went_up and 4 * abs(change) < later.level


def _fault(step: Step, seat: Seat, how: str, other: str = "") -> Finding:
    now, change = step.stayers[seat], step.changes[seat]
    start, scale = step.later.starts[now] or 0, max(step.earlier.scale, step.later.scale)

    def money(amount: Fine) -> Decimal:
        return to_amount(amount // 10 ** (MAX_SCALE - scale), scale)

    return STACK_CONTINUITY.found(
        0,
        now,
        how,
        player=step.later.names[now],
        other=other,
        ended=money(start - change),
        began=money(start),
        amount=money(abs(change)),
    )
