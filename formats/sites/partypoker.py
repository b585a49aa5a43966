"""PartyPoker: the classic layout, and the newer one that its e-mails also have."""

import re
from collections.abc import Sequence

from cardspeak.domain.poker.facts import Forced
from cardspeak.domain.poker.variants import Limit
from cardspeak.formats.sites import mixed_lines, tournament_lines
from cardspeak.formats.sites.entries import Verb
from cardspeak.formats.sites.grammar import Handler, Lines, Site, compiled, loosened
from cardspeak.formats.sites.headings import evenly_spaced
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet

_STAKES = compiled(loosened("{amount}/{amount}"))
_BLINDS = r"Blinds(?:-Antes)?\({amount}/{amount}(?: -{amount})?\)"
_LEVEL = compiled(loosened(_BLINDS))
_BETS = r"Stakes(?:-Antes)?\({amount}/{amount}(?: -{money})?\)"
_BETS_LEVEL = compiled(loosened(_BETS))
_TOURNAMENT = re.compile(r"(?i)Trny[: ]*(\d+)|Tournament[ #]*(\d+)|Buy-?in|Tourney")
_BUY_IN = re.compile(r"(?i)\(Buy-?in ([^()]{1,60})\)")
_NOT_THE_GAME = compiled(r"^{money}(?:/{money})? |(?:{money} Buy-in|Trny|\(\w[\w ]* Tournament).*")
_POTS = compiled(loosened(r"(Main Pot|Side Pot(?: \d+)?|Rake|Jackpot(?: Fee)?): {amount} \|"))
_COLLECTED = compiled(loosened("collected {amount}"))
_HELD = compiled(r"{cards}")


def _heading(sheet: Sheet, about: str, when: str) -> None:
    if sheet.game_name or sheet.seats:
        raise NotUnderstood
    about = evenly_spaced(about)
    sheet.played_at(when)
    sheet.priced_in(about)
    sheet.play(_NOT_THE_GAME.sub("", about))
    if tournament := _TOURNAMENT.findall(about):
        sheet.tournament = max(map("".join, tournament)) or "?"
        sheet.unwritten_blinds = not sheet.variant.is_stud
        if price := _BUY_IN.search(about):
            tournament_lines.buy_in(sheet, price[1])
    elif _STAKES.match(about):  # A lone amount is the buy-in.
        sheet.limit = sheet.limit or Limit.FIXED_LIMIT
    if level := _LEVEL.search(about) or _STAKES.match(about):
        sheet.blinds(*level.groups())
    elif bets := _BETS_LEVEL.search(about):
        _bets(sheet, *bets.groups())


def _bets(sheet: Sheet, small: str, big: str) -> None:
    """Take a fixed-limit tournament's bets as its stakes, unless its blinds were given."""
    fixed = sheet.limit in (None, Limit.FIXED_LIMIT)
    if fixed and sheet.deal_line is None and (sheet.level is None or sheet.level_is_bets):
        sheet.blinds(small, big)
        sheet.limit, sheet.level_is_bets = Limit.FIXED_LIMIT, True


def _table(sheet: Sheet, table: str, button: str | None) -> None:
    sheet.at_table(table, button)
    if sheet.tournament == "?" and (number := re.search(r"\((\d+)\)", table)):
        sheet.tournament = number[1]


def _tournament(sheet: Sheet, number: str) -> None:
    if sheet.deal_line is None:
        sheet.tournament = number


def _level(sheet: Sheet, small: str, big: str, ante: str | None) -> None:
    """Set the blinds, overriding the heading. After the deal the line is about the next level."""
    if sheet.deal_line is None:
        sheet.blinds(small, big, ante)
        sheet.level_is_bets = False


def _seat(sheet: Sheet, seat: str, name: str, written: str, stack: str) -> None:
    """Seat a player and note the currency, which the newer layout gives only beside the stacks."""
    sheet.seat(seat, name, stack)
    if not sheet.tournament:
        sheet.priced_in(written)


def _newcomer(post: Handler) -> Handler:
    """Wrap `post` to add the player first, since a newcomer may post with no seat line."""

    def handler(sheet: Sheet, name: str, amount: str) -> None:
        if sheet.deal_line is not None or sheet.tournament:
            raise NotUnderstood
        sheet.add_player(name)
        post(sheet, name, amount)

    return handler


def _pots(sheet: Sheet, text: str) -> None:
    if _POTS.sub("", text).strip():
        raise NotUnderstood
    for kind, amount in _POTS.findall(text):
        if "pot" not in kind.lower().split():
            sheet.rake(amount)
        elif "side" not in text.lower():
            sheet.pot(amount, after_rake=True)
        else:
            sheet.main_pot_only = True


def _side_pot(sheet: Sheet) -> None:
    sheet.main_pot_only = True


def _no_response(sheet: Sheet, name: str, words: str) -> None:
    sheet.stops_responding(name, name + words)


def _balance(sheet: Sheet, name: str, cashed_out: str | None, rest: str) -> None:
    if held := _HELD.search(rest):
        sheet.show(name, held[1])
    if not cashed_out and (collected := _COLLECTED.search(rest)):
        sheet.collect(name, collected[1])


def _after(sheet: Sheet, lines: Sequence[str]) -> None:
    blinds = sheet.posts_of(Forced.BIG_BLIND)
    if sheet.unwritten_blinds and not (blinds or sheet.paid):  # Cut off: blinds are unknown.
        sheet.unread(next(filter(None, reversed(lines))), partial=True)
    if sheet.main_pot_only:
        sheet.entries = [entry for entry in sheet.entries if entry.verb is not Verb.POT]


