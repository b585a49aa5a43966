"""For month.py to import: a seeded month of one site's hold'em as PHH, with a few cheats in it.

It is far simpler than tests/leads/simulator.py, so that millions of hands take minutes: at most two
players go past the first raise. An honest choice depends only on the player's own cards and chance,
and each player has their own habits in sizing bets.
"""

import random
from bisect import bisect
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple

from cardspeak.domain.cards import NAMES
from cardspeak.domain.poker.variants import VARIANTS, Game

SMALL, BIG, BUY_IN, OPEN, DUMP = 50, 100, 10_000, 300, 2_000
SEATS, LONGEST_SESSION, HANDS_IN_FILE, OPEN_TABLES = 6, 100, 20_000, 100
PREFLOP_ORDER = (2, 3, 4, 5, 0, 1)
DECK = range(52)

# Each is seated for `cheat_hands` hands in all. The giver dumps to the taker.
STACKED, LUCKY, PEEKER, GIVER, TAKER = "Stacked", "Lucky", "Peeker", "Giver", "Taker"
CHEATS = ((STACKED,), (LUCKY,), (PEEKER,), (GIVER, TAKER))
ROBBED = "Robbed"
# What an investigation should find, as a rule and a player.
PLANTED = {
    ("deal-bias", STACKED),
    ("all-in-luck", LUCKY),
    ("hole-card-knowledge", PEEKER),
    ("chip-dumping", GIVER),
    ("stack-continuity", ROBBED),
    ("card-reuse", None),
}

strength = VARIANTS[Game.HOLDEM].high.best


def _points(one: int, other: int) -> float:
    upper, lower = max(one, other) >> 2, min(one, other) >> 2
    return 24 + 2 * upper if upper == lower else 1.7 * upper + lower + 3 * (one & 3 == other & 3)


_ALL_POINTS = sorted(_points(*two) for two in combinations(DECK, 2))
# By two cards: the share of all holdings that are no better.
RATING = [[bisect(_ALL_POINTS, _points(a, b)) / len(_ALL_POINTS) for b in DECK] for a in DECK]


class Sizing(NamedTuple):
    opening: int  # An opening raise is this, or a little more.
    share: float  # A bet is about this share of the pot.
    step: int  # Amounts are rounded to this.


@cache
def sizing_of(name: str) -> Sizing:
    rng = random.Random(name)
    return Sizing(rng.randrange(2 * BIG, OPEN, 25), rng.uniform(0.35, 0.8), rng.choice((5, 25, 50)))


def spell(cards: list[int]) -> str:
    return "".join([NAMES[card] for card in cards])


