import secrets
import sqlite3
from contextlib import closing

from kafka import KafkaProducer, TopicPartition

import cardspeak
from cardspeak.client import fact
from cardspeak.services.kafka.workarounds import GroupMember
from cardspeak.v1 import events_pb2, hand_pb2
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from open_face.hands import with_fantasyland
from serving import as_messages, blinds_and_deal, holdem
from stores import connected, sql
from stream.commands import numbered, record, start, verdicts, walk
from stream.topics import headers_of, typed
from support import CASES, EXAMPLES, HOLES, ROOT, call, eventually, json_lines, phh, zipped

WALK = phh("p3 f", "p1 f")


def reasons(stream):
    return [headers_of(letter)["cardspeak-reason"] for letter in stream.read("dead-letters")]


def test_commands_and_recorded_hands_are_stored_and_a_repeat_has_no_effect(stream):
    opening, rules, facts = as_messages(phh("p3 f", "p1 f", hand="facts"))
    opening.ClearField("rules")
    archive = zipped({"hand.phh": phh("p3 f", "p1 f", hand="zipped")})
    chinese = phh("p3 f", "p1 f", hand="wide", players=["陳小美", "阿強", "Cy"])
    records = [
        *walk("enforced"),
        *walk("observed", mode=events_pb2.MODE_OBSERVE),
        typed(pb.OpenDisputeRequest(request_id="d", hand_id="observed", claim="Why?"), "observed"),
        typed(pb.ImportHandsRequest(text=phh("p3 f", "p1 f", hand="text")), None),
        typed(pb.ImportHandsRequest(hands=[{"facts": [fact(opening), *facts], "rules": rules}])),
        {"value": chinese.encode("utf-16"), "headers": [("source", b"table 4.phh")]},
        {"value": archive},
        {"value": (EXAMPLES / "side-pot.phh").read_bytes()},
    ]
    stream.create("commands")
    stream.send(*records)
    stream.once("consume")
    hands, head = {hand.hand: hand for hand in stream.hands()}, stream.head()
    clean = {name for name, hand in hands.items() if hand.verdict == "clean"}
    assert clean == {"enforced", "observed", "text", "facts", "wide", "zipped"}
    assert len(hands) == 7
    assert (hands["wide"].source, hands["wide"].players[0]) == ("table 4.phh", "陳小美")
    assert hands["observed"].open_disputes == 1

    stream.send(*records)
    stream.once("consume", "--group", "another")  # It has no offsets, and so reads both copies.
    assert (stream.head(), reasons(stream)) == (head, [])
    (verified,) = json_lines(call("verify", "--store", stream.store, "--json"))
    assert verified["events"] == verified["checkpoint"]["size"] == head


def test_a_void_hand_is_dealt_again_and_played_by_the_names_of_its_requests(stream):
    again = pb.RedealRequest(request_id="again", hand_id="void", hole_cards=HOLES[3:6], number="2")
    deal = [
        *blinds_and_deal([f"{HOLES[0]}2c", *HOLES[1:3]]),
        poker.MisdealCalled(cause=poker.MISDEAL_CAUSE_WRONG_COUNT),
    ]
    first = pb.StartHandRequest(
        request_id="void", poker=holdem(), mode=events_pb2.MODE_OBSERVE, facts=map(fact, deal)
    )
    play = [each | {"key": b"table"} for each in walk("again")[1:]]
    stream.create("commands")
    stream.send(typed(first), typed(again), *play)
    stream.once("consume")
    assert reasons(stream) == []
    assert [hand.status for hand in stream.hands()] == ["void", "settled"]


def test_a_bad_record_goes_to_the_dead_letters_with_its_cause_and_blocks_nothing(stream):
    mixed = f"[good]\n{WALK}\n[bad]\n{phh('p3 f', 'p9 f')}"
    bad = {
        "REFUSED": record("hand", "early", poker.Bet(seat=0, to=30)),
        "NO_KEY": record("hand", "keyless", poker.Fold(seat=2), key=""),
        "NO_SUCH_HAND": record("0" * 32, 1, poker.Fold(seat=2)),
        "MISSING": record("", 1, poker.Fold(seat=2), key="hand"),
        "REQUEST_ID_REUSED": start("hand", mode=events_pb2.MODE_OBSERVE),
        "UNDECODABLE": start("hand") | {"value": b"\xff\xff"},
        "UNKNOWN_TYPE": typed(pb.GetHandRequest(hand_id="x")),
        "EMPTY_RECORD": typed(pb.ImportHandsRequest()),
        "UNREADABLE": {"value": mixed.encode(), "headers": [("source", b"mixed.phhs")]},
    }
    noise = [{"value": bytes(range(256))}, {"key": b"tombstone"}]
    huge = {"value": b" " * (4 << 20 | 1)}
    stream.create("commands", partitions=1)
    stream.create("dead-letters", partitions=1)
    first, *rest = walk("hand")
    records = first, *bad.values(), *noise, huge, *rest
    stream.send(*records, compression_type="gzip", max_request_size=8 << 20)
    log = stream.once("consume")

    assert verdicts(stream) == {"hand": "clean", "good": "clean"}
    letters = sorted(
        stream.read("dead-letters"), key=lambda each: int(headers_of(each)["cardspeak-offset"])
    )
    notes = [headers_of(letter) for letter in letters]
    expected = [*bad, "UNREADABLE", "UNREADABLE", "RECORD_TOO_LARGE"]
    assert [each["cardspeak-reason"] for each in notes] == expected
    assert [letter.value for letter in letters[: len(bad)]] == [r["value"] for r in bad.values()]
    assert (notes[0]["cardspeak-rule"], notes[0]["type"]) == (
        "out-of-turn",
        "cardspeak.v1.RecordRequest",
    )
    assert notes[len(bad) - 1]["cardspeak-cause"].startswith("mixed.phhs:")
    assert (letters[-1].value, notes[-1]["cardspeak-omitted"]) == (b"", "1")
    logged = [line for line in log if line["event"] == "dead letter"]
    assert sorted(line["reason"] for line in logged) == sorted(expected)
    assert HOLES[0] not in str(log)


