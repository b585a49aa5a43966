"""The entries of a PokerNow log, and how one hand's rows fill a `Sheet`."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Final, NamedTuple

from cardspeak.domain.money import MAX_SCALE, to_amount
from cardspeak.domain.poker.facts import Forced, Notice, SideMoney, TableNotice, When
from cardspeak.formats.input import limits
from cardspeak.formats.sites import pokernow
from cardspeak.formats.sites.amounts import CENT, BaseUnits, base_units
from cardspeak.formats.sites.entries import WAGERS, Verb
from cardspeak.formats.sites.grammar import Grammar, Handler, Lines
from cardspeak.formats.sites.pokernow_rows import Row
from cardspeak.formats.sites.sheet import NotUnderstood, Sheet

CHIPS: Final[str] = r"[0-9]{1,15}(?:\.[0-9]{1,2})?"
NUMBER = re.compile(r"-- starting hand #([0-9]{1,30})")
_HEADING = re.compile(
    r"\s*(?:\(id: [\w-]*\))?\s*(?:\((?!dea)([^()]{1,80})\))?"
    r"\s*\((?:dealer: (\".*\")|dead button)\)\s*--"
)
_STACK = re.compile(rf' ?#([0-9]{{1,2}}) "(.{{1,200}}?) @ ([\w-]{{1,40}})" \(({CHIPS})\)(?: \||$)')
_STACKS = "Player stacks:"


class Setting(NamedTuple):
    """What the rest of the log says about a hand. A field is empty if it does not."""

    owner: str  # The id of the player whom `Your hand is` means.
    small: str  # The blinds that are usually posted at this level.
    big: str
    binding: bool  # The log also announced those blinds, so any other is wrong.


def sheet_of(lead: Sequence[Row], hand: Sequence[Row], setting: Setting, line: int) -> Sheet:
    """`lead` has the rows before the hand's first, and `line` is the first of them in the file."""
    sheet = Sheet(pokernow.HABITS, line)
    sheet.tracks_chips = True
    number = NUMBER.match(hand[0].entry)
    sheet.number = number[1] if number else ""
    sheet.played_at(f"{hand[0].time} UTC")
    heading = _HEADING.fullmatch(hand[0].entry, number.end()) if number else None
    if heading:
        sheet.play(heading[1] or "No Limit Texas Hold'em")
    renamed: dict[str, str] = {}  # How a player who logs in is written from then on, and before.
    for row in (*lead, *hand[1:]):
        sheet.line, entry = row.line, row.entry
        for new, old in renamed.items():
            entry = entry if entry.startswith("The ") else entry.replace(new, old)
        try:
            _apply(sheet, entry, setting, is_whole=bool(row.at))
        except NotUnderstood:
            sheet.unread(entry, partial=not row.at or entry.startswith(("--", _STACKS)))
        if sheet.notes and ("changed the ID" in entry or entry.startswith(_STACKS)):
            renamed = _renamed(sheet)
    sheet.button = sheet.seats.get(heading[2]) if heading else None
    _credit_side_bets(sheet)
    _set_blinds(sheet, setting)
    pokernow.finish(sheet)
    return sheet


def _apply(sheet: Sheet, entry: str, setting: Setting, *, is_whole: bool) -> None:
    if entry.startswith(("Game Config Changes", "* ")):  # The lines of one long entry.
        return
    if not is_whole:
        raise NotUnderstood
    if entry.startswith(_STACKS):
        _stacks(sheet, entry)
    elif entry.startswith("Your hand is "):
        for player, player_id in sheet.ids.items():
            if player_id == setting.owner:
                sheet.dealt(player, entry.removeprefix("Your hand is "))
    elif len(entry) < limits.LINE_CHARS:
        _GRAMMAR.apply(sheet, entry)
    else:
        raise NotUnderstood


def _stacks(sheet: Sheet, entry: str) -> None:
    at = len(_STACKS)
    while at < len(entry):
        found = _STACK.match(entry, at)
        if found is None:
            raise NotUnderstood
        pokernow.seat(sheet, *found.groups())
        if "." in found[4]:
            sheet.units(CENT)
        at = found.end()


