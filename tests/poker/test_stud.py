"""Stud's own rules, beyond the worked cases."""

import pytest

from cardspeak.domain import games
from cardspeak.domain.cards import spell
from cardspeak.domain.hand import Refused
from cardspeak.domain.poker import facts as f
from cardspeak.formats.input.detect import read_text
from cardspeak.formats.notation import read_cards
from support import audit_one, phh, rulings_in, violations_in

HOLES = ["AsAh2c", "9s8sTd", "6h7hJc"]  # p1 brings in.
CALLED = ("p1 pb", "p2 cc", "p3 cc")
DEAL = ("deal", None)


def text(*actions, holes=HOLES, variant="F7S", stacks=None, **fields):
    stacks = stacks or [1000] * len(holes)
    table = {"antes": [1] * len(stacks), "bring_in": 3, "ante_trimming_status": True} | fields
    return phh(*actions, holes=holes, variant=variant, stacks=stacks, blinds=(0, 0), **table)


def stud(*actions, **table):
    return audit_one(text(*actions, **table))


def street(cards, *checks):
    deals = [f"d dh p{n} {card}" for n, card in enumerate(cards.split(), 1) if card != "-"]
    return [*deals, *(f"p{n} cc" for n in checks)]


def played(*actions, **table):
    (record,) = read_text(text(*actions, **table), "hand")
    return games.play(record.facts[:-1])


TO_SIXTH = (
    *CALLED,
    *street("3d 4d 5d", 3, 1, 2),
    *street("4h 3h Qh", 3, 1, 2),
    *street("9c 2d Kd", 3, 1, 2),
)
RIVER = street("Ad Ks 2s", 3, 1, 2)


@pytest.mark.parametrize(
    ("actions", "stacks", "faults"),
    [
        (["p1 cbr 10", "p2 cbr 20"], None, []),
        (["p1 cbr 3", "p2 cbr 10"], None, []),
        (["p1 cbr 7", "p2 cc"], None, [("bring-in", "p1")]),
        (["p1 cbr 20", "p2 cc"], None, [("bring-in", "p1")]),
        (["p1 cbr 7", "p2 cbr 17"], [8, 99, 99], []),
        (["p1 f", "p2 cc", "p3 cbr 10"], None, [("bring-in", "p1")]),
        (["p1 cc", "p2 pb", "p3 cc", "p1 cc"], None, [("bring-in", "p1")]),
        (["p2 cbr 10", "p3 cc", "p1 cc"], None, [("bring-in", "p2")]),
        (["p3 f", "p1 pb", "p2 cc"], None, [("out-of-turn", "p3")]),
        (["p1 pb", "p2 pb"], None, [("bring-in", "p2")]),
        (["p2 cc", "p3 cbr 10"], [1, 99, 99], []),
        (["p3 pb", "p2 cc"], [1, 99, 99], [("bring-in", "p3")]),
        (["p1 pb", "p2 cc", "p3 cbr 5", "p1 cbr 15"], [99, 99, 6], []),
        (["p1 pb", "p2 cc", "p3 cbr 4", "p1 cbr 10"], [99, 99, 5], [("not-reopened", "p1")]),
        (["p1 pb", "p2 cbr 4", "p3 cbr 10", "p1 cbr 20"], [99, 5, 99], []),
        (["p1 push 3", "p2 cc"], None, []),
        (["p1 say fold", "p1 pb"], None, []),
    ],
)
def test_third_street(actions, stacks, faults):
    assert violations_in(stud(*actions, stacks=stacks)) == faults


def test_a_short_bring_in_leaves_the_price_and_a_site_may_not_add_a_bet_to_one():
    assert played(*CALLED, stacks=[2, 99, 99]).ledger.live == [1, 3, 3]
    report = stud("p1 pb", "p2 cbr 13", _rules="pokerstars")
    assert violations_in(report) == [("fixed-limit", "p2")]


@pytest.mark.parametrize(("rules", "faults"), [("online", 1), ("pokerstars", 0)])
def test_pokerstars_completes_an_all_in_of_half_a_bet(rules, faults):
    report = stud("p1 pb", "p2 cbr 7", "p3 cbr 10", stacks=[99, 8, 99], _rules=rules)
    assert len(violations_in(report)) == faults


@pytest.mark.parametrize(("tie", "openers"), [("suit", "3"), ("seat", "2"), ("any", "23")])
@pytest.mark.parametrize(("variant", "first"), [("F7S", "2c"), ("FR", "Qc")])
def test_the_house_says_which_of_equal_hands_opens(tie, openers, variant, first):
    holes, fourth = [f"AsAh{first}", "4s4hJd", "6h6sJs"], street("9h 7s 7c")
    for opener in "123":
        actions = (*CALLED, *fourth, f"p{opener} cc")
        report = stud(*actions, holes=holes, variant=variant, _rules={"stud_tie": tie})
        assert violations_in(report) == (
            [] if opener in openers else [("out-of-turn", f"p{opener}")]
        )


