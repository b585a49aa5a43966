"""A seeded month of cash tables as site text, honest or with a fraud, and what that fraud took.

It works out rake and equity for itself, with none of the product's code. Amounts are in cents.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import cache
from math import floor

from builders.random_hands import DECK, best_high_value

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy"]
FRAUDS = ("skim", "jackpot", "nineteen", "cash-out", "change")
CHANGE_DAY = 18

SCHEDULE = """\
[[rake]]
site = "pokerstars"
players = [2, 4]
percent = 4.5
cap = 0.75
rounding = "half-even"
preflop = "never"
cash_out_fee = 1

[[rake]]
site = "pokerstars"
percent = 4.5
cap = 1.5
rounding = "half-even"
preflop = "never"
cash_out_fee = 1

[[rake]]
site = "ggpoker"
percent = 5
cap = 4
rounding = "down"
cash_out_fee = 1

[[fee]]
site = "ggpoker"
amount = 0.5
from_pot = 15
"""


def money(cents):
    return Decimal(cents).scaleb(-2)


@cache  # Months with one seed have the same cards, whatever their fraud.
def _value(*seven):
    return best_high_value(seven)


def _winners(holes, board):
    values = {name: _value(*hole, *board) for name, hole in holes.items()}
    return [name for name in holes if values[name] == max(values.values())]


@dataclass
class Theft:
    hand: str
    rule: str
    owed: dict  # By player, as the schedule has it.
    day: int

    @property
    def amounts(self):
        return {name: money(cents) for name, cents in self.owed.items()}


@dataclass
class Month:
    seed: int = 0
    fraud: str = ""
    days: range = range(1, 31)  # Of March 2024.
    hands_a_day: int = 20  # At each site.
    thefts: list = field(default_factory=list)
    hands: list = field(default_factory=list)

    def __post_init__(self):
        self.rng = random.Random(self.seed)
        for day in self.days:
            for is_gg in (False, True):
                seated = self.rng.sample(NAMES, 6 if day % 3 else 3)
                stacks = dict.fromkeys(seated, 5000 if is_gg else 1000)
                for number in range(self.hands_a_day):
                    self.hands.append(_Hand(self, is_gg, day, number, stacks).text())

    @property
    def text(self):
        return "\n\n".join(self.hands)

    def owed(self):
        total = Counter()
        for theft in self.thefts:
            total.update(theft.owed)
        return {name: money(cents) for name, cents in total.items()}


class _Hand:
    """One player raises and another calls, or all fold. Some end all-in on the turn."""

    def __init__(self, month, is_gg, day, number, stacks):
        self.month, self.rng, self.is_gg, self.day, self.stacks = (
            month,
            month.rng,
            is_gg,
            day,
            stacks,
        )
        self.big = big = 50 if is_gg else 10
        self.id = f"{'HD' if is_gg else ''}{200_000_000 + 10_000 * len(month.hands)}"
        for name in stacks:
            stacks[name] = 100 * big if stacks[name] < 60 * big else stacks[name]
        seated, button = list(stacks), number % len(stacks)
        self.order = seated[button + 1 :] + seated[: button + 1]
        cards = self.rng.sample(DECK, 5 + 2 * len(seated))
        self.board = cards[:5]
        self.holes = {name: cards[5 + 2 * n : 7 + 2 * n] for n, name in enumerate(self.order)}
        self.put = Counter({self.order[0]: big // 2, self.order[1]: big})
        time = datetime(2024, 3, day, 8) + timedelta(seconds=40 * number)
        game = f"Hold'em No Limit (${money(big // 2)}/${money(big)}"
        table = "NLHGold" if is_gg else "Lyra "
        self.lines = [
            f"Poker Hand #{self.id}: {game}) - {time:%Y/%m/%d %H:%M:%S}"
            if is_gg
            else f"PokerStars Hand #{self.id}:  {game} USD) - {time:%Y/%m/%d %H:%M:%S} ET",
            f"Table '{table}{day}' 6-max Seat #{button + 1} is the button",
            *(f"Seat {n}: {p} (${money(stacks[p])} in chips)" for n, p in enumerate(seated, 1)),
            f"{self.order[0]}: posts small blind ${money(big // 2)}",
            f"{self.order[1]}: posts big blind ${money(big)}",
            "*** HOLE CARDS ***",
        ]

    def text(self):
        turns = self.order[2:] + self.order[:2]
        if self.rng.random() < 0.1:
            self._steal(turns)
        else:
            self._contest(turns)
        for name, cents in self.put.items():
            self.stacks[name] -= cents
        return "\n".join(self.lines) + "\n"

    def _steal(self, turns):
        raiser, big = turns[0], self.big
        self.lines.append(f"{raiser}: raises ${money(2 * big)} to ${money(3 * big)}")
        self.lines += [f"{name}: folds" for name in turns[1:]]
        self.lines.append(f"Uncalled bet (${money(2 * big)}) returned to {raiser}")
        self.put[raiser] = big
        self._pay([raiser], saw_flop=False)

    def _contest(self, turns):
        rng, big, say = self.rng, self.big, self.lines.append
        pair = rng.sample(turns, 2)
        raiser, caller = sorted(pair, key=turns.index)
        for name in turns:
            if name == raiser:
                say(f"{name}: raises ${money(2 * big)} to ${money(3 * big)}")
            else:
                owes = money(3 * big - self.put[name])
                say(f"{name}: calls ${owes}" if name == caller else f"{name}: folds")
        self.put[raiser] = self.put[caller] = 3 * big
        pair.sort(key=self.order.index)
        self._street("FLOP", 3)
        self._bet(pair, rng.randint(2 * big, rng.choice((8, 8, 50)) * big))
        self._street("TURN", 4)
        seller = rng.choice(pair) if rng.random() < 0.06 else None
        if seller:
            self._bet(pair, min(self.stacks[name] - self.put[name] for name in pair))
            self.lines += [f"{seller}: Chooses to EV Cashout"] * self.is_gg
        else:
            self.lines += [f"{name}: checks" for name in pair]
        self._street("RIVER", 5)
        self.lines += [f"{name}: checks" for name in pair if not seller]
        say("*** SHOWDOWN ***" if self.is_gg else "*** SHOW DOWN ***")
        self.lines += [f"{name}: shows [{' '.join(self.holes[name])}]" for name in pair]
        holes = {name: self.holes[name] for name in pair}
        self._pay(_winners(holes, self.board), seller, seller and self._equity(holes, seller))

    def _street(self, name, size):
        groups = [self.board[:3]] if size == 3 else [self.board[: size - 1], [self.board[size - 1]]]
        self.lines.append(f"*** {name} *** " + " ".join(f"[{' '.join(g)}]" for g in groups))

    def _bet(self, pair, cents):
        for name, verb in zip(pair, ("bets", "calls"), strict=True):
            self.put[name] += cents
            all_in = " and is all-in" if self.put[name] == self.stacks[name] else ""
            self.lines.append(f"{name}: {verb} ${money(cents)}{all_in}")

    def _equity(self, holes, seller):
        seen = [*self.board[:4], *(card for hole in holes.values() for card in hole)]
        results = [_winners(holes, [*self.board[:4], card]) for card in DECK if card not in seen]
        return sum(Fraction(seller in won, len(won)) for won in results) / len(results)

    def _rake(self, pot, saw_flop, more_percent=0):
        if self.is_gg:
            return min(400, pot * (5 + more_percent) // 100)
        cap = 75 if len(self.order) < 5 else 150
        return min(cap, round(pot * (Fraction(9, 2) + more_percent) / 100)) if saw_flop else 0

    def _pay(self, winners, seller=None, equity=0, saw_flop=True):
        fraud, rng, pot = self.month.fraud, self.rng, self.put.total()
        rake = fair_rake = self._rake(pot, saw_flop)
        fee = fair_fee = 50 if self.is_gg and pot >= 1500 else 0
        chance = rng.random()  # Drawn for every hand, so that a fraud leaves the cards as they are.
        if fraud == "skim" and chance < 0.1 and saw_flop and not self.is_gg:
            rake += pot // 100
        elif fraud == "nineteen" and chance < 0.03 and saw_flop and not self.is_gg:
            rake = pot * 19 // 100
        elif fraud == "jackpot" and chance < 0.1:
            fee *= 10
        elif fraud == "change" and self.is_gg and self.day >= CHANGE_DAY:
            rake = self._rake(pot, saw_flop, 1)
        won = self._shared(pot - rake - fee, winners)
        if excess := rake + fee - fair_rake - fair_fee:
            order = sorted(winners, key=won.get, reverse=True)
            owed = {name: cents for name, cents in self._shared(excess, order).items() if cents}
            self._stole("fee" if fee > fair_fee else "rake", owed)
        sold = self._cash_out(seller, won, equity * (pot - rake - fee)) if seller else []
        for name, cents in won.items():
            self.stacks[name] += cents
            self.lines.append(f"{name} collected ${money(cents)} from pot")
        jackpot = f" | Jackpot ${money(fee)} | Bingo $0" if self.is_gg else ""
        total = f"Total pot ${money(pot)} | Rake ${money(rake)}{jackpot}"
        self.lines += [*sold, "*** SUMMARY ***", total]

    def _cash_out(self, seller, won, value):
        price = fair = floor(value * Fraction(99, 100))
        if not price:
            return []
        if self.month.fraud == "cash-out" and (seller in won or not self.is_gg) and price > 100:
            price //= 10
            self._stole("cash-out", {seller: fair - price})
        if not self.is_gg:
            won.pop(seller, None)
            self.stacks[seller] += price
            return [f"{seller} cashed out the hand for ${money(price)}"]
        change = price - won.get(seller, 0)
        self.stacks[seller] += change
        words = "Receives Cashout" if change > 0 else "Pays Cashout Risk"
        return [f"{seller}: {words} (${money(abs(change))})"]

    def _stole(self, rule, owed):
        self.month.thefts.append(Theft(self.id, rule, owed, self.day))

    @staticmethod
    def _shared(cents, names):
        each, odd = divmod(cents, len(names))
        return {name: each + (place < odd) for place, name in enumerate(names)}
