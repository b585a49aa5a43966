"""A line that is not understood excuses only what it could explain, and a summary must agree."""

import re

import pytest

from builders.site_hands import TEXT_LAYOUTS, pokerstars, stars, winamax, wpn, wpn_old, written
from support import audit_one, notes_in, violations_in

text_layouts = pytest.mark.parametrize("layout", TEXT_LAYOUTS)
ASIDES = [
    "Happy Hour: 2x reward points",
    "Win $5,000 in cash prizes this Sunday",
    "Ann earned 12 reward points",
    "Level 3 starts in 45 seconds",
]


def with_line(text, line):
    lines = text.split("\n")
    lines.insert(12, line)
    return "\n".join(lines)


@text_layouts
@pytest.mark.parametrize("line", ASIDES)
def test_a_hand_that_adds_up_keeps_its_ruling(layout, line):
    report = audit_one(with_line(written(layout), line))
    assert (report.verdict, report.net["Ann"]) == ("clean", 70)
    assert notes_in(report) == ["unknown-line"]


@text_layouts
@pytest.mark.parametrize("line", ASIDES)
@pytest.mark.parametrize("fault", [{"winner": "Cy"}, {"to": 30}, {"river": "Kh"}], ids=str)
def test_a_fault_that_the_line_could_not_explain_stands(layout, line, fault):
    text = written(layout, **fault)
    report, without = audit_one(with_line(text, line)), audit_one(text)
    assert (violations_in(report), report.owed) == (violations_in(without), without.owed)


def test_a_short_payout_is_excused_only_by_its_own_amount_or_its_own_player():
    def verdict(line):
        return audit_one(with_line(written(pokerstars, short=5), line)).verdict

    assert verdict("Promo fund takes 5") == verdict("Ann receives 6 more") == "undetermined"
    assert verdict("Promo fund takes 7") == verdict("Ann earned 12 reward points") == "faulty"


def test_an_action_in_other_words_excuses_what_follows_but_not_what_came_before():
    def report(**fault):
        return audit_one(re.sub("calls (.0)", r"zahlt \1", written(pokerstars, **fault)))

    assert (report().verdict, report().net) == ("undetermined", None)
    assert violations_in(report(to=30)) == [("min-raise", "Ann")]


@pytest.mark.parametrize("line", ["Ann: pays insurance of $2", "Hand voided", "Zed: calls $2"])
def test_a_line_that_could_change_a_sound_cash_hand_withholds_the_verdict(line):
    play = "Bo: posts small blind $1; Cy: posts big blind $2; *** HOLE CARDS ***; Ann: folds"
    end = "Bo: folds; Cy collected $3 from pot; Total pot $3 | Rake $0"
    assert audit_one(stars(play, end)).verdict == "clean"
    assert audit_one(stars(play, line, end)).verdict == "undetermined"


SUMMARIES = {
    pokerstars: "Seat 1: Ann (button) showed [As Ah] and won (130) with a pair of Aces\n",
    winamax: "Seat 1: Ann (button) showed [As Ah] and won 130 with One pair : Aces\n",
    wpn: "Board [2c 7d 9h Jd 3d]\nSeat 1: Ann showed [As Ah] and won 130.00 with a pair\n",
}


@pytest.mark.parametrize("layout", SUMMARIES)
@pytest.mark.parametrize(("right", "wrong"), [("Jd 3d]", "Jd 4d]"), ("130", "120")])
def test_a_summary_that_differs_from_the_play_is_a_contradiction(layout, right, wrong):
    text = written(layout) + SUMMARIES[layout]
    assert audit_one(text).verdict == "clean"
    report = audit_one(wrong.join(text.rsplit(right, 1)))
    if layout is pokerstars:
        assert [rule for rule, _ in violations_in(report)] == ["summary"]
    else:
        assert report.verdict == "undetermined"
        assert "contradicts itself" in report.findings[0].message


def test_other_cards_shown_in_the_summary_are_found():
    text = written(pokerstars) + "Seat 3: Cy (big blind) showed [Ks Qh] and lost\n"
    assert violations_in(audit_one(text)) == [("shown-cards", "Cy")]


@pytest.mark.parametrize("layout", [pokerstars, winamax, wpn, wpn_old])
def test_a_street_that_repeats_another_flop_is_a_contradiction(layout):
    report = audit_one(written(layout).replace("[2c 7d 9h Jd]", "[2s 7d 9h Jd]"))
    assert "contradicts itself" in report.findings[0].message
