"""What feeds a dashboard, a sheet or a visual: its datasets, the warehouse tables behind those, and their sources."""

from collections.abc import Iterable
from typing import NamedTuple

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.model.nouns import noun_of
from catalog.support.walking import walk


class Feeding(NamedTuple):
    ids: list[str]
    is_partial: bool
    """A selection or an audience hides something on the way, so there may be more."""


def inputs_of(catalog: Catalog, node: Node) -> Feeding:
    """Gives a node's parents. Sheets and visuals are parts of a dashboard, so what they read stands in their place."""
    nodes = catalog.nodes
    parts = walk([node.id], lambda id_: [one for one in nodes[id_].parents if nodes[one].traits.is_part])
    ids = dict.fromkeys(id_ for part in parts for id_ in nodes[part].parents if id_ not in parts)
    return Feeding(list(ids), _reads_hidden(catalog, parts))


def tables_behind(catalog: Catalog, node: Node) -> Feeding:
    """Gives the tables in the warehouse that it reads, itself or through datasets and metrics."""
    nodes = catalog.nodes

    def is_on_the_way(id_: str) -> bool:
        return nodes[id_].traits.is_consumer and noun_of(nodes[id_]) != "table"

    found = walk(node.parents, lambda id_: nodes[id_].parents if is_on_the_way(id_) else ())
    tables = sorted(id_ for id_ in found if noun_of(nodes[id_]) == "table")
    return Feeding(tables, _reads_hidden(catalog, [node.id, *filter(is_on_the_way, found)]))


def sources_behind(catalog: Catalog, node: Node) -> Feeding:
    """Gives dbt's sources upstream of it, at any distance."""
    upstream = catalog.graph.upstream([node.id])
    sources = sorted(id_ for id_ in upstream if catalog.nodes[id_].is_loaded)
    return Feeding(sources, _reads_hidden(catalog, upstream))


def _reads_hidden(catalog: Catalog, ids: Iterable[str]) -> bool:
    return any(catalog.nodes[id_].hidden_parents for id_ in ids)
