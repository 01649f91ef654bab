"""Write files into the new site, taking from the last one whatever did not change."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from catalog.model.addresses import markdown_path, root_from
from catalog.render.excerpts import excerpt_of
from catalog.render.output import File, Page
from catalog.render.site import Site
from catalog.render.templating import render_html, render_markdown
from catalog.render.theme.frame import Frame, with_title
from catalog.render.writing.outputs import Task
from catalog.render.writing.staging import share_file
from catalog.render.writing.stand_in import FATAL, StandIn, stand_in
from catalog.support.cache import fingerprint
from catalog.support.memory import shrinking


@dataclass
class Written:
    """What a build wrote, and from what. The cache keeps it for the next build."""

    hashes: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file, by its path."""
    tasks: dict[bytes, list[str]] = field(default_factory=dict)
    """Each task's files, by the fingerprint of all that it was given."""
    pages: dict[str, bytes] = field(default_factory=dict)
    """The fingerprint of each page's model, by its path."""
    changed: int = 0
    warnings: list[str] = field(default_factory=list)

    def add(self, other: "Written") -> None:
        self.hashes |= other.hashes
        self.tasks |= other.tasks
        self.pages |= other.pages
        self.changed += other.changed
        self.warnings += other.warnings


@dataclass
class Writer:
    folder: str
    frame: Frame
    templates: str
    """The user's template folder, if any."""
    version: bytes = b""
    """A fingerprint of the code, its libraries, the templates and the frame."""
    last_folder: str = ""
    last_hashes: Mapping[str, str] = field(default_factory=dict)
    """What the last site's own record lists."""
    last: Written = field(default_factory=Written)
    """From the cache, which may be older than the last site, or from another."""
    _folders: set[str] = field(default_factory=set)
    _frames: dict[str, tuple[str, str]] = field(default_factory=dict)

    def run(self, task: Task, site: Site) -> Written:
        """Runs a task, unless the last site has the files that it made from the same input."""
        excerpt = excerpt_of(site, task.reads)
        key = fingerprint((self.version, task.output.__module__, task.output.__name__, excerpt.key, task.arguments))
        written = self._kept(self.last.tasks[key]) if key in self.last.tasks else None
        written = written or self.write(task.output(excerpt.site, *task.arguments))
        if not written.warnings:
            written.tasks[key] = list(written.hashes)
        return written

    def write(self, items: Iterable[File | Page]) -> Written:
        written = Written()
        for item in shrinking(items):
            if isinstance(item, Page):
                try:
                    self._page(item, written)
                except FATAL:
                    raise
                except Exception as error:
                    self._page(stand_in(item.path, item.title, error), written)
            else:
                self._file(item.path, item.content, written)
        return written

    def _page(self, page: Page, written: Written) -> None:
        """Renders a page, unless its model is the same as before: most of a task's pages outlast a change."""
        key = fingerprint((self.version, page))
        paths = (page.path, markdown_path(page.path)) if page.has_markdown else (page.path,)
        if self.last.pages.get(page.path) == key and (kept := self._kept(paths)):
            written.add(kept)
        else:
            texts = [self._framed(page), *([render_markdown(page, self.templates)] if page.has_markdown else [])]
            for path, text in zip(paths, texts, strict=True):
                self._file(path, text.encode(), written)
            written.pages[page.path] = key
        if isinstance(page.model, StandIn):
            written.warnings.append(page.model.warning)

    def _framed(self, page: Page) -> str:
        root = root_from(page.path)
        if root not in self._frames:
            self._frames[root] = self.frame.parts(root)
        before, after = (with_title(part, page.title) for part in self._frames[root])
        return before + render_html(page, self.templates) + self.frame.script_tags(page.scripts, root) + after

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

    def _is_in_last_site(self, path: str, digest: str) -> bool:
        """Tells whether the last site has this very file.

        The file itself is read, since someone may have edited or deleted it.
        """
        if self.last_hashes.get(path) != digest:
            return False
        try:
            with open(f"{self.last_folder}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                return hashlib.sha256(file.read()).hexdigest() == digest
        except OSError:
            return False

    def _target(self, path: str) -> str:
        # Plain strings, because pathlib costs more than the write itself for a small file.
        folder = path.rpartition("/")[0]
        if folder not in self._folders:
            os.makedirs(f"{self.folder}/{folder}", exist_ok=True)  # noqa: PTH103
            self._folders.add(folder)
        return f"{self.folder}/{path}"
