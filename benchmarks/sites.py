"""Time `audit` on PokerStars text beside PokerKit's importer and replay, on hands that both read.

    python benchmarks/sites.py FOLDER_OF_POKERSTARS_FILES [FOLDER_OF_ANOTHER_ROOM...]

Each figure is a whole process, start-up included. Rounds alternate, and the best of each counts.
Each other room's rate in hands is given as a share of PokerStars'.
It ends with how a reader's time grows when one line of a hand grows.
"""

import argparse
import io
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from contextlib import redirect_stderr, suppress
from pathlib import Path

GAP = "\n\n\n"
HANDS = 4000
PEER, OURS = "PokerKit, import and replay", "audit --json"
FILLERS = ("1", " ", "1,000", "[", "(", '"', "a=", "Ann ", "*", "<", "Winamax Poker - ")


def replay_with_pokerkit(text: str) -> int:
    from pokerkit import HandHistory

    warnings.simplefilter("ignore")  # Printing them would count against it.
    replayed = 0
    for history in HandHistory.from_pokerstars(text, error_status=True):
        for _ in history:
            pass
        replayed += 1
    return replayed


def read_by_both(folder: Path) -> tuple[list[str], int]:
    from cardspeak import audit_text
    from cardspeak.formats.input.detect import read_paths
    from cardspeak.formats.input.records import Record

    texts = [each.text.strip() for each in read_paths([str(folder)]) if isinstance(each, Record)]
    both = []
    for text in texts:
        # It refuses a hand in many ways, and prints each.
        with suppress(Exception), redirect_stderr(io.StringIO()):
            if replay_with_pokerkit(text + GAP) == 1 and audit_text(text)[0].verdict == "clean":
                both.append(text)
    return both, len(texts)


def files_of(room: Path, scratch: Path) -> dict[str, list[str]]:
    """For each of a room's formats, files with at least `HANDS` hands in all."""
    from cardspeak.formats.input.detect import read_paths
    from cardspeak.formats.input.records import Record

    by_format = defaultdict(list)
    for each in read_paths([str(room)]):
        if isinstance(each, Record):
            is_json = each.text.startswith("{")
            by_format["JSON" if is_json else "log or XML" if each.context else "text"].append(each)
    jobs = {}
    for form, records in by_format.items():
        times, joined = -(-HANDS // len(records)), scratch / f"{room.name} {form}"
        if form == "log or XML":  # Its hands cannot be taken out of their files.
            jobs[joined.name] = [*dict.fromkeys(each.source for each in records)] * times
        else:
            joined.write_text("".join(each.text + GAP for each in records) * times, "utf-8")
            jobs[joined.name] = [str(joined)]
    return jobs


def compare(folder: Path, rooms: list[Path], rounds: int) -> None:
    from audit import AUDIT, count_lines, measure

    hands, given = read_by_both(folder)
    if not hands:
        sys.exit("PokerKit reads none of these hands")
    print(f"Both read {len(hands)} of {given} hands.")
    hands *= -(-HANDS // len(hands))
    with tempfile.TemporaryDirectory() as name:
        file, out = Path(name, "hands.txt"), Path(name, "out")
        file.write_text(GAP.join(hands) + GAP, "utf-8")
        jobs = {OURS: [str(file)]}
        for room in rooms:
            jobs |= files_of(room, Path(name))
        rates = defaultdict(float)
        for _ in range(rounds):
            seconds = measure([sys.executable, __file__, str(file), "--peer"], out).seconds
            assert int(out.read_text()) == len(hands)
            rates[PEER] = max(rates[PEER], len(hands) / seconds)
            for label, paths in jobs.items():
                seconds = measure([*AUDIT, *paths], out, allowed=(0, 1, 2)).seconds
                rates[label] = max(rates[label], count_lines(out) / seconds)
    for label, rate in rates.items():
        ratios = f"{rate / rates[PEER]:7.1f} × PokerKit{rate / rates[OURS]:7.2f} × PokerStars"
        print(f"{label:28}{rate:8.0f} per CPU s{ratios}")


def line_growth() -> None:
    sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
    from builders.site_hands import LAYOUTS, written
    from cardspeak import audit_text

    def seconds(lines: list[str], at: int, filler: str, size: int) -> float:
        long = lines[at][:-3] + filler * (size // len(filler)) + lines[at][-3:]
        text = "\n".join([*lines[:at], long, *lines[at + 1 :]])
        start = time.process_time()
        audit_text(text)
        return time.process_time() - start

    for layout in LAYOUTS:
        lines = written(layout).split("\n")
        places = [(at, filler) for at in (0, 1, 2, 10, len(lines) - 2) for filler in FILLERS]
        seconds(lines, 0, " ", 0)
        short = sum(seconds(lines, *place, 20_000) for place in places)
        growth = sum(seconds(lines, *place, 200_000) for place in places) / short
        print(f"{layout.__name__:16} a line ten times as long takes {growth:.1f} times as long")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rooms", type=Path, nargs="*")
    parser.add_argument("--only", choices=("rates", "lines"))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        print(replay_with_pokerkit(options.folder.read_text("utf-8")))
        return
    if options.only != "lines":
        compare(options.folder, options.rooms, options.rounds)
    if options.only != "rates":
        line_growth()


if __name__ == "__main__":
    main()
