"""Finds the columns to describe first: those whose description the most others would inherit."""

from collections import Counter
from typing import NamedTuple

from catalog.enrich.lineage.descriptions import copy_sources
from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.nodes import Node


class Undescribed(NamedTuple):
    node: Node
    column: Column
    covers: int
    """How many columns a description here would reach, this one included. No column is counted twice."""


def first_to_describe(catalog: Catalog) -> list[Undescribed]:
    """Gives each undescribed column that copies no other which could be described, the furthest-reaching first."""
    origins: dict[tuple[str, str], tuple[str, str]] = {}
    starts: dict[tuple[str, str], tuple[Node, Column]] = {}
    for node in map(catalog.nodes.__getitem__, catalog.graph.order):
        missing = [column for column in node.columns if not column.description]
        if not missing or not is_editable(catalog, node):
            continue
        copied = copy_sources(node)
        for column in missing:
            place = node.id, column.name
            upstream = {origins.get(source) for source in copied.get(column.name, ())}
            origins[place] = (upstream.pop() if len(upstream) == 1 else None) or place
            if origins[place] == place:
                starts[place] = node, column
    covers = Counter(origins.values())
    return [Undescribed(*starts[place], covers[place]) for place in sorted(starts, key=lambda at: (-covers[at], at))]


def has_undescribed(catalog: Catalog) -> bool:
    """Tells whether `first_to_describe` would find any, without tracing their copies."""
    nodes = (node for node in catalog.nodes.values() if node.is_in_graph and is_editable(catalog, node))
    return any(not column.description for node in nodes for column in node.columns)


def is_editable(catalog: Catalog, node: Node) -> bool:
    """Tells whether the project's own files describe a node, unlike an installed package's or another system's."""
    return bool(node.project) and not catalog.is_installed(node) and not node.is_stub
