"""What the readers and writers of poker hands share: dead money, and a variant's cards."""

from typing import Final

from cardspeak.domain import games
from cardspeak.domain.facts import Fact
from cardspeak.domain.poker.facts import Board, Forced, HoleCards, UpCards
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.variants import VARIANTS, Game
from cardspeak.formats.input.limits import BOARD_CARDS, CARDS_AT_ONCE
from cardspeak.formats.input.records import bad

DEAD_MONEY: Final = (Forced.ANTE, Forced.DEAD_BLIND)  # These posts do not count towards a call.
# For each game, the size of each deal to the board, such as [3, 1, 1].
BOARD_DEALS: Final = {
    game: [street.board for street in variant.streets if street.board]
    for game, variant in VARIANTS.items()
}
# Compiled code looks a Final name up more quickly than an imported one.
_HOLE_CARDS: Final = HoleCards
_UP_CARDS: Final = UpCards
_BOARD: Final = Board


def usual_hole_count(game: Game, held: list[int]) -> int:
    """The allowed number of hole cards that is commonest in `held`. A tie goes to the smaller."""
    return max(VARIANTS[game].hole_counts, key=held.count)


def check_card_counts(game: Game, facts: list[Fact], near: str = "") -> None:
    """Refuse a record that piles up so many cards that ranking them would be slow.

    Only the engine knows where the cards end up, so a hand that may be over the limit is played.
    """
    dealt = largest = 0
    for fact in facts:
        if type(fact) is _HOLE_CARDS or type(fact) is _UP_CARDS:
            dealt += len(fact.cards)
        elif type(fact) is _BOARD:
            largest = max(largest, len(fact.cards))
    deals = len(BOARD_DEALS[game]) or VARIANTS[game].last_street
    if dealt <= CARDS_AT_ONCE and deals * largest <= BOARD_CARDS:
        return
    hand = games.play(facts)
    assert isinstance(hand, PokerHand)
    holes, boards = hand.cards.holes, hand.board.runs
    if max(map(len, holes)) > CARDS_AT_ONCE or max(map(len, boards)) > BOARD_CARDS:
        raise bad("cards-in-play", near, hand=CARDS_AT_ONCE, board=BOARD_CARDS)
