"""十三支 through the same store and commands as poker."""

import random

import pytest

import cardspeak
from cardspeak.formats.report.replay import replay_lines
from cardspeak.formats.wording import LANGUAGES
from support import CASES, EXAMPLES, ROOT, call, json_lines
from thirteen.deals import random_hand, text_of, with_claim

DISPUTE = EXAMPLES / "thirteen-dispute.toml"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("thirteen") / "hands.db"
    call("import", DISPUTE, CASES / "thirteen", "--store", path)
    return path


def told(store, hand, language="en"):
    with cardspeak.open_store(store) as opened:
        return [" ".join(line.split()) for line in replay_lines(opened.load_replay(hand), language)]


def test_random_hands_replay_as_they_audit(tmp_path):
    rng, path = random.Random(9), tmp_path / "hands.toml"
    hands = [random_hand(rng, jokers_in_a_row=1) for _ in range(120)]
    hands[:20] = [with_claim(rng, hand) for hand in hands[:20]]
    path.write_text("".join(text_of({"hand": f"n{n}", **h}) for n, h in enumerate(hands)), "utf-8")
    (counts,) = json_lines(call("import", path, "--store", tmp_path / "hands.db", "--json"))
    assert (counts["imported"], counts["unreadable"]) == (120, 0)
    with cardspeak.open_store(tmp_path / "hands.db") as opened:
        for report in cardspeak.audit(path):
            retelling = opened.load_replay(report.hand)
            assert retelling.report("en").to_json() == report.to_json()
            assert len({len(replay_lines(retelling, language)) for language in LANGUAGES}) == 1


def test_replay_json_is_the_audits_line(store):
    replayed = call("replay", "1004", "--store", store, "--json")
    assert replayed.stdout == call("audit", DISPUTE, "--json").stdout


def test_importing_again_adds_nothing(store):
    (counts,) = json_lines(call("import", DISPUTE, "--store", store, "--json"))
    assert (counts["imported"], counts["duplicates"], counts["conflicts"]) == (0, 1, 0)


def test_hands_lists_and_filters(store):
    def listed(*filters):
        return [h["hand"] for h in json_lines(call("hands", "--store", store, "--json", *filters))]

    assert listed("--player", "Hua", "--verdict", "faulty", "--rule", "settlement") == ["1004"]
    assert listed("--rule", "time-limit") == ["timed-out-too-early"]


def test_replay_can_stop_early_or_try_other_rules(store):
    (early,) = json_lines(call("replay", "1004", "--store", store, "--json", "--at", 2))
    assert (early["status"], early["points"]) == ("open", None)
    other = call("replay", "1004", "--store", store, "--json", "--rules", "basic")
    assert other.stdout == call("audit", DISPUTE, "--json", "--rules", "basic").stdout


def test_the_manuals_dispute_is_real_output(store):
    manual = (ROOT / "docs" / "thirteen.md").read_text("utf-8")
    assert call("audit", DISPUTE.relative_to(ROOT), cwd=ROOT).stdout.split("\n\n")[0] in manual
    page = call("replay", "1004", "--store", store).stdout.split("\n\n")
    shown = [part for part in page if part.startswith("Mei against Hua")]
    assert len(shown) == 1
    assert [part for part in shown if part not in manual] == []


@pytest.mark.parametrize(
    ("hand", "lines"),
    [
        (
            "joker-makes-five-of-a-kind",
            [
                "Mei front high card, K Kh 7d 2c",
                "back five of a kind, 9 9h 9d 9s 9c Xx",
                "Mei against Bo",
                "-1 Bo wins the front: As beats Kh",
                "+1 Mei wins the back: five of a kind beats straight flush",
                "+9 Royalty: Mei's five of a kind in the back is worth 10, in place of the row's 1",
                "= +8 for Mei",
                "Money",
                "Mei +8 +8 0 +8",
            ],
        ),
        (
            "wrong-settlement-rows",
            [
                "-1 Bo wins the middle: Kc beats 5s",
                "The platform's result first differs in the rows: for Mei against Bo it has "
                "+1 +1 +1, and the rules give +1 -1 +1.",
                "Any one of these rule changes would explain the total, but may not be the cause: "
                "wheel=second",
                "Bo is owed 2.",
            ],
        ),
    ],
)
def test_replay_tells_rows_then_pairs_then_money(store, hand, lines):
    assert [line for line in told(store, hand) if line in lines] == lines


@pytest.mark.parametrize(
    ("hand", "words"),
    [
        ("home-run-doubles-again", "Scoop: "),
        ("home-run-doubles-again", "Home run: "),
        ("cap-then-rake", "Cap: "),
        ("naturals-pay-the-difference", "Natural: "),
        ("foul-higher-pair-fixed-penalty", "pays the fixed penalty"),
        ("two-four-with-a-pushed-row", "Majority: "),
        ("tie-broken-by-suit", "has a better suit than"),
        ("banker-wins-ties", "ties go to the banker"),
        ("wrong-settlement-unexplained", "No single rule change"),
    ],
)
def test_each_bonus_and_tie_has_a_line(store, hand, words):
    assert any(words in line for line in told(store, hand))


def test_trips_in_front_go_by_their_own_name(store):
    lines = told(store, "trips-in-front-replace-the-point", "zh-Hant")
    assert "Mei 頭墩 衝三 7 7d 7c 7h" in lines
