"""A real `cardspeak serve` in a process of its own, and short ways to send it a hand."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest

import cardspeak
from cardspeak.client import Client, ServiceError
from cardspeak.formats.input.detect import read_text
from cardspeak.services.commands.messages import rules_out
from cardspeak.services.store.codec import Codec
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import thirteen_pb2 as thirteen
from support import HOLES, command, environment

NAMES = ["Ann", "Bo", "Cy"]
ROWS = [["5h3d2c", "6c6d8h9sJc", "AcAdAhKcKd"], ["6s3h2d", "7c7d8s9hJd", "QcQdQhTcTd"]]

_CODEC = Codec(None)


class Server:
    def __init__(self, folder, *options, store=None):
        self.store, self.log = store or Path(folder) / "hands.db", Path(folder) / "serve.log"
        self.options, self.port, self.clients = options, 0, []
        self.start()

    def start(self):
        """Again on the same port, if it has run before."""
        arguments = ("--store", self.store, "--port", self.port, "--http-port", 0, *self.options)
        known = len(self.lines()) if self.log.exists() else 0
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command("serve", *arguments), stderr=log, env=environment()
            )
        while not (ready := [each for each in self.lines()[known:] if each["event"] == "serving"]):
            assert self.process.poll() is None, self.log.read_text()
            time.sleep(0.02)
        self.address, self.metrics_url = ready[0]["grpc"], ready[0]["metrics"]
        self.port = int(self.address.rpartition(":")[2])
        with cardspeak.open_store(self.store) as store:
            self.token_file = store.history.address.token_path
        self.token = self.token_file.read_text().strip()

    def lines(self):
        """Every line of the log must be JSON."""
        text = self.log.read_text()
        assert "Traceback" not in text, text
        return [json.loads(line) for line in text.split("\n")[:-1]]

    def metrics(self):
        return fetch(self.metrics_url, "/metrics").text

    def is_healthy(self, timeout):
        return fetch(self.metrics_url, "/healthz", timeout=timeout).status == 200

    def issue(self, role, **whose):
        with cardspeak.open_store(self.store, write=True) as store:
            all_sites = role == "platform" and not whose.get("site")
            return store.tokens.issue(role, all_sites=all_sites, **whose)

    def client(self, role="platform", *, token=None, player="", site="", **options):
        token = self.issue(role, player=player, site=site) if token is None else token
        self.clients.append(Client(self.address, token, **options))
        return self.clients[-1]

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for client in self.clients:
            client.close()
        self.stop()


class Answer(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def fetch(url, path, token=None, body=None, headers=(), timeout=60, **fields):
    sent = dict(headers) | ({"Authorization": f"Bearer {token}"} if token else {})
    connection = HTTPConnection(urlsplit(url).netloc, timeout=timeout)
    try:
        method = "GET" if body is None else "POST"
        connection.request(method, f"{path}?{urlencode(fields)}", body, sent)
        response = connection.getresponse()
        return Answer(response.status, dict(response.headers), response.read().decode())
    finally:
        connection.close()


def url_of(server):
    return [line["page"] for line in server.lines() if line["event"] == "serving"][-1]


@contextmanager
def fails(code, reason=None):
    with pytest.raises(ServiceError) as caught:
        yield caught
    error = caught.value
    assert (error.code.name, reason and error.reason) == (code, reason), error


def holdem(stacks=(1000, 1000, 1000), **fields):
    usual = {
        "players": NAMES[: len(stacks)],
        "game": poker.GAME_HOLDEM,
        "limit": poker.LIMIT_NO_LIMIT,
        "stakes": poker.Stakes(small_blind=5, big_blind=10),
        "stacks": [poker.Stack(chips=chips) for chips in stacks],
    }
    return poker.PokerStarted(**usual | fields)


def blinds_and_deal(holes=HOLES[:3]):
    return [
        poker.Post(seat=0, kind=poker.FORCED_SMALL_BLIND, amount=5),
        poker.Post(seat=1, kind=poker.FORCED_BIG_BLIND, amount=10),
        *(poker.HoleCards(seat=seat, cards=cards) for seat, cards in enumerate(holes)),
    ]


def dealt(client, holes=HOLES[:3], opening=None, **options):
    """Three players, blinds of 5 and 10, and Cy to act. The last event is 5."""
    return client.start_hand(opening or holdem(), *blinds_and_deal(holes), **options)


def walked(client, paid=10, to=1, **options):
    """An ended hand that Bo wins in the big blind."""
    hand = dealt(client, **options)
    hand.record(poker.Fold(seat=2), poker.Fold(seat=0))
    hand.close(poker.Payout(seat=to, amount=paid))
    return hand


def thirteen_dealt(client, rows=ROWS, **options):
    deals = [thirteen.Dealt(seat=seat, cards="".join(own)) for seat, own in enumerate(rows)]
    return client.start_hand(
        thirteen.ThirteenStarted(players=NAMES[: len(rows)]), *deals, **options
    )


def as_messages(text):
    """A record as a platform would send it: its opening, its rules and its other facts."""
    (record,) = read_text(text, "text")
    first, *rest = map(_CODEC.encode, record.facts)
    return getattr(first, first.WhichOneof("kind")), rules_out(record.opening.rules), rest
