"""The server's metrics and log. They hold ids and codes, never words that could name a card."""

from functools import cache, partial

from google.rpc import code_pb2
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from cardspeak.services.access.identity import Reader
from cardspeak.services.commands.errors import Rejected
from cardspeak.services.runtime.logs import error_fields, json_log

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_SIZES = (1, 2, 4, 8, 16, 32, 64, 128)


class Telemetry:
    def __init__(self, *, faults_only: bool = False) -> None:
        self.log = json_log("error" if faults_only else "info")
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        counter, gauge = partial(Counter, registry=registry), partial(Gauge, registry=registry)
        histogram = partial(Histogram, registry=registry)
        calls = counter("cardspeak_calls", "Calls that have ended.", ("method", "code"))
        seconds = histogram(
            "cardspeak_call_seconds",
            "How long calls took, streams aside.",
            ("method",),
            buckets=_SECONDS,
        )
        self._counter, self._timer = cache(calls.labels), cache(seconds.labels)
        self.events = counter("cardspeak_events_stored", "Events stored by commands.")
        self.imported = counter("cardspeak_hands_imported", "Hands stored by ImportHands.")
        self.batch = histogram(
            "cardspeak_commands_per_batch", "Commands that were waiting together.", buckets=_SIZES
        )
        self.streams = gauge("cardspeak_open_streams", "Streams now open.")
        self.waiting = gauge("cardspeak_waiting_calls", "Calls not yet answered.")

    def called(
        self,
        method: str,
        reader: Reader | None,
        hand_id: str | None,
        rejection: Rejected | None,
        seconds: float | None,
    ) -> None:
        code = "OK" if rejection is None else code_pb2.Code.Name(rejection.code)
        self._counter(method, code).inc()
        if seconds is not None:
            self._timer(method).observe(seconds)
        if rejection is None and method == "Record":
            return  # Successful Record calls are too many to log, and the store has each one.
        line: dict[str, object] = {"method": method, "code": code}
        if reader is not None:
            line |= {"token": reader.token, "role": reader.role}
        if hand_id:
            line["hand_id"] = hand_id
        if rejection is None or code == "CANCELLED":  # Subscriptions usually end by cancelling.
            self.log.info("call", **line)
            return
        line["reason"] = rejection.reason_constant
        if rejection.refusal is not None:
            line["rule"] = rejection.refusal.rule
        if (fault := rejection.__cause__) is None:
            self.log.warning("call", **line)
        else:
            self.log.error("call", **line | error_fields(fault))
