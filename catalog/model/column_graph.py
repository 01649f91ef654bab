"""Column lineage as a graph that can be walked up and down."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from catalog.model.columns import ColumnRef
from catalog.model.details import MetricDetails
from catalog.model.graph import Graph
from catalog.model.lineage import VALUE_KINDS, ColumnEdge
from catalog.model.nodes import Node, Relation
from catalog.model.table_names import NameIndex, Part, TableName
from catalog.support.frozen import replace
from catalog.support.walking import walk

Reached = dict[ColumnRef, ColumnRef | None]
"""Columns, nearest first, each with the column that it was reached from. A start has None."""


class ColumnGraph:
    """Indexes a table's edges when they are first asked for, so a short walk is cheap in a large catalog."""

    def __init__(self, nodes: Mapping[str, Node], graph: Graph) -> None:
        self._nodes = nodes
        self._graph = graph
        self._by_parent: dict[str, dict[str, list[ColumnEdge]]] = {}
        self._sources: dict[str, dict[str, list[ColumnEdge]]] = {}
        self._uses: dict[str, dict[str, list[tuple[str, ColumnEdge]]]] = {}

    def between(self, parent_id: str, child_id: str) -> list[ColumnEdge]:
        """Gives the edges by which a child uses one parent."""
        if child_id not in self._by_parent:
            by_parent = self._by_parent[child_id] = {}
            for edge in self._edges(child_id):
                by_parent.setdefault(edge.from_id, []).append(edge)
        return self._by_parent[child_id].get(parent_id, [])

    def sources(self, column: ColumnRef) -> list[ColumnEdge]:
        """Gives the value edges that end in the column."""
        if column.node_id not in self._sources:
            self._sources[column.node_id] = self.sources_in(column.node_id)
        return self._sources[column.node_id].get(column.column, [])

    def sources_in(self, node_id: str) -> dict[str, list[ColumnEdge]]:
        """Gives the value edges of each of a table's columns. They are not cached, as a build asks only once."""
        by_column: dict[str, list[ColumnEdge]] = {}
        for edge in self._edges(node_id):
            if edge.to_column:
                by_column.setdefault(edge.to_column, []).append(edge)
        return by_column

    def uses(self, column: ColumnRef) -> list[tuple[str, ColumnEdge]]:
        """Gives every edge that starts at the column, with the id of the node that holds it."""
        if column.node_id not in self._uses:
            by_column = self._uses[column.node_id] = {}
            for child_id in sorted(self._graph.children(column.node_id)):
                for edge in self.between(column.node_id, child_id):
                    by_column.setdefault(edge.from_column, []).append((child_id, edge))
        return self._uses[column.node_id].get(column.column, [])

    def measured(self, table_id: str) -> Mapping[str, list[str]]:
        """Gives the columns that metrics read in a table, by metric."""
        return self._measured.get(table_id, {})

    def metrics(self, column: ColumnRef) -> list[str]:
        return [metric for metric, names in self.measured(column.node_id).items() if column.column in names]

    def direct_readers(self, node_id: str) -> list[str]:
        """Gives the models that may read the table by its name in the warehouse, without `ref` or `source`."""
        relation = self._nodes[node_id].relation
        return [id_ for id_ in self.naming(relation, ("schema",)) if id_ != node_id] if relation else []

    def naming(self, relation: Relation, optional: tuple[Part, ...] = ()) -> list[str]:
        """Gives the models whose SQL names a table directly, in any database: CI's may differ from production's."""
        name = replace(TableName.parse(relation.dotted), database="")
        return self._direct_readers.find(name, ("database", *optional))

    def upstream(self, columns: Iterable[ColumnRef]) -> Reached:
        return walk(columns, self.made_of)

    def downstream(self, columns: Iterable[ColumnRef]) -> Reached:
        return walk(columns, self.made_from)

    def made_of(self, column: ColumnRef) -> list[ColumnRef]:
        """Gives the columns one step upstream, from which this one's value is computed."""
        inputs = [ColumnRef(edge.from_id, edge.from_column) for edge in self.sources(column)]
        return inputs + [ColumnRef(column.node_id, from_) for from_, to in self._carried(column) if to == column.column]

    def copied_from(self, column: ColumnRef) -> list[ColumnRef]:
        """Gives the one column that this is a plain copy of, perhaps renamed, or else none."""
        edges = self.sources(column)
        is_copy = len(edges) == 1 and edges[0].kind != "derived"
        return [ColumnRef(edges[0].from_id, edges[0].from_column)] if is_copy else []

    def made_from(self, column: ColumnRef) -> list[ColumnRef]:
        """Gives the columns one step downstream, whose values are computed from this one."""
        made = [ColumnRef(id_, edge.to_column) for id_, edge in self.uses(column) if edge.kind in VALUE_KINDS]
        return made + [ColumnRef(column.node_id, to) for from_, to in self._carried(column) if from_ == column.column]

    def _edges(self, node_id: str) -> tuple[ColumnEdge, ...]:
        node = self._nodes.get(node_id)
        return node.lineage.edges if node and node.lineage else ()

    def _carried(self, column: ColumnRef) -> tuple[tuple[str, str], ...]:
        node = self._nodes.get(column.node_id)
        return node.lineage.carried if node and node.lineage else ()

    @cached_property
    def _direct_readers(self) -> NameIndex[str]:
        return NameIndex(
            (TableName.parse(name), node.id)
            for node in self._nodes.values()
            for name in (node.lineage.direct_tables if node.lineage else ())
        )

    @cached_property
    def _measured(self) -> dict[str, dict[str, list[str]]]:
        measured: dict[str, dict[str, list[str]]] = {}
        for node in self._nodes.values():
            for ref in node.details.columns if isinstance(node.details, MetricDetails) else ():
                measured.setdefault(ref.node_id, {}).setdefault(node.id, []).append(ref.column)
        return measured
