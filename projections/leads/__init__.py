"""The statistical checks. What they find is evidence, and never proof.

This is the only part of the projections that uses floats, NumPy and seeded sampling. The package
is one `Check`: pass one turns hands into columns, and blocks.py gives those to each of `LEADS`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from cardspeak.domain import games
from cardspeak.projections.across.checks import Conclusion, EndedHand
from cardspeak.projections.across.datasets import Output, Run
from cardspeak.projections.leads import (
    all_in_luck,
    blocks,
    bot,
    chip_dumping,
    deal_bias,
    hole_card_knowledge,
    poker,
    same_player,
    seated_together,
    shared_cards,
    sittings,
    soft_play,
    thirteen,
)
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.sample import Sample
from cardspeak.projections.leads.sampling import SampleBuilder
from cardspeak.projections.ruling import Status


class LeadCheck(Protocol):
    """A module that gathers rows from each block of hands, and then tests them."""

    def gather(self, sample: Sample, out: Output, /) -> None: ...

    def conclude(self, run: Run, samples: Samples, /) -> Conclusion: ...


LEADS: tuple[LeadCheck, ...] = (
    deal_bias,
    all_in_luck,
    hole_card_knowledge,
    chip_dumping,
    soft_play,
    shared_cards,
    same_player,
    bot,
)


_TAKE: dict[games.Family, Callable[[SampleBuilder, EndedHand, Any], None]] = {
    games.POKER: poker.take,
    games.THIRTEEN: thirteen.take,
}


def sampled(hands: Sequence[EndedHand]) -> SampleBuilder:
    builder = SampleBuilder()
    for ended in hands:
        if ended.ruling.status is Status.VOID or ended.ref.is_context:
            continue
        family = games.family_of(ended.hand.opening)
        if family in _TAKE:
            _TAKE[family](builder, ended, ended.hand)
        elif family is not games.NOT_COVERED:  # Those are reported as unsupported.
            builder.not_modelled += 1
    return builder


def take(hands: Sequence[EndedHand], out: Output) -> None:
    builder = sampled(hands)
    out.counts["leads.not-modelled"] += builder.not_modelled
    blocks.add(builder.sample(), out)
    sittings.take(hands, out)


def conclude(run: Run) -> list[Conclusion]:
    """Runs the checks, and sorts each one's leads with the strongest first."""
    samples = blocks.assemble(run)
    samples.each(partial(_gather, [check.gather for check in LEADS]))
    conclusions = [check.conclude(run, samples) for check in LEADS]
    for conclusion in conclusions:
        conclusion.left_out("leads.not-modelled", count=run.counts["leads.not-modelled"])
    conclusions.append(seated_together.conclude(run))  # It needs no cards, so takes any game.
    for conclusion in conclusions:
        conclusion.leads.sort(key=lambda lead: lead.p_corrected or 0)
    return conclusions


def _gather(gathers: list[Callable[[Sample, Output], None]], sample: Sample, out: Output) -> None:
    for gather in gathers:
        gather(sample, out)
