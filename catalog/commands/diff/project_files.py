"""Reads from the dbt project, if it is on this machine, what artifacts leave out: a seed's file, and the `vars`."""

import csv
import hashlib
import io
from collections.abc import Iterator, Mapping
from pathlib import Path

from catalog.commands.diff.tokens import words
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.read.inputs.project_file import ProjectFile
from catalog.support.frozen import replace


def own_folder(old: Catalog, node: Node, new: Catalog) -> str:
    """Gives the old side's checkout. It has none if its artifacts are just a folder in the new side's."""
    folder = old.project_of(node).folder
    return "" if any(project.folder == folder for project in new.projects.values()) else folder


def lacks_checksum(node: Node) -> bool:
    """For a seed over 1 MB, dbt keeps the path in place of a checksum."""
    return node.traits.is_file and node.checksum.lower().endswith(".csv")


def with_seed_checksums(old: Catalog, new: Catalog) -> tuple[Catalog, Catalog]:
    """Gives large seeds their checksums, where both files are at hand or the new file shows an edit."""
    before, after = [], []
    for now in filter(lacks_checksum, new.tables()):
        was, text = old.nodes.get(now.id), _seed_text(new.project_of(now).folder, now)
        if text is None:
            continue
        if was and lacks_checksum(was):
            if (old_text := _seed_text(own_folder(old, was, new), was)) is not None:
                before.append(replace(was, checksum=_checksum(old_text)))
            elif not _shows_edit(old, was, text, now):
                continue
        after.append(replace(now, checksum=_checksum(text)))
    return old.with_nodes(before), new.with_nodes(after)


def _shows_edit(old: Catalog, was: Node, text: str, now: Node) -> bool:
    """Tells whether a seed's new file has other columns, or another number of rows, than the old side loaded."""
    if (header := _header(text, now)) is None:
        return False
    names = [name.casefold() for name in header]
    built = [column.name.casefold() for column in was.columns if column.in_warehouse]
    if (built and built != names) or (not built and not _named_by_readers(old, was).issubset(names)):
        return True
    if not (loaded := was.result and was.result.rows_affected):
        return False
    try:
        has_values = list(map(bool, _rows(text, now)))[1:]
    except csv.Error:
        return False
    return loaded not in (len(has_values), sum(has_values))


def _named_by_readers(side: Catalog, seed: Node) -> set[str]:
    """Leaves out what only a `select *` reads, since that may come from YAML that is out of date."""
    named: set[str] = set()
    for reader in side.nodes.values():
        if seed.id in reader.parents and reader.lineage and reader.code:
            read = {edge.from_column.casefold() for edge in reader.lineage.edges if edge.from_id == seed.id}
            named |= read & words(reader.code.compiled)
    return named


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


def _rows(text: str, seed: Node) -> Iterator[list[str]]:
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
    return csv.reader(lines, delimiter=str(seed.config.get("delimiter", ",")))


def _header(text: str, seed: Node) -> list[str] | None:
    try:
        return [name.strip() for name in next(_rows(text, seed))]
    except (TypeError, ValueError, StopIteration, csv.Error):
        return None


def changed_variables(was: Mapping[str, object], now: Mapping[str, object]) -> set[str]:
    return {name for name in {*was, *now} if was.get(name) != now.get(name)}


def variables(folder: str, package: str) -> dict[str, object] | None:
    """Gives the `vars` that dbt_project.yml sets for a package's models. None if the file cannot be read."""
    if not folder or not (file := ProjectFile(Path(folder))).options:
        return None
    return file.variables(package)
