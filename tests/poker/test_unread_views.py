"""An unknown line still excuses what it could explain if it is withheld, or 0.2.0 stored it."""

import pytest

from builders.site_hands import Deal, pokerstars
from cardspeak.domain.facts import face_down
from cardspeak.domain.poker.facts import Unread
from cardspeak.formats.input.detect import read_text
from cardspeak.projections.replay import replay
from support import play


def facts_with(old, new, **deal):
    (record,) = read_text(pokerstars(Deal(**deal)).replace(old, new, 1), "hand.txt")
    return record.facts


def withheld(facts):
    return [face_down(fact) if isinstance(fact, Unread) else fact for fact in facts]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ann collected 130", "Splash 50\nAnn collected 180"),
        ("Ann collected 130", "Promo drop 10\nAnn collected 120"),
        ("Cy: posts big blind 20", "Cy: BB 20"),
    ],
)
def test_a_reader_who_is_not_shown_the_line_sees_no_accusation(old, new):
    facts = facts_with(old, new)
    assert replay(facts).verdict == replay(withheld(facts)).verdict == "undetermined"


def test_a_withheld_line_does_not_excuse_a_wrong_winner():
    facts = facts_with("*** FLOP", "Happy Hour: 50 points\n*** FLOP", winner="Cy")
    assert replay(withheld(facts)).verdict == "faulty"


def test_a_line_stored_without_its_players_may_still_be_a_check():
    facts = facts_with("Cy: checks", "Cy: schiebt")
    stored = [Unread(f.text, could_move_money=False) if isinstance(f, Unread) else f for f in facts]
    assert replay(stored).verdict == replay(withheld(stored)).verdict == "undetermined"


def test_a_fouled_deck_that_the_record_does_not_show_is_not_checked():
    report = play("p3 f", "p1 cbr 1000", "p2 cc", "d db 2c7d9h", "d db Jd", "d db 3d", "d fouled")
    assert report.status == "void"
    assert "cancellation" in report.unchecked
