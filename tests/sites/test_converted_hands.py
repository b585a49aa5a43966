"""Open Hand History as converters write it: many rooms' customs, and amounts in several styles."""

import json
import random
from decimal import Decimal
from itertools import product

import pytest

import cardspeak
from builders.random_hands import DECK
from support import audit_one, call, phh, violations_in

NAMES = ["Ann", "Bo", "Cy", "Di"]
VERBS = {
    "sb": "Post SB",
    "bb": "Post BB",
    "dead": "Post Dead",
    "extra": "Post Extra Blind",
    "dealt": "Dealt Cards",
    "shows": "Shows Cards",
    "mucks": "Mucks Cards",
}
STREETS = ("Preflop", "Flop", "Turn", "River", "Showdown")
BLINDS = "Bo sb 1; Cy bb 2"
CALLED = f"{BLINDS}; Di fold; Ann raise 6; Bo fold; Cy call 4"
CHECKS = "Cy check; Ann check"
CHECKED_DOWN = f"Flop 2c 7d 9h; {CHECKS}; Turn Jd; {CHECKS}; River 3d; {CHECKS}; Showdown"
ALL_IN = f"{BLINDS}; Di fold; Ann raise 100; Bo fold; Cy call 98"
SHOWN = "Showdown; Ann shows As Ah; Cy shows Ks Kh"


def hand(play, wins, *, stacks=(100, 100, 100, 100), pot=None, rake=0, cards=None, **fields):
    """Ann has the button. The pot is what was won, unless it is given."""
    rounds = [{"street": "Preflop", "cards": [], "actions": []}]
    for step in play.split("; "):
        first, *rest = step.split()
        if first in STREETS:
            rounds.append({"street": first, "cards": rest, "actions": []})
            continue
        verb, *rest = rest
        action = {"player_id": NAMES.index(first), "action": VERBS.get(verb, verb.title())}
        has_cards = verb in ("dealt", "shows", "mucks")
        action |= {"cards": rest} if has_cards else {"amount": float(rest[0]) if rest else 0}
        rounds[-1]["actions"].append(action)
    players = [
        {"id": at, "seat": at + 1, "name": NAMES[at], "starting_stack": stack}
        | ({"cards": cards[at].split()} if cards else {})
        for at, stack in enumerate(stacks)
    ]
    won = [{"player_id": NAMES.index(name), "win_amount": chips} for name, chips in wins.items()]
    return {
        "site_name": "PokerStars",
        "game_number": "1",
        "game_type": "Holdem",
        "bet_limit": {"bet_type": "NL"},
        "currency": "USD",
        "dealer_seat": 1,
        "small_blind_amount": 1,
        "big_blind_amount": 2,
        "players": players,
        "rounds": rounds,
        "pots": [{"amount": pot or sum(wins.values()), "rake": rake, "player_wins": won}],
        **fields,
    }


def audit(*arguments, **fields):
    return audit_one(json.dumps({"ohh": hand(*arguments, **fields)}))


def net(report):
    assert report.verdict == "clean", [found.message for found in report.findings]
    return {name: chips for name, chips in report.net.items() if chips}


ANN_WINS = {"Ann": 7, "Bo": -1, "Cy": -6}


@pytest.mark.parametrize("indent", [None, 1])
def test_keys_may_come_in_any_order(indent):
    played = hand(f"{CALLED}; {CHECKED_DOWN}; Ann shows As Ah", {"Ann": 13})
    hands = [{"id": "a", "ohh": played, "tags": []}, {"id": "b", "ohh": played}]
    text = json.dumps(hands, indent=indent, sort_keys=True)
    assert list(map(net, cardspeak.audit_text(text))) == [ANN_WINS, ANN_WINS]


@pytest.mark.parametrize("called", [14, 20])
@pytest.mark.parametrize("raised", [18, 20])
def test_calls_and_raises_may_each_be_totals_or_chips_added(called, raised):
    play = f"{BLINDS}; Di fold; Ann raise 6; Bo fold; Cy raise {raised}; Ann call {called}"
    report = audit(f"{play}; {CHECKED_DOWN}; Ann shows As Ah", {"Ann": 41})
    assert net(report) == {"Ann": 21, "Bo": -1, "Cy": -20}


