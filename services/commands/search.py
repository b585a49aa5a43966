"""A search for hands: its filter, and each step, judged only by what the searcher may see."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from cardspeak.projections.receipt import receipt_for
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.access.views import View
from cardspeak.services.commands import limits, permissions
from cardspeak.services.commands.errors import invalid
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter, Listing, findings_of
from cardspeak.services.store.filters import checked_filter
from cardspeak.v1 import service_pb2 as pb

FILTERS = ("site", "player", "table", "date", "since", "until", "verdict", "rule")


class Scan(NamedTuple):
    """One step of a search: it looks at `hands` hands, after position `after` in the log."""

    reader: Reader
    wanted: Filter
    after: int
    hands: int


class Scanned(NamedTuple):
    matches: list[tuple[int, Listing]]  # Each listing has its position in the log.
    after: int | None  # Where the next step starts, or None at the end.


def filter_for(reader: Reader, given: Mapping[str, str | None]) -> Filter:
    """Checks a caller's filters. A token for one site is refused any other site's name."""
    wanted = checked_filter(**given)
    if wanted.site is not None:
        permissions.check_site(reader, wanted.site)
    return wanted


def filter_in(call: ServiceCall) -> Filter:
    """The filter of a `ListHandsRequest` or an `InvestigateRequest`, which has fewer fields."""
    given = {name: getattr(call.request, name, "") or None for name in FILTERS}
    return filter_for(call.reader, given)


def page_asked_for(call: ServiceCall) -> tuple[Filter, int, int]:
    """Returns the page's filter, the position that it starts after, and its size."""
    request: pb.ListHandsRequest = call.request
    token = request.page_token or "0"
    if not (token.isascii() and token.isdigit() and len(token) < 19):
        raise invalid("page-token")
    wanted = replace(
        filter_in(call),
        number=request.number or None,
        live=request.live if request.HasField("live") else request.abandoned or None,
        disputed=request.disputed or None,
    )
    return wanted, int(token), limits.page_size(request.page_size)


def scan(history: HandHistory, step: Scan) -> Scanned:
    reader, wanted = step.reader, step.wanted
    if wanted.disputed and reader.role is Role.ANALYST:
        return Scanned([], None)  # Even a page token would point at a disputed hand.
    searched = permissions.narrowed(reader, wanted)
    if not reader.is_staff:
        # The catalogue's verdicts draw on every card, so they must not even narrow this search.
        searched = replace(searched, verdict=None, rule=None)
    page = history.catalogue.page(searched, step.after, step.hands)
    after = page[-1][0] if len(page) == step.hands else None
    if reader.is_staff:
        return Scanned(page, after)

    # A player's search has been narrowed to their own name, and may ask for an opponent's too.
    if wanted.player not in (None, searched.player):
        page = [(at, each) for at, each in page if wanted.player in each.players]
    events = history.events_of_each([each.id for _, each in page if not each.live])
    matches = []
    for position, listing in page:
        if not listing.live:
            view = View(events[listing.id], reader)
            findings = findings_of(view.opening, receipt_for(view.ruling))
            own = sum(each.closed is None for each in view.disputes().values())
            listing = replace(listing, source=view.source, open_disputes=own, **findings)
        if wanted.disputed and not listing.open_disputes:
            continue
        if wanted.verdict in (None, listing.verdict) and wanted.rule in (None, *listing.rules):
            matches.append((position, listing))
    return Scanned(matches, after)
