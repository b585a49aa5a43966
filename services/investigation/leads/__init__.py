"""The statistical checks."""

from collections.abc import Sequence

from cardspeak.services.investigation.checks import Check, Conclusion


def checks() -> Sequence[Check]:
    """Fresh ones."""
    return []


def conclude(taken: Sequence[Check]) -> list[Conclusion]:
    """All together, since a p-value is corrected for the tests of every one of them."""
    return [check.conclude() for check in taken]
