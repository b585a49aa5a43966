"""A hand's disputes and refunds, gathered from all its records."""

from collections import defaultdict
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from zlib import crc32

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.facts import Opening, Seat
from cardspeak.domain.money import to_amount
from cardspeak.domain.poker.facts import HoleCards
from cardspeak.formats.report.types import Balance
from cardspeak.projections.across.duplicates import are_two_hands
from cardspeak.projections.replay import replay
from cardspeak.projections.ruling import Ruling
from cardspeak.services.access import records
from cardspeak.services.access.identity import AUDITOR, Reader, Role
from cardspeak.services.access.views import View
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Listing
from cardspeak.services.store.disputes import Dispute
from cardspeak.services.store.duplicates import records_of

_OTHER_RECORDS = 1 << 30  # Other records' disputes are numbered from here, past any event.


def seat_map(source: Opening, target: Opening) -> dict[Seat, Seat]:
    """Maps one record's seats to another's. Some sites rename players in every export."""
    ours, theirs = source.players, target.players
    by_name = {seat: theirs.index(name) for seat, name in enumerate(ours) if name in theirs}
    moved = sum(seat != other for seat, other in by_name.items())
    # One name may move though the seats have not: each export may call its own player Hero.
    if len(ours) == len(theirs) and (moved <= 1 or ours == theirs):
        return {seat: seat for seat in range(len(ours))}
    return by_name


class HandDisputes:
    """A hand's disputes as the reader of `view` may see them, by the seats of that record."""

    def __init__(self, history: HandHistory, view: View) -> None:
        self._history, self.view = history, view
        self._seat = view.reader.seat_in(view.opening)

    @cached_property
    def records(self) -> list[View]:
        """The view's own record first, then other players' exports and superseded readings."""
        view, catalogue = self.view, self._history.catalogue
        if not view.ended or view.reader.role is Role.ANALYST:
            return [view]
        copies = records_of(catalogue, self._newest, view.opening)
        ids = catalogue.record_ids(view.id)
        for copy in copies:  # A copy in another format has readings of its own.
            ids += [] if copy.id in ids else catalogue.record_ids(copy.id)
        others = catalogue.by_ids([*set(ids) - {view.id}]) if len(ids) > 1 else []
        return [view, *(self._view_of(each.id) for each in others if self._is_same_hand(each))]

    @cached_property
    def numbered(self) -> dict[int, Dispute]:
        """The disputes, oldest first, by the number that identifies each within this hand."""
        found = {}
        for record in self.records:
            seats = seat_map(record.opening, self.view.opening)
            for event, dispute in record.disputes().items():
                number = _OTHER_RECORDS + crc32(f"{record.id} {event}".encode()) % _OTHER_RECORDS
                found[event if record is self.view else number] = _reseated(dispute, seats)
        return dict(sorted(found.items(), key=lambda each: each[1].opened_at))

    def balances(self) -> dict[Seat, Balance]:
        """For each player who is owed or was refunded, if the reader is staff or that player."""
        view, is_staff = self.view, self.view.reader.is_staff
        if not view.ended or not (is_staff or self._seat is not None):
            return {}
        ruling = self._current_ruling if is_staff or view.reader.results else view.ruling
        seats = seat_map(ruling.opening, view.opening)
        owed = {seats[seat]: due for seat, due in ruling.owed.items() if due > 0 and seat in seats}
        refunded: dict[Seat, Decimal] = defaultdict(Decimal)
        for dispute in self.numbered.values():
            for seat, amount in dispute.closed.refunds if dispute.closed else ():
                refunded[seat] += amount
        return {
            seat: Balance(name, to_amount(owed.get(seat, 0), ruling.scale), refunded[seat])
            for seat, name in enumerate(view.opening.players)
            if (seat in owed or seat in refunded) and (is_staff or seat == self._seat)
        }

    @property
    def scale(self) -> int:
        """The decimal places of the hand's money."""
        return self._current_ruling.scale

    def with_own_cards(self) -> View:
        """The view, with a player's hole cards filled in from their own export if it lacks them."""
        view, seat = self.view, self._seat
        if seat is None or not view.ended or _knows_cards(view, seat) or len(self.records) == 1:
            return view
        stored = view.as_seen_by(AUDITOR).facts
        (listing,) = self._history.catalogue.by_ids([view.id])
        pooled, _ = records.pooled_facts(self._history, listing, stored)
        return view.with_facts(
            [
                lent if isinstance(lent, HoleCards) and lent.seat == seat else own
                for own, lent in zip(stored, pooled, strict=True)
            ]
        )

    def own_record(self) -> View:
        """The record for a player's evidence: it has their cards, and if possible their dispute."""

        def preference(record: View) -> tuple[bool, bool]:
            seat = record.reader.seat_in(record.opening)
            is_claimant = any(each.opened for each in record.disputes().values())
            return seat is not None and _knows_cards(record, seat), is_claimant

        if self._seat is None or self.view.superseded_by:
            return self.view
        return max((each for each in self.records if not each.superseded_by), key=preference)

    @cached_property
    def _newest(self) -> Listing:
        catalogue = self._history.catalogue
        return catalogue.newest_reading(catalogue.by_ids([self.view.id])[0])

    @cached_property
    def _newest_view(self) -> View:
        if self._newest.id == self.view.id:
            return self.view.as_seen_by(AUDITOR)
        return records.view_of(self._history, self._newest.id)

    @cached_property
    def _current_ruling(self) -> Ruling:
        """The ruling on the newest reading, with the cards of every record that agrees with it."""
        newest = self._newest_view
        agreeing = records.agreeing_with(self._history, self._newest, newest.opening)
        return replay(records.pool_cards(agreeing)[1]) if agreeing else newest.ruling

    def _is_same_hand(self, other: Listing) -> bool:
        """Whether `other` is this hand, and not one that shares its number, such as a re-deal."""
        newest = self._history.catalogue.newest_reading(other)
        return newest.id == self._newest.id or not are_two_hands(
            self._newest_view.hand, records.view_of(self._history, newest.id).hand
        )

    def _view_of(self, record: str) -> View:
        """Another record of the hand. A player keeps their seat, whatever it calls them."""
        view = View(self._history.events_of(record), self.view.reader)
        if self._seat is None:
            return view
        seat = seat_map(self.view.opening, view.opening).get(self._seat)
        if seat is None:
            return view.as_seen_by(Reader(Role.ANALYST))
        return view.as_seen_by(replace(view.reader, seat=seat))


def _knows_cards(view: View, seat: Seat) -> bool:
    dealt = (fact for fact in view.facts if isinstance(fact, HoleCards) and fact.seat == seat)
    return not any(UNKNOWN in fact.cards for fact in dealt)


def _reseated(dispute: Dispute, seats: dict[Seat, Seat]) -> Dispute:
    opened, closed = dispute.opened, dispute.closed
    if opened and opened.seat is not None:
        opened = replace(opened, seat=seats.get(opened.seat))
    if closed:
        refunds = ((seats[seat], amount) for seat, amount in closed.refunds if seat in seats)
        closed = replace(closed, refunds=tuple(sorted(refunds)))
    return replace(dispute, opened=opened, closed=closed)
