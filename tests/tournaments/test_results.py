"""A hand's closing lines, each site's summary, and the schedule's rows."""

import re
from decimal import Decimal

import pytest

from support import audit_one, call, violations_in
from tournaments.samples import OWNERS, STARS, all_in, out
from tournaments.trials import Record

TERMS = '[[tournament]]\nid = "9"\nentries = 3\nbuy_in = { prize = 10, bounty = 4, fee = 1 }\n'
PAYOUTS = TERMS + "payouts = [50, 30, 20]\n"


def faults(*closing, **options):
    return violations_in(audit_one(all_in(*closing, **options)))


def test_of_two_out_together_the_bigger_stack_places_higher():
    assert faults(out("Bo", "2nd"), out("Cy", "3rd")) == []
    assert faults(out("Bo", "1021st"), out("Cy", "1020th")) == [("finish-place", "Bo")]


def test_equal_stacks_tie_and_share_the_prizes():
    def tied(*closing):
        return all_in(*closing, stacks=(900, 500, 500))

    shared = Record(tied(out("Bo", "2nd", "7.50"), out("Cy", "2nd", "7.50")))
    assert shared.in_hands == []
    assert [each for each in shared.findings(PAYOUTS) if each[0] != "bounty"] == []
    assert Record(tied(out("Bo", "2nd"), out("Cy", "3rd"))).in_hands == [("finish-place", "Cy")]
    unshared = Record(tied(out("Bo", "2nd", "7.50"), out("Cy", "2nd", "6.00")))
    assert unshared.in_hands == [("finish-place", "Cy")]
    assert ("prize", "Cy", Decimal("1.50")) in unshared.findings(PAYOUTS)


def test_a_bounty_is_shared_by_those_who_split_the_losers_last_pot():
    split = {"holes": ("As Ah", "Ad Ac", "Qs Qh"), "won": {"Ann": 650, "Bo": 650}}
    assert faults("Ann and Bo split the $4 bounty for eliminating Cy", **split) == []
    assert faults("Ann wins the $4 bounty for eliminating Cy", **split) == [("bounty", "Bo")]


def test_a_side_pot_does_not_win_the_bounty_of_one_who_was_not_in_it():
    pots = {"stacks": (900, 900, 300), "holes": ("Ks Kh", "As Ah", "Qs Qh"), "won": {"Bo": 2100}}
    assert faults("Bo wins the $3.99 bounty for eliminating Cy", **pots) == [("bounty", "Bo")]
    pots = {"holes": ("Ks Kh", "Qs Qh", "As Ah"), "won": {"Ann": 400, "Cy": 900}}
    assert faults("Ann wins the $4 bounty for eliminating Bo", **pots) == []
    wrong = faults("Cy wins the $4 bounty for eliminating Bo", **pots)
    assert wrong == [("bounty", "Cy"), ("bounty", "Ann")]


def test_the_low_hand_has_no_share_of_a_bounty():
    hi_lo = {
        "game": "Omaha Hi/Lo No Limit",
        "holes": ("Js Jh Kc Ks", "As 4h Qc 9s", "Qs Qh Kh Tc"),
        "won": {"Ann": 650, "Bo": 650},
    }
    assert faults("Ann wins the $4 bounty for eliminating Cy", **hi_lo) == []
    both = faults("Ann and Bo split the $4 bounty for eliminating Cy", **hi_lo)
    assert both == [("bounty", "Ann"), ("bounty", "Bo")]


def test_cash_and_the_rise_make_up_the_losers_bounty():
    def paid(cash, by, to):
        rise = f"their own bounty increases by ${by} to ${to}"
        return faults(f"Ann wins ${cash} for eliminating Cy and {rise}", head=", $9 bounty")

    assert paid("4.50", "4.50", "13.50") == []
    assert paid("4.50", "4", "13") == paid("4.50", "4.50", "13") == [("bounty", "Ann")]
    assert faults(out("Cy", "3rd"), head=", $9 bounty") == [("bounty", "Ann")]


def test_a_shootouts_next_round_starts_afresh():
    rounds = Record(all_in(), all_in(stacks=(500, 500, 500), number=7).replace("Bo", "Di"))
    terms = '[[tournament]]\nid = "9"\nentries = 4\n'
    assert rounds.findings(terms) == []
    assert "rounds" in rounds.unchecked(terms)


@pytest.mark.parametrize("site", OWNERS)
def test_an_owners_summary_is_held_to_the_terms(site):
    honest, short = (Record(OWNERS[site].format(prize)) for prize in ("9", "8.25"))
    assert (honest.key, honest.findings(PAYOUTS)) == ((site, "9"), [])
    assert short.findings(PAYOUTS) == [("prize", "Hero", Decimal("0.75"))]


