"""A stored hand as one reader may see it. Every way out of a store passes through a `View`.

A view hides cards in the facts, and then derives everything else from those facts alone. A
finding, a pot or a what-if therefore cannot betray a card that its reader was not shown.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from operator import is_not

from msgspec import structs

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, HandClosed, face_down
from cardspeak.domain.findings import Finding
from cardspeak.domain.hand import Hand
from cardspeak.domain.schedule import Schedule
from cardspeak.formats.report.build import report_on
from cardspeak.formats.report.types import Report
from cardspeak.projections.committed.opening import opened_for_reader
from cardspeak.projections.receipt import Receipt, receipt_for
from cardspeak.projections.replay import replay, rule_on
from cardspeak.projections.rulebook import in_general
from cardspeak.projections.ruling import Ruling
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.access.visibility import WITHHELD, facts_to_judge, may_reveal, visible_facts
from cardspeak.services.store.aggregate import HandAggregate, HandEvent, Superseded
from cardspeak.services.store.catalogue import IMPORTED, LIVE, names_of
from cardspeak.services.store.disputes import Dispute, DisputeClosed, DisputeOpened
from cardspeak.services.store.mapper import microseconds

_Receipts = HandAggregate.Receipted | HandAggregate.RuledAgain
_Disputes = HandAggregate.Disputed | HandAggregate.Decided
Body = Fact | Receipt | DisputeOpened | DisputeClosed | Superseded


def with_facts(events: Sequence[HandEvent], facts: Sequence[Fact]) -> list[HandEvent]:
    """The same events holding other facts, such as those with cards from other records."""
    return [
        replace(event, fact=facts[index]) if isinstance(event, HandAggregate.Recorded) else event
        for index, event in enumerate(events)
    ]


class View:
    def __init__(
        self, events: Sequence[HandEvent], reader: Reader, schedule: Schedule | None = None
    ) -> None:
        started = events[0]
        assert isinstance(started, HandAggregate.Started)
        self._events, self.origin, self.reader = events, started.origin, reader
        self.schedule = schedule  # Lies over the rulings, but not the receipts.
        self._facts: list[Fact] = [started.opening]
        self._facts += [e.fact for e in events if isinstance(e, HandAggregate.Recorded)]

        self.id, self.version = started.originator_id.hex, len(events) - 1
        self.opening, self.live = started.opening, started.live
        path, self.name = names_of(self.id, started.opening, self.origin)
        # The importer's path may name a suspect or a case, so only staff are told it.
        self.public_source = LIVE if self.origin is None else IMPORTED
        self.source = path if reader.is_staff else self.public_source
        self.supersedes = self.origin.supersedes if self.origin else ()
        self.ended = isinstance(self._facts[-1], HandClosed)
        self.visible_facts = visible = visible_facts(self._facts, reader)
        # A deck is opened once, under the pinned rules, so that no what-if can open more of it.
        self._known = opened_for_reader(self._facts, visible) if self.ended else visible
        self.facts = facts_to_judge(self._facts, self._known)

    def moved_on(self, events: Sequence[HandEvent], reader: Reader) -> "View":
        """The view after more events. Where that saves a replay, this view is updated in place."""
        new = [e.fact for e in events[self.version + 1 :] if isinstance(e, HandAggregate.Recorded)]
        if (
            reader != self.reader
            or self.ended
            or any(may_reveal(self.opening, fact) for fact in new)
        ):
            return View(events, reader, self.schedule)
        hand, is_public = self.hand, all(face_down(fact) is fact for fact in new)
        for fact in new if is_public else visible_facts([self.opening, *new], reader)[1:]:
            self.visible_facts.append(fact)
            self.facts.append(fact)
            hand.play(fact)
        self._facts += new
        self._events, self.version = events, len(events) - 1
        vars(self).pop("ruling", None)
        return self

    def as_seen_by(self, reader: Reader) -> "View":
        """The same hand for another reader. The caller must check that this is permitted."""
        return View(self._events, reader)

    def with_facts(self, facts: Sequence[Fact]) -> "View":
        return View(with_facts(self._events, facts), self.reader, self.schedule)

    def under(self, rules: games.HouseRules) -> list[Fact]:
        """The facts to rule on under other house rules, for a what-if."""
        return facts_to_judge(games.under(rules, self._facts), games.under(rules, self._known))

    @cached_property
    def hand(self) -> Hand:
        return games.play(self.facts)

    @cached_property
    def ruling(self) -> Ruling:
        return rule_on(self.hand, self.schedule)

    @cached_property
    def true_ruling(self) -> Ruling:
        """An ended hand's ruling on every card, worded so that it names no hidden card.

        Some sites record a showdown with no Show, so that only hidden cards say who won. A finding
        that the reader could not see is given as the receipt gives it, by rule and seat, in the
        rule's own words.
        """
        assert self.ended
        if not self.redacted:
            return self.ruling
        true, seen = replay(self._facts, self.schedule), self.ruling
        findings = [
            found
            if found in seen.findings
            else Finding(found.rule, None, found.seat, in_general(found.rule))
            for found in true.findings
        ]
        # The score holds the rows, which stay hidden in a 十三支 hand that was not laid open.
        return structs.replace(true, findings=findings, score=seen.score)

    @property
    def redacted(self) -> bool:
        return any(map(is_not, self.visible_facts, self._facts))

    @property
    def superseded_by(self) -> str:
        """The id of the reading that has replaced this one, or an empty string."""
        later = self._events[len(self._facts) :]
        return next((e.superseded.by for e in later if isinstance(e, HandAggregate.Replaced)), "")

    @property
    def receipt(self) -> Receipt | None:
        """The latest stored receipt, if the hand has ended and the reader may have it."""
        if self.redacted and not self._is_told_result:
            return None
        later = reversed(self._events[len(self._facts) :])
        return next((event.receipt for event in later if isinstance(event, _Receipts)), None)

    @property
    def differs_from_receipt(self) -> bool:
        """Whether today's rules give another result than `receipt`."""
        return self.receipt is not None and self.receipt != receipt_for(replay(self._facts))

    @property
    def source_text(self) -> str:
        """The imported text for an auditor, and "" for others, as it holds every recorded card."""
        return self.origin.text if self.origin and self.reader.role is Role.AUDITOR else ""

    def report(self, ruling: Ruling, language: str) -> Report:
        """Words a ruling on this view's facts, or on some of them, under any rules."""
        line = (self.origin.line or None) if self.origin else None
        lines = self.origin.lines if self.origin else ()
        return report_on(ruling, self.source, self.name, line, lambda: lines, language)

    def result(self, language: str) -> Report:
        """The report that goes with the reader's receipt."""
        is_told = self.ended and self._is_told_result
        return self.report(self.true_ruling if is_told else self.ruling, language)

    def recorded_at(self, index: int) -> int:
        """When an event was recorded, in microseconds since 1970."""
        return microseconds(self._events[index].timestamp)

    def sender(self, index: int) -> str:
        """The id of the token that sent an event, which only an auditor is told."""
        if self.reader.role is not Role.AUDITOR:
            return ""
        # Only a command's last event is marked, and the mark gives the command's first.
        marks = (self._events[at].request for at in range(index, len(self._events)))
        mark = next(filter(None, marks), None)
        return mark.token if mark and mark.first <= index else ""

    def event(self, index: int) -> tuple[Body, bool]:
        """An event's body as the reader may see it, and whether that body is redacted."""
        if index < len(self.facts):
            return self.visible_facts[index], self.visible_facts[index] is not self._facts[index]
        event = self._events[index]
        if isinstance(event, _Receipts):
            return self._receipt(event.receipt), not self._is_told_result and self.redacted
        if isinstance(event, HandAggregate.Replaced):
            return event.superseded, False
        if isinstance(event, HandAggregate.Disputed):
            return self._dispute_opened(event), not self.reader.is_staff
        assert isinstance(event, HandAggregate.Decided)
        return self._dispute_closed(event.closed), not self.reader.is_staff

    def _dispute_opened(self, event: HandAggregate.Disputed) -> Body:
        if self.reader.is_staff:
            return event.opened
        if not self._is_claimant(event.originator_version):
            return WITHHELD
        return replace(event.opened, ruling=self._receipt(event.opened.ruling), by="")

    def _dispute_closed(self, closed: DisputeClosed) -> Body:
        if self.reader.is_staff:
            return closed
        if self._is_claimant(closed.dispute):
            return replace(closed, by="")
        seat = self.reader.seat_in(self.opening)
        own = tuple(refund for refund in closed.refunds if refund[0] == seat)
        return DisputeClosed(closed.dispute, closed.outcome, "", own, "") if own else WITHHELD

    def shows(self, index: int) -> bool:
        """Whether the reader is told of an event at all. Another player's dispute is left out."""
        is_dispute = isinstance(self._events[index], _Disputes)
        return not is_dispute or self.event(index)[0] is not WITHHELD

    @property
    def last_shown(self) -> int:
        return next(filter(self.shows, range(self.version, -1, -1)))

    def unsealed(self) -> list[bool]:
        """For each event in the reader's evidence, whether its sealed part may be included.

        The evidence leaves out other players' disputes if they are the hand's last events.
        """
        last = self.version
        while self._is_foreign_dispute(last):
            last -= 1
        return [self.reader.role is Role.AUDITOR, *map(self._is_unsealed, range(1, last + 1))]

    def _is_foreign_dispute(self, index: int) -> bool:
        event = self._events[index]
        if self.reader.is_staff or not isinstance(event, _Disputes):
            return False
        opened = event.closed.dispute if isinstance(event, HandAggregate.Decided) else index
        return not self._is_claimant(opened)

    def _is_unsealed(self, index: int) -> bool:
        event = self._events[index]
        if isinstance(event, HandAggregate.Decided):
            return not self._is_foreign_dispute(index)
        if isinstance(event, HandAggregate.Disputed):  # The claim and the ruling share a seal.
            return self.reader.is_staff or (self._is_claimant(index) and not self.redacted)
        return not self.event(index)[1]

    def disputes(self) -> dict[int, Dispute]:
        """This record's disputes that the reader may see, by the event that opened each."""
        found: dict[int, Dispute] = {}
        for index in range(len(self.facts), len(self._events)):
            if not isinstance(self._events[index], _Disputes):
                continue
            (body, _), at = self.event(index), self.recorded_at(index)
            if isinstance(body, DisputeOpened):
                found[index] = Dispute(self.id, index, body, at)
            elif isinstance(body, DisputeClosed):
                dispute = found.get(body.dispute, Dispute(self.id, body.dispute, None, at))
                found[body.dispute] = replace(dispute, closed=body, closed_at=at)
        return found

    @property
    def _is_told_result(self) -> bool:
        return self.reader.is_staff or self.reader.results

    def _receipt(self, stored: Receipt) -> Receipt:
        return (
            stored if self._is_told_result or not self.redacted else receipt_for(rule_on(self.hand))
        )

    def _is_claimant(self, dispute: int) -> bool:
        event, seat = self._events[dispute], self.reader.seat_in(self.opening)
        assert isinstance(event, HandAggregate.Disputed)
        return seat is not None and event.opened.seat == seat
