"""Tries each limit on files from just under it to far past it, with memory and CPU time capped.

    python benchmarks/limits.py [WORD...]

Inputs that have no limit are tried at two sizes, to show how their cost grows. Words choose trials
by name. The exit status is 1 if a run crashed, met a cap, or was wrongly refused or accepted.
"""

import argparse
import base64
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import chdir
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import zstandard

from cardspeak.domain.facts import MAX_EVENTS
from cardspeak.formats.input import limits
from cardspeak.formats.input.limits import MIB
from cardspeak.services.evidence import documents
from cardspeak.services.investigate import bundle_format

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from builders import home_games, site_hands
from support import after, command, phh, zipped
from tournaments.mtt import Tournament

CAPS = "ulimit -v 2000000; ulimit -t 30"  # KiB of address space, and seconds of CPU.

Files = Mapping[str, str | bytes | int]  # A number stands for so many zero bytes.


class Trial(NamedTuple):
    name: str
    files: Callable[[int], Files]
    sizes: Sequence[int]
    limit: int | None = None  # A greater size must be refused, and no other.
    arguments: str = "audit in"


def limited(
    name: str, files: Callable[[int], Files], limit: int, arguments: str = "audit in", far: int = 50
) -> Trial:
    return Trial(name, files, (limit, limit + 1, limit * far), limit, arguments)


def one(text: Callable[[int], str | bytes | int]) -> Callable[[int], Files]:
    return lambda size: {"in": text(size)}


def padded(text: str, size: int) -> str:
    """The text, brought to this length by comments."""
    lines, rest = divmod(size - len(text), 100)
    return text + ("#" * 99 + "\n") * lines + "\n" * rest


def cards(count: int, skip: int = 0) -> str:
    deck = ["".join(card) for card in product("23456789TJQKA", "cdhs")]
    return "".join(deck[(skip + at) % 52] for at in range(count))


WALK = phh("p3 f", "p1 f")
STARS_WALK = "Bo: posts small blind $1; Cy: posts big blind $2; *** HOLE CARDS ***; Ann: folds"


def table_of(players: int, variant: str = "NT") -> str:
    if variant == "F7S":
        return phh(stacks=[100] * players, blinds=(0, 0), holes=(), variant=variant, bring_in=2)
    return phh(stacks=[100] * players, holes=["????"] * players, variant=variant)


def all_in_unseen(players: int, variant: str, hole: int, runs: int) -> str:
    """Everyone is all-in for another amount, with cards that are never shown."""
    stacks = [100 * seat + 101 for seat in range(players)]
    order = [*range(3, players + 1), 1, 2]
    bets = [f"p{n} cbr {stacks[n - 1]}" if n > 2 else f"p{n} cc" for n in order]
    boards = [f"d db {cards(5, 5 * run)}" for run in range(runs)]
    holes = ["??" * hole] * players
    return phh(*bets, *boards, stacks=stacks, holes=holes, variant=variant, winnings=stacks)


def draws_unseen(players: int) -> str:
    """Badeucy, in which each player draws three unknown cards three times."""
    seats = range(1, players + 1)
    calls = [f"p{n} cc" for n in (*seats[2:], 1, 2)]
    draw = [line for n in seats for line in (f"p{n} sd ??????", f"d dh p{n} ??????")]
    holes = [cards(2, 5 * n) + "??????" for n in seats]
    play = [*draw, *(f"p{n} cc" for n in seats)] * 3
    return phh(*calls, *play, stacks=[1000] * players, holes=holes, variant="FB2")


def cash_outs(players: int) -> str:
    """Five-card Omaha hi-lo, all-in before the flop for unequal stacks, and everyone cashes out."""
    seats = range(1, players + 1)

    def spaced(count: int, skip: int) -> str:
        return " ".join(cards(1, 7 * (skip + at)) for at in range(count))

    lines = [
        "PokerStars Hand #1: 5 Card Omaha Hi/Lo No Limit ($1/$2 USD) - 2024/03/01 12:00:00 ET",
        f"Table 'Vega' 9-max Seat #{players} is the button",
        *(f"Seat {n}: P{n} (${100 - n} in chips)" for n in seats),
        "P1: posts small blind $1\nP2: posts big blind $2\n*** HOLE CARDS ***",
        "P3: raises $95 to $97 and is all-in",
        *(f"P{n}: calls ${100 - n} and is all-in" for n in seats[3:]),
        "P1: raises $2 to $99 and is all-in\nP2: calls $96 and is all-in",
    ]
    flop, turn, river = spaced(3, 0), spaced(1, 3), spaced(1, 4)
    lines += [
        f"*** FLOP *** [{flop}]\n*** TURN *** [{flop}] [{turn}]",
        f"*** RIVER *** [{flop} {turn}] [{river}]\n*** SHOW DOWN ***",
        *(f"P{n}: shows [{spaced(5, 5 * n)}]" for n in seats),
        *(f"P{n} cashed out the hand for $1" for n in seats),
        f"*** SUMMARY ***\nTotal pot ${sum(100 - n for n in seats) - 1} | Rake $0\n",
    ]
    return "\n".join(lines)


