"""The lists of nodes, and the lists of those lists."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from catalog.model.addresses import BROWSE, facet_page, index_page, segment
from catalog.model.kinds import RANKS
from catalog.model.nodes import Node
from catalog.model.nouns import heading_of, label_of
from catalog.render.output import File, Page, data_file
from catalog.render.pages.facets import FACET_NAMES, Groups, facet_link, folder_links, groups_of, schema_trail
from catalog.render.pages.links import Link, NodeLink, links_of
from catalog.render.pages.neighbours import MOST_LISTED, users_page
from catalog.render.pages.paging import ROWS_PER_PAGE, Paging, paged
from catalog.render.pages.tree import open_levels
from catalog.render.run_data import listed_statuses
from catalog.render.site import Site, per_site
from catalog.support.frozen import Frozen, replace
from catalog.support.markdown import summary

_MOST_CHOICES = 100
_MOST_ON_OVERVIEW = 24
_KIND_MEANINGS = {
    "model": "A model is a table or a view that dbt builds from other tables, usually with one SQL query.",
    "source": "A source is a table of raw data. Another system loads it into the warehouse, and dbt only reads it.",
    "seed": "A seed is a small table, such as a list of countries, that is kept as a CSV file in the dbt project.",
    "snapshot": "A snapshot is a table that keeps the history of another table's rows, with the dates of each version.",
    "exposure": "These are the dashboards, reports and programs that use the data. dbt calls them exposures.",
    "metric": "A metric is a figure with one agreed definition, such as net revenue.",
    "semantic_model": "A semantic model says which of a table's columns metrics can add up, group by and join on.",
    "saved_query": "A saved query is a set of metrics, with the groups and filters by which they are reported.",
    "analysis": "An analysis is a SQL query that is kept in the dbt project, but builds no table.",
    "function": "A function is a calculation that dbt installs in the warehouse, for queries to call.",
    "macro": "A macro is a piece of SQL that is written once and used in many models.",
    "doc": "A doc block is a text that is written once and used in many descriptions.",
}
"""dbt's words, for a reader who has never seen dbt."""


class IndexRow(Frozen, frozen=True):
    link: NodeLink
    kind: str
    summary: str
    owner: str
    tags: tuple[str, ...]
    has_health: bool
    is_deprecated: bool
    is_certified: bool


class IndexLink(Frozen, frozen=True):
    link: Link
    count: int


class Index(Frozen, frozen=True):
    crumbs: tuple[Link, ...]
    lead: str = ""
    overview: str = ""
    groups: tuple[IndexLink, ...] = ()
    rows: tuple[IndexRow, ...] = ()
    total: int = 0
    paging: Paging = Paging(1, 1, "", "")
    choices: dict[str, tuple[str, ...]] = {}
    """What the rows can be filtered by."""
    data: str = ""
    """The data file with every row, which is loaded when the reader first sorts or filters."""
    tree: str = ""
    has_owners: bool = False
    has_tags: bool = False


class Facet(Frozen, frozen=True):
    link: Link
    groups: tuple[IndexLink, ...]
    more: int


def index_pages(site: Site, facet: str) -> Iterator[Page | File]:
    groups = groups_of(site)[facet]
    if not groups:
        return
    top = (Link("Browse", BROWSE),)
    for path, part, paging in paged(facet_page(facet), _groups(site, facet, groups)):
        yield Page(path, FACET_NAMES[facet][1], "index", Index(top, groups=part, paging=paging))
    subfolders: dict[str, list[str]] = {}
    for value in groups if facet == "folder" else ():
        subfolders.setdefault(value.rpartition("/")[0], []).append(value)
    for value in groups:
        yield from _index(site, facet, value, subfolders.get(value, []))


def browse_page(site: Site) -> Iterator[Page]:
    facets = []
    for facet, groups in groups_of(site).items():
        values = [value for value in groups if facet != "folder" or value.count("/") < 2]
        if facet == "folder":
            values.sort(key=lambda value: min(RANKS[node.kind] for node in _members(site)["folder"][value]))
        if shown := _groups(site, facet, values[:_MOST_ON_OVERVIEW]):
            facets.append(Facet(Link(FACET_NAMES[facet][1], facet_page(facet)), shown, len(groups) - len(shown)))
    yield Page(BROWSE, "Browse", "browse", tuple(facets))


