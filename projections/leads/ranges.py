"""Models what an honest player could infer about opponents' ranges (their likely holdings).

The models are fitted in sample, with every card face up. They therefore know each opponent's habits
and bet sizes better than a player at the table could.
"""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from cardspeak.domain.cards import ACE, TEN, UNKNOWN
from cardspeak.domain.poker.variants import RIVER
from cardspeak.projections.leads.columns import Column, batches, groups, numbered, rows_of, total_by
from cardspeak.projections.leads.regression import Term, fit_logistic, log_odds
from cardspeak.projections.leads.sample import NONE, Act, MoveColumns, Sample
from cardspeak.projections.leads.strength import BOARD_SIZES, high

WEAK = 0.6  # A hand is weak if it beats less than this share of all holdings.
_FINE_BINS = (0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.78, 0.85, 0.9, 0.94, 0.97)  # Bins of that share.


class Decisions(NamedTuple):
    """By decision: outcomes, each with its probability given all that the player could see."""

    player: Column
    hand: Column  # By `HandRef.index`.
    street: Column
    facing: Column  # There is a bet to call.
    pot: Column
    unread: Column  # No opponent still in has yet made a choice, so there is nothing to read.
    ahead: Column  # No opponent's hidden cards beat the player's.
    ahead_chance: Column
    weak: Column  # Every opponent's hand is weak.
    weak_chance: Column
    wins: Column  # No opponent still in beats the hand on the final board.
    # The mean of `wins` on that board and on a resampled one, which are exchangeable.
    wins_chance: Column
    stayed: Column
    stayed_chance: Column
    raised: Column
    raised_chance: Column


def decisions(sample: Sample, rows: Column) -> Decisions:
    """Fits the models to `rows`, which are all the moves of hands with every card known."""
    moves = rows_of(sample.moves, rows)
    seats, hands, (order, shares) = sample.seats, sample.hands, sample.strengths
    hand, player = seats.hand[moves.seat], seats.player[moves.seat]
    own = shares[moves.seat, moves.street]
    game = numbered(hands.deal[hand], moves.street)
    texture = numbered(game, _texture(hands.board[hand], moves.street))
    line, size, ranges = _read_ranges(moves, player, own, game, texture)

    # A range's percentile is modelled as Beta(a, 1). The best of several is then Beta(sum of a, 1).
    count = len(rows)
    best, top = np.full(count, NONE), np.zeros(count, np.float32)
    danger, most = np.zeros((2, count), np.float32)
    foe: Column = np.arange(count)  # The last move of the opponent who matters most.
    opponents: Column = np.zeros(count, int)
    unread: Column = np.ones(count, bool)
    place, first, players = moves.seat - hands.first[hand], hands.first[hand], hands.size[hand]
    final = _river_strengths(sample, np.unique(hand))
    wins, would_win = np.ones((2, count), bool)
    for other in range(players.max()):
        seat = first + np.minimum(other, players - 1)
        live = (other < players) & (other != place) & (seats.folded[seat] > rows)
        last = np.maximum.accumulate(np.where(place == other, np.arange(count), 0))
        acted = live & (moves.seat[last] == seat)
        shape = np.where(acted, ranges[last] / (1 - ranges[last]), 1) * live
        weight = np.where(acted, np.where(seat == moves.foe, np.inf, shape), 0)
        foe, most = np.where(weight > most, last, foe), np.maximum(most, weight)
        danger, opponents, unread = danger + shape, opponents + live, unread & ~acted
        best = np.maximum(best, np.where(live, order[seat, moves.street], NONE))
        wins &= ~live | (final[moves.seat, RIVER] >= final[seat, RIVER])
        would_win &= ~live | (final[moves.seat, moves.street] >= final[seat, moves.street])
        top = np.maximum(top, shares[seat, moves.street] * live)

    chose = np.flatnonzero((moves.act != Act.WAIT) & (opponents > 0))
    foe, unread, opponents = foe[chose], unread[chose], opponents[chose]
    danger, own = danger[chose], own[chose]
    made = order[moves.seat, moves.street][chose]
    act, due, pot, me = moves.act[chose], moves.due[chose], moves.pot[chose], player[chose]
    spot = numbered(game[chose], np.minimum(moves.raises[chose], 2), due > 0)
    fine, coarse = np.digitize(own, _FINE_BINS), np.digitize(own, (0.4, 0.7, 0.9))
    category = np.where(moves.street[chose] > 0, made >> 26, 0)  # Pair, flush and so on.
    price = np.digitize(due / np.maximum(pot + due, 0.01), (0.15, 0.22, 0.28, 0.34, 0.42))
    them, their_line, their_size = (np.where(unread, NONE, c[foe]) for c in (player, line, size))
    beats_all, all_weak = log_odds(own**danger), log_odds(WEAK**danger)
    edge = np.digitize(log_odds(own) - log_odds(ranges[foe]), (-1.2, -0.5, 0, 0.5, 1.2)) * ~unread
    situation = [
        Term(numbered(spot, np.minimum(opponents, 5))),
        Term(spot, beats_all),
        Term(spot, all_weak),
        Term(numbered(spot, fine)),
        Term(numbered(spot, price, coarse)),
        Term(numbered(spot, np.digitize(pot, (4, 8, 16, 32, 64)), coarse)),
        Term(numbered(spot, texture[chose], category)),
        Term(numbered(their_line, coarse)),
        Term(numbered(spot, them, coarse)),
        Term(numbered(them, their_size, coarse)),
        Term(numbered(them, spot, edge)),
    ]
    habits = [
        Term(numbered(spot, me)),
        Term(numbered(spot, me), beats_all),
        Term(numbered(spot, me, np.digitize(own, (0.3, 0.5, 0.65, 0.8, 0.9)))),
    ]
    ahead, weak = made >= best[chose], top[chose] < WEAK
    stayed, raised, even = act != Act.FOLD, act == Act.RAISE, np.zeros(len(chose))
    return Decisions(
        me,
        hands.ref[hand[chose]],
        moves.street[chose].astype(np.int8),
        due > 0,
        pot,
        unread,
        ahead,
        fit_logistic(ahead, situation, beats_all, ridge=3),
        weak,
        fit_logistic(weak, situation, all_weak, ridge=3),
        wins[chose],
        (wins[chose].astype(np.float32) + would_win[chose]) / 2,
        stayed,
        fit_logistic(stayed, situation + habits, even, ridge=3),
        raised,
        fit_logistic(raised, situation + habits, even, ridge=3),
    )


