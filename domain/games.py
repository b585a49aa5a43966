"""The table of game families. A hand's first event says which family plays it.

A layer that treats families differently has one table of its own, keyed by `Family`.
"""

from collections.abc import Callable, Sequence
from typing import Any, Final

from msgspec.structs import replace

from cardspeak.domain.facts import CannotApply, Fact, Opening, UnsupportedHand
from cardspeak.domain.hand import Hand
from cardspeak.domain.open_face import facts as open_face
from cardspeak.domain.open_face.hand import OpenFaceHand
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.phrases import say
from cardspeak.domain.poker import facts as poker
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.thirteen import facts as thirteen
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.domain.thirteen.house import ThirteenRules

HouseRules = PokerRules | ThirteenRules | OpenFaceRules


class Family:
    """Games that share their facts and their house rules."""

    def __init__(
        self,
        name: str,
        opening: type[Opening],
        start: Callable[[Any], Hand],
        rules: type[HouseRules] | None,
        players: range,
        *,
        has_look_alikes: bool = False,
    ) -> None:
        self.name, self.opening, self.start = name, opening, start
        self.rules, self.players = rules, players
        # Two hands may leave the same record, as when everyone folds to the big blind.
        self.has_look_alikes = has_look_alikes


POKER: Final[Family] = Family(
    "poker", poker.PokerStarted, PokerHand, PokerRules, poker.PLAYERS, has_look_alikes=True
)
THIRTEEN: Final[Family] = Family(
    "thirteen", thirteen.ThirteenStarted, ThirteenHand, ThirteenRules, thirteen.PLAYERS
)
OPEN_FACE: Final[Family] = Family(
    "open-face", open_face.OpenFaceStarted, OpenFaceHand, OpenFaceRules, open_face.PLAYERS
)
NOT_COVERED: Final[Family] = Family("unsupported", UnsupportedHand, Hand, None, range(0))
FAMILIES: Final = (POKER, THIRTEEN, OPEN_FACE, NOT_COVERED)

_BY_OPENING: Final[dict[type[Fact], Family]] = {family.opening: family for family in FAMILIES}


def family_of(opening: Fact) -> Family:
    return _BY_OPENING[type(opening)]


def family_ruled_by(rules: HouseRules) -> Family:
    return next(family for family in FAMILIES if family.rules is type(rules))


def start(opening: Fact) -> Hand:
    return family_of(opening).start(opening)


def play(facts: Sequence[Fact]) -> Hand:
    opening, *rest = facts
    hand = start(opening)
    for fact in rest:
        hand.play(fact)
    return hand


def play_spelled_out(facts: Sequence[Fact]) -> Hand:
    """Like `play`, but the hand's `facts` get their implied amounts, as they do when stored."""
    hand = start(facts[0])
    for fact in facts[1:]:
        hand.play(hand.spell_out(fact))
    return hand


def pinned_rules(opening: Fact) -> HouseRules | None:
    rules: HouseRules | None = getattr(opening, "rules", None)
    return rules


def under(rules: HouseRules, facts: Sequence[Fact]) -> list[Fact]:
    """The same facts with other house rules pinned."""
    opening, *rest = facts
    if family_of(opening).rules is not type(rules):
        raise CannotApply(say("error.rules-of-another-game"))
    return [replace(opening, rules=rules), *rest]
