"""Stud, draw, Courchevel, Pineapple and two boards in the sites' text, on invented hands."""

from collections import Counter

import pytest

import cardspeak
from builders.mixed_site_hands import ANTES, BLINDS, THIRD, single_draw, stud, stud_showdown
from builders.site_hands import stars
from cardspeak.domain.cards import spell
from cardspeak.domain.poker.facts import HoleCards, UpCards
from cardspeak.formats.input.detect import read_text
from cardspeak.formats.sites.headings import game_named
from support import CORPUS, audit_one, needs_corpus, violations_in


def cards_of(text, kind, seat):
    (record,) = read_text(text, "hand")
    return " ".join(spell(f.cards) for f in record.facts if type(f) is kind and f.seat == seat)


@pytest.mark.parametrize(
    ("name", "game"),
    [
        ("7Stud(Fixed Limit)", "stud"),
        ("Seven Cards Stud HiLow", "stud-hi-lo"),
        ("7-Card Stud Hi/Lo fixed limit", "stud-hi-lo"),
        ("Lowball27 fixed limit", "deuce-triple-draw"),
        ("Triple Draw A-5 Lowball Limit", "ace-triple-draw"),
        ("5 Card Draw Pot Limit", "five-card-draw"),
        ("Badeucy Limit", "badeucy"),
        ("Crazy Pineapple No Limit", "crazy-pineapple"),
        ("5 Card Stud L", None),
        ("2-7 Razz", None),
        ("Drawmaha", None),
        ("Double Hold'em", None),
        ("Irish Open Hold'em", None),
        ("Draw", None),
    ],
)
def test_games_by_name(name, game):
    assert game_named(name).game == game


def test_a_mucked_stud_hand_s_down_cards_stay_down():
    text = stud_showdown()
    report = audit_one(text)
    assert (report.verdict, report.net) == ("clean", {"Ann": 14, "Bo": -13, "Cy": -1})
    assert cards_of(text, UpCards, 1) == "2c 5d Jh 6s"
    assert cards_of(text, HoleCards, 1) == "Qc Td 9s"


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("Dealt to Cy [9h]", "Dealt to Cy [2d]", None),
        ("Dealt to Ann [As Ah Kd]\n", "Dealt to Ann [As Ah 2c]\n", "fouled-deck"),
        ("7 Card Stud", "Razz", "bring-in"),
        ("$4/$8", "$4/$6", "fixed-limit"),
        ("mucked [Qc Td 2c", "mucked [Qc Td 2h", "shown-cards"),
    ],
)
def test_faults_in_stud(old, new, fault):
    faults = [rule for rule, _ in violations_in(audit_one(stud_showdown().replace(old, new)))]
    assert fault in faults if fault else not faults


def test_a_hand_that_is_cut_off_anywhere_accuses_nobody():
    for text in (stud_showdown(), single_draw()):
        for end in (at + 1 for at, mark in enumerate(text) if mark in "]\n"):
            assert audit_one(text[:end]).verdict != "faulty", text[:end]


@pytest.mark.parametrize(
    ("stack", "bring_in"), [(2, "Bo: brings in for $1 and is all-in; "), (1, "")]
)
def test_the_first_call_gives_the_bring_in_of_a_player_who_is_all_in(stack, bring_in):
    calls = "Cy: calls $2" if bring_in else "Cy: brings in for $2"
    text = stud(f"{ANTES}; {THIRD}; {bring_in}{calls}; Ann: calls $2; ", stacks=(50, stack, 50))
    (record,) = read_text(text, "hand")
    assert (record.opening.stakes.bring_in, violations_in(audit_one(text))) == (200, [])


def test_stud_that_is_not_fixed_limit_is_unsupported():
    assert (
        audit_one(stud_showdown().replace("Stud Limit", "Stud Pot Limit")).verdict == "unsupported"
    )


def ignition_stud(fifth_street_bet):
    lines = (
        "Seat+1 : Ante chip 5; Seat+4 : Ante chip 5; *** HOLE CARDS ***"
        "; Seat+1 : Card dealt to a spot [2c 3c 4d]; Seat+4 : Card dealt to a spot [8s 8h Ks]"
        "; Seat+1 : Big blind/Bring in 10; Seat+4 : Raises 40; Seat+1 : Call 30"
        "; Seat+1 : Card dealt to a spot [9c]; Seat+4 : Card dealt to a spot [Jd]"
        "; Seat+4 : Bets 40; Seat+1 : Call 40"
        "; Seat+1 : Card dealt to a spot [6h]; Seat+4 : Card dealt to a spot [2d]"
        f"; Seat+4 : Bets {fifth_street_bet}; Seat+1 : Folds"
        f"; Seat+4 : Return uncalled portion of bet {fifth_street_bet}; Seat+4 : Hand Result 170"
    )
    heading = "Bovada Hand #71: 7CARD Tournament #9 TBL#1, Fixed Limit- Level 1 (0/0) - 2012-06-01"
    seats = ["Seat+1: 900 in chips", "Seat+4: 900 in chips"]
    ending = ["*** SUMMARY ***", "Total Pot(170)", ""]
    return "\n".join([f"{heading} 10:00:00", *seats, *lines.split("; "), *ending])


