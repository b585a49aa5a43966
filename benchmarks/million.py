"""How `audit`, `import` and `verify` grow, from a hundred thousand hands in one file to a million.

    python benchmarks/million.py FOLDER_OF_PHHS_FILES [--hands 1000000]

The hands are the folder's, over and over under new numbers. A million need Linux and 2 GB of disk.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from audit import CARDSPEAK, Cost, count_lines
from proofs import renumbered


def measure_together(command: list[str], output: Path) -> Cost:
    """The memory is of the process and its workers, with shared pages counted for each."""
    with output.open("wb") as file:
        process = subprocess.Popen(command, stdout=file)
    pid, pages = process.pid, 0
    while not (ended := os.wait4(pid, os.WNOHANG))[0]:
        with suppress(OSError):  # It has just ended.
            family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
            sizes = [Path(f"/proc/{each}/statm").read_text().split()[1] for each in family]
            pages = max(pages, sum(map(int, sizes)))
        time.sleep(0.05)
    _, status, usage = ended
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} failed")
    kilobytes = max(usage.ru_maxrss, pages * os.sysconf("SC_PAGE_SIZE") / 1024)
    return Cost(usage.ru_utime + usage.ru_stime, kilobytes / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hands", type=int, default=1_000_000)
    options = parser.parse_args()
    each = sum(path.read_text("utf-8").count("\nhand = ") for path in options.folder.glob("*.phhs"))
    print(f"{'':8}{'hands':>10}{'CPU s':>8}{'µs a hand':>11}{'peak MB':>9}")
    for copies in (-(-options.hands // each // 10), -(-options.hands // each)):
        with tempfile.TemporaryDirectory() as name:
            file, store = Path(name, "hands.phhs"), Path(name, "hands.db")
            renumbered(options.folder, file, copies)
            hands = copies * each
            for job, *arguments in (
                ("audit", file),
                ("import", file, "--store", store),
                ("verify", "--store", store),
            ):
                command = [*CARDSPEAK, job, *map(str, arguments), "--json"]
                cost = measure_together(command, Path(name, job))
                micros = 1e6 * cost.seconds / hands
                row = f"{job:8}{hands:10,}{cost.seconds:8.0f}{micros:11.0f}{cost.megabytes:9.0f}"
                print(row, flush=True)
            found = json.loads(Path(name, "verify").read_text())
            assert count_lines(Path(name, "audit")) == hands
            assert (found["verified"], found["hands"]) == (True, hands), found
            print(f"The store holds {store.stat().st_size / hands:,.0f} bytes a hand.", flush=True)


if __name__ == "__main__":
    main()
