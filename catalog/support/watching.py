"""Noticing that files changed, by looking at them again and again, which survives the loss of any folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG

from catalog.support.frozen import Frozen

_Stamps = dict[Path, tuple[int, int]]
_EDITORS_OWN = ("~", ".swp", ".swx", ".tmp", ".pyc", ".lock")


class Watched(Frozen, frozen=True):
    """Files and whole folders."""

    read: tuple[Path, ...] = ()
    """A change to these needs a rebuild."""
    through_dbt: tuple[Path, ...] = ()
    """A change to these shows only once dbt has run."""


class Watcher:
    def __init__(self, paths: Iterable[Path]) -> None:
        self.paths = tuple(paths)
        self._reported = self._last = _stamps(self.paths)

    def changes(self) -> list[Path]:
        """Gives the files that changed, came or went, once they are the same as at the last call: dbt writes many."""
        before, self._last = self._last, _stamps(self.paths)
        if before != self._last:
            return []
        old, self._reported = self._reported, self._last
        return sorted({path for path, _ in old.items() ^ self._last.items()})


def _stamps(paths: Iterable[Path]) -> _Stamps:
    stamps = {}
    for path in _files(paths):
        with suppress(OSError):
            if S_ISREG((status := path.stat()).st_mode):
                stamps[path] = status.st_mtime_ns, status.st_size
    return stamps


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in dict.fromkeys(paths):
        yield path
        for folder, folders, names in os.walk(path):
            folders[:] = (name for name in folders if not name.startswith("."))
            yield from (Path(folder, name) for name in names if name[0] not in ".#" and not name.endswith(_EDITORS_OWN))
