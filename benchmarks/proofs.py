"""What proofs cost `import`, and how `verify` and `evidence` grow with the store.

    python benchmarks/proofs.py FOLDER_OF_PHHS_FILES

Every figure is the CPU time of a whole process. Rounds alternate, and each job's best counts.
The two imports take turns on one core, so that the machine's noise hits both. That needs Linux.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cardspeak
from audit import CARDSPEAK, Cost, measure

# The same import, with no hash on any event and no checkpoint.
UNPROVEN = """
from cardspeak.services.cli.main import main
from cardspeak.services.evidence.signer import Signer
from cardspeak.services.store import encoded
encoded.hashes_of = lambda hand, events, *_: [bytes(32)] * len(events)
Signer.checkpoint = Signer.follow = lambda *_: None
main()
"""


def renumbered(folder: Path, target: Path, copies: int) -> None:
    with target.open("w", encoding="utf-8") as joined:
        for copy in range(1, copies + 1):
            for path in sorted(folder.glob("*.phhs")):
                joined.write(re.sub(r"(?m)^hand = ", rf"\g<0>{copy}000", path.read_text("utf-8")))
                joined.write("\n")


def slowdown(folder: Path, scratch: Path) -> float:
    def seconds(program: list[str], name: str) -> float:
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # This thread, and its child.
        (scratch / name).unlink(missing_ok=True)
        command = [*program, "import", str(folder), "--store", str(scratch / name), "--jobs", "1"]
        return measure(command, scratch / f"{name}.out").seconds

    with ThreadPoolExecutor(2) as pool:
        programs = CARDSPEAK, [sys.executable, "-c", UNPROVEN]
        proven, bare = pool.map(seconds, programs, ("proven.db", "bare.db"))
    return proven / bare - 1


def best(jobs: dict[str, list[str]], rounds: int, scratch: Path) -> dict[str, Cost]:
    costs: dict[str, list[Cost]] = {job: [] for job in jobs}
    for _ in range(rounds):
        for job, command in jobs.items():
            costs[job].append(measure(command, scratch / "out"))
            if (scratch / "out").read_text("utf-8").startswith("NOT VERIFIED"):
                sys.exit(f"{command} failed")
    return {job: min(each) for job, each in costs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        slower = statistics.median(slowdown(options.folder, scratch) for _ in range(options.rounds))
        print(f"Proofs slow import by {slower:.0%}.")
        jobs, hands = {}, {}
        for copies in (1, 10):
            file, store = scratch / f"{copies}.phhs", str(scratch / f"{copies}.db")
            renumbered(options.folder, file, copies)
            measure([*CARDSPEAK, "import", str(file), "--store", store], scratch / "out")
            with cardspeak.open_store(store) as opened:
                hands[copies], first = sum(1 for _ in opened.hands()), next(opened.hands()).id
            jobs[f"verify {copies}"] = [*CARDSPEAK, "verify", "--store", store]
            jobs[f"evidence {copies}"] = [*CARDSPEAK, "evidence", first, "--store", store]
        costs = best(jobs, options.rounds, scratch)
    for job in ("verify", "evidence"):
        small, large = costs[f"{job} 1"], costs[f"{job} 10"]
        for count, cost in ((hands[1], small), (hands[10], large)):
            print(f"{job:9}{count:7} hands{cost.seconds:7.2f} s{cost.megabytes:5.0f} MB")
        print(f"{job:9} takes {large.seconds / small.seconds:.1f} times as long.")


if __name__ == "__main__":
    main()
