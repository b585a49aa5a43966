"""The routes under /api. Each call is authenticated, limited and logged as a gRPC call is."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from http import HTTPStatus

from aiohttp import web
from google.rpc import code_pb2 as codes

from cardspeak.domain.phrases import say
from cardspeak.formats.input import limits as sizes
from cardspeak.formats.report.types import to_json
from cardspeak.formats.wording import word
from cardspeak.projections.rulebook import RULE_IDS
from cardspeak.services.access.identity import Role
from cardspeak.services.calls.authentication import Authenticator
from cardspeak.services.calls.headers import bearer_token
from cardspeak.services.calls.quotas import Quotas
from cardspeak.services.commands import limits, permissions
from cardspeak.services.commands.errors import Reason, Rejected, as_rejection, rejected
from cardspeak.services.store.catalogue import Filter
from cardspeak.services.web import disputes, entry, hands, search, tournaments, uploads, words
from cardspeak.services.web.context import Json, PageContext, PageRequest, page_error
from cardspeak.services.web.investigations import Investigations

Endpoint = Callable[[PageRequest], Awaitable[Json]]

BODY_SECONDS = 60
# The service words these reasons for programmers, so the page has plainer ones of its own.
_PAGE_REASONS = {
    "no-token": "bad-token",
    "bad-token": "bad-token",
    "no-such-hand": "unknown-hand",
    "not-your-hand": "unknown-hand",
    "store-away": "store-away",
    "request-id-reused": "sent-before",
}
_STATUS_BY_CODE: dict[int, int] = {
    codes.UNAUTHENTICATED: HTTPStatus.UNAUTHORIZED,
    codes.PERMISSION_DENIED: HTTPStatus.FORBIDDEN,
    codes.NOT_FOUND: HTTPStatus.NOT_FOUND,
    codes.ALREADY_EXISTS: HTTPStatus.CONFLICT,
    codes.ABORTED: HTTPStatus.CONFLICT,
    codes.FAILED_PRECONDITION: HTTPStatus.CONFLICT,
    codes.RESOURCE_EXHAUSTED: HTTPStatus.TOO_MANY_REQUESTS,
    codes.UNAVAILABLE: HTTPStatus.SERVICE_UNAVAILABLE,
    codes.DATA_LOSS: HTTPStatus.INTERNAL_SERVER_ERROR,
    codes.INTERNAL: HTTPStatus.INTERNAL_SERVER_ERROR,
}
_STATUS_BY_REASON = {
    "wider-view": HTTPStatus.FORBIDDEN,
    "nothing-is-kept": HTTPStatus.FORBIDDEN,
    "unknown-hand": HTTPStatus.NOT_FOUND,
    "too-large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "too-many-hands": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
}


def add_to(application: web.Application, context: PageContext) -> None:
    executors = context.executors
    authenticator = Authenticator(context.history, executors)
    waiting, investigations = Quotas(limits.PAGE_CALLS), Investigations(executors.investigator)

    def read(job: Callable[[PageRequest], Json]) -> Endpoint:
        return lambda request: executors.read_for(request.reader, job, request)

    def compute(job: Callable[[PageRequest], Json]) -> Endpoint:
        return lambda request: executors.compute_for(request.reader, job, request)

    def route(name: str, method: str, path: str, endpoint: Endpoint) -> None:
        async def handle(request: web.Request) -> web.Response:
            began, language = time.perf_counter(), words.language_in(request)
            reader, rejection = None, None
            try:
                # Not from a cookie, which a browser would add to a forged request.
                token = bearer_token(request.headers.get("Authorization", ""))
                reader = await authenticator.reader(token)
                with waiting.held_by(reader):
                    fields, body = {**request.query, **request.match_info}, await _body(request)
                    answer = await endpoint(PageRequest(context, reader, language, fields, body))
                    return _json(answer)
            except Exception as error:
                rejection = as_rejection(error)
                return _refusal(rejection, language)
            finally:
                hand, seconds = request.match_info.get("hand", ""), time.perf_counter() - began
                hand_id = hand if permissions.is_hand_id(hand) else None
                context.telemetry.called(f"Page{name}", reader, hand_id, rejection, seconds)

        application.add_routes([web.route(method, f"/api/{path}", handle)])

    async def server(_: web.Request) -> web.Response:
        return _json({"temporary": context.temporary})

    # These two need no token, because the sign-in form uses them.
    application.add_routes([web.get("/api/words", _words), web.get("/api/server", server)])
    route("Session", "GET", "session", read(_session))
    route("Search", "GET", "hands", read(search.find))
    route("WhyNoHands", "GET", "why-no-hands", read(search.why_no_hands))
    route("Hand", "GET", "hands/{hand}", read(hands.stored))
    route("WhatIf", "GET", "hands/{hand}/what-if", read(hands.stored_what_if))
    route("Evidence", "GET", "hands/{hand}/evidence", read(hands.evidence))
    route("Tournaments", "GET", "tournaments", read(tournaments.list_tournaments))
    route("Tournament", "GET", "tournament", compute(tournaments.tournament))
    route("Disputes", "GET", "disputes", read(disputes.list_disputes))
    route("OpenDispute", "POST", "hands/{hand}/disputes", disputes.open_dispute)
    route("CloseDispute", "POST", "hands/{hand}/decisions", disputes.close_dispute)
    route("Investigate", "GET", "investigation", investigations.progress)
    route("Audit", "POST", "upload", compute(uploads.audit))
    route("Keep", "POST", "upload/keep", uploads.keep)
    route("UploadedHand", "POST", "upload/{place}", compute(hands.uploaded))
    route("UploadedWhatIf", "POST", "upload/{place}/what-if", compute(hands.uploaded_what_if))
    route("EntryCheck", "POST", "entry/check", compute(entry.check))
    route("EntryCards", "POST", "entry/cards", compute(entry.typed_cards))
    route("EntryFile", "POST", "entry/file", compute(entry.as_file))
    application.on_shutdown.append(lambda _: investigations.close())


def _session(request: PageRequest) -> Json:
    context, reader = request.context, request.reader
    return {
        "role": reader.role,
        "player": str(reader.identity),
        "temporary": context.temporary,
        "may_keep": reader.role is Role.PLATFORM,
        "may_investigate": reader.role is Role.AUDITOR,
        "sees_all_sites": permissions.narrowed(reader, Filter()).site is None,
        "sees_tournaments": reader.is_staff,
        "rules": RULE_IDS,
        "upload_bytes": limits.MESSAGE_BYTES,
        "unreadable": [*map(search.unreadable_row, context.unreadable)],
    }


async def _words(request: web.Request) -> web.Response:
    return _json(words.labels(words.language_in(request)))


async def _body(request: web.Request) -> bytes:
    too_large = page_error("too-large", limit=limits.MESSAGE_BYTES // sizes.MIB)
    if (request.content_length or 0) > limits.MESSAGE_BYTES:
        raise too_large
    try:
        async with asyncio.timeout(BODY_SECONDS):
            return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (ConnectionError, TimeoutError):
        raise rejected(Reason.CANCELLED) from None


def _refusal(rejection: Rejected, language: str) -> web.Response:
    page_reason = _PAGE_REASONS.get(rejection.reason)
    message = word(say(f"web.{page_reason}") if page_reason else rejection.says, language)
    usual = _STATUS_BY_CODE.get(rejection.code, HTTPStatus.BAD_REQUEST)
    status = _STATUS_BY_REASON.get(rejection.reason, usual)
    return _json({"reason": page_reason or rejection.reason, "message": message}, status)


def _json(document: Json, status: int = 200) -> web.Response:
    return web.json_response(document, status=status, dumps=to_json)
