"""Entity diagrams: the keys and joins of each folder and each schema."""

from collections.abc import Iterator, Sequence

from catalog.model.addresses import RELATIONSHIPS, segment
from catalog.model.joins import Join
from catalog.query.join_counts import count_rows
from catalog.query.usage import rounded_down
from catalog.render.output import Page
from catalog.render.pages.diagram_layout import Drawing, draw
from catalog.render.pages.facets import folder_trail, schema_trail
from catalog.render.pages.links import Link, NodeLink, links_of
from catalog.render.pages.paging import Paging, paged
from catalog.render.site import Site, per_site
from catalog.support.frozen import Frozen
from catalog.support.wording import counted

_JOINS_PER_DIAGRAM = 30
_TARGET_ROWS = {(True, True): "one", (False, True): "one or none", (True, False): "one or more", (False, False): "many"}
"""By whether there is at least one, and whether there is at most one."""
_PROVEN_ROWS = {
    (True, True): "at most one each way", (False, True): "at most one in the second table",
    (True, False): "at most one in the first table", (False, False): "not known",
}  # fmt: skip
"""For an observed join, by whether a test proves its columns unique in the first table, and in the second."""


class JoinFact(Frozen, frozen=True):
    table: NodeLink
    columns: str
    target: NodeLink
    target_columns: str
    cardinality: str
    basis: str
    """Whether it is declared, and how many models and queries make it."""


class Diagram(Frozen, frozen=True):
    drawing: Drawing
    joins: tuple[JoinFact, ...]
    paging: Paging


class DiagramEntry(Frozen, frozen=True):
    link: Link
    facet: str
    joins: int


class Diagrams(Frozen, frozen=True):
    entries: tuple[DiagramEntry, ...]
    paging: Paging


def diagram_pages(site: Site) -> Iterator[Page]:
    entries = []
    for (facet, name), joins in _groups(site).items():
        entries.append(DiagramEntry(Link(name, _address(facet, name)), facet, len(joins)))
        yield from _pages(site, _address(facet, name), f"Relationships in {name}", joins)
    for table_id, joins in sorted(site.query.relationships.joins_by_table.items()):
        if diagram_of(site, table_id) == (own := _address("table", table_id)):
            yield from _pages(site, own, f"Relationships of {links_of(site).node(table_id).title}", joins)
    for path, shown, paging in paged(RELATIONSHIPS, entries):
        yield Page(path, "Relationships", "diagrams", Diagrams(shown, paging))


def diagram_of(site: Site, table_id: str) -> str:
    """Gives the page that draws all of a table's declared joins: a folder's if one does, and else one of its own.

    Most tables have some observed join, so those alone earn no page: the commonest one's folder stands in.
    """
    joins = site.query.relationships.joins_by_table[table_id]
    declared = [join for join in joins if join in site.query.relationships.declared]
    pages = {_pages_by_join(site)[join] for join in declared or joins[:1]}
    return pages.pop() if len(pages) == 1 else _address("table", table_id)


def _pages(site: Site, address: str, title: str, joins: Sequence[Join]) -> Iterator[Page]:
    for path, part, paging in paged(address, joins, _JOINS_PER_DIAGRAM):
        yield Page(path, title, "diagram", Diagram(draw(site, part), tuple(_fact(site, join) for join in part), paging))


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
    back, forth = (count_rows(site.catalog, site.query.relationships, join, forward=way) for way in (False, True))
    is_declared, models = join in site.query.relationships.declared, site.query.relationships.made_in.get(join)
    if is_declared:
        target = _TARGET_ROWS[forth.is_at_least_one, forth.is_at_most_one]
        cardinality = f"{'one' if back.is_at_most_one else 'many'} to {target}"
    else:
        cardinality = _PROVEN_ROWS[back.is_at_most_one, forth.is_at_most_one]
    places = [counted(len(models), "model")] if models else []
    if queries := site.query.relationships.queries.get(join):
        places.append(f"at least {counted(rounded_down(queries), 'query')}")
    observed = f"observed in {' and '.join(places)}" if places else ""
    basis = ", ".join(filter(None, ("declared" * is_declared, observed)))
    links = links_of(site)
    return JoinFact(
        links.node(join.from_id), ", ".join(join.from_columns),
        links.node(join.to_id), ", ".join(join.to_columns), cardinality, basis,
    )  # fmt: skip
