"""Evidence files: who sees what in one, and what the verifier makes of a stranger's."""

import copy
import json
import random
import sys
from hashlib import sha256

import pytest

import cardspeak
from builders.damaged_proofs import signed_by_a_stranger
from cardspeak.domain import merkle
from cardspeak.services.evidence import checkpoints, documents
from cardspeak.services.evidence.errors import Unproven
from cardspeak.services.evidence.exhibit import verify_evidence
from cardspeak.v1 import events_pb2 as pb
from cardspeak.v1 import thirteen_pb2 as thirteen
from serving import NAMES, Server, dealt, fails, thirteen_dealt, walked
from support import CASES, CORPUS, EXAMPLES, call, checked_down, json_lines, needs_corpus, phh

HOLES = {"Ann": "AsAh", "Bo": "KsKh", "Cy": "QsQh"}
HAND = phh(
    *("p3 cc", "p1 f", "p2 cc", *checked_down("p2", "p3"), "p2 sm", "p3 sm -"),
    players=NAMES,
    winnings=[0, 25, 0],
    hand=7,
)


def all_text(evidence):
    """The file, and what its hex spells."""
    parts = [e[part] or "" for e in json.loads(evidence)["events"] for part in ("event", "sealed")]
    return evidence + "".join(bytes.fromhex(part).decode("latin-1") for part in parts)


def holders(evidence):
    return {name for name, cards in HOLES.items() if cards in all_text(evidence)}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    (folder / "hand.phh").write_text(HAND)
    with cardspeak.open_store(folder / "hands.db", write=True) as opened:
        opened.import_hands(folder / "hand.phh", EXAMPLES)
        yield opened


@pytest.mark.parametrize(
    ("options", "shown"),
    [((), {"Cy"}), (("--player", "Bo"), {"Bo", "Cy"}), (("--reader", "auditor"), set(HOLES))],
)
def test_each_reader_gets_their_own_cards_and_a_ruling_that_verifies(
    store, tmp_path, options, shown
):
    file = tmp_path / "hand.json"
    assert call("evidence", "7", "--store", store.path, "--out", file, *options).returncode == 0
    assert holders(file.read_text()) == shown
    done = call("verify", file)
    assert done.returncode == 0 and "unconfirmed" in done.stdout and "Cy is owed 25" in done.stdout
    assert "hand 7: faulty" in done.stdout
    key = json_lines(call("key", "--store", store.path, "--json"))[0]
    assert key["fingerprint"] in done.stdout
    (found,) = json_lines(call("verify", file, "--key", key["key"], "--json"))
    assert found["signer_confirmed"] and found["ruling"]["owed"] == {"Bo": "-25", "Cy": "25"}
    assert call("verify", file, "--key", "ab" * 32).returncode == 1


def test_a_seal_cannot_be_found_by_trying_holdings(store):
    events = json.loads(store.evidence("7", reader="auditor"))["events"]
    seals = [pb.Sealed.FromString(bytes.fromhex(e["sealed"])) for e in events if e["sealed"]]
    assert len(seals) == 5 and len({each.salt for each in seals if len(each.salt) == 16}) == 5
    assert not any(each.salt.hex() in store.evidence("7") for each in seals)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def change(holder, key, chance):
    value, how = holder[key], chance.randrange(5)
    if how == 0:
        del holder[key]
    elif how == 1 and isinstance(holder, list):
        holder.insert(key, value)
    elif how == 1:
        holder["more"] = value
    elif isinstance(value, str) and value:
        at = chance.randrange(len(value))
        other = chance.choice([c for c in "0123abcd" if c != value[at]])
        holder[key] = value[:at] + other + value[at + 1 :]
    elif type(value) is int:
        holder[key] = chance.choice([value + 1, value - 1, value + 64, float(value), str(value)])
    else:
        holder[key] = chance.choice([v for v in (None, 1, "", [], {}) if repr(v) != repr(value)])


