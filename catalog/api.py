"""The Python API: `catalog.load(...)`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from catalog import pipeline
from catalog.model.catalog import Project
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.model.usage import Usage
from catalog.query import Query
from catalog.query.unused import Unused, unused
from catalog.settings.configure import configure
from catalog.settings.flags import Flags
from catalog.support.cache import Cache
from catalog.support.reporter import Reporter

if TYPE_CHECKING:
    from catalog.model.graph import DiGraph

PathLike = str | os.PathLike[str]


class LoadedCatalog:
    """What a site with the same options would show."""

    def __init__(self, query: Query, warnings: Iterable[str]) -> None:
        self._query = query
        self.nodes: Mapping[str, Node] = query.catalog.nodes
        self.tests: Mapping[str, Test] = query.catalog.tests
        self.projects: Mapping[str, Project] = query.catalog.projects
        self.usage: Usage | None = query.catalog.usage
        """What the query history covers. None if it was never collected. Each table has a `usage` of its own."""
        self.warnings: tuple[str, ...] = tuple(warnings)

    def __repr__(self) -> str:
        return f"<catalog of {', '.join(self.projects)}: {len(self.nodes):,} nodes, {len(self.tests):,} tests>"

    @property
    def tables(self) -> list[Node]:
        """Models, sources, seeds and snapshots."""
        return list(self._query.catalog.tables())

    @property
    def graph(self) -> "DiGraph":
        """A networkx graph of ids, with edges from parent to child."""
        return self._query.catalog.graph.digraph

    def find(self, name: str) -> Node:
        """Finds a node by its id, title or name. Raises CatalogError unless exactly one fits best."""
        return self._query.find(name)

    def unused(self) -> Unused:
        """Finds the tables and columns that nobody read, directly or through anything downstream."""
        return unused(self._query.catalog, self._query.uses)

    def tests_of(self, node: Node) -> list[Test]:
        return list(self._query.tests_of(node.id))


def load(
    *inputs: PathLike,
    config: PathLike | None = None,
    select: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    selector: str | None = None,
    audience: str = "",
    results: Iterable[PathLike] = (),
    collected: PathLike | Iterable[PathLike] = (),
    sql: bool | None = None,
    compiled_sql: bool | None = None,
    cache: PathLike | None = None,
) -> LoadedCatalog:
    """Reads dbt's artifacts as `catalog build` does. Arguments win over mkdocs.yml. Raises CatalogError."""
    flags = Flags(
        inputs=_paths(inputs) or None,
        results=_paths([results] if isinstance(results, str | os.PathLike) else results) or None,
        collected=_paths([collected] if isinstance(collected, str | os.PathLike) else collected) or None,
        select=_terms(select),
        exclude=_terms(exclude),
        selector=selector,
        sql=sql,
        compiled_sql=compiled_sql,
    )
    setup = configure(Path(config) if config else None, flags, Reporter(), Cache(Path(cache) if cache else None))
    return LoadedCatalog(Query(pipeline.load_edition(setup, audience).catalog), setup.reporter.warnings)


def _paths(paths: Iterable[PathLike]) -> tuple[str, ...]:
    return tuple(os.fspath(path) for path in paths)


def _terms(terms: str | Iterable[str] | None) -> list[str] | None:
    if terms is None:
        return None
    return [terms] if isinstance(terms, str) else list(terms)
