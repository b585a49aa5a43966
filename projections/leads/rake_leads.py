"""Learns each stake's rake and fee from its hands, and finds those that paid more.

The hands are read twice: a sample of each day gives the rates, and then every hand is judged.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise, takewhile

import numpy as np
from numpy.typing import NDArray

from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.projections.across.checks import Conclusion, Lead, Plot
from cardspeak.projections.across.datasets import Run
from cardspeak.projections.leads import rake_hands
from cardspeak.projections.leads.learned_rates import (
    LearnedRate,
    caps_of,
    plot_of,
    rate_in_words,
    stake_name,
    thinned,
    with_dates,
)
from cardspeak.projections.leads.rake_hands import UNDATED, Stake, TableHands, date_of
from cardspeak.projections.leads.rake_rate import (
    LEAST_UNDER_CAP,
    TOLERANCE_CHIPS,
    Ints,
    Rakes,
    Rate,
    commonest,
    joined,
    periods,
    tells_apart,
    without_pauses,
)

CHANGE, DEPARTURE, FEE_DEPARTURE = "rake-change", "rake-departure", "fee-departure"

LONGEST_PAUSE_DAYS = 31
LEAST_WITH_FEE, FEE_SHARE_PERCENT = 20, 80
SAMPLED_A_DAY = 2_000
HANDS_LISTED, STAKES_NAMED = 100, 20


class _Overpaid:
    """The hands of one lead: how many, by how much, and the first of them."""

    def __init__(self) -> None:
        self.count = self.chips = 0
        self.first = joined([])

    def add(self, hands: Rakes, excess: Ints, which: NDArray[np.bool_]) -> None:
        self.count += int(which.sum())
        self.chips += sum(excess[which].tolist())
        both = joined([self.first, hands.part(which)])
        self.first = both.part(np.lexsort((both.place, both.moment, both.day))[:HANDS_LISTED])


class _Era:
    """A stake's days under one rate: what its sample showed, then what all its hands paid."""

    def __init__(self, stake: Stake, table: str, sample: Rakes, rate: Rate | None) -> None:
        self.stake, self.table, self.rate = stake, table, rate
        self.days = int(sample.day[0]), int(sample.day[-1])
        self.fee = _usual_fee(sample)
        self.dots = thinned(sample)
        self.before: _Era | None = None  # The rate that this one replaced.
        self.hands = self.exact = self.with_fee = 0
        self.changed, self.departures, self.fees = _Overpaid(), _Overpaid(), _Overpaid()

    def judge(self, hands: Rakes) -> None:
        hands = hands.part((self.days[0] <= hands.day) & (hands.day <= self.days[1]))
        self.hands += hands.size
        self.with_fee += int(np.count_nonzero(hands.fee))
        if self.fee is not None:
            self.fees.add(hands, hands.fee - self.fee, hands.fee > self.fee + TOLERANCE_CHIPS)
        if self.rate is None:
            return
        excess = self.rate.excess(hands)
        self.exact += int(np.count_nonzero(excess == 0))
        self.departures.add(hands, excess, excess > TOLERANCE_CHIPS)
        if old := self.before and self.before.rate:
            self.changed.add(hands, old.excess(hands), tells_apart(hands, self.rate, old))

    @property
    def name(self) -> Phrase:
        return with_dates(stake_name(self.stake), *self.days)

    def plot(self) -> Plot | None:
        fitting = self.dots
        if self.rate is not None:
            fitting = fitting.part(self.rate.excess(fitting) <= TOLERANCE_CHIPS)
        dots = [(say("rates.hands"), fitting), (say("rates.departing"), self.departures.first)]
        return plot_of(self.stake, dots, self.rate)


def conclude(run: Run) -> tuple[list[Conclusion], list[LearnedRate]]:
    pools = rake_hands.pools(run)
    eras: defaultdict[Stake, list[_Era]] = defaultdict(list)
    for _, pieces in groupby(rake_hands.read(run, pools), lambda piece: piece.stake[:-1]):
        for era in _learn(pieces):
            eras[era.stake].append(era)
    for stake, _, hands in rake_hands.read(run, pools):
        for era in eras[stake]:
            era.judge(hands)
    found = [era for stake in sorted(eras) for era in eras[stake]]
    raked = [era for era in found if not era.stake.has_rate]
    conclusions = [_changes(run, raked), _departures(run, raked), _fee_departures(run, found)]
    return conclusions, [_learned(era) for era in found if era.fee or not era.stake.has_rate]


def _learn(pieces: Iterable[TableHands]) -> Iterator[_Era]:
    """The eras of one stake. Its fast-fold tables, if it has any, are learned apart."""
    samples: defaultdict[Stake, dict[int, Rakes]] = defaultdict(dict)
    prefixes: dict[Stake, list[str]] = {}
    for stake, tables, hands in pieces:
        prefixes[stake] = [_common_prefix([*prefixes.get(stake, ()), *tables])]
        for of_day in without_pauses(hands, 0):
            day = int(of_day.day[0])
            both = joined([samples[stake].get(day, joined([])), of_day])
            samples[stake][day] = thinned(both, SAMPLED_A_DAY)
    for stake, by_day in samples.items():
        (table,) = prefixes[stake]
        for sample in without_pauses(joined([*by_day.values()]), LONGEST_PAUSE_DAYS):
            if stake.has_rate:
                yield _Era(stake, table, sample, None)
                continue
            eras = [
                _Era(stake, table, period.hands, period.rate if period.is_known else None)
                for period in periods(sample)
            ]
            for before, era in pairwise(eras):
                era.before = before
            yield from eras


