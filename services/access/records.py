"""Several records of one hand, such as two players' exports, grouped and merged into one."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cardspeak.domain.facts import Fact, Opening
from cardspeak.projections.across import duplicates
from cardspeak.projections.ruling import Status
from cardspeak.services.access.identity import AUDITOR
from cardspeak.services.access.views import View
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Listing
from cardspeak.services.store.duplicates import records_of


class RecordView(NamedTuple):
    listing: Listing
    view: View


class HandRecords(NamedTuple):
    agreeing: list[RecordView]  # Records of one hand, none of which contradicts another.
    conflicting: list[RecordView]  # Records of the same hand that contradict those.


def view_of(history: HandHistory, hand_id: str) -> View:
    return View(history.events_of_each([hand_id])[hand_id], AUDITOR)


def group_by_hand(history: HandHistory, listings: Iterable[Listing]) -> list[HandRecords]:
    records = [RecordView(listing, view_of(history, listing.id)) for listing in listings]
    cut_short = [_is_cut_short(each.listing) for each in records]
    return [
        HandRecords([records[at] for at in agreeing], [records[at] for at in others])
        for agreeing, others in duplicates.group_by_hand([r.view.hand for r in records], cut_short)
    ]


def pool_cards(
    agreeing: Sequence[RecordView], by: RecordView | None = None
) -> tuple[RecordView, list[Fact]]:
    """The leading record (`by`, or the first complete one), and its facts with the cards of all."""
    lead = by or min(agreeing, key=lambda each: _is_cut_short(each.listing))
    facts, others = lead.view.facts, [each.view.facts for each in agreeing if each is not lead]
    return lead, duplicates.with_cards_of(others, facts) if others else list(facts)


def collapse_agreeing(listings: list[Listing]) -> list[Listing]:
    """Reduces search results to one record, if the catalogue knows that they all agree."""
    hands = {listing.version_of or listing.id for listing in listings}
    if len(hands) != 1 or any(listing.conflict for listing in listings):
        return listings
    return [min(listings, key=_is_cut_short)]


def agreeing_with(history: HandHistory, listing: Listing, opening: Opening) -> list[RecordView]:
    """The group of agreeing records that holds the listing. Empty if it is the only record."""
    versions = records_of(history.catalogue, listing, opening)
    groups = (each.agreeing for each in group_by_hand(history, versions)) if versions[1:] else ()
    return next((each for each in groups if any(v.listing.id == listing.id for v in each)), [])


def pooled_facts(
    history: HandHistory, listing: Listing, facts: Sequence[Fact]
) -> tuple[Sequence[Fact], list[str]]:
    """A record's facts with every card that agreeing records give, and those records' ids."""
    assert isinstance(facts[0], Opening)
    agreeing = agreeing_with(history, listing, facts[0])
    own = next((each for each in agreeing if each.listing.id == listing.id), None)
    if own is None or (filled := pool_cards(agreeing, own)[1]) == own.view.facts:
        return facts, []
    return filled, [each.listing.id for each in agreeing if each is not own]


def _is_cut_short(listing: Listing) -> bool:
    return listing.status == Status.OPEN
