"""What an unknown line or a repeated name may and may not be taken for."""

import pytest

from builders.site_hands import TEXT_LAYOUTS, Deal, pokerstars
from support import audit_one, phh, violations_in


@pytest.mark.parametrize("layout", TEXT_LAYOUTS)
@pytest.mark.parametrize("line", ["Welcome to the table [VIP]", "Seat open"])
def test_a_line_with_no_card_or_seat_in_it_does_not_excuse_a_wrong_winner(layout, line):
    lines = layout(Deal(winner="Cy")).splitlines(keepends=True)
    flop = next(at for at, each in enumerate(lines) if "flop" in each.lower())
    lines.insert(flop, line + "\n")
    assert audit_one("".join(lines)).verdict == "faulty"


@pytest.mark.parametrize(
    "flop",
    [
        "Table cards: 2c7d9h",
        "Table cards: 2♣ 7♦ 9♥",
        "Tisch [ Kreuz 2, Karo 7, Herz 9 ]",
        "Table cards [two of clubs, seven of diamonds, nine of hearts]",
    ],
)
def test_a_street_in_unknown_words_accuses_nobody(flop):
    lines = pokerstars(Deal()).split("*** FLOP")[0], flop
    ending = (
        "Cy: checks\nAnn: bets 40\nCy: folds\nUncalled bet (40) returned to Ann\n"
        "Ann collected 130 from pot\n*** SUMMARY ***\nTotal pot 130 | Rake 0\n"
    )
    assert audit_one("".join(lines) + "\n" + ending).verdict == "undetermined"


def test_one_name_in_both_seats_of_a_heads_up_hand_is_a_finding():
    hand = phh("p2 f", stacks=(1000, 1000), players=["Ann", "Ann"], venue="Lyra")
    assert audit_one(hand).verdict == "faulty"
    assert violations_in(audit_one(hand)) == [("seated-twice", "Ann (p2)")]


@pytest.mark.parametrize("mask", ["Deleted", "[redacted]", "匿名", "玩家"])
def test_a_name_that_only_masks_the_player_may_be_repeated(mask):
    hand = phh("p3 f", "p1 f", players=[mask, mask, "Cy"], venue="Lyra")
    assert audit_one(hand).verdict == "clean"
