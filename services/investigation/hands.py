"""The ended hands of a store, each real hand once."""

from collections.abc import Iterable, Iterator, Sequence
from sys import intern

from msgspec.structs import replace

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, Opening
from cardspeak.projections.across.versions import are_two_hands, contradiction, with_cards_of
from cardspeak.projections.replay import rule_on
from cardspeak.projections.ruling import Status
from cardspeak.services.investigation.checks import EndedHand, HandRef, Record
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import MAX_VERSIONS_COMPARED, Filter, Listing, lineage_of
from cardspeak.services.store.reading import StoredHand
from cardspeak.services.views import Reader, Role, View

AUDITOR = Reader(Role.AUDITOR)


def real_hands(history: HandHistory, stored: Iterable[StoredHand]) -> Iterator[EndedHand]:
    """A hand with several records comes where the first of them does."""
    compared: set[str] = set()
    for position, listing, view in stored:
        if listing.id in compared:
            continue
        versions = _versions(history, listing, view.opening)
        if len(versions) < 2:
            ref, ids = ref_of(listing), [listing.id]
            yield EndedHand(ref, position, listing, view.facts, view.hand, view.ruling, ids)
            continue
        if not compared.isdisjoint(each.id for each in versions):
            continue  # One record more than are ever compared.
        compared.update(each.id for each in versions)
        hands: list[list[tuple[Listing, View]]] = []
        for version in versions:
            seen = view_of(history, version.id)
            same = next((h for h in hands if not are_two_hands(h[0][1].hand, seen.hand)), None)
            if same is None:
                hands.append(same := [])
            same.append((version, seen))
        for records in hands:
            yield _as_one(position, [(each, seen.facts) for each, seen in records])


def _versions(history: HandHistory, listing: Listing, opening: Opening) -> list[Listing]:
    """Besides those that the catalogue ties, a site's own record and its copy in another format."""
    catalogue, details = history.catalogue, opening.details
    if details.site and details.number:
        as_issued = lineage_of(replace(opening, details=replace(details, unique_number=True)))
        if issued := catalogue.by_lineage(as_issued or ""):
            wanted = Filter(number=details.number, site=details.site, live=False)
            players, tied = set(issued[0].players), {each.id for each in issued}
            namesakes = (each for _, each in catalogue.page(wanted, 0, MAX_VERSIONS_COMPARED))
            copies = [h for h in namesakes if h.id not in tied and set(h.players) == players]
            if details.unique_number or listing.id in (each.id for each in copies):
                return issued + copies
    lineage = lineage_of(opening)
    return catalogue.by_lineage(lineage) if lineage else []


def view_of(history: HandHistory, hand_id: str) -> View:
    return View(history.events_of(hand_id), AUDITOR)


def ref_of(listing: Listing) -> HandRef:
    shared = map(intern, (listing.source, listing.site, listing.table))
    return HandRef(listing.id, listing.hand, *shared)


def _as_one(position: int, records: Sequence[tuple[Listing, Sequence[Fact]]]) -> EndedHand:
    """The first whole record stands for the hand. The catalogue has not compared live ones."""
    (listing, facts), *others = sorted(records, key=lambda each: each[0].status == Status.OPEN)
    agreeing, rivals = [facts], []
    for other, its_facts in others:
        if any(_are_rivals(earlier, its_facts) for earlier in agreeing):
            rivals.append(Record(ref_of(other), its_facts))
        else:
            agreeing.append(its_facts)
    facts = with_cards_of(agreeing[1:], facts)
    hand = games.play(facts)
    ref, ids = ref_of(listing), [each.id for each, _ in records]
    return EndedHand(ref, position, listing, facts, hand, rule_on(hand), ids, rivals)


def _are_rivals(one: Sequence[Fact], other: Sequence[Fact]) -> bool:
    """Another format may have no way to write a dead blind or an odd post as the site does."""
    found = contradiction(one, other)
    issued = {
        each.details.unique_number for each in (one[0], other[0]) if isinstance(each, Opening)
    }
    return found is not None and (len(issued) == 1 or not found.says.key.endswith(("game", "play")))