def thirteen(players: int, rules: str = "decks = 2", more: str = "") -> str:
    def rows(seat: int) -> list[str]:
        return [cards(size, 13 * seat + skip) for size, skip in ((3, 0), (5, 3), (5, 8))]

    seats = (f'[[players]]\nname = "P{n}"\nrows = {json.dumps(rows(n))}\n' for n in range(players))
    return f'variant = "13"\n{more}[_rules]\n{rules}\n' + "".join(seats)


def disputed_jokers(jokers: int) -> str:
    """Eight players whose totals no rule explains, so the diagnosis tries every change."""
    text = thirteen(8, f"decks = 2\njokers = {jokers}\njoker_naturals = true\nextends = 'taiwan'")
    claim = ", ".join(f"P{n} = {n * 200 - 700}" for n in range(8))
    text = text.replace("[_rules]", f"claimed = {{ points = {{ {claim} }} }}\n[_rules]")
    return text.replace("2c2d2h", "XxXxXx", 1).replace("2s3c", "Xx3c", 1)


def plain_lines(players: int) -> str:
    rows = (
        " / ".join(cards(size, 13 * n + skip) for size, skip in ((3, 0), (5, 3), (5, 8)))
        for n in range(players)
    )
    return "".join(f"P{n}: {row}\n" for n, row in enumerate(rows))


def nested(depth: int) -> bytes:
    return zipped({"in": nested(depth - 1)}) if depth else WALK.encode()


def summary(places: int) -> str:
    head = f"PokerStars Tournament #9, No Limit Hold'em\nBuy-In: $1/$1 USD\n{places} players\n"
    rows = (f"{n}: P{n} (Peru), $1.00 (0.01%)\n" for n in range(1, places + 1))
    return f"{head}Total Prize Pool: ${places}.00 USD\n{''.join(rows)}"


def summary_of_size(chars: int) -> str:
    head = summary(2)
    lines, rest = divmod(chars - len(head) - 2, 100)
    return head + ("x" * 99 + "\n") * lines + "x" * (rest + 1) + "\n"


def with_schedule(rows: Callable[[int], str], hands: str = WALK) -> Callable[[int], Files]:
    return lambda size: {"in": hands, "schedule": rows(size)}


def prizes(places: int) -> Files:
    terms = f'[[tournament]]\nid = "9"\nprizes = {[1] * places}\n'
    return {"in": summary(places), "schedule": terms}


def tournament(players: int) -> Files:
    played = Tournament(1, players=players)
    return {"in": played.text() + played.summary(), "schedule": played.schedule()}


def pokernow_log(hands: int, *, with_logins: bool = False) -> str:
    """With logins, Cy has a new id in every hand."""
    entries = []
    for number in range(1, hands + 1):
        walk = home_games.walk(number)
        if with_logins:
            ids = f"from c{number - 1} to c{number}"
            login = f'The player "Cy @ c{number}" changed the ID {ids} because of a login.'
            walk = [login, *(entry.replace("cccccccccc", f"c{number}") for entry in walk)]
        entries += walk
    rows = [entry.replace('"', '""') for entry in entries]
    lines = [f'"{row}",2024-03-09T14:15:30.000Z,{10**14 + at}\n' for at, row in enumerate(rows)]
    return "entry,at,order\n" + "".join(reversed(lines))


def pokernow_json(hands: int) -> str:
    hand = site_hands.pokernow_hand(site_hands.Deal())
    return json.dumps({"gameId": "g", "hands": [hand | {"number": n} for n in range(hands)]})


def bundle(unpacked: int) -> str:
    claim = {"rule": "button", "severity": "violation", "site": "", "message": "", "hands": []}
    fields = {
        "format": bundle_format.FORMAT,
        "release": "0",
        "language": "en",
        "finding": claim | {"player": None, "hand": None},
        "derivable": True,
        "schedule": "",
        "proofs": [],
        "records": base64.b64encode(zstandard.compress(bytes(unpacked))).decode(),
    }
    return json.dumps(fields | {"sha256": documents.convert(bundle_format.Bundle, fields).digest})


