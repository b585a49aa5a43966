"""Random hands of every game, against a dealer and evaluators that share no code with ours."""

import random
import re
from itertools import combinations, pairwise

import pytest

import cardspeak
from builders import random_hands as oracle
from builders.random_hands import GAMES, DrawDealer, StudDealer, deal, with_incidents
from cardspeak.domain import games, lowball
from cardspeak.domain.cards import NAMES, UNKNOWN
from cardspeak.domain.facts import face_down
from cardspeak.domain.hand import Refused
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.variants import VARIANTS
from cardspeak.projections.across.duplicates import contradict, with_cards_of
from cardspeak.projections.replay import replay
from cardspeak.services.commands.families import describe
from cardspeak.v1 import state_pb2 as pb
from export.exporting import add, check_with_pokerkit, read_back
from poker import pokerkit_hands
from support import audit_one, facts_of, many

every_game = pytest.mark.parametrize("game", GAMES)


def test_the_dealer_plays_every_game():
    assert sorted(GAMES) == sorted(variant.code for variant in VARIANTS.values())


@pytest.mark.parametrize(
    ("evaluator", "value", "count", "playing"),
    [
        (lowball.EIGHT_LOW, oracle.low_value, 7, 5),
        (lowball.ACE_TO_FIVE, oracle.ace_to_five_value, 7, 5),
        (lowball.ACE_TO_FIVE, oracle.ace_to_five_value, 5, 5),
        (lowball.DEUCE_TO_SEVEN, oracle.deuce_to_seven_value, 5, 5),
        (lowball.BADUGI, oracle.badugi_value, 4, 4),
        (lowball.BADUGI, oracle.badugi_value, 5, 5),
        (lowball.ACE_HIGH_BADUGI, oracle.ace_high_badugi_value, 5, 5),
    ],
)
def test_an_evaluator_orders_hands_as_brute_force_does(evaluator, value, count, playing):
    """Small decks make pairs, straights, flushes and wheels common."""
    rng, ranked = random.Random(count), []
    decks = [range(52), [*range(16), *range(48, 52)], range(28), range(0, 52, 2), range(0, 52, 4)]
    for deck in decks * 200:
        cards = tuple(rng.sample(deck, count))
        values = map(value, combinations([NAMES[card] for card in cards], playing))
        ranked.append((evaluator.best(cards, ()), max(filter(None, values), default=[-99])))
    for (weaker, less), (stronger, more) in pairwise(sorted(ranked)):
        assert less < more if weaker < stronger else less == more


@every_game
def test_a_legal_hand_is_clean_and_is_paid_as_the_dealer_pays(game):
    rng = random.Random(game)
    for dealer in [deal(rng, game) for _ in range(8)]:
        report = audit_one(text := dealer.text())
        assert (report.verdict, report.status) == ("clean", "settled"), (text, report.findings)
        stacks = [s + net for s, net in zip(dealer.stacks, report.net.values(), strict=True)]
        assert stacks == dealer.finishing_stacks(), text


@every_game
def test_incidents_conserve_chips(game):
    rng = random.Random(game)
    for _ in range(8):
        report = audit_one(text := with_incidents(rng, deal(rng, game)))
        assert report.net is None or sum(report.net.values()) == 0, text


