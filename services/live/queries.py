"""The queries. Each opens a view of the hands that it touches, and answers from that alone."""

from dataclasses import replace

from cardspeak.domain import games
from cardspeak.domain.facts import CannotApply
from cardspeak.domain.phrases import say
from cardspeak.formats import presets
from cardspeak.formats.fields import as_word
from cardspeak.projections.receipt import receipt_for
from cardspeak.projections.replay import replay
from cardspeak.services.live import access, intake, limits, messages
from cardspeak.services.live.commands import Call
from cardspeak.services.live.errors import Rejected, rejected
from cardspeak.services.store import exports
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter, Listing, findings_of
from cardspeak.services.store.filters import checked_filter
from cardspeak.services.views import Reader, Role, View
from cardspeak.v1 import service_pb2 as pb

LOG_PAGE = 200


def get_hand(history: HandHistory, call: Call) -> pb.GetHandResponse:
    view = view_of(history, call.request.hand_id, call.reader)
    response = pb.GetHandResponse(disputes=messages.disputes_out(view).values())
    messages.fill_state(response.state, view, _at(call.request, view))
    first = history.codec.encode(view.opening)
    response.details.CopyFrom(getattr(first, first.WhichOneof("kind") or "").details)
    if (rules := games.pinned_rules(view.opening)) is not None:
        response.rules.CopyFrom(messages.rules_out(rules))
    return response


def list_events(history: HandHistory, call: Call) -> pb.ListEventsResponse:
    view = view_of(history, call.request.hand_id, call.reader)
    response = pb.ListEventsResponse(source_text=view.source_text)
    for index in range(call.request.first, view.version + 1):
        messages.fill_event(response.events.add(), view, index, history.codec)
    return response


def get_report(history: HandHistory, call: Call) -> pb.GetReportResponse:
    request: pb.GetReportRequest = call.request
    view = view_of(history, request.hand_id, call.reader)
    if call.reader.role is Role.AUDITOR and view.ended:  # Another record's cards are hidden ones.
        view = _with_other_records(history, view)
    at = _at(request, view)
    facts = view.facts
    if request.rules.preset or request.rules.options:
        facts = view.under(other_rules(view, request.rules))
    report = view.report(replay(facts if at is None else facts[: at + 1]), call.language)
    return pb.GetReportResponse(report=messages.report_out(report, view, at), json=report.to_json())


def list_hands(history: HandHistory, call: Call) -> pb.ListHandsResponse:
    request: pb.ListHandsRequest = call.request
    reader, token = call.reader, request.page_token or "0"
    if not (token.isascii() and token.isdigit() and len(token) < 19):
        raise rejected("page-token")
    size = min(request.page_size or limits.USUAL_PAGE_HANDS, limits.PAGE_HANDS)
    listings, more = find_hands(history, reader, _filter(request), int(token), size)
    return pb.ListHandsResponse(hands=map(_summary, listings), next_page_token=str(more or ""))


def find_hands(
    history: HandHistory,
    reader: Reader,
    wanted: Filter,
    after: int,
    size: int,
    *,
    newest_first: bool = False,
) -> tuple[list[Listing], int | None]:
    """A page of hands as this reader may know them, and where the next starts, if there is one."""
    searched = wanted
    if not reader.is_staff:
        # The catalogue's verdicts draw on every card, so these readers' own are worked out here.
        searched = replace(wanted, verdict=None, rule=None)
    if reader.role is Role.PLAYER:
        searched = replace(searched, player=reader.player, site=reader.site)
    sifted = not reader.is_staff and (wanted.verdict or wanted.rule or wanted.player)
    most = limits.PAGE_HANDS if sifted else size
    page = history.catalogue.page(searched, after, most + 1, newest_first=newest_first)

    found: list[Listing] = []
    looked_at = 0
    for _, listing in page[:most]:
        looked_at += 1
        if wanted.player not in (None, *listing.players):
            continue
        if not reader.is_staff and not listing.live:
            view = view_of(history, listing.id, reader)
            listing = replace(listing, **findings_of(view.opening, receipt_for(view.ruling)))
        if wanted.verdict in (None, listing.verdict) and wanted.rule in (None, *listing.rules):
            found.append(listing)
            if len(found) == size:
                break
    return found, page[looked_at - 1][0] if looked_at < len(page) else None


def first_position(history: HandHistory, call: Call) -> int:
    """Where a subscription starts."""
    request: pb.SubscribeRequest = call.request
    if request.hand_id:
        view_of(history, request.hand_id, call.reader)
    head = history.head()
    if request.after > head:
        raise rejected("no-such-position", position=request.after, last=head)
    return request.after if request.HasField("after") else head


def follow(history: HandHistory, call: Call, after: int) -> tuple[pb.SubscribeResponse, bool]:
    """The next page of the log, and whether more is waiting."""
    places = history.places(after, LOG_PAGE, call.request.hand_id or None)
    response = pb.SubscribeResponse(position=places[-1].position if places else after)
    ids = list(dict.fromkeys(place.hand_id for place in places))
    if call.reader.role is Role.PLAYER:
        ids = history.catalogue.played_by(call.reader.player, call.reader.site, ids)
    views = {hand_id: view_of(history, hand_id, call.reader) for hand_id in ids}
    for position, hand_id, index in places:
        if hand_id in views:
            event = response.events.add(position=position)
            messages.fill_event(event, views[hand_id], index, history.codec)
    return response, len(places) == LOG_PAGE


def view_of(history: HandHistory, hand_id: str, reader: Reader) -> View:
    access.check_hand_id(hand_id)
    if not (events := history.events_of(hand_id)):
        raise access.no_such_hand(reader, hand_id)
    view = View(events, reader)
    access.check_reader(reader, hand_id, view.opening)
    return view


def _with_other_records(history: HandHistory, view: View) -> View:
    (listing,) = history.catalogue.by_id(view.id, 1)
    facts, others = exports.pooled(history, listing, view.facts)
    return view.with_facts(facts) if others else view


def _at(request: pb.GetHandRequest | pb.GetReportRequest, view: View) -> int | None:
    if request.at > view.version:
        raise Rejected(say("store.no-such-event", event=request.at, last=view.version))
    return request.at if request.HasField("at") else None


def other_rules(view: View, message: pb.Rules) -> games.HouseRules:
    rules = games.pinned_rules(view.opening)
    if rules is None:
        raise CannotApply(say("error.rules-of-another-game"))
    if message.preset:
        rules = presets.preset(as_word(message.preset, "preset", presets.NAMES[type(rules)]))
    return intake.change_rules(rules, message)


def _filter(request: pb.ListHandsRequest) -> Filter:
    names = ("player", "table", "date", "since", "until", "verdict", "rule")
    return replace(
        checked_filter(**{name: getattr(request, name) or None for name in names}),
        number=request.number or None,
        live=request.live if request.HasField("live") else None,
        disputed=request.disputed or None,
    )


def _summary(listing: Listing) -> pb.HandSummary:
    return pb.HandSummary(
        hand_id=listing.id,
        hand=listing.hand,
        site=listing.site,
        table=listing.table,
        date=listing.date,
        time=listing.time,
        game=listing.game,
        players=listing.players,
        verdict=listing.verdict,
        status=listing.status,
        rules=listing.rules,
        live=listing.live,
        open_disputes=listing.open_disputes,
    )
