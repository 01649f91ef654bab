"""Notices changed files by polling, which keeps working when a watched folder is deleted."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG

from catalog.support.frozen import Frozen
from catalog.support.wording import listed

_Stamps = dict[Path, tuple[int, int]]
_SHORTEST_PAUSE = 0.05
_TEMPORARY_SUFFIXES = ("~", ".swp", ".swx", ".tmp", ".pyc", ".lock")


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
        """Gives the files that were changed, added or deleted. It waits for a quiet poll, as dbt writes several."""
        before, self._last = self._last, _stamps(self.paths)
        if before != self._last:
            return []
        old, self._reported = self._reported, self._last
        changed = {path for path, _ in old.items() ^ self._last.items()}
        # A watched folder is itself reported only if it appeared or went with no file in it.
        return sorted(changed - {folder for path in changed for folder in path.parents})


class Follower:
    """Tells a preview when to rebuild."""

    def __init__(self, watched: Watched, advise: Callable[[str], None]) -> None:
        """Changes count from now. `advise` is told of files that were saved, but that dbt has yet to read."""
        self._read, self._through_dbt = Watcher(watched.read), Watcher(watched.through_dbt)
        self._advise = advise
        self.pause = _SHORTEST_PAUSE
        """The seconds to wait before the next look. It grows with the project, so that looking keeps no core busy."""

    def follow(self, watched: Watched) -> None:
        """Turns to other files, as after a change to the configuration."""
        if watched.read != self._read.paths:
            self._read = Watcher(watched.read)
        if watched.through_dbt != self._through_dbt.paths:
            self._through_dbt = Watcher(watched.through_dbt)

    def look(self) -> list[Path]:
        """Gives the changed files that need a rebuild."""
        started = time.thread_time()
        changed = self._read.changes()
        if saved := self._through_dbt.changes():
            names = listed([os.path.relpath(path) for path in saved], 3)
            self._advise(f"{names} changed. The catalog shows that once dbt has read it.")
        self.pause = max(_SHORTEST_PAUSE, 5 * (time.thread_time() - started))
        return changed


def _stamps(paths: Iterable[Path]) -> _Stamps:
    stamps = {}
    for path in _files(paths):
        with suppress(OSError):
            if S_ISREG((status := path.stat()).st_mode):
                stamps[path] = status.st_mtime_ns, status.st_size
            elif S_ISDIR(status.st_mode):
                stamps[path] = 0, 0
    return stamps


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in dict.fromkeys(paths):
        yield path
        for folder, folders, names in os.walk(path):
            folders[:] = (name for name in folders if not name.startswith("."))
            yield from (
                Path(folder, name) for name in names if name[0] not in ".#" and not name.endswith(_TEMPORARY_SUFFIXES)
            )
