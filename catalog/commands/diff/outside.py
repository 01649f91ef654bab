"""Adds the collected dashboards, datasets and jobs to the new side.

They are matched to the old side alone: they name production's tables, which the new side may have moved or dropped.
"""

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.support.frozen import replace


def with_outside_readers(new: Catalog, joined_old: Catalog) -> Catalog:
    """Gives the new side the collected nodes of the old, reading the same tables and columns as they do there."""
    collected = {node.id: node for node in joined_old.nodes.values() if node.is_collected}

    def carried(node: Node) -> Node:
        return replace(node, parents=tuple(id_ for id_ in node.parents if id_ in collected or id_ in new.nodes))

    def united(node: Node, old: Node) -> Node:
        parents = (*node.parents, *(id_ for id_ in old.parents if id_ in collected))
        return replace(node, parents=parents, label=old.label, provenance=old.provenance, lineage=old.lineage)

    exposures = [node for node in joined_old.nodes.values() if node.provenance and not node.is_collected]
    # A dashboard outlives its exposure.
    kept = [united(new.nodes[old.id], old) if old.id in new.nodes else carried(old) for old in exposures]
    return new.with_nodes([*map(carried, collected.values()), *kept]) if collected or kept else new
