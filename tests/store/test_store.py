import hashlib
import signal
import subprocess
import time
from dataclasses import replace
from random import Random

import pytest

import cardspeak
from builders.random_hands import Dealer, with_incidents
from cardspeak import CardspeakError
from cardspeak.domain.committed.facts import DeckOpened, DeckPartlyOpened
from cardspeak.domain.facts import Fact, Withheld
from cardspeak.formats.input.detect import read_paths
from cardspeak.services.store import aggregate, codec, whole_hands
from cardspeak.services.store.catalogue import Filter
from cardspeak.v1 import events_pb2
from stores import events_in, locked, on_sqlite_alone, sql, unpack
from support import (
    CASES,
    CORPUS,
    EXAMPLES,
    call,
    command,
    json_lines,
    many,
    needs_corpus,
    phh,
    run,
    walks,
)

WALK = phh("p3 f", "p1 f", hand=1)
ONLINE = {"venue": "Pond", "hand": 77, "year": 2026, "month": 5, "day": 2}


@pytest.fixture
def db(tmp_path, new_store):
    return new_store(tmp_path)


@pytest.fixture
def store(db):
    with cardspeak.open_store(db, write=True) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def random_file(write, count, seed=1):
    rng, texts = Random(seed), []
    for _ in range(count):
        dealer = Dealer(rng)
        stacks = {"finishing_stacks": dealer.finishing_stacks()}
        texts.append(
            with_incidents(rng, dealer, **stacks) if rng.random() < 0.6 else dealer.text(**stacks)
        )
    return write("random.phhs", many(texts))


def test_a_stored_hand_replays_to_the_audit_s_report(store, write):
    paths = (random_file(write, 150), CASES)
    store.import_hands(*paths)
    audited = [report for report in cardspeak.audit(*paths) if report.verdict != "unreadable"]
    for listing, report in zip(store.hands(), audited, strict=True):
        assert store.replay(listing.id).to_json() == report.to_json()
        assert store.explain(listing.id).startswith(f"Hand {report.hand} ")


@on_sqlite_alone
def test_a_what_if_equals_an_audit_under_those_rules(store, write):
    rules = write(
        "rules.toml", 'extends = "online"\ndisconnect = "all-in"\ntimeout = "fold"\nchip = 0.5'
    )
    short_blind = phh("p3 cc", "p1 f", stacks=[1000, 12, 1000], antes=[0, 10, 0])
    paths = (random_file(write, 80), write("short.phh", short_blind))
    store.import_hands(*paths)
    for listing, report in zip(store.hands(), cardspeak.audit(*paths, rules=rules), strict=True):
        assert store.replay(listing.id, rules=rules).to_json() == report.to_json()


@on_sqlite_alone
def test_a_hand_can_be_replayed_to_any_of_its_events(store, write):
    store.import_hands(random_file(write, 15), EXAMPLES / "clean.phh")
    for listing in store.hands():
        for at in range(len(store.load_replay(listing.id).facts)):
            assert f"Hand {listing.hand}" in store.explain(listing.id, at=at)
    verdicts = [
        store.replay("1001", at=at).verdict for at in range(len(store.load_replay("1001").facts))
    ]
    assert (verdicts[0], verdicts[-1]) == ("undetermined", "clean")
    assert "faulty" not in verdicts
    with pytest.raises(CardspeakError, match="no event 99"):
        store.replay("1001", at=99)


def test_every_kind_of_fact_has_a_message_and_comes_back_unchanged(write):
    def kinds(cls):
        ours = (sub for sub in cls.__subclasses__() if sub.__module__.startswith("cardspeak."))
        return {kind for sub in ours for kind in kinds(sub) or {sub}}

    only_in_views = {Withheld, DeckPartlyOpened}
    assert (kinds(Fact) | {DeckOpened}) - only_in_views == set(codec.TOPICS)
    for record in read_paths([str(CASES), str(random_file(write, 200))]):
        facts = getattr(record, "facts", [])
        coder = codec.Codec(lambda _, facts=facts: facts[0].rules)
        for fact in facts:
            wire = coder.encode(fact).SerializeToString()
            assert coder.decode(events_pb2.Fact.FromString(wire)) == fact


def test_each_blind_deal_bet_all_in_show_and_payout_is_its_own_event(db, store):
    store.import_hands(EXAMPLES / "side-pot.phh")
    topics = [row.topic.removeprefix("cardspeak.v1.") for row in events_in(db)]
    assert " ".join(topics) == (
        "PokerStarted Post Post HoleCards HoleCards HoleCards Bet AllIn AllIn Call Show Show Show"
        " Board Board Board Payout FinishingStack FinishingStack HandClosed Receipt"
    )


def test_hidden_cards_and_the_source_are_sealed_apart_from_the_public_event(db, store, write):
    store.import_hands(write("walk.phh", WALK))
    rows = [events_pb2.Stored.FromString(row.state) for row in events_in(db)]
    assert not any(b"AsAh" in row.event for row in rows)
    assert sum(b"AsAh" in row.sealed for row in rows) == 2
    for row in filter(lambda row: row.sealed, rows):
        assert events_pb2.Event.FromString(row.event).seal == hashlib.sha256(row.sealed).digest()


