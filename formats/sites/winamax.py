"""Winamax's text files."""

import re
from collections.abc import Sequence

from cardspeak.domain.poker.facts import Forced
from cardspeak.formats.sites import mixed_lines, tournament_lines
from cardspeak.formats.sites.amounts import BaseUnits, base_units
from cardspeak.formats.sites.entries import STREETS, Verb
from cardspeak.formats.sites.grammar import Lines, Site, compiled
from cardspeak.formats.sites.mixed_lines import IS_ALL_IN
from cardspeak.formats.sites.sheet import Habits, Sheet

_HEADING = compiled(r"- ?(.{1,60}?) ?\((?:{amount}/)?{amount}/{amount}\) ?- ?(.*)")
_WON = compiled(r"won +{amount}(?![\d.,]*[kM])")
_BUY_IN = re.compile(r"(?i)buyIn\s*+:(.{1,60}?)\slevel")
_BOUNTY = compiled(r"{amount}\s*bounty")
_NUMBER = re.compile(r"\((\d+)\)#\d+$")


def _heading(sheet: Sheet, text: str) -> None:
    if found := _HEADING.match(text):
        game, ante, small, big, when = found.groups()
        sheet.play(game)
        sheet.blinds(small, big, ante)
        sheet.played_at(when)


def _before(sheet: Sheet, lines: Sequence[str]) -> None:
    kind = lines[0].partition("-")[2].lstrip()
    sheet.priced_in(kind.rpartition('"')[2])
    if kind.lower().startswith("tournament"):
        sheet.tournament = kind.partition('"')[2].rpartition('"')[0] or "?"
        if price := _BUY_IN.search(kind.rpartition('"')[2]):
            tournament_lines.buy_in(sheet, price[1])


def _table(sheet: Sheet, table: str, button: str | None) -> None:
    sheet.at_table(table, button)
    if sheet.tournament and (number := _NUMBER.search(table)):
        sheet.tournament = number[1]


def _seat(sheet: Sheet, seat: str, name: str, stack: str, more: str | None) -> None:
    bounty = _BOUNTY.search(more or "")
    tournament_lines.seat(sheet, seat, name, stack, bounty[1] if bounty else None)


def _out_of_position(sheet: Sheet, name: str, amount: str) -> None:
    """Add a late "small blind": both blinds if it is over the small blind, or else a dead one."""
    both = sheet.level is not None and base_units(amount) > sheet.level[0]
    (sheet.post_both if both else sheet.post_dead)(name, amount)


def _raise(sheet: Sheet, name: str, by: str | None, total: str) -> None:
    """Add a raise, less any dead blind that Winamax counted in its total before the flop."""
    to = base_units(total)
    dead = _dead_blind(sheet, name)
    if dead and by and not sheet.entries_of(*STREETS):
        raises = [entry.value for entry in sheet.entries_of(Verb.RAISE_TO)]
        price = max([sheet.level[1] if sheet.level else 0, *raises])
        if to - base_units(by) == price + dead:
            to -= dead
    sheet.raise_to(name, to + _bring_in_left_out(sheet, name, to))


def _bring_in_left_out(sheet: Sheet, name: str, total: BaseUnits) -> BaseUnits:
    """The raiser's own bring-in, if their total on third street makes sense only with it."""
    if not sheet.variant.is_stud or sheet.later_deals or not (sheet.level and sheet.level[0]):
        return 0
    posted = sheet.total_of(Verb.BRING_IN, name)
    all_in = (sheet.stacks[name] or 0) - sheet.posted_by(name)
    fits = total == all_in or (total % sheet.level[0] == 0 and total + posted != all_in)
    return 0 if fits else posted


def _dead_blind(sheet: Sheet, name: str) -> BaseUnits:
    for post in sheet.posts:
        if post.name == name and post.kind is Forced.DEAD_BLIND:
            return post.amount
        if post.name == name and post.kind is None and sheet.level:
            return post.amount - sheet.level[1]
    return 0


def _showed(sheet: Sheet, name: str, cards: str, outcome: str) -> None:
    sheet.show(name, cards)
    if amounts := _WON.findall(outcome):
        sheet.restate_winnings(name, sum(map(base_units, amounts)))


