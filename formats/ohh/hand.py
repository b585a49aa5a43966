"""One OHH hand's JSON, noted down on a sheet."""

import json
import re
from collections import Counter
from decimal import Decimal
from typing import Any

from cardspeak.domain.money import MAX_SCALE, to_chips
from cardspeak.domain.poker.facts import Forced
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import Limit
from cardspeak.formats import limits, presets
from cardspeak.formats.records import BadInput, bad, quote
from cardspeak.formats.sites.amounts import Fine
from cardspeak.formats.sites.entries import Verb
from cardspeak.formats.sites.grammar import Handler
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet

Object = dict[str, Any]

_KEYS = re.compile(r'(?<!\\)"(action|street|win_amount|pots)"\s{0,40}:')
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=str)
_LIMITS = {"NL": Limit.NO_LIMIT, "PL": Limit.POT_LIMIT, "FL": Limit.FIXED_LIMIT}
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
_WITH_AMOUNT: dict[str, Handler] = {
    "post ante": Sheet.post_ante,
    "post sb": Sheet.post_small,
    "post bb": Sheet.post_big,
    "post dead": Sheet.post_dead,
    "post extra blind": Sheet.post_live,
    "call": Sheet.call,
    "bet": Sheet.add,
    "raise": Sheet.add,
}
_WITH_CARDS: dict[str, Handler] = {
    "dealt cards": Sheet.dealt,
    "shows cards": Sheet.show,
    "mucks cards": Sheet.muck,
    "fold": Sheet.fold,
}


