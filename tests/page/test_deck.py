"""The page sets each card that its reader saw beside the committed deck's."""

from playwright.sync_api import expect

from builders.committed_hands import seeded, start_poker
from cardspeak.v1 import poker_pb2 as poker
from page.browsing import serious


def test_a_player_sees_their_seed_their_own_cards_and_a_swapped_flop(room, open_page):
    hand = start_poker(room.client())
    held = "".join(each.cards for each in seeded(hand).deal())
    hand.record(poker.Fold(seat=2), poker.Call(seat=0, amount=5), poker.Check(seat=1))
    (due,) = hand.deck.fill(poker.Premature(cards="??????"))
    others = [
        card for rank in "AKQ" for suit in "shdc" if (card := rank + suit) not in held + due.cards
    ]
    hand.record(
        poker.Board(cards="".join(others[:3])), poker.Bet(seat=0, to=10), poker.Fold(seat=1)
    )
    hand.close(poker.Payout(seat=0, amount=20))

    tab = open_page(f"/hand/{hand.id}", token=room.issue("player", player="Ann"))
    panel = tab.get_by_role("region", name="Committed deck")
    expect(panel).to_contain_text(hand.deck.root.hex())
    expect(panel).to_contain_text('Ann\'s seed: 6c75636b79, which is the text "lucky"')
    expect(panel.get_by_role("rowheader")).to_have_text(["Ann", "The table", "The table"])
    expect(panel.locator("td:nth-child(2)")).to_have_text(["Matches", "Matches", "Differs"])
    assert serious(tab) == []
