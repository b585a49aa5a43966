"""The rules of open-face that the worked cases and the second scorer leave out."""

import json
import random
from unittest.mock import patch

import pytest

import cardspeak
from cardspeak.domain.facts import Details, HandClosed, UnsupportedHand
from open_face.deals import text_of
from open_face.hands import BO, BO_ROWS, MEI, PLAIN, QUEENS, screenshot, with_fantasyland
from support import audit_one, call, json_lines, notes_in, rulings_in, violations_in


def bo_plays(*turns, rules="pineapple", **player):
    """Mei has only rows, so Bo is always due."""
    players = [{"name": "Mei", "rows": PLAIN}, {"name": "Bo", **player}]
    played = [{"player": "Bo", **turn} for turn in turns]
    return audit_one(text_of({"_rules": rules, "turns": played, "players": players}))


def second(**turn):
    return [BO[0], turn]


@pytest.mark.parametrize(
    ("turns", "player", "rule"),
    [
        (second(dealt="3hAh", set=["Ah", "3h", ""]), {}, "dealt-cards"),
        ([*BO, {"set": ["", "", ""]}], {}, "dealt-cards"),
        (second(set=["Qs", "3h", ""]), {}, "card-moved"),
        (second(dealt="3h????", set=["Qs", "3h", ""]), {}, "card-moved"),
        (second(dealt="3hQsAh", set=["Qs", "3h", ""]), {}, "fouled-deck"),
        (second(dealt="3hJsAh", set=["Ah", "3h", ""], discard="Ah"), {}, "card-not-dealt"),
        (second(dealt="3h??Js", set=["Ah", "2d", ""]), {}, "card-not-dealt"),
        (second(dealt="3hTcAh", set=["Ah", "3h", ""]), {}, "fouled-deck"),
        (second(set=["Ah", "3h", ""], discard="Kd"), {}, "fouled-deck"),
        (second(set=["Xx", "3h", ""]), {}, "fouled-deck"),
        (second(set=["Ah", "3h", ""], discard="2d2h"), {}, "set-count"),
        (second(set=["", "", "Ah3h2d"]), {}, "set-count"),
        (second(set=["", "", "Ah3h"]), {}, "row-full"),
        (BO, {"rows": ["Ah5h4s", "Qs3hQh6d8d", BO_ROWS[2]]}, "card-moved"),
        (BO, {"rows": ["Ah5h2d", *BO_ROWS[1:]]}, "card-not-dealt"),
        (BO[:4], {"rows": BO_ROWS}, "card-not-dealt"),
        ([], {"rows": BO_ROWS, "discards": "Ah"}, "fouled-deck"),
        ([], {"rows": ["Ah5h8d2d", *BO_ROWS[1:]]}, "row-full"),
    ],
)
def test_the_first_card_fault_is_the_only_finding(turns, player, rule):
    report = bo_plays(*({**turn, "timed_out": True} for turn in turns), **player)
    named = None if rule == "fouled-deck" else "Bo"
    assert [(found.rule, found.player) for found in report.findings] == [(rule, named)]
    assert (report.status, report.net, report.thirteen.fantasy) == (
        "void",
        {"Mei": 0, "Bo": 0},
        None,
    )


def test_a_joker_under_rules_without_any_points_to_the_rules_that_have_them():
    (finding,) = bo_plays(*second(set=["Xx", "3h", ""])).findings
    assert '"pineapple-jokers"' in finding.message


def test_with_turns_a_players_discards_are_ignored_and_a_second_joker_has_not_moved():
    assert bo_plays(*BO, rows=BO_ROWS, discards="Ah").verdict == "clean"
    jokers = {"set": ["Xx", "Qs", "TdTc5s"]}, {"set": ["", "Xx", "5c"]}
    assert violations_in(bo_plays(*jokers, rules="pineapple-jokers")) == []


def test_an_unknown_card_that_is_set_accuses_nobody():
    hidden = {**BO[4], "set": ["??", "4s", ""]}
    report = bo_plays(*BO[:4], hidden, rows=BO_ROWS)
    assert (report.verdict, report.status) == ("undetermined", "settled")


