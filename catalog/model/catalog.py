"""The catalog, which passes through every stage, and its published form."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from typing import Self

from msgspec import Struct

from catalog.model.column_graph import ColumnGraph
from catalog.model.graph import Graph
from catalog.model.history import History
from catalog.model.inventory import Reconciliation
from catalog.model.nodes import Node
from catalog.model.origin import count_schemas
from catalog.model.privacy import Id, Key, Private, Prose, Public
from catalog.model.results import FailedHook, Invocation
from catalog.model.tests import Test
from catalog.model.usage import Usage
from catalog.support.frozen import Frozen, replace
from catalog.support.walking import walk


class Artifact(Frozen, frozen=True):
    name: Key[str]
    """Such as `manifest.json`."""
    generated_at: Public[datetime | None]
    note: Public[str] = ""
    """Why it was not used, if it was not."""


class Project(Frozen, frozen=True):
    name: Key[str]
    """The dbt project's name, or the NAME of `NAME=INPUT`."""
    root_package: Key[str]
    adapter: Public[str] = ""
    dbt_version: Public[str] = ""
    overview: Prose[str] = ""
    package_overviews: Prose[Mapping[str, str]] = {}
    artifacts: Public[tuple[Artifact, ...]] = ()
    failed_hooks: Public[tuple[FailedHook, ...]] = ()
    unread_run_at: Private[datetime | None] = None
    """The time of the newest run in its history that cannot be read."""
    invocations: Private[tuple[Invocation, ...]] = ()
    """The runs that results came from, for the history."""
    target: Private[str] = ""
    """The target of the newest dbt command that named one, even one that only compiled."""
    is_generated: Private[bool] = False
    """The manifest is from `--generate`, so its date says nothing about when the user last ran dbt."""
    selectors: Private[Mapping[str, object]] = {}
    """The manifest's copy of selectors.yml, by name."""
    folder: Private[str] = ""
    """The dbt project on this machine, if known, for images and selectors.yml."""
    parse_file: Private[str] = ""
    """The partial_parse.msgpack beside the manifest, if there is one. It has the variables that dbt read."""

    @property
    def release(self) -> tuple[int, ...]:
        """dbt's version, such as (1, 10). Empty if it is not known."""
        return tuple(map(int, re.findall(r"\d+", self.dbt_version)[:2]))

    def made_at(self, name: str) -> datetime | None:
        """Gives the date of one of its artifacts, such as `manifest.json`."""
        return next((artifact.generated_at for artifact in self.artifacts if artifact.name == name), None)


class Collection(Frozen, frozen=True):
    """One file of things outside dbt."""

    kind: Key[str]
    at: Public[datetime]
    left_out: Public[int]
    """How many of its nodes connect to none of the catalog's tables."""


class MacroSource(Frozen, frozen=True):
    sql: str
    macros: tuple[Id, ...] = ()


_NO_PROJECT = Project("", "")


class Catalog(Struct, frozen=True, dict=True):
    """Every project, node and test, with what the stages have added.

    Its graphs and look-ups are made on first use, and kept.
    """

    projects: Key[Mapping[str, Project]]
    nodes: Key[Mapping[Id, Node]]
    """By id, in the order of their ids."""
    tests: Key[Mapping[Id, Test]] = {}
    layers: Key[tuple[str, ...]] = ()
    """From raw data to what people use."""
    macro_sources: Private[Mapping[Id, MacroSource]] = {}
    """Every macro that a node or test reaches, from any package."""
    history: Public[History | None] = None
    reconciliation: Public[Reconciliation | None] = None
    collections: Public[tuple[Collection, ...]] = ()
    usage: Public[Usage | None] = None
    """None if the query history was never collected."""

    def tables(self) -> Iterator[Node]:
        return (node for node in self.nodes.values() if node.is_table)

    def model_schemas(self, project: str) -> Counter[str]:
        """Counts the models in each schema. Sources and snapshots are often in the same ones for every target."""
        models = (node for node in self.tables() if node.kind == "model" and node.project == project)
        relations = (node.relation for node in models if node.relation and not node.is_stub)
        return count_schemas((one.database, one.schema) for one in relations)

    def project_of(self, item: Node | Test) -> Project:
        """Gives its project, or an empty one for what is outside dbt."""
        return self.projects.get(item.project, _NO_PROJECT)

    def is_installed(self, item: Node | Test) -> bool:
        """Tells whether it comes from a package that its project installs."""
        return item.package != self.project_of(item).root_package

    def layer_positions(self) -> dict[str, int]:
        return {layer: position for position, layer in enumerate(self.layers)}

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self.nodes.values())

    @cached_property
    def column_graph(self) -> ColumnGraph:
        return ColumnGraph(self.nodes, self.graph)

    @cached_property
    def tests_by_table(self) -> dict[str, list[Test]]:
        tests: dict[str, list[Test]] = {}
        for test in self.tests.values():
            for table_id in test.table_ids:
                tests.setdefault(table_id, []).append(test)
        return tests

    @cached_property
    def tests_by_parent(self) -> dict[str, list[Test]]:
        """Each test under every node that a test reads, such as both ends of a relationship."""
        tests: dict[str, list[Test]] = {}
        for test in self.tests.values():
            for parent_id in test.parents:
                tests.setdefault(parent_id, []).append(test)
        return tests

    def macros_reached(self, called: Iterable[str]) -> list[str]:
        """The sorted ids of these macros and of all that they call, as far as `macro_sources` has them."""
        sources = self.macro_sources
        return sorted(sources.keys() & walk(called, lambda id_: sources[id_].macros if id_ in sources else ()).keys())

    def with_nodes(self, changed: Iterable[Node]) -> Self:
        """Adds or replaces nodes. The graph is handed on unless they change it."""
        nodes = {node.id: node for node in changed}
        catalog = replace(self, nodes={**self.nodes, **nodes})
        is_same = all(id_ in self.nodes and self.nodes[id_].parents == node.parents for id_, node in nodes.items())
        return self.share_graph_with(catalog) if is_same else catalog

    def with_tests(self, changed: Iterable[Test]) -> Self:
        return self.share_graph_with(replace(self, tests={**self.tests, **{test.id: test for test in changed}}))

    def share_graph_with(self, other: Self) -> Self:
        """Gives `other`, which must have the same nodes and parents, with this graph if it is already made."""
        if "graph" in vars(self):
            vars(other)["graph"] = self.graph
        return other


class PublishedCatalog(Catalog, frozen=True):
    """A catalog that has been redacted. Only `make_publishable` makes one, and it is all that any output sees."""
