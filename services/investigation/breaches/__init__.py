"""The checks whose findings are violations."""

from collections.abc import Sequence

from cardspeak.services.investigation.breaches.button import Button
from cardspeak.services.investigation.breaches.card_reuse import CardReuse
from cardspeak.services.investigation.breaches.conflict import Conflict
from cardspeak.services.investigation.breaches.redeal import Redeal
from cardspeak.services.investigation.breaches.stack_continuity import StackContinuity
from cardspeak.services.investigation.breaches.tables import Tables
from cardspeak.services.investigation.checks import Check
from cardspeak.services.store.application import HandHistory


def checks(history: HandHistory) -> Sequence[Check]:
    """Fresh ones. Some look an earlier hand up, rather than keep every hand."""
    tables = Tables()
    return [
        tables,
        StackContinuity(tables),
        Button(tables),
        Redeal(history),
        Conflict(history),
        CardReuse(history),
    ]
