"""Stud, draw, Pineapple and two boards in Open Hand History and Parquet."""

import json

import pytest

from builders.mixed_site_hands import single_draw, stud_showdown
from export.exporting import add, query, read_back
from support import CASES, audit_one


def test_standard_open_hand_history_has_stud_in_its_own_words(store, tmp_path, out):
    add(store, tmp_path, stud_showdown(), single_draw().replace("#7002", "#7003"))
    counts, _ = read_back(store, out, "ohh")
    (left_out,) = counts.left_out_now
    assert (left_out.reason, "2-7 single draw" in left_out.message) == ("game", True)
    hand = json.loads(next(out.glob("*.ohh")).read_text())["ohh"]
    streets = [each["street"] for each in hand["rounds"]]
    assert streets == ["Preflop", "Flop", "Turn", "River", "River", "Showdown"]


@pytest.mark.parametrize(("winner", "verdict"), [(0, "clean"), (1, "clean"), (2, "faulty")])
def test_a_converter_s_stud_may_be_razz(winner, verdict):
    doors = enumerate(["2c", "Kd", "9h"])
    actions = [{"player_id": at, "action": "Post Ante", "amount": 1} for at in range(3)]
    actions += [{"player_id": at, "action": "Dealt Cards", "cards": [card]} for at, card in doors]
    actions += [{"player_id": winner, "action": "Bring In", "amount": 2}]
    actions += [{"player_id": (winner + at) % 3, "action": "Fold"} for at in (1, 2)]
    hand = {
        "game_type": "Stud",
        "players": [{"id": at, "seat": at + 1, "starting_stack": 50} for at in range(3)],
        "rounds": [{"street": "Third Street", "actions": actions}],
        "pots": [{"player_wins": [{"player_id": winner, "win_amount": 3}]}],
    }
    assert audit_one(json.dumps({"ohh": hand})).verdict == verdict


def test_extended_open_hand_history_takes_every_game(store, out):
    store.import_hands(CASES / "mixed")
    counts, _ = read_back(store, out, "ohh", extended=True)
    assert {hand.reason for hand in counts.left_out_now} == {"incident"}


def test_the_tables_have_up_cards_and_draws(store, tmp_path, out):
    add(store, tmp_path, stud_showdown(), single_draw().replace("#7002", "#7003"))
    store.export(out)
    assert query(out, "SELECT game, bring_in, big_bet FROM 'hands/*.parquet' ORDER BY 1") == [
        ("deuce-single-draw", None, None),
        ("stud", 2, 8),
    ]
    columns = "to_button, up_cards, discards, drawn FROM 'players/*.parquet'"
    assert query(out, f"SELECT {columns} WHERE net > 0 ORDER BY net") == [
        (1, None, "Kd Qh", "4s 7c"),
        (None, "Kd 7s 8c 3d", None, None),
    ]
