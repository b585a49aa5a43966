"""Loads all that a store has of one tournament. Its checks use true results, but name no card."""

from collections.abc import Callable, Iterator, Sequence

from cardspeak.domain import games
from cardspeak.domain.facts import Fact
from cardspeak.domain.schedule import Schedule
from cardspeak.domain.tournament.facts import TournamentSummary
from cardspeak.projections.across.checks import EndedHand, HandRecord, HandRef
from cardspeak.projections.across.tournaments.check import Part, hand_of, reports_on
from cardspeak.projections.across.tournaments.record import Statement, TournamentHand
from cardspeak.projections.across.tournaments.report import TournamentReport
from cardspeak.projections.replay import rule_on
from cardspeak.services.access.stored_hands import moment_of
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import LIVE, PAGE, Filter
from cardspeak.services.store.tournaments import TournamentName


def reports_of(
    history: HandHistory, name: TournamentName, schedule: Schedule | None
) -> list[TournamentReport]:
    """One for each buy-in that the number has, or none if it is not known."""
    parts: list[Part] = [*statements_of(history, name), *hands_of(history, name, Filter())]
    return list(reports_on(name, parts, schedule))


def statements_of(history: HandHistory, name: TournamentName) -> list[Statement]:
    statements = []
    for stream in map(history.tournaments.load, history.tournaments.ids(name)):
        for fact, source in stream.statements:
            priced = fact if isinstance(fact, TournamentSummary) else stream.tournament.opening
            statements.append(Statement(fact, priced.buy_in, source or LIVE))
    return statements


def hands_of(
    history: HandHistory,
    name: TournamentName,
    wanted: Filter,
    mask: Callable[[Sequence[Fact]], list[Fact]] = list,
) -> Iterator[TournamentHand]:
    """Yields each ended hand once, by its first record. `mask` may change the names in it."""
    if not history.tournaments.are_indexed:
        return
    ended = [each for each in history.catalogue.of_tournament(*name, wanted) if not each.live]
    ids = {each.id for each in ended}
    firsts = [each for each in ended if each.version_of not in ids]
    contradicted = {each.version_of for each in ended if each.conflict}
    for start in range(0, len(firsts), PAGE):
        listings = firsts[start : start + PAGE]
        facts = history.facts_of_each([each.id for each in listings])
        for index, listing in enumerate(listings, start):
            hand = games.play(mask(facts[listing.id]))
            details = hand.opening.details
            number = details.number or listing.id
            ref = HandRef(listing.id, number, listing.source, details.site, details.table, index)
            conflicts = [HandRecord(ref, hand)] if listing.id in contradicted else []
            moment = moment_of(details)
            yield hand_of(EndedHand(ref, hand, rule_on(hand), moment, conflicting=conflicts))
