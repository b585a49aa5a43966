"""From a topic through two consumers into PostgreSQL, and out again."""

import re
import subprocess
import sys
from collections import Counter
from decimal import Decimal

import pytest

import cardspeak
from local_servers import servers
from stream.topics import headers_of
from support import CASES, CORPUS, ROOT, call, environment, eventually, need, needs_corpus

FOLDERS = [
    pytest.param([CASES / "flop", CASES / "thirteen", CASES / "open-face"], id="cases"),
    pytest.param([CORPUS / n for n in ("ohh", "phh", "sites")], id="corpus", marks=needs_corpus),
]


@pytest.mark.parametrize("folders", FOLDERS)
def test_the_example_s_totals_equal_the_audit_s(stream, postgresql, folders):
    files = sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())
    stream.store = postgresql.fresh()
    stream.create("commands", partitions=4)
    consumers = [stream.start("consume") for _ in range(2)]
    with stream.admin() as admin:
        for consumer in consumers:
            group = consumer.until("consuming")["group"]

        def shared_out():  # A member is listed as soon as it asks to join, before it has any work.
            found = admin.describe_groups([group])[group]
            return (found["group_state"], len(found["members"])) == ("Stable", 2)

        eventually(shared_out)
    relay = stream.start("relay")
    stream.send(
        *(
            {"value": file.read_bytes(), "headers": [("source", file.name.encode())]}
            | {"partition": number % 4}
            for number, file in enumerate(files)
        ),
        compression_type="zstd",
    )
    reports = list(cardspeak.audit(*folders))

    def each(metric):
        return [consumer.metric(metric) for consumer in consumers]

    eventually(lambda: sum(each("cardspeak_consume_records_total")) >= len(files), 600)
    assert all(each("cardspeak_hands_imported_total"))
    stored = stream.head() + len(stream.hands())
    eventually(lambda: relay.metric("cardspeak_relay_records_total") >= stored, 600)
    assert [worker.stop() for worker in (*consumers, relay)] == [0, 0, 0]

    due, hands, totals, counts = Counter(), Counter(), Counter(), Counter()
    for report in reports:
        due.update(report.net or {})
        hands.update(iter(report.net or ()))
    for row in stream.totals():
        totals[row["player"]] += Decimal(row["net"])
        counts[row["player"]] += row["hands"]
    assert (totals, counts) == (due, hands)
    assert any(due.values())
    unreadable = {r.source.rpartition("/")[2] for r in reports if r.verdict == "unreadable"}
    assert {headers_of(letter)["source"] for letter in stream.read("dead-letters")} == unreadable
    assert call("verify", "--store", stream.store).returncode == 0
    for worker in (*consumers, relay):
        assert postgresql.state["password"] not in worker.log.read_text()
        assert not worker.lines("no checkpoint")


def test_one_fault_of_each_kind():
    need(servers.Kafka.missing() or servers.PostgreSQL.missing())
    script = [sys.executable, ROOT / "benchmarks" / "faults.py", "--faults", "14"]
    done = subprocess.run(script, capture_output=True, text=True, env=environment(), timeout=1200)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "14 faults, 0 problems" in done.stdout
    assert not re.search(r"(?m)^ +0 ", done.stdout), "a kind of fault was left out"
