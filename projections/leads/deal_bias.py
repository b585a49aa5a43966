"""`deal-bias`: cards or holdings that come more or less often than a fair deck gives them."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import Value, say
from cardspeak.projections.across.checks import Conclusion, FairnessTest, PlayerId, Series
from cardspeak.projections.across.datasets import Dataset, Output, Run
from cardspeak.projections.leads import deal_counts, exchange, match_ups, tallies
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, groups
from cardspeak.projections.leads.deal_counts import (
    BOARDS,
    FAMILIES,
    HOLDINGS,
    OverallSums,
    Screened,
    TallyKey,
    tally_at,
)
from cardspeak.projections.leads.deal_examples import Bias, telling_hands
from cardspeak.projections.leads.p_values import binomial_p_values
from cardspeak.projections.leads.sample import ENOUGH, DealKind, Sample
from cardspeak.projections.leads.significance import (
    Candidate,
    PValue,
    bar_plot,
    correct,
    deviations_to_show,
    fairness,
    figure,
    lead,
    note_if_capped,
    note_share_that_shows,
)
from cardspeak.projections.leads.tallies import Tally

RULE = "deal-bias"
FEW = 500  # With fewer hands than this, only a gross bias can show.
PICKED_ALLOWANCE = 1.5  # The factor by which picking hands may favour one player's cards.
BARS = 8
BIG_PAIR = 24 / 1326  # The chance of jacks or better in hold'em.
_HEADLINES = ("leads.pair", "leads.aces", "leads.natural")  # Counts that are always reported.

_OVERALL = Dataset[TallyKey, OverallSums]("overall-tallies", most=2_000)

Subject = PlayerId | None  # None is everybody.
Tests = Counter[tuple[str, bool]]  # By family, and by whether they are of everybody.
Overall = dict[TallyKey, OverallSums]


class TallySums(NamedTuple):
    """A tally's sums, by subject and category."""

    key: TallyKey
    tally: Tally
    subjects: list[Subject]
    hands: Column
    seen: Column
    expected: Column
    trials: Column
    dispersion: Column  # The variance of each sum, as a multiple of a binomial's.
    rest: Column  # What was seen and expected among the tested players who are no suspects.

    @property
    def family(self) -> tuple[str, bool]:
        return self.tally.family, self.subjects == [None]


class BiasResult(NamedTuple):
    chance: PValue
    totals: TallySums
    row: int
    p_values: Column  # By category.

    @property
    def surplus(self) -> bool:
        """Whether the most significant category came too often, rather than too seldom."""
        at = self.row, self.p_values.argmin()
        return bool(self.totals.seen[at] > self.totals.expected[at])

    @property
    def bias(self) -> Bias:
        kind, player = int(self.p_values.argmin()), self.totals.subjects[self.row]
        return Bias(self.totals.key, kind, 1 if self.surplus else -1, player)


def gather(sample: Sample, out: Output) -> None:
    holdings, seats = tallies.holdings_in(sample)
    exchange.send(out, HOLDINGS, sample.players, holdings)
    match_ups.gather(sample, out)
    nobody = np.zeros(len(sample.seats.hand), bool)
    for key, sums in deal_counts.overall_sums(sample, holdings, seats, nobody):
        out.add(_OVERALL, key, sums)
    out.counts["deal.hidden"] += int((~sample.trusted).sum())
    out.counts["deal.picked"] += int(sample.trusted.sum() - (~holdings.picked).sum())
    flopped = holdings.whole & (sample.hands.board_size[sample.seats.hand[seats]] > 0)
    for deal, rows in groups(holdings.deal):
        out.counts[f"deal.boards.{deal}"] += sample.hands_among(seats[rows[flopped[rows]]])
        out.counts[f"deal.hands.{deal}"] += sample.hands_among(seats[rows])


