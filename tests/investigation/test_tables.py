"""Stacks and blinds from one hand to the next: planted faults are named, and honest play is not."""

import copy
import random
from datetime import timedelta

import pytest

import cardspeak
from cardspeak.services.investigate.inputs import Inputs
from cardspeak.services.investigate.run import investigate
from cardspeak.services.store.catalogue import Filter
from investigation.room import NAMES, Table, as_phhs, as_stars, breaches, gaps, unchecked
from support import CORPUS, needs_corpus

SITE_WIDE = {"stride": 5000, "first": 10**10}
STACKS = "stack-continuity"


def bare(hands):
    """As research data has it: numbers and names, and nothing else."""
    return as_phhs(hands, **dict.fromkeys(("venue", "table", "seats", "year", "time")))


def unpaid(hands):
    return as_phhs(hands, finishing_stacks=None)


every_record = pytest.mark.parametrize(
    ("write", "numbers"),
    [
        *((write, {}) for write in (as_phhs, bare, unpaid, as_stars)),
        *((write, SITE_WIDE) for write in (as_phhs, as_stars)),
    ],
    ids=["phh", "bare", "unpaid", "site", "phh-site-wide", "site-site-wide"],
)


def a_loser(table):
    last = table.hands[-1]
    return next(name for at, name in enumerate(last.names) if not last.won.get(at))


@every_record
@pytest.mark.parametrize("players", [2, 3, 6])
def test_chips_that_vanish_are_named_with_their_player_and_hand(inquire, write, numbers, players):
    table = Table(players, players=players, **numbers)
    table.play(3)
    robbed = a_loser(table)
    table.stacks[robbed] -= 1
    hand = table.play()
    table.play(2)
    found = inquire(write(table.hands))
    assert breaches(found) == [(STACKS, robbed, str(hand.number))]
    assert found.gaps == []


@every_record
def test_chips_moved_between_players_name_both(inquire, write, numbers):
    table = Table(**numbers)
    table.play(3)
    table.stacks["Bo"] -= 170
    table.stacks["Ed"] += 170
    number = str(table.play().number)
    assert sorted(breaches(inquire(write(table.hands)))) == [
        (STACKS, "Bo", number),
        (STACKS, "Ed", number),
    ]


@every_record
@pytest.mark.parametrize(("players", "moves"), [(2, -1), (3, 1), (6, 1), (6, -1)])
def test_a_button_that_jumps_or_sticks_names_who_was_due(inquire, write, numbers, players, moves):
    table = Table(players=players, **numbers)
    table.play(3)
    due = table.seated[table.after(table.big)]
    table.button = (table.button + moves - 1) % players + 1
    hand = table.play()
    table.play(2)
    assert breaches(inquire(write(table.hands))) == [("button", due, str(hand.number))]


@pytest.mark.parametrize("write", [as_phhs, as_stars])
def test_a_small_blind_is_dead_only_if_its_player_has_gone(inquire, write):
    table = Table()
    table.dead_button = True
    table.play(3)
    spared = table.seated[table.big]
    move = table.move_button
    table.move_button = lambda: (move(), setattr(table, "small", 0))
    table.play()
    assert breaches(inquire(write(table.hands))) == [("button", spared, "4")]


def test_an_odd_top_up_of_a_deep_stack_is_pointed_out(inquire):
    table = Table()
    table.play(3)
    table.stacks[max(table.seated.values(), key=table.stacks.get)] += 37
    table.play()
    found = inquire(as_phhs(table.hands))
    assert (breaches(found), unchecked(found, STACKS)) == ([], ["bought", "odd"])


