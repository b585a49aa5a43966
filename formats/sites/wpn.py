"""The Winning Poker Network: its layout since 2019, and the one before."""

import re
from collections.abc import Sequence

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.poker.variants import Limit
from cardspeak.formats.sites import mixed_lines, stars_layout
from cardspeak.formats.sites.entries import Verb
from cardspeak.formats.sites.grammar import Lines, Site, compiled
from cardspeak.formats.sites.headings import evenly_spaced, game_named
from cardspeak.formats.sites.mixed_lines import IS_ALL_IN
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet, number_of

HABITS = Habits("WPN", "wpn")

_HEADING = compiled(
    r"(?:.{0,120}Tournament ?# ?(\d+) ?- ?)?(.{1,60}?\)) ?- ?(?:Level ?\d+ ?)?\(?{amount}/{amount}"
    r"(?:[ ,/]{1,3}(?:Ante )?{money})?\)? ?- ?(.*)"
)


def _heading(sheet: Sheet, text: str) -> None:
    if found := _HEADING.match(text):
        tournament, game, small, big, when = found.groups()
        sheet.tournament = tournament or ""
        sheet.play(game)
        sheet.blinds(small, big)
        sheet.priced_in(text)
        sheet.played_at(when)


def _dealt(sheet: Sheet, name: str, cards: str) -> None:
    """Add hole cards, ignoring the cards drawn for the button before the deal."""
    if sheet.deal_line is not None:
        mixed_lines.dealt(sheet, name, cards)


def _board(sheet: Sheet, street: str, run: str | None, earlier: str | None, cards: str) -> None:
    sheet.street(street, earlier, cards, run)


def _total(sheet: Sheet, pot: str, taken: str) -> None:
    fees = [amount for _, amount in stars_layout.fees_in(taken)]
    sheet.rake(*fees or ["0"])  # WPN leaves out a rake of zero.
    sheet.pot(pot, after_rake=True)
    sheet.close()


def _won(sheet: Sheet, name: str, amount: str) -> None:
    """Take the summary's win as the payout if none came earlier. After two runs it is wrong."""
    if not sheet.paid_in_play:
        sheet.collect(name, amount)
    elif all(deal.value.run == 1 for deal in sheet.entries_of(Verb.BOARD)):
        sheet.restate_winnings(name, amount)


def _after(sheet: Sheet, _: Sequence[str]) -> None:
    """Correct the summary for an uncontested side pot, which WPN pays inside `Uncalled bet`.

    The summary then adds the other players' part of it to the pot, and to what its winner won.
    That part is taken out again here, so that the summary counts what `collected` counts.
    """
    pots = sheet.entries_of(Verb.POT)
    extra = pots[0].value[0] - sheet.total_of(Verb.COLLECT) if pots else 0
    if extra <= 0:
        return
    agreeing = [
        entry
        for entry in sheet.entries_of(Verb.STATED_WINNINGS)
        if sheet.total_of(Verb.RETURN, entry.name) > extra
        and entry.value == sheet.total_of(Verb.COLLECT, entry.name) + extra
    ]
    if agreeing:
        sheet.entries = [
            e._replace(value=(e.value[0] - extra, *e.value[1:])) if e.verb is Verb.POT else e
            for e in sheet.entries
            if e not in agreeing
        ]


def _showed(sheet: Sheet, name: str, cards: str, amount: str) -> None:
    sheet.show(name, cards)
    _won(sheet, name, amount)


_POSITIONS = r"(?: \((?:button|small blind|big blind)\)){0,3}"

