"""What the rules make of a hand, in chips and seats."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct, field
from msgspec.structs import replace

from cardspeak.domain.facts import Opening, Seat
from cardspeak.domain.findings import UNDETERMINED, UNSUPPORTED, Finding, Rule, Severity
from cardspeak.domain.money import Chips, to_amount

if TYPE_CHECKING:
    from cardspeak.projections.thirteen.score import Score


class Verdict(StrEnum):
    CLEAN = "clean"
    FAULTY = "faulty"
    UNDETERMINED = "undetermined"
    UNSUPPORTED = "unsupported"
    UNREADABLE = "unreadable"


class Status(StrEnum):
    OPEN = "open"
    SETTLED = "settled"
    VOID = "void"


class Unchecked(StrEnum):
    """What a record gave no way to check. A clean verdict says nothing of these."""

    PAYOUTS = "payouts"
    RAKE = "rake"
    FEE = "fee"
    STACKS = "stacks"
    HIDDEN_CARDS = "hidden-cards"
    LIMIT = "limit"
    CASH_OUT = "cash-out"
    BOUNTY = "bounty"
    CANCELLATION = "cancellation"
    LINES = "lines"
    DEAL = "deal"
    TURNS = "turns"
    JACKPOT = "jackpot"
    COMMITTED_DECK = "committed-deck"


NO_PAYOUTS = Rule("no-payouts", Severity.NOTE, cites="the record")


class Pot(Struct, frozen=True):
    amount: Chips  # Before rake.
    eligible: list[Seat]
    won: dict[Seat, Chips] | None = None  # After rake.


class Ruling(Struct, frozen=True):
    """A hand's result, with None for an unknown figure. Each step of settling returns a new one."""

    opening: Opening
    status: Status
    findings: list[Finding]
    scale: int = 0
    net: list[Chips] | None = None
    rake: Chips | None = None
    owed: dict[Seat, Chips] = field(default_factory=dict)
    unchecked: tuple[Unchecked, ...] = ()
    # Poker
    pots: list[Pot] = field(default_factory=list)
    showdown_order: list[Seat] = field(default_factory=list)
    returned: dict[Seat, Chips] = field(default_factory=dict)  # Uncalled, or refunded when void.
    rounding: dict[Seat, Chips] | None = None  # What rounding gave each winner, or took from them.
    # Two parts of `owed`: rake and fees beyond what the house may keep, and short cash-outs.
    excess: dict[Seat, Chips] | None = None
    underpriced: dict[Seat, Chips] | None = None
    # 十三支
    score: "Score | None" = None

    @property
    def verdict(self) -> Verdict:
        verdict = Verdict.CLEAN
        for finding in self.findings:
            if finding.rule.severity is Severity.VIOLATION:
                return Verdict.FAULTY
            if finding.rule is UNDETERMINED:
                verdict = Verdict.UNDETERMINED
            elif finding.rule is UNSUPPORTED:
                verdict = Verdict.UNSUPPORTED
        return verdict

    def money(self, chips: Chips) -> Decimal:
        """Chips as an amount at the ruling's scale, which may be finer than the record's."""
        return to_amount(chips, self.scale)

    def with_findings(self, more: Iterable[Finding]) -> "Ruling":
        return replace(self, findings=[*self.findings, *more])

    def with_unchecked(self, *more: Unchecked) -> "Ruling":
        return replace(self, unchecked=(*self.unchecked, *more))

    def without_figures(self) -> "Ruling":
        """A copy with no net, rake, debts or winners, for a hand whose result cannot be known."""
        pots = [Pot(pot.amount, pot.eligible) for pot in self.pots]
        return replace(self, net=None, rake=None, owed={}, excess=None, pots=pots)

    @property
    def taken(self) -> Chips | None:
        """All that the house took from the pots, whether or not it may keep it."""
        return self.rake if self.rake is None else self.rake + sum((self.excess or {}).values())

    def won_by(self, seat: Seat) -> Chips:
        """What a player won from the pots whose winners are known."""
        return sum(pot.won.get(seat, 0) for pot in self.pots if pot.won)


def added(one: Mapping[Seat, Chips] | None, other: Mapping[Seat, Chips]) -> dict[Seat, Chips]:
    """The sum of two sets of amounts by seat."""
    one = one or {}
    return {seat: one.get(seat, 0) + other.get(seat, 0) for seat in (*one, *other)}
