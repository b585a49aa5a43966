"""What `deal-bias` counts in the cards of one kind of deal, and what a fair deck would give."""

from collections.abc import Callable
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from cardspeak.domain.cards import JOKER, RANKS, SUITS, UNKNOWN
from cardspeak.domain.phrases import Phrase, say
from cardspeak.projections.leads.columns import Column, Numbers, numbered, rows_of
from cardspeak.projections.leads.sample import NEVER, DealKind, Sample
from cardspeak.projections.leads.strength import BOARD_SIZES, every_holding

TOP_PERCENTS = (1, 3, 10, 25, 50)
_CARDS = JOKER + 1


class Count(NamedTuple):
    """Observed and expected counts. Cards are drawn without replacement, so a sum of them varies
    no more than a binomial of these trials (Hoeffding, 1956)."""

    seen: Column
    expected: Column
    trials: Column


class Holdings(NamedTuple):
    """A row for each seat whose cards are a fair sample, or would be but for picking hands."""

    player: Column
    hand: Column  # By `HandRef.index`.
    deal: Column
    stake: Column  # The size of the player's result.
    cards: Column
    picked: Column  # The hand looks selected for its action.
    whole: Column  # Every seat of the hand is a fair sample, so its board can be tested.
    paired: Column  # This and the next two are a `Count` of board cards that pair the holding.
    paired_expected: Column
    paired_trials: Column


class Tally(NamedTuple):
    """Categories that are counted together, in some holdings."""

    family: str  # The family of tests, for the Bonferroni correction.
    picked: bool
    names: list[Phrase]
    # Given each row's group and the number of groups, the sums by group and category.
    summing: Callable[[Holdings, Column, int], Count]
    overall: bool = True
    by_player: bool = True
    sampled: float = np.inf  # The size of the simulation that estimated the fair probabilities.
    most: Numbers = np.inf  # By category: the most trials in one hand, at all its seats together.

    def rows_in(self, holdings: Holdings) -> Column:
        on_board = self.family in ("boards", "pairing")
        return holdings.whole if on_board else holdings.picked == self.picked

    def sums(self, holdings: Holdings, group: Column, groups: int) -> Column:
        """An array of what was seen, expected and tried, each by group and category."""
        return np.array(np.broadcast_arrays(*self.summing(holdings, group, groups)), float)


@cache
def tallies_of(deal: DealKind) -> list[Tally]:
    """The tallies of holdings. `of_boards` counts one more, which needs whole hands."""
    kinds = of_kinds(deal)
    tallies = [kinds, _of_cards(deal), *([_starting_hands(deal)] if deal.size == 2 else [])]
    if deal.variant is None:
        return tallies
    pairing = Tally("pairing", False, [say("leads.pairing")], _sum_pairing)
    return [
        *tallies,
        pairing,
        _suits_within_ranks(deal),
        kinds._replace(picked=True, overall=False),
    ]


def _sizes(group: Column, groups: int) -> Column:
    return np.bincount(group, minlength=groups)[:, None]


def _histogram(values: Column, kinds: int, group: Column, groups: int) -> Column:
    """By group: how often each value comes in its rows."""
    cells = group[:, None] * kinds + values
    return np.bincount(cells.ravel(), minlength=groups * kinds).reshape(groups, kinds)


def of_kinds(deal: DealKind) -> Tally:
    """Counts the game's kinds of holding, such as pairs, and its strongest holdings."""
    fair = every_holding(np.array(deal.deck, np.uint8), deal.size)
    points, named = deal.classify(fair)
    cuts = np.percentile(points, [100 - top for top in TOP_PERCENTS])
    names = [say("leads.top", percent=top) for top in TOP_PERCENTS] + [name for name, _ in named]

    def by_kind(points: Column, named: list[tuple[Phrase, Column]]) -> list[Column]:
        return [*(points >= cut for cut in cuts), *(held for _, held in named)]

    # Simulated probabilities are smoothed, since a kind that never came up is still possible.
    sampled = np.inf if deal.size == 2 else len(fair)
    chances = np.mean(by_kind(points, named), 1) + 1 / sampled

    def summing(holdings: Holdings, group: Column, groups: int) -> Count:
        held = by_kind(*deal.classify(holdings.cards[:, : deal.size]))
        seen = np.stack([np.bincount(group[each], minlength=groups) for each in held], 1)
        return Count(seen, _sizes(group, groups) * chances, _sizes(group, groups))

    return Tally("kinds", False, names, summing, sampled=sampled)


