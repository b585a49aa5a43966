"""Who may make which call, and which hands exist for them."""

import re
from collections.abc import Sequence

from cardspeak.domain.facts import Opening
from cardspeak.formats.records import quote
from cardspeak.services.live.errors import Rejected, rejected
from cardspeak.services.views import Reader, Role

_ID = re.compile("[0-9a-f]{32}")


def check_role(reader: Reader, roles: Sequence[Role]) -> None:
    if reader.role not in roles:
        raise rejected("role", role=reader.role, roles=[*roles])


def is_hand_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def check_hand_id(hand_id: str) -> None:
    if not is_hand_id(hand_id):
        raise rejected("hand-id", value=quote(hand_id))


def check_reader(reader: Reader, hand_id: str, opening: Opening) -> None:
    if not reader.may_read(opening):
        raise no_such_hand(reader, hand_id)


def no_such_hand(reader: Reader, hand_id: str) -> Rejected:
    """To a player, another table's hand is the same as no hand."""
    if reader.role is Role.PLAYER:
        return rejected("not-your-hand", hand=hand_id, player=reader.player, site=reader.site)
    return rejected("no-such-hand", hand=hand_id)