def test_an_unknown_up_card_explains_only_what_it_could():
    holes = ["AsAh2c", "??????", "6h7hJc"]
    assert violations_in(stud("p2 pb", holes=holes)) == [("bring-in", "p2")]
    assert not violations_in(stud("p2 pb", holes=["AsAh2d", *holes[1:]]))
    big = stud(*CALLED, *street("3d 4d 5d"), "p2 cbr 20", holes=holes, _rules="online")
    assert not violations_in(big)
    behind = stud(*CALLED, *street("3d 4d Jd"), "p2 cc", holes=holes)
    assert violations_in(behind) == [("out-of-turn", "p2")]


@pytest.mark.parametrize(
    ("variant", "bets", "faults"),
    [
        ("F7S", ["p3 cbr 20", "p1 cbr 30"], [("fixed-limit", "p1")]),
        ("F7S", ["p3 cbr 20", "p1 cbr 40", "p2 cbr 60", "p3 cbr 80"], []),
        ("F7S/8", ["p3 cbr 20"], [("fixed-limit", "p3")]),
    ],
)
def test_an_open_pair(variant, bets, faults):
    report = stud(*CALLED, *street("3d 4d Jd"), *bets, variant=variant, _rules="online")
    assert violations_in(report) == faults


@pytest.mark.parametrize(
    "actions",
    [
        ("p1 pb", "p2 cc", *street("3d 4d 5d", 3, 1, 2)),
        (*CALLED, *street("3d 4d 5d"), *street("4h 3h Qh", 3, 1, 2)),
        (*CALLED, *street("3d - 5d", 3), "d dh p2 4d", "p1 cc", "p2 cc", *street("4h 3h Qh", 3)),
        (*TO_SIXTH, "d db Ad", "p3 cc"),
        (*CALLED, "d burn 3d"),
        (*CALLED, *street("3d 4d 5d"), "d noburn"),
        ("d exposed p2 9s 4d", "p1 pb"),
    ],
)
@pytest.mark.parametrize("rules", ["live", "online"])
def test_a_fault_in_the_deal_is_one_finding(actions, rules):
    assert violations_in(stud(*actions, _rules=rules)) == [DEAL]


@pytest.mark.parametrize(("rules", "faults"), [("live", []), ("online", [DEAL])])
def test_a_hand_with_a_card_too_many_is_dead_at_the_showdown(rules, faults):
    actions = (*TO_SIXTH, *street("AdAc Ks 2s", 3, 1, 2), "p1 sm -", "p2 sm -", "p3 sm -")
    report = stud(*actions, _rules=rules)
    assert (violations_in(report), rulings_in(report)) == (faults, [("dead-hand", "p1")])
    assert report.pots[0].won == {"p3": 12}


@pytest.mark.parametrize(
    ("folds", "last", "faults"),
    [
        (0, "each", [DEAL]),
        (0, "shared", []),
        (1, "each", []),
        (1, "shared", []),
        (2, "shared", [DEAL]),
    ],
)
def test_a_community_card_is_due_allowed_or_wrong_by_what_is_left(folds, last, faults):
    """Eight hands leave 4 cards for 8. Seven leave 7 for 7, and six 10 for 6."""
    live = range(1, 9 - folds)
    actions = ["p1 pb", *(f"p{n} {'cc' if n in live else 'f'}" for n in range(2, 9))]
    deal = [f"d dh p{n} ??" for n in live]
    actions += [*deal, *(f"p{n} cc" for n in live)] * 3
    report = stud(*actions, *(deal if last == "each" else ["d db 2c"]), holes=["??????"] * 8)
    assert violations_in(report) == faults


def test_a_show_of_the_down_cards_may_name_the_community_card():
    everyone = range(1, 9)
    actions = ["p1 pb", *(f"p{n} cc" for n in everyone[1:])]
    for card in ("3d", "4h", "9c"):
        actions += street(f"{card}{' ??' * 7}", *everyone)
    actions += ["d db Kd", *(f"p{n} cc" for n in everyone), "p1 sm AsAhKd"]
    report = stud(*actions, holes=["AsAh2c", *["??????"] * 7])
    assert violations_in(report) == []


def test_a_show_may_leave_out_up_cards_and_a_payout_must_fit_what_is_showing():
    holes = ["????2c", *HOLES[1:]]
    report = stud(*TO_SIXTH, *RIVER, "p3 sm 2s7h6h", "p1 sm AdAsAh", "p2 sm", holes=holes)
    assert (report.verdict, report.pots[0].won) == ("clean", {"p1": 12})
    low = ("p2 pb", "p1 cc")
    streets = [street(cards, 1, 2) for cards in ("4c Kd", "5c Qs", "2d Qd", "9h ??")]
    actions = (*low, *(line for each in streets for line in each))
    report = stud(*actions, holes=["Ac2c3c", "????Ks"], variant="FR", winnings=[0, 8])
    assert violations_in(report) == [("payout", "p1"), ("payout", "p2")]


