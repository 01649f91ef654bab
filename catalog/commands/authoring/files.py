"""The files of one dbt project that a command reads and edits, and writing all of them or none."""

import contextlib
import difflib
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from catalog.commands.authoring.editor import NotWrittenError, YamlEditor
from catalog.commands.authoring.editor.spelling import Style
from catalog.read.inputs.project_file import ProjectFile
from catalog.support.errors import CatalogError

_BOM = "\ufeff"
_DRAFT = re.compile(r"\.[0-9a-f]{32}\.(?:new|old)")


@dataclass(frozen=True)
class Change:
    path: Path
    label: str
    old: bytes | None
    """None for a new file."""
    new: bytes

    def diff(self) -> str:
        before, after = (re.findall(r".*\n|.+", content.decode()) for content in (self.old or b"", self.new))
        source = "/dev/null" if self.old is None else f"a/{self.label}"
        lines = difflib.unified_diff(before, after, source, f"b/{self.label}")
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


class ProjectFiles:
    """Holds edits in memory. Paths are from the project's folder, with forward slashes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._read: dict[Path, bytes | None] = {}
        self._editors: dict[Path, YamlEditor] = {}
        self._texts: dict[Path, str] = {}
        self._resolved: dict[str, Path] = {}
        self._crlf: set[Path] = set()

    def original(self, path: str) -> str:
        """Gives a file's text before any edit. Empty if there is no such file."""
        file = self._file(path)
        if file not in self._read:
            self._read[file] = file.read_bytes() if file.exists() else None
        try:
            return (self._read[file] or b"").decode("utf-8-sig")
        except UnicodeDecodeError:
            raise CatalogError(
                f"{file} is not UTF-8, which dbt needs. Nothing was written. Save it as UTF-8."
            ) from None

    def text(self, path: str) -> str:
        return self._texts.get(self._file(path)) or self.original(path)

    def set_text(self, path: str, text: str) -> None:
        self.check_is_own(path)
        self._texts[self._file(path)] = text

    def yaml(self, path: str, like: str = "") -> YamlEditor:
        """Gives the editor of a file. A new file takes the indents and line ends of the file `like`."""
        file = self._file(path)
        if file not in self._editors:
            style = self.yaml(like).style if like and like != path else Style()
            self._editors[file] = YamlEditor(self.original(path), path, style)
            if like and not self.original(path) and "\r\n" in self.original(like):
                self._crlf.add(file)
        return self._editors[file]

    def check_is_own(self, path: str) -> None:
        file = self._file(path)
        if not file.is_relative_to(self.folder) or file.is_relative_to(self._packages):
            raise NotWrittenError(f"{path} leads outside the project, or into an installed package")
        if self._ignored.match_file(path):
            raise NotWrittenError(f".dbtignore lists {path}, so dbt would not read it")

    @cached_property
    def yaml_paths(self) -> list[str]:
        """The files in which dbt looks for properties."""
        files = (file for folder in self._project.property_folders for file in _yaml_below(folder, self._packages))
        paths = {Path(os.path.relpath(file, self.folder)).as_posix() for file in files}
        return sorted(path for path in paths if not self._ignored.match_file(path))

    def leftovers(self) -> list[Path]:
        """Finds the temporary files that `write_all` left when it was killed."""
        tops = {*self._project.property_folders, *self._project.folders({"docs-paths": "docs"})}
        folders = {Path(parent) for top in tops for parent, _, _ in os.walk(top)} | {one.parent for one in self._read}
        return [file for folder in folders for file in folder.glob(".*") if _DRAFT.fullmatch(file.name)]

    def project_gives(self, key: str, value: object) -> bool:
        """Tells whether dbt_project.yml has this value, or Jinja that may come to it, for a key at any depth."""
        pending = [self._project.options]
        while pending:
            found = (options := pending.pop()).get(key)
            if found == value or "{{" in str(found):
                return True
            pending += [one for one in options.values() if isinstance(one, dict)]
        return False

    def package_texts(self) -> Iterator[str]:
        """Gives the text of each YAML file of the installed packages."""
        for package in self._packages.iterdir() if self._packages.is_dir() else ():
            yield from (file.read_text("utf-8", "replace") for file in _yaml_below(package, self._packages))

    def changes(self) -> list[Change]:
        edited = {file: editor.edited_text() for file, editor in self._editors.items() if editor.is_changed}
        changes = []
        for file, text in sorted((edited | self._texts).items()):
            old = self._read[file]
            bom = _BOM if old and old.startswith(_BOM.encode()) else ""
            new = (bom + (text.replace("\n", "\r\n") if file in self._crlf else text)).encode()
            if new != old:
                changes.append(Change(file, file.relative_to(self.folder).as_posix(), old, new))
        return changes

    @cached_property
    def _project(self) -> ProjectFile:
        return ProjectFile(self.folder).checked("Nothing was written. Fix it first.")

    @cached_property
    def _ignored(self) -> GitIgnoreSpec:
        return GitIgnoreSpec.from_lines(self.original(".dbtignore").splitlines())

    @cached_property
    def _packages(self) -> Path:
        return self._project.packages_folder.resolve()

    def _file(self, path: str) -> Path:
        """Follows links, so that a link stays one and the file behind it is edited once."""
        if path not in self._resolved:
            self._resolved[path] = (self.folder / path).resolve()
        return self._resolved[path]


def _yaml_below(folder: Path, skipped: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if Path(parent, name) != skipped]
        yield from (Path(parent, name) for name in names if re.fullmatch(r"[^.#~].*\.ya?ml", name, re.IGNORECASE))


def write_all(changes: Sequence[Change], leftovers: Sequence[Path] = ()) -> None:
    """Writes every change, or after any failure none.

    New versions and backups are written first, so that neither replacing nor restoring a file needs disk space.
    """
    _remove(list(leftovers))
    drafts = {change.path: change.path.with_name(f".{uuid.uuid4().hex}.new") for change in changes}
    started: list[Change] = []
    try:
        for change in changes:
            _prepare(change, drafts[change.path])
        for change in changes:
            started.append(change)
            drafts[change.path].replace(change.path)
    except BaseException as error:
        for change in started:
            if change.old is None:
                change.path.unlink(missing_ok=True)
            elif not (copy := drafts[change.path].with_suffix(".old")).exists():
                # Another command, run at the same time, took it for a leftover.
                change.path.write_bytes(change.old)
            elif not drafts[change.path].exists():
                copy.replace(change.path)
        _remove(list(drafts.values()))
        if isinstance(error, OSError):
            raise CatalogError(
                f"The project's files cannot be written ({error.strerror}), so none was changed. "
                "Check the files' permissions and the free disk space."
            ) from error
        raise
    _remove(list(drafts.values()))


def _prepare(change: Change, draft: Path) -> None:
    path = change.path
    if (path.read_bytes() if path.exists() else None) != change.old:
        raise CatalogError(f"{path} was changed while this ran. Nothing was written. Run the command again.")
    if change.old is not None and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise CatalogError(f"{path} is read-only. Nothing was written. Make it writable, and run the command again.")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(change.new)
    if change.old is not None:
        shutil.copymode(path, draft)
        shutil.copy2(path, draft.with_suffix(".old"))


def _remove(drafts: list[Path]) -> None:
    for file in (*drafts, *(draft.with_suffix(".old") for draft in drafts)):
        with contextlib.suppress(OSError):
            file.unlink()