def test_a_total_with_bounties_in_it_is_never_too_high():
    record = Record(OWNERS["GGPoker"].format(17))
    assert record.findings(PAYOUTS) == []
    assert "some-prizes" in record.unchecked(PAYOUTS)


def test_a_summary_shows_a_tie_by_equal_prizes():
    assert Record(STARS.format("7.50", "7.50")).findings(PAYOUTS) == []
    swapped = Record(STARS.format(6, 9)).findings(PAYOUTS)
    assert swapped == [("prize", "Bo, Jr", 3), ("prize", "Cy", 3)]


def test_a_tie_in_a_summary_may_have_an_odd_cent():
    terms = TERMS + "prizes = [15, 9.01, 6]\n"
    summary = STARS.format("7.51", "7.50").replace("$30.00", "$30.01")
    assert Record(summary).findings(terms) == []


def test_a_prize_that_is_withheld_is_no_tie_with_the_unpaid_places():
    unpaid = "".join(f"  {place}: P{place} (Peru),\n" for place in range(3, 400))
    summary = STARS.format(9, 0).partition("  3:")[0] + unpaid
    found = Record(summary).findings('[[tournament]]\nid = "9"\nprizes = [15, 9, 3]\n')
    assert ("prize", "P3", 3) in found


def test_a_summary_s_buy_in_may_hide_a_bounty_in_its_prize_part():
    terms = '[[tournament]]\nid = "9"\npayouts = [50, 30, 20]\n'
    record = Record(STARS.format(9, 6))
    assert (record.findings(terms), "pool-size" in record.unchecked(terms)) == ([], True)
    in_full = Record(STARS.format(9, 6).replace("$14.00/", "$11.00/$3.00/"))
    assert ("prize-pool", None, 3) in in_full.findings(terms)


def standings(*names):
    places = "".join(f"  {place}: {name} (Peru),\n" for place, name in enumerate(names, 1))
    return f"PokerStars Tournament #9, No Limit Hold'em\nBuy-In: $14/$1 USD\n{places}"


def test_late_entries_push_a_place_down_but_never_up():
    hand = all_in(out("Bo", "4th"), out("Cy", "5th"))
    # Bo's second entry happens to end in the place that the first was given at the time.
    assert Record(hand, standings("Ann", "Di", "Ed", "Bo [2]", "Flo", "Bo", "Cy")).findings() == []
    lifted = Record(hand, standings("Ann", "Cy", "Di", "Ed", "Bo"))
    assert lifted.findings() == [("summary", "Cy", None)]


def test_one_export_cannot_see_a_tie_with_a_player_at_another_table():
    summary = STARS.format("7.50", "7.50").replace("3 players", "4 players") + "  4: Di (Peru),\n"
    record = Record(all_in(out("Cy", "2nd", "7.50")), summary)
    assert (record.findings(), "some-places" in record.unchecked()) == ([], True)


def test_a_knockout_with_no_bounty_is_not_checked_unless_another_shows_them_to_be_fixed():
    both_out = out("Bo", "2nd"), out("Cy", "3rd")
    report = audit_one(all_in(*both_out))
    assert (report.verdict, report.unchecked) == ("clean", ("bounty",))
    assert faults("Ann wins the $4 bounty for eliminating Bo", *both_out) == [("bounty", "Ann")]


def test_a_summary_must_agree_with_the_hands():
    record = Record(all_in(out("Cy", "3rd", 5)), STARS.format(9, 6))
    assert record.findings() == [("summary", "Cy", 1)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_summaries_are_read_among_hands_and_audit_passes_over_them(tmp_path, encoding):
    summaries = STARS.format(9, 6).upper() + "\n" + OWNERS["Winamax"].format(9)
    text = f"My results\n\n{summaries}\n{all_in()}\n{OWNERS['888poker'].format(9)}"
    (tmp_path / "all.txt").write_text(text, encoding, newline="\r\n")
    done = call("audit", tmp_path / "all.txt", "--json")
    assert (done.returncode, done.stdout.count("\n")) == (0, 1)
    assert "summaries passed over: 3" in done.stderr


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("entrys = 3", "terms.toml:3.*entries"),
        ("payouts = [50, 30]", "terms.toml:3.*80%"),
        ("rebuy = { prize = 5 }", "terms.toml:3.*rebuy.chips"),
        ("progressive = 150", "terms.toml:3.*100"),
    ],
)
def test_a_mistake_in_the_terms_gets_its_line(tmp_path, row, message):
    (tmp_path / "terms.toml").write_text(f'[[tournament]]\nid = "9"\n{row}\n')
    (tmp_path / "hand.txt").write_text(all_in())
    done = call("audit", "hand.txt", "--schedule", "terms.toml", cwd=tmp_path)
    assert done.returncode == 2 and re.search(message, done.stderr)
