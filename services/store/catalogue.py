"""Looks stored hands up in the catalogue: the tables `hands`, `hand_players` and `hand_rules`.

The catalogue holds nothing that the log does not. `projector.py` writes it.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from msgspec import Struct

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, Opening
from cardspeak.projections.across.identity import Identity, name_before_id, seat_called, seat_of
from cardspeak.projections.receipt import Receipt
from cardspeak.services.store.aggregate import Origin
from cardspeak.services.store.database import LAST_POSITION, Database, Sql, in_pages, marks

PAGE = 500
SHORT_ID = 12
LIVE = "live"  # The source of a hand that was recorded as it was played.
IMPORTED = "import"  # Shown as an imported hand's source to a reader who may not see the path.

# Stored format 1 has no column for a reading's successor, and must not change. So a superseded row
# has `conflict = 2`, and its successor's id in `lineage`, where no look-up by lineage will find it.
# Only `CURRENT`, `mark_superseded`, `_listing` and `Catalogue.record_ids` know this.
_SUPERSEDED = 2
CURRENT = f"conflict != {_SUPERSEDED}"

_Condition = tuple[str, tuple[object, ...]]  # SQL, and the values of its placeholders.
_COLUMNS = (
    "id, hand, source, site, table_name, date, time, game, verdict, status, players, rules,"
    " version_of, conflict, live, open_disputes, lineage"
)


@dataclass(frozen=True, slots=True)
class Listing:
    """A stored hand, as `hands` lists it."""

    id: str  #: The id that the store gave this record.
    hand: str  #: The record's own number, or the name that it is listed by.
    source: str
    site: str
    table: str
    date: str
    time: str
    game: str
    verdict: str
    status: str | None
    players: tuple[str, ...]
    rules: tuple[str, ...]  #: The ids of the rules that gave a finding.
    version_of: str | None = None  #: The first stored record of the same hand.
    conflict: bool = False  #: This record contradicts an earlier one of the same hand.
    live: bool = False  #: The hand has not ended, so no field here depends on its cards yet.
    open_disputes: int = 0
    superseded_by: str | None = None  #: The id of a newer reading of the same text.


@dataclass(frozen=True, slots=True)
class Filter:
    """Criteria for a search. Dates are ISO 8601, whole or partial: 2009-07 is all that month."""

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
    disputed: bool | None = None  # Also finds a superseded reading with an open dispute.
    with_superseded: bool | None = None
    identity: Identity | None = None  # Narrows `player`, which may mean several people, to one.


# For each filter that has an index: its table, a condition that uses the index, and an equal one
# that cannot. The database does not know which filter is the most selective, so `Catalogue` finds
# that out, and lets only that filter (the lead) use its index. Each ? is the filter's value.
_HAS = "EXISTS (SELECT 1 FROM hand_{0}s its WHERE its.position = hands.position AND {0} = ?)"
_INDEXED = {
    "number": ("hands", "hand = ?", "hand || '' = ?"),
    "player": ("hand_players", "player = ?", _HAS.format("player")),
    "player_with_id": (
        "hand_players",
        "player IN (?, ?)",
        _HAS.format("player").replace("player = ?", "player IN (?, ?)"),
    ),
    "rule": ("hand_rules", "rule = ?", _HAS.format("rule")),
    "table": ("hands", "table_name != '' AND table_name = ?", "nullif(table_name, '') = ?"),
    "verdict": ("hands", "verdict = ?", "verdict || '' = ?"),
    "disputed": ("hands", "$disputed", "open_disputes + 0 > 0"),
    "live": ("hands", "$live", "live + 0 > 0"),
    "day": ("hands", "date != '' AND date = ?", "date || '' = ?"),
}
_IN_TOURNAMENT = (
    "position IN (SELECT position FROM tournament_hands its WHERE its.site = ? AND its.number = ?)"
)
_SAMPLE = 200  # Index entries read to estimate how selective a filter is.
MOST_SORTED = 2000  # A filter with more hands than this is not sorted whole to find the newest.
# Selects each day in a range with its first and last position, in three index lookups per day.
_DAYS = """
    WITH RECURSIVE days (day) AS (
        SELECT min(date) FROM hands WHERE date != '' AND date >= ? UNION ALL
        SELECT (SELECT min(date) FROM hands WHERE date != '' AND date > day) FROM days WHERE day < ?
    )
    SELECT day,
        (SELECT min(position) FROM hands WHERE date != '' AND date = day),
        (SELECT max(position) FROM hands WHERE date != '' AND date = day)
    FROM days WHERE day <= ?"""


class Entry(Struct, gc=False):
    """What the catalogue is to hold of a new hand. It is quick to make, and to send on a pipe."""

    columns: tuple[Any, ...]  # Those of a `Listing`, from `id` to `status`.
    players: tuple[str, ...]
    rules: tuple[str, ...]
    tournament: tuple[str, str] | None  # A site and a number.
    live: bool = False
    lineage: str | None = None
    text_key: str | None = None
    supersedes: tuple[str, ...] = ()

    def row(self, position: int, version_of: str | None, conflict: bool) -> tuple[object, ...]:
        """A whole row of `hands`."""
        lists = json_list(self.players), json_list(self.rules)
        flags = int(conflict), int(self.live), 0
        return position, *self.columns, *lists, self.lineage, version_of, *flags


def entry_of(
    hand_id: str, opening: Opening, origin: Origin | None, receipt: Receipt, today: str = ""
) -> Entry:
    """`today` is the date of a live hand that gives none."""
    details, (source, hand) = opening.details, names_of(hand_id, opening, origin)
    verdict, status, rules = findings_of(opening, receipt).values()
    where = details.site, details.table, details.date or today, details.time
    columns = hand_id, hand, source, *where, opening.game_name, verdict, status
    tournament = (details.site, details.tournament) if details.tournament else None
    return Entry(columns, opening.players, rules, tournament)


def listing_of(hand_id: str, opening: Opening, origin: Origin | None, receipt: Receipt) -> Listing:
    entry = entry_of(hand_id, opening, origin, receipt)
    values: list[Any] = [*entry.columns, entry.players, entry.rules]
    return Listing(*values)


def findings_of(opening: Opening, receipt: Receipt) -> dict[str, Any]:
    """The fields of a listing that depend on the cards."""
    status = receipt.status if games.family_of(opening).rules else None
    return {"verdict": receipt.verdict, "status": status, "rules": receipt.rules}


def names_of(hand_id: str, opening: Opening, origin: Origin | None) -> tuple[str, str]:
    """A hand's source, and what reports call it."""
    if origin is not None:
        return origin.source, origin.hand
    return LIVE, opening.details.number or hand_id[:SHORT_ID]


