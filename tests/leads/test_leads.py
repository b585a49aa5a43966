"""Planted cheats are named, and honest players are not. `benchmarks/leads.py` has the long runs."""

import random
import re

import pytest

import cardspeak
from builders.random_hands import Dealer, with_incidents
from cardspeak.formats.input.detect import read_paths
from cardspeak.formats.wording import LANGUAGES, word
from leads.cheats import Dumper, RiggedRunOut, StackedDeck, Superuser
from leads.simulator import BLIND, Table, as_phh, thirteen
from leads.trials import (
    HEADS_UP,
    MIXED,
    WILD,
    chinese,
    conclusions,
    conclusions_of,
    ended_hands,
    leads_in,
    poker,
)
from support import CORPUS, call, json_lines, many, needs_corpus

ANY_TABLE = ("deal-bias", "all-in-luck", "hole-card-knowledge", "chip-dumping")


def unchecked(conclusion):
    return [phrase.key.removeprefix("leads.") for phrase in conclusion.unchecked]


def test_the_command_names_each_cheat(tmp_path):
    tables = {
        "Deck": poker(StackedDeck("premium", 0.3))(1, 200),
        "Luck": poker(RiggedRunOut("wins"), ("maniac", "maniac", "shover"))(2, 250),
        "Eyes": poker(Superuser("always"))(3, 400),
        "Gift": poker(Dumper("raise-then-fold", 0.2))(4, 300),
    }
    for name, text in tables.items():
        text = re.sub(r"'([A-Z][a-z]+)'", rf"'\1{name}'", text)
        (tmp_path / f"{name}.phhs").write_text(text, "utf-8")
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as store:
        store.import_hands(*tmp_path.glob("*.phhs"))
    lines = json_lines(call("investigate", "--store", tmp_path / "hands.db", "--json"))
    found = [line for line in lines if line["severity"] == "lead"]
    assert [(line["rule"], line["player"], line["other"]) for line in found] == [
        ("deal-bias", "AnnDeck", None),
        ("all-in-luck", "AnnLuck", None),
        ("hole-card-knowledge", "AnnEyes", None),
        ("chip-dumping", "AnnGift", "BoGift"),
    ]
    for line in found:
        assert line["p_value"] * 9 < line["p_corrected"] <= 0.005
        assert line["effect"] > 1
        assert line["sample"] > 20
        assert line["player"] in line["message"]
        assert "no proof" in line["message"]
        assert {hand["source"][-9:] for hand in line["hands"]} == {f"{line['player'][3:]}.phhs"}
        assert {len(each["values"]) for each in line["plot"]["series"]} == {
            len(line["plot"]["labels"])
        }


@pytest.mark.parametrize(
    ("rule", "player", "make", "hands"),
    [
        ("deal-bias", None, poker(StackedDeck("one-card", 0.4)), 300),
        ("deal-bias", None, poker(StackedDeck("board-card", 0.4)), 300),
        ("deal-bias", "Ann", poker(StackedDeck("flops"), HEADS_UP), 500),
        ("deal-bias", "Ann", poker(StackedDeck("worse-of-two"), code="NS"), 300),
        ("deal-bias", "Ann", poker(StackedDeck("premium", 0.6), MIXED[:3], "PO"), 150),
        ("deal-bias", "Ann", chinese("joker", 0.5, jokers=2), 250),
        ("deal-bias", "Ann", chinese("dragon", 0.05), 200),
        ("all-in-luck", "Ann", poker(RiggedRunOut("loses"), ("maniac",) * 4), 200),
        ("all-in-luck", None, poker(RiggedRunOut("underdogs", 0.6), WILD), 400),
        ("hole-card-knowledge", "Ann", poker(Superuser("river"), ("loose", "station")), 700),
        ("hole-card-knowledge", "Ann", poker(Superuser("preflop")), 400),
        ("chip-dumping", "Ann", poker(Dumper("call-with-nothing", 0.3)), 500),
        ("chip-dumping", "Ann", poker(Dumper("fold-the-best", 0.6)), 600),
        ("chip-dumping", "Ann", poker(Dumper("shove-with-nothing")), 500),
        ("chip-dumping", "Ann", poker(Dumper("bet-then-fold", 0.3), HEADS_UP), 400),
    ],
)
def test_each_form_of_a_cheat_names_only_the_cheat(rule, player, make, hands):
    lead, *more = leads_in(make(5, hands))
    assert (lead.rule, lead.player) == (rule, player)
    # A giver who waits for the taker's good hands must know their cards.
    assert [(each.rule, each.player, each.other) for each in more] in (
        [],
        [("shared-cards", "Ann", "Bo")],
    )
    for language in LANGUAGES:
        assert lead.hands[0].number in word(lead.says, language)
        assert all(word(each.name, language) for each in lead.plot.series)


def test_a_player_who_is_short_of_the_cheats_jokers_is_not_named():
    (lead,) = leads_in(chinese("joker", 0.15, jokers=2)(1008, 2000))
    assert lead.player == "Ann"


