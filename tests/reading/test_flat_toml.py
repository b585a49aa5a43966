"""The quick parser of one-line fields gives what the TOML library gives, or declines."""

import tomllib
from decimal import Decimal
from random import Random

import pytest

from cardspeak.formats.input.flat_toml import FlatParser

HAND = """variant = 'NT'
ante_trimming_status = true
antes = [0, 0, 0]
blinds_or_straddles = [0.50, 1, 0]
starting_stacks = [inf, 100.25, 1e3]
actions = ['d dh p1 AhKd', 'p3 f', 'p1 cbr 2.50', 'p2 f']
time = 23:59:01
hand = 7
players = ["Zoë", "小美", "a = b"]
"""
KEYS = {line.partition(" = ")[0] for line in HAND.splitlines()}
SLIPS = [
    *"'\"\\[]{}:,.=#\n\t\x7f\x00 _-+e0",
    *("null", "'''", '"""', " = ", "\\u0041", "\\/", "9" * 30, "NaN", "\nhand = 8\n", "\ufeff"),
]


def parser():
    return FlatParser({key: key for key in KEYS})


def test_a_hand_as_programs_write_it_is_parsed_with_exact_decimals():
    fields = parser().parse(HAND)
    assert repr(fields) == repr(tomllib.loads(HAND, parse_float=Decimal))


@pytest.mark.parametrize(
    "line",
    [
        "hand = null",
        'hand = {"a": 1}',
        "hand = 1, 'time': 2",
        "hand = 1\nhand = 1",
        "hand = '\x7f'",
        'hand = "\\/"',
        "players = ['a\"]",
        "Hand = 1",
        "players = [\n'a',\n]",
    ],
)
def test_json_that_is_not_one_line_of_toml_is_declined(line):
    assert parser().parse(line) is None


def test_a_damaged_hand_is_declined_or_parsed_as_toml_whatever_came_before():
    random, flat, parsed = Random(1), parser(), 0
    for _ in range(5000):
        text = HAND
        for _ in range(random.randint(1, 3)):
            at = random.randrange(len(text))
            text = text[:at] + random.choice(SLIPS) + text[at + random.randrange(3) :]
        if (fields := flat.parse(text)) is not None:
            parsed += 1
            assert repr(fields) == repr(tomllib.loads(text, parse_float=Decimal)), text
    assert parsed > 200
