"""Results kept between builds: a few MessagePack files, which hold data and never code."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import msgspec

from catalog.support.errors import CatalogError
from catalog.support.files import read_tree, write_whole
from catalog.support.frozen import Frozen
from catalog.support.place import open_place

FOLDER = Path(".catalog-cache")
PACKAGE = Path(__file__).parents[1]
T = TypeVar("T")
_LIBRARIES = ("babel", "jinja2", "markupsafe", "msgspec", "nh3", "pygments", "pyromark", "pyyaml", "rustpy-xlsxwriter")


class Cache(Frozen, frozen=True):
    folder: Path | None = None
    """None switches the cache off."""
    in_store: str = ""
    """The place where `catalog update` keeps copies, for a machine that has no cache of its own yet."""
    keeps_unused: bool = True
    """Whether results that this run did not use stay, for another branch or the other side of a comparison."""

    def to_be_stored(self) -> "Cache":
        """The store must not keep for good a value that has been taken out of the SQL."""
        return Cache(self.folder, self.in_store, keeps_unused=False)

    def load(self, name: str, type_: type[T]) -> T | None:
        """Reads one file of the cache. None for a file that is missing, damaged or of another shape."""
        return _decoded(self._own(name), type_)

    def load_from_store(self, name: str, type_: type[T]) -> T | None:
        """Reads the store's copy of a file. A store that cannot be read only costs time, so it is no error."""
        if self.folder and self.in_store:
            with suppress(CatalogError):
                return _decoded(open_place(self.in_store).read(name), type_)
        return None

    def copy_to_store(self, name: str) -> None:
        if self.in_store and (content := self._own(name)):
            open_place(self.in_store).write(name, content)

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

    def _own(self, name: str) -> bytes | None:
        with suppress(OSError):
            return (self.folder / name).read_bytes() if self.folder else None
        return None


def _decoded(file: bytes | None, type_: type[T]) -> T | None:
    content = memoryview(file or b"")
    with suppress(ValueError, RecursionError, msgspec.DecodeError):
        if hashlib.sha256(content[32:]).digest() == content[:32]:
            return msgspec.msgpack.decode(content[32:], type=type_)
    return None


def fingerprint(value: object) -> bytes:
    """A key for anything that msgspec can encode. As JSON, which has room for any number in `meta`."""
    return hashlib.sha256(msgspec.json.encode(value)).digest()[:16]


def source_fingerprint(*folders: Path) -> bytes:
    """A key for the code or the templates in some folders, so that an upgrade or an edit invalidates the cache."""
    return fingerprint([[(os.fsencode(name), content) for name, content in read_tree(folder)] for folder in folders])


@cache
def code_fingerprint() -> bytes:
    """A key for all of our own code, with Python and the libraries that shape what it writes."""
    return fingerprint((source_fingerprint(PACKAGE), sys.version, *map(version, _LIBRARIES)))
