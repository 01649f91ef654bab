"""Sorted maps, split into data files so that a browser loads only the part that it asks about.

templates/js/shards reads them. Where a map is cut depends on the keys nearby alone, so a change to one entry rewrites
one file, or splits or joins a few.
"""

from array import array
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from zlib import crc32

import msgspec

from catalog.render.output import File, data_file

_encoder = msgspec.json.Encoder()


def sharded(name: str, entries: Iterable[tuple[str, object]], limit: int) -> Iterator[File]:
    """An index that lists where each shard starts, and shards of at most `limit` bytes, or of one larger entry."""
    values = {key: _encode(value) for key, value in entries}
    keys = sorted(values)
    cuts = _cuts(keys, (len(key) + len(values[key]) for key in keys), limit)
    starts = [_separator(keys[cut - 1], keys[cut]) if cut else "" for cut in cuts]
    yield data_file(f"{name}/index", starts)
    for start, (low, high) in zip(starts, pairwise([*cuts, len(keys)]), strict=True):
        part = keys[low:high]
        encoded = msgspec.Raw(b"[%b]" % b",".join([values.pop(key) for key in part]))
        yield data_file(f"{name}/{_file_name(start)}", [part, encoded])


def _encode(value: object) -> bytes:
    # A copy, as the encoder's own result keeps its spare room, which doubles what a large map needs.
    return bytes(memoryview(_encoder.encode(value)))


def _cuts(keys: list[str], sizes: Iterable[int], limit: int) -> list[int]:
    """Cuts a run that is too large at the key with the lowest hash, which no change elsewhere can move."""
    offsets = array("Q", accumulate(sizes, initial=0))
    # A checksum alone orders similar keys too regularly; the multiplication scatters them.
    priorities = [crc32(key.encode()) * 0x9E3779B1 & 0xFFFFFFFF for key in keys]
    cuts, pending = [], [(0, len(keys))]
    while pending:
        low, high = pending.pop()
        if high - low < 2 or offsets[high] - offsets[low] <= limit:
            cuts.append(low)
        else:
            cut = priorities.index(min(priorities[low + 1 : high]), low + 1, high)
            pending += [(cut, high), (low, cut)]
    return cuts


def _separator(before: str, key: str) -> str:
    """The shortest start of `key` that sorts after `before`."""
    return next(key[:length] for length in range(1, len(key) + 1) if key[:length] > before)


def _file_name(start: str) -> str:
    """Names the shard that starts at a key.

    Two 32-bit hashes that a browser can compute at once, without the asynchronous Web Crypto.
    """
    first, second = 0x811C9DC5, 0
    for byte in start.encode():
        first = (first ^ byte) * 0x01000193 & 0xFFFFFFFF
        second = second * 31 + byte & 0xFFFFFFFF
    return f"{first:x}-{second:x}"