def test_every_compression_is_read_and_an_aborted_transaction_is_not(stream):
    stream.create("commands", partitions=1)
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        stream.send(*[numbered(codec)] * 5, compression_type=codec)
    with KafkaProducer(bootstrap_servers=stream.address, transactional_id=stream.prefix) as sender:
        sender.init_transactions()
        for name, end in (("kept", sender.commit_transaction), ("gone", sender.abort_transaction)):
            sender.begin_transaction()
            sender.send(stream.topic("commands"), **numbered(name)).get(60)
            end()
    stream.once("consume", "--rules", "online")
    assert list(verdicts(stream)) == [*codecs, "kept"]


class Latin1(str):
    def encode(self, *_):
        return super().encode("latin-1")


def test_what_the_client_or_the_database_chokes_on_blocks_nothing(stream, postgresql):
    stream.store = postgresql.fresh()
    stream.load(EXAMPLES / "clean.phh")
    sql(stream.store, "CREATE INDEX ON hands (source); CREATE INDEX ON hands (players)")
    archive = zipped({f"{secrets.token_hex(5000)}.phh": WALK})
    names = ["".join(chr(0x20000 + secrets.randbelow(40_000)) for _ in range(200)) for _ in "abc"]
    long_names = typed(pb.StartHandRequest(request_id="long", poker=holdem(players=names)))
    foreign = numbered("foreign") | {"headers": [(Latin1("clé"), b"")]}
    stream.create("commands", partitions=1)
    records = long_names, *walk("live"), {"value": archive}, foreign, numbered("last")
    stream.send(*records, linger_ms=100)
    stream.once("consume")
    assert verdicts(stream) == dict.fromkeys(["1001", "live", "foreign", "last"], "clean")
    assert reasons(stream) == ["UNSTORABLE", "UNSTORABLE"]


def test_records_that_expired_unread_are_counted_in_the_log(stream):
    stream.create("commands", partitions=1)
    stream.send(numbered(1))
    assert "records lost" not in str(stream.once("consume"))
    stream.send(numbered(2), numbered(3), numbered(4))
    with stream.admin() as admin:
        admin.delete_records({TopicPartition(stream.topic("commands"), 0): 3})
    (lost,) = (line for line in stream.once("consume") if line["event"] == "records lost")
    assert (lost["partition"], lost["offset"], lost["count"]) == (0, 1, 2)
    assert list(verdicts(stream)) == ["1", "4"]


def test_a_join_that_ends_between_two_polls_leaves_no_member_idle(stream):
    topic, group = stream.topic("commands"), stream.prefix
    stream.create("commands", partitions=1)
    settings = {"group_id": group, "auto_offset_reset": "earliest", "enable_auto_commit": False}
    with GroupMember(topic, bootstrap_servers=stream.address, **settings) as member:
        eventually(lambda: member.take(50) or member.assignment())
        with stream.admin() as admin:
            admin.create_partitions({topic: 2})
            eventually(lambda: member.topics() and len(member.partitions_for_topic(topic)) == 2)
            member.poll(0)  # It begins the join, and does not wait for it.

            def assigned():
                (only,) = admin.describe_groups([group])[group]["members"]
                return "[0, 1]" in str(only["member_assignment"])

            eventually(assigned)
        stream.send(numbered(1) | {"partition": 1})
        assert list(eventually(lambda: member.take(50), 30)) == [TopicPartition(topic, 1)]


def test_a_locked_store_is_waited_for_with_no_offset_committed_and_no_dead_letter(stream):
    cardspeak.open_store(stream.store, write=True).close()
    consumer = stream.start("consume")
    consumer.until("consuming")
    with closing(sqlite3.connect(stream.store)) as db:
        db.execute("BEGIN IMMEDIATE")
        stream.send(*walk("hand"), numbered("whole"))
        assert "hands.db" in consumer.until("waiting for store")["cause"]
        eventually(lambda: consumer.metric("cardspeak_consume_lag_records") == 5)
    eventually(lambda: consumer.metric("cardspeak_consume_lag_records") == 0)
    assert consumer.stop() == 0
    assert (verdicts(stream), reasons(stream)) == ({"hand": "clean", "whole": "clean"}, [])


