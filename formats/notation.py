"""Reads cards, amounts and currencies as people write them."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import Final

from cardspeak.domain.cards import JOKER, NAMES, RANKS, SUITS, UNKNOWN, Card, Cards
from cardspeak.domain.money import MAX_CHIPS, MAX_SCALE, places
from cardspeak.formats.input import limits
from cardspeak.formats.input.records import bad, quote

Number = int | Decimal

_NO_CARD: Final = -1
# A fast lookup of a card's name: the card `Ah` is at index ord("A") * 128 + ord("h").
_BY_ASCII_PAIR: Final = [_NO_CARD] * 128 * 128
for _card, _name in enumerate(NAMES):
    _BY_ASCII_PAIR[ord(_name[0]) * 128 + ord(_name[1])] = _card
_BY_LOWER_NAME: dict[str, Card] = {name.lower(): card for card, name in enumerate(NAMES)}
_BY_LOWER_NAME |= {f"{rank.lower()}?": UNKNOWN for rank in RANKS}
_BY_LOWER_NAME |= {f"?{suit}": UNKNOWN for suit in SUITS}

_SYMBOLS = "♣♦♥♠♧♢♡♤"
_LETTERS = str.maketrans(dict(zip(_SYMBOLS, SUITS * 2, strict=True)))
# Jokers become `xx`. U+FE0E and U+FE0F, invisible selectors of text or emoji style, are dropped.
_SPELLINGS = str.maketrans({"🃏": "xx", "\ufe0e": None, "\ufe0f": None})
# The suits as they are said in Taiwan, on the mainland and in Hong Kong, and emoji typed for them.
SUIT_WORDS: dict[str, str] = {
    **dict.fromkeys(["黑桃", "葵扇"], "♠"),
    **dict.fromkeys(["紅心", "红心", "紅桃", "红桃", "愛心", "爱心", "❤"], "♥"),
    **dict.fromkeys(["方塊", "方块", "方片", "方磚", "紅磚", "磚塊", "階磚", "菱形"], "♦"),
    **dict.fromkeys(["梅花", "草花", "黑梅", "🍀", "☘"], "♣"),
}
_WORDS = re.compile("|".join([*SUIT_WORDS, "[大小]?鬼牌?", "[大小]王", "joker"]), re.IGNORECASE)
_CARD = re.compile(r"[^\s,、/|_‐-―−-]{1,2}")  # Finds `ah` and `kd` in `ahkd`, `ah, kd` or `ah-kd`.

# Unambiguous thousands: `1,000,000`, `1,000.50`, `1 000`, `1'000` or `1_000`, but not `1,000`.
_GROUPED = re.compile(r"\d{1,3}(,\d{3}){2,}|\d{1,3}(,\d{3})+\.\d+|\d{1,3}([_' ]\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"\d+,\d{1,2}")
_PLAIN_NUMBER = re.compile(r"(\d{1,30}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,2})?")


def read_cards(text: str) -> Cards:
    return plain_cards(text) or _read_typed(text)


def plain_cards(text: str, start: int = 0) -> Cards:
    """Cards written as `AhKd`, from `start` on. Empty if they are written any other way."""
    length = len(text) - start
    if length == 4:  # Most are two hole cards, which need no list.
        first, second = _card_at(text, start), _card_at(text, start + 2)
        return () if first == _NO_CARD or second == _NO_CARD else (first, second)
    if length % 2 or length > 2 * limits.CARDS_AT_ONCE:
        return ()
    cards = tuple([_card_at(text, at) for at in range(start, len(text), 2)])
    return () if any(card == _NO_CARD for card in cards) else cards


def _card_at(text: str, at: int) -> Card:
    rank, suit = ord(text[at]), ord(text[at + 1])
    return _BY_ASCII_PAIR[rank * 128 + suit] if rank < 128 and suit < 128 else _NO_CARD


def with_symbols(text: str) -> str:
    """The text with each suit's name as its symbol, and each joker's as `Xx`."""
    return _WORDS.sub(lambda word: SUIT_WORDS.get(word[0], "Xx"), text)


def _read_typed(text: str) -> Cards:
    """Read cards, allowing `10` for `T`, suit symbols or names, any case or width, and gaps."""
    folded = with_symbols(unicodedata.normalize("NFKC", text).translate(_SPELLINGS))
    folded = folded.lower().replace("10", "t")
    cards = []
    for token in _CARD.findall(folded):
        # A suit symbol may come first, so `♠a` is reversed to `a♠`.
        name = (token[::-1] if token[0] in _SYMBOLS else token).translate(_LETTERS)
        if name not in _BY_LOWER_NAME:
            raise bad(
                "card", text, card=token.capitalize(), cards=quote(text), nearest=_nearest(name)
            )
        cards.append(_BY_LOWER_NAME[name])
    if len(cards) > limits.CARDS_AT_ONCE:
        raise bad("too-many-cards", text, limit=limits.CARDS_AT_ONCE)
    return tuple(cards)


def _nearest(name: str) -> str:
    """A card to suggest for a misspelt one, keeping its rank or suit if either is valid."""
    if name[0] == "x":
        return NAMES[JOKER]
    rank = next((letter for letter in name.upper() if letter in RANKS), "T" if "0" in name else "A")
    return rank + next((letter for letter in reversed(name) if letter in SUITS), "s")


@lru_cache(maxsize=256)
def coin_places(code: str, symbol: str = "") -> int:
    """The decimal places of a currency's smallest coin. Play chips have no decimal places."""
    if len(code) != 3 or not code.isalpha():
        return 2 if {code, symbol} & {"$", "€", "£"} else 0
    if code in ("USD", "EUR", "GBP"):  # The usual currencies skip the slow import below.
        return 2
    from iso4217 import Currency

    listed = next((each.exponent for each in Currency if each.code == code), None)
    return 2 if listed is None else listed


def read_number(value: object, field: str, *, signed: bool = False) -> Number:
    """A finite amount within the limits, from a TOML number or from text."""
    number = _from_text(value, field) if isinstance(value, str) else value
    if isinstance(number, bool) or not isinstance(number, int | Decimal):
        raise bad("number", field, field=field, value=quote(value))
    if isinstance(number, Decimal):
        if not number.is_finite():
            raise bad("number", field, field=field, value=quote(value))
        if places(number) > MAX_SCALE:
            raise bad("too-fine", field, field=field, value=quote(value), limit=MAX_SCALE)
    if not -MAX_CHIPS <= number <= MAX_CHIPS:
        raise bad("too-large", field, field=field)
    if number < 0 and not signed:
        raise bad("negative", field, field=field, value=quote(value))
    return number


def _from_text(text: str, field: str) -> Number:
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    sign = "-" if plain.startswith("-") else ""
    digits = (plain[1:] if plain.startswith(("+", "-")) else plain).strip("$€£¥ ")
    if _GROUPED.fullmatch(digits):
        digits = re.sub("[,_' ]", "", digits)
    elif _DECIMAL_COMMA.fullmatch(digits):
        digits = digits.replace(",", ".")
    elif re.fullmatch(r"\d{1,3},\d{3}", digits):
        whole, decimal = digits.replace(",", ""), digits.replace(",", ".")
        raise bad("ambiguous-number", field, field=field, value=text, whole=whole, decimal=decimal)
    if not _PLAIN_NUMBER.fullmatch(digits):
        raise bad("number", field, field=field, value=quote(text))
    return int(sign + digits) if digits.isdecimal() else Decimal(f"{Decimal(sign + digits):f}")