def users_pages(site: Site) -> Iterator[Page | File]:
    """Lists all that uses a macro or a table, where its own page cannot."""
    for node in site.catalog.nodes.values():
        if len(users := site.query.users(node)) > MOST_LISTED:
            link = links_of(site).node(node.id)
            top = Index((Link(link.title, link.path),))
            rows = sorted(map(_rows(site).__getitem__, users), key=lambda row: row.link.title.casefold())
            yield from _listing(
                site, users_page(node.id), f"What uses {link.title}", top, rows, f"users/{segment(node.id)}"
            )


def _index(site: Site, facet: str, value: str, subfolders: list[str]) -> Iterator[Page | File]:
    nodes = _members(site)[facet][value]
    trail = tuple(value.split("/")) if facet == "folder" else ()
    overviews = (project.package_overviews.get(value, "") for project in site.catalog.projects.values())
    top = Index(
        crumbs=(
            Link("Browse", BROWSE),
            Link(FACET_NAMES[facet][1], facet_page(facet)),
            *folder_links(site, trail[:-1]),
        ),
        lead=_KIND_MEANINGS.get(value, "") if facet == "kind" else "",
        overview=next(filter(None, overviews), "") if facet == "package" else "",
        groups=_groups(site, facet, subfolders[:ROWS_PER_PAGE], short=True),
        tree=open_levels(trail, schema_trail(nodes[0]) if facet == "schema" else ()),
    )
    title, rows = heading_of(nodes) if facet == "kind" else value, [_rows(site)[node.id] for node in nodes]
    yield from _listing(site, index_page(facet, value), title, top, rows, f"{facet}/{segment(value)}")


def _listing(
    site: Site, address: str, title: str, top: Index, rows: list[IndexRow], data_name: str
) -> Iterator[Page | File]:
    """Makes the pages and the data of one list. `top` holds what stands above its rows."""
    whole = replace(
        top,
        total=len(rows),
        choices=_choices(rows),
        data=f"index/{data_name}" if len(rows) > 1 else "",
        has_owners=any(row.owner for row in rows),
        has_tags=any(row.tags for row in rows),
    )
    if whole.data:
        yield data_file(whole.data, [_as_data(row) for row in rows])
    for path, part, paging in paged(address, rows):
        yield Page(path, title, "index", replace(whole, rows=part, paging=paging))
        if whole.data:
            yield listed_statuses(site, path, (row.link.path for row in part if row.has_health))


def _groups(site: Site, facet: str, values: Iterable[str], short: bool = False) -> tuple[IndexLink, ...]:
    def title(value: str) -> str:
        return heading_of(members[value]) if facet == "kind" else value.rpartition("/")[2] if short else value

    members = _members(site)[facet]
    return tuple(IndexLink(facet_link(site, facet, value, title(value)), len(members[value])) for value in values)


@per_site
def _members(site: Site) -> Groups:
    """Gives the nodes under each value of each facet. A folder also holds what its subfolders do."""
    groups = groups_of(site)
    folders: dict[str, list[Node]] = {folder: [] for folder in groups["folder"]}
    held = ((node, folder) for folder, nodes in groups["folder"].items() for node in nodes)
    for node, own_folder in sorted(held, key=lambda pair: (pair[0].title.casefold(), pair[0].id)):
        folder = own_folder
        while folder in folders:
            folders[folder].append(node)
            folder = folder.rpartition("/")[0]
    return groups | {"folder": folders}


@per_site
def _rows(site: Site) -> dict[str, IndexRow]:
    links = links_of(site)
    return {
        node.id: IndexRow(
            links.node(node.id),
            label_of(node),
            summary(node.description),
            node.owner_label,
            node.tags,
            has_health=node.traits.is_main,
            is_deprecated=bool(node.deprecation_date),
            is_certified=node.is_certified,
        )
        for node in site.catalog.nodes.values()
    }


def _as_data(row: IndexRow) -> tuple[object, ...]:
    link = row.link
    health = link.health if row.has_health else ""
    cells = link.title, link.path, link.layer or row.kind, link.colour, row.summary, row.owner, health, row.tags
    return (*cells, row.is_deprecated, row.is_certified) if row.is_deprecated or row.is_certified else cells


def _choices(rows: Sequence[IndexRow]) -> dict[str, tuple[str, ...]]:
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