def conclude(run: Run, samples: Samples) -> Conclusion:
    deals, conclusion = samples.deals, Conclusion(RULE)
    overall = _tested((key, row) for key, rows, _ in run.groups(_OVERALL) for row in rows)
    screened = Screened()
    for some in run.map(HOLDINGS, partial(deal_counts.screen, deals, set(overall))):
        screened.add(some)
    # In picked hands a player is compared with the others, so one alone cannot be tested.
    alone = sum(n == 1 and tally_at(deals, key).picked for key, n in screened.players.items())
    run.counts.update({"deal.players": -alone, "deal.few-players": alone})
    _add_coverage(conclusion, run.counts, deals, overall)
    tests: Tests = Counter()
    by_player: dict[int, list[TallySums]] = {deal: [] for deal, _ in overall}
    for key in overall:
        tally = tally_at(deals, key)
        tests[tally.family, True] += 2 * len(tally.names)
        if screened.players[key] >= 1 + tally.picked:
            tests[tally.family, False] += 2 * len(tally.names) * screened.players[key]
            by_player[key[0]] += _of_suspects(key, tally, screened)

    conclusion.tests += _fairness_tests(deals, overall)
    _add_power(conclusion, screened, deals, tests)
    match_ups.conclude(run, samples, conclusion)

    named = {deal: _step_down(sums, tests) for deal, sums in by_player.items()}
    if any(named.values()):
        apart = {deal: set(results) for deal, results in named.items()}
        overall = _tested(each for some in samples.map(partial(_without, apart)) for each in some)
    results: list[BiasResult] = []
    for deal, own in named.items():
        counted = [(key, tally_at(deals, key)) for key in overall if key[0] == deal]
        sums = [_of_everybody(key, tally, overall[key]) for key, tally in counted if tally.overall]
        results += (own | _strongest(sums, tests, [], bool(own))).values()
    hands = telling_hands(run, samples, [result.bias for result in results])
    for result in results:
        found = _candidate(deals[result.totals.key[0]], result, hands[result.bias])
        conclusion.leads.append(lead(run, RULE, found, result.chance))
    if results:
        note_if_capped(conclusion, len(screened.suspects))
    return conclusion


def _tested(sums: Iterable[tuple[TallyKey, OverallSums]]) -> Overall:
    """Adds up the blocks' sums, and keeps the tallies that have enough hands."""
    totals: Overall = {}
    for key, more in sums:
        totals[key] = totals[key].plus(more) if key in totals else more
    return {key: total for key, total in totals.items() if total.hands >= ENOUGH}


def _add_coverage(
    found: Conclusion, counts: Counter[str], deals: list[DealKind], tested: Overall
) -> None:
    # A deal's tallies of kinds, one of fair hands and one of picked, have each holding once.
    kinds: defaultdict[int, list[OverallSums]] = defaultdict(list)
    for key in (key for key in tested if tally_at(deals, key).family == "kinds"):
        kinds[key[0]].append(tested[key])
    hands = sum(
        each[0].hands if len(each) == 1 else counts[f"deal.hands.{deal}"]
        for deal, each in kinds.items()
    )
    if hands:
        holdings = sum(sums.rows for each in kinds.values() for sums in each)
        players = counts["deal.players"]
        found.did("leads.deal-checked", hands=hands, holdings=holdings, players=players)
        if boards := sum(counts[f"deal.boards.{deal}"] for deal, at in tested if at == BOARDS):
            found.did("leads.boards-checked", hands=boards)
    else:
        found.could_not("leads.deal-none", least=ENOUGH)
    found.left_out("leads.deal-hidden", count=counts["deal.hidden"])
    found.left_out("leads.deal-picked", count=counts["deal.picked"])
    found.left_out("leads.deal-few-players", count=counts["deal.few-players"])
    found.left_out("leads.deal-few", count=hands if hands < FEW else 0)
    found.left_out("leads.repeats", count=counts["leads.repeats"])


