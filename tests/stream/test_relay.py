import re
import shutil
import subprocess
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import pytest

import cardspeak
from cardspeak.v1.service_pb2 import HandEvent
from cardspeak.v1.stream_pb2 import ClosedHand
from serving import Server, dealt, thirteen_dealt, walked
from stream.topics import Stream, headers_of
from support import CASES, EXAMPLES, HOLES, ROOT, checked_down, environment, eventually, phh

CARD = re.compile(r"\b[2-9TJQKA][cdhs]\b")


def closed_in(stream, kind="hands"):
    return [ClosedHand.FromString(record.value) for record in stream.read(kind)]


def amounts(message):
    return {name: Decimal(amount) for name, amount in message.by_player.items()}


def write(stream, name, text):
    (stream.folder / name).write_text(text)
    stream.load(stream.folder / name)


@pytest.fixture(scope="module")
def cases(kafka, tmp_path_factory):
    with Stream(kafka.address(), tmp_path_factory.mktemp("cases")) as stream:
        stream.load(CASES)
        stream.once("relay", "--hidden-cards")
        yield stream


def test_every_event_goes_out_once_keyed_by_hand_and_in_order(cases):
    records, indexes, partitions = cases.read("events"), defaultdict(list), defaultdict(set)
    for record in records:
        event, headers = HandEvent.FromString(record.value), headers_of(record)
        assert record.key.decode() == event.hand_id
        assert headers["type"] == "cardspeak.v1.HandEvent"
        assert (int(headers["version"]), int(headers["position"])) == (event.index, event.position)
        assert headers["kind"] == (event.fact.WhichOneof("kind") or "receipt")
        indexes[event.hand_id].append(event.index)
        partitions[event.hand_id].add(record.partition)
    positions = sorted(int(headers_of(record)["position"]) for record in records)
    assert positions == list(range(1, cases.head() + 1))
    assert all(own == list(range(len(own))) for own in indexes.values())
    assert {len(own) for own in partitions.values()} == {1}
    assert set.union(*partitions.values()) == {0, 1, 2}


@pytest.mark.parametrize("kind", ["hands", "hidden-cards"])
def test_a_closed_hand_has_the_audit_s_result(cases, kind):
    audited = {(report.source, report.hand): report for report in cardspeak.audit(CASES)}
    closed, stored = closed_in(cases, kind), {hand.id: hand for hand in cases.hands()}
    assert len(closed) == len(stored) > 100
    for hand in closed:
        told = hand.report
        report = audited[stored[hand.hand_id].source, told.hand]
        assert told.source == "import"  # The importer's path stays in the store.
        assert (told.verdict, told.status or None) == (report.verdict, report.status)
        assert (amounts(told.net) or None) == report.net
        assert told.showdown_order == report.showdown_order
        assert [(Decimal(pot.amount), amounts(pot.won)) for pot in told.pots] == [
            (pot.amount, pot.won or {}) for pot in report.pots
        ]
        assert sorted((found.rule, found.player) for found in told.findings) == sorted(
            (found.rule, found.player or "") for found in report.findings
        )
        if kind == "hidden-cards":
            assert [f.message for f in told.findings] == [f.message for f in report.findings]


def test_no_finding_names_a_card_that_the_facts_hide(cases):
    def named(hand):
        return set(CARD.findall(" ".join(found.message for found in hand.report.findings)))

    public = {hand.hand_id: hand for hand in closed_in(cases)}
    withheld = 0
    for whole in closed_in(cases, "hidden-cards"):
        hand = public[whole.hand_id]
        seen = "".join(map(str, hand.facts))
        assert [card for card in named(hand) if card not in seen] == [], hand.report.source
        withheld += bool(named(whole) - named(hand))
    assert withheld


def test_a_showdown_that_only_hidden_cards_decide_is_settled_without_them(stream):
    write(stream, "unshown.phh", phh("p3 f", "p1 cc", "p2 cc", *checked_down("p1", "p2")))
    stream.once("relay")
    (hand,) = closed_in(stream)
    assert amounts(hand.report.net) == {"p1": 10, "p2": -10, "p3": 0}
    assert hand.report.redacted
    last = HandEvent.FromString(stream.read("events")[-1].value)
    assert (last.receipt.verdict, last.receipt.net) == ("clean", ["10", "-10", "0"])
    sent = b"".join(record.value for kind in ("events", "hands") for record in stream.read(kind))
    assert not any(cards.encode() in sent for cards in HOLES[:3])
    with stream.admin() as admin:
        assert stream.topic("hidden-cards") not in admin.list_topics()


