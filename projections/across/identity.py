"""Who a hand's players are from one hand to the next, where a name alone does not tell.

PokerNow gives ids, and lets names change. At Ignition a name is only a position, and at CoinPoker
an alias that is new in every hand.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from cardspeak.domain.facts import Details, Opening, Seat

# For each (site, id) of a player who changed their name or shares it: what to call them.
Names = Mapping[tuple[str, str], str]

EXPORTER = "Hero"  # What a site may call whoever exported the file.
_BEFORE_ID = " @ "

# Each also fits what `in_this_hand` makes of such a name.
_POSITION = re.compile(r"(?i)(?:(?:small|big) blind|dealer|utg(?:\+\d)?|seat\+\d)(?: #\d+)?")
_PASSING_NAMES = dict.fromkeys(("Ignition", "Bovada", "Bodog"), _POSITION)
_PASSING_NAMES["CoinPoker"] = re.compile(r"[0-9a-f]{8}(?: #\d+)?")
_COUNT_DIGITS = 4  # A CoinPoker hand's number is its table's, and then a count of this length.


@dataclass(frozen=True, slots=True)
class Identity:
    """One player of a site: a name, and an id too where the site gives them.

    The two are compared apart, because a player may take `Ann @ 7` as a name.
    """

    name: str
    id: str = ""

    @classmethod
    def of(cls, name: str, player_id: str) -> "Identity":
        """From a name as a hand has it, which for two namesakes ends in the id."""
        return cls(without_id(name, player_id), player_id)

    def __str__(self) -> str:
        return with_id(self.name, self.id) if self.id else self.name


def with_id(name: str, player_id: str) -> str:
    """How one of two namesakes is written."""
    return f"{name}{_BEFORE_ID}{player_id}"


def without_id(name: str, player_id: str) -> str:
    return name.removesuffix(with_id("", player_id)) if player_id else name


def name_before_id(written: str) -> str:
    """The name in what reads as `name @ id`, or else an empty string."""
    return written.rpartition(_BEFORE_ID)[0]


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


def identity_of(opening: Opening, seat: Seat) -> Identity | None:
    """Whose seat it is, or None if the record does not tell them from the site's other players."""
    details, name = opening.details, opening.players[seat]
    if passing := _PASSING_NAMES.get(details.site):
        return None if passing.fullmatch(name) else Identity(name)
    if player_id := id_of(details, seat):
        return Identity.of(name, player_id)
    return None if details.site == "PokerNow" else Identity(name)


def seat_of(opening: Opening, identity: Identity) -> Seat | None:
    """That player's seat, or None if they have none, or two."""
    seats = [seat for seat in range(len(opening.players)) if identity_of(opening, seat) == identity]
    return seats[0] if len(seats) == 1 else None


def seat_called(opening: Opening, written: str) -> Seat | None:
    """The seat that a person means by a name or by `name @ id`."""
    if written in opening.players:
        return opening.players.index(written)
    identities = (identity_of(opening, seat) for seat in range(len(opening.players)))
    return next(
        (seat for seat, each in enumerate(identities) if each and str(each) == written), None
    )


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
