"""A seeded multi-table tournament as PokerStars text, with its summary and its schedule.

The players only shove or fold. The dealer shares no code with the product, and can plant one fraud.
"""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import groupby
from pathlib import Path

from builders.random_hands import DECK, best_high_value

NUMBER, STACK, SEATS, ADD_ON = "3001", 1500, 6, 2000
PRIZE, BOUNTY, FEE = 500, 500, 100  # In cents.
PAYOUTS = (40, 25, 15, 12, 8)
BLINDS = (20, 30, 50, 80, 100, 150, 200, 300, 400, 600, 800, 1200, 2000, 4000)
OPEN_ROUNDS, LEVEL_ROUNDS, ROUND_SECONDS = 8, 6, 70
# Each fraud, and the rule that finds it.
FRAUDS = {
    "lost-at-move": "stack-continuity",
    "minted": "stack-continuity",
    "minted-round": "stack-continuity",
    "first-stack": "chip-total",
    "blinds-fall": "blind-level",
    "short-prize": "prize",
    "short-bounty": "bounty",
    "head": "bounty",
    "split": "bounty",
    "place": "finish-place",
}


def dollars(cents):
    return f"${cents // 100}.{cents % 100:02}"


def ordinal(place):
    ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{ending}"


@dataclass(eq=False)
class Entry:
    name: str
    number: int = 1
    chips: int = STACK
    head: int = BOUNTY
    place: int = 0
    prize: int = 0


@dataclass
class Table:
    number: int
    seats: dict = field(default_factory=dict)
    button: int = 0
    dealt: set = field(default_factory=set)  # Who was in its last hand.
    big_blind: int = 0