def test_an_all_in_call_for_less_may_be_a_total():
    play = f"{BLINDS}; Di fold; Ann raise 100; Bo fold; Cy call 40"
    board = "Flop 2c 7d 9h; Turn Jd; River 3d"
    report = audit(f"{play}; {board}; {SHOWN}", {"Ann": 81}, stacks=(100, 100, 40, 100))
    assert net(report) == {"Ann": 41, "Bo": -1, "Cy": -40}


TEN_FOUR = {"site_name": "Ten-Four", "cards": ["As Ah", "4c 5c", "Ks Kh", "8d 2d"]}


def test_hole_cards_may_be_given_with_the_players_and_never_shown():
    play = f"{BLINDS}; Di fold; Ann raise 6; Bo fold; Cy call 6; {CHECKED_DOWN}"
    assert net(audit(play, {"Ann": 12.35}, pot=13, rake=0.65, **TEN_FOUR))["Ann"] == Decimal("6.35")
    wrong = audit(play, {"Cy": 13}, **TEN_FOUR)
    assert wrong.owed == {"Ann": 13, "Cy": -13}


def test_a_card_that_a_folded_player_also_held_is_caught():
    twice = TEN_FOUR | {"cards": ["As Ah", "As 5c", "Ks Kh", "8d 2d"]}
    report = audit(f"{BLINDS}; Di fold; Ann raise 6; Bo fold; Cy fold", {"Ann": 9}, **twice)
    assert "fouled-deck" in dict(violations_in(report))


def test_an_under_raise_is_caught_in_either_style():
    opened = f"{BLINDS}; Di fold; Ann raise 6; Bo fold"
    added = audit(f"{opened}; Cy raise 7; Ann fold", {"Cy": 13})
    total = audit(f"{opened}; Cy raise 9; Ann fold", {"Cy": 16}, **TEN_FOUR)
    assert violations_in(added) == violations_in(total) == [("min-raise", "Cy")]


def test_a_short_call_is_caught():
    play = f"{BLINDS}; Di fold; Ann raise 6; Bo fold; Cy call 3; {CHECKED_DOWN}; Ann shows As Ah"
    assert audit(play, {"Ann": 12}).verdict == "faulty"


@pytest.mark.parametrize(
    "showdown",
    [
        "Ann shows As Ah",
        "Ann shows As Ah; Cy shows Ks",
        "Ann shows As Ah; Cy shows Ks; Cy shows Kh",
        "Ann shows As; Ann shows Ah",
        "Ann shows As Ah; Bo shows Jh Js; Di shows 9c",
        "Cy mucks; Ann shows As Ah; Ann mucks",
    ],
)
def test_a_loser_need_not_muck_and_anyone_may_show_afterwards(showdown):
    assert net(audit(f"{CALLED}; {CHECKED_DOWN}; {showdown}", {"Ann": 13})) == ANN_WINS


def test_a_wrong_winner_is_caught():
    report = audit(f"{CALLED}; {CHECKED_DOWN}; Ann shows As Ah; Cy shows Ks Kh", {"Cy": 13})
    assert report.owed == {"Ann": 13, "Cy": -13}


@pytest.mark.parametrize("button", [0, 1, 2, 3, 4, 9])
@pytest.mark.parametrize("blinds", [BLINDS, "Cy bb 2"])
def test_the_button_may_be_dead_or_stale_and_the_small_blind_dead(button, blinds):
    pot = 13 if "sb" in blinds else 12
    opened = f"{blinds}; Di fold; Ann raise 6; Bo fold"
    shown = f"{opened}; Cy call 4; {CHECKED_DOWN}; Ann shows As Ah"
    assert net(audit(shown, {"Ann": pot}, dealer_seat=button))["Cy"] == -6
    assert net(audit(f"{opened}; Cy fold", {"Ann": pot - 8}, dealer_seat=button))["Cy"] == -2


