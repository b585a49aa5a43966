"""What sites do beside plain play, and the quirks of single sites."""

import json
from decimal import Decimal

import pytest

from builders.site_hands import (
    Deal,
    ggpoker,
    ipoker,
    ohh_hand,
    partypoker,
    poker888,
    pokerstars,
    stars,
    winamax,
    wpn,
    wpn_old,
    written,
)
from cardspeak.domain import games
from cardspeak.domain.facts import CannotApply
from cardspeak.domain.poker.facts import Unread
from cardspeak.formats.input.detect import read_text
from support import audit_one, clean_net, notes_in, play, rulings_in, violations_in, violations_of

BLINDS = "Bo: posts small blind $1; Cy: posts big blind $2"
DEAL = "*** HOLE CARDS ***"
FLOP, TURN = "*** FLOP *** [2c 7d 9h]", "*** TURN *** [2c 7d 9h] [Jd]"
BOARD = f"{FLOP}; {TURN}; *** RIVER *** [2c 7d 9h Jd] [3d]"
ALL_IN = f"{BLINDS}; {DEAL}; Ann: raises $198 to $200 and is all-in; Bo: folds; Cy: calls $198"
SHOWS = "Cy: shows [Ks Kh]; Ann: shows [As Ah]"
WON = "Ann collected $398 from pot"
TOTAL = "Total pot $401 | Rake $3"


def test_chat_is_not_play():
    chat = f'Bo said, "Ann: folds"; Zed [observer] said, "{stars("").splitlines()[0]}"'
    assert clean_net(stars(ALL_IN, chat, BOARD, SHOWS, WON, TOTAL))["Ann"] == 198


def test_a_returning_player_posts_a_dead_and_a_live_blind():
    acts = f"{DEAL}; Di: checks; Ann: folds; Bo: folds; Cy: checks; {FLOP}; Cy: checks"
    end = "Di: bets $2; Cy: folds; Uncalled bet ($2) returned to Di; Di collected $6 from pot"
    both = "Di: posts small & big blinds $3"
    text = stars(BLINDS, both, acts, end, "Total pot $6 | Rake $0", stacks=[200] * 4)
    assert clean_net(text) == {"Bo": -1, "Cy": -2, "Di": 3}


def test_a_straddle_is_a_total_and_moves_the_first_action():
    straddles = "Di: straddle $4; Di: straddle $8"
    acts = "Ann: folds; Bo: folds; Cy: folds; Uncalled bet ($6) returned to Di"
    end = "Di collected $5 from pot; Total pot $5"
    text = stars(BLINDS, straddles, DEAL, acts, end, stacks=[200] * 4, site="Poker")
    assert clean_net(text)["Di"] == 3


def test_short_deck_has_antes_and_a_button_blind():
    antes = "; ".join(f"{name}: posts the ante $2" for name in ("Ann", "Bo", "Cy"))
    acts = "Ann: posts button blind $2; *** HOLE CARDS ***; Bo: folds; Cy: folds"
    end = "Uncalled bet ($2) returned to Ann; Ann collected $6 from pot; Total pot $6 | Rake $0"
    game = "6+ Hold'em No Limit (Button Blind $2 - Ante $2 USD)"
    assert clean_net(stars(antes, acts, end, game=game))["Ann"] == 4


def test_reaching_the_cap_is_all_in_and_passing_it_is_a_fault():
    def capped(to):
        acts = f"Ann: raises ${to - 2} to ${to} and has reached the $40 cap; Bo: folds"
        end = "Ann collected $81 from pot; Total pot $81 | Rake $0"
        game = "Hold'em No Limit ($1/$2 - $40 Cap -  USD)"
        return stars(BLINDS, DEAL, acts, "Cy: calls $38", BOARD, SHOWS, end, game=game)

    assert clean_net(capped(40))["Ann"] == 41
    assert violations_of(capped(50)) == [("over-stack", "Ann")]


