"""PokerStars' text files, and those that converters write under its name."""

import re
from collections.abc import Sequence
from functools import lru_cache

from cardspeak.formats.sites import converters, stars_layout, tournament_lines
from cardspeak.formats.sites.grammar import Site
from cardspeak.formats.sites.sheet import Habits, Sheet

_TOURNAMENT = re.compile(r"(?i)Tournament ?# ?(\d+)")
_GAME = re.compile(
    r"(?i)(?:[\w+'/-]{1,12} ){0,3}?"
    r"(?:Hold'?em|Omaha|Stud|Razz|Draw|Bad(?:ugi|[ae]u?ce?y)|Courchevel|Pineapple|Irish|Fusion)"
    r"[^(),]{0,30}Limit(?: Pre-Flop, No Limit Post-Flop)?"
)
_BUY_IN = re.compile(r"(?i)^.{0,40}?#\d+, (?=\S{0,9}\d|Free)\S{1,40} (?:(?-i:[A-Z]{3}) )?")
_DATE = re.compile(r"[0-9][0-9]{3}[/-][0-9][0-9]?[/-][0-9]")
_PRICE = re.compile(r"#\s?\d+, ?((?:[^\s\d]{0,4}\d[\d.,]*+\s?\+\s?){1,2}[^\s\d]{0,4}\d[\d.,]*+)")
_LAST_EARLY_YEAR = "2009"


@lru_cache(maxsize=256)
def _tournament_and_game(about: str) -> tuple[str, str]:
    tournament, game = _TOURNAMENT.search(about), _GAME.search(_BUY_IN.sub("", about))
    return tournament[1] if tournament else "", game[0] if game else ""


def _heading(sheet: Sheet, text: str) -> None:
    if "{" in text:
        text = re.sub(r"^\s*+\{[^{}]*+\}", "", text)  # Drop a home game's {club name}.
    when = _DATE.search(text)
    about = text[: when.start()] if when else text
    if when:
        # Prefer the bracketed Eastern Time, which every export has. The local zone may be `CUST`.
        sheet.played_at(text[when.start() :].rpartition("[")[2])
    sheet.tournament, game = _tournament_and_game(about)
    if sheet.tournament and (price := _PRICE.search(about)):
        tournament_lines.buy_in(sheet, price[1])
    if game or when:
        sheet.play(game or about.partition("(")[0])
    sheet.pot_limit_preflop = "pre-flop" in sheet.game_name.lower()
    sheet.priced_in(about)
    stars_layout.read_level(sheet, about)


def _after(sheet: Sheet, lines: Sequence[str]) -> None:
    converters.recognise(sheet, lines)
    if sheet.converted:
        converters.allow_for_omissions(sheet, lines)
    elif len(sheet.active) == 2 and "" < sheet.timestamp[0][:4] <= _LAST_EARLY_YEAR:
        sheet.preset = "pokerstars-early"


SITE = Site(
    Habits("PokerStars", "pokerstars", silent_mucks=False, marks_absence=True, exact_summary=True),
    r"PokerStars(?: Zoom| Home Game| Home)? (?:Hand|Game) [#] (\w[\w-]{0,39})\s*[:]",
    _heading,
    stars_layout.PLAY,
    stars_layout.SUMMARY,
    rare=converters.LINES,
    chat=r'.{1,60} said, ".*"$',
    after=_after,
)
