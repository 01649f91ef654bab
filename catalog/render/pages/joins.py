"""The "joins to" list of a table, with SQL to copy."""

import re
from collections.abc import Iterator

from catalog.enrich.warehouse.names import quoted_name, unquoted_spelling
from catalog.enrich.warehouse.reserved_words import RESERVED_WORDS
from catalog.model.nodes import Node
from catalog.query.join_counts import JoinCount, count_rows
from catalog.query.relationships import Columns, Join
from catalog.render.pages.diagram import diagram_of
from catalog.render.pages.links import NodeLink, links_of
from catalog.render.site import Site
from catalog.support.frozen import Frozen
from catalog.support.wording import counted

_MOST_JOINS = 30
_MOST_ADDED = 20


class JoinRow(Frozen, frozen=True):
    other: NodeLink
    own_columns: str
    other_columns: str
    words: str
    sql: str


class Joins(Frozen, frozen=True):
    rows: tuple[JoinRow, ...]
    more: int
    diagram: str


def joins_of(site: Site, node: Node) -> Joins | None:
    joins = sorted(site.query.relationships.joins_by_table.get(node.id, ()), key=lambda join: join.from_id != node.id)
    if not joins:
        return None
    rows = tuple(_row(site, node, join) for join in joins[:_MOST_JOINS])
    return Joins(rows, len(joins) - len(rows), diagram_of(site, node.id))


def _row(site: Site, node: Node, join: Join) -> JoinRow:
    ends = [(join.from_id, join.from_columns), (join.to_id, join.to_columns)]
    (_, own), (other_id, theirs) = ends if join.from_id == node.id else ends[::-1]
    count = count_rows(site.catalog, site.query.relationships, join, forward=join.from_id == node.id)
    other = site.catalog.nodes[other_id]
    sql = _sql(site, node, own, other, theirs) if site.settings.sql else ""
    return JoinRow(links_of(site).node(other_id), ", ".join(own), ", ".join(theirs), _in_words(count), sql)


def _in_words(count: JoinCount) -> str:
    if not count.is_at_most_one:
        words = "There may be several rows there for each row here"
    else:
        words = "One row there for each row here" if count.is_at_least_one else "At most one row there for each here"
    basis = " (declared, not tested)" if count.is_untested and count.is_at_most_one else ""
    return words + basis + (f": {', and '.join(count.doubts)}" if count.doubts else "")


def _sql(site: Site, node: Node, own: Columns, other: Node, theirs: Columns) -> str:
    if not (node.relation and other.relation and node.relation.quoted and other.relation.quoted):
        return ""
    adapter = site.catalog.project_of(node).adapter
    pairs = zip(own, theirs, strict=True)
    condition = " and ".join(f"a.{_spelt(node, a, adapter)} = b.{_spelt(other, b, adapter)}" for a, b in pairs)
    added = [
        column.name
        for column in other.columns
        if column.name not in theirs and not column.parent and column.in_warehouse is not False
    ]
    selected = ",\n  ".join(["a.*", *_selected(node, other, added[:_MOST_ADDED], adapter)])
    if len(added) > _MOST_ADDED:
        selected += f"\n  -- b has {counted(len(added) - _MOST_ADDED, 'more column')}"
    elif not other.is_catalogued:
        selected += "\n  -- b may have more columns"
    return f"select\n  {selected}\nfrom {node.relation.quoted} a\nleft join {other.relation.quoted} b on {condition}"


def _selected(node: Node, other: Node, names: list[str], adapter: str) -> Iterator[str]:
    """Selects columns of the other table, under a new name where this table has the same one."""
    own = {column.name.casefold() for column in node.columns}
    taken = own | {name.casefold() for name in names}
    for name in names:
        selected = f"b.{_spelt(other, name, adapter)}"
        if name.casefold() in own:
            alias = re.sub(r"\W", "_", f"{other.name}_{name}".lower(), flags=re.ASCII).lstrip("0123456789")
            while alias in taken:
                alias += "_2"
            taken.add(alias)
            selected += f" as {alias}"
        yield selected


def _spelt(table: Node, name: str, adapter: str) -> str:
    """Spells a column for a query. Quoted only where the warehouse would otherwise read something else."""
    if name.isascii() and name.isidentifier():
        folded = unquoted_spelling(name, adapter)
        name = name if table.is_catalogued else folded
        if name == folded and name.lower() not in RESERVED_WORDS:
            return name
    return quoted_name("", "", name, adapter)
