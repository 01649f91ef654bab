"""Refs: the short, stable keys by which the index points at cards. Sorted as text, they are in order of rank.

A ref is a character for the rank, one for the length of the name, and four of a hash. Another description of the
same column keeps that column's length and hash, and adds three characters.
"""

from collections.abc import Sequence
from zlib import crc32

from catalog.model.kinds import group_of
from catalog.read.layers import OTHER

DIGITS = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
LENGTH = 6
FARTHEST = 15

# The kind of thing at each rank. Metrics and dashboards come right after the tables that people use most.
_KINDS = ["table", "metric", "dashboard", *["table"] * FARTHEST, "page", *["column"] * (2 * FARTHEST + 2), "other"]
KINDS = dict(zip(DIGITS, _KINDS, strict=False))
GUIDE_RANK = _KINDS.index("page")
_PAIRS = [first + second for first in DIGITS for second in DIGITS]


def layer_distances(layers: Sequence[str]) -> dict[str, int]:
    """How many layers lie between each one and what people use."""
    return {layer: distance for distance, layer in enumerate(name for name in reversed(layers) if name != OTHER)}


def node_rank(kind: str, distance: int) -> int:
    group = group_of(kind)
    return distance + 2 if group == "table" and distance else _KINDS.index(group)


def column_rank(is_undescribed: bool, distance: int) -> int:
    return GUIDE_RANK + 1 + is_undescribed * (FARTHEST + 1) + distance


class RefMaker:
    def __init__(self) -> None:
        self._taken: set[str] = set()

    def ref(self, rank: int, name: str, identity: str) -> str:
        length, number = DIGITS[min(len(name), len(DIGITS) - 1)], crc32(identity.encode())
        while (code := length + _PAIRS[number >> 12 & 4095] + _PAIRS[number & 4095]) in self._taken:
            number += 1
        self._taken.add(code)
        return DIGITS[rank] + code


def variant(ref: str, rank: int, identity: str, taken: set[str]) -> str:
    """A ref for another description of the column at `ref`. It is added to `taken`."""
    number = crc32(identity.encode()) & 0x3FFFF
    while (code := DIGITS[number >> 12 & 63] + _PAIRS[number & 4095] + "-" * (number >> 18)) in taken:
        number += 1
    taken.add(code)
    return DIGITS[rank] + ref[1:] + code
