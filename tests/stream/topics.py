"""Topics of a test's own on the real broker, a store, and the real commands between them."""

import json
import secrets
import signal
import ssl
import subprocess
import sys
from contextlib import ExitStack
from itertools import chain
from unittest.mock import patch
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

import cardspeak
from support import ROOT, call, command, environment, eventually, json_lines


def log_of(text):
    """Every line must be JSON."""
    return [json.loads(line) for line in text.split("\n")[:-1]]


def headers_of(record):
    return {name: value.decode() for name, value in record.headers}


def typed(request, key="table"):
    headers = [("type", request.DESCRIPTOR.full_name.encode())]
    return {
        "value": request.SerializeToString(),
        "key": key.encode() if key else None,
        "headers": headers,
    }


class Worker:
    def __init__(self, log, words, settings):
        self.log, self.trust = log, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        with log.open("w") as file:
            self.process = subprocess.Popen(words, stderr=file, env=environment(**settings))

    def lines(self, event):
        return [line for line in log_of(self.log.read_text()) if line["event"] == event]

    def until(self, event, count=1):
        eventually(lambda: len(self.lines(event)) >= count or self.process.poll() is not None)
        assert len(self.lines(event)) >= count, self.log.read_text()
        return self.lines(event)[count - 1]

    def url(self):
        (line,) = eventually(lambda: self.lines("listening") + self.lines("serving"))
        return line["metrics"].removesuffix("/metrics")

    def get(self, path):
        opener = build_opener(ProxyHandler({}), HTTPSHandler(context=self.trust))
        try:
            with opener.open(self.url() + path) as response:
                return response.status, response.read().decode()
        except HTTPError as error:
            return error.code, ""

    def metric(self, name):
        """The sum over its labels."""
        lines = self.get("/metrics")[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(60)


class Stream(ExitStack):
    def __init__(self, address, folder):
        super().__init__()
        self.address, self.folder, self.prefix = address, folder, secrets.token_hex(6)
        self.store = folder / "hands.db"
        self.settings = {"CARDSPEAK_KEY": str(folder / "signing.key")}

    def topic(self, kind):
        return f"{self.prefix}.{kind}"

    def admin(self):
        return KafkaAdminClient(bootstrap_servers=self.address)

    def create(self, kind, partitions=3, **settings):
        configs = {name.replace("_", "."): str(value) for name, value in settings.items()}
        with self.admin() as admin:
            wanted = {"num_partitions": partitions, "configs": configs}
            admin.create_topics({self.topic(kind): wanted}, wait_for_metadata=True)

    def words(self, job, *options):
        where = "--kafka", self.address, "--kafka-prefix", self.prefix, "--partitions", 3
        return job, "--store", self.store, *where, *options

    def once(self, job, *options, runner=call):
        """In this process, since starting another takes longer than the job does."""
        with patch("cardspeak.services.kafka.worker.signal"):  # Ctrl-C must still stop the tests.
            done = runner(*self.words(job, "--once", *options), **self.settings)
        assert done.returncode == 0, done.stderr
        return log_of(done.stderr)

    def start(self, job, *options):
        words = command(*self.words(job, "--http-port", 0, *options))
        worker = Worker(self.folder / f"{secrets.token_hex(4)}.log", words, self.settings)
        self.callback(worker.process.wait)
        self.callback(worker.process.kill)
        return worker

    def load(self, *paths):
        with cardspeak.open_store(self.store, write=True) as store:
            return store.import_hands(*paths)

    def hands(self):
        with cardspeak.open_store(self.store) as store:
            return list(store.hands())

    def head(self):
        with cardspeak.open_store(self.store) as store:
            return store.history.head()

    def send(self, *records, **settings):
        with KafkaProducer(bootstrap_servers=self.address, **settings) as producer:
            for sent in [producer.send(self.topic("commands"), **each) for each in records]:
                sent.get(60)

    def read(self, kind):
        topic, records = self.topic(kind), []
        settings = {"auto_offset_reset": "earliest", "fetch_max_wait_ms": 50}
        with KafkaConsumer(bootstrap_servers=self.address, **settings) as consumer:
            partitions = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)]
            consumer.assign(partitions)
            ends = consumer.end_offsets(partitions)
            while any(consumer.position(each) < end for each, end in ends.items()):
                records += chain(*consumer.poll(100).values())
        return records

    def totals(self):
        example = ROOT / "docs" / "examples" / "player_totals.py"
        where = "--kafka", self.address, "--topic", self.topic("hands")
        words = [sys.executable, example, *where, "--db", self.folder / "totals.db", "--once"]
        return json_lines(subprocess.run(words, capture_output=True, text=True, check=True))
