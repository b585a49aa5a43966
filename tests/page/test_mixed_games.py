"""Stud and draw on the page, as each reader saw them."""

import re

from playwright.sync_api import expect

from builders.mixed_site_hands import single_draw, stud_showdown
from page.browsing import PHONE, cards_in


def test_stud_shows_up_cards_to_all_and_down_cards_to_their_holder(room, open_page):
    hand = room.add(stud_showdown().replace("#7002", "#77001"))
    token = room.issue("player", player="Cy", site="PokerStars")
    down = re.compile(r'"(Qc|Td|9s)"|Q♣|10♦|9♠')
    assert down.search(room.ask(f"hands/{hand}").text)
    assert not down.search(room.ask(f"hands/{hand}", token).text)
    tab = open_page(f"/hand/{hand}", token=token, viewport=PHONE)
    bo = tab.get_by_role("group", name="Bo", exact=True)
    assert cards_in(bo, ".up .card") == [
        "2 of clubs",
        "5 of diamonds",
        "J of hearts",
        "6 of spades",
    ]
    assert cards_in(bo, ".down .card") == ["face-down card"] * 3
    expect(tab.locator(".dealer")).to_have_count(0)
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_shown_hand_gives_away_neither_its_discards_nor_its_draw(room):
    hand = room.add(single_draw().replace("#7002", "#77002"))
    own = room.ask(f"hands/{hand}", room.issue("player", player="Cy", site="PokerStars")).json
    assert own["steps"][-1]["seats"][1]["discards"] == ["Kd", "Qh"]
    other = room.ask(f"hands/{hand}", room.issue("player", player="Bo", site="PokerStars"))
    assert not re.search(r'"(Kd|Qh)"|K♦|Q♥', other.text)
    cy = other.json["steps"][-1]["seats"][1]
    assert cy["discards"] == ["??", "??"] and set(cy["cards"][-2:]) != {"4s", "7c"}
    assert other.json["showdown"][0]["hands"][1]["high"]["says"] == "low, 7-5-4-3-2"
