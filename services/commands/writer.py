"""Writes commands to the log by group commit: waiting commands share a commit, then get answers.

Commands are decided in order, each on top of those before it. The commit ends early at one that
needs to read what those have yet to store, so a refusal always rests on stored events alone.
"""

from collections import OrderedDict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from hashlib import blake2b
from itertools import islice
from threading import Lock

from eventsourcing.persistence import IntegrityError
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message

from cardspeak.formats.input.records import bad
from cardspeak.services.access.identity import Reader
from cardspeak.services.access.views import View
from cardspeak.services.commands import permissions
from cardspeak.services.commands.decide import COMMANDS, Command, DirectCommand
from cardspeak.services.commands.errors import Reason, Rejected, as_rejection, rejected
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.commands.unit_of_work import Batch, LoadedHand, MustWait, UnitOfWork
from cardspeak.services.store import message_checks
from cardspeak.services.store.abandoned import ABANDON_AFTER
from cardspeak.services.store.aggregate import HandEvent, RequestMark
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.errors import StoreAway, StoreError, Unstorable, plain_errors
from cardspeak.services.store.tracking import ServedRequest

CACHED_HANDS = 10_000
COMMANDS_IN_A_COMMIT = 500
TRIES = 5  # How often a command is retried when another process writes to the same hand.

Answer = Message | Rejected
# The answer to a Kafka record that needs no dead letter. Its producer would hear no response.
DEALT_WITH = Empty()


@dataclass(slots=True)
class _Job:
    call: ServiceCall
    key: bytes = b""  # Identifies the request.
    name: str = ""  # The request's `hand_id`, as it was sent.
    answer: Answer | None = None
    tries: int = 0  # Commits that have failed with it. After one, it gets a commit of its own.


@dataclass(slots=True)
class _Decided:
    job: _Job
    work: UnitOfWork
    events: list[HandEvent]
    response: Message
    began: str  # The id of the hand that it started, if it did.