def _of_cards(deal: DealKind) -> Tally:
    names, sets, members = _card_sets(deal)

    def summing(holdings: Holdings, group: Column, groups: int) -> Count:
        cards = _histogram(holdings.cards[:, : deal.size], _CARDS, group, groups)
        rows = _sizes(group, groups)
        expected = rows * (deal.size * members / len(deal.deck))
        return Count(cards @ sets.T.astype(float), expected, rows * np.minimum(deal.size, members))

    return Tally("cards", False, names, summing, most=members)


def _starting_hands(deal: DealKind) -> Tally:
    ways = len(deal.deck) * (len(deal.deck) - 1) / 2
    hands = [
        (RANKS[upper] + RANKS[lower] + mark, (upper * 13 + lower) * 2 + (mark == "s"), count / ways)
        for lower, upper in combinations_with_replacement(range(deal.deck[0] >> 2, 13), 2)
        for mark, count in ((("", 6),) if lower == upper else (("s", 4), ("o", 12)))
    ]
    names, codes, chances = zip(*hands, strict=True)

    def summing(holdings: Holdings, group: Column, groups: int) -> Count:
        one, other = holdings.cards[:, :2].T.astype(np.int16)
        suited = (one ^ other) & 3 == 0
        held = ((np.maximum(one, other) >> 2) * 13 + (np.minimum(one, other) >> 2)) * 2 + suited
        seen = _histogram(held[:, None], 2 * 13 * 13, group, groups)[:, codes]
        return Count(seen, _sizes(group, groups) * chances, _sizes(group, groups))

    return Tally("hands", False, [say("leads.starting-hand", hand=each) for each in names], summing)


