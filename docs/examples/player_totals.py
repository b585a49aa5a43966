"""Keeps each player's totals from the relay's topic of closed hands, and prints them as JSON.

    python docs/examples/player_totals.py --kafka 127.0.0.1:9092 --db totals.db [--once]

It has no rules of poker in it. A hand's id, its money and the offset to go on from are saved in one
transaction, so neither a crash here nor a record that the relay sends twice counts anything twice.
"""

import argparse
import json
import sqlite3
from contextlib import closing, suppress
from decimal import Decimal

from kafka import KafkaConsumer, TopicPartition

from cardspeak.v1.stream_pb2 import ClosedHand

SCHEMA = """
CREATE TABLE IF NOT EXISTS offsets (part INTEGER PRIMARY KEY, next INTEGER);
CREATE TABLE IF NOT EXISTS counted (hand TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS totals (
    site TEXT, player TEXT, unit TEXT, hands INTEGER, net TEXT, PRIMARY KEY (site, player, unit));
"""


def count(db: sqlite3.Connection, hand: ClosedHand) -> None:
    if not hand.report.HasField("net"):  # The record does not say who won.
        return
    # Two players' exports of one hand are one hand, unless they contradict each other.
    name = hand.version_of if hand.version_of and not hand.conflict else hand.hand_id
    if not db.execute("INSERT OR IGNORE INTO counted VALUES (?)", (name,)).rowcount:
        return
    details = hand.details
    unit = "tournament chips" if details.tournament else details.currency
    for player, amount in hand.report.net.by_player.items():
        key = details.site, player, unit
        query = "SELECT hands, net FROM totals WHERE site = ? AND player = ? AND unit = ?"
        hands, net = db.execute(query, key).fetchone() or (0, "0")
        row = *key, hands + 1, f"{Decimal(net) + Decimal(amount):f}"  # Never a float.
        db.execute("INSERT OR REPLACE INTO totals VALUES (?, ?, ?, ?, ?)", row)


def follow(db: sqlite3.Connection, consumer: KafkaConsumer, topic: str, once: bool) -> None:
    partitions = [TopicPartition(topic, each) for each in consumer.partitions_for_topic(topic)]
    if not partitions:
        raise SystemExit(f"There is no topic {topic}. `cardspeak relay` makes it.")
    consumer.assign(partitions)
    for partition, offset in db.execute("SELECT * FROM offsets"):
        consumer.seek(TopicPartition(topic, partition), offset)
    ends = consumer.end_offsets(partitions)
    while not once or any(consumer.position(each) < end for each, end in ends.items()):
        for each, records in consumer.poll(200).items():
            with db:
                for record in records:
                    count(db, ClosedHand.FromString(record.value))
                row = each.partition, records[-1].offset + 1
                db.execute("INSERT OR REPLACE INTO offsets VALUES (?, ?)", row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kafka", required=True, metavar="HOST:PORT")
    parser.add_argument("--topic", default="cardspeak.hands")
    parser.add_argument("--db", default="totals.db", help="one for each topic")
    parser.add_argument("--once", action="store_true", help="stop at the topic's end, not Ctrl-C")
    options = parser.parse_args()

    consumer = KafkaConsumer(bootstrap_servers=options.kafka, auto_offset_reset="earliest")
    with consumer, closing(sqlite3.connect(options.db)) as db:
        db.executescript(SCHEMA)
        with suppress(KeyboardInterrupt):
            follow(db, consumer, options.topic, options.once)
        db.row_factory = sqlite3.Row
        for row in db.execute("SELECT * FROM totals ORDER BY site, player, unit"):
            print(json.dumps(dict(row)))


if __name__ == "__main__":
    main()