@pytest.mark.parametrize("write", [as_phhs, as_stars])
@pytest.mark.parametrize("numbers", [{}, SITE_WIDE], ids=["counted", "site-wide"])
@pytest.mark.parametrize("dead_button", [False, True])
def test_an_honest_table_raises_nothing_whatever_is_missing(inquire, write, numbers, dead_button):
    """Players come, go and top up, hands take their time, and files arrive in any order."""
    rng = random.Random(dead_button)
    table = Table(7 + dead_button, **numbers)
    table.dead_button, table.pace = dead_button, lambda: round(rng.lognormvariate(3.6, 0.5))
    for _ in range(120):
        table.play()
        table.come_and_go()
    kept = table.hands[:60] + [hand for hand in table.hands[60:] if rng.random() < 0.6]
    rng.shuffle(kept)
    found = inquire(write(kept[::2]), write(kept[1::2]))
    assert breaches(found) == []
    assert len(found.gaps) > 8
    if not numbers:
        assert all(int(after) >= 60 and missing for after, _, missing in gaps(found))


@every_record
def test_nothing_is_concluded_across_a_gap(inquire, write, numbers):
    table = Table(**numbers)
    table.play(8)
    hands = table.hands
    hands[4].stacks[0] -= 50  # Only the lost hand could tell.
    found = inquire(write([*hands[:3], hands[4]]))
    assert breaches(found) == []
    assert gaps(found) == [(str(hands[2].number), str(hands[4].number), None if numbers else 1)]


def test_a_whole_missing_orbit_is_a_gap_though_the_button_is_right(inquire):
    table = Table(players=3, **SITE_WIDE)
    table.play(9)
    found = inquire(as_stars(table.hands[:3] + table.hands[6:]))
    assert (breaches(found), len(found.gaps)) == ([], 1)


def test_a_lost_hand_won_by_one_who_then_left_accuses_nobody(inquire):
    """Among those who stay, the big blind moves one place and one stack has shrunk."""
    table = Table(**SITE_WIDE)
    table.dead_button = True
    table.play(3)
    table.move_button()
    table.stacks[table.seated[table.small]] -= 5
    del table.seated[table.big]
    table.play()
    found = inquire(as_stars(table.hands))
    assert (breaches(found), len(found.gaps)) == ([], 1)


def test_numbers_that_other_tables_account_for_leave_no_room(inquire):
    tables = [Table(seed, name=f"Table {seed}") for seed in range(3)]
    for number in range(12):
        table = tables[number % 3]
        table.number = 101 + number
        if number == 9:
            for name in ("Ann", "Bo", "Cy", "Di"):
                table.stacks[name] -= 3
        table.play()
    found = inquire(*(as_phhs(table.hands) for table in tables))
    assert sorted(breaches(found)) == [(STACKS, n, "110") for n in ("Ann", "Bo", "Cy", "Di")]


@pytest.mark.parametrize("write", [as_phhs, as_stars])
@pytest.mark.parametrize(
    ("tournament", "added", "is_odd"),
    [
        ("", 37, False),
        ("55", 37, True),
        ("55", 500, True),
        ("55", 1000, False),
        ("55", 1500, False),
    ],
)
def test_a_cash_player_may_add_anything_but_a_tournament_sells_stacks(
    inquire, write, tournament, added, is_odd
):
    table = Table(tournament=tournament)
    table.play(3)
    table.stacks["Di"] += added
    table.play()
    found = inquire(write(table.hands))
    assert (breaches(found), [lead.player for lead in found.leads]) == ([], ["Di"] * is_odd)
    assert ("bought" in unchecked(found, STACKS)) != is_odd


def test_a_busted_player_may_come_back_with_any_stack(inquire):
    table = Table(tournament="55")
    table.play(2)
    name = table.seated[table.after(table.big)]
    last = copy.deepcopy(table).play()
    at = last.names.index(name)
    assert last.costs[at] and not last.won.get(at)
    table.stacks[name] = last.costs[at]
    busted = table.play()
    table.stacks[name] = 1234
    assert breaches(inquire(as_phhs([busted, table.play()]))) == []


def test_at_a_break_players_buy_chips_in_several_sizes(inquire):
    table = Table(tournament="55")
    table.play(3)
    for name, chips in {"Ann": 700, "Bo": 700, "Cy": 2000, "Di": 730}.items():
        table.stacks[name] += chips
    table.play()
    found = inquire(as_stars(table.hands))
    assert (breaches(found), [lead.player for lead in found.leads]) == ([], ["Di"])