@pytest.mark.parametrize("button", [1, 2, 3])
def test_heads_up_either_player_may_have_the_button(button):
    play = "Ann sb 1; Bo bb 2; Ann call 1; Bo check; Flop 2c 7d 9h; Bo bet 2; Ann fold"
    assert net(audit(play, {"Bo": 4}, stacks=(100, 100), dealer_seat=button))["Bo"] == 2


@pytest.mark.parametrize("stakes", [(10, 20), (1, 3), (0.5, 2), (0, 0)])
def test_the_heading_may_have_missed_a_change_of_the_blinds(stakes):
    heading = dict(zip(("small_blind_amount", "big_blind_amount"), stakes, strict=True))
    assert net(audit(f"{CALLED}; {CHECKED_DOWN}; Ann shows As Ah", {"Ann": 13}, **heading))
    dead = "Bo bb 2; Cy fold; Di fold; Ann raise 4; Bo fold"
    assert net(audit(dead, {"Ann": 4}, **heading))["Ann"] == 2


@pytest.mark.parametrize(
    ("posts", "play", "pot"),
    [
        ("Di dead 1; Di extra 2", "Di check; Ann raise 9; Bo fold; Cy fold; Di fold", 8),
        ("Cy dead 1; Cy extra 0", "Di fold; Ann raise 9; Bo fold; Cy fold", 6),
        ("Bo extra 1", "Di fold; Ann raise 9; Bo fold; Cy fold", 6),
        ("Bo extra 2", "Di fold; Ann raise 9; Bo fold; Cy fold", 6),
        ("Di extra 2; Di straddle 2", "Ann raise 9; Bo fold; Cy fold; Di fold", 11),
        ("Di extra 2; Di straddle 4", "Ann raise 9; Bo fold; Cy fold; Di fold", 11),
        ("Di straddle 4; Ann extra 4", "Ann raise 9; Bo fold; Cy fold; Di fold", 11),
    ],
)
def test_missed_blinds_and_straddles(posts, play, pot):
    assert net(audit(f"{BLINDS}; {posts}; {play}", {"Ann": pot}))["Ann"] > 0


@pytest.mark.parametrize(
    "board",
    [
        "Flop 2c 7d 9h; Turn Jd; River 3d; Flop Kd 4c 8h; Turn 5s; River 6c",
        "Flop 2c 7d 9h; Turn 2c 7d 9h Jd; River 2c 7d 9h Jd 3d; Flop Kd 4c 8h; Turn 5s; River 6c",
    ],
)
def test_hands_may_be_shown_before_a_board_that_is_run_twice(board):
    report = audit(f"{ALL_IN}; {SHOWN}; {board}", {"Ann": 100.5, "Cy": 100.5})
    assert net(report)["Cy"] == Decimal("0.5")


@pytest.mark.parametrize("streets", ["Flop; Turn; River; Showdown", "Flop 2c 7d 9h; Turn Jd"])
def test_streets_that_the_hand_did_not_reach_may_be_listed(streets):
    play = f"{BLINDS}; Di fold; Ann raise 6; Bo fold; Cy fold; {streets}"
    assert net(audit(play, {"Ann": 5}))["Ann"] == 3


def test_an_action_that_only_matches_the_bet_is_a_call_or_a_check():
    play = f"{BLINDS}; Di raise 2; Ann call 2; Bo fold; Cy call 0; Flop 2c 7d 9h; Cy bet 2"
    assert net(audit(f"{play}; Di fold; Ann fold", {"Cy": 7}))["Cy"] == 5


def test_a_short_all_in_may_reopen_the_betting():
    play = f"{BLINDS}; Di raise 10; Ann raise 12; Bo fold; Cy call 10; Di raise 40; Cy fold"
    shown = "Flop 2c 7d 9h; Turn Jd; River 3d; Showdown; Ann shows As Ah; Di shows Ks Kh"
    assert net(audit(f"{play}; {shown}", {"Ann": 37}, stacks=(12, 100, 100, 100)))["Ann"] == 25


