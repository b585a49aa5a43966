"""`chip-dumping`: chips that go one way within a pair, by play kept for that one opponent.

A bad player is bad against everyone, and a good one collects from everyone. So a pair stands out
only against what the giver does to the others, or what the taker gets from them.

Every giver's own spots are screened first. That can only overstate a case, since it sees neither
what came back nor how the taker plays against others. The few suspects' whole hands then decide.
"""

from collections.abc import Iterator
from functools import partial
from heapq import nsmallest
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import Conclusion, Lead, PlayerId, Series
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.leads import dump_patterns, exchange, gross_dumps, thrown_hands
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, ids_of
from cardspeak.projections.leads.dump_patterns import (
    ENOUGH,
    BetsFaced,
    PotsFaced,
    Suspicion,
)
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.gross_dumps import LargePots, PoolFolds
from cardspeak.projections.leads.sample import Sample
from cardspeak.projections.leads.significance import (
    MOST_SUSPECTS,
    Candidate,
    PValue,
    correct,
    could_be_lead,
    figure,
    lead,
    level_of,
    line_plot,
    note_if_capped,
    telling,
)

RULE = "chip-dumping"
# Each pattern is a family of tests: three of dump_patterns.py, two gross ones, and 十三支's.
PATTERNS, GROSS_FOLDS = 6, 3
FEW = 500  # A player with fewer hands is reported as too thinly sampled.
LEAST_GIVEN = 50  # The least loss that makes a lead, in big blinds.

# By giver: the bets faced, the pots built, the large pots, and the number of hands played.
_SPOTS = Dataset[PlayerId, Piece]("dumping-spots", most=600_000)
_PAIRS = Dataset[int, Piece]("tested-pairs", most=2_000_000)
_SUSPECTS_HANDS = Dataset[PlayerId, Sample]("suspects-hands", most=50_000)


class DumpingCase(NamedTuple):
    found: Candidate
    pattern: int
    dumps: Column  # The ids of the giver's seats.


def gather(sample: Sample, out: Output) -> None:
    followed = sample.seats.last_street >= 0
    out.counts["dumping.hands"] += sample.hands_among(followed)
    out.counts["dumping.hidden"] += sample.hands_among(followed & ~sample.trusted)
    bets = dump_patterns.bets_faced(sample)
    pots = dump_patterns.pots_faced(sample, dump_patterns.pots_built(sample))
    large = gross_dumps.large_pots(sample)
    pool = gross_dumps.folds_in(large)
    out.counts.update({"dumping.large-pots": pool.pots, "dumping.gross-folds": pool.folds})
    thrown_hands.gather(sample, out)
    spots = [
        each._replace(seat=sample.seat_ids(each.seat), taker=sample.player_ids[each.taker])
        for each in (bets, pots, large)
    ]
    played = np.unique(sample.seats.player[followed], return_counts=True)
    exchange.send(out, _SPOTS, sample.players, *spots, played)


def _screen(
    pool: PoolFolds, givers: list[Group[PlayerId, Piece]], out: Output
) -> list[tuple[float, int, PlayerId]]:
    """Counts the tests, and returns each suspect with their least possible p-value by pattern."""
    bets, pots = BetsFaced(*exchange.receive(givers, 0)), PotsFaced(*exchange.receive(givers, 1))
    large = LargePots(*exchange.receive(givers, 2))
    if not givers[0].continued:
        out.counts["dumping.few"] += int((np.bincount(*exchange.receive(givers, 3)) < FEW).sum())
    # Number the givers and the takers alike.
    own_ids = ids_of(giver.key for giver in givers)
    ids = np.unique(np.concatenate([own_ids, bets.taker, pots.taker, large.taker]))
    number = ids.searchsorted(own_ids)
    bets = bets._replace(giver=number[bets.giver], taker=ids.searchsorted(bets.taker))
    pots = pots._replace(giver=number[pots.giver], taker=ids.searchsorted(pots.taker))
    large = large._replace(giver=number[large.giver], taker=ids.searchsorted(large.taker))
    names = dict(zip(number.tolist(), (giver.key for giver in givers), strict=True))

    least: dict[tuple[int, PlayerId], float] = {}
    patterns = dump_patterns.test_patterns(bets, pots, lambda *_: 0)
    patterns += gross_dumps.test_patterns(large, pool)
    for at, pattern in enumerate(patterns):
        out.counts[f"dumping.tests.{at}"] += pattern.tests
        for (giver, _), p_value, _, _ in pattern.suspicions:
            if could_be_lead(p_value, pattern.tests, PATTERNS):
                least[at, names[giver]] = min(p_value, least.get((at, names[giver]), 1))
    pairs = np.concatenate([some for pattern in patterns for some in pattern.pairs])
    one, other = dump_patterns.unpacked(pairs)
    exchange.send_by_id(out, _PAIRS, np.unique(ids[one] + ids[other]))
    return [(p_value, *key) for key, p_value in least.items()]


def _count_pairs(buckets: list[Group[int, Piece]], _: Output) -> int:
    return len(np.unique(exchange.receive(buckets)[1]))


