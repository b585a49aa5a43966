"""Well-formed commands that a careless service would leak by, accuse by, or choke on."""

import pytest

from cardspeak.client import Refused
from cardspeak.v1 import poker_pb2 as poker
from serving import dealt


@pytest.mark.parametrize("guess", ["4c4d", "Ks4d"])
def test_a_refused_command_does_not_tell_the_cards_of_a_show_in_it(platform, guess):
    hand = dealt(platform, ["AsAh", "KsKh", "QsQh"])
    with pytest.raises(Refused) as caught:
        hand.record(poker.Show(seat=1), poker.Show(seat=1, cards=guess))
    refusal = caught.value
    assert (refusal.rule, refusal.legal_actions[0].seat) == ("shown-cards", 2)
    assert "Kh" not in f"{refusal} {refusal.findings}"
    assert hand.refresh().version == 5
