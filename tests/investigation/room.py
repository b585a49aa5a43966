"""An honest table, hand after hand, written as PHH or as PokerStars would."""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from builders.random_hands import DECK, best_high_value
from support import many, phh

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy"]
SMALL, BIG, BUY_IN = 5, 10, 1000


@dataclass
class Played:
    """Players are in order from the button's left."""

    table: "Table"
    number: int
    time: datetime
    seats: list
    names: list
    stacks: list
    cards: list
    blinds: dict  # By place.
    bet: int
    callers: list = field(default_factory=list)  # They see it through, in the order of play.
    won: dict = field(default_factory=dict)

    @property
    def holes(self):
        return [self.cards[5 + 2 * at : 7 + 2 * at] for at in range(len(self.names))]

    @property
    def big(self):
        return max(self.blinds, key=self.blinds.get)

    @property
    def order(self):
        return [(self.big + 1 + at) % len(self.names) for at in range(len(self.names))]

    @property
    def costs(self):
        costs = [self.blinds.get(at, 0) for at in range(len(self.names))]
        for at in self.callers:
            costs[at] = self.bet if len(self.callers) > 1 else 0
        if len(self.callers) == 1:  # The rest of the bet goes back uncalled.
            costs[self.callers[0]] = max(costs)
        return costs

    def moves(self):
        for at in self.order:
            if at not in self.callers:
                yield at, "fold"
            elif self.callers != [self.big]:
                yield at, "raise" if at == self.callers[0] else "call"

    def streets(self):
        board = self.cards[:5]
        return [board[:3], board[3:4], board[4:]] if len(self.callers) > 1 else []

    def phh(self, **fields):
        words = {"fold": "f", "call": "cc", "raise": f"cbr {self.bet}"}
        actions = [f"p{at + 1} {words[move]}" for at, move in self.moves()]
        for cards in self.streets():
            actions += [f"d db {''.join(cards)}", *(f"p{at + 1} cc" for at in sorted(self.callers))]
        actions += [f"p{at + 1} sm -" for at in sorted(self.callers) if self.streets()]
        ends = zip(self.stacks, self.costs, strict=True)
        usual = {
            "hand": self.number,
            "players": self.names,
            "seats": self.seats,
            "venue": "Club",
            "table": self.table.name,
            "year": self.time.year,
            "month": self.time.month,
            "day": self.time.day,
            "time": f"{self.time:%H:%M:%S}",
            "_tournament": self.table.tournament or None,
            "finishing_stacks": [s - c + self.won.get(at, 0) for at, (s, c) in enumerate(ends)],
        }
        return phh(
            *actions,
            stacks=self.stacks,
            blinds=(SMALL, BIG) if len(self.blinds) == 2 else (BIG, 0),
            holes=["".join(hole) for hole in self.holes],
            **{key: value for key, value in (usual | fields).items() if value is not None},
        )

    def stars(self, hero="Ann"):
        names, tournament = self.names, self.table.tournament
        sign = "" if tournament else "$"
        game = "Hold'em No Limit ($5/$10 USD)"
        if tournament:
            game = f"Tournament #{tournament}, $9+$1 USD Hold'em No Limit - Level I (5/10)"
        lines = [
            f"PokerStars Hand #{self.number}: {game} - {self.time:%Y/%m/%d %H:%M:%S} ET",
            f"Table '{self.table.name}' 9-max Seat #{self.seats[-1]} is the button",
        ]
        for seat, name, stack in sorted(zip(self.seats, names, self.stacks, strict=True)):
            lines.append(f"Seat {seat}: {name} ({sign}{stack} in chips)")
        for at, blind in self.blinds.items():
            lines.append(f"{names[at]}: posts {'big' if blind == BIG else 'small'} blind {blind}")
        lines.append("*** HOLE CARDS ***")
        if hero in names:
            lines.append(f"Dealt to {hero} [{' '.join(self.holes[names.index(hero)])}]")
        for at, move in self.moves():
            called = f"calls {self.bet - self.blinds.get(at, 0)}"
            words = {"fold": "folds", "raise": f"raises {self.bet - BIG} to {self.bet}"}
            lines.append(f"{names[at]}: {words.get(move, called)}")
        laid = ""
        for street, cards in zip(("FLOP", "TURN", "RIVER"), self.streets(), strict=False):
            lines.append(f"*** {street} *** {laid and f'[{laid}] '}[{' '.join(cards)}]")
            lines += [f"{names[at]}: checks" for at in sorted(self.callers)]
            laid = f"{laid} {' '.join(cards)}".strip()
        if laid:
            lines.append("*** SHOW DOWN ***")
            lines += [f"{names[at]}: shows [{' '.join(self.holes[at])}]" for at in self.callers]
        lines += [f"{names[at]} collected {won} from pot" for at, won in self.won.items() if won]
        lines += ["*** SUMMARY ***", f"Total pot {sum(self.costs)} | Rake 0"]
        return "\n".join(lines) + "\n"


