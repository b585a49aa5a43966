"""Checks closed 十三支 rulings against a second scorer, on random hands and house rules.

python benchmarks/thirteen_oracle.py [HANDS [SEED]]
"""

import random
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from thirteen import oracle
from thirteen.deals import audited, random_hand, text_of, with_claim

if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 20_000
    rng, seen = random.Random(int(sys.argv[2]) if sys.argv[2:] else 1), Counter[str]()
    for number in range(count):
        # The second scorer tries every card for every joker, and every rule for every claim.
        hand = random_hand(rng, jokers_in_a_row=1 if number % 20 else 2)
        hand = with_claim(rng, hand) if number % 200 == 1 else hand
        line, expected = audited(hand), oracle.audit(hand)
        if line != expected:
            wrong = {key: (line[key], expected[key]) for key in line if line[key] != expected[key]}
            sys.exit(f"{text_of(hand)}\nHand {number} differs, as (ours, theirs): {wrong}")
        seen.update(layer for pair in line["pairs"] for layer in oracle.LAYERS if pair[layer])
        seen.update(row["natural"] for row in line["rows"].values() if row["natural"])
        seen.update([line["verdict"], *("prize" for _ in line["jackpot"])])
    print(f"{count:,} hands agree. Among them:", *(f"{n:,} {name};" for name, n in seen.items()))
