"""Kills the relay, a consumer, the broker and PostgreSQL under load, and checks what came through.

    python benchmarks/faults.py [--rounds 10]

Commands go to the topic, through two consumers into PostgreSQL, and out through the relay. Half of
the live hands are in observe mode, where only its request id keeps a repeat from being stored. The
others are sent a bet out of turn, which is refused but would be legal one command later. Whole
recorded hands go between them. The exit status is 1 if anything is wrong.
"""

import argparse
import itertools
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from cluster import running
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from tables import FACTS, OPENING

import cardspeak
from cardspeak.client import fact
from cardspeak.services.live.messages import fill_event
from cardspeak.services.store.catalogue import Filter
from cardspeak.services.store.reading import read_hands
from cardspeak.services.views import Reader, Role
from cardspeak.v1 import events_pb2, poker_pb2
from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1.stream_pb2 import ClosedHand

TABLES, BACKLOG, PATIENCE = 8, 1_000, 180
EVENTS = len(FACTS) + 2  # In a hand, with its opening and its receipt.
EARLY_BET, ITS_PLACE = fact(poker_pb2.Bet(seat=3, to=100)), 8


def requests(number: int) -> Iterator[Any]:
    name, opening = f"hand-{number}", poker_pb2.PokerStarted()
    opening.CopyFrom(OPENING)
    opening.details.number = name
    if number % 3 == 0:
        yield pb.ImportHandsRequest(hands=[pb.RecordedHand(facts=[fact(opening), *FACTS])])
        return
    mode = events_pb2.MODE_ENFORCE if number % 3 == 1 else events_pb2.MODE_OBSERVE
    yield pb.StartHandRequest(request_id=name, poker=opening, mode=mode)
    for place, each in enumerate(FACTS):
        if place == ITS_PLACE and mode == events_pb2.MODE_ENFORCE:
            yield pb.RecordRequest(request_id=f"{name} early", hand_id=name, facts=[EARLY_BET])
        yield pb.RecordRequest(request_id=f"{name} {place}", hand_id=name, facts=[each])


class Load:
    """It keeps a backlog in the topic. A hand counts once the broker has acknowledged all of it."""

    def __init__(self, address: str) -> None:
        self.address, self.done = address, threading.Event()
        self.hands = self.events_stored = 0

    def run(self) -> None:
        producer = KafkaProducer(
            bootstrap_servers=self.address,
            max_in_flight_requests_per_connection=1,
            delivery_timeout_ms=1000 * PATIENCE,
            max_block_ms=1000 * PATIENCE,
            reconnect_backoff_max_ms=500,
        )
        with producer:
            while not self.done.wait(0.05):
                if self.hands * EVENTS - self.events_stored > BACKLOG:
                    continue
                numbers = range(self.hands, self.hands + TABLES)
                sent = [
                    producer.send(
                        "cardspeak.commands",
                        request.SerializeToString(),
                        b"%d" % number,
                        [("type", request.DESCRIPTOR.full_name.encode())],
                    )
                    for turn in itertools.zip_longest(*map(requests, numbers))
                    for number, request in zip(numbers, turn, strict=True)
                    if request
                ]
                for each in sent:
                    each.get(PATIENCE)
                self.hands += TABLES


class Worker:
    def __init__(self, log: Path, *arguments: str) -> None:
        self.log, self._command = log, [sys.executable, "-m", "cardspeak", *arguments]
        self.start()

    def start(self) -> None:
        with self.log.open("w") as log:
            self.process = subprocess.Popen(self._command, stderr=log)

    def is_working(self) -> bool:
        text = self.log.read_text()
        if self.process.poll() is not None or "Traceback" in text or '"failed"' in text:
            raise SystemExit(f"A worker failed:\n{text}")
        return max(text.rfind('"consuming"'), text.rfind('"relaying"')) > text.rfind('"waiting')

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


def wait(done: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not done():
        if time.monotonic() > deadline:
            raise SystemExit(f"Gave up waiting for {what}.")
        time.sleep(0.1)


def everything_in(address: str, topic: str) -> list[Any]:
    with KafkaConsumer(bootstrap_servers=address, auto_offset_reset="earliest") as consumer:
        consumer.assign([TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)])
        ends, records = consumer.end_offsets(list(consumer.assignment())), []
        while any(consumer.position(each) < end for each, end in ends.items()):
            records += itertools.chain(*consumer.poll(200).values())
    return records


