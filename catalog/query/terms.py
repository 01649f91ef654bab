"""The business terms of each table, metric and column."""

from catalog.model.catalog import Catalog
from catalog.model.details import TermDetails
from catalog.model.nodes import Node

TermsAt = dict[tuple[str, str], list[Node]]
"""By a node's id and a column's name, which is empty for the node itself."""


def terms_by_place(catalog: Catalog) -> TermsAt:
    found: TermsAt = {}
    for node in catalog.nodes.values():
        for place in node.details.places if isinstance(node.details, TermDetails) else ():
            found.setdefault((place.node_id, place.column), []).append(node)
    return found


def synonyms_of(node: Node) -> tuple[str, ...]:
    return node.details.synonyms if isinstance(node.details, TermDetails) else ()