def test_it_follows_a_server_and_gives_hidden_cards_only_once_a_hand_has_ended(stream):
    with Server(stream.folder) as server:
        platform, relay = server.client(), stream.start("relay", "--hidden-cards")
        relay.until("relaying")
        ended = walked(platform, holes=HOLES[3:6])
        platform.open_dispute(ended.id, f"I held {HOLES[3]}")
        dealt(platform)
        thirteen_dealt(platform)
        head = stream.head()
        eventually(lambda: relay.metric("cardspeak_relay_records_total") == head + 2)
        eventually(lambda: relay.metric("cardspeak_relay_lag_events") == 0)
        assert (relay.get("/healthz")[0], relay.get("/readyz")[0]) == (200, 200)
        assert relay.stop() == 0
    (whole,) = closed_in(stream, "hidden-cards")
    assert [f.hole_cards.cards for f in whole.facts if f.HasField("hole_cards")] == HOLES[3:6]
    public = [*(HandEvent.FromString(r.value) for r in stream.read("events")), *closed_in(stream)]
    assert len(public) == head + 1
    assert not any(cards in str(public) for cards in (*HOLES[:6], "5h3d2c"))


def test_each_topic_resumes_from_its_own_position(stream):
    stream.load(EXAMPLES / "clean.phh")
    stream.once("relay")
    stream.load(EXAMPLES / "side-pot.phh")
    with stream.admin() as admin:
        admin.delete_topics([stream.topic("hands")])
        eventually(lambda: stream.topic("hands") not in admin.list_topics())
    stream.once("relay", "--hidden-cards")
    assert len(stream.read("events")) == stream.head()
    assert len(closed_in(stream)) == len(closed_in(stream, "hidden-cards")) == 2

    stream.prefix += "-moved"
    stream.once("relay")
    assert len(stream.read("events")) == stream.head()


def test_the_example_counts_a_hand_once_however_often_it_comes(stream):
    walk = phh("p3 f", "p1 f", venue="Lucky", hand=7, year=2024, month=5, day=1, currency="USD")
    write(stream, "mine.phh", walk)
    stream.once("relay")
    first = stream.totals()
    assert [(row["player"], row["unit"], row["hands"], row["net"]) for row in first] == [
        ("p1", "USD", 1, "-5.00"),
        ("p2", "USD", 1, "5.00"),
        ("p3", "USD", 1, "0.00"),
    ]
    write(stream, "theirs.phh", walk.replace(HOLES[0], "????"))
    stream.once("relay", "--after", 0)
    closed = closed_in(stream)
    assert sorted(bool(hand.version_of) for hand in closed) == [False, False, True]
    assert stream.totals() == first


def test_a_hand_too_large_for_its_topic_is_abridged_and_holds_up_nothing(stream):
    write(stream, "long.phh", phh("p3 f", *["p3 cc"] * 300, "p1 f"))
    stream.load(EXAMPLES / "clean.phh")
    stream.create("hands", max_message_bytes=3000)
    stream.once("relay", "--hidden-cards")
    long, clean = sorted(closed_in(stream), key=lambda hand: hand.position)
    whole = min(closed_in(stream, "hidden-cards"), key=lambda hand: hand.position)
    assert (long.abridged, clean.abridged, whole.abridged) == (True, False, False)
    assert (long.report.verdict, long.report.net) == ("faulty", whole.report.net)
    rules = [found.rule for found in whole.report.findings]
    assert [found.rule for found in long.report.findings] == list(dict.fromkeys(rules))
    assert len(whole.facts) > 300 and not long.facts


def test_an_event_too_large_for_its_topic_keeps_its_place(stream):
    write(stream, "names.phh", phh("p3 f", "p1 f", players=[each * 190 for each in "陳李王"]))
    stream.create("events", max_message_bytes=2000)
    stream.once("relay")
    first, *rest = (HandEvent.FromString(record.value) for record in stream.read("events"))
    assert (first.position, first.redacted, first.WhichOneof("body")) == (1, True, None)
    assert [event.position for event in rest] == list(range(2, stream.head() + 1))


def test_the_manual_s_first_commands(kafka, postgresql, tmp_path):
    manual = (ROOT / "docs" / "guide-platform.md").read_text("utf-8")
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", manual)
    (script,) = (block for block in blocks if "cardspeak relay" in block)
    for folder in ("examples", "docs/examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    settings = environment(CARDSPEAK_STORE=postgresql.fresh(), CARDSPEAK_KAFKA=kafka.address())
    settings["PATH"] = f"{Path(sys.executable).parent}:{settings['PATH']}"
    commands = "\n".join(line for line in script.splitlines() if "servers.py" not in line)
    done = subprocess.run(
        ["sh", "-c", commands], cwd=tmp_path, env=settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert '"net": ' in done.stdout
