"""Trains a compression dictionary for packed hands, on invented hands alone.

    python benchmarks/dictionary.py FILE

This is how `services/store/format-2.dictionary` was made. That file is part of stored format 2 and
is never replaced: a better one, for more sites or games, needs a new format.
"""

import random
import runpy
import string
import sys
import tempfile
from collections import Counter
from pathlib import Path

import zstandard

import cardspeak
import thirteen_hands
from cardspeak.services.store.encoded import packed_events

TESTS = Path(__file__).resolve().parent.parent / "tests"
DICTIONARY_BYTES = 128 * 1024
RANKS = "23456789TJQKA"
RANK_NAMES = "Deuce Three Four Five Six Seven Eight Nine Ten Jack Queen King Ace".split()  # noqa: SIM905
STREETS = ("FLOP", "TURN", "RIVER")
MADE = (
    "high card {0}",
    "a pair of {0}s",
    "two pair, {0}s and {1}s",
    "three of a kind, {0}s",
    "a straight, {0} to {1}",
    "a flush, {0} high",
    "a full house, {0}s full of {1}s",
)
REMARKS = (
    "leaves the table",
    "joins the table at seat #4",
    "has timed out",
    "is disconnected",
    "is connected",
    "has returned",
    "is sitting out",
    "will be allowed to play after the button",
    "was removed from the table for failing to post",
    "has timed out while disconnected",
    "finished the tournament in 3rd place and received $12.50.",
    "wins the tournament and receives $25.00 - congratulations!",
    "wins the $0.50 bounty for eliminating Hero",
    "cashed out the hand for $4.20 | Cash Out Fee $0.04",
    'said, "nh"',
)
rng = random.Random(2)


def name() -> str:
    word = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9)))
    return rng.choice(
        [word, word.title(), f"{word}{rng.randrange(99)}", f"Player{rng.randrange(30)}"]
    )