def read_sheet(text: str, line: int) -> tuple[Sheet, PokerRules | None]:
    """With the house rules that the record names, in place of its site's."""
    if len(text) > limits.HAND_CHARS:
        raise bad("hand-size", limit=limits.HAND_CHARS >> 10)
    try:
        hand, _ = _DECODER.raw_decode(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        says = bad("site.json", cause=error.msg).says
        raise BadInput(says, line=line + error.lineno - 1) from None
    except (RecursionError, ValueError, ArithmeticError) as error:
        raise bad("site.json", cause=quote(error)) from None
    if not isinstance(hand, dict):
        raise bad("type.table", field="ohh")
    sheet = _Reading(hand, text, line).sheet()
    _read_raises_as_written(sheet)
    return sheet, presets.rules_of_record(hand["_rules"], PokerRules) if "_rules" in hand else None


class _Reading:
    def __init__(self, hand: Object, text: str, line: int) -> None:
        self.hand, self.first_line = hand, line
        self.names: dict[str, str] = {}
        self.lines: dict[str, list[int]] = {}
        at = 0
        for key in _KEYS.finditer(text):
            line, at = line + text.count("\n", at, key.start()), key.start()
            self.lines.setdefault(key[1], []).append(line)
        for lines in self.lines.values():
            lines.reverse()

    def _line_of_next(self, key: str) -> int:
        lines = self.lines.get(key)
        return lines.pop() if lines else self.first_line

    def sheet(self) -> Sheet:
        sheet = self._heading()
        self._players(sheet)
        streets: Counter[str] = Counter()
        for each in _objects(self.hand, "rounds"):
            self._round(sheet, each, streets)
        self._pots(sheet)
        for bounty in _objects(self.hand, "tournament_bounties"):
            if name := self.names.get(_text(bounty, "player_id")):
                loser = self.names.get(_text(bounty, "defeated_player_id"), "")
                sheet.win_bounty(name, _amount(bounty, "bounty_won"), loser)
        sheet.close()
        return sheet

    def _heading(self) -> Sheet:
        hand = self.hand
        where = f"{_text(hand, 'site_name')} {_text(hand, 'network_name')}".lower().replace(" ", "")
        unknown = (_text(hand, "site_name"), "online")
        site = next((site for word, site in _SITES.items() if word in where), unknown)
        sheet = Sheet(Habits(*site, silent_mucks=False, heads_with_bets=False), self.first_line)
        sheet.number, sheet.table = _text(hand, "game_number"), _text(hand, "table_name")
        sheet.currency = _text(hand, "currency").upper()
        info, limit = _object(hand, "tournament_info"), _object(hand, "bet_limit")
        tournament = _text(info, "tournament_number") or _text(info, "name")
        if hand.get("tournament", bool(tournament)):
            sheet.tournament = tournament or "?"
            sheet.currency = _text(info, "currency").upper()
        sheet.played_at(_text(hand, "start_date_utc").replace("T", " "))
        sheet.moment = (*sheet.moment[:2], "UTC" if sheet.moment[1] else "")
        sheet.play(_text(hand, "game_type"))
        sheet.limit = _LIMITS.get(_text(limit, "bet_type").upper(), Limit.NO_LIMIT)
        sheet.cap = sheet.chips(_amount(limit, "bet_cap"))
        sheet.blinds(_amount(hand, "small_blind_amount"), _amount(hand, "big_blind_amount"))
        sheet.bomb_pot = "bomb" in str(hand.get("flags")).lower()
        if re.fullmatch("[0-9]{1,3}", button := _text(hand, "dealer_seat")):
            sheet.button_at(button)
        return sheet

    def _players(self, sheet: Sheet) -> None:
        for player in _objects(self.hand, "players"):
            key, seat = _text(player, "id"), _text(player, "seat")
            name = _text(player, "name") or f"p{len(self.names) + 1}"
            if key in self.names or not re.fullmatch("[0-9]{1,3}", seat):
                raise bad("site.player", name=quote(name))
            try:
                sheet.seat(seat, name, _amount(player, "starting_stack"))
            except NotUnderstood:
                raise bad("site.player", name=quote(name)) from None
            self.names[key] = name
            if player.get("is_sitting_out"):
                sheet.sits_out(name)

    def _round(self, sheet: Sheet, each: Object, streets: Counter[str]) -> None:
        street = _text(each, "street").lower()
        sheet.line = self._line_of_next("street")
        try:
            if street in ("flop", "turn", "river"):
                streets[street] += 1  # A street that comes again is of another run.
                sheet.board(street, _cards(each), str(min(streets[street], 4)))
            elif street not in ("preflop", "showdown"):
                raise NotUnderstood
        except NotUnderstood:
            sheet.unread(f"street: {street} [{_cards(each)}]")
        actions = [(self._line_of_next("action"), action) for action in _objects(each, "actions")]
        if all(type(action.get("action_number")) is int for _, action in actions):
            actions.sort(key=lambda entry: entry[1]["action_number"])
        for sheet.line, action in actions:
            try:
                self._action(sheet, action)
            except NotUnderstood:
                sheet.unread(json.dumps(_flat(action), ensure_ascii=False))

    def _action(self, sheet: Sheet, action: Object) -> None:
        verb, name = _text(action, "action").lower(), self.names.get(_text(action, "player_id"))
        amount = _amount(action, "amount")
        if verb in ("added to pot", "add to pot"):
            sheet.house_adds(amount)
        elif verb in ("added chips", "sits down", "stands up"):
            pass  # Chips added during a hand play from the next one.
        elif name is None:
            raise NotUnderstood
        elif verb == "straddle":
            blinds = (Forced.SMALL_BLIND, Forced.BIG_BLIND, Forced.STRADDLE)
            posted = [p.amount for p in sheet.posts if p.name == name and p.kind in blinds]
            sheet.straddle(name, amount + max(posted, default=0))
        elif verb in _WITH_AMOUNT:
            _WITH_AMOUNT[verb](sheet, name, amount)
        elif verb in _WITH_CARDS:
            _WITH_CARDS[verb](sheet, name, _cards(action))
        elif verb == "check":
            sheet.check(name)
        else:
            raise NotUnderstood

    def _pots(self, sheet: Sheet) -> None:
        pots, line = _objects(self.hand, "pots"), self._line_of_next("pots")
        for pot in pots:
            for win in _objects(pot, "player_wins"):
                sheet.line = self._line_of_next("win_amount")
                name = self.names.get(_text(win, "player_id"))
                if name is None:
                    sheet.unread(json.dumps(_flat(win), ensure_ascii=False))
                    continue
                if cashed := _amount(win, "cashout_amount"):
                    sheet.cash_out(name, cashed, _amount(win, "cashout_fee"))
                    sheet.forfeit(name, _amount(win, "win_amount"))
                else:
                    sheet.collect(name, _amount(win, "win_amount"))
                if bonus := _amount(win, "bonus_amount"):
                    sheet.win_prize(name, bonus)
        sheet.line = line
        if any(pot.get("rake") is not None for pot in pots):
            sheet.rake(sum(_amount(pot, "rake") + _amount(pot, "jackpot") for pot in pots))
        if total := sum(_amount(pot, "amount") for pot in pots):
            wins = [win for pot in pots for win in _objects(pot, "player_wins")]
            # Writers differ on whether it holds the rake.
            sheet.pot(total, after_rake=total == sum(_amount(win, "win_amount") for win in wins))


def _read_raises_as_written(sheet: Sheet) -> None:
    """A raise is the chips that it adds. Some writers give its total, which calls and pots show."""
    if not _adds_up(sheet, totals=False) and _adds_up(sheet, totals=True):
        sheet.entries = [
            (line, Verb.RAISE_TO if verb is Verb.ADD else verb, name, value)
            for line, verb, name, value in sheet.entries
        ]


def _adds_up(sheet: Sheet, *, totals: bool) -> bool:
    bets: Counter[str] = Counter()
    dead: Counter[str] = Counter()
    earlier: Counter[str] = Counter()
    for post in sheet.posts:
        if post.kind in (Forced.ANTE, Forced.DEAD_BLIND):
            dead[post.name] += post.amount
        else:
            bets[post.name] = max(bets[post.name], post.amount)
    stated = None
    for _, verb, name, value in sheet.entries:
        if verb is Verb.BOARD:
            earlier, bets = earlier + bets, Counter()
        elif verb is Verb.POT:
            stated = value[0] - sum(amount for _, amount in sheet.drops)
        elif verb is Verb.CALL or verb is Verb.ADD:
            bets[name] = value if totals and verb is Verb.ADD else bets[name] + value
            left = (sheet.stacks[name] or 0) - dead[name] - earlier[name] - bets[name]
            if left < 0 or (left and bets[name] < max(bets.values())):
                return False
    *_, second, most = sorted([0, 0, *(earlier + bets).values()])
    total = (dead + earlier + bets).total()
    return stated in (None, total, total - (most - second))


def _flat(value: Object) -> dict[str, str]:
    return {key: _text(value, key) for key in value}


def _text(holder: Object, key: str) -> str:
    value = holder.get(key)
    if not isinstance(value, str | int | Decimal):
        return ""
    if isinstance(value, Decimal) and 0 <= value < 10**30 and value == int(value):
        value = int(value)  # A seat or an id written as 1.0.
    return str(value).strip()[: limits.NAME_CHARS].encode("utf-8", "replace").decode()


def _cards(holder: Object) -> str:
    cards = holder.get("cards") or []
    names = cards if isinstance(cards, list) else [cards]
    return " ".join(name if isinstance(name, str) else "!" for name in names)[: limits.NAME_CHARS]


def _object(holder: Object, key: str) -> Object:
    value = holder.get(key) or {}
    if not isinstance(value, dict):
        raise bad("type.table", field=key)
    return value


def _objects(holder: Object, key: str) -> list[Object]:
    values = holder.get(key) or []
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise bad("type.list", field=key)
    return values


def _amount(holder: Object, key: str) -> Fine:
    """Rounded to six places, since writers print binary fractions such as 0.30000000000000004."""
    value = holder.get(key) or 0
    if isinstance(value, str) and re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,20})?", value):
        value = Decimal(value)
    if isinstance(value, bool) or not isinstance(value, int | Decimal) or not 0 <= value < 10**15:
        raise bad("number", field=key, value=quote(_text(holder, key)))
    return to_chips(round(Decimal(value), 6), MAX_SCALE)
