"""Records into the log. A batch is one transaction, so an import can stop and run again."""

import hmac
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from eventsourcing.persistence import IntegrityError

from cardspeak.domain import games
from cardspeak.domain.facts import UnsupportedHand
from cardspeak.domain.poker.facts import CutOff
from cardspeak.formats.records import Record, Unreadable
from cardspeak.projections.ruling import Verdict
from cardspeak.services.store.aggregate import HandAggregate, Origin
from cardspeak.services.store.application import Entry, HandHistory, Overtaken
from cardspeak.services.store.catalogue import (
    Listing,
    lineage_of,
    listing_of,
)
from cardspeak.services.store.versions import beside

BATCH_HANDS, BATCH_CHARS = 250, 1 << 20
_LAST_IN_ITS_FILE = CutOff(certain=False)  # It is the same hand once the file has grown.


@dataclass(slots=True)
class Imported:
    """A hand is `imported`, a duplicate or `unreadable`. The rest count imported hands."""

    imported: int = 0
    duplicates: int = 0
    conflicts: int = 0
    unreadable: int = 0
    faulty: int = 0
    unsupported: int = 0


class Importer:
    def __init__(self, history: HandHistory, rules: games.HouseRules | None) -> None:
        self._history, self._rules = history, rules
        self._secret = history.secret()
        self.counts = Imported()

    def run(
        self, records: Iterable[Record | Unreadable], on_unreadable: Callable[[Unreadable], object]
    ) -> Imported:
        batch: dict[str, Record] = {}
        lineages: set[str | None] = set()
        size = 0
        for record in records:
            if isinstance(record, Unreadable):
                self.counts.unreadable += 1
                on_unreadable(record)
                continue
            hand_id, lineage = self.identify(record), lineage_of(record.opening)
            if hand_id in batch:
                self.counts.duplicates += 1
                continue
            # A second version is compared with the first, which must be stored by then.
            if len(batch) == BATCH_HANDS or size > BATCH_CHARS or (lineage and lineage in lineages):
                self._store(batch)
                batch, lineages, size = {}, set(), 0
            batch[hand_id] = record
            lineages.add(lineage)
            size += len(record.text)
        self._store(batch)
        return self.counts

    def identify(self, record: Record) -> str:
        """From the facts and the hand's key, under the store's secret so as to betray no card."""
        parts = [record.key.encode()]
        encode = self._history.codec.encode
        facts = [fact for fact in record.facts if fact != _LAST_IN_ITS_FILE]
        parts += [encode(fact).SerializeToString(deterministic=True) for fact in facts]
        if isinstance(record.opening, UnsupportedHand):  # It has no facts, so its text counts.
            lines = (line for line in record.text.splitlines() if not line.lstrip().startswith("#"))
            parts.append("".join("".join(lines).split()).encode())
        message = b"".join([len(part).to_bytes(4) + part for part in parts])
        return hmac.digest(self._secret, message, "sha256")[:16].hex()

    def _store(self, batch: dict[str, Record]) -> None:
        known = self._history.catalogue.stored(list(batch))
        while True:
            hands = [self._play(*item) for item in batch.items() if item[0] not in known]
            try:
                if hands:
                    self._history.save(*(hand for hand, _ in hands), entries=[e for _, e in hands])
                break
            except Overtaken:
                known = self._history.catalogue.stored(list(batch))
            except IntegrityError:  # Another import stored some of them first.
                before, known = known, self._history.catalogue.stored(list(batch))
                if known == before:
                    raise
        self.counts.duplicates += len(known)
        self._count([entry.listing for _, entry in hands])

    def _play(self, hand_id: str, record: Record) -> tuple[HandAggregate, Entry]:
        opening, *facts, _closed = record.facts_under(self._rules)
        source, name = record.source, record.hand
        origin = Origin(source, name, record.line, tuple(record.lines()), record.text)
        hand = HandAggregate.start(UUID(hand_id), opening, origin)
        for fact in facts:
            hand.observe(fact)
        listing = listing_of(hand_id, hand.hand.opening, origin, hand.close())
        lineage = lineage_of(record.opening)
        earlier = (
            [each.id for each in self._history.catalogue.by_lineage(lineage)] if lineage else []
        )
        if earlier:
            listing = beside(self._history, earlier, listing, hand.hand.facts)
        return hand, Entry(listing, lineage, games.pinned_rules(opening), earlier)

    def _count(self, stored: Sequence[Listing]) -> None:
        counts = self.counts
        counts.imported += len(stored)
        for listing in stored:
            counts.conflicts += listing.conflict
            counts.faulty += listing.verdict == Verdict.FAULTY
            counts.unsupported += listing.verdict == Verdict.UNSUPPORTED
