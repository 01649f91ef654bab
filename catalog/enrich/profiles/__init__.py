"""Gives tables and columns their profiles. Values come later than counts, as lineage decides which may show."""

from collections.abc import Mapping, Sequence

from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnFinder
from catalog.model.nodes import Node
from catalog.model.profiles import ColumnProfile, TableProfile
from catalog.read.profiles import StoredColumn, StoredTable
from catalog.support.frozen import replace


def add_counts(catalog: Catalog, stored: Mapping[str, StoredTable]) -> Catalog:
    if not stored:
        return catalog
    return catalog.with_nodes(_with_counts(catalog.nodes[id_], table) for id_, table in stored.items())


def add_values(catalog: Catalog, stored: Mapping[str, StoredTable], labels: Sequence[str]) -> Catalog:
    """Adds the stored values that may be shown today. The catalog must have its lineage."""
    tables = {id_: table for id_, table in stored.items() if table.has_values}
    if not tables:
        return catalog
    from catalog.enrich.profiles.rules import ValueRules

    rules = ValueRules(catalog, labels)

    def with_values(node: Node, column: Column, found: StoredColumn | None) -> Column:
        if not found or not column.profile:
            return column
        values = rules.allowed(node, column, found.values, tables[node.id].rows - found.nulls)
        why = "" if values else rules.why_none(node, column)
        return replace(column, profile=replace(column.profile, values=values, withheld=why))

    nodes = (catalog.nodes[id_] for id_ in tables)
    return catalog.with_nodes(
        replace(node, columns=tuple(with_values(node, *pair) for pair in _paired(node, tables[node.id])))
        for node in nodes
    )


def _with_counts(node: Node, table: StoredTable) -> Node:
    def profile(found: StoredColumn) -> ColumnProfile:
        share = min(found.nulls / table.rows, 1.0) if table.rows else None
        return ColumnProfile(share, found.distinct, table.is_approximate and found.distinct is not None)

    columns = (replace(column, profile=profile(found)) if found else column for column, found in _paired(node, table))
    nulls = {name: found.nulls for name, found in table.columns.items()}
    distinct = {name: found.distinct for name, found in table.columns.items() if found.distinct is not None}
    whole = TableProfile(table.time, table.rows, nulls, distinct, table.is_approximate, table.measures)
    return replace(node, profile=whole, columns=tuple(columns))


def _paired(node: Node, table: StoredTable) -> list[tuple[Column, StoredColumn | None]]:
    finder, names = ColumnFinder(column.name for column in node.columns), {column.name for column in node.columns}
    # Without catalog.json, YAML may spell a name in another case. An exact match wins.
    by_name = {finder.find(name): found for name, found in table.columns.items() if name not in names} | table.columns
    return [(column, by_name.get(column.name)) for column in node.columns]
