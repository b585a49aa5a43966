"""A verifier of evidence files, written from docs/proofs.md and sharing no code with cardspeak."""

import hashlib
import json

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def sha256(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def field(message, number):
    """The bytes of a length-delimited protobuf field, or none."""
    found, at = b"", 0
    while at < len(message):
        tag, at = varint(message, at)
        assert tag & 7 in (0, 2), "wire type"
        value, at = varint(message, at)
        if tag & 7 == 2:
            found = message[at : at + value] if tag >> 3 == number else found
            at += value
    return found


def check_signature(key, signature, lines):
    signed = "".join(f"{line}\n" for line in lines).encode("ascii")
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), signed)


def check_checkpoint(checkpoint, trusted):
    assert checkpoint["format"] == "cardspeak checkpoint 1", "checkpoint format"
    handovers = checkpoint["handovers"]
    lines = [checkpoint["format"]]
    lines += [f"{n} {checkpoint[n]}" for n in ("log", "number", "size", "root", "time", "key")]
    lines += [f"handover {item['key']} {item['signature']}" for item in handovers]
    check_signature(checkpoint["key"], checkpoint["signature"], lines)
    keys = [item["key"] for item in handovers] + [checkpoint["key"]]
    for item, heir in zip(handovers, keys[1:], strict=True):
        lines = ["cardspeak handover 1", f"from {item['key']}", f"to {heir}"]
        check_signature(item["key"], item["signature"], lines)
    assert trusted is None or trusted in keys, "signer"


def root_from(entry, index, size, path):
    """RFC 9162, section 2.1.3.2."""
    assert 0 <= index < size, "position"
    node, last = sha256(b"\0", entry), size - 1
    for other in path:
        assert last, "path too long"
        if index & 1 or index == last:
            node = sha256(b"\1", other, node)
            while index and not index & 1:
                index, last = index >> 1, last >> 1
        else:
            node = sha256(b"\1", node, other)
        index, last = index >> 1, last >> 1
    assert not last, "path too short"
    return node


def verify(text: str, trusted_key_hex: str | None = None) -> None:
    """Raise unless the events, sealed parts and rules are those that were signed."""
    evidence = json.loads(text)
    assert evidence["format"] == "cardspeak evidence 1", "format"
    checkpoint, proof, events = evidence["checkpoint"], evidence["proof"], evidence["events"]
    check_checkpoint(checkpoint, trusted_key_hex)

    hand, link = bytes.fromhex(evidence["hand"]), bytes(32)
    assert len(hand) == 16 and events, "hand"
    for index, item in enumerate(events):
        topic, event = item["topic"].encode("ascii"), bytes.fromhex(item["event"])
        assert 0 not in topic, "topic"
        link = sha256(link, hand, index.to_bytes(4, "big"), topic, b"\0", event)
        if item["sealed"] is not None:
            assert sha256(bytes.fromhex(item["sealed"])) == field(event, 4), "seal"
    path = [bytes.fromhex(node) for node in proof["path"]]
    root = root_from(link, proof["position"] - 1, checkpoint["size"], path)
    assert root.hex() == checkpoint["root"], "root"

    fact, rules = field(bytes.fromhex(events[0]["event"]), 1), evidence["rules"]
    pinned = field(field(fact, 3) or field(fact, 64), 3).decode()
    assert pinned == ("" if rules is None else sha256(rules.encode()).hex()), "rules"
