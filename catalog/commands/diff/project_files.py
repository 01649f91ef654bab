"""What artifacts leave out and the dbt project holds, where that is at hand: a seed's file, and the `vars`."""

import csv
import hashlib
import io
from pathlib import Path

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.read.inputs.project_file import ProjectFile
from catalog.support.frozen import replace


def own_folder(old: Catalog, node: Node, new: Catalog) -> str:
    """Gives the old side's dbt project, unless its artifacts only lie in the new side's."""
    folder = old.project_of(node).folder
    return "" if any(project.folder == folder for project in new.projects.values()) else folder


def lacks_checksum(node: Node) -> bool:
    """For a seed over 1 MB, dbt keeps the path in place of a checksum."""
    return node.traits.is_file and node.checksum.lower().endswith(".csv")


def with_seed_checksums(old: Catalog, new: Catalog) -> tuple[Catalog, Catalog]:
    """Gives large seeds their checksums, where both files are at hand or the new header shows an edit."""
    before, after = [], []
    for now in filter(lacks_checksum, new.tables()):
        was, text = old.nodes.get(now.id), _seed_text(new.project_of(now).folder, now)
        if text is None:
            continue
        if was and lacks_checksum(was):
            built = [column.name.casefold() for column in was.columns if column.in_warehouse]
            if (old_text := _seed_text(own_folder(old, was, new), was)) is not None:
                before.append(replace(was, checksum=_checksum(old_text)))
            elif not built or built == [name.casefold() for name in _header(text, now) or built]:
                continue
        after.append(replace(now, checksum=_checksum(text)))
    return old.with_nodes(before), new.with_nodes(after)


def seed_header(seed: Node, *sides: Catalog) -> list[str] | None:
    """Reads a seed's columns from either side's file, if that is the very file that dbt read."""
    if not seed.traits.is_file or lacks_checksum(seed):
        return None
    texts = (_seed_text(side.project_of(seed).folder, seed) for side in sides if seed.id in side.nodes)
    return next((_header(text, seed) for text in texts if text and _checksum(text) == seed.checksum), None)


def _seed_text(folder: str, seed: Node) -> str | None:
    try:
        path = Path(folder, seed.path)
        return path.read_bytes().decode().strip() if folder and path.is_file() else None
    except (OSError, ValueError):
        return None


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _header(text: str, seed: Node) -> list[str] | None:
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
    try:
        return [name.strip() for name in next(csv.reader(lines, delimiter=str(seed.config.get("delimiter", ","))))]
    except (TypeError, ValueError, StopIteration, csv.Error):
        return None


def variables(folder: str, package: str) -> dict[str, object] | None:
    """Gives the `vars` that dbt_project.yml sets for a package's models. None if the file cannot be read."""
    if not folder or not (file := ProjectFile(Path(folder))).options:
        return None
    return file.variables(package)
