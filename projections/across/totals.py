"""Adds up the hands' own rulings: faults, money owed, rake, and what could not be judged."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import MAX_PREC, Context, Decimal
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct, field

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Rule
from cardspeak.domain.money import to_amount
from cardspeak.domain.phrases import Phrase, say
from cardspeak.projections.across.checks import EndedHand, GrowingList, HandRef
from cardspeak.projections.across.datasets import Dataset, Group, Key, Output, Run, whole_groups
from cardspeak.projections.across.families import support_for
from cardspeak.projections.rulebook import in_general
from cardspeak.projections.ruling import Ruling, Status

EXAMPLES = 20

_add = Context(prec=MAX_PREC).add


class Scope(Struct):
    hands: int
    records: int  # Exceeds `hands` if some hands were exported twice.
    in_play: int  # Live hands, left out since their cards are still secret.
    sources: int
    tables: int
    players: int
    first_date: str
    last_date: str
    sites: dict[str, int]
    games: dict[str, int]
    verdicts: dict[str, int]


class FaultyHand(Struct):
    hand: HandRef
    date: str
    says: list[Phrase]  # What it did against one rule.


class BrokenRule(Struct):
    """A single-hand rule, and the hands that break it."""

    rule: str
    cites: str
    says: Phrase  # The rule in words.
    count: int = 0  # The number of hands.
    hands: list[HandRef] = field(default_factory=list)  # The first EXAMPLES of them.
    told: list[FaultyHand] = field(default_factory=list)  # The same, in words.


class _PlayerTotal(Struct):
    site: str
    player: str
    currency: str
    tournament: str  # Each tournament's chips are a currency of their own.
    amount: Decimal = Decimal(0)


class Owed(_PlayerTotal):
    """What a player was due, less what they were paid."""

    excess: Decimal = Decimal(0)  # The part that is excess rake and fees.
    underpriced: Decimal = Decimal(0)  # The part that cash-outs fell short by.
    count: int = 0
    hands: list[HandRef] = field(default_factory=list)


class RoundingTotal(_PlayerTotal):
    """What rounding gave a player beyond the customary shares. A steady loss suggests skimming."""

    less: int = 0  # Of the `count` hands, those in which the player got less.
    count: int = 0
    hands: list[HandRef] = field(default_factory=list)


class Excess(Struct):
    """Rake and fees beyond what the house may keep, for one player, stake or day."""

    site: str
    currency: str
    tournament: str
    name: str
    game: str  # Of a stake.
    amount: Decimal = Decimal(0)
    count: int = 0
    hands: list[HandRef] = field(default_factory=list)


class Unjudged(Struct):
    """Hands that have no ruling, or went without some check, for one reason."""

    id: str
    says: Phrase  # The reason. A cause is worded as in the first hand that had it.
    count: int = 0
    hands: list[HandRef] = field(default_factory=list)


class RakeTotal(Struct):
    """The rake of the settled cash hands at one stake."""

    site: str
    game: str
    stakes: str
    currency: str
    hands: int = 0
    unknown: int = 0  # Hands whose rake cannot be known, and which are in no other figure.
    raked: int = 0
    pots: Decimal = Decimal(0)
    rake: Decimal = Decimal(0)


class Totals(NamedTuple):
    scope: Scope
    faults: list[BrokenRule]
    owed: GrowingList[Owed]  # By site and currency, with the most owed first in each.
    rounding: GrowingList[RoundingTotal]  # Likewise, with the greatest loss first.
    rake: list[RakeTotal]
    excess: dict[str, GrowingList[Excess]]  # By "player", "stake" and "day".
    unchecked: list[Unjudged]
    causes: list[Unjudged]


Total = TypeVar("Total", bound=BrokenRule | Owed | Excess | RoundingTotal | Unjudged | RakeTotal)
Account = tuple[str, str, str, str]  # A site, player, currency and tournament.
CauseOf = Callable[[Ruling], tuple[str, Phrase] | None]  # Why a hand has no ruling: id and words.

# Each of these has a row for each batch of hands and key, and `_summed` adds them up.
_FAULTS = Dataset[tuple[str, str], BrokenRule]("faults", most=2_000)
_OWED = Dataset[Account, Owed]("owed", most=5_000)
_ROUNDING = Dataset[Account, RoundingTotal]("rounding", most=5_000)
_UNCHECKED = Dataset[str, Unjudged]("unchecked", most=2_000)
_CAUSES = Dataset[str, Unjudged]("causes", most=2_000)
_RAKE = Dataset[tuple[str, str, str, tuple[Decimal, ...]], RakeTotal]("rake")
_EXCESS = {
    by: Dataset[tuple[str, ...], Excess](f"excess-by-{by}", most=5_000)
    for by in ("player", "stake", "day")
}

_BY_AMOUNT = Dataset[tuple[str, str, Decimal, str], Owed]("owed-by-amount", most=5_000)
_BY_LOSS = Dataset[tuple[str, str, Decimal, str], RoundingTotal]("rounding-by-loss", most=5_000)
_NAMES = Dataset[tuple[str, ...], None]("names", most=200_000)  # Each key starts with its kind.
_TALLIES = Dataset[tuple[str, str], int]("tallies", most=100_000)  # By kind and value.


def take(cause_of: CauseOf, hands: Sequence[EndedHand], out: Output) -> None:
    hands = [ended for ended in hands if not ended.ref.is_context]
    _take_scope(hands, out)
    batch = _Batch(out)
    for ended in hands:
        ref, ruling = ended.ref, ended.ruling
        for rule in {f.rule for f in ruling.findings if f.is_violation}:
            broken = batch.row(_FAULTS, (rule.id, rule.cites), _unbroken, rule)
            _count(broken, ref)
            if len(broken.told) < EXAMPLES:
                says = [found.says for found in ruling.findings if found.rule == rule]
                broken.told.append(FaultyHand(ref, ended.hand.opening.details.date, says))
        for seat, chips in ruling.owed.items():
            account = _account(ended, seat)
            owed = batch.row(_OWED, account, Owed, *account)
            owed.amount = _add(owed.amount, to_amount(chips, ruling.scale))
            _count(owed, ref)
            if chips := (ruling.underpriced or {}).get(seat, 0):
                owed.underpriced = _add(owed.underpriced, ruling.money(chips))
        if ruling.excess:
            _take_excess(ended, ruling.excess, batch)
        for seat, chips in (ruling.rounding or {}).items():
            account = _account(ended, seat)
            rounded = batch.row(_ROUNDING, account, RoundingTotal, *account)
            rounded.amount = _add(rounded.amount, to_amount(chips, ruling.scale))
            rounded.less += chips < 0
            _count(rounded, ref)
        for check in map(str, ruling.unchecked):
            _count(batch.row(_UNCHECKED, check, _unchecked, check), ref)
        if cause := cause_of(ruling):
            _count(batch.row(_CAUSES, cause[0], Unjudged, *cause), ref)
        if ruling.status is Status.SETTLED and not ended.hand.opening.details.tournament:
            _take_rake(ended, batch)


class _Batch:
    """One batch's rows, each made and added to its dataset when first asked for."""

    def __init__(self, out: Output) -> None:
        self._out = out
        self._rows: dict[tuple[str, object], Any] = {}

    def row(
        self, dataset: Dataset[Key, Total], key: Key, make: Callable[..., Total], *values: object
    ) -> Total:
        row: Total | None = self._rows.get((dataset.name, key))
        if row is None:
            row = self._rows[dataset.name, key] = make(*values)
            self._out.add(dataset, key, row)
        return row