@pytest.mark.parametrize(
    "styles",
    [
        ("reader", "open-book"),
        ("reader", "open-book", "timid", "maniac", "station", "blind"),
        ("maniac", "station", "rock"),
    ],
)
def test_good_bad_and_wild_players_are_no_lead(styles):
    found = conclusions(as_phh(Table(6, styles, uneven=True).hands(800)))
    assert [lead for each in found.values() for lead in each.leads] == []
    assert all(found[rule].checked for rule in ANY_TABLE)


@pytest.mark.parametrize("code", ["NT", "FT", "NS", "PO"])
def test_the_simulator_plays_by_the_rules(code):
    text = as_phh(Table(7, (WILD * 2)[:9], code, uneven=True).hands(30))
    assert {ended.ruling.verdict for ended in ended_hands(text)} == {"clean"}


@pytest.fixture(scope="module")
def played():
    return list(Table(8, MIXED).hands(1500))


def shown(hand, seat):
    return len(hand.live) > 1 and seat in hand.live


def test_shown_cards_do_not_test_the_deal_even_when_written_as_dealt(played):
    found = conclusions(as_phh(played[:800], shown))
    assert [lead for each in found.values() for lead in each.leads] == []
    assert not found["deal-bias"].checked
    assert unchecked(found["deal-bias"]) == ["deal-none", "deal-hidden"]
    assert unchecked(found["hole-card-knowledge"]) == ["knowledge-none", "knowledge-hidden"]
    assert found["all-in-luck"].checked


def test_an_export_tests_the_deal_of_its_owner_alone():
    hands = Table(9, MIXED).hands(300, StackedDeck("premium", 0.2))
    text = as_phh(hands, lambda hand, seat: hand.names[seat] == "Ann" or shown(hand, seat))
    found = conclusions(text)["deal-bias"]
    assert [lead.player for lead in found.leads] == ["Ann"]
    assert found.checked[0].values == {"hands": 300, "holdings": 300, "players": 1}


@pytest.mark.parametrize(
    "keep",
    [
        lambda hand: hand.pot > 30 * BLIND,
        lambda hand: len(hand.live) > 1,
        lambda hand: hand.invested(hand.seat("Ann")) > BLIND,
    ],
)
def test_hands_picked_for_their_action_are_no_lead(played, keep):
    found = conclusions(as_phh(filter(keep, played)))
    assert [lead for each in found.values() for lead in each.leads] == []
    assert "deal-picked" in unchecked(found["deal-bias"])


def test_losers_who_muck_do_not_make_a_player_lucky():
    hands = list(Table(10, ("maniac", "maniac", "shover")).hands(400))
    for hand in hands:
        ann = hand.seat("Ann")
        if shown(hand, ann) and not hand.leads(ann):
            hand.lines = [line for line in hand.lines if not line.startswith(f"p{ann + 1} sm")]
            hand.lines.append(f"p{ann + 1} sm")
    found = conclusions(as_phh(hands, lambda hand, seat: False))["all-in-luck"]
    assert found.checked
    assert not found.leads
    assert "luck-hidden" in unchecked(found)


def test_copies_of_the_same_hands_are_no_more_evidence(played):
    found = conclusions(*[as_phh(played[:50])] * 12)
    assert [lead for each in found.values() for lead in each.leads] == []
    assert found["deal-bias"].checked[0].values["hands"] == 50


@pytest.mark.parametrize("count", [0, 1, 2])
def test_too_little_data_is_said(played, count):
    for conclusion in conclusions(as_phh(played[:count]), thirteen(1, count)).values():
        assert not conclusion.checked
        assert word(conclusion.unchecked[0], "en").startswith("Too little data")


@pytest.mark.filterwarnings("error")
def test_random_play_of_every_game_with_incidents_is_no_lead():
    rng, texts = random.Random(12), []
    for number in range(250):
        dealer = Dealer(rng)
        players = [f"n{seat}" for seat in rng.sample(range(10), dealer.count)]
        text = (
            with_incidents(rng, dealer) if number % 2 else dealer.text(dealer.actions, dealer.holes)
        )
        texts.append(f"players = {players}\n{text}")
    found = conclusions(many(texts))
    assert [lead for each in found.values() for lead in each.leads] == []
    assert all(found[rule].checked for rule in ANY_TABLE)


def test_seats_without_names_are_no_pair():
    text = poker(Dumper("bet-then-fold"), HEADS_UP)(13, 120)
    hands = [hand for hand in text.split("\n\n") if "['Ann', 'Bo']" in hand]
    assert conclusions("\n".join(hands))["chip-dumping"].leads
    assert not conclusions(re.sub("players = .*", "", "\n".join(hands)))["chip-dumping"].checked


def test_the_same_hands_give_the_same_leads():
    text = poker(RiggedRunOut("wins"), ("maniac", "maniac"))(11, 180)
    assert leads_in(text) == leads_in(text) != []


@needs_corpus
def test_real_hands_raise_no_lead():
    paths = [*sorted(CORPUS.glob("phh/pluribus/*"))[:10], CORPUS / "sites"]
    found = conclusions_of(read_paths([*map(str, paths)], None))
    assert [lead for each in found.values() for lead in each.leads] == []
    assert all(found[rule].checked for rule in ANY_TABLE)
