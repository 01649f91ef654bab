"""Finds the tables and columns that nobody read, directly or through anything downstream. Any doubt counts as a use."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.details import ModelDetails
from catalog.model.nodes import Node
from catalog.model.uses import EFFECTS, Uses
from catalog.query.usage import can_be_queried, queries_of, reads_of
from catalog.support.walking import walk


class Unused(NamedTuple):
    tables: list[Node]
    columns: dict[str, list[str]]
    """By the id of a table that is used."""
    unknown: int
    """How many more tables are not known to be used, but may be."""


def unused(catalog: Catalog, uses: Uses) -> Unused:
    nodes = catalog.nodes.values()
    used = _feeding(catalog, [node.id for node in nodes if queries_of(node)])
    needed = used | _feeding(catalog, [node.id for node in nodes if _may_be_read(node)])
    tables = [node for node in nodes if can_be_queried(node)]
    needed_columns = _needed_columns(catalog, uses, needed)
    columns = {
        table.id: [name for name in _stored_columns(table) if (table.id, name) not in needed_columns]
        for table in tables
        if table.id in used
    }
    return Unused(
        [table for table in tables if table.id not in needed],
        {id_: names for id_, names in columns.items() if names},
        sum(table.id in needed and table.id not in used for table in tables),
    )


def _may_be_read(node: Node) -> bool:
    # A hidden child always counts as a use. Otherwise the list would tell an audience whether that child is used.
    # A job may read from another engine, and take the data to where no query is seen.
    is_unknown = bool(node.hidden_children) or node.traits.is_job or (can_be_queried(node) and node.usage is None)
    return is_unknown or (isinstance(node.details, ModelDetails) and node.details.is_time_spine)


def _feeding(catalog: Catalog, ids: list[str]) -> set[str]:
    """Gives these nodes and all that they need, with the other nodes that stand for the same table."""
    inputs: dict[str, list[str]] = {node.id: list(node.parents) for node in catalog.nodes.values()}
    first_by_name: dict[str, str] = {}
    for table in filter(can_be_queried, catalog.nodes.values()):
        for reader in catalog.column_graph.direct_readers(table.id):
            inputs[reader].append(table.id)
        if (
            table.relation
            and (first := first_by_name.setdefault(table.relation.dotted.casefold(), table.id)) != table.id
        ):
            inputs[first].append(table.id)
            inputs[table.id].append(first)
    return set(walk(ids, inputs.__getitem__))


def _needed_columns(catalog: Catalog, uses: Uses, needed: set[str]) -> set[tuple[str, str]]:
    starts: list[ColumnRef] = []
    made_of: dict[ColumnRef, list[ColumnRef]] = {}

    def is_reader(id_: str) -> bool:
        # A dashboard or a metric that names a column breaks without it, even if nobody opened it this month.
        return id_ in needed or not catalog.nodes[id_].is_derived

    for table in (catalog.nodes[id_] for id_ in needed if catalog.nodes[id_].is_table):
        has_untraced_reader = any(
            use.kind == "untraced" and is_reader(use.node_id) for use in uses.of_every_column(table.id)
        )
        starts += _read_columns(table, all_of_them=has_untraced_reader or _may_be_read(table))
        for name, found in uses.by_column(table.id).items():
            for use in (use for use in found if is_reader(use.node_id)):
                is_model = catalog.nodes[use.node_id].is_derived or use.node_id == table.id
                if is_model and EFFECTS[use.kind] == "value":
                    made_of.setdefault(ColumnRef(use.node_id, use.column), []).append(ColumnRef(table.id, name))
                elif not is_model or use.kind != "mention":
                    starts.append(ColumnRef(table.id, name))
    return {(ref.node_id, ref.column) for ref in walk(starts, lambda ref: made_of.get(ref, ()))}


def _read_columns(table: Node, all_of_them: bool) -> Iterator[ColumnRef]:
    for column in table.columns:
        reads = reads_of(table, column.name)
        if all_of_them or (can_be_queried(table) and (reads is None or reads.queries)):
            yield ColumnRef(table.id, column.name)
            # A field has no lineage of its own: that belongs to the struct that holds it.
            yield from [ColumnRef(table.id, column.name.partition(".")[0])] if column.parent else ()


def _stored_columns(table: Node) -> list[str]:
    return [column.name for column in table.columns if not column.parent and column.in_warehouse is not False]