def _unbroken(rule: Rule) -> BrokenRule:
    return BrokenRule(rule.id, rule.cites, in_general(rule))


def _unchecked(check: str) -> Unjudged:
    return Unjudged(check, say(f"unchecked.{check}"))


def _take_scope(hands: Sequence[EndedHand], out: Output) -> None:
    out.counts["records"] += sum(len(ended.records) for ended in hands)
    openings = [ended.hand.opening for ended in hands]
    details = [opening.details for opening in openings]
    people = {
        (e.ref.site, e.person(seat)) for e in hands for seat in range(len(e.hand.opening.players))
    }
    names: set[tuple[str, ...]] = {
        *(("sources", ended.ref.source) for ended in hands),
        *(("tables", each.site, each.tournament, each.table) for each in details if each.table),
        *(("players", site, name) for site, name in people if name is not None),
    }
    for name in sorted(names):
        out.add(_NAMES, name, None)
    for kind, values in (
        ("sites", [each.site for each in details]),
        ("games", [opening.game_name for opening in openings]),
        ("verdicts", [str(ended.ruling.verdict) for ended in hands]),
        ("dates", [each.date for each in details if each.date]),
    ):
        for value, count in Counter(values).items():
            out.add(_TALLIES, (kind, value), count)


def _take_excess(ended: EndedHand, by_seat: dict[Seat, int], batch: _Batch) -> None:
    opening, stakes_label = ended.hand.opening, support_for(ended.hand).stakes_label
    site, _, currency, tournament = _account(ended, 0)

    def add(by: str, name: str, chips: int, game: str = "") -> None:
        key = site, currency, tournament, name, game
        row = batch.row(_EXCESS[by], key, Excess, *key)
        row.amount = _add(row.amount, ended.ruling.money(chips))
        _count(row, ended.ref)

    for seat, chips in by_seat.items():
        account = _account(ended, seat)
        add("player", ended.player(seat).name, chips)
        owed = batch.row(_OWED, account, Owed, *account)
        owed.excess = _add(owed.excess, ended.ruling.money(chips))
    stakes = "/".join(f"{each:f}" for each in (stakes_label(ended.hand) if stakes_label else ()))
    add("stake", stakes, sum(by_seat.values()), opening.game_name)
    add("day", opening.details.date, sum(by_seat.values()))


