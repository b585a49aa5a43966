"""For faults.py to import: its clients, which keep what was acknowledged."""

import itertools
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import grpc
from kafka import KafkaProducer

from cardspeak.client import Client, fact
from cardspeak.v1 import events_pb2, poker_pb2
from cardspeak.v1 import service_pb2 as pb
from fault_system import PATIENCE, Process, System
from tables import FACTS, OPENING

CALL_SECONDS, PAUSE_SECONDS = 2, 0.05
HANDS_AT_ONCE, BATCH_SECONDS = 3, 0.1
EARLY_BET, ITS_PLACE = fact(poker_pb2.Bet(seat=3, to=100)), 8  # Legal one command later.
BO_CALLS, BO_FOLDS = FACTS.index(fact(poker_pb2.Call(seat=1, amount=20))), poker_pb2.Fold(seat=1)
_UNANSWERED = (
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
)


class Span(NamedTuple):
    """By this machine's clock, which the servers share."""

    start: float
    end: float

    def overlaps(self, others: Sequence["Span"]) -> bool:
        return any(self.start <= other.end and other.start <= self.end for other in others)


@dataclass
class Hand:
    """What a client knows of a hand that it played over gRPC."""

    name: str
    observed: bool  # It then names no version, so only a request id keeps a retry from doubling.
    began: float = field(default_factory=time.time)
    ended: float = 0
    id: str = ""
    acknowledged: list[tuple[pb.HandEvent, float]] = field(default_factory=list)  # And when.
    refusal: Any = None


def start_request(name: str, *, observed: bool) -> pb.StartHandRequest:
    mode = events_pb2.MODE_OBSERVE if observed else events_pb2.MODE_ENFORCE
    request = pb.StartHandRequest(request_id=name, poker=OPENING, mode=mode)
    request.poker.details.number = name
    return request


class Tables:
    """Each command is sent again, to either server, until it has an answer."""

    def __init__(self, system: System, done: threading.Event) -> None:
        self._system, self._done = system, done
        self._clients: dict[str, Client] = {}
        self.hands: list[Hand] = []
        self.answers: Counter[Process] = Counter()

    def play(self, table: int) -> None:
        for number in itertools.takewhile(lambda _: not self._done.is_set(), itertools.count()):
            hand = self.start(f"table-{table}-{number}", observed=(table + number) % 2 == 1)
            for place, each in enumerate(FACTS):
                self.record(hand, place, [each])
                time.sleep(PAUSE_SECONDS)
                if hand.refusal:
                    break

    def start(self, name: str, *, observed: bool) -> Hand:
        self.hands.append(hand := Hand(name, observed))
        request = start_request(name, observed=observed)
        self._send(hand, "StartHand", request, self._system.servers)
        return hand

    def record(self, hand: Hand, version: int, facts: Sequence[Any], *via: Process) -> None:
        request = pb.RecordRequest(
            request_id=f"{hand.name} {len(hand.acknowledged)}",
            hand_id=hand.id,
            facts=map(fact, facts),
            expected_version=None if hand.observed else version,
        )
        if not hand.refusal:
            self._send(hand, "Record", request, via or self._system.servers)

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def _send(self, hand: Hand, method: str, request: Any, servers: Sequence[Process]) -> None:
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            server = random.choice(servers)
            try:
                if response := self._call(server, method, request):
                    hand.id = response.state.hand_id
                    hand.acknowledged += [(event, time.time()) for event in response.events]
                    self.answers[server] += 1
                    break
            except grpc.RpcError as error:
                if error.code() not in _UNANSWERED:
                    hand.refusal = error
                    break
            time.sleep(PAUSE_SECONDS)
        else:
            raise TimeoutError(f"gave up waiting for an answer to {request.request_id}")
        hand.ended = time.time()

    def _call(self, server: Process, method: str, request: Any) -> Any:
        if not (address := server.addresses.get("grpc")):
            return None
        if address not in self._clients:
            self._clients[address] = Client(address, self._system.token)
        client = self._clients[address]
        return getattr(client.stub, method)(request, metadata=client.metadata, timeout=CALL_SECONDS)


class Fork:
    """A hand that goes one way in the history that is lost, and another in the one that stays.

    Bo calls through one server, and the store forgets it. He then folds through the other. The
    first server must not let him play on, though the hand has the version that it remembers.
    """

    def __init__(self, tables: Tables, name: str, servers: Sequence[Process]) -> None:
        self._tables, (self._first, self._second) = tables, servers
        self._hand = tables.start(name, observed=False)
        tables.record(self._hand, 0, FACTS[:BO_CALLS])

    def call(self) -> None:
        self._tables.record(self._hand, BO_CALLS, [FACTS[BO_CALLS]], self._first)

    def fold_and_play_on(self) -> None:
        self._tables.record(self._hand, BO_CALLS, [BO_FOLDS], self._second)
        self._tables.record(self._hand, BO_CALLS + 1, FACTS[BO_CALLS + 1 :], self._first)


class Commands:
    """Hands for the commands topic, in turn: recorded whole, enforced and observed.

    An enforced one is also sent a bet out of turn, which must stay refused.
    """

    def __init__(self, address: str, done: threading.Event) -> None:
        self._address, self._done = address, done
        self.hands = 0  # Those that the broker has acknowledged whole.

    def names(self) -> list[str]:
        return [f"sent-{number}" for number in range(self.hands)]

    def early_bets(self) -> set[str]:
        return {f"{name} early" for name in self.names()[1::3]}

    def send(self) -> None:
        producer = KafkaProducer(
            bootstrap_servers=self._address,
            max_in_flight_requests_per_connection=1,
            delivery_timeout_ms=1000 * PATIENCE,
            max_block_ms=1000 * PATIENCE,
            reconnect_backoff_max_ms=500,
        )
        with producer:
            while not self._done.is_set():
                numbers = range(self.hands, self.hands + HANDS_AT_ONCE)
                for turn in itertools.zip_longest(*map(self._requests, numbers)):
                    sent = [
                        producer.send(
                            "cardspeak.commands",
                            request.SerializeToString(),
                            b"%d" % number,
                            [("type", request.DESCRIPTOR.full_name.encode())],
                        )
                        for number, request in zip(numbers, turn, strict=True)
                        if request
                    ]
                    for each in sent:
                        each.get(PATIENCE)
                    self._done.wait(BATCH_SECONDS)
                self.hands += HANDS_AT_ONCE

    def _requests(self, number: int) -> Iterator[Any]:
        name = f"sent-{number}"
        start = start_request(name, observed=number % 3 == 2)
        if number % 3 == 0:
            yield pb.ImportHandsRequest(hands=[pb.RecordedHand(facts=[fact(start.poker), *FACTS])])
            return
        yield start
        for place, each in enumerate(FACTS):
            if place == ITS_PLACE and number % 3 == 1:
                yield pb.RecordRequest(request_id=f"{name} early", hand_id=name, facts=[EARLY_BET])
            yield pb.RecordRequest(request_id=f"{name} {place}", hand_id=name, facts=[each])
