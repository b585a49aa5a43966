"""Checks each event of a log in turn: its position, hash and seal, and its place in its hand."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from cardspeak.domain.phrases import say
from cardspeak.formats.presets.content import id_of
from cardspeak.services.evidence import shape
from cardspeak.services.evidence.errors import Unproven, unproven
from cardspeak.services.store import hash_chain
from cardspeak.services.store.errors import DamagedPack
from cardspeak.services.store.log import Log
from cardspeak.services.store.mapper import RECEIPT_TOPIC
from cardspeak.services.store.pack import EventRow, PackedHand
from cardspeak.services.store.tournament_aggregate import OPENED_TOPIC
from cardspeak.v1 import events_pb2 as pb

BATCH, BATCH_BYTES = 64, 1 << 22
MOST_REMEMBERED = 50_000  # Hands in play at once. For more, the log is asked.
_SUPERSEDED = pb.Superseded.DESCRIPTOR.full_name


class EventCheck:
    def __init__(self, log: Log) -> None:
        self.hands = 0
        self.editions: Counter[int] = Counter()  # Receipts, by edition of the rules.
        self._log, self._next = log, 1
        self._latest: dict[str, EventRow] = {}  # Of each hand in play.
        self._rules = {""}  # An unsupported game has none.
        for rules_id, text in log.all_rules():
            if not isinstance(text, str) or id_of(text) != rules_id:
                raise unproven("rules", id=str(rules_id)[:64])
            self._rules.add(rules_id)

    def hashes(self, on_sound: Callable[[EventRow | PackedHand], object]) -> Iterator[list[bytes]]:
        """Yields the log's hashes in order. Raises `Unproven` at the first bad event."""
        # Each stage runs over a batch, which is faster than taking one hand through them all.
        stored, fault = self._log.walk(), None
        while not fault:
            batch: list[EventRow | PackedHand] = []
            hashes: list[bytes] = []
            try:
                batch.extend(_next_batch(stored))
            except DamagedPack as error:
                fault = _bad_pack(error.position, error.hand_id)
            if not (batch or fault):
                return
            try:
                for each in batch:
                    hashes += self._checked(each)
            except DamagedPack as error:  # A later event's hand was looked up.
                fault = _bad_pack(error.position, error.hand_id)
            except Unproven as error:
                fault = error
            else:
                for each in batch:
                    on_sound(each)
            yield hashes  # Those before a fault too, as a checkpoint may show an earlier one.
        raise fault

    def _checked(self, stored: EventRow | PackedHand) -> list[bytes]:
        if isinstance(stored, PackedHand):
            self._check_packed(stored)
            return stored.hashes
        self._check_row(stored)
        return [hash_chain.hash_of(stored.state)]

    def _check_packed(self, hand: PackedHand) -> None:
        """Its hashes and seals were worked out in opening it, so only its shape is left."""
        parsed = shape.parse_packed(hand)
        is_placed = hand.positions[0] == self._next and hash_chain.is_id(hand.id)
        if not (parsed and is_placed and parsed.rules in self._rules):
            for row in hand.rows():  # To name the event at fault.
                self._check_row(row)
            raise _bad_pack(hand.positions[0], hand.id)
        self._next += len(hand.events)
        self.hands += 1
        self.editions[parsed.edition] += 1

    def _check_row(self, row: EventRow) -> None:
        position = self._next
        if row.position != position:
            raise unproven("missing", position=position).at(position)
        if fault := self._fault(row):
            hand, event, says = str(row.hand)[:32], str(row.version)[:20], say(f"unproven.{fault}")
            error = unproven("event", position=position, hand=hand, event=event, fault=says)
            raise error.at(position, hand)
        self._next += 1
        if len(self._latest) > MOST_REMEMBERED:
            self._latest.clear()
        if row.topic != RECEIPT_TOPIC:
            self._latest[row.hand] = row

    def _fault(self, row: EventRow) -> str | None:
        """The wording key of a row's fault, or None. A sound row is counted."""
        _, hand, index, topic, state = row
        kinds = type(hand), type(index), type(topic), type(state)
        if (
            kinds != (str, int, str, bytes)
            or not hash_chain.is_id(hand)
            or not 0 <= index < 1 << 32
        ):
            return "garbled"
        if (parsed := shape.parse_event(topic, state)) is None:
            return "garbled"
        before, is_repeat = self._latest.pop(hand, None), False
        if not before or before.version != index - 1:
            before = self._before(row)
            is_repeat = len(self._log.rows_at([hand], index)) > 1  # Once packed, and once not.
        if index and before is None:
            return "out-of-order"
        previous = hash_chain.hash_of(before.state) if before else hash_chain.BEFORE_THE_FIRST
        due = hash_chain.link(previous, bytes.fromhex(hand), index, topic, parsed.event)
        if due != hash_chain.hash_of(state):
            return "link"
        if not parsed.matches_seal:
            return "seal"
        if not shape.may_follow(before and before.topic, topic) or is_repeat:
            return "misplaced"
        if not parsed.is_consistent:
            return "two-faced"
        if parsed.edition:
            self.editions[parsed.edition] += 1
        elif topic == _SUPERSEDED:
            self.hands -= 1
        elif not index and topic != OPENED_TOPIC:
            self.hands += 1
            if parsed.rules not in self._rules:
                return "no-rules"
        return None

    def _before(self, row: EventRow) -> EventRow | None:
        """The previous event of the row's hand, if that comes earlier in the log."""
        before = self._log.row(row.hand, row.version - 1) if row.version else None
        return before if before and before.position < row.position else None


def _next_batch(stored: Iterator[EventRow | PackedHand]) -> Iterator[EventRow | PackedHand]:
    """It ends early after large packs, since a few bytes of a forged one expand to megabytes."""
    size = 0
    for each in islice(stored, BATCH):
        yield each
        if isinstance(each, PackedHand) and (size := size + each.size) > BATCH_BYTES:
            return


def _bad_pack(position: int, hand_id: str) -> Unproven:
    return unproven("pack", position=position, hand=hand_id[:32]).at(position, hand_id[:32])
