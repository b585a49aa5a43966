"""A hand's state as a message: who holds what, whose turn it is, and what they may do."""

from cardspeak.domain.cards import NAMES, Cards
from cardspeak.domain.facts import HandClosed, Seat
from cardspeak.domain.hand import Hand
from cardspeak.domain.poker import limits
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.street import STREET_NAMES
from cardspeak.domain.poker.variants import Limit
from cardspeak.domain.thirteen.facts import HAND_SIZE
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.projections.poker.pots import build_pots
from cardspeak.projections.poker.showdown import showdown_order
from cardspeak.v1 import state_pb2 as pb


def describe(hand: Hand, state: pb.HandState) -> None:
    """Fills `state` from a hand that was played from a view's facts."""
    if isinstance(hand, PokerHand):
        _poker(hand, state)
    elif isinstance(hand, ThirteenHand):
        _thirteen(hand, state)
    else:
        for seat, name in enumerate(hand.opening.players):
            state.players.add(seat=seat, name=name)
    if isinstance(hand.facts[-1], HandClosed):
        state.phase = pb.PHASE_CLOSED
        state.misdeal_callable = False
        state.ClearField("to_act")
        state.ClearField("legal_actions")


def _poker(table: PokerHand, state: pb.HandState) -> None:
    street, ledger = table.street, table.ledger
    for seat, name in enumerate(table.opening.players):
        cards, live = table.holes[seat], seat in table.live
        state.players.add(
            seat=seat,
            name=name,
            cards=_text(cards),
            card_count=len(cards),
            wrong_count=table.has_wrong_count(seat),
            stack=None if table.opening.stacks[seat] is None else table.stack_left(seat),
            bet=street.bets[seat],
            put_in=ledger.put_in(seat),
            out=not live,
            all_in=live and seat not in table.acting,
        )
    state.street, state.scale = STREET_NAMES[street.number], table.opening.scale
    state.boards.extend([_text(board) for board in table.boards])
    if table.voided is not None:
        state.phase = pb.PHASE_VOID
        return
    state.misdeal_callable = not table.substantial
    for pot in build_pots(table)[0]:
        state.pots.add(amount=pot.amount, eligible=pot.eligible)
    state.phase = _phase(table)
    if state.phase == pb.PHASE_BETTING:
        assert street.turn is not None
        state.to_act = street.turn
        _add_wagers(table, street.turn, state)
    elif state.phase == pb.PHASE_SHOWDOWN:
        # Where a mucked hand still plays, its player is in the hand and has nothing more to do.
        done = table.declared if table.rules.mucked_hand == "plays" else table.tabled
        due = [s for s in showdown_order(table) if s in table.live and s not in done]
        if due:
            state.to_act = due[0]
        elif done:
            state.phase = pb.PHASE_SETTLEMENT
        for seat in due:
            state.legal_actions.add(seat=seat, move=pb.MOVE_SHOW)
            state.legal_actions.add(seat=seat, move=pb.MOVE_MUCK)


def _phase(table: PokerHand) -> pb.Phase.ValueType:
    if table.over:
        return pb.PHASE_SETTLEMENT
    if not table.dealt_in and not all(table.holes[seat] for seat in table.live):
        return pb.PHASE_DEAL
    if table.four_card_flop is not None:
        return pb.PHASE_BOARD
    if table.street.turn is not None:
        return pb.PHASE_BETTING
    return pb.PHASE_SHOWDOWN if table.board_complete else pb.PHASE_BOARD


def _add_wagers(table: PokerHand, seat: Seat, state: pb.HandState) -> None:
    may, add = limits.options(table, seat), state.legal_actions.add
    due, all_in = may.call - table.street.bets[seat], table.all_in_total(seat)
    add(seat=seat, move=pb.MOVE_FOLD)
    if due:
        add(seat=seat, move=pb.MOVE_CALL, amount=due, all_in=may.call == all_in)
    else:
        add(seat=seat, move=pb.MOVE_CHECK)
    if may.least is not None:
        move = pb.MOVE_RAISE if table.street.price else pb.MOVE_BET
        wager = add(seat=seat, move=move, min_to=may.least, max_to=may.most)
        wager.all_in = may.most == all_in
        if table.opening.limit is Limit.FIXED_LIMIT and may.most is not None:
            between = limits.nearest_size(table, seat, max(may.least, may.most - 1))
            wager.sizes.extend(sorted({may.least, max(may.least, between), may.most}))


def _thirteen(hand: ThirteenHand, state: pb.HandState) -> None:
    """Whether a natural spares a player their rows is not the table's to know, so all are asked."""
    rules = hand.rules
    for player in hand.players:
        count = len(player.cards)
        state.players.add(
            seat=player.seat,
            name=player.name,
            cards=_text(player.cards),
            card_count=count,
            wrong_count=count not in (0, HAND_SIZE),
            rows=[_text(row) for row in player.rows or ()],
        )
        forfeited = player.timed_out and rules.timeout == "foul"
        if count and player.rows is None and not forfeited and hand.claim is None:
            state.legal_actions.add(seat=player.seat, move=pb.MOVE_ARRANGE)
            if rules.natural_claim == "declared" and player.declares is None:
                state.legal_actions.add(seat=player.seat, move=pb.MOVE_DECLARE)
    if not all(player.cards for player in hand.players):
        state.phase = pb.PHASE_DEAL
    else:
        state.phase = pb.PHASE_ARRANGING if state.legal_actions else pb.PHASE_SETTLEMENT


def _text(cards: Cards) -> str:
    return "".join([NAMES[card] for card in cards])
