"""Runs every check on one tournament, and gathers its history from all that tells of it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from msgspec import Struct

from cardspeak.domain.tournament import facts as t
from cardspeak.domain.tournament.state import Tournament
from cardspeak.domain.tournament.terms import BuyIn, TournamentTerms
from cardspeak.projections.across.sequence import TableSession
from cardspeak.projections.across.tournaments.blinds import check_blinds
from cardspeak.projections.across.tournaments.bounties import check_bounties
from cardspeak.projections.across.tournaments.chips import ChipCount
from cardspeak.projections.across.tournaments.course import Course
from cardspeak.projections.across.tournaments.findings import Findings
from cardspeak.projections.across.tournaments.notes import new_facts
from cardspeak.projections.across.tournaments.places import Standings
from cardspeak.projections.across.tournaments.prizes import check_pools, check_prizes
from cardspeak.projections.across.tournaments.record import TournamentRecord
from cardspeak.projections.across.tournaments.whole import why_not_whole


class TournamentReport(Struct):
    site: str
    number: str
    source: str
    name: str
    currency: str
    started: str
    buy_in: BuyIn | None
    terms: TournamentTerms | None
    entries: int | None
    pool: Decimal | None
    hands: int
    summaries: int
    is_whole: bool
    history: list[t.PlayerFact]
    places: list[t.PlaceTaken]  # The best first.
    found: Findings
    stacks: Counter[str]  # How many were `checked`, `bought` or `unknown`.


def report_on(record: TournamentRecord, sessions: Iterable[TableSession]) -> TournamentReport:
    course, found = Course(record, sessions), Findings()
    not_whole = why_not_whole(course)
    chips, standings = ChipCount(course, not_whole, found), Standings(course, not_whole)
    chips.check()
    check_blinds(course, found, is_whole=not not_whole)
    check_bounties(course, not_whole, found)
    standings.check_order(found)
    check_prizes(standings, found)
    check_pools(record, found)
    standings.check_summaries(found)

    history = _history(course, chips.purchases)
    # A finished summary is the fullest account, and the last of the others the latest.
    summary = (record.finished or record.summaries or [t.TournamentSummary()])[-1]
    first = course.hands[0].notes if course.hands else None
    return TournamentReport(
        record.site,
        record.number,
        record.source,
        summary.name,
        summary.currency or (first.details.currency if first else ""),
        summary.started or (first.at if first else ""),
        record.buy_in,
        record.terms,
        record.entries,
        summary.pool or record.pool_due,
        len(course.hands),
        len(record.summaries),
        not not_whole,
        history,
        _places(history, summary),
        found,
        chips.counts,
    )


def _history(course: Course, purchases: Sequence[t.PurchaseMade]) -> list[t.PlayerFact]:
    """What hands state, then what the platform and the stacks add to that, in order of time."""
    tournament = Tournament(t.TournamentOpened(course.record.site, course.record.number))
    history: list[t.PlayerFact] = []
    for fact in new_facts(tournament, (hand.notes for hand in course.hands)):
        tournament.take(fact)
        history.append(fact)
    stated = [fact for fact in course.record.stated if isinstance(fact, t.PlayerFact)]
    for more in (stated, purchases):
        known = Counter(map(_gist, history))
        for fact in more:
            known[_gist(fact)] -= 1
            history += [fact] if known[_gist(fact)] < 0 else []
    return sorted(history, key=lambda fact: fact.at) if all(f.at for f in history) else history


def _gist(fact: t.PlayerFact) -> tuple[object, ...]:
    """What two accounts of one happening have in common."""
    match fact:
        case t.PlayerMoved():
            return "moved", fact.player, fact.table
        case t.BountyPaid():
            return "bounty", fact.player, fact.eliminated
        case t.PlaceTaken():
            return "place", fact.player, fact.place, fact.prize
    return type(fact), fact.player


def _places(history: Sequence[t.PlayerFact], summary: t.TournamentSummary) -> list[t.PlaceTaken]:
    """The places that hands or the platform give, and the summary's for everyone else."""
    places = [fact for fact in history if isinstance(fact, t.PlaceTaken) and fact.place]
    given = {(place.player, place.place) for place in places}
    entries_left = Counter(row.player for row in summary.places)
    entries_left.subtract(place.player for place in places)
    for row in reversed(summary.places):
        is_new = (row.player, row.place) not in given and entries_left[row.player] > 0
        if is_new and not row.still_playing:
            entries_left[row.player] -= 1
            places.append(t.PlaceTaken(row.player, row.place, row.prize, row.ticket))
    return sorted(places, key=lambda place: place.place)
