"""Reads and writes checkpoints and evidence as JSON. Reading is strict: the input is untrusted."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from cardspeak.formats.input.limits import MIB
from cardspeak.formats.input.records import quote
from cardspeak.formats.report.types import to_json
from cardspeak.services.evidence.errors import evidence_error, unproven

Document = TypeVar("Document")

MAX_BYTES = 16 * MIB

Hex = Annotated[str, msgspec.Meta(pattern=r"\A(?:[0-9a-f]{2})*+\Z")]
Hex16 = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Hex32 = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{64}\Z")]
Hex64 = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{128}\Z")]
Count = Annotated[int, msgspec.Meta(ge=0, lt=1 << 62)]


def read_file(path: str) -> bytes:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise evidence_error("unreadable", path=path, cause=error.strerror or "") from None
    if data.startswith(b"SQLite format 3\0"):
        raise evidence_error("is-a-store", path=path)
    if len(data) > MAX_BYTES:
        raise unproven("too-large", limit=MAX_BYTES // MIB)
    return data


def parse(data: bytes | str) -> object:
    with as_damage():
        try:
            return json.loads(data, object_pairs_hook=_no_key_twice)
        except json.JSONDecodeError as error:
            if error.doc[: error.pos].strip() or not error.doc:  # It is broken JSON, or empty.
                raise
    raise unproven("not-json")


def convert(kind: type[Document], parsed: object) -> Document:
    with as_damage():
        return msgspec.convert(parsed, kind)


@contextmanager
def as_damage() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise unproven("damaged", cause=str(error)[:200]) from None


def write(document: object) -> str:
    return msgspec.json.format(to_json(document), indent=1) + "\n"


def canonical_json(value: object) -> str:
    """Canonical JSON, for comparing values. Python's own comparison would take true for 1."""
    try:
        return json.dumps(value, sort_keys=True, ensure_ascii=False)
    except RecursionError:
        return ""


def _no_key_twice(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuses a repeated key, of which a person would read the first and a program the last."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"{quote(key)} is given twice")
        fields[key] = value
    return fields