@pytest.mark.parametrize(
    ("hand", "reader"), [("7", "public"), ("7", "auditor"), ("1004", "public")]
)
def test_any_single_change_is_caught(store, hand, reader):
    sound, chance = json.loads(store.evidence(hand, reader=reader)), random.Random(hand + reader)
    verify_evidence(json.dumps(sound))
    for *path, key in list(places(sound))[1:]:
        holder = document = copy.deepcopy(sound)
        for step in path:
            holder = holder[step]
        change(holder, key, chance)
        with pytest.raises(Unproven if key != "format" else cardspeak.CardspeakError):
            verify_evidence(json.dumps(document))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "damaged"),
        (b"\xff\x00\x01", "damaged"),
        (b"[" * 100_000, "damaged"),
        (b"9" * 100_000, "damaged"),
        (b'{"hand": 1, "hand": 2}', "twice"),
        (b" " * (documents.MAX_BYTES + 1), "16 MiB"),
    ],
    ids=range(6),
)
def test_a_damaged_file_fails_with_its_cause(tmp_path, text, cause):
    (tmp_path / "e.json").write_bytes(text)
    done = call("verify", tmp_path / "e.json")
    assert done.returncode == 1 and cause in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_still_verifies(store, encoding):
    assert verify_evidence(store.evidence("1004").replace("\n", "\r\n").encode(encoding)).events


@pytest.mark.parametrize("hand", ["7", "1004"])
def test_nonsense_that_a_stranger_has_signed_fails_cleanly(store, hand):
    sound, chance = json.loads(store.evidence(hand)), random.Random(hand)
    trusted = verify_evidence(json.dumps(sound)).checkpoint.key
    with pytest.raises(Unproven, match="not the trusted key"):
        verify_evidence(signed_by_a_stranger(sound), trusted)
    causes = set()
    for _ in range(150):
        document = copy.deepcopy(sound)
        entry = chance.choice(document["events"])
        data = bytearray.fromhex(entry["event"])
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        entry["event"] = data.hex()
        try:
            verify_evidence(signed_by_a_stranger(document))
        except Unproven as error:
            causes.add(error.says.key)
    assert {"unproven.damaged", "unproven.not-a-hand", "unproven.says"} <= causes


def test_a_topic_is_never_a_module_and_a_seal_tells_no_second_story(store):
    document = json.loads(store.evidence("7", reader="auditor"))
    named = copy.deepcopy(document)
    named["events"][1]["topic"] = "antigravity.geohash"
    entry = next(each for each in document["events"] if each["topic"].endswith("HoleCards"))
    event = pb.Event.FromString(bytes.fromhex(entry["event"]))
    sealed = pb.Sealed(fact={"hole_cards": {"cards": "AsAh9c"}}).SerializeToString()
    event.seal = sha256(sealed).digest()
    entry["event"], entry["sealed"] = event.SerializeToString().hex(), sealed.hex()
    for forged in (named, document):
        with pytest.raises(Unproven, match="not those of a hand"):
            verify_evidence(signed_by_a_stranger(forged))
    assert "antigravity" not in sys.modules


MUCKED = ("p3 cc", "p1 f", "p2 cc", *checked_down("p2", "p3"), "p2 sm", "p3 sm -")


@pytest.mark.parametrize(
    ("text", "whole", "public"),
    [
        (phh("d exposed p2 Ks", "p3 f", "p1 f", finishing_stacks=[1000] * 3), "clean", "clean"),
        (phh("d exposed p2 Ks 2c", "p3 f", "p1 f", winnings=[0, 10, 0]), "faulty", "faulty"),
        (phh("d exposed p2 Kh 2c", "p3 f", "p1 f", winnings=[0, 10, 0]), "clean", "clean"),
        (
            phh("d exposed p2 Ks", "p3 f", "p1 f", finishing_stacks=[1000] * 3, holes=["????"] * 3),
            "undetermined",
            "undetermined",
        ),
        (
            phh(*MUCKED, winnings=[0, 25, 0], _rules={"mucked_hand": "plays"}),
            "clean",
            "undetermined",
        ),
    ],
    ids=["misdeal", "misdeal played on", "replaced", "unknown cards", "a mucked hand plays"],
)
def test_cards_turned_face_down_accuse_nobody(tmp_path, text, whole, public):
    (tmp_path / "1.phh").write_text(text)
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as opened:
        opened.import_hands(tmp_path / "1.phh")
        files = [json.loads(opened.evidence("1", reader=each)) for each in ("auditor", "public")]
    assert [file["ruling"]["verdict"] for file in files] == [whole, public]


