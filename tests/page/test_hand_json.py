"""What the page is sent of one hand says what is so, to every reader."""

import json
import re
from decimal import Decimal

import pytest

import cardspeak
from builders.site_hands import ipoker, partypoker, poker888, stars, written
from cardspeak.formats.wording import LANGUAGES
from cardspeak.v1 import poker_pb2 as poker
from serving import dealt
from support import CASES, CORPUS, call, needs_corpus, phh

ALL_IN = """Bo: posts small blind $1; Cy: posts big blind $2; *** HOLE CARDS ***; \
Ann: raises $198 to $200 and is all-in; Bo: folds; Cy: calls $198; \
*** FLOP *** [2c 7d 9h]; *** TURN *** [2c 7d 9h] [Jd]; *** RIVER *** [2c 7d 9h Jd] [3d]; \
Cy: shows [Ks Kh]; Ann: shows [As Ah]"""
WON, TOTAL = "Ann collected $398 from pot", "Total pot $401 | Rake $3"


def hand_of(room, hand_id, token=None, **fields):
    return room.ask(f"hands/{hand_id}", token, **fields).json


def case(name):
    (path,) = CASES.rglob(f"{name}.toml")
    return f'hand = "{name}"\n' + path.read_text("utf-8")


def seen_by(room, hand_id, player):
    """With the player's own token, and by an auditor who takes their seat."""
    hand = hand_of(room, hand_id)
    token = room.issue("player", player=player, site=hand["site"])
    seat = hand["players"].index(player)
    return hand_of(room, hand_id, token), hand_of(room, hand_id, **{"as": seat})


def seat_at(hand, step, player):
    return hand["steps"][step]["seats"][hand["players"].index(player)]


def row_of(hand, player):
    seat = hand["players"].index(player)
    account = hand["accounts"][seat]
    figures = (account["put_in"], account["due"], account["paid"], hand["ruling"]["owed"][seat])
    return [Decimal(figure or 0) for figure in figures]


@pytest.mark.parametrize(
    ("number", "lines", "player", "row", "named"),
    [
        (1, "Ann cashed out the hand for $323", "Ann", [200, 323, 323, 0], "cashed out for 323"),
        (2, f"{WON}; Cy cashed out the hand for $70", "Cy", [200, 70, 70, 0], "cashed out for 70"),
        (3, f"{WON}; Ann cashed out the hand for $323", "Ann", [200, 323, 721, -398], "323"),
        (4, f"Ann: pay premium of all-in insurance ($20); {WON}", "Ann", [220, 398, 398, 0], "20"),
        (5, "Ann cashed out the hand for $320", "Ann", [200, "322.31", 320, "2.31"], "320"),
    ],
)
def test_due_less_paid_is_owed_with_the_side_money_named(room, number, lines, player, row, named):
    text = stars(ALL_IN, lines, TOTAL, site="Poker" if "premium" in lines else "PokerStars")
    hand = hand_of(room, room.add(text.replace("#7002", f"#610{number}")))
    assert row_of(hand, player) == [*map(Decimal, row)]
    (note,) = hand["side_money"]
    assert note.startswith(player) and named in note


@needs_corpus
@pytest.mark.parametrize("number", ["231645858339", "232772509770", "257180854570", "OM181427480"])
def test_real_cash_outs_and_insurance_add_up(room, number):
    sites = CORPUS / "sites"
    files = [*(sites / "pokerstars").iterdir(), *(sites / "ggpoker").iterdir()]
    with cardspeak.open_store(room.store, write=True) as store:
        store.import_hands(*(path for path in files if number.encode() in path.read_bytes()))
    hand = hand_of(room, room.id_of(number))
    assert hand["side_money"]
    for player, net in zip(hand["players"], hand["ruling"]["net"], strict=True):
        put_in, due, paid, owed = row_of(hand, player)
        assert (due - paid, due - put_in) == (owed, Decimal(net))


UNSHOWN = {
    "888poker": written(poker888, number="6201").replace("Cy shows", "Cy mucks"),
    "PartyPoker": written(partypoker, number="6202").replace("Cy shows", "Cy doesn't show"),
    "iPoker": written(ipoker, number="6203"),
}


@pytest.mark.parametrize("site", UNSHOWN)
def test_a_player_sees_the_hand_that_won_and_the_true_result(room, site):
    for hand in seen_by(room, room.add(UNSHOWN[site]), "Bo"):
        assert (hand["ruling"]["verdict"], hand["rests_on_hidden_cards"]) == ("clean", True)
        (pot,) = hand["steps"][-1]["pots"]
        assert [hand["players"][won["seat"]] for won in pot["won"]] == ["Ann"]
        assert seat_at(hand, -1, "Ann")["cards"] == ["As", "Ah"]
        river = next(n for n, step in enumerate(hand["steps"]) if "river" in step["says"])
        assert not re.search("As|A♠", json.dumps(hand["steps"][: river + 1], ensure_ascii=False))
        assert not re.search('"K[sh]"|K[♠♥]', json.dumps(hand, ensure_ascii=False))


