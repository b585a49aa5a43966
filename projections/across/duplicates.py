"""Whether two records of one hand contradict each other, or one only knows more."""

from collections.abc import Sequence
from typing import NamedTuple

from cardspeak.domain import games
from cardspeak.domain.cards import Card, Cards, known
from cardspeak.domain.facts import Fact, Opening
from cardspeak.domain.hand import Hand
from cardspeak.projections.across import checks
from cardspeak.projections.across.card_reuse import FLOP_SIZE
from cardspeak.projections.across.checks import Differs, Disagreement, EndedHand
from cardspeak.projections.across.families import summary_of, support_for
from cardspeak.projections.across.hand_pairs import pair_of, places_moved
from cardspeak.projections.replay import rule_on

MAX_RECORDS_COMPARED = 20
_LOST_IN_COPYING = (Differs.GAME, Differs.PLAY)


class RecordsOfHand(NamedTuple):
    """Indexes into a list of records."""

    agreeing: list[int]  # Records of one hand, none of which contradicts another.
    conflicting: list[int]  # Records of the same hand that contradict those.


def group_by_hand(records: Sequence[Hand], cut_short: Sequence[bool]) -> list[RecordsOfHand]:
    """Groups records by hand. Two hands may share a number, and one hand's records may disagree.

    A record that is cut short shows which hand it belongs to only by agreeing with another record,
    so the complete records are placed first.
    """
    hands: list[RecordsOfHand] = []

    def agrees(hand: RecordsOfHand, record: Hand) -> bool:
        compared = (records[at].facts for at in hand.agreeing[:MAX_RECORDS_COMPARED])
        return not any(contradict_beyond_format(other, record.facts) for other in compared)

    for at in sorted(range(len(records)), key=cut_short.__getitem__):
        possible = [
            hand
            for hand in hands[:MAX_RECORDS_COMPARED]
            if not are_two_hands(records[hand.agreeing[0]], records[at])
        ]
        if agreed := next((hand for hand in possible if agrees(hand, records[at])), None):
            agreed.agreeing.append(at)
        elif possible:
            possible[0].conflicting.append(at)
        else:
            hands.append(RecordsOfHand([at], []))
    for hand in hands:
        hand.agreeing.sort()
    return hands


def contradict(one: Sequence[Fact], other: Sequence[Fact]) -> bool:
    """Whether two records of a hand disagree. Stopping sooner or hiding cards does not count."""
    return difference(one, other) is not None


def difference(one: Sequence[Fact], other: Sequence[Fact]) -> Disagreement | None:
    if (rules := games.pinned_rules(one[0])) and type(one[0]) is type(other[0]):
        other = games.under(rules, other)
    first, second = games.play(one), games.play(other)
    return support_for(first, second).difference(first, second)


def contradict_beyond_format(one: Sequence[Fact], other: Sequence[Fact]) -> bool:
    """Like `contradict`, but between a site's own record and a copy, the game and play may differ.

    The copy's format may have no way to write a dead blind or an odd post as the site does.
    """
    found = difference(one, other)
    issued = {
        each.details.unique_number for each in (one[0], other[0]) if isinstance(each, Opening)
    }
    return found is not None and (len(issued) == 1 or found.kind not in _LOST_IN_COPYING)


def are_two_hands(first: Hand, second: Hand) -> bool:
    """Whether records with one number are of different hands, like a re-deal and its void deal."""
    ours, theirs = first.opening.details, second.opening.details
    if ours.redeal_of != theirs.redeal_of:
        return True
    if not (ours.time or ours.unique_number or theirs.unique_number) and _unalike(first, second):
        return True  # A room's own numbers start again with each game.
    if (ours.date, ours.time) == (theirs.date, theirs.time):
        return False
    # An export may repeat a number. These are two hands if one plainly follows the other.
    unnamed = checks.HandRef("", "", "")
    one, other = (summary_of(EndedHand(unnamed, hand, rule_on(hand))) for hand in (first, second))
    pairs = (pair_of(one, other), pair_of(other, one))
    return any(places_moved(pair) == 1 and 2 * pair.carried > len(pair.stayers) for pair in pairs)


def with_cards_of(others: Sequence[Sequence[Fact]], facts: Sequence[Fact]) -> list[Fact]:
    """`facts`, with unknown hole cards filled in from other records of the same hand."""
    hand = games.play(facts)
    alike = [games.play(other) for other in others if type(other[0]) is type(facts[0])]
    return support_for(hand).with_cards_of(alike, hand)


def _unalike(first: Hand, second: Hand) -> bool:
    """Whether the hands share no holding or flop, and differ in more than one respect."""
    ours, theirs = _known_cards(first), _known_cards(second)
    compared = ours.keys() & theirs.keys()
    if any(ours[place] == theirs[place] for place in compared):
        return False
    ways = bool(compared) + (first.opening.players != second.opening.players)
    return ways + support_for(first, second).other_differences(first, second, len(compared)) > 1


def _known_cards(hand: Hand) -> dict[str | None, frozenset[Card]]:
    """The known hole cards by player name, and the flop under the key None."""
    dealt = support_for(hand).cards_dealt(hand)
    places: dict[str | None, Cards] = {None: dealt.board[:FLOP_SIZE]}
    places.update(zip(hand.opening.players, dealt.holdings, strict=False))
    return {place: frozenset(known(cards)) for place, cards in places.items() if known(cards)}
