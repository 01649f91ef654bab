"""Writes files into the new site, taking from the last one whatever did not change."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from catalog.render.output import File, LargeFile, Page
from catalog.render.writing.renderer import Renderer, paths_of
from catalog.render.writing.staging import share_file
from catalog.support.cache import fingerprint
from catalog.support.memory import shrinking


@dataclass
class Written:
    """What a build wrote, and from what. The cache keeps it for the next build."""

    hashes: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file, by its path."""
    pages: dict[str, bytes] = field(default_factory=dict)
    """The fingerprint of each page's model, by its path."""
    changed: int = 0
    warnings: list[str] = field(default_factory=list)

    def add(self, other: "Written") -> None:
        self.hashes |= other.hashes
        self.pages |= other.pages
        self.changed += other.changed
        self.warnings += other.warnings


@dataclass
class Writer:
    folder: str
    renderer: Renderer
    version: bytes = b""
    """A fingerprint of the code, its libraries, the templates and the frame."""
    last_folder: str = ""
    last_hashes: Mapping[str, str] = field(default_factory=dict)
    """What the last site's own record lists."""
    last: Written = field(default_factory=Written)
    """From the cache. It may describe an older site than the last one, or another site."""
    _folders: set[str] = field(default_factory=set)

    def write(self, items: Iterable[File | LargeFile | Page]) -> Written:
        written = Written()
        for item in shrinking(items):
            if isinstance(item, Page):
                self._page(item, written)
            elif isinstance(item, LargeFile):
                self._large_file(item, written)
            else:
                self._file(item.path, item.content, written)
        return written

    def _page(self, page: Page, written: Written) -> None:
        """Renders a page, unless its model is the same as before: most pages outlast a change."""
        key = fingerprint((self.version, page))
        if self.last.pages.get(page.path) == key and (kept := self._kept(paths_of(page))):
            written.add(kept)
            return
        files, warning = self.renderer.render(page)
        for file in files:
            self._file(file.path, file.content, written)
        # A stand-in is never kept, so that every build tries again and warns.
        written.pages[page.path] = b"" if warning else key
        written.warnings += [warning] if warning else []

    def _kept(self, paths: Sequence[str]) -> Written | None:
        """Takes files over from the last site, if all of them are there as the cache has them."""
        last = self.last
        if not all(self._is_in_last_site(path, last.hashes[path]) for path in paths):
            return None
        for path in paths:
            share_file(f"{self.last_folder}/{path}", self._target(path))
        pages = {path: last.pages[path] for path in paths if path in last.pages}
        return Written({path: last.hashes[path] for path in paths}, pages=pages)

    def _file(self, path: str, content: bytes, written: Written) -> None:
        digest = written.hashes[path] = hashlib.sha256(content).hexdigest()
        if self._is_in_last_site(path, digest):
            share_file(f"{self.last_folder}/{path}", self._target(path))
        else:
            # "x" never writes through a hard link into the last site.
            with open(self._target(path), "xb") as file:  # noqa: PTH123
                file.write(content)
            written.changed += 1

    def _large_file(self, file: LargeFile, written: Written) -> None:
        """Writes a file in parts. If it turns out unchanged, the last site's copy is kept, with its date."""
        target, hashed = Path(self._target(file.path)), hashlib.sha256()
        with target.open("xb") as stream:
            for part in file.parts:
                stream.write(part)
                hashed.update(part)
        digest = written.hashes[file.path] = hashed.hexdigest()
        if self._is_in_last_site(file.path, digest):
            target.unlink()
            share_file(f"{self.last_folder}/{file.path}", target)
        else:
            written.changed += 1

    def _is_in_last_site(self, path: str, digest: str) -> bool:
        """Tells whether the last site has this very file.

        The file itself is read, since someone may have edited or deleted it.
        """
        if self.last_hashes.get(path) != digest:
            return False
        try:
            with open(f"{self.last_folder}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                return hashlib.file_digest(file, "sha256").hexdigest() == digest
        except OSError:
            return False

    def _target(self, path: str) -> str:
        # Plain strings, because pathlib costs more than the write itself for a small file.
        folder = path.rpartition("/")[0]
        if folder not in self._folders:
            os.makedirs(f"{self.folder}/{folder}", exist_ok=True)  # noqa: PTH103
            self._folders.add(folder)
        return f"{self.folder}/{path}"
