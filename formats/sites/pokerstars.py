"""PokerStars, whose layout other sites follow."""

import re

from cardspeak.formats.sites.grammar import Lines, Site, compiled
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet

_TOURNAMENT = re.compile(r"(?i)Tournament #(\d+)")
_LEVEL = compiled(r"[( ]{amount}/{amount}(?: ?\( ?{money} ?\))?(?: - {amount} Cap)?[^()/]{0,20}\)")
_BUTTON_BLIND = compiled(r"Button Blind {amount}")
_GAME = re.compile(
    r"(?i)(?:[\w+'/-]{1,12} ){0,3}?(?:Hold'em|Omaha|Stud|Razz|Draw|Badugi|Courchevel|Fusion)"
    r"[^(),]{0,30}Limit(?: Pre-Flop, No Limit Post-Flop)?"
)
_BUY_IN = re.compile(r"(?i)^.{0,40}?#\d+, (?=\S{0,9}\d|Free)\S{1,40} {1,2}(?:(?-i:[A-Z]{3}) )?")
_FEE = compiled(r"\| ?(?:Rake|Jackpot|Bingo|Fortune|Tax|JP Fee) {amount} ?")
_WON = compiled(r"won \({amount}\)")


def _heading(sheet: Sheet, text: str) -> None:
    text = re.sub(r"^\s*+\{[^{}]*+\}", "", text)  # A home game's club.
    if tournament := _TOURNAMENT.search(text):
        sheet.tournament = tournament[1]
    when = re.search(r"\d{4}/\d", text)
    about = text[: when.start()] if when else text
    if when:
        # Eastern Time is in every player's export, and the local zone may be only `CUST`.
        sheet.played_at(text[when.start() :].rpartition("[")[2])
    game = _GAME.search(_BUY_IN.sub("", about))
    if game or when:
        sheet.play(game[0] if game else about.partition("(")[0])
    sheet.pot_limit_preflop = "pre-flop" in sheet.game_name.lower()
    sheet.priced_in(about)
    read_level(sheet, about)


def read_level(sheet: Sheet, text: str) -> None:
    if button_blind := _BUTTON_BLIND.search(text):
        sheet.button_blind = sheet.chips(button_blind[1])
    elif levels := _LEVEL.findall(text):
        small, big, cap = levels[-1]
        sheet.blinds(small, big)
        sheet.cap = sheet.chips(cap or 0)


def _board(sheet: Sheet, run: str | None, street: str, first: str, second: str | None) -> None:
    sheet.board(street, first if second is None else second, run)


def fees(sheet: Sheet, text: str) -> None:
    if _FEE.sub("", text).strip():
        raise NotUnderstood
    sheet.rake(*_FEE.findall(text))


def _total(sheet: Sheet, pot: str, taken: str) -> None:
    fees(sheet, taken)
    sheet.pot(pot, after_rake=False)
    sheet.close()


def _showed(sheet: Sheet, name: str, cards: str, outcome: str) -> None:
    sheet.show(name, cards)
    if "not awarded" in outcome.lower():
        for amount in _WON.findall(outcome):
            sheet.forfeit(name, amount)


def _bounty(sheet: Sheet, name: str, amount: str, rest: str) -> None:
    sheet.win_bounty(name, amount, next((n for n in sheet.names if rest.startswith(n)), ""))


_ALL_IN = r"(?: and is all-in| and has reached the (?:{money} )?cap){0,2}"
_RUN = "(?:(FIRST|SECOND|THIRD) )?"
_PLACES = r"(?: ?\((?:button|small blind|big blind|button blind|straddle)\)){0,3}"
_COMES_AND_GOES = (
    r":? (?:joins the table at seat #\d+|leaves the table|is (?:dis)?connected|has returned"
    r"|has timed out(?: while (?:being )?disconnected)?|will be allowed to play after the button"
    r"|was removed from the table.*|is sitting out|sits out|has (?:dis|re)connected.*"
    r"|is feeling \w+)"
)

