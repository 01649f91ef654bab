"""Finds what an anomaly affects: all that is downstream of its table, or only what reads its column."""

from collections.abc import Iterable, Iterator, Set
from functools import cache
from typing import NamedTuple

from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.details import SemanticModelDetails
from catalog.model.history import Anomaly
from catalog.model.uses import EFFECTS, Use, Uses
from catalog.support.walking import walk

_OF_ONE_COLUMN = ("nulls", "categories", "average", "day average")
"""Duplicates are not among them: they mean repeated rows, which change the sum of every column."""


class Affected(NamedTuple):
    columns: Set[ColumnRef]
    """The unusual columns, and those that are made from them."""
    nodes: Set[str]
    """The nodes that hold or use one of those columns."""
    whole: Set[str]
    """Those among them whose rows may have changed. All that is downstream of these is affected too, and not listed."""


def has_unusual_columns(catalog: Catalog) -> bool:
    """Tells whether health needs column lineage, to find what an anomaly affects."""
    return any(one.kind in _OF_ONE_COLUMN for found in anomalies_by_table(catalog).values() for one in found)


def anomalies_by_table(catalog: Catalog) -> dict[str, tuple[Anomaly, ...]]:
    patterns = catalog.history.patterns if catalog.history else {}
    return {id_: pattern.anomalies for id_, pattern in patterns.items() if pattern.anomalies}


class Readers:
    """Follows the steps that `impact` follows. What cannot be traced counts as reading every column."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._uses = catalog, Uses(catalog)
        self._by_column = cache(self._uses.by_column)
        self._of_any_column = cache(lambda node_id: set(self._reading_any_column(node_id)))

    def affected_by(self, node_id: str, anomalies: Iterable[Anomaly]) -> Affected:
        anomalies = list(anomalies)
        starts = [ColumnRef(node_id, one.column) for one in anomalies]
        listed = {column.name for column in self._catalog.nodes[node_id].columns}
        if not all(one.kind in _OF_ONE_COLUMN and one.column in listed for one in anomalies):
            return Affected(set(), {node_id}, {node_id})
        columns = walk(starts, lambda ref: (ColumnRef(u.node_id, u.column) for u in self._uses_of(ref) if u.column))
        nodes = {ref.node_id for ref in columns}
        whole = {reader for id_ in nodes for reader in self._of_any_column(id_)}
        for use in (use for ref in columns for use in self._uses_of(ref)):
            if EFFECTS[use.kind] in ("rows", "untraced"):
                whole.add(use.node_id)
            elif isinstance(self._catalog.nodes[use.node_id].details, SemanticModelDetails):
                nodes.add(use.node_id)
        return Affected(columns.keys(), nodes | whole, whole)

    def _uses_of(self, column: ColumnRef) -> list[Use]:
        return self._by_column(column.node_id).get(column.column, [])

    def _reading_any_column(self, node_id: str) -> Iterator[str]:
        unnamed = {use.node_id for use in self._uses.of_every_column(node_id)}
        for child in map(self._catalog.nodes.__getitem__, self._catalog.graph.children(node_id)):
            if child.id in unnamed or child.traits.is_job or (child.is_table and not child.lineage):
                yield child.id
