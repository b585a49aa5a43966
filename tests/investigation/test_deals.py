"""Re-deals, records that contradict each other, and deals that come again."""

import random

import pytest

from builders.random_hands import DECK
from builders.site_hands import Deal, pokerstars
from investigation.room import Table, as_phhs, as_stars, breaches, unchecked
from support import phh, toml

NAMES = ["Ann", "Bo", "Cy"]
HERE = {"venue": "Club", "table": "Lyra", "year": 2024, "month": 3, "day": 9}
OTHER_HOLES = ["2s2h", "3s3h", "4s4h"]


def void(**fields):
    return phh("d misdeal other", **{"hand": 7, "players": NAMES, **HERE, **fields})


def again(**fields):
    usual = {"hand": 8, "_redeal_of": 7, "players": NAMES, "holes": OTHER_HOLES, **HERE}
    return phh("p3 f", "p1 f", **usual | fields)


@pytest.mark.parametrize(
    ("changes", "players"),
    [
        ({}, []),
        ({"hand": 7}, []),
        ({"stacks": [1000, 900, 1000]}, ["Bo"]),
        ({"hand": "7b", "stacks": [1000, 900, 1000]}, ["Bo"]),
        ({"players": ["Bo", "Cy", "Ann"]}, [None]),
        ({"players": ["Ann", "Bo", "Di"]}, ["Di", "Cy"]),
        ({"blinds": (10, 20)}, [None]),
    ],
)
def test_a_redeal_is_held_to_its_void_deal_and_to_nothing_else(inquire, changes, players):
    number = str(changes.get("hand", 8))
    found = inquire(again(**changes), void())
    assert breaches(found) == [("redeal", player, number) for player in players]
    assert found.scope.hands == 2


def test_a_played_hand_may_not_be_dealt_again_nor_a_void_one_twice(inquire):
    played = phh("p3 f", "p1 f", hand=7, players=NAMES, **HERE)
    assert ("redeal", None, "8") in breaches(inquire(played, again()))
    twice = again(hand=20, holes=["5s5h", "6s6h", "7s7h"])
    assert breaches(inquire(void(), again(), twice)) == [("redeal", None, "20")]


def test_another_table_s_hand_of_that_number_is_not_the_original(inquire):
    found = inquire(void(table="Vega", stacks=[50, 60, 70]), again())
    assert (breaches(found), unchecked(found, "redeal")) == ([], ["orphans"])


@pytest.mark.parametrize(
    ("other", "player", "words"),
    [
        (pokerstars(Deal(winner="Cy")), "Cy", "what Cy was paid"),
        (pokerstars(Deal(river="4d")), None, "the board"),
        (pokerstars(Deal(to=80)), None, "the play"),
        (pokerstars(Deal()).replace("Bo (1000", "Bo (900"), "Bo", "the stack"),
        (pokerstars(Deal()).replace("Ks Kh", "Qs Qh"), "Cy", "the cards"),
    ],
    ids=["payout", "board", "play", "stack", "cards"],
)
def test_records_that_contradict_say_on_what(inquire, other, player, words):
    found = inquire(pokerstars(Deal()), other)
    assert breaches(found) == [("conflict", player, "7001")]
    assert words in next(found.findings("en"))["message"]
    assert (found.scope.hands, found.scope.records) == (1, 2)


def test_records_with_no_site_or_date_are_known_by_number_players_and_cards(inquire):
    walk, steal = (phh(*play, hand=4, players=NAMES) for play in (["p3 f", "p1 f"], ["p3 cc"]))
    assert breaches(inquire(walk, steal)) == [("conflict", None, "4")]
    assert breaches(inquire(walk, phh("p3 cc", hand=4, players=NAMES, holes=OTHER_HOLES))) == []


