"""PokerStars' layout as converters write it, for hands of Ignition, PokerNow, GGPoker and others.

A converter does not sign a hand, so it is detected by things that PokerStars never writes.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Final

from cardspeak.domain.poker.facts import Forced
from cardspeak.domain.poker.variants import Game, Limit
from cardspeak.formats.input import limits
from cardspeak.formats.sites import ggpoker
from cardspeak.formats.sites.entries import WAGERS, BoardDeal, SheetEntry, Verb
from cardspeak.formats.sites.grammar import Handler, Lines
from cardspeak.formats.sites.sheet import Sheet
from cardspeak.formats.sites.stars_layout import ALL_IN
from cardspeak.formats.sites.unparsed import UnknownLine

_OWN_NUMBER = re.compile(r"[0-9]{1,13}")
_OTHER_ROOM = re.compile(r"poker ?now|convert|ignition|bovada|bodog|pokerbros|pppoker|clubgg")
_PLAY = (*WAGERS, Verb.BOARD)
_OTHER_SPELLINGS = (".00 in chips", "\nTotal pot:")


def recognise(sheet: Sheet, lines: Sequence[str]) -> None:
    text = "\n".join(lines)
    posts_late = sheet.posts and sheet.deal_line and sheet.posts[0].line > sheet.deal_line
    if (
        sheet.timestamp[2] != "ET"
        or not _OWN_NUMBER.fullmatch(sheet.number)
        or _OTHER_ROOM.search(sheet.table.lower())
        or any(spelling in text for spelling in _OTHER_SPELLINGS)
        or posts_late
        or _pays_only_in_summary(sheet)
    ):
        sheet.mark_converted()


def allow_for_omissions(sheet: Sheet, lines: Sequence[str]) -> None:
    """Fill in, or mark as unknown, what a converter leaves out or only guesses."""
    _fill_from_summary(sheet)
    sheet.may_be_hi_lo = sheet.game is Game.OMAHA
    if sheet.level == (0, 0) and not sheet.posts:
        # A bomb pot: its antes are written as bets, and any second board is lost.
        stakes = UnknownLine(lines[0][: limits.NAME_CHARS], could_move_money=True)
        sheet.entries.insert(0, SheetEntry(sheet.first_line, Verb.UNREAD, "", stakes))
    elif _heading_gives_short_blind(sheet):
        wagers = sheet.entries_of(Verb.CALL, Verb.RAISE_TO)
        if wagers and wagers[0].verb is Verb.CALL:  # The call shows the real blind.
            sheet.level = None
        sheet.limit = Limit.UNKNOWN if sheet.limit is Limit.POT_LIMIT else sheet.limit


def _heading_gives_short_blind(sheet: Sheet) -> bool:
    """Whether the heading's big blind equals an all-in post, so may be copied from a short one."""
    return sheet.level is not None and any(
        post.amount == sheet.level[1] and sheet.stacks[post.name] == sheet.posted_by(post.name)
        for post in sheet.posts_of(Forced.BIG_BLIND)
    )


def _fill_from_summary(sheet: Sheet) -> None:
    """Add the payouts, or an all-in's board, where a converter gives them only in the summary."""
    if _pays_only_in_summary(sheet):
        sheet.paid = True
        sheet.entries = [
            e._replace(verb=Verb.COLLECT) if _is_winnings(e) else e for e in sheet.entries
        ]
    boards = sheet.entries_of(Verb.STATED_BOARD)
    if len(boards) == 1 and len(sheet.active - sheet.folded) > 1:
        _deal_the_rest(sheet, boards[0])


def _is_winnings(entry: SheetEntry) -> bool:
    return entry.verb is Verb.STATED_WINNINGS and entry.value > 0


def _pays_only_in_summary(sheet: Sheet) -> bool:
    stated = not sheet.paid and any(map(_is_winnings, sheet.entries))
    return stated and not sheet.entries_of(Verb.CASH_OUT, Verb.UNREAD)


def _deal_the_rest(sheet: Sheet, summary: SheetEntry) -> None:
    last_street = max((entry.value.street for entry in sheet.entries_of(Verb.BOARD)), default=0)
    play = [at for at, entry in enumerate(sheet.entries) if entry.verb in _PLAY]
    after_play = max(play, default=-1) + 1
    sheet.entries[after_play:after_play] = [
        SheetEntry(summary.line, Verb.BOARD, "", BoardDeal(1, street, cards))
        for street, (start, end) in enumerate(pairwise(sheet.variant.board_sizes), 1)
        if street > last_street and (cards := summary.value[start:end])
    ]


def _converted(lines: Lines) -> Lines:
    """The same table, where matching any line also marks the hand as converted."""

    def marking(handler: Handler) -> Handler:
        def read(sheet: Sheet, *values: str) -> None:
            handler(sheet, *values)
            sheet.mark_converted()

        return read

    return {pattern: marking(handler) for pattern, handler in lines.items()}


# Ignition's lines about seats and stacks, which may appear anywhere and often name nobody.
IGNITION_NOTICES: Final[str] = (
    r"(?:Table (?:enter|leave) user|(?:Enter|Leave)\(Auto\)|Sit out(?: \(wait for bb\))?|Re-join"
    r"|Seat (?:stand|sit out|sit down|re-join)|Stand|Ranking \d+|Set dealer[^:]*"
    r"|(?:Draw for dealer|Prize (?:Cash|Tournament Ticket)) .*"
    r"|(?:Table deposit|Rebuyin|Addon|Double rebuys) {money})"
)

_POSTS = "{player}: posts (?:an? |the )?"
_OF = "(?: of)? {amount}" + ALL_IN

LINES: Lines = _converted(
    {
        "{player}: raises to {amount}" + ALL_IN: Sheet.raise_to,
        r"{player}: folds \((?:timeout|disconnect|auth|blind disconnected)\)": Sheet.fold,
        r"{player}: checks \((?:timeout|disconnect|auth)\)": Sheet.check,
        "{player}: (?:is |goes )?all-in {amount}": Sheet.all_in,
        _POSTS + "ante" + _OF: Sheet.post_ante,
        _POSTS + "small blind" + _OF: Sheet.post_small,
        _POSTS + "big blind" + _OF: Sheet.post_big,
        _POSTS + "straddle" + _OF: Sheet.straddle,
        _POSTS + "(?:missing|missed|dead) small blind" + _OF: Sheet.post_dead,
        _POSTS + "(?:(?:missing|missed) big blind|chip)" + _OF: Sheet.post_live,
        _POSTS + "(?:dead(?: chip| blind)?|small and big blinds)" + _OF: Sheet.post_both,
        "{player}: posts {amount}" + ALL_IN: Sheet.post_live,
        "{player}: does(?:n't| not) show(?: hand)? {cards}.*": Sheet.holds,
        "{player}: mucks(?: hand)? {cards}.*": Sheet.muck,
        "{player} (?:collected|wins) {amount}": Sheet.collect,
        "(?:Undealt cards|Rabbit hunt).*": Sheet.ignore,
        **ggpoker.OWN_LINES,
        "{player}: Table deposit {money}": Sheet.buys_chips,
        "(?:.{1,60}: )?" + IGNITION_NOTICES: Sheet.ignore,
    }
)
