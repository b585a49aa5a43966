"""Random hands of the standard PHH variants, dealt, played and paid by PokerKit.

`compare` allows the differences in which PokerKit 0.7.7 departs from a rule of docs/poker.md. It
gives a player back a discard of the same draw, and deals stud's last cards from the burns and the
folded hands. It lets a short all-in big blind or bring-in set the price, and treats a short all-in
as a full bet. It gives odd chips in another way, and does not give the high hand all of a side pot
that has no low.
"""

import random
import re
import warnings
from dataclasses import dataclass

import pokerkit as pk

from cardspeak.domain import games
from cardspeak.formats.input.detect import read_text
from cardspeak.projections.replay import rule_on

BURNS = 4  # In a stud hand.
SAME, UNEXPLAINED = "the same result", "unexplained"
# PokerKit's customs, where a house may choose.
RULES = 'stud_tie = "seat", stud_odd_chip = "seat", fixed_raise_adds = true'

ANTE, BRING_IN, BLINDS, SMALL_BET, BIG_BET = 2, 3, (5, 10), 10, 20
_FLOP_LIMIT, _STUD = (BLINDS, SMALL_BET, BIG_BET), (BRING_IN, SMALL_BET, BIG_BET)
# Each code's game, its stakes, and the most players.
GAMES = {
    "FT": (pk.FixedLimitTexasHoldem, _FLOP_LIMIT, 9),
    "NT": (pk.NoLimitTexasHoldem, (BLINDS, SMALL_BET), 9),
    "NS": (pk.NoLimitShortDeckHoldem, (BLINDS, SMALL_BET), 7),
    "PO": (pk.PotLimitOmahaHoldem, (BLINDS, SMALL_BET), 8),
    "FO/8": (pk.FixedLimitOmahaHoldemHighLowSplitEightOrBetter, _FLOP_LIMIT, 8),
    "F7S": (pk.FixedLimitSevenCardStud, _STUD, 8),
    "F7S/8": (pk.FixedLimitSevenCardStudHighLowSplitEightOrBetter, _STUD, 8),
    "FR": (pk.FixedLimitRazz, _STUD, 8),
    "N2L1D": (pk.NoLimitDeuceToSevenLowballSingleDraw, (BLINDS, SMALL_BET), 7),
    "F2L3D": (pk.FixedLimitDeuceToSevenLowballTripleDraw, _FLOP_LIMIT, 6),
    "FB": (pk.FixedLimitBadugi, _FLOP_LIMIT, 7),
}


@dataclass(frozen=True)
class Hand:
    code: str
    text: str  # With no payouts.
    net: list[int]


def deal(code: str, seed: int) -> Hand:
    random.seed(f"{code} {seed}")  # PokerKit shuffles with the module's own generator.
    kind, stakes, most = GAMES[code]
    game = kind(tuple(pk.Automation), True, ANTE, *stakes)
    deep = random.random() < 0.7
    count = random.randint(2, most)
    stacks = [random.randint(1, 300) + 300 * deep for _ in range(count)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        state, folds = game(stacks, count), random.choice([0.05, 0.3, 0.5, 0.5])
        while state.status:
            _act(state, folds, 1 if code[0] == "F" else 2)
        history = pk.HandHistory.from_game_state(game, state)
        history.ante_trimming_status = True  # It does not carry this over from the game.
        text = history.dumps()
    return Hand(
        code, text + "\n", [end - start for start, end in zip(stacks, state.stacks, strict=True)]
    )


def _act(state: pk.State, folds: float, most_bets: int) -> None:
    if (seat := state.stand_patter_or_discarder_index) is not None:
        cards = state.hole_cards[seat]
        state.stand_pat_or_discard(random.sample(cards, random.randint(0, len(cards))))
    elif random.random() < 0.25 and state.can_complete_bet_or_raise_to():
        least = state.min_completion_betting_or_raising_to_amount
        most = state.max_completion_betting_or_raising_to_amount
        assert least is not None and most is not None
        state.complete_bet_or_raise_to(min(most, random.randint(least, most_bets * least)))
    elif state.can_post_bring_in():
        state.post_bring_in()
    elif state.checking_or_calling_amount and random.random() < folds:
        state.fold()
    else:
        state.check_or_call()


def compare(dealt: Hand) -> str:
    """SAME, or else the known difference between the two rulebooks that accounts for the hand."""
    rules = RULES + ", raise_cap = 0" * (dealt.code == "FO/8")  # There it has no cap.
    (record,) = read_text(f"{dealt.text}_rules = {{ {rules} }}", "pokerkit")
    hand = games.play(record.facts)
    ruling = rule_on(hand)
    faults = [found for found in ruling.findings if found.is_violation]
    broken = {found.rule.id for found in faults}
    if ruling.verdict == "clean" and ruling.net == dealt.net:
        return SAME
    cards = len("".join(re.findall(r"d dh p\d (\w+)", dealt.text))) // 2
    if hand.variant.is_stud and cards + BURNS > 52 and broken & {"deal", "fouled-deck"}:
        return "no community card"
    if _is_forced_bet_short(hand) and all(_follows_from_a_call(hand, found) for found in faults):
        return "short blind or bring-in"
    others = [found for found in faults if not _is_known_fault(hand, found)]
    if ruling.net is None or others:
        is_both = _is_forced_bet_short(hand) and all(_follows_from_a_call(hand, f) for f in others)
        return "short blind or bring-in" if is_both else UNEXPLAINED
    if ruling.net == dealt.net:
        return "own discard comes back" if faults[0].rule.id == "reshuffle" else "short all-in"
    shares = sum(len(pot.won) for pot in ruling.pots if len(pot.won) > 1)
    if all(
        abs(ours - theirs) <= shares for ours, theirs in zip(ruling.net, dealt.net, strict=True)
    ):
        return "odd chips"
    if _has_side_pot_with_no_low(hand, ruling):
        return "side pot with no low"
    return "short blind or bring-in" if _is_forced_bet_short(hand) else UNEXPLAINED


def _is_forced_bet_short(hand) -> bool:
    sizes = {"bring-in": BRING_IN, "big-blind": BLINDS[1]}
    return any(move.amount < sizes.get(move.action, 0) for move in hand.moves)


def _follows_from_a_call(hand, found) -> bool:
    """Whether the fault is in the first round, or comes of having paid more in it."""
    first_round_end = max(move.event for move in hand.moves if move.street == 0)
    return found.event <= first_round_end or found.rule.id in ("not-in-hand", "over-stack")


def _is_known_fault(hand, found) -> bool:
    if found.rule.id not in ("not-reopened", "raise-cap", "fixed-limit"):
        return found.rule.id == "reshuffle"
    (street,) = {move.street for move in hand.moves if move.event == found.event}
    before = [move for move in hand.moves if move.street == street and move.event < found.event]
    return any(move.all_in and move.action in ("bet", "raise", "bring-in") for move in before)


def _has_side_pot_with_no_low(hand, ruling) -> bool:
    low, board = hand.variant.low, hand.board.runs[0]
    lows = {seat for seat in hand.seats.live if low and low.best(hand.cards.holes[seat], board)}
    return bool(lows) and any(lows.isdisjoint(pot.eligible) for pot in ruling.pots)
