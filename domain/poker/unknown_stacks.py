"""A fault that an all-in from an unknown stack would explain is kept as a `parts.Doubt`.

A doubt is reported as a note, and becomes the fault once the players prove to have had chips.
"""

from collections.abc import Sequence

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Finding, Gap
from cardspeak.domain.poker.chips import NOT_ACTED
from cardspeak.domain.poker.facts import AllIn, Bet, BringIn, Call, Forced, Post
from cardspeak.domain.poker.parts import Doubt
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.poker.variants import PREFLOP, Limit


def fault_or_doubt(
    hand: PokerState,
    fault: Finding,
    all_in: Sequence[set[Seat]],
    callers: set[Seat] | None = None,
    *,
    hides_amounts: bool = False,
) -> bool:
    """Add the fault, or a doubt if some all-in would explain it. True for a doubt."""
    if not all_in and not callers:
        hand.add(fault)
        return False
    if hides_amounts and any(
        each.hides_amounts and each.all_in == all_in for each in hand.unknown.doubts
    ):
        return True  # An open doubt already presumes this all-in, so it needs no second note.
    note = hand.add(UNDETERMINED.found(fault.event, fault.seat, Gap.MAYBE_ALL_IN, fault=fault.says))
    hand.unknown.doubts.append(
        Doubt(fault, note, list(all_in), callers or set(), hand.betting.street, hides_amounts)
    )
    return True


def may_be_short(hand: PokerState) -> list[Seat]:
    """Players whose last call has no amount in the record, so it may have been for less."""
    stakes = (fact for fact in hand.facts if isinstance(fact, Post | BringIn | Call | Bet | AllIn))
    last = {fact.seat: fact for fact in stakes}
    seats = [seat for seat in hand.seats.live if seat in hand.unknown.maybe_all_in]
    return [seat for seat in seats if getattr(last.get(seat), "implied", False)]


def all_ins_that_resize(hand: PokerState) -> list[set[Seat]]:
    """The sets of players who, if they were all-in, would change the legal size of a raise."""
    if not hand.unknown.maybe_all_in:
        return []
    street = hand.betting.street
    straddles = [
        seat for seat, kind in hand.blinds.posts if kind is Forced.STRADDLE and street == PREFLOP
    ]
    # A straddle may have been a short all-in, not a full raise, until its player acts.
    sets = [{seat} for seat in straddles if hand.betting.faced[seat] == NOT_ACTED]
    # In fixed limit, sizes and the cap depend on whether a doubted bet on this street was all-in.
    if hand.limit is Limit.FIXED_LIMIT:
        sets += [
            seats for each in hand.unknown.doubts if each.street == street for seats in each.all_in
        ]
    return [seats for seats in sets if seats <= hand.unknown.maybe_all_in]


def mark_maybe_all_in(hand: PokerState, seat: Seat) -> None:
    """Note that the chips just put in from an unknown stack may have been its last."""
    hand.unknown.maybe_all_in.add(seat)


def acted(hand: PokerState, seat: Seat, *, raised: bool) -> None:
    """Rule out that this player was all-in. A doubt with no explanation left becomes its fault."""
    hand.unknown.maybe_all_in.discard(seat)
    for open_doubt in list(hand.unknown.doubts):
        open_doubt.all_in = [seats for seats in open_doubt.all_in if seat not in seats]
        if seat in open_doubt.callers and (raised or hand.betting.street > open_doubt.street):
            open_doubt.callers = set()
        if not open_doubt.all_in and not open_doubt.callers:
            hand.unknown.doubts.remove(open_doubt)
            hand.withdraw(open_doubt.note)
            hand.add(open_doubt.fault)
