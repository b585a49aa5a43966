"""Searching the stored hands, a page at a time, and explaining an empty result."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePath
from typing import TypeVar

from cardspeak.domain.findings import UNDETERMINED, Severity
from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.report.game_names import game_name
from cardspeak.formats.report.types import Report
from cardspeak.formats.wording import word
from cardspeak.projections.receipt import receipt_for
from cardspeak.projections.rulebook import RULEBOOK
from cardspeak.services.access import records
from cardspeak.services.access.disputes import HandDisputes
from cardspeak.services.access.views import View
from cardspeak.services.commands import limits, permissions, queries
from cardspeak.services.commands.search import FILTERS, filter_for
from cardspeak.services.store.catalogue import LIVE, PAGE, Filter, Listing
from cardspeak.services.store.filters import unmatched_parts
from cardspeak.services.web.context import Json, PageRequest
from cardspeak.services.web.user_input import id_in, spellings_of

Row = TypeVar("Row")

PAGE_HANDS = 25
MOST_RULED_AGAIN = 500  # For one request, so that a search by schedule holds no thread for long.
_NOTES = {
    rule.id
    for rules in RULEBOOK.values()
    for rule in rules
    if rule.severity is Severity.NOTE and rule is not UNDETERMINED
}


def find(request: PageRequest) -> Json:
    wanted, number = filter_in(request), request.text("number")
    listings, after = _by_number(request, wanted, number) if number else _page(request, wanted)
    hands = [
        row(each, request) | {"disputed": _has_open_dispute(request, each, bool(number))}
        for each in listings
    ]
    return {"hands": hands, "after": after}


def _has_open_dispute(request: PageRequest, listing: Listing, pooled: bool) -> bool:
    """Whether the reader sees an open dispute. A `pooled` row stands for all the hand's records."""
    if not (listing.open_disputes or pooled):
        return False
    history = request.context.history
    hand = HandDisputes(history, queries.view_of(history, listing.id, request.reader))
    return any(each.closed is None for each in hand.numbered.values())


def filter_in(request: PageRequest) -> Filter:
    return filter_for(request.reader, {name: request.text(name) for name in FILTERS})


def row(listing: Listing, request: PageRequest) -> Json:
    # The importer's path may name a suspect or a case, so only staff are told it.
    names_file = request.reader.is_staff and listing.source != LIVE
    shown = ("id", "hand", "site", "table", "date", "time", "players", "verdict", "rules", "live")
    return {name: getattr(listing, name) for name in shown} | {
        "game": word(game_name(listing.game), request.language),
        "file": PurePath(listing.source).name if names_file else "",
        "is_copy": listing.version_of is not None,
    }


def unreadable_row(report: Report) -> Json:
    return {"source": report.source, "message": report.findings[0].message}


def why_no_hands(request: PageRequest) -> Json:
    return {"message": word(_why_none(request), request.language)}


def _why_none(request: PageRequest) -> Phrase:
    """Explains an empty result by trying each filter alone, on only the reader's own hands."""
    wanted, number = filter_in(request), request.text("number")

    def matches(alone: Filter) -> bool:
        return bool(_page(request, alone, 1)[0])

    if not matches(Filter()):
        return say("web.no-hands-at-all")
    if wanted.site and not matches(Filter(site=wanted.site)):
        return say("web.no-such-site", site=wanted.site)
    if number:
        is_stored = _by_number(request, Filter(), number)[0]
        key = "web.number-filtered" if is_stored else "web.no-such-number"
        return say(key, number=spellings_of(number)[-1])
    match next(unmatched_parts(wanted, matches), None):
        case "player":
            return say("web.no-such-player", player=wanted.player or "")
        case "table":
            return say("web.no-such-table", table=wanted.table or "")
        case "dates":
            return say("web.none-in-dates")
        case "verdict":
            return say("web.none-with-verdict", verdict=say(f"verdict.{wanted.verdict}"))
        case "rule":
            return say("web.none-with-rule", rule=wanted.rule or "")
    return say("web.none-together")


