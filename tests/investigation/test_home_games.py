"""A home game's ledger, and who a player is where a name does not tell."""

import json
import random
import re

import pytest

from builders.home_games import entries, hand
from builders.site_hands import (
    Deal,
    ignition,
    pokernow,
    pokernow_hand,
    pokernow_json,
    pokernow_log,
    written,
)
from support import call

NAMES = ("Ann", "Bo", "Cy")


def walk(number, stacks):
    """The button moves on, and the big blind wins a chip from the small."""
    button, small, big = (NAMES[(number + n - 1) % 3] for n in range(3))
    return hand(
        f"{small} posts a small blind of 1; {big} posts a big blind of 2",
        f"{button} folds; {small} folds; Uncalled bet of 1 returned to {big}",
        f"{big} collected 2 from pot",
        number=number,
        stacks=stacks,
        dealer=button,
    )


APPROVED = entries(
    *(f"The admin approved the player {n} participation with a stack of 100." for n in NAMES)
)
FIRST = [*APPROVED, *walk(1, (100, 100, 100))]  # It leaves 100, 99 and 101.
TOP_UP = entries(
    "WARNING: the admin queued the stack change for the player Bo adding 50 chips.",
    "The admin updated the player Bo stack from 99 to 149.",
)
ENDING = entries(
    "The player Ann passed the room ownership to Cy.",
    "The player Ann quits the game with a stack of 101.",
)
EVENING = [*FIRST, *TOP_UP, *walk(2, (100, 149, 101)), *ENDING]


def accounts(ledger):
    return {r.player: (r.buy_ins, r.cash_outs, r.stack, r.result) for r in ledger.players}


def changes(ledger):
    return [(c.player, c.was, c.now, c.made_by, c.admin) for c in ledger.changes]


def test_a_ledger_has_each_player_s_money_and_each_change_by_the_admin(inquire):
    found = inquire(pokernow_log(EVENING))
    (ledger,) = found.ledgers
    assert accounts(ledger) == {
        "Ann": ([100], [101], 0, 1),
        "Bo": ([100, 50], [], 149, -1),
        "Cy": ([100], [], 100, 0),
    }
    assert changes(ledger) == [("Bo", 99, 149, "admin", "Ann")]
    assert (ledger.balance, list(found.violations)) == ("balanced", [])


@pytest.mark.parametrize("stack", [149, 60])
def test_a_change_with_no_row_is_one_violation(inquire, stack):
    found = inquire(pokernow_log([*FIRST, *walk(2, (100, stack, 101))]))
    (ledger,) = found.ledgers
    assert [(v.rule, v.player, v.hand.number) for v in found.violations] == [
        ("stack-continuity", "Bo", "2")
    ]
    assert (ledger.balance, ledger.total) == ("unbalanced", stack - 99)


def test_missing_hands_accuse_nobody(inquire):
    found = inquire(pokernow_log([*FIRST, *walk(5, (90, 140, 101))]))
    (ledger,) = found.ledgers
    assert (ledger.balance, ledger.missing, list(found.violations)) == ("unknown", 3, [])


def test_overlapping_downloads_give_one_ledger_with_the_rows_of_the_longer(inquire):
    (ledger,) = inquire(pokernow_log(FIRST), pokernow_log(EVENING)).ledgers
    assert (ledger.hands, changes(ledger)) == (2, [("Bo", 99, 149, "admin", "Ann")])


def test_a_row_that_may_be_lost_between_two_downloads_accuses_nobody(inquire):
    found = inquire(pokernow_log(FIRST), pokernow_log(walk(2, (100, 60, 101)), 60))
    (ledger,) = found.ledgers
    assert (changes(ledger), list(found.violations)) == ([("Bo", 99, 60, "unknown", None)], [])


def test_a_download_from_days_later_is_another_game(inquire):
    later = pokernow_log(walk(2, (100, 60, 101)), 60).replace("2024-03-09", "2024-03-12")
    found = inquire(later, pokernow_log(FIRST))
    assert [(each.first.number, each.hands) for each in found.ledgers] == [("1", 1), ("2", 1)]


def test_a_game_s_json_and_its_log_are_the_same_hands(inquire):
    found = inquire(written(pokernow_json), written(pokernow))
    assert (found.scope.hands, found.scope.records, list(found.violations)) == (1, 2, [])


def test_json_does_not_say_who_changed_a_stack(inquire):
    hands = [pokernow_hand(Deal(number=str(n))) | {"startedAt": n << 20} for n in (1, 2)]
    found = inquire(json.dumps({"hands": hands}))
    (ledger,) = found.ledgers
    assert {change.made_by for change in ledger.changes} == {"unknown"}
    assert accounts(ledger)["Ann"] == ([1000], [70], 1070, 140)
    assert "stack-continuity" not in [each.rule for each in found.violations]


