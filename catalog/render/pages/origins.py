"""Where each column of a table comes from, in words, and whether it has a path to follow."""

from catalog.model.lineage import Formula
from catalog.model.nodes import Node
from catalog.render.pages.links import ColumnLink, Links
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_MOST_SOURCES = 6
_ORIGINS = {
    "copy": "Copied from",
    "rename": "Renamed from",
    "derived": "Made from",
    "constant": "A constant, not read from any column",
    "rows": "Counted from rows, not read from any column",
    "dbt": "Added by dbt",
    "outside": "From a table outside dbt",
    "self": "Carried over from this table's earlier rows",
    "stale": "Not made by the current SQL",
    "hidden": "From a table that is not in this catalog",
    "unknown": "Origin unknown",
}


class Origin(Frozen, frozen=True):
    words: str
    is_unknown: bool
    sources: tuple[ColumnLink, ...]
    """A plain copy has the same name there, so its links name only the table."""
    more: int
    expression: str


def origins_of(links: Links, node: Node) -> dict[str, Origin]:
    lineage = node.lineage
    if not lineage or lineage.status == "untraced":
        return {}
    sources: dict[str, list[tuple[str, str]]] = {}
    kinds: dict[str, str] = {}
    for edge in lineage.edges:
        if edge.to_column:
            sources.setdefault(edge.to_column, []).append((edge.from_id, edge.from_column))
            kinds[edge.to_column] = edge.kind if kinds.get(edge.to_column, edge.kind) == edge.kind else "derived"
    origins = {}
    plain = Formula("columns")
    for column in node.columns:
        formula, inputs = lineage.formulas.get(column.name, plain), sources.get(column.name, [])
        if not inputs and formula.origin == "columns" and (column.parent or column.in_warehouse is False):
            continue
        kind = kinds.get(column.name) or ("unknown" if formula.origin == "columns" else formula.origin)
        is_incomplete = bool(inputs) and formula.origin in ("unknown", "outside", "hidden")
        shown = tuple(links.column(id_, name, is_named=kind != "copy") for id_, name in inputs[:_MOST_SOURCES])
        words = "Made in part from" if is_incomplete else _ORIGINS[kind]
        origins[column.name] = Origin(words, kind == "unknown", shown, len(inputs) - len(shown), formula.expression)
    return origins


def columns_with_paths(site: Site, node: Node, origins: dict[str, Origin]) -> set[str]:
    """Those that come from another column, or that something here may use."""
    names = {column.name for column in node.columns} if node.is_table else set()
    alone = {name for name in names if name not in origins or not origins[name].sources}
    return names - site.query.unused(node.id, alone)
