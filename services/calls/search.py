"""The `ListHands` call, done a step at a time so that no search keeps the others waiting."""

from datetime import timedelta

from cardspeak.services.calls.executors import Executors
from cardspeak.services.commands import limits, messages
from cardspeak.services.commands.search import Scan, page_asked_for, scan
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.store.abandoned import abandoned_among
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Listing
from cardspeak.v1 import service_pb2 as pb

STEP_HANDS = 100  # The hands replayed for one searcher before the next has a turn.


async def list_hands(
    executors: Executors, history: HandHistory, abandon_after: timedelta, call: ServiceCall
) -> pb.ListHandsResponse:
    """Returns a page of hands, as the caller may see them.

    Only the last page is short, unless `limits.SEARCHED_HANDS` were replayed without filling one.
    """
    reader, (wanted, after, size) = call.reader, page_asked_for(call)
    found: list[tuple[int, Listing]] = []
    abandoned: set[str] = set()
    for _ in range(limits.SEARCHED_HANDS // STEP_HANDS):
        # One match more than the page holds shows that there is a next page.
        step = Scan(reader, wanted, after, size + 1 - len(found))
        if call.request.abandoned:  # Most live hands are not.
            step = step._replace(hands=max(step.hands, STEP_HANDS))
        if reader.is_staff:
            matches, more = await executors.read_for(reader, scan, history, step)
        else:
            is_filtered = wanted.verdict or wanted.rule or wanted.player
            hands = STEP_HANDS if is_filtered else min(step.hands, STEP_HANDS)
            matches, more = await executors.search_worker.scan(step._replace(hands=hands))
        if live := [listing for _, listing in matches if listing.live]:
            abandoned |= await executors.read_for(
                reader, abandoned_among, history, live, abandon_after
            )
        found += [each for each in matches if each[1].id in abandoned or not call.request.abandoned]
        if len(found) > size:
            found, more = found[:size], found[size - 1][0]
            break
        if more is None:
            break
        after = more
    summaries = [messages.summary_out(each, abandoned=each.id in abandoned) for _, each in found]
    return pb.ListHandsResponse(hands=summaries, next_page_token=str(more or ""))