def _suits_within_ranks(deal: DealKind) -> Tally:
    """Counts each card given its rank. Picking hands favours high cards, but never a suit."""

    def summing(holdings: Holdings, group: Column, groups: int) -> Count:
        cards = _histogram(holdings.cards[:, : deal.size], _CARDS, group, groups)[:, deal.deck]
        same_rank = cards.reshape(groups, len(deal.deck) // 4, 4).sum(2).repeat(4, 1)
        return Count(cards, same_rank / 4, same_rank)

    return Tally("cards", True, _card_sets(deal)[0][: len(deal.deck)], summing, by_player=False)


def _sum_pairing(holdings: Holdings, group: Column, groups: int) -> Count:
    columns = holdings.paired, holdings.paired_expected, holdings.paired_trials
    return Count(*(np.bincount(group, column, groups)[:, None] for column in columns))


def holdings_in(sample: Sample) -> tuple[Holdings, Column]:
    """The holdings that can be tested, and their seats."""
    seats, quality, deal = sample.seats, sample.quality, sample.hands.deal[sample.seats.hand]
    is_poker = np.array([kind.variant is not None for kind in sample.deals])[deal]
    usable, picked = quality.trusted & ~quality.picked_for_player, quality.picked_for_action
    whole = is_poker & (np.bincount(seats.hand, ~usable | picked) == 0)[seats.hand]
    paired = np.zeros((3, len(deal)))
    for kind in np.unique(deal[whole]).tolist():
        rows = np.flatnonzero(whole & (deal == kind))
        paired[:, rows] = _pairing(sample, sample.deals[kind], rows)
    hand, rows = sample.hands.ref[seats.hand], np.flatnonzero(usable & (is_poker | ~picked))
    columns = seats.player, hand, deal, np.abs(seats.net), seats.cards, picked, whole
    counts = paired[0].astype(np.int8), paired[1], paired[2].astype(np.int8)
    return rows_of(Holdings(*columns, *counts), rows), rows


def _cards_left(deal: DealKind, players: Column) -> Column:
    """By hand and board card: the cards that it could be. Play decides whether a card comes but
    not which, so its probability depends only on these."""
    left = (len(deal.deck) - deal.size * players)[:, None] - np.arange(5, dtype=np.int32)
    return np.asarray(np.maximum(left, 1))


def _pairing(sample: Sample, deal: DealKind, rows: Column) -> Count:
    """Counts the board cards that pair each of these seats, which are all those of their hands."""
    seats, hands = sample.seats, sample.hands
    hand, cards = seats.hand[rows], seats.cards[rows, : deal.size]
    ranks = np.bitwise_or.reduce(1 << (cards >> 2).astype(np.int16), 1)
    table = numbered(hand)
    undealt = 4 - _histogram(cards >> 2, 13, table, int(table.max()) + 1)
    outs = ((ranks[:, None] >> np.arange(13) & 1) * undealt[table]).sum(1)
    seen = np.array([*BOARD_SIZES, 0])[seats.last_street[rows]]
    to_the_end = (seats.folded[rows] == NEVER) & (seats.last_street[rows] >= 0)
    dealt = np.arange(5) < np.where(to_the_end, hands.board_size[hand], seen)[:, None]
    hits = ranks[:, None] >> (hands.board[hand] >> 2) & 1 > 0
    outs_left = outs[:, None] - (hits.cumsum(1, np.int8) - hits)
    chances = outs_left / _cards_left(deal, hands.size[hand])
    return Count((hits & dealt).sum(1), (chances * dealt).sum(1), dealt.sum(1))


def board_names(deal: DealKind) -> list[Phrase]:
    return _card_sets(deal)[0]


def of_boards(sample: Sample, deal: DealKind, hands: Column) -> Column:
    """Counts board cards in hands with every card known, in the shape of `Tally.sums` by hand."""
    table, sets = sample.table_of(hands), _card_sets(deal)[1].T.astype(float)
    boards, each = sample.hands.board[hands], np.arange(len(hands))
    undealt = np.zeros((len(hands), _CARDS))
    undealt[:, deal.deck] = 1
    undealt[each[:, None], sample.seats.cards[table, : deal.size].reshape(len(hands), -1)] = 0
    seen, expected = np.zeros((2, len(hands), _CARDS))
    for card, left in zip(boards.T, _cards_left(deal, sample.hands.size[hands]).T, strict=True):
        expected += undealt * ((card != UNKNOWN) / left)[:, None]
        seen[each, card], undealt[each, card] = 1, 0
    trials = (boards != UNKNOWN).sum(1)[:, None]
    return np.array(np.broadcast_arrays(seen @ sets, expected @ sets, trials), float)


@cache
def _card_sets(deal: DealKind) -> tuple[list[Phrase], Column, Column]:
    """A deck's cards, ranks, suits and jokers: each set's name, its mask of cards, and its size."""
    cards = np.arange(JOKER + 1)
    plain = cards < UNKNOWN
    named = [
        *(
            (say("leads.card", card=RANKS[card >> 2] + SUITS[card & 3]), cards == card)
            for card in range(UNKNOWN)
        ),
        *((say("leads.rank", rank=name), cards >> 2 == rank) for rank, name in enumerate(RANKS)),
        *((say(f"leads.suit-{name}"), plain & (cards & 3 == n)) for n, name in enumerate(SUITS)),
        (say("leads.joker"), cards == JOKER),
    ]
    dealt = [(name, members) for name, members in named if members[list(deal.deck)].any()]
    sets = np.array([members for _, members in dealt])
    return [name for name, _ in dealt], sets, sets[:, list(deal.deck)].sum(1)
