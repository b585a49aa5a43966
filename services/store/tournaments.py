"""Finds tournaments' streams in the log, and adds to them."""

import hmac
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple, cast
from uuid import UUID

from eventsourcing.application import project_aggregate
from eventsourcing.persistence import IntegrityError

from cardspeak.domain.tournament.facts import LaterFact, TournamentOpened
from cardspeak.domain.tournament.terms import BuyIn, TournamentTerms
from cardspeak.formats.input.records import SummaryRecord
from cardspeak.projections.across.tournaments.notes import HandNotes, new_facts
from cardspeak.services.store import packer
from cardspeak.services.store.aggregate import RequestMark
from cardspeak.services.store.database import in_pages, marks
from cardspeak.services.store.errors import undamaged
from cardspeak.services.store.log import Head
from cardspeak.services.store.tournament_aggregate import (
    SummaryFile,
    TournamentAggregate,
    TournamentEvent,
)

if TYPE_CHECKING:
    from cardspeak.services.store.application import HandHistory

CACHED_EVENTS = 200_000  # Those of the tournaments in play, so that each write need not read them.
TRIES = 20
PAGE = 500

_Change = tuple[TournamentOpened, Callable[[TournamentAggregate], object]]


class TournamentName(NamedTuple):
    site: str
    number: str


class Added(NamedTuple):
    id: str
    first: int  # The index of the first new event.
    last: int  # That of the stream's last event. It is less than `first` if nothing was new.


