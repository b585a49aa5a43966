"""Leads about pairs, second accounts and bots. `benchmarks/plants.py` has the long runs."""

import re

import pytest

from cardspeak.formats.wording import LANGUAGES, word
from leads.cheats import GrossDumper, Partners, StackedDeck, Superuser
from leads.pools import Pools, crowd, seated, thirteen_room
from leads.simulator import BLIND, CALL, FOLD, Dealer, Table, as_phh
from leads.trials import MIXED, conclusions, leads_in, poker

pytestmark = pytest.mark.filterwarnings("error")


def named(*texts):
    """Each lead's rule and players. Everything that was concluded must have words."""
    found = conclusions(*texts).values()
    leads = [lead for each in found for lead in each.leads]
    phrases = [says for each in found for says in (*each.checked, *each.unchecked, *each.detects)]
    phrases += [test.says for each in found for test in each.tests]
    for lead in leads:
        plot = lead.plot
        assert lead.hands
        assert {len(each.values) for each in plot.series} == {len(plot.labels)}
        phrases += [lead.says, lead.effect_unit, plot.title, plot.x_axis, plot.y_axis, *plot.labels]
        phrases += [each.name for each in plot.series]
    assert all(word(says, language) for says in phrases for language in LANGUAGES)
    return {(lead.rule, lead.player, lead.other) for lead in leads}


@pytest.mark.parametrize(
    ("cheat", "styles", "hands", "rule"),
    [
        (Partners("soft"), ("loose",) * 4, 600, "soft-play"),
        (Partners("squeeze"), MIXED, 300, "shared-cards"),
        (GrossDumper("fold", 0.15), MIXED, 40, "chip-dumping"),
    ],
)
def test_a_pair_is_named_with_nobody_else(cheat, styles, hands, rule):
    assert named(poker(cheat, styles)(1, hands)) == {(rule, "Ann", "Bo")}


def test_a_few_weak_all_ins_that_one_opponent_meets_are_a_lead():
    hands = list(Table(2, MIXED).hands(700, GrossDumper("all-in")))
    text = as_phh([*hands[:30], *[hand for hand in hands[30:] if hand.plot][:7]])
    assert named(text) == {("chip-dumping", "Ann", "Bo")}


class Shoves(Dealer):
    """Ann goes all-in with anything, and Bo with only the best. Each calls as they shove."""

    def __init__(self, shover):
        self.shover = shover

    def choose(self, hand, seat):
        name = hand.names[seat]
        if name == "Bo" and hand.feel(seat) < 0.9:
            return FOLD if hand.due(seat) else CALL
        return hand.stacks[seat] if name == self.shover and not hand.raises else CALL


@pytest.mark.parametrize(("shover", "every_card"), [("Ann", False), ("Bo", True)])
def test_a_wild_player_who_meets_one_tight_opponent_is_not_dumping(shover, every_card):
    hands = Table(2, MIXED[:2]).hands(200, Shoves(shover))
    text = as_phh(hands, lambda hand, seat: every_card or hand.names[seat] == "Bo")
    assert "chip-dumping" not in {rule for rule, _, _ in named(text)}


class RaisedOffByTheLeft(Dealer):
    """Whoever opens is raised by the player on their left, and gives up."""

    def choose(self, hand, seat):
        if not hand.raises:
            self.opener = seat
            return 8 * BLIND if hand.rng.random() < 0.7 else FOLD
        return 30 * BLIND if hand.raises == 1 and seat == (self.opener + 1) % hand.size else FOLD


def test_a_table_where_everyone_loses_to_the_seat_on_their_left_has_no_dumping():
    text = as_phh(Table(2, MIXED[:3]).hands(300, RaisedOffByTheLeft()))
    assert "chip-dumping" not in {rule for rule, _, _ in named(text)}


def test_the_only_opponent_of_one_who_sees_the_cards_is_no_partner():
    found = named(poker(Superuser("preflop"), MIXED[:2])(1, 600))
    assert found == {("hole-card-knowledge", "Ann", None)}


def test_a_giver_with_several_takers_is_named_with_each():
    text = poker(GrossDumper("fold", 0.15, ("Bo", "Cy", "Di")))(3, 80)
    assert named(text) == {("chip-dumping", "Ann", taker) for taker in ("Bo", "Cy", "Di")}


def test_kings_against_aces_is_a_lead_even_in_one_players_export():
    hands = list(Table(4, MIXED[:2]).hands(300, StackedDeck("kings-into-aces", 0.06)))
    text = as_phh(hands, lambda hand, seat: hand.names[seat] == "Ann" or len(hand.live) > 1)
    assert any("KK against AA" in word(lead.says, "en") for lead in leads_in(text))


class Habits(Dealer):
    """Each player has a share of the pot of their own. Only a bot keeps to it exactly."""

    def __init__(self, bots=(), shares=(0.35, 0.8, 1.3, 1.9)):
        self.bots, self.shares = bots, shares

    def choose(self, hand, seat):
        name = hand.names[seat].rstrip("2")
        share = self.shares[Table.NAMES.index(name)] + hand.rng.uniform(0, 0.2) * (
            name not in self.bots
        )
        if hand.raises and not hand.board:
            return CALL
        return hand.sized(share) if not hand.raises else hand.rng.choice((FOLD, CALL, CALL))


def three_players(dealer, seed, hands, suffix=""):
    return as_phh(Table(seed, ("loose",) * 3, suffix=suffix).hands(hands, dealer))