def test_a_stranger_s_rules_cannot_name_a_file(store, tmp_path):
    (tmp_path / "house.toml").write_text('extends = "live"')
    document = json.loads(store.evidence("7"))
    document["rules"] = json.dumps({"extends": str(tmp_path / "house.toml")})
    event = pb.Event.FromString(bytes.fromhex(document["events"][0]["event"]))
    event.fact.poker_started.rules = sha256(document["rules"].encode()).hexdigest()
    document["events"][0]["event"] = event.SerializeToString().hex()
    with pytest.raises(Unproven, match="not those of a hand"):
        verify_evidence(signed_by_a_stranger(document))


@pytest.mark.parametrize(
    "folder", [CASES, pytest.param(CORPUS / "sites", marks=needs_corpus)], ids=["cases", "sites"]
)
def test_evidence_gives_the_audit_s_verdict_and_hidden_cards_make_no_fault(tmp_path, folder):
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as opened:
        opened.import_hands(*([CASES] if folder == CASES else sorted(folder.glob("*/*"))[::4]))
        assert opened.verify().hands > 100
        for listing in list(opened.hands())[:: 1 if folder == CASES else 10]:
            whole, public = (
                verify_evidence(opened.evidence(listing.id, reader=reader)).reading
                for reader in ("auditor", "public")
            )
            assert whole.ruling.verdict == listing.verdict and not whole.differs_from_receipt
            assert public.ruling.verdict != "faulty" or listing.verdict == "faulty", listing


def test_proofs_and_evidence_over_grpc(tmp_path):
    with Server(tmp_path) as server:
        platform, analyst = server.client(), server.client("analyst")
        hand = walked(platform)
        old = analyst.checkpoint()
        live = dealt(platform)
        for _ in range(14):
            walked(platform)
        platform.open_dispute(hand.id, "I held KsKh", seat=1)
        ann, auditor = server.client("player", player="Ann"), server.client("auditor")
        for evidence, shown in (
            (analyst.evidence(hand.id), set()),
            (platform.evidence(hand.id, public=True), set()),
            (ann.evidence(hand.id), {"Ann"}),
            (auditor.evidence(hand.id, player="Cy"), {"Cy"}),
            (auditor.evidence(hand.id), set(HOLES)),
        ):
            assert holders(evidence) == shown
            assert verify_evidence(evidence, old.signer).hand == hand.id
        with fails("PERMISSION_DENIED"):
            ann.evidence(hand.id, player="Bo")
        with fails("FAILED_PRECONDITION", "HAND_LIVE"):
            auditor.evidence(live.id)
        assert call("evidence", live.id, "--store", server.store).returncode == 2

        new = analyst.checkpoint()
        assert checkpoints.read(new.json).root == new.root.hex() and new.size > 128 > old.size
        path = analyst.consistency_proof(old.size, new.size)
        assert merkle.proves_consistency(old.size, old.root, new.size, new.root, path)
        for position in (1, 64, 65, new.size):
            proof = analyst.inclusion_proof(position, new.size)
            leaf = merkle.leaf_hash(proof.event_hash)
            assert merkle.proves_inclusion(leaf, position - 1, new.size, proof.path, new.root)
        for position, size in ((0, 5), (6, 5), (1, new.size + 1)):
            with fails("OUT_OF_RANGE" if size > new.size else "INVALID_ARGUMENT"):
                analyst.inclusion_proof(position, size)
        walked(platform)
    with cardspeak.open_store(server.store) as opened:
        assert opened.verify().cautions == []  # It signed as it stopped.


def test_a_natural_that_stays_face_down_is_proved_but_not_named(tmp_path):
    with Server(tmp_path) as server:
        hand = thirteen_dealt(server.client(), observe=True)
        hand.close(thirteen.Declared(seat=0, natural=thirteen.NATURAL_SIX_PAIRS))
        evidence = server.client("analyst").evidence(hand.id)
    assert verify_evidence(evidence).reading.hidden == 3
    assert "declared" not in evidence
