"""What one consumer stores in PostgreSQL: recorded hands from files, and live hands by command.

    python benchmarks/consume.py FILE... [--hands 400]

Each file is one record. Live hands come from 64 tables at once, one fact to a command. Times are
the consumer's own CPU time and the clock's, connecting and the checkpoint included.
"""

import argparse
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path

from cluster import once, running, timed
from faults import requests
from kafka import KafkaProducer

import cardspeak

TABLES = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--hands", type=int, default=400, help="how many live hands")
    options = parser.parse_args()

    files = [{"value": file.read_bytes()} for file in options.files]
    numbers = range(2, 3 * options.hands, 3)  # Those in which nothing is refused.
    tables = [
        [
            {
                "value": request.SerializeToString(),
                "key": b"%d" % table,
                "headers": [("type", request.DESCRIPTOR.full_name.encode())],
            }
            for request in chain(*map(requests, numbers[table::TABLES]))
        ]
        for table in range(TABLES)
    ]
    commands = list(filter(None, chain(*zip_longest(*tables))))

    with running() as (_, kafka, postgresql):
        for name, records in (("recorded", files), ("live", commands)):
            store = postgresql.fresh()
            where = "--store", store, "--kafka", kafka.address(), "--kafka-prefix", name
            consume = partial(once, "consume", *where)
            consume()  # It makes the topics and the store.
            with KafkaProducer(bootstrap_servers=kafka.address(), linger_ms=50) as producer:
                for record in records:
                    producer.send(f"{name}.commands", **record)
            cpu, clock = timed(consume)
            with cardspeak.open_store(store) as opened:
                hands = sum(1 for _ in opened.hands())
            rates = f"{hands / cpu:,.0f} hands a CPU second, {hands / clock:,.0f} a second"
            print(f"{name}: {hands:,} hands in {len(records):,} records, {rates}")


if __name__ == "__main__":
    main()
