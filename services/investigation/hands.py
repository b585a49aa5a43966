"""The ended hands of a store, each real hand once."""

from collections.abc import Iterable, Iterator
from sys import intern

from cardspeak.domain import games
from cardspeak.projections.replay import rule_on
from cardspeak.services.investigation.checks import EndedHand, HandRef, Record
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Listing
from cardspeak.services.store.exports import Versions, hands_among, together, versions_of
from cardspeak.services.store.reading import StoredHand


def real_hands(history: HandHistory, stored: Iterable[StoredHand]) -> Iterator[EndedHand]:
    """A hand with several records comes where the first of them does."""
    compared: set[str] = set()
    for position, listing, view in stored:
        if listing.id in compared:
            continue
        versions = versions_of(history, listing, view.opening)
        if len(versions) < 2:
            ref, ids = ref_of(listing), [listing.id]
            yield EndedHand(ref, position, listing, view.facts, view.hand, view.ruling, ids)
        elif compared.isdisjoint(each.id for each in versions):  # Else one more than are compared.
            compared.update(each.id for each in versions)
            yield from (_as_one(position, hand) for hand in hands_among(history, versions))


def ref_of(listing: Listing) -> HandRef:
    shared = map(intern, (listing.source, listing.site, listing.table))
    return HandRef(listing.id, listing.hand, *shared)


def _as_one(position: int, versions: Versions) -> EndedHand:
    (listing, _), facts = together(versions.agreeing)
    hand = games.play(facts)
    ids = [each.listing.id for each in (*versions.agreeing, *versions.rivals)]
    rivals = [Record(ref_of(each.listing), each.view.facts) for each in versions.rivals]
    return EndedHand(ref_of(listing), position, listing, facts, hand, rule_on(hand), ids, rivals)
