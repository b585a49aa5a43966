"""How much the house may take from the pots, in rake and in fees."""

from decimal import Decimal

from cardspeak.domain.findings import UNDETERMINED, Finding, Gap, Rule, Severity, Topic
from cardspeak.domain.money import Chips, Rounding, percent_of, to_amount, to_chips
from cardspeak.domain.phrases import Value
from cardspeak.domain.poker.moves import RAISE
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.schedule import Charge, Preflop
from cardspeak.projections.poker.pots import PotLedger

RAKE = Rule("rake", Severity.VIOLATION, cites="house rule: rake", topic=Topic.MONEY)
FEE = Rule("fee", Severity.VIOLATION, cites="manual: rake", topic=Topic.MONEY)
UNSTATED_RAKE = Rule("unstated-rake", Severity.NOTE, cites="manual: rake", topic=Topic.MONEY)

# With no rate to judge by. Unstated rake gets more room, since it may include fees.
DOUBTFUL_PERCENT, EXCESSIVE_PERCENT, EXCESSIVE_STATED_PERCENT = 10, 20, 12
EXCESSIVE_FEE_BLINDS = 3


def has_rate(hand: PokerState, ledger: PotLedger) -> bool:
    """Whether the schedule or the house rules say how much rake this hand may pay."""
    row = ledger.terms.rake
    if row is not None and row.sets_amount:
        return True
    rule = hand.rules.rake  # It may say only that a hand with no flop is free.
    sets_amount = rule is not None and (rule.percent != 100 or rule.cap > 0)
    return sets_amount or bool(hand.opening.details.tournament)


def most_rake(hand: PokerState, ledger: PotLedger) -> Chips:
    """The most that the house may take, apart from the fees that the record states."""
    most, _ = _rake_limit(hand, ledger)
    if ledger.stated_rake is not None or hand.opening.details.tournament:
        return most + ledger.fee
    # The record does not tell rake from fees, so it is held to their sum.
    if ledger.terms.fee is not None:
        most += _charge(hand, ledger, ledger.terms.fee)
    return most + (to_chips(fee, ledger.scale) if (fee := hand.rules.unstated_fee) else 0)


def rake_due(hand: PokerState, ledger: PotLedger) -> Chips:
    """The rake when no payouts show it: as stated or, in a live hand, as the pinned rule takes.

    A rule with no percentage only sets a limit, and says nothing of what is taken.
    """
    if ledger.stated_rake is not None:
        return min(ledger.stated_rake, ledger.total)
    rule = hand.rules.rake
    if rule is None or rule.percent == 100 or (hand.closed and not hand.opening.payouts_expected):
        return 0
    return min(_by_house_rule(hand, ledger), _rake_limit(hand, ledger)[0])


def charges_due(hand: PokerState, ledger: PotLedger) -> tuple[Chips, Chips]:
    """The rake and the fee that a live hand's dealer is to take, unless some are recorded.

    Where both the schedule and the pinned rule set the rake, the lower satisfies both.
    """
    if ledger.stated_rake is not None or hand.opening.details.tournament:
        return 0, 0
    row, fee_row, rule = ledger.terms.rake, ledger.terms.fee, hand.rules.rake
    is_scheduled = row is not None and (row.sets_amount or not _is_charged(hand, ledger, row))
    rakes = [_charge(hand, ledger, row)] if row is not None and is_scheduled else []
    if rule is not None and (rakes or rule.percent != 100):
        rakes.append(_by_house_rule(hand, ledger))
    rake = min(rakes, default=0)
    fee = _charge(hand, ledger, fee_row) if fee_row is not None and fee_row.sets_amount else 0
    return rake, min(fee, ledger.total - rake)


def is_doubtful(hand: PokerState, ledger: PotLedger, rake: Chips) -> bool:
    return excess_in(hand, ledger, rake) > 0 or _is_high(hand, ledger, rake)


def excess_in(hand: PokerState, ledger: PotLedger, taken: Chips) -> Chips:
    """How much of all that the house took was more than it may keep."""
    rake, fee = _parts(hand, ledger, taken)
    excess = max(0, rake - most_rake(hand, ledger))
    return excess + max(0, fee - _most_fee(hand, ledger, rake)) if fee else excess


def check_rake(hand: PokerState, ledger: PotLedger, taken: Chips) -> list[Finding]:
    findings, (rake, fee) = [], _parts(hand, ledger, taken)
    if ledger.stated_rake is None:
        findings.append(UNSTATED_RAKE.found(hand.event, None, **_share(ledger, rake)))
    if rake > (most := most_rake(hand, ledger)):
        kind = _rake_limit(hand, ledger)[1]
        figures = _figures(ledger, rake, most, ledger.terms.rake)
        findings.append(RAKE.found(hand.event, None, kind, **figures))
    elif _is_high(hand, ledger, rake):
        findings.append(UNDETERMINED.found(hand.event, None, Gap.HIGH_RAKE, **_share(ledger, rake)))
    if fee and fee > (most := _most_fee(hand, ledger, rake)):
        kind = "schedule" if ledger.terms.fee else "excessive"
        figures = _figures(ledger, fee, most, ledger.terms.fee)
        findings.append(FEE.found(hand.event, None, kind, **figures))
    return findings


