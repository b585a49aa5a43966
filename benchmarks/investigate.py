"""Times `investigate` beside PokerKit's replay, on files and on a store of them.

    python benchmarks/investigate.py FOLDER_OF_PHHS_FILES [--stores FOLDER]

Every figure is the CPU time of a whole process. Rounds alternate, and each job's best counts.
month.py has larger runs.
"""

import argparse
import re
import tempfile
from itertools import islice, permutations
from pathlib import Path

from audit import CARDSPEAK, PEER, measure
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
    parser.add_argument("--stores", type=Path, help="keep the store here, for the next run")
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, folder = Path(name), str(options.folder)
        if not (store := (options.stores or scratch) / "8k.db").exists():
            build(options.folder, store, 1)
        jobs = {
            "PokerKit": [*PEER, folder],
            "files": [*CARDSPEAK, "investigate", folder],
            "store": [*CARDSPEAK, "investigate", "--store", str(store)],
        }
        costs = best(jobs, options.rounds, scratch)
    for job, cost in costs.items():
        ratio = costs["PokerKit"].seconds / cost.seconds
        print(f"{job:8}{cost.seconds:7.2f} s{cost.megabytes:5.0f} MB{ratio:6.1f} times PokerKit")


if __name__ == "__main__":
    main()