def check(url: str, address: str, hands: int) -> dict[str, int]:
    """How many of each thing that must not happen."""
    stored: dict[str, list[events_pb2.Fact]] = {}
    names: Counter[str] = Counter()
    with cardspeak.open_store(url) as store:
        history = store.history
        for _, listing, view in read_hands(history, Filter(), Reader(Role.AUDITOR)):
            events = [pb.HandEvent() for _ in range(view.version + 1)]
            for index, event in enumerate(events):
                fill_event(event, view, index, history.codec)
            stored[listing.id] = [event.fact for event in events[1:-1]]
            names[listing.hand] += 1
        log = set(history.places(0, history.head()))

    relayed = [pb.HandEvent.FromString(r.value) for r in everything_in(address, "cardspeak.events")]
    closed = [ClosedHand.FromString(r.value) for r in everything_in(address, "cardspeak.hands")]
    letters = everything_in(address, "cardspeak.dead-letters")
    refused = {pb.RecordRequest.FromString(each.value).request_id: each for each in letters}
    wrongly = refused.keys() ^ {f"hand-{n} early" for n in range(1, hands, 3)}
    for name in sorted(wrongly):
        print(f"{name!r}:", dict(refused[name].headers) if name in refused else "no dead letter")
    reached: Counter[str] = Counter()
    early = 0
    for event in relayed:
        early += event.index > reached[event.hand_id]
        reached[event.hand_id] = max(reached[event.hand_id], event.index + 1)

    print(f"{hands:,} hands acknowledged, {len(log):,} events stored, {len(refused):,} refused")
    print(f"{len(relayed) - len(log):,} events and {len(letters) - len(refused)} letters repeated")
    out = {(event.position, event.hand_id, event.index) for event in relayed}
    return {
        "hands lost or doubled": sum(names[f"hand-{n}"] != 1 for n in range(hands)),
        "hands with an event lost or doubled": sum(facts != FACTS for facts in stored.values()),
        "events not relayed as stored": len(log ^ out),
        "events relayed before their turn": early,
        "closed hands not relayed": len(stored.keys() ^ {hand.hand_id for hand in closed}),
        "wrong dead letters": len(wrongly),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=10, help="each kills all four")
    options, rng = parser.parse_args(), random.Random(0)

    with running() as (folder, broker, database), ExitStack() as stack:
        url, address = database.url(), broker.address()
        cardspeak.open_store(url, write=True).close()
        shared = "--store", url, "--kafka", address, "--partitions", "4"
        consume = "consume", *shared, "--session-timeout", "3"
        relay = Worker(folder / "relay.log", "relay", *shared)
        consumers = [Worker(folder / f"consume-{n}.log", *consume) for n in range(2)]
        workers, load = [relay, *consumers], Load(address)
        for worker in workers:
            stack.callback(worker.kill)

        def stored() -> int:
            with cardspeak.open_store(url) as store:
                load.events_stored = store.history.head()
            return load.events_stored

        def under_way() -> None:
            wait(lambda: all(worker.is_working() for worker in workers), "the workers")
            before = stored()
            wait(lambda: stored() > before + BACKLOG // 10, "the log to grow")
            time.sleep(rng.uniform(0, 0.3))

        wait(consumers[0].is_working, "the topic")
        sending = stack.enter_context(ThreadPoolExecutor(1)).submit(load.run)
        stack.callback(load.done.set)
        for number in range(options.rounds):
            for victim in (relay, consumers[number % 2], broker, database):
                under_way()
                victim.kill()
                victim.start()
        under_way()
        load.done.set()
        sending.result()
        for worker in workers:
            worker.process.terminate()
        statuses = [worker.process.wait(PATIENCE) for worker in workers]
        for job in (consume, ("relay", *shared)):
            last = Worker(folder / "last.log", *job, "--once")
            stack.callback(last.kill)
            statuses.append(last.process.wait(PATIENCE))

        print(f"{options.rounds} kills each of the relay, a consumer, the broker and PostgreSQL")
        wrong = check(url, address, load.hands) | {"unclean stops": sum(map(bool, statuses))}
        print(", ".join(f"{count} {what}" for what, count in wrong.items()), flush=True)
        verify = subprocess.run([sys.executable, "-m", "cardspeak", "verify", "--store", url])
    return 1 if any(wrong.values()) or verify.returncode or not load.hands else 0


if __name__ == "__main__":
    raise SystemExit(main())
