"""Writes the files of one part of an export. That may be done on a worker of a cluster."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, Opening
from cardspeak.domain.hand import Hand
from cardspeak.formats.ohh import writer as ohh
from cardspeak.formats.phh import writer as phh
from cardspeak.formats.report.build import report_on
from cardspeak.formats.report.types import Report
from cardspeak.formats.wording import word
from cardspeak.formats.writing import HandLabel, Inexpressible
from cardspeak.projections.replay import rule_on
from cardspeak.projections.ruling import Ruling
from cardspeak.services.access.records import RecordView, pool_cards, view_of
from cardspeak.services.export.plan import PartContents, exported_as
from cardspeak.services.export.pseudonyms import Pseudonyms
from cardspeak.services.store.aggregate import Origin
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter
from cardspeak.services.store.errors import plain_errors, undamaged
from cardspeak.services.store.store_name import StoreName

if TYPE_CHECKING:
    from cardspeak.formats.parquet.writer import ParquetWriter

_StoredHand = tuple[HandLabel, list[Fact], Origin | None]

# The families that each text format can hold. Parquet holds every family.
_TEXT_WRITERS: dict[str, dict[games.Family, Callable[[HandLabel, Any, Ruling, int, bool], str]]] = {
    "phh": {games.POKER: phh.write},
    "ohh": {games.POKER: lambda label, hand, ruling, _, more: ohh.write(label, hand, ruling, more)},
}


@dataclass(frozen=True, slots=True)
class LeftOut:
    id: str
    hand: str
    source: str
    line: int | None
    reason: str
    message: str


class PartFiles(NamedTuple):
    files: list[bytes]
    written: int
    conflicts: int
    left_out: list[LeftOut]


class _TextWriter:
    def __init__(self, form: str, extended: bool) -> None:
        self._writers, self._extended = _TEXT_WRITERS[form], extended
        self._hands: list[str] = []

    def add(self, label: HandLabel, hand: Hand, ruling: Ruling, _: Report) -> None:
        family = games.family_of(hand.opening)
        if (write := self._writers.get(family)) is None:
            raise Inexpressible(family.name, game=hand.opening.game_name)
        self._hands.append(write(label, hand, ruling, len(self._hands) + 1, self._extended))

    def files(self) -> list[bytes]:
        return ["".join(self._hands).encode()]


@dataclass
class PartWriter:
    wanted: Filter
    form: str
    extended: bool
    language: str
    names: Pseudonyms | None

    def write_from(self, store: StoreName, part: PartContents) -> PartFiles:
        with store.opened() as history:
            return self.write(history, part)

    def write(self, history: HandHistory, part: PartContents) -> PartFiles:
        writer, left_out = self._writer(), []
        written = conflicts = 0
        for label, hand, ruling, report in starmap(self._played, self._hands(history, part)):
            try:
                writer.add(label, hand, ruling, report)
                written += 1
                conflicts += label.contradicts is not None
            except Inexpressible as why:
                where = (label.id, label.hand, label.source, report.line)
                left_out.append(LeftOut(*where, why.reason, word(why.says, self.language)))
        return PartFiles(list(writer.files()), written, conflicts, left_out)

    def _writer(self) -> "ParquetWriter | _TextWriter":
        if self.form in _TEXT_WRITERS:
            return _TextWriter(self.form, self.extended)
        from cardspeak.formats.parquet.writer import ParquetWriter  # It is slow to load.

        return ParquetWriter()

    def _hands(self, history: HandHistory, part: PartContents) -> Iterator[_StoredHand]:
        """Each hand once, with the cards of all its records that agree."""
        pages = (
            [(position, listing) for position, listing in page if position not in part.live]
            for page in history.catalogue.pages(self.wanted, part.after, part.until)
        )
        with plain_errors(history.address.shown):
            for page in chain([part.late], pages):
                planned = (exported_as(each, part.duplicates.get(at)) for at, each in page)
                due = [each for each in planned if each.records]
                stored = history.facts_and_origins([each.records[0].id for each in due])
                for (records, contradicts), (facts, origin) in zip(due, stored, strict=True):
                    listing, ids = records[0], [each.id for each in records]
                    if len(records) > 1:
                        views = [RecordView(each, view_of(history, each.id)) for each in records]
                        (listing, view), facts = pool_cards(views)
                        origin = view.origin
                    names = listing.id, listing.hand, listing.source
                    yield HandLabel(*names, listing.date, ids, contradicts), facts, origin

    def _played(
        self, label: HandLabel, facts: list[Fact], origin: Origin | None
    ) -> tuple[HandLabel, Hand, Ruling, Report]:
        with undamaged(label.id):
            if self.names is not None:
                assert isinstance(facts[0], Opening)
                label, facts = self.names.label(label, facts[0]), self.names.facts(facts)
            ruling = rule_on(hand := games.play(facts))
        line, lines = (origin.line or None, origin.lines) if origin else (None, ())
        report = report_on(ruling, label.source, label.hand, line, lambda: lines, self.language)
        return label, hand, ruling, report
