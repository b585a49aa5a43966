"""Joins leads that share players into rings, and follows the money in a ring's hands.

In a hand, each winner's gain comes from the losers in proportion to their losses. Rake is thus in
no flow. The hands are gone through again for this, and only if there is a ring.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from heapq import nlargest
from itertools import groupby
from math import isqrt
from typing import NamedTuple

from msgspec import Struct, field

from cardspeak.domain.facts import Opening
from cardspeak.domain.money import MAX_SCALE, to_amount
from cardspeak.projections.across import identity
from cardspeak.projections.across.checks import EndedHand, Lead, PlayerId
from cardspeak.projections.across.datasets import Dataset, Output, Run, whole_groups
from cardspeak.projections.across.graphs import components

MOST_LISTED = 1_000  # Of a ring's flows, and of those who played against it, in one unit.
MOST_UNITS = 20
ONE_PERSON = "same-player"  # Its two names never share a hand.


class Flow(Struct):
    """What passed from one player to another, less what came back. None is all outside the ring."""

    giver: str | None
    taker: str | None
    amount: Decimal


class Loss(Struct):
    player: str
    hands: int
    amount: Decimal  # Lost to the ring. It is negative for a player who won.
    margin: Decimal  # Two standard errors: how much of that luck alone could give.


class RingMoney(Struct):
    """A ring's hands in one currency, or in one tournament's chips."""

    currency: str
    tournament: str
    hands: int
    flows: list[Flow]  # The largest first.
    losses: list[Loss]  # The greatest first.
    opponents: int
    won: Decimal  # From all of them together.
    margin: Decimal


class Ring(Struct):
    number: int
    site: str
    players: list[str]
    rules: list[str]  # Those of its leads.
    leads: int
    alone: list[str]  # Members whose hands count even with no other member in them.
    money: list[RingMoney] = field(default_factory=list)  # With the most hands first.


class Member(NamedTuple):
    ring: int
    counts_alone: bool


Members = Mapping[PlayerId, Member]
_Unit = tuple[int, str, str]  # A ring, a currency and a tournament.
_WHOLE, _BETWEEN, _OUTSIDE, _OPPONENT = range(4)  # The kinds of sum that a unit has.
_Key = tuple[_Unit, int, str, str]  # The last two are players.


class _Sum(Struct):
    """Amounts by hand, in units of the finest scale."""

    hands: int = 0
    total: int = 0
    squares: int = 0
    scale: int = 0

    def add(self, other: "_Sum") -> None:
        self.hands += other.hands
        self.total += other.total
        self.squares += other.squares
        self.scale = max(self.scale, other.scale)

    def money(self, units: int) -> Decimal:
        chip = 10 ** (MAX_SCALE - self.scale)
        return to_amount((2 * units + chip) // (2 * chip), self.scale)

    @property
    def margin(self) -> Decimal:
        return self.money(2 * isqrt(self.squares))


_SUMS = Dataset[_Key, _Sum]("ring-sums", most=50_000)


def rings_in(leads: Sequence[Lead]) -> list[Ring]:
    """Each set of players that pairs' leads connect, in the order of their first leads."""
    pairs: list[tuple[PlayerId, PlayerId]] = []
    own: defaultdict[PlayerId, list[Lead]] = defaultdict(list)
    for lead in leads:
        if lead.player is not None:
            own[player := PlayerId(lead.site, lead.player)].append(lead)
            if lead.other is not None:
                pairs.append((player, PlayerId(lead.site, lead.other)))
    rings: list[Ring] = []
    for players in components(pairs):
        found = [lead for player in players for lead in own[player]]
        apart = [lead for lead in found if lead.other is None or lead.rule == ONE_PERSON]
        alone = sorted({name for lead in apart for name in (lead.player, lead.other) if name})
        names, rules = sorted(p.name for p in players), sorted({lead.rule for lead in found})
        rings.append(Ring(len(rings) + 1, players[0].site, names, rules, len(found), alone))
    return rings


def members_of(rings: Sequence[Ring]) -> Members:
    return {
        PlayerId(ring.site, name): Member(ring.number, name in ring.alone)
        for ring in rings
        for name in ring.players
    }