def test_bets_that_no_heading_gives_are_held_to_one_another():
    assert audit_one(ignition_stud(80)).verdict == "clean"
    assert violations_in(audit_one(ignition_stud(70))) == [("fixed-limit", "Seat+4")]


@pytest.mark.parametrize("raised", ["raises 2€ to 6€", "raises 4€ to 8€"])
def test_winamax_may_leave_the_bring_in_out_of_its_player_s_raise(raised):
    lines = (
        "Winamax Poker - CashGame - HandId: #1-2-3 - Razz fixed limit (1€/4€/8€) - 2016/01/02"
        " 10:00:00 UTC; Table: 'Lyra' 6-max (real money); Seat 1: Ann (90€); Seat 2: Bo (90€)"
        "; Ann posts ante 1€; Bo posts ante 1€; *** 3rd STREET ***; Dealt to Ann [X X Kc]"
        f"; Dealt to Bo [X X 3d]; Ann brings in 2€; Bo raises 4€ to 4€; Ann {raised}; Bo folds"
        "; Ann collected 14€ from pot; *** SUMMARY ***; Total pot 14€ | No rake; "
    )
    report = audit_one(lines.replace("; ", "\n"))
    assert (report.verdict, report.net["Ann"]) == ("clean", 5)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("Bo: stands pat\n", ""),
        ("Bo: stands pat\n", "*** DRAW ***\nBo: discards 1 card\n"),
        ("[2c 3d 5h] [4s 7c]", "[2c 3d 5h 4s 7c]"),
        (" [Kd Qh]\nDealt to Cy [2c 3d 5h] [4s 7c]", ""),
    ],
)
def test_spellings_of_a_draw(old, new):
    report = audit_one(single_draw().replace(old, new))
    assert (report.verdict, report.net["Cy"], report.findings) == ("clean", 2, [])


def test_a_draw_is_judged_by_its_game():
    assert audit_one(single_draw("5 Card Draw")).owed == {"Bo": 4, "Cy": -4}


def test_a_player_who_is_folded_in_place_of_drawing_is_not_accused():
    text = single_draw().replace("Ann: folds", "Ann: calls $2").replace("$4", "$6")
    text = text.replace("Bo: stands pat", "Bo: folds").replace("Bo: checks", "Ann: stands pat")
    text = text.replace("Cy: checks\n***", "Cy: checks\nAnn: checks\n***")
    report = audit_one(text.replace("Bo: shows", "Ann: shows"))
    assert (report.verdict, report.net["Cy"]) == ("clean", 4)


@pytest.mark.parametrize("draw", ["Bo: folds", "Bo: discards 1 card; Cy: folds"])
@pytest.mark.parametrize("heading", ["", "*** FIRST DRAW ***; "])
def test_a_hand_may_end_with_such_a_fold(heading, draw):
    winner = "Bo" if "Cy" in draw else "Cy"
    text = stars(
        f"{BLINDS}; *** DEALING HANDS ***; Ann: folds; Bo: calls $1; Cy: checks; {heading}{draw}",
        f"{winner} collected $4 from pot; Total pot $4 | Rake $0",
        game="Badugi Limit ($2/$4 USD)",
    )
    assert (audit_one(text).verdict, audit_one(text).net[winner]) == ("clean", 2)


def flop_game(game, hole, flop, first=""):
    return stars(
        f"{BLINDS}; *** HOLE CARDS ***; Dealt to Cy [{hole}]{first}",
        f"Ann: folds; Bo: calls $1; Cy: checks; {flop}; Bo: checks; Cy: checks",
        "*** TURN *** [2c 7d 9h] [Jd]; Bo: checks; Cy: bets $2; Bo: folds",
        "Uncalled bet ($2) returned to Cy; Cy collected $4 from pot; Total pot $4 | Rake $0",
        game=f"{game} Pot Limit ($1/$2 USD)",
    )


FLOP, FIVE, FIRST = "*** FLOP *** [2c 7d 9h]", "As Ks Qs 4h 5h", "; *** PRE-FLOP *** [2c]"
FLOP_GAMES = [
    flop_game("Pineapple", "As Ks 4h", f"Cy: discards 1 card [4h]; {FLOP}"),
    flop_game("Crazy Pineapple", "As Ks 4h", FLOP),
    flop_game("Irish", "As Ks 4h 5h", FLOP),
    flop_game("Courchevel", FIVE, FLOP, FIRST),
    flop_game("Courchevel", FIVE, "*** FLOP *** [2c] [7d 9h]", FIRST),
    flop_game("Courchevel", FIVE, "*** FLOP *** [2c] [2c7d 9h]", FIRST),
    flop_game("Courchevel Hi/Lo", FIVE, FLOP),
]


@pytest.mark.parametrize("text", FLOP_GAMES, ids=range(len(FLOP_GAMES)))
def test_flop_games(text):
    report = audit_one(text)
    assert (report.verdict, report.net["Cy"], report.findings) == ("clean", 2, [])


@needs_corpus
def test_real_hands_accuse_nobody():
    reports = cardspeak.audit(CORPUS.parent / "mixed" / "sites")
    assert Counter(report.verdict for report in reports) == {"clean": 284, "unsupported": 1}
