"""Payouts that a second board would explain, where the record may have kept only one."""

from msgspec.structs import replace

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Gap
from cardspeak.domain.money import Chips
from cardspeak.domain.poker.moves import WAGERS
from cardspeak.domain.poker.state import PokerState
from cardspeak.projections.poker.payouts import PAYOUT
from cardspeak.projections.ruling import Ruling


def allow_for_a_lost_board(hand: PokerState, ruling: Ruling) -> Ruling:
    """Replaces the payout findings with a note, if a lost board could have won half."""
    gap = _second_board(hand)
    if gap is None or not _is_paid_as_on_two_boards(hand, ruling):
        return ruling
    findings = [found for found in ruling.findings if found.rule is not PAYOUT]
    findings.append(UNDETERMINED.found(hand.event, None, gap))
    return replace(ruling.without_figures(), findings=findings)


def _second_board(hand: PokerState) -> Gap | None:
    """Why the hand could have had a second board, or None if it could not."""
    variant, stakes = hand.variant, hand.opening.stakes
    if not variant.has_board or len(hand.board.runs) > 1 or len(hand.seats.contenders) < 2:
        return None
    if variant.allows_two_boards and not (stakes.big_blind or stakes.button_blind):
        return Gap.LOST_BOMB_POT_BOARD
    streets = [move.street for move in hand.moves if move.action in WAGERS]
    is_all_in = any(hand.ledger.behind[seat] == 0 for seat in hand.seats.contenders)
    return Gap.LOST_RUN if is_all_in and max(streets, default=0) < variant.last_street else None


def _is_paid_as_on_two_boards(hand: PokerState, ruling: Ruling) -> bool:
    if sum(ruling.owed.values()):  # A second board only moves chips between the players.
        return False
    pots = [(sum(pot.won.values()), pot.eligible) for pot in ruling.pots if pot.won]
    # What each seat must have won, had whole pots been played for on the lost board.
    rest: dict[Seat, Chips] = {}
    for seat in range(hand.size):
        due, owed = ruling.won_by(seat), ruling.owed.get(seat, 0)
        if due and owed >= due:
            return False
        rest[seat] = due - 2 * owed
    # Odd chips may go either way, and a converter may charge the rake to any of several pots.
    chip: Chips = min(hand.ledger.largest_chip, 10**hand.opening.scale)
    margin: Chips = 2 * len(pots) * chip * 10 ** (ruling.scale - hand.opening.scale)
    if len(pots) < len(ruling.pots) or max(map(abs, ruling.owed.values())) < margin:
        return False
    margin += 2 * (ruling.rake or 0) if len(pots) > 1 else 0
    if hand.variant.low is not None:  # The high and the low make the shares unequal.
        return all(
            -margin <= chips <= margin + sum([size for size, seats in pots if seat in seats])
            for seat, chips in rest.items()
        )
    # A hand that wins a pot also wins each later pot that it is in, so go from the last.
    for size, eligible in reversed(pots):
        winners = [seat for seat in eligible if rest[seat] > margin]
        for seat in winners:
            rest[seat] -= size // len(winners)
    return all(abs(chips) <= margin for chips in rest.values())
