"""Finds the file to edit for each finding, and its line if the dbt project is on this machine."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from catalog.commands.check.findings import Finding
from catalog.model.catalog import Catalog
from catalog.model.columns import unquote
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node
from catalog.read.inputs.project_file import ProjectFile
from catalog.settings.check import CHECKS
from catalog.support.frozen import replace

_Lines = dict[tuple[str, ...], int]


class Locator:
    def __init__(self, catalog: Catalog, root: Path) -> None:
        """A project inside `root` gets paths from there. Any other keeps those of dbt, from its own folder."""
        self._catalog = catalog
        self._root = root.resolve()
        self._lines: dict[Path, _Lines] = {}
        self._packages_folder = cache(_packages_folder)

    def located(self, finding: Finding) -> Finding:
        node = self._catalog.nodes.get(finding.node_id) or self._overview()
        if not node:
            return finding
        project = self._catalog.project_of(node)
        check = CHECKS.get(finding.kind)
        file = node.path if check and check.is_fixed_in_sql else node.yaml_path or node.path
        package = node.yaml_package if node.yaml_package and file == node.yaml_path else node.package
        if package != project.root_package and (package != node.package or self._catalog.is_installed(node)):
            file = f"{self._packages_folder(project.folder)}/{package}/{file}"
        if not project.folder:
            return replace(finding, file=file)
        path = Path(project.folder).resolve() / file
        shown = Path(os.path.relpath(path, self._root)).as_posix() if path.is_relative_to(self._root) else file
        return replace(finding, file=shown, line=self._line(path, node, finding.column))

    def _overview(self) -> Node | None:
        docs = (node for node in self._catalog.nodes.values() if node.kind == "doc" and node.name == "__overview__")
        return next(docs, None)

    def _line(self, path: Path, node: Node, column: str) -> int | None:
        if path.suffix not in (".yml", ".yaml"):
            return None
        if path not in self._lines:
            self._lines[path] = _lines_by_names(path)
        source = [node.details.source_name] if isinstance(node.details, SourceDetails) else []
        names = tuple(name.casefold() for name in (*source, node.name))
        return self._lines[path].get((*names, column.casefold())) or self._lines[path].get(names)


def _packages_folder(project: str) -> str:
    """Gives the path from a project to its installed packages."""
    if not project:
        return "dbt_packages"
    return Path(os.path.relpath(ProjectFile(Path(project)).packages_folder, project)).as_posix()


def _lines_by_names(path: Path) -> _Lines:
    """The line of each entry, by the names that lead to it: (model, column) or (source, table, column)."""
    try:
        document = yaml.compose(path.read_bytes(), Loader=yaml.CSafeLoader)
    except (OSError, yaml.YAMLError):
        return {}
    lines: _Lines = {}
    pending: list[tuple[tuple[str, ...], yaml.Node]] = [((), document)] if document else []
    while pending:
        above, holder = pending.pop()
        for name, entry in _named_entries(holder) if len(above) < 3 else ():
            if (names := (*above, name)) not in lines:
                lines[names] = entry.start_mark.line + 1
                pending.append((names, entry))
    return lines


def _named_entries(holder: yaml.Node) -> Iterator[tuple[str, yaml.Node]]:
    for _, items in holder.value if isinstance(holder, yaml.MappingNode) else ():
        for entry in items.value if isinstance(items, yaml.SequenceNode) else ():
            for key, name in entry.value if isinstance(entry, yaml.MappingNode) else ():
                if key.value == "name" and isinstance(name, yaml.ScalarNode):
                    yield unquote(name.value).casefold(), entry
