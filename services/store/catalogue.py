"""The index of stored hands. It holds nothing that the log does not."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from hashlib import sha256
from typing import Any

from eventsourcing.sqlite import SQLiteCursor, SQLiteDatastore

from cardspeak.domain.facts import Opening, UnsupportedHand
from cardspeak.domain.poker.facts import PokerStarted
from cardspeak.projections.receipt import Receipt
from cardspeak.projections.ruling import Status, Verdict
from cardspeak.services.store.aggregate import HandAggregate, Origin

PAGE = 500
SHORT_ID = 12
MAX_VERSIONS_COMPARED = 20
LIVE = "live"  # The source of a hand that was recorded as it was played.

SCHEMA = (
    """CREATE TABLE hands (
        position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, hand TEXT NOT NULL,
        source TEXT NOT NULL, site TEXT NOT NULL, table_name TEXT NOT NULL, date TEXT NOT NULL,
        time TEXT NOT NULL, game TEXT NOT NULL, verdict TEXT NOT NULL, status TEXT,
        players TEXT NOT NULL, rules TEXT NOT NULL, lineage TEXT, version_of TEXT,
        conflict INTEGER NOT NULL, live INTEGER NOT NULL, open_disputes INTEGER NOT NULL)""",
    "CREATE INDEX hands_by_hand ON hands (hand)",
    "CREATE INDEX hands_by_table ON hands (table_name) WHERE table_name != ''",
    "CREATE INDEX hands_by_date ON hands (date) WHERE date != ''",
    "CREATE INDEX hands_by_verdict ON hands (verdict)",
    "CREATE INDEX hands_by_lineage ON hands (lineage) WHERE lineage IS NOT NULL",
    "CREATE INDEX hands_in_play ON hands (position) WHERE live",
    "CREATE INDEX hands_in_dispute ON hands (position) WHERE open_disputes",
    """CREATE TABLE hand_players (
        player TEXT, position INTEGER, PRIMARY KEY (player, position)) WITHOUT ROWID""",
    """CREATE TABLE hand_rules (
        rule TEXT, position INTEGER, PRIMARY KEY (rule, position)) WITHOUT ROWID""",
)
_COLUMNS = (
    "id, hand, source, site, table_name, date, time, game, verdict, status, players, rules,"
    " version_of, conflict, live, open_disputes"
)


@dataclass(frozen=True, slots=True)
class Listing:
    """A stored hand, as `hands` lists it."""

    id: str
    hand: str
    source: str
    site: str
    table: str
    date: str
    time: str
    game: str
    verdict: str
    status: str | None
    players: tuple[str, ...]
    rules: tuple[str, ...]  # Those that found something.
    version_of: str | None = None  # The first stored record of the same hand.
    conflict: bool = False  # It contradicts an earlier record of that hand.
    live: bool = False  # It has not ended, and until it does nothing listed draws on its cards.
    open_disputes: int = 0


@dataclass(frozen=True, slots=True)
class Filter:
    """Dates are ISO 8601, whole or in part: 2009-07 is all of that month."""

    player: str | None = None
    table: str | None = None
    date: str | None = None
    since: str | None = None
    until: str | None = None
    verdict: str | None = None
    rule: str | None = None
    number: str | None = None
    site: str | None = None
    live: bool | None = None
    disputed: bool | None = None


_CONDITIONS = {
    "table": "table_name != '' AND table_name = :table",
    "date": "date != '' AND date BETWEEN :date AND :date || '~'",
    "since": "date != '' AND date >= :since",
    "until": "date != '' AND date <= :until || '~'",
    "number": "hand = :number",
}
# A partial index serves only a query that spells out its condition.
_FLAGS = {"live": "live", "disputed": "open_disputes"}
_JOINS = {
    "player": "JOIN hand_players USING (position)",
    "rule": "JOIN hand_rules USING (position)",
}


def listing_of(hand_id: str, opening: Opening, origin: Origin | None, receipt: Receipt) -> Listing:
    details, (source, hand) = opening.details, names_of(hand_id, opening, origin)
    return Listing(
        hand_id,
        hand,
        source,
        details.site,
        details.table,
        details.date,
        details.time,
        _game(opening),
        players=opening.players,
        **findings_of(opening, receipt),
    )


def findings_of(opening: Opening, receipt: Receipt) -> dict[str, Any]:
    """The fields of a listing that depend on the cards."""
    status = None if isinstance(opening, UnsupportedHand) else receipt.status
    return {"verdict": receipt.verdict, "status": status, "rules": receipt.rules}


def names_of(hand_id: str, opening: Opening, origin: Origin | None) -> tuple[str, str]:
    """A hand's source, and what reports call it."""
    if origin is not None:
        return origin.source, origin.hand
    return LIVE, opening.details.number or hand_id[:SHORT_ID]


