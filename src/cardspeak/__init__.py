"""Audit, store and replay poker and 十三支 hands. docs/python.md shows how."""

from typing import TYPE_CHECKING

from cardspeak.domain.findings import Severity
from cardspeak.formats.input.records import CardspeakError
from cardspeak.formats.presets import load_rules
from cardspeak.formats.report.types import FindingReport, PotReport, Report
from cardspeak.projections.ruling import Status, Verdict
from cardspeak.release import VERSION as __version__
from cardspeak.services.api.auditing import Path, audit, audit_text, warn_of_encoding

if TYPE_CHECKING:
    from cardspeak.services.api.store import Store

__all__ = [
    "CardspeakError",
    "FindingReport",
    "PotReport",
    "Report",
    "Severity",
    "Status",
    "Verdict",
    "__version__",
    "audit",
    "audit_text",
    "load_rules",
    "open_store",
]


def open_store(path: Path, *, write: bool = False) -> "Store":
    """The store in a SQLite file or at a postgresql:// URL. `write` makes one if there is none."""
    from cardspeak.services.api.store import Store

    return Store(path, write=write, warn_of_encoding=warn_of_encoding)
