"""Reads an open-face 十三支 hand from its TOML notation into facts."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from cardspeak.domain.facts import CannotApply, Fact, HandClosed, Seat, UnsupportedHand
from cardspeak.domain.games import play
from cardspeak.domain.open_face import facts as f
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.thirteen.facts import MAX_PLAYERS, DealCancelled, Dealt
from cardspeak.domain.thirteen.house import ROW_SIZES, ThirteenRules
from cardspeak.formats import presets
from cardspeak.formats.input import limits, toml, toml_fields
from cardspeak.formats.input.records import BadInput, bad, quote
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.input.toml_fields import as_table, check_keys, flag_of, list_of, lower_keys
from cardspeak.formats.notation import read_number
from cardspeak.formats.thirteen_fields import (
    cards_of,
    line_in,
    new_name,
    read_claim,
    seat_of,
    within,
)

_OWN_KEYS = ("turns", "button")
_HAND_KEYS = {"variant", "hand", "open_face", "unit", "cancelled", "players", "claimed"}
_HAND_KEYS |= {*_OWN_KEYS, "_rules", "author", "event"} | toml_fields.DETAILS
_PLAYER_KEYS = ("name", "stack", "fantasy", "rows", "discards")
_TURN_KEYS = ("player", "dealt", "set", "discard", "timed_out")


class _Written(NamedTuple):
    """A fact, with the field that it was read from and, if that is in a list, its place."""

    fact: Fact
    field: str
    list_key: str = ""
    place: int = 0

    def line(self, text: str) -> int:
        if self.list_key:
            return line_in(text, self.list_key, self.place, self.field)
        return toml.line_of(text, self.field)


def is_open_face(fields: Fields) -> bool:
    """Raises BadInput for a hand that is plainly open-face, and does not say so."""
    if flag_of(fields, "open_face"):
        return True
    if preset := presets.named_in(fields.get("_rules"), OpenFaceRules):
        raise bad("open-face-rules", preset, rules=preset)
    if key := next((key for key in _OWN_KEYS if key in fields), None):
        raise bad("open-face-field", key, field=key)
    return False


def read(fields: Fields, text: str) -> tuple[list[Fact], Callable[[], list[int]]]:
    """The hand's facts, and a function that finds their lines in `text`."""
    players = [lower_keys(as_table(entry, "players")) for entry in list_of(fields, "players")]
    if presets.named_in(fields.get("_rules"), ThirteenRules):
        # What a closed-hand room's bonuses would mean with the cards face up is unknown.
        named = tuple(toml_fields.text_of(player, "name") for player in players[:MAX_PLAYERS])
        unsupported = UnsupportedHand(toml_fields.read_details(fields), named, f.UNDER_CLOSED_RULES)
        return [unsupported, HandClosed()], lambda: [toml.line_of(text, "_rules")] * 2
    check_keys(fields, _HAND_KEYS)
    opening = _opening(fields, players, text)
    written = _play(fields, players, [*opening.players], text)
    if flag_of(fields, "cancelled"):
        written.append(_Written(DealCancelled(), "cancelled"))
    if "claimed" in fields:
        written += _claims(fields["claimed"], [*opening.players], text)
    facts = [opening, *(each.fact for each in written), HandClosed()]
    try:
        play(facts).check_size(limits.CARDS_AT_ONCE, limits.BOARD_CARDS)
    except CannotApply as error:
        raise BadInput(error.says, "turns") from None

    def locate() -> list[int]:
        lines = [0, *(each.line(text) for each in written)]
        return [*lines, max(lines)]

    return facts, locate


def check_players(rules: OpenFaceRules, count: int) -> None:
    if count not in rules.players:
        raise bad("players", "players", count=count, least=rules.players[0], most=rules.players[-1])


def fantasy_cards(value: object) -> int:
    count = read_number(value, "fantasy")
    if count and count not in f.FANTASY_SIZES:
        raise bad("fantasy-cards", "fantasy", field="fantasy", value=quote(value))
    return int(count)


def _opening(fields: Fields, players: list[Fields], text: str) -> f.OpenFaceStarted:
    rules = presets.rules_of_record(fields.get("_rules"), OpenFaceRules)
    check_players(rules, len(players))
    names: list[str] = []
    stacks, fantasy = [], []
    for seat, player in enumerate(players):
        with within(text, "players", seat):
            names.append(new_name(player, names, _PLAYER_KEYS))
            if "stack" in player:
                stacks.append((seat, Decimal(read_number(player["stack"], "stack"))))
            if count := fantasy_cards(player.get("fantasy", 0)):
                fantasy.append((seat, count))
    return f.OpenFaceStarted(
        toml_fields.read_details(fields),
        tuple(names),
        rules,
        button=seat_of(fields["button"], "button", names) if "button" in fields else None,
        unit=toml_fields.number_of(fields, "unit"),
        stack_by_seat=tuple(stacks),
        fantasy_by_seat=tuple(fantasy),
    )


def _play(fields: Fields, players: list[Fields], names: list[str], text: str) -> list[_Written]:
    """The turns, with the rows of players who have none before them, so those are never due."""
    turns: list[_Written] = []
    has_turns: set[Seat] = set()
    for index, entry in enumerate(list_of(fields, "turns") if "turns" in fields else []):
        with within(text, "turns", index):
            turn = lower_keys(as_table(entry, "turns"))
            check_keys(turn, _TURN_KEYS)
            if "player" not in turn:
                raise bad("missing", field="player")
            has_turns.add(seat := seat_of(turn["player"], "player", names))
            turns += [_Written(fact, key, "turns", index) for key, fact in _turn(seat, turn)]
    before: list[_Written] = []
    after: list[_Written] = []
    for seat, player in enumerate(players):
        with within(text, "players", seat):
            if "rows" in player:
                shown = f.RowsShown(seat, _rows(player, "rows"))
                (after if seat in has_turns else before).append(
                    _Written(shown, "rows", "players", seat)
                )
            discards = cards_of(player.get("discards", ""), "discards")
            if discards and seat not in has_turns:
                before.append(_Written(f.Discarded(seat, discards), "discards", "players", seat))
    return [*before, *turns, *after]


def _turn(seat: Seat, turn: Fields) -> Iterator[tuple[str, Fact]]:
    if "dealt" in turn:
        yield "dealt", Dealt(seat, cards_of(turn["dealt"], "dealt"))
    yield "set", f.CardsSet(seat, _rows(turn, "set"), flag_of(turn, "timed_out"))
    if "discard" in turn:
        yield "discard", f.Discarded(seat, cards_of(turn["discard"], "discard"))


def _rows(table: Fields, key: str) -> f.Rows:
    rows = list_of(table, key)
    if len(rows) != len(ROW_SIZES):
        raise bad("three-rows", key, field=key)
    return tuple(cards_of(row, key) for row in rows)


def _claims(value: object, names: list[str], text: str) -> Iterator[_Written]:
    claimed = lower_keys(as_table(value, "claimed"))
    result = read_claim(claimed, names, text, ["fantasy"])
    if claimed.keys() != {"fantasy"}:
        yield _Written(result, "claimed")
    if "fantasy" in claimed:
        granted = as_table(claimed["fantasy"], "fantasy").items()
        by_seat = [(seat_of(name, "fantasy", names), _granted(count)) for name, count in granted]
        yield _Written(f.FantasyGranted(tuple(sorted(by_seat))), "claimed")


def _granted(value: object) -> int:
    """Any number that a deck could deal. One that the rules never grant is a wrong claim."""
    return toml_fields.as_whole(value, "fantasy", range(limits.CARDS_AT_ONCE + 1))
