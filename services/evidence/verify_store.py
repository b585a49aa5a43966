"""`verify --store`: one pass over the log, in one snapshot, taking nothing in it on trust."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice

from cardspeak.domain.merkle import Frontier
from cardspeak.domain.phrases import Phrase, say
from cardspeak.services.evidence import checkpoints
from cardspeak.services.evidence.checkpoints import Checkpoint, fingerprint
from cardspeak.services.evidence.errors import Unproven, evidence_error, unproven
from cardspeak.services.evidence.signer import EVENTS_AT_ONCE, KEPT_FROM_LEVEL, Node, add_events
from cardspeak.services.evidence.verify_events import EventCheck
from cardspeak.services.runtime.progress import JobProgress
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.database import DERIVED
from cardspeak.services.store.errors import SQLiteError, StoreError, is_machine_trouble
from cardspeak.services.store.indexing import DueIndexes
from cardspeak.services.store.log import Log
from cardspeak.services.store.pack import EventRow, PackedHand
from cardspeak.services.store.scratch import scratch_indexes


@dataclass(slots=True)
class Verified:
    """What was found sound. `cautions` says what could not be vouched for."""

    events: int = 0
    hands: int = 0  # A hand that has been read more than once counts once.
    checkpoint: Checkpoint | None = None
    signer_confirmed: bool = False
    cautions: list[Phrase] = field(default_factory=list)
    editions: Counter[int] = field(default_factory=Counter)  # Receipts, by edition of the rules.


def verify_store(
    history: HandHistory,
    against: Checkpoint | None,
    trusted: str | None,
    progress: JobProgress | None = None,
) -> Verified:
    with history.open_log() as log, log.sql.snapshot():
        if against and trusted:
            _check_kept_signer(log, against, trusted)
        try:
            if table := log.sql.first_altered():
                raise unproven("index" if table in DERIVED else "schema", table=table[:64])
            with scratch_indexes() as scratch:
                due = DueIndexes(log, history, scratch, all_keys=False)
                check = _LogCheck(log, due, against, progress)
                check.run()
                _check_signer(check.verified, trusted, against)
                if check.tree_is_stale():
                    raise unproven("index", table="tree")
                if table := due.first_stale():
                    raise unproven("index", table=table)
            # Hands are read through the database's own indexes, which the check did not use.
            if fault := log.sql.first_fault():
                raise unproven("file", cause=fault)
        except SQLiteError as error:
            if is_machine_trouble(error):
                raise
            raise unproven("file", cause=str(error)) from None
        except StoreError as error:
            raise Unproven(error.says) from None
        return check.verified


def rebuild(history: HandHistory, progress: JobProgress | None = None) -> Verified:
    """Checks the log, and makes every derived table again from it, in one transaction."""
    with history.open_log() as log, log.sql.writing(long_job=True), scratch_indexes() as scratch:
        log.sql.remake("tree")
        due = DueIndexes(log, history, scratch, all_keys=True)
        check = _LogCheck(log, due, None, progress, on_nodes=log.add_nodes)
        check.run()
        due.replace_kept()
        return check.verified


def _check_kept_signer(log: Log, against: Checkpoint, trusted: str) -> None:
    """Refuses a kept checkpoint whose key is not trusted, so a forged one cannot fail a store."""
    keys = against.keys
    with suppress(Unproven, SQLiteError):
        last = checkpoints.read(log.last_checkpoint() or "")
        keys += last.keys if against.key in last.keys else []
    if trusted not in map(fingerprint, keys):
        raise evidence_error("stranger", signer=fingerprint(against.key), trusted=trusted)


def _check_signer(verified: Verified, trusted: str | None, against: Checkpoint | None) -> None:
    """Requires the `trusted` signer. `against` can only confirm one, as its key may be lost."""
    last = verified.checkpoint
    if trusted is not None:
        if last is None:
            raise unproven("no-checkpoint", number=1)
        last.check_signer(trusted)
    verified.signer_confirmed = bool(trusted or (last and against and against.key in last.keys))


class _LogCheck:
    """Checks the checkpoints and the tree against the events, which `EventCheck` checks."""

    def __init__(
        self,
        log: Log,
        due: DueIndexes,
        against: Checkpoint | None,
        progress: JobProgress | None,
        on_nodes: Callable[[list[Node]], object] = lambda _: None,
    ) -> None:
        self._log, self._due, self._against = log, due, against
        self._progress, self._on_nodes = progress, on_nodes
        self._size = log.size(roughly=True)
        self._frontier, self.verified = Frontier(), Verified()
        self._unindexed: StoreError | None = None
        self._nodes_right = 0
        self._wrong_node: tuple[int, int] | None = None  # The first and last position under it.
        self._tree_has_a_gap = False

    def run(self) -> None:
        events = EventCheck(self._log)
        hashes = chain.from_iterable(events.hashes(self._index))
        for checkpoint, is_kept in self._checkpoints():
            count = max(checkpoint.size - self._frontier.size, 0)
            self._check_tree(islice(hashes, count), signed=not is_kept)
            self._compare(checkpoint, is_kept)
        self._check_tree(hashes, signed=False)
        if self._unindexed:
            raise self._unindexed
        verified = self.verified
        verified.events, verified.hands = self._frontier.size, events.hands
        verified.editions = events.editions
        if unsigned := verified.events - (verified.checkpoint.size if verified.checkpoint else 0):
            verified.cautions.append(say("evidence.unsigned-tail", count=unsigned))

    def _index(self, stored: EventRow | PackedHand) -> None:
        """A failure is held back, since the checkpoints may yet show what was changed."""
        if self._unindexed is None:
            try:
                self._due.take(stored)
            except StoreError as error:
                self._unindexed = error

    def tree_is_stale(self) -> bool:
        return self._tree_has_a_gap or self._log.count_nodes() != self._nodes_right

    def _checkpoints(self) -> Iterator[tuple[Checkpoint, bool]]:
        """Yields (checkpoint, is_kept): the store's own, and the one kept elsewhere, by size."""
        kept, count, log_id = self._against, 0, self._log.id
        for count, (number, document) in enumerate(self._log.checkpoints(), 1):
            try:
                checkpoint, before = checkpoints.read(document), self.verified.checkpoint
            except Unproven:
                raise unproven("signature", number=number) from None
            if not count == number == checkpoint.number:
                raise unproven("no-checkpoint", number=count)
            if checkpoint.log != log_id:
                raise unproven("other-log", number=number)
            if before and before.key not in checkpoint.keys:
                old, new = fingerprint(before.key), fingerprint(checkpoint.key)
                self.verified.cautions.append(say("evidence.unvouched", n=number, old=old, new=new))
            if kept and kept.size < checkpoint.size:
                yield kept, True
                kept = None
            yield checkpoint, False
            self.verified.checkpoint = checkpoint
        if self._log.checkpoints_made() != count:
            raise unproven("no-checkpoint", number=count + 1)
        if kept:
            yield kept, True

    def _compare(self, checkpoint: Checkpoint, is_kept: bool) -> None:
        size, number = self._frontier.size, checkpoint.number
        if (size, self._frontier.root().hex()) == (checkpoint.size, checkpoint.root):
            return
        if is_kept and checkpoint.log != self._log.id:
            raise unproven("other-log", number=number)
        if size < checkpoint.size and not self._wrong_node:
            raise unproven("cut", size=size, number=number, signed=checkpoint.size).at(size + 1)
        if is_kept:
            signer = fingerprint(checkpoint.key)
            raise unproven("rewritten", size=checkpoint.size, time=checkpoint.time, signer=signer)
        before = self.verified.checkpoint
        first, last = self._wrong_node or (1, size)
        first = max(first, before.size + 1 if before else 1)
        last = last if last >= first else size
        raise unproven("root", number=number, first=first, last=last).at(first)

    def _check_tree(self, hashes: Iterator[bytes], *, signed: bool) -> None:
        while some := list(islice(hashes, EVENTS_AT_ONCE)):
            nodes = add_events(self._frontier, some)
            stored = self._log.nodes([(level, index) for level, index, _ in nodes])
            for level, index, node in nodes:
                kept = stored.get((level, index))
                self._nodes_right += kept == node
                self._tree_has_a_gap |= signed and kept is None
                if kept not in (None, node) and level == KEPT_FROM_LEVEL and not self._wrong_node:
                    self._wrong_node = (index << level) + 1, (index + 1) << level
            self._on_nodes(nodes)
            if self._progress:
                self._progress(self._frontier.size, max(self._size, self._frontier.size))
