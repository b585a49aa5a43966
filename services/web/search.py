"""Finding hands: what can be searched for, the hands that match, and those in dispute."""

import re
from dataclasses import replace
from pathlib import PurePath

from cardspeak.formats.report import Report
from cardspeak.formats.wording import word
from cardspeak.projections.rulebook import RULE_IDS
from cardspeak.services.live import limits, queries
from cardspeak.services.store import exports
from cardspeak.services.store.catalogue import LIVE, Filter, Listing
from cardspeak.services.store.filters import checked_filter
from cardspeak.services.views import Role
from cardspeak.services.web.desk import Desk, Json, Question
from cardspeak.services.web.disputes import disputes_in
from cardspeak.services.web.words import game_name

PAGE_HANDS = 25
_FILTERS = ("player", "table", "date", "since", "until", "verdict", "rule")
_ID = re.compile("[0-9a-f]{8,32}")


def session(desk: Desk, question: Question) -> Json:
    reader = question.reader
    return {
        "role": reader.role,
        "player": reader.player,
        "temporary": desk.temporary,
        "may_keep": reader.role is Role.PLATFORM,
        "may_investigate": reader.role is Role.AUDITOR,
        "rules": RULE_IDS,
        "upload_bytes": limits.MESSAGE_BYTES,
        "unreadable": [*map(unreadable_row, desk.unreadable)],
    }


def find(desk: Desk, question: Question) -> Json:
    wanted, number = filter_in(question), question.text("number")
    listings, after = (
        _numbered(desk, question, wanted, number) if number else _page(desk, question, wanted)
    )
    return {"hands": [row(each, question.language) for each in listings], "after": after}


def disputed(desk: Desk, question: Question) -> Json:
    listings, after = _page(desk, question, Filter(disputed=True))
    hands = []
    for listing in listings:
        view = queries.view_of(desk.store.history, listing.id, question.reader)
        still_open = [each for each in disputes_in(view) if each["closed"] is None]
        hands.append(row(listing, question.language) | {"disputes": still_open})
    return {"hands": hands, "after": after}


def filter_in(question: Question) -> Filter:
    return checked_filter(**{name: question.text(name) for name in _FILTERS})


def row(listing: Listing, language: str) -> Json:
    shown = ("id", "hand", "site", "table", "date", "time", "players", "verdict", "rules", "live")
    return {name: getattr(listing, name) for name in shown} | {
        "game": word(game_name(listing.game), language),
        "file": "" if listing.source == LIVE else PurePath(listing.source).name,
        "is_copy": listing.version_of is not None,
        "disputed": bool(listing.open_disputes),
    }


def unreadable_row(report: Report) -> Json:
    return {"source": report.source, "message": report.findings[0].message}


def _numbered(
    desk: Desk, question: Question, wanted: Filter, number: str
) -> tuple[list[Listing], int | None]:
    """By its own number, as a player copies it from a history, or else by the start of its id."""
    for spelling in dict.fromkeys((number, number.strip("#: "))):
        listings, after = _page(desk, question, replace(wanted, number=spelling))
        if listings or after:
            return listings if after else _as_one(desk, listings), after
    if _ID.fullmatch(digits := number.lower()):
        for owner in desk.store.history.catalogue.by_id(digits, 1):
            same = replace(wanted, number=owner.hand)
            listings, _ = _page(desk, question, same, limits.PAGE_HANDS)
            return [each for each in listings if each.id == owner.id], None
    return [], None


def _as_one(desk: Desk, listings: list[Listing]) -> list[Listing]:
    """Agreeing exports of one hand, by the one that `cardspeak replay` would choose."""
    chosen = exports.as_one(listings if desk.temporary else listings[::-1])
    return chosen if len(chosen) == 1 else listings


def _page(
    desk: Desk, question: Question, wanted: Filter, size: int = PAGE_HANDS
) -> tuple[list[Listing], int | None]:
    """A store's latest hands are the ones asked about. A file is read from its top."""
    history, after = desk.store.history, question.number("after") or 0
    return queries.find_hands(
        history, question.reader, wanted, after, size, newest_first=not desk.temporary
    )
