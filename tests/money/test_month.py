"""A month of cash tables: each fraud is found with a schedule, and most are without one."""

import csv
import random
from collections import Counter
from decimal import Decimal
from functools import cache

import numpy as np
import pytest

import cardspeak
from builders.cash_month import CHANGE_DAY, FRAUDS, SCHEDULE, Month, money
from cardspeak.domain.money import Rounding, percent_of
from cardspeak.formats.schedule import read_schedule
from cardspeak.projections.leads.rake_rate import Rakes, Rate, fit, periods
from support import call, json_lines, violations_in


@cache
def month(fraud=""):
    return Month(2, fraud, days=range(CHANGE_DAY - 3, CHANGE_DAY + 3), hands_a_day=45)


@pytest.fixture
def investigated(tmp_path):
    def investigated(fraud, *options):
        (tmp_path / "hands.txt").write_text(month(fraud).text)
        (tmp_path / "terms.toml").write_text(SCHEDULE + "[[fee]]\nsite = 'wpn'\namount = 1\n")
        return call("investigate", "hands.txt", *options, cwd=tmp_path)

    return investigated


@pytest.mark.parametrize("fraud", ["", *FRAUDS])
def test_a_schedule_finds_each_fraud_with_its_players_and_amounts(fraud):
    played, found = month(fraud), []
    honest = set(month().hands) if fraud else ()
    text = "\n\n".join(hand for hand in played.hands if hand not in honest)
    for report in cardspeak.audit_text(text, schedule=read_schedule(SCHEDULE)):
        if report.verdict != "clean":
            found.append((report.hand, [rule for rule, _ in violations_in(report)], report.owed))
    assert bool(found) == bool(fraud)
    assert found == [(each.hand, [each.rule], each.amounts) for each in played.thefts]