@dataclass
class Tournament:
    seed: int
    players: int = 24
    bounties: str = "progressive"  # Or "fixed", or "" for none.
    rebuys: bool = False
    re_entries: bool = False
    every_number: bool = False  # The site numbers no other hands meanwhile.
    fraud: str = ""

    def __post_init__(self):
        self.rng = random.Random(self.seed)
        self.planted = None  # The player, and the amount.
        self.hands = []  # Each one's text, and its players' cards.
        self.entries = [Entry(f"Player {chr(65 + n % 26)}{n}") for n in range(self.players)]
        self.sold = {"rebuy": 0, "add_on": 0}
        self.round, self.hand_number = 0, 250_000_000_000
        self.tables = [Table(n + 1) for n in range(-(-self.players // SEATS))]
        for n, entry in enumerate(self.entries):
            self._seat(entry, self.tables[n % len(self.tables)])
        if self._plants("first-stack", self.entries[-1], 250):
            self.entries[-1].chips += 250
        while len(self.left) > 1:
            self._play_a_round()

    @property
    def left(self):
        return [entry for table in self.tables for entry in table.seats.values()]

    @property
    def pool(self):
        return PRIZE * (len(self.entries) + sum(self.sold.values()))

    @property
    def is_open(self):
        return (self.rebuys or self.re_entries) and self.round < OPEN_ROUNDS

    def _plants(self, fraud, entry, amount, scale=0):
        if self.fraud != fraud or self.planted:
            return False
        self.planted = entry and entry.name, amount and Decimal(amount).scaleb(-scale)
        return True

    def _seat(self, entry, table):
        free = [seat for seat in range(1, SEATS + 1) if seat not in table.seats]
        table.seats[self.rng.choice(free)] = entry

    def _play_a_round(self):
        for table in self.tables:
            if len(table.seats) > 1:
                self._deal(table)
        self.round += 1
        for entry in self.left if self.rebuys and self.round == OPEN_ROUNDS else ():
            if self.rng.random() < 0.6:
                entry.chips += ADD_ON
                self.sold["add_on"] += 1
        while len(self.tables) > 1 and len(self.left) <= SEATS * (len(self.tables) - 1):
            for entry in self.tables.pop().seats.values():
                self._move(entry)
        while (fullest := max(self.tables, key=_size)) and _size(fullest) > self._fewest() + 1:
            self._move(fullest.seats.pop(self.rng.choice(list(fullest.seats))))

    def _fewest(self):
        return min(map(_size, self.tables))

    def _move(self, entry):
        has_played = any(entry.name in cards for _, cards in self.hands) and entry.chips != STACK
        if has_played and entry.chips > 400 and self._plants("lost-at-move", entry, 325):
            entry.chips -= 325
        self._seat(entry, min(self.tables, key=_size))

    def _deal(self, table):
        rng, numbers = self.rng, sorted(table.seats)
        table.button = next((seat for seat in numbers if seat > table.button), numbers[0])
        after = numbers.index(table.button) + 1
        order = [table.seats[seat] for seat in numbers[after:] + numbers[:after]]
        level = min(self.round // LEVEL_ROUNDS, len(BLINDS) - 1)
        big = self._tamper(table, order, BLINDS[level])
        table.dealt, table.big_blind = set(order), big
        self.hand_number += 1 if self.every_number else rng.randint(500, 9000)
        when = datetime(2024, 3, 1, 23, 30) + timedelta(seconds=self.round * ROUND_SECONDS)
        when += timedelta(seconds=table.number)
        bounty = f"{dollars(BOUNTY)}+" if self.bounties else ""
        lines = [
            f"PokerStars Hand #{self.hand_number}: Tournament #{NUMBER}, "
            f"{dollars(PRIZE)}+{bounty}{dollars(FEE)} USD Hold'em No Limit - "
            f"Level {level + 1} ({big // 2}/{big}) - {when:%Y/%m/%d %H:%M:%S} ET",
            f"Table '{NUMBER} {table.number}' {SEATS}-max Seat #{table.button} is the button",
        ]
        for seat, entry in sorted(table.seats.items()):
            head = f", {dollars(entry.head)} bounty" if self.bounties == "progressive" else ""
            lines.append(f"Seat {seat}: {entry.name} ({entry.chips} in chips{head})")
        began = {entry: entry.chips for entry in order}
        hand = Hand(rng, order, big, lines)
        self._knock_out(table, hand, began, lines)
        lines += ["*** SUMMARY ***", f"Total pot {sum(hand.bets.values())} | Rake 0"]
        lines += [f"Board [{' '.join(hand.board)}]"] if len(hand.live) > 1 else []
        cards = {entry.name: " ".join(hand.holes[entry]) for entry in order}
        self.hands.append(("\n".join(lines) + "\n\n\n", cards))

    def _tamper(self, table, order, big):
        """Plants a fraud between two hands of the same players. Returns the big blind."""
        if self.round <= OPEN_ROUNDS + 1 or table.dealt != set(order) or len(order) < 3:
            return big
        entry = order[-1]
        for fraud, chips in (("minted", 777), ("minted-round", 1000)):
            entry.chips += chips * self._plants(fraud, entry, chips)
        entry.head -= 75 * self._plants("head", entry, 75, 2)
        can_post = min(each.chips for each in order) > 2 * big == 2 * table.big_blind
        return big - 10 if can_post and self._plants("blinds-fall", None, 10) else big

    def _knock_out(self, table, hand, began, lines):
        out = sorted((entry for entry in began if not entry.chips), key=began.get, reverse=True)
        for entry in [*out] if self.rebuys and self.is_open else ():
            if self.rng.random() < 0.7:
                out.remove(entry)
                entry.chips = STACK
                self.sold["rebuy"] += 1
        for entry in out if self.bounties else ():
            self._pay_bounty(entry, hand.knocked_out_by(entry), lines)
        table.seats = {seat: entry for seat, entry in table.seats.items() if entry not in out}
        place = len(self.left) + 1
        for _, group in groupby(out, began.get):
            tied = list(group)
            for entry in tied:
                self._finish(entry, place, len(tied), lines)
            place += len(tied)
        for entry in out if self.re_entries and self.is_open else ():
            if self.round < OPEN_ROUNDS - 1 and self.rng.random() < 0.6:
                self._re_enter(entry)
        if len(self.left) == 1:
            self._finish(self.left[0], 1, 1, lines)

    def _re_enter(self, entry):
        for each in self.entries:  # A new entry pushes every place that was given down by one.
            each.place += bool(each.place)
        self.entries.append(Entry(entry.name, entry.number + 1))
        self._seat(self.entries[-1], min(self.tables, key=_size))

    def _pay_bounty(self, loser, winners, lines):
        if self.bounties == "fixed":
            cents = BOUNTY - 100 * (len(winners) == 1 and self._plants("short-bounty", *winners, 1))
            names = " and ".join(each.name for each in winners)
            verb = "wins" if len(winners) == 1 else "split"
            lines.append(f"{names} {verb} the {dollars(cents)} bounty for eliminating {loser.name}")
            return
        rises, cashes = (_shares(part, len(winners)) for part in _shares(loser.head, 2)[::-1])
        for winner, cash, rise in zip(winners, cashes, rises, strict=True):
            cash -= 100 * (len(winners) == 1 and self._plants("short-bounty", winner, 1))
            if cash == rise and self._plants("split", winner, 50, 2):
                cash, rise = cash - 50, rise + 50
            winner.head += rise
            deed = "eliminating" if len(winners) == 1 else "splitting the elimination of"
            lines.append(
                f"{winner.name} wins {dollars(cash)} for {deed} {loser.name} and their own "
                f"bounty increases by {dollars(rise)} to {dollars(winner.head)}"
            )

    def _finish(self, entry, place, tied, lines):
        lower = [self.pool * percent // 100 for percent in PAYOUTS[1:]]
        prizes = [self.pool - sum(lower), *lower]
        entry.place, entry.prize = place, sum(prizes[place - 1 : place - 1 + tied]) // tied
        if place <= 3 and tied == 1 and self._plants("short-prize", entry, 310, 2):
            entry.prize -= 310
        if 5 < place <= 9 and tied == 1 and self._plants("place", entry, None):
            place = len(self.entries) - 1
        if place == 1:
            result = f"wins the tournament and receives {dollars(entry.prize)} - congratulations!"
        else:
            paid = f" and received {dollars(entry.prize)}." if entry.prize else ""
            result = f"finished the tournament in {ordinal(place)} place{paid}"
        lines.append(f"{entry.name} {result}")

    def text(self, owner=None):
        """Every hand with every card, or one player's export."""
        return "".join(
            text.replace(
                "*** HOLE CARDS ***\n",
                "*** HOLE CARDS ***\n"
                + "".join(f"Dealt to {n} [{c}]\n" for n, c in cards.items() if owner in (None, n)),
            )
            for text, cards in self.hands
            if owner is None or owner in cards
        )

    def summary(self):
        bounty = f"{dollars(BOUNTY)}/" if self.bounties else ""
        lines = [
            f"PokerStars Tournament #{NUMBER}, No Limit Hold'em",
            f"Buy-In: {dollars(PRIZE)}/{bounty}{dollars(FEE)} USD",
            f"{self.players} players",
            f"Total Prize Pool: {dollars(self.pool)} USD",
            "Tournament started 2024/03/01 23:30:00 ET",
        ]
        for place, entry in enumerate(sorted(self.entries, key=lambda each: each.place), 1):
            again = f" [{entry.number}]" if entry.number > 1 else ""
            prize = f" {dollars(entry.prize)} ({entry.prize / self.pool:.3%})" * bool(entry.prize)
            lines.append(f"  {place}: {entry.name}{again} (Iceland),{prize}")
        return "\n".join(lines) + "\n"

    def schedule(self):
        lines = [
            f'[[tournament]]\nid = "{NUMBER}"\nentries = {len(self.entries)}\nstack = {STACK}',
            f"buy_in = {{ prize = 5, bounty = {5 * bool(self.bounties)}, fee = 1 }}",
            f"payouts = {list(PAYOUTS)}",
        ]
        for kind, chips in (("rebuy", STACK), ("add_on", ADD_ON)) if self.rebuys else ():
            lines.append(f"{kind} = {{ prize = 5, chips = {chips}, count = {self.sold[kind]} }}")
        lines += ["progressive = 50"] * (self.bounties == "progressive")
        return "\n".join(lines) + "\n"

    def write(self, folder: Path, owner=None):
        """Returns the paths of the hands, the summary and the schedule."""
        texts = {"hands.txt": self.text(owner), "summary.txt": self.summary()}
        for name, text in (texts := texts | {"terms.toml": self.schedule()}).items():
            (folder / name).write_text(text)
        return [folder / name for name in texts]


class Hand:
    """One hand, whose lines are added to `lines`. `order` begins on the button's left."""

    def __init__(self, rng, order, big_blind, lines):
        self.order, self.lines, self.live = order, lines, list(order)
        deck = rng.sample(DECK, 5 + 2 * len(order))
        self.board = deck[:5]
        self.holes = {entry: deck[5 + 2 * n : 7 + 2 * n] for n, entry in enumerate(order)}
        self.bets, self.pots = dict.fromkeys(order, 0), []
        small, big = order[::-1] if len(order) == 2 else order[:2]
        for entry, name, chips in ((small, "small", big_blind // 2), (big, "big", big_blind)):
            self._put(entry, f"posts {name} blind {min(chips, entry.chips)}", chips)
        lines.append("*** HOLE CARDS ***")
        after = order.index(big) + 1
        for entry in order[after:] + order[:after]:
            self._act(entry, big_blind, rng.random() < 0.1 + min(0.5, 2 * big_blind / STACK / 4))
        top, second = sorted(self.bets.values())[:-3:-1]
        if top > second:
            entry = max(self.bets, key=self.bets.get)
            entry.chips, self.bets[entry] = entry.chips + top - second, second
            lines.append(f"Uncalled bet ({top - second}) returned to {entry.name}")
        self._pay()

    def _put(self, entry, words, to):
        chips = min(to - self.bets[entry], entry.chips)
        entry.chips -= chips
        self.bets[entry] += chips
        self.lines.append(f"{entry.name}: {words}" + " and is all-in" * (not entry.chips))

    def _act(self, entry, big_blind, plays):
        others = [each for each in self.live if each is not entry]
        highest = max((self.bets[each] for each in others), default=0)
        is_contested = any(each.chips for each in others)
        if not entry.chips or not (is_contested or self.bets[entry] < highest):
            return
        price = max(highest, big_blind) if is_contested else highest
        total = self.bets[entry] + entry.chips
        if not plays and self.bets[entry] < price:
            self.live.remove(entry)
            self.lines.append(f"{entry.name}: folds")
        elif is_contested and total > price:
            self._put(entry, f"raises {total - price} to {total}", total)
        else:
            self._put(entry, f"calls {min(price, total) - self.bets[entry]}", price)

    def _pay(self):
        values = dict.fromkeys(self.live, 0)
        if len(self.live) > 1:
            flop, turn, river = " ".join(self.board[:3]), *self.board[3:]
            self.lines += [
                f"*** FLOP *** [{flop}]",
                f"*** TURN *** [{flop}] [{turn}]",
                f"*** RIVER *** [{flop} {turn}] [{river}]",
                "*** SHOW DOWN ***",
            ]
            for entry in self.live:
                values[entry] = best_high_value(self.holes[entry] + self.board)
                self.lines.append(f"{entry.name}: shows [{' '.join(self.holes[entry])}]")
        floor = 0
        for top in sorted({self.bets[entry] for entry in self.live}):
            amount = sum(min(bet, top) - min(bet, floor) for bet in self.bets.values())
            eligible = [entry for entry in self.live if self.bets[entry] >= top]
            best = max(values[entry] for entry in eligible)
            winners = [entry for entry in eligible if values[entry] == best]
            for entry, chips in zip(winners, _shares(amount, len(winners)), strict=True):
                entry.chips += chips
                self.lines.append(f"{entry.name} collected {chips} from pot")
            self.pots.append((eligible, winners))
            floor = top

    def knocked_out_by(self, loser):
        return [winners for eligible, winners in self.pots if loser in eligible][-1]


def _size(table):
    return len(table.seats)


def _shares(amount, count):
    return [amount // count + (n < amount % count) for n in range(count)]
