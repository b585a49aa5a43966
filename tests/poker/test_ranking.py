from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.random_hands import five_card_value
from cardspeak.domain import evaluators, lowball
from cardspeak.domain.cards import NAMES
from cardspeak.formats.notation import read_cards


def census(order, deck):
    strengths = Counter(map(order.strength, combinations(deck, 5)))
    hands = Counter()
    for strength, count in strengths.items():
        hands[order.category(strength).value] += count
    return hands, len(strengths)


def test_every_category_has_its_known_count_over_all_five_card_hands():
    hands, distinct = census(evaluators.STANDARD, range(52))
    assert distinct == 7462
    assert hands == {
        "straight-flush": 40,
        "quads": 624,
        "full-house": 3_744,
        "flush": 5_108,
        "straight": 10_200,
        "trips": 54_912,
        "two-pair": 123_552,
        "pair": 1_098_240,
        "high-card": 1_302_540,
    }


def test_and_so_does_every_category_of_the_short_deck():
    assert census(evaluators.SHORT_DECK, range(16, 52))[0] == {
        "straight-flush": 24,
        "quads": 288,
        "flush": 480,
        "full-house": 1_728,
        "straight": 6_120,
        "trips": 16_128,
        "two-pair": 36_288,
        "pair": 193_536,
        "high-card": 122_400,
    }


@pytest.mark.parametrize("short", [False, True])
@given(st.data())
def test_seven_cards_rank_as_their_best_five(short, data):
    order = evaluators.SHORT_DECK if short else evaluators.STANDARD
    seven = st.lists(st.integers(16 * short, 51), min_size=7, max_size=7, unique=True)
    hands = data.draw(st.lists(seven, min_size=10, max_size=10))

    def plain(hand):
        return max(
            five_card_value([NAMES[c] for c in five], short) for five in combinations(hand, 5)
        )

    assert sorted(hands, key=order.strength) == sorted(hands, key=plain)


def test_lows_rank_from_the_top_card_down_and_need_five_ranks_of_eight_or_under():
    lows = ["5c4d3h2sAc", "6c4d3h2sAc", "6c5d4h3s2c", "8c4d3h2sAc", "8c7d6h5s4c"]
    strengths = [lowball.eight_or_better(read_cards(low)) for low in lows]
    assert strengths == sorted(set(strengths), reverse=True)
    assert strengths[-1] > evaluators.NO_LOW
    assert {lowball.eight_or_better(read_cards(x)) for x in ("9c4d3h2sAc", "4c4d3h2sAc")} == {
        evaluators.NO_LOW
    }