_SUM = r" \[{amount}\]\."
_MORE = r"(?:[.]|$){more}"

_CHAT: Lines = {r"{player}\s*[:].*": Sheet.ignore}

_ANY_TIME: Lines = {
    r"{player} (?:is sitting out|has left the table)\.{more}": Sheet.sits_out,
    r"{player}( (?:could|did) not respond in time)\.(?:\(disconnected\))?{more}": _no_response,
    "Player {player} finished in (.*)": tournament_lines.finished,
    r"{player} (?:wins|has won|won) [^.]{0,30}bounty.*": Sheet.ignore,
    r".{1,60}? (?:has (?:joined|left) the table|is sitting out)\.{more}": Sheet.ignore,
    r".{1,60} (?:finished in|has been (?:moved|eliminated|(?:re|dis)connected)|is disconnected"
    r"|will be using \w+ time ?bank)\b.*": Sheet.ignore,
    r"(?:Your time bank|Congratulations|>?You have options|There will be a break|Connection Lost"
    r"|There is no Small Blind|The (?:Small|Big) Blind left|The blinds|Blinds will"
    r"|(?:There was )?No (?:qualifying )?low\b).*": Sheet.ignore,
    # A spectator's chat. A line with only an amount after the colon is more likely the site's.
    r"(?!Seat \d|Dealer[:]|.*Trny)[^\s:]{1,30}[:](?!\s*{money}$)(?:\s.*)?": Sheet.ignore,
}

PLAY: Lines = {
    **_CHAT,
    "{player} folds": Sheet.fold,
    "{player} checks": Sheet.check,
    "{player} calls" + _SUM: Sheet.call,
    "{player} (?:bets|raises)" + _SUM: Sheet.add,
    r"{player} raises {money} to {amount}": Sheet.raise_to,
    "{player} is all-In" + _SUM: Sheet.all_in,
    "{player} is all-In": Sheet.ignore,
    "{player} posts ante" + _SUM + "{more}": Sheet.post_ante,
    "{player} posts small blind" + _SUM + "{more}": Sheet.post_small,
    "{player} posts big blind" + _SUM + "{more}": Sheet.post_big,
    "{player} posts (?:dead|missed) (?:small )?blind" + _SUM + "{more}": Sheet.post_dead,
    r"{player} posts big blind \+ dead" + _SUM + "{more}": Sheet.post_both,
    "{player} posts button blind" + _SUM + "{more}": Sheet.post_button,
    "{player} (?:posts )?straddles?" + _SUM + "{more}": Sheet.straddle,
    "{player} shows {cards}[^.]*" + _MORE: Sheet.show,
    r"{player} shows [\w,]+ for low" + _MORE: Sheet.ignore,
    "{player} doesn't show {cards}[^.]*" + _MORE: Sheet.holds,
    "{player} does not show cards" + _MORE: Sheet.ignore,
    r"{player} wins (?:(?:Lo|Hi) )?{amount}(?: chips)?[\s)]*"
    r"(?:(?:from (?:the )?(?:main|side) pot|with )[^.]*)?(?:[.](?!\d)|$){more}": Sheet.collect,
    r"{player} Cashout Amount is {amount}": Sheet.cash_out,
    r"{player} (?:Cash-out Premium % is [\d.]+|opted for cash-out|probabi?li?ty is [\d.]+)": (
        Sheet.ignore
    ),
    "Dealt to {player} {cards}": mixed_lines.dealt,
    r"Seat (\d{1,2}): {name} \( ({amount}) \)": _seat,
    r"Seat (\d{1,2}) is the button": Sheet.button_at,
    r"Table (.{1,200}?) \((?:Real|Play) Money\)(?: -- Seat (\d{1,2}) is the button)?": _table,
    r"Total number of players : \d+(?:/\d+)?": Sheet.ignore,
    _BETS: _bets,
    r"Trny: (\d+) Level: \d+": _tournament,
    _BLINDS: _level,
    r"\*\* Dealing down cards \*\*": Sheet.deal,
    r"\*\* Dealing (Flop|Turn|River) \*\* {cards}": Sheet.board,
    r"\*\* Summary \*\*": Sheet.summary,
    **mixed_lines.PARTY_LINES,
    "Creating Main Pot with .*": Sheet.ignore,
    "Creating Side Pot.*": _side_pot,
    "{name} posts small blind" + _SUM: _newcomer(Sheet.post_small),
    "{name} posts big blind" + _SUM: _newcomer(Sheet.post_big),
    r"{name} posts big blind \+ dead" + _SUM: _newcomer(Sheet.post_both),
    **_ANY_TIME,
    r"(.{1,250}) - ([^\W\d]{2,12}[, ]*[^\W\d].{0,25}\d[:]\d\d[:]\d\d.{0,20})": _heading,
}

SUMMARY: Lines = {
    **_CHAT,
    "{player}( Cashed out)? balance {money}, (.*)": _balance,
    "((?:Main Pot|Side Pot|Rake).*)": _pots,
    "Board: {cards}": Sheet.restate_board,
    ".{1,60} balance {money}, sits out": Sheet.ignore,
    **_ANY_TIME,
}

SITE = Site(
    Habits(
        "PartyPoker",
        "partypoker",
        with_uncalled=True,
        has_end_line=False,
        second_small_blind=Forced.NEW_PLAYER,
    ),
    r"[*]{5}\s*+Hand History for Game (\w{1,40}) [*]{5}",
    Sheet.ignore,
    PLAY,
    SUMMARY,
    chat=r"(?!(?i:Seat \d|Board|Main Pot|Side Pot|.*Trny))[^:*]{0,29}[^:* ]: ",
    after=_after,
)
