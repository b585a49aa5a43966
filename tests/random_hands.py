"""Random legal poker hands, played and paid by a dealer that shares no code with the product."""

from collections import Counter
from itertools import combinations

from support import phh

RANKS = "23456789TJQKA"
VARIANTS = [limit + game for limit in "NPF" for game in ("T", "S", "O", "O/8")]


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


class Dealer:
    def __init__(self, rng):
        self.rng, self.variant = rng, rng.choice(VARIANTS)
        self.omaha = "O" in self.variant
        held = rng.choice([4, 4, 5, 6]) if self.omaha else 2
        deck = [r + s for r in RANKS[4 * ("S" in self.variant) :] for s in "cdhs"]
        rng.shuffle(deck)
        self.count = count = rng.randint(2, min(10, (len(deck) - 5) // held))
        self.holes = [[deck.pop() for _ in range(held)] for _ in range(count)]
        self.board, self.stub = deck[:5], deck[5:]
        self.stacks = [rng.randint(1, rng.choice([12, 60, 300, 2000])) for _ in range(count)]
        self.ante = rng.choice([0, 0, 1, 3])
        self.blinds = [5, 10] + [20] * (count > 3 and self.variant[0] != "F" and rng.random() < 0.2)
        self.antes = [min(self.ante, stack) for stack in self.stacks]
        self.behind = [stack - ante for stack, ante in zip(self.stacks, self.antes, strict=True)]
        self.total = [0] * count
        self.live = list(range(count))
        self.actions = []
        self._play()

    def _put(self, bets, seat, to):
        chips = min(to - bets[seat], self.behind[seat])
        bets[seat] += chips
        self.total[seat] += chips
        self.behind[seat] -= chips

    def _play(self):
        bets = [0] * self.count
        posters = [1, 0] if self.count == 2 else range(self.count)
        for seat, blind in zip(posters, self.blinds, strict=False):
            self._put(bets, seat, blind)
        first = 1 if self.count == 2 else len(self.blinds) % self.count
        price = max([10, *bets])
        self._round(bets, price, first, 10, short=15 - sum(bets[:2]))
        for street, cards in enumerate((self.board[:3], self.board[3:4], self.board[4:]), 1):
            if len(self.live) > 1:
                self.actions.append("d db " + "".join(cards))
                size = 20 if self.variant[0] == "F" and street > 1 else 10
                self._round([0] * self.count, 0, 0, size)
        if len(self.live) > 1:
            self.actions += [f"p{s + 1} sm {''.join(self.holes[s])}" for s in self.live]

    def _round(self, bets, price, seat, size, short=0):
        faced, raises, last_full, fixed = {}, int(price > 0), price, self.variant[0] == "F"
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

    def _fives(self, seat):
        if not self.omaha:
            return combinations(self.holes[seat] + self.board, 5)
        twos = combinations(self.holes[seat], 2)
        return [two + three for two in twos for three in combinations(self.board, 3)]

    def finishing_stacks(self):
        stacks = list(self.behind)
        put = [ante + total for ante, total in zip(self.antes, self.total, strict=True)]
        top = put.index(max(put))
        stacks[top] += put[top] - sorted(put)[-2]
        put[top] = sorted(put)[-2]
        highs = {
            s: max(five_card_value(f, "S" in self.variant) for f in self._fives(s))
            for s in self.live
        }
        lows = {
            s: max(filter(None, map(low_value, self._fives(s))), default=None) for s in self.live
        }
        below = 0
        for level in sorted({put[seat] for seat in self.live}):
            pot = sum(min(chips, level) - min(chips, below) for chips in put)
            field = [seat for seat in self.live if put[seat] >= level]
            halves = [{s: highs[s] for s in field}]
            if "/8" in self.variant and any(lows[s] for s in field):
                halves.append({s: lows[s] for s in field if lows[s]})
            for n, values in enumerate(halves):
                half = (pot + len(halves) - 1 - n) // len(halves)
                winners = [s for s in values if values[s] == max(values.values())]
                for place, winner in enumerate(winners):
                    stacks[winner] += half // len(winners) + (place < half % len(winners))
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
            **fields,
        )


def incident(rng, dealer):
    """Any incident line at all, apt or not."""
    player = f"p{rng.randint(1, dealer.count)}"
    held = rng.choice(dealer.holes[int(player[1:]) - 1])
    spare = dealer.stub.pop() if dealer.stub else rng.choice(dealer.board)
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
            f"d burn {rng.choice(dealer.board)}",
            "d noburn",
            f"d noburn {rng.choice(dealer.board[:3])} {spare}",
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


def many(texts):
    return "\n".join(f"[{number}]\n{text}" for number, text in enumerate(texts, 1))
