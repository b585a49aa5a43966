"""Reads an investigation's files and stores, in chunks that workers parse or decode."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from hashlib import blake2b
from itertools import count
from typing import NamedTuple

from msgspec import structs

from cardspeak.domain import games
from cardspeak.domain.facts import Fact
from cardspeak.domain.schedule import Schedule
from cardspeak.formats.input.detect import DETECTED, Decoding, read_raw_hands, split_paths
from cardspeak.formats.input.records import (
    LEAST_CHARS,
    RawHands,
    Record,
    SummaryRecord,
    Unreadable,
    batches,
    under_chosen,
)
from cardspeak.formats.input.sources import Progress
from cardspeak.formats.presets.options import ChosenRules
from cardspeak.projections.across.checks import HandRef
from cardspeak.projections.across.datasets import Output
from cardspeak.projections.across.tournaments.check import Stated, take_statement
from cardspeak.projections.across.tournaments.record import Statement
from cardspeak.services.investigate.held import CHUNK_RECORDS, Held, opening_of, pages_of
from cardspeak.services.investigate.matching import identify
from cardspeak.services.store.address import shown
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter, Listing, has_dates
from cardspeak.services.store.duplicates import records_of
from cardspeak.services.store.errors import plain_errors
from cardspeak.services.store.filters import is_within
from cardspeak.services.store.ranges import read_range
from cardspeak.services.store.store_name import StoreName

CHUNK_CHARS = 1 << 20
CHUNK_EVENTS = 40_000
CHUNK_GIVEN = 2_000
MOST_WITH_ONE_NUMBER = 1000


@dataclass(frozen=True)
class Inputs:
    paths: Sequence[str] = ()
    stores: Sequence[str] = ()
    rules: ChosenRules | None = None  # They replace each hand's own, a stored hand's too.
    schedule: Schedule | None = None
    decoding: Decoding = DETECTED
    on_unreadable: Callable[[Unreadable], object] = lambda _: None
    # What an evidence bundle holds, in place of files and stores.
    records: Sequence[Held] = ()
    statements: Sequence[Stated] = ()


class Selection(NamedTuple):
    """The hands to investigate. With a player chosen, it is the whole of that player's tables, or
    the hands that they sat out would look like gaps."""

    wanted: Filter
    tables: frozenset[str] | None = None  # The chosen player's, once they are known.

    def has(self, ref: HandRef, date: str) -> bool:
        if self.tables is not None and ref.table not in self.tables:
            return False
        return is_within(self.wanted, ref.site, ref.table, date)

    def filters(self) -> list[Filter]:
        """The searches of a store that find these hands."""
        ended = replace(self.wanted, player=None, live=False)
        if self.tables is None:
            return [ended]
        return [replace(ended, table=table) for table in sorted(self.tables)]


class ReadChunk(NamedTuple):
    pages: list[bytes]
    records: int
    unreadable: Sequence[Unreadable] = ()
    tables: Iterable[str] = ()  # Those at which the chosen player sat.


Task = Callable[[Output], ReadChunk]


def file_tasks(inputs: Inputs, wanted: Filter, progress: Progress) -> Iterator[Task]:
    raw_hands = split_paths(inputs.paths, progress, inputs.decoding)
    chunks = batches(raw_hands, lambda raw: LEAST_CHARS + raw.size, CHUNK_CHARS)
    for number, chunk in enumerate(chunks):
        # Files are read before the stores' tables are known, so all their hands are held.
        reading = _Reading(number, Selection(wanted), inputs.rules, bool(inputs.stores))
        yield partial(_read_files, reading, chunk)


def given_tasks(inputs: Inputs, wanted: Filter, first_chunk: int) -> Iterator[Task]:
    for number, chunk in enumerate(batches(inputs.records, lambda _: 1, CHUNK_GIVEN), first_chunk):
        yield partial(_hold_given, _Reading(number, Selection(wanted), inputs.rules), chunk)


def store_tasks(inputs: Inputs, selection: Selection, first_chunk: int) -> list[Task]:
    """The stores are closed again before any worker starts, as a fork must not share them."""
    tasks: list[Task] = []
    numbers = count(first_chunk)
    with opened(inputs.stores) as histories:
        stores = list(map(StoreName.of, inputs.stores, histories))
        for at, history in enumerate(histories):
            for wanted in selection.filters():
                for positions in _ranges(history, wanted):
                    reading = _Reading(next(numbers), selection, inputs.rules)
                    tasks.append(partial(_read_store, reading, stores, at, wanted, positions))
    return tasks


@contextmanager
def opened(stores: Iterable[str]) -> Iterator[list[HandHistory]]:
    with ExitStack() as stack:
        histories = []
        for store in stores:
            stack.enter_context(plain_errors(shown(store)))
            histories.append(stack.enter_context(closing(HandHistory(store, write=False))))
        yield histories


def _ranges(history: HandHistory, wanted: Filter) -> Iterator[range]:
    """Ranges of the log that hold the wanted hands. Hands stored meanwhile are left out."""
    end, after = history.head() + 1, 0
    while (page := history.catalogue.page(wanted, after, 1)) and (start := page[0][0]) < end:
        yield range(start, min(start + CHUNK_EVENTS, end))
        after = start + CHUNK_EVENTS - 1


class _Reading(NamedTuple):
    """How to hold one chunk's records."""

    chunk: int
    selection: Selection
    rules: ChosenRules | None
    spell_out: bool = False  # Spell a file's facts as a store does, so that copies match.