def hands_with(fields: Callable[[int], dict[str, object]]) -> Callable[[int], Files]:
    """Walks at one site, which differ only in these fields."""
    same = {"venue": "Acme", "year": 2024, "month": 3, "day": 1, "time": "20:00:00"}
    return one(
        lambda count: "".join(
            f"[{n}]\n" + phh("p3 f", "p1 f", **same, **fields(n)) for n in range(count)
        )
    )


def tied(players: int) -> Files:
    """A satellite, whose winners are all given first place."""
    places = (f"P{n} finished the tournament in 1st place and received $1." for n in range(players))
    hands = (
        site_hand(place)
        .replace("Hand #7002: ", f"Hand #{n + 1}: Tournament #9, $1+$1 USD ")
        .replace("Ann", f"P{n}")
        for n, place in enumerate(places)
    )
    terms = f'[[tournament]]\nid = "9"\nprizes = {[1] * players}\n'
    return {"in": "\n\n".join(hands), "schedule": terms}


def site_hand(*lines: str) -> str:
    return site_hands.stars(STARS_WALK, *lines, "Bo: folds; Cy collected $2 from pot")


SCHEDULED, INVESTIGATED = "audit in --schedule schedule", "investigate in --schedule schedule"
ROW = "[[rake]]\npercent = 5\n"
TOURNAMENT_HANDS = "".join(f"[{n}]\n{WALK}_tournament = 'x'\n" for n in range(2000))
ALIKE: dict[str, Callable[[int], dict[str, object]]] = {
    "one number": lambda n: {"hand": 1, "table": "T", "stacks": [1000 + n] * 3},
    "tables": lambda n: {"hand": n, "table": f"T{n}", "players": [f"A{n}", f"B{n}", "C"]},
    "tournaments": lambda n: {"hand": n, "_tournament": f"T{n}"},
    "re-deals": lambda n: {"hand": n % 2, "table": "T", "_redeal_of": 0, "stacks": [999 + n] * 3},
}

