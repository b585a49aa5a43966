"""Finds each player's sittings: the times for which they stayed at one cash table."""

from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from cardspeak.domain.poker.facts import PokerStarted
from cardspeak.projections.across import identity
from cardspeak.projections.across.checks import EndedHand, PlayerId
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run

LONGEST_BREAK = 15 * 60  # In seconds. A player who is away for longer sits down anew.
LONGEST_RETURN = 2 * 3600  # Unless they are back within this, to much the same company.
FEWEST_HANDS = 3  # A shorter stay is no choice of table.
SETTLING_IN = 10 * 60  # The open tables are counted this long after a player sits down.
TABLE_SIZES = (2, 6)  # Heads-up, short and full tables are chosen apart.
POOL_PLAYERS_A_SEAT = 3  # A table name with more players than this at once is a fast-fold pool's.

# A site, and the game, blinds and clock of the tables that one can choose from.
Stake = tuple[str, str]


class Stay(NamedTuple):
    """A sitting, or the part of one that a batch of hands holds."""

    start: int
    end: int
    name: str
    hands: int
    first_hand: int  # By `HandRef.index`.
    most_dealt: int  # The most players in one of its hands.


class Sitting(NamedTuple):
    start: int
    end: int
    stake: Stake
    table: str
    first_hand: int
    company: list[str]  # Everybody else who sat there meanwhile.
    tables_open: int = 0


STAYS = Dataset[tuple[Stake, str], list[Stay]]("stays", most=200_000)  # By table.
_BY_STAKE = Dataset[Stake, tuple[str, Sitting]]("sittings-by-stake", most=50_000)
SITTINGS = Dataset[PlayerId, Sitting]("sittings", most=50_000)


def take(hands: Sequence[EndedHand], out: Output) -> None:
    tables: defaultdict[tuple[Stake, str], list[Stay]] = defaultdict(list)
    for ended in (each for each in hands if not each.ref.is_context):
        details = ended.hand.opening.details
        table = identity.table_of(details)
        if details.tournament:
            out.counts["seated.tournament"] += 1
        elif ended.moment is None or len(details.date) < len("2000-01-01") or not table:
            out.counts["seated.unplaced"] += 1
        else:
            size, at = len(ended.hand.opening.players), ended.moment
            names = filter(None, map(ended.person, range(size)))
            stays = [Stay(at, at, name, 1, ended.ref.index, size) for name in names]
            out.counts["seated.nameless"] += len(stays) < 2
            tables[_stake_of(ended), table] += stays
    for key, own in tables.items():
        if stays := _joined(own, _is_short_break):
            out.add(STAYS, key, stays, order=stays[0].start, weight=len(stays))


def _stake_of(ended: EndedHand) -> Stake:
    opening = ended.hand.opening
    blinds = ""
    if isinstance(opening, PokerStarted):
        blinds = str((opening.stakes.big_blind or opening.stakes.min_bet) / 10**opening.scale)
    details = opening.details
    return details.site, f"{opening.game_name} {blinds} {details.currency_code} {details.zone}"


def _joined(stays: list[Stay], goes_on: Callable[[Stay, Stay], bool]) -> list[Stay]:
    """Joins each player's stays at one table where a sitting goes on, and sorts them by start."""
    joined: list[Stay] = []
    latest: dict[str, int] = {}
    for stay in sorted(stays):
        at = latest.get(stay.name)
        if at is not None and goes_on(joined[at], stay):
            start, end, name, hands, first_hand, most_dealt = joined[at]
            end, most_dealt = max(end, stay.end), max(most_dealt, stay.most_dealt)
            joined[at] = Stay(start, end, name, hands + stay.hands, first_hand, most_dealt)
        else:
            latest[stay.name] = len(joined)
            joined.append(stay)
    return joined


def _is_short_break(earlier: Stay, later: Stay) -> bool:
    return later.start - earlier.end <= LONGEST_BREAK


def _is_return(seated: dict[int, set[str]], earlier: Stay, later: Stay) -> bool:
    """Whether the player kept their seat, while they sat out or the record had a gap."""
    left, found = seated[earlier.end], seated[later.start]
    return later.start - earlier.end <= LONGEST_RETURN and 2 * len(left & found) > len(left)


def _seated_at(stays: list[Stay], most: int) -> dict[int, set[str]] | None:
    """Who was at the table as each stay began or ended. None if there were ever over `most`."""
    seated, waiting, present = {}, deque(stays), list[Stay]()
    for moment in sorted({moment for stay in stays for moment in (stay.start, stay.end)}):
        while waiting and waiting[0].start <= moment:
            present.append(waiting.popleft())
        present = [stay for stay in present if stay.end >= moment]
        if len(present) > most:
            return None
        seated[moment] = {stay.name for stay in present}
    return seated


def assemble(run: Run) -> None:
    """Fills SITTINGS."""
    run.each(STAYS, _find_company)
    run.each(_BY_STAKE, _count_open_tables)


def _find_company(tables: list[Group[tuple[Stake, str], list[Stay]]], out: Output) -> None:
    for ((site, game), table), batches, continued in tables:
        stays = _joined([stay for some in batches for stay in some], _is_short_break)
        size = max(stay.most_dealt for stay in stays)
        if (seated := _seated_at(stays, POOL_PLAYERS_A_SEAT * size)) is None:
            out.counts["seated.pools"] += not continued
            continue
        stake = site, f"{game} {bisect_left(TABLE_SIZES, size)}"
        present: list[tuple[str, Sitting]] = []
        for start, end, name, hands, first_hand, _ in _joined(stays, partial(_is_return, seated)):
            if hands < FEWEST_HANDS:
                continue
            present = [each for each in present if each[1].end >= start]
            for _, sitting in present:
                sitting.company.append(name)
            company = [other for other, _ in present]
            present.append((name, Sitting(start, end, stake, table, first_hand, company)))
            out.add(_BY_STAKE, stake, present[-1], order=start)


def _count_open_tables(stakes: list[Group[Stake, tuple[str, Sitting]]], out: Output) -> None:
    for (site, _), sittings, _ in stakes:
        spans: defaultdict[str, list[list[int]]] = defaultdict(list)  # When each table was open.
        for _, (start, end, _, table, *_) in sittings:
            if spans[table] and start <= spans[table][-1][1]:
                spans[table][-1][1] = max(spans[table][-1][1], end)
            else:
                spans[table].append([start, end])
        opened, closed = (
            sorted(span[at] for own in spans.values() for span in own) for at in (0, 1)
        )
        for name, sitting in sittings:
            moment = min(sitting.start + SETTLING_IN, (sitting.start + sitting.end) // 2)
            tables = bisect_right(opened, moment) - bisect_left(closed, moment)
            out.add(
                SITTINGS, PlayerId(site, name), sitting._replace(tables_open=tables), sitting.start
            )
