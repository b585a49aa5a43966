"""Two records of one hand: do they contradict, or does one merely know more?"""

from collections.abc import Sequence

from msgspec.structs import replace

from cardspeak.domain import games
from cardspeak.domain.cards import known
from cardspeak.domain.facts import Fact, HandClosed
from cardspeak.domain.hand import Hand
from cardspeak.domain.poker.facts import FinishingStack, HoleCards, Muck, Payout, Show
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.projections.poker.books import open_books

_NOT_PLAY = (HoleCards, Show, Muck, Payout, FinishingStack, HandClosed)


def contradict(one: Sequence[Fact], other: Sequence[Fact]) -> bool:
    """A record that stops sooner, or hides cards that the other shows, contradicts nothing."""
    if (rules := games.pinned_rules(one[0])) and type(one[0]) is type(other[0]):
        other = games.under(rules, other)
    first, second = games.play(one), games.play(other)
    if replace(first.opening, details=second.opening.details) != second.opening:
        return True
    if any(a != b for a, b in zip(_play(first), _play(second), strict=False)):
        return True
    if not (isinstance(first, PokerHand) and isinstance(second, PokerHand)):
        return False
    for mine, theirs in zip(first.holes, second.holes, strict=True):
        if len({*known(mine), *known(theirs)}) > max(len(mine), len(theirs)):
            return True
    ours, others = open_books(first).readings, open_books(second).readings
    return bool(first.over and second.over and ours and others) and not any(
        reading in others for reading in ours
    )


def _play(hand: Hand) -> list[Fact]:
    return [fact for fact in hand.facts[1:] if not isinstance(fact, _NOT_PLAY)]
