"""The table of commands: who may send each, what it does to its hand, and what it answers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from uuid import UUID

from google.protobuf.message import Message
from msgspec.structs import replace

from cardspeak.domain.facts import Fact, HandClosed, Opening, WrongState
from cardspeak.domain.phrases import say
from cardspeak.domain.thirteen.facts import ShowdownCalled
from cardspeak.formats.input.records import bad, quote
from cardspeak.services.access.identity import STAFF, Reader, Role
from cardspeak.services.access.views import View
from cardspeak.services.commands import (
    disputes,
    intake,
    messages,
    permissions,
    recording,
    tables,
    tournaments,
)
from cardspeak.services.commands.errors import Reason, rejected
from cardspeak.services.commands.families import service_for
from cardspeak.services.commands.unit_of_work import UnitOfWork
from cardspeak.services.store import message_checks
from cardspeak.services.store.abandoned import is_abandoned
from cardspeak.services.store.aggregate import HandAggregate, LiveMode, RequestMark
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import names_of
from cardspeak.services.store.codec import Codec
from cardspeak.services.store.duplicates import holders
from cardspeak.services.store.tracking import ServedRequest
from cardspeak.v1 import events_pb2
from cardspeak.v1 import service_pb2 as pb


class Command(NamedTuple):
    roles: tuple[Role, ...]
    decide: Callable[[UnitOfWork, Any], HandAggregate]  # Returns the hand to answer about.
    # Takes that hand's view, the index of the command's first event, and the language.
    respond: Callable[[View, int, str, Codec], Message]


class DirectCommand(NamedTuple):
    """A command that touches no hand, and so makes a commit of its own."""

    roles: tuple[Role, ...]
    # Takes the request, its sender, its mark for the log, and its outcome if it is a retry.
    run: Callable[[HandHistory, Any, Reader, RequestMark, ServedRequest | None], Message]


def _start(work: UnitOfWork, request: pb.StartHandRequest) -> HandAggregate:
    live, game = _live_mode(request), request.WhichOneof("opening")
    first = events_pb2.Fact(**{f"{game}_started": getattr(request, game)} if game else {})
    opening = intake.read_opening(first, request.rules)
    facts = intake.read_facts(request.facts, opening)
    return _open(work, work.new_id(f"start {work.request_key.hex()}"), opening, facts, live)


def _start_next(work: UnitOfWork, request: pb.StartNextHandRequest) -> HandAggregate:
    live = _live_mode(request)
    opening, posts, cause = tables.next_hand(work, request)
    return _open(work, work.new_id(cause), opening, [*posts], live)


def _live_mode(request: pb.StartHandRequest | pb.StartNextHandRequest) -> LiveMode:
    if request.mode:
        message_checks.check_enum(request.mode, request.DESCRIPTOR.fields_by_name["mode"])
    return LiveMode(enforce=request.mode != events_pb2.MODE_OBSERVE)


def _record(work: UnitOfWork, request: pb.RecordRequest) -> HandAggregate:
    if not request.facts:
        raise bad("missing", field="facts")
    stored = work.get(request.hand_id, may_be_unsaved=True)
    if request.HasField("expected_version") and request.expected_version != stored.version:
        raise rejected(
            Reason.STALE_VERSION, expected=request.expected_version, version=stored.version
        )
    facts = intake.read_facts(request.facts, stored.hand.opening)
    recording.record(stored, facts, work.reader, work.language)
    return stored


def _close_abandoned(work: UnitOfWork, request: pb.CloseAbandonedRequest) -> HandAggregate:
    stored, after = work.get(request.hand_id), work.batch.abandon_after
    stored.hand.check_next(HandClosed())
    if not is_abandoned(stored.modified_on, after):
        raise rejected(Reason.NOT_ABANDONED, seconds=int(after.total_seconds()))
    stored.close()
    return stored


def _redeal(work: UnitOfWork, request: pb.RedealRequest) -> HandAggregate:
    void = work.get(request.hand_id)
    void_opening = void.hand.opening
    if (redeal := service_for(void_opening).redeal) is None:
        raise rejected(Reason.NOT_POKER)
    message_checks.check_text(request.number, "number")
    opening, *facts = redeal(void.hand, request, partial(intake.read_facts, opening=void_opening))
    assert isinstance(opening, Opening)
    _, name = names_of(void.id.hex, void_opening, void.origin)  # The hand may have no number.
    # Under the void hand's own unique number, the re-deal would count as a record of that hand.
    unique = opening.details.unique_number and request.number not in ("", name)
    details = replace(opening.details, redeal_of=name, unique_number=unique)
    hand_id = work.new_id(f"redeal {void.id.hex}")
    if work.history.catalogue.by_ids([hand_id.hex]):
        raise rejected(Reason.ALREADY_REDEALT, hand=hand_id.hex)
    if not void.hand.closed:
        # Closing the hand here would make a forgotten call a violation that can never be undone.
        if void.enforces and any(deck.opened is None for deck in void.hand.decks):
            raise WrongState(say("error.deck.open-first"))
        void.close()
    live = LiveMode(void.enforces, void.id.hex)
    return _open(work, hand_id, replace(opening, details=details), facts, live)


def _open(
    work: UnitOfWork, hand_id: UUID, opening: Opening, facts: list[Fact], live: LiveMode
) -> HandAggregate:
    details = opening.details
    permissions.check_site(work.reader, details.site)
    if details.unique_number:  # The commit checks this again, in case of a race.
        with work.history.database.connect() as sql:
            others = holders(sql, details.site, details.number)
        if others:
            raise rejected(Reason.NUMBER_TAKEN, number=quote(details.number), hand=others[0])
    stored = HandAggregate.start(hand_id, opening, None, live)
    work.add(stored)
    recording.check_opening(stored, work.reader, work.language)
    recording.record(stored, facts, work.reader, work.language)
    return stored


def _events_response(kind: Any, view: View, first: int, language: str, codec: Codec) -> Any:
    """Builds a response of the events that the command stored, their findings and the new state."""
    response = kind()
    for index in range(first, view.version + 1):
        messages.fill_event(response.events.add(), view, index, codec)
    messages.fill_state(response.state, view)
    if kind is pb.StartNextHandResponse:
        response.seats.extend(view.opening.details.seats)
    if not first:
        response.hand_id = view.id
    elif not (view.ended or service_for(view.opening).may_have_findings(view.hand)):
        return response  # The usual case, which needs no settlement worked out.
    report = view.report(view.ruling, language)
    response.findings.extend(messages.findings_since(first, report))
    if first and isinstance(view.facts[-1], HandClosed | ShowdownCalled):
        response.report.CopyFrom(messages.report_out(report, view))
    return response


_PLATFORM = (Role.PLATFORM,)

COMMANDS: dict[type[Message], Command | DirectCommand] = {
    pb.StartHandRequest: Command(
        _PLATFORM, _start, partial(_events_response, pb.StartHandResponse)
    ),
    pb.StartNextHandRequest: Command(
        _PLATFORM, _start_next, partial(_events_response, pb.StartNextHandResponse)
    ),
    pb.CloseAbandonedRequest: Command(
        STAFF, _close_abandoned, partial(_events_response, pb.CloseAbandonedResponse)
    ),
    pb.RecordRequest: Command(_PLATFORM, _record, partial(_events_response, pb.RecordResponse)),
    pb.RedealRequest: Command(_PLATFORM, _redeal, partial(_events_response, pb.RedealResponse)),
    pb.OpenDisputeRequest: Command(
        (*STAFF, Role.PLAYER), disputes.open_dispute, disputes.opened_response
    ),
    pb.CloseDisputeRequest: Command(STAFF, disputes.close_dispute, disputes.closed_response),
    pb.RecordTournamentRequest: DirectCommand(_PLATFORM, tournaments.record),
}
