"""One pass over the stored hands, for every check at once."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace

from cardspeak.services.investigation import breaches, leads
from cardspeak.services.investigation.hands import AUDITOR, real_hands
from cardspeak.services.investigation.result import Investigation
from cardspeak.services.investigation.totals import Totals
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter
from cardspeak.services.store.errors import plain_errors
from cardspeak.services.store.reading import StoredHand, read_hands

# Told how many records have been read, and of how many. To stop the work, it may raise.
Progress = Callable[[int, int], object]


def investigate(
    history: HandHistory, wanted: Filter, progress: Progress | None = None
) -> Investigation:
    """It draws on every card of the hands that have ended, so it is for staff alone."""
    strict, statistical, totals = breaches.checks(), leads.checks(), Totals()
    with plain_errors(history.address.shown):
        in_play = sum(1 for _ in history.catalogue.search(replace(wanted, live=True)))
        for ended in real_hands(history, _read(history, replace(wanted, live=False), progress)):
            for check in (*strict, *statistical):
                check.take(ended)
            totals.take(ended)
    return Investigation(
        {name: value for name, value in asdict(wanted).items() if isinstance(value, str)},
        totals.scope(in_play),
        [*(check.conclude() for check in strict), *leads.conclude(statistical)],
        totals.faults(),
        totals.owed(),
        totals.rake(),
    )


def _read(history: HandHistory, wanted: Filter, progress: Progress | None) -> Iterator[StoredHand]:
    total = sum(1 for _ in history.catalogue.search(wanted)) if progress else 0
    for done, stored in enumerate(read_hands(history, wanted, AUDITOR), 1):
        yield stored
        if progress:
            progress(done, max(done, total))