def _parts(hand: PokerState, ledger: PotLedger, taken: Chips) -> tuple[Chips, Chips]:
    """The rake and the stated fees. In a tournament nothing may be taken, under any name."""
    fee = min(hand.claims.stated_fees * ledger.rescale, taken)
    return (taken, 0) if hand.opening.details.tournament else (taken - fee, fee)


def _is_high(hand: PokerState, ledger: PotLedger, rake: Chips) -> bool:
    """Whether what the payouts leave over could as well be a short payout as a rake."""
    if ledger.stated_rake is not None or has_rate(hand, ledger):
        return False
    fee = _charge(hand, ledger, ledger.terms.fee) if ledger.terms.fee else 0
    return 100 * (rake - fee) > DOUBTFUL_PERCENT * ledger.total


def _rake_limit(hand: PokerState, ledger: PotLedger) -> tuple[Chips, str]:
    """The most rake, and what sets it: the kind of a `RAKE` finding."""
    if hand.opening.details.tournament:
        return 0, "tournament"
    if (row := ledger.terms.rake) is not None:
        if not _is_charged(hand, ledger, row):
            return 0, "schedule"
        if row.sets_amount:
            # A site may round the rake of each pot and board on its own.
            further = len(ledger.pots) - 1 + len(hand.board.runs) - 1
            return _charge(hand, ledger, row, further * ledger.chip), "schedule"
    if hand.rules.rake is not None:
        return _by_house_rule(hand, ledger), "house"
    if ledger.stated_rake is None:
        return ledger.total * EXCESSIVE_PERCENT // 100, "excessive"
    chips = -(-ledger.total * EXCESSIVE_STATED_PERCENT // (100 * ledger.chip))  # Rounded up.
    return chips * ledger.chip, "excessive"


def _most_fee(hand: PokerState, ledger: PotLedger, rake: Chips) -> Chips:
    if ledger.terms.fee is not None:
        return _charge(hand, ledger, ledger.terms.fee)
    big_blind = (hand.stakes.big_blind or hand.stakes.min_bet) * ledger.rescale
    return max(rake, EXCESSIVE_FEE_BLINDS * big_blind)


def _by_house_rule(hand: PokerState, ledger: PotLedger) -> Chips:
    rule = hand.rules.rake
    if rule is None or (rule.no_flop_no_drop and not hand.betting.street):
        return 0
    most = percent_of(ledger.total, rule.percent, ledger.chip, Rounding.UP)
    return min(most, _chips(ledger, rule.cap)) if rule.cap else most


def _charge(hand: PokerState, ledger: PotLedger, row: Charge, allowance: Chips = 0) -> Chips:
    """What a row of the schedule takes from this hand."""
    if not _is_charged(hand, ledger, row):
        return 0
    most = base = ledger.total
    if row.step is not None:
        base -= base % _chips(ledger, row.step)
    if row.percent is not None:
        most = percent_of(base, row.percent, ledger.chip, row.rounding) + allowance
    return most if row.cap is None else min(most, _chips(ledger, row.cap))


def _is_charged(hand: PokerState, ledger: PotLedger, row: Charge) -> bool:
    if row.percent == 0 or (row.from_pot and ledger.total < _chips(ledger, row.from_pot)):
        return False
    if hand.betting.street > 0 or row.preflop is Preflop.ALWAYS:
        return True
    return row.preflop is Preflop.RE_RAISE and sum(m.action == RAISE for m in hand.moves) > 1


def _chips(ledger: PotLedger, amount: Decimal) -> Chips:
    """An amount of money, rounded up to the chip."""
    return percent_of(100 * 10**ledger.scale, amount, ledger.chip, Rounding.UP)


def _share(ledger: PotLedger, taken: Chips) -> dict[str, Value]:
    whole = ledger.total
    tenths = (2000 * taken + whole) // (2 * whole) if whole else 1000
    return {"rake": to_amount(taken, ledger.scale), "percent": to_amount(tenths, 1)}


def _figures(ledger: PotLedger, taken: Chips, most: Chips, row: Charge | None) -> dict[str, Value]:
    amounts = {"pots": ledger.total, "most": most, "excess": taken - most}
    figures = _share(ledger, taken) | {"line": row.line if row else 0}
    return figures | {name: to_amount(chips, ledger.scale) for name, chips in amounts.items()}