def test_irregular_play_is_found_once_a_player_even_in_a_hand_that_stops():
    turns = [{"player": "Bo", **turn, "timed_out": True} for turn in BO[:3]]
    players = [{"name": "Mei"}, {"name": "Bo"}, {"name": "Chen", "fantasy": 15}]
    report = audit_one(text_of({"_rules": "pineapple", "turns": turns, "players": players}))
    assert (report.verdict, report.status, report.net) == ("faulty", "open", None)
    assert violations_in(report) == [("fantasy-cards", "Chen"), ("out-of-turn", "Bo")]
    assert rulings_in(report) == [("timeout", "Bo")]


@pytest.mark.parametrize(
    ("options", "granted"),
    [
        ({"deal": "classic", "fantasy": "progressive"}, [13]),
        ({"fantasy": "none"}, []),
        ({}, [14]),
        ({"middle": "2-7"}, [14, 15]),
        ({"fantasy": "progressive"}, [14, 15, 16, 17]),
        ({"fantasy": "progressive", "fantasy_from": "AA"}, [14, 16, 17]),
        ({"fantasy": "ultimate", "fantasy_from": "KK"}, [15, 16, 17]),
        ({"fantasy": "ultimate", "fantasy_from": "AA", "middle": "2-7"}, [14, 16, 17]),
    ],
)
def test_a_fantasyland_that_the_rules_never_grant_is_a_violation(options, granted):
    rules = {"extends": "pineapple", **options}
    reports = {count: audit_one(screenshot(fantasy=count, _rules=rules)) for count in range(13, 18)}
    assert [count for count, report in reports.items() if not violations_in(report)] == granted


@pytest.mark.parametrize(
    ("claimed", "layer", "explained_by"),
    [
        ({"fouled": ["Mei"]}, "legality", []),
        ({"points": {"Mei": 1}}, "total", ["royalties=off"]),
        (
            {"fantasy": {"Mei": 0}},
            "fantasy",
            ["fantasy=none", "fantasy_from=AA", "fantasy_from=KK", "middle=2-7"],
        ),
    ],
)
def test_a_wrong_claim_is_diagnosed(claimed, layer, explained_by):
    diagnosis = audit_one(screenshot(QUEENS, claimed=claimed)).thirteen.diagnosis
    assert (diagnosis.layer, diagnosis.explained_by) == (layer, explained_by)


def test_what_is_owed_needs_the_claimed_money_where_a_stack_counts():
    text = screenshot(QUEENS, claimed={"points": {"Mei": 4, "Bo": -4}})
    doubled = audit_one(text)
    assert doubled.owed == {"Mei": -2, "Bo": 2} and "would-explain" in notes_in(doubled)
    assert audit_one(text.replace('"Bo", ', '"Bo", stack = 9, ')).owed == {}


def test_a_cancelled_hand_is_void_whatever_its_cards_and_nothing_may_be_paid():
    faulty = [{**BO[0], "dealt": "Tc"}]
    report = audit_one(with_fantasyland(bo=faulty, cancelled=True))
    assert (report.verdict, report.status, rulings_in(report)) == (
        "clean",
        "void",
        [("cancelled", None)],
    )
    paid = audit_one(with_fantasyland(cancelled=True, claimed={"net": {"Mei": "16"}}))
    assert (violations_in(paid), paid.thirteen.diagnosis) == ([("settlement", None)], None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (screenshot().replace("open_face = true", ""), "Add open_face = true"),
        (screenshot(fantasy=12), "13 to 17"),
        (screenshot(PLAIN[:2]), "three rows"),
        (screenshot(button="May"), "Mei"),
        (screenshot(banker="Mei"), "banker"),
        (screenshot(_rules={"naturals": {"dragon": 13}}), "naturals"),
        (with_fantasyland(bo=[{"dealt": "Tc"}]), "set"),
        (with_fantasyland(bo=BO * 5), "52"),
    ],
)
def test_a_bad_hand_is_unreadable_with_its_cause(text, cause):
    report = audit_one(text)
    assert report.verdict == "unreadable" and cause in report.findings[0].message


