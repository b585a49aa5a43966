"""Gives back what the house took beyond its due: excess rake and fees, and short cash-outs."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from cardspeak.domain.facts import Seat
from cardspeak.domain.money import Chips
from cardspeak.domain.poker.state import PokerState
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.poker.rake import check_rake, excess_in
from cardspeak.projections.ruling import Pot, Ruling, added

Key = TypeVar("Key")


def judge_rake(
    hand: PokerState, ledger: PotLedger, ruling: Ruling, awards: Sequence[Mapping[Seat, Chips]]
) -> Ruling:
    """Check all that the house took, which is `ruling.rake`, and share any excess as pots were."""
    taken = ruling.rake
    if not taken or not (findings := check_rake(hand, ledger, taken)):
        return ruling
    ruling = ruling.with_findings(findings)
    if not any(found.is_violation for found in findings):
        return ruling
    won: dict[Seat, Chips] = {}
    for award in awards:
        won = added(won, award)
    excess = excess_in(hand, ledger, taken)
    shares = _by_largest_remainder(excess, dict(sorted(won.items())), ledger.chip)
    return replace(ruling, excess={seat: chips for seat, chips in shares.items() if chips})


def with_overcharges_owed(ruling: Ruling) -> Ruling:
    """The last step of settling. Until now `rake`, `net` and the pots had what the house took."""
    excess = ruling.excess or {}
    back = added(excess, ruling.underpriced or {})
    return replace(
        ruling,
        rake=ruling.rake and ruling.rake - sum(excess.values()),
        net=ruling.net and [net + back.get(seat, 0) for seat, net in enumerate(ruling.net)],
        owed={seat: chips for seat, chips in sorted(added(ruling.owed, back).items()) if chips},
        pots=_with_excess(ruling.pots, excess),
    )


def _with_excess(pots: list[Pot], excess: Mapping[Seat, Chips]) -> list[Pot]:
    """Each winner's part goes back into the pots that they won, as those were raked."""
    pots = pots.copy()
    for seat, chips in excess.items():
        raked = {
            number: max(0, pot.amount - sum(pot.won.values()))
            for number, pot in enumerate(pots)
            if pot.won and seat in pot.won
        }
        for number, part in _by_largest_remainder(chips, raked, 1).items():
            pots[number] = replace(pots[number], won=added(pots[number].won, {seat: part}))
    return pots


def _by_largest_remainder(total: Chips, weights: dict[Key, Chips], chip: Chips) -> dict[Key, Chips]:
    """Whole chips, with the odd ones to the largest remainders. Evenly, if no weight is above 0."""
    if not any(weights.values()):
        weights = dict.fromkeys(weights, 1)
    whole = sum(weights.values()) * chip
    shares = {key: total * weight // whole * chip for key, weight in weights.items()}
    left = total - sum(shares.values())
    for key in sorted(weights, key=lambda key: -(total * weights[key] % whole)):
        shares[key] += min(chip, left)
        left -= min(chip, left)
    return shares
