"""What single sites do in their own way, beside faults that it must not hide."""

import re
from decimal import Decimal

import pytest

from builders.site_hands import (
    partypoker,
    partypoker_new,
    poker888,
    stars,
    winamax,
    wpn,
    wpn_old,
    written,
)
from cardspeak.formats.input.detect import read_text
from support import audit_one, clean_net, violations_of

BLINDS = "Bo: posts small blind $1; Cy: posts big blind $2"
DEAL = "*** HOLE CARDS ***"
FLOP = "*** FLOP *** [2c 7d 9h]"
BOARD = f"{FLOP}; *** TURN *** [2c 7d 9h] [Jd]; *** RIVER *** [2c 7d 9h Jd] [3d]"
SHOWS = "Cy: shows [Ks Kh]; Ann: shows [As Ah]"
ALL_IN = f"{BLINDS}; {DEAL}; Ann: raises $198 to $200 and is all-in; Bo: folds; Cy: calls $198"


def seated(layout, first_line_of_play, play, *changes):
    """The layout's heading and seats, with other play."""
    top = written(layout).partition(first_line_of_play)[0]
    for old, new in changes:
        top = re.sub(old, new, top)
    return top + play.replace("; ", "\n") + "\n\n"


def at_888(stakes, play, stacks=(50, 50, 50)):
    lines = [
        "***** 888poker Hand History for Game 1 *****",
        f"{stakes} Holdem - *** 09 03 2024 14:15:30",
        "Table Lyra 6 Max (Real Money)",
        "Seat 1 is the button",
        *map("Seat {}: {} ( ${} )".format, (1, 2, 3), ("Ann", "Bo", "Cy"), stacks),
        *play.split("; "),
    ]
    return "\n".join(lines) + "\n\n"


# GGPoker


@pytest.mark.parametrize(("paid", "owed"), [(398, {}), (397, {}), (396, {"Ann": 1}), (399, None)])
def test_a_tax_may_be_listed_and_not_taken(paid, owed):
    total = "Total pot $401 | Rake $3 | Jackpot $0 | Bingo $0 | Fortune $0 | Tax $1"
    text = stars(ALL_IN, BOARD, SHOWS, f"Ann collected ${paid} from pot", total, site="Poker")
    report = audit_one(text)
    assert report.owed == owed if owed is not None else report.verdict == "faulty"


def test_a_player_who_bets_and_mucks_gives_up_the_pot():
    checks = "Cy: checks; Ann: checks"
    play = f"{BLINDS}; {DEAL}; Dealt to Ann [As Ah]; Ann: calls $2; Bo: folds; Cy: checks"
    streets = BOARD.replace("; ", f"; {checks}; ")
    river = "Cy: bets $2; Ann: Bet & Muck $2 to $4; Cy: calls $2; Ann: Bet & Muck folds"
    end = "Cy: shows [Ks Kh]; Cy collected $13 from pot; Total pot $13 | Rake $0"
    assert clean_net(stars(play, streets, river, end, site="Poker"))["Cy"] == 7


def test_a_flipout_s_blind_is_only_nominal():
    antes = "Ann: posts the ante 50; Bo: posts the ante 30; Cy: posts the ante 90"
    blinds = "Bo: posts small blind 0; Cy: posts big blind 2"
    back = "Uncalled bet (40) returned to Cy; Uncalled bet (2) returned to Cy; Bo: shows [Qs Qh]"
    end = "Ann collected 130 from pot; Total pot 130 | Rake 0"
    text = stars(antes, blinds, DEAL, back, SHOWS, BOARD, end, stacks=(50, 30, 90), site="Poker")
    assert clean_net(text) == {"Ann": 80, "Bo": -30, "Cy": -50}


# PokerStars


def test_the_button_posted_the_big_blind_heads_up_only_in_the_early_years():
    play = f"Bo: posts small blind $1; Ann: posts big blind $2; {DEAL}; Bo: folds"
    text = stars(play, "Ann collected $2 from pot; Total pot $2 | Rake $0", stacks=(99, 99))
    assert ("forced-bet", "Bo") in violations_of(text)
    assert clean_net(re.sub(r"20\d\d/", "2005/", text)) == {"Ann": 1, "Bo": -1}


# 888poker


def test_blank_names_are_given_as_the_cause():
    report = audit_one(re.sub(r"\b(?:Ann|Bo|Cy)\b", "", written(poker888)))
    assert report.verdict == "unreadable" and "name blank" in report.findings[0].message


def test_a_declined_big_blind_voids_the_hand():
    play = "Bo posts small blind [$1]; ** Dealing down cards **; Cy folds; Ann folds; ** Summary **"
    report = audit_one(at_888("$1/$2 Blinds No Limit", f"{play}; Bo collected [ $1 ]"))
    assert (report.verdict, report.status) == ("clean", "void")


@pytest.mark.parametrize(("small", "wrong"), [("0.10", []), ("0.12", []), ("0.02", ["Bo"])])
def test_888_s_heading_gives_half_the_big_blind(small, wrong):
    play = f"Bo posts small blind [${small}]; Cy posts big blind [$0.25]; ** Dealing down cards **"
    text = at_888("$0.12/$0.25 Blinds No Limit", f"{play}; Ann folds")
    assert violations_of(text) == [("forced-bet", name) for name in wrong]


@pytest.mark.parametrize(("blinds", "big_bet"), [("$0.06/$0.12", 25), ("$0.05/$0.10", 20)])
def test_888_s_big_bet_may_be_a_cent_over_two_blinds(blinds, big_bet):
    text = at_888(f"{blinds} Blinds Fix Limit", "** Dealing down cards **; Ann folds")
    assert next(read_text(text, "")).opening.stakes.big_bet == big_bet