def _renamed(sheet: Sheet) -> dict[str, str]:
    seated = {player_id: player for player, player_id in sheet.ids.items()}
    return {
        f'"{note.player} @ {note.player_id}"': seated[note.old_id]
        for _, note in sheet.notes
        if isinstance(note, TableNotice) and note.old_id in seated
    }


def _set_blinds(sheet: Sheet, setting: Setting) -> None:
    """No row of a hand gives the blinds. The posts do, unless they are missing or all-in."""
    full = {
        post.kind: post.amount
        for post in reversed(sheet.posts)
        if sheet.posted_by(post.name) != sheet.stacks[post.name]
    }
    small, big = (base_units(size or "0") for size in (setting.small, setting.big))
    if not setting.binding:
        small, big = full.get(Forced.SMALL_BLIND, small), full.get(Forced.BIG_BLIND, big)
    chip = sheet.amounts_gcd
    big = big or max(_limp(sheet) or 2 * small, _posted(sheet, Forced.BIG_BLIND), chip)
    small = small or max(big // 2 // chip * chip, _posted(sheet, Forced.SMALL_BLIND))
    sheet.blinds(small, big)


def _posted(sheet: Sheet, kind: Forced) -> BaseUnits:
    return max((post.amount for post in sheet.posts_of(kind)), default=0)


def _limp(sheet: Sheet) -> BaseUnits:
    """The total of the first bet before the flop, if it is a call of the big blind."""
    wagers = (e for e in sheet.first_round() if e.verb in WAGERS and e.value)
    first = next(wagers, None)
    is_limp = first and first.verb is Verb.CALL and not sheet.posts_of(Forced.STRADDLE)
    return first.value if first and is_limp else 0


def _credit_side_bets(sheet: Sheet) -> None:
    """Add the winnings of a side bet from what was paid, where no row sums them up."""
    sides = [entry.value for entry in sheet.entries_of(Verb.SIDE)]
    winners = {entry.name for entry in sheet.entries_of(Verb.COLLECT)}
    if sides and len(winners) == 1 and all(kind is SideMoney.SIDE_BET_LOST for kind, _ in sides):
        pokernow.wins_side_bet(sheet, winners.pop(), sum(amount for _, amount in sides))


def _dead_small_blind(sheet: Sheet) -> None:
    sheet.dead_small_blind = True


def _board(sheet: Sheet, street: str, second: str | None, earlier: str, cards: str) -> None:
    sheet.street(street, earlier, cards, second and "second")
    sheet.two_boards |= (second or "").lower() == "board"


def _end(sheet: Sheet, number: str) -> None:
    if number != sheet.number or sheet.complete:
        raise NotUnderstood
    pokernow.end_hand(sheet)


def _note(
    sheet: Sheet,
    kind: Notice,
    name: str,
    player_id: str,
    stack: str | None = None,
    was: str | None = None,
    old_id: str = "",
) -> None:
    when = When.AFTER if sheet.complete else When.DURING if sheet.seats else When.BEFORE
    sheet.note(TableNotice(kind, when, name, player_id, _money(stack), _money(was), old_id))


def _money(amount: str | None) -> Decimal | None:
    places = 2 if amount and "." in amount else 0
    return to_amount(base_units(amount) // 10 ** (MAX_SCALE - places), places) if amount else None


def _notice(kind: Notice) -> Handler:
    return lambda sheet, *values: _note(sheet, kind, *values)


def _stack_set(sheet: Sheet, name: str, player_id: str, was: str, stack: str) -> None:
    _note(sheet, Notice.STACK_SET, name, player_id, stack, was)


def _logs_in(sheet: Sheet, name: str, _: str, old_id: str, new_id: str) -> None:
    _note(sheet, Notice.NEW_ID, name, new_id, old_id=old_id)


def _passes_room(sheet: Sheet, name: str, player_id: str, heir: str, heir_id: str) -> None:
    _note(sheet, Notice.IS_ADMIN, name, player_id)
    _note(sheet, Notice.MADE_ADMIN, heir, heir_id)


# Anyone, seated or not. Its spaces and marks are exact, since a name or an id may begin with one.
_WHO = r'\s["](.{1,200}?)\s@\s([\w-]{1,40})["]'
_ID = r"\s([\w-]{1,40})\s"
_ALL_IN = "(?: and go all in)?"  # It may only cover the others, so the amount decides.
_POSTS = "{player} posts an? "
_OF = " of {amount}" + _ALL_IN

_PLAY: Lines = {
    "{player} folds": Sheet.fold,
    "{player} checks": Sheet.check,
    "{player} calls {amount}" + _ALL_IN: Sheet.call,
    "{player} (?:bets|raises to) {amount}" + _ALL_IN: Sheet.raise_to,
    _POSTS + "small blind" + _OF: Sheet.post_small,
    _POSTS + "big blind" + _OF: Sheet.post_big,
    _POSTS + "ante" + _OF: Sheet.post_ante,
    _POSTS + "straddle" + _OF: Sheet.straddle,
    _POSTS + "miss(?:ing|ed) small blind" + _OF: Sheet.post_dead,
    _POSTS + "miss(?:ing|ed) big blind" + _OF: Sheet.post_live,
    rf"{{player}} (?:posts a bet of|calls) {{amount}}{_ALL_IN} \(bomb pot bet\){_ALL_IN}": (
        Sheet.post_bomb
    ),
    r"{player} shows a\s([^.]*)\.": pokernow.show,
    "{player} collected {amount} from pot(?: with .*)?": Sheet.collect,
    "{player} paid {amount} for the 7-2 bounty to .*": pokernow.pays_side_bet,
    "{player} collected {amount} from the 7-2 bounty": pokernow.wins_side_bet,
    "{player} chooses to (?:not )?run it twice": Sheet.ignore,
    "Uncalled bet of {amount} returned to {player}": Sheet.give_back,
    r"(Flop|Turn|River)(?: \(second (run|board)\))?[:]([^\[\]]*){cards}": _board,
    r"-- ending hand #(\d+) --": _end,
    "Dead Small Blind": _dead_small_blind,
    "Undealt cards.*": Sheet.ignore,
    "(?:Remaining|Some|All) players .{0,40}run it twice": Sheet.ignore,
}

_TABLE: Lines = {
    "The admin approved the player" + _WHO + " participation with a stack of {amount}": (
        _notice(Notice.BOUGHT_IN)
    ),
    "The player" + _WHO + " joined the game with a stack of {amount}": _notice(Notice.JOINED),
    "The player" + _WHO + " quits the game with a stack of {amount}": _notice(Notice.LEFT),
    "The player" + _WHO + r" rebought\. New stack {amount}": _notice(Notice.REBOUGHT),
    "The player" + _WHO + r" was moved to table #\d+": _notice(Notice.MOVED),
    "The admin updated the player" + _WHO + " stack from {amount} to {amount}": _stack_set,
    "The player" + _WHO + " changed the ID from" + _ID + "to" + _ID + ".*": _logs_in,
    "The player" + _WHO + " passed the room ownership to" + _WHO: _passes_room,
    "The admin" + _WHO + " .*": _notice(Notice.IS_ADMIN),
    # A queued change to a stack changes nothing yet.
    "(?:WARNING|IMPORTANT): .*": Sheet.ignore,
    r"The player .* (?:requested a seat|canceled the seat request|(?:stand up|sit back|is in the"
    r" tournament|will start to play in this table) with (?:a|the) stack of {money})": Sheet.ignore,
    '["].*["] will be playing on table .*|The player .* will be playing on table .*': Sheet.ignore,
    "The game's .* was changed from {money} to {money}": Sheet.ignore,
    "Asking to busted players .*|Game entering in a break .*": Sheet.ignore,
}

_GRAMMAR = Grammar({**_PLAY, **_TABLE})