def test_a_deal_may_be_repeated_or_name_nobody():
    played = hand(
        f"Ann dealt As Ah; Ann dealt As Ah; {CALLED}; {CHECKED_DOWN}; Ann shows As Ah", {"Ann": 13}
    )
    played["rounds"][0]["actions"].append({"action": "Dealt Cards", "cards": ["4c", "5c"]})
    assert net(audit_one(json.dumps({"ohh": played}))) == ANN_WINS


def test_players_who_share_a_name_are_told_apart_by_their_seats():
    played = hand(f"{CALLED}; {CHECKED_DOWN}; Ann shows As Ah", {"Ann": 13})
    played["players"][2]["name"] = "Bo"
    assert net(audit_one(json.dumps({"ohh": played})))["Bo (seat 3)"] == -6


def test_a_limit_may_be_spelled_out():
    play = f"{BLINDS}; Di fold; Ann raise 50; Bo fold; Cy fold"
    report = audit(play, {"Ann": 5}, bet_limit={"bet_type": "Pot Limit"})
    assert violations_in(report) == [("pot-limit", "Ann")]


def test_a_bomb_pot_may_be_written_as_a_bet_and_calls():
    antes = "Cy bet 5; Di call 5; Ann call 5; Bo call 3"
    flop = "Flop 2c 7d 9h; Cy bet 9; Di fold; Ann fold; Turn Jd; River 3d"
    shown = "Showdown; Cy shows Ks Kh; Bo shows 4c 5c"
    report = audit(f"{antes}; {flop}; {shown}", {"Cy": 18}, stacks=(100, 3, 100, 100))
    assert net(report) == {"Ann": -5, "Bo": -3, "Cy": 13, "Di": -5}


@pytest.mark.parametrize("stakes", [(1, 3), (5, 10), (0, 0)])
def test_a_heading_that_no_full_big_blind_confirms_may_be_stale(stakes):
    heading = dict(zip(("small_blind_amount", "big_blind_amount"), stakes, strict=True))
    for wager in ("call 2", "raise 4"):
        play = (
            f"Bo sb 1; Cy bb 1.5; Di fold; Ann {wager}; Bo fold; Flop 2c 7d 9h; Turn Jd; River 3d"
        )
        assert net(audit(f"{play}; {SHOWN}", {"Ann": 4}, stacks=(100, 100, 1.5, 100), **heading))
    for antes in ("Bo bet 5; Ann call 5", "Bo postante 5; Ann postante 5"):
        play = f"{antes}; Flop 2c 7d 9h; Bo bet 2; Ann fold"
        assert net(audit(play, {"Bo": 10}, stacks=(100, 100), **heading))


@pytest.mark.parametrize(
    ("wins", "verdict"),
    [({"Ann": 10}, "clean"), ({"Cy": 10}, "faulty"), ({"Ann": 5, "Cy": 5}, "undetermined")],
)
def test_a_converter_may_keep_only_one_of_a_bomb_pots_boards(wins, verdict):
    play = f"Cy bet 5; Ann call 5; {CHECKED_DOWN}; Ann shows As Ah; Cy shows Ks Kh"
    assert audit(play, wins, stacks=(100, 100, 100)).verdict == verdict


RUN_OUT = "Flop 2c 7d 9h; Turn Jd; River 3d"
ON_THE_RIVER = f"{CALLED}; {CHECKED_DOWN.rpartition('; Cy check')[0]}; Cy bet 94; Ann call 94"
THREE_WAYS = f"{BLINDS}; Di call 2; Ann raise 100; Bo fold; Cy call 98; Di call 38; {RUN_OUT}"


