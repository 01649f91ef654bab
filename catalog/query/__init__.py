"""Answers questions about a catalog. Pages, the explorer, the commands and the Python API all ask here, and agree.

Nothing here reads a field that redaction empties, so a published catalog gives the same answers as a private one.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from catalog.model.catalog import Catalog
from catalog.model.column_graph import ColumnGraph
from catalog.model.nodes import Node
from catalog.model.shown import Shown
from catalog.model.tests import Test
from catalog.model.uses import Uses
from catalog.query.descendants import Descendants
from catalog.query.gaps import unseen_reads
from catalog.query.impact import Impacts
from catalog.query.names import Names
from catalog.query.relationships import Relationships
from catalog.query.search import Found, Search
from catalog.query.search.entries import Entries
from catalog.query.search.index import index_of
from catalog.query.search.pages import Guide
from catalog.query.terms import TermsAt, terms_by_place


class Query:
    """Answers questions about one catalog. Each look-up is made on first use, and kept."""

    def __init__(self, catalog: Catalog, guides: Sequence[Guide] = ()) -> None:
        self.catalog = catalog
        self._guides = guides

    def search(self, text: str, limit: int = 20) -> Found:
        """Gives the best hits, in the site's order. The first call builds the index."""
        return self._search.find(text, limit)

    def find(self, name: str) -> Node:
        """Finds the one node that a name means. Raises CatalogError, with advice, if there is none."""
        return self._names.node(name)

    def find_column(self, name: str) -> tuple[Node, str | None]:
        """Finds the node that `NAME[.COLUMN]` means, with the column if one is named."""
        return self._names.node_or_column(name)

    def children(self, node_id: str) -> list[str]:
        return self.catalog.graph.children(node_id)

    def child_nodes(self, node_id: str) -> list[Node]:
        return [self.catalog.nodes[child] for child in self.children(node_id)]

    def users(self, node: Node) -> list[str]:
        """Gives a node's children, or what calls a macro."""
        return self.children(node.id) if node.is_in_graph else self._callers.get(node.id, [])

    def downstream(self, ids: Iterable[str]) -> set[str]:
        """Gives these nodes and all that they feed."""
        return self.catalog.graph.downstream(ids)

    def dashboards_on(self, node_id: str) -> list[Node]:
        """Gives the dashboards that read the node directly."""
        return [child for child in self.child_nodes(node_id) if child.traits.is_dashboard]

    def tests_of(self, node_id: str) -> Sequence[Test]:
        return self.catalog.tests_by_table.get(node_id, ())

    def versions_of(self, node: Node) -> Sequence[Node]:
        """Gives every version of a versioned model, this one included."""
        return self._versions.get((node.project, node.package, node.name), ())

    def unseen_reads(self, table_ids: set[str]) -> Mapping[str, list[str]]:
        return unseen_reads(self.catalog, table_ids)

    @property
    def columns(self) -> ColumnGraph:
        """Walks a column up or down."""
        return self.catalog.column_graph

    @cached_property
    def uses(self) -> Uses:
        """Says what uses a column directly, in any way."""
        return Uses(self.catalog)

    @property
    def shown(self) -> Shown:
        """Says which columns a dashboard shows, and where."""
        return self.uses.shown

    @cached_property
    def impacts(self) -> Impacts:
        """Says what a change to a table or a column affects."""
        return Impacts(self.catalog, self.uses)

    @cached_property
    def relationships(self) -> Relationships:
        return Relationships(self.catalog)

    @cached_property
    def dashboards(self) -> Descendants:
        """The dashboards at any distance downstream of each node."""
        return Descendants(self.catalog, lambda node: node.traits.is_dashboard)

    @cached_property
    def metrics(self) -> Descendants:
        return Descendants(self.catalog, lambda node: node.traits.is_metric)

    @cached_property
    def terms(self) -> TermsAt:
        return terms_by_place(self.catalog)

    @cached_property
    def _search(self) -> Search:
        return Search(self.catalog, index_of(Entries(self.catalog, self._guides)))

    @cached_property
    def _names(self) -> Names:
        return Names(self.catalog)

    @cached_property
    def _callers(self) -> dict[str, list[str]]:
        callers: dict[str, list[str]] = {}
        for node in self.catalog.nodes.values():
            for macro in node.macros:
                callers.setdefault(macro, []).append(node.id)
        return callers

    @cached_property
    def _versions(self) -> dict[tuple[str, str, str], list[Node]]:
        versions: dict[tuple[str, str, str], list[Node]] = {}
        for node in self.catalog.nodes.values():
            if node.version:
                versions.setdefault((node.project, node.package, node.name), []).append(node)
        return versions
