"""From a hand's first event to the game that plays it."""

from collections.abc import Sequence

from msgspec.structs import replace

from cardspeak.domain.facts import CannotApply, Fact, Opening
from cardspeak.domain.hand import Hand
from cardspeak.domain.phrases import say
from cardspeak.domain.poker.facts import PokerStarted
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.thirteen.facts import ThirteenStarted
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.domain.thirteen.house import ThirteenRules

HouseRules = PokerRules | ThirteenRules


def start(opening: Fact) -> Hand:
    if isinstance(opening, PokerStarted):
        return PokerHand(opening)
    if isinstance(opening, ThirteenStarted):
        return ThirteenHand(opening)
    assert isinstance(opening, Opening)
    return Hand(opening)


def play(facts: Sequence[Fact]) -> Hand:
    hand = start(facts[0])
    for fact in facts[1:]:
        hand.play(fact)
    return hand


def play_spelled_out(facts: Sequence[Fact]) -> Hand:
    """The hand's `facts` are then as they are stored."""
    hand = start(facts[0])
    for fact in facts[1:]:
        hand.play(hand.spell_out(fact))
    return hand


def pinned_rules(opening: Fact) -> HouseRules | None:
    return opening.rules if isinstance(opening, PokerStarted | ThirteenStarted) else None


def under(rules: HouseRules, facts: Sequence[Fact]) -> list[Fact]:
    """The same facts with other house rules pinned."""
    opening, *rest = facts
    if isinstance(opening, PokerStarted) and isinstance(rules, PokerRules):
        return [replace(opening, rules=rules), *rest]
    if isinstance(opening, ThirteenStarted) and isinstance(rules, ThirteenRules):
        return [replace(opening, rules=rules), *rest]
    raise CannotApply(say("error.rules-of-another-game"))
