"""A tournament's hands in order, and each player's way through them from entry to exit."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from cardspeak.domain.facts import Seat
from cardspeak.domain.tournament.facts import PlaceTaken
from cardspeak.projections.across.checks import HandRef
from cardspeak.projections.across.hand_pairs import BaseUnits, HandSummary, seconds_between
from cardspeak.projections.across.numbering import orders_of, serial_of
from cardspeak.projections.across.sequence import TableSession
from cardspeak.projections.across.tournaments.record import TournamentHand, TournamentRecord
from cardspeak.projections.across.tournaments.sales import Sales

LONGEST_BREAK = 2 * 3600  # In seconds. A longer pause is taken to end a day's play.
MUCH_LONGER = 300  # Players who go out within this of each other may be placed either way.


class Seating(NamedTuple):
    """One player in one hand."""

    hand: TournamentHand
    seat: Seat
    order: int  # The hand's place among all the tournament's.

    @property
    def summary(self) -> HandSummary:
        return self.hand.summary

    @property
    def player(self) -> str:
        return self.summary.names[self.seat]

    @property
    def start(self) -> BaseUnits | None:
        return self.summary.starts[self.seat] if self.summary.starts else None

    @property
    def end(self) -> BaseUnits | None:
        return self.summary.ends[self.seat] if self.summary.ends else None


class Link(NamedTuple):
    """A player's hand, and the next that they are seen in."""

    before: Seating
    after: Seating
    change: BaseUnits | None  # What became of their stack in between.
    is_next: bool  # They kept their seat, and the second hand is known to be the table's next.

    @property
    def hands(self) -> tuple[HandRef, HandRef]:
        return self.after.summary.ref, self.before.summary.ref

    @property
    def is_move(self) -> bool:
        return self.before.summary.details.table != self.after.summary.details.table

    @property
    def seconds(self) -> int | None:
        return seconds_between(self.before.summary, self.after.summary)

    @property
    def starts_a_round(self) -> bool:
        """Whether play starts afresh: on another day, or in a shootout's next round."""
        earlier, later = self.before.summary, self.after.summary
        won_the_table = earlier.ends.count(0) == len(earlier.ends) - 1
        is_reset = bool(self.change) and won_the_table and len(set(later.starts)) == 1
        return not self.is_next and (is_reset or (self.seconds or 0) > LONGEST_BREAK)


class Finish(NamedTuple):
    fact: PlaceTaken
    hand: HandRef | None  # The hand that states it. None if the platform did.
    order: int | None  # That hand's place, or else that of the player's last hand.
    last: Seating | None

    def ties_with(self, other: "Finish") -> bool:
        """Whether both went out at about one time with equal stacks, as far as hands tell."""
        if self.last is None or other.last is None or (self.last.end and other.last.end):
            return True  # Players who still have chips share a place, as in a satellite.
        seconds = seconds_between(self.last.summary, other.last.summary) or 0
        stacks = {self.last.start, other.last.start} - {None}
        return len(stacks) < 2 and abs(seconds) < MUCH_LONGER