class Tournaments:
    def __init__(self, history: "HandHistory") -> None:
        self._history, self._lock = history, Lock()
        self._cache: OrderedDict[str, tuple[TournamentAggregate, Head]] = OrderedDict()

    @property
    def are_indexed(self) -> bool:
        """False for a store of format 1, which has no tournament streams and no index of hands."""
        with self._history.database.connect() as sql:
            return sql.has_packs()

    def page(
        self, site: str | None, after: TournamentName | None, limit: int, number: str = ""
    ) -> list[TournamentName]:
        """The tournaments that have a stream or a hand, by site and number."""
        if not self.are_indexed:
            return []
        filters = {"site = ?": site, "number = ?": number or None}
        conditions = [text for text, value in filters.items() if value is not None]
        where = " AND ".join(["(site, number) > (?, ?)", *conditions])
        values = *(after or ("", "")), *(value for value in filters.values() if value is not None)
        names = {
            TournamentName(*row)
            for table in ("tournaments", "tournament_hands")
            for row in self._history.database.rows(
                f"SELECT DISTINCT site, number FROM {table} WHERE {where}"
                f" ORDER BY 1, 2 LIMIT {limit}",
                *values,
            )
        }
        return sorted(names)[:limit]

    def names(self, site: str | None) -> Iterator[TournamentName]:
        after = None
        while page := self.page(site, after, PAGE):
            yield from page
            after = page[-1]

    def count_hands(self, name: TournamentName) -> int:
        """How many records of its hands are stored, a hand's other readings included."""
        query = "SELECT count(*) FROM tournament_hands WHERE site = ? AND number = ?"
        return int(self._history.database.rows(query, *name)[0][0]) if self.are_indexed else 0

    def ids(self, name: TournamentName) -> list[str]:
        """The streams with this number: one for each buy-in."""
        query = "SELECT id FROM tournaments WHERE site = ? AND number = ? ORDER BY position"
        rows = self._history.database.rows(query, *name) if self.are_indexed else []
        return [stream_id for (stream_id,) in rows]

    def sites_of(self, ids: Sequence[str]) -> dict[str, str]:
        """The site of each of these streams that is a tournament's."""
        if not (ids and self.are_indexed):
            return {}
        parts = in_pages(ids, PAGE)
        query, rows = "SELECT id, site FROM tournaments WHERE id IN", self._history.database.rows
        return dict(row for part in parts for row in rows(f"{query} ({marks(part)})", *part))

    def load(self, stream_id: str) -> TournamentAggregate:
        with undamaged(stream_id):
            stream: TournamentAggregate = self._history.repository.get(UUID(stream_id))
        return stream

    def add_hands(self, hands: Iterable[HandNotes]) -> None:
        """Adds the entries, moves, purchases, bounties and places that these hands show."""
        own: defaultdict[TournamentOpened, list[HandNotes]] = defaultdict(list)
        for notes in hands:
            details = notes.details
            own[TournamentOpened(details.site, details.tournament, notes.buy_in)].append(notes)
        if own and self.are_indexed:  # Hands alone are no reason to change a store's format.
            self._write([(opening, partial(_add_hands, each)) for opening, each in own.items()])

    def add_summaries(
        self, records: Sequence[SummaryRecord], sender: RequestMark | None = None
    ) -> list[Added]:
        """A summary that says just what a stored one says adds nothing."""
        changes: list[_Change] = [
            (TournamentOpened(r.site, r.number, r.summary.buy_in), partial(_add_summary, r))
            for r in records
        ]
        return self._write(changes, sender) if changes else []

    def add_facts(
        self, name: TournamentName, facts: Sequence[LaterFact], request: RequestMark
    ) -> Added:
        """Adds what a platform states. Raises IntegrityError if another served the request."""
        buy_ins = (fact.buy_in for fact in facts if isinstance(fact, TournamentTerms))
        buy_in: BuyIn | None = next(buy_ins, None)
        changes: list[_Change] = [(TournamentOpened(*name, buy_in), partial(_add_facts, facts))]
        return self._write(changes, request)[0]

    def _write(self, changes: Sequence[_Change], mark: RequestMark | None = None) -> list[Added]:
        """Makes the changes in one transaction, and again if another process wrote first."""
        packer.upgrade(self._history.database)
        with self._lock:
            for _ in range(TRIES):
                try:
                    return self._try(changes, mark)
                except IntegrityError:
                    continue
            return self._try(changes, mark)

    def _try(self, changes: Sequence[_Change], mark: RequestMark | None) -> list[Added]:
        streams: dict[TournamentName, list[TournamentAggregate]] = {}
        heads: dict[str, Head] = {}
        events: list[TournamentEvent] = []
        added = []
        for opening, change in changes:
            name = TournamentName(opening.site, opening.number)
            if name not in streams:
                streams[name] = [self._take(stream_id, heads) for stream_id in self.ids(name)]
            stream = self._stream_for(opening, streams[name])
            change(stream)
            new = cast(list[TournamentEvent], stream.collect_events())
            added.append(Added(stream.id.hex, stream.version + 1 - len(new), stream.version))
            if new and mark:
                new[-1] = replace(new[-1], request=replace(mark, first=added[-1].first))
            events += new
        if events:
            self._history.save(*events, heads=heads)
        for stream in (stream for own in streams.values() for stream in own):
            self._cache[stream.id.hex] = stream, heads[stream.id.hex]
        size = sum(head.version for _, head in self._cache.values())
        while size > CACHED_EVENTS and len(self._cache) > 1:
            size -= self._cache.popitem(last=False)[1][1].version
        return added

    def _stream_for(
        self, opening: TournamentOpened, streams: list[TournamentAggregate]
    ) -> TournamentAggregate:
        for stream in streams:
            if stream.tournament.is_priced(opening.buy_in):
                return stream
        # The id follows from the name, so the log itself refuses a second stream in a race.
        name = repr(("tournament", opening.site, opening.number, len(streams))).encode()
        stream_id = UUID(bytes=hmac.digest(self._history.secret(), name, "sha256")[:16])
        streams.append(TournamentAggregate.open(stream_id, opening))
        return streams[-1]

    def _take(self, stream_id: str, heads: dict[str, Head]) -> TournamentAggregate:
        """Takes a stream out of the cache, so that a write that fails leaves no trace there."""
        stream, head = self._cache.pop(stream_id, (None, None))
        with self._history.open_log() as log:
            is_current = head is not None and log.holds({stream_id: head})
        if stream is None or head is None or not is_current:
            events, head = self._history.stream_and_head(stream_id)
            stream = cast(TournamentAggregate, project_aggregate(None, events))
        assert head is not None
        heads[stream_id] = head
        return stream


def _add_hands(hands: list[HandNotes], stream: TournamentAggregate) -> None:
    hands.sort(key=lambda notes: (notes.at, len(notes.details.number), notes.details.number))
    for fact in new_facts(stream.tournament, hands):
        stream.state(fact, from_hand=True)


def _add_summary(record: SummaryRecord, stream: TournamentAggregate) -> None:
    if not stream.tournament.has(record.summary):
        stream.state(record.summary, file=SummaryFile(record.source, record.text))


def _add_facts(facts: Sequence[LaterFact], stream: TournamentAggregate) -> None:
    for fact in facts:
        stream.state(fact)
