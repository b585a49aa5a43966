"""Kills the server under load, again and again, and checks that no event is lost or doubled.

    python benchmarks/kills.py [--kills 50] [--tables 8]

The hands are in observe mode and name no version, so that only its request id keeps a retry from
being stored twice. The exit status is 1 if anything is wrong.
"""

import argparse
import random
import tempfile
import threading
import time
from bisect import bisect
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cardspeak
from cardspeak.client import Client
from cardspeak.v1.service_pb2 import HandEvent
from tables import FACTS, OPENING, serve

Acknowledged = list[tuple[HandEvent, float]]  # Each with the time that its answer came.


def play(client: Client, done: threading.Event) -> Acknowledged:
    acknowledged: Acknowledged = []
    while not done.is_set():
        hand_id = client.start_hand(OPENING, observe=True).id
        for fact in FACTS:
            acknowledged += [(event, time.time()) for event in client.record(hand_id, fact).events]
    return acknowledged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--tables", type=int, default=8)
    options, rng = parser.parse_args(), random.Random(0)
    done, killed_at = threading.Event(), []

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.tables) as pool:
        folder = Path(scratch)
        server, address, token = serve(folder)
        try:
            client = Client(address, token, timeout=60)
            tables = [pool.submit(play, client, done) for _ in range(options.tables)]
            for _ in range(options.kills):
                next(client.hands(), None)  # Returns once the tables are connected again.
                time.sleep(rng.uniform(0.05, 0.4))
                server.kill()
                server.wait()
                killed_at.append(time.time())
                server, _, _ = serve(folder, int(address.rpartition(":")[2]))
            done.set()
            acknowledged = [each for table in tables for each in table.result()]
            with cardspeak.open_store(folder / "hands.db", write=True) as store:
                auditor = Client(address, store.tokens.issue("auditor"))
            hands = {hand.hand_id: auditor.events(hand.hand_id) for hand in auditor.hands()}
        finally:
            done.set()
            server.terminate()
            server.wait()

    def is_stored(event: HandEvent) -> bool:
        stored = hands.get(event.hand_id, ())[event.index : event.index + 1]
        return [each.recorded_at for each in stored] == [event.recorded_at]

    def outlived_a_kill(event: HandEvent, answered: float) -> bool:
        stored = event.recorded_at.ToMicroseconds() / 1e6
        return bisect(killed_at, stored) < bisect(killed_at, answered)

    lost = sum(not is_stored(event) for event, _ in acknowledged)
    # A hand that nobody was told of is a start that was stored twice.
    wrong = sum([event.fact for event in events[1:-1]] != FACTS for events in hands.values())
    retried = sum(outlived_a_kill(*each) for each in acknowledged)
    print(f"{options.kills} kills, {len(hands)} hands, {len(acknowledged)} acknowledged events")
    print(f"{retried} were stored before a kill and acknowledged after it")
    print(f"{lost} lost, {wrong} hands with an event doubled or missing")
    return 1 if lost or wrong or not acknowledged else 0


if __name__ == "__main__":
    raise SystemExit(main())
