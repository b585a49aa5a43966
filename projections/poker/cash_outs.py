"""The price of a cash-out, against what the hand was worth."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from math import floor
from typing import NamedTuple

from msgspec.structs import replace

from cardspeak.domain.cards import Cards
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Gap
from cardspeak.domain.money import Chips, to_amount
from cardspeak.domain.phrases import Faces, Value, say
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.schedule import CASH_OUT_FEE
from cardspeak.projections.poker.asides import WRONG_CASH_OUT
from cardspeak.projections.poker.equity import BOARD_CARDS, can_count, equities, fields_of
from cardspeak.projections.poker.pots import PotLedger, cash_out_shares
from cardspeak.projections.ruling import Ruling, Unchecked, added

TOLERANCE_CHIPS = 3

_DEALINGS = (f.CashedOut, f.CashOutChosen, f.PaidAside)


class _Sale(NamedTuple):
    seat: Seat
    event: int
    price: Chips  # All that the player came away with.
    chosen_at: tuple[int, ...] = ()  # The events of choosing it, if the record has them.
    may_be_partial: bool = False


def check_cash_outs(hand: PokerState, ledger: PotLedger, ruling: Ruling) -> Ruling:
    """Owe each seller what their price fell short by. Insurance has no price to check it by."""
    unpriced = {
        fact.seat
        for _, fact in hand.claims.asides
        if isinstance(fact, _DEALINGS) and getattr(fact, "kind", None) is not f.SideMoney.PRIZE
    }
    if unpriced and _can_price(hand, ruling):
        for sale in list(_sales(hand, ledger, ruling, unpriced)):
            if (worth := _worth(hand, ruling, sale)) is not None:
                ruling = _judge(hand, ledger, ruling, sale, *worth)
                unpriced.remove(sale.seat)
    return ruling.with_unchecked(Unchecked.CASH_OUT) if unpriced else ruling


def _can_price(hand: PokerState, ruling: Ruling) -> bool:
    is_fully_read = not any(
        isinstance(fact, f.Unread) and fact.could_move_money for _, fact in hand.claims.asides
    )
    is_settled = hand.closed and ruling.net is not None and bool(ruling.pots)
    return is_settled and is_fully_read and not hand.deck.fouls and not hand.board.faulted


def _sales(
    hand: PokerState, ledger: PotLedger, ruling: Ruling, seats: set[Seat]
) -> Iterator[_Sale]:
    for seat in sorted(seats.intersection(hand.seats.contenders)):
        own = [(at, fact) for at, fact in hand.claims.asides if getattr(fact, "seat", -1) == seat]
        sold = [(at, fact.amount) for at, fact in own if isinstance(fact, f.CashedOut)]
        chosen = tuple(at for at, fact in own if isinstance(fact, f.CashOutChosen))
        settled = [
            -fact.amount if fact.kind is f.SideMoney.PREMIUM else fact.amount
            for _, fact in own
            if isinstance(fact, f.PaidAside) and fact.kind is not f.SideMoney.PRIZE
        ]
        if sold:
            price = sum(amount for _, amount in sold) * ledger.rescale
            yield _Sale(seat, sold[-1][0], price, chosen)
        elif chosen and len(settled) <= 1:  # With more, insurance cannot be told from the cash-out.
            # The pot went by the cards, and the house settled the difference. A player who sells
            # only a part keeps more of a win, but gets less for a loss.
            price = ruling.won_by(seat) + sum(settled) * ledger.rescale
            yield _Sale(seat, chosen[-1], price, chosen, may_be_partial=sum(settled) >= 0)


def _worth(hand: PokerState, ruling: Ruling, sale: _Sale) -> tuple[Fraction, Cards] | None:
    """The least that the hand can have been worth, and on which board. None if that is unknown."""
    seats = hand.seats.contenders
    holes = tuple(hand.cards.holes[seat] for seat in seats)
    fields = fields_of(ruling.pots, seats)
    values = []
    for board in _boards_at_sale(hand, sale):
        if not (all(fields) and can_count(hand.variant, holes, board)):
            return None
        by_pot = equities(hand.variant, holes, board, fields)
        shares = [pot[seats.index(sale.seat)] for pot in by_pot]
        values.append((_after_rake(hand, ruling, shares), board))
    return min(values, default=None)


def _boards_at_sale(hand: PokerState, sale: _Sale) -> set[Cards]:
    """Each board that the price may have been set on. A game of two boards gives none."""
    replay = PokerHand(hand.opening)
    boards: list[tuple[int, Cards]] = []  # After each event since the betting closed.
    for event, fact in enumerate(hand.facts[1:], 1):
        replay.play(fact)
        if not replay.seats.contenders:
            boards = []
        elif not boards and len(replay.board.runs) > 1:
            return set()
        else:
            boards.append((event, replay.board.runs[0]))
    chosen = {board for event, board in boards if event in sale.chosen_at}
    if any(len(board) == BOARD_CARDS for board in chosen):
        # Nobody is offered a price after the river, so the line's place does not give its street.
        return {board for _, board in boards if len(board) < BOARD_CARDS} or chosen
    return chosen or {board for _, board in boards[:1]}


def _after_rake(hand: PokerState, ruling: Ruling, shares: list[Fraction]) -> Fraction:
    """The value of these shares of the pots, with the rake divided in the way that lowers it most.

    The payouts show how much came out of the pots that the same players won, but not out of which.
    """
    unstated = {seat for seat, share in cash_out_shares(hand).items() if share is None}
    alike: defaultdict[frozenset[Seat], list[int]] = defaultdict(list)
    for number, pot in enumerate(ruling.pots):
        shown = () if ruling.owed or not hand.claims.payouts else pot.won or ()
        alike[frozenset(shown) - unstated].append(number)
    value = Fraction()
    for numbers in alike.values():
        pots = [ruling.pots[number] for number in numbers]
        rake = sum(pot.amount - sum((pot.won or {}).values()) for pot in pots)
        for number in sorted(numbers, key=shares.__getitem__, reverse=True):
            amount = ruling.pots[number].amount
            value += shares[number] * max(0, amount - rake)
            rake = max(0, rake - amount)
    return value


def _judge(
    hand: PokerState, ledger: PotLedger, ruling: Ruling, sale: _Sale, value: Fraction, board: Cards
) -> Ruling:
    fee = ledger.terms.rake.cash_out_fee if ledger.terms.rake else CASH_OUT_FEE
    fair = value * (1 - Fraction(fee) / 100)
    if fair - sale.price <= TOLERANCE_CHIPS * ledger.chip:
        return ruling
    least = floor(fair / ledger.chip) * ledger.chip
    amounts = {"amount": sale.price, "value": floor(value), "least": least}
    values: dict[str, Value] = {key: to_amount(each, ledger.scale) for key, each in amounts.items()}
    when = say("cash-out.on-board", board=Faces(board)) if board else say("cash-out.preflop")
    values |= {"player": hand.name(sale.seat), "fee": fee, "when": when}
    if sale.may_be_partial:
        note = UNDETERMINED.found(sale.event, sale.seat, Gap.PARTIAL_CASH_OUT, **values)
        return ruling.with_findings([note])
    short = {sale.seat: least - sale.price}
    by = to_amount(short[sale.seat], ledger.scale)
    found = WRONG_CASH_OUT.found(sale.event, sale.seat, "short", by=by, **values)
    return replace(ruling.with_findings([found]), underpriced=added(ruling.underpriced, short))
