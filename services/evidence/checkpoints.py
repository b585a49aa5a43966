"""Checkpoints, which state a log's size and root hash, and the Ed25519 keys that sign them.

A store's signing key is a file of its own, and is never in the store.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from msgspec import Meta, Struct
from msgspec.structs import replace

from cardspeak.formats.input.records import CardspeakError
from cardspeak.services.evidence import documents
from cardspeak.services.evidence.documents import Count, Hex16, Hex32, Hex64
from cardspeak.services.evidence.errors import SigningKeyError, Unproven, evidence_error, unproven
from cardspeak.services.runtime.private_files import create_once, temporary_beside

PublicKey = str  # The key's 32 bytes in hex.

MAX_HANDOVERS = 1000
_KEY_OR_FINGERPRINT = re.compile("(sha256:)?[0-9a-f]{64}")
_HANDOVER = re.compile(rb"^handover ([0-9a-f]{64}) ([0-9a-f]{128})\r?$", re.MULTILINE)


@contextmanager
def _as_key_errors() -> Iterator[None]:
    try:
        yield
    except Unproven:
        raise
    except CardspeakError as error:
        raise SigningKeyError(error.says) from None


class Handover(Struct, frozen=True, forbid_unknown_fields=True):
    """An earlier key, and its signature on the key that came after it."""

    key: Hex32
    signature: Hex64

    def __str__(self) -> str:
        return f"handover {self.key} {self.signature}"


def _leads_to(handovers: Sequence[Handover], key: PublicKey) -> bool:
    """Whether each earlier key signed the next, ending with `key`."""
    successors = [*(each.key for each in handovers[1:]), key]
    return all(
        _has_signed(old.key, _handover_text(old.key, new), old.signature)
        for old, new in zip(handovers, successors, strict=False)
    )


class SigningKey:
    """An Ed25519 key. Its file has the handovers and then the PEM, so one rename rotates it."""

    def __init__(
        self, private: Ed25519PrivateKey | None = None, handovers: tuple[Handover, ...] = ()
    ) -> None:
        self._private, self.handovers = private or Ed25519PrivateKey.generate(), handovers
        self.public: PublicKey = self._private.public_key().public_bytes_raw().hex()

    @classmethod
    @_as_key_errors()
    def load(cls, path: Path) -> "SigningKey":
        data = documents.read_file(str(path))
        handovers = tuple(Handover(k.decode(), s.decode()) for k, s in _HANDOVER.findall(data))
        with suppress(ValueError, TypeError, UnsupportedAlgorithm):
            private = pem.load_pem_private_key(data, password=None)
            key = cls(private, handovers) if isinstance(private, Ed25519PrivateKey) else None
            if key and _leads_to(handovers, key.public):
                return key
        raise evidence_error("bad-signing-key", path=str(path))

    @classmethod
    @_as_key_errors()
    def load_or_make(cls, path: Path) -> "SigningKey":
        """Loads the key, creating it if need be. Two processes that race get the same key."""
        if not path.exists():
            create_once(path, cls()._file())
        return cls.load(path)

    def sign(self, text: str) -> str:
        return self._private.sign(text.encode()).hex()

    def succeeds(self, key: PublicKey) -> bool:
        """Whether this key is `key`, or took over from it by rotations."""
        return key in (self.public, *(each.key for each in self.handovers))

    def successor(self) -> "SigningKey":
        new = SigningKey()
        handover = Handover(self.public, self.sign(_handover_text(self.public, new.public)))
        new.handovers = (*self.handovers, handover)[-MAX_HANDOVERS:]
        return new

    @_as_key_errors()
    def replace(self, path: Path) -> None:
        with temporary_beside(path.resolve(), self._file()) as draft:
            draft.replace(path.resolve())

    def _file(self) -> bytes:
        encoding = pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()
        handovers = "".join(f"{each}\n" for each in self.handovers)
        return handovers.encode() + self._private.private_bytes(*encoding)


def _handover_text(old: PublicKey, new: PublicKey) -> str:
    return f"cardspeak handover 1\nfrom {old}\nto {new}\n"


def _has_signed(key: PublicKey, text: str, signature: str) -> bool:
    try:
        _public(key).verify(bytes.fromhex(signature), text.encode())
    except (InvalidSignature, ValueError):
        return False
    return True


def fingerprint(key: PublicKey) -> str:
    return "sha256:" + sha256(bytes.fromhex(key)).hexdigest()


def as_pem(key: PublicKey) -> str:
    encoding = pem.Encoding.PEM, pem.PublicFormat.SubjectPublicKeyInfo
    return _public(key).public_bytes(*encoding).decode()


def trusted_fingerprint(key: str) -> str:
    """The fingerprint of a key given in hex, as a fingerprint, or in a file (PEM or hex)."""
    text = key.strip().lower()
    if not _KEY_OR_FINGERPRINT.fullmatch(text):
        data = documents.read_file(key)
        text = _from_pem(data) if b"PUBLIC KEY" in data else data.decode("ascii", "ignore")
        text = text.strip().lower()
    if not _KEY_OR_FINGERPRINT.fullmatch(text):
        raise evidence_error("bad-public-key", path=key)
    return text if ":" in text else fingerprint(text)


def _from_pem(data: bytes) -> PublicKey:
    """The Ed25519 public key in PEM data, or "" if there is none."""
    with suppress(ValueError, UnsupportedAlgorithm):
        if isinstance(public := pem.load_pem_public_key(data), Ed25519PublicKey):
            return public.public_bytes_raw().hex()
    return ""


def _public(key: PublicKey) -> Ed25519PublicKey:
    return Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))


class Checkpoint(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal["cardspeak checkpoint 1"]
    log: Hex16
    number: Count
    size: Count
    root: Hex32
    time: Annotated[str, Meta(pattern=r"\A[0-9-]{10}T[0-9:]{8}Z\Z")]
    key: Hex32
    handovers: Annotated[tuple[Handover, ...], Meta(max_length=MAX_HANDOVERS)]
    signature: Hex64

    @property
    def keys(self) -> list[PublicKey]:
        """The earlier keys that vouch for the signing key, and then the signing key."""
        return [*(handover.key for handover in self.handovers), self.key]

    def check(self) -> None:
        """Checks the signatures. `check_signer` checks whose keys made them."""
        is_signed = _has_signed(self.key, self._text(), self.signature)
        if not (is_signed and _leads_to(self.handovers, self.key)):
            raise unproven("signature", number=self.number)

    def check_signer(self, trusted: str) -> None:
        if trusted not in map(fingerprint, self.keys):
            raise unproven("other-signer", signer=fingerprint(self.key), trusted=trusted)

    def _text(self) -> str:
        names = ("log", "number", "size", "root", "time", "key")
        lines = [self.format, *(f"{name} {getattr(self, name)}" for name in names)]
        lines += map(str, self.handovers)
        return "".join(f"{line}\n" for line in lines)


def sign(key: SigningKey, log: str, number: int, size: int, root: bytes) -> Checkpoint:
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    draft = Checkpoint(
        "cardspeak checkpoint 1", log, number, size, root.hex(), now, key.public, key.handovers, ""
    )
    return replace(draft, signature=key.sign(draft._text()))


def read(document: bytes | str) -> Checkpoint:
    return _checked(documents.parse(document))


def _checked(parsed: object) -> Checkpoint:
    checkpoint = documents.convert(Checkpoint, parsed)
    checkpoint.check()
    return checkpoint


def kept_in(path: str) -> Checkpoint:
    """Reads a checkpoint file, or the checkpoint in an evidence file.

    Damage to it is a plain error, not `Unproven` against the store.
    """
    try:
        kept = documents.parse(documents.read_file(path))
        return _checked(kept.get("checkpoint", kept) if isinstance(kept, dict) else kept)
    except Unproven as error:
        raise evidence_error("bad-checkpoint", path=path, cause=error.says) from None
