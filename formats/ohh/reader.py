"""Reads OHH files, whose hands are JSON objects in a row or in a list, through a `Sheet`."""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from decimal import Decimal

from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import Game, Limit
from cardspeak.formats import presets
from cardspeak.formats.input import limits, records
from cardspeak.formats.input.records import BadInput, RawHands, Record, Unreadable, bad, quote
from cardspeak.formats.input.sources import stem
from cardspeak.formats.ohh.amounts import ADDED, TOTALS, settle_stakes, settle_wagers
from cardspeak.formats.ohh.fields import JsonObject
from cardspeak.formats.sites import mixed_lines
from cardspeak.formats.sites.buy_ins import in_cents
from cardspeak.formats.sites.grammar import Handler
from cardspeak.formats.sites.headings import game_named, in_utc
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet
from cardspeak.formats.sites.translate import record_of

_KEYS = re.compile(r'(?<!\\)"(action|street|win_amount|pots)"\s{0,40}:')
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=str, object_hook=JsonObject)
_SITES = {
    "pokerstars": ("PokerStars", "pokerstars"),
    "ggpoker": ("GGPoker", "ggpoker"),
    "winamax": ("Winamax", "winamax"),
    "888": ("888poker", "888poker"),
    "party": ("PartyPoker", "partypoker"),
    "winning": ("WPN", "wpn"),
    "wpn": ("WPN", "wpn"),
    "ipoker": ("iPoker", "ipoker"),
}
# Writers that are known to give a street's total for every call and raise.
_WRITE_TOTALS = ("tenfour",)
# A shorter hand number is only one table's counter, whichever site the converter names.
_SITE_NUMBER_DIGITS = 8
_WITH_AMOUNT: dict[str, Handler] = {
    "postante": Sheet.post_ante,
    "postsb": Sheet.post_small,
    "postbb": Sheet.post_big,
    "postdead": Sheet.post_dead,
    "postextrablind": Sheet.post_live,
    "straddle": Sheet.straddle,
    "call": Sheet.call,
    "bet": Sheet.add,
    "raise": Sheet.add,
    "complete": Sheet.add,
}
# The specification names no bring-in, so in stud any live post is one.
_BRING_INS = ("bringin", "postbringin", "postextrablind", "postsb", "postbb")
_WITH_CARDS: dict[str, Handler] = {
    "showscards": Sheet.show,
    "showshand": Sheet.show,
    "muckscards": Sheet.muck,
    "fold": Sheet.fold,
    "discard": lambda sheet, name, cards: mixed_lines.discard(sheet, name, None, cards),
    "standpat": mixed_lines.stand_pat,
}

_START = re.compile(r'(?<!\\)"ohh"\s{0,40}:')
_NUMBER = re.compile(r'"game_number"\s{0,40}:\s{0,40}"?([\w-]{1,200})')


def recognises(start: str) -> bool:
    """Whether the text has an "ohh" key, which need not be the first in its object."""
    return re.search(r'[{,]\s*+"ohh"\s*+:', start) is not None


def split(source: str, lines: Iterable[str]) -> Iterator[RawHands]:
    for line, text in _hands(lines):
        yield RawHands(len(text), _read, (source, line, text))


