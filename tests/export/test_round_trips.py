"""PHH and Open Hand History read back to the same results, here and in PokerKit."""

import json
import random
import tomllib
from collections import Counter

import pytest

import cardspeak
from builders.random_hands import Dealer, with_incidents
from builders.site_hands import LAYOUTS, pokerstars, written
from export.exporting import add, check_with_pokerkit, read_back, short_real_files
from export.varied_hands import varied
from support import FLOP, RIVER, TURN, checked_down, many, needs_corpus, phh

TO_SHOWDOWN = ("p3 f", "p1 cc", "p2 cc", *checked_down("p1", "p2"))


def reasons(counts):
    return Counter(hand.reason for hand in counts.left_out_now)


def only_hand(out):
    (path,) = out.glob("part-*")
    text = path.read_text("utf-8")
    return json.loads(text)["ohh"] if path.suffix == ".ohh" else tomllib.loads(text)["1"]


def test_the_cases_in_standard_phh(cases, out):
    counts, reports = read_back(cases, out, "phh")
    check_with_pokerkit(out, reports)
    assert counts.exported >= 45
    assert {"clean", "faulty", "undetermined"} == {report.verdict for report in reports}
    why = {hand.hand: hand.reason for hand in counts.left_out_now}
    assert why["bet-over-the-stack"] == "irregular"
    assert why["early-bet-binds"] == "incident"
    assert why["record-stops-early"] == "unfinished"
    assert why["small-bet-covers-everyone"] == "betting"
    assert why["banker-wins-ties"] == "thirteen"


def test_extended_phh_takes_every_poker_case(cases, out):
    counts, _ = read_back(cases, out, "phh", extended=True)
    others = {h.hand for h in counts.left_out_now if h.reason not in ("thirteen", "open-face")}
    assert others == {"closed-hand-rules-are-unsupported"}  # An open-face hand.
    assert reasons(counts).keys() == {"thirteen", "open-face", "unsupported"}


def test_the_cases_in_open_hand_history(cases, out):
    counts, reports = read_back(cases, out, "ohh")
    assert counts.exported >= 65
    assert "bet-over-the-stack" in {report.hand for report in reports}


def test_pokerkit_replays_random_hands_to_our_results(store, tmp_path, out):
    rng = random.Random(9)
    add(store, tmp_path, many(varied(rng) for _ in range(60)))
    counts, reports = read_back(store, out, "phh")
    check_with_pokerkit(out, reports)
    assert counts.exported > 30


def test_any_random_hand_is_extended_phh_and_any_but_short_deck_is_ohh(store, tmp_path, out):
    rng = random.Random(9)
    dealers = [Dealer(rng) for _ in range(30)]
    add(store, tmp_path, many(d.text(finishing_stacks=d.finishing_stacks()) for d in dealers))
    counts, _ = read_back(store, out, "ohh")
    assert reasons(counts) == {"game": sum("S" in dealer.variant for dealer in dealers)}
    add(store, tmp_path, many(with_incidents(rng, dealer) for dealer in dealers))
    counts, _ = read_back(store, tmp_path / "phh", "phh", extended=True)
    assert (counts.exported, counts.left_out) == (60, 0)


@pytest.mark.parametrize("form", ["phh", "ohh"])
def test_every_site_layout(form, store, tmp_path, out):
    add(store, tmp_path, *(written(each, number=f"70{n}") for n, each in enumerate(LAYOUTS)))
    counts, reports = read_back(store, out, form)
    # WPN's older layout does not name the limit, and standard PHH must.
    reasons = [hand.reason for hand in counts.left_out_now]
    assert reasons == (["unknown-limit"] if form == "phh" else [])
    assert counts.exported == len(LAYOUTS) - len(reasons)
    if form == "phh":
        check_with_pokerkit(out, reports)


@pytest.mark.parametrize("form", ["phh", "ohh"])
def test_house_rules_rake_and_odd_names_survive(form, store, tmp_path, out):
    names = ['a "b" \\c', "陳\n\u2028[2]", '"ohh": {']
    rules = {"extends": "online", "chip": "0.05", "rake": {"percent": 5, "cap": 3}}
    shown = ("p1 sm AsAh", "p2 sm KsKh")
    stacks = [1008, 990, 1000]
    add(
        store,
        tmp_path,
        phh(*TO_SHOWDOWN, *shown, players=names, finishing_stacks=stacks, _rules=rules),
    )
    _, (report,) = read_back(store, out, form)
    assert list(report.net) == names
    assert (report.rake, sum(report.owed.values()), report.verdict) == (1, 1, "faulty")


