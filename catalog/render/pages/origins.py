"""Where each column of a table comes from, in words, and whether it has a path to follow."""

from catalog.model.lineage import Formula
from catalog.model.nodes import Node
from catalog.render.pages.links import ColumnLink, links_of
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


def origins_of(site: Site, node: Node) -> dict[str, Origin]:
    lineage = node.lineage
    if not lineage or lineage.status == "untraced":
        return {}
    links, by_column = links_of(site), site.query.columns.sources_in(node.id)
    origins = {}
    plain = Formula("columns")
    for column in node.columns:
        formula, inputs = lineage.formulas.get(column.name, plain), by_column.get(column.name, [])
        if not inputs and formula.origin == "columns" and (column.parent or column.in_warehouse is False):
            continue
        kinds: set[str] = {edge.kind for edge in inputs}
        kinds = kinds or {"unknown" if formula.origin == "columns" else formula.origin}
        kind = kinds.pop() if len(kinds) == 1 else "derived"
        is_incomplete = bool(inputs) and formula.origin in ("unknown", "outside", "hidden")
        shown = tuple(
            links.column(one.from_id, one.from_column, is_named=kind != "copy") for one in inputs[:_MOST_SOURCES]
        )
        words = "Made in part from" if is_incomplete else _ORIGINS[kind]
        origins[column.name] = Origin(words, kind == "unknown", shown, len(inputs) - len(shown), formula.expression)
    return origins


def columns_with_paths(site: Site, node: Node, origins: dict[str, Origin]) -> set[str]:
    """Those that come from another column, or that something here may use."""
    names = {column.name for column in node.columns} if node.is_table or node.lineage else set()
    alone = {name for name in names if name not in origins or not origins[name].sources}
    if not alone or any(site.query.uses.of_every_column(node.id)):
        return names
    return names - alone.difference(site.query.uses.by_column(node.id))
