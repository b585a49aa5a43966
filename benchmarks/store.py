"""What a store costs: its size, `import` and `verify` beside PokerKit, and PostgreSQL's ceiling.

    python benchmarks/store.py PLURIBUS_FOLDER POKERSTARS_FOLDER [--only sizes rates cores ...]

It starts a PostgreSQL of its own, with its default settings, and reads that server's CPU time from
/proc. `cores` goes by the clock, so it needs a quiet machine. `kills` is a check and not a timing.
For the ceiling the hands are packed beforehand, so the writers do nothing but commit them.
"""

import argparse
import multiprocessing
import os
import random
import re
import runpy
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cardspeak
from audit import CARDSPEAK, PEER, measure
from cardspeak.formats.input.detect import read_paths
from cardspeak.formats.input.records import Record
from cardspeak.services.store.application import open_database
from cardspeak.services.store.duplicates import RecordComparer
from cardspeak.services.store.pack import PackRow, unpack
from cardspeak.services.store.recorder import Commit
from cardspeak.services.store.whole_hands import Preparer
from proofs import renumbered

PostgreSQL = runpy.run_path(Path(__file__).parent.parent / "deploy" / "servers.py")["PostgreSQL"]
CEILING_SECONDS = 3
COPIES = 10
KILLED_FILES = 24