def live_listing(started: HandAggregate.Started) -> Listing:
    """As a live hand is first listed. Without a date of its own, it has the day that it began."""
    so_far = Receipt(Verdict.UNDETERMINED, Status.OPEN, (), ())
    listing = listing_of(started.originator_id.hex, started.opening, None, so_far)
    date = listing.date or started.timestamp.astimezone(UTC).date().isoformat()
    return replace(listing, date=date, live=True)


def lineage_of(opening: Opening) -> str | None:
    """What two records of one hand share. PHH's numbers restart, so one alone is not enough."""
    details = opening.details
    if details.unique_number:  # Names and times may differ from one player's export to another's.
        return sha256(json.dumps([details.site, details.number]).encode()).hexdigest()[:32]
    if not (details.site and details.number and details.date):
        return None
    key = (details.site, details.number, details.table, details.date, details.time)
    return sha256(json.dumps([key, sorted(opening.players)]).encode()).hexdigest()[:32]


def add(cursor: SQLiteCursor, position: int, listing: Listing, lineage: str | None) -> None:
    row = [getattr(listing, name) for name in Listing.__slots__]
    row = [json.dumps(value) if isinstance(value, tuple) else value for value in row]
    cursor.execute(
        f"INSERT INTO hands (position, lineage, {_COLUMNS}) VALUES (?, ?{', ?' * len(row)})",
        (position, lineage, *row),
    )
    players = [(player, position) for player in listing.players]
    cursor.executemany("INSERT OR IGNORE INTO hand_players VALUES (?, ?)", players)
    cursor.executemany(
        "INSERT INTO hand_rules VALUES (?, ?)", [(r, position) for r in listing.rules]
    )


def end(cursor: SQLiteCursor, hand_id: str, opening: Opening, receipt: Receipt) -> None:
    """A live hand has closed. Only now may a later record of it be compared with it."""
    found = findings_of(opening, receipt)
    cursor.execute(
        "UPDATE hands SET verdict = ?, status = ?, rules = ?, lineage = ?, live = 0 WHERE id = ?",
        (
            found["verdict"],
            found["status"],
            json.dumps(found["rules"]),
            lineage_of(opening),
            hand_id,
        ),
    )
    cursor.executemany(
        "INSERT INTO hand_rules SELECT ?, position FROM hands WHERE id = ?",
        [(rule, hand_id) for rule in found["rules"]],
    )


def count_dispute(cursor: SQLiteCursor, hand_id: str, opened: bool) -> None:
    query = "UPDATE hands SET open_disputes = open_disputes + ? WHERE id = ?"
    cursor.execute(query, (1 if opened else -1, hand_id))


def versions(cursor: SQLiteCursor, lineage: str) -> list[str]:
    query = "SELECT id FROM hands WHERE lineage = ? ORDER BY position LIMIT ?"
    cursor.execute(query, (lineage, MAX_VERSIONS_COMPARED))
    return [row[0] for row in cursor.fetchall()]


