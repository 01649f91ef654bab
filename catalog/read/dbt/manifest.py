"""One project's manifest.json and catalog.json as a catalog."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Set
from typing import cast, get_args

from catalog.model.catalog import Artifact, Catalog, MacroSource, Project
from catalog.model.kinds import Kind
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.read.dbt import dbt_2, semantic, shapes
from catalog.read.dbt.decoding import TooDeepError, too_deep
from catalog.read.dbt.files import OpenArtifact
from catalog.read.dbt.nodes import NodeReader, package_of
from catalog.read.dbt.outline import is_from_dbt_2
from catalog.read.dbt.owners import with_owner_addresses
from catalog.read.dbt.references import References
from catalog.read.dbt.terms import as_term
from catalog.read.dbt.tests import attach, read_test
from catalog.read.dbt.uniqueness import tests_uniqueness
from catalog.read.dbt.values import mapping, prose, text, word
from catalog.support.frozen import replace
from catalog.support.reporter import Causes

_SECTIONS = {
    "nodes": "", "sources": "source", "exposures": "exposure", "metrics": "metric", "functions": "function",
    "semantic_models": "semantic_model", "saved_queries": "saved_query", "unit_tests": "unit_test",
}  # fmt: skip
_HOOKS_AND_QUERIES = ("operation", "sql_operation", "sql operation", "rpc")
_KINDS = frozenset(get_args(Kind))


class ManifestReader:
    def __init__(
        self,
        manifest: OpenArtifact,
        warehouse: OpenArtifact | None,
        name: str,
        owner_key: str,
        changed: Set[str],
    ) -> None:
        """Prepares to read one manifest. `name` is the NAME of `NAME=INPUT`, if there is one.

        `changed` has the nodes that are newer than catalog.json. They are read as if there were none.
        """
        self._changed = changed
        self._is_dbt_2 = is_from_dbt_2(manifest.path)
        self._manifest = manifest
        self._warehouse = warehouse
        self._built = {**(warehouse.content.nodes or {}), **(warehouse.content.sources or {})} if warehouse else {}
        self._root = _root_package(manifest)
        self._name = name or self._root
        self._owner_key = owner_key
        groups = {entry.name: entry.owner for _, entry in manifest.each(manifest.content.groups) if entry.owner}
        self._group_owners = list(groups.values())
        self._adapter = word(manifest.metadata.adapter_type).lower()
        self._node_reader = NodeReader(self._name, owner_key, groups, self._adapter)
        self._nodes: dict[str, Node] = {}
        self._tests: dict[str, Test] = {}
        self._semantic: dict[str, shapes.Entry] = {}
        self._disabled: set[str] = set()

    def read(self) -> Catalog:
        overviews: dict[tuple[str, str], str] = {}
        current = "`selectors`"
        try:
            selectors = self._selectors()
            for current, kind, entry in self._entries():
                if kind == "doc" and entry.name.startswith("__") and entry.name.endswith("__"):
                    overviews[package_of(current, entry), entry.name[2:-2]] = prose(entry.block_contents)
                else:
                    self._add(current, kind, entry)
        except TooDeepError:
            raise too_deep(f"{self._manifest.entries.label}: {current}") from None
        with self._manifest.entries.reporter.by_cause() as causes:
            self._link(causes)
        self._nodes |= {node.id: node for node in with_owner_addresses(self._nodes.values(), self._group_owners)}
        project = Project(
            name=self._name,
            root_package=self._root,
            adapter=self._adapter,
            dbt_version=self._manifest.metadata.dbt_version,
            overview=overviews.get((self._root, "overview"), ""),
            package_overviews=_package_overviews(overviews, self._root),
            artifacts=tuple(Artifact(one.kind, one.generated_at) for one in (self._manifest, self._warehouse) if one),
            selectors=selectors,
        )
        return Catalog(
            projects={project.name: project},
            nodes=dict(sorted(self._nodes.items())),
            tests=dict(sorted(self._tests.items())),
            macro_sources=self._macro_sources(),
        )

    def _selectors(self) -> dict[str, object]:
        return {
            name: mapping(self._manifest.entries.decode(f"The selector {name}", raw, dict))
            for name, raw in (self._manifest.content.selectors or {}).items()
        }

    def _entries(self) -> Iterator[tuple[str, str, shapes.Entry]]:
        manifest = self._manifest
        for section, kind in _SECTIONS.items():
            for id_, entry in manifest.each(getattr(manifest.content, section)):
                yield id_, kind or entry.resource_type or id_.partition(".")[0], entry
        macros = {
            id_: raw for id_, raw in (manifest.content.macros or {}).items() if id_.startswith(f"macro.{self._root}.")
        }
        for id_, entry in manifest.each(macros):
            yield id_, "macro", entry
        # Before dbt 1.4 the id of a doc block did not start with its kind.
        docs = {f"doc.{id_.removeprefix('doc.')}": raw for id_, raw in (manifest.content.docs or {}).items()}
        wanted = {id_: raw for id_, raw in docs.items() if id_.startswith(f"doc.{self._root}.") or ".__" in id_}
        for id_, entry in manifest.each(wanted):
            yield id_, "doc", entry

    def _add(self, id_: str, kind: str, entry: shapes.Entry) -> None:
        if entry.config.get("enabled") is False:
            self._disabled.add(id_)
        elif not id_.strip() or id_ in self._nodes or id_ in self._tests:
            self._manifest.entries.warn(f"a {kind} is left out, because its id `{id_}` is empty or taken.")
        elif kind in ("test", "unit_test"):
            self._tests[id_] = read_test(id_, entry, self._name, self._owner_key, is_unit=kind == "unit_test")
        elif kind in _KINDS:
            entry = dbt_2.as_declared(entry) if self._is_dbt_2 else entry
            has_catalog = bool(self._built) and id_ not in self._changed
            table = self._warehouse_table(id_) if has_catalog else None
            node = self._node_reader.read(id_, cast(Kind, word(kind)), entry, table, has_catalog)
            node = as_term(node) if kind == "doc" else node
            self._nodes[node.id] = node
            if kind in semantic.KINDS:
                self._semantic[id_] = entry
        elif kind not in _HOOKS_AND_QUERIES:
            self._manifest.entries.warn(f"{id_} is left out, because its type `{kind[:80]}` is not known.")

    def _warehouse_table(self, id_: str) -> shapes.WarehouseTable | None:
        if self._warehouse is None or id_ not in self._built:
            return None
        return self._warehouse.entries.decode(id_, self._built[id_], shapes.WarehouseTable)

    def _link(self, causes: Causes) -> None:
        nodes = self._nodes
        linkable = {id_: node for id_, node in nodes.items() if node.is_in_graph}
        references = References(linkable)
        for id_, node in nodes.items():
            self._warn_of_missing(id_, node.parents, causes)
            parents = tuple(
                parent for parent in node.parents if parent in linkable and parent != id_ and id_ in linkable
            )
            if parents != node.parents or node.constraints:
                constraints = tuple(references.resolve(constraint, node) for constraint in node.constraints)
                nodes[id_] = replace(node, parents=parents, constraints=constraints)
        nodes.update([(node.id, node) for node in semantic.with_semantic_details(nodes, self._semantic)])
        for id_, test in list(self._tests.items()):
            if self._disabled.isdisjoint((test.table_id, *test.parents)):
                self._warn_of_missing(id_, test.parents, causes)
                judged = replace(test, is_uniqueness=tests_uniqueness(test, nodes))
                attached = self._tests[id_] = attach(judged, linkable, references)
                if test.kind != "singular" and not attached.table_ids:
                    self._manifest.entries.warn(f"{id_} is not shown on any page, because it depends on no table.")
            else:
                del self._tests[id_]

    def _warn_of_missing(self, id_: str, parents: tuple[str, ...], causes: Causes) -> None:
        for parent in parents:
            if parent not in self._nodes:
                state = "disabled" if parent in self._disabled else "not in the manifest"
                causes.warn(self._place(id_), f" depends on {parent}, which is {state}. That link is left out.")

    def _place(self, id_: str) -> str:
        return f"{self._manifest.entries.label}: {id_}"

    def _macro_sources(self) -> dict[str, MacroSource]:
        available = self._manifest.content.macros or {}
        pending = {id_ for node in self._nodes.values() for id_ in node.macros}
        pending.update(id_ for test in self._tests.values() for id_ in test.macros)
        sources: dict[str, MacroSource] = {}
        while pending:
            step = {id_: available[id_] for id_ in sorted(pending) if id_ in available and id_ not in sources}
            pending = set()
            for id_, entry in self._manifest.each(step):
                sources[id_] = MacroSource(text(entry.macro_sql), tuple(entry.depends_on.macros))
                pending.update(entry.depends_on.macros)
        return dict(sorted(sources.items()))


def _root_package(manifest: OpenArtifact) -> str:
    """Finds the name of the root project. Before dbt 1.6 a manifest held only the MD5 of the project's name."""
    if name := word(manifest.metadata.project_name):
        return name
    content = manifest.content
    own, macros = (
        Counter(id_.split(".", 2)[1] for id_ in ids if "." in id_)
        for ids in ([*(content.nodes or ()), *(content.sources or ())], content.macros or ())
    )
    for package in own + macros:
        if hashlib.md5(package.encode(), usedforsecurity=False).hexdigest() == manifest.metadata.project_id:
            return package
    return (own.most_common(1)[0][0] if own else "") or "project"


def _package_overviews(blocks: dict[tuple[str, str], str], root: str) -> dict[str, str]:
    """Gives each package the root project's `__package__` block, else its own, else its `__overview__`."""
    overviews = {}
    for (package, name), content in sorted(
        blocks.items(), key=lambda item: (item[0][0] == root, item[0][1] != "overview")
    ):
        if name != "overview":
            overviews[name] = content
        elif package not in (root, "dbt"):
            overviews[package] = content
    return overviews
