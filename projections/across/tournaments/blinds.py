"""`blind-level`: a tournament's blinds never fall."""

from itertools import pairwise

from cardspeak.projections.across.hand_pairs import seconds_between
from cardspeak.projections.across.sequence import LONGEST_PAUSE
from cardspeak.projections.across.tournaments.course import Course
from cardspeak.projections.across.tournaments.findings import BLIND_LEVEL, Findings, why

_ROLLS_BLINDS_BACK = ("CoinPoker",)  # Its real hands show the blinds going back some levels.


def check_blinds(course: Course, found: Findings, *, is_whole: bool) -> None:
    if any(hand.summary.details.site in _ROLLS_BLINDS_BACK for hand in course.hands[:1]):
        found.skip(BLIND_LEVEL, "levels", why("rolls-back"))
        return
    order = course.order
    steps = {(order[pair.earlier.ref.id], order[pair.later.ref.id]) for pair in course.pairs}
    new_rounds = {link.after.order for link in course.links if link.starts_a_round}
    for hands in course.tables() if is_whole else ():
        for earlier, later in pairwise(hand.summary for hand in hands):
            is_soon = (seconds_between(earlier, later) or 0) <= LONGEST_PAUSE
            if is_soon and order[later.ref.id] not in new_rounds:
                steps.add((order[earlier.ref.id], order[later.ref.id]))
    for first, second in sorted(steps):
        (before, was, _), (after, now, _) = course.hands[first], course.hands[second]
        if was.big_blind is None or now.big_blind is None or was.game != now.game:
            continue
        found.checked.add(BLIND_LEVEL.id)
        if now.big_blind < was.big_blind:
            found.add(
                BLIND_LEVEL,
                "fell",
                (after.ref, before.ref),
                amount=was.big_blind - now.big_blind,
                earlier=before.ref.number,
                was=was.big_blind,
                now=now.big_blind,
            )
    if BLIND_LEVEL.id not in found.checked:
        found.skip(BLIND_LEVEL, "levels", why("no-pairs"))
