"""The gRPC service's methods, and the authentication, quotas and logging that each call gets."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from grpc_status import rpc_status

from cardspeak.domain.schedule import Schedule
from cardspeak.formats.input.records import bad
from cardspeak.projections.across.identity import EXPORTER, Identity
from cardspeak.services.access.identity import Reader, Role, issue_short_lived
from cardspeak.services.calls import importing, investigator, search
from cardspeak.services.calls.authentication import READERS, Authenticator
from cardspeak.services.calls.executors import Executors
from cardspeak.services.calls.headers import accepted_language, bearer_token
from cardspeak.services.calls.quotas import Quotas
from cardspeak.services.calls.telemetry import Telemetry
from cardspeak.services.commands import (
    bulk,
    limits,
    payouts,
    permissions,
    proofs,
    queries,
    subscriptions,
    tournaments,
)
from cardspeak.services.commands.decide import COMMANDS
from cardspeak.services.commands.errors import Reason, as_rejection, invalid, rejected
from cardspeak.services.commands.search import filter_in
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.evidence.signer import Signer
from cardspeak.services.store import message_checks
from cardspeak.services.store.application import HandHistory
from cardspeak.v1 import service_pb2 as pb

SERVICE = pb.DESCRIPTOR.services_by_name["HandService"]

RpcContext = grpc.aio.ServicerContext[bytes, bytes]
Query = Callable[[ServiceCall], Awaitable[Message]]


def _queries(
    history: HandHistory,
    signer: Signer,
    executors: Executors,
    schedule: Schedule | None,
    abandon_after: timedelta,
) -> dict[type[Message], Query]:
    def read(query: Callable[..., Message], *parts: object) -> Query:
        return lambda call: executors.read_for(call.reader, query, *parts, call)

    return {
        pb.GetHandRequest: read(queries.get_hand, history),
        pb.ListEventsRequest: read(queries.list_events, history),
        pb.GetReportRequest: read(queries.get_report, history),
        pb.ListHandsRequest: partial(search.list_hands, executors, history, abandon_after),
        pb.GetPayoutsRequest: read(payouts.get_payouts, history, schedule),
        pb.GetTournamentRequest: lambda call: executors.compute_for(
            call.reader, tournaments.get_tournament, history, schedule, call
        ),
        pb.ListTournamentsRequest: read(tournaments.list_tournaments, history),
        pb.GetCheckpointRequest: read(proofs.get_checkpoint, signer),
        pb.GetInclusionProofRequest: read(proofs.get_inclusion_proof, signer),
        pb.GetConsistencyProofRequest: read(proofs.get_consistency_proof, signer),
        pb.GetEvidenceRequest: read(proofs.get_evidence, signer, history),
    }


@dataclass(slots=True)
class _Caller:
    """What is known of a call so far, for its line in the log."""

    token: str
    language: str
    reader: Reader | None = None
    hand_id: str | None = None


Handler = Callable[[Any, RpcContext, _Caller], Awaitable[bytes | None]]


class Handlers:
    def __init__(
        self,
        history: HandHistory,
        signer: Signer,
        executors: Executors,
        telemetry: Telemetry,
        schedule: Schedule | None,
        abandon_after: timedelta,
    ) -> None:
        self._signer = signer
        self._queries = _queries(history, signer, executors, schedule, abandon_after)
        self._history, self._executors, self._telemetry = history, executors, telemetry
        self._authenticator = Authenticator(history, executors)
        self._streams = Quotas(limits.STREAMS)
        self._waiting_commands, self._waiting_queries = Quotas(limits.CALLS), Quotas(limits.CALLS)
        self.stopping = False
        telemetry.streams.set_function(lambda: self._streams.total)
        telemetry.waiting.set_function(
            lambda: self._waiting_commands.total + self._waiting_queries.total
        )

    def service(self) -> grpc.GenericRpcHandler:
        """Builds the method table. Requests stay as bytes until the caller is authenticated."""
        methods: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            kind.DESCRIPTOR.name.removesuffix("Request"): grpc.unary_unary_rpc_method_handler(
                self._wrapped(kind, partial(self._unary, kind), timed=True)
            )
            for kind in (*COMMANDS, *self._queries)
        }
        methods["IssuePlayerToken"] = grpc.unary_unary_rpc_method_handler(
            self._wrapped(pb.IssuePlayerTokenRequest, self._issue_player_token, timed=True)
        )
        methods["Subscribe"] = grpc.unary_stream_rpc_method_handler(
            self._wrapped(pb.SubscribeRequest, self._subscribe)
        )
        methods["Investigate"] = grpc.unary_stream_rpc_method_handler(
            self._wrapped(pb.InvestigateRequest, self._investigate)
        )
        methods["ImportHands"] = grpc.stream_stream_rpc_method_handler(
            self._wrapped(pb.ImportHandsRequest, self._import)
        )
        return grpc.method_handlers_generic_handler(SERVICE.full_name, methods)

    def _wrapped(self, kind: type[Message], handler: Handler, *, timed: bool = False) -> Any:
        """Wraps a handler, so that each call is logged and each error becomes a status."""
        method = kind.DESCRIPTOR.name.removesuffix("Request")

        async def serve(request: Any, context: RpcContext) -> bytes | None:
            caller, began, rejection = _caller(context), time.perf_counter(), None
            try:
                return await handler(request, context, caller)
            except asyncio.CancelledError:
                rejection = rejected(Reason.CANCELLED)
                raise
            except Exception as error:
                # The client has gone, and a write to it failed.
                if context.done() or isinstance(error, grpc.aio.InternalError):
                    rejection = rejected(Reason.CANCELLED)
                    return None
                rejection = as_rejection(error)
            finally:
                seconds = time.perf_counter() - began if timed else None
                self._telemetry.called(method, caller.reader, caller.hand_id, rejection, seconds)
            status = rpc_status.to_status(rejection.status(caller.language))
            return await context.abort(status.code, status.details, status.trailing_metadata)

        return serve

    async def _unary(
        self, kind: type[Message], wire: bytes, _: RpcContext, caller: _Caller
    ) -> bytes:
        call = await self._call(kind, wire, caller)
        if kind in COMMANDS:
            with self._waiting_commands.held_by(call.reader):
                response = await self._executors.commands.execute(call)
        else:
            with self._waiting_queries.held_by(call.reader):
                response = await self._queries[kind](call)
        caller.hand_id = getattr(response, "hand_id", caller.hand_id)
        return response.SerializeToString()

    async def _issue_player_token(self, wire: bytes, _: RpcContext, caller: _Caller) -> bytes:
        call = await self._call(pb.IssuePlayerTokenRequest, wire, caller, [Role.ISSUER])
        identity = Identity.of(call.request.player, call.request.player_id)
        seconds = call.request.seconds or limits.USUAL_TOKEN_SECONDS
        if not identity.name.strip():
            raise bad("missing", field="player")
        # Anyone may sign up with this name, and it is also every exporter's in imported hands.
        if identity == Identity(EXPORTER):
            raise bad("exporter-needs-id", field="player_id", name=EXPORTER)
        message_checks.check_text(identity.name, "player")
        message_checks.check_text(identity.id, "player_id")
        if seconds > limits.TOKEN_SECONDS:
            raise bad("over", field="seconds", value=seconds, most=limits.TOKEN_SECONDS)
        lifetime = timedelta(seconds=seconds)
        token, expires = issue_short_lived(call.reader, caller.token, identity, lifetime)
        response = pb.IssuePlayerTokenResponse(token=token)
        response.expires_at.FromDatetime(expires)
        return response.SerializeToString()

    async def _subscribe(self, wire: bytes, context: RpcContext, caller: _Caller) -> None:
        """Streams events. The log is read only as fast as the client reads, so nothing piles up."""
        call, executors = await self._call(pb.SubscribeRequest, wire, caller), self._executors
        reader, history = call.reader, self._history
        with self._streams.held_by(reader):
            page = await executors.read_for(reader, subscriptions.first_page, history, call)
            await context.write(page.SerializeToString())
            while True:
                write = executors.next_write()
                page, more = await executors.follow_for(
                    reader, subscriptions.follow, history, call, page
                )
                await self._authenticate(caller)
                if page.events:
                    await context.write(page.SerializeToString())
                if not more:
                    await executors.wait_for(write)

    async def _investigate(self, wire: bytes, context: RpcContext, caller: _Caller) -> None:
        call = await self._call(pb.InvestigateRequest, wire, caller)
        job = investigator.job_for(
            call.reader, filter_in(call), call.language, html=call.request.html
        )
        with self._streams.held_by(call.reader):
            async with aclosing(self._executors.investigator.responses(job)) as responses:
                async for response in responses:
                    await self._authenticate(caller)
                    await context.write(response)

    async def _import(
        self, wires: AsyncIterator[bytes], context: RpcContext, caller: _Caller
    ) -> None:
        reader = await self._authenticate(caller)
        permissions.check_role(reader, [Role.PLATFORM])
        with self._streams.held_by(reader):
            async for wire in wires:
                call = await self._call(pb.ImportHandsRequest, wire, caller)
                records = await self._executors.compute_for(reader, bulk.read, call)
                hands = await importing.store_hands(
                    self._executors, self._history, self._telemetry, records, reader, call.language
                )
                await context.write(pb.ImportHandsResponse(hands=hands).SerializeToString())
            await self._executors.read(self._signer.checkpoint)

    async def _call(
        self, kind: type[Message], wire: bytes, caller: _Caller, roles: Sequence[Role] = READERS
    ) -> ServiceCall:
        reader = await self._authenticate(caller, roles)
        try:
            request = kind.FromString(wire)
        except DecodeError:
            raise invalid("undecodable", message=kind.DESCRIPTOR.full_name) from None
        if permissions.is_hand_id(hand_id := getattr(request, "hand_id", "")):
            caller.hand_id = hand_id
        return ServiceCall(request, reader, caller.language)

    async def _authenticate(self, caller: _Caller, roles: Sequence[Role] = READERS) -> Reader:
        """Checks the token. A stream does so for each message, so revoking its token ends it."""
        if self.stopping:
            raise rejected(Reason.STOPPING)
        caller.reader = await self._authenticator.reader(caller.token, roles)
        return caller.reader


def _caller(context: RpcContext) -> _Caller:
    headers: dict[str, Any] = dict(context.invocation_metadata() or ())
    token = bearer_token(headers.get("authorization", ""))
    return _Caller(token, accepted_language(headers.get("accept-language", "")))
