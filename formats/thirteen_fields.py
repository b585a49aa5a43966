"""The TOML fields that closed and open-face 十三支 share: names, cards and the claimed result."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from decimal import Decimal

from cardspeak.domain.cards import Cards
from cardspeak.domain.facts import Seat
from cardspeak.domain.thirteen import facts as f
from cardspeak.formats.input import toml, toml_fields
from cardspeak.formats.input.records import BadInput, bad, nearest, quote
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.input.toml_fields import as_table, as_whole, check_keys, list_of, lower_keys
from cardspeak.formats.notation import read_cards, read_number

_CLAIM_KEYS = ("fouled", "pairs", "points", "net")
_BRACE = re.compile("{")
_POINTS = range(-(10**18), 10**18 + 1)


def new_name(player: Fields, names: list[str], keys: Collection[str]) -> str:
    check_keys(player, keys)
    name = toml_fields.text_of(player, "name")
    if not name.strip():
        raise bad("missing", field="name")
    if name in names:
        raise bad("same-name", "name", name=name)
    return name


def cards_of(value: object, key: str) -> Cards:
    if isinstance(value, list) and all(isinstance(card, str) for card in value):
        value = " ".join(value)
    if not isinstance(value, str):
        raise bad("type.text", key, field=key)
    return read_cards(value)


def seat_of(value: object, key: str, names: list[str]) -> Seat:
    name = toml_fields.as_text(value, key)
    if name not in names:
        near = "players" if key == "pairs" else key
        raise bad("unknown-name", near, field=key, name=quote(name), nearest=nearest(name, names))
    return names.index(name)


def read_claim(
    value: object, names: list[str], text: str, more_keys: Collection[str] = ()
) -> f.ResultClaimed:
    claimed = lower_keys(as_table(value, "claimed"))
    check_keys(claimed, (*_CLAIM_KEYS, *more_keys))
    fouled = None
    if "fouled" in claimed:
        seats = {seat_of(name, "fouled", names) for name in list_of(claimed, "fouled")}
        fouled = tuple(sorted(seats))
    pairs = []
    for n, pair in enumerate(list_of(claimed, "pairs") if "pairs" in claimed else []):
        with within(text, "pairs", n):
            pairs.append(_claimed_pair(lower_keys(as_table(pair, "pairs")), names))
    points = as_table(claimed.get("points", {}), "points").items()
    scores = [(seat_of(n, "points", names), as_whole(v, "points", _POINTS)) for n, v in points]
    net = _amounts(claimed, "net", names, signed=True)
    jackpot = _amounts(claimed, "jackpot", names, signed=False) if "jackpot" in claimed else None
    return f.ResultClaimed(fouled, tuple(pairs), tuple(sorted(scores)), net, jackpot)


def _amounts(claimed: Fields, key: str, names: list[str], *, signed: bool) -> f.BySeat:
    amounts = [
        (seat_of(name, key, names), Decimal(read_number(amount, key, signed=signed)))
        for name, amount in as_table(claimed.get(key, {}), key).items()
    ]
    return tuple(sorted(amounts))


def _claimed_pair(pair: Fields, names: list[str]) -> f.ClaimedPair:
    check_keys(pair, ("players", "results"))
    players = list_of(pair, "players")
    results = list_of(pair, "results") if "results" in pair else None
    if len(players) != 2 or players[0] == players[1] or (results is not None and len(results) != 3):
        raise bad("pair", "pairs")
    first, second = (seat_of(name, "pairs", names) for name in players)
    rows = tuple(as_whole(result, "results", range(-1, 2)) for result in results or ())
    return f.ClaimedPair(first, second, rows)


@contextmanager
def within(text: str, key: str, index: int) -> Iterator[None]:
    """Gives an error the line of that table of the list."""
    try:
        yield
    except BadInput as error:
        raise BadInput(error.says, error.near, line_in(text, key, index, error.near) + 1) from None


def line_in(text: str, key: str, index: int, near: str) -> int:
    """The line of `near` in one of a list's tables, written under `[[key]]` or in braces."""
    starts = [found.start() for found in re.finditer(rf"(?im)^[ \t]*+\[\[.*{key}\W*?\]\]", text)]
    if not starts and (opening := re.search(rf"(?i)\b{key}\W?[ \t]*+=[ \t]*+\[", text)):
        starts = [brace.start() for brace in _BRACE.finditer(text, opening.end())]
    if index >= len(starts):
        return toml.line_of(text, near)
    start, end = [*starts, len(text)][index : index + 2]
    return text.count("\n", 0, start) + toml.line_of(text[start:end], near)
