"""How `investigate` grows with the store.

    python benchmarks/investigate.py FOLDER_OF_PHHS_FILES [--stores FOLDER]

The larger store holds the hands ten times over, each copy with numbers and suits of its own.
Every figure is the CPU time of a whole process. Rounds alternate, and each job's best counts.
"""

import argparse
import re
import tempfile
from itertools import islice, permutations
from pathlib import Path

from audit import CARDSPEAK, measure

import cardspeak
from proofs import best

SUITS = "cdhs"
CARDS = re.compile(r"(?<= )(?:[2-9TJQKA][cdhs])+(?=')")


def resuited(text: str, suits: tuple[str, ...]) -> str:
    swap = str.maketrans(SUITS, "".join(suits))
    return CARDS.sub(lambda cards: cards[0].translate(swap), text)


def build(folder: Path, store: Path, copies: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for copy, suits in enumerate(islice(permutations(SUITS), copies), 1):
            for path in folder.glob("*.phhs"):
                text = re.sub(
                    r"(?m)^hand = (\d+)",
                    lambda hand, first=copy * 10**6: f"hand = {first + int(hand[1])}",
                    path.read_text("utf-8"),
                )
                (scratch / f"{copy}-{path.name}").write_text(resuited(text, suits), "utf-8")
        files = map(str, sorted(scratch.iterdir()))
        measure([*CARDSPEAK, "import", *files, "--store", str(store)], scratch / "out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stores", type=Path, help="keep the two stores here, for the next run")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, jobs = Path(name), {}
        for copies in (1, 10):
            store = (options.stores or scratch) / f"{8 * copies}k.db"
            if not store.exists():
                build(options.folder, store, copies)
            with cardspeak.open_store(store) as opened:
                hands = sum(1 for _ in opened.hands())
            report = ["--html", str(scratch / "report.html")]
            jobs[str(hands)] = [*CARDSPEAK, "investigate", "--store", str(store), *report]
        costs = best(jobs, options.rounds, scratch)
    for hands, cost in costs.items():
        print(f"{hands:>7} hands{cost.seconds:7.2f} s{cost.megabytes:5.0f} MB")
    small, large = costs.values()
    print(f"It takes {large.seconds / small.seconds:.1f} times as long.")


if __name__ == "__main__":
    main()
