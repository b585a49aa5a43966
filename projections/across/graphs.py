"""Finds the sets of players that pairs connect."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from cardspeak.projections.across.checks import PlayerId


def components(pairs: Iterable[tuple[PlayerId, PlayerId]]) -> Iterator[list[PlayerId]]:
    """Each connected set, in the order of their first pairs."""
    partners: defaultdict[PlayerId, list[PlayerId]] = defaultdict(list)
    for one, other in pairs:
        partners[one].append(other)
        partners[other].append(one)
    seen: set[PlayerId] = set()
    for first in (player for player in partners if player not in seen):
        players = [first]
        seen.add(first)
        for player in players:  # The list grows as it is walked.
            new = [each for each in dict.fromkeys(partners[player]) if each not in seen]
            players += new
            seen.update(new)
        yield players
