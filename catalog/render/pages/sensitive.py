"""The page that shows where sensitive data goes, where it may go unseen, and what else looks personal."""

from collections.abc import Iterator

from catalog.enrich.lineage.sensitivity import marks
from catalog.model.addresses import SENSITIVE, explorer_page
from catalog.model.columns import ColumnRef, Sensitivity
from catalog.model.nodes import Node
from catalog.model.nouns import counted_by_noun
from catalog.query.personal import Personal
from catalog.render.output import Page
from catalog.render.pages.exits import Exits, Held, exits_of
from catalog.render.pages.links import Capped, ColumnLink, NodeLink, links_of
from catalog.render.pages.paging import Paging, paged
from catalog.render.pages.suggestions import SuggestedTable, suggested_tables
from catalog.render.pages.whole_marks import ReachedTable, follow_whole_marks
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_TABLES_PER_PAGE = 50
_MOST_COLUMNS = 100
_MOST_STEPS = 5
_MOST_LINKS = 20
_MOST_BLIND_SPOTS = 200


class SensitiveColumn(Frozen, frozen=True):
    name: str
    link: ColumnLink
    labels: tuple[str, ...]
    is_inherited: bool
    path: tuple[ColumnLink, ...]
    """The upstream columns that the mark came through. The first is the marked one, unless `path_is_cut`."""
    path_is_cut: bool
    explorer: str


class SwitchedOff(Frozen, frozen=True):
    link: ColumnLink
    made_of: tuple[ColumnLink, ...]
    """The sensitive columns whose mark stops here."""
    explorer: str


class SensitiveTable(Frozen, frozen=True):
    table: NodeLink
    columns: tuple[SensitiveColumn, ...]
    more: int
    dashboards: Capped


class BlindSpot(Frozen, frozen=True):
    table: NodeLink
    reason: str
    reads: Capped
    feeds: Capped


class SensitiveOverview(Frozen, frozen=True):
    dashboards: Capped
    blind_spots: tuple[BlindSpot, ...]
    more_blind_spots: int
    marked_tables: Capped
    visuals: Exits
    jobs: Exits


class SensitivePage(Frozen, frozen=True):
    labels: tuple[str, ...]
    marked: int
    inherited: int
    table_count: int
    holders: str
    """What holds sensitive columns, in words, such as `6 tables and 1 dataset`."""
    overview: SensitiveOverview | None
    """On the first page only."""
    tables: tuple[SensitiveTable, ...]
    reached_count: int
    reached_in_words: str
    reached: tuple[ReachedTable, ...]
    """What may hold the data of a table that is marked as a whole."""
    suggested_count: int
    suggested: tuple[SuggestedTable, ...]
    switched_off: tuple[SwitchedOff, ...]
    paging: Paging


def sensitive_pages(site: Site) -> Iterator[Page]:
    catalog = site.catalog
    found = {
        ColumnRef(node.id, column.name): column.sensitivity
        for node in catalog.tables()
        for column in node.columns
        if column.sensitivity
    }
    layers = catalog.layer_positions()
    holders = [catalog.nodes[id_] for id_ in {ref.node_id for ref in found}]
    holders.sort(key=lambda node: (layers.get(node.layer, len(layers)), node.title, node.id))
    inherited = sum(mark.inherited for mark in found.values())
    marked = _marked_tables(site)
    reached, dashboards, held = follow_whole_marks(site) if marked else ([], set(), {})
    overview = _overview(site, holders, marked, dashboards, held)
    personal = Personal(catalog, site.settings.lineage.sensitive)
    switched_off = (_switched_off(site, ref, found) for ref in personal.switched_off)
    suggested = suggested_tables(site, personal)
    reached_in_words = counted_by_noun(catalog.nodes[id_] for id_ in held)
    items = [*holders, *reached, *suggested, *sorted(switched_off, key=lambda one: not one.made_of)]
    for path, shown, paging in paged(SENSITIVE, items, _TABLES_PER_PAGE):
        model = SensitivePage(
            labels=site.settings.lineage.sensitive,
            marked=len(found) - inherited,
            inherited=inherited,
            table_count=len(holders),
            holders=counted_by_noun(holders),
            overview=overview if path == SENSITIVE else None,
            tables=tuple(_table(site, node, found) for node in shown if isinstance(node, Node)),
            reached_count=len(reached),
            reached_in_words=reached_in_words,
            reached=tuple(item for item in shown if isinstance(item, ReachedTable)),
            suggested_count=len(personal.suggestions),
            suggested=tuple(item for item in shown if isinstance(item, SuggestedTable)),
            switched_off=tuple(item for item in shown if isinstance(item, SwitchedOff)),
            paging=paging,
        )
        yield Page(path, "Sensitive data", "sensitive", model)


