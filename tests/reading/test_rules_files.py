"""A rules file with no `extends` is laid over each record's own rules."""

import pytest

import cardspeak
from support import call, json_lines, phh, violations_in

# Under `timeout = "fold"` the big blind loses. Otherwise it checks, and the hand stops early.
HAND = phh("p3 cc", "p1 f", "p2 timeout", winnings=[0, 0, 23], _rules={"timeout": "fold"}, hand=7)
RAKE = "[rake]\npercent = 4\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "hand.phh").write_text(HAND)
    (tmp_path / "rake.toml").write_text(RAKE)
    (tmp_path / "whole.toml").write_text(f'extends = "live"\n{RAKE}')
    return tmp_path


def ruled(done):
    (line,) = json_lines(done)
    return line["status"], [f["rule"] for f in line["findings"] if f["severity"] == "violation"]


def test_audit_keeps_the_records_other_options(folder):
    def under(rules):
        return ruled(call("audit", "hand.phh", "--rules", rules, "--json", cwd=folder))

    assert under("rake.toml") == ("settled", ["rake"])
    assert under("whole.toml")[0] == "open"


def test_import_pins_both(folder):
    call("import", "hand.phh", "--rules", "rake.toml", cwd=folder)
    assert ruled(call("replay", "7", "--json", cwd=folder)) == ("settled", ["rake"])


def test_replay_lays_it_over_the_pinned_rules(folder):
    call("import", "hand.phh", cwd=folder)
    done = call("replay", "7", "--rules", "rake.toml", "--json", cwd=folder)
    assert ruled(done) == ("settled", ["rake"])


def test_loaded_rules_do_as_their_file_does(folder):
    (report,) = cardspeak.audit_text(HAND, rules=cardspeak.load_rules(str(folder / "rake.toml")))
    assert (report.status, violations_in(report)) == ("settled", [("rake", None)])


def test_a_hand_of_another_game_keeps_its_rules(folder):
    (folder / "scoop.toml").write_text("scoop_times = 2\n")
    done = call("audit", "hand.phh", "--rules", "scoop.toml", "--json", cwd=folder)
    assert ruled(done) == ("settled", []) and "another game" in done.stderr


@pytest.mark.parametrize("keys", [("timeout", "Timeout"), ("Timeout", "timeout")])
def test_an_option_given_twice_in_different_case_is_named(folder, keys):
    lines = ['Odd_Chip = "any"', *(f'{key} = "fold"' for key in keys)]
    (folder / "twice.toml").write_text("\n".join(lines))
    done = call("audit", "hand.phh", "--rules", "twice.toml", cwd=folder)
    assert "Timeout is given twice" in done.stderr
