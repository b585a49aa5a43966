"""Reads PokerNow's JSON: a game's hands, each with its players and its numbered events."""

import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from cardspeak.domain.money import MAX_CHIPS
from cardspeak.domain.poker.variants import Game, Limit
from cardspeak.formats.input import limits, records
from cardspeak.formats.input.records import BadInput, RawHands, Record, Unreadable, bad, quote
from cardspeak.formats.input.sources import stem
from cardspeak.formats.sites import pokernow
from cardspeak.formats.sites.amounts import CENT, ONE
from cardspeak.formats.sites.grammar import Handler
from cardspeak.formats.sites.sheet import NotUnderstood, Sheet
from cardspeak.formats.sites.translate import record_of

_GAME = re.compile(r'\{[^{}\[\]]{0,2000}"hands"\s*:\s*\[')  # What comes before a game's hands.
_NEXT_HAND = re.compile(r'\{(?=[^{}]{0,600}"(?:handVersion|ante)"\s*:)')
_NUMBER = re.compile(r'"number"\s*:\s*"?([0-9]{1,30})')
_DECODER = json.JSONDecoder(parse_float=str, parse_constant=str)
_STREETS = {1: "flop", 2: "turn", 3: "river"}
_SHOWDOWN_MILLISECONDS = 500  # A show that comes later than this after the payout is a courtesy.

_Chips = Annotated[int, Meta(ge=0, le=MAX_CHIPS)]
_Seat = Annotated[int, Meta(ge=0, le=99)]
_Text = Annotated[str, Meta(max_length=limits.NAME_CHARS)]
_Time = Annotated[int, Meta(ge=0, le=1 << 46)]  # In milliseconds.

_DEAD_BLIND, _BOARD, _WIN, _SHOW = 5, 9, 10, 12
_RUN_VOTE, _END, _UNCALLED, _BOUNTY = 14, 15, 16, 18
_WITH_VALUE: dict[int, Handler] = {  # By an event's `type`.
    2: Sheet.post_big,
    3: Sheet.post_small,
    4: Sheet.post_live,
    _DEAD_BLIND: Sheet.post_dead,
    7: Sheet.call,
    8: Sheet.raise_to,
    _WIN: Sheet.collect,
    _UNCALLED: lambda sheet, player, value: sheet.give_back(value, player),
}
_WITHOUT_VALUE: dict[int, Handler] = {0: Sheet.check, 11: Sheet.fold}


class _Player(Struct):
    id: _Text
    seat: _Seat
    name: _Text
    stack: _Chips
    hand: list[_Text | None] | None = None


class _Payload(Struct, rename="camel", omit_defaults=True):
    type: int
    seat: _Seat | None = None
    value: _Chips | None = None
    cards: list[_Text | None] | None = None
    turn: int = 0
    run: int = 1
    paid_bounties: list[tuple[_Seat, _Chips]] = []
    received_bounties: list[tuple[_Seat, _Chips]] = []


class _Event(Struct):
    payload: _Payload
    at: _Time = 0


class _Hand(Struct, rename="camel"):
    number: _Text | int
    game_type: _Text
    small_blind: _Chips
    big_blind: _Chips
    started_at: _Time
    players: list[_Player]
    events: list[_Event]
    cents: bool = False
    ante: _Chips | None = None
    dealer_seat: _Seat | None = None
    straddle_seat: _Seat | None = None
    bomb_pot: bool | None = None
    double_board: bool | None = None


def recognises(start: str) -> bool:
    return re.search(r"(?m)^\s*+[{\[]", start[:1000]) is not None and '"events"' in start


def split(source: str, lines: Iterable[str]) -> Iterator[RawHands]:
    """Yield each hand's text. After a damaged hand, go on from the next one."""
    whole = io.StringIO()  # `join` would first make a list of every line.
    whole.writelines(pokernow.within_limit(lines))
    text = whole.getvalue()
    at, counted, line = 0, 0, 1
    while (start := text.find("{", at)) >= 0:
        if game := _GAME.match(text, start):
            at = game.end()
            continue
        line, counted = line + text.count("\n", counted, start), start
        at = _end_of_hand(text, start)
        yield RawHands(at - start, _read, (source, line, text[start:at]))


def _end_of_hand(text: str, start: int) -> int:
    for size in (1 << 13, limits.HAND_CHARS):  # An error costs time in step with the text given.
        try:
            return start + _DECODER.raw_decode(text[start : start + size])[1]
        except (ValueError, RecursionError):
            continue
    following = _NEXT_HAND.search(text, start + 1)
    return following.start() if following else len(text)


def _read(source: str, line: int, text: str) -> list[Record | Unreadable]:
    try:
        if len(text) > limits.HAND_CHARS:
            raise records.hand_too_large()
        return [record_of(_HandReader(_parse(text), line).sheet_of(text), source, text)]
    except BadInput as error:
        number = _NUMBER.search(text)
        return [Unreadable(source, number[1] if number else stem(source), line, error.says)]