@pytest.mark.parametrize(
    ("play", "wins", "is_explained"),
    [
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 100.5, "Cy": 100.5}, True),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 100, "Cy": 101}, True),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 150.75, "Cy": 50.25}, True),
        (f"{ALL_IN}; {RUN_OUT}", {"Cy": 201}, False),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 50.25, "Cy": 150.75}, False),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 120, "Cy": 81}, False),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 100.5, "Bo": 100.5}, False),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 134, "Cy": 67}, True),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 67, "Cy": 134}, True),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 167.5, "Cy": 33.5}, True),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 33.5, "Cy": 167.5}, False),
        (ON_THE_RIVER, {"Ann": 100.5, "Cy": 100.5}, False),
        (f"{ALL_IN}; {RUN_OUT}", {"Ann": 200, "Cy": 1}, False),
        (THREE_WAYS, {"Ann": 239, "Di": 2}, False),
        (ON_THE_RIVER, {"Ann": 134, "Cy": 67}, False),
        (THREE_WAYS, {"Ann": 120.34, "Cy": 40, "Di": 80.66}, True),
        (THREE_WAYS, {"Ann": 80.34, "Cy": 40, "Di": 120.66}, False),
        (THREE_WAYS, {"Ann": 120.5, "Cy": 60, "Di": 60.5}, True),
        (THREE_WAYS, {"Ann": 120.5, "Di": 120.5}, False),
    ],
)
def test_a_converter_may_keep_only_one_board_of_a_hand_run_again(play, wins, is_explained):
    shown = f"{SHOWN}; Di shows Qs Qh" if play == THREE_WAYS else SHOWN
    report = audit(f"{play}; {shown}", wins, stacks=(100, 100, 100, 40))
    assert report.verdict == ("undetermined" if is_explained else "faulty")
    assert any("run twice" in found.message for found in report.findings) == is_explained
    assert {found.rule for found in report.findings if found.severity == "violation"} <= {"payout"}


@pytest.mark.parametrize(
    ("wins", "verdict"),
    [
        ({"Ann": 120.5, "Cy": 120.5}, "undetermined"),
        ({"Ann": 160.67, "Cy": 80.33}, "undetermined"),
        ({"Cy": 241}, "faulty"),
        ({"Ann": 120.5, "Bo": 120.5}, "faulty"),
    ],
)
def test_a_lost_board_is_allowed_for_where_a_hand_is_unknown(wins, verdict):
    """Cy cannot beat Ann on the board that was kept, whatever Di holds."""
    assert audit(f"{THREE_WAYS}; {SHOWN}", wins, stacks=(100, 100, 100, 40)).verdict == verdict


@pytest.mark.parametrize(
    ("ending", "verdict"),
    [
        ([385, 0, 15, 500], "undetermined"),  # The main pot's low, which is less than the rake.
        ([140, 240, 0, 520], "faulty"),  # p4 folded.
    ],
)
def test_a_lost_board_may_have_had_a_low(ending, verdict):
    text = phh(
        *("p3 cc", "p4 f", "p1 cc", "p1 sm -", "p2 sm -", "p3 sm -"),
        *("d db KdKcJd", "d db Td", "d db Th"),
        variant="FO/8",
        stacks=[200, 200, 20, 500],
        blinds=(100, 200),
        holes=["KsKhQsQh", "9c9d8c8d", "As2s3h4h", "7s7h6s6h"],
        finishing_stacks=ending,
        _rules="converted",
        _stated_rake=20,
    )
    assert audit_one(text).verdict == verdict


@pytest.mark.parametrize("seed", [*range(40), 167, 207, 667, 1343])  # The last turn on odd chips.
def test_a_sound_hand_is_never_accused_for_the_runs_that_its_record_lost(seed):
    rng = random.Random(seed)
    deck = rng.sample(DECK, 52)

    def cards(count):
        return "".join(deck.pop() for _ in range(count))

    stacks = [rng.randrange(200, 900) for _ in range(rng.randint(3, 5))]
    holes, boards = [cards(2) for _ in stacks], [cards(5) for _ in range(rng.randint(2, 3))]
    players = [f"p{seat + 1}" for seat in range(len(stacks))]
    stacks[2] = 900
    calls = [f"{name} cc" for name in (*players[3:], *players[:2])]

    def report(holes, boards, **fields):
        shows = [f"{name} sm -" for name, own in zip(players, holes, strict=True) if own != "????"]
        runs = [f"d db {each}" for b in boards for each in (b[:6], b[6:8], b[8:])]
        actions = "p3 cbr 900", *calls, *shows, *runs
        return audit_one(phh(*actions, stacks=stacks, holes=holes, **fields))

    won = report(holes, boards).net
    ending = [int(stack + won[name]) for stack, name in zip(stacks, players, strict=True)]
    for kept, known in product(range(1, len(boards)), (holes, ["????", *holes[1:]])):
        converted = report(known, boards[:kept], finishing_stacks=ending, _rules="converted")
        assert converted.verdict in ("clean", "undetermined"), (kept, known, converted.findings)