def _fairness_tests(deals: list[DealKind], overall: Overall) -> Iterator[FairnessTest]:
    """For each kind of deal: a few well-known counts, and the card furthest from its fair one."""
    for key, sums in overall.items():
        deal, tally = deals[key[0]], tally_at(deals, key)
        if tally.picked or tally.family not in ("kinds", "cards", "boards") or not sums.sums.any():
            continue
        totals = _of_everybody(key, tally, sums)
        seen, expected = totals.seen[0], totals.expected[0]
        variance = (
            totals.dispersion[0] * expected * (1 - expected / np.maximum(totals.trials[0], 1))
        )
        if tally.family == "kinds":
            shown = [at for at, name in enumerate(tally.names) if name.key in _HEADLINES]
        else:
            shown = [int(np.argmax((seen - expected) ** 2 / np.maximum(variance, 1)))]
        for at in shown:
            says = say(
                f"leads.fair-{tally.family}",
                what=tally.names[at],
                game=deal.name,
                count=len(tally.names),
            )
            yield fairness(says, sums.hands, seen[at], expected[at], variance[at])


def _add_power(found: Conclusion, screened: Screened, deals: list[DealKind], tests: Tests) -> None:
    """Says how often a rare holding would have had to be slipped to a typical player."""
    fair = [
        k for k in screened.totals if (t := tally_at(deals, k)).family == "kinds" and not t.picked
    ]
    if players := sum(screened.players[key] for key in fair):
        typical = sum(screened.totals[key][2, 0] for key in fair) / players
        z = deviations_to_show(tests["kinds", False], FAMILIES)
        # The square root of a small count has a standard deviation of about a half.
        extra = ((typical * BIG_PAIR) ** 0.5 + z / 2) ** 2 - typical * BIG_PAIR
        note_share_that_shows(found, "deal", extra / typical, typical)


def _of_suspects(key: TallyKey, tally: Tally, screened: Screened) -> Iterator[TallySums]:
    """Yields the suspects' sums in one tally, if it has any."""
    own = {player: sums[key] for player, sums in screened.suspects.items() if key in sums}
    if own:
        hands, by_player = (np.array(column) for column in zip(*own.values(), strict=True))
        seen, expected, trials = by_player.swapaxes(0, 1)
        rest = (screened.totals[key] - by_player.sum(0))[:2]
        dispersion = 1 + hands[:, None] / tally.sampled
        yield TallySums(key, tally, [*own], hands, seen, expected, trials, dispersion, rest)


def _of_everybody(key: TallyKey, tally: Tally, overall: OverallSums) -> TallySums:
    seen, expected, trials = overall.sums
    dispersion = np.ones(len(seen))
    if tally.family == "kinds":
        rate, (squares, products, sizes) = seen / overall.rows, overall.moments
        clustered = squares - 2 * rate * products + rate**2 * sizes
        dispersion = np.maximum(1, clustered / np.maximum(seen * (1 - rate), 1e-6))
    trials = np.minimum(trials, tally.most * overall.hands)
    dispersion *= 1 + overall.rows / tally.sampled
    hands, rest = np.array([overall.hands]), np.zeros((2, 1))
    sums = seen[None], expected[None], trials[None], dispersion[None]
    return TallySums(key, tally, [None], hands, *sums, rest)


def _without(
    named: dict[int, set[Subject]], sample: Sample, _: Output
) -> list[tuple[TallyKey, OverallSums]]:
    """The overall sums again. What one player is dealt too often, others are dealt too seldom."""
    seats = sample.seats
    apart = np.zeros(len(seats.hand), bool)
    for deal, players in named.items():
        theirs = np.array([player in players for player in sample.players])[seats.player]
        theirs &= sample.hands.deal[seats.hand] == deal
        in_hand = (np.bincount(seats.hand, theirs) > 0)[seats.hand]
        apart |= theirs if sample.deals[deal].variant else in_hand
    return list(deal_counts.overall_sums(sample, *tallies.holdings_in(sample), apart))


