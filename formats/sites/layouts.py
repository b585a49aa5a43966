"""The layouts of site text, and the search for a hand's first line in any of them.

docs/examples/new_site.py shows how to add one to `LAYOUTS`.
"""

from functools import cache
from importlib import import_module
from typing import Final, NamedTuple

from cardspeak.formats.sites.grammar import Site


class Layout(NamedTuple):
    """Where a `Site` is defined. It is loaded only for a line that may begin one of its hands."""

    module: str
    mark: str  # Text that every first line has, as given or in capitals.
    words: tuple[str, ...]  # A first line also has one of these, in any case.
    name: str = "SITE"


LAYOUTS: Final[tuple[Layout, ...]] = (
    Layout("pokerstars", "#", ("pokerstars",)),
    Layout("winamax", "#", ("winamax",)),
    Layout("coinpoker", "#", ("coinpoker",)),
    Layout("ignition", "#", ("ignition", "bovada", "bodog")),
    Layout("ggpoker", "#", ("poker",)),
    Layout("wpn", "#", ("hand",)),
    Layout("partypoker", "*****", ("history",)),
    Layout("poker888", "*****", ("history",)),
    Layout("wpn", "started", ("started",), "OLD_SITE"),
)
_MARKS: Final = sorted({mark for each in LAYOUTS for mark in (each.mark, each.mark.upper())})


@cache
def site_of(layout: int) -> Site:
    """The site of the layout with this index."""
    module, _, _, name = LAYOUTS[layout]
    site: Site = getattr(import_module(f"cardspeak.formats.sites.{module}"), name)
    return site


def may_start_a_hand(line: str) -> bool:
    return any(mark in line for mark in _MARKS)


def first_start(line: str) -> tuple[int, int] | None:
    """Where in the line a hand first starts, and the index of its layout."""
    lowered = line.lower()
    first: tuple[int, int] | None = None
    for index, layout in enumerate(LAYOUTS):
        if layout.mark not in lowered or not any(word in lowered for word in layout.words):
            continue
        found = site_of(index).starts.search(line)
        if found and (first is None or found.start() < first[0]):
            first = found.start(), index
            if first[0] == 0:
                break
    return first
