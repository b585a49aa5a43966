"""Makes the evidence bundle of each violation across hands and each lead.

A bundle gets the fewest records that give its finding again: for a violation the hands that it
cites, or else their table's or tournament's; for a lead its players' hands, or else its site's.
"""

import json
from array import array
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.records import CardspeakError
from cardspeak.formats.report.types import to_json
from cardspeak.projections.across import identity
from cardspeak.projections.across.checks import HandRef, Lead, Violation
from cardspeak.release import VERSION
from cardspeak.services.access.identity import AUDITOR
from cardspeak.services.access.views import View
from cardspeak.services.evidence import documents
from cardspeak.services.evidence.exhibit import write_evidence
from cardspeak.services.evidence.signer import Signer
from cardspeak.services.investigate import bundle_format
from cardspeak.services.investigate.bundle_format import (
    FORMAT,
    MOST_HANDS,
    MOST_PROOFS,
    Bundle,
    values_of,
)
from cardspeak.services.investigate.held import Held
from cardspeak.services.investigate.result import Investigation, Records
from cardspeak.services.store.application import HandHistory

MOST_OF_A_RULE = 50
NEIGHBOURS = 200  # On each side of a cash hand, at its table.
MOST_PACKED = documents.MAX_BYTES // 2  # It grows by a third as text, and the proofs need room.

RecordSet = tuple[str, ...]  # A set of records: a site's, a table's, a tournament's or a player's.


class Made(NamedTuple):
    number: int  # The finding's place among the lines of `--json`, from 1.
    bundle: Bundle

    @property
    def file_name(self) -> str:
        return f"{self.number:04}-{self.bundle.finding['rule']}.json"


class _Wanted(NamedTuple):
    number: int
    finding: Violation | Lead
    line: dict[str, Any]
    cited: list[HandRef]
    tournament: RecordSet | None
    wider: list[list[RecordSet]]  # The sets of records to try, in turn.


def bundles_of(
    found: Investigation,
    histories: Sequence[HandHistory],
    schedule: str,
    language: str,
    warn: Callable[[Phrase], object],
) -> Iterator[Made]:
    records, wanted, seen = found.records, [], Counter[str]()
    for number, (finding, line) in enumerate(found.with_lines(language)):
        seen[finding.rule] += 1
        if seen[finding.rule] <= MOST_OF_A_RULE:
            wanted.append(_wanted(records, number + 1, finding, line))
    if (left_out := seen.total() - len(wanted)) > 0:
        warn(say("bundle.left-out", count=left_out, most=MOST_OF_A_RULE))
    indexes = _indexes(records, {key for each in wanted for keys in each.wider for key in keys})
    for each in wanted:
        bundle = _bundle(records, each, indexes, schedule, language)
        cited = [records.held.held(ref.index) for ref in each.cited[:MOST_PROOFS]]
        bundle.proofs = list(_proofs(cited, histories, warn))
        bundle.sha256 = bundle.digest
        yield Made(each.number, bundle)


def _wanted(
    records: Records, number: int, finding: Violation | Lead, line: dict[str, Any]
) -> _Wanted:
    line, site = json.loads(to_json(line)), line["site"]
    if isinstance(finding, Violation):
        cited = [ref for ref in (finding.hand, *finding.others) if ref.id]
        game = ("tournament", site, finding.tournament) if finding.tournament else None
        table = game or _game_of(records.held.held(finding.hand.index))
        return _Wanted(number, finding, line, cited, game, [[], [table]])
    cited = list(finding.hands)
    if finding.p_value is None and finding.player is not None:  # A lead on one stack.
        played = _game_of(records.held.held(cited[0].index))
        return _Wanted(number, finding, line, cited, played, [[played]])
    own: list[RecordSet] = [
        ("player", site, name) for name in (finding.player, finding.other) if name
    ]
    return _Wanted(number, finding, line, cited, None, [*([own] if own else []), [("site", site)]])


def _game_of(held: Held) -> RecordSet:
    details = held.opening.details
    if details.tournament:
        return "tournament", details.site, details.tournament
    return "table", details.site, details.table


def _indexes(records: Records, keys: set[RecordSet]) -> dict[RecordSet, Sequence[int]]:
    """The records of each key, in one reading of them all."""
    indexes = {key: array("q") for key in keys}
    for held in records.held if keys else ():
        if records.is_chosen(held.ref, held.date):
            opening, site = held.opening, held.ref.site
            people = (
                identity.person(opening, n, records.names) for n in range(len(opening.players))
            )
            own: set[RecordSet] = {("player", site, name) for name in people if name}
            for key in keys & {("site", site), _game_of(held), *own}:
                if key[0] == "table" or len(indexes[key]) < MOST_HANDS:
                    indexes[key].append(held.ref.index)
    return dict(indexes)


def _bundle(
    records: Records,
    wanted: _Wanted,
    indexes: dict[RecordSet, Sequence[int]],
    schedule: str,
    language: Any,
) -> Bundle:
    cited = {ref.index for ref in wanted.cited}
    statements = [
        each
        for each in (records.statements if wanted.tournament else ())
        if ("tournament", each.site, each.tournament) == wanted.tournament
    ]

    def of(chosen: set[int]) -> Bundle:
        data = bundle_format.packed([*map(records.held.held, sorted(chosen))], statements)
        bundle = Bundle(FORMAT, VERSION, language, wanted.line, False, schedule, [], data)
        if wanted.line.get("p_value") is None:
            bundle.kind, bundle.values = wanted.finding.says.key, values_of(wanted.finding.says)
        return bundle

    for keys in wanted.wider:
        more = sorted({index for key in keys for index in _near(key, indexes[key], cited)})
        bundle = of(cited.union(more[:MOST_HANDS]))
        fits = len(bundle.records) <= MOST_PACKED and bundle_format.is_within_limits(bundle.records)
        if fits and bundle_format.derived_from(bundle)[0]:
            bundle.derivable = True
            return bundle
    return of(cited)


def _near(key: RecordSet, indexes: Sequence[int], cited: set[int]) -> Sequence[int]:
    if key[0] != "table":
        return indexes
    places = (bisect(indexes, index) for index in cited)
    return [n for at in places for n in indexes[max(0, at - NEIGHBOURS) : at + NEIGHBOURS]]


def _proofs(
    cited: Sequence[Held], histories: Sequence[HandHistory], warn: Callable[[Phrase], object]
) -> Iterator[object]:
    """An auditor's evidence file for each stored hand, if its store can sign."""
    for held in cited:
        if held.store is not None:
            history = histories[held.store]
            view = View(history.events_of(held.ref.id), AUDITOR)
            try:
                yield json.loads(write_evidence(Signer(history, warn), view))
            except CardspeakError as error:
                warn(say("bundle.no-proof", hand=held.ref.number, cause=error.says))
