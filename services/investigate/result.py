"""What an investigation found, and its forms in JSON."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.domain.schedule import Schedule
from cardspeak.formats.report.types import to_json
from cardspeak.formats.wording import word
from cardspeak.projections.across import totals
from cardspeak.projections.across.checks import (
    Conclusion,
    FairnessTest,
    GrowingList,
    HandRef,
    Lead,
    SequenceGap,
    Violation,
)
from cardspeak.projections.across.identity import Names
from cardspeak.projections.across.ledger import Ledger
from cardspeak.projections.across.rings import Ring
from cardspeak.projections.across.tournaments.check import Stated, TournamentCoverage
from cardspeak.projections.ruling import Verdict
from cardspeak.services.investigate.conclusion import sentences_on, some_of
from cardspeak.services.investigate.frauds import Fraud, name_of
from cardspeak.services.investigate.held import HeldRecords
from cardspeak.services.investigate.ledgers import notes_on
from cardspeak.services.investigate.matching import IsChosen
from cardspeak.services.runtime.spill import Joined

if TYPE_CHECKING:  # It loads NumPy.
    from cardspeak.projections.leads.learned_rates import LearnedRate

_RENAMED = {"says": "message"}
_SHOWN_OF_HAND = ("id", "number", "source", "site", "table")


class Records(NamedTuple):
    """What was investigated, which stays on disk for the evidence bundles."""

    held: HeldRecords
    is_chosen: IsChosen
    names: Names
    statements: GrowingList[Stated]


class HouseRulesUsed(Struct):
    site: str
    rules: Phrase | str  # A preset, with any options that differ from it.
    preset: Phrase  # That preset in words.
    hands: int


class Investigation(Struct):
    filters: dict[str, str]  # The filters that were given.
    scope: totals.Scope
    conclusions: list[Conclusion]
    frauds: list[Fraud]
    rings: list[Ring]
    house_rules: list[HouseRulesUsed]
    schedule: Schedule | None
    records: Records
    faults: list[totals.BrokenRule]
    owed: GrowingList[totals.Owed]
    rake: list[totals.RakeTotal]
    excess: dict[str, GrowingList[totals.Excess]]
    rates: list["LearnedRate"]
    rounding: GrowingList[totals.RoundingTotal]
    unchecked: list[totals.Unjudged]  # What the hands' records gave no way to check.
    causes: list[totals.Unjudged]  # Why hands have no ruling.
    left_out: list[Phrase]  # Why the filters chose no hand, or passed some over.
    tournaments: GrowingList[TournamentCoverage]
    ledgers: GrowingList[Ledger]
    unreadable: int = 0  # Files, or hands in them, that could not be read.
    has_files: bool = False  # Some of the input was files, which no checkpoint covers.

    @property
    def is_empty(self) -> bool:
        return not (self.scope.hands or len(self.tournaments))

    @property
    def faulty(self) -> int:
        """The number of hands that are faulty in themselves."""
        return self.scope.verdicts.get(Verdict.FAULTY, 0)

    @property
    def tests(self) -> list[tuple[str, FairnessTest]]:
        return [(each.rule, test) for each in self.conclusions for test in each.tests]

    @property
    def violations(self) -> Sequence[Violation]:
        return Joined(each.violations for each in self.conclusions)

    @property
    def leads(self) -> list[Lead]:
        return [found for each in self.conclusions for found in each.leads]

    @property
    def gaps(self) -> Sequence[SequenceGap]:
        return Joined(each.gaps for each in self.conclusions)

    def findings(self, language: str, *, gaps: bool = False) -> Iterator[dict[str, Any]]:
        """The lines of `investigate --json`: the violations, the leads, and any gaps."""
        rings = {(ring.site, name): ring.number for ring in self.rings for name in ring.players}
        return chain(
            (_violation(found, language) for found in self.violations),
            (
                _lead(found, rings.get((found.site, found.player or "")), language)
                for found in self.leads
            ),
            (_gap(found, language) for found in (self.gaps if gaps else ())),
        )

    def with_lines(self, language: str) -> Iterator[tuple[Violation | Lead, dict[str, Any]]]:
        """Each violation and lead, with its line of `findings`."""
        found: Iterator[Violation | Lead] = chain(self.violations, self.leads)
        return zip(found, self.findings(language), strict=True)

    def notes(self, language: str) -> Iterator[dict[str, Any]]:
        """The lines that `--notes` adds: rings, what was not judged, rounding, and ledgers."""
        return chain(
            (_ring(each, language) for each in self.rings),
            (_note("unchecked", each, language) for each in self.unchecked),
            (_note("no-ruling", each, language) for each in self.causes),
            (line for each in self.tournaments for line in _not_checked(each, language)),
            (_rounding(each, language) for each in self.rounding),
            (
                _as_note(finding, language) | figures
                for ledger in self.ledgers
                for finding, figures in notes_on(ledger)
            ),
        )

    def coverage(self, language: str) -> list[dict[str, Any]]:
        """What each check could check, and what it could not."""
        return [
            _plain({"rule": c.rule, "checked": c.checked, "unchecked": c.unchecked}, language)
            for c in self.conclusions
        ]

    def json_pieces(self, language: str) -> Iterator[str]:
        """The whole result as one JSON object, with every phrase in words, a row at a time."""
        names = ("gaps", "faults", "owed", "rake", "rounding", "unchecked", "causes", "left_out")
        lists: dict[str, Any]
        lists = {"checks": self.coverage(language), "findings": self.findings(language)}
        lists |= {name: getattr(self, name) for name in (*names, "rates", "tournaments", "ledgers")}
        lists |= {f"excess_by_{by}": rows for by, rows in self.excess.items()}
        lists |= {"frauds": self.frauds, "rings": self.rings, "house_rules": self.house_rules}
        lists["tests"] = [{"rule": rule, **_plain(test, language)} for rule, test in self.tests]
        lists["conclusion"] = sentences_on(self)
        head = _plain({"filters": self.filters, "scope": self.scope}, language)
        yield to_json(head).removesuffix("}")
        for name, rows in lists.items():
            yield f', "{name}": ['
            for at, row in enumerate(rows):
                yield f"{', ' if at else ''}{to_json(_plain(row, language))}"
            yield "]"
        yield "}"


def _violation(found: Violation, language: str) -> dict[str, Any]:
    hands = [hand for hand in (found.hand, *found.others) if hand.id]
    line: dict[str, Any] = {
        "rule": found.rule,
        "severity": "violation",
        "player": found.player,
        "hand": found.hand.number if hands else None,
        "message": word(found.says, language),
        "site": found.hand.site,
        "hands": _plain(hands, language),
    }
    where_they_apply = {"amount": found.amount, "tournament": found.tournament or None}
    return line | {key: value for key, value in where_they_apply.items() if value is not None}


def _as_note(found: Violation, language: str) -> dict[str, Any]:
    return _violation(found, language) | {"severity": "note"}


def _lead(found: Lead, ring: int | None, language: str) -> dict[str, Any]:
    return {
        "rule": found.rule,
        "severity": "lead",
        "player": found.player,
        "hand": found.hands[0].number if found.hands else None,
        **_plain(found, language),
        "ring": ring,
    }


def ring_in_words(ring: Ring) -> Phrase:
    kinds: list[Value] = [*map(name_of, ring.rules)]
    return say("ring.says", players=some_of(ring.players), leads=ring.leads, kinds=kinds)


def _ring(ring: Ring, language: str) -> dict[str, Any]:
    as_finding = Violation("ring", ring_in_words(ring), HandRef("", "", "", ring.site))
    method = word(say("ring.method"), language)
    return {**_as_note(as_finding, language), **_plain(ring, language), "method": method}


def _gap(found: SequenceGap, language: str) -> dict[str, Any]:
    as_finding = Violation("gap", found.says, found.before, None, (found.after,))
    return _as_note(as_finding, language) | {"missing": found.missing}


def _note(rule: str, found: totals.Unjudged, language: str) -> dict[str, Any]:
    says = say(f"inquiry.note.{rule}", count=found.count, why=found.says)
    as_finding = Violation(rule, says, found.hands[0], None, tuple(found.hands[1:]))
    return _as_note(as_finding, language) | {"id": found.id, "count": found.count}


def _not_checked(found: TournamentCoverage, language: str) -> Iterator[dict[str, Any]]:
    for each in found.unchecked:
        says = say("tournament.note", tournament=found.tournament, why=each.says)
        no_hand = HandRef("", "", "", found.site)
        as_finding = Violation("unchecked", says, no_hand, tournament=found.tournament)
        yield _as_note(as_finding, language) | {"id": each.id, "check": each.rule}


def _rounding(found: totals.RoundingTotal, language: str) -> dict[str, Any]:
    figures: dict[str, Any] = {"amount": found.amount, "count": found.count, "less": found.less}
    says = say("inquiry.note.rounding", player=found.player, **figures)
    as_finding = Violation("rounding", says, found.hands[0], found.player, tuple(found.hands[1:]))
    unit = {"currency": found.currency, "tournament": found.tournament}
    return _as_note(as_finding, language) | figures | unit


def _plain(value: object, language: str) -> Any:
    if isinstance(value, Phrase):
        return word(value, language)
    if isinstance(value, HandRef):
        return {name: getattr(value, name) for name in _SHOWN_OF_HAND}
    if isinstance(value, Struct):
        return {_RENAMED.get(key, key): _plain(v, language) for key, v in asdict(value).items()}
    if isinstance(value, dict):
        return {key: _plain(item, language) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, language) for item in value]
    return float(value) if isinstance(value, float) else value  # JSON rejects NumPy floats.
