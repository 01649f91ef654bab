"""Finds the columns whose own values someone has listed: by `show_values`, or in an `accepted_values` test."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from catalog.enrich.lineage.sensitivity import marks
from catalog.model.catalog import Catalog
from catalog.model.columns import Column, ColumnRef
from catalog.model.nodes import Node

SHOW_VALUES = "show_values"
_WRITES_ROWS = re.compile(r"\b(?:update\s.+\sset\s|(?:insert|merge)\s+(?:into|overwrite)\b)", re.IGNORECASE | re.DOTALL)


class Listing(NamedTuple):
    only: tuple[str, ...] | None = None
    """The values that may be shown. None for any."""


def show_values(column: Column) -> bool | None:
    """Gives what the column's own `meta` says, or None if it says nothing. Only a clear yes lists it."""
    if marks((), column.meta, [SHOW_VALUES]) == ():
        return None
    return str(column.meta.get(SHOW_VALUES)).strip().lower() in ("true", "yes")


def listed_columns(catalog: Catalog) -> dict[ColumnRef, Listing]:
    """Gives the listed columns, and the copies that inherit a listing."""
    accepted: dict[ColumnRef, list[str]] = {}
    for test in catalog.tests.values():
        if test.accepted_values and len(test.columns) == 1:
            accepted.setdefault(ColumnRef(test.table_id, test.columns[0]), []).extend(test.accepted_values)
    listed: dict[ColumnRef, Listing] = {}
    for node in map(catalog.nodes.__getitem__, catalog.graph.order):
        # Lineage does not see what a hook puts into the table.
        may_inherit = not _WRITES_ROWS.search(_hooks_of(node))
        for column in node.columns:
            ref = ColumnRef(node.id, column.name)
            said = show_values(column) if column.meta else None
            if said:
                listed[ref] = Listing()
            elif said is None and ref in accepted:
                listed[ref] = Listing(tuple(dict.fromkeys(accepted[ref])))
            elif said is None and listed and may_inherit:
                origins = [listed.get(origin) for origin in _copied_from(catalog, node, ref)]
                if inherited := _inherited(origins):
                    listed[ref] = inherited
    return listed


def _hooks_of(node: Node) -> str:
    hooks = node.config.get("post-hook")
    return "\n".join(
        str(hook.get("sql") if isinstance(hook, Mapping) else hook)
        for hook in (hooks if isinstance(hooks, list | tuple) else [hooks or ""])
    )


def _copied_from(catalog: Catalog, node: Node, ref: ColumnRef) -> list[ColumnRef]:
    """Gives the columns that this one copies, one for each branch of a union. Empty if it is not a plain copy."""
    lineage, edges = node.lineage, catalog.column_graph.sources(ref)
    if not lineage or lineage.status != "traced" or lineage.direct_tables:
        return []
    if any(edge.kind == "derived" for edge in edges) or any(to == ref.column for _, to in lineage.carried):
        return []
    return [ColumnRef(edge.from_id, edge.from_column) for edge in edges]


def _inherited(origins: Sequence[Listing | None]) -> Listing | None:
    listings = [one for one in origins if one is not None]
    if not listings or len(listings) < len(origins):
        return None
    if all(one.only is None for one in listings):
        return Listing()
    return Listing(tuple(dict.fromkeys(value for one in listings for value in one.only or ())))
