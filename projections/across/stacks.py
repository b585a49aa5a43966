"""`stack-continuity`: a player starts a hand with their last stack, plus any chips bought."""

from msgspec.structs import replace

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import Conclusion, Violation
from cardspeak.projections.across.datasets import Output, Run
from cardspeak.projections.across.hand_pairs import BaseUnits, HandPair, HandSummary, amount_of
from cardspeak.projections.across.identity import is_home_game
from cardspeak.projections.across.tables import Sessions, say_of_tables, violations_in

STACK_CONTINUITY = Rule("stack-continuity", Severity.VIOLATION, cites="manual: investigate")


def check_stacks(pair: HandPair) -> list[Violation]:
    """Finds chips that vanished, or moved between players. Anyone may add chips in a cash game."""
    found = []
    changes = {seat: change for seat, change in pair.changes.items() if change}
    for seat, change in changes.items():
        other = next((each for each in changes if changes[each] == -change), None)
        if is_raced_off(pair.earlier, pair.later, change):
            continue
        if change < 0:
            found.append(_fault(pair, seat, "vanished"))
        elif other is not None:
            found.append(_fault(pair, seat, "moved", pair.earlier.names[other]))
    return found


def odd_top_ups(pair: HandPair) -> list[Seat]:
    """The earlier seats of deep-stacked players who add an odd amount, to reach an odd stack."""
    level, odd = pair.later.level, []
    for seat, gain in pair.changes.items():
        start = pair.later.starts[pair.stayers[seat]] or 0
        if gain > 0 and level and start - gain >= 100 * level and gain % level and start % level:
            odd.append(seat)
    return odd


def is_raced_off(earlier: HandSummary, later: HandSummary, change: BaseUnits) -> bool:
    """Whether a chip race explains the change: a room removes small chips as blinds rise."""
    went_up = later.level > earlier.level and not later.details.unique_number
    return went_up and 4 * abs(change) < later.level


def _fault(pair: HandPair, seat: Seat, kind: str, other: str = "") -> Violation:
    now, change = pair.stayers[seat], pair.changes[seat]
    start, scale = pair.later.starts[now] or 0, max(pair.earlier.scale, pair.later.scale)
    amounts = {"ended": start - change, "began": start, "amount": abs(change)}
    money = {key: amount_of(units, scale) for key, units in amounts.items()}
    found = STACK_CONTINUITY.found(0, now, kind, player=pair.later.names[now], other=other, **money)
    return replace(violations_in(pair, [found])[0], amount=money["amount"])


def examine(sessions: Sessions, out: Output) -> list[Violation]:
    pairs: list[HandPair] = []
    for table, session in sessions.items():
        out.counts["stacks.short"] += session.raked
        if session.raked and not session.continued:
            out.count("stacks.raked", table.name)
        if session.resets and not session.continued:
            out.count("stacks.reset", table.name)
        # A tournament's stacks are followed with its terms, and `redeal` reports on a re-deal's.
        if not (session.resets or table.tournament):
            pairs += (pair for pair in session.pairs if not pair.is_redeal)
    violations, stacks, unknown, bought = [], 0, 0, 0
    for pair in pairs:
        stacks += len(pair.changes)
        unknown += len(pair.stayers) - len(pair.changes)
        # A home game's changes are judged in its ledger, which knows what the admin did.
        if not any(pair.changes.values()) or is_home_game(pair.later.details):
            continue
        faults = check_stacks(pair)
        violations += faults
        named = {fault.player for fault in faults}
        bought += sum(
            change > 0 and pair.later.names[pair.stayers[seat]] not in named
            for seat, change in pair.changes.items()
        )
        for seat in [] if faults else odd_top_ups(pair):
            player, hand = pair.earlier.names[seat], pair.later.ref.number
            out.count("stacks.odd", say("breach.stacks.at", player=player, hand=hand))
    out.counts.update({"stacks": stacks, "stacks.unknown": unknown, "stacks.bought": bought})
    return violations


def add_coverage(found: Conclusion, run: Run) -> None:
    counts = run.counts
    if counts["stacks"]:
        found.did("breach.stacks.checked", stacks=counts["stacks"])
    found.left_out("breach.stacks.bought", stacks=counts["stacks.bought"])
    odd = run.examples["stacks.odd"]
    found.left_out("breach.stacks.odd", stacks=counts["stacks.odd"], examples=odd)
    if short := counts["stacks.short"]:
        found.unchecked.append(say_of_tables(run, "stacks.raked", stacks=short))
    found.left_out("breach.stacks.unknown", stacks=counts["stacks.unknown"])
    if counts["stacks.reset"]:
        found.unchecked.append(say_of_tables(run, "stacks.reset"))
    if not (found.checked or found.unchecked):
        found.could_not("breach.no-pairs")
