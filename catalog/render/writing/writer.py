"""Write files into the new site, taking from the last one whatever did not change."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from catalog.model.addresses import markdown_path, root_from
from catalog.render.output import File, Page
from catalog.render.templating import render_html, render_markdown
from catalog.render.theme.frame import Frame, with_title
from catalog.render.writing.staging import share_file
from catalog.render.writing.stand_in import FATAL, StandIn, stand_in
from catalog.support.cache import fingerprint

Rendered = dict[bytes, dict[str, str]]
"""The files that a page became, with their hashes, by the fingerprint of everything that went into it."""


@dataclass
class Written:
    hashes: dict[str, str] = field(default_factory=dict)
    rendered: Rendered = field(default_factory=dict)
    pages: int = 0
    changed: int = 0
    warnings: list[str] = field(default_factory=list)

    def add(self, other: "Written") -> None:
        self.hashes |= other.hashes
        self.rendered |= other.rendered
        self.pages += other.pages
        self.changed += other.changed
        self.warnings += other.warnings


@dataclass
class Writer:
    folder: str
    frame: Frame
    templates: str
    """The user's template folder, if any."""
    version: bytes = b""
    """A fingerprint of the code, the templates and the frame."""
    last_folder: str = ""
    last_hashes: Mapping[str, str] = field(default_factory=dict)
    last_rendered: Rendered = field(default_factory=dict)
    _folders: set[str] = field(default_factory=set)
    _frames: dict[str, tuple[str, str]] = field(default_factory=dict)

    def write(self, items: Iterable[File | Page]) -> Written:
        written = Written()
        for item in items:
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
        key = fingerprint((self.version, page))
        hashes = self.last_rendered.get(key, {})
        if page.path in hashes and all(self._is_in_last_site(*entry) for entry in hashes.items()):
            for path in hashes:
                share_file(f"{self.last_folder}/{path}", self._target(path))
        else:
            texts = {page.path: self._framed(page)}
            if page.has_markdown:
                texts[markdown_path(page.path)] = render_markdown(page, self.templates)
            hashes = {path: self._file(path, text.encode(), written) for path, text in texts.items()}
        written.hashes |= hashes
        written.rendered[key] = hashes
        written.pages += 1
        if isinstance(page.model, StandIn):
            written.warnings.append(page.model.warning)

    def _framed(self, page: Page) -> str:
        root = root_from(page.path)
        if root not in self._frames:
            self._frames[root] = self.frame.parts(root)
        before, after = (with_title(part, page.title) for part in self._frames[root])
        return before + render_html(page, self.templates) + self.frame.script_tags(page.scripts, root) + after

    def _file(self, path: str, content: bytes, written: Written) -> str:
        digest = written.hashes[path] = hashlib.sha256(content).hexdigest()
        if self._is_in_last_site(path, digest):
            share_file(f"{self.last_folder}/{path}", self._target(path))
        else:
            # "x" never writes through a hard link into the last site.
            with open(self._target(path), "xb") as file:  # noqa: PTH123
                file.write(content)
            written.changed += 1
        return digest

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