class Table:
    """With `stride` above 1 its numbers are site-wide, and prove nothing."""

    def __init__(self, seed=0, *, players=6, stride=1, first=1, name="Lyra", tournament=""):
        self.rng, self.name, self.tournament = random.Random(seed), name, tournament
        self.seated = dict(enumerate(NAMES[:players], 1))
        self.stacks = dict.fromkeys(NAMES, BUY_IN)
        self.number, self.stride, self.time = first, stride, datetime(2024, 3, 9, 20, 0)
        self.button, self.small, self.big = players, 1, 2
        self.dead_button, self.pace, self.hands = False, lambda: 40, []

    def after(self, seat):
        return min(self.seated, key=lambda other: (other <= seat, other))

    def move_button(self):
        if self.dead_button and len(self.seated) > 2:
            self.button, self.small, self.big = self.small, self.big, self.after(self.big)
        else:
            self.button = self.after(self.button)
            self.small = self.button if len(self.seated) == 2 else self.after(self.button)
            self.big = self.after(self.small)

    def play(self, count=1, *, cards=None, showdown=False):
        for _ in range(count):
            self.move_button()
            self.hands.append(self._deal(cards or self.rng.sample(DECK, 23), showdown))
            self.number += self.rng.randint(self.stride // 2 + 1, self.stride)
            self.time += timedelta(seconds=self.pace())
        return self.hands[-1]

    def _deal(self, cards, showdown):
        rng, heads_up = self.rng, len(self.seated) == 2
        first = self.big if heads_up or self.small not in self.seated else self.small
        seats = sorted(self.seated, key=lambda seat: (seat < first, seat))
        names = [self.seated[seat] for seat in seats]
        blinds = {1: SMALL, 0: BIG} if heads_up else {0: SMALL, 1: BIG}
        blinds = {0: BIG} if first == self.big and not heads_up else blinds
        stacks, bet = [self.stacks[name] for name in names], rng.choice((20, 25, 30, 40))
        hand = Played(self, self.number, self.time, seats, names, stacks, cards, blinds, bet)
        chosen = rng.sample(range(len(seats)), 2 if showdown else rng.choice((1, 1, 2)))
        hand.callers = [at for at in hand.order if at in chosen]
        values = {at: best_high_value(hand.holes[at] + cards[:5]) for at in hand.callers}
        winners = sorted(at for at in values if values[at] == max(values.values()))
        share, odd = divmod(sum(hand.costs), len(winners))
        hand.won = {at: share + (n < odd) for n, at in enumerate(winners)}
        for at, (name, cost) in enumerate(zip(names, hand.costs, strict=True)):
            self.stacks[name] += hand.won.get(at, 0) - cost
        return hand

    def come_and_go(self):
        """What players do between hands at a cash table."""
        rng, away = self.rng, [name for name in NAMES if name not in self.seated.values()]
        for name in self.seated.values():
            if self.stacks[name] < 100 or (self.stacks[name] < BUY_IN and rng.random() < 0.1):
                self.stacks[name] = rng.choice((BUY_IN, self.stacks[name] + rng.randint(100, 300)))
        if rng.random() < 0.1 and len(self.seated) > 2:
            del self.seated[rng.choice(sorted(self.seated))]
        if rng.random() < 0.11 and away:
            name = rng.choice(away)
            self.seated[rng.choice([s for s in range(1, 10) if s not in self.seated])] = name
            self.stacks[name] = rng.choice((400, BUY_IN))


def as_phhs(hands, **fields):
    return many(hand.phh(**fields) for hand in hands)


def as_stars(hands, hero="Ann"):
    return "\n\n".join(hand.stars(hero) for hand in hands)


def breaches(found):
    return [(each.rule, each.player, each.hand.number) for each in found.violations]


def gaps(found):
    return [(gap.after.number, gap.before.number, gap.missing) for gap in found.gaps]


def unchecked(found, rule):
    (conclusion,) = (each for each in found.conclusions if each.rule == rule)
    return [says.key.rpartition(".")[2] for says in conclusion.unchecked]
