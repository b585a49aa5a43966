"""Search: its order, the ways a number is pasted, and what it says when it finds nothing."""

from uuid import UUID

from playwright.sync_api import expect

from page.browsing import on_both_stores
from support import phh, walks

pytestmark = on_both_stores


def numbers(room, token=None, **fields):
    return [hand["hand"] for hand in room.ask("hands", token, **fields).json["hands"]]


def test_the_newest_hand_comes_first_whenever_it_was_stored(room):
    day = {"year": 2024, "month": 5}
    played = {
        "noon": {**day, "day": 2, "time": "12:00:00"},
        "night": {**day, "day": 2, "time": "23:00:00"},
        "undated": {},
        "eve": {**day, "day": 1, "time": "23:30:00"},
        "dawn": {**day, "day": 2, "time": "05:00:00"},
    }
    for name, when in played.items():
        room.add(phh("p3 f", "p1 f", hand=name, table="Clock", **when))
    assert numbers(room, table="Clock") == ["night", "noon", "dawn", "eve", "undated"]


def test_a_number_is_found_however_it_is_pasted(room):
    hand_id = room.add(walks([489318468]))
    list(room.client().import_hands([walks(["RC77", "12-345-678", "Game 5", "55"])]))
    pasted = {
        "489318468": [
            "Hand #489318468",
            "hand no. 489318468.",
            "# 489318468:",
            "489,318,468",
            "489 318 468",
            "\u200e489318468\u200b",
            "牌局\uff03\uff14\uff18\uff19\uff13\uff11\uff18\uff14\uff16\uff18",
            "牌局編號489318468",
            "(489318468)",
            "PokerStars Hand #489318468: Tournament #55, $1+$0.10 USD Hold'em No Limit",
            "Tournament #55, Hand #489318468",
            "***** 888poker Hand History for Game 489318468 *****",
            "#Game No : 489318468",
            str(UUID(hand_id)).upper(),
            f"{room.url}#/hand/{hand_id}?step=3",
        ],
        "RC77": ["Poker Hand #RC77: Hold'em", "rc77"],
        "12-345-678": ["Winamax Poker - CashGame - HandId: #12-345-678 - Holdem"],
        "Game 5": ["Game 5"],
    }
    for number, spellings in pasted.items():
        for spelling in spellings:
            assert numbers(room, number=spelling) == [number], spelling
    assert numbers(room, number="Hand #404: Tournament #55") == []


def test_an_empty_search_names_its_cause(room, open_page):
    causes = [
        ({"player": "ben"}, 'a player named "ben". A name must be given in full'),
        ({"player": "Ben", "table": "Nowhere"}, 'a table named "Nowhere"'),
        ({"player": "Ben", "until": "1999"}, "was played on those dates"),
        ({"player": "Ben", "rule": "redeal"}, "a finding under the rule redeal"),
        ({"player": "Mei", "table": "Harbour"}, "all of these fields at once"),
        ({"number": "Hand #404"}, 'No hand numbered "404"'),
        ({"number": "1002", "player": "Mei"}, 'Hand "1002" is here, but'),
    ]
    for fields, cause in causes:
        expect(open_page("/", fields).locator(".empty")).to_contain_text(cause)


def test_the_cause_tells_a_player_nothing_of_other_hands(room):
    def cause(reader, **fields):
        token = room.issue("player", player=reader)
        return room.ask("why-no-hands", token, **fields).json["message"]

    assert cause("Mei", number="1002").startswith("No hand numbered")
    assert cause("Mei", player="Ben").startswith("No hand that you may see has a player")
    assert cause("Nobody", player="Ben").startswith("There is no hand here yet")


def test_a_token_that_is_held_to_a_site_finds_that_site_s_hands_alone(room):
    hand_id = room.add(phh("p3 f", "p1 f", hand=5501, venue="North"))
    room.add(phh("p3 f", "p1 f", hand=5502, venue="South"))
    token = room.issue("auditor", site="South")
    assert numbers(room, token) == ["5502"]
    assert numbers(room, token, number="5501") == numbers(room, token, number=hand_id) == []


def test_a_player_s_search_has_no_empty_page(room):
    seats = {"players": ["Pat", "Bo", "Cy"]}
    room.add(walks([60000], players=["Pat", "Rare", "Cy"], finishing_stacks=[1005, 995, 1000]))
    list(room.client().import_hands([walks(range(60001, 60511), **seats)]))
    token = room.issue("player", player="Pat")
    for fields in ({"verdict": "faulty"}, {"rule": "payout"}, {"player": "Rare"}):
        answer = room.ask("hands", token, **fields).json
        assert ([hand["hand"] for hand in answer["hands"]], answer["after"]) == (["60000"], None)
