"""Every layout of text files. docs/sites.md shows how to add one."""

import re
from collections.abc import Iterable, Iterator

from cardspeak.formats.records import Record, Unreadable
from cardspeak.formats.sites import ggpoker, partypoker, poker888, pokerstars, text, winamax, wpn

SITES = (
    pokerstars.SITE,
    ggpoker.SITE,
    winamax.SITE,
    partypoker.SITE,
    poker888.SITE,
    wpn.SITE,
    wpn.OLD_SITE,
)


def recognises(start: str) -> bool:
    starts = "|".join(site.start for site in SITES)
    pattern = rf"(?i)(?:^|[\r\n])[ \t\ufeff]*+(?:{starts})"
    return re.search(pattern, text.as_written(start)) is not None


def read(source: str, lines: Iterable[str]) -> Iterator[Record | Unreadable]:
    return text.read(source, lines, SITES)
