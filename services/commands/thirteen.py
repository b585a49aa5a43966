"""The service's hooks for 十三支, which `families.py` lists."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from cardspeak.domain.cards import UNKNOWN, spell
from cardspeak.domain.facts import Fact, Opening, WrongState
from cardspeak.domain.phrases import say
from cardspeak.domain.thirteen.deck import card_faults
from cardspeak.domain.thirteen.facts import HAND_SIZE, ResultClaimed, ThirteenStarted
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.formats.input.records import bad
from cardspeak.services.commands.errors import invalid
from cardspeak.v1 import events_pb2, service_pb2, thirteen_pb2
from cardspeak.v1 import state_pb2 as pb


def checked_opening(opening: ThirteenStarted) -> ThirteenStarted:
    if opening.horse and (len(opening.horse) > 1 or opening.horse[0] >= UNKNOWN):
        raise invalid("one-card", field="horse")
    return opening


def checked_fact(fact: Fact) -> Fact:
    if isinstance(fact, ResultClaimed):
        for pair in fact.pairs:
            valid_rows = len(pair.results) in (0, 3) and {-1, 0, 1}.issuperset(pair.results)
            if pair.first == pair.second or not valid_rows:
                raise bad("pair")
    return fact


def redeal_facts(
    void: ThirteenHand,
    request: service_pb2.RedealRequest,
    read_facts: Callable[[Sequence[events_pb2.Fact]], list[Fact]],
) -> list[Fact]:
    if void.cancellation is None and not card_faults(void.players, void.rules):
        raise WrongState(say("error.not-void"))
    return dealt_again(void.opening, request, read_facts)


def dealt_again(
    opening: Opening,
    request: service_pb2.RedealRequest,
    read_facts: Callable[[Sequence[events_pb2.Fact]], list[Fact]],
) -> list[Fact]:
    """The same opening under a new number, with each seat's cards if they are given."""
    if len(request.hole_cards) not in (0, len(opening.players)):
        raise bad("redeal-hands", count=len(request.hole_cards), players=len(opening.players))
    deals = [
        events_pb2.Fact(dealt=thirteen_pb2.Dealt(seat=seat, cards=cards))
        for seat, cards in enumerate(request.hole_cards)
    ]
    details = replace(opening.details, number=request.number, time="")
    return [replace(opening, details=details), *read_facts(deals)]


def describe(hand: ThirteenHand, state: pb.HandState) -> None:
    """Fills in the state. A natural's holder is asked for rows too, or the natural would show."""
    rules = hand.rules
    for player in hand.players:
        count = len(player.cards)
        state.players.add(
            seat=player.seat,
            name=player.name,
            cards=spell(player.cards, ""),
            card_count=count,
            wrong_count=count not in (0, HAND_SIZE),
            rows=[spell(row, "") for row in player.rows or ()],
            out=player.surrenders,
        )
        if count and player.must_set_rows(rules) and not (hand.claim or hand.cancellation):
            state.legal_actions.add(seat=player.seat, move=pb.MOVE_ARRANGE)
            if rules.natural_claim == "declared" and player.declares is None:
                state.legal_actions.add(seat=player.seat, move=pb.MOVE_DECLARE)
            if rules.surrender:
                state.legal_actions.add(seat=player.seat, move=pb.MOVE_SURRENDER)
    if hand.cancellation is not None:
        state.phase = pb.PHASE_VOID
    elif not all(player.cards or player.surrenders for player in hand.players):
        state.phase = pb.PHASE_DEAL
    else:
        state.phase = pb.PHASE_ARRANGING if state.legal_actions else pb.PHASE_SETTLEMENT
