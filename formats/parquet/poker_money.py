"""A poker hand's money beyond its pots: what was really paid, the rake's shares, and equity."""

from decimal import Decimal
from fractions import Fraction

from cardspeak.domain.money import MAX_SCALE, Chips, to_amount
from cardspeak.domain.poker.facts import CashedOut
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.formats.parquet import tables as t
from cardspeak.formats.writing import payouts
from cardspeak.projections.poker.all_in import all_in_of
from cardspeak.projections.poker.pots import PotLedger, cash_out_shares
from cardspeak.projections.ruling import Ruling, Unchecked

_NOTHING = Decimal(0)


def fill_money(hand: PokerHand, ruling: Ruling, row: t.HandRow, players: list[t.PlayerRow]) -> None:
    ledger = PotLedger(hand)
    if ledger.stated_rake is not None:
        row.fees = to_amount(hand.claims.stated_fees * ledger.rescale + ledger.fee, ledger.scale)
    if ruling.taken is not None:
        for player, share in zip(players, _shared(ruling, ledger.cost), strict=True):
            player.rake_share = share
    if ledger.readings and Unchecked.PAYOUTS not in ruling.unchecked:
        sold = cash_out_shares(hand)  # What these hands won went to the house.
        for seat, chips in enumerate(payouts(hand, ruling) or ()):
            if ledger.readings[0][seat] is not None:
                players[seat].paid = _NOTHING if seat in sold else ruling.money(chips)
    for _, fact in hand.claims.asides:
        if isinstance(fact, CashedOut):
            player = players[fact.seat]
            player.cash_out = (player.cash_out or 0) + hand.money(fact.amount)
            player.cash_out_fee = (player.cash_out_fee or 0) + hand.money(fact.fee)
    if all_in := all_in_of(hand, ruling):
        row.all_in_street = hand.variant.streets[all_in.street].name
        for seat, chips_due in all_in.expected.items():
            player = players[seat]
            player.all_in_equity = _rounded(all_in.equity[seat])
            player.expected_won = _rounded(chips_due / 10**ruling.scale)
            player.expected_net = player.expected_won - to_amount(ledger.cost[seat], ledger.scale)


def _shared(ruling: Ruling, cost: list[Chips]) -> list[Decimal]:
    """All that the house took, shared by what each player had in the pots. It adds up exactly."""
    if not ruling.taken or not any(cost):
        return [_NOTHING] * len(cost)
    taken = ruling.taken * 10 ** (MAX_SCALE - ruling.scale)
    shares = [taken * chips // sum(cost) for chips in cost]
    shares[cost.index(max(cost))] += taken - sum(shares)
    return [to_amount(share, MAX_SCALE) for share in shares]


def _rounded(value: Fraction) -> Decimal:
    return to_amount(round(value * 10**MAX_SCALE), MAX_SCALE)
