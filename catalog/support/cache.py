"""Results kept between builds: a few MessagePack files, which hold data and never code."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from catalog.support.files import write_whole
from catalog.support.frozen import Frozen

FOLDER = Path(".catalog-cache")
T = TypeVar("T")


class Cache(Frozen, frozen=True):
    folder: Path | None = None
    """None switches the cache off."""

    def load(self, name: str, type_: type[T]) -> T | None:
        """Reads one file of the cache. None for a file that is missing, damaged or of another shape."""
        if self.folder is None:
            return None
        try:
            content = memoryview((self.folder / name).read_bytes())
            if hashlib.sha256(content[32:]).digest() != content[:32]:
                return None
            return msgspec.msgpack.decode(content[32:], type=type_)
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            return None

    def save(self, name: str, value: object) -> None:
        """Writes one file of the cache.

        A cache that cannot be written only costs the next build time, so it is no error.
        """
        if self.folder is None:
            return
        content = msgspec.msgpack.encode(value)
        with suppress(OSError):
            write_whole(self.folder / name, hashlib.sha256(content).digest() + content)
            (self.folder / ".gitignore").write_bytes(b"*\n")


def fingerprint(value: object) -> bytes:
    """A key for anything that msgspec can encode."""
    return hashlib.sha256(msgspec.msgpack.encode(value)).digest()[:16]


def source_fingerprint(*folders: Path) -> bytes:
    """A key for our own code and templates, so that no upgrade or edit is answered from the cache."""
    files = [path for folder in folders for path in sorted(folder.rglob("*")) if "__pycache__" not in path.parts]
    return fingerprint([(path.name, path.read_bytes()) for path in files if path.is_file()])
