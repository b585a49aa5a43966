"""The arithmetic under the leads, against the rules' own rankings and exact distributions."""

import random
from itertools import combinations

import numpy as np
import pytest
from scipy import special, stats

from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import VARIANTS, Game, variant_of
from cardspeak.domain.thirteen.house import Natural, ThirteenRules
from cardspeak.domain.thirteen.naturals import held_naturals
from cardspeak.formats.wording import word
from cardspeak.projections import leads
from cardspeak.projections.leads import all_in_luck, p_values, poker, strength, thirteen
from cardspeak.projections.leads.sample import DealKind
from cardspeak.projections.leads.tallies import Holdings, of_kinds
from leads.trials import ended_hands
from support import phh


@pytest.mark.parametrize(
    ("variant", "size"),
    [
        (VARIANTS[Game.HOLDEM], 2),
        (VARIANTS[Game.SHORT_DECK], 2),
        (variant_of(Game.SHORT_DECK, PokerRules(trips_beat_straight=True)), 2),
        (VARIANTS[Game.OMAHA_HI_LO], 4),
        (VARIANTS[Game.OMAHA], 6),
    ],
)
@pytest.mark.parametrize("turned", [3, 4, 5])
def test_strengths_are_those_of_the_rules(variant, size, turned):
    rng, deck = random.Random(turned), strength.deck_of(variant).tolist()
    # Small parts of the deck make the rare hands common.
    decks = [deck, deck[-16:], deck[::2], deck[:12] + deck[-4:], deck[:20:2] + deck[-4:]]
    deals = [rng.sample(part, size + turned) for part in decks * (400 if size == 2 else 20)]
    holes, boards = np.split(np.array(deals, np.uint8), [size], axis=1)
    pairs = [(tuple(deal[:size]), tuple(deal[size:])) for deal in deals]
    assert strength.high(variant, holes, boards).tolist() == [variant.high.best(*p) for p in pairs]
    if variant.low is not None:
        assert strength.low(holes, boards).tolist() == [variant.low.best(*p) for p in pairs]


def race(*actions, **table):
    sample = leads.sampled(list(ended_hands(phh(*actions, **table)))).sample()
    taken, chances = all_in_luck.run_out(sample, np.array([[0, 1]]))
    return taken[:, 0].tolist(), chances[:, 0]


def test_equity_on_the_turn_leaves_out_the_cards_that_were_folded():
    actions = ("p3 f", "p1 cc", "p2 cc", "d db 2c7d9h", "p1 cc", "p2 cc", "d db Jd")
    ending = ("p1 cbr 990", "p2 cc", "d db Kc", "p1 sm AsAh", "p2 sm KsKh")
    taken, chances = race(*actions, *ending, holes=["AsAh", "KsKh", "Kd3c"])
    assert taken == [0, 1]
    assert chances == pytest.approx([41 / 42, 1 / 42])


def test_equity_before_the_flop_is_sampled_closely():
    actions = ("p3 f", "p1 cbr 1000", "p2 cc", "d db 2c7d9h", "d db Jd", "d db 3d")
    _, chances = race(*actions, "p1 sm AsAh", "p2 sm KsKh", holes=["AsAh", "KsKh", "????"])
    assert chances == pytest.approx([0.828, 0.172], abs=0.04)


@pytest.mark.parametrize(
    ("trials", "chance", "count"),
    [(10, 0.2, 10), (12, 0.05, 5), (40, 0.5, 35), (300, 0.02, 25), (60, 0.85, 60), (900, 0.4, 440)],
)
def test_the_saddlepoint_tail_is_close_and_errs_high_only_at_the_edge(trials, chance, count):
    exact = stats.binom.sf(count - 1, trials, chance)
    found = p_values.saddlepoint_p_value(np.arange(trials) < count, np.full(trials, chance))
    assert 0.9 * exact < found < 1.2 * exact
    assert p_values.binomial_p_value(count, trials, chance) == pytest.approx(exact)


@pytest.mark.parametrize("trials", [1, 7.5, 300, 1e5, 3e9])
@pytest.mark.parametrize("chance", [0, 1e-7, 0.02, 0.5, 0.97, 1 - 1e-7, 1])
def test_the_binomial_tail_is_scipys(trials, chance):
    spread = (trials * chance * (1 - chance)) ** 0.5 + 0.3
    deviations = np.array([-30, -3, -0.01, 0, 0.01, 1, 5, 12, 30])
    counts = np.clip(trials * chance + deviations * spread, 0.5, trials)
    exact = special.betainc(counts, trials - counts + 1, chance)
    found = p_values.binomial_p_values(counts, trials, chance)
    assert found == pytest.approx(exact, rel=1e-8 + 1e-13 * trials, abs=1e-300)


