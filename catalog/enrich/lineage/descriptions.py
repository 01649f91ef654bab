"""Gives an undescribed column the description of the column that it copies."""

from collections.abc import Iterable, Iterator

from catalog.enrich.lineage.casts import Casts
from catalog.model.columns import Column, ColumnRef
from catalog.model.lineage import Lineage
from catalog.model.nodes import Node
from catalog.support.frozen import replace

_Origin = tuple[Column, ColumnRef]
"""The column for which a description was written."""


def inherit_descriptions(tables: Iterable[Node]) -> Iterator[Node]:
    """Gives each undescribed copy of a column its description.

    `tables` come parents first. A description from YAML, however far upstream, beats a warehouse comment.
    """
    origins: dict[str, dict[str, _Origin]] = {}
    for node in map(Casts().with_conversions_marked, tables):
        copied = _copied_columns(node.lineage) if node.lineage else {}
        own = origins[node.id] = {}
        columns = []
        for column in node.columns:
            origin = None
            if not column.description or column.description_kind == "comment":
                origin = _agreed_origin(_sources(column, copied), origins)
            if origin and not (column.description and origin[0].description_kind == "comment"):
                own[column.name] = origin
                text, written_for = origin[0].description, origin[1]
                columns.append(
                    replace(column, description=text, description_kind="inherited", description_from=written_for)
                )
                continue
            if column.description:
                own[column.name] = column, ColumnRef(node.id, column.name)
            columns.append(column)
        yield replace(node, columns=tuple(columns))


def copy_sources(node: Node) -> dict[str, list[tuple[str, str]]]:
    """Gives, for each of a table's columns, the ids and the columns that it is nothing but a copy of."""
    copied = _copied_columns(node.lineage) if node.lineage else {}
    return {column.name: _sources(column, copied) for column in node.columns} if copied else {}


def _copied_columns(lineage: Lineage) -> dict[str, list[tuple[str, str]]]:
    """Gives the columns that are plain copies, each with the upstream columns that it copies."""
    copied: dict[str, list[tuple[str, str]]] = {}
    changed = {
        name for name, formula in lineage.formulas.items() if formula.origin != "columns" or formula.is_converted
    }
    for edge in lineage.edges:
        if edge.kind == "derived":
            changed.add(edge.to_column)
        elif edge.to_column:
            copied.setdefault(edge.to_column, []).append((edge.from_id, edge.from_column))
    for name in changed:
        copied.pop(name, None)
    return copied


def _sources(column: Column, copied: dict[str, list[tuple[str, str]]]) -> list[tuple[str, str]]:
    if not column.parent:
        return copied.get(column.name, [])
    holder, dot, field = column.name.partition(".")
    return [(node_id, name + dot + field) for node_id, name in copied.get(holder, ())]


def _agreed_origin(sources: list[tuple[str, str]], origins: dict[str, dict[str, _Origin]]) -> _Origin | None:
    """Finds the description that all of a column's sources share.

    Each branch of a union must say the same: a description of one branch says nothing about the others.
    """
    agreed = None
    for node_id, name in sources:
        origin = origins[node_id].get(name) if node_id in origins else None
        if not origin or (agreed and agreed[0].description.split() != origin[0].description.split()):
            return None
        agreed = agreed or origin
    return agreed
