"""Joins what was collected outside dbt to the catalog: loaders upstream of it, and dashboards downstream."""

from collections.abc import Sequence, Set
from functools import partial

from catalog.enrich.lineage.descriptions import inherit_descriptions
from catalog.enrich.lineage.planner import Planner
from catalog.enrich.lineage.sensitivity import spread_sensitivity
from catalog.enrich.lineage.tracer import OF_COLLECTED, Tracer
from catalog.enrich.outside.connected import connected
from catalog.enrich.outside.dashboard_urls import same_dashboards
from catalog.enrich.outside.dbts_work import without_dbts_work
from catalog.enrich.outside.exposures import with_declared_columns
from catalog.enrich.outside.folders import with_folders_joined
from catalog.enrich.outside.matching import own_table
from catalog.enrich.outside.nodes import catalog_nodes, merged_by_id
from catalog.enrich.outside.queries import with_traced_sql
from catalog.model.catalog import Catalog, Collection
from catalog.model.outside import Outside
from catalog.model.table_names import TableIndex
from catalog.read.collected import OUTSIDE_FILES
from catalog.settings.setup import Setup
from catalog.support.collected import Collected, is_real_date
from catalog.support.frozen import replace
from catalog.support.wording import counted

Collections = Sequence[tuple[str, Collected[Outside]]]


def add_outside(catalog: Catalog, collections: Collections, setup: Setup) -> Catalog:
    """Adds the collected nodes, and the columns that exposures declare.

    It must run after column lineage, since it passes descriptions and sensitive marks on to the new nodes.
    """
    declaring = with_declared_columns(catalog, setup.reporter)
    if not collections and not declaring:
        return catalog
    before = catalog.nodes.keys()
    catalog = catalog.with_nodes(declaring)
    if collections:
        catalog = _with_collected(catalog, collections, setup)
    catalog = _with_descriptions(catalog, (catalog.nodes.keys() - before) | {node.id for node in declaring})
    return spread_sensitivity(catalog, setup.settings.lineage.sensitive)


def _with_collected(catalog: Catalog, collections: Collections, setup: Setup) -> Catalog:
    settings = setup.settings
    find_table = partial(own_table, TableIndex(catalog.tables(), settings.warehouse), setup.reporter)
    found = [node for _, one in collections for node in one.content.nodes]
    if any(node.sql for node in found):
        dialect = Planner(catalog, settings.lineage).dialect(min(catalog.projects, default=""))
        with Tracer(setup.cache, settings.lineage.timeout, setup.reporter, OF_COLLECTED) as tracer:
            found = list(with_traced_sql(found, find_table, tracer, dialect))
    outside = with_folders_joined(merged_by_id(found))
    own_ids = {
        node.id: table.id
        for node in outside.values()
        if (table := find_table(node.tables, is_written=bool(node.parents)))
    }
    outside = without_dbts_work(outside, {id_ for id_, own in own_ids.items() if catalog.nodes[own].traits.is_built})
    own_ids |= same_dashboards(catalog, outside.values())
    kept = outside.keys() - own_ids.keys() if settings.keep_unconnected else connected(outside, own_ids)
    nodes = catalog.with_nodes(catalog_nodes(catalog, outside, own_ids, kept)).nodes
    left_out = outside.keys() - kept - own_ids.keys()
    summaries = tuple(
        Collection(kind, one.at, sum(node.id in left_out for node in one.content.nodes))
        for kind, one in collections
        if is_real_date(one.at)  # A file that could not be read has no date.
    )
    for summary in summaries:
        if summary.left_out:
            source = f"`collect {summary.kind}`" if summary.kind in OUTSIDE_FILES else f"{summary.kind}.json"
            setup.reporter.note(
                f"Left out {counted(summary.left_out, 'node')} from {source} that no table of this "
                "catalog connects to. If that is unexpected, check `warehouse.databases` and `warehouse.schemas`."
            )
    return replace(catalog, nodes=dict(sorted(nodes.items())), collections=summaries)


def _with_descriptions(catalog: Catalog, added: Set[str]) -> Catalog:
    feeding = catalog.graph.upstream(added)
    tables = (catalog.nodes[id_] for id_ in catalog.graph.order if id_ in feeding)
    return catalog.with_nodes(node for node in inherit_descriptions(tables) if node.id in added)
