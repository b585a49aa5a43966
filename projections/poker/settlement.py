"""The ruling on a poker hand: what each player should have won, and what they are owed."""

from typing import Final

from msgspec.structs import replace

from cardspeak.domain.findings import UNDETERMINED, Finding, Gap, Rule, Severity, Topic
from cardspeak.domain.money import to_amount
from cardspeak.domain.phrases import say
from cardspeak.domain.poker import turns
from cardspeak.domain.poker.claims import is_void_unproven
from cardspeak.domain.poker.facts import Unread
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.poker.variants import Limit
from cardspeak.domain.schedule import NO_TERMS, Terms
from cardspeak.projections.poker import payouts, unknowns
from cardspeak.projections.poker.asides import judge_asides, with_forfeits
from cardspeak.projections.poker.cash_outs import check_cash_outs
from cardspeak.projections.poker.gaps import allow_for_gaps
from cardspeak.projections.poker.lost_board import allow_for_lost_boards
from cardspeak.projections.poker.overcharges import judge_rake, with_overcharges_owed
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.poker.rake import has_rate, is_doubtful
from cardspeak.projections.poker.reconcile import Account, account_for, by_the_book
from cardspeak.projections.poker.showdown import showdown_notes, showdown_order
from cardspeak.projections.poker.splits import Budget, TooManyWays
from cardspeak.projections.poker.winners import Outcome, possible_outcomes
from cardspeak.projections.ruling import Pot, Ruling, Status, Unchecked

REDEAL_OF = Rule("redeal-of", Severity.NOTE, cites="TDA 37")
ODD_CHIP = Rule("odd-chip", Severity.NOTE, cites="TDA 21", topic=Topic.MONEY)
ROUNDING = Rule("rounding", Severity.NOTE, cites="house rule: odd_chip, fee_shares")

# Looking a member up on its enum is slow, and these are needed for every hand.
_SETTLED: Final = Status.SETTLED
_UNKNOWN_LIMIT: Final = Limit.UNKNOWN


def settle_poker(hand: PokerState, terms: Terms = NO_TERMS) -> Ruling:
    ledger, claims = PotLedger(hand, terms), hand.claims
    if hand.voided is not None:
        ruling = _refund(hand, ledger)
    elif not hand.over:
        ruling = _leave_open(hand, ledger)
    else:
        outcomes = possible_outcomes(hand, ledger.pots)
        if claims.asides:
            ledger.readings = with_forfeits(hand, ledger, outcomes)
        ruling = _award_pots(hand, ledger, outcomes)

    if ruling.owed and (unmucked := unknowns.with_paid_mucks_in_play(hand, ruling)) is not None:
        # Settle again with the paid mucks shown. Each pass has fewer mucks, so this ends.
        return settle_poker(unmucked, terms)
    if ruling.findings and hand.rules.may_omit_board:
        ruling = allow_for_lost_boards(hand, ledger, ruling)
    if ruling.owed:
        ruling = unknowns.allow_for_a_misdeal(ruling)
    if claims.late_cancel is not None and hand.closed:
        ruling = ruling.with_findings([payouts.judge_late_cancel(hand, ruling, claims.late_cancel)])
    if claims.asides:
        ruling = allow_for_gaps(hand, judge_asides(hand, ledger, ruling))
        ruling = check_cash_outs(hand, ledger, ruling)
    if ruling.excess or ruling.underpriced:
        ruling = with_overcharges_owed(ruling)
    if hand.closed and not ledger.readings and ruling.status is _SETTLED:
        ruling = ruling.with_findings(payouts.none_recorded(hand, ledger, ruling))
    unchecked = _unchecked(hand, ledger, ruling)
    return replace(ruling, unchecked=unchecked) if unchecked else ruling


def _findings_in_play(hand: PokerState) -> list[Finding]:
    if original := hand.opening.details.redeal_of:
        return [*hand.findings(), REDEAL_OF.found(0, None, original=original)]
    return hand.findings().copy()


def _before_payment(hand: PokerState, ledger: PotLedger, status: Status) -> Ruling:
    """What the play alone gives: its findings, the pots and the order of showing."""
    findings, order = _findings_in_play(hand), showdown_order(hand) if hand.seats.contenders else []
    if hand.over and (order or hand.has_wrong_count(hand.seats.live[0])):
        findings += showdown_notes(hand, order, ledger.pots)
    return Ruling(
        hand.opening,
        status,
        findings,
        ledger.scale,
        pots=ledger.pots,
        showdown_order=order,
        returned=ledger.returned,
    )


def _refund(hand: PokerState, ledger: PotLedger) -> Ruling:
    """A void hand has no pots: every chip goes back."""
    refunds = [cost + ledger.returned.get(seat, 0) for seat, cost in enumerate(ledger.cost)]
    returned = {seat: chips for seat, chips in enumerate(refunds) if chips}
    findings, net = _findings_in_play(hand), [0] * hand.size
    void = Ruling(hand.opening, Status.VOID, findings, ledger.scale, net, 0, returned=returned)
    return payouts.check_refunds(hand, ledger, void)