def test_a_bomb_pot_has_no_blinds_and_no_betting_before_the_flop():
    antes = "; ".join(f"{name}: posts the ante $10" for name in ("Ann", "Bo", "Cy"))
    acts = "Bo: bets $2; Cy: folds; Ann: folds; Uncalled bet ($2) returned to Bo"
    end = "Bo collected $30 from pot; Total pot $30 | Rake $0"
    assert clean_net(stars(antes, DEAL, FLOP, acts, end))["Bo"] == 20
    two_boards = "*** FIRST FLOP *** [2c 7d 9h]; *** SECOND FLOP *** [3c 4c 5c]"
    assert audit_one(stars(antes, DEAL, two_boards, acts, end)).verdict == "clean"


def test_pot_limit_before_the_flop_only():
    game = "Hold'em Pot Limit Pre-Flop, No Limit Post-Flop ($1/$2 USD)"
    assert violations_of(stars(ALL_IN, BOARD, SHOWS, WON, TOTAL, game=game)) == [
        ("pot-limit", "Ann")
    ]


def test_each_of_three_runs_is_for_a_third():
    def runs(ann, cy):
        rivers = [
            f"*** {run} RIVER *** [2c 7d 9h Jd] [{card}]"
            for run, card in (("FIRST", "3d"), ("SECOND", "Kd"), ("THIRD", "4d"))
        ]
        paid = f"Ann collected ${ann} from pot; Cy collected ${cy} from pot"
        total = "Total pot $401 | Rake $1 | Jackpot $1 | Bingo $0"
        return stars(ALL_IN, SHOWS, FLOP, TURN, *rivers, paid, total, site="Poker")

    assert clean_net(runs(266, 133)) == {"Ann": 66, "Bo": -1, "Cy": -67}
    assert audit_one(runs(133, 266)).owed == {"Ann": 133, "Cy": -133}


def test_six_card_omaha_uses_two():
    shows = "Cy: shows [Ks Kh 4s 5s 6s Qc]; Ann: shows [Ad 4c 5c 6c Qs 2h]"
    game = "6 Card Omaha No Limit ($1/$2 USD)"
    assert audit_one(stars(ALL_IN, BOARD, shows, WON, TOTAL, game=game)).owed["Cy"] == 398


def test_the_house_keeps_the_pot_of_a_winner_who_cashed_out():
    cash = "Ann cashed out the hand for $325 | Cash Out Fee $3.25"
    assert clean_net(stars(ALL_IN, BOARD, SHOWS, cash, TOTAL)) == {"Ann": 125, "Bo": -1, "Cy": -200}
    assert violations_of(stars(ALL_IN, BOARD, SHOWS, cash, WON, TOTAL)) == [("payout", "Ann")]
    to_loser = "Cy collected $398 from pot"
    assert ("payout", "Cy") in violations_of(stars(ALL_IN, BOARD, SHOWS, cash, to_loser, TOTAL))


@pytest.mark.parametrize(("player", "amount"), [("Bo", 1), ("Cy", 500)])
def test_a_cash_out_needs_a_hand_that_could_win_it(player, amount):
    cash = f"{player} cashed out the hand for ${amount}"
    assert violations_of(stars(ALL_IN, BOARD, SHOWS, WON, cash, TOTAL)) == [("cash-out", player)]


def test_insurance_is_in_the_net_and_not_in_the_pot():
    sides = "Ann: pay premium of all-in insurance ($20); Cy: Receives Cashout ($70)"
    text = stars(ALL_IN, SHOWS, BOARD, sides, WON, TOTAL, site="Poker")
    assert clean_net(text) == {"Ann": 178, "Bo": -1, "Cy": -130}
    assert audit_one(text).pots[0].won == {"Ann": 398}


def test_house_money_is_won_and_counts_toward_a_pot_limit():
    acts = "Ann: raises $25 to $27; Bo: folds; Cy: folds; Uncalled bet ($25) returned to Ann"
    end = "Ann collected $25 from pot; Total pot $25"
    drop = "Cash Drop to Pot : total $20"
    text = stars(drop, BLINDS, DEAL, acts, end, game="PLO ($1/$2)", site="Poker")
    assert clean_net(text) == {"Ann": 23, "Bo": -1, "Cy": -2}


