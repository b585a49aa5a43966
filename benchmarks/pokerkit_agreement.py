"""Audits hands that PokerKit deals, and checks that the two give the same results.

    python benchmarks/pokerkit_agreement.py [HANDS [FOLDER]]

With a folder, it also writes the hands there, a file for each variant, for `audit.py` to time.
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from poker.pokerkit_hands import GAMES, UNEXPLAINED, compare, deal


def try_variant(count: int, folder: Path | None, code: str) -> Counter[str]:
    hands = [deal(code, seed) for seed in range(list(GAMES).index(code), count, len(GAMES))]
    results: Counter[str] = Counter()
    for hand in hands:
        results[result := compare(hand)] += 1
        if result == UNEXPLAINED:
            print(hand.text, hand.net, sep="", file=sys.stderr)
    if folder is not None:
        text = "".join(f"[{number}]\n{hand.text}\n" for number, hand in enumerate(hands, 1))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{code.replace('/', '-')}.phhs").write_text(text)
    return results


def main(count: int, folder: Path | None) -> int:
    with ProcessPoolExecutor() as pool:
        results = sum(
            pool.map(partial(try_variant, count, folder), reversed(GAMES)), Counter[str]()
        )
    for result, times in results.most_common():
        print(f"{times:>7,}  {result}")
    return int(UNEXPLAINED in results)


if __name__ == "__main__":
    hands, *folders = sys.argv[1:] or ["20000"]
    sys.exit(main(int(hands), Path(folders[0]) if folders else None))
