"""iPoker's client also saves games that stop after the blinds, with no result."""

import pytest

from cardspeak.formats.input.detect import read_text
from support import audit_one, call, json_lines

NAMES = ("Ann", "Bo", "Cy", "Di")
SMALL, BIG = ("Bo", 1, 10), ("Cy", 2, 20)
ANTES = [(name, 15, 2) for name in NAMES]
FOLDS = [(name, 0, 0) for name in ("Di", "Ann", "Bo")]


def session(posts, play=(), won=None):
    def actions(steps, first):
        return "".join(
            f'<action no="{no}" player="{name}" type="{kind}" sum="{chips}"/>\n'
            for no, (name, kind, chips) in enumerate(steps, first)
        )

    def player(seat, name):
        win = "" if won is None else f'win="{won.get(name, 0)}"'
        return (
            f'<player seat="{seat}" name="{name}" chips="900" dealer="{int(seat == 1)}" {win}/>\n'
        )

    return (
        '<session sessioncode="3"><general><gametype>Holdem NL</gametype>\n'
        "<tablename>Lyra &amp; Vega</tablename><tournamentcode>55</tournamentcode></general>\n"
        '<game gamecode="12"><general><players>\n'
        + "".join(player(seat, name) for seat, name in enumerate(NAMES, 1))
        + f'</players></general><round no="0">\n{actions(posts, 1)}</round>\n'
        + (f'<round no="1">\n{actions(play, 20)}</round>\n' if play else "")
        + "</game></session>\n"
    )


@pytest.mark.parametrize(
    "posts",
    [[SMALL, BIG], [*ANTES, SMALL, BIG], [BIG], [SMALL], ANTES, [SMALL, ("Di", 2, 20)], []],
)
def test_it_is_undetermined_because_it_stops(posts):
    report = audit_one(session(posts))
    assert report.verdict == "undetermined"
    assert all("stops" in found.message for found in report.findings)


def test_a_game_that_was_played_out_but_has_no_result_accuses_nobody():
    assert audit_one(session([SMALL, BIG], FOLDS)).verdict == "undetermined"


@pytest.mark.parametrize("posts", [[SMALL, BIG], [*ANTES, SMALL, BIG]])
@pytest.mark.parametrize("order", [("cut.xml", "whole.xml"), ("whole.xml", "cut.xml")])
def test_it_agrees_with_the_same_game_in_full(tmp_path, posts, order):
    (tmp_path / "cut.xml").write_text(session(posts))
    won = {"Cy": sum(chips for *_, chips in posts)}
    (tmp_path / "whole.xml").write_text(session(posts, FOLDS, won))
    (counts,) = json_lines(call("import", *order, "--json", cwd=tmp_path))
    assert (counts["conflicts"], counts["unreadable"], counts["faulty"]) == (0, 0, 0)
    summary = call("investigate", cwd=tmp_path).stdout
    assert "Hands investigated: 1. Violations across hands: 0." in summary
    assert "no ruling" not in summary


def test_a_game_can_be_read_again_from_what_its_record_keeps():
    (record,) = read_text(session([SMALL, BIG], FOLDS, {"Cy": 30}), "first")
    (again,) = read_text(record.context + record.text, "again")
    assert again.facts == record.facts


def test_five_card_omaha_has_no_name_and_before_the_deal_no_cards_to_tell_it_by():
    assert audit_one(session([SMALL, BIG]).replace("Holdem NL", "PL")).verdict == "undetermined"
