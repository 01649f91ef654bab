"""The page that shows where sensitive data goes, and where it may go unseen."""

from collections.abc import Iterator

from catalog.enrich.lineage.sensitivity import marks
from catalog.model.addresses import SENSITIVE
from catalog.model.columns import ColumnRef, Sensitivity
from catalog.model.nodes import Node
from catalog.render.output import Page
from catalog.render.pages.links import Capped, ColumnLink, NodeLink, links_of
from catalog.render.pages.paging import Paging, paged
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
    """Towards it, from a marked column unless `path_is_cut`."""
    path_is_cut: bool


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


class Overview(Frozen, frozen=True):
    dashboards: Capped
    blind_spots: tuple[BlindSpot, ...]
    more_blind_spots: int
    marked_tables: Capped


class SensitivePage(Frozen, frozen=True):
    labels: tuple[str, ...]
    marked: int
    inherited: int
    table_count: int
    overview: Overview | None
    """On the first page only."""
    tables: tuple[SensitiveTable, ...]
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
    overview = _overview(site, holders)
    for path, nodes, paging in paged(SENSITIVE, holders, _TABLES_PER_PAGE):
        model = SensitivePage(
            labels=site.settings.lineage.sensitive,
            marked=len(found) - inherited,
            inherited=inherited,
            table_count=len(holders),
            overview=overview if path == SENSITIVE else None,
            tables=tuple(_table(site, node, found) for node in nodes),
            paging=paging,
        )
        yield Page(path, "Sensitive data", "sensitive", model)


def _overview(site: Site, holders: list[Node]) -> Overview:
    links, nodes = links_of(site), site.catalog.nodes
    labels = site.settings.lineage.sensitive
    marked = [node.id for node in site.catalog.tables() if marks(node.tags, node.meta, labels)]
    holding = {node.id for node in holders} | set(marked)
    spots = site.query.unseen_reads(holding)
    return Overview(
        links.capped(sorted({id_ for node in holders for id_ in _dashboards(site, node)}), _MOST_BLIND_SPOTS),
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
    )


def _dashboards(site: Site, node: Node) -> list[str]:
    return sorted(dashboard.id for dashboard in site.query.dashboards_on(node.id))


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
        columns.append(SensitiveColumn(ref.column, link, own.labels, own.inherited, tuple(steps), mark.inherited))
    dashboards = links.capped(_dashboards(site, node), _MOST_LINKS)
    return SensitiveTable(links.node(node.id), tuple(columns), len(refs) - len(columns), dashboards)
