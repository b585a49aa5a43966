"""A member of the consumer group: the library's consumer, kept from two ways in which it stalls."""

import time
from typing import Any

from kafka import KafkaConsumer, TopicPartition, errors
from kafka.record.default_records import DefaultRecordBatch

JOIN_SECONDS = 2


class Member(KafkaConsumer):
    def take(self, timeout_ms: int) -> dict[TopicPartition, list[Any]]:
        """A poll, and more of them for a while if the group is rebalancing.

        The library drops a join that ends between two polls. If a change in the topic began that
        join, it starts no other, and would idle outside the group for ever.
        """
        group, until = self._coordinator, time.monotonic() + JOIN_SECONDS
        while True:
            if group.rejoining:
                group.request_rejoin()
            polled: dict[TopicPartition, list[Any]] = KafkaConsumer.poll(self, timeout_ms)
            if polled or not group.rejoining or time.monotonic() > until:
                return polled


class _Lenient(bytearray):
    """Its slices decode whatever they hold."""

    def __getitem__(self, at: Any) -> Any:
        found = super().__getitem__(at)
        return _Lenient(found) if isinstance(at, slice) else found

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


def _next_record(batch: Any, strictly: Any = DefaultRecordBatch.__next__) -> Any:
    """A broker accepts a header whose name is not UTF-8, and the library never gets past it."""
    try:
        return strictly(batch)
    except errors.CorruptRecordError:
        batch._buffer = _Lenient(batch._buffer)
        return strictly(batch)


DefaultRecordBatch.__next__ = _next_record  # type: ignore[method-assign]
