"""Measure the statistical checks of `investigate` on simulated tables.

    python benchmarks/leads.py power [--runs 10] [--hands 2000] [--only TEXT]
    python benchmarks/leads.py honest [--runs 100] [--hands 2000]
    python benchmarks/leads.py pools [--runs 100] [--hands 12000]
    python benchmarks/leads.py crowd [--players 50000]

`power` plants each cheat and counts the runs that name it, and those with any other lead.
`honest` counts the tables that raise any lead, and `pools` the sites of several hundred players.
`crowd` puts many players' bet sizes to `same-player`'s search. For real hands, see plants.py.
"""

import argparse
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from cardspeak.formats.wording import word
from leads.pools import Pools, crowd
from leads.trials import PLANTED, honest, leads_in


def power(seeds: range, hands: int, only: str) -> None:
    for rule, cheats in PLANTED.items():
        for name, (player, make) in cheats.items():
            if only not in f"{rule} {name}":
                continue
            runs = [{(lead.rule, lead.player) for lead in leads_in(make(s, hands))} for s in seeds]
            named = sum((rule, player) in run for run in runs)
            others = [lead for run in runs for lead in run - {(rule, player)}]
            print(f"{rule:20} {name:45} {named}/{len(runs)}", *others, flush=True)


def false_alarms(seeds: range, hands: int) -> None:
    alarms = 0
    for seed in seeds:
        found = leads_in(honest(seed, hands))
        alarms += bool(found)
        for lead in found:
            print(seed, lead.rule, word(lead.says, "en"), flush=True)
    print(f"{alarms} of {len(seeds)} honest runs of {hands} hands raised a lead")


def honest_pools(seeds: range, hands: int) -> None:
    pools, alarms = Pools(hands), 0
    for done, seed in enumerate(seeds, 1):
        players, conclusions = pools.conclusions(seed)
        found = [lead for each in conclusions for lead in each.leads]
        alarms += bool(found)
        for lead in found:
            print(seed, lead.rule, word(lead.says, "en"))
        untested = [each.rule for each in conclusions if not each.checked]
        print(
            f"{alarms} of {done} raised a lead. Players: {players}. Untested:",
            *untested,
            flush=True,
        )


def search_a_crowd(players: int) -> None:
    for count in (300, players // 10, players):
        began = time.process_time()
        twins, false_links = crowd(count)
        print(
            f"{count} players in {time.process_time() - began:.1f} CPU s: the search met {twins} of"
            f" 20 second accounts, and {false_links} other pairs passed the test",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("power", "honest", "pools", "crowd"))
    parser.add_argument("--runs", type=int)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--hands", type=int)
    parser.add_argument("--players", type=int, default=50_000)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    runs = options.runs or (10 if options.what == "power" else 100)
    seeds = range(options.first_seed, options.first_seed + runs)
    if options.what == "power":
        power(seeds, options.hands or 2000, options.only)
    elif options.what == "honest":
        false_alarms(seeds, options.hands or 2000)
    elif options.what == "pools":
        honest_pools(seeds, options.hands or 12_000)
    else:
        search_a_crowd(options.players)


if __name__ == "__main__":
    main()
