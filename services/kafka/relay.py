"""The log to Kafka, a page at a time. A position is saved once the brokers have all before it."""

from contextlib import ExitStack
from typing import Any

from prometheus_client import Counter, Gauge

from cardspeak.domain.phrases import say
from cardspeak.services.kafka.records import records_of
from cardspeak.services.kafka.sending import Sender
from cardspeak.services.kafka.topics import EVENTS, HANDS, HIDDEN_CARDS, Topic, Topics
from cardspeak.services.kafka.worker import Every, Worker
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.errors import StoreError

PAGE = 10_000  # The producer itself would queue without limit.
IDLE_SECONDS, CHECK_SECONDS = 0.05, 2


class Relay:
    """Each topic has its own position, so a new one gets the whole log and holds up no other."""

    def __init__(self, worker: Worker, *, hidden_cards: bool, after: int | None) -> None:
        self._worker, self._after = worker, after
        self._kinds = [EVENTS, HANDS, *([HIDDEN_CARDS] if hidden_cards else [])]
        self._positions: dict[str, int] = {}
        self._end: int | None = None
        labelled: dict[str, Any] = {"labelnames": ("topic",), "registry": worker.registry}
        self._lag = Gauge("cardspeak_relay_lag_events", "Events not yet relayed.", **labelled)
        self._sent = Counter("cardspeak_relay_records", "Records acknowledged.", **labelled)

    def session(self, connections: ExitStack) -> None:
        worker = self._worker
        store = worker.store(connections, write=False)
        history = store.history
        head = self._measure(history)  # Before Kafka, so that the lag grows while it is away.
        if self._after is not None and self._after > head:
            raise StoreError(say("service.no-such-position", position=self._after, last=head))
        if worker.once and self._end is None:
            self._end = head
        topics = worker.topics(connections, self._kinds)
        self._resume(history, topics)
        sender = worker.sender(connections, [topics[kind] for kind in self._kinds])
        after = {topics[kind].name: position for kind, position in self._positions.items()}
        worker.connected("relaying", store, after=after)

        check = Every(CHECK_SECONDS)
        while not worker.stopping:
            head = self._measure(history)
            if set(self._positions.values()) != {head}:
                # A failover can take the store back in time unseen, and its positions go with it.
                self._recall(history, topics)
            end = head if self._end is None else self._end
            behind = sorted({each for each in self._positions.values() if each < end}, reverse=True)
            if worker.once and not behind:
                return
            if check.due():
                topics.check()
            for position in behind:
                self._page(history, topics, sender, position, min(PAGE, end - position))
            worker.got_on()
            if not behind:
                worker.sleep(IDLE_SECONDS)

    def _resume(self, history: HandHistory, topics: Topics) -> None:
        if self._after is not None:
            for kind in self._kinds:
                history.save_followed(_follower(topics[kind]), self._after)
            self._after = None
        self._recall(history, topics)
        # A store that cannot keep a position must fail here, and not after each sending of a page.
        history.save_followed(_follower(topics[EVENTS]), self._positions[EVENTS])

    def _recall(self, history: HandHistory, topics: Topics) -> None:
        self._positions = {k: history.followed_to(_follower(topics[k])) for k in self._kinds}

    def _page(
        self, history: HandHistory, topics: Topics, sender: Sender, after: int, count: int
    ) -> None:
        wanted = {kind: topics[kind] for kind, at in self._positions.items() if at == after}
        places = history.places(after, count)
        records = list(records_of(history, places, wanted, self._worker.language))
        sender.send(records, topics.check)
        for kind, topic in wanted.items():
            self._sent.labels(topic.name).inc(sum(each.topic is topic for each in records))
            history.save_followed(_follower(topic), places[-1].position)
            self._positions[kind] = places[-1].position

    def _measure(self, history: HandHistory) -> int:
        head = history.head()
        for kind, position in self._positions.items():
            self._lag.labels(self._worker.cluster.topic(kind)).set(head - position)
        return head


def _follower(topic: Topic) -> str:
    return f"kafka {topic.name} {topic.id}"