TRIALS = [
    Trial("file", one(lambda size: size), (limits.FILE_BYTES + 1, 1 << 40), limits.FILE_BYTES),
    limited("hand", one(lambda size: padded(WALK, size)), limits.HAND_CHARS, far=200),
    limited("hand, brackets", one(lambda n: WALK + "_a = " + "[" * (n - 4) + "]" * (n - 4)), 500),
    limited("hand, dots", one(lambda n: WALK + "_a" + ".a" * n + " = 1"), limits.HAND_DOTS),
    Trial("hand, events", one(lambda n: phh(*["p1 sm -"] * n)), (1990, 2001, 20_000), MAX_EVENTS),
    limited("name", one(lambda n: phh(players=["x" * n, "b", "c"])), limits.NAME_CHARS),
    limited("amount, digits", one(lambda n: phh(stacks=[int("9" * n)] * 3)), 17),
    limited("amount, places", one(lambda n: phh(stacks=["10." + "1" * n] * 3)), 8),
    limited("seats, poker", one(table_of), 10),
    limited("seats, stud", one(lambda n: table_of(n, "F7S")), 8),
    limited("seats, thirteen", one(thirteen), 8, far=10),
    limited("seats, plain lines", one(plain_lines), 8, far=500),
    limited("cards, held", one(lambda n: phh(holes=[cards(n), "????", "????"])), 52),
    limited("cards, board", one(lambda n: phh(f"d db {cards(n, 4)}")), limits.BOARD_CARDS),
    limited("jokers", one(disputed_jokers), 4),
    limited("decks", one(lambda n: thirteen(4, f"decks = {n}")), 2),
    Trial("runs, unseen hold'em", one(lambda n: all_in_unseen(10, "NT", 2, n)), (1, 4, 5, 100)),
    Trial("runs, unseen hi-lo", one(lambda n: all_in_unseen(8, "NO/8", 4, n)), (1, 4)),
    Trial("draws, unseen", one(draws_unseen), (3, 10)),
    Trial("cash-outs", one(cash_outs), (3, 5, 7, 9)),
    Trial("site, line", one(lambda n: site_hand("Bo: " + "1 " * (n // 2))), (990, 1010, 200_000)),
    Trial("site, hand", one(lambda n: site_hand("x" * n)), (MIB, 100 * MIB), limits.HAND_CHARS),
    Trial("site, unknown lines", one(lambda n: site_hand(*["Bo: x $1"] * n)), (1800, 2001), 2000),
    limited("zip, depth", one(nested), limits.ARCHIVE_DEPTH),
    Trial(
        "zip, expansion",
        one(lambda n: zipped({"in": WALK + " " * n})),
        (limits.ARCHIVE_ALLOWANCE + 1, 4 * limits.ARCHIVE_ALLOWANCE),
        limits.ARCHIVE_ALLOWANCE,
    ),
    Trial(
        "zip, members", one(lambda n: zipped(dict.fromkeys(map(str, range(n)), WALK))), (500, 5000)
    ),
    limited("summary", one(summary_of_size), limits.SUMMARY_CHARS, far=5),
    Trial("summary, places", prizes, (5_000, 50_000), None, INVESTIGATED),
    Trial("tournament, entrants", tournament, (20, 200), None, INVESTIGATED),
    limited("schedule", with_schedule(lambda n: padded(ROW, n)), limits.HAND_CHARS, SCHEDULED),
    Trial(
        "schedule, tournaments",
        with_schedule(
            lambda rows: "".join(f'[[tournament]]\nid = "{n}"\n' for n in range(rows)),
            TOURNAMENT_HANDS,
        ),
        (1, 9_000),
        None,
        SCHEDULED,
    ),
    limited(
        "rules file",
        lambda n: {"in": WALK, "rules.toml": padded("raise_cap = 3\n", n)},
        limits.HAND_CHARS,
        "audit in --rules rules.toml",
    ),
    Trial("PokerNow, log", one(pokernow_log), (500, 5_000)),
    Trial(
        "PokerNow, logins",
        one(lambda hands: pokernow_log(hands, with_logins=True)),
        (200, 2_000),
        arguments="investigate in",
    ),
    *(
        Trial(f"across, {name}", hands_with(fields), (300, 3_000), arguments="investigate in")
        for name, fields in ALIKE.items()
    ),
    Trial("tournament, ties", tied, (300, 3_000), None, INVESTIGATED),
    Trial("PokerNow, JSON", one(pokernow_json), (300, 3_000)),
    Trial(
        "PokerNow, rows",
        one(lambda rows: pokernow_log(1) + '"A notice.",2024-03-09T14:15:30.000Z,1\n' * rows),
        (MIB, 4 * MIB),
        MIB - 1,
    ),
    Trial(
        "PokerNow, size",
        one(lambda n: pokernow_json(1).ljust(n)),
        (limits.WHOLE_FILE_CHARS, limits.WHOLE_FILE_CHARS + 1, 4 * limits.WHOLE_FILE_CHARS),
        limits.WHOLE_FILE_CHARS,
    ),
    Trial(
        "evidence",
        one(lambda n: "[" + "[]," * (n // 3 - 2) + "[]]"),
        (documents.MAX_BYTES, documents.MAX_BYTES + 9),
        0,
        "verify in",
    ),
    Trial("evidence, depth", one(lambda n: "[" * n), (MIB,), 0, "verify in"),
    Trial("bundle", one(bundle), (128 * MIB, 128 * MIB + 1, 1024 * MIB), 0, "verify in"),
    Trial(
        "inference",
        one(lambda hands: thirteen(2, more="claimed.points = { P0 = 3, P1 = -3 }\n") * hands),
        (20_001,),
        20_000,
        "rules --infer in",
    ),
]


def write(trial: Trial, size: int) -> None:
    for name, content in trial.files(size).items():
        with Path(name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content.encode() if isinstance(content, str) else content)


def holds(trial: Trial, size: int) -> bool:
    """Runs the command on an input of this size, and prints what it cost and said."""
    # A command inherits the peak memory of this process, so another one makes the files.
    writer = multiprocessing.get_context("fork").Process(target=write, args=(trial, size))
    writer.start()
    writer.join()
    words = after(CAPS, command(*trial.arguments.split()))
    with Path("out").open("w+") as out:
        jobs = ["--jobs", "1"] if trial.arguments.startswith(("audit", "investigate")) else []
        process = subprocess.Popen([*words, *jobs], stdout=out, stderr=out)
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        said = out.read()
    crashed = process.returncode not in (0, 1, 2) or "Traceback" in said or "enough memory" in said
    refused = process.returncode == 2 or said.startswith("NOT VERIFIED")
    is_right = not crashed and refused == (trial.limit is not None and size > trial.limit)
    cost = f"{used.ru_utime + used.ru_stime:5.1f} s {used.ru_maxrss // 1024:5} MB"
    start = " ".join(" ".join(islice(said.splitlines(), 3)).split())[:110]
    print(f"{'ok ' if is_right else 'BAD'} {trial.name:22} {size:>13,} {cost}  {start}", flush=True)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("words", nargs="*")
    words, failures = parser.parse_args().words, 0
    for trial in TRIALS:
        for size in trial.sizes if not words or any(map(trial.name.__contains__, words)) else ():
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                failures += not holds(trial, size)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
