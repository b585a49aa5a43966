"""The service's hooks for poker, which `families.py` lists."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from cardspeak.domain.facts import Fact
from cardspeak.domain.money import MAX_SCALE
from cardspeak.domain.poker import facts
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.redeal import redeal
from cardspeak.domain.poker.variants import VARIANTS, Limit
from cardspeak.formats.input.records import bad
from cardspeak.services.commands.errors import invalid
from cardspeak.v1 import events_pb2, poker_pb2, service_pb2


def fill_defaults(message: poker_pb2.PokerStarted) -> None:
    stakes = message.stakes
    stakes.min_bet = stakes.min_bet or stakes.big_blind or stakes.button_blind
    stakes.antes = stakes.antes or poker_pb2.ANTES_EVERYONE


def checked_opening(opening: facts.PokerStarted) -> facts.PokerStarted:
    count, stakes = len(opening.players), opening.stakes
    if len(opening.stacks) != count:
        raise bad("length", field="stacks", count=len(opening.stacks), players=count)
    if 0 in opening.stacks or not stakes.min_bet:
        raise bad("zero", field="stacks" if stakes.min_bet else "stakes.min_bet")
    if opening.limit is Limit.FIXED_LIMIT and not stakes.big_bet:
        raise bad("zero", field="big_bet")
    if opening.scale > MAX_SCALE:
        raise bad("over", field="scale", value=opening.scale, most=MAX_SCALE)
    variant = VARIANTS[opening.game]
    if count not in (seats := facts.player_counts(variant)):
        raise bad("players", count=count, least=seats[0], most=seats[-1])
    if opening.two_boards and not variant.allows_two_boards:
        raise invalid("two-boards")
    if variant.is_stud:
        _check_stud(opening)
    elif stakes.bring_in:
        raise invalid("bring-in")
    allowed = variant.hole_counts
    if opening.hole_cards not in (0, *allowed):
        raise invalid("hole-cards", allowed=[*allowed])
    return replace(opening, hole_cards=opening.hole_cards or allowed[0])


def _check_stud(opening: facts.PokerStarted) -> None:
    stakes = opening.stakes
    if opening.limit is not Limit.FIXED_LIMIT:
        raise invalid("stud-limit")
    for blind in ("small_blind", "big_blind", "button_blind"):
        if getattr(stakes, blind):
            raise bad("stud-blinds", field=blind)
    if not stakes.bring_in:
        raise bad("zero", field="bring_in")
    if stakes.bring_in > stakes.min_bet:
        raise bad("over", field="bring_in", value=stakes.bring_in, most=stakes.min_bet)


def checked_fact(fact: Fact) -> Fact:
    match fact:
        case facts.HoleCards() | facts.UpCards() | facts.Board() | facts.Premature() if (
            not fact.cards
        ):
            raise bad("missing", field="cards")
        case facts.Check(implied=True) | facts.AllIn(implied=True):
            return facts.Call(fact.seat, 0, implied=True)  # Both mean only "check or call".
    return fact


def may_have_findings(hand: PokerHand) -> bool:
    """Whether a report could have findings. The settlement adds some only once the hand is over."""
    return hand.over or bool(hand.findings())


def redeal_facts(
    void: PokerHand,
    request: service_pb2.RedealRequest,
    read_facts: Callable[[Sequence[events_pb2.Fact]], list[Fact]],
) -> list[Fact]:
    if len(request.hole_cards) not in (0, void.size):
        raise bad("redeal-hands", count=len(request.hole_cards), players=void.size)
    deals = [
        events_pb2.Fact(hole_cards=poker_pb2.HoleCards(seat=seat, cards=cards))
        for seat, cards in enumerate(request.hole_cards)
    ]
    holes = [fact.cards for fact in read_facts(deals) if isinstance(fact, facts.HoleCards)]
    return redeal(void, holes, request.number)