def test_the_same_hand_again_is_a_duplicate_but_the_same_number_is_not(store, write):
    first, other = write("a.phh", WALK), write("b.phh", phh("p3 cbr 30", "p1 f", "p2 f", hand=1))
    assert store.import_hands(first, other).imported == 2
    again = store.import_hands(
        first, write("c.phhs", "Title\n[9]\n" + WALK.replace("\n", "\r\n")), rules="online"
    )
    assert (again.imported, again.duplicates) == (0, 2)
    with pytest.raises(CardspeakError, match=r"More than one.*a\.phh.*b\.phh"):
        store.replay("1")
    assert store.replay(next(store.hands()).id[:12]).source == str(first)


def test_like_hands_with_no_number_in_one_file_are_all_kept(store, write):
    hand = phh("p3 f", "p1 f", holes=["????"] * 3)
    assert store.import_hands(write("a.phhs", many([hand] * 3))).imported == 3


def test_a_hand_s_id_differs_from_store_to_store(store, write, tmp_path):
    with cardspeak.open_store(tmp_path / "other.db", write=True) as other:
        for each in (store, other):
            each.import_hands(write("a.phh", WALK))
        assert next(store.hands()).id != next(other.hands()).id


def test_a_second_record_of_a_hand_is_a_conflict_only_if_it_contradicts(store, write):
    views = (["AsAh", "????", "????"], ["????", "KsKh", "????"])
    texts = [phh("p3 f", "p1 f", holes=holes, **ONLINE) for holes in views]
    counts = store.import_hands(write("a.phhs", many(texts)))
    assert counts.conflicts == 0
    counts = store.import_hands(
        write("b.phh", phh("p3 f", "p1 f", holes=["2s2h", "????", "????"], **ONLINE))
    )
    assert (counts.imported, counts.conflicts) == (1, 1)
    assert "Conflict" in store.explain([*store.hands()][-1].id)


def test_a_recorded_redeal_is_checked_against_its_original(store, write):
    void, actions = phh("d misdeal other", hand=1), ("p3 f", "p1 f")
    good, moved = (
        phh(*actions, hand=2, _redeal_of=1),
        phh(*actions, hand=3, _redeal_of=1, stacks=[995, 990, 1000]),
    )
    store.import_hands(
        write("a.phhs", many([void, good, moved, phh(*actions, hand=4, _redeal_of=9)]))
    )
    assert "exact replay of hand 1" in store.explain("2")
    assert store.explain("3").count("redeal (violation across hands, TDA 37)") == 2
    assert "cannot be checked" in store.explain("4")


@pytest.mark.parametrize(
    ("wanted", "hands"),
    [
        ({"player": "Dee"}, ["1001", "1003"]),
        ({"table": "Lantern"}, ["1002", "1003"]),
        ({"date": "2026/3/14"}, ["1001", "1002"]),
        ({"date": "2026-03"}, ["1001", "1002", "1003"]),
        ({"since": "2026-03-15"}, ["1003"]),
        ({"until": "2026-03-14"}, ["1001", "1002"]),
        ({"verdict": "faulty"}, ["1002"]),
        ({"rule": "dead-hand", "player": "Ben", "table": "Lantern"}, ["1003"]),
        ({"player": "' OR 1=1 --"}, []),
    ],
)
def test_hands_are_filtered(store, wanted, hands):
    store.import_hands(
        *(EXAMPLES / name for name in ("clean.phh", "side-pot.phh", "three-hole-cards.phh"))
    )
    assert [listing.hand for listing in store.hands(**wanted)] == hands


@pytest.mark.parametrize("wanted", [{"rule": "payot"}, {"verdict": "bad"}, {"date": "03/04/2026"}])
def test_a_filter_that_is_misspelt_is_an_error(store, wanted):
    with pytest.raises(CardspeakError):
        next(store.hands(**wanted))


def test_a_replay_that_differs_from_its_receipt_shows_both(store, write, monkeypatch):
    true = aggregate.receipt_for
    monkeypatch.setattr(
        whole_hands, "receipt_for", lambda r: replace(true(r), net=("-7", "7", "0"))
    )
    store.import_hands(write("a.phh", WALK))
    assert "ruled otherwise. Verdict: clean. Net: p1 -7" in store.explain("1")
    assert store.replay("1").net["p1"] == -5