def test_one_person_under_two_names_is_named():
    first = three_players(Habits(), 5, 300)
    second = three_players(Habits(shares=(0.35, 1.9, 2.6)), 6, 300, "2")
    found = {each for each in named(first, second) if each[0] == "same-player"}
    assert found == {("same-player", "Ann", "Ann2")}


def test_names_that_met_show_that_like_sizes_prove_nothing():
    alike = Habits(shares=(0.5, 0.5, 1.9))
    found = conclusions(three_players(alike, 5, 300), three_players(alike, 6, 300, "2"))[
        "same-player"
    ]
    assert not found.leads
    assert found.unchecked[0].key == "leads.same-alike"


@pytest.mark.parametrize(
    ("bots", "leads"), [(["Ann"], {("bot", "Ann", None)}), (["Ann", "Bo", "Cy"], set())]
)
def test_exact_sizes_are_a_lead_only_where_they_are_rare(monkeypatch, bots, leads):
    monkeypatch.setattr("leads.simulator.BLIND", 100)
    found = named(three_players(Habits(bots, (0.33, 0.4, 0.5)), 7, 550))
    assert found == leads


@pytest.fixture(scope="module")
def texts():
    return as_phh(Table(8, ("rock",) * 6).hands(360)).split("\n\n")


def test_a_pair_who_always_sit_together_is_named(texts):
    assert named("\n".join(seated(texts, 1, 12, True))) == {("seated-together", "u0", "u1")}


def test_keeping_the_same_hours_is_no_lead(texts):
    found = conclusions("\n".join(seated(texts, 1, 12, False)))["seated-together"]
    assert not found.leads
    assert found.detects[0].values == {"sittings": 11, "tables": 10}


def at_tables(texts, hands):
    """Each of `hands` is a table, a time in minutes and its players."""
    return "\n".join(
        re.sub(r"players = .*", f"players = {names}", text.rstrip())
        + f"\ntable = '{table}'\nyear = 2026\nmonth = 3\nday = {1 + minute // 1440}"
        + f"\ntime = {minute // 60 % 24:02}:{minute % 60:02}:00\n"
        for text, (table, minute, names) in zip(texts, hands, strict=False)
    )


def six_at(table, sitting=0):
    return [f"{table}-{sitting}-{seat}" for seat in range(6)]


def test_gaps_in_a_record_do_not_make_new_sittings(texts):
    minutes = [30 * burst + minute for burst in range(12) for minute in range(3)]
    hands = [(f"T{n}", minute, six_at(n)) for minute in minutes for n in range(10)]
    assert not conclusions(at_tables(texts, hands))["seated-together"].leads


@pytest.mark.parametrize("kind", ["heads-up", "fast-fold"])
def test_two_who_keep_to_the_only_table_of_its_kind_are_no_lead(texts, kind):
    evenings = range(0, 12 * 1440, 1440)
    hands = [(n, at + m, six_at(n, at)) for at in evenings for m in range(3) for n in range(8)]
    if kind == "heads-up":
        own = [("own", at + minute, ["u0", "u1"]) for at in evenings for minute in range(3)]
    else:  # The pool deals five hands a minute.
        seats = [["u0", "u1", *six_at(0)[2:]], *map(six_at, range(1, 5))]
        seats = [[name.replace("-", "/") for name in names] for names in seats]
        own = [("own", at + m, names) for at in evenings for m in range(3) for names in seats]
    styles = ("rock",) * len(own[0][2])
    more = as_phh(Table(9, styles).hands(len(own))).split("\n\n")
    found = conclusions(at_tables(texts, hands), at_tables(more, own))["seated-together"]
    assert not found.leads


def test_aliases_that_a_site_gives_are_not_people(texts):
    text = "\n".join(seated(texts, 1, 12, True)).replace("table =", "venue = 'CoinPoker'\ntable =")
    found = conclusions(re.sub(r"'u(\d+)'", lambda name: f"'{int(name[1]):08x}'", text))
    for rule in ("soft-play", "shared-cards", "same-player", "bot", "seated-together"):
        assert not found[rule].checked
        assert not found[rule].leads


@pytest.mark.parametrize(
    ("how", "share", "taker"), [("foul", 0.5, "Bo"), ("poorly", 0.8, "Bo"), ("foul", 0.3, None)]
)
def test_hands_of_thirteen_thrown_for_one_opponent_are_a_lead(how, share, taker):
    expected = {("chip-dumping", "Ann", taker)} if taker else set()
    assert named(thirteen_room(9, 250, how, share, taker)) == expected


def test_a_foul_by_timing_out_is_not_thrown():
    def timed_out(seats):
        return seats[0].replace(
            "'Ann',", "'Ann', timed_out = true," if "'Bo'" in seats[0] else "'Ann',"
        )

    assert not named(re.sub(r"players = .*", timed_out, thirteen_room(9, 80, "well", 0)))


def test_an_honest_pool_raises_nothing_and_says_what_would_have_shown():
    players, found = Pools(900).conclusions(1)
    assert players > 50
    assert [lead for each in found for lead in each.leads] == []
    assert all(each.detects for each in found if each.checked and each.rule != "all-in-luck")
    assert all(abs(test.statistic) < 5 for each in found for test in each.tests)
    assert len(found[0].tests) == 10


def test_second_accounts_meet_in_the_buckets_of_a_large_pool():
    twins, false_links = crowd(900)
    assert twins >= 18
    assert false_links == 0
