"""888poker and its other brands. Numbers and cards follow the player's locale."""

import re
from collections.abc import Sequence

from cardspeak.formats.sites.decks import spelling_of
from cardspeak.formats.sites.grammar import Lines, Site
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet

_CARDS = re.compile(r"(?i)(?:\*\*|shows|mucks|^Dealt to .{1,200}) \[([^\[\]]{0,80})\]$")


def _choose_spelling(sheet: Sheet, lines: Sequence[str]) -> None:
    found = (_CARDS.search(line) for line in lines if line.endswith("]"))
    sheet.spelling = spelling_of([cards[1] for cards in found if cards])


def _stakes(sheet: Sheet, stakes: str, small: str, big: str, game: str, when: str) -> None:
    if sheet.game_name:
        raise NotUnderstood
    sheet.priced_in(stakes)
    sheet.blinds(small, big)
    sheet.play(game)
    sheet.played_at(when)


def _tournament(sheet: Sheet, number: str, buy_in: str, table: str) -> None:
    sheet.at_table(table)
    sheet.tournament, sheet.currency = number, ""  # Its chips carry a sign too.
    sheet.priced_in(buy_in)


def _fold(sheet: Sheet, name: str) -> None:
    """Before the deal, it declines a blind."""
    (sheet.sits_out if sheet.deal_line is None else sheet.fold)(name)


def _post_both(sheet: Sheet, name: str, dead: str, live: str) -> None:
    sheet.post_dead(name, dead)
    sheet.post_live(name, live)


def _summary(sheet: Sheet) -> None:
    sheet.summary()
    if sheet.deal_line is None:
        sheet.close()


_SUM = r"\[ ?{amount} ?\]"
_MONEY = r"(?: \d+ Max)? ?\((?:Real|Practice|Play)[\w ]{0,12}\)"

_RESULTS: Lines = {
    "{player} shows {cards}": Sheet.show,
    "{player} mucks(?: {cards})?": Sheet.muck,
    "{player} did not show (?:his|her|their) hand": Sheet.ignore,
    "{player} collected " + _SUM: Sheet.collect,
    r"\((?:Hi|Lo): [^()]*\)": Sheet.ignore,
    r"#Game No ?: \d+": Sheet.close,
}

PLAY: Lines = {
    "{player} folds": _fold,
    "{player} checks": Sheet.check,
    "{player} calls " + _SUM: Sheet.call,
    "{player} (?:bets|raises) " + _SUM: Sheet.add,
    "{player} posts ante " + _SUM: Sheet.post_ante,
    "{player} posts small blind " + _SUM: Sheet.post_small,
    "{player} posts big blind " + _SUM: Sheet.post_big,
    "{player} (?:posts )?straddles? " + _SUM: Sheet.straddle,
    r"{player} posts dead (?:big )?blind \[ ?{amount} ?\+ ?{amount} ?\]": _post_both,
    "{player} posts dead (?:small )?blind " + _SUM: Sheet.post_both,
    "Dealt to {player} {cards}": Sheet.dealt,
    r"({amount}/{amount}) Blinds (.{1,80}?) - \*\*\*(.*)": _stakes,
    r"Tournament #(\d+) (.{0,80}?) ?- Table #?(\d+)" + _MONEY: _tournament,
    "Table (.{1,200}?)" + _MONEY: Sheet.at_table,
    r"Seat (\d{1,2}) is the button": Sheet.button_at,
    r"Total number of players ?: \d+(?:/\d+)?": Sheet.ignore,
    r"Seat (\d{1,2}): (.{1,200}) \( ?{amount} ?\)": Sheet.seat,
    r"Seat \d+:  ?\( ?{money} ?\)": Sheet.ignore,
    r"\*\* Dealing down cards \*\*": Sheet.deal,
    r"\*\* Dealing (flop|turn|river) \*\* {cards}": Sheet.board,
    r"\*\* Summary \*\*": _summary,
    **_RESULTS,
}

SITE = Site(
    Habits("888poker", "888poker", closes=False, heads_with_bets=False),
    r"\*{5} [^*]{1,60} Hand History for Game (\d{1,30}) \*{5}",
    Sheet.ignore,
    PLAY,
    _RESULTS,
    clue="*****",
    before=_choose_spelling,
)
