"""The ruling on an open-face hand: cards, then each player, each pair, the money and the claims."""

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.findings import Finding
from cardspeak.domain.open_face.hand import OpenFaceHand
from cardspeak.domain.open_face.players import Player, cards_in
from cardspeak.domain.thirteen.facts import HAND_SIZE, ResultClaimed
from cardspeak.projections.open_face.diagnosis import differences, explanations
from cardspeak.projections.open_face.score import point_value, score
from cardspeak.projections.ruling import Ruling, Status, Unchecked
from cardspeak.projections.thirteen.diagnosis import other_explanations
from cardspeak.projections.thirteen.score import Score
from cardspeak.projections.thirteen.settlement import (
    cancelled,
    disputed,
    settled,
    void,
    with_payouts_noted,
)


def settle_open_face(hand: OpenFaceHand) -> Ruling:
    ruling = with_payouts_noted(_rule(hand), hand.claimed, is_closed=hand.closed)
    lacking = {
        Unchecked.HIDDEN_CARDS: any(map(_has_unseen_cards, hand.players)),
        Unchecked.CANCELLATION: bool(hand.cancellation) and not hand.card_fault(),
        Unchecked.DEAL: any(turn.dealt is None for turn in hand.turns)
        or not all(player.turns for player in hand.players),
        Unchecked.TURNS: not all(player.turns or player.fantasy for player in hand.players),
    }
    return ruling.with_unchecked(*[check for check, lacks in lacking.items() if lacks])


def _has_unseen_cards(player: Player) -> bool:
    due = sum(size.dealt for size in player.sizes) - HAND_SIZE
    lacks_discards = not player.turns and len(player.discards) < due
    return lacks_discards or UNKNOWN in cards_in(player.rows) + player.discarded


def _rule(hand: OpenFaceHand) -> Ruling:
    opening = hand.opening
    if hand.cancellation is not None:
        return cancelled(opening, point_value(hand, hand.rules), hand.cancellation, hand.claim)
    if fault := hand.card_fault():
        return void(opening, [fault])
    ours = score(hand, hand.rules)
    if ours.money is None:
        status = Status.OPEN if ours.waiting else Status.SETTLED
        return Ruling(opening, status, hand.irregularities() + ours.lacks, score=ours)

    fouls = [found for each in ours.standings for found in each.findings]
    ruling = settled(opening, hand.findings() + fouls, ours)
    if not (wrong := list(differences(hand, ours))):
        return ruling
    claimed = hand.grant if wrong[0][0] == "fantasy" else hand.claim
    assert claimed is not None
    ruling = disputed(ruling, claimed[0], hand.claimed, wrong, explanations(hand))
    if claimed is hand.grant:
        return ruling
    return ruling.with_findings(_notes(hand, ours, claimed[0], hand.claimed))


def _notes(hand: OpenFaceHand, ours: Score, event: int, claim: ResultClaimed) -> list[Finding]:
    """A doubling or an unrecorded stack that would explain the claim."""
    opening = hand.opening
    notes = other_explanations(opening.players, opening.stack_by_seat, ours, event, claim)
    return [note for note in notes if note.kind in ("doubling", "wallet")]
