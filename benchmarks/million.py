"""How `audit`, `import` and `verify` grow, from a hundred thousand hands in one file to a million.

    python benchmarks/million.py FOLDER_OF_PHHS_FILES [--hands 1000000]

The hands are the folder's, over and over under new numbers. A million need about 9 GB of disk.
"""

import argparse
import json
import tempfile
from pathlib import Path

from audit import CARDSPEAK, measure

from proofs import renumbered


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hands", type=int, default=1_000_000)
    options = parser.parse_args()
    each = sum(path.read_text("utf-8").count("\nhand = ") for path in options.folder.glob("*.phhs"))
    print(f"{'':8}{'hands':>10}{'CPU s':>8}{'µs a hand':>11}{'peak MB':>9}")
    for copies in (-(-options.hands // each // 10), -(-options.hands // each)):
        with tempfile.TemporaryDirectory() as name:
            file, store, out = (Path(name) / each for each in ("hands.phhs", "hands.db", "out"))
            renumbered(options.folder, file, copies)
            hands = copies * each
            for job, *arguments in (
                ("audit", file),
                ("import", file, "--store", store),
                ("verify", "--store", store),
            ):
                cost = measure([*CARDSPEAK, job, *map(str, arguments), "--json"], out)
                micros = 1e6 * cost.seconds / hands
                print(f"{job:8}{hands:10,}{cost.seconds:8.0f}{micros:11.0f}{cost.megabytes:9.0f}")
            found = json.loads(out.read_text())
            assert (found["verified"], found["hands"]) == (True, hands), found
            print(f"The store holds {store.stat().st_size / hands:,.0f} bytes a hand.")


if __name__ == "__main__":
    main()
