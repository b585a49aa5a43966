"""Cards as the sites write them. Some clients translate the ranks and the suits."""

import re
from collections.abc import Collection
from functools import cache, lru_cache

from cardspeak.domain.cards import UNKNOWN, Card, Cards

# Ten to ace, then clubs, diamonds, hearts and spades.
_SPELLINGS = {
    "english": ("t j q k a", "cdhs"),
    "dutch": ("t b v h a", "cdhs"),
    "german": ("t b d k a", "cdhs"),
    "swedish": ("t kn d k e", "cdhs"),
    "danish": ("t b d k e", "cdhs"),
    "russian": ("t в д к т", "cdhs"),
    "russian-as-latin": ("t â ä ê ò", "cdhs"),  # Windows-1251, taken for Windows-1252.
    "spanish": ("t j q k a", "tdcp"),
    "french": ("t v d r a", "tkcp"),
    "portuguese": ("t j q k a", "poce"),
    "italian": ("t j q k a", "fqcp"),
}
_GAP = re.compile(r"[\s,]+")


@cache
def _deck(spelling: str) -> dict[str, Card]:
    faces, suits = _SPELLINGS[spelling]
    ranks = [*enumerate([*"23456789", *faces.split()]), (8, "10")]
    deck = dict.fromkeys(("x", "xx", "??", "-"), UNKNOWN)
    for rank, name in ranks:
        for suit, letter in enumerate(suits):
            deck[name + letter] = deck[letter + name] = 4 * rank + suit
    return deck


def _names(text: str) -> list[str]:
    return [name for name in _GAP.split(text.lower()) if name]


@lru_cache(maxsize=1 << 14)
def cards_in(text: str, spelling: str) -> Cards | None:
    """None if any of them is no card."""
    deck, names = _deck(spelling), _names(text)
    return tuple([deck[name] for name in names]) if deck.keys() >= set(names) else None


def spelling_of(lists: Collection[str]) -> str:
    """The first spelling that has the most of a hand's cards."""
    names = set(_names(" ".join(lists)))
    if _deck("english").keys() >= names:
        return "english"
    return max(_SPELLINGS, key=lambda spelling: len(names & _deck(spelling).keys()))
