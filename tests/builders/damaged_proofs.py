"""Seeded damage to stores and to the files that `verify` reads. Each trial asserts that the
commands end in a verdict or a plain error, and that nothing changed still verifies.

`benchmarks/fuzz_proofs.py` runs these at length.
"""

import json
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import msgspec
import zstandard

from builders.committed_hands import play_open_face, play_poker, play_thirteen, seeded, start_poker
from cardspeak import CardspeakError
from cardspeak.domain import merkle
from cardspeak.services.evidence import checkpoints, documents
from cardspeak.services.evidence.checkpoints import SigningKey
from cardspeak.services.evidence.exhibit import EvidenceFile, _verified_hand
from cardspeak.services.investigate.bundle_format import Bundle
from cardspeak.services.store import hash_chain, pack
from cardspeak.services.store.encoded import EncodedEvent, seal_of
from cardspeak.services.store.errors import plain_errors
from cardspeak.v1 import events_pb2 as pb
from serving import Server
from stores import events_in
from support import EXAMPLES, ROOT, call

PROOFS = ROOT / "tests" / "proofs"
FORMAT_2, BUNDLES = PROOFS / "format-2", PROOFS / "bundles"
NUMBERS = (0, -1, 1, 2, 53, 255, 2**31 - 1, 2**32, 2**40, 2**62, 2**63 - 1)
TEXTS = ("", "x", "??", "As" * 60, "9" * 5000, "1e999999999", "NaN", "\0", "\x1b[2J")
ODD_VALUES = (*NUMBERS, *TEXTS, None, True, 1.5, [], {}, [[]], 10**30, "\ud800")


def damaged(data, chance):
    """Other bytes: with a bit flipped, cut short, or with a part dropped, repeated or added."""
    at = chance.randrange(len(data) + 1)
    end = at + chance.randint(1, 40)
    choices = [data[:at], data[:at] + data[end:], data[:end] + data[at:], data + b"\0"]
    if at < len(data):
        choices += [data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]] * 4
    return chance.choice([each for each in choices if each != data])


def changed(value, chance):
    """Another JSON or MessagePack value, which differs at one place."""
    if isinstance(value, dict | list) and value and chance.random() < 0.93:
        value = value.copy()
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.1:
            del value[key]
        elif chance.random() < 0.1 and isinstance(value, list):
            value.insert(key, value[key])
        else:
            value[key] = changed(value[key], chance)
        return value
    if isinstance(value, bytes) and chance.random() < 0.8:
        return damaged(value, chance)
    if isinstance(value, str) and value.isascii() and chance.random() < 0.5:
        return damaged(value.encode(), chance).decode("latin-1")
    return chance.choice([each for each in ODD_VALUES if repr(each) != repr(value)])


def change_message(message, chance):
    """Gives one field an odd value that is still valid protobuf."""
    fields = message.DESCRIPTOR.fields
    held = [field for field, _ in message.ListFields()]
    field = chance.choice(held if held and chance.random() < 0.85 else fields or [None])
    if field is None:
        return
    value = getattr(message, field.name)
    if chance.random() < 0.1 or (field.is_repeated and not hasattr(value, "append")):
        message.ClearField(field.name)
    elif field.message_type is not None:
        inner = value.add() if field.is_repeated and not value else value
        change_message(chance.choice(inner) if hasattr(inner, "append") else inner, chance)
    else:
        odd = {field.TYPE_STRING: TEXTS, field.TYPE_BYTES: (b"", b"x", bytes(32), bytes(999))}
        new = chance.choice(odd.get(field.type, NUMBERS))
        with suppress(ValueError, TypeError):  # The number does not fit the field.
            value.append(new) if field.is_repeated else setattr(message, field.name, new)


def changed_bytes(kind, data, chance):
    if chance.random() < 0.2:
        return damaged(data, chance)
    change_message(message := kind.FromString(data), chance)
    return message.SerializeToString()


