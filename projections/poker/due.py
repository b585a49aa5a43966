"""What a live hand's dealer is to pay, as the facts that record it."""

from typing import NamedTuple

from cardspeak.domain.facts import Fact, HandClosed, Seat, WrongState
from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import say
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.hand import PokerHand, play_poker
from cardspeak.domain.poker.legal import Phase, phase_of
from cardspeak.domain.schedule import Terms
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.poker.rake import charges_due
from cardspeak.projections.poker.reconcile import by_the_book
from cardspeak.projections.poker.winners import possible_outcomes


class Due(NamedTuple):
    facts: list[Fact]  # Those that are not yet recorded.
    stacks: dict[Seat, Chips]  # Each known stack, once all is paid.


def payouts_due(live: PokerHand, terms: Terms) -> Due:
    """Raises WrongState until the cards that `live` holds face up decide every pot."""
    phase = phase_of(live)
    if phase is Phase.VOID:
        stacks = enumerate(live.stacks)
        return Due([], {seat: stack for seat, stack in stacks if stack is not None})
    if phase is not Phase.SETTLEMENT:
        raise WrongState(say("service.not-decided"))
    hand = play_poker([*live.facts, HandClosed()])
    ledger = PotLedger(hand, terms)
    outcome, *others = possible_outcomes(hand, ledger.pots)
    if others:
        raise WrongState(say("service.not-decided"))
    rake, fee = charges_due(hand, ledger)
    ledger.stated_rake = (ledger.stated_rake or 0) + rake + fee
    won = by_the_book(hand, ledger, outcome).due
    returned = {seat: _whole(ledger, chips) for seat, chips in ledger.returned.items()}
    sold = {fact.seat: fact.amount for fact in hand.facts if isinstance(fact, f.CashedOut)}

    facts: list[Fact] = []
    if not any(isinstance(fact, f.UncalledReturned) for fact in hand.facts):
        facts += [f.UncalledReturned(seat, chips) for seat, chips in returned.items()]
    facts += [f.RakeTaken(_whole(ledger, rake))] if rake or fee else []
    facts += [f.RakeTaken(_whole(ledger, fee), fee=True)] if fee else []
    after = {}
    for seat, share in enumerate(_whole(ledger, chips) for chips in won):
        if seat not in sold and (unpaid := share - _paid(hand, seat)) > 0:
            facts.append(f.Payout(seat, unpaid, with_uncalled=False))
        if hand.stacks[seat] is not None:
            after[seat] = hand.stack_left(seat) + returned.get(seat, 0) + sold.get(seat, share)
    return Due(facts, after)


def _paid(hand: PokerHand, seat: Seat) -> Chips:
    claims = (claim for _, claim in hand.claims.payouts if claim.seat == seat)
    return sum(claim.amount for claim in claims if isinstance(claim, f.Payout))


def _whole(ledger: PotLedger, chips: Chips) -> Chips:
    """A ledger's amount in the hand's own chips, which are all that a fact can hold."""
    if chips % ledger.rescale:
        raise WrongState(say("service.chip-too-fine"))
    return chips // ledger.rescale