def _texture(boards: Column, streets: Column) -> Column:
    """A class for the board so far: paired or not, three of a suit or not, and how high."""
    boards = np.where(np.arange(5) < np.array(BOARD_SIZES)[streets, None], boards, UNKNOWN)
    dealt, ranks = boards != UNKNOWN, boards >> 2
    held = np.bitwise_or.reduce(dealt << ranks.astype(np.int16), 1)
    paired = np.bitwise_count(held) < dealt.sum(1)
    suited = np.max([(dealt & (boards & 3 == suit)).sum(1) for suit in range(4)], 0) >= 3
    return numbered(paired, suited, np.digitize(held, (2 << TEN, 1 << ACE)))


def _read_ranges(
    moves: MoveColumns, player: Column, own: Column, game: Column, texture: Column
) -> tuple[Column, Column, Column]:
    """By move: ids for its betting line and bet size, and the player's expected percentile."""
    count = len(own)
    by_seat = np.argsort(moves.seat, kind="stable")
    choices = np.where(moves.act[by_seat] != Act.WAIT, np.arange(count), 0)
    before = np.empty(count, int)  # The seat's last choice before this move.
    before[by_seat] = by_seat[np.append(0, np.maximum.accumulate(choices)[:-1])]
    has_past = (moves.seat[before] == moves.seat) & (before < np.arange(count))

    def earlier(values: Column) -> Column:
        return np.where(has_past, values[before], NONE)

    action = numbered(game, moves.act, np.minimum(moves.raises, 2))
    line = numbered(action, earlier(action))
    long_line = numbered(action, earlier(line))
    of_pot = np.log2(np.maximum(moves.paid - moves.due, 0.01) / (moves.pot + moves.due + 0.01))
    of_pot = np.where(moves.act == Act.RAISE, np.clip(of_pot, -3, 3), 0).astype(np.float32)
    kind = numbered(moves.street > 0, moves.act, moves.raises > 0)
    size = numbered(kind, np.round(of_pot * 4))
    stake = np.round(np.log2(1 + moves.invested + moves.paid))
    habit = numbered(player, kind)
    z_score = of_pot - total_by(habit, of_pot) / total_by(habit)
    z_score /= np.sqrt(total_by(habit, z_score**2) / total_by(habit)) + 0.02
    terms = [
        Term(action),
        Term(long_line),
        Term(numbered(action, stake)),
        Term(numbered(action, texture)),
        Term(numbered(action, np.round(of_pot))),
        Term(habit),
        Term(habit, z_score),
        Term(numbered(habit, np.round(2 * z_score))),
        Term(numbered(player, size)),
        Term(numbered(player, line)),
    ]
    ranges = fit_logistic(own, terms, np.zeros(count), ridge=0.5)
    past = np.where(has_past, log_odds(ranges)[before], 0)
    terms = [
        Term(numbered(action, earlier(moves.street)), past),
        Term(line),
        Term(earlier(size) + 1),
    ]
    ranges = fit_logistic(own, [*terms, Term(habit, past)], log_odds(ranges), ridge=0.5)
    return line, size, np.clip(ranges, 0.05, 0.97)


def _river_strengths(sample: Sample, hands: Column) -> Column:
    """By seat and street: the strength on the river, had the board been dealt again from there on.

    The river's own column uses the real board, with any cards that never came drawn at random.
    """
    seats = sample.seats
    final = np.zeros((len(seats.hand), RIVER + 1), np.int32)
    for kind, rows in groups(sample.hands.deal[hands]):
        deal = sample.deals[kind]
        assert deal.variant is not None
        for some in batches(hands[rows], 1000):
            table = sample.table_of(some)
            holes = seats.cards[table, : deal.size]
            rng = np.random.default_rng(crc32(holes.tobytes()))
            for street, size in enumerate(BOARD_SIZES):
                played = (sample.hands.board_size[some] >= size) | (street == RIVER)
                boards = np.where(np.arange(5) < size, sample.hands.board[some[played]], UNKNOWN)
                places = np.ones((len(boards), UNKNOWN + 1))
                places[:, list(deal.deck)] = rng.random((len(boards), len(deal.deck)))
                for dead in (boards, *holes[played].transpose(1, 0, 2)):
                    np.put_along_axis(places, dead, 1, 1)
                boards = np.where(boards == UNKNOWN, places.argsort(1)[:, 4::-1], boards)
                final[table[played], street] = high(deal.variant, holes[played], boards[:, None])
    return final
