"""CoinPoker: PokerStars' layout, with its own heading, words for all-in, and splashed pots."""

import re
from collections.abc import Sequence
from functools import lru_cache

from cardspeak.domain.poker.facts import Forced
from cardspeak.formats.sites import stars_layout
from cardspeak.formats.sites.amounts import CENT, base_units
from cardspeak.formats.sites.entries import SheetEntry, Verb
from cardspeak.formats.sites.ggpoker import drop_nominal_blinds
from cardspeak.formats.sites.grammar import Lines, Site, compiled
from cardspeak.formats.sites.sheet import Habits, Sheet
from cardspeak.formats.sites.unparsed import UnknownLine

_STAKES = compiled(r"{amount}/{amount}(?:/{money})?")
_OFFSET = re.compile(r" ([+-][0-9]{2}(?::?[0-9]{2})?)$")
_WON = compiled(r"won\W*?{amount}")


@lru_cache(maxsize=256)
def _blinds_in(stakes: str) -> tuple[str, ...]:
    found = _STAKES.fullmatch(stakes)
    return found.groups() if found else ()


def _heading(sheet: Sheet, text: str) -> None:
    about, bracket, when = text.rpartition(")")
    game, _, stakes = about.rpartition("(")
    if not bracket:
        return
    sheet.play(game)
    sheet.bomb_pot = "bomb" in game.lower()
    sheet.units(CENT)  # Even a tournament's chips have hundredths.
    if blinds := _blinds_in(stakes):
        sheet.blinds(*blinds)
    _priced_in(sheet, stakes)
    offset = _OFFSET.search(when)
    sheet.played_at(when[: offset.start()] if offset else when)
    if offset:
        sheet.timestamp = (*sheet.timestamp[:2], f"UTC{offset[1]}")


def _priced_in(sheet: Sheet, text: str) -> None:
    if "₮" in text:
        sheet.currency = "USDT"
    sheet.priced_in(text)


def _tournament(sheet: Sheet, title: str, number: str, button: str | None) -> None:
    sheet.at_table("", button)
    sheet.tournament = number
    _priced_in(sheet, title)


def _raise(sheet: Sheet, name: str, total: str) -> None:
    """Add a raise. Before the flop, its total leaves out a blind that came after the deal."""
    late = [post for post in sheet.posts_of(Forced.NEW_PLAYER) if post.name == name]
    to = base_units(total)
    if late and late[0].line > (sheet.deal_line or sheet.line) and not sheet.entries_of(Verb.BOARD):
        to += late[0].amount
    sheet.raise_to(name, to)


def _result(sheet: Sheet, name: str, cards: str | None, outcome: str) -> None:
    """The summary says that Hero `showed` in any win, and each `won` may be of one pot only."""
    sheet.holds(name, cards)
    for amount in _WON.findall(outcome):
        sheet.restate_winnings(name, amount)


def _after(sheet: Sheet, lines: Sequence[str]) -> None:
    drop_nominal_blinds(sheet, lines)
    deals = [entry.value for entry in sheet.entries_of(Verb.BOARD)] if sheet.bomb_pot else []
    sheet.two_boards = any(deal.run == 2 and deal.street == 1 for deal in deals)
    if sheet.house_money:
        _pay_the_splash(sheet)


def _pay_the_splash(sheet: Sheet) -> None:
    """Add the splash to the winnings, since it is in the pot but in no `collected` line."""
    line, splash = sheet.house_money[0][0], sum(amount for _, amount in sheet.house_money)
    pots, payouts = sheet.entries_of(Verb.POT), sheet.entries_of(Verb.COLLECT)
    unpaid = pots[0].value[0] - sheet.total_of(Verb.RAKE) if pots else 0
    if not payouts or unpaid - sheet.total_of(Verb.COLLECT) < splash:
        if payouts and not pots:  # Cut off, so the splash may or may not have been counted.
            sheet.unread("SPLASH dropped", partial=True)
        return
    won = {entry.name: sheet.total_of(Verb.COLLECT, entry.name) for entry in payouts}
    if max(won.values()) - min(won.values()) > CENT:
        unshared = UnknownLine("SPLASH dropped", could_move_money=True)
        sheet.entries.insert(0, SheetEntry(line, Verb.UNREAD, "", unshared))
        return
    share, odd = divmod(splash // CENT, len(won))
    after = sheet.entries.index(payouts[-1]) + 1
    sheet.entries[after:after] = [
        SheetEntry(line, Verb.COLLECT, name, (share + (place < odd)) * CENT)
        for place, name in enumerate(sorted(won, key=won.__getitem__))
    ]


_ALL_IN = "(?: ALLIN)?"

PLAY: Lines = {
    "{player}: raises {money} to {amount}" + _ALL_IN: _raise,
    "{player}: ALLIN {amount}": Sheet.all_in,
    "{player}: RETURN {amount}": lambda sheet, name, amount: sheet.give_back(amount, name),
    "{player}: posts ante {amount}" + _ALL_IN: Sheet.post_ante,
    "{player}: posts small blind {amount}" + _ALL_IN: Sheet.post_small,
    "{player}: posts big blind {amount}" + _ALL_IN: Sheet.post_big,
    "{player}: (?:posts auto big blind|AUTOBB) {amount}" + _ALL_IN: Sheet.post_live,
    "{player}: STRADDLE {amount}" + _ALL_IN: Sheet.straddle,
    "(?:MEGA )?SPLASH dropped {amount}": Sheet.house_adds,
    r"Tournament '(.*)' '(\w{1,40})' \d+-max(?: Seat #(\d{1,2}) is the button)?": _tournament,
    **stars_layout.PLAY,
}

SUMMARY: Lines = {
    r"Seat \d+: {player} (?:showed {cards} and )?((?:won|lost).*)": _result,
    "Hand was run (?:once|with \\w+ boards)|Game ended: .*": Sheet.ignore,
    **stars_layout.SUMMARY,
}

SITE = Site(
    Habits("CoinPoker", "coinpoker", with_uncalled=False, silent_mucks=False),
    r"CoinPoker Hand [#] (\d{1,30})\s*[:]",
    _heading,
    PLAY,
    SUMMARY,
    after=_after,
)
