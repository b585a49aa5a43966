"""Several records of one hand, such as two players' exports, taken as the one hand that it is."""

from collections.abc import Sequence

from cardspeak.domain.facts import Fact, Opening
from cardspeak.projections.across.versions import contradict, with_cards_of
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Listing, lineage_of


def as_one(listings: list[Listing]) -> list[Listing]:
    """Records of one hand that all agree stand for it together, by the first that is whole."""
    hands = {listing.version_of or listing.id for listing in listings}
    if len(hands) != 1 or any(listing.conflict for listing in listings):
        return listings
    return [min(listings, key=lambda listing: listing.status == "open")]


def pooled(
    history: HandHistory, listing: Listing, facts: Sequence[Fact]
) -> tuple[Sequence[Fact], list[str]]:
    """Its facts with every card that its agreeing records give, and the ids of those records."""
    assert isinstance(facts[0], Opening)
    lineage = lineage_of(facts[0])
    if lineage is None or listing.conflict:
        return facts, []
    versions = history.catalogue.by_lineage(lineage)
    ids = [each.id for each in versions if each.id != listing.id and not each.conflict]
    loaded = {other: history.load(other).hand.facts for other in ids}
    # A hand that was recorded live is not compared with the others when it is stored.
    others = [other for other in ids if not contradict(loaded[other], facts)]
    if not others:
        return facts, []
    merged = with_cards_of([loaded[other] for other in others], facts)
    return (facts, []) if merged == facts else (merged, others)
