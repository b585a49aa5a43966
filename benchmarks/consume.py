"""Times one consumer into PostgreSQL, on live hands by command and on recorded hands from files.

    python benchmarks/consume.py [FILE...] [--hands 2000] [--rounds 3] [--against CARDSPEAK]

Live hands come from 64 tables at once, one fact to a command, and each file is one record.
`--against` names another installation's `cardspeak` program, such as release 0.2.0's, which then
takes turns with this one on the same records. Each turn is one `consume --once` into a new store,
from its start to its exit, and the best turn counts. CPU time is the consumer's own.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from kafka import KafkaProducer

import cardspeak
from cardspeak.v1 import service_pb2 as pb
from cluster import once, running
from tables import FACTS, OPENING

TABLES = 64


class Turn(NamedTuple):
    clock: float
    cpu: float
    hands: int


def requests(number: int) -> Iterator[Any]:
    name = f"hand-{number}"
    yield pb.StartHandRequest(request_id=name, poker=OPENING)
    for place, each in enumerate(FACTS):
        yield pb.RecordRequest(request_id=f"{name} {place}", hand_id=name, facts=[each])


def commands(hands: int) -> list[dict[str, Any]]:
    tables = [
        [
            {
                "value": request.SerializeToString(),
                "key": b"%d" % table,
                "headers": [("type", request.DESCRIPTOR.full_name.encode())],
            }
            for request in chain(*map(requests, range(table, hands, TABLES)))
        ]
        for table in range(TABLES)
    ]
    return list(filter(None, chain(*zip_longest(*tables))))


def take_turn(against: Path | None, store: str, options: list[str]) -> Turn:
    """Runs the other installation, or else this one, until it has caught up."""
    program = [str(against)] if against else [sys.executable, "-m", "cardspeak"]
    environment = {key: os.environ[key] for key in os.environ if not against or key != "PYTHONPATH"}
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        [*program, "consume", "--once", "--store", store, *options],
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    clock, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        raise SystemExit(done.stderr)
    with cardspeak.open_store(store) as opened:
        hands = sum(not each.live for each in opened.hands())
    return Turn(clock, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, hands)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--hands", type=int, default=2_000, help="how many live hands")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--against", type=Path, metavar="CARDSPEAK", help="a program to compare")
    options = parser.parse_args()
    loads = {"live": commands(options.hands)}
    if options.files:
        loads["recorded"] = [{"value": file.read_bytes()} for file in options.files]
    programs = {"this": None} | ({"other": options.against} if options.against else {})

    with running() as (folder, kafka, postgresql):
        for load, records in loads.items():
            topics = ["--kafka", kafka.address(), "--kafka-prefix", load]
            once("consume", "--store", str(folder / f"{load}.db"), *topics)  # It makes the topics.
            with KafkaProducer(bootstrap_servers=kafka.address(), linger_ms=50) as producer:
                for record in records:
                    producer.send(f"{load}.commands", **record)
            turns: dict[str, list[Turn]] = {name: [] for name in programs}
            for number in range(options.rounds):
                for name, program in programs.items():
                    group = ["--group", f"{load}-{name}-{number}"]
                    turns[name].append(take_turn(program, postgresql.fresh(), topics + group))
            best = {name: Turn(*map(min, zip(*each, strict=True))) for name, each in turns.items()}
            for name, (clock, cpu, hands) in best.items():
                assert load != "live" or hands == options.hands, f"{name} ended {hands} hands"
                rates = f"{hands / cpu:,.0f} hands a CPU second, {hands / clock:,.0f} a second"
                print(f"{load}, {name}: {hands:,} hands in {len(records):,} records, {rates}")
            if options.against:
                ours, theirs = best["this"], best["other"]
                print(
                    f"{load}: this is {theirs.clock / ours.clock:.1f} times as fast as the other,"
                    f" or {theirs.cpu / ours.cpu:.1f} by CPU time"
                )


if __name__ == "__main__":
    main()
