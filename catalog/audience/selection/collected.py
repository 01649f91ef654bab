"""Finds the collected nodes that would give away something hidden just by being there."""

from collections.abc import Set

from catalog.audience.selection.hidden_names import HiddenNames
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node


def giving_away(catalog: Catalog, visible: Set[str]) -> set[str]:
    """Gives the parts of a hidden dashboard, and the datasets that are named after a hidden table which they read."""
    collected = [node for node in catalog.nodes.values() if node.is_collected and node.id in visible]
    if not collected:
        return set()
    names = HiddenNames((node for node in catalog.nodes.values() if not node.is_collected), visible)

    def names_hidden(node: Node) -> bool:
        is_in_name = names.are_in_name(node.name) or names.are_in_name(node.id.split(".", 2)[-1])
        return names.are_in_sql(node.name) or (is_in_name and not catalog.graph.upstream([node.id], 2) <= visible)

    return {
        node.id
        for node in collected
        if (
            not catalog.graph.downstream([node.id]) <= visible
            if node.traits.is_part
            else node.is_table and names_hidden(node)
        )
    }
