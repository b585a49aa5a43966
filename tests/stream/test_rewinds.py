"""The store goes back in time, by a restore or a failover, and Kafka does not."""

import shutil

import pytest
from kafka import KafkaProducer, TopicPartition

from cardspeak.v1 import hand_pb2
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1.service_pb2 import HandEvent
from local_servers import Proxy, replica_of, running, servers
from serving import Server, dealt
from stores import events_in, sql
from stream.commands import numbered, start, verdicts, walk
from stream.topics import headers_of
from support import call, eventually

CLOSED = hand_pb2.HandClosed()


def back_up(stream, name="backup.db"):
    assert call("backup", "--store", stream.store, "--out", stream.folder / name).returncode == 0
    return stream.folder / name


def restore(stream, backup):
    for file in stream.folder.glob("hands.db-*"):
        file.unlink()
    shutil.copy(backup, stream.store)


def add(stream, *numbers):
    for number in numbers:
        (stream.folder / "hand.phh").write_bytes(numbered(number)["value"])
        stream.load(stream.folder / "hand.phh")


def followed(stream):
    """The log as a reader of the events has it, who keeps to the manual's rules."""
    kept = {}
    for each in stream.read("events"):
        headers, event = headers_of(each), HandEvent.FromString(each.value)
        key = event.hand_id, event.index
        if "withdrawn" in headers:
            assert kept.pop(key)[0] == headers.get("fingerprint")
        else:
            sent = headers.get("fingerprint"), event
            assert kept.setdefault(key, sent) == sent
    return sorted((event.position, *key) for key, (_, event) in kept.items())


def logged(stream):
    return [row[:3] for row in events_in(stream.store)]


def nets(stream):
    return {row["player"]: (row["hands"], row["net"]) for row in stream.totals()}


def rewritten(log):
    lines = (line for line in log if line["event"] == "history rewritten")
    return {line["topic"].rpartition(".")[2]: line["withdrawn"] for line in lines}


def test_a_hand_that_ends_otherwise_after_a_restore_counts_as_it_now_stands(stream):
    with Server(stream.folder) as server:
        hand_id = dealt(server.client()).id
    stream.once("relay")
    backup = back_up(stream)
    with Server(stream.folder) as server:
        folds = poker.Fold(seat=2), poker.Fold(seat=0)
        server.client().record(hand_id, *folds, poker.Payout(seat=1, amount=10), CLOSED)
    stream.once("relay", "--hidden-cards")
    assert [net for _, net in nets(stream).values()] == ["-5", "5", "0"]

    restore(stream, backup)
    with Server(stream.folder) as server:
        play = poker.Bet(seat=2, to=30), poker.Fold(seat=0), poker.Fold(seat=1)
        server.client().record(hand_id, *play, poker.Payout(seat=2, amount=25), CLOSED)
    log = stream.once("relay", "--hidden-cards")
    assert list(nets(stream).values()) == [(1, "-5"), (1, "-10"), (1, "15")]
    assert followed(stream) == logged(stream)
    assert rewritten(log) == {"events": 5, "hands": 1, "hidden-cards": 1}


def test_a_repeat_has_its_fingerprint_and_withdraws_nothing(stream):
    add(stream, 1, 2)
    backup = back_up(stream)
    stream.once("relay")
    restore(stream, backup)
    assert rewritten(stream.once("relay")) == {}
    fingerprints = [headers_of(each)["fingerprint"] for each in stream.read("events")]
    assert len(fingerprints) == 2 * len(set(fingerprints)) == 2 * stream.head()


def test_lost_hands_are_withdrawn_once_and_come_back_with_a_newer_backup(stream):
    stream.create("hands", partitions=1)  # The first hand is sent again, after the withdrawals.
    add(stream, 1)
    older = back_up(stream, "older.db")
    add(stream, *range(2, 9))
    stream.once("relay")
    newer = back_up(stream, "newer.db")
    restore(stream, older)
    assert rewritten(stream.once("relay"))["hands"] == 7
    assert rewritten(stream.once("relay")) == {}
    assert (nets(stream)["p2"], followed(stream)) == ((1, "5"), logged(stream))

    restore(stream, newer)
    stream.once("relay")
    assert (nets(stream)["p2"], followed(stream)) == ((8, "40"), logged(stream))


