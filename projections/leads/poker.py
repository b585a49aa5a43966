"""Poker's part in the statistics: sampling a hand's cards and moves, and classifying holdings."""

from functools import cache
from itertools import chain

from cardspeak.domain.cards import ACE, JACK, TEN, UNKNOWN, known
from cardspeak.domain.phrases import say
from cardspeak.domain.poker import moves as m
from cardspeak.domain.poker.chips import Ledger
from cardspeak.domain.poker.facts import Disconnected, TimedOut
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import VARIANTS, Game, Limit, Variant
from cardspeak.projections.across.checks import EndedHand
from cardspeak.projections.leads import strength
from cardspeak.projections.leads.columns import Column, row_counts
from cardspeak.projections.leads.sample import NONE, Act, Classified, DealKind
from cardspeak.projections.leads.sampling import MOVE_WIDTH, SampleBuilder, SampledPlay
from cardspeak.projections.leads.strength import BOARD_SIZES

_NO_CHOICE = (TimedOut, Disconnected)  # The house acted for the player.
_ACTS = {m.FOLD: Act.FOLD, m.CHECK: Act.CHECK, m.CALL: Act.CALL}  # Any other wager is a RAISE.


def take(sample: SampleBuilder, ended: EndedHand, hand: PokerHand) -> None:
    variant, opening, ruling = hand.variant, hand.opening, ended.ruling
    if variant.board_sizes != BOARD_SIZES or variant.discards or opening.two_boards:
        sample.not_modelled += 1
        return
    if hand.deck.fouls or any(map(hand.has_wrong_count, range(hand.size))):
        return
    deal = deal_kind(ended.ref.site, opening.game, opening.hole_cards, variant)
    holes = [
        hole if hole and UNKNOWN not in hole else hand.cards.shown.get(seat, ())
        for seat, hole in enumerate(hand.cards.holes)
    ]
    board, play = hand.board.runs[0], SampledPlay()
    seen = known(chain(board, *holes))
    if len(set(seen)) != len(seen) or any(not deal.deck[0] <= card < UNKNOWN for card in seen):
        return
    sound = len(board) in BOARD_SIZES and UNKNOWN not in board and not hand.board.faulted
    sound &= deal.size * hand.size + BOARD_SIZES[-1] <= len(deal.deck)
    if sound:
        blind = hand.stakes.big_blind or hand.stakes.min_bet or 1
        play.blind, play.fixed_limit = blind, opening.limit is Limit.FIXED_LIMIT
        if not hand.seats.killed:  # A killed hand is out by no choice, and may take a bet back.
            _add_moves(play, hand, blind)
        blind *= 10 ** (ruling.scale - opening.scale)
        play.nets = [chips / blind for chips in ruling.net or ()]
    sample.add(ended, deal, holes, board if sound else (), play)


@cache
def deal_kind(site: str, game: Game, size: int, variant: Variant) -> DealKind:
    rules = PokerRules(trips_beat_straight=variant is not VARIANTS[game])
    return DealKind(site, game, size, tuple(strength.deck_of(variant).tolist()), rules, classify)


def _add_moves(play: SampledPlay, hand: PokerHand, blind: int) -> None:
    """Adds the hand's moves to `play`, for as long as players have choices to make."""
    stacks = Ledger(hand.opening.stacks, hand.stakes.cap).behind
    live, invested = list(range(hand.size)), [0] * hand.size
    all_in: set[int] = set()
    limit = hand.opening.limit
    board_size, raises, raiser = 0, 0, NONE
    play.last_street = dict.fromkeys(live, 0)
    last_wager = max((move.event for move in hand.moves if move.action in m.WAGERS), default=0)
    for move in hand.moves:
        seat, pot = move.seat, move.pot / blind
        if move.action == m.BOARD:
            if len(live) < 2 or board_size >= len(hand.board.runs[0]):
                return
            # A player who was disconnected may be all-in with chips behind.
            if len(set(live) - all_in) < 2 or (hand.seats.contenders and move.event > last_wager):
                if live == sorted(hand.seats.live + hand.seats.mucked):
                    play.all_in = board_size
                return
            board_size, raises, raiser = board_size + len(move.cards), 0, NONE
            for each in live:
                play.last_street[each] = move.street
                play.moves += (each, NONE, move.street, Act.WAIT, 0, 0, 0)
                play.amounts += (0, 0, pot, invested[each] / blind, 0)
        if seat is None:
            continue
        if move.action in m.WAGERS and seat in live and len(live) > 1:
            act, behind = _ACTS.get(move.action, Act.RAISE), stacks[seat] - invested[seat]
            due, paid, rivals = min(move.to_call, behind), move.amount, len(live) - 1
            pot -= (move.to_call - due) / blind
            may_raise = behind > due and rivals > len(all_in)
            if act is Act.RAISE:  # What nobody can match comes back, and was never at stake.
                reach = max(stacks[other] for other in live if other != seat) - invested[seat]
                paid = max(due, min(paid, reach))
                act = act if paid > due else Act.CALL if due else Act.CHECK
            # With two players left, `sum(live) - seat` is the other one.
            foe = sum(live) - seat if raiser == NONE and len(live) == 2 else raiser
            if act is Act.FOLD:
                play.folded[seat] = len(play.moves) // MOVE_WIDTH
                live.remove(seat)
            if not isinstance(hand.facts[move.event], _NO_CHOICE):
                play.moves += (seat, NONE if foe == seat else foe, move.street, act, raises)
                play.moves += (rivals, may_raise)
                play.amounts += (due / blind, paid / blind, pot, invested[seat] / blind)
                is_chosen = act is Act.RAISE and paid == move.amount and _is_free_size(move, limit)
                play.amounts.append(move.total / blind if is_chosen else 0)
            if act is Act.RAISE:
                raiser, raises = seat, raises + 1
        invested[seat] += move.amount
        if move.all_in:
            all_in.add(seat)


def _is_free_size(move: m.Move, limit: Limit) -> bool:
    """Whether a bet or raise is below what the player's stack and the game's limit allow."""
    if move.all_in or limit is Limit.FIXED_LIMIT:
        return False
    return limit is not Limit.POT_LIMIT or move.amount < move.pot + 2 * move.to_call


def classify(cards: Column) -> Classified:
    """Scores each holding, and marks which holdings are pairs, suited and so on."""
    ranks, suits = row_counts(cards >> 2, 13), row_counts(cards & 3, 4)
    size = cards.shape[1]
    named = [
        (say("leads.pair"), ranks.max(1) > 1),
        (say("leads.big-pair"), ranks[:, JACK:].max(1) > 1),
        (say("leads.aces"), ranks[:, ACE] > 1),
        (say("leads.suited"), suits.max(1) > 1)
        if size == 2
        else (say("leads.double-suited"), (suits > 1).sum(1) > 1),
        (say("leads.high-cards"), ranks[:, TEN:].sum(1) >= min(size, 4)),
    ]
    return strength.starting_points(cards), named
