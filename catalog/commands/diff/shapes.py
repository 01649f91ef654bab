"""Works out which columns each table has, from its SQL, catalog.json, its contract or a seed's file."""

from collections.abc import Mapping

from catalog.commands.diff.columns import missing, top_level
from catalog.commands.diff.project_files import seed_header
from catalog.enrich.lineage.comparison import LogicReader, as_table
from catalog.enrich.lineage.jobs import Table
from catalog.enrich.lineage.query_logic import Logic
from catalog.model.catalog import Catalog
from catalog.model.details import SnapshotDetails
from catalog.model.nodes import Node
from catalog.model.tests import Test


class Shapes:
    """One side's tables. Those that a change reaches are set by the comparison, and the rest are found on demand."""

    def __init__(self, side: Catalog, other: Catalog, reader: LogicReader) -> None:
        self._side, self._other, self._reader = side, other, reader
        self.tables: dict[str, Table] = {}

    def of(self, id_: str) -> Table:
        # Without recursion, since a chain of models can be thousands long.
        pending, entered = [id_], set()
        while pending:
            node = self._side.nodes[pending[-1]]
            if node.id not in self.tables:
                columns = self._listed(node)
                if columns is None and node.id not in entered:
                    entered.add(node.id)
                    pending += (one for one in self._parent_ids(node) if one not in entered)
                    continue
                self.tables[node.id] = self._inferred(node) if columns is None else as_table(node, columns)
            pending.pop()
        return self.tables[id_]

    def parents(self, item: Node | Test) -> list[Table]:
        return [self.of(id_) for id_ in self._parent_ids(item)]

    def _parent_ids(self, item: Node | Test) -> list[str]:
        return [id_ for id_ in item.parents if self._side.nodes[id_].is_table]

    def _listed(self, node: Node) -> list[str] | None:
        """Names must resolve alike on both sides, so what only one side's catalog.json lists holds for both."""
        found = next((one for one in (node, self._other.nodes.get(node.id)) if one and one.is_catalogued), node)
        return listed_columns(found, with_made=True) or seed_header(node, self._side, self._other)

    def _inferred(self, node: Node) -> Table:
        parents = [self.tables.get(id_) or as_table(self._side.nodes[id_], None) for id_ in self._parent_ids(node)]
        if node.is_loaded and parents:
            return as_table(node, parents[0].columns, parents[0].is_open)
        return shape(node, self._reader.logic(node, sql_of(node), parents), None)


def sql_of(item: Node | Test) -> str:
    return item.code.compiled if item.code and item.code.language == "sql" else ""


def listed_columns(node: Node, with_made: bool = False) -> list[str] | None:
    """Lists a table's columns from catalog.json or its contract. Other YAML has only those that someone described."""
    if node.is_catalogued:
        made: set[str] = set()
        if with_made and node.lineage and node.is_derived:
            formulas: Mapping[str, object] = {n: f for n, f in node.lineage.formulas.items() if f.origin != "stale"}
            made = {*formulas, *(edge.to_column for edge in node.lineage.edges)}
        return top_level(column for column in node.columns if column.in_warehouse or column.name in made)
    return top_level(column for column in node.columns if column.declared) if node.has_contract else None


def shape(node: Node, logic: Logic | None, listed: list[str] | None) -> Table:
    """Describes a table. Its SQL decides where it can, since catalog.json may show what an earlier run left."""
    if logic is None or (logic.rest and listed is not None):
        return as_table(node, listed)
    added = node.details.added_columns if isinstance(node.details, SnapshotDetails) else ()
    return as_table(node, [*logic.columns, *missing(added, logic.columns)], bool(logic.rest))
