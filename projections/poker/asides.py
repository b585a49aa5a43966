"""What a record says beside its payouts: its summary, cash-outs and insurance."""

from msgspec.structs import replace

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Finding, Gap, Rule, Severity, Topic
from cardspeak.domain.money import Chips, to_amount
from cardspeak.domain.phrases import Faces, Value
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.state import PokerState
from cardspeak.projections.poker.knockouts import UNPAID, judge_knockouts
from cardspeak.projections.poker.pots import Paid, PotLedger, cash_out_shares
from cardspeak.projections.poker.reconcile import by_the_book
from cardspeak.projections.poker.winners import Outcome
from cardspeak.projections.ruling import Ruling, Status, Unchecked, Verdict

POT_TOTAL = Rule("pot-total", Severity.VIOLATION, cites="manual: sites", topic=Topic.MONEY)
CASH_OUT = Rule("cash-out", Severity.NOTE, cites="manual: sites")
WRONG_CASH_OUT = Rule("cash-out", Severity.VIOLATION, cites="manual: sites")
SIDE_MONEY = Rule("side-money", Severity.NOTE, cites="manual: sites")
SUMMARY = Rule("summary", Severity.VIOLATION, cites="manual: tournaments")
WRONG_SIDE_BET = Rule("side-bet", Severity.VIOLATION, cites="manual: sites", topic=Topic.MONEY)
UNSTATED_FEE = Rule("unstated-fee", Severity.NOTE, "house rule: unstated_fee", Topic.MONEY)
SEATED_TWICE = Rule("seated-twice", Severity.VIOLATION, cites="manual: sites")


def with_forfeits(hand: PokerState, ledger: PotLedger, outcomes: list[Outcome]) -> list[Paid]:
    """The payouts, with what each cashed-out hand won for the house where that is not stated."""
    unstated = [seat for seat, share in cash_out_shares(hand).items() if share is None]
    if not unstated or not hand.closed:
        return ledger.readings
    if len(outcomes) > 1:
        return []
    due = by_the_book(hand, ledger, outcomes[0]).due
    shares = {seat: due[seat] for seat in unstated if due[seat]}
    readings: list[Paid] = []
    for paid in ledger.readings:
        versions = [shares]
        if shares and ledger.stated_rake is not None:  # Or the share is what is left over.
            rest = ledger.total - ledger.stated_rake - sum(shares.values())
            rest -= sum(chips or 0 for seat, chips in enumerate(paid) if seat not in shares)
            first = next(iter(shares))
            versions.append(shares | {first: shares[first] + rest})
        for version in versions:
            readings.append([*paid])
            for seat, share in version.items():
                readings[-1][seat] = (paid[seat] or 0) + share
    return readings


def judge_asides(hand: PokerState, ledger: PotLedger, ruling: Ruling) -> Ruling:
    asides = hand.claims.asides
    twice = [
        SEATED_TWICE.found(at, fact.seat, player=hand.name(fact.seat), other=hand.name(fact.first))
        for at, fact in asides
        if isinstance(fact, f.SeatedTwice)
    ]
    ruling = ruling.with_findings(twice) if twice else ruling
    if ruling.status is Status.VOID:
        return ruling
    if ledger.fee:
        fee = to_amount(ledger.fee, ledger.scale)
        ruling = ruling.with_findings([UNSTATED_FEE.found(hand.event, None, fee=fee)])
    if any(isinstance(fact, (f.BountyWon, f.PlaceStated)) for _, fact in asides):
        knockouts = judge_knockouts(hand, ledger, ruling)
        ruling = ruling.with_findings(knockouts)
        if any(found.kind == UNPAID for found in knockouts):
            ruling = ruling.with_unchecked(Unchecked.BOUNTY)
    if unpaid := _check_side_bets(hand):
        ruling = ruling.with_findings(unpaid)
    sold: set[Seat] = set()  # Players who cashed out. The house keeps what their hands won.
    for event, fact in asides:
        found = None
        match fact:
            case f.PotStated():
                found = _check_total(hand, ledger, ruling, event, fact)
            case f.CashedOut(seat=seat):
                found = _check_cash_out(hand, ledger, ruling, event, fact)
                given_up = 0 if seat in sold else ruling.won_by(seat)
                ruling = _paid_outside(ruling, seat, fact.amount * ledger.rescale - given_up)
                sold.add(seat)
            case f.PaidAside(seat=seat, kind=kind, amount=amount):
                player, money = hand.name(seat), hand.money(amount)
                found = SIDE_MONEY.found(event, seat, kind, player=player, amount=money)
                sign = -1 if kind.is_paid_by_player else 1
                ruling = _paid_outside(ruling, seat, sign * amount * ledger.rescale)
            case f.BoardStated():
                found = _check_stated_board(hand, event, fact)
            case f.WinningsStated():
                found = _check_stated_winnings(hand, event, fact)
        if found is not None:
            ruling = ruling.with_findings([found])
    return ruling


