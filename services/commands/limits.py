"""The service's limits on sizes and calls. `#:` comments go into docs/reference.md."""

from typing import NamedTuple

from cardspeak.services.commands.errors import Reason

MESSAGE_BYTES = 4 << 20  #: The size of a request.
DISPUTE_CHARS = 4_000  #: Characters in a dispute's claim or decision.
DISPUTES = 100  #: Disputes on one hand.
TOURNAMENT_FACTS = 5_000  #: Facts in one `RecordTournament`.
IMPORT_HANDS = 5_000  #: Hands in one `ImportHands` message or Kafka record.
PAGE_HANDS, USUAL_PAGE_HANDS = 500, 50  #: Hands in a page of results.
PAGE_RESULT_BYTES = 32 << 20  #: The size of an investigation's result on the page.
SEARCHED_HANDS = 10_000  # The most hands that are scanned for one page of a search.
WAITING_CALLS = 1_024
TOKEN_SECONDS, USUAL_TOKEN_SECONDS = 3_600, 900  #: Seconds that a short-lived player's token lasts.


class Quota(NamedTuple):
    """How many calls may be under way at once."""

    reason: Reason  # Why one more is refused.
    role: int  # For all the tokens of one role and site.
    token: int
    player: int  # For one player, however many tokens they have.


STREAMS = Quota(Reason.TOO_MANY_STREAMS, role=256, token=32, player=32)  #: Open streams.
#: Commands that are waiting, and as many queries.
CALLS = Quota(Reason.BUSY, role=2 * WAITING_CALLS, token=WAITING_CALLS, player=64)
#: The page's calls that are waiting. Each may hold an upload.
PAGE_CALLS = Quota(Reason.BUSY, role=64, token=32, player=8)


def page_size(asked_for: int) -> int:
    return min(asked_for or USUAL_PAGE_HANDS, PAGE_HANDS)
