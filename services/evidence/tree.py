"""The Merkle tree over a store's log. Its upper nodes are kept, so a proof reads few events."""

from collections.abc import Iterator, Sequence

from cardspeak.services.evidence.errors import unproven
from cardspeak.services.evidence.merkle import Frontier, Hash, Tree, leaf_hash, node_hash
from cardspeak.services.store.log import Log

KEPT_FROM_LEVEL = 6
_PAGE = 1 << 14

Node = tuple[int, int, Hash]  # Its level, its place in that level, and its hash.


def tree_of(log: Log) -> Tree:
    """Good up to the size of the last checkpoint."""

    def node(level: int, index: int) -> Hash:
        if level >= KEPT_FROM_LEVEL:
            if not isinstance(kept := log.node(level, index), bytes):
                raise unproven("index", table="tree")
            return kept
        subtree = Frontier()
        for each in log.hashes(index << level, (index + 1) << level):
            subtree.append(leaf_hash(each))
        return subtree.root()

    return Tree(node)


def _add_event(frontier: Frontier, event_hash: bytes) -> list[Node]:
    return _kept(frontier, frontier.append(leaf_hash(event_hash))[KEPT_FROM_LEVEL:])


def add_events(frontier: Frontier, hashes: Sequence[bytes]) -> list[Node]:
    """The nodes to keep, of those that they complete. Whole ones are hashed a level at a time."""
    block = 1 << KEPT_FROM_LEVEL
    start = min(-frontier.size % block, len(hashes))
    end = len(hashes) - (len(hashes) - start) % block
    nodes = [node for each in hashes[:start] for node in _add_event(frontier, each)]
    roots = list(map(leaf_hash, hashes[start:end]))
    for _ in range(KEPT_FROM_LEVEL):
        roots = list(map(node_hash, roots[::2], roots[1::2]))
    for root in roots:
        nodes += _kept(frontier, frontier.append(root, KEPT_FROM_LEVEL))
    return nodes + [node for each in hashes[end:] for node in _add_event(frontier, each)]


def _kept(frontier: Frontier, completed: Sequence[Hash]) -> list[Node]:
    levels = enumerate(completed, KEPT_FROM_LEVEL)
    return [(level, (frontier.size >> level) - 1, node) for level, node in levels]


def grow(log: Log, frontier: Frontier, size: int) -> Iterator[list[Node]]:
    """Takes in the log's events up to `size`, a page at a time."""
    for start in range(frontier.size, size, _PAGE):
        end = min(start + _PAGE, size)
        nodes = add_events(frontier, log.hashes(start, end))
        if frontier.size != end:
            raise unproven("not-extended", size=start)
        yield nodes
