"""The Merkle tree of RFC 9162, section 2.1. No I/O.

A proof is the hashes of some spans of leaves. Which spans follows from the sizes alone, so whoever
makes a proof and whoever checks it walk the same list.
"""

from collections.abc import Sequence
from hashlib import sha256

Span = tuple[int, int]
"""Leaves from the first index up to, and without, the second."""

EMPTY_ROOT = sha256(b"").digest()


def leaf_hashes(bodies: Sequence[bytes]) -> list[bytes]:
    return [sha256(b"\0" + body).digest() for body in bodies]


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def root_of(hashes: Sequence[bytes]) -> bytes:
    """Of leaves, or of subtrees that are of one size, a power of two, but for the last."""
    while len(hashes) > 1:
        paired = list(map(node_hash, hashes[::2], hashes[1::2]))
        hashes = [*paired, hashes[-1]] if len(hashes) % 2 else paired
    return hashes[0] if hashes else EMPTY_ROOT


def middle(start: int, end: int) -> int:
    """Where a span splits: after the largest power of two that is smaller than it."""
    return start + (1 << (end - start - 1).bit_length() - 1)


def inclusion_spans(index: int, size: int) -> list[Span]:
    """The siblings of a leaf and of the nodes above it, lowest first (2.1.3.1)."""
    spans, start, end = [], 0, size
    while end - start > 1:
        split = middle(start, end)
        spans.append((split, end) if index < split else (start, split))
        start, end = (start, split) if index < split else (split, end)
    return spans[::-1]


def consistency_spans(old_size: int, size: int) -> list[Span]:
    """The largest subtree that ends the old tree, unless it is all of it, and its siblings."""
    if old_size in (0, size):
        return []
    path = inclusion_spans(old_size - 1, size)
    start = old_size - 1
    while path[0][1] == start:
        start = path.pop(0)[0]
    return [(start, old_size), *path] if start else path


def proves_inclusion(
    leaf: bytes, index: int, size: int, proof: Sequence[bytes], root: bytes
) -> bool:
    spans = inclusion_spans(index, size) if 0 <= index < size else None
    if spans is None or not _fits(proof, spans, leaf):
        return False
    for (start, _), sibling in zip(spans, proof, strict=True):
        leaf = node_hash(leaf, sibling) if start > index else node_hash(sibling, leaf)
    return leaf == root


def proves_consistency(
    old_size: int, old_root: bytes, size: int, root: bytes, proof: Sequence[bytes]
) -> bool:
    """Whether the tree of `size` leaves begins with the tree of `old_size`, which is not empty."""
    spans = consistency_spans(old_size, size) if 0 < old_size <= size else None
    if spans is None or not _fits(proof, spans):
        return False
    steps = list(zip(spans, proof, strict=True))
    old = new = steps.pop(0)[1] if steps and spans[0][1] == old_size else old_root
    for (start, _), sibling in steps:
        if start >= old_size:
            new = node_hash(new, sibling)
        else:
            old, new = node_hash(sibling, old), node_hash(sibling, new)
    return old == old_root and new == root


def _fits(proof: Sequence[bytes], spans: Sequence[Span], *others: bytes) -> bool:
    return len(proof) == len(spans) and all(len(h) == len(EMPTY_ROOT) for h in (*proof, *others))
