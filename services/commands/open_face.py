"""The service's hooks for open-face 十三支, which `families.py` lists."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from cardspeak.domain.cards import spell
from cardspeak.domain.facts import Fact, WrongState
from cardspeak.domain.open_face.facts import FANTASY_SIZES, OpenFaceStarted
from cardspeak.domain.open_face.hand import OpenFaceHand
from cardspeak.domain.phrases import say
from cardspeak.domain.thirteen.facts import ResultClaimed
from cardspeak.formats.input.records import bad
from cardspeak.formats.open_face import check_players
from cardspeak.services.commands import thirteen
from cardspeak.services.commands.errors import invalid
from cardspeak.v1 import events_pb2, service_pb2
from cardspeak.v1 import state_pb2 as pb


def checked_opening(opening: OpenFaceStarted) -> OpenFaceStarted:
    """Also drops each Fantasyland of 0 cards, so that a report's `fantasy` can be sent back."""
    check_players(opening.rules, len(opening.players))
    fantasy = tuple((seat, count) for seat, count in opening.fantasy_by_seat if count)
    for _, count in fantasy:
        if count not in FANTASY_SIZES:
            raise bad("fantasy-cards", field="fantasy_by_seat", value=count)
    return replace(opening, fantasy_by_seat=fantasy)


def checked_fact(fact: Fact) -> Fact:
    if isinstance(fact, ResultClaimed) and fact.jackpot is not None:
        raise invalid("misplaced-fact", kind="jackpot")
    return thirteen.checked_fact(fact)


def redeal_facts(
    void: OpenFaceHand,
    request: service_pb2.RedealRequest,
    read_facts: Callable[[Sequence[events_pb2.Fact]], list[Fact]],
) -> list[Fact]:
    """The same players, button and Fantasyland, with each seat's first cards if they are given."""
    if void.cancellation is None and not void.card_fault():
        raise WrongState(say("error.not-void"))
    return thirteen.dealt_again(void.opening, request, read_facts)


def describe(hand: OpenFaceHand, state: pb.HandState) -> None:
    for player in hand.players:
        turn = player.open_turn
        held = turn.dealt or () if turn else ()
        state.players.add(
            seat=player.seat,
            name=player.name,
            cards=spell(held, ""),
            card_count=len(held),
            wrong_count=bool(turn and (turn.size is None or turn.size.dealt != len(held))),
            rows=[spell(row, "") for row in player.rows],
            discards=spell(player.discarded, ""),
            fantasy=player.fantasy,
        )
    for player in hand.may_set():
        assert player.next_size is not None
        state.legal_actions.add(
            seat=player.seat,
            move=pb.MOVE_SET,
            set_count=player.next_size.placed,
            discard_count=player.next_size.discarded,
        )
        if not player.fantasy:
            state.to_act = player.seat
    if hand.cancellation is not None or hand.card_fault():
        state.phase = pb.PHASE_VOID
    else:
        state.phase = pb.PHASE_SETTLEMENT if hand.rows_are_full else pb.PHASE_ARRANGING
