"""The product against a second scorer, and the properties that any right scorer has."""

import random
from collections import Counter
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.domain.thirteen.jokers import best_rows
from cardspeak.formats.notation import read_cards
from thirteen import oracle
from thirteen.deals import audited, draw, random_hand, text_of, wish, with_claim
from thirteen.oracle_cards import DECK, JOKER, NATURALS, RANKS, naturals_held, split


def agreed(hand):
    line = audited(hand)
    assert line == oracle.audit(hand), text_of(hand)
    return line


def test_random_deals_under_random_rules_agree_with_the_oracle():
    rng = random.Random(1)
    lines = [agreed(random_hand(rng)) for _ in range(600)]
    assert {line["status"] for line in lines} == {"open", "settled", "void"}
    pairs = [pair for line in lines for pair in line["pairs"]]
    assert all(any(pair[layer] for pair in pairs) for layer in oracle.LAYERS)
    assert len({rule for line in lines for rule, _, _ in line["findings"]}) == 12


def test_claims_get_the_oracles_diagnosis():
    rng = random.Random(2)
    lines = [agreed(with_claim(rng, random_hand(rng, jokers_in_a_row=1))) for _ in range(150)]
    layers = {line["diagnosis"] and line["diagnosis"]["layer"] for line in lines}
    assert layers == {None, "legality", "rows", "bonuses", "total", "money"}


def test_each_natural_agrees_with_brute_force():
    rng, held = random.Random(3), Counter()
    for _ in range(200):
        deck = rng.sample(DECK * 2, 104)
        cards = draw(rng, deck, wish(rng))
        for at in rng.sample(range(13), rng.choice([0, 0, 1, 2, 4])):
            cards[rng.randrange(13)], cards[at] = deck.pop(), JOKER
        wheel = rng.choice(oracle.WORDS["wheel"])
        rules = {"decks": 2, "jokers": 4, "joker_naturals": True, "wheel": wheel}
        players = [
            {"name": "Mei", "dealt": "".join(cards), "timed_out": True},
            {"name": "Bo", "dealt": "".join(deck[:13]), "timed_out": True},
        ]
        for name in NATURALS:
            line = audited({"_rules": rules | {"naturals": {name: 1}}, "players": players})
            holds = name in naturals_held(tuple(cards), wheel, True)
            assert line["rows"]["Mei"]["natural"] == (name if holds else None), cards
            held[name] += holds
    assert [name for name in NATURALS if not held[name]] == []


@pytest.fixture(scope="module")
def scored():
    """A hundred hands that get a score, each with its line."""
    rng, found = random.Random(4), []
    while len(found) < 100:
        hand = random_hand(rng, spoilt=0, jokers_in_a_row=4)
        if (line := audited(hand))["pairs"]:
            found.append((hand, line))
    return found


def test_points_sum_to_zero_and_money_to_minus_the_rake(scored):
    for hand, line in scored:
        assert sum(line["points"].values()) == 0, text_of(hand)
        assert sum(line["net"].values()) == -line["rake"], text_of(hand)


def test_the_order_of_seats_changes_nobodys_points(scored):
    rng = random.Random(5)
    for hand, line in deepcopy(scored):
        rng.shuffle(hand["players"])
        assert audited(hand)["points"] == line["points"], text_of(hand)


def test_the_order_of_a_rows_cards_changes_nobodys_points(scored):
    rng = random.Random(6)
    for hand, line in deepcopy(scored):
        for player in hand["players"]:
            for n, row in enumerate(map(split, player.get("rows", []))):
                player["rows"][n] = "".join(rng.sample(row, len(row)))
        assert audited(hand)["points"] == line["points"], text_of(hand)


def assert_jokers_agree(rows, options):
    values, _ = oracle.read_rows({"rows": rows}, oracle.rules_of(options))
    found = best_rows(tuple(map(read_cards, rows)), ThirteenRules(**options))
    for row, (_, ranks, category) in zip(found, values, strict=True):
        wanted = [(rank - 2) % 13 for rank in ranks][: 1 if category == "five-of-a-kind" else 5]
        assert (row.category, list(row.ranks)) == (category, wanted), (rows, options)


def close_rows(rng, jokers):
    """From a few ranks and suits, so that rows are often near each other."""
    ranks = rng.choice([RANKS, "A23456", "TJQKA", rng.sample(RANKS, 3), rng.sample(RANKS, 2)])
    suits = rng.choice(["shdc", "shdc", "sh", "s"])
    return [
        JOKER * wild + "".join(rng.choice(ranks) + rng.choice(suits) for _ in range(size - wild))
        for size, wild in zip((3, 5, 5), jokers, strict=True)
    ]


def random_options(rng, *names):
    return {name: rng.choice(oracle.WORDS[name]) for name in names}


@settings(max_examples=400)
@given(st.randoms(use_true_random=False))
def test_the_joker_search_agrees_with_brute_force(rng):
    options = random_options(
        rng, "wheel", "five_of_a_kind", "joker_scope", "equal_rows", "front_vs_middle"
    )
    options["joker_choice"] = rng.choice(["best-legal"] * 3 + ["best"])
    assert_jokers_agree(close_rows(rng, rng.choices([0, 1, 1, 2], k=3)), options)


@pytest.mark.parametrize(
    ("at", "row", "options"),
    [
        (0, "XxXxXx", {}),
        (1, "XxXxXx5s4s", {"wheel": "second"}),
        (1, "XxXxXxAsAs", {"joker_scope": "bug"}),
        (1, "XxXxXxXx4s", {"five_of_a_kind": "none"}),
    ],
)
def test_a_row_of_jokers_plays_down_as_brute_force_does(at, row, options):
    rng = random.Random(8)
    for _ in range(300):
        rows = close_rows(rng, (0, 0, 0))
        rows[at] = row
        assert_jokers_agree(rows, options | random_options(rng, "equal_rows", "front_vs_middle"))
