"""`button`: the blinds go round, so nobody escapes the big blind and nobody pays it twice."""

from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.projections.across import hand_pairs
from cardspeak.projections.across.checks import Conclusion, Violation
from cardspeak.projections.across.datasets import Output, Run
from cardspeak.projections.across.hand_pairs import HandPair, places_moved
from cardspeak.projections.across.sequence import TableSession
from cardspeak.projections.across.tables import Sessions, violations_in

BUTTON = Rule("button", Severity.VIOLATION, cites="manual: investigate")


def check_button(pair: HandPair, moved: int | None) -> list[Finding]:
    """Checks that the blinds moved one place. A finding names the player who was due."""
    earlier, later = pair.earlier, pair.later
    # The small blind may be dead (unposted) only when the last big blind has left.
    no_small_blind = len(later.names) > 2 and later.big_blind == 0 and not later.has_small_blind
    if moved == 1 and pair.same_players and hand_pairs.has_plain_blinds(earlier) and no_small_blind:
        due = pair.stayers[1]
        return [BUTTON.found(0, due, "small-skipped", player=later.names[due])]
    if moved is None or moved == 1:
        return []
    what, was, now = "button", len(earlier.names) - 1, len(later.names) - 1
    if earlier.big_blind is not None and later.big_blind is not None:
        what, was, now = "blind", earlier.big_blind, later.big_blind
    due = pair.stayers[hand_pairs.stayers_after(pair, was)[0]]
    kind = f"{what}-again" if pair.stayers.get(was) == now else f"{what}-skipped"
    names = {"player": later.names[due], "was": earlier.names[was], "now": later.names[now]}
    return [BUTTON.found(0, due, kind, **names)]


def examine(sessions: Sessions, out: Output) -> list[Violation]:
    violations, checked = [], 0
    for session in sessions.values():
        out.counts["button.stud"] += sum(not pair.has_button for pair in session.pairs)
        for pair in [] if _names_are_positions(session) else session.pairs:
            if (moved := places_moved(pair)) is None:
                continue
            findings = check_button(pair, moved)
            if findings and _may_have_changed_seats(pair, moved):
                out.counts["button.unseated"] += 1
            else:
                checked += 1
                violations += violations_in(pair, findings)
    out.counts["button.checked"] += checked
    return violations


def add_coverage(found: Conclusion, run: Run) -> None:
    checked, pairs = run.counts["button.checked"], run.counts["tables.pairs"]
    if checked:
        found.did("breach.button.checked", pairs=checked)
    stud, unseated = run.counts["button.stud"], run.counts["button.unseated"]
    found.left_out("breach.button.free", pairs=pairs - checked - stud - unseated)
    found.left_out("breach.button.stud", pairs=stud)
    found.left_out("breach.button.unseated", pairs=unseated)
    if not pairs:
        found.could_not("breach.no-pairs")


def _may_have_changed_seats(pair: HandPair, moved: int) -> bool:
    """Whether a change of seat that keeps the players' order would explain the blinds.

    A player can slip past a seat that was left or taken. A big blind who moves kills the small one.
    """
    earlier, later = pair.earlier, pair.later
    if all(len(each.details.seats) == len(each.names) for each in (earlier, later)):
        return False
    if pair.same_players:
        return later.big_blind == 0 and len(later.names) > 2
    return moved == 2


def _names_are_positions(session: TableSession) -> bool:
    """Whether stacks reset and names never move, so a name may be a position, not a person."""
    return session.resets and all(p.earlier.names == p.later.names for p in session.pairs)