def mark_superseded(sql: Sql, hand_id: str, by: str) -> None:
    query = "UPDATE hands SET conflict = ?, lineage = ?, version_of = NULL WHERE id = ?"
    sql.rows(query, _SUPERSEDED, by, hand_id)


def differ_only_in_conflict(one: Sequence[Any], other: Sequence[Any]) -> bool:
    """Whether two rows of `hands` for a later record of a hand differ only in `conflict`."""
    *head, version_of, conflict, live, open_disputes = other
    flipped = (*head, version_of, 1 - conflict, live, open_disputes)
    return version_of is not None and tuple(one) == flipped


class Catalogue:
    def __init__(
        self, database: Database, facts_of: Callable[[Sequence[str]], Mapping[str, Sequence[Fact]]]
    ) -> None:
        self._database, self._facts_of = database, facts_of

    def search(self, wanted: Filter) -> Iterator[Listing]:
        """Yields matching hands in stored order."""
        return (listing for page in self.pages(wanted) for _, listing in page)

    def pages(
        self, wanted: Filter, after: int = 0, until: int = LAST_POSITION, size: int = PAGE
    ) -> Iterator[list[tuple[int, Listing]]]:
        """The matching hands that start in a range of positions, a short query at a time."""
        while page := self._by_position(wanted, after, size, until=until):
            yield page
            after = page[-1][0]

    def page(
        self, wanted: Filter, after: int, limit: int, *, newest_first: bool = False
    ) -> list[tuple[int, Listing]]:
        """(position, listing) for the hands that follow position `after`. 0 is the start.

        They come in the order stored, or newest first: by the date and time of play, and then
        those with no date, the last stored first.
        """
        if not newest_first:
            return self._by_position(wanted, after, limit)
        # `after` must be a hand of the wanted site and player, or paging would leak its date.
        whose = Filter(
            wanted.player, site=wanted.site, with_superseded=True, identity=wanted.identity
        )
        found = self._among(("position = ?", (after,)), whose)
        last = next((listing for _, listing in found), None)
        if last and not last.date:
            return self._by_position(wanted, after, limit, undated=True)
        dated = self._by_date(wanted, (last.date, last.time, after) if last else None, limit)
        if len(dated) == limit or has_dates(wanted):
            return dated
        return dated + self._by_position(wanted, 0, limit - len(dated), undated=True)

    def of_tournament(self, site: str, number: str, wanted: Filter) -> list[Listing]:
        """The matching hands of one tournament, in stored order. Format 1 has no such index."""
        return [listing for _, listing in self._among((_IN_TOURNAMENT, (site, number)), wanted)]

    def positions_of(self, ids: Sequence[str], wanted: Filter) -> dict[str, int]:
        """The position of each of these hands that matches."""
        return {
            listing.id: position
            for some in in_pages(ids, PAGE)
            for position, listing in self._among((f"id IN ({marks(some)})", tuple(some)), wanted)
        }

    def in_order_of_number(self, until: int) -> Iterator[Listing]:
        """The current hands up to a position, with those that share a number next to each other."""

        def select(where: str, *values: object) -> list[tuple[int, Listing]]:
            return self._select({}, None, [(CURRENT, ()), (where, values)], "hand, position", PAGE)

        page = select("TRUE")
        while page:
            yield from (listing for position, listing in page if position <= until)
            position, last = page[-1]
            rest_of_number = select("hand = ? AND position > ?", last.hand, position)
            page = rest_of_number or select("hand > ?", last.hand)

    def latest_at(self, site: str, table: str, tournament: str) -> Iterator[Listing]:
        """The hands that were recorded live at tables of this name, the last begun first.

        `tournament` narrows the search where the store has an index for it, and no further.
        """
        conditions: list[_Condition] = [("site = ? AND source = ?", (site, LIVE))]
        with self._database.connect() as sql:
            is_indexed = bool(tournament) and sql.has_packs()
        if is_indexed:
            conditions.append((_IN_TOURNAMENT, (site, tournament)))
        lead, before = None if is_indexed else "table", LAST_POSITION
        while page := self._select(
            {"table": (table,)}, lead, [*conditions, ("position < ?", (before,))], "1 DESC", 4
        ):
            yield from (listing for _, listing in page)
            before = page[-1][0]

    def _among(self, few: _Condition, wanted: Filter) -> list[tuple[int, Listing]]:
        """The matching hands among a few that an index gives, in stored order."""
        conditions = [*_unindexed(wanted), few]
        if has_dates(wanted):
            conditions.append(("date != '' AND date || '' BETWEEN ? AND ?", date_range(wanted)))
        values = _indexed_values(wanted)
        return self._matching(wanted, values, None, conditions, "position", LAST_POSITION)

    def _by_date(
        self, wanted: Filter, before: Sequence[Any] | None, limit: int
    ) -> list[tuple[int, Listing]]:
        """Hands that have a date, newest first. `before` is a date, a time and a position."""
        values, conditions = _indexed_values(wanted), _unindexed(wanted)
        since, until = date_range(wanted)
        if before:
            conditions.append(("(date, time, position) < (?, ?, ?)", tuple(before)))
            until = min(until, before[0])

        def count(name: str) -> int:
            table, condition, _ = _INDEXED[name]
            some = f"SELECT 1 FROM {table} WHERE {condition} LIMIT {MOST_SORTED}"
            return int(self._database.rows(f"SELECT count(*) FROM ({some}) x", *values[name])[0][0])

        # A rare filter's hands are all sorted. Otherwise the index of dates is read backwards, and
        # the database sorts one day at a time until the page is full.
        rare = {name: hands for name in values if (hands := count(name)) < MOST_SORTED}
        lead = min(rare, key=rare.__getitem__, default=None)
        date = "date || ''" if lead else "date"
        conditions.append((f"{date} != '' AND {date} BETWEEN ? AND ?", (since, until)))
        order = f"{date} DESC, time DESC, position DESC"
        return self._matching(wanted, values, lead, conditions, order, limit)

    def _by_position(
        self,
        wanted: Filter,
        after: int,
        limit: int,
        *,
        undated: bool = False,
        until: int = LAST_POSITION,
    ) -> list[tuple[int, Listing]]:
        """Hands in stored order. With `undated`, only those with no date, in reverse order."""
        values, conditions = _indexed_values(wanted), _unindexed(wanted)
        span = (0, after - 1) if undated and after else (after + 1, until)
        if undated:
            conditions.append(("date = ''", ()))
        if has_dates(wanted):
            first_day, last_day = date_range(wanted)
            if not (days := self._database.rows(_DAYS, first_day, last_day, last_day)):
                return []
            dates, firsts, lasts = zip(*days, strict=True)
            span = max(span[0], min(firsts)), min(span[1], max(lasts))
            # The date index orders positions within one day. Several days would need a sort.
            if len(days) == 1:
                values["day"] = (dates[0],)
            else:
                conditions.append(("date || '' BETWEEN ? AND ?", (min(dates), max(dates))))
        within, order = "position BETWEEN ? AND ?", "position DESC" if undated else "position"

        def rarity(name: str) -> tuple[int, int]:
            table, condition, _ = _INDEXED[name]
            query = f"SELECT position FROM {table} WHERE {condition} AND {within} ORDER BY {order}"
            found = self._database.rows(f"{query} LIMIT {_SAMPLE}", *values[name], *span)
            last: int = found[-1][0] if found else 0
            return -len(found), -last if undated else last

        # The rarest filter leads. Its index is in position order, so a full page ends the search.
        lead = max(values, key=rarity) if len(values) > 1 else next(iter(values), None)
        return self._matching(wanted, values, lead, [*conditions, (within, span)], order, limit)

    def _matching(
        self,
        wanted: Filter,
        values: dict[str, tuple[object, ...]],
        lead: str | None,
        others: list[_Condition],
        order: str,
        limit: int,
    ) -> list[tuple[int, Listing]]:
        """Like `_select`, but leaves out namesakes, whose ids are only in the hands' facts."""
        if not (wanted.identity or "player_with_id" in values):
            return self._select(values, lead, others, order, limit)
        found: dict[int, Listing] = {}
        skip, size = 0, limit
        while len(found) < limit:
            rows = self._select(values, lead, others, order, size, skip)
            facts = self._facts_of([each.id for _, each in rows])
            found.update(row for row in rows if _is_seated(wanted, facts[row[1].id][0]))
            if len(rows) < size:
                break
            skip, size = skip + size, PAGE
        return list(found.items())[:limit]

    def _select(
        self,
        values: dict[str, tuple[object, ...]],
        lead: str | None,
        others: list[_Condition],
        order: str,
        limit: int,
        skip: int = 0,
    ) -> list[tuple[int, Listing]]:
        """Runs the search. Of the filters in `values`, only `lead` may use its index."""
        indexed = [(_INDEXED[name][1 if name == lead else 2], values[name]) for name in values]
        conditions = [*others, *indexed]
        table = _INDEXED[lead][0] if lead else "hands"
        rows = self._database.rows(
            f"SELECT position, {_COLUMNS} FROM {table}"
            f"{' JOIN hands USING (position)' * (table != 'hands')}"
            f" WHERE {' AND '.join(text for text, _ in conditions)}"
            f" ORDER BY {order} LIMIT {limit} OFFSET {skip}",
            *(value for _, given in conditions for value in given),
        )
        return [(row[0], _listing(row[1:])) for row in rows]

    def by_id(self, prefix: str, limit: int) -> list[Listing]:
        return self._listings(
            f"id BETWEEN ? AND ? || 'g' ORDER BY id LIMIT {limit}", prefix, prefix
        )

    def by_ids(self, ids: Sequence[str]) -> list[Listing]:
        return self._listings(f"id IN ({marks(ids)})", *ids)

    def names_with_ids(self, name: str) -> list[str]:
        """Each `name @ id` in the hands, which is how two namesakes in one hand are written."""
        query = "SELECT DISTINCT player FROM hand_players WHERE player > ? AND player < ?"
        return [row[0] for row in self._database.rows(query, f"{name} @ ", f"{name} @!")]

    def has_several_sites(self) -> bool:
        """Whether the hands are from several sites. Hands that name no site count as one site."""
        query = "SELECT 1 FROM hands WHERE site != (SELECT site FROM hands LIMIT 1) LIMIT 1"
        return bool(self._database.rows(query))

    def by_number(self, hand: str, limit: int) -> list[Listing]:
        return self._listings(f"hand = ? AND {CURRENT} ORDER BY position LIMIT {limit}", hand)

    def newest_reading(self, listing: Listing) -> Listing:
        while listing.superseded_by is not None:
            (listing,) = self.by_id(listing.superseded_by, 1)
        return listing

    def record_ids(self, hand_id: str) -> list[str]:
        """The ids of every record of the same hand, or none if this one is not stored.

        First come the newest readings of each player's export, in the order stored, and then the
        readings that they superseded.
        """
        if not (found := self.by_ids([hand_id])):
            return []
        newest = self.newest_reading(found[0]).id
        query = "SELECT id FROM hands WHERE lineage = (SELECT lineage FROM hands WHERE id = ?)"
        ids = [row[0] for row in self._database.rows(f"{query} ORDER BY position", newest)]
        ids = ids or [newest]
        for each in ids:  # `ids` grows during the loop, so still earlier readings are found too.
            query = "SELECT id FROM hands WHERE lineage = ? ORDER BY position"
            ids += [row[0] for row in self._database.rows(query, each)]
        return ids

    def sources_of(self, site: str, hand: str) -> set[str]:
        """The files that hold a hand of this name and site. Two sites may share a file name."""
        query = f"SELECT DISTINCT source FROM hands WHERE hand = ? AND site = ? AND {CURRENT}"
        return {source for (source,) in self._database.rows(query, hand, site)}

    def by_lineage(self, lineage: str, limit: int) -> list[Listing]:
        return self._listings(f"lineage = ? ORDER BY position LIMIT {limit}", lineage)

    def originals(self, redeal: Listing, number: str) -> list[Listing]:
        """The void deals that a re-deal may replace: from its own file, else from its table."""
        others = f"hand = ? AND id != ? AND site = ? AND {CURRENT}"
        values = number, redeal.id, redeal.site
        in_its_file = self._listings(f"{others} AND source = ? LIMIT 2", *values, redeal.source)
        at_its_table = f"{others} AND table_name = ? AND status = 'void' LIMIT 2"
        return in_its_file or self._listings(at_its_table, *values, redeal.table)

    def _listings(self, where: str, *values: str) -> list[Listing]:
        rows = self._database.rows(f"SELECT {_COLUMNS} FROM hands WHERE {where}", *values)
        return list(map(_listing, rows))


