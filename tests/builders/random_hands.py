"""Random legal poker hands, played and paid by a dealer that shares no code with the product."""

from collections import Counter
from functools import partial
from itertools import combinations

from support import phh

RANKS = "23456789TJQKA"
DECK = [rank + suit for rank in RANKS for suit in "cdhs"]
VARIANTS = [limit + game for limit in "NPF" for game in ("T", "S", "O", "O/8")]
# Each game's cards, and when and how many are discarded: before the flop (1) or the turn (2).
MORE_FLOP_GAMES = {
    "C": (5, 0, 0),
    "C/8": (5, 0, 0),
    "P": (3, 1, 1),
    "CP": (3, 2, 1),
    "I": (4, 2, 2),
}


def five_card_value(five, short_deck):
    ranks = Counter(RANKS.index(card[0]) for card in five)
    order = sorted(ranks, key=lambda rank: (ranks[rank], rank), reverse=True)
    shape = sorted(ranks.values(), reverse=True)
    if order == ([12, 7, 6, 5, 4] if short_deck else [12, 3, 2, 1, 0]):
        order = [*order[1:], order[4] - 1]
    straight = len(order) == 5 and order[0] - order[4] == 4
    flush = len({card[1] for card in five}) == 1
    classes = [
        (8, straight and flush),
        (7, shape[0] == 4),
        (5 if short_deck else 6, shape == [3, 2]),
        (6 if short_deck else 5, flush),
        (4, straight),
        (3, shape[0] == 3),
        (2, shape == [2, 2, 1]),
        (1, shape[0] == 2),
        (0, True),
    ]
    return next(place for place, holds in classes if holds), order


def low_value(five):
    ranks = {(RANKS.index(card[0]) + 1) % 13 for card in five}
    return [-rank for rank in sorted(ranks)[::-1]] if len(ranks) == 5 and max(ranks) < 8 else None


def ace_to_five_value(cards):
    """Fewer of a kind is better, and then lower ranks. This also orders up cards."""
    ranks = Counter((RANKS.index(card[0]) + 1) % 13 for card in cards)
    order = sorted(ranks, key=lambda rank: (ranks[rank], rank), reverse=True)
    return [-count for count in sorted(ranks.values(), reverse=True)], [-rank for rank in order]


def deuce_to_seven_value(five):
    place, order = five_card_value(five, False)
    if sorted(card[0] for card in five) == list("2345A"):  # Ace high, and no straight.
        place, order = 5 if len({card[1] for card in five}) == 1 else 0, [12, 3, 2, 1, 0]
    return -place, [-rank for rank in order]


def badugi_value(cards, ranks="A23456789TJQK"):
    return max(
        (size, [-rank for rank in sorted((ranks.index(card[0]) for card in some), reverse=True)])
        for size in range(1, 5)
        for some in combinations(cards, size)
        if len({card[0] for card in some}) == len({card[1] for card in some}) == size
    )


def high_value(five):
    return five_card_value(five, False)


def best_high_value(cards):
    return max(map(high_value, combinations(cards, 5)))


def ace_high_badugi_value(cards):
    return badugi_value(cards, RANKS)


# Each game's cards, its draws, and how each half is won.
DRAW_GAMES = {
    "5CD": (5, 1, [high_value]),
    "2L1D": (5, 1, [deuce_to_seven_value]),
    "2L3D": (5, 3, [deuce_to_seven_value]),
    "AL1D": (5, 1, [ace_to_five_value]),
    "AL3D": (5, 3, [ace_to_five_value]),
    "B": (4, 3, [badugi_value]),
    "B2": (5, 3, [deuce_to_seven_value, ace_high_badugi_value]),
    "BA": (5, 3, [ace_to_five_value, badugi_value]),
}
STUD_GAMES = {"7S": [high_value], "7S/8": [high_value, low_value], "R": [ace_to_five_value]}
GAMES = ["T", "S", "O", "O/8", *MORE_FLOP_GAMES, *STUD_GAMES, *DRAW_GAMES]


def deal(rng, game):
    """A hand of any game, under any limit and on any number of boards that it allows."""
    if game in STUD_GAMES:
        return StudDealer(rng, "F" + game)
    variant = rng.choice("NPF") + game
    if game in DRAW_GAMES:
        return DrawDealer(rng, variant)
    return Dealer(rng, variant, boards=1 if game in ("C", "C/8") else rng.choice([1, 2]))


