"""Reads the game and the time from a hand's heading, in any site's words."""

import datetime
import re
from functools import lru_cache
from typing import Final, NamedTuple

from cardspeak.domain.poker.variants import Game, Limit

_LOOSE_SPACES: Final = [
    (loose, loose.strip()) for loose in ("( ", "[ ", "/ ", " )", " ]", " /", " ,")
]
_NOT_COVERED = re.compile(
    r"(?i)fusion|soko|telesina|power up|drawmaha|open.?face|\bofc\b|lazy|razzd|(?:2-7|deuce).*razz"
    r"|(?:double|swap|super) (?:hold|omaha|stud|razz|draw)"
    r"|\b(?:[2-6]|five|six)[ -]?(?:cards? ?)?stud"
)
_DEUCE, _ACE = r"(?=.*(?:2-7|2 to 7|deuce))", r"(?=.*(?:a-5|a to 5|ace))"
# Each game's name, and the game if the name also says hi-lo. The first that fits wins.
_MIXED_GAMES: Final[list[tuple[str, Game | None, Game | None]]] = [
    ("razz", Game.RAZZ, None),
    ("stud(?![ei])", Game.STUD, Game.STUD_HI_LO),
    ("bade?uce?y", Game.BADEUCY, None),
    ("badace?y", Game.BADACEY, None),
    ("badugi", Game.BADUGI, None),
    (f"^{_DEUCE}.*triple.?draw|lowball ?27", Game.DEUCE_TRIPLE_DRAW, None),
    (f"^{_DEUCE}.*single.?draw", Game.DEUCE_SINGLE_DRAW, None),
    (f"^{_ACE}.*triple.?draw", Game.ACE_TRIPLE_DRAW, None),
    (f"^{_ACE}.*single.?draw", Game.ACE_SINGLE_DRAW, None),
    ("lowball|2-7|a-5", None, None),
    ("(?:5|five)[ -]?cards?[ -]?draw", Game.FIVE_CARD_DRAW, None),
    ("courchev", Game.COURCHEVEL, Game.COURCHEVEL_HI_LO),
    ("crazy.?pineapple", Game.CRAZY_PINEAPPLE, None),
    ("pineapple", Game.PINEAPPLE, None),
    ("irish(?!.*(?:open|hold|omaha))", Game.IRISH, None),
    ("draw|irish", None, None),
]
_IS_MIXED = re.compile(r"(?i)stud|razz|draw|bad[aeu]|lowball|courchev|pineapple|irish")
_TWO_BOARDS = re.compile(r"(?i)split (?:hold|omaha)|double[ -]?(?:flop|board)")
_SHORT_DECK = re.compile(r"(?i)short ?deck|six ?plus|6\+")
_OMAHA = re.compile(r"(?i)omaha|\b[pnf]lo(?!p)")
_HI_LO = re.compile(r"(?i)hi(?:gh)?[ /-]?lo|h/?l\b|(?:o|omaha ?)8\b|8 or better|stud[ /]?8\b")
_HOLDEM = re.compile(r"(?i)hold.{0,3}em|\b(?:[npf]?lhe?)\b")
_HOLE_CARDS = re.compile(r"(?i)\b([56])[ -]?card|(?:lo|omaha)[ -]?([56])\b")
_LIMITS = (
    (Limit.NO_LIMIT, re.compile(r"(?i)no[ -]?limit|\b(?:nl[ho]?|sl|бл)\b")),
    (Limit.POT_LIMIT, re.compile(r"(?i)pot[ -]?limit|\b(?:pl|lp|пл)\b|\bplo")),
    (Limit.FIXED_LIMIT, re.compile(r"(?i)limit|\b(?:fl|l|lz|л)\b")),
)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(
    r"(?<![0-9])([0-9]{1,2}):([0-9]{1,2})(?::([0-9]{1,2}))?(?: ?([AP]M)\b)?"
    r"(?: {1,2}\(?([A-Z]{2,5}(?:[+-][0-9:]{1,5})?)(?![a-z]))?"
)
# How most sites write the time. It is read without a search.
_USUAL_TIME = re.compile(
    r" ?([0-9]{4}[/-][0-9]{2}[/-][0-9]{2}) ((?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9])"
    r" ?((?![AP]M)[A-Z]{2,5}|)\]?$"
)
_YEAR_FIRST = re.compile(r"(?P<y>[0-9]{4})[/.-](?P<m>[0-9]{1,2})[/.-](?P<d>[0-9]{1,2})")
_DAY_FIRST = re.compile(
    r"(?i)\b(?P<d>[0-9]{1,2})(?P<gap>[ ./-])(?P<m>[0-9]{1,2}|" + "|".join(_MONTHS) + ")"
    r"[ ./-](?P<y>[0-9]{4})"
)
_IN_WORDS = re.compile(
    r"\b(?P<m>[A-Za-z]{3})[a-z]{0,6} (?P<d>[0-9]{1,2}),? .{5,25} (?P<y>[0-9]{4})"
)


