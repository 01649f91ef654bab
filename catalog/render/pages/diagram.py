"""Entity diagrams: the keys and joins of each folder and each schema."""

from collections.abc import Iterator, Sequence

from catalog.model.addresses import RELATIONSHIPS, segment
from catalog.query.relationships import Join
from catalog.render.output import Page
from catalog.render.pages.diagram_layout import Drawing, draw
from catalog.render.pages.facets import folder_trail, schema_trail
from catalog.render.pages.links import Link, NodeLink, links_of
from catalog.render.pages.paging import Paging, paged
from catalog.render.site import Site, per_site
from catalog.support.frozen import Frozen

_JOINS_PER_DIAGRAM = 30


class JoinFact(Frozen, frozen=True):
    table: NodeLink
    columns: str
    target: NodeLink
    target_columns: str
    cardinality: str


class Diagram(Frozen, frozen=True):
    drawing: Drawing
    joins: tuple[JoinFact, ...]
    paging: Paging


class Entry(Frozen, frozen=True):
    link: Link
    facet: str
    joins: int


class Diagrams(Frozen, frozen=True):
    entries: tuple[Entry, ...]
    paging: Paging


def diagram_pages(site: Site) -> Iterator[Page]:
    entries = []
    for (facet, name), joins in _groups(site).items():
        entries.append(Entry(Link(name, _address(facet, name)), facet, len(joins)))
        for path, part, paging in paged(_address(facet, name), joins, _JOINS_PER_DIAGRAM):
            facts = tuple(_fact(site, join) for join in part)
            yield Page(path, f"Relationships in {name}", "diagram", Diagram(draw(site, part), facts, paging))
    for path, shown, paging in paged(RELATIONSHIPS, entries):
        yield Page(path, "Relationships", "diagrams", Diagrams(shown, paging))


def diagram_of(site: Site, join: Join) -> str:
    """The page that draws this join."""
    return _pages_by_join(site)[join]


@per_site
def _groups(site: Site) -> dict[tuple[str, str], list[Join]]:
    """Groups the joins by folder and by schema. A join belongs where its foreign key is."""
    groups: dict[tuple[str, str], list[Join]] = {}
    for join in site.query.relationships.joins:
        table = site.catalog.nodes[join.from_id]
        groups.setdefault(("folder", "/".join(folder_trail(site.catalog, table))), []).append(join)
        if schema := ".".join(schema_trail(table)):
            groups.setdefault(("schema", schema), []).append(join)
    return dict(sorted(groups.items()))


@per_site
def _pages_by_join(site: Site) -> dict[Join, str]:
    return {
        join: path
        for (facet, name), joins in _groups(site).items()
        if facet == "folder"
        for path, part, _ in paged(_address(facet, name), joins, _JOINS_PER_DIAGRAM)
        for join in part
    }


def _address(facet: str, name: str) -> str:
    return f"browse/{facet}-relationships/{segment(name)}.html"


def _fact(site: Site, join: Join) -> JoinFact:
    def side(table_id: str, columns: Sequence[str], otherwise: str) -> str:
        return "one" if site.query.relationships.keys[table_id].is_unique(tuple(columns)) else otherwise

    links = links_of(site)
    cardinality = (
        f"{side(join.from_id, join.from_columns, 'many')} to {side(join.to_id, join.to_columns, 'one or more')}"
    )
    return JoinFact(
        links.node(join.from_id), ", ".join(join.from_columns),
        links.node(join.to_id), ", ".join(join.to_columns), cardinality,
    )  # fmt: skip
