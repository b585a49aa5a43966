"""Times the relay beside a bare kafka-python producer that sends the same records.

    python benchmarks/relay.py HANDS... [--rounds 3] [--postgresql]

The relay reads the store, hides cards, settles each hand and sends. The bare producer is handed
the finished records, and is timed with the library's defaults and with the relay's settings. Times
are the sending process's own CPU time and the clock's, and the best round of each counts.
"""

import argparse
from pathlib import Path
from typing import Any

from kafka import KafkaAdminClient, KafkaProducer

import cardspeak
from cardspeak.services.kafka.bookmarks import Fingerprints
from cardspeak.services.kafka.records import records_of
from cardspeak.services.kafka.relay import PAGE
from cardspeak.services.kafka.sending import OutgoingRecord, producer_settings
from cardspeak.services.kafka.topics import EVENTS, HANDS, USUAL_BYTES, KafkaTopic
from cluster import once, running, timed

PARTITIONS = 12
TOPICS = {kind: KafkaTopic(f"bare.{kind}", "", PARTITIONS, USUAL_BYTES) for kind in (EVENTS, HANDS)}


def bare(address: str, records: list[OutgoingRecord], **settings: Any) -> None:
    with KafkaProducer(bootstrap_servers=address, **settings) as producer:
        for start in range(0, len(records), PAGE):  # Or it would queue them all, and slow down.
            sent = [
                producer.send(topic.name, value, key, headers)
                for topic, key, value, headers in records[start : start + PAGE]
            ]
            producer.flush()
            assert all(each.succeeded() for each in sent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("paths", nargs="+", metavar="HANDS")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--postgresql", action="store_true", help="relay from it, not from SQLite")
    options = parser.parse_args()

    with running(postgresql=options.postgresql) as (folder, kafka, postgresql):
        address = kafka.address()
        store = postgresql.url() if options.postgresql else str(folder / "hands.db")
        with cardspeak.open_store(store, write=True) as opened:
            hands, history = opened.import_hands(*options.paths).imported, opened.history
            fingerprints, starts = Fingerprints(history), range(0, history.head(), PAGE)
            pages = (fingerprints.stamps_after(after, PAGE) for after in starts)
            records = [each for page in pages for each in records_of(history, page, TOPICS, "en")]
        with KafkaAdminClient(bootstrap_servers=address) as admin:
            wanted = {topic.name: {"num_partitions": PARTITIONS} for topic in TOPICS.values()}
            admin.create_topics(wanted, wait_for_metadata=True)

        tuned = producer_settings([*TOPICS.values()])
        senders = {
            "relay": lambda: once("relay", "--store", store, "--kafka", address, "--after", "0"),
            "bare, with the library's defaults": lambda: bare(address, records),
            "bare, with the relay's settings": lambda: bare(address, records, **tuned),
        }
        rounds = [[timed(work) for work in senders.values()] for _ in range(options.rounds)]
        best = [tuple(map(min, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]

        print(f"{hands:,} hands, {len(records):,} records")
        for name, (cpu, clock) in zip(senders, best, strict=True):
            rates = f"{len(records) / cpu:,.0f} a CPU second, {len(records) / clock:,.0f} a second"
            ratios = f"the relay has {cpu / best[0][0]:.2f} and {clock / best[0][1]:.2f} of that"
            print(f"{name}: {rates}" + ("" if name == "relay" else f"; {ratios}"))
        for kind, topic in TOPICS.items():
            values = sum(len(each.value) for each in records if each.topic is topic) / hands
            kept = on_disk(kafka.data, f"cardspeak.{kind}") / hands / options.rounds
            print(f"{kind}: {values:,.0f} bytes of values a hand, {kept:,.0f} on the broker's disk")


def on_disk(data: Path, topic: str) -> int:
    return sum(file.stat().st_size for file in data.glob(f"{topic}-*/*.log"))


if __name__ == "__main__":
    main()