def _indexed_values(wanted: Filter) -> dict[str, tuple[object, ...]]:
    """For each filter that is set and has an index, the values that its condition takes."""
    asked = {name: getattr(wanted, name, None) for name in _INDEXED}
    values: dict[str, tuple[object, ...]] = {
        name: () if value is True else (value,)
        for name, value in asked.items()
        if value not in (None, False)
    }
    name = wanted.identity.name if wanted.identity else name_before_id(wanted.player or "")
    if name and name != wanted.player:
        values["player_with_id"] = (*values.pop("player"), name)
    return values


def _is_seated(wanted: Filter, opening: Fact) -> bool:
    assert isinstance(opening, Opening)
    if wanted.identity:
        return seat_of(opening, wanted.identity) is not None
    return seat_called(opening, wanted.player or "") is not None


def _unindexed(wanted: Filter) -> list[_Condition]:
    excluded = [name for name in _INDEXED if getattr(wanted, name, None) is False]
    conditions: list[_Condition] = [(f"NOT (${name})", ()) for name in excluded]
    if not (wanted.with_superseded or wanted.disputed):
        conditions.append((CURRENT, ()))
    if wanted.site is not None:
        conditions.append(("site = ?", (wanted.site,)))
    return conditions


def has_dates(wanted: Filter) -> bool:
    return (wanted.date, wanted.since, wanted.until) != (None, None, None)


def date_range(wanted: Filter) -> tuple[str, str]:
    """The filter's inclusive date bounds. "~" sorts last, so "2009-07~" ends that month."""
    since = max(wanted.date or "", wanted.since or "")
    until = min(f"{end}~" for end in (wanted.date, wanted.until, "") if end is not None)
    return since, until


@lru_cache(maxsize=1024)
def json_list(names: tuple[str, ...]) -> str:
    return json.dumps(names)


def _listing(row: Sequence[Any]) -> Listing:
    *head, players, rules, version_of, conflict, live, open_disputes, lineage = row
    values: list[Any] = [*head, tuple(json.loads(players)), tuple(json.loads(rules)), version_of]
    superseded_by = lineage if conflict == _SUPERSEDED else None
    values += [conflict == 1, bool(live), open_disputes, superseded_by]
    return Listing(*values)
