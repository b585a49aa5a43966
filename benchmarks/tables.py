"""For the service's benchmarks to import: a server, and a hand to play on it."""

import json
import subprocess
import sys
import time
from pathlib import Path

from cardspeak.client import fact
from cardspeak.v1 import hand_pb2
from cardspeak.v1 import poker_pb2 as poker

OPENING = poker.PokerStarted(
    players=["Ann", "Bo", "Cy", "Di", "Ed", "Flo"],
    stacks=[poker.Stack(chips=1000)] * 6,
    game=poker.GAME_HOLDEM,
    limit=poker.LIMIT_NO_LIMIT,
    stakes=poker.Stakes(small_blind=5, big_blind=10),
)
_HOLES = ("8s3h", "KsKh", "AsAh", "6s4h", "Ts2h", "5s9c")
_PLAY = (
    poker.Post(seat=0, kind=poker.FORCED_SMALL_BLIND, amount=5),
    poker.Post(seat=1, kind=poker.FORCED_BIG_BLIND, amount=10),
    *(poker.HoleCards(seat=seat, cards=cards) for seat, cards in enumerate(_HOLES)),
    poker.Bet(seat=2, to=30),
    *(poker.Fold(seat=seat) for seat in (3, 4, 5, 0)),
    poker.Call(seat=1, amount=20),
    poker.Board(cards="2c7d9h"),
    poker.Check(seat=1),
    poker.Bet(seat=2, to=40),
    poker.Call(seat=1, amount=40),
    poker.Board(cards="Jd"),
    poker.Check(seat=1),
    poker.Check(seat=2),
    poker.Board(cards="3d"),
    poker.Bet(seat=1, to=100),
    poker.Call(seat=2, amount=100),
    poker.Show(seat=1, cards="KsKh"),
    poker.Show(seat=2, cards="AsAh"),
    poker.Payout(seat=2, amount=345),
    hand_pb2.HandClosed(),
)
FACTS = [fact(each) for each in _PLAY]


def serve(folder: Path, port: int = 0) -> tuple[subprocess.Popen[bytes], str, str]:
    """A running `cardspeak serve`, its address and its first token."""
    store, log = folder / "hands.db", folder / "serve.log"
    arguments = ["serve", "--store", str(store), "--port", str(port), "--http-port", "0"]
    with log.open("w") as file:
        process = subprocess.Popen([sys.executable, "-m", "cardspeak", *arguments], stderr=file)
    while process.poll() is None:
        for line in log.read_text().split("\n")[:-1]:
            if '"serving"' in line:
                return process, json.loads(line)["grpc"], Path(f"{store}.token").read_text().strip()
        time.sleep(0.01)
    raise SystemExit(log.read_text())