def test_a_stated_rake_is_not_taken_for_a_doubtful_one(store, tmp_path, out):
    text = phh(*TO_SHOWDOWN, "p1 sm AsAh", "p2 sm KsKh", finishing_stacks=[1007, 990, 1000])
    add(store, tmp_path, text, text + "_stated_rake = 3\n", text + "_stated_rake = 1\n")
    _, reports = read_back(store, out, "phh")
    assert [(each.verdict, each.rake, each.owed) for each in reports] == [
        ("undetermined", 3, {}),
        ("clean", 3, {}),
        ("faulty", 1, {"p1": 2}),
    ]


def test_what_phh_has_no_place_for_is_commentary(store, tmp_path, out):
    add(store, tmp_path, phh("p3 f", "p3 sm QsQh", "p1 f", "p2 sm Ks", FLOP, holes=["????"] * 3))
    check_with_pokerkit(out, read_back(store, out, "phh")[1])
    hand = only_hand(out)
    assert hand["actions"][3:] == ["p3 f", "# p3 sm QsQh", "p1 f", "# p2 sm Ks", f"# {FLOP}"]
    assert "finishing_stacks" not in hand


def test_a_winner_who_never_showed_gets_a_line_that_says_so(store, tmp_path, out):
    add(store, tmp_path, phh("p3 f", "p1 cbr 1000", "p2 cc", FLOP, TURN, RIVER))
    check_with_pokerkit(out, read_back(store, out, "phh")[1])
    assert only_hand(out)["actions"][-1] == "p1 sm AsAh # as dealt: the record shows no cards"


@pytest.mark.parametrize(
    ("when", "start"),
    [
        ({"time": "20:15:30", "time_zone_abbreviation": "ET"}, "2024-07-02T00:15:30Z"),
        ({"time": "20:15:30", "time_zone": "Asia/Taipei"}, "2024-07-01T12:15:30Z"),
        ({"time": "20:15:30", "time_zone": "../../nowhere"}, "2024-07-01"),
        ({"time": "20:15:30"}, "2024-07-01"),
        ({"time_zone": "Asia/Taipei"}, "2024-07-01"),
    ],
)
def test_only_a_time_of_known_zone_is_given_as_utc(when, start, store, tmp_path, out):
    add(store, tmp_path, phh("p3 f", "p1 f", year=2024, month=7, day=1, **when))
    store.export(out, "ohh")
    assert only_hand(out)["start_date_utc"] == start


def test_open_hand_history_gives_what_each_action_adds(store, tmp_path, out):
    add(
        store,
        tmp_path,
        phh("p3 cbr 30", "p1 cbr 1000", "p2 f", "p3 f", finishing_stacks=[1038, 990, 970]),
    )
    store.export(out, "ohh")
    hand = only_hand(out)
    (preflop,) = hand["rounds"]
    assert [
        (a["action"], a["amount"], a["is_allin"]) for a in preflop["actions"] if "amount" in a
    ] == [
        ("Post SB", 5, False),
        ("Post BB", 10, False),
        ("Raise", 30, False),
        ("Raise", 995, True),
    ]
    wins = [{"player_id": 0, "win_amount": 68}]
    assert hand["pots"] == [{"number": 0, "amount": 70, "rake": 2, "player_wins": wins}]


def test_open_hand_history_keeps_the_amounts_of_bets_that_had_no_effect(store, tmp_path, out):
    add(store, tmp_path, phh("p3 f", "p3 cbr 30", "p3 cbr 70", "p1 f"))
    store.export(out, "ohh")
    (preflop,) = only_hand(out)["rounds"]
    assert [a["amount"] for a in preflop["actions"] if a["action"] == "Raise"] == [30, 40]


def test_a_hand_that_would_read_back_otherwise_is_left_out(store, tmp_path, out):
    fine = phh("p3 cbr 0.00000025", "p1 f", "p2 f", blinds=("0.00000005", "0.0000001"))
    add(store, tmp_path, fine, written(pokerstars))
    counts, _ = read_back(store, out, "ohh")
    assert [(hand.hand, hand.reason) for hand in counts.left_out_now] == [("input-0", "changed")]
    assert read_back(store, tmp_path / "phh", "phh")[0].left_out == 0


@needs_corpus
def test_real_hands_of_every_site(store, tmp_path):
    store.import_hands(*short_real_files()[::2])
    poker = sum(hand.verdict != cardspeak.Verdict.UNSUPPORTED for hand in store.hands())
    counts, reports = read_back(store, tmp_path / "phh", "phh")
    check_with_pokerkit(tmp_path / "phh", reports)
    unknown_limit = sum(hand.reason == "unknown-limit" for hand in counts.left_out_now)
    assert counts.exported > 0.7 * (poker - unknown_limit)
    assert read_back(store, tmp_path / "ohh", "ohh")[0].exported > 0.85 * poker