def test_a_player_may_come_back_with_less_after_a_hand_away_or_a_long_pause(inquire):
    table = Table()
    table.play(2)
    away = table.seated.pop(table.button)
    table.play()
    table.seated[2], table.stacks[away] = away, 400
    table.play(2)
    table.time += timedelta(hours=9)
    table.stacks["Ed"] = 300
    table.play()
    assert breaches(inquire(as_phhs(table.hands))) == []


def test_stacks_that_are_reset_and_numbers_that_restart_raise_nothing(inquire):
    sessions = [Table(seed) for seed in range(2)]
    for table in sessions:
        for _ in range(4):
            table.play()
            table.stacks = dict.fromkeys(table.stacks, 1000)
    found = inquire(bare(sessions[0].hands + sessions[1].hands))
    assert breaches(found) == []
    assert unchecked(found, STACKS) == ["reset"]


def test_a_fast_fold_pool_is_no_table(inquire):
    hands = []
    for seed in range(8):
        table = Table(seed, first=500 + seed)
        table.seated = {seat: f"{name}{seed}" for seat, name in table.seated.items()} | {1: "Ann"}
        table.stacks = dict.fromkeys(table.seated.values(), 1000 - seed)
        hands.append(table.play())
    found = inquire(as_stars(hands))
    assert (breaches(found), found.gaps, unchecked(found, "gap")) == ([], [], ["pools"])


@pytest.mark.parametrize(
    ("write", "numbers", "pool", "seats"),
    [(as_stars, SITE_WIDE, 2, 2), (as_phhs, {}, 3, 2), (bare, {}, 4, 3), (bare, {}, 6, 6)],
)
def test_nor_is_a_pool_so_small_that_the_same_players_meet(inquire, write, numbers, pool, seats):
    table = Table(players=seats, **numbers)
    for _ in range(12):
        table.seated = dict(enumerate(table.rng.sample(NAMES[:pool], seats), 1))
        table.button = seats
        table.play()
    found = inquire(write(table.hands))
    assert (breaches(found), unchecked(found, "gap")) == ([], ["pools"])


@pytest.mark.parametrize("players", [2, 3, 6])
@pytest.mark.parametrize("write", [bare, lambda hands: as_phhs(hands, table=None)])
def test_the_same_players_at_two_unnamed_tables_accuse_nobody(inquire, write, players):
    files = []
    for seed in range(0, 8, 2):
        tables, rng = [Table(seed + n, players=players) for n in range(2)], random.Random(seed)
        hands = [rng.choice(tables).play() for _ in range(30)]
        for number, hand in enumerate(hands, 1):
            hand.number, hand.time = number, hands[0].time + timedelta(seconds=20 * number)
        files.append(write(hands))
    assert [breaches(inquire(file)) for file in files] == [[]] * len(files)


def test_picked_hands_that_are_numbered_afresh_have_gaps(inquire):
    table = Table()
    table.play(30)
    picked = [hand for hand in table.hands if len(hand.callers) > 1]
    for number, hand in enumerate(picked, 1):
        hand.number = number
    found = inquire(as_phhs(picked))
    assert (breaches(found), len(found.gaps)) == ([], 6)


@pytest.mark.parametrize(("redrawn", "faults"), [(True, []), (False, [(STACKS, "Ann", "4")])])
def test_a_cash_game_that_broke_starts_afresh_but_one_that_paused_goes_on(inquire, redrawn, faults):
    table = Table()
    table.play(3)
    table.time += timedelta(minutes=20)
    table.button += 2 * redrawn
    table.stacks["Ann"] = 600
    table.play(2)
    assert breaches(inquire(as_phhs(table.hands))) == faults


def test_a_rake_that_no_record_states_is_told_of_and_is_no_violation(inquire):
    table = Table()
    for _ in range(5):
        hand = table.play(showdown=True)
        table.stacks[hand.names[min(hand.won)]] -= 2
    found = inquire(unpaid(table.hands))
    assert (breaches(found), unchecked(found, STACKS)) == ([], ["raked"])
    assert len(inquire(as_phhs(table.hands)).violations) == 4


