"""What `cardspeak rules --infer` writes: the rules, the hands that do not fit, and what is open."""

from dataclasses import asdict, dataclass
from typing import Any

from cardspeak.domain.phrases import Value
from cardspeak.formats.presets import NAMES, nearest_preset
from cardspeak.formats.presets.options import to_table
from cardspeak.formats.report.audit import hand_lines
from cardspeak.formats.report.layout import Page
from cardspeak.formats.report.rules import describe_rules, preset_file
from cardspeak.formats.report.types import Report, to_json
from cardspeak.projections.inference.alternatives import LEAST_SUPPORT
from cardspeak.projections.inference.infer import Inference
from cardspeak.projections.inference.misfits import Reason, Undecided
from cardspeak.projections.inference.options import value_of
from cardspeak.projections.inference.unsettled import Doubt

# `--out` replaces only a file that starts the same way, up to the comma.
HEADING = "# cardspeak rules --infer,"
_VALUES_SHOWN = 4


@dataclass(frozen=True, slots=True)
class InferenceReport:
    found: Inference
    hands: int
    left_out: int  # Hands of another game, or with no result of the room's.
    misfits: list[Report]  # Those that break rules which the other hands bear out.
    undecided: list[tuple[Report, Undecided]]  # The others that do not fit.
    unconfirmed: list[tuple[Report, list[str]]]  # Each with the options that only it needs.
    unreadable: list[Report]

    @property
    def fitting(self) -> int:
        return self.hands - len(self.misfits) - len(self.undecided)

    def rules_file(self, language: str) -> list[str]:
        page = Page(language)
        count = page.text("infer.count", fit=f"{self.fitting:,}", hands=f"{self.hands:,}")
        self._add_unsettled(page)
        notes = [f"# {line}".rstrip() for line in page.lines]
        return [f"{HEADING} {count}", *notes, "", *preset_file(self.found.rules, language)]

    def lines(self, language: str) -> list[str]:
        page = Page(language)
        for report in (*self.unreadable, *self.misfits):
            page.lines += hand_lines(report, language)
        page.say("infer.rules", rules=describe_rules(self.found.rules))
        page.say("infer.fit", fit=f"{self.fitting:,}", hands=f"{self.hands:,}")
        if self.misfits:
            page.say("infer.misfits", count=f"{len(self.misfits):,}", least=LEAST_SUPPORT)
        if self.undecided:
            page.say("infer.undecided", count=f"{len(self.undecided):,}")
        if self.left_out:
            page.say("infer.left-out", count=f"{self.left_out:,}")
        self._add_undecided(page)
        self._add_unconfirmed(page)
        self._add_unsettled(page)
        return page.lines

    def _add_undecided(self, page: Page) -> None:
        for reason in Reason:
            if hands := [each for each in self.undecided if each[1].reason is reason]:
                page.add()
                page.say(f"infer.{reason}", least=LEAST_SUPPORT)
            for report, why in hands:
                key = "infer.rests-on" if why.options else "infer.hand"
                page.say(key, 2, place=report.place, hand=report.hand, options=[*why.options])
                if report.cause is not None:
                    page.add(report.cause.message, 4)

    def _add_unconfirmed(self, page: Page) -> None:
        if self.unconfirmed:
            page.add()
            page.say("infer.unconfirmed")
        for report, options in self.unconfirmed:
            needs: list[Value] = [
                f"{option} = {to_json(value_of(self.found.rules, option))}" for option in options
            ]
            page.say("infer.needs", 2, place=report.place, hand=report.hand, options=needs)

    def _add_unsettled(self, page: Page) -> None:
        rules = self.found.rules
        for doubt in (Doubt.ONE_HAND, Doubt.ALIKE):
            if options := [each for each in self.found.unsettled if each.doubt is doubt]:
                page.add()
                page.say(f"infer.{doubt}")
            for each in options:
                others: list[Value] = [*map(to_json, each.others[:_VALUES_SHOWN])]
                value = to_json(value_of(rules, each.option))
                page.say("infer.option", 2, option=each.option, value=value, others=others)
        if unseen := [each.option for each in self.found.unsettled if each.doubt is Doubt.NO_HAND]:
            page.add()
            page.say("infer.no-hand", preset=nearest_preset(self.found.start)[0])
            page.add(page.word([*unseen]), 2)

    def to_json(self) -> str:
        rules = self.found.rules
        fields: dict[str, Any] = {
            "rules": {"extends": NAMES[type(rules)][0], **to_table(rules)},
            "hands": self.hands,
            "fit": self.fitting,
            "left_out": self.left_out,
            "misfits": [report.json_fields() for report in self.misfits],
            "undecided": [_named(each) | asdict(why) for each, why in self.undecided],
            "unconfirmed": [_named(each) | {"options": needs} for each, needs in self.unconfirmed],
            "unreadable": [report.json_fields() for report in self.unreadable],
            "unsettled": self.found.unsettled,
        }
        return to_json(fields)


def _named(report: Report) -> dict[str, Any]:
    return {"source": report.source, "hand": report.hand, "line": report.line}