def test_a_database_that_goes_away_while_a_hand_is_read_has_not_damaged_it(stream, postgresql):
    stream.store = postgresql.fresh()
    first, *rest = walk("hand")
    stream.create("commands", partitions=1)
    stream.send(first)
    stream.once("consume")
    consumer = stream.start("consume")
    consumer.until("consuming")
    waiting = "FROM pg_locks WHERE NOT granted AND relation = ?::regclass"
    with connected(stream.store) as gate, connected(stream.store) as log:
        gate.execute("BEGIN; LOCK requests")  # It is held just before it reads the hand.
        stream.send(*rest)
        eventually(lambda: sql(stream.store, f"SELECT pid {waiting}", "requests"))
        log.execute("BEGIN; LOCK stored_events")
        gate.execute("ROLLBACK")
        cut_off = f"SELECT pg_terminate_backend(pid) {waiting}"
        eventually(lambda: sql(stream.store, cut_off, "stored_events"))
    eventually(lambda: consumer.metric("cardspeak_consume_records_total") >= len(rest))
    assert consumer.stop() == 0
    assert (verdicts(stream), reasons(stream)) == ({"hand": "clean"}, [])


def test_a_refusal_stands_when_its_record_is_read_again_after_the_hand_has_moved_on(stream):
    """Another group reads it again here, as does a worker that was thought dead."""
    early = record("hand", "early", poker.Fold(seat=0))
    stream.create("commands", partitions=1)
    stream.send(start("hand"), early, record("hand", 1, poker.Fold(seat=2)))
    stream.once("consume")
    head = stream.head()
    stream.once("consume", "--group", f"{stream.prefix}-again")
    assert (stream.head(), reasons(stream)) == (head, ["REFUSED"])
    stream.send(early)  # Sent anew, it is another record, and now in turn.
    stream.once("consume")
    assert (stream.head(), reasons(stream)) == (head + 1, ["REFUSED"])


def test_the_manual_s_producer(stream):
    code = (ROOT / "docs" / "examples" / "send_commands.py").read_text("utf-8")
    code = code.replace("127.0.0.1:9092", stream.address)
    stream.create("commands")
    exec(code.replace("cardspeak.commands", stream.topic("commands")), {})
    stream.once("consume")
    assert (stream.head(), reasons(stream)) == (2, [])


def test_a_consumer_that_is_held_to_a_site_stores_no_other_site_s_hands(stream):
    def live(site):
        opening = holdem(details=hand_pb2.Details(number=f"live at {site}", site=site))
        return typed(pb.StartHandRequest(request_id=site, poker=opening))

    def whole(site):
        return {"value": phh("p3 f", "p1 f", hand=f"whole at {site}", venue=site).encode()}

    stream.create("commands", partitions=1)
    stream.send(live("Lucky"), live("Rival"), whole("Lucky"), whole("Rival"))
    stream.once("consume", "--site", "Lucky")
    assert sorted(verdicts(stream)) == ["live at Lucky", "whole at Lucky"]
    assert sorted(reasons(stream)) == ["NOT_YOUR_SITE", "UNREADABLE"]


def test_an_open_face_hand_is_played_through_the_topics_and_its_secrets_stay_out(stream):
    opening, rules, facts = as_messages(with_fantasyland(hand="open"))
    request = pb.StartHandRequest(request_id="open", open_face=opening, rules=rules)

    def published(*records):
        stream.send(*records)
        stream.once("consume")
        stream.once("relay")
        return b" ".join(each.value for kind in ("events", "hands") for each in stream.read(kind))

    stream.create("commands")
    live = published(typed(request, "open"), record("open", 1, *facts[:-2]))
    assert b"TdTc5s5c" in live and b"9c9d9h9s3d" not in live
    ended = published(record("open", 2, *facts[-2:]))
    assert b"9c9d9h9s3d" in ended and b"AcKs4c" not in ended and b"3hJcAh" not in ended
    assert verdicts(stream) == {"open": "clean"}


def test_stud_and_draw_are_played_in_and_relayed_out_with_their_secrets_kept(stream):
    hidden = {"stud-plain-hand": ("JhTs", "AdQd"), "triple-draw-plain-hand": ("KsQd", "6d9h")}
    stream.create("commands")
    for name in hidden:
        opening, rules, facts = as_messages((CASES / "mixed" / f"{name}.toml").read_text())
        first = pb.StartHandRequest(request_id=name, poker=opening, rules=rules)
        stream.send(typed(first, name), record(name, 1, *facts))
    stream.once("consume")
    assert ([hand.verdict for hand in stream.hands()], reasons(stream)) == (["clean"] * 2, [])
    stream.once("relay")
    sent = b"".join(each.value for kind in ("events", "hands") for each in stream.read(kind))
    assert b"7c8c2dAc5cJdTc" in sent
    assert not [cards for each in hidden.values() for cards in each if cards.encode() in sent]
