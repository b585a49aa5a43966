"""Who a hand's players are from one hand to the next, where a name alone does not tell.

PokerNow gives ids, and lets names change. At Ignition a name is only a position, and at CoinPoker
an alias that is new in every hand.
"""

import re
from collections.abc import Mapping

from cardspeak.domain.facts import Details, Opening, Seat

# For each (site, id) of a player who changed their name or shares it: what to call them.
Names = Mapping[tuple[str, str], str]

# Each also fits what `in_this_hand` makes of such a name.
_POSITION = re.compile(r"(?i)(?:(?:small|big) blind|dealer|utg(?:\+\d)?|seat\+\d)(?: #\d+)?")
_PASSING_NAMES = dict.fromkeys(("Ignition", "Bovada", "Bodog"), _POSITION)
_PASSING_NAMES["CoinPoker"] = re.compile(r"[0-9a-f]{8}(?: #\d+)?")
_COUNT_DIGITS = 4  # A CoinPoker hand's number is its table's, and then a count of this length.


def hides_players(site: str) -> bool:
    return site in _PASSING_NAMES


def is_home_game(details: Details) -> bool:
    """Whether an admin may change the stacks at will."""
    return details.tracks_chips or (details.site == "PokerNow" and bool(details.player_ids))


def id_of(details: Details, seat: Seat) -> str:
    return details.player_ids[seat] if seat < len(details.player_ids) else ""


def key_of(details: Details, name: str, seat: Seat) -> str | None:
    """What the player is known by in their other hands: an id or a name. None if by nothing."""
    if player_id := id_of(details, seat):
        return player_id
    passing = _PASSING_NAMES.get(details.site)
    return None if passing and passing.fullmatch(name) else name


def person(opening: Opening, seat: Seat, names: Names) -> str | None:
    """The one name that a player goes by in all their hands, or None if they cannot be followed."""
    details, name = opening.details, opening.players[seat]
    if hides_players(details.site):
        return key_of(details, name, seat)
    return names.get((details.site, id_of(details, seat)), name) if names else name


def lasting_name(opening: Opening, seat: Seat) -> str | None:
    """A name that no other player of the site has in any hand, or None if the record gives none.

    It is `name @ id` where the record gives ids, since anyone there may take a name.
    """
    details, name = opening.details, opening.players[seat]
    if passing := _PASSING_NAMES.get(details.site):
        return None if passing.fullmatch(name) else name
    if player_id := id_of(details, seat):
        return f"{name.removesuffix(f' @ {player_id}')} @ {player_id}"
    return None if details.site == "PokerNow" else name


def seat_of(opening: Opening, lasting: str) -> Seat | None:
    """The seat of the player who has this `lasting_name`.

    It is None if two have it, as when a player with no id has called themselves `name @ id`.
    """
    seats = [seat for seat in range(len(opening.players)) if lasting_name(opening, seat) == lasting]
    return seats[0] if len(seats) == 1 else None


def in_this_hand(opening: Opening, seat: Seat) -> str:
    """A name for a player who cannot be followed, which nobody has in another hand."""
    return f"{opening.players[seat]} #{opening.details.number}"


def in_this_seat(opening: Opening, seat: Seat) -> str:
    """A name for whoever has this seat of this table, for as long as seats are kept."""
    details, table = opening.details, table_of(opening.details)
    if not (table and keeps_seats(details) and seat < len(details.seats)):
        return in_this_hand(opening, seat)
    tournament = f"Tournament #{details.tournament} " if details.tournament else ""
    return f"{tournament}Table {table} Seat {details.seats[seat]}"


def keeps_seats(details: Details) -> bool:
    return not details.table.startswith("Zone Poker")


def table_of(details: Details) -> str:
    """The table's name. CoinPoker gives many tables one name, and a tournament's none."""
    if details.site == "CoinPoker" and details.unique_number:
        return "/".join(filter(None, (details.table, details.number[:-_COUNT_DIGITS])))
    return details.table