class CommandWriter:
    """Caches the hands in play. A commit checks each of its hands against its hash in the log."""

    def __init__(self, history: HandHistory, abandon_after: timedelta = ABANDON_AFTER) -> None:
        self._history, self._name, self._secret = history, history.address.shown, history.secret()
        self._abandon_after = abandon_after
        self._cache: OrderedDict[str, LoadedHand] = OrderedDict()
        # What each sender's names for hands stand for, in Kafka records.
        self._named: dict[tuple[Reader, str], str] = {}
        self._lock = Lock()
        self.events_stored = 0

    def execute(self, calls: Sequence[ServiceCall]) -> list[Answer]:
        """Returns each call's response or rejection. The calls take effect in order."""
        return [answer for answers in self.by_commit(calls) for answer in answers]

    def by_commit(self, calls: Sequence[ServiceCall]) -> Iterator[list[Answer]]:
        """Yields the answers in order, a commit at a time.

        Nothing that follows a refused Kafka record is stored until the caller asks for more, so
        it can save the refusal first. Delivered again, the record might otherwise be accepted.
        """
        waiting = deque(map(self._admit, calls))
        while waiting:
            jobs = list(islice(waiting, 1 if waiting[0].tries else COMMANDS_IN_A_COMMIT))
            try:
                with self._lock, plain_errors(self._name):
                    self._commit(jobs)
            except Exception as error:
                _fail(jobs, waiting, error)
            answers = []
            while waiting and (answer := waiting[0].answer) is not None:
                answers.append(answer)
                waiting.popleft()
            if answers:
                yield answers

    def _admit(self, call: ServiceCall) -> _Job:
        request, reader = call.request, call.reader
        try:
            permissions.check_role(reader, COMMANDS[type(request)].roles)
            if not request.request_id:
                raise bad("missing", field="request_id")
            message_checks.check_text(request.request_id, "request_id")
        except ValueError as error:
            return _Job(call, answer=as_rejection(error))
        return _Job(call, self._key(reader, request.request_id), getattr(request, "hand_id", ""))

    def _key(self, reader: Reader, request_id: str) -> bytes:
        """Returns a request's key. Each sender has request ids of its own."""
        player = (reader.player, reader.player_id) if reader.player_id else reader.player
        return self._hash(repr((reader.role.value, reader.site, player, request_id)))

    def _hash(self, text: str, more: bytes = b"") -> bytes:
        """Hashes with the store's secret, so nobody can find hidden cards by hashing guesses."""
        return blake2b(text.encode() + b"\0" + more, key=self._secret, digest_size=16).digest()

    def _commit(self, jobs: list[_Job]) -> None:
        """Answers some of the first jobs, or none if they are to be decided again."""
        batch = Batch(self._history, self._cache, self._hash, self._abandon_after)
        named: dict[tuple[Reader, str], str] = {}
        decided = self._decide_in_order(jobs, batch, named)
        if not decided or self._drop_refused([each.job for each in decided]):
            return
        if not self._save(batch):
            for each in decided:
                each.job.tries += 1
                if each.job.tries > TRIES:
                    each.job.answer = rejected(Reason.CONTENDED)
            return
        for each in decided:
            each.job.answer = each.response
        self._remember(batch, named)

    def _decide_in_order(
        self, jobs: list[_Job], batch: Batch, named: dict[tuple[Reader, str], str]
    ) -> list[_Decided]:
        served = self._history.requests.served([job.key for job in jobs])
        decided: dict[bytes, _Decided] = {}
        follows_refusal = False
        for job in jobs:
            call, outcome = job.call, None
            if job.key in decided:
                break
            if job.answer is None:
                if call.delivery and job.name:
                    call.request.hand_id = self._hand_named(call.reader, job.name, named)
                try:
                    outcome = self._decide(job, served.get(job.key), batch, follows_refusal)
                except MustWait:
                    break
            if outcome is None:
                follows_refusal |= bool(call.delivery) and isinstance(job.answer, Rejected)
                if isinstance(COMMANDS[type(call.request)], DirectCommand):
                    break  # It has made a commit, which `served` does not show.
                continue
            if follows_refusal:
                batch.spoiled.update(outcome.work.hands)
                break
            decided[job.key] = outcome
            batch.hands |= outcome.work.hands
            batch.events += outcome.events
            if call.delivery and outcome.began:
                named[call.reader, call.request.request_id] = outcome.began
            elif call.delivery:
                named[call.reader, job.name] = call.request.hand_id
        return list(decided.values())

    def _hand_named(self, reader: Reader, name: str, named: dict[tuple[Reader, str], str]) -> str:
        """A Kafka producer gets no answer, so it may name a hand by the request that began it."""
        if known := named.get((reader, name)) or self._named.get((reader, name)):
            return known
        key = self._key(reader, name)
        served = self._history.requests.served([key]).get(key)
        return served.hand_id if served and served.first == 0 else name

    def _decide(
        self, job: _Job, served: ServedRequest | None, batch: Batch, follows_refusal: bool
    ) -> _Decided | None:
        """Decides a job, or raises MustWait. None means that it is answered, and stores nothing."""
        call, command = job.call, COMMANDS[type(job.call.request)]
        request = call.request
        # The content's hash shows a request id that is used again for another command.
        digest = self._hash(request.DESCRIPTOR.name, request.SerializeToString(deterministic=True))
        work = UnitOfWork(batch, call.reader, call.language, job.key)
        try:
            with plain_errors(self._name):
                if served is not None and served.digest != digest:
                    raise rejected(Reason.REQUEST_ID_REUSED)
                if isinstance(command, DirectCommand):
                    if batch.events or follows_refusal:
                        raise MustWait
                    mark = RequestMark(job.key, digest, 0, call.reader.token)
                    job.answer = command.run(self._history, request, call.reader, mark, served)
                elif served is not None:
                    job.answer = self._first_answer(call, command, served)
                else:
                    return self._run(job, command, work, digest)
        except (MustWait, StoreAway):
            raise
        except Exception as error:
            if work.used_unsaved:
                batch.spoiled.update(work.hands)
                raise MustWait from None
            if work.used_cache:  # Another process may have outdated the hand, which is now dropped.
                return self._decide(job, served, batch, follows_refusal)
            if served is None and self._history.requests.served([job.key]):
                raise MustWait from None  # Another process has just served this very request.
            job.answer = as_rejection(error)
        return None

    def _run(self, job: _Job, command: Command, work: UnitOfWork, digest: bytes) -> _Decided:
        call = job.call
        answered = command.decide(work, call.request)
        (events, first), hand_id = work.collect(answered, digest), answered.id.hex
        response: Message = DEALT_WITH
        if not call.delivery:  # It is built before the commit, so nothing is stored unanswered.
            view = work.hands[hand_id].view_for(call.reader)
            response = command.respond(view, first, call.language, self._history.codec)
        return _Decided(job, work, events, response, "" if first else hand_id)

    def _first_answer(self, call: ServiceCall, command: Command, served: ServedRequest) -> Message:
        if call.delivery:
            return DEALT_WITH
        view = View(self._history.events_of(served.hand_id)[: served.last + 1], call.reader)
        return command.respond(view, served.first, call.language, self._history.codec)

    def _drop_refused(self, jobs: list[_Job]) -> bool:
        """Answers Kafka records that were refused before, and returns whether there were any.

        A refusal is stored before its hand moves on, so call this after the hands were read.
        """
        deliveries = {job.call.delivery: job for job in jobs if job.call.delivery}
        refused = self._history.requests.refused(list(deliveries))
        for delivery in refused:
            deliveries[delivery].answer = DEALT_WITH  # Its dead letter was sent the first time.
        return bool(refused)

    def _save(self, batch: Batch) -> bool:
        """Commits the events. Returns False if another writer or a restore has changed a hand."""
        hands = [loaded.stored for loaded in batch.hands.values()]
        built_on = {hand_id: each.head for hand_id, each in batch.hands.items() if each.head}
        try:
            heads = self._history.save_live(batch.events, hands, built_on)
        except IntegrityError:
            return False
        for hand_id, loaded in batch.hands.items():
            loaded.head = heads[hand_id]
        self.events_stored += len(batch.events)
        return True

    def _remember(self, batch: Batch, named: dict[tuple[Reader, str], str]) -> None:
        for hand_id, loaded in batch.hands.items():
            if loaded.stored.receipt is None and hand_id not in batch.spoiled:
                self._cache[hand_id] = loaded
        while len(self._cache) > CACHED_HANDS:
            self._cache.popitem(last=False)
        if len(self._named) > CACHED_HANDS:
            self._named.clear()
        self._named |= named


def _fail(tried: Sequence[_Job], waiting: Sequence[_Job], error: Exception) -> None:
    """Answers for a commit that raised, or has its jobs tried singly to find the one at fault."""
    is_stores_fault = isinstance(error, StoreError) and not isinstance(error, Unstorable)
    if is_stores_fault or len(tried) == 1:
        for job in waiting if is_stores_fault else tried:  # Otherwise each would fail in turn.
            job.answer = job.answer or as_rejection(error)
    else:
        for job in tried:
            job.tries += 1