class Catalogue:
    def __init__(self, datastore: SQLiteDatastore) -> None:
        self._datastore = datastore

    def search(self, wanted: Filter) -> Iterator[Listing]:
        """In the order stored, a page at a time, so that no read holds the store for long."""
        after = 0
        while page := self.page(wanted, after, PAGE):
            yield from (listing for _, listing in page)
            after = page[-1][0]

    def page(self, wanted: Filter, after: int, limit: int) -> list[tuple[int, Listing]]:
        """The first hands past a position, each with its own."""
        values = {name: getattr(wanted, name) for name in Filter.__slots__}
        given = [name for name, value in values.items() if value is not None]
        joins = " ".join(_JOINS[name] for name in given if name in _JOINS)
        conditions = [
            ("" if values[name] else "NOT ") + _FLAGS[name]
            if name in _FLAGS
            else _CONDITIONS.get(name, f"{name} = :{name}")
            for name in given
        ]
        where = " AND ".join(["position > :after", *conditions])
        query = f"SELECT position, {_COLUMNS} FROM hands {joins} WHERE {where} ORDER BY position"
        rows = self._rows(f"{query} LIMIT {limit}", {**values, "after": after})
        return [(row[0], _listing(row[1:])) for row in rows]

    def played_by(self, player: str, site: str, ids: Sequence[str]) -> list[str]:
        marks = ", ".join("?" * len(ids))
        # CROSS JOIN keeps SQLite from starting at all of the player's hands.
        query = (
            "SELECT id FROM hands CROSS JOIN hand_players USING (position)"
            f" WHERE player = ? AND site = ? AND id IN ({marks})"
        )
        return [row[0] for row in self._rows(query, (player, site, *ids))]

    def stored(self, ids: Sequence[str]) -> set[str]:
        marks = ", ".join("?" * len(ids))
        return {row[0] for row in self._rows(f"SELECT id FROM hands WHERE id IN ({marks})", ids)}

    def by_id(self, prefix: str, limit: int) -> list[Listing]:
        return self._listings(f"id BETWEEN ? AND ? || 'g' LIMIT {limit}", prefix, prefix)

    def by_number(self, hand: str, limit: int) -> list[Listing]:
        return self._listings(f"hand = ? ORDER BY position LIMIT {limit}", hand)

    def by_lineage(self, lineage: str) -> list[Listing]:
        where = f"lineage = ? ORDER BY position LIMIT {MAX_VERSIONS_COMPARED}"
        return self._listings(where, lineage)

    def originals(self, redeal: Listing, number: str) -> list[Listing]:
        """The hands that a re-deal may mean: one in its own file, else one at its own table."""
        others = "hand = ? AND id != ? AND"
        return self._listings(f"{others} source = ? LIMIT 2", number, redeal.id, redeal.source) or (
            self._listings(
                f"{others} site = ? AND table_name = ? AND status = 'void' LIMIT 2",
                *(number, redeal.id, redeal.site, redeal.table),
            )
        )

    def _listings(self, where: str, *values: str) -> list[Listing]:
        return list(
            map(_listing, self._rows(f"SELECT {_COLUMNS} FROM hands WHERE {where}", values))
        )

    def _rows(self, query: str, values: object) -> list[Any]:
        with self._datastore.transaction(commit=False) as cursor:
            cursor.execute(query, values)
            return list(map(tuple, cursor.fetchall()))


def _listing(row: Sequence[Any]) -> Listing:
    *head, players, rules, version_of, conflict, live, open_disputes = row
    values: list[Any] = [*head, tuple(json.loads(players)), tuple(json.loads(rules)), version_of]
    values += [bool(conflict), bool(live), open_disputes]
    return Listing(*values)


def _game(opening: Opening) -> str:
    if isinstance(opening, PokerStarted):
        return f"{opening.limit} {opening.game}"
    return opening.game if isinstance(opening, UnsupportedHand) else "thirteen"
