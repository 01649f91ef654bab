"""Finds the mkdocs.yml that applies to some inputs, so that what it hides stays hidden wherever a command starts."""

# Unlike those of Path, the checks in os.path raise no error for a bad input, which is reported when it is read.
# ruff: noqa: PTH112, PTH113

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from catalog.settings.named_input import split_name
from catalog.support.errors import CatalogError
from catalog.support.files import local_path

_NAMES = ("mkdocs.yml", "mkdocs.yaml")
InputsOf = Callable[[Path], Sequence[str] | None]
"""Gives the inputs that a file names, or None if it has no `catalog` entry."""


def file_in(folder: Path) -> Path | None:
    return next((file for name in _NAMES if os.path.isfile(file := folder / name)), None)


def find_config(inputs: Sequence[str], inputs_of: InputsOf) -> Path | None:
    """Gives the file in this folder, or else the inputs' own. Where two could be meant, it refuses to choose."""
    here = file_in(Path())
    named_here = inputs_of(here) if here else None
    found = {here.resolve(): here} if here and named_here is not None else {}
    if found and not inputs:
        return here
    for path in _local(inputs or ["."]):
        if here and named_here is not None and _is_for(here, named_here, path):
            continue
        for file in filter(None, map(file_in, _folders_around(path))):
            if (named := inputs_of(file)) is not None and _is_for(file, named, path):
                found.setdefault(file.resolve(), file)
                break
    if len(found) > 1:
        files = " and ".join(map(str, found))
        raise CatalogError(f"{files} could each apply here, and may hide different things. Choose one with --config.")
    return next(iter(found.values()), None)


def possible_files(inputs: Sequence[str]) -> list[Path]:
    """Lists where a file could appear that `find_config` would consider."""
    folders = [Path(), *(folder for path in _local(inputs or ["."]) for folder in _folders_around(path))]
    return [folder / name for folder in dict.fromkeys(folders) for name in _NAMES]


def _local(inputs: Sequence[str]) -> list[Path]:
    places = (split_name(spec)[1] for spec in inputs)
    return [Path(os.path.realpath(local_path(place))) for place in places if place and "://" not in place]


def _folders_around(path: Path) -> Iterator[Path]:
    """Goes up to the root of the repository, but not into a folder such as /tmp, where anyone may leave a file."""
    for folder in filter(os.path.isdir, (path, *path.parents)):
        if folder.stat().st_mode & stat.S_ISVTX:
            return
        yield folder
        if os.path.isdir(folder / ".git"):
            return


def _is_for(file: Path, named: Sequence[str], path: Path) -> bool:
    """Says whether a file stands in the input's project, names that project, or names nothing and stands above it."""
    folder, project = file.parent.resolve(), _project_of(path)
    if not named:
        return path.is_relative_to(folder)
    return project == folder or project in map(_project_of, _local(named))


def _project_of(path: Path) -> Path:
    """Gives the dbt project that holds a path, or else the folder of the artifacts."""
    folder = path.parent if path.suffix == ".json" else path
    around = (one for one in (folder, *folder.parents) if os.path.isfile(one / "dbt_project.yml"))
    return next(around, folder.parent if folder.name == "target" else folder)
