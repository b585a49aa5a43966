"""Reads and stores whole recorded hands, as `import` does. One bad hand never stops the others."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

from cardspeak.domain import games
from cardspeak.domain.facts import CannotApply, HandClosed
from cardspeak.formats.input.detect import read_bytes, read_text
from cardspeak.formats.input.limits import BOARD_CARDS, CARDS_AT_ONCE
from cardspeak.formats.input.records import CardspeakError, Found, Record, SummaryRecord, Unreadable
from cardspeak.formats.report.build import report_unreadable
from cardspeak.projections.ruling import Verdict
from cardspeak.services.access.identity import Reader
from cardspeak.services.commands import intake, limits, permissions
from cardspeak.services.commands.errors import Reason, rejected
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.store import message_checks
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.importer import Importer
from cardspeak.v1 import events_pb2
from cardspeak.v1 import service_pb2 as pb


def read(call: ServiceCall) -> list[Found]:
    request: pb.ImportHandsRequest = call.request
    message_checks.check_text(request.source, "source")
    source = request.source or "ImportHands"
    sent = (_read_message(hand, source, place) for place, hand in enumerate(request.hands, 1))
    summaries: list[SummaryRecord] = []
    written = read_text(request.text, source, summaries.append) if request.text else ()
    found = chain(sent, written, summaries)  # The last fills as the text is read.
    return storable(call.reader, _within_count(found))


def read_file(reader: Reader, data: bytes, source: str) -> list[Found]:
    message_checks.check_text(source, "source")
    summaries: list[SummaryRecord] = []
    hands = read_bytes(data, source, on_summary=summaries.append)
    return storable(reader, _within_count(chain(hands, summaries)))


def storable(reader: Reader, records: Iterable[Found]) -> list[Found]:
    """Replaces with an `Unreadable` each record that is of another site, or past a limit."""
    return [_checked(reader, each) for each in records]


def _checked(reader: Reader, found: Found) -> Found:
    try:
        if isinstance(found, SummaryRecord):
            permissions.check_site(reader, found.site)
        elif isinstance(found, Record):
            games.play(found.facts).check_size(CARDS_AT_ONCE, BOARD_CARDS)
            permissions.check_site(reader, found.opening.details.site)
    except (CardspeakError, CannotApply) as error:
        name = found.number if isinstance(found, SummaryRecord) else found.hand
        return Unreadable(found.source, name, found.line, error.says)
    return found


def _within_count(read: Iterable[Found]) -> list[Found]:
    records = list(islice(read, limits.IMPORT_HANDS + 1))
    if len(records) > limits.IMPORT_HANDS:
        raise rejected(Reason.TOO_MANY_HANDS, limit=limits.IMPORT_HANDS)
    return records


def store(
    history: HandHistory, records: Sequence[Found], language: str, token: str
) -> list[pb.ImportedHand]:
    """Stores what is readable and returns a result for each record. `token` is a token's id."""
    importer = Importer(history, None, token)
    placed = iter(importer.store(each for each in records if isinstance(each, Record)))
    added = iter(importer.store_summaries([r for r in records if isinstance(r, SummaryRecord)]))
    results = []
    for record in records:
        result = pb.ImportedHand()
        if isinstance(record, SummaryRecord):
            result.tournament_id, first, last = next(added)
            result.hand, result.duplicate = record.number, last < first
        elif isinstance(record, Unreadable):
            result.hand, result.verdict = record.hand, Verdict.UNREADABLE
            result.unreadable = report_unreadable(record, language).findings[0].message
        else:
            hand_id, is_first, supersedes = next(placed)
            (listing,) = history.catalogue.by_id(hand_id, 1)
            result.hand, result.hand_id, result.duplicate = record.hand, hand_id, not is_first
            result.verdict, result.conflict = listing.verdict, listing.conflict
            result.supersedes.extend(supersedes)
        results.append(result)
    return results


def _read_message(message: pb.RecordedHand, source: str, place: int) -> Record | Unreadable:
    name = str(place)
    try:
        first = message.facts[0] if message.facts else events_pb2.Fact()
        opening = intake.read_opening(first, message.rules)
        name = opening.details.number or name
        hand, facts = games.start(opening), intake.read_facts(message.facts[1:], opening)
        if not facts or not isinstance(facts[-1], HandClosed):
            facts.append(HandClosed())
        for fact in facts:
            hand.check_next(fact)
            hand.play(fact)
    except (CardspeakError, CannotApply) as error:
        return Unreadable(source, name, None, error.says)
    return Record(source, name, opening.details.number, 0, "", hand.facts, list)