def _take_rake(ended: EndedHand, batch: _Batch) -> None:
    hand, ruling, support = ended.hand, ended.ruling, support_for(ended.hand)
    if support.stakes_label is None:
        return
    currency = hand.opening.details.currency_code
    key = ended.ref.site, hand.opening.game_name, currency, support.stakes_label(hand)
    row = batch.row(_RAKE, key, _no_rake, *key)
    if (taken := ruling.taken) is None or (not taken and support.may_hide_rake(hand)):
        row.unknown += 1
        return
    row.hands += 1
    row.raked += taken > 0
    row.pots = _add(row.pots, to_amount(sum(pot.amount for pot in ruling.pots), ruling.scale))
    row.rake = _add(row.rake, to_amount(taken, ruling.scale))


def _no_rake(site: str, game: str, currency: str, amounts: tuple[Decimal, ...]) -> RakeTotal:
    return RakeTotal(site, game, "/".join(f"{amount:f}" for amount in amounts), currency)


def conclude(run: Run, in_play: int) -> Totals:
    for owed in _summed(run, _OWED):
        run.add(_BY_AMOUNT, (owed.site, owed.currency, -owed.amount, owed.player), owed)
    for row in _summed(run, _ROUNDING):
        run.add(_BY_LOSS, (row.site, row.currency, row.amount, row.player), row)
    all_owed, rounding = run.new_list(), run.new_list()
    all_owed.extend(run.rows(_BY_AMOUNT))
    rounding.extend(run.rows(_BY_LOSS))
    excess = {by: run.new_list() for by in _EXCESS}
    for by, dataset in _EXCESS.items():
        excess[by].extend(_summed(run, dataset))
    return Totals(
        _scope(run, in_play),
        sorted(_summed(run, _FAULTS), key=lambda each: -each.count),
        all_owed,
        rounding,
        list(_summed(run, _RAKE)),
        excess,
        sorted(_summed(run, _UNCHECKED), key=lambda each: -each.count),
        sorted(_summed(run, _CAUSES), key=lambda each: -each.count),
    )


def _summed(run: Run, dataset: Dataset[Key, Total]) -> Iterator[Total]:
    """Each key's rows as one, with their counts and amounts added and the first examples kept."""
    for _, rows in whole_groups(run, dataset):
        total = next(rows)
        for row in rows:
            for name in row.__struct_fields__:
                so_far, more = getattr(total, name), getattr(row, name)
                if isinstance(more, list):
                    so_far += more[: EXAMPLES - len(so_far)]
                elif isinstance(more, Decimal):
                    setattr(total, name, _add(so_far, more))
                elif isinstance(more, int):
                    setattr(total, name, so_far + more)
        yield total


def _count_names(names: list[Group[tuple[str, ...], None]], out: Output) -> None:
    out.counts.update(name[0] for name, _, continued in names if not continued)


def _scope(run: Run, in_play: int) -> Scope:
    run.each(_NAMES, _count_names)
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (kind, value), counts, _ in run.groups(_TALLIES):
        tallies[kind][value] += sum(counts)
    sites, games, verdicts = (
        dict(tallies[n].most_common()) for n in ("sites", "games", "verdicts")
    )
    return Scope(
        tallies["sites"].total(),
        run.counts["records"],
        in_play,
        run.counts["sources"],
        run.counts["tables"],
        run.counts["players"],
        min(tallies["dates"], default=""),
        max(tallies["dates"], default=""),
        sites,
        games,
        verdicts,
    )


def _account(ended: EndedHand, seat: Seat) -> Account:
    details = ended.hand.opening.details
    currency = "" if details.tournament else details.currency_code
    return *ended.player(seat), currency, details.tournament


def _count(row: BrokenRule | Owed | Excess | RoundingTotal | Unjudged, hand: HandRef) -> None:
    row.count += 1
    if len(row.hands) < EXAMPLES:
        row.hands.append(hand)
