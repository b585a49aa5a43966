"""Imports records. A batch is one transaction, so an import can be stopped and run again.

Hands that arrive whole do not go through the aggregate and the application's `save`, which were
measured at three times the cost. They share the recorder's `Commit`, and so its projector.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain
from typing import NamedTuple

from eventsourcing.persistence import IntegrityError

from cardspeak.domain import games
from cardspeak.formats.input.records import (
    LEAST_CHARS,
    RawHands,
    Record,
    SummaryRecord,
    Unreadable,
    batches,
)
from cardspeak.formats.presets.options import ChosenRules
from cardspeak.projections.across.tournaments.notes import HandNotes
from cardspeak.projections.ruling import Verdict
from cardspeak.services.runtime.parallel import map_chunks
from cardspeak.services.store import text_index
from cardspeak.services.store.aggregate import HandAggregate, RequestMark, Superseded
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.duplicates import MAX_RECORDS_COMPARED, RecordComparer
from cardspeak.services.store.matching import Matcher, ReadingMatch, with_neighbours
from cardspeak.services.store.readings import Readings, TextReading
from cardspeak.services.store.recorder import Commit, Overtaken
from cardspeak.services.store.tournaments import Added
from cardspeak.services.store.whole_hands import Prepared, Preparer

BATCH_HANDS, BATCH_CHARS = 1_000, 1 << 20
# A tournament's tables may be in different files, so its hands wait to be put in order of play.
WAITING_HANDS = 20_000
CHUNK_CHARS = 1 << 19  # Enough that a worker is still busy when a batch has been committed.


@dataclass(slots=True)
class Imported:
    """Each hand counts once, as `imported`, a duplicate, `superseded` or `unreadable`.

    `conflicts`, `faulty` and `unsupported` are among the imported.
    """

    #: Hands that were newly stored, with the faulty, unsupported and conflicting ones.
    imported: int = 0
    duplicates: int = 0  #: Hands that were already stored, from whichever file.
    conflicts: int = 0  #: Records that contradict a stored hand. Both are kept.
    unreadable: int = 0  #: Hands that were not stored. Each is reported on standard error.
    faulty: int = 0
    unsupported: int = 0
    superseded: int = 0  #: Hands whose text was already stored, but is now read differently.
    summaries: int = 0  #: Tournament summaries that were new.


class Placed(NamedTuple):
    """The id that a record is stored under, and whether this import stored it."""

    id: str
    is_new: bool
    supersedes: tuple[str, ...] = ()


class Importer:
    def __init__(
        self,
        history: HandHistory,
        rules: ChosenRules | None,
        token: str = "",
        on_commit: Callable[[range, list[bytes]], object] | None = None,
    ) -> None:
        """`token` is the id of the access token that sent the hands, if any did.

        `on_commit` is given each commit's positions and event hashes.
        """
        self._history, self._rules, self._on_commit = history, rules, on_commit
        self._sender = RequestMark(b"", b"", 0, token) if token else None
        self._readings = Readings(history)
        self._preparer = Preparer(self._readings.secret, rules, self._sender)
        self._in_tournaments: list[HandNotes] = []
        self.counts = Imported()

    def run(
        self,
        hands: Iterable[RawHands],
        on_unreadable: Callable[[Unreadable], object],
        jobs: int | None = 1,
    ) -> Imported:
        """`jobs` processes parse and pack the hands, and this one stores them, in their order."""

        def readable(chunks: Iterable[list[Prepared]]) -> Iterator[TextReading]:
            for chunk in chunks:
                self.store_summaries([each for each in chunk if isinstance(each, SummaryRecord)])
                for each in chunk:
                    if isinstance(each, TextReading):
                        yield each
                    elif isinstance(each, Unreadable):
                        self.counts.unreadable += 1
                        on_unreadable(each)

        with closing(map_chunks(self._preparer.read, hands, jobs, CHUNK_CHARS)) as chunks:
            for _ in self._import(readable(chunks)):
                pass
        return self.counts

    def store(self, records: Iterable[Record]) -> list[Placed]:
        groups = batches(records, lambda record: LEAST_CHARS + len(record.text), CHUNK_CHARS)
        readings = chain.from_iterable(map(self._preparer.ready, groups))
        return list(map(_placed, self._import(readings)))

    def store_summaries(self, summaries: Sequence[SummaryRecord]) -> list[Added]:
        added = self._history.tournaments.add_summaries(summaries, self._sender)
        self.counts.summaries += sum(each.first <= each.last for each in added)
        return added

    def supersede(self, readings: Sequence[TextReading]) -> list[Placed]:
        """Stores new readings of kept text, each in place of the hand that it `replaces`."""
        text_index.complete(self._history.database, self._history.hand_mapper)
        return [_placed(match) for batch in _batches(readings) for match in self._store(batch)]

    def _import(self, readings: Iterable[TextReading]) -> Iterator[ReadingMatch]:
        text_index.complete(self._history.database, self._history.hand_mapper)
        for batch in _batches(with_neighbours(readings)):
            for match in self._store(batch):
                self._count(match)
                if match.is_new and (whole := match.reading.whole) and whole.notes:
                    self._in_tournaments.append(whole.notes)
                yield match
            if len(self._in_tournaments) >= WAITING_HANDS:
                self._tell_tournaments()
        self._tell_tournaments()

    def _tell_tournaments(self) -> None:
        hands, self._in_tournaments = self._in_tournaments, []
        self._history.tournaments.add_hands(hands)

    def _store(self, batch: Sequence[TextReading]) -> list[ReadingMatch]:
        done: list[ReadingMatch] = []
        failed: object = None  # The last failed attempt. If it fails again, no race caused that.
        while rest := batch[len(done) :]:
            matcher = Matcher(self._history, self._readings, rest)
            matches = matcher.matches()
            try:
                self._append(matches, matcher.stored_records)
            except IntegrityError as error:  # Another writer got to some of these hands first.
                tried = [(_placed(m), [old.version for old in m.outdated]) for m in matches]
                if tried == failed and not isinstance(error, Overtaken):
                    raise
                failed = tried
            else:
                done += matches
        return done

    def _append(
        self, matches: Sequence[ReadingMatch], stored_records: dict[str, list[str]]
    ) -> None:
        history, now = self._history, datetime.now(UTC)
        commit = Commit(RecordComparer(history.facts_of))
        for match in matches:
            if match.is_new:
                self._add_hand(commit, match, stored_records)
            for old in match.outdated:
                by, sender = Superseded(match.id), self._sender
                event = HandAggregate.Replaced(old.id, old.version + 1, now, by, request=sender)
                commit.rows += history.recorder.chained([history.mapper.to_stored_event(event)], {})
                commit.events.append(event)
        if commit.hands or commit.rows:
            positions = commit.write(history.database)
            if self._on_commit:
                self._on_commit(positions, commit.hashes())

    def _add_hand(
        self, commit: Commit, match: ReadingMatch, stored_records: dict[str, list[str]]
    ) -> None:
        reading, whole, earlier = match.reading, match.reading.whole, []
        if reading.lineage:
            earlier = commit.compared[reading.lineage] = stored_records[reading.lineage]
        if whole is None or whole.id != match.id or match.outdated or earlier:
            rules, supersedes = self._rules_for(match), _placed(match).supersedes
            whole, hand = self._preparer.remade(reading, match.id, rules, supersedes)
            commit.comparer.unsaved[match.id] = hand.facts
            earlier = [each for each in earlier if each not in supersedes]
            match.conflict = commit.comparer.conflicts_with(match.id, earlier)
        commit.hands.append(whole)
        match.verdict = whole.verdict

    def _rules_for(self, match: ReadingMatch) -> ChosenRules | None:
        """The rules to import with: the superseded hand's chosen rules, if it had any pinned."""
        if not match.outdated:
            return self._rules
        stored = match.outdated[0]
        chosen = self._readings.rules_chosen_for(stored, match.reading.record)
        return chosen if games.pinned_rules(stored.hand.opening) else self._rules or chosen

    def _count(self, match: ReadingMatch) -> None:
        counts = self.counts
        is_conflict = match.conflict and self._still_conflicts(match.reading.lineage or "")
        if match.outdated:
            counts.superseded += 1
        elif not match.is_new:
            counts.duplicates += 1
        else:
            counts.imported += 1
            counts.conflicts += is_conflict
            counts.faulty += match.verdict == Verdict.FAULTY
            counts.unsupported += match.verdict == Verdict.UNSUPPORTED

    def _still_conflicts(self, lineage: str) -> bool:
        """Whether a hand's records still conflict after outdated readings are superseded."""
        by_lineage = self._history.catalogue.by_lineage
        better = []
        for listing in by_lineage(lineage, MAX_RECORDS_COMPARED):
            again = self._readings.again(self._history.load(listing.id))
            if again.readings and not again.is_unchanged:
                again.readings[0].replaces = listing.id
                better.append(again.readings[0])
        if not better:
            return True
        Importer(self._history, None).supersede(better)
        return any(listing.conflict for listing in by_lineage(lineage, MAX_RECORDS_COMPARED))


def _placed(match: ReadingMatch) -> Placed:
    return Placed(match.id, match.is_new, tuple([each.id.hex for each in match.outdated]))


def _batches(readings: Iterable[TextReading]) -> Iterator[list[TextReading]]:
    """Yields batches. A hand's second record starts a new one, so the first is stored by then."""
    batch: list[TextReading] = []
    keys: set[str | None] = set()
    size = 0
    for reading in readings:
        own_keys = {reading.id, reading.lineage, reading.text_key} - {None}
        if len(batch) == BATCH_HANDS or size > BATCH_CHARS or not keys.isdisjoint(own_keys):
            yield batch
            batch, keys, size = [], set(), 0
        batch.append(reading)
        keys |= own_keys
        size += reading.size
    if batch:
        yield batch
