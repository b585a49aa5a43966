"""How much a player may bet or raise."""

from typing import Final, NamedTuple

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule, Severity, Topic
from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.domain.poker.chips import BOTTOMLESS, NOT_ACTED
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.poker.unknown_stacks import all_ins_that_resize, fault_or_doubt
from cardspeak.domain.poker.variants import PREFLOP, Limit

MIN_BET = Rule("min-bet", Severity.VIOLATION, cites="TDA 54")
MIN_RAISE = Rule("min-raise", Severity.VIOLATION, cites="TDA 45")
NOT_REOPENED = Rule("not-reopened", Severity.VIOLATION, cites="TDA 49")
POT_LIMIT = Rule("pot-limit", Severity.VIOLATION, cites="TDA 56", topic=Topic.PRICE)
FIXED_LIMIT = Rule("fixed-limit", Severity.VIOLATION, cites="manual: betting", topic=Topic.PRICE)
RAISE_CAP = Rule("raise-cap", Severity.VIOLATION, cites="TDA 50")

FIXED: Final = Limit.FIXED_LIMIT
POT: Final = Limit.POT_LIMIT


class Options(NamedTuple):
    """What a player may do besides fold, as totals for the street."""

    call: Chips  # Or the bring-in, while that is due.
    least: Chips | None  # None where the player may not raise.
    most: Chips | None  # None as well where there is no limit and the stack is unknown.


