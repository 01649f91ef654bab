"""Finds the collected nodes that would reveal a hidden table by their name or their presence."""

import re
from collections.abc import Set

from catalog.audience.selection.hidden_names import HiddenNames
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node

_TABLE_IN_FIELD = re.compile(r"\[([^\[\]]+)\]")
"""Where both sides of a join have a field, QuickSight calls one `id[table]`."""


def collected_nodes_to_hide(catalog: Catalog, visible: Set[str]) -> set[str]:
    """Gives the parts of a hidden dashboard, and what is named after a hidden table nearby, or feeds only one."""
    collected = [node for node in catalog.nodes.values() if node.is_collected and node.id in visible]
    if not collected:
        return set()
    names = HiddenNames((node for node in catalog.nodes.values() if not node.is_collected), visible)

    def names_hidden(node: Node) -> bool:
        is_in_name = names.are_in_name(node.name) or names.are_in_name(node.id.split(".", 2)[-1])
        return names.are_in_sql(node.name) or (is_in_name and not _nearby(catalog, node) <= visible)

    def has_field_naming_hidden(node: Node) -> bool:
        tables = (table for column in node.columns for table in _TABLE_IN_FIELD.findall(column.name))
        return any(map(names.are_in_name, tables))

    return _feeding_only_hidden(catalog, visible) | {
        node.id
        for node in collected
        if has_field_naming_hidden(node)
        # Nobody chose to publish a dashboard from the query history, so one hidden table is enough to hide it.
        or (node.provenance and node.provenance.is_from_queries and not visible >= set(node.parents))
        or (
            not catalog.graph.downstream([node.id]) <= visible
            if node.traits.is_part
            else (node.is_table or node.traits.is_job) and names_hidden(node)
        )
    }


def _nearby(catalog: Catalog, node: Node) -> set[str]:
    """Gives the nodes that one may be named after: what it is made from, and what a job writes from it."""
    graph = catalog.graph
    jobs = [id_ for id_ in (node.id, *graph.children(node.id)) if catalog.nodes[id_].traits.is_job]
    return graph.upstream([node.id], 2) | graph.downstream(jobs, 1)


def _feeding_only_hidden(catalog: Catalog, visible: Set[str]) -> set[str]:
    """Finds what a selection reached only through a job that loads both visible and hidden tables."""
    graph, nodes = catalog.graph, catalog.nodes
    fed = graph.downstream(id_ for id_ in visible if id_ in nodes and not nodes[id_].is_collected)
    found: set[str] = set()
    for id_ in reversed(graph.order):
        if id_ in visible and id_ not in fed:
            children = graph.children(id_)
            tables = [child for child in children if not nodes[child].traits.is_job]
            is_reached = any(child in visible for child in children)
            if is_reached and all(child in found or child not in visible for child in tables or children):
                found.add(id_)
    return found
