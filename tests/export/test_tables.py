"""The Parquet tables, as DuckDB reads them."""

import datetime
import random
import re
from collections import Counter
from decimal import Decimal

import pytest

import cardspeak
from builders.random_hands import Dealer, with_incidents
from export.exporting import QUERIES, TABLES, add, everything, query, short_real_files
from support import CASES, EXAMPLES, FLOP, ROOT, many, needs_corpus, phh

REFERENCE = (ROOT / "docs" / "reference.md").read_text("utf-8")
NAMES = {"players": ["Ann", "Bo", "Cy"], "currency": "USD"}


def documented(table):
    section = REFERENCE.partition(f"### The {table} table\n")[2].partition("\n##")[0]
    columns = re.findall(r"(?m)^\| `(\w+)` \| (\S+) \|", section)
    return [(name, kind.replace("DECIMAL", "DECIMAL(38,8)")) for name, kind in columns]


def test_the_files_have_the_documented_schema_even_with_no_rows(store, cases, tmp_path):
    for name, source in (("empty", store), ("full", cases)):
        source.export(tmp_path / name)
        for table in TABLES:
            columns = query(tmp_path / name, f"DESCRIBE FROM '{table}/*.parquet'")
            assert [column[:2] for column in columns] == documented(table)
    assert not any(everything(tmp_path / "empty").values())
    assert all(everything(tmp_path / "full").values())


def with_hands(table, columns):
    return f"SELECT {columns} FROM '{table}/*.parquet' own JOIN 'hands/*.parquet' USING (hand_id)"


def check_totals(store, out, *paths):
    counts = store.export(out)
    reports = [each for each in cardspeak.audit(*paths) if each.verdict != "unreadable"]
    assert counts.exported == len(reports)
    pots = [pot for each in reports for pot in each.pots]
    assert query(out, "SELECT sum(rake), sum(pot) FROM 'hands/*.parquet'") == [
        (sum(each.rake or 0 for each in reports), sum(pot.amount for pot in pots))
    ]
    assert query(
        out, "SELECT count(*), sum(amount), sum(list_sum(shares)) FROM 'pots/*.parquet'"
    ) == [(len(pots), sum(p.amount for p in pots), sum(sum((p.won or {}).values()) for p in pots))]
    sql = with_hands("players", "source, line, hand, player, net, owed")
    assert set(query(out, f"{sql} WHERE net IS NOT NULL")) == {
        (each.source, each.line, each.hand, name, net, each.owed.get(name, 0))
        for each in reports
        for name, net in (each.net or {}).items()
    }
    sql = with_hands("findings", "hand, verdict, rule, severity, player, message, event, own.line")
    assert Counter(query(out, sql)) == Counter(
        (each.hand, each.verdict, f.rule, f.severity, f.player, f.message, f.event, f.line)
        for each in reports
        for f in each.findings
    )
    # Every chip that a player put in has its action, and is in a pot or went back.
    assert (
        query(
            out,
            """SELECT hand_id FROM 'players/*.parquet' LEFT JOIN (
               SELECT hand_id, seat, sum(amount) AS acted FROM 'actions/*.parquet' GROUP BY ALL
           ) USING (hand_id, seat) WHERE put_in != coalesce(acted, 0)
           UNION SELECT hand_id FROM 'players/*.parquet' JOIN 'hands/*.parquet' USING (hand_id)
           GROUP BY hand_id, pot, house_added HAVING sum(put_in - returned) + house_added != pot""",
        )
        == []
    )
    return reports


def test_totals_equal_the_audits(cases, out):
    reports = check_totals(cases, out, CASES)
    sql = with_hands(
        "thirteen_pairs", "hand, player, opponent, front, middle, back, scoop_points, total"
    )
    assert Counter(query(out, sql)) == Counter(
        (each.hand, *pair.players, *pair.results, pair.layers["scoop"], pair.total)
        for each in reports
        if each.thirteen
        for pair in each.thirteen.pairs
    )


def test_totals_hold_through_any_incident(store, tmp_path, out):
    rng = random.Random(4)
    add(store, tmp_path, many(with_incidents(rng, Dealer(rng)) for _ in range(80)))
    check_totals(store, out, tmp_path / "input-0.txt")


@needs_corpus
def test_totals_equal_the_audits_on_real_hands(store, out):
    paths = short_real_files()
    store.import_hands(*paths)
    check_totals(store, out, *paths)


