"""What a report and a replay do differently for each family of games."""

from collections.abc import Callable
from typing import Any, Final

from msgspec import Struct

from cardspeak.domain import games
from cardspeak.formats.report import open_face, poker, thirteen
from cardspeak.formats.report.layout import Page
from cardspeak.formats.report.types import FindingReport, Report
from cardspeak.projections.ruling import Ruling


class FamilyReport(Struct, frozen=True):
    add_to_report: Callable[[Report, Ruling], None]  # Sets the fields that only this family has.
    add_replay: Callable[[Page, Any, Ruling, Report], None]
    is_in_replay: Callable[[FindingReport], bool] = lambda _: False


BY_FAMILY: Final[dict[games.Family, FamilyReport]] = {
    games.POKER: FamilyReport(poker.add_to_report, poker.add_replay, poker.is_shown_in_play),
    games.THIRTEEN: FamilyReport(thirteen.add_to_report, thirteen.add_replay),
    games.OPEN_FACE: FamilyReport(open_face.add_to_report, open_face.add_replay),
    games.NOT_COVERED: FamilyReport(lambda *_: None, lambda *_: None),
}
