"""`GetPayouts`: what a live hand's dealer is to pay, from the cards that the caller may see."""

from cardspeak.domain.facts import Fact, WrongState
from cardspeak.domain.phrases import say
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.schedule import NO_TERMS, Schedule
from cardspeak.domain.thirteen.facts import ResultClaimed
from cardspeak.projections.poker.due import Due, payouts_due
from cardspeak.projections.ruling import Ruling, Status
from cardspeak.services.commands.queries import view_of
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.store.application import HandHistory
from cardspeak.v1 import service_pb2 as pb


def get_payouts(
    history: HandHistory, schedule: Schedule | None, call: ServiceCall
) -> pb.GetPayoutsResponse:
    view = view_of(history, call.request.hand_id, call.reader)
    if view.ended:
        raise WrongState(say("error.hand-closed"))
    if isinstance(view.hand, PokerHand):
        due = payouts_due(view.hand, schedule.terms_for(view.opening) if schedule else NO_TERMS)
    else:
        is_claimed = any(isinstance(fact, ResultClaimed) for fact in view.facts)
        due = Due([] if is_claimed else _result_due(view.ruling), {})
    return pb.GetPayoutsResponse(
        facts=map(history.codec.encode, due.facts),
        stacks={view.opening.players[seat]: chips for seat, chips in due.stacks.items()},
        version=view.version,
    )


def _result_due(ruling: Ruling) -> list[Fact]:
    """十三支's result, as the claim that states it."""
    if ruling.status is Status.VOID:
        return []
    if ruling.status is not Status.SETTLED or ruling.net is None:
        raise WrongState(say("service.not-decided"))
    return [ResultClaimed(net=tuple(enumerate(map(ruling.money, ruling.net))))]
