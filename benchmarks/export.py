"""How `export` grows with the store, in each format.

    python benchmarks/export.py FOLDER_OF_PHHS_FILES [--stores FOLDER]

The stores are those of investigate.py. Every figure is the CPU time of a whole process, and the
smaller store's is the mean of a run before the larger and one after it.
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from audit import CARDSPEAK, Cost, measure
from cardspeak.services.export import FORMATS
from investigate import build


def export(store: Path, form: str, scratch: Path) -> tuple[int, Cost]:
    out, summary = scratch / "out", scratch / "summary.json"
    shutil.rmtree(out, ignore_errors=True)
    options = ["--store", str(store), "--format", form, "--out", str(out), "--json"]
    cost = measure([*CARDSPEAK, "export", *options], summary)
    return json.loads(summary.read_text("utf-8"))["exported"], cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stores", type=Path, help="keep the two stores here, for the next run")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        small, large = ((options.stores or scratch) / f"{size}k.db" for size in (8, 80))
        for store, copies in ((small, 1), (large, 10)):
            if not store.exists():
                build(options.folder, store, copies)
        for form in options.formats:
            runs = [export(store, form, scratch) for store in (small, large, small)]
            for hands, cost in runs:
                print(f"{form:<8}{hands:>7} hands{cost.seconds:7.2f} s{cost.megabytes:5.0f} MB")
            before, whole, after = (cost.seconds for _, cost in runs)
            print(f"It takes {2 * whole / (before + after):.1f} times as long.", flush=True)


if __name__ == "__main__":
    main()
