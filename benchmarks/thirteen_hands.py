"""For audit.py and dictionary.py to import: seeded files of 十三支 hands."""

import random

from cardspeak.domain.cards import JOKER, NAMES, UNKNOWN, Cards
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.domain.thirteen.jokers import best_rows
from cardspeak.domain.thirteen.rows import front_fouls

PLAYERS = ("Mei", "Bo", "Chen", "Dai", "En", "Fu", "Gu", "Hua")


def ordinary(count: int) -> str:
    """Four players under `taiwan`, each with the cards dealt and rows that do not foul."""
    rng = random.Random(13)
    hands = []
    for number in range(1, count + 1):
        deck = rng.sample(range(UNKNOWN), UNKNOWN)
        players = [_legal_rows(rng, deck[at : at + 13]) for at in range(0, 52, 13)]
        hands.append(_hand(number, '"taiwan"', players))
    return "".join(hands)


def four_jokers(count: int) -> str:
    """The slowest kind of hand: eight players, and a claim that nothing explains.

    Jokers count towards naturals, and each is in a different middle that must play down, so every
    rule change that the diagnosis tries has to search four rows again.
    """
    rng = random.Random(4)
    rules = '{ extends = "jokers", decks = 2, jokers = 4, joker_naturals = true, cap = 40 }'
    claimed = "points = { " + ", ".join(f"{name} = 1" for name in PLAYERS) + " }"
    hands = []
    for number in range(1, count + 1):
        deck = rng.sample([*range(UNKNOWN)] * 2, 2 * UNKNOWN)
        players = [_legal_rows(rng, deck[at : at + 13]) for at in range(0, 104, 13)]
        for seat in rng.sample(range(len(players)), 4):
            front, middle, back = players[seat]
            players[seat] = front, (JOKER, *middle[1:]), back
        hands.append(_hand(number, rules, players, claimed))
    return "".join(hands)


def _legal_rows(rng: random.Random, cards: list[int]) -> tuple[Cards, ...]:
    rules = ThirteenRules(wheel="second")
    while True:
        rng.shuffle(cards)
        rows = (tuple(cards[:3]), tuple(cards[3:8]), tuple(cards[8:]))
        front, middle, back = best_rows(rows, rules)
        if middle < back and not front_fouls(front, middle, rules):
            return rows


def _hand(number: int, rules: str, players: list[tuple[Cards, ...]], claimed: str = "") -> str:
    text = f'[{number}]\nvariant = "13"\n_rules = {rules}\n'
    for name, rows in zip(PLAYERS, players, strict=False):
        spelt = ["".join(NAMES[card] for card in row) for row in rows]
        text += f'[[{number}.players]]\nname = "{name}"\ndealt = "{"".join(spelt)}"\n'
        text += f"rows = {spelt}\n".replace("'", '"')
    return text + (claimed and f"[{number}.claimed]\n{claimed}\n") + "\n"
