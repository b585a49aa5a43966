"""What a user asks `hands` for. A filter that could match nothing by its spelling is an error."""

import datetime
import re

from cardspeak.formats.fields import as_word
from cardspeak.formats.records import bad, quote
from cardspeak.formats.sources import printable
from cardspeak.projections.rulebook import RULE_IDS
from cardspeak.projections.ruling import Verdict
from cardspeak.services.store.catalogue import Filter

_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")


def checked_filter(
    player: str | None,
    table: str | None,
    date: str | None,
    since: str | None,
    until: str | None,
    verdict: str | None,
    rule: str | None,
) -> Filter:
    return Filter(
        player and printable(player),
        table and printable(table),
        iso_date(date),
        iso_date(since),
        iso_date(until),
        None if verdict is None else as_word(verdict, "verdict", tuple(Verdict)),
        None if rule is None else as_word(rule, "rule", RULE_IDS),
    )


def iso_date(date: str | None) -> str | None:
    if date is None:
        return None
    match = _DATE.fullmatch(date.strip())
    parts = [int(part) for part in match.groups() if part] if match else [0]
    try:
        whole = datetime.date(*[*parts, 1, 1][:3]).isoformat()
    except ValueError:
        raise bad("date", value=quote(date)) from None
    return "-".join(whole.split("-")[: len(parts)])
