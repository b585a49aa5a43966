"""Antes, blinds and straddles."""

from typing import Final

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule, Severity, Topic
from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import Value, say
from cardspeak.domain.poker import turns
from cardspeak.domain.poker.chips import BOTTOMLESS
from cardspeak.domain.poker.facts import Antes, Forced, Post
from cardspeak.domain.poker.limits import FIXED
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.poker.unknown_stacks import fault_or_doubt, mark_maybe_all_in

FORCED_BET = Rule("forced-bet", Severity.VIOLATION, cites="manual: forced bets", topic=Topic.PRICE)

ANTE: Final = Forced.ANTE
SMALL_BLIND: Final = Forced.SMALL_BLIND
BIG_BLIND: Final = Forced.BIG_BLIND
BUTTON_BLIND: Final = Forced.BUTTON_BLIND
STRADDLE: Final = Forced.STRADDLE
NEW_PLAYER: Final = Forced.NEW_PLAYER
DEAD_BLIND: Final = Forced.DEAD_BLIND


def post(hand: PokerState, fact: Post) -> None:
    seat, kind, ledger = fact.seat, fact.kind, hand.ledger
    if fact.all_in and not fact.implied and hand.stacks[seat] is None:
        ledger.reveal_stack(seat, fact.amount)
    due = size_of(hand, kind)
    payable = _payable(hand, seat, kind, due or fact.amount)
    amount = payable if fact.implied else fact.amount

    if hand.cards.complete:
        _fault(hand, seat, kind, "late")
    elif not _is_right_seat(hand, seat, kind):
        _fault(hand, seat, kind, "seat")
    elif amount != payable:
        _fault(hand, seat, kind, "size", amount=hand.money(amount), due=hand.money(payable))
    elif fact.all_in and not fact.implied and amount < ledger.behind[seat]:
        left = hand.money(ledger.behind[seat] - amount)
        _fault(hand, seat, kind, "not-all-in", amount=hand.money(amount), left=left)
    elif not due:
        _check_open_size(hand, seat, kind, amount)

    amount = min(amount, ledger.behind[seat])
    hand.blinds.posts.append((seat, kind))
    if kind is ANTE:
        stake(hand, seat, amount, ledger.antes)
    elif kind is DEAD_BLIND or hand.cards.complete:
        stake(hand, seat, amount, ledger.dead)
    else:
        stake(hand, seat, amount, ledger.live)
        _set_price(hand, seat, kind, due - amount if due and amount == payable else 0)
    hand.add_move(seat, str(kind), amount)
    if hand.cards.complete:
        turns.drop_out(hand, seat)
    elif hand.blinds.complete:
        _open_betting(hand)


def stake(hand: PokerState, seat: Seat, chips: Chips, account: list[Chips]) -> None:
    """Move chips from a stack into one of the ledger's accounts."""
    ledger = hand.ledger
    ledger.put(account, seat, chips)
    if account is ledger.live:
        hand.betting.add(seat, chips)
    if not ledger.behind[seat]:
        hand.seats.stop_acting(seat)
    elif chips and hand.stacks[seat] is None:
        mark_maybe_all_in(hand, seat)


def as_posted(hand: PokerState, fact: Post) -> Post:
    """An implied post with the amount that the player's stack allows."""
    amount = _payable(hand, fact.seat, fact.kind, size_of(hand, fact.kind) or fact.amount)
    all_in = amount == hand.ledger.behind[fact.seat]
    return Post(fact.seat, fact.kind, amount, all_in, implied=True)


def end_posting(hand: PokerState) -> None:
    """Report each forced bet that is still missing as the deal begins, and open the betting."""
    hand.blinds.complete = True
    stakes, posts = hand.stakes, hand.blinds.posts
    kinds = [kind for _, kind in posts]
    small, big, button = _small_blind_seat(hand), _big_blind_seat(hand), hand.size - 1
    owed: list[tuple[Seat, Forced]] = []
    if stakes.ante and stakes.antes is Antes.EVERYONE:
        owed += [(seat, ANTE) for seat in range(hand.size) if (seat, ANTE) not in posts]
    elif stakes.ante and stakes.antes is not Antes.AS_POSTED and ANTE not in kinds:
        owed.append((big if stakes.antes is Antes.BIG_BLIND else button, ANTE))
    # A big blind next to the button means that the small blind is dead.
    if stakes.small_blind and SMALL_BLIND not in kinds and (small, BIG_BLIND) not in posts:
        owed.append((small, SMALL_BLIND))
    if stakes.big_blind and BIG_BLIND not in kinds:
        owed.append((big, BIG_BLIND))
    if stakes.button_blind and BUTTON_BLIND not in kinds:
        owed.append((button, BUTTON_BLIND))
    for seat, kind in owed:
        if hand.ledger.behind[seat]:
            _fault(hand, seat, kind, "missing", due=hand.money(size_of(hand, kind)))
        elif kind is not ANTE:
            last = hand.blinds.last
            _set_price(hand, seat, kind, size_of(hand, kind))
            if STRADDLE in kinds or (kind is SMALL_BLIND and BIG_BLIND in kinds):
                hand.blinds.last = last
    _open_betting(hand)


