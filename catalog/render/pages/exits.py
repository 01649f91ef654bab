"""The part of the Sensitive data page that says where the data leaves the warehouse: in visuals, and through jobs."""

from collections.abc import Mapping, Set

from catalog.model.nodes import Node
from catalog.render.pages.links import Capped, ColumnLink, NodeLink, links_of, type_in_words
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_MOST_ROWS = 200
_MOST_LINKS = 10

Held = Mapping[str, Set[str] | None]
"""By a table's id, the columns that hold or may hold sensitive data. None means that any of its columns may."""


class Exit(Frozen, frozen=True):
    reader: NodeLink
    type: str
    columns: tuple[ColumnLink, ...]
    more: int
    may_read: Capped
    """The sensitive tables that it reads, where it is not known which columns it takes."""
    leads_to: Capped
    """A visual's dashboards, or what a job writes."""


class Exits(Frozen, frozen=True):
    rows: tuple[Exit, ...]
    more: int


def exits_of(site: Site, held: Held) -> tuple[Exits, Exits]:
    """Gives the visuals that show the data, and the jobs that read it."""
    nodes = site.catalog.nodes
    readers = [nodes[id_] for id_ in {child for id_ in held for child in site.query.children(id_)}]
    readers.sort(key=lambda node: (node.title, node.id))

    def listed(chosen: list[Node]) -> Exits:
        rows = [row for node in chosen if (row := _exit(site, node, held))]
        return Exits(tuple(rows[:_MOST_ROWS]), len(rows[_MOST_ROWS:]))

    return listed([one for one in readers if one.traits.is_part]), listed([one for one in readers if one.traits.is_job])


def _exit(site: Site, reader: Node, held: Held) -> Exit | None:
    links, is_job = links_of(site), reader.traits.is_job
    columns: dict[tuple[str, str], None] = {}
    unknown = []
    for id_ in (id_ for id_ in reader.parents if id_ in held):
        edges, names = site.query.columns.between(id_, reader.id), held[id_]
        if (reader.lineage and reader.lineage.may_hide_uses) or (is_job and not edges):
            unknown.append(id_)
        for edge in edges:
            # A sheet's controls list the values that they filter by.
            takes_values = is_job or edge.to_column or (reader.kind == "sheet" and edge.kind != "mention")
            if takes_values and (names is None or edge.from_column in names):
                columns[id_, edge.from_column] = None
    if not columns and not unknown:
        return None
    dashboards = [one.id for one in site.query.shown.dashboards_of(reader.id)]
    return Exit(
        reader=links.node(reader.id),
        type=" ".join(filter(None, (reader.provenance.system if reader.provenance else "", type_in_words(reader)))),
        columns=tuple(links.column(*one) for one in list(columns)[:_MOST_LINKS]),
        more=max(0, len(columns) - _MOST_LINKS),
        may_read=links.capped(unknown, _MOST_LINKS),
        leads_to=links.capped(sorted(site.query.children(reader.id)) if is_job else dashboards, _MOST_LINKS),
    )
