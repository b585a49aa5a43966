"""From facts to a ruling. Every command comes through here."""

from collections.abc import Sequence

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, UnsupportedHand
from cardspeak.domain.findings import UNSUPPORTED
from cardspeak.domain.hand import Hand
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.projections.poker.settlement import settle_poker
from cardspeak.projections.ruling import Ruling, Status
from cardspeak.projections.thirteen.settlement import settle_thirteen


def replay(facts: Sequence[Fact]) -> Ruling:
    return rule_on(games.play(facts))


def rule_on(hand: Hand) -> Ruling:
    if isinstance(hand, PokerHand):
        return settle_poker(hand)
    if isinstance(hand, ThirteenHand):
        return settle_thirteen(hand)
    assert isinstance(hand.opening, UnsupportedHand)
    return Ruling(hand.opening, Status.OPEN, [UNSUPPORTED.found(0, None, game=hand.opening.game)])