def test_two_equal_up_cards_void_the_hand():
    report = stud("p1 pb", "p2 f", "p3 cc", *street("Td - 5d"))
    assert (report.status, violations_in(report)) == ("void", [("fouled-deck", None)])


@pytest.mark.parametrize(
    ("lines", "rules", "rulings"),
    [
        (["d exposed p2 9s", "d exposed p3 6h"], {}, ["exposed-card", "exposed-card"]),
        (["d exposed p2 9s", "d exposed p2 8s"], {}, ["exposed-card", "misdeal"]),
        (["d exposed p2 9s"], {"stud_exposed": "misdeal"}, ["misdeal"]),
        (["p1 cbr 10", "p2 cc", "p3 report other"], {}, ["substantial-action"]),
        ([*CALLED, "d premature 3d4d", *street("4d 3d 5d", 3)], {}, ["premature-card"]),
        (["p1 timeout", "p2 cc", "p3 cc", *street("3d 4d 5d", 3)], {}, ["timeout"]),
        (
            [*TO_SIXTH, "d dh p1 Ad", "d exposed p1 Ad Ac", *street("- Ad 2s", 3)],
            {},
            ["exposed-card"],
        ),
    ],
)
def test_incidents(lines, rules, rulings):
    report = stud(*lines, _rules=rules)
    assert ([rule for rule, _ in rulings_in(report)], violations_in(report)) == (rulings, [])


@pytest.mark.parametrize(
    "lines", [["d kill p1 absent"], ["p1 pb", "d kill p1 penalty"], ["d kill p1 absent", "p1 pb"]]
)
def test_an_absent_player_still_brings_in(lines):
    report = stud(*lines, "p2 cc", "p3 f")
    assert (report.verdict, report.net) == ("clean", {"p1": -4, "p2": 5, "p3": -1})


@pytest.mark.parametrize(("new", "faults"), [("", []), (" Kc", [DEAL])])
def test_with_no_betting_left_an_exposed_last_card_stays(new, faults):
    cards = ("3d 4d", "4h 3h", "9c 2d", "Ad Ts")
    lines = ["p1 pb", "p2 cc", *(line for each in cards for line in street(each))]
    report = stud(*lines, f"d exposed p1 Ad{new}", holes=HOLES[:2], stacks=[4, 4])
    assert (violations_in(report), len(rulings_in(report))) == (faults, 1 - len(faults))
    assert report.pots[0].won == {"p1": 8}


@pytest.mark.parametrize(
    ("actions", "holes", "up"),
    [
        ((*TO_SIXTH, *RIVER), HOLES, "2c 3d 4h 9c"),
        (["d exposed p1 As"], HOLES, "As"),
        ([], ["AsAh2c3c", *HOLES[1:]], ""),
        ([*TO_SIXTH[:-6], *street("- 2d Kd", 3, 1, 2), *RIVER], HOLES, "2c 3d 4h"),
        (["d dh p1 As", "d dh p2 9s", "d dh p1 Ah", "d dh p2 8sTd", "d dh p1 2c"], [], "2c"),
    ],
)
def test_phh_turns_up_only_the_cards_that_were_surely_up(actions, holes, up):
    hand = played(*actions, holes=holes, stacks=[99] * (len(holes) or 2))
    public = [fact.cards for fact in hand.facts if isinstance(fact, f.UpCards) and not fact.seat]
    assert spell(hand.cards.up[0]) == up
    assert set().union(*public) <= set(read_cards(up))


@pytest.mark.parametrize(
    ("before", "fact"),
    [
        ((*CALLED, *street("3d 4d 5d")), f.UpCards(0, read_cards("4h"))),
        (CALLED, f.HoleCards(0, read_cards("4h"))),
        (TO_SIXTH, f.UpCards(0, read_cards("Ad"))),
    ],
)
def test_enforce_refuses_a_card_that_is_early_or_has_the_wrong_side_up(before, fact):
    with pytest.raises(Refused) as refused:
        played(*before, _rules="online").enforce(fact)
    assert [found.rule.id for found in refused.value.breaches] == ["deal"]


@pytest.mark.parametrize(
    ("table", "verdict"),
    [
        ({"variant": "N7S"}, "unsupported"),
        ({"_boards": 2}, "unsupported"),
        ({"stacks": [99] * 9}, "unreadable"),
        ({"bring_in": 11}, "unreadable"),
        ({"blinds_or_straddles": [5, 10, 0]}, "unreadable"),
    ],
)
def test_a_table_that_stud_cannot_have(table, verdict):
    assert stud(**table).verdict == verdict


def test_a_bring_in_after_third_street_was_checked_round_is_not_due():
    report = stud("p1 cc", "p2 cc", "p3 cc", "p1 pb")
    assert violations_in(report)[0] == ("bring-in", "p1")
