"""Ignition, Bovada and Bodog, which are one network. A player's name is only their position."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from cardspeak.domain.cards import UNKNOWN, known
from cardspeak.domain.poker.facts import MAX_PLAYERS, Forced
from cardspeak.domain.poker.variants import Game, Limit
from cardspeak.formats.sites import mixed_lines
from cardspeak.formats.sites.amounts import CENT
from cardspeak.formats.sites.buy_ins import money
from cardspeak.formats.sites.converters import IGNITION_NOTICES
from cardspeak.formats.sites.entries import SheetEntry, SheetPost, Verb
from cardspeak.formats.sites.grammar import Lines, Site, compiled
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet
from cardspeak.formats.sites.unmarked_streets import deal_the_board
from cardspeak.formats.sites.unparsed import UnknownLine

OWNER = "Hero"  # The id of the player whose export it is.

_DATE = re.compile(r"- ?(?=[0-9]{4}-[0-9])")
_TOURNAMENT = re.compile(r"(?i)Tournament ?# ?([\w-]+)")
_TABLE = re.compile(r"(?i)(?:TBL|(Zone) Poker ID) ?# ?(\d+)")
_LEVEL = compiled(r"Level \d+ ?\({amount}/{amount}\)")
_NOT_THE_GAME = re.compile(r"(?i)Zone ?Poker|(?:Tournament|TBL|ID) ?# ?[\w-]+|-? ?Level .*|\[MVS\]")
_PLAYER_ID = re.compile(r"(?i)P(\d+)-(\w{1,64})")
_WON = compiled(r"^\W*?{amount}\s*(?:with|\[)")
_OWN_CARDS = re.compile(r"\[([^\[\]-]{5,20})-")
_ENTRANTS_SINCE = "2016"  # From then on, a tournament's seat number is the entrant's own.
_REPEATS_UNTIL = "2016"
_UNEVEN_BLINDS = {2 * CENT: 5 * CENT, 10 * CENT: 25 * CENT}  # Elsewhere the big blind is double.
_BLIND_OF = {"small blind": Forced.SMALL_BLIND, "dealer": Forced.SMALL_BLIND}
_BLIND_OF |= {"big blind": Forced.BIG_BLIND}


@lru_cache(maxsize=256)
def _about(text: str) -> tuple[str, str, str, tuple[str, ...]]:
    """The game, tournament, table and blinds in a heading."""
    tournament, table, level = (part.search(text) for part in (_TOURNAMENT, _TABLE, _LEVEL))
    game = _NOT_THE_GAME.sub(" ", text).strip(" :,-").replace(" ,", "")
    return (
        re.sub("(?i)7CARD", "7 Card Stud", game),
        tournament[1] if tournament else "",
        "" if table is None else f"Zone Poker {table[2]}" if table[1] else table[2],
        level.groups() if level else (),
    )


def _heading(sheet: Sheet, text: str) -> None:
    date = _DATE.search(text)
    if date is None:
        return
    game, sheet.tournament, sheet.table, level = _about(text[: date.start()])
    sheet.play(game)
    sheet.played_at(text[date.end() :])
    if sheet.limit is None:  # Later tournaments give their speed in its place.
        sheet.limit = Limit.NO_LIMIT if sheet.game is Game.HOLDEM else Limit.UNKNOWN
    if level and sheet.limit is not Limit.UNKNOWN:
        sheet.blinds(*level)
    if not sheet.tournament:
        sheet.currency = "USD"
        sheet.units(CENT)


def _seat(sheet: Sheet, number: str, name: str, owner: str | None, stack: str) -> None:
    sheet.seat(number, name, stack)
    if owner:
        sheet.ids[name] = OWNER
    elif sheet.tournament and sheet.timestamp[0] >= _ENTRANTS_SINCE:
        sheet.ids[name] = f"Tournament #{sheet.tournament} Seat {number}"


def _stud_seat(sheet: Sheet, name: str, number: str, owner: str | None, stack: str) -> None:
    _seat(sheet, number, name, owner, stack)


def _player_ids(sheet: Sheet, text: str) -> None:
    given = {int(seat): player_id for seat, player_id in _PLAYER_ID.findall(text)}
    for name, seat in sheet.seats.items():
        if seat in given:
            sheet.ids.setdefault(name, given[seat])


def _button(sheet: Sheet, name: str) -> None:
    sheet.button = sheet.seats[name]


def _all_in(sheet: Sheet, name: str, amount: str) -> None:
    """Add an all-in or, before the deal, a forced bet. `_all_in_blinds` corrects its kind."""
    if sheet.deal_line is not None:
        sheet.all_in(name, amount)
    elif sheet.posted_by(name, Forced.ANTE):
        sheet.post(_blind_of(name), name, amount)
    else:
        sheet.post_ante(name, amount)


def _blind_of(name: str) -> Forced:
    return _BLIND_OF.get(name.lower(), Forced.NEW_PLAYER)


def _raise(sheet: Sheet, name: str, added: str, total: str) -> None:
    """Go by the total, unless it may count a dead blind."""
    if any(post.name == name and post.kind is None for post in sheet.posts):
        sheet.add(name, added)
    else:
        sheet.raise_to(name, total)


def _table_cards(sheet: Sheet, cards: str) -> None:
    """Add the next street, which early records do not name."""
    dealt = len(sheet.entries_of(Verb.BOARD))
    if dealt > 2:
        raise NotUnderstood
    sheet.board("river" if sheet.variant.is_stud else ("flop", "turn", "river")[dealt], cards)


def _showdown(sheet: Sheet, name: str) -> None:
    """Table the cards that were dealt. The line itself lists the best five."""
    if cards := known(mixed_lines.all_dealt_to(sheet, name)):
        sheet.add_entry(Verb.SHOW, name, cards)


def _big_blind(sheet: Sheet, name: str, amount: str) -> None:
    (mixed_lines.bring_in if sheet.variant.is_stud else Sheet.post_big)(sheet, name, amount)


def _keeps_hidden(sheet: Sheet, name: str, cards: str | None, shown: str | None) -> None:
    sheet.holds(name, cards)
    sheet.show(name, shown or "")


def _fold_and_show(sheet: Sheet, name: str, cards: str, shown: str | None) -> None:
    sheet.fold(name, shown or cards)


def _summary(sheet: Sheet) -> None:
    sheet.summary()
    sheet.close()  # Zone Poker often has nothing after this line.


def _total(sheet: Sheet, pot: str, rake: str | None) -> None:
    sheet.rake(rake)
    sheet.pot(pot, after_rake=False)


def _result(sheet: Sheet, name: str, outcome: str) -> None:
    if won := _WON.match(outcome):
        sheet.restate_winnings(name, won[1])
    # An `[MVS]` hand may give a showdown's hole cards only here.
    is_unseen = name not in sheet.holes or UNKNOWN in sheet.holes[name][1]
    if is_unseen and (cards := _OWN_CARDS.search(outcome)):
        sheet.show(name, cards[1])


def _stud_result(sheet: Sheet, name: str, outcome: str) -> None:
    if name in sheet.seats:
        _result(sheet, name, outcome)


def _after(sheet: Sheet, lines: Sequence[str]) -> None:
    _number_the_seats(sheet)
    if sheet.tournament and sheet.timestamp[0] < _REPEATS_UNTIL:
        _doubt_repeats(sheet, lines)
    if not sheet.variant.has_board:
        return
    _all_in_blinds(sheet)
    _infer_blinds(sheet)
    if sheet.game is not None and sheet.timestamp[0] < "2013" and not sheet.entries_of(Verb.BOARD):
        stated = sheet.entries_of(Verb.STATED_BOARD)
        deal_the_board(sheet, stated[0].value if stated else ())


def _number_the_seats(sheet: Sheet) -> None:
    """The seats are listed in the table's order, whatever their numbers."""
    numbers = [seat or 0 for seat in sheet.seats.values()]
    if numbers != sorted(numbers) or max(numbers, default=0) > MAX_PLAYERS:
        sheet.seats = {name: place for place, name in enumerate(sheet.seats, 1)}
        sheet.button = sheet.button and numbers.index(sheet.button) + 1