class Hand:
    """No-limit hold'em in which most players fold. The winner is drawn by lot."""

    def __init__(self, big: int, stacks: list[int]) -> None:
        count = len(stacks)
        deck = rng.sample([rank + suit for rank in RANKS for suit in "cdhs"], 52)
        self.holes, self.board = [deck[2 * n : 2 * n + 2] for n in range(count)], deck[-5:]
        self.names = list(dict.fromkeys(name() for _ in range(3 * count)))[:count]
        self.big, self.stacks, self.put = big, stacks, [big // 2, big] + [0] * (count - 2)
        self.live, self.moves = list(range(count)), []
        self._round(list(self.put), 2)
        for street in range(3):
            if len(self.live) > 1:
                self.moves.append(("board", street, 0, 0))
                self._round([0] * count, 0)
        self.winner, self.uncalled = rng.choice(self.live), max(self.put) - sorted(self.put)[-2]

    def _round(self, bets: list[int], first: int) -> None:
        due, size = sorted(self.live, key=lambda seat: (seat - first) % len(bets)), self.big
        while due and len(self.live) > 1:
            seat, price, roll = due.pop(0), max(bets), rng.random()
            step = max(size, round(sum(self.put) * rng.choice([0.5, 0.75, 1])))
            if roll < 0.2 and max(self.put) + step < min(self.stacks):
                self.moves.append(("raises" if price else "bets", seat, step, price + step))
                price, size = price + step, step
                due = sorted({*self.live} - {seat}, key=lambda other: (other - seat) % len(bets))
            elif bets[seat] < price and roll > 0.4:
                self.moves.append(("folds", seat, 0, 0))
                self.live.remove(seat)
                continue
            else:
                self.moves.append(
                    ("calls" if bets[seat] < price else "checks", seat, price - bets[seat], 0)
                )
            self.put[seat] += price - bets[seat]
            bets[seat] = price

    def cards_of(self, street: int) -> list[str]:
        return self.board[:3] if street == 0 else [self.board[2 + street]]


def as_phh(number: int) -> str:
    count, big = rng.choice([3, 5, 6, 6, 6, 6, 9]), rng.choice([2, 10, 20, 100, 100, 200])
    is_even = rng.random() < 0.5
    hand = Hand(
        big, [100 * big if is_even else rng.randint(40 * big, 250 * big) for _ in range(count)]
    )
    actions = [f"d dh p{n} {''.join(cards)}" for n, cards in enumerate(hand.holes, 1)]
    for verb, seat, _, to in hand.moves:
        if verb == "board":
            actions.append(f"d db {''.join(hand.cards_of(seat))}")
        else:
            actions.append(
                f"p{seat + 1} " + (f"cbr {to}" if to else "f" if verb == "folds" else "cc")
            )
    if len(hand.live) > 1:
        actions += [f"p{seat + 1} sm {''.join(hand.holes[seat])}" for seat in hand.live]
    fields = {
        "variant": "'NT'",
        "ante_trimming_status": rng.choice(["true", "false"]),
        "antes": [0] * count,
        "blinds_or_straddles": [big // 2, big] + [0] * (count - 2),
        "min_bet": big,
        "starting_stacks": hand.stacks,
        "actions": actions,
    }
    if rng.random() < 0.2:
        fields |= {"venue": repr(name()), "time": "20:15:30", "day": 9, "month": 3, "year": 2026}
        fields |= {"seats": [*range(1, count + 1)], "table": repr(name()), "currency": "'USD'"}
    fields |= {"hand": number, "players": hand.names}
    text = "".join(f"{key} = {value}\n" for key, value in fields.items())
    nets = cardspeak.audit_text(text)[0].net.values()
    stacks = [stack + int(net) for stack, net in zip(hand.stacks, nets, strict=True)]
    return f"[{number}]\n{text}finishing_stacks = {stacks}\n\n"


def as_pokerstars(number: int) -> str:
    count, is_cash = rng.choice([3, 4, 5, 6, 6, 6, 8, 9, 9]), rng.random() < 0.6
    big = rng.choice([2, 10, 50, 100, 200] if is_cash else [20, 30, 50, 100, 400])
    hand = Hand(big, [rng.randint(40 * big, 250 * big) for _ in range(count)])
    names = hand.names
    hero, button = rng.randrange(count), rng.randrange(count)
    names[hero] = rng.choice(["Hero", names[hero]])

    sign, currency = rng.choice([("$", " USD"), ("$", " USD"), ("$", ""), ("€", " EUR")])

    def money(chips: int) -> str:
        return f"{sign}{chips / 100:.2f}".removesuffix(".00") if is_cash else str(chips)

    def shown(seat: int) -> str:
        return f"[{' '.join(hand.holes[seat])}]"

    stakes, made = (
        f"{money(big // 2)}/{money(big)}",
        rng.choice(MADE).format(*rng.sample(RANK_NAMES, 2)),
    )
    game = rng.choice(["Hold'em No Limit"] * 4 + ["Hold'em Limit", "Omaha Pot Limit"])
    event = f"Tournament #{rng.randrange(10**10)}, $1.40+$0.10 USD {game} - Level IV ({stakes})"
    when = f"20{rng.randint(10, 29)}/{rng.randint(1, 12):02}/{rng.randint(1, 28):02} "
    when += ":".join(f"{rng.randrange(limit):02}" for limit in (24, 60, 60))
    lines = [
        f"PokerStars {rng.choice(['Hand', 'Hand', 'Zoom Hand', 'Game'])} #{number * 7919**2}: "
        + (f" {game} ({stakes}{currency})" if is_cash else event)
        + rng.choice([f" - {when} ET", f" - {when} CET [{when} ET]"]),
        f"Table '{name()}' {6 if count <= 6 else 9}-max Seat #{button + 1} is the button",
    ]
    order = [(place - button - 1) % count for place in range(count)]
    end = rng.choice([")", ") "] if is_cash else [")", ") ", ", $0.50 bounty) "])
    lines += [
        f"Seat {n}: {names[s]} ({money(hand.stacks[s])} in chips{end}"
        for n, s in enumerate(order, 1)
    ]
    if not is_cash and rng.random() < 0.4:
        lines += [f"{names[seat]}: posts the ante {big // 10}" for seat in order]
    lines += [
        f"{names[0]}: posts small blind {money(big // 2)}",
        f"{names[1]}: posts big blind {money(big)}",
    ]
    lines += ["*** HOLE CARDS ***", f"Dealt to {names[hero]} {shown(hero)}"]
    fates, reached = {}, -1
    for verb, seat, chips, to in hand.moves:
        if verb == "board":
            before = f"[{' '.join(hand.board[: 2 + seat])}] " if (reached := seat) else ""
            lines.append(f"*** {STREETS[seat]} *** {before}[{' '.join(hand.cards_of(seat))}]")
            continue
        amount = (
            f"{money(chips)} to {money(to)}" if verb == "raises" else money(chips) * bool(chips)
        )
        lines.append(f"{names[seat]}: {verb} {amount}" + " and is all-in" * (chips > 12 * big))
        if verb == "folds":
            early = "before Flop" + " (didn't bet)" * (not hand.put[seat])
            fates[seat] = "folded " + (
                early if reached < 0 else f"on the {STREETS[reached].title()}"
            )
        if rng.random() < 0.03:
            lines.append(f"{name()} {rng.choice(REMARKS)}")
    pot, winner = sum(hand.put) - hand.uncalled, names[hand.winner]
    rake = pot // 20 if is_cash and reached >= 0 else 0
    collected = f"{winner} collected {money(pot - rake)} from pot"
    if len(hand.live) == 1:
        lines.append(f"Uncalled bet ({money(hand.uncalled)}) returned to {winner}")
        lines += [collected, f"{winner}: doesn't show hand "]
        fates[hand.winner] = f"collected ({money(pot - rake)})"
    else:
        lines.append("*** SHOW DOWN ***")
        for seat in hand.live:
            mucks = seat != hand.winner and rng.random() < 0.4
            lines.append(
                f"{names[seat]}: " + ("mucks hand " if mucks else f"shows {shown(seat)} ({made})")
            )
            result = f"won ({money(pot - rake)})" if seat == hand.winner else "lost"
            fates[seat] = (
                f"mucked {shown(seat)}"
                if mucks
                else f"showed {shown(seat)} and {result} with {made}"
            )
        lines.append(collected)
    split = f" Main pot {money(pot - rake - big)}. Side pot {money(big)}." * (rng.random() < 0.05)
    lines += ["*** SUMMARY ***", f"Total pot {money(pot)}{split} | Rake {money(rake)} "]
    lines += [f"Board [{' '.join(hand.board[: 3 + reached])}]"] * (reached >= 0)
    roles = {0: " (small blind)", 1: " (big blind)", count - 1: " (button)"}
    lines += [f"Seat {n}: {names[s]}{roles.get(s, '')} {fates[s]}" for n, s in enumerate(order, 1)]
    if rng.random() < 0.5:  # Older clients leave no space at the end of a line.
        lines = [line.rstrip() for line in lines]
    return "\n".join(lines) + "\n\n\n"


def texts() -> list[str]:
    sys.path.append(str(TESTS))
    sites, dealers = (
        runpy.run_path(TESTS / "builders" / f"{n}_hands.py") for n in ("site", "random")
    )
    found = [as_phh(number) for number in range(1, 700)]
    found += [as_pokerstars(number) for number in range(1000, 1900)]
    found += [dealers["Dealer"](rng).text(hand=number) for number in range(60)]
    for layout in sites["LAYOUTS"] * 25:
        number, to = str(rng.randrange(10**10)), rng.randint(40, 400)
        found.append(sites["written"](layout, number=number, to=to, ann=name(), cy=name()))
    return [*found, thirteen_hands.ordinary(60)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (hands := Path(folder, "hands")).mkdir()
        for text in texts():
            (hands / f"{name()}{rng.randrange(10**6)}").write_text(text, "utf-8")
        with cardspeak.open_store(Path(folder, "hands.db"), write=True) as store:
            print(store.import_hands(hands), Counter(each.verdict for each in store.hands()))
            with store.history.open_log() as log, log.sql.snapshot():
                samples = [packed_events(hand.events, hand.stamp) for hand in log.walk()]
        samples = [sample.replace(folder.encode(), b"") for sample in samples]
    rng.shuffle(samples)
    trained = zstandard.train_dictionary(DICTIONARY_BYTES, samples, k=600, d=8, dict_id=2, level=6)
    Path(sys.argv[1]).write_bytes(trained.as_bytes())


if __name__ == "__main__":
    main()
