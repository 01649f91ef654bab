"""Writes an export into a folder that may hold other things, and touches only what an earlier export left there."""

import contextlib
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from catalog.render.output import File
from catalog.support.errors import CatalogError
from catalog.support.files import write_whole
from catalog.support.frozen import Frozen
from catalog.support.reporter import Reporter

RECORD = ".catalog-export"

Digests = Mapping[str, list[str]]


class _Record(Frozen, frozen=True):
    format: int = 1
    exports: dict[str, Digests] = {}
    """For each kind of export, what each of its files may hold: one digest, or more after an interrupted run."""


def write_export(folder: Path, kind: str, files: Iterable[File], reporter: Reporter, overwrite: bool = False) -> int:
    """Writes the files and counts them. It removes those of an earlier export of this `kind` that are now stale."""
    contents = {file.path: file.content for file in files}
    try:
        _write(folder, kind, contents, reporter, overwrite)
    except OSError as error:
        raise CatalogError(
            f"Could not write {error.filename or folder}: {error.strerror}. "
            "Close it if it is open in a spreadsheet, or choose another --out."
        ) from error
    return len(contents)


def exported_files(root: Path) -> set[Path]:
    """Lists the files that earlier exports left anywhere below a folder."""
    folders = [record.parent for record in root.rglob(RECORD)]
    return {folder / path for folder in folders for files in _read_record(folder).exports.values() for path in files}


def _write(folder: Path, kind: str, contents: Mapping[str, bytes], reporter: Reporter, overwrite: bool) -> None:
    exports = _read_record(folder).exports
    before = exports.get(kind, {})
    after = {path: [_digest(content)] for path, content in contents.items()}
    either = {path: sorted({*before.get(path, ()), *after.get(path, ())}) for path in {*before, *after}}
    present = {path: _digest((folder / path).read_bytes()) for path in either if _holds(folder, path)}
    foreign = {path for path, digest in present.items() if digest not in either[path]}
    if (clashes := sorted(foreign & after.keys())) and not overwrite:
        cause = "has been edited since it was exported" if clashes[0] in before else "is not from an earlier export"
        others = f", like {len(clashes) - 1:,} more" if len(clashes) > 1 else ""
        raise CatalogError(
            f"{folder / clashes[0]} {cause}{others}. Nothing was written. Move it, choose another --out, "
            "or pass --overwrite."
        )

    _write_record(folder, {**exports, kind: either})
    for path, content in contents.items():
        if present.get(path) != after[path][0]:
            write_whole(folder / path, content)
    for path in sorted(present.keys() - after.keys()):
        if path in foreign:
            reporter.warn(
                f"{folder / path} is no longer exported, but was edited, so it stays. Delete it if it is stale."
            )
        else:
            _remove(folder, path)
    _write_record(folder, {**exports, kind: after})


def _holds(folder: Path, path: str) -> bool:
    """Tells whether a folder holds a file.

    The record is a file that anyone can edit, so its paths are not trusted to stay inside.
    """
    return not Path(path).anchor and ".." not in Path(path).parts and (folder / path).is_file()


def _digest(content: bytes) -> str:
    # Git may change the line ends of committed files, which is not an edit.
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def _read_record(folder: Path) -> _Record:
    try:
        return msgspec.json.decode((folder / RECORD).read_bytes(), type=_Record)
    except (FileNotFoundError, ValueError, msgspec.DecodeError):
        return _Record()


def _write_record(folder: Path, exports: dict[str, Digests]) -> None:
    encoded = msgspec.json.encode(_Record(exports=exports), order="deterministic")
    write_whole(folder / RECORD, msgspec.json.format(encoded, indent=1) + b"\n")


def _remove(folder: Path, path: str) -> None:
    (folder / path).unlink()
    with contextlib.suppress(OSError):
        for parent in Path(path).parents[:-1]:
            (folder / parent).rmdir()
