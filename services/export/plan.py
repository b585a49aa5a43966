"""Which hand goes in which part, worked out from the catalogue alone."""

from bisect import bisect_left
from collections.abc import Iterator
from hashlib import sha256

from cardspeak.release import EDITION
from cardspeak.services.export.folder import Part
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import PAGE, Filter, Listing

PART_HANDS = 5_000


class Batch:
    """A part as the store has it now."""

    def __init__(self, after: int, until: int) -> None:
        self.after, self.until = after, until
        self.live: list[int] = []
        self.late: dict[int, Listing] = {}
        self.size = self.merged = 0
        self._hands, self._records = sha256(), sha256(b"%d" % EDITION)

    def add(self, records: list[Listing]) -> None:
        self.size += 1
        self.merged += len(records) - 1
        self._hands.update(records[0].id.encode())
        self._records.update("".join([record.id for record in records[1:]]).encode())

    def part(self) -> Part:
        digests = self._hands.hexdigest()[:32], self._records.hexdigest()[:32]
        return Part(self.after, self.until, self.live, list(self.late), *digests)


class Plan:
    """A hand stands where its first record does. What is stored after the plan is made waits."""

    def __init__(self, history: HandHistory, wanted: Filter, noted: list[Part]) -> None:
        self._catalogue, self._wanted, self._head = history.catalogue, wanted, history.head()
        self.batches = [Batch(part.after, part.until) for part in noted]
        self.live = 0
        self.later: set[int] = set()  # The positions of records that agree with an earlier one.
        self._records: dict[str, list[Listing]] = {}  # By the id of the first.
        self._noted = len(noted)
        self._place(noted, self._versions())

    def records_of(self, first: Listing) -> list[Listing]:
        return self._records.get(first.id) or [first]

    def _versions(self) -> dict[str, list[Listing]]:
        versions: dict[str, list[Listing]] = {}
        for _, listing in self._listings():
            if listing.version_of and not listing.conflict:
                versions.setdefault(listing.version_of, []).append(listing)
        return versions

    def _place(self, noted: list[Part], versions: dict[str, list[Listing]]) -> None:
        ends = [part.until for part in noted]
        was_live = {position for part in noted for position in part.live}
        late = {position: number for number, part in enumerate(noted) for position in part.late}
        for batch, part in zip(self.batches, noted, strict=True):
            batch.live = part.live
        for position, listing in self._listings():
            # The filter may have passed over a hand's first record, and the next then leads.
            first = listing.id if listing.conflict else listing.version_of or listing.id
            if others := versions.pop(first, None):
                self._records[listing.id] = [listing, *(o for o in others if o.id != listing.id)]
            elif first != listing.id:
                self.later.add(position)
                continue
            self.live += listing.live
            if position in was_live:
                if listing.live:
                    continue
                batch = self.batches[late[position]] if position in late else self._open()
                batch.late[position] = listing
            elif (number := bisect_left(ends, position)) < len(ends):
                batch = self.batches[number]
            else:
                batch = self._open()
                batch.until = position
                if listing.live:
                    batch.live.append(position)
                    continue
            batch.add(self.records_of(listing))
        if self.batches[self._noted :] and not self.batches[-1].size:
            self.batches.pop()  # Nothing is new but hands that are still live.
        if not self.batches:
            self._open()  # Tables with no rows are still tables.

    def _open(self) -> Batch:
        if len(self.batches) == self._noted or self.batches[-1].size == PART_HANDS:
            end = self.batches[-1].until if self.batches else 0
            self.batches.append(Batch(end, end))
        return self.batches[-1]

    def _listings(self) -> Iterator[tuple[int, Listing]]:
        after = 0
        while after < self._head and (page := self._catalogue.page(self._wanted, after, PAGE)):
            yield from (entry for entry in page if entry[0] <= self._head)
            after = page[-1][0]
