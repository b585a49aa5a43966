"""Times searching and opening a hand in the page, at 80,000 hands against 8,000.

    python benchmarks/page.py [--stores FOLDER]

Both stores are of one made-up room with 1,000 hands a day, 20 tables and 60 players, where one hand
in a hundred is paid wrongly. The larger has ten times the days. Each is behind a real `serve`, and
the two are asked in turn over HTTP. The figure is the server's CPU time for one answer, as its
/metrics gives it on Linux.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date, timedelta
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import cardspeak

SIZES = (8_000, 80_000)
FIRST_DAY, HANDS_A_DAY = date(2026, 1, 1), 1_000
DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
# Each asks the same of both stores. 2026-01-04 is in the smaller, and long ago in the larger.
SEARCHES = {
    "the latest hands": "",
    "by number": "number=4000",
    "by a number that none has": "number=none",
    "by player": "player=Player7",
    "by a player who is not there": "player=Nobody",
    "by table": "table=Table7",
    "by day": "since=2026-01-04&until=2026-01-04",
    "by year": "since=2026&until=2026",
    "from a day on": "since=2026-01-04",
    "up to a day": "until=2026-01-04",
    "by a day without hands": "since=2020-01-01&until=2020-01-01",
    "by verdict": "verdict=faulty",
    "by rule": "rule=payout",
    "by player and day": "player=Player7&since=2026-01-04&until=2026-01-04",
    "by table and day": "table=Table7&since=2026-01-04&until=2026-01-04",
    "by verdict and day": "verdict=clean&since=2026-01-04&until=2026-01-04",
    "by number and verdict": "number=4000&verdict=clean",
    "by verdict at a table without hands": "table=Nowhere&verdict=clean",
    "by player and a rule never broken": "player=Player7&rule=rake",
    "by player and a rare verdict": "player=Player7&verdict=faulty",
}


def hand(number: int, rng: random.Random) -> str:
    day, cards = FIRST_DAY + timedelta(number // HANDS_A_DAY), rng.sample(DECK, 6)
    deal = [f"d dh p{seat + 1} {cards[seat]}{cards[seat + 3]}" for seat in range(3)]
    return f"""[{number + 1}]
variant = 'NT'
antes = [0, 0, 0]
blinds_or_straddles = [1, 2, 0]
min_bet = 2
starting_stacks = [200, 200, 200]
actions = {[*deal, "p3 cbr 6", "p1 f", "p2 f"]}
finishing_stacks = {[199, 198, 203] if number % 100 else [202, 198, 200]}
hand = {number}
table = 'Table{rng.randrange(20)}'
players = {[f"Player{n}" for n in rng.sample(range(60), 3)]}
year = {day.year}
month = {day.month}
day = {day.day}
"""


def build(path: Path, size: int) -> None:
    rng, text = random.Random(0), path.with_suffix(".phhs")
    text.write_text("\n".join(hand(number, rng) for number in range(size)), "utf-8")
    with cardspeak.open_store(path, write=True) as store:
        assert store.import_hands(text).imported == size
    text.unlink()


class Served:
    def __init__(self, connection: HTTPConnection, token: str) -> None:
        self._connection, self._headers = connection, {"Authorization": f"Bearer {token}"}

    def get(self, path: str, root: str = "/api/") -> bytes:
        self._connection.request("GET", root + path, headers=self._headers)
        response = self._connection.getresponse()
        assert response.status == 200, response.read()
        return response.read()

    def questions(self) -> dict[str, str]:
        (found,) = json.loads(self.get("hands?number=4000"))["hands"]
        return {
            **{f"search {name}": f"hands?{query}" for name, query in SEARCHES.items()},
            "search by id": f"hands?number={found['id'][:12]}",
            "list open disputes": "disputes",
            "open a hand": f"hands/{found['id']}",
            "open it as a player": f"hands/{found['id']}?as=0",
        }

    def cpu_seconds(self) -> float:
        metrics = self.get("metrics", "/").partition(b"\nprocess_cpu_seconds_total ")[2]
        return float(metrics.split()[0])


@contextmanager
def serving(path: Path, log: Path) -> Iterator[Served]:
    with cardspeak.open_store(path, write=True) as store:
        token = store.tokens.issue("auditor", label="benchmark")
    command = [sys.executable, "-m", "cardspeak", "serve", "--store", str(path), "--port", "0"]
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as process:
        try:
            while not (ready := [s for s in log.read_text().split("\n")[:-1] if '"page"' in s]):
                assert process.poll() is None, log.read_text()
                time.sleep(0.1)
            with closing(HTTPConnection(urlsplit(json.loads(ready[0])["page"]).netloc)) as http:
                yield Served(http, token)
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", type=Path, help="keep the two stores here, for the next run")
    parser.add_argument("--rounds", type=int, default=150)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        scratch = Path(name)
        paths = [(options.stores or scratch) / f"room-{size}.db" for size in SIZES]
        for path, size in zip(paths, SIZES, strict=True):
            if not path.exists():
                build(path, size)
        servers = [stack.enter_context(serving(path, scratch / path.stem)) for path in paths]
        asked = [(server, server.questions()) for server in servers]
        print(f"{'':38}{SIZES[0]:>9,}{SIZES[1]:>11,}   ratio")
        for question in asked[0][1]:
            before = [server.cpu_seconds() for server in servers]
            for _ in range(options.rounds):
                for server, own in asked:
                    server.get(own[question])
            small, large = (
                1000 * (server.cpu_seconds() - spent) / options.rounds
                for server, spent in zip(servers, before, strict=True)
            )
            print(f"{question:38}{small:6.2f} ms{large:8.2f} ms{large / small:8.2f}")


if __name__ == "__main__":
    main()
