"""For faults.py to import: compares what was acknowledged, what is stored and what was relayed."""

import itertools
import json
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import grpc
from kafka import KafkaConsumer, TopicPartition

import cardspeak
from cardspeak.client import fact
from cardspeak.services.access.records import view_of
from cardspeak.services.commands.messages import fill_event
from cardspeak.v1 import service_pb2 as pb
from fault_load import BO_CALLS, BO_FOLDS, Commands, Hand, Span
from fault_system import PATIENCE, ROOT, Problems, System, wait
from tables import FACTS

DEALT = [each for each in FACTS if each.HasField("hole_cards")]
FOLDED = [*FACTS[:BO_CALLS], fact(BO_FOLDS)]
# What a client may be told when the store has forgotten a part of its hand.
_AFTER_A_LOSS = (
    grpc.StatusCode.ABORTED,
    grpc.StatusCode.NOT_FOUND,
    grpc.StatusCode.FAILED_PRECONDITION,
)


class Stored(NamedTuple):
    name: str
    events: list[pb.HandEvent]
    net: dict[str, Decimal]

    @property
    def facts(self) -> list[Any]:
        """Nobody is shown the hole cards of a hand in play, so those are taken as dealt."""
        facts = [event.fact for event in self.events[1:] if event.HasField("fact")]
        return [
            DEALT[each.hole_cards.seat] if "??" in each.hole_cards.cards else each for each in facts
        ]


def identity(event: pb.HandEvent) -> tuple[str, int, int]:
    """Its time tells an event from another that was stored in its place."""
    return event.hand_id, event.index, event.recorded_at.ToMicroseconds()


class Checks:
    """`losses` are the times that a lagging replica or a backup did not cover."""

    def __init__(self, system: System, losses: Sequence[Span], problems: Problems) -> None:
        self._system, self._losses, self._problem = system, losses, problems.add
        self._named: defaultdict[str, list[Stored]] = defaultdict(list)
        with cardspeak.open_store(system.store) as store:
            history = store.history
            for listing in store.hands():
                view = view_of(history, listing.id)
                events = [pb.HandEvent() for _ in range(view.version + 1)]
                for index, event in enumerate(events):
                    fill_event(event, view, index, history.codec)
                net = view.result("en").net if view.ended else None
                self._named[listing.hand].append(Stored(listing.hand, events, net or {}))
        self._stored = list(itertools.chain(*self._named.values()))
        self._log = {identity(event) for hand in self._stored for event in hand.events}
        print(f"stored: {len(self._stored):,} hands, {len(self._log):,} events")
        for name, hands in self._named.items():
            if len(hands) > 1:
                self._problem("hands doubled", name)

    def played(self, hands: Sequence[Hand]) -> None:
        forgotten = 0
        for hand in hands:
            for event, answered in hand.acknowledged:
                if identity(event) in self._log:
                    continue
                if Span(event.recorded_at.ToMicroseconds() / 1e6, answered).overlaps(self._losses):
                    forgotten += 1
                else:
                    self._problem("acknowledged events lost", f"{hand.name} {identity(event)}")
            met_a_loss = Span(hand.began, hand.ended).overlaps(self._losses)
            if hand.refusal and not (met_a_loss and hand.refusal.code() in _AFTER_A_LOSS):
                self._problem("commands wrongly refused", f"{hand.name} {hand.refusal.details()}")
            for stored in self._named.get(hand.name, []):
                if not _is_as_sent(stored.facts, hand.observed, met_a_loss):
                    self._problem("hands not as they were sent", hand.name)
        acknowledged = sum(len(hand.acknowledged) for hand in hands)
        print(
            f"gRPC: {acknowledged:,} events acknowledged,"
            f" {forgotten:,} of them after the replica or the backup that replaced the store"
        )

    def sent(self, commands: Commands) -> None:
        """No loss is excused here, since the topic still holds what the store forgot."""
        for name in commands.names():
            if [stored.facts for stored in self._named.get(name, [])] != [FACTS]:
                self._problem("hands from Kafka not as they were sent", name)
        letters = self._topic("dead-letters")
        refused = {pb.RecordRequest.FromString(each.value).request_id: each for each in letters}
        for name in sorted(refused.keys() ^ commands.early_bets()):
            told = dict(refused[name].headers) if name in refused else "none"
            self._problem("wrong dead letters", f"{name} {told}")
        print(f"Kafka: {commands.hands:,} hands acknowledged, {len(refused):,} commands refused")

    def relayed(self) -> None:
        """Reads the events by the manual's rules, and must end up with the log."""
        kept: dict[tuple[str, int], pb.HandEvent] = {}
        repeats = withdrawals = 0
        for record in self._topic("events"):
            event = pb.HandEvent.FromString(record.value)
            key = event.hand_id, event.index
            if "withdrawn" in dict(record.headers):
                withdrawals += kept.pop(key, None) is not None
            elif key in kept:
                repeats += 1
                if identity(kept[key]) != identity(event):
                    self._problem("events rewritten with no withdrawal", key)
            else:
                kept[key] = event
                if event.index and (event.hand_id, event.index - 1) not in kept:
                    self._problem("events relayed before their turn", key)
        for wrong in self._log ^ set(map(identity, kept.values())):
            self._problem("events not relayed as stored", wrong)
        print(f"relay: {len(kept):,} events, {repeats:,} repeats, {withdrawals:,} withdrawn")

    def totals(self) -> None:
        example = ROOT / "docs" / "examples" / "player_totals.py"
        where = ["--kafka", self._system.broker.address(), "--db", self._system.folder / "totals"]
        command = [sys.executable, example, *where, "--once"]
        rows = map(json.loads, subprocess.check_output(command, timeout=PATIENCE).splitlines())
        read = _summed((row["player"], row["hands"], Decimal(row["net"])) for row in rows)
        due = _summed((name, 1, net) for hand in self._stored for name, net in hand.net.items())
        if read != due:
            self._problem("totals unlike the store's", f"{read}, not {due}")

    def verified(self) -> None:
        """The hashes and checkpoints hold, and every receipt equals its replay."""
        done = self._system.run("verify", "--rulings", "--lang", "en")
        print(done.stdout.partition("\n")[0])
        if done.returncode:
            self._problem("failed verifications", done.stdout + done.stderr)

    def _topic(self, kind: str) -> list[Any]:
        topic, records = f"cardspeak.{kind}", []
        settings = {"auto_offset_reset": "earliest", "max_poll_records": 100_000}
        with KafkaConsumer(bootstrap_servers=self._system.broker.address(), **settings) as consumer:
            partitions = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)]
            consumer.assign(partitions)
            ends = consumer.end_offsets(partitions)

            def has_all() -> bool:
                records.extend(itertools.chain(*consumer.poll(200).values()))
                return all(consumer.position(each) >= end for each, end in ends.items())

            wait(has_all, topic)
        return records


def _is_as_sent(facts: list[Any], observed: bool, met_a_loss: bool) -> bool:
    if not met_a_loss:
        return facts == FACTS
    if observed:  # It names no version, so it plays on past a gap.
        return all(facts.count(each) <= FACTS.count(each) for each in facts)
    return facts in (FACTS[: len(facts)], FOLDED)


def _summed(rows: Iterable[tuple[str, int, Decimal]]) -> dict[str, tuple[int, Decimal]]:
    hands: Counter[str] = Counter()
    nets: defaultdict[str, Decimal] = defaultdict(Decimal)
    for player, count, net in rows:
        hands[player] += count
        nets[player] += net
    return {player: (hands[player], nets[player]) for player in hands}
