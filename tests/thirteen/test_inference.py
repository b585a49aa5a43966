"""`cardspeak rules --infer`, and a small run of benchmarks/infer.py."""

import json
import random
import tomllib

import pytest
from msgspec.structs import replace

from cardspeak import load_rules
from cardspeak.domain.cards import JOKER, spell
from cardspeak.formats.presets.options import with_options
from cardspeak.projections.inference.infer import infer
from cardspeak.projections.inference.misfits import Undecided
from cardspeak.projections.replay import replay
from support import call, json_lines
from thirteen import rooms
from thirteen.inference_trial import trial


@pytest.mark.parametrize("room", ["17", "open-1"])
def test_a_random_rooms_wrong_payments_are_picked_out(room):
    """The open-face room has a low cap, and a royalty that counts only with another option."""
    result = trial(room, known=120, further=40)
    assert {*result.found.wrong, *result.found.undecided} == result.planted
    assert len(result.found.wrong) >= 3 and result.unwarned == 0


@pytest.fixture(scope="module")
def plain_room():
    return rooms.room_hands(load_rules("basic"), 120, ("points",))


def inferred(hands, wrongly_paid=()):
    rng = random.Random(1)
    given = [rooms.paid_wrongly(rng, h) if n in wrongly_paid else h for n, h in enumerate(hands)]
    return infer(given, [load_rules("basic")])


def test_nobody_is_accused_if_many_hands_do_not_fit(plain_room):
    found = inferred(plain_room[:40], range(4))
    assert (found.wrong, found.undecided) == ([], dict.fromkeys(range(4), Undecided("poor-fit")))


def test_nobody_is_accused_if_the_misfits_share_a_rule(plain_room):
    fouls = [n for n, facts in enumerate(plain_room) if replay(facts).findings][:5]
    found = inferred(plain_room, fouls)
    assert (found.wrong, [*found.undecided]) == ([], fouls)
    assert Undecided("shared-rule", ["foul", "foul_points"]) in found.undecided.values()


@pytest.mark.parametrize(("hands", "is_sure"), [(10, False), (40, True)])
def test_a_joker_is_a_fault_only_once_many_hands_have_had_none(plain_room, hands, is_sure):
    opening, first, *rest = plain_room[0]
    wild = replace(first, rows=((JOKER, *first.rows[0][1:]), *first.rows[1:]))
    found = inferred([[opening, wild, *rest], *plain_room[1:hands]])
    assert (found.wrong, [*found.undecided]) == (([0], []) if is_sure else ([], [0]))


def test_the_cards_dealt_in_fantasyland_show_its_rules():
    hands = rooms.room_hands(load_rules("pineapple-progressive"), 20, ("points",))
    with_no_grants = [[*facts[:-3], *facts[-2:]] for facts in hands]
    found = infer(with_no_grants, [load_rules("pineapple")])
    assert all(rooms.fits(facts, found.rules) for facts in with_no_grants)


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    """Plain lines from a room that doubles for a horse. The third hand is paid wrongly."""
    rules = with_options(load_rules("fujian"), {"horse": "7d", "scoop_add": 1})
    hands = [
        each
        for each in rooms.room_hands(rules, 90, ("points",))
        if len(each) == len(each[0].players) + 3
    ]
    text = ""
    for number, (opening, *arranged, claim, _) in enumerate(hands, 1):
        text += f"hand {number}\n"
        for name, fact, (seat, points) in zip(opening.players, arranged, claim.points, strict=True):
            points += (number, seat) == (3, 0)
            text += f"{name}: {' / '.join(map(spell, fact.rows))} {points:+}\n"
    folder = tmp_path_factory.mktemp("infer")
    (folder / "night.txt").write_text(text)
    return folder


def test_the_rules_file_makes_every_hand_but_the_wrong_one_clean(night):
    done = call("rules", "--infer", "night.txt", "--out", "room.toml", cwd=night)
    assert done.returncode == 1
    assert "hand 3: faulty" in done.stdout and "Mei was overpaid by 1." in done.stdout
    assert "naturals.dragon" in done.stdout.partition("no hand bears on them")[2]
    written = tomllib.loads((night / "room.toml").read_text("utf-8"))
    assert (written["horse"], written["scoop_times"], written["scoop_add"]) == ("7d", 2, 1)
    audit = json_lines(call("audit", "night.txt", "--rules", "room.toml", "--json", cwd=night))
    assert [line["hand"] for line in audit if line["verdict"] != "clean"] == ["3"]


def test_a_start_gives_the_options_that_no_hand_bears_on(night):
    found = json.loads(call("rules", "fujian", "--infer", "night.txt", "--json", cwd=night).stdout)
    assert found["rules"]["naturals"]["dragon"] == 52
    assert {"option": "naturals.dragon", "doubt": "no-hand", "others": []} in found["unsettled"]
    assert (found["hands"] - found["fit"], found["misfits"][0]["hand"]) == (1, "3")


def test_hands_with_no_results_are_refused(tmp_path):
    (tmp_path / "one.toml").write_text('variant = "13"\nplayers = [{name = "A"}, {name = "B"}]')
    done = call("rules", "--infer", tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "claimed result" in done.stderr


def test_a_hand_that_alone_shows_a_rule_is_listed(night, tmp_path):
    """No other hand has all big cards, so paying for them may be a rule or a mistake."""
    (tmp_path / "rare.txt").write_text(
        "hand 900\n"
        "Mei: 8c9dTh / JcJd8h9sQc / AcAdAhKcKd +20\n"
        "Bo: 2c3d7h / 4c4d6h5sTc / 2d2h3c3h7s -20\n"
    )
    command = ("rules", "fujian", "--infer", night / "night.txt", "rare.txt")
    listed = call(*command, "--out", "room.toml", cwd=tmp_path).stdout.partition("Look at these")[2]
    assert "rare.txt:1: hand 900 needs naturals.all-big = 20" in listed
    found = json.loads(call(*command, "--json", cwd=tmp_path).stdout)
    assert found["unconfirmed"] == [
        {"source": "rare.txt", "hand": "900", "line": 1, "options": ["naturals.all-big"]}
    ]


def test_a_hand_that_rests_on_a_rare_rule_is_undecided_and_not_faulty(night, tmp_path):
    """The room pays all big cards 20 once and 25 once, and either payment may be the right one."""
    hand = "Mei: 8c9dTh / JcJd8h9sQc / AcAdAhKcKd +{0}\nBo: 2c3d7h / 4c4d6h5sTc / 2d2h3c3h7s -{0}\n"
    sound = (night / "night.txt").read_text()
    sound = sound[sound.index("hand 4\n") :]
    text = f"hand 900\n{hand.format(20)}hand 901\n{hand.format(25)}{sound}"
    (tmp_path / "rare.txt").write_text(text)
    command = ("rules", "fujian", "--infer", "rare.txt")
    done = call(*command, "--out", "room.toml", cwd=tmp_path)
    assert done.returncode == 0 and "faulty" not in done.stdout.lower()
    assert "naturals.all-big" in done.stdout.partition("Undecided")[2]
    found = json.loads(call(*command, "--json", cwd=tmp_path).stdout)
    (undecided,), (unconfirmed,) = found["undecided"], found["unconfirmed"]
    assert {undecided["hand"], unconfirmed["hand"]} == {"900", "901"}
    assert (undecided["reason"], found["hands"] - found["fit"]) == ("rare-rule", 1)