def _leave_open(hand: PokerState, ledger: PotLedger) -> Ruling:
    """The ruling on an unfinished hand, which says what it waits for and guesses no action."""
    if queue := turns.owing(hand):
        waiting = say("waiting.player", player=hand.name(queue[0]))
    else:
        waiting = say("waiting.showdown" if hand.fully_dealt else "waiting.dealer")
    note = UNDETERMINED.found(hand.event, None, Gap.OPEN, waiting=waiting)
    ruling = _before_payment(hand, ledger, Status.OPEN).with_findings([note])
    return payouts.check_unfinished(hand, ledger, ruling)


def _award_pots(hand: PokerState, ledger: PotLedger, outcomes: list[Outcome]) -> Ruling:
    ruling = _before_payment(hand, ledger, _SETTLED)
    try:
        if len(outcomes) == 1:
            ruling = _settle(hand, ledger, outcomes[0], ruling)
        else:
            ruling = ruling.with_findings([UNDETERMINED.found(None, None, Gap.UNKNOWN_CARDS)])
            ruling = unknowns.settle_unknown_cards(hand, ledger, outcomes, ruling)
    except TooManyWays:
        ruling = ruling.with_findings([UNDETERMINED.found(hand.event, None, Gap.TOO_MANY_SPLITS)])
        ruling = payouts.check_bounds(hand, ledger, ruling, unknowns.possible_winners(outcomes))
    # If a `Doubt` presumes an all-in of unknown size, the pots and the winnings are unknown too.
    doubts = hand.unknown.doubts
    if doubts and not ruling.owed and any(doubt.hides_amounts for doubt in doubts):
        return ruling.without_figures()
    return ruling


def _settle(hand: PokerState, ledger: PotLedger, outcome: Outcome, ruling: Ruling) -> Ruling:
    """Award the pots by custom. If the payouts differ, search for an allowed split that fits."""
    account = by_the_book(hand, ledger, outcome)
    if ledger.readings and account.due not in ledger.readings:
        if ledger.has_unknown_payout():
            winners = unknowns.possible_winners([outcome])
            ruling = payouts.check_bounds(hand, ledger, ruling, winners)
        else:
            # The budget limits the splits tried. Past it, the search raises TooManyWays.
            account = account_for(hand, ledger, outcome, Budget())
            is_suspect = account.owed or is_doubtful(hand, ledger, account.rake)
            if is_suspect and (note := unknowns.short_call_note(hand, ledger, [outcome])):
                return ruling.with_findings([note])
    ruling = replace(
        ruling,
        findings=ruling.findings + _findings_on(hand, ledger, account),
        net=[due - ledger.cost[seat] for seat, due in enumerate(account.due)],
        rake=account.rake,
        owed=account.owed or ruling.owed,
        pots=[
            Pot(pot.amount, pot.eligible, account.awards[n]) for n, pot in enumerate(ledger.pots)
        ],
        rounding=account.rounding or None,
    )
    return judge_rake(hand, ledger, ruling, account.awards) if account.rake else ruling


def _findings_on(hand: PokerState, ledger: PotLedger, account: Account) -> list[Finding]:
    findings = [
        payouts.paid_wrongly(hand, ledger, seat, account.paid[seat], account.due[seat])
        for seat in account.owed
    ]
    if account.rounding:
        for seat, chips in account.rounding.items():
            kind, amount = "more" if chips > 0 else "less", to_amount(abs(chips), ledger.scale)
            player = hand.name(seat)
            findings.append(ROUNDING.found(hand.event, seat, kind, player=player, amount=amount))
    if account.chip != ledger.chip:
        chip = to_amount(account.chip, ledger.scale)
        findings.append(ODD_CHIP.found(hand.event, None, chip=chip))
    return findings


def _unchecked(hand: PokerState, ledger: PotLedger, ruling: Ruling) -> tuple[Unchecked, ...]:
    found = []
    if not ledger.readings or ledger.has_unknown_payout() or ruling.net is None:
        found.append(Unchecked.PAYOUTS)
    if ruling.rake and not has_rate(hand, ledger):
        found.append(Unchecked.RAKE)
    if hand.claims.stated_fees and ruling.rake and ledger.terms.fee is None:
        found.append(Unchecked.FEE)
    if any(stack is None for stack in hand.stacks):
        found.append(Unchecked.STACKS)
    if hand.cards.has_unknown():
        found.append(Unchecked.HIDDEN_CARDS)
    if hand.limit is _UNKNOWN_LIMIT:
        found.append(Unchecked.LIMIT)
    if hand.voided is not None and hand.first_actions.substantial and is_void_unproven(hand):
        found.append(Unchecked.CANCELLATION)
    if hand.claims.asides:
        found += ruling.unchecked
        if any(isinstance(fact, Unread) for _, fact in hand.claims.asides):
            found.append(Unchecked.LINES)
    return tuple(found)