def test_several_exports_and_formats_of_a_table_are_one_record_of_it(inquire):
    table = Table(first=10**9, stride=500)
    table.play(6, showdown=True)
    hands = table.hands
    texts = as_stars(hands[:4]), as_stars(hands[2:], "Bo"), as_phhs(hands, venue="PokerStars")
    found = inquire(*texts)
    assert (breaches(found), found.gaps) == ([], [])
    assert (found.scope.hands, found.scope.records) == (6, 14)
    hands[0].stacks[0] -= 1
    forged = inquire(hands[0].phh(venue="PokerStars"), texts[0])
    assert ("conflict", hands[0].names[0], str(10**9)) in breaches(forged)


def test_two_hands_in_a_row_under_one_number_do_not_contradict(inquire):
    table = Table(first=10**9, stride=500)
    first, second = table.play(), table.play()
    second.number = first.number
    found = inquire(as_stars(table.hands))
    assert (breaches(found), found.scope.hands) == ([], 2)
    assert "namesakes" in unchecked(found, "conflict")


@pytest.mark.parametrize("players", [3, 6])
def test_a_deal_that_comes_again_is_named_at_its_later_hand(inquire, players):
    table = Table(players=players)
    first = table.play(2)
    table.play(5)
    table.play(cards=first.cards)
    table.play()
    found = inquire(as_phhs(table.hands[5:]), as_phhs(table.hands[:5]))
    assert breaches(found) == [("card-reuse", None, "8")]
    assert found.violations[0].others[0].number == "2"


def test_unnumbered_hands_are_one_only_if_nothing_tells_them_apart(inquire):
    one, other = (phh("p3 f", "p1 f", stacks=[stack] * 3) for stack in (500, 700))
    assert breaches(inquire(one, other)) == [("card-reuse", None, "file1")]
    assert breaches(inquire(one, one)) == []


def test_the_same_cards_in_other_seats_or_another_order_are_the_same_deal(inquire):
    table = Table()
    cards = table.play(showdown=True).cards
    table.play(cards=[*cards[2::-1], *cards[3:5], *cards[16:4:-1], *cards[17:]], showdown=True)
    assert breaches(inquire(as_phhs(table.hands))) == [("card-reuse", None, "2")]


def test_a_deal_that_differs_in_one_card_is_another_deal(inquire):
    table = Table()
    cards = table.play(showdown=True).cards
    table.play(cards=[*cards[:4], cards[22], *cards[5:]], showdown=True)
    assert breaches(inquire(as_phhs(table.hands))) == []


def test_site_text_proves_a_repeat_only_where_enough_cards_were_shown(inquire):
    shown = [pokerstars(Deal(number=number)) for number in ("7001", "9001")]
    assert breaches(inquire(*shown)) == [("card-reuse", None, "9001")]
    mucked = [text.replace("shows [Ks Kh] (a pair of Kings)", "mucks hand") for text in shown]
    found = inquire(*mucked)
    assert (breaches(found), unchecked(found, "card-reuse")) == ([], ["unseen"])
    heads_up = [phh("p2 f", stacks=(100, 100), hand=number) for number in (1, 9)]
    assert breaches(inquire(*heads_up)) == []


def test_a_thirteen_deal_can_come_again_too(inquire):
    def hand(number, seed):
        cards = random.Random(seed).sample(DECK, 26)
        players = [{"name": NAMES[n], "dealt": "".join(cards[n::2])} for n in range(2)]
        return f'variant = "13"\nhand = {number}\nplayers = {toml(players)}'

    assert breaches(inquire(hand(1, 0), hand(2, 1), hand(3, 0))) == [("card-reuse", None, "3")]


def test_two_games_of_one_day_that_each_count_from_one_do_not_conflict(inquire):
    games = [Table(seed) for seed in range(2)]
    for table in games:
        table.play(6)
    found = inquire(*(as_phhs(table.hands, time=None) for table in games))
    assert (breaches(found), found.scope.hands) == ([], 12)
    assert "namesakes" in unchecked(found, "conflict")
