"""Finds and compares the stored records of one hand, such as two players' exports of it.

Records that say they are of the same hand have the same *lineage*, a hash of the site, number and
so on. A later record is listed as a `version_of` the first, and as a `conflict` if it contradicts
an earlier one.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import groupby
from operator import attrgetter

from cardspeak.domain.facts import Fact, Opening
from cardspeak.projections.across.duplicates import MAX_RECORDS_COMPARED as MAX_RECORDS_COMPARED
from cardspeak.projections.across.duplicates import contradict
from cardspeak.services.store.catalogue import LIVE, Catalogue, Filter, Listing
from cardspeak.services.store.database import Sql, marks
from cardspeak.services.store.log import Log
from cardspeak.services.store.mapper import details_in

# One statement, so that a hand which ends meanwhile is found as either live or ended.
_MAY_HOLD_NUMBER = """
    SELECT id FROM hands WHERE lineage = ?
    UNION SELECT id FROM hands WHERE hand = ? AND site = ? AND live + 0 > 0"""


def lineage_of(opening: Opening) -> str | None:
    """The hash shared by a hand's records, or None if this one says too little to identify it."""
    details = opening.details
    if details.unique_number:  # Names and times may differ from one player's export to another's.
        return _hashed(details.site, details.number)
    # PHH's numbers restart, so a number alone is not enough.
    if not (details.site and details.number and details.date):
        return None
    key = (details.site, details.number, details.table, details.date, details.time)
    return _hashed(key, sorted(opening.players))


def first_records(sql: Sql, lineages: Sequence[str]) -> dict[str, list[str]]:
    """For each lineage, the ids of the records that a new one is compared with, oldest first."""
    found: dict[str, list[str]] = {lineage: [] for lineage in lineages}
    query = f"SELECT position, lineage, id FROM hands WHERE lineage IN ({marks(lineages)})"
    for _, lineage, hand_id in sorted(sql.rows(query, *lineages)) if lineages else ():
        found[lineage].append(hand_id)
    return {lineage: ids[:MAX_RECORDS_COMPARED] for lineage, ids in found.items()}


def holders(sql: Sql, site: str, number: str) -> list[str]:
    """The ids of the stored hands that have this site and number, and call the number unique."""
    ids = [row[0] for row in sql.rows(_MAY_HOLD_NUMBER, _hashed(site, number), number, site)]
    openings = Log(sql).rows_at(ids, 0) if ids else []
    return sorted(row.hand for row in openings if details_in(row.state).unique_number)


def records_of(catalogue: Catalogue, listing: Listing, opening: Opening) -> list[Listing]:
    """The ended records that may be of the listed hand, whichever of them is listed.

    A copy in another format may not call its number unique, and then has another lineage than the
    site's own record. It is found by its site, number and players.
    """
    details, most = opening.details, MAX_RECORDS_COMPARED
    has_number = details.site and details.number
    if has_number and (own := catalogue.by_lineage(_hashed(details.site, details.number), most)):
        same_number = Filter(number=details.number, site=details.site, live=False)
        players, own_ids = set(own[0].players), {each.id for each in own}
        copies = [
            each
            for _, each in catalogue.page(same_number, 0, most)
            if each.id not in own_ids and set(each.players) == players
        ]
        if details.unique_number or listing.id in (each.id for each in copies):
            return own + copies
    lineage = lineage_of(opening)
    return catalogue.by_lineage(lineage, most) if lineage else []


def record_groups(
    catalogue: Catalogue, until: int, opening_of: Callable[[str], Opening]
) -> Iterator[list[Listing]]:
    """Each set of several records that may be of one hand, among the hands up to a position.

    A hand's records share its number, so only the hands of one number are remembered at a time.
    """
    for _, same_number in groupby(catalogue.in_order_of_number(until), attrgetter("hand")):
        groups: dict[str, dict[str, Listing]] = {}  # By the id of the group's first record.
        grouped: set[str] = set()
        for listing in _possible_duplicates(same_number):
            if listing.id not in grouped:
                records = records_of(catalogue, listing, opening_of(listing.id))
                if len(records) > 1:
                    group = groups.setdefault(records[0].id, {})
                    group |= {each.id: each for each in (*records, listing)}
                    grouped.update(group)
        yield from ([*group.values()] for group in groups.values())


def _possible_duplicates(same_number: Iterable[Listing]) -> Iterator[Listing]:
    """At least one ended record of every hand that has several, found without reading a hand."""
    sites: dict[str, bool] = {}  # Whether any of the site's hands was played live.
    seatings: set[int] = set()
    for each in same_number:
        if each.live or not each.site:
            continue
        seating, is_repeat = hash((each.site, frozenset(each.players))), each.site in sites
        sites[each.site] = each.source == LIVE or sites.get(each.site, False)
        if each.version_of or seating in seatings or (is_repeat and sites[each.site]):
            yield each
        seatings.add(seating)


class RecordComparer:
    """Decides which records conflict, whether they are stored or about to be."""

    def __init__(self, stored_facts: Callable[[str], Sequence[Fact]]) -> None:
        self._stored_facts = stored_facts
        self.unsaved: dict[str, Sequence[Fact]] = {}  # Facts by hand id.
        self._known: dict[tuple[str, ...], bool] = {}

    def facts_of(self, hand_id: str) -> Sequence[Fact]:
        return self.unsaved.get(hand_id) or self._stored_facts(hand_id)

    def conflicts_with(self, hand_id: str, earlier: Sequence[str]) -> bool:
        """Whether a record contradicts any earlier one.

        An unsaved hand's answer is cached, so an import can ask before it takes the write lock.
        """
        if not earlier:
            return False
        if (conflict := self._known.get(key := (hand_id, *earlier))) is None:
            facts = self.facts_of(hand_id)
            conflict = any(contradict(self.facts_of(other), facts) for other in earlier)
            if hand_id in self.unsaved:
                self._known[key] = conflict
        return conflict

    def conflicts_among(self, ids: Sequence[str]) -> Iterator[tuple[str, bool]]:
        """Yields each record's id, and whether that record contradicts an earlier one."""
        records = list(map(self.facts_of, ids)) if len(ids) > 1 else []
        for at, hand_id in enumerate(ids):
            yield hand_id, any(contradict(earlier, records[at]) for earlier in records[:at])


def _hashed(*parts: object) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]