def seats_a_member(members: Members, names: identity.Names, opening: Opening) -> bool:
    people = (identity.person(opening, seat, names) for seat in range(len(opening.players)))
    return any(PlayerId(opening.details.site, name) in members for name in people if name)


def take(members: Members, hands: Sequence[EndedHand], out: Output) -> None:
    sums: defaultdict[_Key, _Sum] = defaultdict(_Sum)
    for ended in hands:
        if ended.ruling.net is None or ended.ref.is_context:
            continue
        scale, details = ended.ruling.scale, ended.hand.opening.details
        nets = {
            ended.player(seat): net * 10 ** (MAX_SCALE - scale)
            for seat, net in enumerate(ended.ruling.net)
        }
        seated: defaultdict[int, list[PlayerId]] = defaultdict(list)
        for player in nets.keys() & members.keys():
            seated[members[player].ring].append(player)
        for ring, inside in seated.items():
            if len(inside) > 1 or members[inside[0]].counts_alone:
                unit = ring, "" if details.tournament else details.currency_code, details.tournament
                for kind, one, other, units in _flows(nets, sorted(inside)):
                    sums[unit, kind, one, other].add(_Sum(1, units, units * units, scale))
    for key, each in sums.items():
        out.add(_SUMS, key, each)


def _flows(
    nets: dict[PlayerId, int], inside: list[PlayerId]
) -> Iterator[tuple[int, str, str, int]]:
    """One hand's part of each sum."""
    # The house may add to a pot, so that more is won than lost.
    moved = max(sum(max(0, sign * net) for net in nets.values()) for sign in (1, -1)) or 1

    def passed(giver: PlayerId, taker: PlayerId) -> int:
        if nets[giver] * nets[taker] >= 0:
            return 0
        units = -nets[giver] * nets[taker] // moved
        return units if nets[giver] < 0 else -units

    outside = [player for player in nets if player not in inside]
    for at, member in enumerate(inside):
        yield _OUTSIDE, member.name, "", sum(passed(each, member) for each in outside)
        for other in inside[at + 1 :]:
            yield _BETWEEN, member.name, other.name, passed(member, other)
    lost = {each.name: sum(passed(each, member) for member in inside) for each in outside}
    yield from ((_OPPONENT, name, "", units) for name, units in lost.items())
    yield _WHOLE, "", "", sum(lost.values())


def add_money(run: Run, rings: Sequence[Ring]) -> None:
    for (number, *unit), sums in groupby(_summed(run), lambda each: each[0][0]):
        ring = rings[number - 1]
        more = [*ring.money, _money(*unit, sums=sums)]
        ring.money = nlargest(MOST_UNITS, more, lambda each: each.hands)


def _summed(run: Run) -> Iterator[tuple[_Key, _Sum]]:
    for key, rows in whole_groups(run, _SUMS):
        total = _Sum()
        for row in rows:
            total.add(row)
        yield key, total


def _money(currency: str, tournament: str, *, sums: Iterator[tuple[_Key, _Sum]]) -> RingMoney:
    _, whole = next(sums)
    flows: list[Flow] = []
    losses: list[Loss] = []
    opponents = 0
    for (_, kind, one, other), each in sums:
        amount = whole.money(each.total)
        if kind == _OPPONENT:
            opponents += 1
            losses.append(Loss(one, each.hands, amount, each.margin))
        elif amount:
            ends = (one, other) if kind == _BETWEEN else (None, one)
            giver, taker = ends if amount > 0 else ends[::-1]
            flows.append(Flow(giver, taker, abs(amount)))
        if len(flows) + len(losses) > 4 * MOST_LISTED:
            flows, losses = _largest(flows, losses)
    (flows, losses), won = _largest(flows, losses), whole.money(whole.total)
    return RingMoney(currency, tournament, whole.hands, flows, losses, opponents, won, whole.margin)


def _largest(flows: list[Flow], losses: list[Loss]) -> tuple[list[Flow], list[Loss]]:
    return (
        nlargest(MOST_LISTED, flows, lambda each: each.amount),
        nlargest(MOST_LISTED, losses, lambda each: each.amount),
    )