def test_a_bounty_needs_a_player_who_is_out():
    def bounty(winner, loser):
        line = f"{winner} wins the $5 bounty for eliminating {loser}"
        return stars(ALL_IN, BOARD, SHOWS, WON, line, TOTAL)

    assert clean_net(bounty("Ann", "Cy"))["Ann"] == 198
    assert notes_in(audit_one(bounty("Ann", "Cy"))) == ["bounty"]
    assert violations_of(bounty("Ann", "Bo")) == [("bounty", "Ann")]
    assert violations_of(bounty("Bo", "Cy")) == [("bounty", "Bo"), ("bounty", "Ann")]


def test_a_cancelled_hand_is_void():
    lines = "Bo: posts small blind $1; Cy: sits out; Hand cancelled; Seat 2: Bo collected ($0)"
    report = audit_one(stars(lines))
    assert (report.verdict, report.status, report.refunds) == ("clean", "void", {"Bo": 1})
    assert rulings_in(report) == [("cancelled", None)]


def test_the_uncalled_bet_and_the_pot_total_are_claims():
    def stolen(back, total):
        acts = "Ann: raises $4 to $6; Bo: folds; Cy: folds"
        end = f"Uncalled bet (${back}) returned to Ann; Ann collected $5 from pot"
        return stars(BLINDS, DEAL, acts, end, f"Total pot ${total} | Rake $0")

    assert clean_net(stolen(4, 5))["Ann"] == 3
    assert audit_one(stolen(3, 5)).owed == {"Ann": 1}
    assert violations_of(stolen(4, 6)) == [("pot-total", None)]


def test_a_rake_that_is_cut_short_accuses_nobody():
    text = stars(ALL_IN, BOARD, SHOWS, WON, "Total pot $401 | Rake $0.25 | Jackpot $2.75")
    for end in range(text.index("Total pot"), len(text)):
        assert audit_one(text[:end]).verdict != "faulty", text[:end]


def test_a_player_whom_the_play_skips_is_missed():
    text = written(pokerstars).replace("Ann: raises 40 to 60\n", "")
    assert ("out-of-turn", "Bo") in violations_of(text)


def test_only_an_absent_player_may_be_folded_when_all_in():
    posts = "Bo: posts small blind $1 and is all-in; Cy: posts big blind $2"
    end = "Ann: calls $2; Bo: folds; Cy: folds; Ann collected $5 from pot; Total pot $5 | Rake $0"
    assert clean_net(stars(posts, DEAL, "Bo is sitting out", end, stacks=(9, 1, 9)))["Ann"] == 3
    assert ("not-in-hand", "Bo") in violations_of(stars(posts, DEAL, end, stacks=(9, 1, 9)))


def test_a_heading_may_name_the_next_level_but_one_wrong_blind_is_a_fault():
    assert clean_net(written(ggpoker).replace("(10/20)", "(15/30)"))["Ann"] == 70
    assert violations_of(written(ggpoker).replace("(10/20)", "(5/20)")) == [("forced-bet", "Bo")]


def test_a_site_that_does_not_say_who_is_away_may_fold_an_all_in_blind():
    text = written(poker888).replace("Bo ( $1,000 )", "Bo ( $10 )")
    assert clean_net(text) == {"Ann": 70, "Bo": -10, "Cy": -60}


@pytest.mark.parametrize(
    ("small", "big", "wrong"),
    [(5, 10, []), (4, 10, []), (10, 10, ["Bo"]), (2, 10, ["Bo"]), (5, 20, ["Cy"]), (5, 5, ["Cy"])],
)
def test_one_wrong_blind_does_not_change_the_stakes_of_fixed_limit(small, big, wrong):
    posts = f"Bo: posts small blind ${small}; Cy: posts big blind ${big}"
    text = stars(posts, DEAL, "Ann: folds", "", game="Hold'em Limit ($10/$20 USD)")
    assert violations_of(text) == [("forced-bet", name) for name in wrong]


