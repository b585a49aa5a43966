"""Describes text that no pattern fits: a line inside a hand, or text outside any hand."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input import limits
from cardspeak.formats.input.records import Found, Unreadable, quote
from cardspeak.formats.input.sources import stem
from cardspeak.formats.sites.amounts import AMOUNT, BaseUnits, base_units
from cardspeak.formats.sites.other_rooms import room_by_layout, room_by_name

# Few files need these patterns, so they are left for `re` to compile on first use.
_SUMMARY = (
    r"(?im)^[ \t]*+(?:(?:PokerStars |Full Tilt Poker )?Tournament (?:#\d+,|Summary)"
    r"|Winamax Poker - Tournament summary|\*{5} ?.{0,30}Tournament Summary|You finished )"
    r"|\"tournament_finishes_and_winnings\"|\"ots\" ?:"
)
_PLAY = (
    r"(?im)^[ \t]*+Seat #?\d+ ?[:-]|\b(?:posts (?:the )?(?:small|big) blind|dealt to)\b"
    r"|^\*{3} ?(?:hole cards|flop|summary)|: (?:folds|checks|calls|raises)\b"
)
_POKERNOW_LEDGER = r"(?i)player_nickname\W{1,3}player_id\W"

_IS_A_SUMMARY = say("error.site.tournament-summary")
_MOST_AMOUNTS = 8
# An amount, but not the number in `2x`, `5%`, `#12`, `3rd` or `14:15`.
_AMOUNT = rf"(?<![\w#:/.,]){AMOUNT}(?![\w%/]|[:.,]\d)"
_CARD = "(?:[2-9tjqka]|10)[cdhs♣♦♥♠]"
# Brackets may hold cards in any language, unless all they hold is one word, as in `[VIP]`.
_CARDS = (
    rf"(?i)\[(?!\s*(?!{_CARD})[a-z]{{3,}}\s*\])[^\]]*[a-z♣♦♥♠][^\]]*\]"
    rf"|\b(?:{_CARD}[ ,]*){{2,7}}(?!\w)"
)
# These words count only in a line that also has a player or an amount.
_PLAY_WORD = (
    r"(?i)\ball.?in|\b(?:bet(?:s|ting)?|wins?|won|pots?|antes?|fees?|dead|tips?|takes?|gets?)\b"
    r"|\b(?:call|rais|post|collect|pa[yi]|cash|blind|straddl|refund|return|rake|insur|fold|check"
    r"|muck|jackpot|uncalled|receiv|disconnect|kill|bring|complet|discard|pat\b)"
)
# A line with these is about the hand as a whole, or is a tag or an object from the middle of it.
_WHOLE_HAND = (
    r"(?i)\b(?:cancell?ed|void(?:ed)?|misdeal|aborted|runs? (?:it )?twice)\b|^street\W*\w"
    r"|^seat\W*\d|^\W*(?:\w+ )?(?:flop|turn|river)\W*(?:\[|$)|^[<{].*\d"
    r"|^\W*[*]\W*(?:\w+\W+){0,2}(?:street|draw)\b"
)
# An action. If the line has no known name, the action is by a player who is not seated.
_ACTION = r"(?i)^\S.{0,40}\b(?:folds|checks|calls|bets|raises|posts|collected)\b"


def describe(text: str) -> Phrase | None:
    """Why text about poker is not a readable hand. None for other text, such as a title."""
    if re.search(_SUMMARY, text) and not re.search(_PLAY, text):
        return _IS_A_SUMMARY
    if re.search(_POKERNOW_LEDGER, text[:200]):
        return say("error.site.pokernow-ledger")
    is_play = re.search(_PLAY, text) is not None
    if room := (is_play and room_by_name(text)) or room_by_layout(text):
        return say("error.site.other-site", site=room)
    if not is_play:
        return None
    first = quote(text.strip().partition("\n")[0].strip())
    return say("error.site.unknown-site", text=first)


def report_stray_text(
    source: str, first: int, lines: Sequence[str], too_long: bool = False
) -> list[Found]:
    says = describe("\n".join(lines)) if any(lines) else None
    if not (says or too_long):
        return []
    if says == _IS_A_SUMMARY and not too_long:
        from cardspeak.formats.summaries.reader import split  # It imports this module's readers.

        summaries = split(source, lines, first, may_have_hands=False)
        if found := [each for raw in summaries for each in raw.read()]:
            return found
    at = next((at for at, line in enumerate(lines) if line), 0)
    return [Unreadable(source, stem(source), first + at, says or say("error.unknown-format"))]


class UnknownLine(NamedTuple):
    """What an unknown line may mean. If it could move money but has no amounts, it excuses all."""

    text: str
    could_move_money: bool
    names: tuple[str, ...] = ()
    amounts: tuple[BaseUnits, ...] = ()
    may_hold_cards: bool = False


def classify_line(line: str, players: Sequence[str], *, partial: bool) -> UnknownLine:
    """Classify a line by its names, numbers and words. `players` has the longest names first."""
    text, rest = line[: limits.NAME_CHARS], line[: limits.LINE_CHARS]
    names = []
    for name in players:
        rest, found = re.subn(rf"(?<!\w){re.escape(name)}(?!\w)", " ", rest)
        names += [name] if found else []
    cut = partial or len(line) >= limits.LINE_CHARS
    if cut or re.search(_WHOLE_HAND, rest) or (not names and re.search(_ACTION, rest)):
        return UnknownLine(text, could_move_money=True)
    amounts = tuple(filter(None, map(base_units, re.findall(_AMOUNT, rest)[:_MOST_AMOUNTS])))
    about_play = bool(names or amounts) and re.search(_PLAY_WORD, rest) is not None
    return UnknownLine(text, about_play, tuple(names), amounts, re.search(_CARDS, rest) is not None)
