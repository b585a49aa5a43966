"""A checkpoint: a signed statement of how long the log is, and of its tree's root."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from cardspeak.services.evidence import documents
from cardspeak.services.evidence.documents import Count, Hex16, Hex32, Hex64
from cardspeak.services.evidence.errors import Unproven, cannot, unproven
from cardspeak.services.evidence.keys import (
    MAX_HANDOVERS,
    Handover,
    PublicKey,
    SigningKey,
    fingerprint,
    has_signed,
)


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
        """The signer's, after all those that vouch for it."""
        return [*(handover.key for handover in self.handovers), self.key]

    def check(self) -> None:
        """That its own keys signed it. Whose keys those are is another question."""
        successions = zip(self.handovers, self.keys[1:], strict=True)
        vouched = all(each.vouches_for(new) for each, new in successions)
        if not vouched or not has_signed(self.key, self._text(), self.signature):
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
    checkpoint = documents.as_a(Checkpoint, documents.parse(document))
    checkpoint.check()
    return checkpoint


def kept_in(path: str) -> Checkpoint:
    """A damaged one is its keeper's trouble, and says nothing against the store."""
    try:
        return read(documents.read_file(path))
    except Unproven as error:
        raise cannot("bad-checkpoint", path=path, cause=error.says) from None


def stored(number: int, document: str) -> Checkpoint:
    try:
        return read(document)
    except Unproven:
        raise unproven("signature", number=number) from None
