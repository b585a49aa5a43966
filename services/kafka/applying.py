"""Applies the records of the commands topic to the store, by the same paths as gRPC calls.

A record that is itself at fault becomes a dead letter. Any trouble with the store is raised.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError, Message

from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.formats.input.records import Found, Record, SummaryRecord, Unreadable, batches, quote
from cardspeak.formats.presets.options import ChosenRules
from cardspeak.formats.report.types import place_of
from cardspeak.formats.wording import word
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.commands import bulk
from cardspeak.services.commands.decide import COMMANDS
from cardspeak.services.commands.errors import Reason, Rejected, as_rejection, invalid
from cardspeak.services.commands.limits import MESSAGE_BYTES
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.commands.writer import CommandWriter
from cardspeak.services.kafka.sending import OutgoingRecord
from cardspeak.services.kafka.topics import KafkaTopic
from cardspeak.services.kafka.worker import KafkaWorker
from cardspeak.services.runtime.logs import error_fields
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.errors import DamagedHand, StoreError, Unstorable, plain_errors
from cardspeak.services.store.importer import Importer
from cardspeak.v1.service_pb2 import (
    ImportHandsRequest,
    RecordTournamentRequest,
    StartNextHandRequest,
)

BATCH_BYTES = 1 << 20
CAUSE_BYTES = 16_000
_PREFIX = "cardspeak-"  # Starts the name of each header that a dead letter gains.
_REQUESTS: list[type[Message]] = [*COMMANDS, ImportHandsRequest]
_IN_ORDER = (RecordTournamentRequest, StartNextHandRequest)  # Each follows the one before it.
_TYPES = {kind.DESCRIPTOR.full_name: kind for kind in _REQUESTS}


class HandFile(NamedTuple):
    """What a record with no `type` header holds: a file of recorded hands."""

    data: bytes
    source: str


class DeadLetter(NamedTuple):
    record: Any
    reason: str
    causes: Sequence[Phrase]  # Causes may name cards, so they must never go in the worker's log.
    rule: str = ""

    def outgoing(self, topic: KafkaTopic, language: str) -> OutgoingRecord:
        """Returns the record with the cause added as headers, or only those if it is too large."""
        record = self.record
        cause = "\n".join(word(each, language) for each in self.causes).encode(errors="replace")
        notes = {
            "reason": self.reason,
            "rule": self.rule,
            "cause": cause[: min(CAUSE_BYTES, topic.most_bytes // 2)].decode(errors="ignore"),
            "topic": record.topic,
            "partition": str(record.partition),
            "offset": str(record.offset),
        }
        ours = [(_PREFIX + name, text.encode()) for name, text in notes.items() if text]
        theirs = [
            (name, value or b"") for name, value in record.headers if not name.startswith(_PREFIX)
        ]
        whole = OutgoingRecord(topic, record.key, record.value or b"", theirs + ours)
        if whole.fits:
            return whole
        return OutgoingRecord(topic, None, b"", [*ours, (f"{_PREFIX}omitted", b"1")])


@dataclass(slots=True)
class Delivery:
    """A record, the request read from it, and its dead letter if it was turned down."""

    record: Any
    request: Any = None
    dead_letter: DeadLetter | None = None


class Applier:
    def __init__(
        self,
        worker: KafkaWorker,
        history: HandHistory,
        topic_id: str,
        site: str,
        rules: ChosenRules | None,
        abandon_after: timedelta,
    ) -> None:
        self._history, self._language, self._log = history, worker.language, worker.log
        self._writer = CommandWriter(history, abandon_after)
        self._importer = Importer(history, rules)
        self._topic_id = topic_id
        # Kafka's own access lists say who may write to the topic, and whoever may is the platform.
        self._sender = Reader(Role.PLATFORM, site=site, token="kafka")

    @property
    def hands_stored(self) -> int:
        return self._importer.counts.imported

    def batches(self, partitions: Iterable[Sequence[Any]]) -> Iterator[list[Delivery]]:
        """Applies the records in batches, in each partition's order, and yields each once stored.

        Save a batch's refusals before taking the next, in which their hands may move on.
        """
        deliveries = map(self._read, chain.from_iterable(partitions))
        for are_commands, group in groupby(deliveries, lambda each: type(each.request) in COMMANDS):
            if are_commands:
                yield from self._execute(list(group))
                continue
            for batch in batches(group, lambda each: len(each.record.value or b""), BATCH_BYTES):
                if recorded := [each for each in batch if each.request is not None]:
                    self._import(recorded)
                yield batch

    def save_refusals(self, batch: Sequence[Delivery]) -> None:
        """Stores the refusals, so they bind every worker, even one that the group has dropped."""
        refused = [each for each in batch if each.dead_letter and type(each.request) in COMMANDS]
        self._history.requests.save_refused([self._delivery_id(each) for each in refused])

    def _delivery_id(self, delivery: Delivery) -> str:
        record = delivery.record  # The timestamp is for brokers that give topics no id.
        return f"{self._topic_id} {record.partition} {record.offset} {record.timestamp}"

    def _read(self, record: Any) -> Delivery:
        delivery = Delivery(record)
        try:
            delivery.request = _request_of(record)
        except Exception as error:
            self._refuse(delivery, as_rejection(error))
        return delivery

    def _execute(self, deliveries: Sequence[Delivery]) -> Iterator[list[Delivery]]:
        calls = [
            ServiceCall(each.request, self._sender, self._language, self._delivery_id(each))
            for each in deliveries
        ]
        unanswered = zip(deliveries, calls, strict=True)
        for answers in self._writer.by_commit(calls):
            batch = list(islice(unanswered, len(answers)))
            for (delivery, call), answer in zip(batch, answers, strict=True):
                while isinstance(answer, Rejected) and answer.reason is Reason.CONTENDED:
                    (answer,) = self._writer.execute([call])
                if isinstance(answer, Rejected):
                    self._refuse(delivery, answer)
            yield [delivery for delivery, _ in batch]

    def _import(self, deliveries: Sequence[Delivery]) -> None:
        try:
            with plain_errors(self._history.address.shown):
                records = list(self._records(deliveries))
                self._importer.store_summaries([r for r in records if isinstance(r, SummaryRecord)])
                self._importer.store(each for each in records if isinstance(each, Record))
        except Exception as error:
            if _is_store_trouble(error):
                raise
            if len(deliveries) == 1:
                self._refuse(deliveries[0], as_rejection(error))
            else:
                for delivery in deliveries:
                    self._import([delivery])

    def _records(self, deliveries: Sequence[Delivery]) -> Iterator[Found]:
        for delivery in deliveries:
            try:
                if isinstance(delivery.request, HandFile):
                    records = bulk.read_file(self._sender, *delivery.request)
                else:
                    records = bulk.read(ServiceCall(delivery.request, self._sender, self._language))
            except Exception as error:
                self._refuse(delivery, as_rejection(error))
                continue
            if causes := [_cause(each) for each in records if isinstance(each, Unreadable)]:
                delivery.dead_letter = DeadLetter(delivery.record, "UNREADABLE", causes)
            yield from records

    def _refuse(self, delivery: Delivery, rejection: Rejected) -> None:
        """Gives the record a dead letter, or raises if the fault is the store's."""
        if isinstance(rejection.__cause__, Unstorable):
            rejection = _bad_record("unstorable")
        if (fault := rejection.__cause__) is not None:
            if _is_store_trouble(fault):
                raise fault
            self._history.head()  # Raises if the real cause is that the store has gone away.
            self._log.error("failed", **error_fields(fault))
        rule = rejection.refusal.rule if rejection.refusal else ""
        delivery.dead_letter = DeadLetter(
            delivery.record, rejection.reason_constant, [rejection.says], rule
        )