def test_the_report_totals_the_excess_and_the_refunds_are_a_csv(investigated, tmp_path):
    files = ("--html", "report.html", "--refunds", "refunds.csv")
    done = investigated("change", "--schedule", "terms.toml", *files)
    assert "row applies to no hand" in done.stdout
    with (tmp_path / "refunds.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    for column in ("owed", "excess_rake_and_fees"):
        assert {row["player"]: Decimal(row[column]) for row in rows} == month("change").owed()

    by_day = Counter()
    for theft in month("change").thefts:
        by_day[theft.day] += sum(theft.owed.values())
    report = (tmp_path / "report.html").read_text()
    assert "No hand" not in report.partition('id="owed"')[2].partition("</section>")[0]
    for text in (done.stdout.partition("by stake")[2], report.partition('id="excess"')[2]):
        for day, cents in by_day.items():
            assert str(money(cents)) in text.partition(f"2024-03-{day}")[2][:150]
        assert str(money(by_day.total())) in text


def test_an_honest_month_gives_its_rates_and_no_lead(investigated, tmp_path):
    done = investigated("", "--write-schedule", "learned.toml", "--html", "report.html")
    assert done.returncode == 0, done.stdout
    assert "4.5%, rounded half to even" in done.stdout
    assert (tmp_path / "report.html").read_text().count("<figcaption>Rake against the pot") == 2
    learned = read_schedule((tmp_path / "learned.toml").read_text())
    assert {(row.games.site.name, row.percent, row.rounding) for row in learned.rake} == {
        ("pokerstars", Decimal("4.5"), "half-even"),
        ("ggpoker", 5, "down"),
    }
    assert [row.cap for row in learned.fee] == [Decimal("0.5")]
    reports = cardspeak.audit_text(month().text, schedule=learned)
    assert {report.verdict for report in reports} == {"clean"}


@pytest.mark.parametrize(
    ("fraud", "rule"),
    [("skim", "rake-departure"), ("jackpot", "fee-departure"), ("change", "rake-change")],
)
def test_with_no_schedule_a_fraud_is_a_lead(investigated, fraud, rule):
    (lead,) = json_lines(investigated(fraud, "--json"))
    thefts = [each for each in month(fraud).thefts if sum(each.owed.values()) > 2]
    assert (lead["rule"], lead["severity"], lead["hand"]) == (rule, "lead", thefts[0].hand)
    assert lead["count"] == len(thefts)
    assert Decimal(lead["amount"]) == money(sum(sum(each.owed.values()) for each in thefts))
    assert lead["date"] == (f"2024-03-{CHANGE_DAY}" if fraud == "change" else None)


def test_a_fast_fold_table_has_a_rate_of_its_own(tmp_path):
    pool = Month(3, "change", days=[CHANGE_DAY], hands_a_day=240)
    hands = [hand for hand in pool.hands if hand.startswith("Poker H") and "#1 is the" in hand]
    text = "\n\n".join(hands).replace("NLHGold", "Halley").replace("#HD2", "#HD3")
    (tmp_path / "hands.txt").write_text("\n\n".join([*month().hands[45:90], text]))
    done = call("investigate", "hands.txt", "--json", "--write-schedule", "out.toml", cwd=tmp_path)
    assert [each for each in json_lines(done) if "rake" in each["rule"]] == []
    rows = read_schedule((tmp_path / "out.toml").read_text()).rake
    assert {(row.games.table, row.percent) for row in rows} == {("NLHGold15", 5), ("Halley18", 6)}


def test_a_record_that_never_moves_the_button_has_one_group_for_all_its_tables(tmp_path):
    played = Month(3, days=[1], hands_a_day=240).hands
    hands = [hand for hand in played if hand.startswith("Poker H") and "#1 is the" in hand]
    hands[:5] = [hand.replace("NLHGold1", "NLHGold2") for hand in hands[:5]]
    (tmp_path / "hands.txt").write_text("\n\n".join(hands))
    said = " ".join(call("investigate", "hands.txt", cwd=tmp_path).stdout.split())
    assert "5%" in said and "fast-fold" not in said


def raked_by(*rates, days=4, hands_a_day=60):
    """Each of `rates` is a percent, a rounding and a cap, and lasts so many days."""
    rng, rows = random.Random(1), []
    for day in range(days * len(rates)):
        percent, rounding, cap = rates[day // days]
        for pot in (rng.randint(100, 6000) for _ in range(hands_a_day)):
            rake = min(cap, percent_of(pot, Decimal(percent), 1, Rounding(rounding)))
            rows.append((day, 6, pot, rake, 0, 0, len(rows)))
    return Rakes(*np.array(rows).T)


@pytest.mark.parametrize("rounding", Rounding)
@pytest.mark.parametrize(("percent", "cap"), [("5", 200), ("6.25", 40), ("3.5", 150)])
def test_the_rate_that_made_the_rakes_gives_them_all(percent, rounding, cap):
    hands = raked_by((percent, rounding, cap), hands_a_day=200)
    rate = fit(hands)
    assert (rate.exact(hands), rate.percent, rate.caps) == (800, Decimal(percent), ((6, cap),))


@pytest.mark.parametrize(
    "rates",
    [
        [("5", "down", 200), ("5", "down", 250)],
        [("5", "down", 200), ("4", "up", 200)],
        [("4", "down", 200), ("5", "down", 200), ("6", "down", 250)],
    ],
)
def test_each_change_of_rate_is_found_on_its_day(rates):
    found = [(period.hands.day[0], period.rate) for period in periods(raked_by(*rates))]
    assert found == [
        (4 * at, Rate(20 * int(percent), Rounding(rounding), ((6, cap),)))
        for at, (percent, rounding, cap) in enumerate(rates)
    ]


def test_a_cap_that_only_one_side_shows_is_no_change():
    """Six play on the first day and two on the second. A few pots of each day pay nothing."""
    rows = [
        (day, players, pot, min(cap, pot // 20) * (pot % 700 > 0), 0, 0, 0)
        for day, players, cap in ((0, 6, 200), (1, 2, 150))
        for pot in range(100, 6000, 50)
    ]
    (period,) = periods(Rakes(*np.array(rows).T))
    assert period.rate.caps == ((2, 150), (6, 200))


def test_rakes_that_follow_no_rate_give_none():
    hands = raked_by(("5", "down", 200))
    noise = np.random.default_rng(0).integers(0, 9, hands.size)
    (period,) = periods(hands._replace(rake=hands.rake + noise))
    assert not period.is_known
