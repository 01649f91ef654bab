"""Values as all exports show them."""

from collections.abc import Iterable, Iterator, Mapping

import msgspec

from catalog.enrich.warehouse.drift import described_but_absent
from catalog.enrich.warehouse.names import reads_a_file
from catalog.model.columns import Meta
from catalog.model.nodes import Node
from catalog.render.exports.csv_format import Cell
from catalog.render.site import Site

_LARGEST_EXACT_NUMBER = 10**15


def joined(items: Iterable[str]) -> str:
    return ", ".join(items)


def relation_name(node: Node) -> str:
    return (node.relation.quoted or node.relation.dotted) if node.relation else ""


def lineage_status(node: Node) -> str:
    """Says how far a table's SQL was traced.

    A source has lineage where another project builds its table, but no SQL to trace.
    """
    return node.lineage.status if node.lineage and (node.is_derived or node.is_collected) else ""


def table_presence(node: Node) -> bool | None:
    """Tells whether the warehouse has a table. None where dbt did not look, or the table is not meant to be there."""
    return node.relation.in_warehouse if node.relation and not reads_a_file(node.relation) else None


def column_presence(node: Node) -> dict[str, bool]:
    """Tells which columns the warehouse has. Those that dbt could not look for are left out."""
    absent = {column.name: False for column in described_but_absent(node)}
    return {column.name: True for column in node.columns if column.in_warehouse} | absent


def table_warnings(node: Node) -> list[str]:
    warnings = [f"Deprecated: not supported after {node.deprecation_date}."] if node.deprecation_date else []
    return [*warnings, "dbt did not find the table in the warehouse."] if table_presence(node) is False else warnings


def checks_by_column(site: Site, node: Node) -> dict[str, str]:
    """Names the tests of each column. Such as `not_null, unique`."""
    names: dict[str, set[str]] = {}
    for test in site.query.tests_of(node.id):
        if test.table_id == node.id:
            for column in test.columns:
                names.setdefault(column, set()).add(test.short_name)
    return {column: joined(sorted(checks)) for column, checks in names.items()}


def column_edges(site: Site) -> Iterator[tuple[str, str, str, str, str, str]]:
    """Lists every column edge as a row. From id and column, to id and column, kind and expression."""
    for node in site.catalog.nodes.values():
        if node.lineage:
            expressions = {column: formula.expression for column, formula in node.lineage.formulas.items()}
            for edge in node.lineage.edges:
                if edge.kind != "mention":
                    expression = expressions.get(edge.to_column, "")
                    yield edge.from_id, edge.from_column, node.id, edge.to_column, edge.kind, expression


def meta_keys(site: Site) -> list[str]:
    return [key for key in dict.fromkeys(map(str.strip, site.settings.exports.meta)) if key]


def unused_meta_keys(site: Site) -> list[str]:
    nodes = site.catalog.nodes.values()
    metas = [meta for node in nodes for meta in (node.meta, *(column.meta for column in node.columns)) if meta]
    return [key for key in meta_keys(site) if all(meta_cell(meta, key) == "" for meta in metas)]


def meta_cell(meta: Meta, key: str) -> Cell:
    """The value of `key`, or else of the path that its dots spell."""
    value: object = meta
    for part in [key] if key in meta else key.split("."):
        value = value.get(part) if isinstance(value, Mapping) else None
    if isinstance(value, list | tuple):
        return joined(map(_text, value))
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < _LARGEST_EXACT_NUMBER:
        return value
    return _text(value)


def _text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else msgspec.json.encode(value, order="deterministic").decode()