def _parse(text: str) -> _Hand:
    try:
        return msgspec.json.decode(text, type=_Hand, strict=False)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise bad("site.json", cause=quote(error)) from None


class _HandReader:
    def __init__(self, hand: _Hand, line: int) -> None:
        self.hand, self.sheet = hand, Sheet(pokernow.HABITS, line)
        self.chip = self.sheet.units(CENT if hand.cents else ONE)
        self.players: dict[int | None, str] = {}  # By seat.
        self.has_board = False

    def sheet_of(self, text: str) -> Sheet:
        hand, sheet = self.hand, self.sheet
        sheet.number = str(hand.number)
        sheet.played_at(f"{datetime.fromtimestamp(hand.started_at // 1000, UTC):%F %T} UTC")
        self._name_the_game()
        has_second = any(event.payload.run == 2 for event in hand.events)
        sheet.two_boards = bool(hand.double_board) and has_second
        for player in hand.players:
            self._seat(player)
        sheet.button = hand.dealer_seat if hand.dealer_seat in self.players else None
        ends = [event.at for event in hand.events if event.payload.type in (_END, _WIN)]
        lines = (piece.count("\n") for piece in text.split('"payload"'))
        for event in hand.events:
            sheet.line += next(lines, 0)
            if ends and not sheet.complete and event.at > ends[-1] + _SHOWDOWN_MILLISECONDS:
                pokernow.end_hand(sheet)
            try:
                self._apply(event.payload)
            except NotUnderstood:
                sheet.unread(msgspec.json.encode(event.payload).decode(), partial=True)
        if ends and not sheet.complete:
            pokernow.end_hand(sheet)
        sheet.dead_small_blind = True  # No event tells a dead one from a missing one.
        sheet.blinds(hand.small_blind * self.chip, hand.big_blind * self.chip)
        pokernow.finish(sheet)
        return sheet

    def _name_the_game(self) -> None:
        """Only hold'em's code is known. Omaha is told by its cards, and hi-lo by its payouts."""
        sheet = self.sheet
        code = unicodedata.normalize("NFKC", self.hand.game_type).lower().strip(" .")
        sheet.play("No Limit Texas Hold'em" if code == "th" else code)
        if sheet.game is None and any(len(each.hand or ()) > 3 for each in self.hand.players):
            sheet.game = Game.OMAHA
        sheet.may_be_hi_lo = sheet.game is Game.OMAHA
        sheet.limit = sheet.limit or Limit.UNKNOWN

    def _seat(self, player: _Player) -> None:
        # A dead blind has already been taken from the stack that is listed.
        own = (e.payload for e in self.hand.events if e.payload.seat == player.seat)
        dead = sum(event.value or 0 for event in own if event.type == _DEAD_BLIND)
        sheet, stack = self.sheet, (player.stack + dead) * self.chip
        try:
            name = pokernow.seat(sheet, str(player.seat), player.name, player.id, stack)
        except NotUnderstood:
            raise bad("site.player", name=quote(player.name)) from None
        self.players[player.seat] = name
        try:
            sheet.holds(name, _cards(player.hand))
        except NotUnderstood:
            sheet.unread(f"hand: [{_cards(player.hand)}]")

    def _apply(self, event: _Payload) -> None:
        sheet, kind = self.sheet, event.type
        if kind == _BOARD and event.turn in _STREETS and event.run in (1, 2):
            self.has_board = True
            sheet.board(_STREETS[event.turn], _cards(event.cards), str(event.run))
        elif kind == _BOUNTY:
            for seat, value in event.paid_bounties:
                pokernow.pays_side_bet(sheet, self._player(seat), value * self.chip)
            for seat, value in event.received_bounties:
                pokernow.wins_side_bet(sheet, self._player(seat), value * self.chip)
        elif kind in _WITHOUT_VALUE:
            _WITHOUT_VALUE[kind](sheet, self._player(event.seat))
        elif kind == _SHOW:
            pokernow.show(sheet, self._player(event.seat), _cards(event.cards))
        elif event.value is not None:
            if kind == _WIN:
                sheet.show(self._player(event.seat), _cards(event.cards))
            self._handler(event)(sheet, self._player(event.seat), event.value * self.chip)
        elif kind not in (_RUN_VOTE, _END):
            raise NotUnderstood

    def _handler(self, event: _Payload) -> Handler:
        """The types of antes and straddles are not known, so the hand's own fields tell them."""
        hand, is_posting = self.hand, self.sheet.deal_line is None and not self.has_board
        if hand.bomb_pot and is_posting:
            return Sheet.post_bomb
        if event.type in _WITH_VALUE:
            return _WITH_VALUE[event.type]
        if is_posting and (event.value or 0) <= (hand.ante or 0):
            return Sheet.post_ante
        if is_posting and event.seat == hand.straddle_seat:
            return Sheet.straddle
        raise NotUnderstood

    def _player(self, seat: int | None) -> str:
        if seat not in self.players:
            raise NotUnderstood
        return self.players[seat]


def _cards(cards: list[str | None] | None) -> str:
    return " ".join(filter(None, cards or ()))
