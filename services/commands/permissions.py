"""Who may make which call, and which hands exist for them.

`narrowed` alone decides which hands exist. Every call either searches with a narrowed filter, or
checks a hand against one.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from cardspeak.domain.facts import Opening
from cardspeak.formats.input.records import quote
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.commands.errors import Reason, Rejected, rejected
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter

_ID = re.compile("[0-9a-f]{32}")
_EVERY_HAND = Filter(with_superseded=True)


def check_role(reader: Reader, roles: Sequence[Role]) -> None:
    if reader.role not in roles:
        raise rejected(Reason.ROLE, role=reader.role, roles=[*roles])


def narrowed(reader: Reader, wanted: Filter) -> Filter:
    """Limits a filter to a player's own hands, or to the token's site if it has one."""
    if reader.role is Role.PLAYER:
        return replace(
            wanted, site=reader.site, player=str(reader.identity), identity=reader.identity
        )
    return replace(wanted, site=reader.site) if reader.site else wanted


def reaches_site(reader: Reader, site: str) -> bool:
    """Whether all of a site's hands exist for the reader, and so its tournaments too."""
    own = narrowed(reader, _EVERY_HAND)
    return own.site in (None, site) and own.player is None


def reached(history: HandHistory, reader: Reader, hand_ids: Sequence[str]) -> Collection[str]:
    """Those of these hands that exist for the reader."""
    return history.catalogue.positions_of(hand_ids, narrowed(reader, _EVERY_HAND))


def is_hand_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def check_reader(reader: Reader, hand_id: str, opening: Opening) -> None:
    """Raises unless this stored hand exists for the reader, for reads and writes alike."""
    if not reaches_site(reader, opening.details.site) and reader.seat_in(opening) is None:
        raise no_such_hand(reader, hand_id)


def check_site(reader: Reader, site: str) -> None:
    """Refuses a site that is not the token's. Call it before reading the store, to leak nothing."""
    if narrowed(reader, _EVERY_HAND).site not in (None, site):
        raise rejected(Reason.NOT_YOUR_SITE, site=reader.site, given=quote(site))


def no_such_hand(reader: Reader, hand_id: str) -> Rejected:
    """A hand that is out of the reader's reach gets the same answer as a missing hand."""
    hand_id = quote(hand_id)
    if reader.role is Role.PLAYER:
        player = str(reader.identity)
        return rejected(Reason.NOT_YOUR_HAND, hand=hand_id, player=player, site=reader.site)
    return rejected(Reason.NO_SUCH_HAND, hand=hand_id)
