"""Simulated sites with many players and tables."""

import random
import re
from dataclasses import replace
from functools import partial
from itertools import combinations
from math import comb

import numpy as np

from cardspeak.domain.poker.variants import VARIANTS, Game
from cardspeak.projections import leads
from cardspeak.projections.across.checks import PlayerId
from cardspeak.projections.leads import blocks, habits, same_player, sittings, strength
from cardspeak.projections.leads.significance import correct
from leads.simulator import Table, as_phh, spell
from leads.trials import MIXED, WILD, ended_hands_in, run_on

TABLES, SITTING = 10, 40
COMPANIES = (MIXED, WILD, ("rock", "timid", "open-book", "reader", "blind", "tight"))


class Pools:
    """Plays three tables once. Each pool then shares their hands out among new names, sitting by
    sitting, so that it costs no more than the checks. Regulars get most of the hands."""

    NAMES = 24  # For each simulated player.

    def __init__(self, hands):
        texts = [
            as_phh(Table(n, styles, uneven=n > 0, suffix=str(n)).hands(hands // len(COMPANIES)))
            for n, styles in enumerate(COMPANIES)
        ]
        self.hands = list(ended_hands_in(texts))
        self.sample = leads.sampled(self.hands).sample()

    def conclusions(self, seed):
        """The number of players, and what the checks conclude."""
        rng, sample = np.random.default_rng(seed), self.sample
        seats, moves, count = sample.seats, sample.moves, len(self.hands)
        each = count // len(COMPANIES)
        company = np.arange(count) // each
        sitting = (np.arange(count) + rng.integers(SITTING)) % each // SITTING
        sitting += company * (sitting.max() + 1)
        weights = 1 / np.arange(1, self.NAMES + 1)
        shape = sitting.max() + 1, len(sample.players)
        drawn = rng.choice(self.NAMES, shape, p=weights / weights.sum())
        names = seats.player * self.NAMES + drawn[sitting[seats.hand], seats.player]
        used, player = np.unique(names, return_inverse=True)
        players = [PlayerId("", f"u{number}") for number in used]

        # Each name sizes its bets in its own way.
        who = player[moves.seat]
        usual, spread = rng.uniform(0.7, 1.4, (2, len(used)))[:, who]
        step = rng.choice([0.01, 0.05, 0.25, 0.5], len(used))[who]
        increase = (moves.paid - moves.due) * (usual - 1 + rng.normal(0, 0.1 * spread))
        total = np.round((moves.raised_to + increase) / step) * step * (moves.raised_to > 0)
        pool = replace(
            sample,
            players=players,
            hands=sample.hands._replace(blind=10 * sample.hands.blind),
            seats=seats._replace(player=player.astype(np.int32)),
            moves=moves._replace(raised_to=total, paid=moves.paid + total - moves.raised_to),
        )
        run, order = run_on(self.hands), rng.permutation(sitting.max() + 1)
        list(run.run_tasks([partial(blocks.add, pool)]))
        for stake in range(len(COMPANIES)):
            own = order[np.isin(order, sitting[company == stake])]
            for at, number in enumerate(own.tolist()):
                first, start = int(np.argmax(sitting == number)), at // TABLES * 3600
                there = sorted({players[n].name for n in player[seats.hand == first]})
                stays = [sittings.Stay(start, start + 2400, n, SITTING, first, 6) for n in there]
                run.add(sittings.STAYS, (("", str(stake)), str(at % TABLES)), stays, start)
        return len(players), leads.conclude(run)


def crowd(players, bets=600, twins=20):
    """Draws bet sizes from habits of each player's own, but for a few second accounts. Returns how
    many of those the search meets, and how many other pairs then pass the test."""
    rng, run = np.random.default_rng(players), run_on([])
    cells = np.arange(habits.CELLS)
    for number in range(players):
        if number % 2 == 0 or number >= 2 * twins:
            # Most people open to 2 to 3 big blinds, and bet half to all of the pot.
            usual = np.repeat(rng.normal([2, 3, 7], [1.5, 1.5, 2]), [7, 2, 4])
            centres = np.append(usual + rng.normal(0, 0.5, 13), [rng.integers(5)] * 2)
            chances = np.exp(-np.abs(cells - centres[:, None]) / rng.uniform(0.5, 1.5))
        counts = np.zeros((habits.SPOTS, habits.CELLS), np.int32)
        in_spot = np.array([bets // 13] * 13 + [bets // 2] * 2)
        counts[habits.SIZES] = rng.multinomial(in_spot, chances / chances.sum(1, keepdims=True))
        run.add(same_player.PROFILES, 0, (PlayerId("", f"{number:06}"), counts))
    near = same_player.lookalikes(run)[1][0]
    planted = {tuple(PlayerId("", f"{2 * n + at:06}") for at in (0, 1)) for n in range(twins)}
    honest = {pair: each for pair, each in near.items() if pair not in planted}
    bound, pairs, _ = same_player.standing_out(honest)
    chances = (correct(each.sizes.p_value(bound), comb(players, 2), 1) for each in pairs.values())
    return len(near) - len(honest), sum(chance.is_lead for chance in chances)


def seated(texts, seed, rounds, together, hands=3):
    """Gives PHH hands new names, times and tables: 150 names drawn to ten tables, every hour.

    u0 and u1 play in every round, and with `together` at one table.
    """
    rng, texts, placed = random.Random(seed), iter(texts), []
    for hour in range(rounds):
        names = ["u0", "u1", *(f"u{n}" for n in rng.sample(range(2, 150), 6 * TABLES - 2))]
        if not together:
            rng.shuffle(names)
        for table, at in enumerate(rng.sample(range(0, len(names), 6), TABLES)):
            for minute in range(hands):
                players = rng.sample(names[at : at + 6], 6)
                text = re.sub(r"players = .*", f"players = {players}", next(texts).rstrip())
                when = f"day = {1 + hour // 24}\ntime = {hour % 24:02}:{minute:02}:00"
                placed.append(f"{text}\ntable = 'T{table}'\nyear = 2026\nmonth = 3\n{when}\n")
    return placed


_FIVES = {size: np.array(list(combinations(range(size), 5))) for size in (13, 8)}


def _rows(rng, cards, how):
    """The best back and then the best middle, unless the player fouls or sets them "poorly"."""
    rows = []
    for _ in range(2):
        fives = np.array(cards)[_FIVES[len(cards)]]
        worth = strength.strength_of(strength.card_set(fives), VARIANTS[Game.HOLDEM].ranking)
        ranked = np.argsort(worth)
        at = rng.randrange(len(ranked) // 2, len(ranked) * 4 // 5) if how == "poorly" else -1
        rows.append((worth[ranked[at]], fives[ranked[at]].tolist()))
        cards = [card for card in cards if card not in rows[-1][1]]
    return [cards, *(row for _, row in sorted(rows, reverse=how == "foul"))]


def thirteen_room(seed, count, how, share, taker="Bo"):
    """Ann and three of eight others. With `taker` there, or with None always, she sets `how`."""
    rng, texts = random.Random(seed), []
    for number in range(1, count + 1):
        if number % 10 == 1:
            names = ["Ann", *rng.sample(Table.NAMES[1:], 3)]
        deck, seats = rng.sample(range(52), 52), []
        for at, name in enumerate(names):
            cheats = name == "Ann" and taker in (None, *names) and rng.random() < share
            own = how if cheats else "foul" if rng.random() < 0.01 else "well"
            rows = [spell(row) for row in _rows(rng, deck[13 * at : 13 * at + 13], own)]
            seats.append(f"{{ name = '{name}', rows = {rows} }}")
        texts.append(f"[{number}]\nvariant = '13'\nplayers = [{', '.join(seats)}]\n")
    return "\n".join(texts)
