"""Works out a table's next poker hand from its seats, and from the last hand that it played."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from cardspeak.domain.facts import Details, Fact
from cardspeak.domain.poker import seating
from cardspeak.domain.poker.facts import Forced, PokerStarted, Post
from cardspeak.domain.poker.seating import LastHand, Sitter
from cardspeak.domain.poker.variants import VARIANTS
from cardspeak.formats.input.records import bad, quote
from cardspeak.projections.ruling import Status
from cardspeak.services.commands import intake, permissions
from cardspeak.services.commands.errors import Reason, invalid, rejected
from cardspeak.services.commands.unit_of_work import UnitOfWork
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Listing
from cardspeak.v1 import events_pb2, poker_pb2
from cardspeak.v1 import service_pb2 as pb

LOOK_BACK = 200  # Hands. If none of them had a button, the game starts afresh.


class NextHand(NamedTuple):
    opening: PokerStarted
    posts: list[Post]
    cause: str  # What its id is made from, so that two calls cannot both follow one hand.


class _Played(NamedTuple):
    listing: Listing
    opening: PokerStarted
    facts: list[Fact]


def next_hand(work: UnitOfWork, request: pb.StartNextHandRequest) -> NextHand:
    table, sitters = _read_table(work, request)
    place = _place(table.details)
    work.wait_for(lambda details: _place(details) == place)
    played = _played_at(work.history, table.details)
    latest = next(played, None)
    if latest and latest.listing.live:
        raise rejected(Reason.TABLE_BUSY, table=quote(table.details.table), hand=latest.listing.id)

    button, last = request.button if request.HasField("button") else None, None
    if latest and button is None and not VARIANTS[table.game].is_stud:
        last = _last_with_button(chain([latest], played))
    lineup = seating.lineup_for(table, sitters, last, button)
    opening = seating.seated(table, lineup.players)
    is_free = request.free_entry or bool(table.details.tournament)
    posts = seating.forced_bets(opening, lineup, newcomers_post=not is_free)
    return NextHand(opening, posts, f"after {latest.listing.id if latest else place}")


def _read_table(
    work: UnitOfWork, request: pb.StartNextHandRequest
) -> tuple[PokerStarted, list[Sitter]]:
    """Checks the request as the opening of a hand that deals in everyone who is ready."""
    message = events_pb2.Fact(poker_started=request.poker)
    table, details = message.poker_started, message.poker_started.details
    if table.players or table.stacks or details.seats or details.player_ids:
        raise invalid("table-players")
    if not details.table:
        raise bad("missing", field="details.table")
    if len({each.number for each in request.seats}) < len(request.seats):
        raise invalid("same-seat")
    ready = [each for each in request.seats if each.chips and not each.sitting_out]
    if len(ready) < 2:
        raise rejected(Reason.TOO_FEW_PLAYERS)
    details.site = details.site or work.reader.site
    details.player_ids.extend(each.player_id for each in ready)
    table.players.extend(each.player for each in ready)
    table.stacks.extend(poker_pb2.Stack(chips=each.chips) for each in ready)
    opening = intake.read_opening(message, request.rules)
    assert isinstance(opening, PokerStarted)
    permissions.check_site(work.reader, opening.details.site)
    return opening, [
        Sitter(each.number, each.player, each.chips, each.player_id, each.waits_for_big_blind)
        for each in ready
    ]


def _place(details: Details) -> tuple[str, str, str]:
    return details.site, details.tournament, details.table


def _played_at(history: HandHistory, table: Details) -> Iterator[_Played]:
    """The table's live-recorded poker hands, newest first."""
    for listing in history.catalogue.latest_at(table.site, table.table, table.tournament):
        opening, *facts = history.facts_of_each([listing.id])[listing.id]
        if isinstance(opening, PokerStarted) and _place(opening.details) == _place(table):
            yield _Played(listing, opening, facts)


def _last_with_button(played: Iterator[_Played]) -> LastHand | None:
    """Nobody paid a blind in a void hand, so the hand after it has the same blinds."""
    counted = (each for each in islice(played, LOOK_BACK) if each.listing.status != Status.VOID)
    for since, (listing, opening, facts) in enumerate(counted):
        if VARIANTS[opening.game].is_stud:
            continue
        if not opening.details.seats:
            raise rejected(Reason.BUTTON_UNKNOWN, hand=listing.id)
        posts = (fact for fact in facts if isinstance(fact, Post))
        big_blind = next((post.seat for post in posts if post.kind is Forced.BIG_BLIND), None)
        return LastHand(opening.details.seats, opening.players, big_blind, was_latest=not since)
    return None
