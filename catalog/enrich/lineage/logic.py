"""Fingerprints of what a model's SQL does, for telling a change of logic from a change of text."""

from collections.abc import Iterable

from catalog.enrich.lineage import status
from catalog.enrich.lineage.jobs import Logic, Table
from catalog.enrich.lineage.planner import Planner, table_of
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.settings.lineage import LineageSettings

__all__ = ["Logic", "logic_of"]


def logic_of(catalog: Catalog, node_ids: Iterable[str], settings: LineageSettings) -> dict[str, Logic]:
    """Leaves out a model whose SQL cannot be read in full. Parents have the columns that `catalog` gives them."""
    nodes = [catalog.nodes[id_] for id_ in node_ids]
    # SQL that the tracer has been through is known not to hang or crash it, and so needs no process of its own.
    rendered = {node.id: node.lineage.rendered_sql for node in nodes if node.lineage and node.lineage.rendered_sql}
    nodes = [
        node
        for node in nodes
        if node.id in rendered
        or (node.is_derived and not status.obstacle(node) and not status.is_unreadable(node.lineage))
    ]
    if not nodes:
        return {}
    from catalog.enrich.lineage.sql.trace import logic

    planner = Planner(catalog, settings)
    planner.rendered = rendered
    planner.tables.update((id_, _as_listed(catalog.nodes[id_])) for node in nodes for id_ in node.parents)
    return {node.id: found for node in nodes if (found := logic(planner.job(node)))}


def _as_listed(node: Node) -> Table:
    formulas = node.lineage.formulas if node.lineage else {}
    stale = {name for name, formula in formulas.items() if formula.origin == "stale"}
    columns = [column for column in node.columns if not column.parent and column.name not in stale]
    is_traced = node.is_derived and node.lineage is not None and node.lineage.status == "traced"
    is_built = any(column.in_warehouse for column in columns)
    if is_built and not node.is_derived:
        columns = [column for column in columns if column.in_warehouse]
    is_partial = node.is_derived or any(column.seen_in_sql for column in columns)
    is_open = not columns or (not is_built and not is_traced and is_partial)
    return table_of(node, [column.name for column in columns], is_built or is_traced, is_open)
