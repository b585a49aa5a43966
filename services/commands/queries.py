"""The service's queries about one hand, which is read only through the caller's view."""

from msgspec.structs import replace

from cardspeak.domain import games
from cardspeak.domain.facts import CannotApply, Fact
from cardspeak.domain.phrases import say
from cardspeak.formats import presets
from cardspeak.formats.input.toml_fields import as_word
from cardspeak.projections.replay import replay
from cardspeak.release import EDITION
from cardspeak.services.access import records
from cardspeak.services.access.disputes import HandDisputes
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.access.views import View
from cardspeak.services.commands import intake, messages, naming, permissions
from cardspeak.services.commands.errors import Reason, Rejected
from cardspeak.services.commands.families import service_for
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.disputes import receipt_out
from cardspeak.v1 import service_pb2 as pb


def get_hand(history: HandHistory, call: ServiceCall) -> pb.GetHandResponse:
    view = view_of(history, call.request.hand_id, call.reader)
    hand = HandDisputes(history, view)
    disputes = [messages.dispute_out(*each) for each in hand.numbered.items()]
    response = pb.GetHandResponse(disputes=disputes, superseded_by=view.superseded_by)
    view = hand.with_own_cards()
    messages.fill_state(response.state, view, _at(call.request, view))
    first = history.codec.encode(view.opening)
    response.details.CopyFrom(getattr(first, first.WhichOneof("kind") or "").details)
    if (rules := games.pinned_rules(view.opening)) is not None:
        response.rules.CopyFrom(messages.rules_out(rules))
    return response


def list_events(history: HandHistory, call: ServiceCall) -> pb.ListEventsResponse:
    view = view_of(history, call.request.hand_id, call.reader)
    response = pb.ListEventsResponse(source_text=view.source_text)
    for index in range(call.request.first, view.version + 1):
        if view.shows(index):
            messages.fill_event(response.events.add(), view, index, history.codec)
    return response


def get_report(history: HandHistory, call: ServiceCall) -> pb.GetReportResponse:
    request: pb.GetReportRequest = call.request
    as_stored = view_of(history, request.hand_id, call.reader)
    hand = HandDisputes(history, as_stored)
    view = hand.with_own_cards()
    if call.reader.role is Role.AUDITOR and view.ended:  # Only auditors get pooled cards.
        (listing,) = history.catalogue.by_id(view.id, 1)
        pooled, others = records.pooled_facts(history, listing, view.facts)
        view = view.with_facts(pooled) if others else view
    at = _at(request, view)
    facts = view.facts
    if is_what_if := bool(request.rules.preset or request.rules.options):
        facts = what_if_facts(view, request.rules)
    report = view.report(replay(facts if at is None else facts[: at + 1]), call.language)
    balances = hand.balances() if at is None and not is_what_if else {}
    return pb.GetReportResponse(
        report=messages.report_out(report, view, at),
        json=report.to_json(),
        edition=EDITION,
        receipt=None if as_stored.receipt is None else receipt_out(as_stored.receipt),
        differs_from_receipt=as_stored.differs_from_receipt,
        superseded_by=as_stored.superseded_by,
        balances=map(messages.balance_out, balances.values()),
    )


def view_of(history: HandHistory, name: str, reader: Reader) -> View:
    """The reader's view of the hand that has this id or, if none has, this number."""
    events = history.events_of(name) if permissions.is_hand_id(name) else []
    if not (events := events or history.events_of(naming.id_of_number(history, reader, name))):
        raise permissions.no_such_hand(reader, name)
    view = View(events, reader)
    permissions.check_reader(reader, name, view.opening)
    return view


def _at(request: pb.GetHandRequest | pb.GetReportRequest, view: View) -> int | None:
    if request.at > view.last_shown:
        says = say("store.no-such-event", event=request.at, last=view.last_shown)
        raise Rejected(says, Reason.NO_SUCH_EVENT)
    return request.at if request.HasField("at") else None


def what_if_facts(view: View, message: pb.Rules) -> list[Fact]:
    """The view's facts under another preset or other options."""
    rules = games.pinned_rules(view.opening)
    if rules is None:
        raise CannotApply(say("error.rules-of-another-game"))
    if message.preset:
        rules = presets.preset(as_word(message.preset, "preset", presets.NAMES[type(rules)]))
    opening, *rest = view.under(intake.change_rules(rules, message))
    # A 十三支 hand's own unit or horse would override the option of that name.
    named = {option.lower() for option in message.options}
    cleared = dict.fromkeys(named.intersection(service_for(opening).own_options))
    return [replace(opening, **cleared), *rest]