def _all_in_blinds(sheet: Sheet) -> None:
    """If nobody paid an ante and had chips left, each all-in before the deal was a blind."""
    antes = sheet.posts_of(Forced.ANTE)
    if antes and all(post.amount == sheet.stacks[post.name] for post in antes):
        sheet.posts = [
            SheetPost(post.line, post.name, _blind_of(post.name), post.amount)
            if post in antes
            else post
            for post in sheet.posts
        ]


def _infer_blinds(sheet: Sheet) -> None:
    """A cash heading gives no blinds, and no line says that the small blind is dead."""
    entrants = {post.name for post in sheet.posts_of(Forced.NEW_PLAYER)}
    positions = {name.lower() for name in sheet.active - entrants}
    has_no_small_blind = "big blind" in positions and "small blind" not in positions
    sheet.dead_small_blind = has_no_small_blind and len(sheet.active) > 2
    small, big = sheet.posts_of(Forced.SMALL_BLIND), sheet.posts_of(Forced.BIG_BLIND)
    is_short = big and big[0].amount == sheet.stacks[big[0].name]
    if is_short and small and small[0].amount in _UNEVEN_BLINDS and not sheet.tournament:
        sheet.blinds(small[0].amount, max(big[0].amount, _UNEVEN_BLINDS[small[0].amount]))
    for size, over in _UNEVEN_BLINDS.items() if big and not small else ():
        if big[0].amount == over and not is_short:
            sheet.blinds(size, over)


