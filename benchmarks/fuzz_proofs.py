"""Damages and forges packs, evidence, bundles and checkpoints, and lists the trials that fail.

    python benchmarks/fuzz_proofs.py [--trials 300] [--first 0] [--only cell pack ...]

A trial fails on a traceback, on a change that still verifies, or if it takes too long. Each is
seeded by its kind and number, though the players' files are dealt anew. It needs a POSIX system.
"""

import random
import signal
import sys
import tempfile
import traceback
from argparse import ArgumentParser
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from builders.damaged_proofs import frozen_files, players_files, trials

MOST_CPU_SECONDS = 10


def too_slow(*_: object) -> None:
    raise AssertionError("it hangs")


def main() -> int:
    parser = ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=300, help="of each kind")
    parser.add_argument("--first", type=int, default=0, help="the first trial's number")
    parser.add_argument("--only", nargs="+", choices=trials([]), default=trials([]))
    options, failed = parser.parse_args(), 0
    with tempfile.TemporaryDirectory() as folder:
        kinds = trials([*frozen_files(), *players_files(Path(folder))])
    signal.signal(signal.SIGPROF, too_slow)
    for kind in options.only:
        for number in range(options.first, options.first + options.trials):
            signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS)
            with tempfile.TemporaryDirectory() as folder:
                try:
                    kinds[kind](Path(folder), random.Random(f"{kind} {number}"))
                except Exception:
                    failed += 1
                    print(kind, number, traceback.format_exc()[-1000:], flush=True)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{failed} of {options.trials * len(options.only)} trials failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
