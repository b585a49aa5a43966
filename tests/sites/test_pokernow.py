"""What is particular to PokerNow's log and JSON, on invented hands."""

import csv
import io
import json

import pytest

import cardspeak
from builders.home_games import ANN, BO, CY, hand, walk
from builders.site_hands import Deal, pokernow, pokernow_hand, pokernow_json, pokernow_log, written
from cardspeak.formats.input import limits
from cardspeak.formats.input.detect import read_text
from cardspeak.services.api.store import Store
from support import audit_one, violations_in

BLINDS = "Bo posts a small blind of 1; Cy posts a big blind of 2"
BLIND_SIZES = (("small", 1), ("big", 2))
CHECKED_DOWN = (
    "Flop:  [2♣, 7♦, 10♥]; Cy checks; Ann checks; Turn: 2♣, 7♦, 10♥ [J♦]; Cy checks; Ann checks; "
    "River: 2♣, 7♦, 10♥, J♦ [3♦]; Cy checks; Ann checks"
)


def audited(*entries, **options):
    return audit_one(pokernow_log(hand(*entries, **options)))


def facts_in(text):
    return [record.facts for record in read_text(text, "log")]


def saved(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue()


def rounded(rows):
    return [[entry, at, f"{int(order):.5E}"] for entry, at, order in rows]


def at_one_time(rows):
    return [[entry, rows[-1][1], order] for entry, _, order in rows]


SPREADSHEETS = {
    "semicolons, a BOM, oldest first": lambda top, rows: "\ufeff" + saved([top, *rows[::-1]], ";"),
    "tabs": lambda top, rows: saved([top, *rows], "\t"),
    "sorted by entry": lambda top, rows: saved([top, *sorted(rows)]),
    "order rounded": lambda top, rows: saved([top, *rounded(rows)]),
    "order rounded, times tied": lambda top, rows: saved([top, *rounded(at_one_time(rows))[::-1]]),
    "times rewritten": lambda top, rows: saved([top, *([e, "3/9/24", n] for e, _, n in rows)]),
    "a title, other columns": lambda _, rows: saved(
        [["Friday"], ["", "Order", "At", "Entry"], *([0, *row[::-1]] for row in rows)]
    ),
    "a row of totals": lambda top, rows: saved([top, *rows, ["Total", "", "9"]]),
    "no heading": lambda _, rows: saved(rows),
    "pasted twice": lambda top, rows: saved([top, *rows, top, *rows]),
    "each row in one cell": lambda top, rows: saved([[saved([r]).strip()] for r in (top, *rows)]),
    "taken for Windows-1252": lambda top, rows: saved([top, *rows]).encode().decode("cp1252"),
}


@pytest.mark.parametrize("how", SPREADSHEETS)
def test_a_log_that_has_been_through_a_spreadsheet_is_the_same(how):
    text = written(pokernow)
    top, *rows = csv.reader(io.StringIO(text))
    assert facts_in(SPREADSHEETS[how](top, rows)) == facts_in(text)


def test_overlapping_downloads_are_the_same_hands(tmp_path):
    hands = [walk(n, (100, 101 - n, 99 + n)) for n in range(1, 5)]
    early, late = tmp_path / "early.csv", tmp_path / "late.csv"
    early.write_text(pokernow_log([*hands[0], *hands[1], *hands[2]]), "utf-8")
    late.write_text(pokernow_log([*hands[1], *hands[2], *hands[3]], len(hands[0])), "utf-8")
    with Store(tmp_path / "hands.db", write=True) as store:
        summary = store.import_hands(early, late)
    assert (summary.imported, summary.duplicates, summary.conflicts) == (4, 2, 0)


def test_a_log_that_begins_in_a_hand_says_so_and_reads_the_rest():
    reports = cardspeak.audit_text(pokernow_log([*walk(1)[3:], *walk(2)]))
    assert [(r.hand, r.verdict) for r in reports] == [("1", "unreadable"), ("2", "clean")]


def test_a_hand_that_is_dealt_again_spoils_only_itself():
    reports = cardspeak.audit_text(pokernow_log([*walk(1)[:4], *walk(1)]))
    assert [report.verdict for report in reports] == ["undetermined", "clean"]


def test_missed_blinds_are_dead_and_live_and_count_a_blind_already_posted():
    report = audited(
        f"{BLINDS}; Bo posts a missing small blind of 1; Bo posts a missed big blind of 2",
        "Ann folds; Bo raises to 6; Cy folds; Uncalled bet of 4 returned to Bo",
        "Bo collected 5 from pot",
    )
    assert (report.verdict, report.net) == ("clean", {"Ann": 0, "Bo": 2, "Cy": -2})


def test_heads_up_the_small_blind_straddles_and_the_big_blind_acts_first():
    report = audited(
        "Ann posts a small blind of 1; Bo posts a big blind of 2; Ann posts a straddle of 4",
        "Bo raises to 6; Ann folds; Uncalled bet of 2 returned to Bo; Bo collected 8 from pot",
        stacks=(100, 100),
    )
    assert (report.verdict, report.net) == ("clean", {"Ann": -4, "Bo": 4})


@pytest.mark.parametrize(("row", "verdict"), [("Dead Small Blind; ", "clean"), ("", "faulty")])
def test_only_a_dead_small_blind_may_go_unposted(row, verdict):
    play = "Ann folds; Bo folds; Uncalled bet of 2 returned to Cy; Cy collected 0 from pot"
    assert audited(f"{row}Cy posts a big blind of 2; {play}").verdict == verdict


def test_the_order_on_the_flop_places_a_dead_button():
    report = audited(
        f"{BLINDS}; Ann calls 2; Bo calls 2; Cy checks; Flop:  [2♣, 7♦, 10♥]",
        "Ann bets 2; Bo folds; Cy folds; Uncalled bet of 2 returned to Ann",
        "Ann collected 6 from pot",
        dealer=None,
    )
    assert (report.verdict, report.net["Ann"]) == ("clean", 4)


@pytest.mark.parametrize("wager", ["raises to 3", "calls 4", "raises to 4"])
def test_a_short_big_blind_may_be_matched_if_nobody_has_more(wager):
    report = audited(
        f"Bo posts a small blind of 2; Cy posts a big blind of 3 and go all in; Ann {wager}",
        "Bo folds",
        stacks=(100, 3, 3),
        ends=False,
    )
    assert violations_in(report) == []


@pytest.mark.parametrize(("winner", "verdict"), [("Cy", "clean"), ("Ann", "faulty")])
def test_each_board_of_a_bomb_pot_has_its_own_winner(winner, verdict):
    report = audited(
        "Bo posts a bet of 4 (bomb pot bet); Cy calls 4 (bomb pot bet); Ann calls 4 (bomb pot bet)",
        "Flop:  [2♣, 7♦, 10♥]; Flop (second board):  [K♣, 8♦, 4♥]",
        "Bo checks; Cy bets 96 and go all in; Ann calls 96 and go all in; Bo folds",
        "Ann shows a A♠, A♥.; Cy shows a K♠, K♥.",
        "Turn: 2♣, 7♦, 10♥ [J♦]; Turn (second board): K♣, 8♦, 4♥ [5♠]",
        "River: 2♣, 7♦, 10♥, J♦ [3♦]; River (second board): K♣, 8♦, 4♥, 5♠ [Q♠]",
        f"Ann collected 102 from pot; {winner} collected 102 from pot",
    )
    assert (report.verdict, report.net) == (verdict, {"Ann": 2, "Bo": -4, "Cy": 2})


def test_a_call_of_the_wrong_total_is_caught():
    report = audited(f"{BLINDS}; Ann raises to 6; Bo calls 5", ends=False)
    assert violations_in(report) == [("call-amount", "Bo")]


def test_a_blind_is_held_to_the_size_that_was_announced():
    announced = [f"The game's {b} blind was changed from 5 to {n}." for b, n in BLIND_SIZES]
    odd = hand("Bo posts a small blind of 1; Cy posts a big blind of 3", number=3, ends=False)
    *_, report = cardspeak.audit_text(pokernow_log([*announced, *walk(1), *walk(2), *odd]))
    assert violations_in(report) == [("forced-bet", "Cy")]


def test_a_hand_shown_after_the_end_was_mucked():
    entries = hand(
        f"{BLINDS}; Ann calls 2; Bo folds; Cy checks; {CHECKED_DOWN}",
        "Cy shows a K♠, K♥.; Cy collected 5 from pot with Pair",
    )
    late = [f"{ANN} shows a A♠.", f"{ANN} shows a A♥.", "Undealt cards:  [4♠]"]
    report = audit_one(pokernow_log([*entries, *late]))
    assert (report.verdict, report.net["Cy"]) == ("clean", 3)
    assert [finding.rule for finding in report.findings] == ["mucked-winner"]


@pytest.mark.parametrize(("won", "faults"), [(12, []), (13, [("side-bet", None)]), (None, [])])
def test_a_side_bet_is_in_the_net_and_must_balance(won, faults):
    paid = [f"{each} paid 6 for the 7-2 bounty to {CY}" for each in (ANN, BO)]
    collected = [f"{CY} collected {won} from the 7-2 bounty"] if won else []
    report = audit_one(pokernow_log([*walk(1), *paid, *collected]))
    assert violations_in(report) == faults
    assert report.net == {"Ann": -6, "Bo": -7, "Cy": 1 + (won or 12)}


def test_a_login_in_the_middle_of_a_hand_changes_nothing():
    entries = walk(1)
    login = f'The player "Bo @ new" changed the ID from {BO[6:-1]} to new because of a login.'
    entries[5:6] = [login, '"Bo @ new" folds']
    assert audit_one(pokernow_log(entries)).net == {"Ann": 0, "Bo": -1, "Cy": 1}


def test_two_players_of_one_name_are_told_apart_by_their_ids():
    report = audit_one(pokernow_log(walk(1)).replace("Bo @", "Cy @"))
    assert report.net == {"Ann": 0, "Cy @ bbbbbbbbbb": -1, "Cy @ cccccccccc": 1}


def test_one_show_says_whose_cards_the_whole_log_gives():
    hands = [walk(1), walk(2)]
    hands[0].insert(2, "Your hand is 9♣, 4♥")
    hands[1].insert(2, "Your hand is 10♠, 2♦")
    first, _ = facts_in(pokernow_log([*hands[0], *hands[1], f"{BO} shows a 10♠."]))
    known = [fact.seat for fact in first if getattr(fact, "cards", (52,))[0] < 52]
    assert known == [first[0].players.index("Bo")]


def test_json_has_cents_side_bets_and_a_bet_written_as_a_call():
    game = pokernow_hand(Deal()) | {"cents": True}
    events = [event["payload"] for event in game["events"]]
    events[6:8] = [{"type": 7, "seat": 3, "value": 20}, {"type": 7, "seat": 1, "value": 20}]
    events[-1]["value"] += 40
    events.append({"type": 18, "paidBounties": [[2, 50]], "receivedBounties": [[1, 50]]})
    game["events"] = [{"payload": event} for event in events]
    report = audit_one(json.dumps({"hands": [game]}))
    nets = {name: str(net) for name, net in report.net.items()}
    assert (report.verdict, nets) == ("clean", {"Ann": "1.40", "Bo": "-0.60", "Cy": "-0.80"})


def test_json_lists_a_stack_without_its_dead_blind():
    game = pokernow_hand(Deal(to=1000))
    events = [event for event in game["events"] if event["payload"]["type"] != 0]
    game["events"] = [{"payload": {"type": 5, "seat": 1, "value": 10}}, *events]
    events[-1]["payload"]["value"] += 10
    report = audit_one(json.dumps({"hands": [game]}))
    assert (report.verdict, report.net["Ann"]) == ("clean", 1010)


def test_an_unknown_json_event_accuses_nobody():
    text = written(pokernow_json).replace('"type": 8', '"type": 40')
    assert audit_one(text).verdict == "undetermined"


@pytest.mark.parametrize("layout", [pokernow, pokernow_json])
def test_a_file_that_is_too_large_to_hold_is_refused(layout):
    padding = (" " * 100_000 + "\n") * (limits.WHOLE_FILE_CHARS // 100_000 + 1)
    (report,) = cardspeak.audit_text(written(layout) + padding)
    assert report.verdict == "unreadable" and "over the limit" in report.cause.message
