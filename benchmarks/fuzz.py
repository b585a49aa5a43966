"""Read randomly damaged copies of the tests' samples with every reader, and list what goes wrong.

    python benchmarks/fuzz.py [--cases 2000] [--seed 1] [--only READER...] [--keep FOLDER]

Each copy is audited, and one in `--store-every` is also imported, replayed and exported.
Then each line of a sample is made very long, to find a pattern whose time grows too fast.
"""

import argparse
import signal
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))

import cardspeak
from builders import damaged_files as files

SLOW_SECONDS = 1  # Of CPU time, for one file.
FILLERS = ("1", " ", "1,000", "[", "(", '"', "a=", "As ", "<", "{", "- ", "♠", "Ann ", " @ ")


class Problems:
    """Prints the first problem of each kind, and keeps its file."""

    def __init__(self, keep: Path | None) -> None:
        self.keep, self.counts = keep, Counter[str]()
        signal.signal(signal.SIGVTALRM, self._interrupt)

    def _interrupt(self, *_: object) -> None:
        raise TimeoutError("too slow")

    @contextmanager
    def watching(self, reader: str, text: str, seconds: float = SLOW_SECONDS) -> Iterator[None]:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        try:
            yield
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = " > ".join(f"{Path(f.filename).name}:{f.lineno}" for f in frames[-4:])
            self._add(f"{type(error).__name__} at {place}", f"{reader}: {error!s:.80}", text)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _add(self, kind: str, detail: str, text: str) -> None:
        self.counts[kind] += 1
        if self.counts[kind] == 1:
            print(f"Problem {len(self.counts)}: {kind}, {detail}", flush=True)
            if self.keep:
                self.keep.mkdir(parents=True, exist_ok=True)
                (self.keep / f"{len(self.counts)}.txt").write_text(text, "utf-8")


def through_a_store(reader: str, texts: list[str], folder: Path, problems: Problems) -> None:
    with cardspeak.open_store(folder / f"{reader}.db", write=True) as store:
        (folder / reader).mkdir()
        for number, text in enumerate(texts):
            (folder / reader / str(number)).write_text(text, "utf-8")
        with problems.watching(f"{reader}, through a store", "", SLOW_SECONDS * len(texts)):
            store.import_hands(folder / reader)
            for listing in list(store.hands()):
                store.explain(listing.id)
            for form in ("phh", "ohh", "parquet"):
                store.export(folder / f"{reader} {form}", form)


def with_long_lines(text: str, rng: Random) -> Iterator[str]:
    """Both sizes matter, since a reader passes over a line that is past its limit."""
    lines = text.split("\n")
    for at in rng.sample(range(len(lines)), min(len(lines), 6)):
        for size in (900, 60_000):
            cut, filler = rng.randint(0, len(lines[at])), rng.choice(FILLERS)
            long = lines[at][:cut] + filler * (size // len(filler)) + lines[at][cut:]
            yield "\n".join([*lines[:at], long, *lines[at + 1 :]])


def try_decks(cases: int, rng: Random, problems: Problems) -> None:
    """No file holds a committed deck, so its facts are put among those of each game's hands."""
    samples = [
        text for game in ("flop", "mixed", "thirteen", "open-face") for text in files.cases(game)
    ]
    samples = [text for text in samples if cardspeak.audit_text(text)[0].verdict == "clean"]
    verdicts = Counter[str]()
    for text in rng.choices(samples, k=cases):
        with problems.watching("decks", text):
            verdicts[str(files.with_a_wrong_deck(text, rng).verdict)] += 1
    print(f"{'decks':20}{cases:6} hands", dict(verdicts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=2000, help="for each reader")
    parser.add_argument("--store-every", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="READER")
    parser.add_argument("--keep", type=Path, help="a folder for one file of each problem")
    options = parser.parse_args()
    problems = Problems(options.keep)
    settings, hands = files.setting_samples(), files.hands_for_settings()
    with tempfile.TemporaryDirectory() as name:
        for reader, samples in (files.hand_samples() | settings).items():
            if options.only and reader not in options.only:
                continue
            rng, verdicts = Random(options.seed), Counter[str]()
            texts = [files.damaged(rng.choice(samples), rng) for _ in range(options.cases)]
            long = [text for _ in range(5) for text in with_long_lines(rng.choice(samples), rng)]
            for text in texts + long:
                with problems.watching(reader, text):
                    if reader in settings:
                        reports = files.try_setting(reader, text, Path(name), hands)
                    else:
                        reports = files.audited(text, rng)
                    verdicts.update(str(report.verdict) for report in reports)
            if reader not in settings:
                through_a_store(reader, texts[:: options.store_every], Path(name), problems)
            print(f"{reader:20}{len(texts + long):6} files", dict(verdicts), flush=True)
    if not options.only or "decks" in options.only:
        try_decks(options.cases, Random(options.seed), problems)
    print(f"{problems.counts.total()} problems, of {len(problems.counts)} kinds")
    sys.exit(bool(problems.counts))


if __name__ == "__main__":
    main()
