"""Time `audit` and `import` beside PokerKit. Every figure is a whole process, start-up included.

    python benchmarks/audit.py FOLDER_OF_PHHS_FILES

Rounds alternate between the programs, and each program's best round counts.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import thirteen_hands

CARDSPEAK = [sys.executable, "-m", "cardspeak"]
PEER = [sys.executable, str(Path(__file__).with_name("peer.py"))]
THIRTEEN_HANDS, JOKER_HANDS = 4000, 200


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float


def measure(command: list[str], output: Path) -> Cost:
    with output.open("wb") as file:
        process = subprocess.Popen(command, stdout=file)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command} failed")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Cost(usage.ru_utime + usage.ru_stime, kilobytes / 1024)


def count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


def tenfold(folder: Path, target: Path) -> None:
    with target.open("wb") as joined:
        for path in sorted(folder.glob("*.phhs")) * 10:
            with path.open("rb") as file:
                shutil.copyfileobj(file, joined)
            joined.write(b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, folder = Path(name), str(options.folder)
        tenfold(options.folder, scratch / "tenfold")
        (scratch / "taiwan").write_text(thirteen_hands.ordinary(THIRTEEN_HANDS), "utf-8")
        (scratch / "jokers").write_text(thirteen_hands.four_jokers(JOKER_HANDS), "utf-8")
        jobs = {
            "peer": [*PEER, folder],
            "start": [*CARDSPEAK, "--version"],
            "audit": [*CARDSPEAK, "audit", "--json", folder],
            "import": [*CARDSPEAK, "import", folder, "--store", str(scratch / "hands.db")],
        }
        for file in ("tenfold", "taiwan", "jokers"):
            jobs[file] = [*CARDSPEAK, "audit", "--json", str(scratch / file)]
        costs: dict[str, list[Cost]] = {job: [] for job in jobs}
        for _ in range(options.rounds):
            (scratch / "hands.db").unlink(missing_ok=True)
            for job, command in jobs.items():
                costs[job].append(measure(command, scratch / f"{job}.out"))
        hands = {job: count_lines(scratch / f"{job}.out") for job in jobs}
        hands["peer"] = int((scratch / "peer.out").read_text())
        hands["import"] = hands["audit"]
        stored = (scratch / "hands.db").stat().st_size
    report({job: min(rounds) for job, rounds in costs.items()}, hands, stored)


def report(best: dict[str, Cost], hands: dict[str, int], stored: int) -> None:
    rate = {job: hands[job] / best[job].seconds for job in best}
    print(f"{'':28}{'hands':>7}{'per CPU s':>11}{'× PokerKit':>12}{'peak MB':>9}")
    for job, label in (
        ("peer", "PokerKit, parse and replay"),
        ("audit", "audit --json"),
        ("tenfold", "ten times those, one file"),
        ("import", "import"),
        ("taiwan", "four-player taiwan"),
    ):
        ratio, memory = rate[job] / rate["peer"], best[job].megabytes
        print(f"{label:28}{hands[job]:7}{rate[job]:11.0f}{ratio:12.1f}{memory:9.0f}")
    growth = best["tenfold"].seconds / best["audit"].seconds
    print(f"Ten times the hands take {growth:.1f} times as long.")
    each = {job: (best[job].seconds - best["start"].seconds) / hands[job] for job in best}
    print(f"The worst four-joker hand takes {each['jokers'] / each['taiwan']:.0f} ordinary ones.")
    print(f"The store holds {stored / hands['import']:.0f} bytes a hand.")


if __name__ == "__main__":
    main()
