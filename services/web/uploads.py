"""Uploaded files and pasted text. The server keeps none of it unless asked to store it.

The browser holds the file and sends it with each request, so any server of several can answer.
"""

from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.detect import DETECTED, Decoding, read_bytes
from cardspeak.formats.input.records import (
    Found,
    OnSummary,
    Record,
    SummaryRecord,
    Unreadable,
    pass_over,
    quote,
)
from cardspeak.formats.report.build import report_on, report_unreadable
from cardspeak.formats.report.causes import Coverage
from cardspeak.formats.wording import word
from cardspeak.projections.receipt import receipt_for
from cardspeak.projections.replay import replay
from cardspeak.services.access.identity import Role
from cardspeak.services.calls import importing
from cardspeak.services.commands import bulk, limits, permissions
from cardspeak.services.commands.errors import Reason
from cardspeak.services.store.aggregate import HandAggregate, HandEvent, Origin
from cardspeak.services.store.catalogue import listing_of
from cardspeak.services.web import search
from cardspeak.services.web.context import Json, PageRequest, page_error


def audit(request: PageRequest) -> Json:
    """Audits the upload. Each hand's id is its index in the file."""
    hands, unreadable, coverage, language = [], [], Coverage(), request.language
    guesses: list[Phrase] = []
    summaries: list[SummaryRecord] = []
    records = _all_records(request, Decoding(warn=guesses.append), summaries.append)
    for place, record in enumerate(records):
        if isinstance(record, Unreadable):
            report = report_unreadable(record, language)
            unreadable.append(search.unreadable_row(report))
        else:
            ruling = replay(record.facts, request.context.schedule)
            origin = Origin(record.source, record.hand, record.line, (), "")
            listing = listing_of(str(place), record.opening, origin, receipt_for(ruling))
            hands.append(search.row(listing, request))
            report = report_on(
                ruling, record.source, record.hand, record.line, record.lines, language
            )
        coverage.add(report)
    warnings = [word(say("web.guessed-encoding", **each.values), language) for each in guesses]
    if summaries:
        warnings.append(word(say("web.summaries", count=len(summaries)), language))
    return {
        "hands": hands,
        "summaries": len(summaries),
        "unreadable": unreadable,
        "warnings": warnings,
        "causes": [  # Why hands have no ruling.
            {"count": each.count, "message": cause.message, "verdict": each.verdict}
            for each in coverage.causes()
            if (cause := each.example.cause)
        ],
        "unchecked": [
            {"count": count, "message": word(say(f"unchecked.{check}"), language)}
            for check, count in coverage.unchecked.most_common()
        ],
    }


def events_of(request: PageRequest) -> list[HandEvent]:
    """The events that `import` would store for one hand of the upload."""
    place = min(request.number("place") or 0, limits.IMPORT_HANDS)
    record = next(islice(_records(request), place, None), None)
    if not isinstance(record, Record):
        raise page_error("unknown-hand")
    origin = Origin(record.source, record.hand, record.line, tuple(record.lines()), record.text)
    hand = HandAggregate.start(UUID(int=place), record.opening, origin)
    for fact in record.facts[1:-1]:
        hand.observe(fact)
    hand.close()
    return hand.new_events()


async def keep(request: PageRequest) -> Json:
    """Stores the upload's hands as the gRPC call `ImportHands` does, for the same role."""
    context, reader, language = request.context, request.reader, request.language
    permissions.check_role(reader, [Role.PLATFORM])
    records = await context.executors.compute_for(reader, _storable, request)
    results = await importing.store_hands(
        context.executors, context.history, context.telemetry, records, reader, language
    )
    refused = [
        search.unreadable_row(report_unreadable(each, language))
        for each in records
        if isinstance(each, Unreadable)
    ]
    return {"stored": importing.count_new(results), "refused": refused}


def _storable(request: PageRequest) -> list[Found]:
    summaries: list[SummaryRecord] = []
    hands = _all_records(request, DETECTED, summaries.append)
    return bulk.storable(request.reader, [*hands, *summaries])


def _records(
    request: PageRequest, decoding: Decoding = DETECTED, on_summary: OnSummary = pass_over
) -> Iterator[Record | Unreadable]:
    return read_bytes(request.body, quote(request.text("name") or "upload"), decoding, on_summary)


def _all_records(
    request: PageRequest, decoding: Decoding, on_summary: OnSummary
) -> list[Record | Unreadable]:
    records = list(islice(_records(request, decoding, on_summary), limits.IMPORT_HANDS + 1))
    if len(records) > limits.IMPORT_HANDS:
        raise page_error(Reason.TOO_MANY_HANDS, limit=f"{limits.IMPORT_HANDS:,}")
    return records
