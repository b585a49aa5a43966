"""A new record of a hand, set beside those that are already stored."""

from collections.abc import Sequence
from dataclasses import replace

from cardspeak.domain.facts import Fact
from cardspeak.projections.across.versions import contradict
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Listing


def beside(
    history: HandHistory, earlier: Sequence[str], listing: Listing, facts: Sequence[Fact]
) -> Listing:
    conflict = any(contradict(history.load(other).hand.facts, facts) for other in earlier)
    return replace(listing, version_of=earlier[0], conflict=conflict)