@pytest.mark.parametrize("called", ["call 1.5", "raise 1.5", "call 2"])
def test_a_short_big_blind_may_be_called_in_full_or_only_matched(called):
    play = f"Bo sb 1; Cy bb 1.5; Di fold; Ann {called}; Bo fold; Flop 2c 7d 9h; Turn Jd; River 3d"
    report = audit(f"{play}; {SHOWN}", {"Ann": 4}, stacks=(100, 100, 1.5, 100))
    assert net(report)["Ann"] == Decimal("2.5")


def test_a_hand_that_names_no_limit_is_not_exported_as_no_limit(tmp_path):
    played = hand(f"{BLINDS}; Di fold; Ann raise 6; Bo fold; Cy fold", {"Ann": 5}, bet_limit={})
    (tmp_path / "hand.ohh").write_text(json.dumps({"ohh": played}))
    call("import", "hand.ohh", cwd=tmp_path)
    assert "pot limit" in call("export", "--format", "phh", "--out", "phh", cwd=tmp_path).stdout
    call("export", "--format", "ohh", "--out", "ohh", cwd=tmp_path)
    call("export", "--format", "phh", "--extended", "--out", "extended", cwd=tmp_path)
    reports = cardspeak.audit(tmp_path / "ohh", tmp_path / "extended")
    assert [(each.verdict, "limit" in each.unchecked) for each in reports] == [("clean", True)] * 2


def test_two_tables_that_count_their_own_hands_do_not_conflict(tmp_path):
    for table, to in (("Lyra", 6), ("Vega", 8)):
        play = f"{BLINDS}; Di fold; Ann raise {to}; Bo fold; Cy fold"
        played = hand(play, {"Ann": 5}, table_name=table, start_date_utc="2024-03-09T14:15:30Z")
        (tmp_path / f"{table}.ohh").write_text(json.dumps({"ohh": played}))
    counts = json.loads(call("import", "*.ohh", "--json", cwd=tmp_path).stdout)
    assert (counts["imported"], counts["conflicts"]) == (2, 0)


def test_the_button_may_be_drawn_anew_after_a_heads_up_player_buys_in_again(tmp_path):
    blinds, board = "Ann sb 1; Bo bb 2", "Flop 2c 7d 9h; Turn Jd; River 3d"
    bust = f"{blinds}; Ann raise 99; Bo call 98; {board}; Showdown; Ann shows As Ah; Bo shows Ks Kh"
    table = {"table_name": "Lyra", "start_date_utc": "2024-03-09T14:15:30Z"}
    hands = [
        hand(bust, {"Ann": 200}, stacks=(100, 100), **table),
        hand(f"{blinds}; Ann fold", {"Bo": 2}, stacks=(200, 100), game_number="2", **table),
    ]
    (tmp_path / "table.ohh").write_text(json.dumps([{"ohh": each} for each in hands]))
    call("import", "table.ohh", cwd=tmp_path)
    assert "2. Violations across hands: 0." in call("investigate", cwd=tmp_path).stdout


def test_a_lost_board_does_not_excuse_half_a_pot_that_nobody_got():
    (report,) = cardspeak.audit_text("""
variant = "NT"
_rules = "converted"
_stated_rake = 0
antes = [0, 0]
blinds_or_straddles = [1, 2]
min_bet = 2
starting_stacks = [100, 100]
actions = [
  "d dh p1 AsAh", "d dh p2 KsKh", "p2 cbr 100", "p1 cc", "p1 sm AsAh", "p2 sm KsKh",
  "d db 2c7d9h", "d db Jd", "d db 3d",
]
finishing_stacks = [100, 0]
""")
    assert (report.verdict, report.owed) == ("faulty", {"p1": 100})
