"""Well-formed commands that a careless service would leak by, accuse by, or choke on."""

import pytest

from cardspeak.client import Refused
from cardspeak.v1 import poker_pb2 as poker
from serving import dealt, fails
from support import phh


@pytest.mark.parametrize("guess", ["4c4d", "Ks4d"])
def test_a_refused_command_does_not_tell_the_cards_of_a_show_in_it(platform, guess):
    hand = dealt(platform, ["AsAh", "KsKh", "QsQh"])
    with pytest.raises(Refused) as caught:
        hand.record(poker.Show(seat=1), poker.Show(seat=1, cards=guess))
    refusal = caught.value
    assert (refusal.rule, refusal.legal_actions[0].seat) == ("shown-cards", 2)
    assert "Kh" not in f"{refusal} {refusal.findings}"
    assert hand.refresh().version == 5


@pytest.mark.parametrize(
    "facts",
    [
        [poker.HoleCards(seat=0, cards="??" * 51), poker.Show(seat=0)],
        [poker.Board(cards="??" * 7), poker.Board(cards="??" * 6)],
    ],
)
def test_cards_that_add_up_past_the_limit_leave_the_hand_readable(platform, analyst, facts):
    hand = dealt(platform, observe=True)
    with fails("RESOURCE_EXHAUSTED", "TOO_MANY_CARDS"):
        hand.record(*facts)
    hand.record(poker.HoleCards(seat=0, cards="??" * 50), poker.Show(seat=0))
    assert analyst.hand(hand.id).state.players[0].card_count == 52


def test_an_imported_hand_that_could_not_be_read_back_is_not_stored(platform):
    (result,) = platform.import_hands([phh("d dh p1 " + "??" * 52, "p1 sm -")])
    assert not result.hand_id and "at most 52 cards" in result.unreadable