def _marked_tables(site: Site) -> list[str]:
    """Gives the ids of the tables that are marked as sensitive as a whole."""
    return [node.id for node in site.catalog.tables() if marks(node.tags, node.meta, site.settings.lineage.sensitive)]


def _overview(
    site: Site, holders: list[Node], marked: list[str], dashboards: set[str], by_whole_marks: Held
) -> SensitiveOverview:
    links, nodes = links_of(site), site.catalog.nodes
    holding = {node.id for node in holders} | set(marked)
    spots = site.query.unseen_reads(holding)
    held = {**dict.fromkeys(marked), **by_whole_marks}
    for node in holders:
        if (names := held.get(node.id, set())) is not None:
            held[node.id] = names | {column.name for column in node.columns if column.sensitivity}
    return SensitiveOverview(
        links.capped(sorted(dashboards.union(*(_dashboards(site, node) for node in holders))), _MOST_BLIND_SPOTS),
        tuple(
            BlindSpot(
                links.node(id_),
                lineage.reason.replace("`", ""),
                links.capped(spots[id_], _MOST_LINKS),
                links.capped(sorted(site.query.children(id_)), _MOST_LINKS),
            )
            for id_ in sorted(spots)[:_MOST_BLIND_SPOTS]
            if (lineage := nodes[id_].lineage)
        ),
        max(0, len(spots) - _MOST_BLIND_SPOTS),
        links.capped(marked, _MOST_BLIND_SPOTS),
        *exits_of(site, held),
    )


def _switched_off(site: Site, ref: ColumnRef, found: dict[ColumnRef, Sensitivity]) -> SwitchedOff:
    links = links_of(site)
    inputs = [one for one in site.query.columns.made_of(ref) if one in found][:_MOST_LINKS]
    made_of = tuple(links.column(one.node_id, one.column) for one in inputs)
    return SwitchedOff(links.column(ref.node_id, ref.column), made_of, explorer_page(ref.node_id, ref.column))


def _dashboards(site: Site, node: Node) -> list[str]:
    refs = (ColumnRef(node.id, column.name) for column in node.columns if column.sensitivity)
    return site.query.uses.dashboards([node.id], refs)


def _table(site: Site, node: Node, found: dict[ColumnRef, Sensitivity]) -> SensitiveTable:
    links = links_of(site)
    refs = [ColumnRef(node.id, column.name) for column in node.columns if column.sensitivity]
    columns = []
    for ref in refs[:_MOST_COLUMNS]:
        steps: list[ColumnLink] = []
        mark = found[ref]
        while mark.via in found and mark.via and len(steps) < _MOST_STEPS:
            steps.insert(0, links.column(mark.via.node_id, mark.via.column))
            mark = found[mark.via]
        own = found[ref]
        link = links.column(node.id, ref.column)
        explorer = explorer_page(node.id, ref.column)
        columns.append(
            SensitiveColumn(ref.column, link, own.labels, own.inherited, tuple(steps), mark.inherited, explorer)
        )
    dashboards = links.capped(_dashboards(site, node), _MOST_LINKS)
    return SensitiveTable(links.node(node.id), tuple(columns), len(refs) - len(columns), dashboards)
