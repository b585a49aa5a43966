"""Why a hand has no ruling, and counts of such causes and of unchecked things over many hands."""

from collections import Counter

from msgspec import Struct, field
from msgspec.structs import replace

from cardspeak.domain.findings import UNDETERMINED, Gap
from cardspeak.domain.phrases import Phrase
from cardspeak.formats.report.types import Report
from cardspeak.projections.ruling import Ruling, Unchecked, Verdict

MAX_CAUSES = 200  # Past this many causes, further unsupported games are counted as one.

# A line that was not understood, or a file that was cut off, brings other notes with it: the hand
# seems to stop early, or to lack cards. These come first, since they are the true cause.
_ROOT_CAUSES = (Gap.UNKNOWN_LINE, Gap.CUT_OFF)


def why_no_ruling(ruling: Ruling) -> tuple[str, Phrase] | None:
    """The id and the words of the cause of an unsupported or undetermined verdict."""
    if ruling.verdict is Verdict.UNSUPPORTED:
        return ruling.opening.game_name, ruling.findings[0].says
    if ruling.verdict is not Verdict.UNDETERMINED:
        return None
    notes = [found for found in ruling.findings if found.rule is UNDETERMINED]
    note = next((note for gap in _ROOT_CAUSES for note in notes if note.kind is gap), notes[0])
    return str(note.kind), note.says


def error_id(says: Phrase) -> str:
    """The id that JSON shows for an error: the key of the innermost of its nested messages."""
    inner = says.values.get("cause")
    if isinstance(inner, Phrase):
        return error_id(inner)
    return says.key.removeprefix("error.")


class CauseCount(Struct, frozen=True):
    verdict: Verdict
    count: int
    example: Report


class Coverage(Struct):
    """What an audit could not decide, and could not check. Workers' counts can be merged."""

    unchecked: Counter[Unchecked] = field(default_factory=Counter)
    _causes: dict[tuple[Verdict, str], CauseCount] = field(default_factory=dict)

    def add(self, report: Report) -> None:
        for check in report.unchecked:
            self.unchecked[check] += 1
        if report.cause is not None:
            self._count(report.cause.id, CauseCount(report.verdict, 1, report))

    def merge(self, later: "Coverage") -> None:
        self.unchecked += later.unchecked
        for (_, cause), counted in later._causes.items():
            self._count(cause, counted)

    def causes(self) -> list[CauseCount]:
        """By verdict, the commonest first. Each example is the first such hand."""
        order = list(Verdict)
        return sorted(self._causes.values(), key=lambda c: (order.index(c.verdict), -c.count))

    def _count(self, cause: str, more: CauseCount) -> None:
        key = more.verdict, cause
        is_new_game = more.verdict is Verdict.UNSUPPORTED and key not in self._causes
        if is_new_game and len(self._causes) >= MAX_CAUSES:
            key = more.verdict, ""
        before = self._causes.get(key)
        self._causes[key] = replace(before, count=before.count + more.count) if before else more