def test_a_player_is_followed_through_a_new_name_and_a_login(inquire):
    short = [row.replace("collected 2", "collected 1") for row in FIRST]
    login = 'The player "Cy @ new" changed the ID from cccccccccc to new because of a login.'
    later = [row.replace("Cy @ cccccccccc", "Di @ new") for row in walk(2, (100, 99, 100))]
    found = inquire(pokernow_log([*short, login, *later]))
    (ledger,) = found.ledgers
    assert [(row.player, row.other_names, row.hands) for row in ledger.players][-1] == (
        "Di",
        ["Cy"],
        2,
    )
    assert found.scope.players == 3
    as_di = inquire(pokernow_log([*short, login, *later]), player="Di")
    assert (as_di.scope.hands, [row.player for row in as_di.owed]) == (2, ["Di"])


def test_one_of_two_namesakes_is_chosen_by_id(inquire):
    later = [row.replace("cccccccccc", "other") for row in walk(2, (100, 99, 101))]
    log = pokernow_log([*FIRST, *later])
    assert [inquire(log, player=name).scope.hands for name in ("Cy", "Cy @ other")] == [2, 1]


def test_the_ledger_is_printed_in_each_form(tmp_path):
    (tmp_path / "log.csv").write_text(pokernow_log(EVENING), "utf-8")
    done = call("investigate", "log.csv", "--html", "report.html", cwd=tmp_path)
    sentence = "Ann, as the admin, changed the stack of Bo from 99 to 149."
    assert sentence in done.stdout and sentence in (tmp_path / "report.html").read_text("utf-8")
    lines = call("investigate", "log.csv", "--json", "--notes", cwd=tmp_path).stdout.splitlines()
    ledger = [line for line in map(json.loads, lines) if line["rule"] == "ledger"]
    results = [(line["player"], line["amount"]) for line in ledger]
    assert results == [(None, "0"), ("Ann", "1"), ("Cy", "0"), ("Bo", "-1")]


POSITIONS = ("Dealer", "Small Blind", "Big Blind", "UTG")


def ignition_walk(number, stacks, table="TBL#7"):
    """Seat `number` has the button, and the big blind wins a dollar."""
    names = [POSITIONS[(seat - number) % 4] for seat in range(1, 5)]
    when = f"2025-03-09 14:1{number}:30"
    return "\n".join(
        [
            f"Ignition Hand #{9000 + 17 * number} {table} HOLDEM No Limit - {when}",
            *(f"Seat {n + 1}: {name} (${stacks[n]} in chips)" for n, name in enumerate(names)),
            "Dealer : Set dealer\nSmall Blind : Small Blind $1\nBig Blind : Big blind $2",
            "*** HOLE CARDS ***\nUTG : Folds\nDealer : Folds\nSmall Blind : Folds",
            "Big Blind : Hand result $3\n*** SUMMARY ***\n\n",
        ]
    )


@pytest.mark.parametrize(
    ("stacks", "table", "accused"),
    [
        ((50, 59, 71, 80), "TBL#7", []),
        ((45, 59, 71, 80), "TBL#7", ["UTG"]),
        ((50, 59, 71, 33), "TBL#7", []),  # A newcomer may have taken the big blind's seat.
        ((45, 59, 71, 80), "Zone Poker ID#7", []),
    ],
)
def test_at_ignition_a_stack_is_followed_by_its_seat(inquire, stacks, table, accused):
    found = inquire(ignition_walk(1, (50, 60, 70, 80), table) + ignition_walk(2, stacks, table))
    assert [violation.player for violation in found.violations] == accused
    assert found.scope.players == 0


def test_what_two_players_in_one_position_are_owed_is_not_added_up(inquire):
    hands = [written(ignition, cy="Big Blind", winner="Cy", number=n) for n in ("7001", "7002")]
    found = inquire("\n".join(hands).replace("2024", "2015"))
    owed = {row.player: row.amount for row in found.owed}
    assert owed == {"Hero": 260, "Big Blind #7001": -130, "Big Blind #7002": -130}


def test_the_leads_that_need_every_hole_card_run_on_ignition(tmp_path):
    rng, deck = random.Random(1), [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]

    def shuffled(number):
        cards = dict(zip(deck, rng.sample(deck, 52), strict=True))
        text = written(ignition, cy="Big Blind", number=str(number))
        return re.sub(r"\b[2-9TJQKA][cdhs]\b", lambda card: cards[card[0]], text)

    hands = map(shuffled, range(7001, 7031))
    (tmp_path / "hands.txt").write_text("\n".join(hands), "utf-8")
    checks = call("investigate", tmp_path / "hands.txt").stdout
    assert "Decisions with every seat's cards known: 270 in 30 hands" in checks
