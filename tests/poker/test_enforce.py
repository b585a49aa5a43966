"""Enforce mode, and the re-deal, as a program that runs a table uses them."""

import pytest

from cardspeak.domain import games
from cardspeak.domain.facts import CannotApply, HandClosed
from cardspeak.domain.hand import Refused
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.redeal import check_redeal, penalty_hands_served, redeal
from cardspeak.formats.notation import read_cards
from cardspeak.formats.wording import word
from cardspeak.projections.replay import rule_on
from support import facts_before_closing

VOID = ("d kill p3 penalty", "d misdeal wrong-seat")
NEW_CARDS = [read_cards(cards) for cards in ("2c2d", "3c3d", "4c4d")]


def hand_of(*actions, **table):
    return games.play(facts_before_closing(*actions, **table))


def refusal(hand, fact):
    with pytest.raises(Refused) as raised:
        hand.enforce(fact)
    return [breach.rule.id for breach in raised.value.breaches]


def test_a_refusal_gives_the_rule_and_the_legal_actions_and_changes_nothing():
    hand = hand_of("p3 cbr 30")
    before = list(hand.facts)
    with pytest.raises(Refused) as raised:
        hand.enforce(f.Bet(0, 45))
    assert raised.value.breaches[0].rule.id == "min-raise"
    legal = "p1 is to act, and may fold, call 25 or raise to between 50 and 1000."
    assert [word(phrase, "en") for phrase in raised.value.legal] == [legal]
    assert hand.facts == before
    hand.enforce(f.Bet(0, 50))


@pytest.mark.parametrize("fact", [f.Check(0), f.Call(0, 10), f.Call(0, 26)])
def test_a_check_facing_a_bet_or_a_wrong_call_is_refused(fact):
    assert refusal(hand_of("p3 cbr 30"), fact) == ["call-amount"]


@pytest.mark.parametrize(
    "fact",
    [
        f.Post(0, f.Forced.SMALL_BLIND, 4),
        f.Post(2, f.Forced.SMALL_BLIND, 5),
        f.Post(2, f.Forced.BIG_BLIND, 10),
    ],
)
def test_a_blind_of_the_wrong_size_or_from_the_wrong_seat_is_refused(fact):
    assert refusal(games.play(facts_before_closing()[:1]), fact) == ["forced-bet"]


def test_an_illegal_early_bet_is_refused_before_it_can_block_another_player():
    hand = hand_of()
    assert refusal(hand, f.ActedEarly(0, f.Word.RAISE, 15)) == ["out-of-turn"]
    hand.enforce(f.ActedEarly(0, f.Word.RAISE, 20))
    hand.enforce(f.Fold(2))
    assert hand.betting.price == 20


def test_no_card_is_dealt_until_the_blinds_are_in():
    assert refusal(games.play(facts_before_closing()[:2]), f.HoleCards(0, NEW_CARDS[0])) == [
        "forced-bet"
    ]


def test_a_wrong_payout_is_stored_and_reported():
    hand = hand_of("p3 f", "p1 f")
    for fact in (f.Payout(0, 10), HandClosed()):
        hand.enforce(fact)
    assert rule_on(hand).owed == {0: -10, 1: 10}


def test_stated_rake_is_taken_as_stated():
    hand = hand_of("p3 cbr 50", "p1 cc", "p2 cbr 200", "p3 f", "p1 f")
    for fact in (f.RakeTaken(15), f.Payout(1, 130), HandClosed()):
        hand.enforce(fact)
    assert (rule_on(hand).rake, rule_on(hand).owed) == (15, {1: 5})


def test_a_void_hand_takes_no_more_action():
    assert refusal(hand_of(*VOID), f.Fold(0)) == ["not-in-hand"]


def test_a_redeal_is_an_exact_replay_with_the_penalty_served_once():
    void = hand_of(*VOID, hand=7, antes=[1, 1, 1], stacks=[300, 400, 500])
    opening, *facts = redeal(void, NEW_CARDS, number="8")
    again = games.start(opening)
    for fact in (*facts, f.Fold(0), HandClosed()):
        again.enforce(fact)
    assert (opening.details.redeal_of, opening.stacks) == ("7", (300, 400, 500))
    assert rule_on(again).net == [-6, 7, -1]
    assert check_redeal(void, again) == []
    assert penalty_hands_served([void, again]) == {"p3": 1}


def test_only_a_void_hand_is_dealt_again():
    with pytest.raises(CannotApply):
        redeal(hand_of("p3 f"), NEW_CARDS)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"players": ["p2", "p3", "p1"]}, "p3 had the button"),
        ({"players": ["p2", "p1", "p3"]}, "not in the seats"),
        ({"players": ["p1", "Eve", "p3"]}, "nobody new may join"),
        ({"stacks": [995, 1000, 1000]}, "begins its re-deal with 995"),
        ({"blinds": [10, 20]}, "blinds"),
        ({"blinds": [5, 10, 20]}, "blinds"),
        ({"variant": "PT"}, "The game"),
    ],
)
def test_any_difference_in_a_recorded_redeal_is_a_violation(change, says):
    found = check_redeal(hand_of(*VOID), hand_of("d kill p3 penalty", **change))
    assert {finding.rule.id for finding in found} == {"redeal"}
    assert says in word(found[0].says, "en")


def test_a_player_on_penalty_may_not_play_the_redeal():
    (finding,) = check_redeal(hand_of(*VOID), hand_of("p3 cc"))
    assert finding.seat == 2
