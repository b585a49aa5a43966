"""Brings stored hands up to date: reads their kept text again, and rules on their facts again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum

from eventsourcing.persistence import IntegrityError

from cardspeak.formats.input.records import Record, Unreadable
from cardspeak.formats.wording import word
from cardspeak.projections.receipt import Receipt, receipt_for
from cardspeak.projections.replay import rule_on
from cardspeak.release import EDITION
from cardspeak.services.runtime.progress import JobProgress
from cardspeak.services.store.aggregate import HandAggregate
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter, Listing
from cardspeak.services.store.errors import undamaged
from cardspeak.services.store.importer import Importer
from cardspeak.services.store.readings import Readings, Rereading, TextReading
from cardspeak.services.store.source_text import lacks_context

HANDS_AT_ONCE = 200


class RereadOutcome(StrEnum):
    SUPERSEDED = "superseded"  #: The text is now read differently, and is stored under a new id.
    RULED_AGAIN = "ruled_again"  #: The same facts give another result, stored as a further receipt.
    FOUND = "found"  #: Its text holds a further hand, which is now stored.
    UNREADABLE = "unreadable"  #: Today's readers refuse its text, so the old reading stands.
    NEEDS_FILE = "needs_file"  #: Its kept text is not enough, so its file must be imported again.


@dataclass(frozen=True, slots=True)
class Change:
    outcome: RereadOutcome
    id: str
    hand: str
    source: str
    line: int | None
    before: Receipt | None = None  #: The old result.
    after: Receipt | None = None  #: The new result.
    new_id: str | None = None  #: The id of the new reading. A dry run gives none.
    cause: str | None = None  #: Why the text is unreadable.


@dataclass(slots=True)
class Reread:
    """How many ended hands there were, and how many had each `RereadOutcome`, or none."""

    hands: int = 0
    unchanged: int = 0
    superseded: int = 0
    ruled_again: int = 0
    found: int = 0
    unreadable: int = 0
    needs_file: int = 0


class Rereader:
    """Runs `reread`. It may be stopped at any time, and a second run does only what is left."""

    def __init__(self, history: HandHistory, language: str, *, dry_run: bool) -> None:
        self._history, self._language, self._dry_run = history, language, dry_run
        self._readings, self._importer = Readings(history), Importer(history, None)

    def run(self, on_change: Callable[[Change], object], progress: JobProgress | None) -> Reread:
        counts, head = Reread(), self._history.head()
        for page in self._history.catalogue.pages(Filter(live=False), 0, head, HANDS_AT_ONCE):
            changes = self._update([listing for _, listing in page])
            counts.hands += len(page)
            counts.unchanged += len(page) - len({change.id for change in changes})
            for change in changes:
                setattr(counts, change.outcome, getattr(counts, change.outcome) + 1)
                on_change(change)
            if progress:
                progress(page[-1][0], head)
        return counts

    def _update(self, listings: list[Listing]) -> list[Change]:
        events = self._history.events_of_each([listing.id for listing in listings])
        changes: list[Change] = []
        better: dict[int, TextReading] = {}  # Keyed by index in `changes`.
        receipts: list[tuple[HandAggregate, Receipt]] = []
        for listing in listings:
            with undamaged(listing.id):
                stored = HandAggregate.rebuilt(events[listing.id])
                before, today = stored.latest_receipt, receipt_for(rule_on(stored.hand))
                assert before is not None
            line = (stored.origin.line or None) if stored.origin else None
            change = Change(
                RereadOutcome.SUPERSEDED, listing.id, listing.hand, listing.source, line
            )
            again = self._readings.again(stored)
            changes += self._further_hands(stored, again, change)
            if again.readings and not again.is_unchanged:
                reading = better[len(changes)] = again.readings[0]
                reading.replaces = listing.id
                as_read = receipt_for(rule_on(self._readings.play_for(stored, reading)))
                changes.append(replace(change, before=before, after=as_read))
                continue
            if not again.readings:
                changes += self._not_read(stored, again, change)
            if before.edition <= EDITION and (today, today.rules) != (before, before.rules):
                receipts.append((stored, today))
                outcome = RereadOutcome.RULED_AGAIN
                changes.append(replace(change, outcome=outcome, before=before, after=today))
        if not self._dry_run:
            stored_as = self._importer.supersede([*better.values()])
            for at, placed in zip(better, stored_as, strict=True):
                changes[at] = replace(changes[at], new_id=placed.id)
            self._store_receipts(receipts)
        return changes

    def _further_hands(
        self, stored: HandAggregate, again: Rereading, change: Change
    ) -> Iterator[Change]:
        """Imports the extra hands in a kept text, which an older parser ran together with it."""
        for record in again.rest:
            if not isinstance(record, Record):
                continue
            reading = self._readings.of(record)
            today = receipt_for(rule_on(self._readings.play_for(stored, reading)))
            found = Change(RereadOutcome.FOUND, change.id, record.hand, change.source, record.line)
            found = replace(found, after=today)
            if self._dry_run:
                if not self._history.catalogue.by_ids([reading.id]):
                    yield found
                continue
            rules = self._readings.rules_chosen_for(stored, record)
            (placed,) = Importer(self._history, rules).store([record])
            if placed.is_new:
                yield replace(found, new_id=placed.id)

    def _not_read(self, stored: HandAggregate, again: Rereading, change: Change) -> list[Change]:
        """Reports why a kept text gave no reading. A hand that never had a text is no problem."""
        if stored.origin is None or not stored.origin.text:
            return []
        if lacks_context(stored.origin):
            return [replace(change, outcome=RereadOutcome.NEEDS_FILE)]
        refusal = next((each for each in again.rest if isinstance(each, Unreadable)), None)
        cause = word(refusal.says, self._language) if refusal else None
        return [replace(change, outcome=RereadOutcome.UNREADABLE, cause=cause)]

    def _store_receipts(self, receipts: list[tuple[HandAggregate, Receipt]]) -> None:
        while receipts:
            now = datetime.now(UTC)
            events = [
                HandAggregate.RuledAgain(stored.id, stored.version + 1, now, receipt)
                for stored, receipt in receipts
            ]
            try:
                self._history.save(*events)
                return
            except IntegrityError:  # A dispute or another run has added to one of these hands.
                fresh = [(self._history.load(stored.id.hex), each) for stored, each in receipts]
                if [each.version for each, _ in fresh] == [each.version for each, _ in receipts]:
                    raise
                receipts = [
                    (stored, today)
                    for (stored, today), (was, _) in zip(fresh, receipts, strict=True)
                    if stored.later_receipts == was.later_receipts and not stored.superseded_by
                ]
