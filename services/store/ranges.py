"""Reads the stored hands in ranges of the log, which worker processes can share out.

A hand belongs to the range that holds its first event. Each worker opens the store for itself.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cardspeak.domain.facts import Fact
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter, Listing
from cardspeak.services.store.errors import plain_errors


class HandFacts(NamedTuple):
    position: int  # Of its first event.
    listing: Listing
    facts: list[Fact]  # With every hidden card, so for auditors only.


def read_range(history: HandHistory, wanted: Filter, positions: range) -> Iterator[HandFacts]:
    """Yields the matching hands that start in a range, in the order stored."""
    with plain_errors(history.address.shown):
        for page in history.catalogue.pages(wanted, positions.start - 1, positions.stop - 1):
            facts = history.facts_of_each([listing.id for _, listing in page])
            for position, listing in page:
                yield HandFacts(position, listing, facts[listing.id])