def _request_of(record: Any) -> Any:
    """Decodes a record as one of the service's requests, or as a `HandFile`."""
    value, headers = record.value or b"", dict(record.headers)
    if len(value) > MESSAGE_BYTES:
        raise _bad_record("record-too-large", limit=MESSAGE_BYTES)
    origin = f"kafka-{record.partition}@{record.offset}"
    if "type" not in headers:
        return HandFile(value, _text(headers.get("source")) or origin)
    if (name := _text(headers["type"])) not in _TYPES:
        raise _bad_record("unknown-type", name=quote(name), names=[*_TYPES])
    try:
        request: Any = _TYPES[name].FromString(value)
    except DecodeError:
        raise invalid("undecodable", message=name) from None
    if isinstance(request, ImportHandsRequest):
        if not (request.text or request.hands):
            raise _bad_record("empty-record")
        request.source = request.source or origin
    elif not record.key and (hasattr(request, "hand_id") or isinstance(request, _IN_ORDER)):
        # With no key, a stream's facts would spread over partitions and be stored out of order.
        raise _bad_record("no-key")
    return request


def _text(header: bytes | None) -> str:
    return (header or b"").decode(errors="replace")


def _bad_record(name: str, /, **values: Value) -> Rejected:
    return Rejected(say(f"kafka.{name}", **values), name)


def _is_store_trouble(fault: BaseException) -> bool:
    """Whether a retry may help. A damaged hand or unstorable value would block its partition."""
    return isinstance(fault, StoreError) and not isinstance(fault, DamagedHand | Unstorable)


def _cause(bad: Unreadable) -> Phrase:
    where = place_of(bad.source, bad.line)
    return say("kafka.unreadable-hand", where=where, hand=bad.hand, cause=bad.says)
