"""Adds a call's facts to a live hand, all or none. A refusal never reveals a hidden card."""

from collections.abc import Callable, Sequence
from functools import partial

from cardspeak.domain import games
from cardspeak.domain.facts import CannotApply, Fact, HandClosed
from cardspeak.domain.findings import HIDDEN_CARDS, Finding
from cardspeak.domain.hand import Hand, Refused
from cardspeak.domain.phrases import say
from cardspeak.formats.input.limits import BOARD_CARDS, CARDS_AT_ONCE
from cardspeak.formats.input.records import CardspeakError
from cardspeak.formats.wording import word
from cardspeak.projections.rulebook import in_general
from cardspeak.services.access.identity import Reader
from cardspeak.services.access.visibility import visible_facts
from cardspeak.services.commands.errors import Reason, Rejected
from cardspeak.services.commands.families import describe
from cardspeak.services.store.aggregate import HandAggregate
from cardspeak.v1 import service_pb2, state_pb2

FINDINGS_SHOWN = 3  # A refusal travels in a trailer, which clients cap at a few kilobytes.


class _RefusedAt(Exception):
    """The fact at this place among the call's facts was refused."""

    def __init__(self, place: int, breaches: list[Finding]) -> None:
        self.place, self.breaches = place, breaches


def record(stored: HandAggregate, facts: Sequence[Fact], reader: Reader, language: str) -> None:
    before = list(stored.hand.facts)
    add = stored.enforce if stored.enforces else partial(_observe, stored)
    try:
        _add_each(stored.hand, facts, add, stored.close)
    except (_RefusedAt, CannotApply, CardspeakError) as error:
        if not stored.enforces:
            raise
        raise _explain(error, before, facts, reader, language) from None


def check_opening(stored: HandAggregate, reader: Reader, language: str) -> None:
    breaches = [each for each in stored.hand.findings() if each.is_violation]
    if breaches and stored.enforces:
        raise _refusal(_RefusedAt(0, breaches), stored.hand.facts, [], reader, language)


def _observe(stored: HandAggregate, fact: Fact) -> None:
    stored.hand.check_next(fact)  # As `enforce` does for itself.
    stored.observe(fact)


def _add_each(
    hand: Hand, facts: Sequence[Fact], add: Callable[[Fact], object], close: Callable[[], object]
) -> None:
    for place, fact in enumerate(facts):
        try:
            if isinstance(fact, HandClosed):
                hand.check_next(fact)
                close()  # Never refused: a hand must be able to end, whatever is missing.
            else:
                add(fact)
        except Refused as refused:
            raise _RefusedAt(place, refused.breaches) from None
        hand.check_size(CARDS_AT_ONCE, BOARD_CARDS)


def _explain(
    error: Exception, before: Sequence[Fact], facts: Sequence[Fact], reader: Reader, language: str
) -> Exception:
    """Returns the error for a failed call, found by playing its facts with the cards face down.

    Otherwise a caller could pair a guess at a card with a fact that is sure to be refused, and
    learn from which of the two was refused whether the guess was right, with nothing ever stored.
    """
    blind = games.play(before).face_down()
    try:
        _add_each(
            blind,
            facts,
            lambda fact: blind.enforce(blind.spell_out(fact)),
            lambda: blind.play(HandClosed()),
        )
    except (_RefusedAt, CannotApply, CardspeakError) as public:
        error = public
    else:  # Only hidden cards stand in the way, so the caller may learn that and no more.
        if len(facts) > 1:
            unplaced = _RefusedAt(0, [HIDDEN_CARDS.found(None, None)])
            return _refusal(unplaced, before, [], reader, language)
    if isinstance(error, _RefusedAt):
        return _refusal(error, before, facts, reader, language)
    return error


def _refusal(
    refused: _RefusedAt,
    before: Sequence[Fact],
    facts: Sequence[Fact],
    reader: Reader,
    language: str,
) -> Rejected:
    """Builds the refusal. A breach that depends on hidden cards is worded only in general terms."""
    place, breaches = refused.place, refused.breaches
    # The call's facts are not stored, so they must not turn up the cards of those that are.
    sent = visible_facts([*before, *facts[: place + 1]], reader)[len(before) :]
    hand = games.play([*visible_facts(before, reader), *sent[:place]])
    state = state_pb2.HandState()
    describe(hand, state)
    refusal = service_pb2.Refusal(
        rule=breaches[0].rule.id, legal_actions=state.legal_actions, fact=place
    )
    seen = _visible_breaches(hand, sent[place]) if facts else hand.findings()
    worded = {(found.rule.id, found.seat): found.says for found in seen}
    causes = []
    for found in breaches[:FINDINGS_SHOWN]:
        rule = found.rule
        causes.append(worded.get((rule.id, found.seat)) or in_general(rule))
        refusal.findings.add(
            rule=rule.id,
            severity=rule.severity,
            player=None if found.seat is None else hand.opening.players[found.seat],
            message=word(causes[-1], language),
            cites=rule.cites,
        )
    return Rejected(
        say("service.refused", rule=refusal.rule, cause=causes[0]), Reason.REFUSED, refusal
    )


def _visible_breaches(hand: Hand, fact: Fact) -> list[Finding]:
    """Returns a fact's breaches, given both it and the hand as the reader may see them."""
    try:
        hand.enforce(fact)
    except Refused as refused:
        return refused.breaches
    except CannotApply:  # The fact is wholly hidden from this reader.
        pass
    return []
