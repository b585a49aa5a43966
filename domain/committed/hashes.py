"""The bytes of a committed deck, as docs/proofs.md gives them: salts, root, proofs and order."""

from collections.abc import Mapping
from hashlib import sha256

from msgspec import Struct

from cardspeak.domain import merkle
from cardspeak.domain.cards import NAMES, Card, Cards, spell
from cardspeak.domain.committed.facts import DeckCommitted
from cardspeak.domain.facts import Seat


class CardProof(Struct, frozen=True):
    """Shows that a deck has this card at this index, and nothing of its other cards."""

    at: int  # The index in the committed order.
    card: Card
    salt: bytes
    path: tuple[bytes, ...]

    def leads_to(self, committed: DeckCommitted) -> bool:
        leaf = _leaf(self.salt, self.card)
        return merkle.proves_inclusion(leaf, self.at, committed.size, self.path, committed.root)


class DeckTree:
    """The Merkle tree over a deck's salted cards."""

    def __init__(self, cards: Cards, key: bytes) -> None:
        # The cards go into the salts, so a key that is used twice still repeats no salt.
        start = b"cardspeak salt 1" + key + spell(cards, "").encode()
        self._cards, self._salts = cards, [_numbered(start, at) for at in range(len(cards))]
        levels = [list(map(_leaf, self._salts, cards))]
        while len(below := levels[-1]) > 1:
            levels.append(list(map(merkle.node_hash, below[::2], below[1::2])))
        self._tree = merkle.Tree(lambda level, index: levels[level][index])

    @property
    def root(self) -> bytes:
        return self._tree.root(len(self._cards))

    def proof(self, at: int) -> CardProof:
        path = self._tree.inclusion(at, len(self._cards))
        return CardProof(at, self._cards[at], self._salts[at], tuple(path))


def dealing_order(committed: DeckCommitted, seeds: Mapping[Seat, bytes]) -> list[int]:
    """For each place from the top of the deck, the index of its card in the committed order."""
    if not seeds:
        return list(range(committed.size))
    listed = b"".join(bytes([seat, len(seed)]) + seed for seat, seed in sorted(seeds.items()))
    mix = sha256(b"cardspeak seeds 1" + committed.root + listed).digest()
    return sorted(range(committed.size), key=lambda index: _numbered(mix, index))


def _numbered(start: bytes, index: int) -> bytes:
    return sha256(start + index.to_bytes(2, "big")).digest()


def _leaf(salt: bytes, card: Card) -> bytes:
    return merkle.leaf_hash(salt + NAMES[card].encode())
