"""The checks whose findings are violations."""

from collections.abc import Sequence

from cardspeak.services.investigation.checks import Check


def checks() -> Sequence[Check]:
    """Fresh ones."""
    return []
