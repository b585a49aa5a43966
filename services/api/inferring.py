"""Infers a room's house rules from records of its hands, and audits those that they leave over."""

from collections import Counter
from collections.abc import Iterable

from cardspeak.domain import games
from cardspeak.domain.facts import Part
from cardspeak.formats import presets
from cardspeak.formats.input.records import Record, Unreadable, bad
from cardspeak.formats.presets.options import ChosenRules, RuleChanges, game_of
from cardspeak.formats.report.build import report_unreadable, reports_on
from cardspeak.formats.report.inference import InferenceReport
from cardspeak.projections.inference.infer import GAMES, infer
from cardspeak.projections.ruling import Verdict

MOST_HANDS = 20_000  # They are all kept in memory, and more would settle little else.


def infer_rules(
    records: Iterable[Record | Unreadable], start: ChosenRules | None, language: str
) -> InferenceReport:
    """Searches from `start`, or else from the hands' own rules or whichever preset fits best."""
    usable, unreadable, total = [], [], 0
    for record in records:
        if isinstance(record, Unreadable):
            unreadable.append(report_unreadable(record, language))
            continue
        total += 1
        has_result = any(fact.part is Part.CLAIM for fact in record.facts)
        if has_result and games.family_of(record.opening) in GAMES:
            usable.append(record)
        if len(usable) > MOST_HANDS:
            raise bad("infer-too-many", limit=MOST_HANDS)

    own = Counter(rules for each in usable if (rules := games.pinned_rules(each.opening)))
    if start is not None:
        own = Counter({rules: n for rules, n in own.items() if type(rules) is game_of(start)})
    if not own:
        cause = [f"{each.place}: {each.findings[0].message}" for each in unreadable[:1]]
        raise bad("infer-unreadable", cause=cause[0]) if cause else bad("infer-nothing")
    ((usual, _),) = own.most_common(1)
    if start is None:
        starts = [usual, *map(presets.preset, presets.NAMES[type(usual)])]
    else:
        starts = [start.over(usual) if isinstance(start, RuleChanges) else start]

    hands = [each for each in usable if type(games.pinned_rules(each.opening)) is type(usual)]
    found = infer([record.facts for record in hands], starts)
    left_over = reports_on([hands[n] for n in found.wrong], found.rules, language)
    # A cancelled hand that paid nothing explains nothing, but there is nothing wrong with it.
    misfits = [report for report in left_over if report.verdict is not Verdict.CLEAN]
    unsure = reports_on([hands[n] for n in found.undecided], found.rules, language)
    undecided = [*zip(unsure, found.undecided.values(), strict=True)]
    alone = reports_on([hands[n] for n in found.unconfirmed], found.rules, language)
    unconfirmed = [*zip(alone, found.unconfirmed.values(), strict=True)]
    left_out = total - len(hands)
    return InferenceReport(found, len(hands), left_out, misfits, undecided, unconfirmed, unreadable)