def test_with_no_stakes_in_the_heading_the_first_call_shows_a_wrong_big_blind():
    posts = "Bo: posts small blind $1; Cy: posts big blind $1"
    text = stars(posts, DEAL, "Ann: calls $2", "", game="Hold'em No Limit")
    assert violations_of(text)[0] == ("forced-bet", "Cy")


def test_a_missing_big_blind_is_not_blamed_on_a_new_player():
    posts = "Bo: posts small blind $1; Ann: posts big blind $2"
    text = stars(posts, DEAL, "Di: folds; Ann: checks; Bo: folds; Cy: folds", "", stacks=[200] * 4)
    assert violations_of(text)[0] == ("forced-bet", "Cy")


def test_an_ipoker_big_blind_may_hold_a_dead_small_blind():
    text = written(ipoker).replace('type="2" sum="20"', 'type="2" sum="30"')
    text = text.replace("Holdem NL", "Holdem NL 10/20")
    assert clean_net(text.replace('win="130"', 'win="140"')) == {"Ann": 80, "Bo": -10, "Cy": -70}


def test_wpn_s_older_fixed_limit_is_told_by_the_small_blind_if_the_big_one_is_short():
    text = written(wpn_old).replace("10/20", "20/40").replace("Cy (1000)", "Cy (20)")
    stakes = next(read_text(text, "")).opening.stakes
    assert (stakes.small_blind, stakes.big_blind, stakes.big_bet) == (10, 20, 40)


def test_wpn_leaves_out_a_rake_of_nothing():
    assert violations_of(written(wpn, short=1)) == [("payout", "Ann")]
    assert violations_of(written(wpn_old, short=1)) == [("payout", "Ann")]


@pytest.mark.parametrize(
    ("heading", "game", "limit"),
    [
        ("HORSE (Hold'em Limit, $2/$4 USD)", "HOLDEM", "FIXED_LIMIT"),
        ("8-Game (Omaha Pot Limit, $1/$2 USD)", "OMAHA", "POT_LIMIT"),
        ("Mixed NLH/PLO (Hold'em No Limit, $1/$2 USD)", "HOLDEM", "NO_LIMIT"),
        ("Mixed Omaha H/L (Omaha Hi/Lo Limit, $2/$4 USD)", "OMAHA_HI_LO", "FIXED_LIMIT"),
        ("{Club #31} Hold'em No Limit (1/2)", "HOLDEM", "NO_LIMIT"),
        ("{Draw Club} Tournament #5, 9+1 Omaha Pot Limit - Level I (1/2)", "OMAHA", "POT_LIMIT"),
        ("Zoom Tournament #5, ₹90+₹10 INR Hold'em No Limit - Level I (1/2)", "HOLDEM", "NO_LIMIT"),
        ("Showtime Hold'em No Limit (€1/€2 EUR)", "HOLDEM", "NO_LIMIT"),
    ],
)
def test_pokerstars_names_its_games_in_many_ways(heading, game, limit):
    opening = next(read_text(stars(BLINDS, DEAL, "", game=heading), "")).opening
    assert (opening.game.name, opening.limit.name, opening.stakes.big_blind) == (
        game,
        limit,
        2 * 10**opening.scale,
    )


@pytest.mark.parametrize(
    ("stack", "ranks"), [("$ 1.000", "A H B"), ("1 000,00 $", "E K Kn"), ("1'000", "Т К В")]
)
def test_888_follows_the_locale(stack, ranks):
    text = written(poker888).replace("$1,000", stack)
    for card, rank in zip(("As", "Ah", "Ks", "Kh", "Jd"), "00112", strict=True):
        text = text.replace(f" {card}", f" {ranks.split()[int(rank)]}{card[1]}")
    assert next(read_text(text, "")).facts == next(read_text(written(poker888), "")).facts