def conclude(run: Run, samples: Samples) -> Conclusion:
    conclusion, counts = Conclusion(RULE), run.counts
    pool = PoolFolds(counts["dumping.large-pots"], counts["dumping.gross-folds"])
    parts = run.map(_SPOTS, partial(_screen, pool))
    screened = nsmallest(MOST_SUSPECTS, (each for some in parts for each in some))
    passed = [giver for p_value, at, giver in screened if _corrected(run, p_value, at).is_lead]
    if passed:
        samples.each(partial(_collect_hands, set(passed)))
        conclusion.leads += _leads(run, pool)
    note_if_capped(conclusion, len(passed))
    if pairs := sum(run.map(_PAIRS, _count_pairs)):
        conclusion.did("leads.dumping-checked", hands=counts["dumping.hands"], pairs=pairs)
        conclusion.left_out("leads.dumping-few", count=counts["dumping.few"], few=FEW)
        conclusion.left_out("leads.dumping-hidden", count=counts["dumping.hidden"])
        level = level_of(counts[f"dumping.tests.{GROSS_FOLDS}"], PATTERNS)
        conclusion.detects.append(gross_dumps.what_shows(pool, level))
    elif counts["dumping.hands"] or not counts["thrown.hands"]:
        conclusion.could_not("leads.dumping-none", least=ENOUGH)
    thrown_hands.conclude(run, samples, conclusion, PATTERNS)
    return conclusion


def _corrected(run: Run, p_value: float, pattern: int) -> PValue:
    return correct(p_value, run.counts[f"dumping.tests.{pattern}"], PATTERNS)


def _collect_hands(suspects: set[PlayerId], sample: Sample, out: Output) -> None:
    for number, player in enumerate(sample.players):
        if player in suspects:
            sat_in = np.bincount(sample.seats.hand, sample.seats.player == number) > 0
            out.add(_SUSPECTS_HANDS, player, sample.subset(sat_in), weight=int(sat_in.sum()))


def _examine(
    pool: PoolFolds, suspects: list[Group[PlayerId, Sample]], _: Output
) -> list[DumpingCase]:
    cases = []
    for giver, pieces, _continued in suspects:
        sample = Sample.joined(pieces)
        built, only = dump_patterns.pots_built(sample), sample.players.index(giver)
        patterns = dump_patterns.test_patterns(
            dump_patterns.bets_faced(sample),
            dump_patterns.pots_faced(sample, built),
            partial(dump_patterns.usual_share, sample, built),
            only,
        )
        patterns += gross_dumps.test_patterns(gross_dumps.large_pots(sample), pool, only)
        cases += [
            DumpingCase(found, at, sample.seat_ids(each.dumps))
            for at, pattern in enumerate(patterns)
            for each in pattern.suspicions
            if could_be_lead(each.p_value, 1, PATTERNS) and (found := _candidate(sample, each))
        ]
    return cases


def _leads(run: Run, pool: PoolFolds) -> Iterator[Lead]:
    """Yields leads, strongest first. Each explains its hands, so bystanders are not named."""
    cases = [case for some in run.map(_SUSPECTS_HANDS, partial(_examine, pool)) for case in some]
    chances = [_corrected(run, case.found.p_value, case.pattern) for case in cases]
    named: set[frozenset[PlayerId | str | None]] = set()
    explained = np.zeros(0, np.int64)
    for chance, (found, _, dumps) in sorted(zip(chances, cases, strict=True), key=lambda e: e[0]):
        pair = frozenset((found.who, found.other))
        if chance.is_lead and pair not in named and np.isin(dumps, explained).mean() <= 0.5:
            named.add(pair)
            explained = np.append(explained, dumps)
            yield lead(run, RULE, found, chance)


def _flow(sample: Sample, giver: Column, taker: Column) -> tuple[Column, Column]:
    """The giver's seats in the hands that the two shared, and what passed to the taker in each. A
    loss is divided among a hand's winners in proportion to their winnings."""
    seats = sample.seats
    hands, mine, theirs = np.intersect1d(seats.hand[giver], seats.hand[taker], return_indices=True)
    given, taken = seats.net[giver[mine]], seats.net[taker[theirs]]
    table = sample.table_of(hands)
    # The `diff` masks the repeated seats with which `table_of` pads a row.
    won = np.maximum(seats.net[table], 0) * (np.diff(table, axis=1, prepend=-1) > 0)
    all_won = np.maximum(won.sum(1), 1e-9)
    return giver[mine], np.where(given * taken < 0, np.abs(given) * taken / all_won, 0)


def _candidate(sample: Sample, found: Suspicion) -> Candidate | None:
    """The suspicion as a lead, or None unless enough chips went one way."""
    shared, flow = _flow(sample, *(sample.seats_of[player] for player in found.pair))
    nets = sample.seats.net
    given = -nets[found.dumps].sum()
    # The giver may win some back in other hands, but no more than luck explains.
    luck = 2 * np.linalg.norm(flow[~np.isin(shared, found.dumps)])
    if given < LEAST_GIVEN or flow.sum() + luck < given / 2:
        return None
    giver, taker = (sample.players[player] for player in found.pair)
    what = say(
        "leads.dumping",
        player=giver.name,
        other=taker.name,
        flow=figure(flow.sum(), 0),
        hands=len(shared),
        how=found.says,
        given=figure(given, 0),
    )
    plot = line_plot(
        say("leads.dumping-plot", player=giver.name),
        (say("leads.hands-together"), say("leads.big-blinds")),
        Series(say("leads.lost-to", other=taker.name), np.cumsum(flow).tolist()),
        Series(say("leads.lost-to-others"), np.cumsum(-nets[shared] - flow).tolist(), "expected"),
    )
    hands = telling(sample.indexes_of(found.dumps[np.argsort(nets[found.dumps], kind="stable")]))
    return Candidate(what, giver, found.p_value, given, "given", len(shared), hands, plot, taker)