def test_a_lost_hand_is_found_behind_older_ones_that_were_being_sent_again(stream):
    stream.create("hands", partitions=1)
    add(stream, 1)
    stream.once("relay")
    backup = back_up(stream)
    add(stream, 2)
    stream.once("relay")
    first = stream.read("hands")[0]
    with KafkaProducer(bootstrap_servers=stream.address) as producer:  # As `--after 0` begins.
        producer.send(first.topic, first.value, first.key, first.headers).get(60)
    restore(stream, backup)
    assert rewritten(stream.once("relay"))["hands"] == 1


def test_another_store_s_records_in_the_topic_are_left_alone(stream):
    add(stream, 1)
    stream.once("relay")
    stream.store = stream.folder / "another.db"
    add(stream, 2)
    assert rewritten(stream.once("relay")) == {}
    assert nets(stream)["p2"] == (2, "10")


@pytest.mark.parametrize("since", [[], [3, 4]], ids=["shorter log", "longer log"])
def test_a_position_that_was_saved_for_another_history_skips_nothing(stream, since):
    """A failover between sending a page and saving its position leaves this."""
    add(stream, 1)
    backup = back_up(stream)
    add(stream, 2)
    stream.once("relay")
    saved = sql(stream.store, "SELECT name, value FROM settings WHERE name LIKE 'follower %'")
    restore(stream, backup)
    for row in saved:
        sql(stream.store, "INSERT INTO settings VALUES (?, ?)", *row)
    add(stream, *since)
    stream.once("relay")
    assert followed(stream) == logged(stream)
    assert nets(stream)["p2"][0] == 1 + len(since)


def test_a_position_that_has_no_fingerprint_is_carried_on_from(stream):
    """As release 0.2.0 left it."""
    add(stream, 1)
    stream.once("relay")
    sql(stream.store, "DELETE FROM settings WHERE name LIKE '% fingerprint'")
    add(stream, 2)
    stream.once("relay")
    assert len(stream.read("events")) == stream.head()


def test_workers_that_run_through_a_failover_make_good_what_the_replica_lacks(stream):
    stream.create("commands")
    with (
        running(servers.PostgreSQL) as primary,
        replica_of(primary) as replica,
        Proxy(primary.port) as proxy,
    ):
        stream.store = proxy.url(primary.url())
        add(stream, "kept")
        consumer, relay = stream.start("consume"), stream.start("relay")
        first, *rest = walk("sent")
        stream.send(first)
        eventually(lambda: consumer.metric("cardspeak_consume_records_total") == 1)
        replica.follow(primary)
        replica.lag()
        stream.send(*rest)
        add(stream, "lost")
        eventually(lambda: len(stream.read("hands")) == 3)

        replica.promote()
        proxy.point_at(replica.port)
        proxy.cut()
        eventually(lambda: verdicts(stream) == {"kept": "clean", "sent": "clean"}, 30)
        eventually(lambda: followed(stream) == logged(stream), 30)
        assert [worker.stop() for worker in (consumer, relay)] == [0, 0]
        assert sum(hands for hands, _ in nets(stream).values()) == 2 * 3
        assert stream.read("dead-letters") == []


def test_commands_that_a_backup_lacks_are_read_again(stream):
    stream.create("commands", partitions=1)
    stream.send(start("hand"))
    stream.once("consume")
    backup = back_up(stream)
    stream.send(*walk("hand")[1:])
    stream.once("consume")
    restore(stream, backup)
    (line,) = (line for line in stream.once("consume") if line["event"] == "reading again")
    assert (line["offset"], line["count"], verdicts(stream)) == (1, 3, {"hand": "clean"})


def losses(log):
    return [(line["offset"], line["count"]) for line in log if line["event"] == "records lost"]


def expire(stream, until):
    with stream.admin() as admin:
        admin.delete_records({TopicPartition(stream.topic("commands"), 0): until})


def test_records_that_expire_with_the_group_s_offsets_are_reported_once(stream):
    stream.create("commands", partitions=1)
    stream.send(numbered(1))
    stream.once("consume")
    stream.send(numbered(2), numbered(3), numbered(4))
    expire(stream, 3)
    with stream.admin() as admin:
        group = stream.topic("consume")
        eventually(lambda: admin.delete_groups([group]) and group not in str(admin.list_groups()))
    assert losses(stream.once("consume")) == [(1, 2)]
    assert list(verdicts(stream)) == ["1", "4"]

    expire(stream, 4)  # These were read, so a group that comes later has lost nothing.
    assert losses(stream.once("consume", "--group", f"{stream.prefix}-later")) == []


def test_records_that_expire_before_any_consumer_has_run_are_reported(stream):
    stream.create("commands", partitions=1)
    stream.send(numbered(1), numbered(2))
    expire(stream, 2)
    assert losses(stream.once("consume")) == [(0, 2)]