def damage_a_cell(folder, chance):
    """One value of the tables that hold packs is changed, or its row is deleted."""
    store = Path(shutil.copy(FORMAT_2 / "store.sqlite", folder))
    table = chance.choice(["packed_hands"] * 4 + ["packed_positions", "packed_parity"])
    with closing(sqlite3.connect(store, isolation_level=None)) as db:
        cursor = db.execute(f"SELECT * FROM {table}")
        names, rows = [each[0] for each in cursor.description], cursor.fetchall()
        row, at = chance.choice([chance.choice(rows), rows[-1]]), chance.randrange(len(names))
        old, new = row[at], "?"
        if isinstance(old, bytes):
            value = chance.choice([damaged(old, chance)] * 3 + [old, 7, "x"])
            new = "CAST(? AS TEXT)" if value is old else "?"
        else:
            others = [old + 1, old - 1, *NUMBERS, *([1.5, "x", b"x"] if at else [])]
            value = chance.choice([each for each in others if each != old])
        if chance.random() < 0.1:
            db.execute(f"DELETE FROM {table} WHERE {names[0]} = ?", row[:1])
        else:
            change = f"UPDATE OR REPLACE {table} SET {names[at]} = {new} WHERE {names[0]} = ?"
            db.execute(change, (value, row[0]))
    use_damaged(store, chance)


def forge_a_pack(folder, chance):
    """An event of a pack is changed, and the pack's own check is worked out again."""
    store = Path(shutil.copy(FORMAT_2 / "store.sqlite", folder))
    with closing(sqlite3.connect(store, isolation_level=None)) as db:
        query = "SELECT position, lower(hex(hand)), events, run, pack FROM packed_hands"
        row = pack.PackRow(*chance.choice(db.execute(f"{query} WHERE run = events").fetchall()))
        hand = pack.unpack(row)
        events = hand.events.copy()
        at = chance.choice([0, -1, chance.randrange(len(events))])
        topic, public, secret = events[at].topic, events[at].public, events[at].secret
        if secret and chance.random() < 0.5:
            secret = changed_bytes(pb.Sealed, secret, chance)
        else:
            public = changed_bytes(pb.Event, public, chance)
        events[at] = EncodedEvent(topic, public, secret)
        ((forged, _),) = pack.pack_new([hand.id], [events], hand.stamp)
        db.execute("UPDATE packed_hands SET pack = ? WHERE position = ?", (forged, row.position))
    use_damaged(store, chance, hand.id)


def use_damaged(store, chance, hand=None):
    folder, kept = store.parent, FORMAT_2 / "checkpoint.json"
    assert call("verify", "--store", store, "--against", kept).returncode == 1
    with closing(sqlite3.connect(store)) as db:
        hand = hand or chance.choice(db.execute("SELECT id FROM hands").fetchall())[0]
    commands = [
        ("replay", hand),
        ("evidence", hand, "--reader", "auditor"),
        ("import", EXAMPLES / "clean.phh"),
        ("export", "--format", chance.choice(["phh", "parquet"]), "--out", folder / "out"),
        ("backup", "--out", folder / "backup.db"),
        ("copy", "--to", folder / "copy.db"),
        ("checkpoint",),
        ("reread",),
        ("pack",),
        ("rebuild",),
    ]
    for words in chance.sample(commands, 3):
        call(*words, "--store", store)  # It asserts that there is no traceback.
    with suppress(CardspeakError), plain_errors(str(store)):
        events_in(store)  # As a follower reads it.


def players_files(folder):
    """Evidence for one player, of hands from a committed deck in each kind of game."""
    with Server(folder) as server:
        platform, auditor = server.client(), server.client("auditor")
        hands = [play_thirteen(platform), play_open_face(platform, "pineapple")]
        for game in ("holdem", "stud", "deuce-triple-draw"):
            seeded(hand := start_poker(platform, game))
            play_poker(hand, folds=[2])
            hands.append(hand)
        for hand in hands:
            hand.close()
        return [auditor.evidence(hand.id, player="Bo") for hand in hands]