def _total(sheet: Sheet, pot: str, times: str, rake: str | None) -> None:
    sheet.rake(rake or 0)
    if times:  # A rounded total, such as 6.02k.
        factor = 1000 if times.lower() == "k" else 1_000_000
        last_digit = 10 ** len(re.split("[.,]", f"{pot}.")[1])
        margin = base_units("1") * factor // last_digit
        sheet.pot(base_units(pot) * factor, after_rake=True, margin=margin)
    else:
        sheet.pot(pot, after_rake=True)
    sheet.close()


_OUT_OF_POSITION = f"{IS_ALL_IN} out of position{IS_ALL_IN}"
_DECLINES = " den(?:ies|y) (?:(?:big|small) blind|ante|[BS]B)(?: {money})?"
_POSITIONS = r"(?: \((?:button|small blind|big blind)\)){0,3}"

PLAY: Lines = {
    "{player} folds": Sheet.fold,
    "{player} checks": Sheet.check,
    "{player} calls {amount}" + IS_ALL_IN: Sheet.call,
    "{player} bets {amount}" + IS_ALL_IN: Sheet.add,
    "{player} raises (?:{amount} )?to {amount}" + IS_ALL_IN: _raise,
    r"{player} raises\s*[-]{money} to {amount}" + IS_ALL_IN: Sheet.add,  # Not a total.
    "{player} posts ante {amount}" + IS_ALL_IN: Sheet.post_ante,
    "{player} posts small blind {amount}" + IS_ALL_IN: Sheet.post_small,
    "{player} posts big blind {amount}" + IS_ALL_IN: Sheet.post_big,
    "{player} posts small blind {amount}" + _OUT_OF_POSITION: _out_of_position,
    "{player} posts big blind {amount}" + _OUT_OF_POSITION: Sheet.post_live,
    "{player} (?:posts )?straddles? {amount}" + IS_ALL_IN: Sheet.straddle,
    r"{player} shows {cards}.*": Sheet.show,
    "{player} mucks(?: {cards})?": Sheet.muck,
    r"{player} collected {amount} from (?:main |side )?pot(?: \d+)?(?:\((?:HI|LO)\))?": (
        Sheet.collect
    ),
    "Dealt to {player} {cards}": mixed_lines.dealt,
    r"Uncalled bet \({amount}\) returned to {player}": Sheet.give_back,
    r"Seat (\d{1,2}): {name} \({amount}([,][^()]{0,60}bounty[^()]{0,60})?\)": _seat,
    r"Table: '(.*)' \d+-max(?: \([\w ]+\))??(?: Seat #(\d{1,9}) is the button)?": _table,
    r"\*\*\* PRE-FLOP \*\*\*": Sheet.deal,
    r"\*\*\* (FLOP|TURN|RIVER) \*\*\* (?:{cards} )?{cards}": Sheet.street,
    r"\*\*\* (?:ANTE/BLINDS|SHOW DOWN) \*\*\*": Sheet.ignore,
    r"\*\*\* SUMMARY \*\*\*": Sheet.summary,
    "(?:Escape|Hold-up) to Pot: total {amount}": Sheet.house_adds,
    **mixed_lines.LINES,
    "{player}" + _DECLINES: Sheet.sits_out,
    ".{1,60}" + _DECLINES: Sheet.ignore,
}

SUMMARY: Lines = {
    r"Seat \d+: {player}" + _POSITIONS + " showed {cards}(.*)": _showed,
    r"Seat \d+: {player}" + _POSITIONS + " won {amount}": Sheet.restate_winnings,
    r"Seat \d+: {player}" + _POSITIONS + " mucked(?: {cards})?": Sheet.muck,
    r"Seat \d+: {player}" + _POSITIONS: Sheet.ignore,
    r"Total pot {amount}([kM]?)€? \| (?:No rake|Rake {amount})": _total,
    r"Seat \d+: .* (?:won|folded|mucked)\b.*": Sheet.ignore,
    "Board: {cards}": Sheet.restate_board,
}

SITE = Site(
    Habits("Winamax", "winamax", with_uncalled=True),
    r"Winamax Poker - .{1,250}? - HandId: [#] ([\d-]{1,60}\d)",
    _heading,
    PLAY,
    SUMMARY,
    before=_before,
)