ANY_TIME: Lines = {
    '{player} said, ".*': Sheet.ignore,
    r"{player} (?:is connected|has returned|is feeling \w+)": Sheet.ignore,
    "{player}" + _COMES_AND_GOES: Sheet.sits_out,
    "{player} wins (?:the |an? )?{amount} (?:bounty )?for "
    "(?:eliminating|splitting the elimination of) (.*)": _bounty,
    "{player} (?:finished|wins) the tournament.*": Sheet.ignore,
    "{player} wins an? (?:.{1,120} )?(?:ticket|entry|seat|package).*": Sheet.ignore,
    r"{player} (?:re-buys|takes the add-on|adds on) and receives .*": Sheet.buys_chips,
    r'.{1,60} said, ".*"': Sheet.ignore,
    ".{1,60}" + _COMES_AND_GOES: Sheet.ignore,
    r".{1,60} (?:re-buys|takes the add-on) and receives .*": Sheet.ignore,
    r".{1,200} split the {money} bounty for eliminating .*": Sheet.ignore,
    r".{1,60} (?:finished the tournament|wins an entry to).*": Sheet.ignore,
    "The blinds are now {money}/{money}.*": Sheet.ignore,
}

PLAY: Lines = {
    "{player}: folds(?: {cards})?": Sheet.fold,
    "{player}: checks": Sheet.check,
    "{player}: calls {amount}" + _ALL_IN: Sheet.call,
    "{player}: bets {amount}" + _ALL_IN: Sheet.add,
    "{player}: raises {money} to {amount}" + _ALL_IN: Sheet.raise_to,
    "{player}: posts (?:the )?ante {amount}" + _ALL_IN: Sheet.post_ante,
    "{player}: posts (?:the )?bomb pot(?: ante)? {amount}" + _ALL_IN: Sheet.post_bomb,
    "{player}: posts small blind {amount}" + _ALL_IN: Sheet.post_small,
    "{player}: posts big blind {amount}" + _ALL_IN: Sheet.post_big,
    "{player}: posts button blind {amount}" + _ALL_IN: Sheet.post_button,
    "{player}: posts small & big blinds {amount}" + _ALL_IN: Sheet.post_both,
    "{player}: (?:posts )?straddles? {amount}" + _ALL_IN: Sheet.straddle,
    r"{player}: shows {cards}(?: \(.*\))?": Sheet.show,
    "{player}: mucks hand": Sheet.muck,
    "{player}: doesn't show hand": Sheet.ignore,
    r"{player} collected {amount} from (?:main |side )?pot(?:-\d+)?": Sheet.collect,
    r"{player} cashed out the hand for {amount}(?: \| Cash Out Fee {amount})?": Sheet.cash_out,
    "Dealt to {player}(?: {cards})?": Sheet.dealt,
    r"Uncalled bet \({amount}\) returned to {player}": Sheet.give_back,
    r"Seat (\d{1,2}): (.{1,200}) \({amount} in chips(?:, {money} bounty)?\)"
    r"( is sitting out| out of hand.*)?": Sheet.seat,
    r"Table '(.*)'(?: \d+-max)?(?: \([\w ]+\))?(?: Seat #(\d{1,2}) is the button)?": Sheet.at_table,
    r"\*\*\* HOLE CARDS \*\*\*": Sheet.deal,
    r"\*\*\* "
    + _RUN
    + r"(FLOP|TURN|RIVER) \*\*\* +(?:\[[^\[\]]*\] )??{cards}(?: {cards})?": _board,
    r"\*\*\* (?:FIRST |SECOND |THIRD )?SHOW ?DOWN \*\*\*": Sheet.ignore,
    r"\*\*\* SUMMARY \*\*\*": Sheet.summary,
    "Hand cancelled": Sheet.cancel,
    "Betting is capped|No low hand qualified": Sheet.ignore,
    **ANY_TIME,
}

SUMMARY: Lines = {
    r"Seat \d+: {player}" + _PLACES + " showed {cards}(.*)": _showed,
    r"Seat \d+: {player}" + _PLACES + " mucked(?: {cards})?": Sheet.muck,
    r"Seat \d+: {player}" + _PLACES + " folded .*": Sheet.held_cards,
    r"Total pot {amount}(?: (?:Main|Side) pot(?:-\d+)? {money}\.){0,12} ?(\|.*|)": _total,
    r"Seat \d+: (?!.* in chips[,)]).*": Sheet.ignore,
    r"(?:FIRST|SECOND|THIRD)? ?(?:Board \[[^\[\]]*\])?": Sheet.ignore,
    r"Hand was run (?:twice|\w+ times)": Sheet.ignore,
    **ANY_TIME,
}

SITE = Site(
    Habits("PokerStars", "pokerstars", silent_mucks=False, marks_absence=True),
    r"PokerStars(?: Zoom| Home Game| Home)? (?:Hand|Game) #(\d{1,30}):",
    _heading,
    PLAY,
    SUMMARY,
    chat=r'.{1,60} said, ".*"$',
)