def test_a_damaged_hand_gets_a_clear_error(db, store, write):
    store.import_hands(write("a.phh", WALK))
    unpack(db)
    sql(db, "UPDATE stored_events SET state = ? WHERE originator_version = 3", b"\xff\0")
    with pytest.raises(CardspeakError, match="is damaged"):
        store.replay("1")


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_import_is_finished_by_running_it_again(db, write, stop):
    path = write("many.phhs", walks(range(2100)))
    cardspeak.open_store(db, write=True).close()
    with subprocess.Popen(command("import", path, "--store", db), stderr=subprocess.PIPE) as first:
        while not sql(db, "SELECT 1 FROM hands LIMIT 1") and first.poll() is None:
            time.sleep(0.01)
        first.send_signal(stop)
        assert b"Traceback" not in first.stderr.read()
    (counts,) = json_lines(call("import", path, "--store", db, "--json"))
    assert counts["duplicates"] > 0 and counts["imported"] + counts["duplicates"] == 2100
    assert sql(db, "SELECT sum(events) FROM packed_hands") == [(2100 * 10,)]


def test_two_imports_at_once_store_each_hand_once(db, write):
    path = write("many.phhs", walks(range(800)))
    arguments = command("import", path, "--store", db)
    both = [subprocess.Popen(arguments, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [each.wait() for each in both] == [0, 0]
    assert sql(db, "SELECT count(*) FROM hands") == [(800,)]


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("write_to", [True, False])
@pytest.mark.parametrize("kind", ["text", "other database", "newer"])
def test_a_file_that_is_not_our_store_is_left_as_it_was(tmp_path, kind, write_to):
    path = tmp_path / "file"
    if kind == "text":
        path.write_text(WALK)
    elif kind == "newer":
        cardspeak.open_store(path, write=True).close()
        sql(path, "PRAGMA user_version = 99")
    else:
        sql(path, "PRAGMA journal_mode = WAL")
        sql(path, "CREATE TABLE theirs (x)")
    before = snapshot(tmp_path)
    with pytest.raises(
        CardspeakError, match="format 99" if kind == "newer" else "not a cardspeak store"
    ):
        cardspeak.open_store(path, write=write_to)
    assert snapshot(tmp_path) == before


def test_reading_makes_no_store(tmp_path):
    with pytest.raises(CardspeakError, match="no store at"):
        cardspeak.open_store(tmp_path / "typo.db")
    assert snapshot(tmp_path) == {}


def test_a_read_only_store_is_read_but_never_written(tmp_path):
    path = tmp_path / "a ?#% :memory:.db"
    with cardspeak.open_store(path, write=True) as store:
        store.import_hands(EXAMPLES)
    assert path.stat().st_mode & 0o077 == 0
    path.chmod(0o444)
    before = snapshot(tmp_path)
    with pytest.raises(CardspeakError, match="read-only"):
        cardspeak.open_store(path, write=True)
    with cardspeak.open_store(path) as store:
        assert store.replay("1002").verdict == "faulty"
    assert snapshot(tmp_path) == before


def test_a_locked_store_gets_a_clear_error(db, store):
    with locked(db), pytest.raises(CardspeakError, match="locked by another program"):
        store.import_hands(EXAMPLES)
    assert list(store.hands()) == []


@pytest.mark.parametrize("name", ["a\0b", "a\1\1b", "%s ? $position", "十" * 200])
def test_any_name_is_kept_and_found(store, write, name):
    store.import_hands(write("a.phh", phh("p3 f", "p1 f", players=[name, "a", "b"], table=name)))
    (listing,) = store.hands(player=name, table=name)
    assert (listing.table, listing.players[0]) == (name, name)
    assert list(store.hands(table=f"{name}\0")) == []
    assert store.verify().hands == 1


def test_the_catalogue_is_read_from_either_end(store, write):
    store.import_hands(write("a.phhs", walks(range(5))))
    first = store.history.catalogue.page(Filter(player="p1"), 0, 3, newest_first=True)
    rest = store.history.catalogue.page(Filter(live=False), first[-1][0], 3, newest_first=True)
    assert [listing.hand for _, listing in first + rest] == list("43210")


def test_an_import_stores_what_the_aggregate_would(store, write):
    store.import_hands(random_file(write, 40), CASES / "thirteen")
    for listing in store.hands():
        started, *recorded, _, _ = stored = store.history.events_of(listing.id)
        hand = aggregate.HandAggregate.start(started.originator_id, started.opening, started.origin)
        for event in recorded:
            hand.observe(event.fact)
        hand.close()
        assert [replace(e, timestamp=started.timestamp) for e in hand.new_events()] == stored
        assert store.history.events_of_each([listing.id]) == {listing.id: stored}


def test_the_library_s_settings_in_the_environment_change_nothing(tmp_path):
    settings = {
        "SQLITE_DBNAME": str(tmp_path / "no.db"),
        "PERSISTENCE_MODULE": "eventsourcing.popo",
    }
    assert (
        run("import", EXAMPLES, CARDSPEAK_STORE=str(tmp_path / "yes.db"), **settings).returncode
        == 0
    )
    assert sorted(snapshot(tmp_path)) == ["yes.db", "yes.db.key"]


@needs_corpus
def test_all_the_pluribus_hands_import_once(tmp_path):
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as store:
        first, second = (store.import_hands(CORPUS / "phh" / "pluribus") for _ in range(2))
    assert (first.imported, second.imported, second.duplicates) == (8000, 0, 8000)