def _check_side_bets(hand: PokerState) -> list[Finding]:
    """Check that the winners of side bets got just what the others paid."""
    lost = won = last = 0
    for event, fact in hand.claims.asides:
        if isinstance(fact, f.PaidAside) and fact.kind.is_side_bet:
            lost += fact.amount * fact.kind.is_paid_by_player
            won += fact.amount * (not fact.kind.is_paid_by_player)
            last = event
    if lost == won:
        return []
    return [WRONG_SIDE_BET.found(last, None, lost=hand.money(lost), won=hand.money(won))]


def _paid_outside(ruling: Ruling, seat: Seat, chips: Chips) -> Ruling:
    if ruling.net is None:
        return ruling
    return replace(
        ruling, net=[net + chips * (each == seat) for each, net in enumerate(ruling.net)]
    )


def _check_total(
    hand: PokerState, ledger: PotLedger, ruling: Ruling, event: int, fact: f.PotStated
) -> Finding | None:
    """Check the stated pot total, unless the hand already has a fault that could put it off."""
    if ruling.net is None or ruling.rake is None or ruling.verdict is Verdict.FAULTY:
        return None
    total, times = ledger.total - (ruling.rake if fact.after_rake else 0), ledger.rescale
    with_uncalled = total + sum(ledger.returned.values())
    returns = [aside for _, aside in hand.claims.asides if isinstance(aside, f.UncalledReturned)]
    totals = (total, with_uncalled, with_uncalled - times * sum(each.amount for each in returns))
    if any(abs(fact.amount * times - each) <= fact.margin * times for each in totals):
        return None
    kind = "after-rake" if fact.after_rake else ""
    stated, due = hand.money(fact.amount), to_amount(total, ledger.scale)
    return POT_TOTAL.found(event, None, kind, stated=stated, total=due)


def _check_cash_out(
    hand: PokerState, ledger: PotLedger, ruling: Ruling, event: int, fact: f.CashedOut
) -> Finding:
    """Check that a cash-out is for a live hand, and is no more than that hand could win."""
    seat, player, amount = fact.seat, hand.name(fact.seat), hand.money(fact.amount)
    most = sum(pot.amount for pot in ledger.pots if seat in pot.eligible)
    is_live = seat in hand.seats.contenders
    if ruling.status is Status.OPEN or (is_live and fact.amount * ledger.rescale <= most):
        kind, fee = "fee" if fact.fee else "", hand.money(fact.fee)
        return CASH_OUT.found(event, seat, kind, player=player, amount=amount, fee=fee)
    kind, limit = "over" if is_live else "no-hand", to_amount(most, ledger.scale)
    return WRONG_CASH_OUT.found(event, seat, kind, player=player, amount=amount, most=limit)


def _check_stated_board(hand: PokerState, event: int, fact: f.BoardStated) -> Finding | None:
    """A finding if the summary's board is not one that was dealt."""
    if sorted(fact.cards) in map(sorted, hand.board.runs):
        return None
    dealt: list[Value] = [Faces(board) if board else "-" for board in hand.board.runs]
    rule = SUMMARY if fact.binding else UNDETERMINED
    return rule.found(event, None, Gap.STATED_BOARD, stated=Faces(fact.cards), dealt=dealt)


def _check_stated_winnings(hand: PokerState, event: int, fact: f.WinningsStated) -> Finding | None:
    payouts = [claim for _, claim in hand.claims.payouts if isinstance(claim, f.Payout)]
    paid = sum(payout.amount for payout in payouts if payout.seat == fact.seat)
    if paid == fact.amount:
        return None
    amounts = {"stated": hand.money(fact.amount), "paid": hand.money(paid)}
    rule, player = SUMMARY if fact.binding else UNDETERMINED, hand.name(fact.seat)
    return rule.found(event, fact.seat, Gap.STATED_WINNINGS, player=player, **amounts)
