"""One fact into a live hand: what is turned down in any mode, and what enforce refuses."""

from collections.abc import Sequence

from cardspeak.domain import games
from cardspeak.domain.facts import MAX_EVENTS, Fact, HandClosed
from cardspeak.domain.findings import Finding, Severity
from cardspeak.domain.hand import Hand, Refused
from cardspeak.domain.money import MAX_CHIPS
from cardspeak.domain.phrases import say
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.thirteen.facts import ResultClaimed
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.formats.limits import BOARD_CARDS, CARDS_AT_ONCE
from cardspeak.formats.records import bad
from cardspeak.formats.wording import word
from cardspeak.services.live.errors import Rejected, rejected
from cardspeak.services.live.state import describe
from cardspeak.services.store.aggregate import HandAggregate
from cardspeak.services.views import Reader, visible_facts
from cardspeak.v1 import service_pb2, state_pb2

FINDINGS_SHOWN = 3  # A refusal travels in a trailer, which clients cap at a few kilobytes.


def record(stored: HandAggregate, facts: Sequence[Fact], reader: Reader, language: str) -> None:
    first = len(stored.hand.facts)
    for place, fact in enumerate(facts):
        check_next(stored.hand, fact)
        try:
            if isinstance(fact, HandClosed):
                stored.close()  # Never refused: a hand must be able to end, whatever is missing.
            elif stored.enforces:
                stored.enforce(fact)
            else:
                stored.observe(fact)
        except Refused as refused:
            # As they were sent: a bare Show is spelled out with its cards, and none is stored.
            sent = [*stored.hand.facts[:first], *facts[: place + 1]]
            refusal = _refusal(refused.breaches, stored.hand.facts, sent, reader, language, place)
            raise refusal from None
        check_size(stored.hand)


def check_opening(stored: HandAggregate, reader: Reader, language: str) -> None:
    found = stored.hand.findings()
    breaches = [each for each in found if each.rule.severity is Severity.VIOLATION]
    if breaches and stored.enforces:
        raise _refusal(breaches, stored.hand.facts, stored.hand.facts, reader, language, 0)


def check_next(hand: Hand, fact: Fact) -> None:
    if isinstance(hand.facts[-1], HandClosed):
        raise bad("hand-closed")
    if len(hand.facts) >= MAX_EVENTS and not isinstance(fact, HandClosed):
        raise bad("too-many-events", limit=MAX_EVENTS)
    # In 十三支 a second deal, arrangement or result would take the first one's place unseen.
    if isinstance(hand, ThirteenHand):
        seat = getattr(fact, "seat", None)
        if isinstance(fact, ResultClaimed) and hand.claim is not None:
            raise rejected("already-claimed")
        if seat is not None and any(
            type(other) is type(fact) and getattr(other, "seat", None) == seat
            for other in hand.facts
        ):
            raise bad("already-recorded", player=hand.opening.players[seat])


def check_size(hand: Hand) -> None:
    """What facts add up to, though each is within its own limits."""
    if not isinstance(hand, PokerHand):
        return
    if hand.ledger.total() > 10 * MAX_CHIPS:  # Unknown stacks put no bound on a pot.
        raise bad("too-large", field="facts")
    # A Show of more could not be read back, and ranking on a longer board would hold up all tables.
    if max(map(len, hand.holes)) > CARDS_AT_ONCE or max(map(len, hand.boards)) > BOARD_CARDS:
        raise rejected("too-many-cards", hand=CARDS_AT_ONCE, board=BOARD_CARDS)


def _refusal(
    breaches: Sequence[Finding],
    accepted: Sequence[Fact],
    sent: Sequence[Fact],
    reader: Reader,
    language: str,
    place: int,
) -> Rejected:
    """The last fact sent is refused. A breach that the table cannot see gets its rule's words."""
    before, after = (games.play(visible_facts(facts, reader)) for facts in (accepted, sent))
    seen = {(found.rule.id, found.seat): found.says for found in after.findings()}
    state = state_pb2.HandState()
    describe(before, state)
    refusal = service_pb2.Refusal(
        rule=breaches[0].rule.id, legal_actions=state.legal_actions, fact=place
    )
    game = "poker" if isinstance(before, PokerHand) else "thirteen"
    causes = []
    for found in breaches[:FINDINGS_SHOWN]:
        rule = found.rule
        cause = seen.get((rule.id, found.seat)) or say(f"rule.{game}.{rule.id}.{rule.severity}")
        causes.append(cause)
        refusal.findings.add(
            rule=rule.id,
            severity=rule.severity,
            player=None if found.seat is None else before.opening.players[found.seat],
            message=word(cause, language),
            cites=rule.cites,
        )
    return Rejected(say("service.refused", rule=refusal.rule, cause=causes[0]), refusal)
