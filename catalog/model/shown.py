"""Which columns a dashboard shows, and in which of its visuals."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.nodes import Node
from catalog.model.outside import UPLOAD
from catalog.support.walking import walk


class Showing(NamedTuple):
    node_id: str
    """A visual, a sheet, or a dashboard that lists its columns."""
    is_filter: bool
    """It decides the rows or their order, and its values are not shown."""
    only_sorts: bool = False


def is_upload(node: Node) -> bool:
    return node.provenance is not None and node.provenance.type == UPLOAD


class Shown:
    def __init__(self, catalog: Catalog) -> None:
        self._nodes, self._graph, self._columns = catalog.nodes, catalog.graph, catalog.column_graph
        self._behind = cache(self._behind_datasets)

    def reads_whole(self, reader: Node, parent_id: str) -> bool:
        """Tells whether a dashboard or a sheet takes all of a parent, rather than columns that are known."""
        parent = self._nodes[parent_id]
        if parent.traits.is_part or not reader.traits.is_dashboard:
            return parent.traits.is_part
        if parent_id in reader.undeclared_parents:  # The query history gave the table, with its columns.
            return False
        return not (
            parent.provenance or self._columns.between(parent_id, reader.id) or parent_id in self._behind(reader.id)
        )

    def dashboards_of(self, node_id: str) -> list[Node]:
        """Gives the dashboards that a visual or a sheet is part of, or a dashboard itself. Some tools share charts."""
        reached = walk([node_id], lambda id_: self._graph.children(id_) if self._nodes[id_].traits.is_part else ())
        return [self._nodes[id_] for id_ in sorted(reached) if self._nodes[id_].traits.is_dashboard]

    def showings(self, column: ColumnRef) -> list[Showing]:
        """Gives where a column is shown, filtered on or sorted by, with nothing but datasets on the way."""
        return self._showings.get(column, [])

    def columns_of(self, dashboard: Node) -> dict[str, set[str] | None]:
        """Gives the columns whose values a dashboard can show, by table: None for all of them."""
        wanted: dict[str, set[str] | None] = {}
        for reader in self._with_parts(dashboard):
            for id_ in (id_ for id_ in reader.parents if self._nodes[id_].is_table):
                if self.reads_whole(reader, id_) or (reader.lineage and reader.lineage.may_hide_uses):
                    wanted[id_] = None
                elif (names := wanted.setdefault(id_, set())) is not None:
                    # A sheet's controls list the values that they filter by.
                    edges = self._columns.between(id_, reader.id)
                    # The query history does not tell what is shown from what only filters.
                    takes_all = reader.kind == "sheet" or id_ in reader.undeclared_parents
                    names.update(edge.from_column for edge in edges if edge.to_column or takes_all)
        return wanted

    @cached_property
    def unplaced(self) -> list[str]:
        """The ids of collected nodes whose inputs are unknown, and which may therefore use any column of any table."""
        return [node.id for node in self._nodes.values() if node.provenance and node.provenance.has_unknown_inputs]

    def suspects(self, table: Node, column: str = "") -> list[Node]:
        """Gives the collected nodes with unknown inputs that must be assumed to use this table or column.

        Most uploads read no table, so one counts only if it has a field of that name, or if its dashboard's
        exposure depends on the table.
        """

        def is_suspect(node: Node) -> bool:
            return (
                not is_upload(node)
                or any(one.name.casefold() == column.casefold() for one in node.columns)
                or any(
                    self._nodes[id_].traits.is_dashboard and table.id in self._nodes[id_].parents
                    for id_ in self._graph.downstream([node.id])
                )
            )

        return list(filter(is_suspect, map(self._nodes.__getitem__, self.unplaced))) if table.relation else []

    def _with_parts(self, node: Node) -> Iterator[Node]:
        yield node
        for parent in map(self._nodes.__getitem__, node.parents):
            if parent.traits.is_part:
                yield from self._with_parts(parent)

    def _behind_datasets(self, dashboard_id: str) -> set[str]:
        """Gives what a dashboard reads through collected nodes, which tell more than its `depends_on` does."""
        dashboard = self._nodes[dashboard_id]
        if dashboard.lineage and dashboard.lineage.may_hide_uses:
            return set()

        def inputs(id_: str) -> tuple[str, ...]:
            return self._nodes[id_].parents if self._nodes[id_].provenance else ()

        return set(walk((id_ for parent in dashboard.parents for id_ in inputs(parent)), inputs))

    @cached_property
    def _showings(self) -> dict[ColumnRef, list[Showing]]:
        def inputs(ref: ColumnRef) -> list[ColumnRef]:
            return self._columns.made_of(ref) if self._nodes[ref.node_id].provenance else []

        found: dict[ColumnRef, list[Showing]] = {}
        for node in self._nodes.values():
            if node.lineage and (node.traits.is_part or node.traits.is_dashboard):
                edges = [edge for edge in node.lineage.edges if edge.kind != "mention"]
                shown = walk((ColumnRef(one.from_id, one.from_column) for one in edges if one.to_column), inputs)
                unsorted = walk((ColumnRef(e.from_id, e.from_column) for e in edges if e.kind != "sort"), inputs)
                for ref in walk((ColumnRef(one.from_id, one.from_column) for one in edges), inputs):
                    found.setdefault(ref, []).append(Showing(node.id, ref not in shown, ref not in unsorted))
        return found