@pytest.mark.parametrize(("to", "wrong"), [(18, []), (17, [("min-raise", "Cy")])])
def test_888_measures_a_raise_from_the_last_full_bet(to, wrong):
    blinds = "Bo posts small blind [$1]; Cy posts big blind [$2]; ** Dealing down cards **"
    play = f"{blinds}; Ann raises [$10]; Bo raises [$12]; Cy raises [${to - 2}]"
    assert violations_of(at_888("$1/$2 Blinds No Limit", play, stacks=(50, 13, 50))) == wrong


def test_888_runs_the_board_twice():
    blinds = "Bo posts small blind [$1]; Cy posts big blind [$2]; ** Dealing down cards **"
    play = f"{blinds}; Ann raises [$50]; Bo folds; Cy calls [$48]"
    runs = [
        f"** {run} runout **; ** Dealing flop ** [ {flop} ]; ** Dealing turn ** [ {turn} ]; "
        f"** Dealing river ** [ {river} ]"
        for run, flop, turn, river in (
            ("First", "2c, 7d, 9h", "Jd", "3d"),
            ("Second", "Kc, 7s, 9c", "Jh", "3s"),
        )
    ]
    shows = "** Summary **; Ann shows [ As, Ah ]; Cy shows [ Ks, Kh ]"
    paid = "First runout Ann collected [ $50.50 ]; Second runout Cy collected [ $50.50 ]"
    text = at_888("$1/$2 Blinds No Limit", "; ".join([play, *runs, shows, paid]))
    assert clean_net(text) == {"Ann": Decimal("0.50"), "Bo": -1, "Cy": Decimal("0.50")}


# PartyPoker


def test_party_s_fixed_limit_tournament_may_give_only_its_bets():
    play = "** Dealing down cards **; Ann raises [40]; Bo calls [30]; Cy folds"
    flop = "** Dealing Flop ** [ 2c, 7d, 9h ]; Bo checks; Ann bets [20]; Bo folds"
    game = ("NL Texas", "FL Texas")
    level = (r"Blinds\(10/20\)", "Stakes(20/40)")
    text = seated(partypoker, "Bo posts", f"{play}; {flop}; Ann wins 120 chips", game, level)
    assert clean_net(text) == {"Ann": 60, "Bo": -40, "Cy": -20}


def test_party_s_newer_layout_gives_its_currency_beside_the_stacks():
    text = re.sub(r"Tourney|\((?:MTT|Buyin).*?\)", "", written(partypoker_new))
    (record,) = read_text(text.replace("(1000)", "($1000)"), "")
    assert record.opening.details.currency == "USD"


# Winamax


@pytest.mark.parametrize(
    "posts",
    [
        "Ann posts small blind 10 out of position; Ann posts big blind 20 out of position",
        "Ann posts small blind 30 out of position; Ann posts big blind 0 out of position",
    ],
)
@pytest.mark.parametrize("total", [70, 60])
def test_winamax_may_count_a_dead_blind_in_a_raise(posts, total):
    blinds = f"Bo posts small blind 10; Cy posts big blind 20; {posts}; *** PRE-FLOP ***"
    play = f"Ann raises 40 to {total}; Bo folds; Cy calls 40; {FLOP}; Cy checks; Ann bets 20"
    end = "Cy folds; Ann collected 160 from pot; *** SUMMARY ***; Total pot 160 | No rake"
    assert clean_net(seated(winamax, "Bo posts", f"{blinds}; {play}; {end}"))["Ann"] == 70


# WPN


@pytest.mark.parametrize(("back", "owed"), [(65, {}), (60, {"Bo": 5})])
def test_wpn_pays_an_uncontested_side_pot_as_an_uncalled_bet(back, owed):
    blinds = f"Bo posts the small blind 10; Cy posts the big blind 20; {DEAL}"
    play = "Ann calls 5 and is all-in; Bo raises 45 to 55; Cy folds"
    play += f"; Uncalled bet ({back}) returned to Bo"
    shows = "Bo shows [Ks Kh]; Ann shows [As Ah]; Ann collected 15 from main pot"
    summary = (
        "*** SUMMARY ***; Total pot 30; Seat 1: Ann showed [As Ah] and won 15 with a pair; "
        "Seat 2: Bo showed [Ks Kh] and won 15 with a pair"
    )
    lines = "; ".join([blinds, play, BOARD, shows, summary])
    report = audit_one(seated(wpn, "Bo posts", lines, (r"Ann \(1000.00", "Ann (5")))
    assert (report.owed, report.verdict == "clean") == (owed, not owed)


@pytest.mark.parametrize("table", ["Opal ( Beast )", "(PRR) Opal"])
def test_a_promotion_s_table_may_take_a_fee_unstated(table):
    text = written(wpn_old).replace("Pot: 130", "Pot: 129.75").replace("s: 130", "s: 129.75")
    assert audit_one(text.replace("55, Table 4", table)).verdict == "clean"


@pytest.mark.parametrize(
    ("table", "limit", "wrong"),
    [("Opal", "unknown", []), ("Opal PL", "pot-limit", [("pot-limit", "Ann")])],
)
def test_wpn_s_older_limit_is_worked_out_or_unknown(table, limit, wrong):
    text = written(wpn_old, to=200).replace("55, Table 4", table)
    assert (next(read_text(text, "")).opening.limit, violations_of(text)) == (limit, wrong)