class Course:
    def __init__(self, record: TournamentRecord, sessions: Iterable[TableSession]) -> None:
        self.record = record
        by_id = {hand.summary.ref.id: hand for hand in record.hands}
        # Where the numbers and the clock disagree on the order, the stacks decide.
        orders = orders_of(hand.summary for hand in record.hands)
        self.hands = [by_id[each.ref.id] for each in max(reversed(orders), key=_stacks_carried)]
        self.order = {hand.summary.ref.id: order for order, hand in enumerate(self.hands)}
        self.seatings: defaultdict[str, list[Seating]] = defaultdict(list)
        for order, hand in enumerate(self.hands):
            for seat, name in enumerate(hand.summary.names):
                if name in hand.notes.stacks:
                    self.seatings[name].append(Seating(hand, seat, order))
        self.pairs = [
            pair
            for session in sessions
            for pair in ([] if session.resets else session.pairs)
            # The `redeal` check reports whatever differs in a re-deal.
            if not pair.is_redeal and {pair.earlier.ref.id, pair.later.ref.id} <= self.order.keys()
        ]
        self.sales = Sales(record, self.pairs)
        self.has_every_number = _has_every_number(self.hands)
        self.links = self._links()
        if not self.has_every_number and (doubtful := self._pairs_that_hide_a_hand()):
            self.pairs = [pair for pair in self.pairs if pair.later.ref.id not in doubtful]
            self.links = self._links()
        self.finishes = self._finishes()
        self._out_at: defaultdict[str, list[int]] = defaultdict(list)
        for finish in self.finishes:
            if finish.hand and finish.order is not None:
                self._out_at[finish.fact.player].append(finish.order)
        self._allows_re_entry = self._has_room_for_re_entries()
        re_entries = [link for link in self.links if self.is_re_entry(link)]
        firsts = [own[0] for own in self.seatings.values()]
        again = [link.after for link in re_entries]
        self.entries = sorted([*firsts, *again], key=lambda seating: seating.order)
        self.exits = [own[-1] for own in self.seatings.values()] + [e.before for e in re_entries]

    def _links(self) -> list[Link]:
        links: dict[tuple[int, Seat], Link] = {}
        for pair in self.pairs:
            first, second = self.order[pair.earlier.ref.id], self.order[pair.later.ref.id]
            for was, now in pair.stayers.items():
                before = Seating(self.hands[first], was, first)
                after = Seating(self.hands[second], now, second)
                links[first, was] = Link(before, after, pair.changes.get(was), is_next=True)
        arrived = {(link.after.order, link.after.seat) for link in links.values()}
        for own in self.seatings.values():
            for before, after in pairwise(own):
                left = before.order, before.seat
                if left not in links and (after.order, after.seat) not in arrived:
                    links[left] = Link(before, after, _change(before, after), is_next=False)
        return sorted(links.values(), key=lambda link: link.after.order)

    def _pairs_that_hide_a_hand(self) -> set[str]:
        """The later hands of pairs where those who came or went have just what the others lack."""
        changes: defaultdict[str, list[Link]] = defaultdict(list)
        following = {pair.earlier.ref.id: pair.later.ref.id for pair in self.pairs}
        for link in self.links:
            later, earlier = link.hands
            for hand_id in {later.id, following.get(earlier.id, later.id)} if link.change else ():
                changes[hand_id].append(link)
        return {
            hand_id
            for hand_id, links in changes.items()
            if len({link.is_next for link in links}) > 1
            and not sum(link.change or 0 for link in links)
        }

    def _finishes(self) -> list[Finish]:
        finishes = []
        for order, hand in enumerate(self.hands):
            for fact in hand.notes.places:
                played = [s for s in self.seatings.get(fact.player, ()) if s.order <= order]
                finishes.append(
                    Finish(fact, hand.summary.ref, order, played[-1] if played else None)
                )
        in_hands = {(each.fact.player, each.fact.place, each.fact.prize) for each in finishes}
        stated = [fact for fact in self.record.stated if isinstance(fact, PlaceTaken)]
        final = {fact.player: fact for fact in stated}
        for fact in dict.fromkeys(stated):
            if (fact.player, fact.place, fact.prize) not in in_hands:
                own = self.seatings.get(fact.player) if final[fact.player] == fact else None
                last = own[-1] if own else None
                finishes.append(Finish(fact, None, last.order if last else None, last))
        return finishes

    def _has_room_for_re_entries(self) -> bool:
        record = self.record
        if record.terms is None or record.terms.entries is None:
            people = [{each.player for each in summary.places} for summary in record.finished]
            return not people or len(people[0]) < len(record.finished[0].places)
        return len(self.seatings) < record.terms.entries

    def is_out(self, seating: Seating, before: int | None = None) -> bool:
        """Whether a hand says that the player is out: this one, or a later one up to `before`."""
        said = self._out_at.get(seating.player, ())
        return any(seating.order <= at and (before is None or at < before) for at in said)

    def is_re_entry(self, link: Link) -> bool:
        if self.is_out(link.before, link.after.order):
            return True
        if link.before.end != 0 or not self._allows_re_entry:
            return False
        if self.sales.are_known:
            return self.sales.rebuy is None or (not self._out_at and link.is_move)
        return not (link.is_next or self._out_at)

    def is_unaccounted(self, link: Link) -> bool:
        """Whether the stack changed, and not by a known purchase, a new entry or a new round."""
        if not link.change or self.is_re_entry(link) or link.starts_a_round:
            return False
        is_broke = link.before.end == 0
        return not self.sales.are_shown(link.after.player, link.change, is_broke=is_broke)

    def is_unexplained(self, link: Link) -> bool:
        """Whether the change is not even one that could have been a purchase."""
        return self.is_unaccounted(link) and not self.sales.could_explain(link.change or 0)

    def tables(self) -> Iterable[list[TournamentHand]]:
        tables: defaultdict[str, list[TournamentHand]] = defaultdict(list)
        for hand in self.hands:
            tables[hand.summary.details.table].append(hand)
        return tables.values()


def _has_every_number(hands: Sequence[TournamentHand]) -> bool:
    """Whether the hands' numbers run on without a break, over all the tables."""
    serials = [serial_of(hand.summary) for hand in hands]
    numbers = {serial.number for serial in serials if serial and not serial.of_table}
    return len(numbers) == len(serials) == max(numbers, default=0) - min(numbers, default=0) + 1


def _change(before: Seating, after: Seating) -> BaseUnits | None:
    if before.end is None or after.start is None:
        return None
    # A wrong payout is the earlier hand's fault, so accept the stack as due or as paid.
    paid = before.summary.paid
    return 0 if paid and paid[before.seat] == after.start else after.start - before.end


def _stacks_carried(hands: Sequence[HandSummary]) -> int:
    left: dict[str, BaseUnits | None] = {}
    carried = 0
    for hand in hands:
        for name, start, end in zip(hand.names, hand.starts, hand.ends, strict=False):
            carried += start is not None and left.get(name) == start
            left[name] = end
    return carried