def _doubt_repeats(sheet: Sheet, lines: Sequence[str]) -> None:
    """Some exports of these years write a line many times, and even in place of other lines."""
    for at, (line, following) in enumerate(pairwise(lines)):
        if line == following and re.search(_NEVER_TWICE, line):
            repeated = UnknownLine(line, could_move_money=True)
            sheet.entries.insert(0, SheetEntry(sheet.first_line + at, Verb.UNREAD, "", repeated))
            return


_NEVER_TWICE = r"(?i): (?:ante|big|small|card|call|bets|raises|all-in|fold|return|set dealer)"
_ME = r"{player}(?: \[ME\])? : "
_HOW = r"(?: \((?:raise|timeout|disconnected|disconnect|auth|blind)\)){0,3}"
_SHOW_ONE = r"(?: Show\d {cards})?"

PLAY: Lines = {
    _ME + "Card dealt to a spot {cards}": mixed_lines.dealt,
    _ME + "Folds?" + _HOW: Sheet.fold,
    _ME + "Checks" + _HOW: Sheet.check,
    _ME + "Calls?" + _HOW + " {amount}": Sheet.call,
    _ME + "(?:D |Double )?Bets(?: chip info)?" + _HOW + " {amount}": Sheet.add,
    _ME + "(?:Raises|All-in)" + _HOW + " {amount} to {amount}": _raise,
    _ME + r"(?:Raises|All-in\(raise\))" + _HOW + " {amount}": Sheet.raise_to,  # Until August 2012.
    _ME + "All-in" + _HOW + " {amount}": _all_in,
    _ME + "Ante chip {amount}": Sheet.post_ante,
    _ME + "(?:Ante/)?Small blind" + _HOW + " {amount}": Sheet.post_small,
    _ME + "Big blind(?:/Bring in)?" + _HOW + " {amount}": _big_blind,
    _ME + "Bring[_ ]in(?: chip)?" + _HOW + " {amount}": mixed_lines.bring_in,
    _ME + "Posts chip {amount}": Sheet.post_live,
    _ME + "Posts dead chip {amount}": Sheet.post_both,
    _ME + "Return uncalled portion of bet {amount}": (
        lambda sheet, name, amount: sheet.give_back(amount, name)
    ),
    _ME + "Hand result(?:-Side pot)? {amount}": Sheet.collect,
    _ME + "Showdown.*": _showdown,
    _ME + "Mucks {cards}.*": Sheet.muck,
    _ME + "Does not show(?: {cards})?" + _SHOW_ONE + r"(?:\s*[(].*)?": _keeps_hidden,
    _ME + "Folds & Shows {cards}" + _SHOW_ONE: _fold_and_show,
    _ME + r"BOUNTY PRIZE \[{amount}\]": (
        lambda sheet, name, amount: sheet.win_bounty(name, money(amount))
    ),
    _ME + "Set dealer[^:]*": _button,
    _ME + IGNITION_NOTICES: Sheet.ignore,
    r"Seat (\d{1,6}): (.{1,200}?)(\s*[\[]\s*ME\s*[\]])?\s*[(]\s*{amount} in chips\)": _seat,
    r"(Seat\+(\d{1,2}))( \[ME\])?: {amount} in chips": _stud_seat,
    r"\*\*\* HOLE CARDS \*\*\*": Sheet.deal,
    r"\*\*\* (FLOP|TURN|RIVER) \*\*\* (?:{cards} )?{cards}": Sheet.street,
    r"\*\*\* (3RD|[4-7]TH|RIVER)(?: STREET)? \*\*\*": mixed_lines.stud_street,
    "Card (?:dealt to|to the) table {cards}": _table_cards,
    r"\*\*\* SUMMARY \*\*\*": _summary,
    "Player Info: (.*)": _player_ids,
    "(?:Table|Seating) Info: .*": Sheet.ignore,
    r"(?:[^:]{1,30}: )?" + IGNITION_NOTICES: Sheet.ignore,
}

SUMMARY: Lines = {
    r"Seat[+]?\s*\d+: {player}(?: \[ME\])?((?:\s.*)?)": _result,
    r"Total Pot\({amount}\)(?: \| Rake \({amount}\))?": _total,
    "Board {cards}": Sheet.restate_board,
    r"(Seat\+\d{1,2})[:]((?!.* in chips).*)": _stud_result,
    r"Seat[+]?\s*\d+:(?!.* in chips).*": Sheet.ignore,
    r"(?:[^:]{1,30}: )?" + IGNITION_NOTICES: Sheet.ignore,
}

SITE = Site(
    Habits("Ignition", "ignition", heading_gives_bets=False, has_dead_button=True),
    r"(?:Ignition|Bovada|Bodog(?:[.][a-z]{2,3}| UK)?) Hand [#] (\d{1,30})(?=[\s:])",
    _heading,
    PLAY,
    SUMMARY,
    after=_after,
)