class Dealer:
    """A flop game. `holes` is the first deal, and `hands` what each player ends with."""

    def __init__(self, rng, variant=None, boards=1):
        self.rng, self.variant = rng, variant or rng.choice(VARIANTS)
        self.game, self.fields = self.variant[1:], {"_boards": 2} if boards == 2 else {}
        self.omaha = self.game in ("O", "O/8", "C", "C/8")
        held = rng.choice([4, 4, 5, 6]) if "O" in self.game else 2
        held, self.discard_street, self.discards = MORE_FLOP_GAMES.get(self.game, (held, 0, 0))
        deck = self._shuffled()
        self._seat(deck, held, min(10, (len(deck) - 5 * boards) // held))
        self.boards = [deck[5 * n : 5 * n + 5] for n in range(boards)]
        self.board, self.stub = self.boards[0], deck[5 * boards :]
        self._play()

    def _shuffled(self):
        deck = [r + s for r in RANKS[4 * (self.game == "S") :] for s in "cdhs"]
        self.rng.shuffle(deck)
        return deck

    def _seat(self, deck, held, most):
        rng = self.rng
        self.count = count = rng.randint(2, most)
        self.holes = [[deck.pop() for _ in range(held)] for _ in range(count)]
        self.hands = [list(cards) for cards in self.holes]
        self.stacks = [rng.randint(1, rng.choice([12, 60, 300, 2000])) for _ in range(count)]
        self.ante = rng.choice([0, 0, 1, 3])
        self.blinds = [5, 10] + [20] * (count > 3 and self.variant[0] != "F" and rng.random() < 0.2)
        self.antes = [min(self.ante, stack) for stack in self.stacks]
        self.behind = [stack - ante for stack, ante in zip(self.stacks, self.antes, strict=True)]
        self.total = [0] * count
        self.live = list(range(count))
        self.actions = []

    def _put(self, bets, seat, to):
        chips = min(to - bets[seat], self.behind[seat])
        bets[seat] += chips
        self.total[seat] += chips
        self.behind[seat] -= chips

    def _play(self):
        early = self.game in ("C", "C/8")
        self.actions += [f"d db {self.board[0]}"] * early
        self._first_round()
        for street, (start, end) in enumerate(((early, 3), (3, 4), (4, 5)), 1):
            if len(self.live) > 1:
                if street == self.discard_street:
                    for seat in self.rng.sample(self.live, len(self.live)):
                        self._discard(seat, self.discards)
                self.actions += ["d db " + "".join(board[start:end]) for board in self.boards]
                size = 20 if self.variant[0] == "F" and street > 1 else 10
                self._round([0] * self.count, 0, 0, size)
        self._show()

    def _first_round(self):
        bets = [0] * self.count
        posters = [1, 0] if self.count == 2 else range(self.count)
        for seat, blind in zip(posters, self.blinds, strict=False):
            self._put(bets, seat, blind)
        first = 1 if self.count == 2 else len(self.blinds) % self.count
        price = max([10, *bets])
        self._round(bets, price, first, 10, short=15 - sum(bets[:2]))

    def _discard(self, seat, count):
        cards = self.rng.sample(self.hands[seat], count)
        self.hands[seat] = [card for card in self.hands[seat] if card not in cards]
        self.actions.append(f"p{seat + 1} sd {''.join(cards)}".strip())
        return cards

    def _give(self, seat, cards):
        self.hands[seat] += cards
        self.actions += [f"d dh p{seat + 1} {''.join(cards)}"] * bool(cards)

    def _show(self):
        if len(self.live) > 1:
            self.actions += [f"p{s + 1} sm {''.join(self.hands[s])}" for s in self.live]

    def _round(self, bets, price, seat, size, short=0, opened_by=None):
        faced, raises, last_full, fixed = {}, int(price > 0), price, self.variant[0] == "F"
        if opened_by is not None:  # In stud. A bring-in is no bet, and has no option.
            faced, raises, last_full = {opened_by: price}, price // size, price // size * size
        while len(self.live) > 1:
            able = [s for s in self.live if self.behind[s]]
            due = [s for s in able if faced.get(s, -1) < price]
            if not due or (len(able) == 1 and bets[able[0]] >= max(bets[s] for s in self.live)):
                return
            seat = min(due, key=lambda s: (s - seat) % self.count)
            all_in = bets[seat] + self.behind[seat]
            reopened = seat not in faced or (price - faced[seat]) * (1 + fixed) >= size
            capped = fixed and raises >= 4
            roll = self.rng.random()
            if roll < 0.3 and all_in > price and reopened and not capped:
                pot = sum(self.total) + sum(self.antes) + short + price - bets[seat]
                most = {"N": all_in, "P": price + pot}.get(self.variant[0])
                to = (
                    last_full + size
                    if fixed
                    else self.rng.randint(price + size, max(most, price + size))
                )
                to = min(to, all_in)
                if not fixed:
                    size = max(size, to - price)
                elif 2 * (to - last_full) >= size:
                    if opened_by is not None and not raises:  # A completion reopens for all.
                        faced = {}
                    last_full, raises = to, raises + 1
                price = to
                self.actions.append(f"p{seat + 1} cbr {to}")
                self._put(bets, seat, to)
            elif roll > 0.75 and bets[seat] < price:
                self.actions.append(f"p{seat + 1} f")
                self.live.remove(seat)
            else:
                self.actions.append(f"p{seat + 1} cc")
                self._put(bets, seat, price)
            faced[seat] = price
            seat = (seat + 1) % self.count

    def _fives(self, seat, board):
        if not self.omaha:
            return combinations(self.hands[seat] + board, 5)
        twos = combinations(self.hands[seat], 2)
        return [two + three for two in twos for three in combinations(board, 3)]

    def _values(self):
        """How each half of a pot is won."""
        high = partial(five_card_value, short_deck=self.game == "S")
        return [high, low_value] if "/8" in self.game else [high]

    def _best(self, value, seat, board):
        return max(filter(None, map(value, self._fives(seat, board))), default=None)

    def _winners(self, field, board):
        """Each half's winners, in the order that odd chips reach them."""
        halves = [{s: self._best(value, s, board) for s in field} for value in self._values()]
        tops = [max(filter(None, half.values()), default=0) for half in halves]
        return [
            [s for s in field if half[s] == top] for half, top in zip(halves, tops, strict=True)
        ]

    def finishing_stacks(self):
        stacks = list(self.behind)
        put = [ante + total for ante, total in zip(self.antes, self.total, strict=True)]
        top = put.index(max(put))
        stacks[top] += put[top] - sorted(put)[-2]
        put[top] = sorted(put)[-2]
        below = 0
        for level in sorted({put[seat] for seat in self.live}):
            pot = sum(min(chips, level) - min(chips, below) for chips in put)
            field = [seat for seat in self.live if put[seat] >= level]
            for board, part in shared(pot, self.boards):
                halves = filter(None, self._winners(field, board)) if field[1:] else [field]
                for winners, half in shared(part, list(halves)):
                    for winner, chips in shared(half, winners):
                        stacks[winner] += chips
            below = level
        return stacks

    def text(self, actions=None, holes=None, **fields):
        return phh(
            *(self.actions if actions is None else actions),
            variant=self.variant,
            stacks=self.stacks,
            blinds=self.blinds,
            holes=["".join(cards) for cards in holes or self.holes],
            antes=[self.ante] * self.count,
            ante_trimming_status=True,
            **self.fields | fields,
        )


class DrawDealer(Dealer):
    def __init__(self, rng, variant):
        self.rng, self.variant, self.game, self.fields = rng, variant, variant[1:], {}
        held, draws, self.halves = DRAW_GAMES[self.game]
        self.stub, self.board, self.boards = self._shuffled(), [], [[]]
        self._seat(self.stub, held, 7)
        self._first_round()
        self.muck = []
        for draw in range(1, draws + 1):
            if len(self.live) > 1:
                self._draw(held)
                big = variant[0] == "F" and 2 * draw > draws
                self._round([0] * self.count, 0, 0, 20 if big else 10)
        self._show()

    def _draw(self, held):
        discards, at_once = {}, self.rng.random() < 0.5
        for seat in self.live:
            discards[seat] = self._discard(seat, self.rng.randint(0, held))
            if at_once:
                self._replace(seat, discards[seat])
        for seat in () if at_once else self.live:
            self._replace(seat, discards[seat])

    def _replace(self, seat, discards):
        if len(self.stub) < len(discards):
            self.stub, self.muck = self.rng.sample(self.muck, len(self.muck)) + self.stub, []
        self._give(seat, [self.stub.pop() for _ in discards])
        self.muck += discards

    def _values(self):
        return self.halves

    def _fives(self, seat, board):
        return [self.hands[seat]]

    def _winners(self, field, board):
        return sorted(super()._winners(field, board), key=lambda winners: winners[0])


class StudDealer(Dealer):
    def __init__(self, rng, variant):
        self.rng, self.variant, self.game, self.omaha = rng, variant, variant[1:], False
        self.stub, self.board, self.fields = self._shuffled(), [], {"bring_in": 3}
        self._seat(self.stub, 3, 8)
        self.blinds, self.boards = [0, 0], [self.board]
        self._third_street()
        for street in range(4, 8):
            if len(self.live) < 2:
                break
            if len(self.stub) < len(self.live):
                self.board.append(self.stub.pop())
                self.actions.append(f"d db {self.board[0]}")
            for seat in () if self.board else self.live:
                self._give(seat, [self.stub.pop()])
            opener = max(self.live, key=self._showing)
            self._round([0] * self.count, 0, opener, 10 if street == 4 else 20)
        self._show()

    def _height(self, card, ace_low):
        return (RANKS.index(card[0]) + ace_low) % 13, card[1]

    def _third_street(self):
        razz, bets = self.game == "R", [0] * self.count
        low = (max if razz else min)(self.live, key=lambda s: self._height(self.hands[s][2], razz))
        able = sorted(
            (s for s in self.live if self.behind[s]), key=lambda s: (s - low) % self.count
        )
        while len(able) > 1 and able[0] != low and self.rng.random() < 0.3:
            self.actions.append(f"p{able[0] + 1} f")
            self.live.remove(able.pop(0))
        if len(able) < 2:
            return
        to = 10 if self.behind[able[0]] >= 10 and self.rng.random() < 0.2 else 3
        self.actions.append(f"p{able[0] + 1} " + ("cbr 10" if to == 10 else "pb"))
        self._put(bets, able[0], to)
        self._round(bets, to, able[1], 10, opened_by=able[0])

    def _showing(self, seat):
        up, razz = self.hands[seat][2:6], self.game == "R"
        top_suit = max(self._height(card, razz) for card in up)[1]
        if razz:
            return ace_to_five_value(up), top_suit
        ranks = Counter(RANKS.index(card[0]) for card in up)
        order = sorted(ranks, key=lambda rank: (ranks[rank], rank), reverse=True)
        return sorted(ranks.values(), reverse=True), order, top_suit

    def _values(self):
        return STUD_GAMES[self.game]

    def _winners(self, field, board):
        def top_card(value, seat):
            best = self._best(value, seat, board)
            ace_low = value is not high_value or (best[0] in (4, 8) and best[1][0] == 3)
            return max(
                sorted((self._height(card, ace_low) for card in five), reverse=True)
                for five in self._fives(seat, board)
                if value(five) == best
            )

        halves = zip(self._values(), super()._winners(field, board), strict=True)
        return [
            sorted(seats, key=partial(top_card, value), reverse=True) for value, seats in halves
        ]


def shared(chips, among):
    """Each with its share, where the first get the odd chips."""
    each, odd = divmod(chips, len(among))
    return [(taker, each + (place < odd)) for place, taker in enumerate(among)]


def incident(rng, dealer):
    """Any incident line at all, apt or not."""
    player = f"p{rng.randint(1, dealer.count)}"
    held = rng.choice(dealer.holes[int(player[1:]) - 1])
    board = dealer.board or dealer.holes[0]
    spare = dealer.stub.pop() if dealer.stub else rng.choice(board)
    cause = rng.choice(
        ["boxed-cards", "wrong-seat", "extra-hand", "missed-seat", "wrong-count", "other"]
    )
    chips = rng.choice([4, 10, 14, 17, 20, 35, 80, 500])
    return rng.choice(
        [
            f"d misdeal {cause}",
            f"{player} report {cause}",
            f"d boxed {spare}",
            f"d exposed {player} {held} {spare}",
            f"d exposed {player} {held}",
            f"d kill {player} {rng.choice(['penalty', 'absent', 'mucked', 'wrong-count'])}",
            "d fouled",
            f"d burn {rng.choice(board)}",
            "d noburn",
            f"d noburn {rng.choice(board[:3])} {spare}",
            f"d premature {spare}",
            f"{player} say {rng.choice(['fold', 'check', 'call', 'raise', 'all-in'])}",
            f"{player} say raise {chips}",
            f"{player} push {chips}",
            f"{player} push {chips} {rng.choice([5, 50])}",
            f"{player} early {rng.choice(['f', 'cc', f'cbr {chips}'])}",
            f"{player} timeout",
            f"{player} disconnect",
            f"{player} sm",
            f"{player} sm -",
        ]
    )


def with_incidents(rng, dealer, **fields):
    actions, holes = list(dealer.actions), [list(cards) for cards in dealer.holes]
    if rng.random() < 0.2 and dealer.stub:
        rng.choice(holes).append(dealer.stub.pop())
        actions = [
            line.partition(" sm")[0] + " sm -" if " sm" in line else line for line in actions
        ]
    for _ in range(rng.randint(1, 4)):
        actions.insert(rng.randint(0, len(actions)), incident(rng, dealer))
    rules = {
        "extends": rng.choice(["live", "live", "online"]),
        "disconnect": rng.choice(["timeout", "all-in"]),
        "timeout": rng.choice(["check-fold", "fold"]),
    }
    return dealer.text(actions, holes, _rules=rules, **fields)
