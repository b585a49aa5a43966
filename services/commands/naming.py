"""Finds a hand by the platform's own id for it, which is its `details.number`."""

from cardspeak.formats.input.records import bad, quote
from cardspeak.projections.ruling import Status
from cardspeak.services.access import records
from cardspeak.services.access.identity import Reader
from cardspeak.services.commands import permissions
from cardspeak.services.commands.errors import Reason, rejected
from cardspeak.services.store import message_checks
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter

_MOST_WITH_ONE_NUMBER = 100


def id_of_number(history: HandHistory, reader: Reader, number: str) -> str:
    """The id of the one hand with this number that exists for the reader. It never guesses."""
    if not number:
        raise bad("missing", field="hand_id")
    message_checks.check_text(number, "hand_id")
    wanted = permissions.narrowed(reader, Filter(number=number))
    found = [listing for _, listing in history.catalogue.page(wanted, 0, _MOST_WITH_ONE_NUMBER)]
    if not found:
        raise permissions.no_such_hand(reader, number)
    *earlier, last = records.collapse_agreeing(found)
    # A re-deal may keep the number of its void deal, and is then the hand that is meant.
    is_redealt = all(
        each.status == Status.VOID and (each.site, each.table) == (last.site, last.table)
        for each in earlier
    )
    if not is_redealt or len(found) == _MOST_WITH_ONE_NUMBER:
        raise rejected(Reason.AMBIGUOUS_HAND, hand=quote(number))
    return last.id