def _hands(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield the line and text after each `"ohh":`, unparsed, so a damaged hand spoils no other."""
    held: list[str] = []
    size, start, number, carried = 0, 0, 1, ""
    for piece in lines:
        first, *others = _START.split(carried + piece)
        carried = ""
        if not piece.endswith("\n"):  # A long line comes in pieces, which may split the key.
            last = others[-1] if others else first
            carried, last = last[-50:], last[:-50]
            first, others = (first, [*others[:-1], last]) if others else (last, [])
        if size <= limits.HAND_CHARS:
            held.append(first)
            size += len(first)
        for other in others:
            if start:
                yield start, "".join(held)
            held, size, start = [other], len(other), number
        number += piece.endswith("\n")
    if start:
        yield start, "".join(held) + carried


def _read(source: str, line: int, text: str) -> Iterator[Record | Unreadable]:
    try:
        hand = _parse(text, line)
        sheet = _HandReader(hand, text, line).sheet()
        rules = presets.rules_in_file(hand.get("_rules"), PokerRules)
        record = record_of(sheet, source, f'{{"ohh":{text}')
        if isinstance(record, Record):
            record.facts = record.facts_under(rules)
        yield record
    except BadInput as error:
        number = _NUMBER.search(text)
        name = number[1] if number else stem(source)
        yield Unreadable(source, name, error.line or line, error.says)


def _parse(text: str, line: int) -> JsonObject:
    if len(text) > limits.HAND_CHARS:
        raise records.hand_too_large()
    try:
        hand, _ = _DECODER.raw_decode(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        says = bad("site.json", cause=error.msg).says
        raise BadInput(says, line=line + error.lineno - 1) from None
    except (RecursionError, ValueError, ArithmeticError) as error:
        raise bad("site.json", cause=quote(error)) from None
    if not isinstance(hand, JsonObject):
        raise bad("type.table", field="ohh")
    return hand


class _HandReader:
    def __init__(self, hand: JsonObject, text: str, line: int) -> None:
        self.hand, self.first_line = hand, line
        self.is_our_export = "_id" in hand and "_rules" in hand
        self.names: dict[str, str] = {}  # By player id.
        self.boards: dict[str, list[str]] = {}  # Each street's cards, in its latest run.
        self.runs: Counter[str] = Counter()
        self.lines: defaultdict[str, deque[int]] = defaultdict(deque)  # Where each key occurs.
        at = 0
        for key in _KEYS.finditer(text):
            line, at = line + text.count("\n", at, key.start()), key.start()
            self.lines[key[1]].append(line)

    def _line_of_next(self, key: str) -> int:
        return self.lines[key].popleft() if self.lines[key] else self.first_line

    def sheet(self) -> Sheet:
        sheet = self._heading()
        self._players(sheet)
        for each in _rounds_played(self.hand):
            self._round(sheet, each)
        self._cards_of_players(sheet)
        self._pots(sheet)
        for bounty in self.hand.children("tournament_bounties"):
            if name := self.names.get(bounty.text("player_id")):
                loser = self.names.get(bounty.text("defeated_player_id"), "")
                sheet.win_bounty(name, in_cents(bounty.amount("bounty_won")), loser)
        sheet.close()
        if self.is_our_export:
            settle_wagers(sheet, ADDED, certain=True)
        else:
            settle_stakes(sheet)
            totals = self.hand.word("site_name") in _WRITE_TOTALS
            settle_wagers(sheet, TOTALS if totals else ADDED, certain=False)
        return sheet

    def _heading(self) -> Sheet:
        hand = self.hand
        where = (hand.text("site_name") + hand.text("network_name")).lower().replace(" ", "")
        unknown = (hand.text("site_name"), "online")
        site = next((site for word, site in _SITES.items() if word in where), unknown)
        is_converted = not self.is_our_export or hand["_rules"] == "converted"
        if is_converted and len(hand.text("game_number")) < _SITE_NUMBER_DIGITS:
            site = site[0], "online"  # With this preset, numbers are not taken to be unique.
        habits = Habits(*site, silent_mucks=False, heading_gives_bets=False)
        sheet = Sheet(habits, self.first_line)
        if not self.is_our_export:  # Converters name whichever site a tracker will accept.
            sheet.mark_converted()
        sheet.number, sheet.table = hand.text("game_number"), hand.text("table_name")
        sheet.currency = hand.text("currency").upper()
        info, limit = hand.child("tournament_info"), hand.child("bet_limit")
        tournament = info.text("tournament_number") or info.text("name")
        if hand.get("tournament", bool(tournament)):
            sheet.tournament = tournament or "?"
            sheet.currency = info.text("currency").upper()
        sheet.played_at(in_utc(hand.text("start_date_utc")))
        sheet.timestamp = (*sheet.timestamp[:2], "UTC" if sheet.timestamp[1] else "")
        sheet.play(hand.text("game_type"))
        sheet.limit = game_named(limit.text("bet_type")).limit or sheet.limit or Limit.UNKNOWN
        sheet.cap = sheet.units(limit.amount("bet_cap"))
        sheet.blinds(hand.amount("small_blind_amount"), hand.amount("big_blind_amount"))
        if hand.get("_big_bet"):
            sheet.blinds(hand.amount("_small_bet"), hand.amount("_big_bet"))
            sheet.level_is_bets = True
        sheet.two_boards |= hand.text("_boards") == "2"
        sheet.may_be_razz = sheet.game is Game.STUD and not self.is_our_export
        sheet.bomb_pot = "bomb" in str(hand.get("flags")).lower()
        if re.fullmatch("[0-9]{1,3}", button := hand.text("dealer_seat")):
            sheet.button_at(button)
        return sheet

    def _players(self, sheet: Sheet) -> None:
        for player in self.hand.children("players"):
            key, seat = player.text("id"), player.text("seat")
            name = player.text("name") or f"p{len(self.names) + 1}"
            if key in self.names or not re.fullmatch("[0-9]{1,3}", seat):
                raise bad("site.player", name=quote(name))
            if name in sheet.seats:  # Ids tell players apart, and anonymous ones share a name.
                name = f"{name} (seat {seat})"
            try:
                sheet.seat(seat, name, player.amount("starting_stack"))
            except NotUnderstood:
                raise bad("site.player", name=quote(name)) from None
            self.names[key] = name
            if player.get("is_sitting_out"):
                sheet.sits_out(name)

    def _cards_of_players(self, sheet: Sheet) -> None:
        """Read hole cards from the list of players, which is the only place some writers use."""
        sheet.line = self.first_line
        for player in self.hand.children("players"):
            try:
                sheet.holds(self.names[player.text("id")], player.cards())
            except NotUnderstood:
                sheet.unread(f"cards: [{player.cards()}]")

    def _board(self, sheet: Sheet, street: str, cards: list[str]) -> None:
        """Add a street's cards, less any earlier ones repeated. A repeated street is a new run."""
        streets, sizes = sheet.variant.streets, sheet.variant.board_sizes
        index = [each.name for each in streets].index(street)
        earlier = [card for each in streets for card in self.boards.get(each.name, ())]
        repeated = sizes[index] - streets[index].board
        if len(cards) == sizes[index] and earlier[:repeated] == cards[:repeated]:
            cards = cards[repeated:]
        self.boards[street] = cards
        self.runs[street] += 1
        sheet.board(street, " ".join(cards), str(min(self.runs[street], 4)))

    def _round(self, sheet: Sheet, each: JsonObject) -> None:
        street = each.word("street")
        sheet.line = self._line_of_next("street")
        try:
            if not sheet.variant.has_board:
                _begin_street(sheet, each)
            elif street == "preflop" and sheet.variant.streets[0].board:
                if each.cards():
                    mixed_lines.first_board_card(sheet, each.cards())
            elif any(known.name == street and known.board for known in sheet.variant.streets):
                self._board(sheet, street, each.cards().replace(",", " ").split())
            elif street not in ("preflop", "showdown"):
                raise NotUnderstood
        except NotUnderstood:
            sheet.unread(f"street: {each.text('street')} [{each.cards()}]")
        actions = [(self._line_of_next("action"), action) for action in each.children("actions")]
        if all(type(action.get("action_number")) is int for _, action in actions):
            actions.sort(key=lambda entry: entry[1]["action_number"])
        for sheet.line, action in actions:
            try:
                self._action(sheet, action)
            except NotUnderstood:
                sheet.unread(action.as_line())

    def _action(self, sheet: Sheet, action: JsonObject) -> None:
        verb, name = action.word("action"), self.names.get(action.text("player_id"))
        amount = action.amount("amount")
        if verb in ("addedtopot", "addtopot"):
            sheet.house_adds(amount)
        elif verb in ("addedchips", "addchips", "sitsdown", "standsup"):
            pass  # Chips added during a hand play from the next one.
        elif verb == "dealtcards":
            _deal(sheet, name, action.cards())
        elif name is None:
            raise NotUnderstood
        elif verb in _BRING_INS and sheet.variant.is_stud:
            mixed_lines.bring_in(sheet, name, amount)
        elif verb in _WITH_AMOUNT:
            _WITH_AMOUNT[verb](sheet, name, amount)
        elif verb in _WITH_CARDS:
            _WITH_CARDS[verb](sheet, name, action.cards())
        elif verb == "check":
            sheet.check(name)
        else:
            raise NotUnderstood

    def _pots(self, sheet: Sheet) -> None:
        pots, line = self.hand.children("pots"), self._line_of_next("pots")
        for pot in pots:
            for win in pot.children("player_wins"):
                sheet.line = self._line_of_next("win_amount")
                name = self.names.get(win.text("player_id"))
                if name is None:
                    sheet.unread(win.as_line())
                    continue
                if cashed := win.amount("cashout_amount"):
                    sheet.cash_out(name, cashed, win.amount("cashout_fee"))
                    sheet.forfeit(name, win.amount("win_amount"))
                else:
                    sheet.collect(name, win.amount("win_amount"))
                if bonus := win.amount("bonus_amount"):
                    sheet.win_prize(name, bonus)
        sheet.line = line
        if any(pot.get("rake") is not None for pot in pots):
            rake, fee = (sum(pot.amount(key) for pot in pots) for key in ("rake", "jackpot"))
            sheet.rake(rake, fee or None)
        if total := sum(pot.amount("amount") for pot in pots):
            wins = [win for pot in pots for win in pot.children("player_wins")]
            # Writers differ on whether a pot's amount includes the rake.
            sheet.pot(total, after_rake=total == sum(win.amount("win_amount") for win in wins))


def _rounds_played(hand: JsonObject) -> list[JsonObject]:
    """The rounds, without the empty ones that some writers list for streets never reached."""
    rounds = hand.children("rounds")
    played = [at for at, each in enumerate(rounds) if each.get("cards") or each.get("actions")]
    return rounds[: max(played, default=0) + 1]


def _begin_street(sheet: Sheet, each: JsonObject) -> None:
    """The specification has only hold'em's names for streets, so others go by their order."""
    name = each.text("street").lower().removesuffix("street").strip(" _-")
    if name == "showdown":
        return
    if sheet.variant.is_stud and name in mixed_lines.STUD_STREETS and name != "river":
        mixed_lines.stud_street(sheet, name)
    elif each.word("street") not in ("preflop", "predraw"):
        sheet.reach_street(len(sheet.later_deals) + 1)
    if each.cards():
        sheet.community_card("river", each.cards())


def _deal(sheet: Sheet, name: str | None, cards: str) -> None:
    """Deal the cards, unless a converter names no player or repeats the same deal."""
    if name is not None and (name not in sheet.holes or sheet.holes[name][1] != sheet.cards(cards)):
        mixed_lines.dealt(sheet, name, cards)
