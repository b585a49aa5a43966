"""PokerStars' layout as converters write it."""

import re

import pytest

from builders.site_hands import pokerstars, stars, written
from support import audit_one, clean_net, violations_in

NET = {"Ann": 70, "Bo": -10, "Cy": -60}
DEAL = "*** HOLE CARDS ***"
BLINDS = "Bo: posts small blind $1; Cy: posts big blind $2"


def converted(*lines, **table):
    """PokerStars itself always gives Eastern Time."""
    return stars(*lines, **table).replace(" ET\n", "\n", 1)


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("Total pot 130", "Total pot: 130"),
        ("raises 40 to", "raises to"),
        ("posts small blind", "posts a small blind of"),
        ("Bo: folds", "Table deposit $1.50\nBo: Folds (timeout)\nSeat sit down\nBo: Leave(Auto)"),
        ("[2c 7d 9h Jd] [3d]", "[2c 7d 9h] [Jd] [3d]"),
        ("#7001", "#RC7001"),
    ],
)
def test_other_wording_is_read_and_hides_no_wrong_winner(own, other):
    assert clean_net(written(pokerstars).replace(own, other)) == NET
    wrong = audit_one(written(pokerstars, winner="Cy").replace(own, other))
    assert wrong.owed == {"Ann": 130, "Cy": -130}


def test_posts_may_follow_the_deal():
    antes = "; ".join(f"{name}: posts an ante of $1" for name in ("Ann", "Bo", "Cy"))
    end = "Ann: folds; Bo: folds; Cy collected $6 from pot; Total pot $6 | Rake $0"
    assert clean_net(stars(DEAL, antes, BLINDS, end)) == {"Ann": -1, "Bo": -2, "Cy": 3}


@pytest.mark.parametrize(("winner", "owed"), [("Ann", {}), ("Cy", {"Ann": 130, "Cy": -130})])
def test_winnings_may_be_in_the_summary_alone(winner, owed):
    text = re.sub(".* collected .*\n", "", written(pokerstars)) + f"Seat 1: {winner} won (130)\n"
    report = audit_one(text)
    assert (report.net, report.owed) == (NET, owed)


def test_a_loser_with_no_line_mucked_but_not_at_pokerstars_itself():
    text = re.sub("Cy: shows.*\n", "", written(pokerstars))
    assert audit_one(text).verdict == "undetermined"
    assert clean_net(text.replace("'Lyra'", "'PokerNow 55'")) == NET


@pytest.mark.parametrize(
    ("action", "back", "pot"),
    [
        ("calls $1; Bo: folds; Cy: folds", 0, 5),  # Live.
        ("calls $2; Bo: folds; Cy: folds", 0, 6),  # Dead.
        ("raises $4 to $6; Bo: folds; Cy: folds", 4, 5),  # Live.
        ("raises $4 to $6; Bo: folds; Cy: folds", 4, 6),  # Dead.
    ],
)
def test_the_play_shows_whether_a_second_small_blind_is_live(action, back, pot):
    posts = f"{BLINDS}; Ann: posts small blind $1; {DEAL}; Di: folds; Ann: {action}"
    if back:
        posts += f"; Uncalled bet (${back}) returned to Ann"
    end = f"Ann collected ${pot} from pot; Total pot ${pot} | Rake $0"
    assert clean_net(converted(posts, end, stacks=[200] * 4))["Ann"] == 3


def test_pokerstars_own_second_small_blind_is_dead():
    posts = f"{BLINDS}; Ann: posts small blind $1; {DEAL}; Di: folds; Ann: calls $1; "
    assert violations_in(audit_one(stars(posts, stacks=[200] * 4))) == [("call-amount", "Ann")]


def test_an_all_in_may_count_the_ante_and_leave_its_board_to_the_summary():
    antes = "; ".join(f"{name}: posts an ante of $1" for name in ("Ann", "Bo", "Cy"))
    play = "Ann: raises to $50 and is all-in; Bo: calls $49 and is all-in; Cy: calls $48"
    shows = "Ann: shows [As Ah]; Bo: shows [Qs Qh]; Cy: shows [Ks Kh]"
    end = "Ann collected $120 from pot; Total pot $120 | Rake $0\nBoard [2c 7d 9h Jd 3d]"
    text = converted(DEAL, antes, BLINDS, play, shows, end, stacks=(50, 20, 200))
    assert clean_net(text) == {"Ann": 70, "Bo": -20, "Cy": -50}


def test_a_walk_with_no_small_blind_has_an_empty_pot():
    play = f"Bo: posts big blind $2; {DEAL}; Cy: folds; Ann: folds"
    end = "Uncalled bet ($2) returned to Bo; Bo collected $0 from pot; Total pot $0 | Rake $0"
    assert clean_net(stars(play, end)) == {}


def test_hi_lo_may_be_called_plain_omaha():
    def hand(low):
        play = f"{BLINDS}; {DEAL}; Ann: raises $4 to $6 and is all-in; Bo: folds; Cy: calls $4"
        board = "*** FLOP *** [2c 7d 8h]; *** TURN *** [Kd]; *** RIVER *** [Qs]"
        shows = f"Ann: shows [Ks Kh Jc Jd]; Cy: shows [{low} 9s 9c]"
        end = "Ann collected $6.50 from pot; Cy collected $6.50 from pot; Total pot $13 | Rake $0"
        return converted(play, board, shows, end, game="Omaha Pot Limit ($1/$2)", stacks=(6, 9, 9))

    assert clean_net(hand("As 3h"))["Ann"] * 2 == 1
    assert audit_one(hand("Ts 3h")).verdict == "undetermined"  # No low, but it may have run twice.


def test_a_bomb_pot_written_as_bets_accuses_nobody():
    antes = f"Bo: posts big blind $0.00; {DEAL}; Ann: bets $5; Cy: calls $5; Bo: calls $5"
    play = "*** FLOP *** [2c 7d 8h]; Bo: bets $2; Cy: folds; Ann: folds"
    end = "Bo collected $17 from pot; Total pot $17 | Rake $0"
    text = converted(antes, play, end, game="Omaha Pot Limit ($0.00/$0.00)")
    assert audit_one(text).verdict == "undetermined"


@pytest.mark.parametrize(
    "calls", ["Ann: calls $5; Bo: calls $3", "Ann: raises $0 to $3; Bo: folds"]
)
def test_a_heading_may_give_a_short_big_blind_as_the_stake(calls):
    play = f"Bo: posts small blind $2; Cy: posts big blind $3; {DEAL}; {calls}"
    text = converted(play, "", game="Hold'em No Limit ($2/$3)", stacks=(99, 99, 3))
    assert violations_in(audit_one(text)) == []


def test_a_small_blind_counts_toward_a_missed_big_blind():
    posts = f"{BLINDS}; Bo: posts big blind $2; Bo: posts small blind $1; {DEAL}"
    play = "Ann: raises $4 to $6; Bo: folds; Cy: folds; Uncalled bet ($4) returned to Ann"
    text = converted(posts, play, "Ann collected $7 from pot; Total pot $7 | Rake $0")
    assert clean_net(text) == {"Ann": 5, "Bo": -3, "Cy": -2}


def test_the_play_places_a_button_that_the_converter_only_guessed():
    posts = f"{BLINDS}; Ann: posts big blind $2; {DEAL}; Ann: checks; Bo: calls $1; Cy: checks"
    play = "*** FLOP *** [2c 7d 8h]; Ann: bets $2; Bo: folds; Cy: folds"
    text = converted(posts, play, "Ann collected $8 from pot; Total pot $8 | Rake $0")
    assert clean_net(text)["Ann"] == 4
