"""888poker and its other brands. Numbers and cards follow the player's locale."""

import re
from collections.abc import Sequence

from cardspeak.domain.poker.facts import Forced
from cardspeak.formats.input.records import bad
from cardspeak.formats.sites import mixed_lines, tournament_lines
from cardspeak.formats.sites.decks import spelling_of
from cardspeak.formats.sites.entries import Verb
from cardspeak.formats.sites.grammar import Lines, Site
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet

_CARDS = re.compile(r"(?i)(?:dealing|shows|mucks|^Dealt to)\b.{0,210}\[([^\[\]]{0,80})\]\W*$")
_TABLE_NUMBER = re.compile(r"-\s*[^\W\d]+\s*#?\s*(\d+)")


def _choose_spelling(sheet: Sheet, lines: Sequence[str]) -> None:
    found = (_CARDS.search(line) for line in lines if "]" in line[-3:])
    sheet.spelling = spelling_of([cards[1] for cards in found if cards])


def _stakes(sheet: Sheet, stakes: str, small: str, big: str, game: str, when: str) -> None:
    if sheet.game_name:
        raise NotUnderstood
    sheet.priced_in(stakes)
    sheet.blinds(small, big)
    sheet.play(game)
    sheet.played_at(when)


def _tournament(sheet: Sheet, number: str, rest: str) -> None:
    """Read the table and currency from `rest`, whose words may be in any language, or missing."""
    table = _TABLE_NUMBER.search(rest)
    sheet.at_table(table[1] if table else "")
    sheet.tournament, sheet.currency = number, ""  # Tournament chips have a currency sign too.
    sheet.priced_in(rest)
    if table:
        tournament_lines.buy_in(sheet, rest[: table.start()])


def _post_both(sheet: Sheet, name: str, dead: str, live: str) -> None:
    sheet.post_dead(name, dead)
    sheet.post_live(name, live)


def _summary(sheet: Sheet) -> None:
    sheet.summary()
    if sheet.deal_line is None:
        sheet.close()


def _nameless_seat(sheet: Sheet) -> None:
    sheet.has_nameless_seat = True


def _nameless_action(sheet: Sheet) -> None:
    if not sheet.has_nameless_seat:
        raise NotUnderstood
    sheet.error = bad("site.blank-names")


def _after(sheet: Sheet, _: Sequence[str]) -> None:
    """Treat the hand as never dealt if all fold and the lone small blind is just given back."""
    if len(sheet.posts) != 1 or sheet.posts[0].kind is not Forced.SMALL_BLIND:
        return
    small = sheet.posts[0]
    rest = [entry for entry in sheet.entries if entry.verb is not Verb.FOLD]
    if [entry[1:] for entry in rest] == [(Verb.COLLECT, small.name, small.amount)]:
        sheet.entries, sheet.deal_line = rest, None
        sheet.close()


_SUM = r"\[{amount}\]"
_NAMELESS = (
    "folds|checks|did not show his hand|(?:shows|mucks) [\\[].*"
    "|(?:calls|bets|raises|collected|posts (?:ante|small blind|big blind)) {money}"
)

_OUTCOMES: Lines = {
    "{player} shows {cards}": Sheet.show,
    "{player} mucks(?: {cards})?": Sheet.muck,
    "{player} did not show (?:his|her|their) hand": Sheet.ignore,
    "{player} collected " + _SUM: Sheet.collect,
}

_RESULTS: Lines = {
    **_OUTCOMES,
    **{"(?:First|Second|Third) runout " + line: handler for line, handler in _OUTCOMES.items()},
    r"\*\* (First|Second|Third) runout \*\*": Sheet.begin_run,
    r"\((?:Hi|Lo): [^()]*\)": Sheet.ignore,
    _NAMELESS: _nameless_action,
}

PLAY: Lines = {
    "{player} folds": Sheet.fold_or_decline,
    "{player} checks": Sheet.check,
    "{player} calls " + _SUM: Sheet.call,
    "{player} (?:bets|raises) " + _SUM: Sheet.add,
    "{player} posts ante " + _SUM: Sheet.post_ante,
    "{player} posts small blind " + _SUM: Sheet.post_small,
    "{player} posts big blind " + _SUM: Sheet.post_big,
    "{player} (?:posts )?straddles? " + _SUM: Sheet.straddle,
    r"{player} posts dead (?:big )?blind \[{amount} \+ {amount}\]": _post_both,
    "{player} posts dead (?:small )?blind " + _SUM: Sheet.post_both,
    "Dealt to {player} {cards}": mixed_lines.dealt,
    r"({amount}/{amount}) Blinds (.{1,80}?) - \*\*\*(.*)": _stakes,
    r"(?:Tournament |(?!Table)[^\W\d]+ [#] )(\d+)(.*)": _tournament,
    r"Table (.{1,200}?)(?: \d+ Max)?\s*(?:[(][^()]{0,20}(?:Money|Play)[^()]*[)])?": Sheet.at_table,
    r"Seat (\d{1,2}) is the button": Sheet.button_at,
    r"Total number of players : \d+(?:/\d+)?": Sheet.ignore,
    r"Seat (\d{1,2}): {name} \( {amount} \)": Sheet.seat,
    r"Seat \d+: \( {money} \)": _nameless_seat,
    r"\*\* Dealing down cards \*\*": Sheet.deal,
    r"\*\* Dealing (flop|turn|river) \*\* {cards}": Sheet.board,
    r"\*\* Summary \*\*": _summary,
    **mixed_lines.PARTY_LINES,
    **_RESULTS,
}

SITE = Site(
    Habits(
        "888poker", "888poker", has_end_line=False, heading_gives_bets=False, rounds_stakes=True
    ),
    r"[*]{5}\s*+(?!Betfair)[^*]{1,60} Hand History for Game (\d{1,30}) [*]{5}",
    Sheet.ignore,
    PLAY,
    _RESULTS,
    before=_choose_spelling,
    after=_after,
)
