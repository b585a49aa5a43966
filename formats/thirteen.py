"""Reads a 十三支 hand from its TOML notation into facts."""

from collections.abc import Callable, Iterator
from itertools import product

from cardspeak.domain.facts import Fact, HandClosed, Seat
from cardspeak.domain.games import THIRTEEN
from cardspeak.domain.phrases import say
from cardspeak.domain.thirteen import facts as f
from cardspeak.domain.thirteen.house import Natural, ThirteenRules
from cardspeak.formats import open_face, presets
from cardspeak.formats.input import toml, toml_fields
from cardspeak.formats.input.records import check_players
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.input.toml_fields import as_table, check_keys, list_of, lower_keys
from cardspeak.formats.presets.options import card_or_none
from cardspeak.formats.thirteen_fields import (
    cards_of,
    line_in,
    new_name,
    read_claim,
    seat_of,
    within,
)
from cardspeak.formats.wording import SIMPLIFIED, TRADITIONAL, word

VARIANTS: tuple[str, ...] = ("13", "十三支")

_HAND_KEYS = {"variant", "hand", "banker", "unit", "open_face", "players", "claimed"}
_HAND_KEYS |= {"horse", "jackpot_pool", "cancelled"}
_HAND_KEYS |= {"_rules", "author", "event"} | toml_fields.DETAILS
_PLAYER_KEYS = {"name", "dealt", "rows", "jokers_as", "declares", "timed_out", "seconds"}
_PLAYER_KEYS |= {"surrenders", "stake", "stack"}
_FIELD_OF = {
    f.Dealt: "dealt",
    f.Declared: "declares",
    f.Arranged: "rows",
    f.Surrendered: "surrenders",
    f.Clocked: "name",
    f.DealCancelled: "cancelled",
    f.ResultClaimed: "claimed",
}


def read(fields: Fields, _: str, text: str) -> tuple[list[Fact], Callable[[], list[int]]]:
    """The hand's facts, and a function that finds their lines in `text`."""
    if open_face.is_open_face(fields):
        return open_face.read(fields, text)
    details = toml_fields.read_details(fields)
    players = [lower_keys(as_table(entry, "players")) for entry in list_of(fields, "players")]
    check_keys(fields, _HAND_KEYS)
    check_players(THIRTEEN, len(players), "players")
    rules = presets.rules_of_record(fields.get("_rules"), ThirteenRules)

    names: list[str] = []
    played: list[Fact] = []
    stakes: f.BySeat = ()
    stacks: f.BySeat = ()
    for seat, player in enumerate(players):
        with within(text, "players", seat):
            names.append(new_name(player, names, _PLAYER_KEYS))
            played += _player_facts(seat, player)
            stakes += _amount(seat, player, "stake")
            stacks += _amount(seat, player, "stack")
    played.sort(key=lambda fact: not isinstance(fact, f.Dealt))

    opening = f.ThirteenStarted(
        details,
        tuple(names),
        rules,
        banker=seat_of(fields["banker"], "banker", names) if "banker" in fields else None,
        unit=toml_fields.number_of(fields, "unit"),
        horse=card_or_none(fields["horse"], "horse") if "horse" in fields else None,
        jackpot_pool=toml_fields.number_of(fields, "jackpot_pool"),
        stake_by_seat=stakes,
        stack_by_seat=stacks,
    )
    if toml_fields.flag_of(fields, "cancelled"):
        played.append(f.DealCancelled())
    if "claimed" in fields:
        played.append(read_claim(fields["claimed"], names, text, ["jackpot"]))

    def line_of(fact: Fact) -> int:
        key, seat = _FIELD_OF[type(fact)], getattr(fact, "seat", None)
        return toml.line_of(text, key) if seat is None else line_in(text, "players", seat, key)

    def locate() -> list[int]:
        lines = [0, *map(line_of, played)]
        return [*lines, lines[-1]]

    return [opening, *played, HandClosed()], locate


def _amount(seat: Seat, player: Fields, key: str) -> f.BySeat:
    amount = toml_fields.number_of(player, key)
    return () if amount is None else ((seat, amount),)


def _player_facts(seat: Seat, player: Fields) -> Iterator[Fact]:
    if "dealt" in player:
        yield f.Dealt(seat, cards_of(player["dealt"], "dealt"))
    timed_out = toml_fields.flag_of(player, "timed_out")
    if timed_out or "seconds" in player:
        yield f.Clocked(seat, timed_out, toml_fields.number_of(player, "seconds"))
    if player.get("declares", "") != "":
        yield f.Declared(seat, read_natural(player["declares"]))
    if toml_fields.flag_of(player, "surrenders"):
        yield f.Surrendered(seat)
    jokers_as = cards_of(player.get("jokers_as", ""), "jokers_as")
    if "rows" in player:
        rows = tuple(cards_of(row, "rows") for row in list_of(player, "rows"))
        yield f.Arranged(seat, rows, jokers_as)


def read_natural(value: object) -> Natural:
    """A natural hand, given by its id or by its Chinese name."""
    if isinstance(value, str) and not value.isascii():
        typed = value.strip().replace("青", "清")
        for language, natural in product((TRADITIONAL, SIMPLIFIED), Natural):
            if typed == word(say(f"natural.{natural}"), language):
                return natural
    return Natural(toml_fields.as_word(value, "declares", tuple(Natural)))
