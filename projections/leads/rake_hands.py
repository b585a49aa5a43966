"""Pass one of learning rake: a small row for each cash hand, under its stake and kind of table."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cardspeak.domain.money import to_amount, to_chips
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.schedule import NO_TERMS, Terms, big_blind
from cardspeak.projections.across.checks import EndedHand
from cardspeak.projections.across.datasets import Dataset, Output, Run, whole_groups
from cardspeak.projections.across.poker import may_hide_rake, stakes_label
from cardspeak.projections.leads.rake_rate import LARGEST_POT, Rakes
from cardspeak.projections.ruling import Status

LEAST_POT_CHIPS = 100  # In a smaller pot, rounding hides a percent.
UNDATED = -(10**6)  # As a day, it is far from every real one.
_LEAST_IN_A_POOL = 20
_KIND_OF_TABLE = re.compile(r"(?i)rush|zoom|snap|blitz|fast ?forward|go ?fast|jackpot|\bjp\b")
_NUMBER_PREFIX = re.compile(r"[A-Z]{1,4}(?=\d+$)")  # GGPoker's numbers name the kind of game.


class Stake(NamedTuple):
    """Hands that a site can be expected to rake alike."""

    site: str
    game: str
    limit: str
    hole_cards: int
    currency: str
    big_blind: Decimal
    stakes: str
    chip: Decimal
    has_ante: bool
    kind: str  # Of table, as far as its name and the hand's number tell.
    has_rate: bool  # The schedule gives the rake, so that only a fee is left to learn.
    is_pool: bool = False  # Of fast-fold tables.


class _TableDay(NamedTuple):
    table: str
    rows: list[tuple[int, ...]]  # The columns of `Rakes`.


class TableHands(NamedTuple):
    stake: Stake
    tables: set[str]
    hands: Rakes


HANDS = Dataset[Stake, _TableDay]("raked-hands")
BUTTONS = Dataset[tuple[str, str], list[int]]("raked-buttons")


def take(hands: Sequence[EndedHand], out: Output) -> None:
    rows: defaultdict[tuple[Stake, int, str], list[tuple[int, ...]]] = defaultdict(list)
    buttons: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for ended in hands:
        hand, details = ended.hand, ended.hand.opening.details
        if not isinstance(hand, PokerHand) or details.tournament or ended.ref.is_context:
            continue
        if ended.ruling.status is not Status.SETTLED:
            continue
        buttons[details.site, details.table] += details.seats[-1:]
        terms = ended.schedule.terms_for(hand.opening) if ended.schedule else NO_TERMS
        if isinstance(found := _row(ended, hand, terms), str):
            out.counts[f"rake.{found}"] += 1
            continue
        stake, row = found
        rows[stake, row[0], details.table].append(row)
    for (stake, day, table), own in rows.items():
        out.add(HANDS, stake, _TableDay(table, own), day, len(own))
    for site_table, seats in buttons.items():
        out.add(BUTTONS, site_table, seats, weight=len(seats))


def _row(ended: EndedHand, hand: PokerHand, terms: Terms) -> tuple[Stake, tuple[int, ...]] | str:
    """The hand's stake and row, or why it has none."""
    ruling, claims, opening = ended.ruling, hand.claims, hand.opening
    has_rate = terms.rake is not None and terms.rake.sets_amount
    if has_rate and (terms.fee or not claims.stated_fees):
        return "scheduled"
    if not hand.betting.street:
        return "small"
    if (rake := _rake_and_fees(ended, hand)) is None:
        return "unknown"
    chip = hand.rules.chip or to_amount(1, opening.scale)
    unit = to_chips(chip, ruling.scale)
    pot = sum(each.amount for each in ruling.pots) // unit
    if pot < LEAST_POT_CHIPS:
        return "small"
    if pot > LARGEST_POT:
        return "unknown"
    details = opening.details
    stake = Stake(
        details.site,
        str(opening.game),
        str(opening.limit),
        opening.hole_cards,
        details.currency_code,
        big_blind(opening),
        "/".join(f"{amount:f}" for amount in stakes_label(hand)),
        chip,
        opening.stakes.ante > 0,
        _kind(details.table, details.number),
        has_rate,
    )
    taken = rake[0] // unit, 0 if terms.fee else rake[1] // unit
    return stake, (_day(details.date), hand.size, pot, *taken, ended.moment or 0, ended.ref.index)


def _rake_and_fees(ended: EndedHand, hand: PokerHand) -> tuple[int, int] | None:
    """What the house took, in the ruling's chips. None if the record does not show it."""
    ruling, claims = ended.ruling, hand.claims
    if (taken := ruling.taken) is None:
        return None
    if claims.stated_rake is None:
        is_paid_wrongly = ruling.owed != (ruling.excess or {})
        return None if may_hide_rake(hand) or is_paid_wrongly else (taken, 0)
    rescale: int = 10 ** (ruling.scale - hand.opening.scale)
    fees = min(claims.stated_fees * rescale, taken)
    return min(claims.stated_rake * rescale, taken) - fees, fees


def _kind(table: str, number: str) -> str:
    signs = (_NUMBER_PREFIX.match(number), _KIND_OF_TABLE.search(table))
    return " ".join(sign[0].upper() for sign in signs if sign)


@lru_cache(maxsize=1024)
def _day(date: str) -> int:
    try:
        return int(np.datetime64(date, "D").astype(int)) if len(date) == 10 else UNDATED
    except ValueError:  # A record may give the 31st of any month.
        return UNDATED


def date_of(day: int) -> str:
    return "" if day == UNDATED else str(np.datetime64(day, "D"))


def pools(run: Run) -> set[tuple[str, str]]:
    """The fast-fold tables, whose records always have the button in the same seat.

    That tells nothing at a site whose records never move the button.
    """
    found, sites_that_move = set(), set()
    for site_table, rows in whole_groups(run, BUTTONS):
        seats, count = set(), 0
        for row in rows:
            seats.update(row)
            count += len(row)
        if len(seats) == 1 and count >= _LEAST_IN_A_POOL:
            found.add(site_table)
        elif len(seats) > 1:
            sites_that_move.add(site_table[0])
    return {(site, table) for site, table in found if site in sites_that_move}


def read(run: Run, pools: set[tuple[str, str]]) -> Iterator[TableHands]:
    """All the rows, a piece at a time, in order of stake and then of day."""
    for stake, rows, _ in run.groups(HANDS):
        for is_pool in (False, True):
            if own := [row for row in rows if ((stake.site, row.table) in pools) == is_pool]:
                columns = np.array([hand for row in own for hand in row.rows], np.int64).T
                tables = {row.table for row in own}
                yield TableHands(stake._replace(is_pool=is_pool), tables, Rakes(*columns))
