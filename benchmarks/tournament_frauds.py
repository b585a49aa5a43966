"""Plants each fraud in seeded multi-table tournaments, and counts what the honest ones raise.

python benchmarks/tournament_frauds.py [--seeds 10] [--every 5]
"""

import sys
from argparse import ArgumentParser
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from tournaments.mtt import FRAUDS, Tournament
from tournaments.trials import KINDS, false_alarms, is_found

# These frauds need bounties of some kind.
ONLY_IN = {
    "short-bounty": ("progressive", "re-entries"),
    "head": ("progressive",),
    "split": ("progressive",),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="tournaments of each kind")
    parser.add_argument("--every", type=int, default=5, help="try every Nth export and lost hand")
    options = parser.parse_args()
    seeds = range(options.seeds)

    honest = [Tournament(seed, **kind) for kind in KINDS.values() for seed in seeds]
    alarms = [alarm for each in honest for alarm in false_alarms(each, options.every)]
    print(f"honest: {len(honest)} tournaments, {len(alarms)} false alarms {alarms or ''}")
    for fraud, rule in FRAUDS.items():
        kinds = [KINDS[name] for name in ONLY_IN.get(fraud, KINDS)]
        played = (Tournament(seed, fraud=fraud, **kind) for kind in kinds for seed in seeds)
        found = [is_found(each, rule) for each in played if each.planted]
        print(f"{fraud}: {sum(found)} of {len(found)} found")


if __name__ == "__main__":
    main()