@pytest.mark.parametrize(("small", "stack"), [("0.00000001", "999999999.99999999"), (5, 10**17)])
def test_amounts_are_exact_at_any_scale(small, stack, store, tmp_path, out):
    play = ("p3 f", f"p1 cbr {stack}", "p2 cc", "d db 2c7d9hJd3d")
    add(store, tmp_path, phh(*play, stacks=[stack] * 3, blinds=(small, small)))
    store.export(out)
    stack = Decimal(stack)
    assert query(out, "SELECT small_blind, pot FROM 'hands/*.parquet'") == [
        (Decimal(small), 2 * stack)
    ]
    assert query(out, "SELECT net FROM 'players/*.parquet'") == [(stack,), (-stack,), (0,)]


def test_actions_are_the_play_as_it_stood(store, tmp_path, out):
    when = {"year": 2024, "month": 7, "day": 1, "time": "20:15:30"}
    play = (
        "p3 push 30 40",
        "p2 early f",
        "p1 say call",
        "p1 cbr 90",
        FLOP,
        "p1 cbr 970",
        "p3 timeout",
    )
    add(store, tmp_path, phh(*play, stacks=(1000, 1000, "inf"), **NAMES, **when))
    store.export(out)
    columns = "street, player, action, amount, street_total, to_call, pot_before, all_in, cards"
    assert query(out, f"SELECT {columns} FROM 'actions/*.parquet' ORDER BY step") == [
        ("preflop", "Ann", "small-blind", 5, 5, 0, 0, False, None),
        ("preflop", "Bo", "big-blind", 10, 10, 0, 5, False, None),
        ("preflop", "Cy", "raise", 30, 30, 10, 15, False, None),
        ("preflop", "Ann", "call", 25, 30, 25, 45, False, None),
        ("preflop", "Bo", "fold", 0, 10, 20, 70, False, None),
        ("flop", None, "board", 0, 0, 0, 70, False, "2c 7d 9h"),
        ("flop", "Ann", "bet", 970, 970, 0, 70, True, None),
        ("flop", "Cy", "fold", 0, 0, 970, 1040, False, None),
    ]
    columns = "to_button, stack, cards, put_in, returned, won, net"
    assert query(out, f"SELECT {columns} FROM 'players/*.parquet' ORDER BY seat") == [
        (2, 1000, "As Ah", 1000, 970, 70, 40),
        (1, 1000, "Ks Kh", 10, 0, 0, -10),
        (0, None, "Qs Qh", 30, 0, 0, -30),
    ]
    assert query(
        out, "SELECT date, time, game, betting, house_rules, boards FROM 'hands/*.parquet'"
    ) == [
        (
            datetime.date(2024, 7, 1),
            "20:15:30",
            "holdem",
            "no-limit",
            "live",
            ["2c 7d 9h"],
        )
    ]


def test_the_manuals_queries(store, tmp_path, out):
    raked = phh(
        "p3 cbr 30",
        "p1 cc",
        "p2 f",
        FLOP,
        "p1 cc",
        "p3 cbr 50",
        "p1 f",
        finishing_stacks=[970, 990, 1037],
        **NAMES,
    )
    misplaced = phh(
        "p3 cc", "p1 f", "p2 cbr 40", "p3 f", finishing_stacks=[995, 990, 1015], hand="77", **NAMES
    )
    walk = phh("p3 f", "p1 f", blinds=(10, 20), **NAMES)
    add(store, tmp_path, raked, misplaced, walk)
    store.import_hands(EXAMPLES / "thirteen-dispute.toml")
    store.export(out)
    wins, _, entries, three_bets, rake, owed, points = (query(out, sql) for sql in QUERIES)
    assert [(row[1], *row[4:]) for row in wins] == [
        ("Cy", 3, 90.0),
        ("Bo", 3, 33.33),
        ("Ann", 3, -133.33),
    ]
    assert three_bets == [(None, "Ann", 1, 0), (None, "Bo", 1, 0), (None, "Cy", 1, 0)]
    assert entries == [
        (None, "Ann", 3, 33.3, 0),
        (None, "Bo", 2, 50, 50),
        (None, "Cy", 3, 66.7, 33.3),
    ]
    assert rake == [(None, "USD", False, 5, 10, 2, 3, 3.16), (None, "USD", False, 10, 20, 1, 0, 0)]
    assert [row[1:] for row in owed if row[2]] == [
        ("Bo", "USD", False, None, 25, ["77"]),
        ("Cy", "USD", False, None, -25, ["77"]),
    ]
    score = store.replay("1004").thirteen.points
    assert len(points) == 6
    for name, total in score.items():
        assert total == sum(
            each * ((one == name) - (other == name)) for _, one, other, _, each in points
        )
