"""Queries on the log's own tables: its events, house rules, Merkle tree and checkpoints.

An event is either a row of `stored_events` or part of a row of `packed_hands`. `pack` moves events
while others read, so each read takes both tables in one statement.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import chain, groupby
from operator import attrgetter
from typing import Any, NamedTuple

from eventsourcing.persistence import DatabaseError

from cardspeak.services.store import pack_tables
from cardspeak.services.store.database import Sql, in_pages, marks, values_for
from cardspeak.services.store.errors import DamagedPack
from cardspeak.services.store.hash_chain import hash_of
from cardspeak.services.store.pack import EventRow, PackedHand, PackRow, unpack

NODES_AT_ONCE = 256
SCANNED_AT_ONCE = 4096  # Positions, in a search for events of some topics.


class Head(NamedTuple):
    """A hand's last event, whose hash covers all the hand's earlier events too."""

    version: int
    hash: bytes


class HandRows(NamedTuple):
    """What the log holds of one hand: its packed events, if any, and then its rows."""

    packed: PackedHand | None
    rows: list[EventRow]

    def all(self) -> list[EventRow]:
        return self.packed.rows() + self.rows if self.packed else self.rows

    def head(self) -> Head | None:
        if self.rows:
            return Head(self.rows[-1].version, hash_of(self.rows[-1].state))
        return self.packed and Head(len(self.packed.hashes) - 1, self.packed.hashes[-1])


class _Query(NamedTuple):
    text: str
    values: Sequence[object] = ()


# The two kinds of row have the same columns here. Only a pack has the last, its run.
_ROWS = (
    "SELECT $position, originator_id, originator_version, topic, state, CAST(NULL AS bigint)"
    " FROM stored_events"
)
_PACKS = "SELECT position, $hand, events, CAST(NULL AS text), pack, run FROM packed_hands"
_ROWS_IN_RANGE = """SELECT $position, originator_id, originator_version, topic, $state,
    CAST(NULL AS bigint) FROM stored_events WHERE $position BETWEEN ? AND ?"""
_PACKS_IN_RANGE = """SELECT position, $hand, events, CAST(NULL AS text), $pack, run
    FROM packed_hands WHERE position $among (
    SELECT position FROM packed_hands WHERE position BETWEEN ? AND ?
    UNION SELECT first FROM packed_positions WHERE position BETWEEN ? AND ?
    UNION SELECT position FROM packed_hands WHERE position + run > ?
        AND position = (SELECT max(position) FROM packed_hands WHERE position < ?)))"""
_LAST_PACKED = """SELECT CAST(position + run - 1 AS bigint), 1 FROM packed_hands
    WHERE position = (SELECT max(position) FROM packed_hands)"""


class Log:
    def __init__(self, sql: Sql) -> None:
        self.sql = sql

    @property
    def id(self) -> str:
        """The log's name in checkpoints. It hashes the secret, so they vouch for that too."""
        return sha256(b"cardspeak log\0" + (self.sql.one("$secret") or b"")).hexdigest()[:32]

    def secret(self) -> bytes:
        if (secret := self.sql.one("$secret")) is None:
            raise DatabaseError("the secret is missing: malformed store")
        return bytes(secret)

    def size(self, *, roughly: bool = False) -> int:
        """The last position. `roughly` reads no derived table, and may miss a packed live hand."""
        return self._end(roughly=roughly)[0]

    def next_position(self) -> int:
        """Where to append. A damaged count must not put new events apart from the rest."""
        size, is_packed = self._end(roughly=False)
        if size and is_packed:
            _, packed = self._range(size, size)
            if [each.positions[-1] for each in packed] != [size]:
                raise DatabaseError("its last position is wrong: malformed store")
        return size + 1

    def walk(self) -> Iterator[EventRow | PackedHand]:
        """The whole log in order, from no derived table. Call it inside a transaction.

        A packed hand comes whole if no other event lies among its own, and otherwise as rows.
        """
        query = f"{_ROWS} UNION ALL {_PACKS}" if self.sql.has_packs() else _ROWS
        waiting: list[EventRow] = []  # A heap.
        for row in map(_typed, self.sql.stream(f"{query} ORDER BY 1")):
            while waiting and waiting[0].position <= row.position:
                yield heapq.heappop(waiting)
            if isinstance(row, EventRow):
                yield row
            elif row.run == row.events:
                yield unpack(row)
            else:
                for each in unpack(row).rows():
                    heapq.heappush(waiting, each)
        yield from sorted(waiting)

    def hands(self, *hands: str) -> dict[str, HandRows]:
        rows, packs = self._read(
            _Query(f"{_ROWS} WHERE originator_id IN ({marks(hands)})", hands),
            _Query(f"{_PACKS} WHERE hand IN ({marks(hands)})", list(map(bytes.fromhex, hands))),
        )
        opened = {each.hand: unpack(each) for each in packs}
        found = {hand: HandRows(opened.get(hand), []) for hand in hands}
        for row in sorted(rows, key=attrgetter("version")):
            found[row.hand].rows.append(row)
        return found

    def rows_of(self, hand: str) -> list[EventRow]:
        return self.hands(hand)[hand].all()

    def unpacked_rows_of(self, *hands: str) -> list[EventRow]:
        query = f"{_ROWS} WHERE originator_id IN ({marks(hands)}) ORDER BY 2, 3"
        return [EventRow(*row[:-1]) for row in self.sql.rows(query, *hands)]

    def rows_at(self, hands: Sequence[str], index: int) -> list[EventRow]:
        """The event at one index of each hand that has it, in no set order."""
        listed, ids = marks(hands), map(bytes.fromhex, hands)
        rows, packs = self._read(
            _Query(
                f"{_ROWS} WHERE originator_id IN ({listed}) AND originator_version = ?",
                (*hands, index),
            ),
            _Query(f"{_PACKS} WHERE hand IN ({listed}) AND events > ?", (*ids, index)),
        )
        return rows + [unpack(each).rows()[index] for each in packs]

    def row(self, hand: str, index: int) -> EventRow | None:
        return next(iter(self.rows_at([hand], index)), None)

    def has_unpacked(self, hands: Sequence[str]) -> bool:
        query = f"SELECT 1 FROM stored_events WHERE originator_id IN ({marks(hands)})"
        return bool(self.sql.one(query, *hands))

    def holds(self, heads: Mapping[str, Head]) -> bool:
        """Whether each hand still ends with the given event. Call it under the write lock."""
        if not (wanted := [(hand, head.version) for hand, head in heads.items()]):
            return True
        found = self.sql.rows(
            "SELECT column1, (SELECT $hash FROM stored_events"
            " WHERE originator_id = column1 AND originator_version >= column2"
            " ORDER BY originator_version DESC LIMIT 1)"
            f" FROM ({values_for(wanted)}) AS wanted",
            *chain.from_iterable(wanted),
        )
        return all(
            heads[hand].hash == stored if stored else heads[hand] == self.hands(hand)[hand].head()
            for hand, stored in found
        )

    def page(self, first: int, last: int, limit: int, topics: Sequence[str] = ()) -> list[EventRow]:
        """The first events in a range of positions, of any topic unless some are given."""
        found: list[EventRow] = []
        last, step = min(last, self.size()), SCANNED_AT_ONCE if topics else max(limit, 1)
        start = max(first, 1)
        while start <= last and len(found) < limit:
            end = min(start + step - 1, last)
            rows, packed = self._range(start, end)
            rows += [row for each in packed for row in each.rows() if start <= row.position <= end]
            found += [row for row in sorted(rows) if not topics or row.topic in topics]
            start = end + 1 if rows else self._first_after(end) or last + 1
        return found[:limit]

    def hashes_at(self, positions: Sequence[int]) -> dict[int, bytes]:
        """Event hashes by position. A position that the log lacks is left out."""
        found: dict[int, bytes] = {}
        numbered = enumerate(sorted(set(positions)))
        for _, consecutive in groupby(numbered, lambda pair: pair[1] - pair[0]):
            run = [position for _, position in consecutive]
            found |= self._hashes(run[0], run[-1])
        return found

    def hashes(self, start: int, end: int) -> list[bytes]:
        """The hashes of the events after position `start`, up to `end`."""
        found = self._hashes(start + 1, end)
        return [found[position] for position in sorted(found)]

    def rules(self, rules_id: str) -> str | None:
        text: str | None = self.sql.one("SELECT content FROM house_rules WHERE id = ?", rules_id)
        return text

    def all_rules(self) -> list[tuple[object, object]]:
        """Each stored set of house rules, as (id, text). A damaged store may hold any type."""
        return self.sql.rows("SELECT id, content FROM house_rules")

    def count_nodes(self) -> int:
        return int(self.sql.one("SELECT count(*) FROM tree"))

    def node(self, level: int, index: int) -> bytes | None:
        query = "SELECT hash FROM tree WHERE level = ? AND place = ?"
        found: bytes | None = self.sql.one(query, level, index)
        return found

    def nodes(self, places: Sequence[tuple[int, int]]) -> dict[tuple[int, int], bytes]:
        """The stored nodes among these, which are each a level and an index."""
        if not places:
            return {}
        rows = self.sql.rows(
            f"SELECT level, place, hash FROM ({values_for(places)}) AS wanted"
            " JOIN tree ON level = column1 AND place = column2",
            *chain.from_iterable(places),
        )
        return {(level, index): node for level, index, node in rows}

    def add_nodes(self, nodes: Sequence[tuple[int, int, bytes]]) -> None:
        for some in in_pages(nodes, NODES_AT_ONCE):  # Another process may have added them.
            query = f"INSERT INTO tree {values_for(some)} ON CONFLICT DO NOTHING"
            self.sql.rows(query, *chain.from_iterable(some))

    def checkpoints(self) -> Iterator[tuple[int, str]]:
        return self.sql.stream("SELECT number, document FROM checkpoints ORDER BY number")

    def last_checkpoint(self) -> str | None:
        text: str | None = self.sql.one("SELECT document FROM checkpoints ORDER BY number DESC")
        return text

    def checkpoints_made(self) -> object:
        return self.sql.one("SELECT value FROM settings WHERE name = 'checkpoints'")

    def add_checkpoint(self, number: int, document: str) -> None:
        self.sql.rows("INSERT INTO checkpoints VALUES (?, ?)", number, document)
        self.sql.rows("UPDATE settings SET value = ? WHERE name = 'checkpoints'", number)

    def _end(self, *, roughly: bool) -> tuple[int, int]:
        """The last position, and 1 if a pack has it or 0 if a row does."""
        scattered = "" if roughly else " UNION ALL SELECT max(position), 1 FROM packed_positions"
        ends = self._both(
            _Query("SELECT max($position), 0 FROM stored_events"), _Query(_LAST_PACKED + scattered)
        )
        return max((end or 0, is_packed) for end, is_packed in ends)

    def _first_after(self, position: int) -> int | None:
        """The far side of a gap, which damage can make too wide to step through."""
        tables = "packed_hands", "packed_positions"
        packed = (f"SELECT min(position) FROM {table} WHERE position > ?" for table in tables)
        firsts = self._both(
            _Query("SELECT min($position) FROM stored_events WHERE $position > ?", [position]),
            _Query(" UNION ALL ".join(packed), [position, position]),
        )
        return min((first for (first,) in firsts if first is not None), default=None)

    def _hashes(self, first: int, last: int) -> dict[int, bytes]:
        rows, packed = self._range(first, last)
        found = {row.position: hash_of(row.state or b"") for row in rows}
        for each in packed:
            pairs = zip(each.positions, each.hashes, strict=True)
            found.update(pair for pair in pairs if first <= pair[0] <= last)
        return found

    def _range(self, first: int, last: int) -> tuple[list[EventRow], list[PackedHand]]:
        """The rows in a range of positions, and the packed hands that have an event in it."""
        rows, packs = self._read(
            _Query(_ROWS_IN_RANGE, (first, last)),
            _Query(_PACKS_IN_RANGE, (first, last, first, last, first, first)),
        )
        return rows, list(map(self._unpack_or_recover, packs))

    def _unpack_or_recover(self, row: PackRow) -> PackedHand:
        """A range serves many hands, so the parity stands in for one that is damaged."""
        try:
            return unpack(row)
        except DamagedPack:
            return unpack(pack_tables.recovered(self.sql, row))

    def _read(self, of_rows: _Query, of_packs: _Query) -> tuple[list[EventRow], list[PackRow]]:
        found = list(map(_typed, self._both(of_rows, of_packs)))
        packs = [each for each in found if isinstance(each, PackRow)]
        return [each for each in found if isinstance(each, EventRow)], packs

    def _both(self, of_rows: _Query, of_packs: _Query) -> list[Any]:
        if not self.sql.has_seen_packs:
            rows = self.sql.rows(of_rows.text, *of_rows.values)
            if not self.sql.has_packs():  # Asked afterwards, since `pack` may have begun meanwhile.
                return rows
        query = f"{of_rows.text} UNION ALL {of_packs.text}"
        return self.sql.rows(query, *of_rows.values, *of_packs.values)


def _typed(row: Sequence[Any]) -> EventRow | PackRow:
    position, hand, number, topic, data, run = row
    if run is None:
        return EventRow(position, hand, number, topic, data)
    return PackRow(position, hand, number, run, data)
