"""Runs every timing of docs/benchmarks.md, one after another. It takes under an hour.

    python benchmarks/all.py PLURIBUS_FOLDER POKERSTARS_FOLDER [--only NAME...]

It needs Linux, a quiet machine, PostgreSQL, Kafka (deploy/servers.py install) and 10 GB of disk.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path


def benchmarks(pluribus: Path, pokerstars: Path, stores: str) -> dict[str, list[object]]:
    """Each script, with its arguments."""
    return {
        "audit": [pluribus],
        "sites": [pokerstars],
        "store": [pluribus, pokerstars],
        "proofs": [pluribus],
        "serve": [],
        "relay": [pluribus],
        "consume": sorted(pluribus.glob("*.phhs")),
        "investigate": [pluribus, "--stores", stores],
        "export": [pluribus, "--stores", stores],
        "page": [],
        "million": [pluribus],
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pluribus", type=Path)
    parser.add_argument("pokerstars", type=Path)
    names = list(benchmarks(Path(), Path(), ""))
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    options, failed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as stores:
        arguments = benchmarks(options.pluribus, options.pokerstars, stores)
        for name in options.only:
            print(f"\n{name}.py", flush=True)
            script = Path(__file__).with_name(f"{name}.py")
            if subprocess.run([sys.executable, script, *map(str, arguments[name])]).returncode:
                failed.append(name)
    if failed:
        print("These failed:", *failed, file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