@pytest.mark.parametrize("blinds_leave", [False, True])
def test_a_change_of_seat_that_the_record_cannot_show_accuses_nobody(inquire, blinds_leave):
    table = Table()
    table.dead_button = True
    table.play(3)
    if blinds_leave:  # The player who was due the big blind takes the seat that it has just had.
        del table.seated[table.small]
        table.seated[table.big] = table.seated.pop(table.after(table.big))
    else:  # The big blind moves to an empty seat on their left, and posts again.
        table.seated[table.big + 0.5] = table.seated.pop(table.big)
    table.play()
    found = inquire(bare(table.hands))
    assert (breaches(found), unchecked(found, "button")) == ([], ["unseated"])


@pytest.mark.parametrize("put_right", [False, True])
def test_a_wrong_payout_is_its_own_hand_s_fault_and_is_owed(inquire, put_right):
    table = Table()
    hand = table.play(showdown=True)
    ((winner, won),), loser = hand.won.items(), next(s for s in hand.callers if s not in hand.won)
    hand.won = {loser: won}
    if not put_right:
        table.stacks[hand.names[winner]] -= won
        table.stacks[hand.names[loser]] += won
    table.play(2)
    found = inquire(as_phhs(table.hands))
    assert breaches(found) == []
    assert [(row.player, row.amount) for row in found.owed] == [
        (hand.names[winner], won),
        (hand.names[loser], -won),
    ]
    assert [(fault.rule, fault.count) for fault in found.faults] == [("payout", 1)]


def test_a_player_filter_makes_no_gap_of_the_hands_that_they_sat_out(inquire):
    table, other = Table(), Table(1, name="Vega", first=900)
    table.play(2)
    del table.seated[2]
    table.play()
    table.stacks["Cy"] -= 9  # While Bo is away.
    table.play(2)
    table.seated[2] = "Bo"
    table.play()
    table.stacks["Ed"] -= 9
    table.play()
    del other.seated[2]
    other.play(3)
    texts = as_phhs(table.hands), as_phhs(other.hands)
    found = inquire(*texts, player="Bo")
    assert (breaches(found), found.gaps, found.scope.hands) == ([(STACKS, "Ed", "7")], [], 4)
    assert inquire(*texts, table="Vega").scope.hands == 3
    assert inquire(*texts, since="2024-03-10").scope.hands == 0


def test_players_without_names_are_followed_by_their_seats_or_not_at_all(inquire):
    table = Table()
    table.play(3)
    table.stacks["Ann"] -= 9
    hand = table.play()
    place = f"p{hand.names.index('Ann') + 1}"
    assert breaches(inquire(as_phhs(table.hands, players=None))) == [(STACKS, place, "4")]
    found = inquire(as_phhs(table.hands, players=None, seats=None))
    assert (breaches(found), unchecked(found, "gap")) == ([], ["undecided"])


@pytest.mark.parametrize("players", [None, ["SB", "BB", "BTN"]])
def test_names_and_seats_that_only_give_positions_accuse_nobody(inquire, players):
    table = Table(players=3)
    table.play(4)
    assert breaches(inquire(as_phhs(table.hands, players=players, seats=[1, 2, 3]))) == []


@needs_corpus
def test_real_records_raise_no_violation(inquire, tmp_path):
    paths = [path for path in sorted(CORPUS.glob("sites/*/*")) if path.stat().st_size > 8000][::2]
    paths += [CORPUS / "phh" / name for name in ("wsop", "handhq", "famous")]
    with cardspeak.open_store(tmp_path / "real.db", write=True) as store:
        store.import_hands(*paths, CORPUS / "phh" / "pluribus" / "100.phhs")
        found = investigate(Inputs(stores=[store.path]), Filter())
    assert breaches(found) == []
    assert found.conclusions[1].checked[0].values["stacks"] > 2000
