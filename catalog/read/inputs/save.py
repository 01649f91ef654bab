"""Writes a download to disk, within the limit on an artifact's size."""

from collections.abc import Iterable
from pathlib import Path

from catalog.support import limits
from catalog.support.errors import CatalogError

CHUNK_BYTES = 1 << 20


def save(chunks: Iterable[bytes], path: Path, origin: str, announced_size: int = 0) -> None:
    """Writes a download to a file.

    The bytes are counted as they come too, since a compressed or chunked answer announces no true size.
    """
    _check_size(announced_size, origin)
    with path.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            _check_size(file.tell(), origin)


def _check_size(size: int, origin: str) -> None:
    if size > limits.MAX_ARTIFACT_BYTES:
        raise CatalogError(
            f"{origin} is over the limit of {limits.MAX_ARTIFACT_BYTES >> 20:,} MiB for one artifact. "
            "Check that it is the file that dbt wrote."
        )
