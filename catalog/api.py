"""The Python API: `catalog.load(...)`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from catalog import pipeline
from catalog.model.catalog import Project
from catalog.model.graph import DiGraph
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.render.output import Site
from catalog.settings.configure import configure
from catalog.support.cache import Cache
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

PathLike = str | os.PathLike[str]


class LoadedCatalog:
    """What a site with the same options would show."""

    def __init__(self, site: Site, warnings: Iterable[str]) -> None:
        self._site = site
        self.nodes: Mapping[str, Node] = site.catalog.nodes
        self.tests: Mapping[str, Test] = site.catalog.tests
        self.projects: Mapping[str, Project] = site.catalog.projects
        self.warnings: tuple[str, ...] = tuple(warnings)

    def __repr__(self) -> str:
        return f"<catalog of {', '.join(self.projects)}: {len(self.nodes):,} nodes, {len(self.tests):,} tests>"

    @property
    def tables(self) -> list[Node]:
        """Models, sources, seeds and snapshots."""
        return list(self._site.catalog.tables())

    @property
    def graph(self) -> DiGraph:
        """A networkx graph of ids, with edges from parent to child."""
        return self._site.graph.digraph

    def find(self, name: str) -> Node:
        """By id, title or name. Raises CatalogError unless exactly one node fits."""
        if name in self.nodes:
            return self.nodes[name]
        named = [node for node in self.nodes.values() if name in (node.name, node.title)]
        # `orders` means the model, though a source table or a semantic model may share its name.
        fits = [node for node in named if node.is_table and node.title == name] or named
        if len(fits) == 1:
            return fits[0]
        advice = f"Give one of these ids: {', '.join(node.id for node in fits)}." if fits else "Check its spelling."
        raise CatalogError(f"{len(fits) or 'No'} nodes are named {name!r}. {advice}")

    def tests_of(self, node: Node) -> list[Test]:
        return list(self._site.tests_by_table.get(node.id, ()))


def load(
    *inputs: PathLike,
    config: PathLike | None = None,
    select: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    selector: str | None = None,
    audience: str = "",
    results: Iterable[PathLike] = (),
    sql: bool | None = None,
    compiled_sql: bool | None = None,
    cache: PathLike | None = None,
) -> LoadedCatalog:
    """Read dbt's artifacts as `catalog build` does. Arguments win over mkdocs.yml. Raises CatalogError."""
    flags = {
        "inputs": _paths(inputs) or None,
        "results": _paths([results] if isinstance(results, str | os.PathLike) else results) or None,
        "select": _selection(select),
        "exclude": _selection(exclude),
        "selector": selector,
        "sql": sql,
        "compiled_sql": compiled_sql,
    }
    run = configure(Path(config) if config else None, flags, Reporter(), Cache(Path(cache) if cache else None))
    site = pipeline.prepare(pipeline.load(run), run, audience)
    return LoadedCatalog(site, run.reporter.warnings)


def _paths(paths: Iterable[PathLike]) -> tuple[str, ...]:
    return tuple(os.fspath(path) for path in paths)


def _selection(terms: str | Iterable[str] | None) -> str | None:
    return terms if terms is None or isinstance(terms, str) else " ".join(terms)