class Hand:
    def __init__(self, rng: random.Random, names: list[str], stacks: list[int], cards: list[int]):
        self.rng, self.names, self.stacks = rng, names, stacks
        self.holes = [cards[2 * seat : 2 * seat + 2] for seat in range(SEATS)]
        self.board = cards[2 * SEATS :]
        self.opening = OPEN
        self.put_in = [SMALL, BIG, 0, 0, 0, 0]
        self.lines = [f"d dh p{n} {spell(hole)}" for n, hole in enumerate(self.holes, 1)]

    def play(self) -> list[int]:
        """Returns the finishing stacks."""
        is_dump = GIVER in self.names and self.rng.random() < 0.15
        live = self._dump() if is_dump else self._preflop()
        if len(live) == 2:
            live = self._after_preflop(*sorted(live))
        ends = [stack - chips for stack, chips in zip(self.stacks, self.put_in, strict=True)]
        share, odd_chip = divmod(sum(self.put_in), len(live))
        for seat in live:
            ends[seat] += share + odd_chip * (seat == live[0])
        return ends

    def _act(self, seat: int, action: str, total: int = 0) -> None:
        self.lines.append(f"p{seat + 1} {action}")
        self.put_in[seat] = total or self.put_in[seat]

    def _rating(self, seat: int) -> float:
        one, other = self.holes[seat]
        return RATING[one][other] + 0.2 * self.rng.random() - 0.1

    def _preflop(self) -> list[int]:
        live, price = [], OPEN
        for seat in PREFLOP_ORDER:
            name, rating = self.names[seat], self._rating(seat)
            if not live and seat == 1:
                return [seat]
            if not live and rating > 0.72:
                usual, _, step = sizing_of(name)
                self.opening = min(OPEN, usual + step * self.rng.randrange(3))
                self._act(seat, f"cbr {self.opening}", self.opening)
            elif len(live) == 1 and rating > (0.3 if name == LUCKY else 0.97):
                price = min(self.stacks[seat], self.stacks[live[0]])
                self._act(seat, f"cbr {price}", price)
            elif len(live) == 1 and rating > (0.2 if name == PEEKER else 0.7):
                self._act(seat, "cc", self.opening)
            else:
                self._act(seat, "f")
                continue
            live.append(seat)
        if price > OPEN and self._rating(live[0]) < 0.86:
            self._act(live.pop(0), "f")
        elif price > OPEN:
            self._act(live[0], "cc", price)
        return live

    def _dump(self) -> list[int]:
        """The giver raises far too much, and folds when the taker moves in."""
        giver, taker = self.names.index(GIVER), self.names.index(TAKER)
        shove, has_raised, has_shoved = min(self.stacks[giver], self.stacks[taker]), False, False
        for seat in PREFLOP_ORDER:
            if seat == giver:
                self._act(seat, f"cbr {DUMP}", DUMP)
                has_raised = True
            elif seat == taker:
                total, has_shoved = (shove, True) if has_raised else (OPEN, False)
                self._act(seat, f"cbr {total}", total)
            else:
                self._act(seat, "f")
        if not has_shoved:
            self._act(taker, f"cbr {shove}", shove)
        self._act(giver, "f")
        return [taker]

    def _after_preflop(self, *live: int) -> list[int]:
        is_all_in = self.put_in[live[0]] > OPEN
        for seat in live if is_all_in else ():
            if self.names[seat] == LUCKY:
                self._rig_board(seat, live)
        for start, end in ((0, 3), (3, 4), (4, 5)):
            self.lines.append(f"d db {spell(self.board[start:end])}")
            if not is_all_in and (winner := self._bet(live, self.board[:end])) is not None:
                return [winner]
        self.lines += [f"p{seat + 1} sm {spell(self.holes[seat])}" for seat in live]
        return self._best(live, self.board)

    def _bet(self, live: tuple[int, ...], board: list[int]) -> int | None:
        """Plays a street, and returns the winner if the other player folds."""
        for seat, other in (live, live[::-1]):
            if self._feel(seat, live, board) < 0.7:
                self._act(seat, "cc")
                continue
            _, share, step = sizing_of(self.names[seat])
            size = max(
                BIG, int(sum(self.put_in) * share * self.rng.uniform(0.7, 1.2)) // step * step
            )
            total = self.put_in[seat] + size
            self._act(seat, f"cbr {size}", total)
            if self._feel(other, live, board) < 0.45:
                self._act(other, "f")
                return seat
            self._act(other, "cc", total)
            break
        return None

    def _feel(self, seat: int, live: tuple[int, ...], board: list[int]) -> float:
        if self.names[seat] == PEEKER:
            return seat in self._best(live, board)
        one, other = (card >> 2 for card in self.holes[seat])
        ranks = [card >> 2 for card in board]
        return 0.35 * (one == other or one in ranks or other in ranks) + 0.8 * self.rng.random()

    def _best(self, live: tuple[int, ...], board: list[int]) -> list[int]:
        made = [strength(tuple(self.holes[seat]), tuple(board)) for seat in live]
        return [seat for seat, own in zip(live, made, strict=True) if own == max(made)]

    def _rig_board(self, seat: int, live: tuple[int, ...]) -> None:
        rest = [card for card in DECK if not any(card in hole for hole in self.holes)]
        for _ in range(50):
            if self._best(live, self.board) == [seat]:
                return
            self.board = self.rng.sample(rest, 5)