class NamedGame(NamedTuple):
    """A field is None if the name does not give it, or if the game is not covered."""

    game: Game | None
    limit: Limit | None
    hole_cards: int | None
    two_boards: bool = False


def evenly_spaced(heading: str) -> str:
    """The heading with single spaces, and none inside brackets or around a slash."""
    heading = " ".join(heading.split())
    for loose, tight in _LOOSE_SPACES:
        if loose in heading:
            heading = heading.replace(loose, tight)
    return heading


@lru_cache(maxsize=256)
def game_named(name: str) -> NamedGame:
    limit = next((limit for limit, words in _LIMITS if words.search(name)), None)
    if _NOT_COVERED.search(name):
        return NamedGame(None, limit, None)
    two_boards = _TWO_BOARDS.search(name) is not None
    for words, game, hi_lo in _MIXED_GAMES if _IS_MIXED.search(name) else []:
        if re.search(words, name, re.IGNORECASE):
            return NamedGame(hi_lo if _HI_LO.search(name) else game, limit, None, two_boards)
    if _OMAHA.search(name):
        count = _HOLE_CARDS.search(name)
        game = Game.OMAHA_HI_LO if _HI_LO.search(name) else Game.OMAHA
        return NamedGame(game, limit, int(count[1] or count[2]) if count else None, two_boards)
    if _SHORT_DECK.search(name):
        return NamedGame(Game.SHORT_DECK, limit, None, two_boards)
    return NamedGame(Game.HOLDEM if _HOLDEM.search(name) else None, limit, None, two_boards)


def timestamp_in(text: str) -> tuple[str, str, str]:
    """The date, the time and its zone. What cannot be told for certain is left empty."""
    if usual := _USUAL_TIME.match(text):
        return _usual_date(usual[1]), usual[2], usual[3]
    text = evenly_spaced(text)
    clock = _CLOCK.search(text)
    if clock is None:
        return _date_in(text), "", ""
    hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4] == "PM")
    valid = hour < 24 and minute < 60 and second < 60
    return _date_in(text), f"{hour:02}:{minute:02}:{second:02}" if valid else "", clock[5] or ""


def in_utc(iso_time: str) -> str:
    """An ISO 8601 time as `timestamp_in` reads it. One with no offset is taken to be in UTC."""
    try:
        moment = datetime.datetime.fromisoformat(iso_time)
        if moment.utcoffset():
            return f"{moment.astimezone(datetime.UTC):%Y-%m-%d %H:%M:%S}"
    except (ValueError, OverflowError):
        pass  # It may still be a date in another spelling.
    return iso_time.replace("T", " ")


@lru_cache(maxsize=256)
def _usual_date(text: str) -> str:
    return _date_in(text)


def _date_in(text: str) -> str:
    found = _YEAR_FIRST.search(text) or _DAY_FIRST.search(text) or _IN_WORDS.search(text)
    if found is None:
        return ""
    name, day = found["m"].lower(), int(found["d"])
    month = _MONTHS.index(name) + 1 if name in _MONTHS else int(name) if name.isdigit() else 0
    if found.re is _DAY_FIRST and found["gap"] == "/" and day != month:
        if max(day, month) <= 12:
            return found["y"]  # 01/02 may be in January or in February.
        day, month = max(day, month), min(day, month)
    try:
        return datetime.date(int(found["y"]), month, day).isoformat()
    except ValueError:
        return ""