PLAY: Lines = {
    "{player} folds": Sheet.fold,
    "{player} checks": Sheet.check,
    "{player} calls {amount}" + IS_ALL_IN: Sheet.call,
    "{player} bets {amount}" + IS_ALL_IN: Sheet.add,
    "{player} raises {money} to {amount}" + IS_ALL_IN: Sheet.raise_to,
    "{player} caps {amount}" + IS_ALL_IN: Sheet.reach_cap,
    "{player} posts ante {amount}" + IS_ALL_IN: Sheet.post_ante,
    "{player} posts (?:the )?bomb pot(?: ante)? {amount}" + IS_ALL_IN: Sheet.post_bomb,
    "{player} posts the small blind {amount}" + IS_ALL_IN: Sheet.post_small,
    "{player} posts the big blind {amount}" + IS_ALL_IN: Sheet.post_big,
    "{player} posts dead {amount}" + IS_ALL_IN: Sheet.post_both,
    "{player} posts {amount}" + IS_ALL_IN: Sheet.post_live,
    "{player} (?:posts )?(?:the )?straddles? {amount}" + IS_ALL_IN: Sheet.straddle,
    r"{player} shows {cards}.*": Sheet.show,
    "{player} mucks(?: hand)?(?: {cards})?": Sheet.muck,
    "{player} does not show": Sheet.ignore,
    r"{player} collected {amount} from (?:main |side )?pot(?:-\d+){0,2}": Sheet.collect,
    "{player} (?:sits out|is sitting out|waits for (?:the )?big blind)": Sheet.sits_out,
    "Dealt to {player} {cards}": _dealt,
    r"Uncalled bet \({amount}\) returned to {player}": Sheet.give_back,
    r"Seat (\d{1,2}): {name} \({amount}(?:, {money} bounty)?\)( is sitting out)?": Sheet.seat,
    r"Seat \d+: .{1,200} (?:will be allowed to play after the button|waits for big blind)": (
        Sheet.ignore
    ),
    r"Table '(.*)' \d+-max(?: Seat #(\d{1,2}) is the button)?": Sheet.at_table,
    r"(.{1,200}) \d+-max(?: Seat #(\d{1,2}) is the button)?": Sheet.at_table,
    r"\*\*\* HOLE CARDS \*\*\*": Sheet.deal,
    r"\*\*\* (FLOP|TURN|RIVER)(?: ([123]))? \*\*\* (?:{cards} )?{cards}": _board,
    r"\*\*\* (?:SHOW DOWN(?: \d)?|RUN IT TWICE) \*\*\*": Sheet.ignore,
    r"\*\*\* SUMMARY \*\*\*": Sheet.summary,
    **mixed_lines.LINES,
    r"(?:Main|Side) pot(?:-\d+){0,2} {money}(?: \| (?:Rake|JP Fee) {money}){0,2}": (
        Sheet.ignore  # A running total. The summary has the final figures.
    ),
    ".{1,60} (?:sits out|waits for (?:the )?big blind|will be allowed to play after the button)": (
        Sheet.ignore
    ),
}

SUMMARY: Lines = {
    r"Seat \d+: {player}" + _POSITIONS + " did not show and won {amount}": _won,
    r"Seat \d+: {player}" + _POSITIONS + " showed {cards} and won {amount}(?: with .*)?": _showed,
    r"Seat \d+: {player}" + _POSITIONS + " showed {cards}.*": Sheet.show,
    r"Seat \d+: {player}" + _POSITIONS + " mucked(?: {cards})?.*": Sheet.muck,
    r"Total pot {amount}(.*)": _total,
    r"Seat \d+: {player}" + _POSITIONS + " folded .*": Sheet.was_dealt_in,
    r"Seat \d+: (?!.* won {money}).*": Sheet.ignore,
    r"Board(?: \d)? {cards}": Sheet.restate_board,
}

SITE = Site(
    HABITS,
    r"(?:Game )?Hand [#] (\d{1,30})\s*[-](?!\d+\s[-]\s\d{4}[-])",  # Not Poker Mavens.
    _heading,
    PLAY,
    SUMMARY,
    after=_after,
)

# The old layout

_OLD_TOURNAMENT = re.compile(r"(.*), Table (\d+)")
_NAMED_LIMIT = re.compile(r"\b(?:PLO?|NL[HO]?|(?i:no|pot)[ -](?i:limit))(?![A-Za-z])")
_JACKPOT_TABLE = re.compile(r"(?i)\b(?:JP|BBJ|Jackpot|Beast|PRR)\b")


def _game(sheet: Sheet, number: str, small: str, big: str, table: str, game: str) -> None:
    """Read the `Game ID` line. The limit comes from the game's or table's name, or is unknown."""
    if sheet.game_name:
        raise NotUnderstood
    sheet.number = number
    sheet.play(game)
    named = _NAMED_LIMIT.search(table)
    sheet.limit = sheet.limit or game_named(named[0] if named else "").limit or Limit.UNKNOWN
    sheet.blinds(small, big)
    if tournament := _OLD_TOURNAMENT.fullmatch(evenly_spaced(table)):
        sheet.tournament, table = tournament.groups()
    sheet.at_table(table)
    sheet.currency = "" if table.startswith("PM ") else "USD"


def _received(sheet: Sheet, name: str, card: str | None = None) -> None:
    sheet.deal()
    sheet.active.add(name)
    sheet.dealt_to.add(name)
    line, held = sheet.holes.get(name, (sheet.line, ()))
    new = sheet.cards(card) if card else (UNKNOWN,)
    if len(held) > 12:
        raise NotUnderstood
    if sheet.variant.is_stud and len(held) == sheet.variant.hole_counts[0]:
        mixed_lines.deal_next_card(sheet, name, new)
    else:
        sheet.holes[name] = line, held + new


