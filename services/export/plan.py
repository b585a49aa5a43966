"""Decides which part of an export each stored hand belongs in."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from typing import NamedTuple

from cardspeak.domain.facts import Opening
from cardspeak.release import EDITION
from cardspeak.services.access.records import group_by_hand, view_of
from cardspeak.services.export.folder import WrittenPart
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter, Listing
from cardspeak.services.store.database import Sql
from cardspeak.services.store.duplicates import record_groups
from cardspeak.services.store.errors import plain_errors
from cardspeak.services.store.scratch import ByPosition

PART_HANDS = 5_000


class Duplicate(NamedTuple):
    """How a record is exported when its hand has others."""

    records: list[Listing]  # The hand's selected records that agree. Only the first has these.
    contradicts: str | None = None  # The id of the hand's first record, if this one conflicts.


class PartContents(NamedTuple):
    """All that a writer needs to know of a part, besides the store."""

    after: int
    until: int
    live: set[int]
    late: list[tuple[int, Listing]]
    duplicates: dict[int, Duplicate]  # By position.


def exported_as(listing: Listing, duplicate: Duplicate | None) -> Duplicate:
    """`records` is empty if the listing is superseded, or another record stands for its hand."""
    return Duplicate([]) if listing.superseded_by else duplicate or Duplicate([listing])


class PlannedPart:
    """What a part should hold, given the store as it is now. See `WrittenPart` for the fields."""

    def __init__(self, after: int, until: int, live: list[int]) -> None:
        self.after, self.until, self.live = after, until, live
        self.late: dict[int, Listing] = {}
        self.size = self.merged = 0
        self._hands, self._records = sha256(), sha256(b"%d" % EDITION)

    def add(self, listing: Listing, duplicate: Duplicate | None) -> None:
        records, contradicts = exported_as(listing, duplicate)
        self._hands.update(listing.id.encode())
        others = [record.id for record in records if record.id != listing.id]
        if others or contradicts or not records:
            self._records.update(repr((listing.id, others, contradicts)).encode())
        self.size += bool(records)
        self.merged += len(others)

    def as_written(self) -> WrittenPart:
        digests = self._hands.hexdigest()[:32], self._records.hexdigest()[:32]
        return WrittenPart(self.after, self.until, self.live, list(self.late), *digests)


class Plan:
    """Puts each hand in the part of its first record. Hands stored meanwhile wait for next time.

    Only the parts and the live hands are held in memory. Duplicates are kept in `scratch`.
    """

    def __init__(
        self, history: HandHistory, wanted: Filter, written: list[WrittenPart], scratch: Sql
    ) -> None:
        self._history, self._wanted, self._head = history, wanted, history.head()
        self.parts = [PlannedPart(part.after, part.until, part.live) for part in written]
        self.live = 0
        self._duplicates = ByPosition[Duplicate](scratch)
        self._written = len(written)
        # A hand that ends while the plan is being made still counts as live.
        self._live = {each.id for _, each, _ in self._listings(Filter(live=True))}
        for group in record_groups(history.catalogue, self._head, self._opening_of):
            self._place_duplicates([each for each in group if each.id not in self._live])
        self._assign_parts(written)

    def contents(self, part: PlannedPart) -> PartContents:
        with plain_errors(self._history.address.shown):
            duplicates = self._duplicates.between(part.after + 1, part.until)
            for position in part.late:
                duplicates |= self._duplicates.between(position, position)
        return PartContents(part.after, part.until, {*part.live}, [*part.late.items()], duplicates)

    def _opening_of(self, hand_id: str) -> Opening:
        return view_of(self._history, hand_id).opening

    def _place_duplicates(self, group: list[Listing]) -> None:
        matching = self._history.catalogue.positions_of([each.id for each in group], self._wanted)
        positions = {hand_id: at for hand_id, at in matching.items() if at <= self._head}
        for agreeing, conflicting in group_by_hand(self._history, group) if positions else ():
            for listing, _ in conflicting:
                if listing.id in positions:
                    duplicate = Duplicate([listing], agreeing[0].listing.id)
                    self._duplicates.put(positions[listing.id], duplicate)
            records = [listing for listing, _ in agreeing if listing.id in positions]
            for nth, position in enumerate(sorted(positions[each.id] for each in records)):
                self._duplicates.put(position, Duplicate([] if nth else records))

    def _assign_parts(self, written: list[WrittenPart]) -> None:
        ends = [part.until for part in written]
        was_live = {position for part in written for position in part.live}
        late = {position: number for number, part in enumerate(written) for position in part.late}
        # A superseded reading keeps its place, so that its old part is written again.
        wanted = replace(self._wanted, with_superseded=True)
        for position, listing, duplicate in self._listings(wanted):
            is_live = listing.id in self._live
            self.live += is_live
            if position in was_live:
                if is_live:
                    continue
                planned = self.parts[late[position]] if position in late else self._last_open_part()
                planned.late[position] = listing
            elif (number := bisect_left(ends, position)) < len(ends):
                planned = self.parts[number]
            else:
                planned = self._last_open_part()
                planned.until = position
                if is_live:
                    planned.live.append(position)
                    continue
            planned.add(listing, duplicate)
        if self.parts[self._written :] and not self.parts[-1].size:
            self.parts.pop()  # Nothing is new but live hands, and more records of old ones.
        if not self.parts:
            self._last_open_part()  # An empty store still gets its tables, with no rows.

    def _last_open_part(self) -> PlannedPart:
        if len(self.parts) == self._written or self.parts[-1].size == PART_HANDS:
            end = self.parts[-1].until if self.parts else 0
            self.parts.append(PlannedPart(end, end, []))
        return self.parts[-1]

    def _listings(self, wanted: Filter) -> Iterator[tuple[int, Listing, Duplicate | None]]:
        for page in self._history.catalogue.pages(wanted, until=self._head):
            duplicates = self._duplicates.between(page[0][0], page[-1][0])
            yield from ((position, each, duplicates.get(position)) for position, each in page)
