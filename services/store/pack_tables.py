"""Writes `packed_hands`, and the two tables that are derived from it.

`packed_positions` finds the pack of an event that lies apart from its hand's first run.
`packed_parity` has the XOR of the packs in each stripe of the log. A proof needs the hashes of
neighbouring events, which a damaged pack cannot give, so that pack is made again from the others.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, starmap

from cardspeak.services.store.database import Sql, in_pages, marks, values_for
from cardspeak.services.store.pack import PackRow

STRIPE = 4096  # Positions. This is part of stored format 2.
PACKS_AT_ONCE = 1000


def add(sql: Sql, packs: Sequence[PackRow]) -> None:
    sql.insert("packed_hands", [(at, bytes.fromhex(hand), *rest) for at, hand, *rest in packs])
    index(sql, packs)


def index(sql: Sql, packs: Sequence[PackRow]) -> None:
    """Adds at most a few thousand packs to the derived tables."""
    if not packs:
        return
    later = [(at, each.position) for each in packs for at in each.later_positions()]
    sql.insert("packed_positions", later)
    stripes: dict[int, list[bytes]] = {}
    for each in packs:
        stripes.setdefault(each.position // STRIPE, []).append(_ended(each.pack))
    query = f"SELECT stripe, parity FROM packed_parity WHERE stripe IN ({marks([*stripes])})"
    for stripe, parity in sql.rows(query, *stripes):
        if isinstance(parity, bytes):  # Otherwise it is damaged, which `verify` reports.
            stripes[stripe].append(parity)
    rows = [(stripe, _xor(parts)) for stripe, parts in stripes.items()]
    sql.rows(
        f"INSERT INTO packed_parity {values_for(rows)}"
        " ON CONFLICT (stripe) DO UPDATE SET parity = excluded.parity",
        *chain.from_iterable(rows),
    )


def event_counts(sql: Sql, hands: Sequence[str]) -> dict[str, int]:
    """How many events are packed, for each of these hands that has a pack."""
    query = f"SELECT $hand, events FROM packed_hands WHERE hand IN ({marks(hands)})"
    return dict(sql.rows(query, *map(bytes.fromhex, hands)))


def pages(sql: Sql) -> Iterator[list[PackRow]]:
    """Every pack, in the log's order. Call it inside a transaction."""
    query = "SELECT position, $hand, events, run, pack FROM packed_hands ORDER BY position"
    return in_pages(starmap(PackRow, sql.stream(query)), PACKS_AT_ONCE)


def recovered(sql: Sql, damaged: PackRow) -> PackRow:
    """The row as its stripe and the catalogue give it. It is right if it matches its check."""
    stripe = damaged.position // STRIPE
    rows = sql.rows(
        "SELECT 0, parity FROM packed_parity WHERE stripe = ? UNION ALL"
        " SELECT 1, pack FROM packed_hands WHERE position BETWEEN ? AND ? AND position != ?",
        stripe,
        stripe * STRIPE,
        (stripe + 1) * STRIPE - 1,
        damaged.position,
    )
    parts = (_ended(part) if is_pack else part for is_pack, part in rows if isinstance(part, bytes))
    listed_as = sql.one("SELECT id FROM hands WHERE position = ?", damaged.position)
    return damaged._replace(hand=listed_as or damaged.hand, pack=_xor(parts)[:-1])


def _ended(pack: bytes) -> bytes:
    """Marks the pack's end, since an XOR drops trailing zeros."""
    return pack + b"\1"


def _xor(parts: Iterable[bytes]) -> bytes:
    total = 0
    for part in parts:
        total ^= int.from_bytes(part, "little")
    return total.to_bytes((total.bit_length() + 7) // 8, "little")