def _step_down(sums: list[TallySums], tests: Tests) -> dict[Subject, BiasResult]:
    """Sets the strongest players aside and retests the rest, so as not to name their victims."""
    named: dict[Subject, BiasResult] = {}
    while results := _strongest(sums, tests, named):
        first = min(results.values(), key=lambda result: result.chance.uncorrected)
        named |= {
            who: result
            for who, result in results.items()
            if result.chance.uncorrected <= first.chance.uncorrected**0.5
            and result.surplus == first.surplus
        }
    return named


def _strongest(
    sums: list[TallySums], tests: Tests, without: Container[Subject], high: bool = False
) -> dict[Subject, BiasResult]:
    """Each subject's most significant lead. With `high`, only a surplus counts."""
    results: dict[Subject, BiasResult] = {}
    for totals in sums:
        kept = np.array([who not in without for who in totals.subjects])
        too_many, too_few = _p_values(totals, kept)
        p_values = too_many if high else np.minimum(too_many, too_few)
        least = p_values.min(1)
        for row in np.flatnonzero(kept & (least < 0.001)).tolist():
            chance = correct(least[row], tests[totals.family], FAMILIES)
            who = totals.subjects[row]
            if chance.is_lead and (who not in results or chance < results[who].chance):
                results[who] = BiasResult(chance, totals, row, p_values[row])
    return results


def _p_values(totals: TallySums, kept: Column) -> tuple[Column, Column]:
    """The upper and lower tail p-values. If the other players are clearly off the fair rate, or
    some are set aside, a player must differ from the others' rate too."""
    seen, expected, trials = totals.seen, totals.expected, np.maximum(totals.trials, 1e-9)
    others, their_due = (
        rest + values[kept].sum(0) - values
        for rest, values in zip(totals.rest, (seen, expected), strict=True)
    )
    ratio = (np.maximum(others, 0) + 1) / (np.maximum(their_due, 0) + 1)
    if totals.tally.picked:
        above, below = np.maximum(ratio, 1) * PICKED_ALLOWANCE, np.zeros(1)
    else:
        if kept.all():
            ratio = np.where((others - their_due) ** 2 > 9 * (their_due + 1), ratio, 1)
        above, below = np.maximum(ratio, 1), np.minimum(ratio, 1)
    if totals.tally.picked and not totals.tally.by_player:
        above = below = np.ones(1)
    count, chance = seen / totals.dispersion, expected / trials
    trials = trials / totals.dispersion
    return (
        binomial_p_values(count, trials, np.clip(chance * above, 0, 1)),
        binomial_p_values(trials - count, trials, np.clip(1 - chance * below, 0, 1)),
    )


def _candidate(deal: DealKind, result: BiasResult, named: list[int]) -> Candidate:
    chance, totals, row, p_values = result
    tally, who = totals.tally, totals.subjects[row]
    kinds = np.argsort(p_values, kind="stable")[:BARS]
    kind, hands = int(kinds[0]), int(totals.hands[row])
    seen, expected = totals.seen[row], totals.expected[row]
    values: dict[str, Value] = {
        "what": tally.names[kind],
        "seen": round(seen[kind]),
        "expected": figure(expected[kind]),
        "hands": hands,
        "game": say(f"game.{deal.game}"),
    }
    if who is not None:
        what = say("leads.dealt-to", player=who.name, **values)
    else:
        what = say("leads.on-boards" if tally.family == "boards" else "leads.dealt", **values)
    plot = bar_plot(
        say("leads.deal-plot"),
        (say("leads.counted"), say("leads.times")),
        [tally.names[each] for each in kinds],
        Series(say("leads.observed"), seen[kinds].tolist()),
        Series(say("leads.fair"), expected[kinds].tolist(), "expected"),
    )
    ratio = seen[kind] / max(expected[kind], 1e-3)
    return Candidate(what, who or deal.site, chance.uncorrected, ratio, "ratio", hands, named, plot)