def test_a_fault_in_hidden_cards_is_named_without_the_cards(room):
    text = phh("p3 f", "p1 f", holes=["QsJh", "KsKh", "Qs2c"], hand=6204, players=[*"XYZ"])
    for hand in seen_by(room, room.add(text), "Y"):
        assert hand["ruling"]["verdict"] == "faulty"
        assert "fouled-deck" in [found["rule"] for found in hand["ruling"]["findings"]]
        assert not re.search("Qs|Q♠", json.dumps(hand, ensure_ascii=False))


def test_a_card_is_face_up_only_from_the_event_that_exposed_it(room):
    client = room.client()
    live = dealt(client)
    live.record(poker.Call(seat=2, amount=10), poker.Call(seat=0, amount=5), poker.Check(seat=1))
    live.record(poker.Board(cards="2c7d9h"), poker.Exposed(seat=0, card="Ah"))
    *before, last = hand_of(room, live.id)["steps"]
    assert "A♥" in last["says"]
    assert not re.search("Ah|A♥", json.dumps(before, ensure_ascii=False))
    *earlier, exposure = client.events(live.id)
    assert "Ah" in str(exposure) and "Ah" not in str(earlier)
    told = call("replay", live.id, "--store", room.store, "--at", len(before) - 1).stdout
    assert "2c" in told and "Ah" not in told


def test_a_hand_that_could_not_be_killed_wears_no_tag(room):
    hand = hand_of(room, room.add(case("tabled-hand-cannot-be-killed")))
    assert "dead" not in [step["seats"][0]["tag"] for step in hand["steps"]]


def test_each_payment_moves_chips_from_the_pot_to_its_player(room):
    hand = hand_of(room, room.id_of("1002"))
    before, ana_paid, *_, all_paid, result = hand["steps"][15:]
    assert (before["seats"][0]["stack"], before["total"]) == ("0", "260")
    assert (ana_paid["seats"][0]["stack"], ana_paid["total"]) == ("260", "0")
    assert [seat["stack"] for seat in all_paid["seats"]] == ["260", "0", "150"]
    assert [seat["stack"] for seat in result["seats"]] == ["120", "140", "150"]


def test_a_record_that_stops_early_leaves_a_pending_bet_on_the_table(room):
    hand = hand_of(room, room.add(phh("p3 cbr 70", hand=6205)))
    end = hand["steps"][-1]
    assert (end["seats"][2]["bet"], end["seats"][2]["stack"], end["total"]) == ("70", "930", "85")
    assert (hand["accounts"][2]["put_in"], hand["uncalled"]) == ("70", False)


def test_two_boards_are_told_apart(room):
    said = [step["says"] for step in hand_of(room, room.id_of("2011"))["steps"]]
    assert [line for line in said if re.match("The (flop|turn|river)", line)] == [
        "The flop: K♣ 7♥ 5♣",
        "The turn: 2♣ (board 1)",
        "The river: J♦ (board 1)",
        "The turn: 8♦ (board 2)",
        "The river: 7♠ (board 2)",
    ]


def test_a_live_hand_has_the_date_that_its_row_has(room):
    hand_id = dealt(room.client()).id
    (row,) = room.ask("hands", number=hand_id).json["hands"]
    assert hand_of(room, hand_id)["date"] == row["date"] != ""


@pytest.mark.parametrize(("unit", "net"), [("20", 2), ("1", Decimal("0.1"))])
def test_a_what_if_can_change_the_unit_that_the_record_states(room, unit, net):
    path = f"hands/{room.id_of('1004')}"
    hand, trial = room.ask(path).json, room.ask(f"{path}/what-if", **{"if.unit": unit}).json
    assert [*map(Decimal, trial["after"]["net"])] == [
        net * Decimal(each) for each in hand["ruling"]["net"]
    ]
    assert {each["name"]: each["pinned"] for each in hand["what_if"]["options"]}["unit"] == "10"


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("number", ["1001", "1004"])
def test_every_house_option_has_a_name_of_its_own(room, number, language):
    headers = {"Accept-Language": language}
    offered = room.ask(f"hands/{room.id_of(number)}", headers=headers).json["what_if"]["options"]
    labels = {each["name"]: each["label"] for each in offered}
    assert len(set(labels.values())) == len(labels)
    if language != "en":
        assert all(re.search("[一-鿿]", label) for label in labels.values())
        assert number == "1001" or re.search("打[槍枪]", labels["scoop_add"])
