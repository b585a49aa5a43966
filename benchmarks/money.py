"""Plants each fraud in a seeded month of cash tables, and says what was found of it.

    python benchmarks/money.py [--seed N] [--hands-a-day N]

It fails if a schedule misses a hand, a player or a cent, or if the honest month raises anything.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import cardspeak
from builders.cash_month import FRAUDS, SCHEDULE, Month


def trial(month: Month, folder: Path) -> bool:
    hands, schedule = folder / "hands.txt", folder / "schedule.toml"
    hands.write_text(month.text)
    schedule.write_text(SCHEDULE)
    reports = cardspeak.audit(hands, schedule=schedule)
    found = {report.hand: report.owed for report in reports if report.verdict != "clean"}
    is_exact = found == {theft.hand: theft.amounts for theft in month.thefts}
    unaided = [report for report in cardspeak.audit(hands) if report.verdict != "clean"]
    owed = sum((sum(report.owed.values()) for report in unaided), Decimal(0))

    command = [sys.executable, "-m", "cardspeak", "investigate", hands, "--json"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    leads = [
        " ".join(str(line[key]) for key in ("rule", "count", "amount", "date") if line.get(key))
        for line in map(json.loads, printed.splitlines())
    ]
    print(
        f"{month.fraud or 'honest'}: {len(month.thefts)} of {len(month.hands)} hands,",
        f"{sum(month.owed().values())}. With the schedule: {'exact' if is_exact else 'WRONG'}.",
        f"Without: {len(unaided)} hands owed {owed}; across hands: {', '.join(leads) or 'none'}",
        flush=True,
    )
    return is_exact and bool(unaided or leads) == bool(month.fraud)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--hands-a-day", type=int, default=50, help="at each of two sites")
    options = parser.parse_args()
    months = (Month(options.seed, each, hands_a_day=options.hands_a_day) for each in ("", *FRAUDS))
    with tempfile.TemporaryDirectory() as folder:
        passed = [trial(month, Path(folder)) for month in months]
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