def frozen_files():
    paths = [*FORMAT_2.glob("evidence-*.json"), *BUNDLES.glob("*.json")]
    return [path.read_text("utf-8") for path in sorted(paths)]


def verify_text(folder, text, *options):
    (path := folder / "file.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    return call("verify", *options, path).returncode


def change_a_file(folder, chance, text):
    """An evidence file or a bundle is changed, as JSON or as bytes."""
    sound = json.loads(text)
    if chance.random() < 0.8:
        data = json.dumps(changed(sound, chance)).encode()
    else:
        data = damaged(json.dumps(sound, separators=(",", ":")).encode(), chance)
    assert verify_text(folder, data) != 0 or json.loads(data) == sound, data


def change_a_checkpoint(folder, chance):
    sound = json.loads((FORMAT_2 / "checkpoint.json").read_text())
    store = shutil.copy(FORMAT_2 / "store.sqlite", folder)
    text = json.dumps(changed(sound, chance))
    assert verify_text(folder, text, "--store", store, "--against") == 2, text


def signed_by_a_stranger(document):
    head = hash_chain.BEFORE_THE_FIRST
    for index, entry in enumerate(document["events"]):
        event = bytes.fromhex(entry["event"])
        head = hash_chain.link(head, bytes.fromhex(document["hand"]), index, entry["topic"], event)
    signed = checkpoints.sign(SigningKey(), "0" * 32, 1, 1, merkle.leaf_hash(head))
    return documents.write(document | {"proof": {"position": 1, "path": []}, "checkpoint": signed})


def forge_evidence(folder, chance, text):
    """An event is changed, and a stranger makes all the rest of the file agree with it."""
    document = json.loads(text)
    entry = chance.choice([document["events"][0], *[chance.choice(document["events"])] * 3])
    event = bytes.fromhex(entry["event"])
    if entry["sealed"] and chance.random() < 0.5:
        sealed = bytes.fromhex(entry["sealed"])
        other = changed_bytes(pb.Sealed, sealed, chance)
        entry["event"] = event.replace(seal_of(sealed), seal_of(other)).hex()
        entry["sealed"] = other.hex()
    else:
        entry["event"] = changed_bytes(pb.Event, event, chance).hex()
    with suppress(CardspeakError):
        hand = _verified_hand(
            msgspec.json.decode(signed_by_a_stranger(document), type=EvidenceFile)
        )
        for entry, says in zip(document["events"], hand.events, strict=True):
            entry["says"] = says
        document["ruling"] = hand.result
    verify_text(folder, signed_by_a_stranger(document))


def forge_a_bundle(folder, chance, text):
    """A bundle's records or its claim are changed, and its digest is worked out again."""
    bundle = msgspec.json.decode(text, type=Bundle)
    with suppress(OverflowError, UnicodeError):  # MessagePack or JSON cannot hold the odd value.
        if chance.random() < 0.3:
            bundle.finding = changed(bundle.finding, chance)
        else:
            records = msgspec.msgpack.decode(zstandard.decompress(bundle.records))
            bundle.records = zstandard.compress(msgspec.msgpack.encode(changed(records, chance)))
        bundle.sha256 = bundle.digest
        text = documents.write(bundle)
    verify_text(folder, text)


def trials(files):
    """Each kind of trial, as a function of an empty folder and a `Random`."""
    bundles = [text for text in files if '"finding"' in text]
    evidence = [text for text in files if text not in bundles]
    return {
        "cell": damage_a_cell,
        "pack": forge_a_pack,
        "checkpoint": change_a_checkpoint,
        "file": lambda folder, chance: change_a_file(folder, chance, chance.choice(files)),
        "evidence": lambda folder, chance: forge_evidence(folder, chance, chance.choice(evidence)),
        "bundle": lambda folder, chance: forge_a_bundle(folder, chance, chance.choice(bundles)),
    }
