"""The table of what the service does differently for each family of games."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, HandClosed, Opening
from cardspeak.domain.hand import Hand
from cardspeak.services.commands import open_face, poker, poker_state, thirteen
from cardspeak.v1 import open_face_pb2, poker_pb2, state_pb2, thirteen_pb2


class FamilyService(NamedTuple):
    """One family's hooks, which take its own types. The defaults suit an unsupported game."""

    proto_files: tuple[object, ...] = ()  # The descriptors of the files that define its facts.
    has_jokers: bool = False
    fill_defaults: Callable[[Any], None] = lambda opening_message: None
    checked_opening: Callable[[Any], Opening] = lambda opening: opening
    checked_fact: Callable[[Fact], Fact] = lambda fact: fact
    describe: Callable[[Any, state_pb2.HandState], None] | None = None
    may_have_findings: Callable[[Any], bool] = lambda hand: True
    own_options: tuple[str, ...] = ()  # The house options that an opening may set for itself.
    redeal: Callable[..., list[Fact]] | None = None


BY_FAMILY = {
    games.POKER: FamilyService(
        proto_files=(poker_pb2.DESCRIPTOR,),
        fill_defaults=poker.fill_defaults,
        checked_opening=poker.checked_opening,
        checked_fact=poker.checked_fact,
        describe=poker_state.describe,
        may_have_findings=poker.may_have_findings,
        redeal=poker.redeal_facts,
    ),
    games.THIRTEEN: FamilyService(
        proto_files=(thirteen_pb2.DESCRIPTOR,),
        has_jokers=True,
        checked_opening=thirteen.checked_opening,
        checked_fact=thirteen.checked_fact,
        describe=thirteen.describe,
        own_options=("unit", "horse"),
        redeal=thirteen.redeal_facts,
    ),
    games.OPEN_FACE: FamilyService(
        proto_files=(open_face_pb2.DESCRIPTOR, thirteen_pb2.DESCRIPTOR),
        has_jokers=True,
        checked_opening=open_face.checked_opening,
        checked_fact=open_face.checked_fact,
        describe=open_face.describe,
        own_options=("unit",),
        redeal=open_face.redeal_facts,
    ),
    games.NOT_COVERED: FamilyService(),
}


def service_for(opening: Fact) -> FamilyService:
    return BY_FAMILY[games.family_of(opening)]


def describe(hand: Hand, state: state_pb2.HandState) -> None:
    """Fills in who holds what and what they may do. `hand` must be played from a view's facts."""
    if describe_family := service_for(hand.opening).describe:
        describe_family(hand, state)
    else:
        for seat, name in enumerate(hand.opening.players):
            state.players.add(seat=seat, name=name)
    if isinstance(hand.facts[-1], HandClosed):
        state.phase = state_pb2.PHASE_CLOSED
        state.misdeal_callable = False
        state.ClearField("to_act")
        state.ClearField("legal_actions")