def _by_number(
    request: PageRequest, wanted: Filter, number: str
) -> tuple[list[Listing], int | None]:
    """Searches by the site's hand number, or failing that by a prefix of the hand's id."""
    for spelling in spellings_of(number):
        listings, after = _page(request, replace(wanted, number=spelling))
        if listings:
            # Records of one hand that agree are listed once, as `cardspeak replay` chooses.
            chosen = records.collapse_agreeing(listings[::-1])
            return chosen if len(chosen) == 1 and not after else listings, after
    if digits := id_in(number):
        for owner in request.context.history.catalogue.by_id(digits, 1):
            same = replace(wanted, number=owner.hand)
            listings, _ = _page(request, same, limits.PAGE_HANDS)
            return [each for each in listings if each.id == owner.id], None
    return [], None


def _page(
    request: PageRequest, wanted: Filter, size: int = PAGE_HANDS
) -> tuple[list[Listing], int | None]:
    """The hands of one page, newest first, and the next page's cursor if there is one."""
    if request.context.schedule is not None:
        return _page_by_schedule(request, wanted, size)
    return first_page(matching(request, wanted, size + 1), size)


def _page_by_schedule(
    request: PageRequest, wanted: Filter, size: int
) -> tuple[list[Listing], int | None]:
    """The catalogue knows no schedule, so each hand is ruled on again. A page may be cut short."""
    found: list[Listing] = []
    cursor = None
    candidates = matching(request, replace(wanted, verdict=None, rule=None), size + 1)
    for count, (position, stored) in enumerate(candidates):
        if len(found) == size or count == MOST_RULED_AGAIN:
            return found, cursor
        listing, cursor = _by_schedule(request, stored), position
        if wanted.verdict in (None, listing.verdict) and wanted.rule in (None, *listing.rules):
            found.append(listing)
    return found, None


def _by_schedule(request: PageRequest, listing: Listing) -> Listing:
    context = request.context
    view = View(context.history.events_of(listing.id), request.reader, context.schedule)
    if not view.ended:
        return listing
    receipt = receipt_for(view.true_ruling)
    unlisted_notes = set(receipt.notes) & (_NOTES - set(listing.rules))  # Maybe hidden.
    rules = tuple(rule for rule in receipt.rules if rule not in unlisted_notes)
    return replace(listing, verdict=receipt.verdict, rules=rules)


def first_page(positioned: Iterator[tuple[int, Row]], size: int) -> tuple[list[Row], int | None]:
    found = list(islice(positioned, size + 1))
    return [each for _, each in found[:size]], found[size - 1][0] if len(found) > size else None


def matching(request: PageRequest, wanted: Filter, batch: int) -> Iterator[tuple[int, Listing]]:
    """Each hand that matches and that the reader may see, with its position, newest first."""
    catalogue, after = request.context.history.catalogue, request.number("after") or 0
    searched = permissions.narrowed(request.reader, wanted)
    while page := catalogue.page(searched, after, batch, newest_first=True):
        for position, listing in page:
            # For a player, `searched` has their own name, so an opponent's is checked here.
            if wanted.player in (None, searched.player, *listing.players):
                seen = without_hidden_notes(request, listing)
                if wanted.rule in (None, *seen.rules):
                    yield position, seen
        if len(page) < batch:
            break
        after, batch = page[-1][0], PAGE


def without_hidden_notes(request: PageRequest, listing: Listing) -> Listing:
    """Drops the notes that rest on hidden cards, such as that a mucked hand would have won."""
    if request.reader.is_staff or _NOTES.isdisjoint(listing.rules):
        return listing
    view = View(request.context.history.events_of(listing.id), request.reader)
    hidden = _NOTES - {found.rule.id for found in view.ruling.findings}
    return replace(listing, rules=tuple(rule for rule in listing.rules if rule not in hidden))
