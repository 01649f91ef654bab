"""Finds the first step from a column to all that depends on it. `impact` and the site's scripts walk the same steps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.details import MetricDetails, SemanticModelDetails
from catalog.model.lineage import EdgeKind
from catalog.model.nodes import Node
from catalog.model.shown import Shown

UseKind = EdgeKind | Literal["carried", "field", "shape", "key", "option", "metric", "reads", "untraced"]
Effect = Literal["value", "rows", "mention", "untraced"]

EFFECTS: dict[UseKind, Effect] = {
    "copy": "value", "rename": "value", "derived": "value", "carried": "value", "field": "value",
    "join": "rows", "filter": "rows", "group": "rows", "shape": "rows", "key": "rows",
    "sort": "rows", "metric": "rows", "reads": "rows",
    "mention": "mention", "option": "mention", "untraced": "untraced",
}  # fmt: skip
"""What a change does to a user. `rows` and `untraced` pass on to all that is downstream. templates/js/paths agrees."""


class Use(NamedTuple):
    node_id: str
    column: str
    """The column whose value is made. Empty where it concerns the node as a whole."""
    kind: UseKind


class Uses:
    def __init__(self, catalog: Catalog) -> None:
        self._nodes = catalog.nodes
        self._graph = catalog.graph
        self._columns = catalog.column_graph
        self.shown = Shown(catalog)

    def by_column(self, table_id: str) -> dict[str, list[Use]]:
        """Gives the uses that name one of a table's columns."""
        uses: dict[str, list[Use]] = defaultdict(list)
        for child_id in sorted(self._graph.children(table_id)):
            child = self._nodes[child_id]
            is_from_queries = child.traits.is_dashboard and table_id in child.undeclared_parents
            for edge in self._columns.between(table_id, child_id):
                kind: UseKind = "shape" if edge.kind == "mention" and edge.shapes_rows else edge.kind
                uses[edge.from_column].append(Use(child_id, edge.to_column, "reads" if is_from_queries else kind))
        for column, use in (*_own_uses(self._nodes[table_id]), *self._semantic_uses(table_id)):
            uses[column].append(use)
        return dict(uses)

    def of_every_column(self, node_id: str) -> Iterator[Use]:
        """Gives what reads the node without saying which of its columns."""
        for child in map(self._nodes.__getitem__, self._graph.children(node_id)):
            if self.shown.reads_whole(child, node_id):
                yield Use(child.id, "", "reads")
            elif child.lineage.may_hide_uses if child.lineage else child.traits.is_select:
                yield Use(child.id, "", "untraced")
        yield from (Use(id_, "", "untraced") for id_ in self._columns.direct_readers(node_id))
        if self._nodes[node_id].relation:
            yield from (Use(id_, "", "untraced") for id_ in self.shown.unplaced)

    def dashboards(self, table_ids: Iterable[str], columns: Iterable[ColumnRef]) -> list[str]:
        """Gives the dashboards that may show any column of the tables, and those known to show one of the columns."""
        shown, columns = self.shown, list(columns)
        uses = (use for id_ in table_ids for use in self.of_every_column(id_))
        readers = [use.node_id for use in uses if use.node_id not in shown.unplaced]
        readers += [one.node_id for ref in columns for one in shown.showings(ref) if not one.is_filter]
        # The query history does not tell what is shown from what only filters.
        queried = [(ref.node_id, child) for ref in columns for child, _ in self._columns.uses(ref)]
        readers += [child for id_, child in queried if id_ in self._nodes[child].undeclared_parents]
        return sorted({one.id for id_ in readers for one in shown.dashboards_of(id_)})

    def _semantic_uses(self, table_id: str) -> Iterator[tuple[str, Use]]:
        measured = self._columns.measured(table_id)
        for metric_id, names in measured.items():
            yield from ((name, Use(metric_id, "", "metric")) for name in names)
        for node, name in self._naming.get(table_id, ()):
            if isinstance(node.details, SemanticModelDetails):
                yield name, Use(node.id, "", "mention")
            elif isinstance(node.details, MetricDetails) and name not in measured.get(node.id, ()):
                # Its SQL could not be parsed, but has the column's name in it.
                yield name, Use(node.id, "", "untraced")

    @cached_property
    def _naming(self) -> dict[str, list[tuple[Node, str]]]:
        by_table: dict[str, list[tuple[Node, str]]] = {}
        for node in self._nodes.values():
            for ref in node.named_columns:
                by_table.setdefault(ref.node_id, []).append((node, ref.column))
        return by_table


def _own_uses(table: Node) -> Iterator[tuple[str, Use]]:
    for from_, to in table.lineage.carried if table.lineage else ():
        yield from_, Use(table.id, to, "carried")
    for name in table.row_keys:
        yield name, Use(table.id, "", "key")
    for name in table.configured_columns:
        yield name, Use(table.id, "", "option")
    for column in table.columns:
        # A field has no edges of its own: they all belong to the struct that holds it.
        if column.parent:
            yield column.name, Use(table.id, column.name.partition(".")[0], "field")
