"""The page's calls. Each is authenticated, counted and answered for as a gRPC call is."""

import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler

from cardspeak.domain.phrases import say
from cardspeak.formats import limits as sizes
from cardspeak.formats.report import to_json
from cardspeak.formats.wording import word
from cardspeak.services.live import access, limits
from cardspeak.services.live.errors import Rejected, as_rejection, rejected
from cardspeak.services.views import Reader
from cardspeak.services.web import disputes, hands, search, uploads, words
from cardspeak.services.web.desk import Desk, Json, Question
from cardspeak.services.web.errors import status_of, turned_away
from cardspeak.services.web.investigations import Investigations

Answer = Callable[[Question], Awaitable[Json]]

WAITING_CALLS = 64  # Each may hold an upload.
# The service words these for a program. The page has a person to tell.
_PLAINER = {
    "no-token": "bad-token",
    "bad-token": "bad-token",
    "hand-id": "unknown-hand",
    "no-such-hand": "unknown-hand",
    "not-your-hand": "unknown-hand",
    "store-away": "store-away",
}


class Api:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._waiting = desk, 0
        self._investigations = Investigations(desk.given)

    async def close(self, _: web.Application) -> None:
        await self._investigations.close()

    def routes(self) -> list[web.RouteDef]:
        desk, lanes = self._desk, self._desk.lanes
        read, study = lanes.read, lanes.study
        calls: list[tuple[str, str, Answer]] = [
            ("Session", "GET session", partial(read, search.session, desk)),
            ("Search", "GET hands", partial(read, search.find, desk)),
            ("Hand", "GET hands/{hand}", partial(read, hands.stored, desk)),
            ("WhatIf", "GET hands/{hand}/what-if", partial(read, hands.stored_what_if, desk)),
            ("Evidence", "GET hands/{hand}/evidence", partial(read, hands.evidence, desk)),
            ("Disputes", "GET disputes", partial(read, search.disputed, desk)),
            ("OpenDispute", "POST hands/{hand}/disputes", partial(disputes.open_one, desk)),
            ("CloseDispute", "POST hands/{hand}/decisions", partial(disputes.close_one, desk)),
            ("Investigate", "GET investigation", self._investigations.progress),
            ("Report", "GET investigation/report", self._investigations.report),
            ("Audit", "POST upload", partial(study, uploads.audit)),
            ("Keep", "POST upload/keep", partial(uploads.keep, desk)),
            ("UploadedHand", "POST upload/{place}", partial(study, hands.uploaded)),
            (
                "UploadedWhatIf",
                "POST upload/{place}/what-if",
                partial(study, hands.uploaded_what_if),
            ),
        ]
        routes = [web.get("/api/words", _words)]
        for name, call, answer in calls:
            method, path = call.split()
            routes.append(web.route(method, f"/api/{path}", self._served(f"Page{name}", answer)))
        return routes

    def _served(self, method: str, answer: Answer) -> Handler:
        async def serve(request: web.Request) -> web.Response:
            began, language = time.perf_counter(), words.language_in(request)
            reader, rejection = None, None
            try:
                reader = await self._authenticate(request)
                with self._place_in_line():
                    fields, body = {**request.query, **request.match_info}, await _body(request)
                    return _json(await answer(Question(reader, language, fields, body)))
            except Exception as error:
                rejection = as_rejection(error)
                return _refusal(rejection, language)
            finally:
                hand, seconds = request.match_info.get("hand", ""), time.perf_counter() - began
                hand_id = hand if access.is_hand_id(hand) else None
                self._desk.telemetry.called(method, reader, hand_id, rejection, seconds)

        return serve

    @contextmanager
    def _place_in_line(self) -> Iterator[None]:
        if self._waiting >= WAITING_CALLS:
            raise rejected("busy", limit=WAITING_CALLS)
        self._waiting += 1
        try:
            yield
        finally:
            self._waiting -= 1

    async def _authenticate(self, request: web.Request) -> Reader:
        """By a header and never a cookie, which a browser would send on another site's behalf."""
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token.isascii():
            raise rejected("no-token")
        reader = await self._desk.lanes.read(self._desk.store.tokens.reader, token.strip())
        if reader is None:
            raise rejected("bad-token")
        return reader


async def _words(request: web.Request) -> web.Response:
    """The one call that needs no token, since the form that asks for one has words too."""
    return _json(words.of_the_page(words.language_in(request)))


async def _body(request: web.Request) -> bytes:
    too_large = turned_away("too-large", limit=limits.MESSAGE_BYTES // sizes.MIB)
    if (request.content_length or 0) > limits.MESSAGE_BYTES:
        raise too_large
    try:
        return await request.read()
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except ConnectionError:
        raise rejected("cancelled") from None


def _refusal(rejection: Rejected, language: str) -> web.Response:
    plainer = _PLAINER.get(rejection.reason)
    message = word(say(f"web.{plainer}") if plainer else rejection.says, language)
    return _json({"reason": plainer or rejection.reason, "message": message}, status_of(rejection))


def _json(document: Json, status: int = 200) -> web.Response:
    return web.json_response(document, status=status, dumps=to_json)
