"""A schedule's file, and what its rows allow a hand to pay."""

from decimal import Decimal

import pytest

import cardspeak
from builders.site_hands import stars
from cardspeak.formats.schedule import load_schedule, read_schedule
from support import (
    EXAMPLES,
    ROOT,
    audit_one,
    call,
    checked_down,
    json_lines,
    phh,
    toml,
    violations_in,
)

PLAY = ("p3 cbr 100", "p1 f", "p2 cc", *checked_down("p2", "p3"), "p2 sm -", "p3 sm -")
WHERE = {"venue": "PokerStars", "table": "Lyra II", "date": "2024-03-09"}


def rows(**kinds):
    return read_schedule("".join(f"{kind} = {toml(each)}\n" for kind, each in kinds.items()))


def raked(rake, fees=0, *, stated=True, play=PLAY, pot=205, **fields):
    """A pot of 205, which p2 wins."""
    taken = {"_stated_rake": rake, "_stated_fees": fees} if stated else {}
    return phh(*play, winnings=[0, pot - rake - fees, 0], **taken, **WHERE | fields)


def owed(text, **kinds):
    report = audit_one(text, schedule=rows(**kinds) if kinds else None)
    assert sum(report.net.values()) == -report.rake
    return [rule for rule, _ in violations_in(report)], report.owed


@pytest.mark.parametrize(
    ("row", "most"),
    [
        ({"percent": 5}, 11),
        ({"percent": 5, "rounding": "down"}, 10),
        ({"percent": 10, "rounding": "half-even"}, 20),
        ({"percent": 10, "rounding": "half-up"}, 21),
        ({"percent": "5%", "step": 100}, 10),
        ({"percent": 5, "cap": 3}, 3),
        ({"cap": 7}, 7),
        ({"cash_out_fee": 1}, 25),  # It gives no rate, so 12% is the limit.
    ],
)
def test_a_row_sets_the_most_rake_and_the_winner_is_owed_the_rest(row, most):
    assert owed(raked(most), rake=[row]) == owed(raked(0), rake=[row]) == ([], {})
    assert owed(raked(most + 2), rake=[row]) == (["rake"], {"p2": 2})


@pytest.mark.parametrize(
    ("key", "matching", "other"),
    [
        ("site", "PokerStars", "winamax"),
        ("venue", "poker stars", "Poker"),
        ("game", "holdem", "omaha"),
        ("limit", "no-limit", "pot-limit"),
        ("table", "Lyra", "II"),
        ("big_blind", [5, 10], 5),
        ("players", 3, [4, 10]),
        ("since", "2024-03-09", "2024-03-10"),
        ("until", "2024/3/9", "2024-03-08"),
    ],
)
def test_the_first_row_that_matches_applies(key, matching, other):
    assert owed(raked(8), rake=[{key: matching, "cap": 3}, {"cap": 7}])[1] == {"p2": 5}
    assert owed(raked(8), rake=[{key: other, "cap": 3}, {"cap": 7}])[1] == {"p2": 1}


@pytest.mark.parametrize(
    ("preflop", "after_raise", "after_re_raise"),
    [("never", 1, 1), ("re-raise", 1, 0), ("always", 0, 0)],
)
def test_a_hand_with_no_flop_pays_as_the_row_says(preflop, after_raise, after_re_raise):
    row = {"percent": 5, "preflop": preflop}
    raised = raked(1, play=("p3 f", "p1 cc", "p2 cbr 30", "p1 f"), pot=20)
    re_raised = raked(1, play=("p3 cbr 30", "p1 f", "p2 cbr 90", "p3 f"), pot=65)
    assert owed(raised, rake=[row])[1].get("p2", 0) == after_raise
    assert owed(re_raised, rake=[row])[1].get("p2", 0) == after_re_raise


