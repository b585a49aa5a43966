"""The columns for analysts: equity, what was really paid, and the rake's shares."""

import re
from decimal import Decimal

import pytest

from builders.cash_month import Month
from builders.site_hands import coinpoker, written
from cardspeak.domain.cards import NAMES
from cardspeak.domain.poker.variants import VARIANTS, Game
from cardspeak.projections.poker.equity import equities
from cardspeak.projections.poker.preflop_equity import preflop_equities
from export.exporting import QUERIES, add, query
from support import FLOP, RIVER, TURN, phh

JOINED = "FROM 'players/*.parquet' JOIN 'hands/*.parquet' USING (hand_id)"


@pytest.mark.parametrize(
    ("game", "hands"),
    [
        (Game.HOLDEM, "AsKs QhQs 7s6s"),
        (Game.SHORT_DECK, "As9s 7h7s"),
        (Game.OMAHA_HI_LO, "As2s2hAh Ks3sKd3d"),
    ],
)
def test_the_quick_count_before_the_flop_is_the_exact_one(game, hands):
    holes = tuple(tuple(map(NAMES.index, re.findall("..", hand))) for hand in hands.split())
    fields = tuple(range(len(holes))), (0, 1)
    variant = VARIANTS[game]
    assert preflop_equities(variant, holes, fields) == equities(variant, holes, (), fields)


def test_an_all_in_has_its_equity_and_sites_and_currencies_stay_apart(store, tmp_path, out):
    shown = ["p1 sm AsAh", "p2 sm KsKh"]
    early = ["p3 cbr 30", "p1 cbr 1000", "p2 cc", "p3 f", *shown, FLOP, TURN, RIVER]
    late = ["p3 f", "p1 cc", "p2 cc", FLOP, "p1 cc", "p2 cc", TURN, "p1 cbr 990", "p2 cc"]
    names = {"players": ["Hero", "Bo", "Cy"]}
    add(
        store,
        tmp_path,
        phh(*early, venue="A", currency="USD", finishing_stacks=[2000, 0, 970], **names),
        phh(*late, *shown, RIVER, venue="B", currency="EUR", **names),
    )
    store.export(out)
    columns = "all_in_street, all_in_equity, expected_won, paid, paid_net, rake_share"
    first, second = query(out, f"SELECT {columns} {JOINED} WHERE seat = 0 ORDER BY site")
    assert (first[0], round(first[1], 4), round(first[2])) == ("preflop", Decimal("0.8264"), 1653)
    assert first[3:5] == (2000, 1000) and round(first[5], 2) == Decimal("14.78")
    assert second[:2] == ("turn", round(Decimal(42) / 44, 8)) and second[3:5] == (None, None)
    heroes = [row for row in query(out, QUERIES[1]) if row[1] == "Hero"]
    assert [(row[0], row[2], round(row[6])) for row in heroes] == [
        ("A", "USD", 653),
        ("B", "EUR", 909),
    ]
    assert ("A", "Hero", 1, 100) in query(out, QUERIES[3])


def test_a_months_money_adds_up(store, tmp_path, out):
    month = Month(1, "cash-out", range(1, 4), 12)
    for_fun = re.sub(r"\$| USD", "", month.hands[0]).replace("Hand #", "Hand #9")
    add(store, tmp_path, month.text, for_fun)
    store.export(out)
    sums = "sum(rake_share) = any_value(taken), sum(net - paid_net) = sum(owed)"
    assert set(query(out, f"SELECT {sums} {JOINED} GROUP BY hand_id")) == {(True, True)}
    sold = query(
        out, f"SELECT paid, cash_out - put_in + returned - paid_net {JOINED} WHERE cash_out"
    )
    assert set(sold) == {(0, 0)}
    hands = "FROM 'hands/*.parquet'"
    assert query(out, f"SELECT DISTINCT site, fees {hands} WHERE fees") == [("GGPoker", 0.5)]
    assert query(out, f"SELECT count(*) {hands} WHERE play_money") == [(1,)]


def test_stakes_in_an_unknown_currency_are_not_play_money(store, tmp_path, out):
    hand = Month(1, "cash-out", range(1, 4), 12).hands[0].replace(" USD", "")
    signs = ["", "€", "¥", "₩", "₽", "\ufffd"]
    hands = [
        hand.replace("$", each).replace("Hand #", f"Hand #{n + 1}") for n, each in enumerate(signs)
    ]
    add(store, tmp_path, *hands)
    store.export(out)
    found = query(out, "SELECT play_money FROM 'hands/*.parquet' ORDER BY hand")
    assert found == [(True,), (False,), (None,), (None,), (None,), (None,)]


def test_pseudonyms_do_not_turn_real_stakes_into_play_money(store, tmp_path, out):
    add(store, tmp_path, written(coinpoker).replace("(10/20)", "(₮10/₮20)"))
    store.export(out, anonymize=True)
    assert query(out, "SELECT currency, play_money FROM 'hands/*.parquet'") == [("USDT", False)]