def server_seconds(pid: int) -> float:
    """Of the server, its children, and those that have ended."""
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()
    ticks = 0
    for each in (pid, *map(int, children)):
        if (stat := Path(f"/proc/{each}/stat")).exists():
            ticks += sum(map(int, stat.read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def records_in(folder: Path) -> list[Record]:
    return [each for each in read_paths([str(folder)]) if isinstance(each, Record)]


def size_of(store: Path | str) -> int:
    if isinstance(store, Path):
        return store.stat().st_size
    with closing(open_database(store, write=False)) as database:
        query = "SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables"
        return database.rows(query)[0][0]


def load(store: Path | str, path: Path, stored_format: int = 2) -> int:
    open_database(str(store), write=True, stored_format=stored_format).close()
    with cardspeak.open_store(store, write=True) as opened:
        return opened.import_hands(path).imported


def sizes(options, scratch: Path, server) -> None:
    """Each hand is compressed alone, so copies under new numbers are no smaller than the first."""
    (copies := scratch / "pokerstars").mkdir()
    texts = [each.text.strip() for each in records_in(options.pokerstars)]
    for n in range(1, COPIES + 1):
        numbered = (re.sub(r"#(?=\d)", f"#{n}", text, count=1) for text in texts)
        (copies / f"{n}.txt").write_text("\n\n\n".join(numbered) + "\n\n\n", "utf-8")
    inputs = {"Pluribus": options.pluribus, "PokerStars": options.pokerstars}
    print(f"{'bytes a hand':16}{'hands':>8}{'SQLite':>8}{'PostgreSQL':>12}")
    for n, (name, path) in enumerate((inputs | {f"PokerStars × {COPIES}": copies}).items()):
        stores = scratch / f"size-{n}.db", server.fresh()
        hands = min(load(store, path) for store in stores)
        print("{:16}{:8,}{:8,}{:12,}".format(name, hands, *(size_of(s) // hands for s in stores)))


def rates(options, scratch: Path, server) -> None:
    def seconds(*command: object) -> float:
        before = server_seconds(server.pid)
        own = measure([*map(str, command)], scratch / "out").seconds
        return own + server_seconds(server.pid) - before

    importing, rounds = [*CARDSPEAK, "import", options.pluribus, "--store"], []
    for n in range(options.rounds):
        file, url = scratch / f"{n}.db", server.fresh()
        costs = {
            "import": seconds(*importing, file),
            "import --jobs 1": seconds(*importing, scratch / f"{n}-alone.db", "--jobs", 1),
            "verify": seconds(*CARDSPEAK, "verify", "--store", file),
            "import, PostgreSQL": seconds(*importing, url),
            "verify, PostgreSQL": seconds(*CARDSPEAK, "verify", "--store", url),
            "PokerKit": seconds(*PEER, options.pluribus),
        }
        rounds.append(costs)
    hands = int((scratch / "out").read_text())
    print(f"{'':20}{'hands a CPU s':>14}{'× PokerKit':>12}")
    for name in rounds[0]:
        rate = statistics.median(hands / each[name] for each in rounds)
        ratio = statistics.median(each["PokerKit"] / each[name] for each in rounds)
        print(f"{name:20}{rate:14,.0f}{ratio:12.2f}")


def cores(options, scratch: Path, _) -> None:
    def seconds(count: int) -> float:
        """With its default settings, on that many cores."""
        store = Path(tempfile.mkdtemp(dir=scratch), "hands.db")
        os.sched_setaffinity(0, allowed[:count])
        began = time.perf_counter()
        measure([*CARDSPEAK, "import", str(file), "--store", str(store)], scratch / "out")
        return time.perf_counter() - began

    renumbered(options.pluribus, file := scratch / "many.phhs", COPIES)
    allowed = sorted(os.sched_getaffinity(0))
    one, two = zip(*((seconds(1), seconds(2)) for _ in range(options.rounds)), strict=True)
    os.sched_setaffinity(0, allowed)
    print(
        f"import: {min(one):.1f} s on one core, {min(two):.1f} s on two: {min(one) / min(two):.2f}×"
    )


def packed_in(store: Path | str) -> int:
    """How many hands are packed, or -1 while the store is of format 1."""
    with closing(open_database(str(store), write=False)) as database, database.connect() as sql:
        return sql.one("SELECT count(*) FROM packed_hands") if sql.has_packs() else -1


def kills(options, scratch: Path, server) -> None:
    """Kills `pack` again and again, each time soon after it has made some progress.

    The log must then verify against a checkpoint from before.
    """
    (part := scratch / "part").mkdir()
    for path in sorted(options.pluribus.glob("*.phhs"))[:KILLED_FILES]:
        shutil.copy(path, part)
    rng, kept = random.Random(18), scratch / "kept.json"
    for name, store in {"SQLite": scratch / "old.db", "PostgreSQL": server.fresh()}.items():
        hands, killed_at = load(store, part, stored_format=1), []
        with cardspeak.open_store(store) as opened:
            kept.write_text(opened.checkpoint())
        status = None
        while status != 0:
            before, command = packed_in(store), [*CARDSPEAK, "pack", "--store", str(store)]
            packing = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            while before < hands and packed_in(store) == before and packing.poll() is None:
                time.sleep(0.03)
            try:
                packing.wait(rng.uniform(0, 0.25) if before < hands else None)
            except subprocess.TimeoutExpired:
                packing.kill()
            status = packing.wait()
            assert status in (0, -signal.SIGKILL), status
            killed_at += [packed_in(store)] if status else []
            with cardspeak.open_store(store) as opened:
                assert opened.verify(against=kept).hands == hands
        assert packed_in(store) == hands
        print(f"{name}: {hands:,} hands whole after {len(killed_at)} kills, at {killed_at} packed")


def commit(url: str, batches: list, start, results) -> None:
    with closing(open_database(url, write=True)) as database:
        start.wait()
        began, events = time.perf_counter(), 0
        for rows, hands in batches:
            events += len(Commit(RecordComparer(lambda _: ()), rows, hands=hands).write(database))
            if time.perf_counter() > began + CEILING_SECONDS:
                break
        results.put((events, time.perf_counter() - began))


def ceiling(options, _, server) -> None:
    def whole(size: int) -> list:
        return [([], hands[n : n + size]) for n in range(0, len(hands), size)]

    readings = Preparer(bytes(32), None, None).ready(records_in(options.pluribus))
    hands = [reading.whole for reading in readings]
    packs = (PackRow(1, h.id, len(h.hashes), len(h.hashes), h.pack) for h in hands)
    later = [row[1:] for each in packs for row in unpack(each).rows()[1:]]
    loads = {
        "1 event": [([row], []) for row in later[:20_000]],
        "16 events": [(later[n : n + 16], []) for n in range(0, len(later), 16)],
        "25 hands": whole(25),
        "1,000 hands": whole(1000),
    }
    fork, counts = multiprocessing.get_context("fork"), (1, 2, 4)
    print(f"Events a second, by writers:\n{'each commit':12}", *(f"{n:9}" for n in counts))
    for name, batches in loads.items():
        rates = []
        for writers in counts:
            url, start, results = server.fresh(), fork.Barrier(writers), fork.Queue()
            for n in range(writers):
                fork.Process(target=commit, args=(url, batches[n::writers], start, results)).start()
            events, seconds = zip(*(results.get() for _ in range(writers)), strict=True)
            rates.append(sum(events) / max(seconds))
        print(f"{name:12}", *(f"{rate:9,.0f}" for rate in rates))
    print(f"A hand has {len(later) / len(hands) + 1:.1f} events.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pluribus", type=Path)
    parser.add_argument("pokerstars", type=Path)
    parts = {part.__name__: part for part in (sizes, rates, cores, kills, ceiling)}
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        (scratch := Path(name)).chmod(0o711)
        os.environ["XDG_DATA_HOME"] = name
        server = PostgreSQL(scratch)
        try:
            server.start()
            for part in options.only:
                parts[part](options, scratch, server)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