@pytest.mark.parametrize("mean", [0.01, 3, 250, 1e5])
def test_the_poisson_tail_is_scipys(mean):
    for count in mean + np.array([0.3, 1, 6, 25]) * (1 + mean**0.5):
        exact = special.gammainc(count, mean)
        assert p_values.poisson_p_value(count, mean) == pytest.approx(exact, rel=1e-6, abs=0)


@pytest.mark.parametrize("freedom", [1, 40, 300])
@pytest.mark.parametrize("shift", [0.5, 60, 900, 30_000])
def test_the_noncentral_chi_square_is_a_poisson_mixture(freedom, shift):
    terms = np.arange(2 * shift + 200)
    weights = stats.poisson.pmf(terms, shift / 2)
    for statistic in (freedom + shift) * np.array([0.02, 0.3, 0.7, 0.95, 1.2]):
        exact = weights @ stats.chi2.cdf(statistic, freedom + 2 * terms)
        found = p_values.chi_square_below(statistic, freedom, shift)
        assert found == pytest.approx(exact, rel=1e-6, abs=1e-290)


def test_the_tail_of_a_weighted_sum_is_close_to_a_full_count():
    rng = np.random.default_rng(1)
    chances, weights = rng.uniform(0.05, 0.6, 16), rng.normal(size=16)
    outcomes = np.arange(1 << 16)[:, None] >> np.arange(16) & 1
    each = np.where(outcomes, chances, 1 - chances).prod(1)
    order = np.argsort(-(outcomes @ weights))
    for place in (30, 300):
        found = p_values.saddlepoint_p_value(outcomes[order[place]], chances, weights)
        assert found == pytest.approx(each[order[: place + 1]].sum(), rel=0.3)


def test_the_odds_test_is_fishers():
    exact = stats.nchypergeom_fisher.sf(11, 55, 15, 16, 3)
    assert p_values.fisher_p_value([(12, 15, 4, 40)], 3) == pytest.approx(exact)
    assert p_values.fisher_p_value([(12, 15, 4, 40), (9, 9, 0, 0)], 3) == pytest.approx(exact)
    far = stats.nchypergeom_fisher.pmf(np.arange(280, 301), 2300, 300, 320, 3).sum()
    assert p_values.fisher_p_value([(280, 300, 40, 2000)], 3) == pytest.approx(far, rel=1e-6, abs=0)


def chances_of(deal):
    tally, cards = of_kinds(deal), np.array([deal.deck[: deal.size]])
    one = Holdings(*[cards] * len(Holdings._fields))
    expected = tally.sums(one, np.zeros(1, int), 1)[1, 0]
    return {word(name, "en"): chance for name, chance in zip(tally.names, expected, strict=True)}


def test_fair_chances_suit_the_deck():
    for game, pairs in ((Game.HOLDEM, 3 / 51), (Game.SHORT_DECK, 3 / 35)):
        assert chances_of(poker.deal_kind("", game, 2, VARIANTS[game]))["a pair"] == pytest.approx(
            pairs
        )
    chances = chances_of(DealKind("", "thirteen", 13, tuple(range(52)), None, thirteen.classify))
    assert chances["four of a kind"] == pytest.approx(0.0342, abs=0.002)
    assert chances["a flush"] == pytest.approx(0.6492, abs=0.005)


def test_naturals_are_those_of_the_rules():
    rng, deck = random.Random(2), range(52)
    parts = [deck, deck[:28], deck[24:], deck[8:36], *combinations(range(4), 2), (0, 1, 2)]
    parts = [[c for c in deck if c & 3 in p] if isinstance(p, tuple) else p for p in parts]
    hands = [rng.sample(part, 13) for part in parts * 60]
    hands += [
        [4 * rank + rng.randrange(4) for rank in range(13)],
        [card for card in range(17) if card & 3 < 3],
    ]
    _, kinds = thirteen.classify(np.array(hands))
    rules = ThirteenRules(naturals=tuple((natural, 1) for natural in Natural))
    paid = [held_naturals(tuple(cards), rules) for cards in hands]
    counted = [(name.key[8:], held) for name, held in kinds if name.key[:8] == "natural."]
    assert len(counted) == 9
    for natural, column in counted:
        assert column.tolist() == [natural in each for each in paid]
        assert column.any(), natural
