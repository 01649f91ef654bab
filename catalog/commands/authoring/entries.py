"""Finds or creates the YAML entry of a node or of one of its columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from catalog.commands.authoring.doc_blocks import DocBlocks
from catalog.commands.authoring.editor import Keys, NotWrittenError, YamlEditor
from catalog.commands.authoring.files import Change, ProjectFiles
from catalog.commands.authoring.jinja_text import escaped, rendered
from catalog.commands.authoring.placement import YamlPlacement
from catalog.enrich.warehouse.names import UPPER_CASE
from catalog.model.catalog import Catalog, Project
from catalog.model.columns import Column, ColumnFinder
from catalog.model.details import SourceDetails
from catalog.model.nodes import Node
from catalog.query.undescribed import is_editable
from catalog.support.errors import CatalogError

_IDENTIFIER = re.compile(r"[^\W\d][\w$]*")


@dataclass(frozen=True)
class YamlEntry:
    """A mapping in a YAML file."""

    file: YamlEditor
    keys: Keys

    def get(self, *keys: str) -> Any:
        return self.file.get((*self.keys, *keys))

    def set(self, keys: Keys, value: object, after: str = "") -> None:
        self.file.set((*self.keys, *keys), value, after)

    def add(self, key: str, items: list[dict[str, Any]]) -> "YamlEntry":
        return YamlEntry(self.file, self.file.extend((*self.keys, key), items))

    def listed(self, key: str, by: str = "name") -> Iterator[tuple[str, "YamlEntry"]]:
        """Gives the entries of one of its lists, each with its name."""
        return ((name, YamlEntry(self.file, (*self.keys, key, position))) for position, name in self._names(key, by))

    def named(self, key: str, name: str, by: str = "name") -> "YamlEntry | None":
        positions = (position for position, found in self._names(key, by) if found == name)
        return next((YamlEntry(self.file, (*self.keys, key, position)) for position in positions), None)

    def columns_of(self, node: Node) -> dict[str, "YamlEntry"]:
        """Gives the columns that it lists, under the catalog's names. As in dbt, the last of a name counts."""
        finder = ColumnFinder(column.name for column in node.columns)
        return {finder.find(name) or name: entry for name, entry in self.listed("columns")}

    def _names(self, key: str, by: str) -> Iterator[tuple[int, str]]:
        items = self.get(key)
        for position, item in enumerate(items if isinstance(items, list) else ()):
            if isinstance(item, dict) and item.get(by) is not None:
                name = str(item[by])
                yield position, rendered(name) or name if "{" in name else name


class Properties:
    """The YAML of one dbt project on this machine."""

    def __init__(self, catalog: Catalog, inputs: Sequence[Project]) -> None:
        """Takes every input that was built from these files, such as one target for each country."""
        names = {one.name for one in inputs}
        self.project = inputs[0]
        self.files = ProjectFiles(Path(self.project.folder))
        self.nodes = [node for node in catalog.nodes.values() if node.project in names and is_editable(catalog, node)]
        self.docs = DocBlocks(self.files, self.nodes, self.project.root_package)

    def find(self, node: Node) -> YamlEntry | None:
        """Finds a node's entry in the files as they are now, which may be newer than the manifest."""
        if node.yaml_package:
            raise NotWrittenError(
                f"the package `{node.yaml_package}` describes it, in {node.yaml_path}, and dbt allows only one entry"
            )
        known = node.yaml_path or (node.path if node.path.lower().endswith((".yml", ".yaml")) else "")
        entry = self._find_in(known, node) if known else None
        for path in () if entry else self._paths_by_name.get(node.name, ()):
            entry = entry or self._find_in(path, node)
        if known and not entry:
            raise NotWrittenError(f"{known} has no entry of that name, so run dbt again if the project has changed")
        if entry:
            self.files.check_is_own(entry.file.label)
        return entry

    def find_or_add(self, node: Node) -> YamlEntry:
        if entry := self.find(node):
            return entry
        if not (self.files.folder / node.path).exists():
            raise NotWrittenError(f"{node.path} is gone, so run dbt again")
        path, like = self._placement.file_for(node)
        self.files.check_is_own(path)
        top = YamlEntry(self.files.yaml(path, like), ())
        if not top.get() and (not like or self.files.yaml(like).get(("version",))):
            top.set(("version",), 2)
        entry = top.add(f"{node.kind}s", [{"name": escaped(node.name)}])
        self._paths_by_name.setdefault(node.name, []).append(path)
        return entry

    def new_column(self, name: str, parent: str = "") -> dict[str, Any]:
        """Gives the entry for a column, spelt so that a test on it would find it.

        A dot is part of the name, unless the column is a field of a `parent`. BigQuery has no other dots.
        """
        parts = name.split(".") if parent or self.project.adapter == "bigquery" else [name]
        upper_cases_names = self.project.adapter in UPPER_CASE
        has_default_case = name == (name.upper() if upper_cases_names else name.lower())
        is_case_sensitive = upper_cases_names or self.project.adapter == "postgres"
        if not all(map(_IDENTIFIER.fullmatch, parts)) or (
            is_case_sensitive and not has_default_case and not name.islower()
        ):
            return {"name": escaped(name), "quote": True}
        return {"name": name.lower() if upper_cases_names and not self._writes_upper_case else name}

    def _find_in(self, path: str, node: Node) -> YamlEntry | None:
        top = YamlEntry(self.files.yaml(path), ())
        if not isinstance(node.details, SourceDetails):
            return top.named(f"{node.kind}s", node.name)
        sources = (source for name, source in top.listed("sources") if name == node.details.source_name)
        return next(filter(None, (source.named("tables", node.name) for source in sources)), None)

    @cached_property
    def _tops(self) -> list[YamlEntry]:
        return [YamlEntry(self.files.yaml(path), ()) for path in self.files.yaml_paths]

    @cached_property
    def _paths_by_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for top in self._tops:
            for section in ("models", "seeds", "snapshots"):
                for name, _ in top.listed(section):
                    paths.setdefault(name, []).append(top.file.label)
        return paths

    @cached_property
    def _writes_upper_case(self) -> bool:
        models = (model for top in self._tops for _, model in top.listed("models"))
        names = [name for model in models for name, _ in model.listed("columns")]
        return sum(map(str.isupper, names)) * 2 > len(names)

    @cached_property
    def _placement(self) -> YamlPlacement:
        return YamlPlacement(self.nodes)