class Table:
    """Six players' session. Stacks carry over, and a short one is topped up."""

    def __init__(self, number: int, names: list[str], hands: int) -> None:
        self.name, self.names, self.hands_left = f"T{number}", names, hands
        self.stacks, self.seats = [BUY_IN] * SEATS, list(range(1, SEATS + 1))

    def play(self, rng: random.Random, number: int, when: datetime, cards: list[int]) -> str:
        if STACKED in self.names and rng.random() < 0.2:
            rank, at = rng.randrange(9, 13), 2 * self.names.index(STACKED)
            pair = [4 * rank + suit for suit in rng.sample(range(4), 2)]
            cards = rng.sample([card for card in DECK if card not in pair], len(cards) - 2)
            cards[at:at] = pair
        if ROBBED in self.names and self.hands_left == 2:
            self.stacks[self.names.index(ROBBED)] = 1 + BUY_IN // 2
        hand = Hand(rng, self.names, self.stacks, cards)
        ends = hand.play()
        text = (
            f"[{number}]\nvariant = 'NT'\nantes = [0, 0, 0, 0, 0, 0]\nmin_bet = {BIG}\n"
            f"blinds_or_straddles = [{SMALL}, {BIG}, 0, 0, 0, 0]\nstarting_stacks = {self.stacks}\n"
            f"actions = {hand.lines}\nfinishing_stacks = {ends}\nplayers = {self.names}\n"
            f"seats = {self.seats}\nvenue = 'Club'\ntable = '{self.name}'\nhand = {number}\n"
            f"year = {when.year}\nmonth = {when.month}\nday = {when.day}\ntime = {when.time()}\n\n"
        )
        self.stacks = [max(chips, BUY_IN) for chips in (*ends[1:], ends[0])]
        self.names, self.seats = self.names[1:] + self.names[:1], self.seats[1:] + self.seats[:1]
        self.hands_left -= 1
        return text


def _tables(rng: random.Random, hands: int, players: int, cheat_hands: int) -> Iterator[Table]:
    """Sessions are short enough for everybody to get a seat, and each cheat's are spread out."""
    length = max(5, min(LONGEST_SESSION, hands * (SEATS - 1) // players))
    count = -(-hands // length)
    planted = [(ROBBED,), *CHEATS * -(-cheat_hands // length)]
    at = dict(zip(rng.sample(range(count - 1), len(planted)), planted, strict=True))
    pool = [f"u{number}" for number in range(players - 1 - sum(map(len, CHEATS)))]
    queue: list[str] = []
    for number in range(count):
        names = list(at.get(number, ()))
        while len(names) < SEATS:
            queue = queue or rng.sample(pool, len(pool))
            if (name := queue.pop()) not in names:
                names.append(name)
        yield Table(number, rng.sample(names, SEATS), min(length, hands - number * length))


def month(hands: int, players: int, cheat_hands: int, seed: int = 1) -> Iterator[str]:
    """Yields the hands' texts in order of play, numbered across all tables as a site does."""
    rng = random.Random(seed)
    waiting, repeated = _tables(rng, hands, players, cheat_hands), None
    tables = list(islice(waiting, OPEN_TABLES))
    number, when, plain = 10**9, datetime(2026, 3, 1), 0
    while tables:
        for table in tables:
            number, cards = number + 1, rng.sample(DECK, 2 * SEATS + 5)
            if STACKED not in table.names and LUCKY not in table.names:
                plain += 1
                repeated = repeated or cards
                cards = repeated if plain == hands // 4 else cards
            yield table.play(rng, number, when, cards)
        following = (table if table.hands_left else next(waiting, None) for table in tables)
        tables = [table for table in following if table is not None]
        when += timedelta(minutes=1)


def write_month(folder: Path, hands: int, players: int, cheat_hands: int, seed: int = 1) -> None:
    texts = month(hands, players, cheat_hands, seed)
    for first in range(0, hands, HANDS_IN_FILE):
        with (folder / f"{first // HANDS_IN_FILE:05}.phhs").open("w", encoding="utf-8") as file:
            file.writelines(islice(texts, HANDS_IN_FILE))
