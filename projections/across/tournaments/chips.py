"""`stack-continuity` and `chip-total`: chips come only with an entry or a purchase."""

from collections import Counter
from typing import Any

from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.tournament.facts import PurchaseMade
from cardspeak.projections.across.checks import SequenceGap
from cardspeak.projections.across.hand_pairs import BaseUnits, amount_of
from cardspeak.projections.across.stacks import STACK_CONTINUITY, is_raced_off
from cardspeak.projections.across.tournaments.course import Course, Link, Seating
from cardspeak.projections.across.tournaments.findings import (
    CHIP_TOTAL,
    DOUBTFUL_STACK,
    Findings,
    why,
)
from cardspeak.projections.across.tournaments.sales import CHIP

QUICK_MOVE = 180  # In seconds: too short for the owner to have played a hand that is missing.


class ChipCount:
    """Follows every stack, and accounts for each chip that came or went."""

    def __init__(self, course: Course, not_whole: Phrase | None, found: Findings) -> None:
        self._course, self._not_whole, self._found = course, not_whole, found
        self._terms, self._sales = course.record.terms, course.sales
        self._links = [link for link in course.links if link.is_next or not not_whole]
        self._bought: BaseUnits = 0
        self._explained: BaseUnits = 0  # What findings, and the rules, already account for.
        self.purchases: list[PurchaseMade] = []  # Those that the stacks show.
        self.counts = Counter[str]()  # Of the stacks that were `checked`, `bought` or `unknown`.

    def check(self) -> None:
        found, not_whole = self._found, self._not_whole
        stack = self._terms.stack if self._terms and not not_whole else None
        wrong_entries = self._first_stacks(stack * CHIP) if stack else []
        self._check_links()
        for entry, extra in wrong_entries:
            self._report_first_stack(entry, extra)
        if not self._sales.are_known:
            found.skip(STACK_CONTINUITY, "purchases", why("no-sales"))
        if not_whole:
            found.skip(STACK_CONTINUITY, "moves", not_whole)
            self._check_owners_moves()
        if any(link.starts_a_round for link in self._course.links):
            found.skip(STACK_CONTINUITY, "rounds", why("rounds"))
        if unknown := self.counts["unknown"]:
            found.skip(STACK_CONTINUITY, "stacks", why("unknown-stacks", count=unknown))
        if stack:
            self._check_total(stack * CHIP)
        else:
            found.skip(CHIP_TOTAL, "chip-total", not_whole or why("no-stack"))

    def _first_stacks(self, stack: BaseUnits) -> list[tuple[Seating, BaseUnits]]:
        """Counts what was bought with an entry, and returns the entries that are still off."""
        wrong = []
        for entry in self._course.entries:
            extra = 0 if entry.start is None else entry.start - stack
            if extra in self._sales.totals:
                self._buy(entry, extra)
            else:
                wrong.append((entry, extra))
        return wrong

    def _report_first_stack(self, entry: Seating, extra: BaseUnits) -> None:
        extra -= self._buy(entry, self._purchase_within(extra, is_broke=False))
        self._explained += extra
        began = entry.start or 0
        amounts = {"began": amount_of(began), "due": amount_of(began - extra)}
        hands = [entry.summary.ref]
        self._found.add(CHIP_TOTAL, "first-stack", hands, entry.player, amount_of(extra), **amounts)

    def _check_links(self) -> None:
        course, wrong = self._course, []
        losses = {(e.after.order, e.change): e for e in self._links if (e.change or 0) < 0}
        for link in self._links:
            self.counts["unknown" if link.change is None else "checked"] += 1
            if link.change is None or course.is_re_entry(link):
                continue
            # A wrong payout that was carried on is the earlier hand's own fault.
            self._explained += (link.after.start or 0) - (link.before.end or 0) - link.change
            if link.starts_a_round or _is_raced_off(link):
                self._explained += link.change
            elif link.is_next and (loser := losses.get((link.after.order, -link.change))):
                self._report(link, "moved", link.change, loser.after.player)
            elif course.is_unexplained(link):
                # Only terms or a summary can rule out a purchase, however odd its size.
                if link.is_next and link.change > 0 and not self._sales.are_known:
                    self._add_lead(link, "odd-gain")
                else:
                    wrong.append(link)
            elif link.change:
                self.counts["bought"] += 1
                self._buy(link.after, link.change)
        # These come last, when it is known which purchases the stacks have not yet shown.
        for link in sorted(wrong, key=lambda link: -(link.change or 0)):
            change = link.change or 0
            bought = self._purchase_within(change, is_broke=link.before.end == 0)
            change -= self._buy(link.after, bought)
            kind = "vanished" if change < 0 else "appeared"
            where = "" if link.is_next else "-moving" if link.is_move else "-away"
            self._report(link, f"{kind}-buying" if bought else kind + where, change)
        if self.counts["checked"]:
            self._found.checked.add(STACK_CONTINUITY.id)

    def _purchase_within(self, gain: BaseUnits, *, is_broke: bool) -> BaseUnits:
        """The purchase that a wrong gain includes, if the player must have made one."""
        on_sale = self._on_sale()
        unseen = 0 if on_sale is None or self._not_whole else on_sale - self._bought
        fitting = [total for total in self._sales.totals if total and (is_broke or total <= unseen)]
        return min(fitting, key=lambda total: abs(gain - total)) if fitting and gain > 0 else 0

    def _on_sale(self) -> BaseUnits | None:
        """All the chips that the terms say were bought."""
        sales = self._terms.sales if self._terms else []
        if any(sale.count is None for sale in sales):
            return None
        return sum(sale.chips * (sale.count or 0) for sale in sales) * CHIP

    def _buy(self, seating: Seating, chips: BaseUnits) -> BaseUnits:
        self._bought += chips
        player, where = seating.player, (seating.summary.ref.number, seating.hand.notes.at)
        if (sold := self._sales.totals.get(chips)) is None:
            self.purchases.append(PurchaseMade(player, chips // CHIP, None, False, *where))
        for sale in sold or ():
            price, is_add_on = sale.prize + sale.fee, sale is self._sales.add_on
            self.purchases.append(PurchaseMade(player, sale.chips, price, is_add_on, *where))
        return chips

    def _report(self, link: Link, kind: str, change: BaseUnits, other: str = "") -> None:
        self._explained += change
        player, amount = link.after.player, amount_of(change)
        values = _stacks_of(link)
        self._found.add(STACK_CONTINUITY, kind, link.hands, player, amount, other=other, **values)

    def _add_lead(self, link: Link, kind: str) -> None:
        player, amount = link.after.player, amount_of(link.change or 0)
        self._found.add(DOUBTFUL_STACK, kind, link.hands, player, amount, **_stacks_of(link))

    def _check_total(self, stack: BaseUnits) -> None:
        course, on_sale = self._course, self._on_sale()
        left = [seating.end for seating in course.exits]
        if None in left or (on_sale is None and self.counts["unknown"]):
            count = self.counts["unknown"] + left.count(None)
            self._found.skip(CHIP_TOTAL, "chip-total", why("unknown-stacks", count=count))
            return
        self._found.checked.add(CHIP_TOTAL.id)
        if on_sale is None:
            self._found.skip(CHIP_TOTAL, "purchase-count", why("no-count"))
        entries = course.record.final_entries or len(course.entries)
        due = entries * stack + (self._bought if on_sale is None else on_sale)
        in_play = sum(chips or 0 for chips in left)
        # What a pot lost, to a rake for instance, is that hand's own fault.
        lost_in_hands = sum(
            sum(
                (start or 0) - (end or 0) for start, end in zip(hand.starts, hand.ends, strict=True)
            )
            for hand in (each.summary for each in course.hands)
            if None not in hand.starts + hand.ends
        )
        if in_play != due and (rest := in_play - due - self._explained + lost_in_hands):
            totals = {"total": amount_of(in_play), "due": amount_of(due)}
            last = [course.hands[-1].summary.ref]
            self._found.add(CHIP_TOTAL, "in-play", last, None, amount_of(rest), **totals)

    def _check_owners_moves(self) -> None:
        """One player's export has each of their hands, so their stack can be followed further."""
        owners = _owners(self._course)
        for link in self._course.links:
            is_own_move = link.is_move and link.after.player in owners
            if not is_own_move or not self._course.is_unaccounted(link) or _is_raced_off(link):
                continue
            if link.seconds is not None and 0 <= link.seconds <= QUICK_MOVE:
                self._add_lead(link, "lead")
            else:
                later, earlier = link.hands
                says = say("finding.gap.move", player=link.after.player, **_stacks_of(link))
                self._found.gaps.append(SequenceGap(says, earlier, later))


def _stacks_of(link: Link) -> dict[str, Any]:
    """The values that a message about a changed stack has."""
    (later, earlier), began = link.hands, link.after.start or 0
    stacks = {"ended": amount_of(began - (link.change or 0)), "began": amount_of(began)}
    return {"earlier": earlier.number, "later": later.number, **stacks}


def _owners(course: Course) -> set[str]:
    """The players whose exports the hands come from."""
    owned = Counter(hand.notes.owner for hand in course.hands)
    if set(owned) <= {""}:  # No cards tell, but an export's owner is in every one of its hands.
        always = [name for name, own in course.seatings.items() if len(own) == len(course.hands)]
        return set(always) if len(always) == 1 else set()
    return {name for name, own in course.seatings.items() if 2 * owned[name] > len(own)}


def _is_raced_off(link: Link) -> bool:
    return is_raced_off(link.before.summary, link.after.summary, link.change or 0)