def test_a_side_pot_allows_a_chip_and_winners_share_the_excess_as_they_won():
    def side_pot(rake):
        play = ("p3 cbr 400", "p1 cc", "p2 cc", "d db 2c7d9h", "d db Jd", "d db 3d")
        paid = [300 - rake // 3, 600 - (rake - rake // 3), 0]
        return phh(*play, stacks=(100, 400, 400), winnings=paid, _stated_rake=rake)

    assert owed(side_pot(46), rake=[{"percent": 5}]) == ([], {})
    assert owed(side_pot(46), rake=[{"percent": 5, "cap": 45}])[0] == ["rake"]
    assert owed(side_pot(76), rake=[{"percent": 5}]) == (["rake"], {"p1": 10, "p2": 20})


def test_a_fee_is_not_rake_unless_the_record_states_neither():
    terms = {"rake": [{"cap": 10}], "fee": [{"amount": 5, "from_pot": 200}]}
    assert owed(raked(10, 5), **terms) == owed(raked(15, stated=False), **terms) == ([], {})
    assert owed(raked(4, 9), **terms) == (["fee"], {"p2": 4})
    assert owed(raked(15), **terms) == (["rake"], {"p2": 5})
    assert owed(raked(16, stated=False), **terms) == (["rake"], {"p2": 1})
    assert owed(raked(0, 5), fee=[{"amount": 5, "from_pot": 206}]) == (["fee"], {"p2": 5})
    assert owed(raked(0, 5), fee=[{"percent": 2, "cap": 4}]) == (["fee"], {"p2": 1})


def test_with_no_row_stated_rake_may_be_12_percent_and_a_fee_3_big_blinds():
    assert owed(raked(25, 30)) == ([], {})
    assert owed(raked(39)) == (["rake"], {"p2": 14})
    assert owed(raked(10, 31)) == (["fee"], {"p2": 1})


def test_a_tournament_pot_is_never_raked():
    text = raked(2, 1, _tournament="7")
    assert owed(text, rake=[{"percent": 5}], fee=[{"amount": 5}]) == (["rake"], {"p2": 3})


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("[[rake]]\npercent = 5\n\n[[rake]]\npercent = 4\ncapp = 3", 6, 'nearest is "cap"'),
        ("[[rake]]\npercent = 5\n[[fees]]\namount = 1", 3, 'nearest is "fee"'),
        ("[[rake]]\npercent = 5\nsite = 'pokerstar'", 3, 'nearest is "pokerstars"'),
        ("[[rake]]\npercent = 5\n[[rake]]\npercent = 101", 4, "The most is 100"),
        ("[[rake]]\npercent = 5\nplayers = [6, 2]", 3, "the least and the most"),
        ("[[rake]]\npercent = 5\nsince = '1/3/2024'", 3, "year first"),
        ("\n[[rake]]\nsite = 'wpn'", 2, "percent is missing"),
        ("[[rake]]\ncap = 1\n[[fee]]\namount = 1\npercent = 1", 3, "either amount"),
        ("[[rake]]\ncap = 1\n[[fee]]\namount = one", 4, "not valid TOML"),
    ],
)
def test_a_mistake_gets_its_line(tmp_path, text, line, said):
    (tmp_path / "terms.toml").write_text(text)
    done = call("audit", EXAMPLES / "clean.phh", "--schedule", "terms.toml", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"terms.toml:{line}: " in done.stderr
    assert said in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_read_as_people_save_it(tmp_path, encoding):
    example = ROOT / "docs" / "examples" / "schedule.toml"
    text = example.read_text().replace("[[rake]]\n", "[[Rake]]\n").replace("percent =", "Percent =")
    (tmp_path / "saved.toml").write_text(text, encoding, newline="\r\n")
    assert load_schedule(str(tmp_path / "saved.toml")).rows == load_schedule(str(example)).rows


def test_a_long_schedule_is_read():
    row = "[[rake]]\nbig_blind = [0.5, 1]\nplayers = [2, 4]\npercent = 5\n"
    assert len(read_schedule(row * 400).rake) == 400


def test_a_row_that_applies_to_no_hand_is_pointed_out(tmp_path):
    (tmp_path / "hand.phh").write_text(raked(8))
    (tmp_path / "terms.toml").write_text("[[rake]]\ncap = 9\n[[fee]]\nsite = 'wpn'\namount = 1")
    done = call("audit", "hand.phh", "--schedule", "terms.toml", cwd=tmp_path)
    assert done.returncode == 0
    assert "terms.toml:3: " in done.stderr
    assert "terms.toml:1: " not in done.stderr
    with pytest.warns(UserWarning, match="terms.toml:3: "):
        list(cardspeak.audit(tmp_path / "hand.phh", schedule=tmp_path / "terms.toml"))


def test_a_replay_takes_a_schedule_and_the_store_does_not_keep_it(tmp_path):
    (tmp_path / "hand.phh").write_text(raked(8))
    (tmp_path / "terms.toml").write_text("[rake]\ncap = 3")
    call("import", "hand.phh", cwd=tmp_path)
    by_terms = ("--schedule", "terms.toml", "--json")
    (replayed,) = json_lines(call("replay", "hand", *by_terms, cwd=tmp_path))
    (audited,) = json_lines(call("audit", "hand.phh", *by_terms, cwd=tmp_path))
    assert replayed == audited
    assert (replayed["owed"], replayed["rake"]) == ({"p2": "5"}, "3")
    assert replayed["pots"][0]["won"] == {"p2": "202"}
    assert json_lines(call("replay", "hand", "--json", cwd=tmp_path))[0]["verdict"] == "clean"


@pytest.mark.parametrize("form", ["phh", "ohh"])
def test_an_export_keeps_fees_apart_from_rake(tmp_path, form):
    play = (
        "Bo: posts small blind $1; Cy: posts big blind $2; *** HOLE CARDS ***; "
        "Ann: raises $48 to $50; Bo: folds; Cy: raises $100 to $150; Ann: folds; "
        "Uncalled bet ($100) returned to Cy; Cy collected $89 from pot"
    )
    (tmp_path / "hand.txt").write_text(stars(play, "Total pot $101 | Rake $4 | Jackpot $8"))
    call("import", "hand.txt", cwd=tmp_path)
    assert call("export", "--format", form, "--out", "out", cwd=tmp_path).returncode == 0
    (exported,) = (tmp_path / "out").rglob(f"*.{form}*")
    (report,) = cardspeak.audit(exported)
    assert (violations_in(report), report.owed) == ([("fee", None)], {"Cy": Decimal(2)})
    assert report.rake == 10
