"""Starts and stops the servers: gRPC and the page for `serve`, or the page alone for `view`."""

import asyncio
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from datetime import timedelta
from urllib.parse import urlencode

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cardspeak.domain.schedule import Schedule
from cardspeak.formats.input.records import CardspeakError
from cardspeak.formats.report.types import Report
from cardspeak.formats.wording import ENGLISH, word
from cardspeak.release import VERSION
from cardspeak.services.access.identity import Role
from cardspeak.services.api.store import Store
from cardspeak.services.calls.executors import Executors
from cardspeak.services.calls.listening import ListenAddress, cannot_serve, stop_signal
from cardspeak.services.calls.telemetry import Telemetry
from cardspeak.services.commands import limits
from cardspeak.services.commands.writer import CommandWriter
from cardspeak.services.evidence.signer import Signer
from cardspeak.services.grpc.handlers import SERVICE, Handlers
from cardspeak.services.runtime.logs import error_fields
from cardspeak.services.store.catalogue import Filter
from cardspeak.services.store.errors import plain_errors
from cardspeak.services.web import site
from cardspeak.services.web.context import PageContext

LOOPBACK = ListenAddress("127.0.0.1")
GRACE_SECONDS = 3
CHECKPOINT_SECONDS = 10
LAST_CHECKPOINT_SECONDS = 5  # The time allowed for the checkpoint signed at shutdown.
_OPTIONS = (
    ("grpc.so_reuseport", 0),  # Otherwise a second server would share the port silently.
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    ("grpc.max_concurrent_streams", 2 * limits.WAITING_CALLS),  # On one connection.
    ("grpc.keepalive_time_ms", 60_000),  # Frees the streams of a client that has vanished.
    # By default a client that pings more often than every five minutes is cut off.
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    # Past 1,000 calls not yet handed to us, gRPC cancels any caller's. Our quotas are per caller.
    ("grpc.server.max_pending_requests", 100_000),
    ("grpc.server.max_pending_requests_hard_limit", 100_000),
)


def serve(
    location: str,
    address: ListenAddress,
    port: int,
    http_port: int,
    schedule: Schedule | None,
    abandon_after: timedelta,
) -> None:
    """Serves gRPC and the page until SIGTERM or SIGINT."""
    # Switch threads often, or a busy reader delays each step of a commit by the default 5 ms.
    sys.setswitchinterval(0.0005)
    asyncio.run(_serve(location, address, port, http_port, schedule, abandon_after))


async def _serve(
    location: str,
    address: ListenAddress,
    port: int,
    http_port: int,
    schedule: Schedule | None,
    abandon_after: timedelta,
) -> None:
    stop, telemetry = stop_signal(), Telemetry()
    async with AsyncExitStack() as stack:
        server = grpc.aio.server(options=_OPTIONS)
        port = _listen(server, address, port)
        listener = stack.enter_context(site.listen(address, http_port))
        store = stack.enter_context(Store(location, write=True))
        history, signer = store.history, store.signer
        history.database.use_short_deadlines()
        with plain_errors(store.path):
            writer = CommandWriter(history, abandon_after)
            executors = Executors(writer, location, telemetry, schedule)
            stack.push_async_callback(executors.close)
            stack.callback(store.close)  # Runs first on exit, so no thread waits on the store.
            signer.warn = lambda says: telemetry.log.warning(word(says, ENGLISH))
            if path := store.tokens.issue_first():
                telemetry.log.info(
                    "first token written", role=Role.PLATFORM, sites="all", file=str(path)
                )

        handlers = Handlers(history, signer, executors, telemetry, schedule, abandon_after)
        health_checks = health.aio.HealthServicer()
        server.add_generic_rpc_handlers([handlers.service()])
        health_pb2_grpc.add_HealthServicer_to_server(health_checks, server)
        await health_checks.set(SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
        names = [SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, server)
        await server.start()
        web = await stack.enter_async_context(AsyncExitStack())
        context = PageContext(history, signer, executors, telemetry, schedule=schedule)
        url = await web.enter_async_context(site.serving(context, address, listener))
        telemetry.log.info(
            "serving",
            grpc=address.with_port(port),
            page=url,
            metrics=f"{url}metrics",
            tls=bool(address.certificate),
            store=store.path,
            release=VERSION,
        )

        signing = asyncio.create_task(_keep_signing(signer, executors, telemetry))
        await stop.wait()
        signing.cancel()
        await health_checks.enter_graceful_shutdown()
        handlers.stopping = True
        executors.wake_subscribers()
        await asyncio.gather(server.stop(GRACE_SECONDS), web.aclose())
        # Let the calls that were cut off wind up, or they would end in tracebacks.
        if calls := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(calls, timeout=1)
        try:
            async with asyncio.timeout(LAST_CHECKPOINT_SECONDS):
                await _sign(signer, executors, telemetry)
        except TimeoutError:
            telemetry.log.error("no checkpoint", cause="The store did not answer in time.")
    telemetry.log.info("stopped")


async def _keep_signing(signer: Signer, executors: Executors, telemetry: Telemetry) -> None:
    while True:
        await _sign(signer, executors, telemetry)
        await asyncio.sleep(CHECKPOINT_SECONDS)


async def _sign(signer: Signer, executors: Executors, telemetry: Telemetry) -> None:
    """Signs a checkpoint if the log has grown. A failure is only logged, so recording goes on."""
    try:
        await executors.read(signer.checkpoint)
    except CardspeakError as error:
        telemetry.log.error("no checkpoint", cause=word(error.says, ENGLISH))
    except Exception as error:
        telemetry.log.error("no checkpoint", **error_fields(error))


def _listen(server: grpc.aio.Server, address: ListenAddress, port: int) -> int:
    target, credentials = address.with_port(port), address.credentials()
    try:
        if credentials is None:
            return server.add_insecure_port(target)
        return server.add_secure_port(target, credentials)
    except RuntimeError:
        raise cannot_serve("port", address=target, option="--port") from None


async def serve_page(
    store: Store,
    unreadable: Sequence[Report],
    schedule: Schedule | None,
    listener: socket.socket,
    language: str,
    on_ready: Callable[[str], object],
) -> None:
    """Serves only the page, on loopback, until SIGTERM or Ctrl-C. `on_ready` gets a login link."""
    stop, telemetry = stop_signal(), Telemetry(faults_only=True)
    executors = Executors(CommandWriter(store.history), store.path, telemetry, schedule)
    try:
        context = PageContext(
            store.history,
            store.signer,
            executors,
            telemetry,
            temporary=True,
            unreadable=unreadable,
            schedule=schedule,
        )
        async with site.serving(context, LOOPBACK, listener) as url:
            on_ready(f"{url}#{_first_view(store, unreadable, language)}")
            await stop.wait()
    finally:
        await executors.close()


def _first_view(store: Store, unreadable: Sequence[Report], language: str) -> str:
    """Returns the login link's fragment, which a browser never sends. It holds a token, since other
    users of this machine can reach the port too."""
    fields = {"token": store.tokens.issue(Role.AUDITOR, label="view")}
    if language != ENGLISH:
        fields["lang"] = language
    hands = store.history.catalogue.page(Filter(), 0, 2)
    path = f"/hand/{hands[0][1].id}" if len(hands) == 1 and not unreadable else "/"
    return f"{path if hands else '/enter'}?{urlencode(fields)}"
