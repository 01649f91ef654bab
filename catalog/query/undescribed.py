"""Finds the columns to describe first: those whose description readers would meet most."""

from collections import Counter
from typing import NamedTuple

from catalog.enrich.lineage.descriptions import copy_sources
from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.nodes import Node
from catalog.query import Query
from catalog.query.favourites import finished_models
from catalog.query.usage import digits, queries_of

_Place = tuple[str, str]


class Undescribed(NamedTuple):
    node: Node
    column: Column
    covers: int
    """How many columns of listed tables a description here would reach. No column is counted twice."""
    covers_final: int
    """How many of those are in the tables that people are meant to query."""
    package: str
    """The installed package in whose YAML it must be described. Empty if the project's own can."""


def first_to_describe(catalog: Catalog, query: Query | None = None) -> list[Undescribed]:
    """Gives the undescribed columns, without those that would inherit a description from another in the list.

    Those whose copies are queried most come first, where that is known. Then come those that reach final tables, and
    among them the project's own come before its packages'.
    """
    final = {node.id for node in finished_models(query or Query(catalog))}
    origins: dict[_Place, _Place] = {}
    starts: dict[_Place, tuple[Node, Column, str]] = {}
    covers: Counter[_Place] = Counter()
    covers_final: Counter[_Place] = Counter()
    queries: Counter[_Place] = Counter()
    for node in map(catalog.nodes.__getitem__, catalog.graph.order):
        missing = [column for column in node.columns if not column.description]
        if not missing or not _is_described_in_dbt(node):
            continue
        copied, package = copy_sources(node), node.package if catalog.is_installed(node) else node.yaml_package
        for column in missing:
            place = node.id, column.name
            upstream = {origins.get(source) for source in copied.get(column.name, ())}
            origin = upstream.pop() if len(upstream) == 1 else None
            # The project's own copy of a package's column is the first place where the project can describe it.
            if node.listed and (not origin or (starts[origin][2] and not package)):
                origin, starts[place] = place, (node, column, package)
            # A description is inherited through a hidden table, but nobody is asked to describe that table.
            if origin:
                origins[place] = origin
                covers[origin] += node.listed
                covers_final[origin] += node.listed and node.id in final
                queries[origin] += queries_of(node, column.name)

    def rank(at: _Place) -> tuple[int, bool, bool, int, int, _Place]:
        return -digits(queries[at]), not covers_final[at], bool(starts[at][2]), -covers_final[at], -covers[at], at

    ranked = sorted(starts, key=rank)
    return [Undescribed(*starts[at][:2], covers[at], covers_final[at], starts[at][2]) for at in ranked]


def has_undescribed(catalog: Catalog) -> bool:
    """Tells whether `first_to_describe` would find any, without tracing their copies."""
    nodes = (node for node in catalog.nodes.values() if node.is_in_graph and node.listed and _is_described_in_dbt(node))
    return any(not column.description for node in nodes for column in node.columns)


def _is_described_in_dbt(node: Node) -> bool:
    return bool(node.project) and not node.is_stub


def is_editable(catalog: Catalog, node: Node) -> bool:
    """Tells whether the project's own files describe a node, unlike an installed package's or another system's."""
    return bool(node.project) and not catalog.is_installed(node) and not node.is_stub
