"""The ended hands of a store, each real hand once."""

from collections.abc import Iterable, Iterator, Sequence
from sys import intern

from cardspeak.domain import games
from cardspeak.domain.facts import Fact
from cardspeak.projections.across.versions import are_two_hands, contradict, with_cards_of
from cardspeak.projections.replay import rule_on
from cardspeak.projections.ruling import Status
from cardspeak.services.investigation.checks import EndedHand, HandRef, Record
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Listing, lineage_of
from cardspeak.services.store.reading import StoredHand
from cardspeak.services.views import Reader, Role, View

AUDITOR = Reader(Role.AUDITOR)


def real_hands(history: HandHistory, stored: Iterable[StoredHand]) -> Iterator[EndedHand]:
    """A hand with several records comes where the first of them does."""
    compared: set[str | None] = set()
    for position, listing, view in stored:
        if (lineage := lineage_of(view.opening)) in compared:
            continue
        versions = history.catalogue.by_lineage(lineage) if lineage else []
        if len(versions) < 2:
            ref, ids = ref_of(listing), [listing.id]
            yield EndedHand(ref, position, listing, view.facts, view.hand, view.ruling, ids)
            continue
        compared.add(lineage)
        hands: list[list[tuple[Listing, View]]] = []
        for version in versions:
            seen = view_of(history, version.id)
            same = next((h for h in hands if not are_two_hands(h[0][1].hand, seen.hand)), None)
            if same is None:
                hands.append(same := [])
            same.append((version, seen))
        for records in hands:
            yield _as_one(position, [(each, seen.facts) for each, seen in records])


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
        if any(contradict(earlier, its_facts) for earlier in agreeing):
            rivals.append(Record(ref_of(other), its_facts))
        else:
            agreeing.append(its_facts)
    facts = with_cards_of(agreeing[1:], facts)
    hand = games.play(facts)
    ref, ids = ref_of(listing), [each.id for each, _ in records]
    return EndedHand(ref, position, listing, facts, hand, rule_on(hand), ids, rivals)