def _read_files(reading: _Reading, chunk: list[RawHands], out: Output) -> ReadChunk:
    def on_summary(record: SummaryRecord) -> None:
        if reading.selection.wanted.site in (None, record.site):
            statement = Statement(record.summary, record.summary.buy_in, record.source)
            take_statement(record.site, record.number, statement, out)

    found = list(read_raw_hands(chunk, on_summary))
    records, held = [each for each in found if isinstance(each, Record)], []
    for at, record in enumerate(records):
        details, facts = record.opening.details, record.facts
        if reading.spell_out:
            facts = games.play_spelled_out(facts).facts
        place = f"{record.source}\0{record.line}\0{record.hand}".encode()
        hand_id = blake2b(place, digest_size=16).hexdigest()
        ref = HandRef(hand_id, record.hand, record.source, details.site, details.table)
        held.append(_held(reading, at, ref, facts, details.date, None))
    identify(held, [record.text for record in records], out)
    selection = reading.selection
    own = [each for each in held if not each.ref.is_context]
    if has_dates(selection.wanted):
        any_date = replace(selection.wanted, date=None, since=None, until=None)
        undated = [each.ref for each in own if not each.date]
        out.counts["undated"] += sum(is_within(any_date, r.site, r.table, "") for r in undated)
    tables = {each.ref.table for each in own if selection.has(each.ref, each.date)}
    unreadable = [each for each in found if isinstance(each, Unreadable)]
    return ReadChunk(pages_of(held), len(held), unreadable, tables)


def _hold_given(reading: _Reading, chunk: list[Held], out: Output) -> ReadChunk:
    held = [
        _held(reading, at, each.ref, each.facts, each.date, each.store)
        for at, each in enumerate(chunk)
    ]
    identify(held, [""] * len(held), out)
    return ReadChunk(pages_of(held), len(held))


def _read_store(
    reading: _Reading,
    stores: list[StoreName],
    at: int,
    wanted: Filter,
    positions: range,
    out: Output,
) -> ReadChunk:
    with stores[at].opened() as history:
        found = [(at, each.listing, each.facts) for each in read_range(history, wanted, positions)]
    chosen = list(found)
    if wanted != Filter(site=wanted.site, live=False):
        for number, store in enumerate(stores):
            with store.opened() as history:
                others = _filtered_out(history, reading.selection, chosen)
                facts = history.facts_of_each(list(others))
            found += [(number, listing, facts[hand_id]) for hand_id, listing in others.items()]
    held = [
        _held(reading, n, _ref_of(listing), facts, listing.date, store)
        for n, (store, listing, facts) in enumerate(found)
    ]
    identify(held, [""] * len(held), out)
    return ReadChunk(pages_of(held), len(chosen))


def _filtered_out(
    history: HandHistory, selection: Selection, chosen: list[tuple[int, Listing, list[Fact]]]
) -> dict[str, Listing]:
    """The chosen hands' other records and void deals, which count whatever the filters."""
    others: list[Listing] = []
    for _, listing, facts in chosen:
        opening = opening_of(facts)
        others += records_of(history.catalogue, listing, opening)
        if number := opening.details.redeal_of:
            void = Filter(number=number, site=listing.site, table=listing.table or None, live=False)
            others += (each for _, each in history.catalogue.page(void, 0, MOST_WITH_ONE_NUMBER))
    return {e.id: e for e in others if not selection.has(_ref_of(e), e.date)}


def _ref_of(listing: Listing) -> HandRef:
    return HandRef(listing.id, listing.hand, listing.source, listing.site, listing.table)


def _held(
    reading: _Reading, at: int, ref: HandRef, facts: list[Fact], date: str, store: int | None
) -> Held:
    player = reading.selection.wanted.player
    is_context = player is not None and player not in opening_of(facts).players
    ref = structs.replace(ref, index=reading.chunk * CHUNK_RECORDS + at, is_context=is_context)
    return Held(ref, under_chosen(reading.rules, facts), date, store)
