"""Walks column lineage up and down."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.details import MetricDetails
from catalog.model.lineage import VALUE_KINDS, ColumnEdge

Reached = dict[ColumnRef, ColumnRef | None]
"""Columns, nearest first, each with the column that it was reached from. A start has None."""


class ColumnIndex:
    """Indexes a table's edges when they are first asked for, so a short walk is cheap in a large catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._nodes = catalog.nodes
        self._sources: dict[str, dict[str, list[ColumnEdge]]] = {}
        self._uses: dict[str, dict[str, list[tuple[str, ColumnEdge]]]] = {}
        self._indexed_children: set[str] = set()
        self._complete_parents: set[str] = set()

    def sources(self, column: ColumnRef) -> list[ColumnEdge]:
        """The value edges that end in the column."""
        if column.node_id not in self._sources:
            by_column = self._sources[column.node_id] = {}
            for edge in self._edges(column.node_id):
                if edge.to_column:
                    by_column.setdefault(edge.to_column, []).append(edge)
        return self._sources[column.node_id].get(column.column, [])

    def uses(self, column: ColumnRef) -> list[tuple[str, ColumnEdge]]:
        """Every edge that starts at the column, with the id of the node that holds it."""
        if column.node_id not in self._complete_parents:
            self._index_children(column.node_id)
        return self._uses[column.node_id].get(column.column, [])

    def metrics(self, column: ColumnRef) -> list[str]:
        return self._metrics.get(column, [])

    def direct_readers(self, node_id: str) -> list[str]:
        """The models that may read the table by its name in the warehouse, without `ref` or `source`."""
        relation = self._nodes[node_id].relation
        names = (f"{relation.schema}.{relation.name}", relation.name) if relation else ()
        return [id_ for name in names for id_ in self._direct_readers.get(name.casefold(), ()) if id_ != node_id]

    def upstream(self, columns: Iterable[ColumnRef]) -> Reached:
        return walk(columns, lambda ref: [ColumnRef(edge.from_id, edge.from_column) for edge in self.sources(ref)])

    def downstream(self, columns: Iterable[ColumnRef]) -> Reached:
        return walk(columns, self.made_from)

    def made_from(self, column: ColumnRef) -> list[ColumnRef]:
        """The columns whose values are made directly from this one."""
        made = [ColumnRef(id_, edge.to_column) for id_, edge in self.uses(column) if edge.kind in VALUE_KINDS]
        node = self._nodes.get(column.node_id)
        carried = node.lineage.carried if node and node.lineage else ()
        return made + [ColumnRef(column.node_id, to) for from_, to in carried if from_ == column.column]

    def _edges(self, node_id: str) -> tuple[ColumnEdge, ...]:
        node = self._nodes.get(node_id)
        return node.lineage.edges if node and node.lineage else ()

    def _index_children(self, parent_id: str) -> None:
        for child_id in self.children.get(parent_id, ()):
            if child_id not in self._indexed_children:
                self._indexed_children.add(child_id)
                for edge in self._edges(child_id):
                    self._uses.setdefault(edge.from_id, {}).setdefault(edge.from_column, []).append((child_id, edge))
        for uses in self._uses.setdefault(parent_id, {}).values():
            uses.sort(key=lambda use: use[0])
        self._complete_parents.add(parent_id)

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for node in self._nodes.values():
            for parent_id in node.parents:
                children.setdefault(parent_id, []).append(node.id)
        return children

    @cached_property
    def _direct_readers(self) -> dict[str, list[str]]:
        readers: dict[str, list[str]] = {}
        for node in self._nodes.values():
            for name in node.lineage.direct_tables if node.lineage else ():
                readers.setdefault(".".join(name.casefold().split(".")[-2:]), []).append(node.id)
        return readers

    @cached_property
    def _metrics(self) -> dict[ColumnRef, list[str]]:
        metrics: dict[ColumnRef, list[str]] = {}
        for node in self._nodes.values():
            for column in node.details.columns if isinstance(node.details, MetricDetails) else ():
                metrics.setdefault(column, []).append(node.id)
        return metrics


def walk(starts: Iterable[ColumnRef], step: Callable[[ColumnRef], Iterable[ColumnRef]]) -> Reached:
    reached: Reached = dict.fromkeys(starts)
    pending = deque(reached)
    while pending:
        column = pending.popleft()
        for following in step(column):
            if following not in reached:
                reached[following] = column
                pending.append(following)
    return reached