@every_game
def test_two_players_records_agree_and_together_name_both_hands(game):
    dealer = deal(random.Random(game), game)
    whole = games.play_spelled_out(facts_of(dealer.text())).facts

    def seen_by(*seats):
        return [each if getattr(each, "seat", -1) in seats else face_down(each) for each in whole]

    one, other = seen_by(0), seen_by(1)
    assert replay(one).verdict == replay(other).verdict == "clean"
    assert not contradict(one, other) and not contradict(one[: len(one) // 2], other)
    merged = with_cards_of([other], one)
    assert replay(merged).verdict == "clean"
    together, truth = games.play(merged).cards, games.play(whole).cards
    assert [sorted(cards) for cards in together.holes[:2]] == [*map(sorted, truth.holes[:2])]
    assert together.discards.get(1) == truth.discards.get(1)


def offered(state):
    """Each offer as a fact. Of a range, only its ends are listed."""
    for action in state.legal_actions:
        seat, move = action.seat, action.move
        if move in (pb.MOVE_BET, pb.MOVE_RAISE, pb.MOVE_COMPLETE):
            yield from (f.Bet(seat, to) for to in action.sizes or (action.min_to, action.max_to))
        elif move in (pb.MOVE_DISCARD, pb.MOVE_STAND_PAT):
            counts = range(action.min_cards, action.max_cards + 1)
            yield from (f.Discard(seat, (UNKNOWN,) * count) for count in counts)
        elif move in (pb.MOVE_CALL, pb.MOVE_BRING_IN):
            yield (f.Call if move == pb.MOVE_CALL else f.BringIn)(seat, action.amount)
        else:
            plain = {pb.MOVE_FOLD: f.Fold, pb.MOVE_CHECK: f.Check, pb.MOVE_MUCK: f.Muck}
            yield plain[move](seat) if move in plain else f.Show(seat, ())


def tries(state, seat):
    yield from (f.Fold(seat), f.Check(seat), f.Muck(seat), f.Show(seat, ()), f.BringIn(seat, 3))
    yield from (f.Discard(seat, (UNKNOWN,) * count) for count in (0, 1, 2, 6))
    yield from (f.Call(seat, 3), f.BringIn(seat, 10))
    for action in state.legal_actions:
        if action.seat == seat and action.min_to:
            yield f.Bet(seat, action.max_to + 1)
            yield from (f.Bet(seat, to) for to in (13, 20, 30) if action.sizes)


def is_accepted(hand, fact):
    copy = games.play(hand.facts)
    try:
        copy.enforce(copy.spell_out(fact))
    except Refused:
        return False
    return True


@pytest.mark.parametrize("game", ["7S", "R", "2L1D", "B", "P", "I"])
def test_enforce_accepts_exactly_the_actions_that_it_offers(game):
    rng = random.Random(game)
    dealers = (deal(rng, game) for _ in range(99))
    dealer = next(d for d in dealers if d.count == 3 and min(d.stacks) > 3 and len(d.live) > 1)
    rules = {"open_pair": True, "stud_tie": "any"}
    opening, *facts = facts_of(dealer.text(_rules=rules))
    hand = games.start(opening)
    for fact in facts:
        describe(hand, state := pb.HandState())
        offers = set(offered(state))
        if hand.blinds.complete and rng.random() < 0.5:
            for attempt in {*offers, *tries(state, rng.randrange(3))}:
                assert is_accepted(hand, attempt) == (attempt in offers), (hand.facts, attempt)
        hand.play(hand.spell_out(fact))
    assert replay(hand.facts).verdict == "clean"


def test_pokerkit_s_hands_get_its_results_but_for_the_known_differences():
    hands = [pokerkit_hands.deal(code, seed) for code in pokerkit_hands.GAMES for seed in range(6)]
    results = [pokerkit_hands.compare(hand) for hand in hands]
    assert pokerkit_hands.UNEXPLAINED not in results
    assert results.count(pokerkit_hands.SAME) >= 55


def test_every_game_is_extended_phh_and_pokerkit_replays_the_standard_ones(tmp_path):
    rng = random.Random(2)
    dealers = [deal(rng, game) for game in GAMES]
    # Two of each, since standard PHH leaves out a hand whose betting other readers would refuse.
    dealers += [StudDealer(rng, code) for code in ("F7S", "F7S/8", "FR") * 2]
    dealers += [DrawDealer(rng, code) for code in ("N2L1D", "F2L3D", "FB") * 2]
    texts = [dealer.text(finishing_stacks=dealer.finishing_stacks()) for dealer in dealers]
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as store:
        add(
            store,
            tmp_path,
            many([*texts, *(with_incidents(rng, each) for each in dealers[6:20:2])]),
        )
        assert read_back(store, tmp_path / "all", "phh", extended=True)[0].left_out == 0
        check_with_pokerkit(out := tmp_path / "standard", read_back(store, out, "phh")[1])
    written = "".join(path.read_text("utf-8") for path in out.glob("*.phhs"))
    codes = set(re.findall(r'variant = "(.*)"', written))
    assert codes >= {"F7S", "F7S/8", "FR", "N2L1D", "F2L3D", "FB"}
