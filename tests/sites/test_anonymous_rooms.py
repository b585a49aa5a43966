"""What is particular to CoinPoker and Ignition, on invented hands."""

import re
from decimal import Decimal

import pytest

from builders.site_hands import ignition, stars, written
from cardspeak.formats.input.detect import read_text
from support import audit_one, violations_in

COIN_BLINDS = "Bo: posts small blind ₮1; Cy: posts big blind ₮2"
BOARD = "*** FLOP *** [2c 7d 9h]; *** TURN *** [2c 7d 9h] [Jd]; *** RIVER *** [2c 7d 9h Jd] [3d]"


def coinpoker(*lines, stacks=(200, 200, 200)):
    text = stars(*lines, stacks=stacks, site="CoinPoker").replace("$", "₮")
    return audit_one(text.replace("Hold'em No Limit (₮1/₮2 USD) -", "NLH (₮1/₮2)"))


def test_a_splash_goes_to_the_winner_though_no_line_pays_it():
    report = coinpoker(
        f"SPLASH dropped ₮10; {COIN_BLINDS}; *** HOLE CARDS ***; Ann: folds; Bo: folds",
        "Cy: RETURN ₮1; Cy collected ₮1.99 from pot; Total pot ₮12 | Rake ₮0 | Splash Fee ₮0.01",
    )
    assert (report.verdict, report.net["Cy"]) == ("clean", Decimal("10.99"))


@pytest.mark.parametrize(
    ("post", "total"),
    [("posts auto big blind ₮2; *** HOLE CARDS ***", 6), ("AUTOBB ₮2", 4)],
)
def test_a_raise_leaves_out_a_blind_that_came_after_the_deal(post, total):
    deal = "*** HOLE CARDS ***; " * ("HOLE" not in post)
    report = coinpoker(
        f"{COIN_BLINDS}; {deal}Ann: {post}; Ann: raises ₮{total - 2} to ₮{total}",
        "Bo: folds; Cy: folds; Ann: RETURN ₮4; Ann collected ₮5 from pot; Total pot ₮5 | Rake ₮0",
    )
    assert (report.verdict, report.net["Ann"]) == ("clean", 3)


def test_a_player_who_anted_every_chip_pays_no_blind():
    report = coinpoker(
        "Ann: posts ante ₮1; Bo: posts ante ₮1; Cy: posts ante ₮0.50 ALLIN",
        f"{COIN_BLINDS}; *** HOLE CARDS ***; Ann: ALLIN ₮199; Bo: folds; Ann: RETURN ₮198; {BOARD}",
        "Cy: shows [As Ah]; Cy collected ₮1.50 from pot; Ann: shows [Ks Kh]",
        "Ann collected ₮3 from pot; Total pot ₮4.50 | Rake ₮0",
        stacks=(200, 200, 0.5),
    )
    assert (report.verdict, report.net) == ("clean", {"Ann": 1, "Bo": -2, "Cy": 1})


def bovada(*groups, seats=("Dealer", "Small Blind", "Big Blind"), stacks=(50, 50, 50), year=2020):
    """A cash hand. `Deal` stands for the hole cards, of which the first seat's are the best."""
    holes = zip(seats, ("As Ah", "Ks Kh", "Qs Qh"), strict=False)
    deal = "; ".join(f"{name} : Card dealt to a spot [{cards}]" for name, cards in holes)
    play = "; ".join(groups).replace("Deal;", f"*** HOLE CARDS ***; {deal};")
    listed = enumerate(zip(seats, stacks, strict=False), 1)
    return "\n".join(
        [
            f"Bovada Hand #9 TBL#4 HOLDEM No Limit - {year}-03-09 14:15:30",
            *(f"Seat {n}: {name} (${stack} in chips)" for n, (name, stack) in listed),
            "Dealer : Set dealer [1]" if "Dealer" in seats else "Set dealer",
            *play.split("; "),
            "",
        ]
    )


BLINDS = "Small Blind : Small Blind $1; Big Blind : Big blind $2; Deal"
SHOWDOWN = "Dealer : Showdown [As Ah Jd 9h 7d] (One pair); Big Blind : Mucks [Qs Qh] (One pair)"


@pytest.mark.parametrize("cards", ["", "Card dealt to table [{}]; "])
def test_early_records_name_no_streets_and_give_a_raise_s_total(cards):
    flop, turn, river = map(cards.format, ("2c 7d 9h", "Jd", "3d"))
    text = bovada(
        f"{BLINDS}; Dealer : Raises $6; Small Blind : Folds (timeout); Big Blind : Calls $4",
        f"{flop}Big Blind : Checks; Dealer : Checks",
        f"{turn}Big Blind : Bets $4; Dealer : All-in(raise) $44; Big Blind : All-in $40",
        f"{river}{SHOWDOWN}; Dealer : Hand result $98",
        "*** SUMMARY ***; Total Pot($101) | Rake ($3); Board [2c 7d 9h Jd 3d]",
        year=2012,
    )
    report = audit_one(text)
    assert (report.verdict, report.net["Dealer"], report.rake) == ("clean", 48, 3)


def test_an_all_in_before_the_deal_is_a_blind_and_the_summary_may_be_empty():
    text = bovada(
        "Small Blind : Small Blind $1; Big Blind : All-in $1.50; Deal; Small Blind : Leave(Auto)",
        "Dealer : Calls $2; Small Blind : Folds; Dealer : Return uncalled portion of bet $0.50",
        f"{BOARD}; {SHOWDOWN}; Dealer : Hand result $3.80; Enter(Auto); *** SUMMARY ***",
        stacks=(50, 50, 1.5),
    )
    report = audit_one(text)
    assert (report.verdict, report.net["Dealer"]) == ("clean", Decimal("2.30"))


def test_a_walk_with_no_small_blind_has_no_pot():
    text = bovada(
        "Big Blind : Big blind $2; Deal; UTG : Folds; UTG+1 : Folds",
        "Big Blind : Return uncalled portion of bet $2; *** SUMMARY ***; Total Pot($0)",
        seats=("UTG+1", "Big Blind", "UTG"),
    )
    report = audit_one(text)
    assert (report.verdict, set(report.net.values())) == ("clean", {0})


def test_a_dead_post_is_a_live_big_blind_and_a_dead_small_one():
    text = bovada(
        BLINDS.replace("Deal", "Dealer : Posts dead chip $3; Deal"),
        "Dealer : Raises $4 to $6; Small Blind : Folds; Big Blind : Folds",
        "Dealer : Return uncalled portion of bet $4; Dealer : Hand result $6; *** SUMMARY ***",
    )
    report = audit_one(text)
    assert (report.verdict, report.net["Dealer"]) == ("clean", 3)


def test_a_tournament_s_seats_are_in_the_order_listed_and_number_the_entrants():
    numbers = iter((240, 38, 229))
    text = re.sub(r"(?m)^Seat \d", lambda _: f"Seat {next(numbers)}", written(ignition))
    (record,) = read_text(text, "hand")
    assert record.opening.details.player_ids == (
        "Tournament #55 Seat 38",
        "Tournament #55 Seat 229",
        "Hero",
    )
    assert audit_one(text).verdict == "clean"


@pytest.mark.parametrize(("year", "verdict"), [("2015", "undetermined"), ("2024", "faulty")])
def test_only_the_exports_that_are_known_to_repeat_lines_are_excused(year, verdict):
    text = written(ignition).replace("2024", year).replace("Cy : Call 40\n", "Cy : Call 40\n" * 3)
    report = audit_one(text)
    assert (report.verdict, bool(violations_in(report))) == (verdict, verdict == "faulty")
