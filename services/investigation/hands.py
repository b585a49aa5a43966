"""The ended hands of a store, each real hand once."""

from collections.abc import Iterable, Iterator, Sequence
from sys import intern

from cardspeak.domain import games
from cardspeak.domain.facts import Fact
from cardspeak.projections.across.versions import contradict, with_cards_of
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
    compared: dict[str, set[str]] = {}
    for position, listing, view in stored:
        lineage = lineage_of(view.opening)
        if lineage in compared:
            continue
        versions = history.catalogue.by_lineage(lineage) if lineage else []
        if lineage is None or len(versions) < 2:
            yield EndedHand(ref_of(listing), position, listing, view.facts, view.hand, view.ruling)
            continue
        compared[lineage] = {each.id for each in versions}
        events = history.events_of_each([each.id for each in versions])
        yield _as_one(position, [(each, View(events[each.id], AUDITOR).facts) for each in versions])


def ref_of(listing: Listing) -> HandRef:
    shared = map(intern, (listing.source, listing.site, listing.table))
    return HandRef(listing.id, listing.hand, *shared)


def _as_one(position: int, records: list[tuple[Listing, Sequence[Fact]]]) -> EndedHand:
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
    ref = ref_of(listing)
    return EndedHand(ref, position, listing, facts, hand, rule_on(hand), len(agreeing), rivals)