def test_a_hand_that_888_calls_mucked_still_plays():
    text = written(poker888).replace("Ann shows", "Ann mucks")
    assert clean_net(text)["Ann"] == 70
    assert audit_one(text, rules="online").verdict == "faulty"


def test_only_some_sites_let_the_blinds_leave_the_button():
    assert clean_net(written(poker888).replace("Seat 1 is", "Seat 3 is"))["Ann"] == 70
    assert ("forced-bet", "Bo") in violations_of(written(pokerstars).replace("Seat #1", "Seat #3"))


def test_party_may_leave_out_the_blinds_and_run_lines_together():
    text = written(partypoker).replace("Bo posts small blind [10].\nCy posts big blind [20].\n", "")
    assert clean_net(text.replace("Aces.\n", "Aces."))["Bo"] == -10


def test_party_chat_is_not_play():
    text = written(partypoker).replace("Bo folds\n", "Bo folds\nBo: Ann folds\nZed7: gl 2 all\n")
    assert clean_net(text)["Ann"] == 70
    assert audit_one(text.replace("Zed7: gl 2 all", "Jackpot: 5")).findings[0].line == 17


def test_a_losing_hand_that_party_reveals_is_judged_on_its_cards():
    text = written(partypoker, winner="Cy").replace("Ann shows", "Ann doesn't show")
    assert audit_one(text).owed == {"Ann": 130, "Cy": -130}


def test_a_disconnected_player_who_never_acts_again_may_have_been_protected():
    gone = "Bo could not respond in time.(disconnected)\n"
    assert notes_in(audit_one(written(partypoker).replace("Bo folds", f"{gone}Bo folds"))) == []
    assert audit_one(written(partypoker).replace("Bo folds\n", gone)).verdict == "undetermined"


def test_a_hand_that_winamax_does_not_show_was_mucked():
    assert (
        clean_net(written(winamax).replace("Cy shows [Ks Kh] (One pair : Kings)\n", ""))["Ann"]
        == 70
    )


def test_only_a_jackpot_table_may_take_a_fee_unstated():
    text = written(wpn_old).replace("Pot: 130", "Pot: 129.75").replace("s: 130", "s: 129.75")
    report = audit_one(text.replace("55, Table 4", "Opal (JP)"))
    assert (report.verdict, report.rake) == ("clean", Decimal("0.25"))
    assert violations_of(text.replace("55, Table 4", "Opal")) == [("payout", "Ann")]


def test_a_protected_player_is_all_in_for_what_is_in():
    text = written(ipoker).replace('"Cy" type="4" sum="0"', '"Cy" type="7" sum="DP"', 1)
    report = audit_one("\n".join(line for line in text.split("\n") if 'type="4"' not in line))
    assert (report.verdict, rulings_in(report)) == ("clean", [("disconnect", "Cy")])


def test_ipoker_may_raise_a_short_all_in_as_a_full_bet():
    def raised(**rules):
        actions = ("p3 cc", "p1 cc", "p2 cc", "d db 2c7d9h", "p1 cbr 7", "p2 cbr 20")
        return violations_in(play(*actions, stacks=(17, 99, 99), variant="FT", **rules))

    assert (raised(_rules="ipoker"), raised()) == ([], [("fixed-limit", "p2")])


@pytest.mark.parametrize("amount", [100, 120])
def test_an_open_hand_history_raise_is_added_unless_the_pot_shows_a_total(amount):
    hand = ohh_hand(Deal(to=120))
    actions = hand["rounds"][0]["actions"]
    actions[3]["amount"] = 60
    actions[5] |= {"action": "Raise", "amount": amount}
    actions.append({"action_number": 7, "player_id": 0, "action": "Call", "amount": 60})
    assert clean_net(json.dumps({"ohh": hand}))["Ann"] == 130


def test_a_live_hand_cannot_excuse_itself_with_an_unread_line():
    hand = games.play(next(read_text(written(pokerstars), "")).facts[:3])
    with pytest.raises(CannotApply):
        hand.enforce(Unread("anything"))
