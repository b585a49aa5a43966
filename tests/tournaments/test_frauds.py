"""A seeded multi-table tournament: the honest one raises nothing, and each fraud is found."""

import re
from decimal import Decimal

import pytest

from support import CORPUS, call, json_lines, needs_corpus, phh
from tournaments.mtt import FRAUDS, NUMBER, Tournament
from tournaments.trials import KINDS, Record, false_alarms, is_found


def small(**options):
    """Two tables, so that players are moved."""
    return Tournament(1, players=12, **options)


def whole(tournament):
    return Record(tournament.text(), tournament.summary())


@pytest.mark.parametrize("kind", KINDS)
def test_an_honest_tournament_raises_nothing_even_in_part(kind):
    tournament = small(**KINDS[kind])
    assert false_alarms(tournament, every=9) == []
    left_out = whole(tournament).unchecked(tournament.schedule())
    assert left_out - {"some-places", "summary"} == {"accounts"}


@pytest.mark.parametrize("fraud", FRAUDS)
def test_each_fraud_is_found_with_its_player_and_amount(fraud):
    assert is_found(small(fraud=fraud), FRAUDS[fraud])


@pytest.mark.parametrize("fraud", ["lost-at-move", "minted-round", "short-prize"])
def test_a_finished_summary_stands_in_for_the_terms(fraud):
    tournament = small(fraud=fraud)
    player, amount = tournament.planted
    due = ("prize-pool", None) if fraud == "short-prize" else ("stack-continuity", player)
    assert whole(tournament).findings() == [(*due, amount)]


def test_with_neither_terms_nor_summary_a_move_is_listed_as_not_checked():
    record = Record(small(fraud="lost-at-move").text())
    assert record.findings() == []
    assert {"moves", "chip-total", "places", "prizes", "pool", "summary"} <= record.unchecked()


def test_a_rebuy_that_the_terms_do_not_count_shows_in_the_total():
    tournament = small(**KINDS["rebuys"])
    record = Record(tournament.text())
    tournament.sold["rebuy"] -= 1
    terms = tournament.schedule().replace("payouts", "_payouts")
    assert record.findings(terms) == [("chip-total", None, 1500)]


def two_walks(blinds, stacks):
    """Cy's big blind of 1,000 wins the small one, and then it is Ann's turn to post."""

    def walk(number, players, blinds, stacks):
        table = {"players": players, "blinds_or_straddles": blinds, "starting_stacks": stacks}
        where = {"hand": number, "table": "1", "_tournament": "9"}
        return f"[{number}]\n" + phh("p3 f", "p1 f", min_bet=1000, **table, **where)

    first = walk(1, ["Bo", "Cy", "Ann"], [500, 1000, 0], [5000, 5000, 700])
    return Record(first + walk(2, ["Cy", "Ann", "Bo"], blinds, stacks))


def test_a_big_blind_that_is_all_its_player_has_is_no_lower_level():
    assert two_walks([500, 700, 0], [5500, 700, 4500]).findings() == []
    assert two_walks([500, 600, 0], [5500, 700, 4500]).findings() == [("blind-level", None, 400)]


def test_an_add_on_may_be_worth_only_a_few_big_blinds():
    record = two_walks([500, 1000, 0], [5500, 700, 6500])
    assert record.findings() == []
    assert record.findings('[[tournament]]\nid = "9"\n') == [("stack-continuity", "Bo", 2000)]


def test_a_fixed_bounty_that_is_never_paid_is_found_beside_those_that_are():
    text = small(bounties="fixed").text()
    hand = next(each for each in text.split("\n\n\n") if each.count(" bounty for") == 1)
    line = re.search(r"(.*) wins the \$5.00 bounty.*\n", hand)
    assert Record(text.replace(line[0], "")).findings() == [("bounty", line[1], 5)]


def test_a_deal_excuses_the_prizes_but_not_the_pool():
    tournament = small(fraud="short-prize")
    terms = tournament.schedule() + "deal = true\n"
    assert whole(tournament).findings(terms) == [("prize-pool", None, Decimal("3.10"))]


def test_a_pool_under_the_guarantee_is_found():
    tournament = small()
    terms = tournament.schedule().replace("payouts", "guarantee = 100\n_payouts")
    assert whole(tournament).findings(terms) == [("prize-pool", None, 40)]


def test_hands_with_another_buy_in_are_another_tournament():
    other = Tournament(2, players=6).text().replace("$5.00+$5.00", "$9.00+$5.00")
    tournament = small()
    record = Record(tournament.text(), other.replace("Hand #25", "Hand #26"), tournament.summary())
    reports = record.reports(tournament.schedule())
    assert [(each.is_whole, each.found.faults) for each in reports] == [(True, []), (False, [])]


def test_investigate_takes_files_and_a_schedule(tmp_path):
    tournament = small(fraud="short-prize")
    hands, summary, terms = tournament.write(tmp_path)
    done = call("investigate", summary, "--schedule", terms, "--json", "--notes")
    prize, pool, *notes = json_lines(done)
    assert (done.returncode, done.stderr) == (1, "")
    assert (prize["player"], Decimal(prize["amount"])) == tournament.planted
    assert (pool["rule"], pool["hand"], pool["tournament"]) == ("prize-pool", None, NUMBER)
    assert {"chip-total", "blind-level"} <= {note["check"] for note in notes}

    report = tmp_path / "report.html"
    done = call("investigate", hands, summary, "--schedule", terms, "--html", report)
    for text in (done.stdout, report.read_text("utf-8")):
        assert "3.10 is missing" in text and "Whether money reached an account" in text


def test_chips_lost_at_the_owners_move_are_a_lead_in_their_export(tmp_path):
    tournament = small(fraud="lost-at-move")
    player, amount = tournament.planted
    hands = tournament.write(tmp_path, owner=player)[0]
    (line,) = json_lines(call("investigate", hands, "--json"))
    assert (line["rule"], line["severity"], line["player"]) == ("stack-continuity", "lead", player)
    assert Decimal(line["amount"]) == amount

    before, after = hands.read_text().split(f"#{line['hand']}:")
    late = re.sub(r"2024/03/0\d \d\d:", "2024/03/02 00:", after.partition("\n\n")[0] + "\n")
    (report,) = Record(f"{before}#{line['hand']}:{late}").reports()
    assert (report.found.faults, len(report.found.gaps)) == ([], 1)


def test_a_round_gain_at_the_owners_move_is_a_lead_too():
    tournament = small(fraud="lost-at-move")
    player, _ = tournament.planted
    record = Record(tournament.text(player))
    (fault,) = record.reports()[0].found.faults
    at = [hand.summary.ref.id for hand in record.hands].index(fault.hands[0].id)
    arrival = tournament.text(player).split("\n\n\n")[: at + 1]
    stack = re.search(rf"{player} \((\d+)", arrival[-1])
    arrival[-1] = arrival[-1].replace(stack[0], f"{player} ({int(stack[1]) + 325 + 5000}")
    assert Record("\n\n\n".join(arrival)).findings() == [("stack-continuity", player, 5000)]


@needs_corpus
def test_real_summaries_are_all_read_and_raise_nothing():
    done = call("investigate", CORPUS / "summaries", "--json", "--notes")
    assert done.returncode == 0
    assert len({line["tournament"] for line in json_lines(done)}) == 38