def test_turns_may_be_tables_of_their_own_and_a_finding_has_its_line():
    lines = ['variant = "13"', "open_face = true", 'players = [{ name = "Mei" }, { name = "Bo" }]']
    lines += ["[[turns]]", 'player = "Mei"', 'set = ["A♠", "10♥ 9♥", "2c 3c"]']
    lines += ["[[turns]]", 'player = "Bo"', 'set = ["", "", "4c"]']
    (found,) = audit_one("\n".join(lines)).findings
    assert (found.rule, found.line) == ("set-count", 9)


def test_chosen_rules_reach_only_hands_of_their_kind(tmp_path):
    (tmp_path / "shared.toml").write_text("cap = 1")
    (tmp_path / "queens.toml").write_text("royalties.front.qq = 0")

    def points(rules):
        return audit_one(screenshot(QUEENS), rules=rules).thirteen.points["Mei"]

    chosen = ("taiwan", "pineapple-2-7", tmp_path / "shared.toml", tmp_path / "queens.toml")
    assert [*map(points, chosen)] == [2, 0, 1, -5]
    four = text_of({"players": [{"name": name} for name in "ABCD"]})
    assert "seat 3 players at most" in audit_one(four, rules="pineapple").findings[0].message


def test_a_removed_royalty_stays_removed_in_a_store_and_in_a_printed_rules_file(tmp_path):
    rules = {"extends": "pineapple", "royalties": {"front.QQ": 0}, "fantasy_from": "kk"}
    (tmp_path / "1.toml").write_text(screenshot(QUEENS, _rules=rules))
    call("import", "1.toml", "--store", "hands.db", cwd=tmp_path)
    (line,) = json_lines(call("replay", "1", "--store", "hands.db", "--json", cwd=tmp_path))
    assert (line["points"]["Mei"], line["fantasy"]["Mei"]) == (-5, 0)
    (tmp_path / "room.toml").write_text('extends = "pineapple"\nroyalties = "off"')
    (tmp_path / "printed.toml").write_text(call("rules", "room.toml", cwd=tmp_path).stdout)
    assert (
        audit_one(screenshot(QUEENS), rules=tmp_path / "printed.toml").thirteen.points["Mei"] == 1
    )


def test_garbled_input_always_gets_a_verdict():
    rng, verdicts = random.Random(22), set()
    values = [[], {}, "", -1, True, [[]], [1, 2, 3], [{}], "??", ["", "", ""], "Xx", ["??"] * 3]
    for _ in range(300):
        turns = [{"player": "Mei", **MEI}, *({"player": "Bo", **turn} for turn in BO)]
        players = [{"name": "Mei", "fantasy": 16}, {"name": "Bo", "rows": BO_ROWS, "stack": 3}]
        hand = {"_rules": "pineapple-ultimate", "turns": turns, "players": players}
        hand["claimed"] = {"fantasy": {"Mei": 14}, "points": {"Bo": 1}}
        table = rng.choice([hand, hand["claimed"], *turns, *players])
        table[rng.choice([*table])] = rng.choice(values)
        (report,) = cardspeak.audit_text(text_of(hand))
        verdicts.add(json.loads(report.to_json())["verdict"])
    assert verdicts >= {"faulty", "unreadable"}


def test_a_hand_that_was_stored_as_unsupported_gets_its_ruling_when_read_again(tmp_path):
    def as_0_2_0_read_it(*_):
        return [UnsupportedHand(Details(), ("Mei", "Bo"), "open-face 明牌"), HandClosed()], list

    def replayed():
        return json_lines(call("replay", "1", "--store", "hands.db", "--json", cwd=tmp_path))[0]

    (tmp_path / "1.toml").write_text(screenshot(QUEENS))
    with patch("cardspeak.formats.open_face.read", as_0_2_0_read_it):
        call("import", "1.toml", "--store", "hands.db", cwd=tmp_path)
    assert "cardspeak reread" in replayed()["findings"][0]["message"]
    call("reread", "--store", "hands.db", cwd=tmp_path)
    assert (replayed()["verdict"], replayed()["fantasy"]) == ("clean", {"Mei": 14, "Bo": 0})