def _street_ends(sheet: Sheet, street: str) -> None:
    """Begin the next street of stud, since a heading names the one that has just ended."""
    if not sheet.variant.is_stud:
        raise NotUnderstood
    ended = number_of(street, mixed_lines.STUD_STREETS)
    sheet.reach_street(min(ended + 1, sheet.variant.last_street))


def _old_total(sheet: Sheet, pot: str, rake: str | None, fee: str | None) -> None:
    if fee is None and not sheet.tournament and _JACKPOT_TABLE.search(sheet.table):
        sheet.preset = "wpn-jackpot"
    sheet.rake(rake or 0, fee)
    sheet.pot(pot, after_rake=True)


def _shows(sheet: Sheet, name: str, cards: str, amount: str) -> None:
    sheet.show(name, cards)
    sheet.collect(name, amount)


def _mucks(sheet: Sheet, name: str, cards: str | None, amount: str) -> None:
    """Read a "mucks" line, which is no muck if the player collects: a lone winner has one too."""
    if cards and sheet.variant.has_board:
        held = sheet.cards(cards)
        if name not in sheet.holes or UNKNOWN in sheet.holes[name][1]:
            sheet.holes[name] = sheet.line, held
    if not sheet.units(amount):
        sheet.muck(name, cards)
    sheet.collect(name, amount)


_SUM = r" \({amount}\)"
_FIGURES = r"\. Bets: {money}\. Collects: {amount}\. (?:Wins|Loses): {money}\."

OLD_PLAY: Lines = {
    r"Player {player} received a card\.": _received,
    "Player {player} received card: {cards}": _received,
    "Player {player} folds": Sheet.fold,
    "Player {player} checks": Sheet.check,
    "Player {player} calls" + _SUM: Sheet.call,
    "Player {player} (?:bets|raises)" + _SUM: Sheet.add,
    "Player {player} bring in" + _SUM: mixed_lines.bring_in,
    "Player {player} allin" + _SUM: Sheet.all_in,
    "Player {player} caps" + _SUM: Sheet.reach_cap,
    "Player {player} allin": Sheet.protected,
    "Player {player} (?:posts |has )?ante" + _SUM: Sheet.post_ante,
    "Player {player} has small blind" + _SUM: Sheet.post_small,
    "Player {player} has big blind" + _SUM: Sheet.post_big,
    "Player {player} posts" + _SUM: Sheet.post_live,
    "Player {player} posts" + _SUM + " as a dead bet": Sheet.post_dead,
    "Player {player} straddles?" + _SUM: Sheet.straddle,
    r"Player {player} (?:sitting out|wait BB|is timed out\.)": Sheet.sits_out,
    r"Player {player} (?:(?:mucks|shows) cards|is disconnected and ALL IN\.)": Sheet.ignore,
    r"Uncalled bet \({amount}\) returned to {player}": Sheet.give_back,
    r"Game ID: (\d{1,30}) {amount}/{amount} (.{0,200}) \(([^()]{1,40})\)(?: \w+)?": _game,
    r"Seat (\d{1,2}) is the button": Sheet.button_at,
    r"Seat (\d{1,2}): {name} \({amount}\)\.": Sheet.seat,
    r"\*\*\* (FLOP|TURN|RIVER) \*\*\*: (?:{cards} )?{cards}": Sheet.street,
    r"\*\*\* (Third|Fourth|Fifth|Sixth|Seventh) street \*\*\*": _street_ends,
    "------ Summary ------": Sheet.summary,
    r"Player\s.{0,60} (?:sitting out|wait BB|is timed out\.)": Sheet.ignore,
    r"Seat \d+: \({money}\)\.": Sheet.ignore,
}

OLD_SUMMARY: Lines = {
    r"\*?Player {player} shows: [^\[\]]*{cards}.*?" + _FIGURES: _shows,
    r"\*?Player {player} mucks \(does not show(?: cards|: {cards})\)" + _FIGURES: _mucks,
    r"\*?Player {player} does not show cards" + _FIGURES: Sheet.collect,
    r"Pot: {amount}(?:\. Rake {amount})?(?:\. JP fee {amount})?": _old_total,
    r"Player\s.{0,60} does not show cards\. Bets: 0\. Collects: 0\. Wins: 0\.": Sheet.ignore,
    "Board: {cards}": Sheet.restate_board,
    "Game ended at: .*": Sheet.close,
}

OLD_SITE = Site(HABITS, "Game started at [:]()", Sheet.played_at, OLD_PLAY, OLD_SUMMARY)
