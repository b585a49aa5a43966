"""`card-reuse`: two hands with the same cards, where the odds against chance amount to proof."""

from collections.abc import Sequence
from functools import cache
from math import comb, perm
from typing import NamedTuple

from msgspec import Struct

from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.hand import Hand
from cardspeak.domain.phrases import say
from cardspeak.projections.across.checks import (
    Conclusion,
    EndedHand,
    Fingerprint,
    HandRecord,
    HandRef,
    Violation,
)
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.across.families import support_for

CARD_REUSE = Rule("card-reuse", Severity.VIOLATION, cites="manual: investigate")

# An honest deck is accused in at most one investigation out of this many.
PROOF_ODDS = 10_000
FEWEST_IN_PARTIAL_MATCH = 9  # The fewest shared cards, unless all holdings are shared.
FLOP_SIZE = 3
MOST_PER_KEY = 8  # Deals kept per index key, so that similar deals cannot cost quadratic time.


class SharedCards(Struct, frozen=True):
    cards: int
    odds: int  # The odds against two given hands sharing these cards by chance.


def fingerprint_of(hand: Hand) -> Fingerprint | None:
    """The hand's known cards, or None if too few are known to prove anything."""
    deck, size, holdings, board = support_for(hand).cards_dealt(hand)
    board = board[: board.index(UNKNOWN)] if UNKNOWN in board else board
    flop, rest = sorted(board[:FLOP_SIZE]), board[FLOP_SIZE:]
    held = [bytes(sorted(h)) if len(h) == size and UNKNOWN not in h else b"" for h in holdings]
    deal = Fingerprint(deck, tuple(held), bytes([*flop, *rest]) if len(flop) == FLOP_SIZE else b"")
    known = len(set(held) - {b""})
    return deal if _may_prove(deck, len(held), known, size, len(deal.board)) else None


@cache
def _may_prove(deck: int, players: int, known: int, size: int, board: int) -> bool:
    """Whether two deals would be proof of reuse, if they shared this many holdings and cards."""
    cards = bytes(range(board + known * size))
    holdings = [cards[board + n * size : board + (n + 1) * size] for n in range(players)]
    deal = Fingerprint(deck, tuple(holdings), cards[:board])
    match = match_of(deal, deal)
    return match is not None and is_proof(match, 2)


