"""The service's calls about tournaments. They are for staff, since they rest on true results."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec
from eventsourcing.persistence import IntegrityError

from cardspeak.domain.money import MAX_CHIPS
from cardspeak.domain.schedule import Schedule
from cardspeak.domain.tournament.facts import LaterFact, TournamentSummary
from cardspeak.domain.tournament.terms import TournamentTerms, check_terms
from cardspeak.formats.input.records import bad, quote
from cardspeak.formats.wording import word
from cardspeak.projections.across.tournaments.check import MOST_HANDS
from cardspeak.projections.across.tournaments.report import TournamentReport
from cardspeak.services.access import tournaments
from cardspeak.services.access.identity import STAFF, Reader
from cardspeak.services.commands import limits, permissions
from cardspeak.services.commands.errors import Reason, invalid, rejected
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.store import message_checks
from cardspeak.services.store import tournament_codec as codec
from cardspeak.services.store.aggregate import RequestMark
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.tournaments import TournamentName
from cardspeak.services.store.tracking import ServedRequest
from cardspeak.v1 import service_pb2 as pb


def record(
    history: HandHistory,
    request: pb.RecordTournamentRequest,
    reader: Reader,
    mark: RequestMark,
    served: ServedRequest | None,
) -> pb.RecordTournamentResponse:
    """Stores a platform's facts, all or none. `served` is the same request's earlier outcome."""
    if served is not None:
        return pb.RecordTournamentResponse(tournament_id=served.hand_id, version=served.last)
    name = _name(reader, request.site, request.number)
    permissions.check_site(reader, name.site)
    if not request.facts:
        raise bad("missing", field="facts")
    if len(request.facts) > limits.TOURNAMENT_FACTS:
        raise invalid("long-list", field="facts", limit=limits.TOURNAMENT_FACTS)
    try:
        added = history.tournaments.add_facts(name, list(map(_read_fact, request.facts)), mark)
    except IntegrityError:
        raise rejected(Reason.CONTENDED) from None
    return pb.RecordTournamentResponse(tournament_id=added.id, version=added.last)


def _name(reader: Reader, site: str, number: str) -> TournamentName:
    message_checks.check_text(site, "site")
    message_checks.check_text(number, "number")
    if not number:
        raise bad("missing", field="number")
    return TournamentName(site or reader.site, number)


def _read_fact(message: Any) -> LaterFact:
    if (kind := message.WhichOneof("kind")) in (None, codec.NAMES[TournamentSummary]):
        raise invalid("tournament-fact")
    _check_fields(getattr(message, kind))
    if isinstance(fact := codec.fact_back(message), TournamentTerms):
        check_terms(fact)
        if any(not sale.chips for sale in fact.sales):
            raise bad("missing", field="chips")
    elif not getattr(fact, "player", ""):
        raise bad("missing", field="player")
    return fact


def _check_fields(message: Any) -> None:
    for field, given in message.ListFields():
        for value in given if field.is_repeated else [given]:
            if field.message_type is not None:
                _check_fields(value)
            elif isinstance(value, int):
                if value > MAX_CHIPS:
                    raise bad("too-large", field=field.name)
            elif field.name not in codec.DECIMALS:
                message_checks.check_text(value, field.name)
            elif message_checks.read_decimal(value, field.name) < 0:
                raise bad("negative", field=field.name, value=value)


def reports(
    history: HandHistory, reader: Reader, site: str, number: str, schedule: Schedule | None
) -> list[TournamentReport]:
    """One that is out of the reader's reach gets the same answer as one that is missing."""
    permissions.check_role(reader, STAFF)
    name, found = _name(reader, site, number), []
    if permissions.reaches_site(reader, name.site):
        if history.tournaments.count_hands(name) > MOST_HANDS:
            raise invalid("large-tournament", limit=MOST_HANDS)
        found = tournaments.reports_of(history, name, schedule)
    if not found:
        raise rejected(Reason.NO_SUCH_TOURNAMENT, site=quote(name.site), number=quote(number))
    return found


def page(
    history: HandHistory, reader: Reader, token: str, size: int, number: str = ""
) -> tuple[Sequence[TournamentName], str]:
    """A page of the reader's tournaments, and the token of the next if there may be one."""
    permissions.check_role(reader, STAFF)
    message_checks.check_text(number, "number")
    try:
        after = msgspec.json.decode(token, type=TournamentName) if token else None
    except msgspec.DecodeError:
        raise invalid("page-token") from None
    size = limits.page_size(size)
    names = history.tournaments.page(reader.site or None, after, size + 1, number)
    return names[:size], json.dumps(names[size - 1]) if len(names) > size else ""


def list_tournaments(history: HandHistory, call: ServiceCall) -> pb.ListTournamentsResponse:
    request: pb.ListTournamentsRequest = call.request
    names, token = page(history, call.reader, request.page_token, request.page_size)
    response = pb.ListTournamentsResponse(next_page_token=token)
    for name in names:
        response.tournaments.add(site=name.site, number=name.number)
    return response


def get_tournament(
    history: HandHistory, schedule: Schedule | None, call: ServiceCall
) -> pb.GetTournamentResponse:
    found = reports(history, call.reader, call.request.site, call.request.number, schedule)
    return pb.GetTournamentResponse(
        tournaments=[_report_out(each, call.language) for each in found]
    )


def _report_out(report: TournamentReport, language: str) -> pb.Tournament:
    message = pb.Tournament(
        site=report.site,
        number=report.number,
        name=report.name,
        currency=report.currency,
        buy_in=codec.plain(report.buy_in),
        terms=codec.plain(report.terms),
        entries=report.entries,
        pool=codec.plain(report.pool),
        hands=report.hands,
        whole=report.is_whole,
        history=map(codec.fact_out, report.history),
        places=codec.plain(report.places),
        checked=sorted(report.found.checked),
    )
    for fault in report.found.faults:
        finding = message.findings.add(
            rule=fault.rule.id,
            severity=fault.rule.severity,
            player=fault.player,
            site=report.site,
            message=word(fault.says, language),
            amount=codec.plain(fault.amount),
        )
        for hand in fault.hands:
            finding.hands.add(hand_id=hand.id, hand=hand.number, table=hand.table)
    for each in report.found.unchecked:
        message.unchecked.add(rule=each.rule, unchecked=[word(each.says, language)])
    return message
