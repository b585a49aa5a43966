"""A poker hand as a `HandState`: who holds what, and what they may do. Every command sends one."""

from functools import lru_cache

from cardspeak.domain.cards import Cards, spell
from cardspeak.domain.facts import Seat
from cardspeak.domain.money import Chips
from cardspeak.domain.poker import legal, limits
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.projections.poker.pots import build_pots
from cardspeak.projections.poker.showdown import showdown_order
from cardspeak.v1 import state_pb2 as pb

_PHASES = {phase: pb.Phase.Value(f"PHASE_{phase.name}") for phase in legal.Phase}


def describe(hand: PokerHand, state: pb.HandState) -> None:
    cards, seats, stacks = hand.cards, hand.seats, hand.stacks
    players = [
        _player_state(
            seat,
            name,
            cards.holes[seat],
            cards.up[seat],
            tuple(map(len, cards.discards.get(seat, ()))),
            hand.has_wrong_count(seat),
            None if stacks[seat] is None else hand.stack_left(seat),
            hand.betting.bets[seat],
            hand.ledger.put_in(seat),
            seat in seats.live,
            seat in seats.acting,
        )
        for seat, name in enumerate(hand.opening.players)
    ]
    state.MergeFromString(b"".join(players))
    state.street, state.scale = hand.street.name, hand.opening.scale
    state.boards.extend([spell(board, "") for board in hand.board.runs])
    phase = legal.phase_of(hand)
    state.phase = _PHASES[phase]
    if phase is legal.Phase.VOID:
        return
    state.misdeal_callable = not hand.first_actions.substantial
    for pot in build_pots(hand)[0]:
        state.pots.add(amount=pot.amount, eligible=pot.eligible)
    now = legal.legal_now(hand)
    for turn in now.turns:
        _add_wagers(hand, turn, state)
    for seat, least, most in now.discards:
        if not least:
            state.legal_actions.add(seat=seat, move=pb.MOVE_STAND_PAT)
        state.legal_actions.add(
            seat=seat, move=pb.MOVE_DISCARD, min_cards=max(1, least), max_cards=most
        )
    if state.legal_actions:
        state.to_act = state.legal_actions[0].seat
    showing = [seat for seat in showdown_order(hand) or hand.seats.live if seat in now.show]
    if phase is legal.Phase.SHOWDOWN and showing:
        state.to_act = showing[0]
    for seat in showing:
        state.legal_actions.add(seat=seat, move=pb.MOVE_SHOW)
        if seat in now.muck:
            state.legal_actions.add(seat=seat, move=pb.MOVE_MUCK)


@lru_cache(maxsize=1 << 12)  # An action changes one player, so the others are as they just were.
def _player_state(
    seat: Seat,
    name: str,
    cards: Cards,
    up: Cards,
    discard_counts: tuple[int, ...],
    wrong_count: bool,
    stack: Chips | None,
    bet: Chips,
    put_in: Chips,
    is_live: bool,
    is_acting: bool,
) -> bytes:
    """The bytes of a `HandState` with this one player. Joining such bytes lists them all."""
    state = pb.HandState()
    state.players.add(
        seat=seat,
        name=name,
        cards=spell(cards, ""),
        card_count=len(cards),
        up_cards=spell(up, ""),
        discard_counts=discard_counts,
        wrong_count=wrong_count,
        stack=stack,
        bet=bet,
        put_in=put_in,
        out=not is_live,
        all_in=is_live and not is_acting,
    )
    return state.SerializeToString()


def _add_wagers(hand: PokerHand, turn: legal.Turn, state: pb.HandState) -> None:
    (seat, may, may_fold), add = turn, state.legal_actions.add
    due, all_in = may.call - hand.betting.bets[seat], hand.all_in_total(seat)
    if may_fold:
        add(seat=seat, move=pb.MOVE_FOLD)
    if due:
        move = pb.MOVE_BRING_IN if hand.bring_in.is_due else pb.MOVE_CALL
        add(seat=seat, move=move, amount=due, all_in=may.call == all_in)
    else:
        add(seat=seat, move=pb.MOVE_CHECK)
    if may.least is not None:
        raises = pb.MOVE_COMPLETE if limits.is_completion(hand) else pb.MOVE_RAISE
        add(
            seat=seat,
            move=raises if hand.betting.price else pb.MOVE_BET,
            min_to=may.least,
            max_to=may.most,
            sizes=limits.fixed_sizes(hand, may),
            all_in=may.most == all_in,
        )
