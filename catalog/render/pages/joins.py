"""The "joins to" list of a table, with SQL to copy."""

from catalog.enrich.warehouse.names import quoted_name, unquoted_spelling
from catalog.model.nodes import Node
from catalog.query.relationships import Columns, Join
from catalog.render.pages.diagram import diagram_of
from catalog.render.pages.links import NodeLink, links_of
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_MOST_JOINS = 30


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
    return Joins(rows, len(joins) - len(rows), diagram_of(site, joins[0]))


def _row(site: Site, node: Node, join: Join) -> JoinRow:
    ends = [(join.from_id, join.from_columns), (join.to_id, join.to_columns)]
    (_, own), (other_id, theirs) = ends if join.from_id == node.id else ends[::-1]
    if site.query.relationships.keys[other_id].is_unique(theirs):
        words = "One row there for each row here" if join.from_id == node.id else "At most one row there for each here"
    else:
        words = "There may be several rows there for each row here"
    other = site.catalog.nodes[other_id]
    sql = _sql(site, node, own, other, theirs) if site.settings.sql else ""
    return JoinRow(links_of(site).node(other_id), ", ".join(own), ", ".join(theirs), words, sql)


def _sql(site: Site, node: Node, own: Columns, other: Node, theirs: Columns) -> str:
    if not (node.relation and other.relation and node.relation.quoted and other.relation.quoted):
        return ""
    adapter = site.catalog.project_of(node).adapter
    pairs = zip(_spelt(node, own, adapter), _spelt(other, theirs, adapter), strict=True)
    condition = " and ".join(f"a.{left} = b.{right}" for left, right in pairs)
    return f"select *\nfrom {node.relation.quoted} a\nleft join {other.relation.quoted} b on {condition}"


def _spelt(table: Node, names: Columns, adapter: str) -> list[str]:
    """Spells columns for a query. Quoted only where the warehouse would otherwise read another name."""
    is_exact = bool(table.relation and table.relation.in_warehouse)
    return [
        name
        if name.isascii() and name.isidentifier() and (not is_exact or unquoted_spelling(name, adapter) == name)
        else quoted_name("", "", name, adapter)
        for name in names
    ]