class Projects:
    """The inputs whose files are on this machine."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        by_folder: dict[Path, list[Project]] = {}
        for project in catalog.projects.values():
            if project.folder:
                by_folder.setdefault(Path(project.folder).resolve(), []).append(project)
        self.local = [Properties(catalog, inputs) for inputs in by_folder.values()]
        self._by_name = {
            one.name: properties for properties in self.local for one in by_folder[properties.files.folder]
        }
        if not self.local:
            raise CatalogError(
                "This writes to a dbt project's files, but the input is only its artifacts. "
                "Run it in the project, or name the project's folder as the input."
            )

    def of(self, node: Node) -> Properties:
        if node.provenance:
            raise NotWrittenError(f"it comes from {node.provenance.system or 'outside dbt'}, and has no entry in dbt")
        if not (properties := self._by_name.get(node.project)):
            raise NotWrittenError("its files are in no dbt project on this machine")
        if not is_editable(self._catalog, node):
            raise NotWrittenError(f"it belongs to the package `{node.package}`")
        return properties

    def entry_id(self, node: Node) -> str:
        """Names a node's place in YAML. Inputs that were built from the same files each have a node for it."""
        properties = self._by_name.get(node.project)
        return f"{properties.project.name}:{node.id.removeprefix(f'{node.project}:')}" if properties else node.id

    def reported(self, properties: Properties, line: str) -> str:
        """Starts a line of a report with the project's folder, if there are several."""
        return f"{self._folder_of(properties).as_posix()}: {line}" if len(self.local) > 1 else line

    def changes(self) -> list[Change]:
        return [
            replace(change, label=(self._folder_of(properties) / change.label).as_posix())
            for properties in self.local
            for change in properties.files.changes()
        ]

    def leftovers(self) -> list[Path]:
        return [file for properties in self.local for file in properties.files.leftovers()]

    def _folder_of(self, properties: Properties) -> Path:
        """Gives a project's path from the folder that holds all of them, which is where a diff can be applied."""
        folder = properties.files.folder
        for parent in (folder, *folder.parents):
            if all(other.files.folder.is_relative_to(parent) for other in self.local):
                return folder.relative_to(parent)
        return folder


def check_may_add_column(node: Node, column: Column) -> None:
    if column.declared:
        raise NotWrittenError("its entry is no longer in YAML under that name, so run dbt again")
    if node.has_contract:
        raise NotWrittenError("the model's contract does not list this column, and an entry would change the contract")


def may_erase_comment(node: Node, column: Column) -> bool:
    """Tells whether an entry with no description could wipe out the column's comment in the warehouse.

    With `persist_docs`, dbt sets the comment of every column that YAML lists, to nothing if need be.
    """
    persisted = node.config.get("persist_docs")
    if not (isinstance(persisted, Mapping) and persisted.get("columns")):
        return False
    if node.is_catalogued:
        return bool(column.comment)
    # A table that each run rebuilds has only the comments that a hook gives it.
    return node.materialized not in ("table", "view", "ephemeral") or bool(node.config.get("post-hook"))


def version_of(entry: YamlEntry, node: Node) -> YamlEntry | None:
    """Gives the entry of the node's version, or None if it has no versions."""
    version = entry.named("versions", node.version, by="v") if node.version else None
    if not version and (node.version or entry.get("versions")):
        raise NotWrittenError(f"{entry.file.label} lists other versions than the manifest, so run dbt again")
    return version


def includes(version: YamlEntry, column: str) -> bool:
    """Tells whether a version takes a column, as YAML spells it, from its model's list."""
    rules = (item for item in version.get("columns") or () if isinstance(item, dict) and "include" in item)
    rule = next(rules, {"include": "all"})
    is_included = column in rule["include"] if isinstance(rule["include"], list) else True
    return is_included and column not in (rule.get("exclude") or ())


def declared_columns(entry: YamlEntry, node: Node) -> dict[str, YamlEntry]:
    """Gives the entry that dbt uses for each column of a node: the version's, or else the model's."""
    shared = entry.columns_of(node)
    if not (version := version_of(entry, node)):
        return shared
    return {name: one for name, one in shared.items() if includes(version, one.get("name"))} | version.columns_of(node)