def options(hand: PokerState, seat: Seat) -> Options:
    price = hand.stakes.bring_in if hand.bring_in.is_due else hand.betting.price
    all_in = hand.all_in_total(seat)
    most_called = reach(hand, seat)
    if min(all_in, most_called) <= price or not _is_open(hand, seat) or _is_capped(hand):
        return Options(min(price, all_in), None, None)
    most = min(most_to(hand, seat), all_in)
    least = min(least_to(hand), all_in, most_called)
    return Options(price, least, most if most < BOTTOMLESS // 2 else None)


def legal_actions(hand: PokerState, seat: Seat) -> list[Phrase]:
    may, betting = options(hand, seat), hand.betting
    due = may.call - betting.bets[seat]
    if hand.bring_in.is_due:
        actions = [] if seat in hand.bring_in.owed_by else [say("may.fold")]
        actions.append(say("may.bring-in", amount=hand.money(due)))
    else:
        call = say("may.call", amount=hand.money(due)) if due else say("may.check")
        actions = [say("may.fold"), call]
    if may.least is None:
        return actions
    verb = "may.complete" if is_completion(hand) else "may.raise" if betting.price else "may.bet"
    least = hand.money(may.least)
    if sizes := fixed_sizes(hand, may):
        return actions + [say(verb, to=hand.money(to)) for to in sizes]
    if may.most is None:
        return [*actions, say(f"{verb}-from", least=least)]
    if may.most == may.least:
        return [*actions, say(verb, to=least)]
    return [*actions, say(f"{verb}-between", least=least, most=hand.money(may.most))]


def is_completion(hand: PokerState) -> bool:
    """Whether a raise now would complete a bring-in to the small bet."""
    betting = hand.betting
    return hand.variant.is_stud and not (betting.street or betting.full_bets) and betting.price > 0


def bet_size(hand: PokerState, street: int) -> Chips:
    """The smallest opening bet on a street."""
    is_big = hand.variant.streets[street].big_bet and hand.limit is FIXED
    return hand.stakes.big_bet if is_big else hand.stakes.min_bet


def least_to(hand: PokerState) -> Chips:
    betting = hand.betting
    if hand.limit is FIXED:
        return min(_fixed_totals(hand))
    if hand.rules.min_raise_from == "last-full-bet":
        return betting.full_bet + betting.full_raise
    return betting.price + betting.full_raise


def most_to(hand: PokerState, seat: Seat) -> Chips:
    betting, limit = hand.betting, hand.limit
    if limit is POT or (hand.stakes.pot_limit_preflop and betting.street == PREFLOP):
        pot = hand.ledger.total + (hand.blinds.short if betting.street == PREFLOP else 0)
        call = betting.price - betting.bets[seat]
        return betting.price + max(pot + call, betting.full_raise)
    return max(_fixed_totals(hand)) if limit is FIXED else BOTTOMLESS


def fixed_sizes(hand: PokerState, may: Options) -> list[Chips]:
    """The only totals that a fixed-limit bet or raise may have. Empty under other limits."""
    least, most = may.least, may.most
    if hand.limit is not FIXED or least is None or most is None:
        return []
    return sorted({least, most, *[to for to in _fixed_totals(hand) if least < to < most]})


def is_unanswerable(hand: PokerState, seat: Seat) -> bool:
    """Whether no opponent can call more than the price, so that any raise would be returned."""
    return reach(hand, seat) <= hand.betting.price


def nearest_size(hand: PokerState, seat: Seat, to: Chips) -> Chips:
    """In fixed limit, the largest allowed size that is no more than `to`."""
    if hand.limit is not FIXED or to == hand.all_in_total(seat):
        return to
    return max((size for size in _fixed_totals(hand) if size <= to), default=to)


def check_raise(hand: PokerState, seat: Seat, to: Chips) -> None:
    if not _is_open(hand, seat):
        _breach(hand, NOT_REOPENED, seat, to)
    if hand.limit is FIXED:
        _check_fixed(hand, seat, to)
    elif to < least_to(hand):
        _check_short(hand, MIN_RAISE if hand.betting.price else MIN_BET, seat, to)
    elif to > most_to(hand, seat):
        _breach(hand, POT_LIMIT, seat, to, most=hand.money(most_to(hand, seat)))


def count_raise(hand: PokerState, seat: Seat, to: Chips, *, all_in: bool) -> None:
    """Apply a raise, legal or not. A short all-in usually does not reopen the betting."""
    betting, fixed = hand.betting, hand.limit is FIXED
    # In fixed limit, an all-in of half a bet counts as a full one.
    full = not all_in or (to - betting.full_bet) * (2 if fixed else 1) >= betting.full_raise
    reopens = not all_in or hand.rules.short_all_in_reopens or (full and is_completion(hand))
    completes = fixed and to == _all_in_completed(hand) and betting.full_bet == betting.price
    betting.raise_to(seat, to, full=full, reopens=reopens, fixed=fixed)
    if completes and full:
        betting.count_as_one_bet()


def fault(hand: PokerState, rule: Rule, seat: Seat, to: Chips, **values: Value) -> Finding:
    """A finding about an amount, which says what was legal instead."""
    legal: list[Value] = [*legal_actions(hand, seat)]
    return rule.found(
        hand.event, seat, player=hand.name(seat), to=hand.money(to), legal=legal, **values
    )


def _is_open(hand: PokerState, seat: Seat) -> bool:
    """Whether the betting is open to a raise by this player. Several short all-ins add up."""
    betting = hand.betting
    faced = betting.faced[seat]
    if faced == NOT_ACTED or faced < betting.reopened_at:
        return True
    if hand.turns.current is None or faced >= betting.price:
        return True  # The action is out of turn, which is reported instead.
    moved = betting.price - faced
    return (2 * moved if hand.limit is FIXED else moved) >= betting.full_raise


def _is_capped(hand: PokerState) -> bool:
    cap = hand.rules.bets_a_street(hand.size)
    return hand.limit is FIXED and 0 < cap <= hand.betting.full_bets


def _fixed_totals(hand: PokerState) -> list[Chips]:
    """The totals allowed: a full bet more, or the completion of a short all-in or blind."""
    betting, rules = hand.betting, hand.rules
    small, price = betting.full_raise, betting.price
    if is_completion(hand) and not betting.raises:
        return [small]
    totals = [_all_in_completed(hand)]
    if betting.street == PREFLOP and not hand.variant.is_stud:
        totals.append(small)
    for size in (small, betting.open_pair_bet or small):
        totals.append(betting.full_bet + size)
        if rules.fixed_raise_adds:
            totals.append(price + size)
        if rules.fixed_raise_rounds_up:  # As if the short all-in had been a full bet.
            totals.append(_rounded_up(price, small) + size)
    return [to for to in totals if to > price]


def _all_in_completed(hand: PokerState) -> Chips:
    """The fixed size that the house lets any short all-in be completed to, or 0."""
    betting = hand.betting
    if not hand.rules.fixed_raise_completes:
        return 0
    return _rounded_up(betting.price, bet_size(hand, betting.street))


def _rounded_up(chips: Chips, size: Chips) -> Chips:
    return -(chips // -size) * size


def _check_fixed(hand: PokerState, seat: Seat, to: Chips) -> None:
    if _is_capped(hand):
        _breach(hand, RAISE_CAP, seat, to, cap=hand.rules.bets_a_street(hand.size))
    totals = _fixed_totals(hand)
    if to > max(totals):
        _breach(hand, FIXED_LIMIT, seat, to, least=hand.money(min(totals)))
    elif to not in totals:
        _check_short(hand, FIXED_LIMIT, seat, to)


def _check_short(hand: PokerState, rule: Rule, seat: Seat, to: Chips) -> None:
    """Report a bet that is too small, unless it is all-in or puts every opponent all-in."""
    if to == hand.all_in_total(seat) or to >= reach(hand, seat):
        return
    stacks = hand.stacks
    deeper = {s for s in hand.seats.acting if s != seat and hand.all_in_total(s) > to}
    fault_or_doubt(
        hand,
        fault(hand, rule, seat, to, least=hand.money(least_to(hand))),
        all_in=all_ins_that_resize(hand) + [{seat}] * (stacks[seat] is None),
        callers=deeper if all(stacks[other] is None for other in deeper) else None,
    )


def _breach(hand: PokerState, rule: Rule, seat: Seat, to: Chips, **values: Value) -> None:
    """Report an illegal raise, unless nobody can call it."""
    if not is_unanswerable(hand, seat):
        fault_or_doubt(hand, fault(hand, rule, seat, to, **values), all_ins_that_resize(hand))


def reach(hand: PokerState, seat: Seat) -> Chips:
    """The most that any opponent could still bring their bet to."""
    return max(
        (hand.all_in_total(other) for other in hand.seats.acting if other != seat), default=0
    )