def _common_prefix(names: list[str]) -> str:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(min(names), max(names), strict=False))
    return "".join(letter for letter, _ in pairs)


def _usual_fee(hands: Rakes) -> Chips | None:
    fees = hands.fee[hands.fee > 0]
    fee, count = commonest(fees)
    return fee if count >= LEAST_WITH_FEE and 100 * count >= FEE_SHARE_PERCENT * len(fees) else None


def _changes(run: Run, eras: list[_Era]) -> Conclusion:
    found = run.conclusion(CHANGE)
    known = [era for era in eras if era.rate is not None]
    if dated := [era for era in known if era.days[0] != UNDATED]:
        found.did("rates.change.checked", hands=sum(era.hands for era in dated))
    else:
        found.could_not("rates.change.none")
    found.left_out(
        "rates.change.undated", count=sum(e.hands for e in known if e.days[0] == UNDATED)
    )
    for era in known:
        if era.rate and (before := era.before) and before.rate:
            old, new = (rate_in_words(era.stake, rate) for rate in (before.rate, era.rate))
            dots = [(say("rates.before"), before.dots), (say("rates.after"), era.dots)]
            kind, date = "rose" if era.changed.chips >= 0 else "fell", date_of(era.days[0])
            values = _figures(era, era.changed) | {"stake": stake_name(era.stake)}
            says = say(f"rates.change.{kind}", old=old, new=new, date=date, **values)
            plot = plot_of(era.stake, dots, before.rate)
            found.leads.append(_lead(run, CHANGE, says, era, era.changed, plot, date))
    return found


def _departures(run: Run, eras: list[_Era]) -> Conclusion:
    found = run.conclusion(DEPARTURE)
    if known := [era for era in eras if era.rate is not None]:
        found.did("rates.checked", count=len(known), hands=sum(era.hands for era in known))
    unknown = sorted((era for era in eras if era.rate is None), key=lambda era: -era.hands)
    for era in unknown[:STAKES_NAMED]:
        found.could_not("rates.not-learned", stake=era.name, why=_why_no_rate(era))
    rest = unknown[STAKES_NAMED:]
    found.left_out("rates.more-not-learned", count=len(rest), hands=sum(e.hands for e in rest))
    for era in eras:
        if era.rate is not None and era.departures.count:
            rate = rate_in_words(era.stake, era.rate)
            says = say("rates.departure", rate=rate, **_figures(era, era.departures))
            found.leads.append(_lead(run, DEPARTURE, says, era, era.departures, era.plot()))
    for why in ("scheduled", "small", "unknown"):
        found.left_out(f"rates.left-out.{why}", count=run.counts[f"rake.{why}"])
    if not (found.checked or found.unchecked):
        found.could_not("rates.no-hands")
    return found


def _fee_departures(run: Run, eras: list[_Era]) -> Conclusion:
    found = run.conclusion(FEE_DEPARTURE)
    if known := [era for era in eras if era.fee is not None]:
        found.did("rates.fee.checked", count=len(known), hands=sum(era.with_fee for era in known))
    for era in eras:
        if era.fee is None:
            found.left_out("rates.fee.not-learned", count=era.with_fee, stake=era.name)
        elif era.fees.count:
            says = say(
                "rates.fee.departure", fee=era.fee * era.stake.chip, **_figures(era, era.fees)
            )
            found.leads.append(_lead(run, FEE_DEPARTURE, says, era, era.fees))
    if not (found.checked or found.unchecked):
        found.could_not("rates.fee.none")
    return found


def _why_no_rate(era: _Era) -> Phrase:
    return say("rates.too-few" if era.hands < LEAST_UNDER_CAP else "rates.no-fit", hands=era.hands)


def _figures(era: _Era, paid: _Overpaid) -> dict[str, Value]:
    amount = abs(paid.chips) * era.stake.chip
    return {"stake": era.name, "count": paid.count, "hands": era.hands, "amount": amount}


def _lead(
    run: Run,
    rule: str,
    says: Phrase,
    era: _Era,
    paid: _Overpaid,
    plot: Plot | None = None,
    date: str | None = None,
) -> Lead:
    amount = paid.chips * era.stake.chip
    return Lead(
        rule,
        says,
        era.stake.site,
        player=None,
        effect=float(amount),
        effect_unit=say("rates.effect"),
        sample=era.hands,
        p_value=None,
        p_corrected=None,
        hands=[run.record(index).ref for index in paid.first.place.tolist()],
        plot=plot,
        count=paid.count,
        amount=amount,
        date=date,
    )


def _learned(era: _Era) -> LearnedRate:
    stake, rate = era.stake, era.rate
    fee = None if era.fee is None else era.fee * stake.chip
    says = say("rates.by-schedule") if stake.has_rate else _why_no_rate(era)
    if rate is not None:
        says = say("rates.fit", rate=rate_in_words(stake, rate), exact=era.exact, hands=era.hands)
    return LearnedRate(
        stake.site,
        stake.game,
        stake.limit,
        stake.hole_cards,
        stake.currency,
        stake.big_blind,
        era.table,
        date_of(era.days[0]),
        date_of(era.days[1]),
        era.hands,
        era.exact,
        percent=rate and rate.percent,
        rounding=rate and rate.rounding,
        caps=caps_of(stake, rate) if rate else [],
        fee=fee,
        stake=era.name,
        says=says if fee is None else say("rates.with-fee", rate=says, fee=fee),
        plot=None if stake.has_rate else era.plot(),
    )