def _open_betting(hand: PokerState) -> None:
    hand.betting.count_blinds()
    turns.open_round(hand)


def _set_price(hand: PokerState, seat: Seat, kind: Forced, short: Chips) -> None:
    """Set the price from a blind. A short all-in blind counts in full, also toward a pot limit."""
    hand.blinds.short += short
    if kind is not NEW_PLAYER:
        hand.blinds.last = seat
    is_big = kind is BIG_BLIND or kind is BUTTON_BLIND
    counts_as_big = is_big or (kind is STRADDLE and hand.rules.straddle_min_raise == "straddle")
    sets_min_raise = counts_as_big and hand.limit is not FIXED
    hand.betting.set_blind(hand.betting.bets[seat] + short, sets_min_raise=sets_min_raise)


def size_of(hand: PokerState, kind: Forced) -> Chips:
    """What the table's stakes ask for, or 0 where they leave it open."""
    stakes = hand.stakes
    if kind is SMALL_BLIND:
        return stakes.small_blind
    if kind is BIG_BLIND:
        return stakes.big_blind
    if kind is BUTTON_BLIND:
        return stakes.button_blind
    return stakes.ante if kind is ANTE and stakes.antes is not Antes.AS_POSTED else 0


def _check_open_size(hand: PokerState, seat: Seat, kind: Forced, amount: Chips) -> None:
    """Check that a post with no fixed size, such as a straddle, is within the game's bounds."""
    stakes, bet = hand.stakes, hand.betting.bets[seat]
    big = max(stakes.big_blind, stakes.button_blind)
    least, most = 0, BOTTOMLESS
    if kind is STRADDLE:
        least = big - bet
    elif kind is NEW_PLAYER:  # Either blind, or a straddle that everyone must match.
        least = stakes.small_blind - bet if amount else 0
        most = max(big, stakes.min_bet, hand.betting.price)
        if hand.rules.blind_seats == "as-posted":  # The straddle may be recorded after it.
            most = max(most, 2 * big)
    elif kind is DEAD_BLIND:
        most = stakes.small_blind + max(big, stakes.min_bet)
    elif kind is not ANTE or stakes.antes is not Antes.AS_POSTED:
        most = 0
    posted = hand.money(amount)
    if amount > most:
        _fault(hand, seat, kind, "over" if most else "none", amount=posted, most=hand.money(most))
    elif amount < min(least, hand.ledger.behind[seat]):
        fault = _breach(hand, seat, kind, "under", amount=posted, least=hand.money(least))
        fault_or_doubt(hand, fault, [{seat}] if hand.stacks[seat] is None else [])


def _payable(hand: PokerState, seat: Seat, kind: Forced, due: Chips) -> Chips:
    behind = hand.ledger.behind[seat]
    if (
        kind is ANTE
        and hand.stakes.antes is Antes.BIG_BLIND
        and hand.rules.short_big_blind == "blind-first"
        and not _has_posted(hand, seat, BIG_BLIND)
    ):
        behind = max(0, behind - hand.stakes.big_blind)
    return min(due, behind)


def _is_right_seat(hand: PokerState, seat: Seat, kind: Forced) -> bool:
    if kind is not STRADDLE and _has_posted(hand, seat, kind):
        return False
    if kind is SMALL_BLIND:
        return seat == _small_blind_seat(hand) or _may_open_blinds(hand)
    antes = hand.stakes.antes if kind is ANTE else None
    if kind is BIG_BLIND and _may_open_blinds(hand):
        return True
    if kind is BIG_BLIND or antes is Antes.BIG_BLIND:
        others = [other for other, posted in hand.blinds.posts if posted is kind]
        dead_small_blind = seat == 0 and not _has_posted(hand, 0, SMALL_BLIND)
        return not others and (seat == _big_blind_seat(hand) or dead_small_blind)
    if kind is BUTTON_BLIND or antes is Antes.BUTTON:
        return seat == hand.size - 1
    return True


def _has_posted(hand: PokerState, seat: Seat, kind: Forced) -> bool:
    return any(other == seat and posted is kind for other, posted in hand.blinds.posts)


def _small_blind_seat(hand: PokerState) -> Seat:
    if hand.rules.blind_seats == "as-posted":
        for seat, kind in hand.blinds.posts:
            if kind is SMALL_BLIND:
                return seat
    return 1 if hand.size == 2 else 0


def _big_blind_seat(hand: PokerState) -> Seat:
    return (_small_blind_seat(hand) + 1) % hand.size


def _may_open_blinds(hand: PokerState) -> bool:
    """Whether any seat may post the next blind: it is the first, and need not follow the button."""
    return hand.rules.blind_seats == "as-posted" and all(
        kind is not SMALL_BLIND and kind is not BIG_BLIND for _, kind in hand.blinds.posts
    )


def _fault(hand: PokerState, seat: Seat, kind: Forced, how: str, **values: Value) -> None:
    hand.add(_breach(hand, seat, kind, how, **values))


def _breach(hand: PokerState, seat: Seat, kind: Forced, how: str, **values: Value) -> Finding:
    player, name = hand.name(seat), say(f"forced.{kind}")
    return FORCED_BET.found(hand.event, seat, how, player=player, kind=name, **values)
