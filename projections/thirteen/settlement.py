"""The ruling on a 十三支 hand: cards, then each player, each pair, the money and the claims."""

from msgspec.structs import replace

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.facts import Opening
from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.domain.money import places, to_chips
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.domain.thirteen.deck import card_faults
from cardspeak.domain.thirteen.facts import DealCancelled, ResultClaimed
from cardspeak.domain.thirteen.hand import ThirteenHand, rule_cancelled
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.domain.thirteen.players import standing
from cardspeak.projections.ruling import NO_PAYOUTS, Ruling, Status, Unchecked, Verdict
from cardspeak.projections.thirteen.claims import differences
from cardspeak.projections.thirteen.diagnosis import explanations, other_explanations
from cardspeak.projections.thirteen.jackpot import check_prizes
from cardspeak.projections.thirteen.money import PointValue
from cardspeak.projections.thirteen.score import Diagnosis, Score, point_value, score

ASSUMED_RULES = Rule("assumed-rules", Severity.NOTE, cites="the record")
SETTLEMENT = Rule("settlement", Severity.VIOLATION, cites="十三支: scoring")


def settle_thirteen(hand: ThirteenHand) -> Ruling:
    ruling = with_payouts_noted(_rule(hand), hand.claimed, is_closed=hand.closed)
    if hand.opening.typed and hand.rules == ThirteenRules():
        ruling = ruling.with_findings([ASSUMED_RULES.found(None, None)])
    prizes = ruling.score.jackpot if ruling.score else {}
    lacking = {
        Unchecked.HIDDEN_CARDS: any(UNKNOWN in player.cards for player in hand.players),
        Unchecked.CANCELLATION: bool(hand.cancellation)
        and not card_faults(hand.players, hand.rules),
        Unchecked.DEAL: any(each.dealt is None and not each.surrenders for each in hand.players),
        Unchecked.JACKPOT: bool(prizes)
        and (hand.claimed.jackpot is None or None in prizes.values()),
    }
    return ruling.with_unchecked(*[check for check, lacks in lacking.items() if lacks])


def with_payouts_noted(ruling: Ruling, claim: ResultClaimed, *, is_closed: bool) -> Ruling:
    """Says so if the claim leaves anyone's payment unchecked."""
    paid = {seat for seat, _ in (*claim.points, *claim.net)}
    if is_closed and not paid and ruling.verdict is Verdict.CLEAN:
        ruling = ruling.with_findings([NO_PAYOUTS.found(None, None)])
    is_lacking = len(paid) < len(ruling.opening.players) or ruling.net is None
    return ruling.with_unchecked(Unchecked.PAYOUTS) if is_lacking else ruling


def _rule(hand: ThirteenHand) -> Ruling:
    opening, rules = hand.opening, hand.rules
    if hand.cancellation is not None:
        return cancelled(opening, point_value(hand, rules), hand.cancellation, hand.claim)
    if faults := card_faults(hand.players, rules):
        return void(opening, faults)
    ours = score(hand, rules, [standing(player, rules) for player in hand.players])
    if ours.money is None:
        status = Status.OPEN if ours.waiting else Status.SETTLED
        return Ruling(opening, status, ours.lacks, score=ours)

    findings = hand.check_stakes() + [found for each in ours.standings for found in each.findings]
    ruling = settled(opening, findings, ours)
    if hand.claim is None:
        return ruling
    event, claim = hand.claim
    if wrong := list(differences(opening.players, ours, claim)):
        ruling = disputed(ruling, event, claim, wrong, explanations(hand, ours, claim))
        notes = other_explanations(opening.players, opening.stack_by_seat, ours, event, claim)
        ruling = ruling.with_findings(notes)
    return ruling.with_findings(check_prizes(opening.players, ours.jackpot, event, claim))


def settled(opening: Opening, findings: list[Finding], ours: Score) -> Ruling:
    """The ruling on a hand that is scored, before any claim is looked at."""
    money = ours.money
    assert money is not None
    scale, rake = money.value.scale, sum(money.rake)
    return Ruling(opening, Status.SETTLED, findings, scale, money.net, rake, score=ours)


def disputed(
    ruling: Ruling,
    event: int,
    claim: ResultClaimed,
    wrong: list[tuple[str, Phrase]],
    explained_by: list[str],
) -> Ruling:
    """Add the first layer of wrong claims, its diagnosis, and what each player is owed."""
    ours, layer = ruling.score, wrong[0][0]
    assert ours is not None and ours.money is not None
    first: list[Value] = [says for each, says in wrong if each == layer]
    fault = SETTLEMENT.found(event, None, layer=say(f"layer.{layer}"), claims=first)
    ruling = replace(ruling, score=replace(ours, diagnosis=Diagnosis(layer, explained_by)))
    return with_owed(ruling.with_findings([fault]), ours.money.value, claim)


def cancelled(
    opening: Opening,
    value: PointValue,
    cancellation: tuple[int, DealCancelled],
    claimed: tuple[int, ResultClaimed] | None,
) -> Ruling:
    """The ruling on a cancelled hand, in which nothing may be won or lost."""
    ruling = void(opening, [rule_cancelled(*cancellation)])
    if claimed is None:
        return ruling
    (event, claim), names = claimed, opening.players
    if moved := sorted({seat for seat, figure in (*claim.points, *claim.net) if figure}):
        fault = SETTLEMENT.found(event, None, "cancelled", players=[names[seat] for seat in moved])
        ruling = with_owed(ruling.with_findings([fault]), value, claim)
    return ruling.with_findings(check_prizes(names, {}, event, claim))


def void(opening: Opening, findings: list[Finding]) -> Ruling:
    zeros = [0] * len(opening.players)
    return Ruling(opening, Status.VOID, findings, net=zeros, rake=0, score=Score(zeros))


def with_owed(ruling: Ruling, value: PointValue, claim: ResultClaimed) -> Ruling:
    """Add what each player is owed, against the money claimed or else the claimed points' worth."""
    assert ruling.net is not None and ruling.rake is not None
    scale = max([value.scale, *(places(net) for _, net in claim.net)])
    rescale: int = 10 ** (scale - value.scale)
    due = [chips * rescale for chips in ruling.net]
    worth = {seat: value.net_for(points) for seat, points in claim.points}
    paid = {seat: chips * rescale for seat, chips in worth.items() if chips is not None}
    paid |= {seat: to_chips(net, scale) for seat, net in claim.net}
    owed = {seat: due[seat] - paid[seat] for seat in sorted(paid) if due[seat] != paid[seat]}
    return replace(ruling, scale=scale, rake=ruling.rake * rescale, net=due, owed=owed)