def match_of(one: Fingerprint, other: Fingerprint) -> SharedCards | None:
    """The cards that two deals share. None if what is known of them shows that they differ."""
    board = min(one.board, other.board, key=len)
    if (one.deck, len(one.holdings)) != (other.deck, len(other.holdings)):
        return None
    if not (one.board.startswith(board) and other.board.startswith(board)):
        return None
    ours, theirs = set(one.holdings) - {b""}, set(other.holdings) - {b""}
    shared = ours & theirs
    our_rest, their_rest = set(b"".join(ours - shared)), set(b"".join(theirs - shared))
    if len(ours | theirs) > len(one.holdings) or our_rest & (their_rest | set(other.board)):
        return None
    cards = sum(map(len, shared)) + len(board)
    if their_rest & set(one.board) or (
        len(shared) < len(one.holdings) and cards < FEWEST_IN_PARTIAL_MATCH
    ):
        return None
    odds, left = 1, one.deck
    for count in [*map(len, shared), len(board[:FLOP_SIZE]), *[1] * len(board[FLOP_SIZE:])]:
        if count <= left:  # A game with more cards than one deck has longer odds still.
            odds, left = odds * comb(left, count), left - count
    # Divide the odds by the number of ways in which such a match could arise.
    in_place = all(one.holdings.index(hand) == other.holdings.index(hand) for hand in shared)
    ways = comb(len(ours), len(shared)) * (1 if in_place else perm(len(theirs), len(shared)))
    return SharedCards(cards, odds // ways)


def is_proof(match: SharedCards, deals: int) -> bool:
    """Whether the odds rule out chance among all pairs of deals (a Bonferroni correction)."""
    return match.odds >= PROOF_ODDS * max(comb(deals, 2), 1000)


class _Deal(Struct, frozen=True, gc=False):
    index: int
    number: str
    cards: Fingerprint


class _Match(NamedTuple):
    first: int  # The earlier deal's index.
    shared: SharedCards
    may_be_copy: bool


class _Repeat(NamedTuple):
    ref: HandRef
    when: tuple[str, str, int, str]
    shared: SharedCards


# Two deals that share enough cards to matter share a flop and a holding, or all known holdings.
_BY_FLOP = Dataset[bytes, _Deal]("deals-by-flop", most=50_000)
_BY_HOLDINGS = Dataset[bytes, _Deal]("deals-by-holdings", most=50_000)
_MATCHES = Dataset[int, _Match]("deal-matches", most=50_000)  # By the later deal's index.
_REPEATS = Dataset[int, _Repeat]("deal-repeats")  # By the first deal's index.
_FOUND = Dataset[int, Violation]("reused-deals")  # By the index of the hand that is named.


def take(hands: Sequence[EndedHand], out: Output) -> None:
    deals = 0
    for ended in hands:
        if (cards := ended.fingerprint) is None:
            continue
        deals += 1
        deal = _Deal(ended.ref.index, ended.hand.opening.details.number, cards)
        if cards.board:
            out.add(_BY_FLOP, cards.board[:FLOP_SIZE], deal, deal.index)
        if len(known := sorted(filter(None, cards.holdings))) > 1:
            out.add(_BY_HOLDINGS, b"\xff".join(known), deal, deal.index)
    out.counts.update({"reuse.deals": deals, "reuse.unseen": len(hands) - deals})


def _match_deals(groups: list[Group[bytes, _Deal]], out: Output) -> None:
    """Finds each deal's best match among the earlier ones of its group that share a holding."""
    for _, deals, _ in groups:
        by_holding: dict[bytes, list[_Deal]] = {}
        for deal in deals if len(deals) > 1 else ():
            alike: dict[int, _Deal] = {}
            for holding in sorted(set(deal.cards.holdings) - {b""}):
                under = by_holding.setdefault(holding, [])
                alike.update((each.index, each) for each in under)
                if len(under) < MOST_PER_KEY:
                    under.append(deal)
            matches = [(e, m) for e in alike.values() if (m := match_of(e.cards, deal.cards))]
            if matches:
                first, shared = max(matches, key=lambda each: each[1].odds)
                may_be_copy = first.number == deal.number or not (first.number and deal.number)
                out.add(_MATCHES, deal.index, _Match(first.index, shared, may_be_copy))


def conclude(run: Run) -> list[Conclusion]:
    found = run.conclusion(CARD_REUSE.id)
    deals, unseen = run.counts["reuse.deals"], run.counts["reuse.unseen"]
    run.each(_BY_FLOP, _match_deals)
    run.each(_BY_HOLDINGS, _match_deals)
    weak = copies = 0
    for index, matches, _ in run.groups(_MATCHES):
        first, shared, may_be_copy = max(matches, key=lambda match: match.shared.odds)
        if may_be_copy and _is_copy(run.record(first).hand, run.record(index).hand):
            copies += 1
        elif is_proof(shared, deals):
            run.add(_REPEATS, first, _repeat(run.record(index), shared))
        else:
            weak += 1
    for index, repeats, _ in run.groups(_REPEATS):
        # The hand that was read first need not be the one that was played first.
        earliest = _repeat(run.record(index), repeats[0].shared)
        original = min([earliest, *repeats], key=lambda each: each.when)
        for repeat in repeats:
            again = earliest.ref if repeat is original else repeat.ref
            run.add(_FOUND, again.index, _violation(original.ref, again, repeat.shared))
    found.violations.extend(group.rows[0] for group in run.groups(_FOUND))
    if deals:
        found.did("breach.reuse.checked", hands=deals)
    if unseen or not deals:
        found.could_not("breach.reuse.unseen", hands=unseen)
    found.left_out("breach.reuse.weak", pairs=weak)
    found.left_out("breach.reuse.copies", hands=copies)
    return [found]


def _repeat(record: HandRecord, shared: SharedCards) -> _Repeat:
    ref, details = record.ref, record.hand.opening.details
    return _Repeat(ref, (details.date, details.time, len(ref.number), ref.number), shared)


def _is_copy(earlier: Hand, later: Hand) -> bool:
    """Whether both are records of one hand, with too few details to have been matched."""
    ours, theirs = earlier.opening.details, later.opening.details
    if ours.redeal_of != theirs.redeal_of:
        return False
    same_play = support_for(earlier, later).same_play(earlier, later)
    if ours.number == theirs.number != "" and ours.date == theirs.date:
        return earlier.opening.players == later.opening.players or same_play
    at_odds = ours.time and theirs.time and (ours.date, ours.time) != (theirs.date, theirs.time)
    return not (at_odds and ours.zone == theirs.zone) and same_play


def _violation(original: HandRef, again: HandRef, match: SharedCards) -> Violation:
    earlier = {"earlier": original.number, "source": original.source}
    says = say("finding.card-reuse", **earlier, cards=match.cards, power=len(str(match.odds)) - 1)
    return Violation(CARD_REUSE.id, says, again, None, (original,))
