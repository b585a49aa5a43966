"""Measures committed actions a second with 16 tables at once, beside an empty gRPC handler.

    python benchmarks/serve.py [--tables 16] [--seconds 3] [--rounds 3] [--subscribers 0]

Each table plays six-handed hold'em in enforce mode, one fact a call, and waits for each answer.
The same client sends the same messages to an empty handler in each of grpcio's two servers, and
the ratio is to the faster. Rounds alternate, and each figure is their median. Server CPU time is
read from /proc, so this runs on Linux.
"""

import argparse
import asyncio
import multiprocessing
import os
import statistics
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import grpc

from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1.service_pb2_grpc import HandServiceStub
from tables import FACTS, OPENING, serve


class Round(NamedTuple):
    rate: float
    cpu_rate: float  # Calls for each second of the server's CPU time.
    p50: float
    p99: float


def empty_server(kind: str, pipe: Connection) -> None:
    async def nothing(request: bytes, context: object) -> bytes:
        return b""

    handler = grpc.unary_unary_rpc_method_handler(nothing if kind == "aio" else lambda *_: b"")
    methods = dict.fromkeys(("StartHand", "Record"), handler)
    handlers = [grpc.method_handlers_generic_handler("cardspeak.v1.HandService", methods)]

    async def run() -> None:
        server = grpc.aio.server(handlers=handlers)
        pipe.send(server.add_insecure_port("127.0.0.1:0"))
        await server.start()
        await server.wait_for_termination()

    if kind == "aio":
        asyncio.run(run())
    server = grpc.server(ThreadPoolExecutor(16), handlers)
    pipe.send(server.add_insecure_port("127.0.0.1:0"))
    server.start()
    server.wait_for_termination()


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


async def measure(
    address: str, pid: int, token: str, tables: int, seconds: float, subscribers: int
) -> Round:
    metadata, waits = [("authorization", f"Bearer {token}")], []

    async def timed(method, request):
        began = time.perf_counter()
        response = await method(request, metadata=metadata)
        waits.append(time.perf_counter() - began)
        return response

    async def table(stub: HandServiceStub, until: float) -> None:
        while True:
            start = pb.StartHandRequest(request_id=uuid.uuid4().hex, poker=OPENING)
            hand_id = (await timed(stub.StartHand, start)).hand_id
            for version, fact in enumerate(FACTS):
                if time.perf_counter() > until:
                    return
                request = pb.RecordRequest(
                    request_id=uuid.uuid4().hex,
                    hand_id=hand_id,
                    facts=[fact],
                    expected_version=version,
                )
                await timed(stub.Record, request)

    async def follow(stub: HandServiceStub, reads: bool) -> None:
        async for _ in stub.Subscribe(pb.SubscribeRequest(after=0), metadata=metadata):
            if not reads:
                await asyncio.Event().wait()

    async with grpc.aio.insecure_channel(address) as channel:
        stub = HandServiceStub(channel)
        await table(stub, time.perf_counter() + 0.1)
        waits.clear()
        followers = [asyncio.create_task(follow(stub, n % 2 == 0)) for n in range(subscribers)]
        began, cpu = time.perf_counter(), cpu_seconds(pid)
        await asyncio.gather(*(table(stub, began + seconds) for _ in range(tables)))
        elapsed, cpu = time.perf_counter() - began, cpu_seconds(pid) - cpu
        for follower in followers:
            follower.cancel()
    percentiles = statistics.quantiles(waits, n=100)
    return Round(len(waits) / elapsed, len(waits) / cpu, percentiles[49], percentiles[98])


async def compare(targets: dict[str, tuple[str, int, int]], token: str, options) -> None:
    rounds: dict[str, list[Round]] = {name: [] for name in targets}
    for _ in range(options.rounds):
        for name, (address, pid, subscribers) in targets.items():
            load = options.tables, options.seconds, subscribers
            rounds[name].append(await measure(address, pid, token, *load))
    medians = {
        name: Round(*map(statistics.median, zip(*each, strict=True)))
        for name, each in rounds.items()
    }
    print(f"{'':28}{'calls/s':>9}{'per CPU s':>11}{'p50 ms':>8}{'p99 ms':>8}")
    for name, (rate, cpu_rate, p50, p99) in medians.items():
        print(f"{name:28}{rate:9,.0f}{cpu_rate:11,.0f}{1000 * p50:8.1f}{1000 * p99:8.1f}")
    ours, empties = medians["cardspeak"], [medians["empty, aio"], medians["empty, threads"]]
    print(
        f"cardspeak commits at {ours.rate / max(each.rate for each in empties):.0%} of the empty"
        f" handler's rate, or {ours.cpu_rate / max(each.cpu_rate for each in empties):.0%}"
        " by the server's CPU time"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tables", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--subscribers", type=int, default=0, help="also with this many, half of them stalled"
    )
    options, spawn = parser.parse_args(), multiprocessing.get_context("spawn")

    targets = {}
    for kind in ("aio", "threads"):
        ours, theirs = spawn.Pipe()
        empty = spawn.Process(target=empty_server, args=(kind, theirs), daemon=True)
        empty.start()
        targets[f"empty, {kind}"] = f"127.0.0.1:{ours.recv()}", empty.pid, 0
    with tempfile.TemporaryDirectory() as folder:
        server, address, token = serve(Path(folder))
        targets["cardspeak"] = address, server.pid, 0
        if count := options.subscribers:
            targets[f"cardspeak, {count} subscribers"] = address, server.pid, count
        try:
            asyncio.run(compare(targets, token, options))
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
