"""The lists of nodes, and the lists of those lists."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from catalog.model.addresses import BROWSE, facet_page, index_page, segment
from catalog.model.kinds import KINDS
from catalog.render.output import File, Page, data_file
from catalog.render.pages.facets import FACET_NAMES, facet_link, folder_links, groups_of, schema_trail
from catalog.render.pages.links import Link, NodeLink, links_of
from catalog.render.pages.paging import ROWS_PER_PAGE, Paging, paged
from catalog.render.pages.tree import open_levels
from catalog.render.site import Site, per_site
from catalog.support.frozen import Frozen
from catalog.support.markdown import summary

_MOST_CHOICES = 100
_MOST_ON_OVERVIEW = 24


class Row(Frozen, frozen=True):
    link: NodeLink
    kind: str
    summary: str
    owner: str
    tags: tuple[str, ...]
    has_health: bool


class Group(Frozen, frozen=True):
    link: Link
    count: int


class Index(Frozen, frozen=True):
    crumbs: tuple[Link, ...]
    overview: str
    groups: tuple[Group, ...]
    rows: tuple[Row, ...]
    total: int
    paging: Paging
    choices: dict[str, tuple[str, ...]] = {}
    """What the rows can be filtered by."""
    data: str = ""
    """The data file with every row, which is loaded when the reader first sorts or filters."""
    tree: str = ""
    has_owners: bool = False
    has_tags: bool = False


class Facet(Frozen, frozen=True):
    link: Link
    groups: tuple[Group, ...]
    more: int


def index_pages(site: Site, facet: str) -> Iterator[Page | File]:
    groups = groups_of(site)[facet]
    if not groups:
        return
    top = (Link("Browse", BROWSE),)
    for path, part, paging in paged(facet_page(facet), _groups(site, facet, groups)):
        yield Page(path, FACET_NAMES[facet][1], "index", Index(top, "", part, (), 0, paging))
    subfolders: dict[str, list[str]] = {}
    for value in groups if facet == "folder" else ():
        subfolders.setdefault(value.rpartition("/")[0], []).append(value)
    for value in groups:
        yield from _index(site, facet, value, subfolders.get(value, []))


def browse_page(site: Site) -> Iterator[Page]:
    facets = []
    for facet, groups in groups_of(site).items():
        values = [value for value in groups if facet != "folder" or value.count("/") < 2]
        if shown := _groups(site, facet, values[:_MOST_ON_OVERVIEW]):
            facets.append(Facet(Link(FACET_NAMES[facet][1], facet_page(facet)), shown, len(groups) - len(shown)))
    yield Page(BROWSE, "Browse", "browse", tuple(facets))


def _index(site: Site, facet: str, value: str, subfolders: list[str]) -> Iterator[Page | File]:
    nodes = groups_of(site)[facet][value]
    rows = [_rows(site)[node.id] for node in nodes]
    title = KINDS[value].plural if facet == "kind" else value
    trail = tuple(value.split("/")) if facet == "folder" else ()
    crumbs = (Link("Browse", BROWSE), Link(FACET_NAMES[facet][1], facet_page(facet)), *folder_links(site, trail[:-1]))
    overviews = (project.package_overviews.get(value, "") for project in site.catalog.projects.values())
    overview = next(filter(None, overviews), "") if facet == "package" else ""
    groups = _groups(site, facet, subfolders[:ROWS_PER_PAGE], short=True)
    data = f"index/{facet}/{segment(value)}" if len(rows) > 1 else ""
    if data:
        yield data_file(data, [_as_data(row) for row in rows])
    choices = _choices(rows)
    tree = open_levels(trail, schema_trail(nodes[0]) if facet == "schema" else ())
    has_owners, has_tags = any(row.owner for row in rows), any(row.tags for row in rows)
    for path, part, paging in paged(index_page(facet, value), rows):
        model = Index(
            crumbs=crumbs,
            overview=overview,
            groups=groups,
            rows=part,
            total=len(rows),
            paging=paging,
            choices=choices,
            data=data,
            tree=tree,
            has_owners=has_owners,
            has_tags=has_tags,
        )
        yield Page(path, title, "index", model)


def _groups(site: Site, facet: str, values: Iterable[str], short: bool = False) -> tuple[Group, ...]:
    def title(value: str) -> str:
        return KINDS[value].plural if facet == "kind" else value.rpartition("/")[2] if short else value

    sizes = _sizes(site)[facet]
    return tuple(Group(facet_link(site, facet, value, title(value)), sizes[value]) for value in values)


@per_site
def _sizes(site: Site) -> dict[str, Counter[str]]:
    """Counts the nodes under each value of each facet. A folder counts what its subfolders hold."""
    groups = groups_of(site)
    sizes = {facet: Counter({value: len(nodes) for value, nodes in groups[facet].items()}) for facet in groups}
    for folder in reversed(groups["folder"]):
        sizes["folder"][folder.rpartition("/")[0]] += sizes["folder"][folder]
    return sizes


@per_site
def _rows(site: Site) -> dict[str, Row]:
    links = links_of(site)
    return {
        node.id: Row(
            links.node(node.id),
            node.traits.label,
            summary(node.description),
            node.owner,
            node.tags,
            has_health=node.traits.is_main,
        )
        for node in site.catalog.nodes.values()
    }


def _as_data(row: Row) -> tuple[object, ...]:
    link = row.link
    health = link.health if row.has_health else ""
    return link.title, link.path, link.layer or row.kind, link.colour, row.summary, row.owner, health, row.tags


def _choices(rows: Sequence[Row]) -> dict[str, tuple[str, ...]]:
    counts = {
        "layer": Counter(row.link.layer or row.kind for row in rows),
        "owner": Counter(row.owner for row in rows if row.owner),
        "tag": Counter(tag for row in rows for tag in row.tags),
        "health": Counter(row.link.health for row in rows if row.has_health),
    }
    return {
        name: tuple(sorted(value for value, _ in count.most_common(_MOST_CHOICES)))
        for name, count in counts.items()
        if len(count) > 1 or 0 < count.total() < len(rows)
    }
