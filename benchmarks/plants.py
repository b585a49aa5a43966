"""Plants each cheat in Pluribus's real hands, and counts the runs that name it and nobody else.

    python benchmarks/plants.py FOLDER [--only TEXT]

FOLDER has the hands as .phhs files, from the PHH data set. A hand follows its record until a cheat
departs from it, and is then played out by rules of thumb. Each cheat is tried on the six pairs who
met most, in a record of only the first hands that they shared.
"""

import argparse
import random
import re
import sys
import tomllib
from collections import Counter, deque
from functools import cache, partial
from itertools import combinations
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from msgspec.structs import replace

from cardspeak.domain.cards import NAMES
from leads.pools import seated
from leads.trials import conclusions_on, ended_hands
from month_hands import RATING

STACK, BIG, BOT = 10_000, 100, "Pluribus"
FOLD, CALL = "f", "cc"


class Hand:
    """Plays a recorded hand again. `cheat(hand, seat, honest)` gives each action."""

    def __init__(self, text, rng):
        record = tomllib.loads(text.split("\n", 1)[1])
        self.text, self.rng, self.names = text, rng, record["players"]
        words = [action.split() for action in record["actions"]]
        self.lines, self.holes = record["actions"][:6], [each[3] for each in words[:6]]
        self.script = deque(" ".join(w[1:]) for w in words if w[0] != "d" and w[1] != "sm")
        board = re.findall("..", "".join(each[2] for each in words if each[1] == "db"))
        used = board + re.findall("..", "".join(self.holes))
        self.board = board + rng.sample([card for card in NAMES[:52] if card not in used], 5)
        self.live, self.acted, self.put_in = list(range(6)), set(), [BIG // 2, BIG, 0, 0, 0, 0]
        self.street, self.before, self.changed = 0, 0, False

    def rating(self, seat):
        one, other = (NAMES.index(card) for card in re.findall("..", self.holes[seat]))
        return RATING[one][other]

    def due(self, seat):
        return max(self.put_in) - self.put_in[seat]

    def raise_to(self, total):
        return f"cbr {min(total, STACK) - self.before}" if max(self.put_in) < STACK else CALL

    def by_thumb(self, seat):
        price, luck = max(self.put_in), self.rng.random()
        if self.street and self.due(seat):
            return CALL if luck < 0.55 else FOLD
        if self.street:
            return self.raise_to(price + sum(self.put_in) // 2) if luck < 0.35 else CALL
        if self.rating(seat) > (0.75 if price == BIG else 0.96):
            return self.raise_to(price * 5 // 2)
        return CALL if not self.due(seat) or self.rating(seat) > 0.9 - 0.4 * (seat == 1) else FOLD

    def play(self, cheat):
        for self.street, (start, end) in enumerate([(0, 0), (0, 3), (3, 4), (4, 5)]):
            if self.street:
                self.lines.append(f"d db {''.join(self.board[start:end])}")
                self.before = max(self.put_in)
            if self.before < STACK:
                self._bet(cheat, 0 if self.street else 2)
            if len(self.live) == 1:
                break
        else:
            self.lines += [f"p{seat + 1} sm {self.holes[seat]}" for seat in self.live]
        text = re.sub(r"actions = .*", f"actions = {self.lines}", self.text)
        return re.sub(r"finishing_stacks = .*\n?", "", text) if self.changed else self.text

    def _bet(self, cheat, first):
        queue = deque(sorted(self.live, key=lambda seat: (seat - first) % 6))
        while queue and len(self.live) > 1:
            seat = queue.popleft()
            honest = self.by_thumb(seat) if self.changed else self.script.popleft()
            action = cheat(self, seat, honest)
            action = CALL if action == FOLD and not self.due(seat) else action
            self.changed |= action != honest
            self.lines.append(f"p{seat + 1} {action}")
            self.acted.add(seat)
            if action == FOLD:
                self.live.remove(seat)
            elif action == CALL:
                self.put_in[seat] = max(self.put_in)
            else:
                self.put_in[seat] = self.before + int(action.split()[1])
                queue = deque(sorted(set(self.live) - {seat}, key=lambda s: (s - seat) % 6))


def check_down(one, other, hand, seat, honest):
    return CALL if hand.street and set(hand.live) == {one, other} else honest


def _partner(one, other, hand, seat):
    """The partner of a player who is the first of the two to act, or else None."""
    return one + other - seat if seat in (one, other) and not {one, other} & hand.acted else None


def make_way(one, other, hand, seat, honest):
    partner = _partner(one, other, hand, seat)
    return FOLD if partner is not None and hand.rating(partner) > hand.rating(seat) else honest


def squeeze(one, other, hand, seat, honest):
    partner = _partner(one, other, hand, seat)
    if partner is None or hand.rating(partner) < 0.8 or honest.startswith("cbr"):
        return honest
    return hand.raise_to(3 * max(hand.put_in))


def dump(total, giver, taker, hand, seat, _honest):
    """The giver raises to `total`, and folds if the taker can still move in."""
    if seat == taker:
        return hand.raise_to(STACK) if giver in hand.acted else CALL
    return hand.raise_to(total) if seat == giver and giver not in hand.acted else FOLD


@cache
def names_in(text):
    return tomllib.loads(re.search(r"players = .*", text)[0])["players"]


def shared(texts, pair):
    return [text for text in texts if set(pair) <= set(names_in(text))]


def colluding(cheat, count, share, texts, pair, rng):
    def planted(text):
        return Hand(text, rng).play(partial(cheat, *map(names_in(text).index, pair)))

    return [planted(t) if rng.random() < share else t for t in shared(texts, pair)[:count]], pair


def dumping(total, count, takers, texts, pair, rng):
    """Among 2,000 hands, a new account takes one player's seat in a few, and only dumps."""
    texts, done, named = shared(texts, pair)[:2000], 0, ["New", pair[1]]
    named += [name for name in names_in(texts[0]) if name not in pair][: takers - 1]
    for at, text in enumerate(texts):
        hand, taker = Hand(text, rng), named[1 + done % takers]
        if done < count and taker in hand.names:
            seats = hand.names.index(pair[0]), hand.names.index(taker)
            if total < STACK or (hand.rating(seats[0]) < 0.4 and hand.rating(seats[1]) > 0.93):
                texts[at] = hand.play(partial(dump, total, *seats)).replace(pair[0], "New")
                done += 1
    return texts, named


def second_account(name, count, texts, _pair, rng):
    """Of every two sittings of 50 hands, one goes under a new name. The others play as they did."""
    own = shared(texts, [name])[: 2 * count]
    renamed = {at + rng.randrange(2) for at in range(0, len(own) // 50 + 1, 2)}
    own = [t.replace(name, "New") if at // 50 in renamed else t for at, t in enumerate(own)]
    return own, [name, "New"]


def sitting_together(rounds, texts, _pair, rng):
    return seated(rng.sample(texts, 30 * rounds), rng.random(), rounds, True), ["u0", "u1"]


TRIALS = {
    ("soft-play", "always, 500 hands"): partial(colluding, check_down, 500, 1),
    ("soft-play", "half, 3400 hands"): partial(colluding, check_down, 3400, 0.5),
    ("shared-cards", "making way, 1000 hands"): partial(colluding, make_way, 1000, 1),
    ("shared-cards", "making way, half, 3400 hands"): partial(colluding, make_way, 3400, 0.5),
    ("shared-cards", "squeeze, 250 hands"): partial(colluding, squeeze, 250, 1),
    ("shared-cards", "squeeze, half, 1000 hands"): partial(colluding, squeeze, 1000, 0.5),
    ("chip-dumping", "4 gross folds"): partial(dumping, 9_500, 4, 1),
    ("chip-dumping", "6 gross folds, 3 takers"): partial(dumping, 9_500, 6, 3),
    ("chip-dumping", "7 weak all-ins"): partial(dumping, STACK, 7, 1),
    ("seated-together", "11 sittings"): partial(sitting_together, 11),
    **{
        ("same-player", f"{name}, {count} hands a name"): partial(second_account, name, count)
        for count, names in (
            (1500, (BOT, "MrBlue", "Bill", "MrPink", "MrOrange")),
            (2000, ("Eddie", "MrWhite")),
        )
        for name in names
    },
}


@cache
def _ended(text):
    (ended,) = ended_hands(text)
    assert ended.ruling.verdict == "clean", text
    return ended


def leads_in(texts):
    hands = [_ended(text) for text in texts]
    hands = [replace(each, ref=replace(each.ref, index=at)) for at, each in enumerate(hands)]
    return [lead for each in conclusions_on(hands).values() for lead in each.leads]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the trials to run")
    options = parser.parse_args()
    files = sorted(options.folder.glob("*.phhs"))
    texts = [text for path in files for text in path.read_text("utf-8").strip().split("\n\n")]
    met = Counter(pair for text in texts for pair in combinations(sorted(names_in(text)), 2))
    pairs = [pair for pair, _ in met.most_common(6)]
    print("Pairs:", *(f"{'/'.join(pair)} {met[pair]}" for pair in pairs))
    print("Untouched:", [(lead.rule, lead.player) for lead in leads_in(texts)], flush=True)
    for (rule, name), plant in TRIALS.items():
        if not re.search(options.only, f"{rule} {name}"):
            continue
        named, others = 0, []
        for seed, pair in enumerate(pairs[: 3 if rule == "same-player" else 6]):
            planted, cheats = plant(texts, pair, random.Random(seed))
            found = [(e.rule, {e.player, e.other} - {None}) for e in leads_in(planted)]
            named += set(cheats) <= {n for each, who in found if each == rule for n in who}
            others += [e for e in found if not e[1] <= set(cheats) and e != ("bot", {BOT})]
        print(f"{rule:16} {name:32} {named}/{seed + 1}", *others, flush=True)


if __name__ == "__main__":
    main()
