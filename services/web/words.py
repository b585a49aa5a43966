"""Wording for the page: the request's language, the labels, and cards with suit symbols."""

from decimal import Decimal

from aiohttp import web

from cardspeak.domain.cards import JOKER, NAMES, RANKS, UNKNOWN, Card, Cards
from cardspeak.domain.phrases import Faces, Phrase, Value
from cardspeak.formats.report.layout import escape_controls
from cardspeak.formats.wording import catalogue, word
from cardspeak.projections.rulebook import RULEBOOK
from cardspeak.services.calls.headers import accepted_language
from cardspeak.services.web.context import Json

# The groups of wording keys that are sent to the page's scripts.
_GROUPS = (
    "page",
    "heading",
    "verdict",
    "severity",
    "column",
    "street",
    "row",
    "replay",
    "audit",
    "join",
    "excess",
    "rates",
    "conclusion",
    "fairness",
    "fraud",
    "ring",
    "entry",
)
_SUIT_SYMBOLS = "♣♦♥♠"


def language_in(request: web.Request) -> str:
    return accepted_language(request.headers.get("Accept-Language", ""))


def labels(language: str) -> Json:
    texts = catalogue(language)
    words = {key: text for key, text in texts.items() if key.partition(".")[0] in _GROUPS}
    for family, rules in RULEBOOK.items():
        for rule in rules:  # Rules of two families, or of two severities, may share an id.
            words.setdefault(f"rule.{rule.id}", texts[f"rule.{family}.{rule.id}.{rule.severity}"])
    return {"language": language, "words": words}


def worded(value: Value, language: str) -> str:
    return word(_for_screen(value), language)


def for_screen(phrase: Phrase) -> Phrase:
    """The phrase with its cards written as A♠ 10♥, and its amounts as 12,500."""
    values = {name: _for_screen(item) for name, item in phrase.values.items()}
    if values.get("leading") == "T":  # The rank that names a 十三支 row.
        values["leading"] = "10"
    return Phrase(phrase.key, values)


def card_names(cards: Cards) -> list[str]:
    return [NAMES[card] for card in cards]


def rank_of(card: Card) -> str:
    # A card is 4 * rank + suit.
    return RANKS[card >> 2].replace("T", "10")


def _for_screen(value: Value) -> Value:
    if isinstance(value, Faces):
        return " ".join(map(_card_text, value.cards))
    if isinstance(value, str):  # A right-to-left name must not reorder the text after it.
        return escape_controls(value)
    if isinstance(value, Decimal):
        return f"{value:,f}"
    if isinstance(value, list):
        return [_for_screen(item) for item in value]
    return for_screen(value) if isinstance(value, Phrase) else value


def _card_text(card: Card) -> str:
    if card in (UNKNOWN, JOKER):
        return "★" if card == JOKER else NAMES[card]
    return rank_of(card) + _SUIT_SYMBOLS[card & 3]
