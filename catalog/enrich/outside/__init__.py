"""Joins what was collected outside dbt to the catalog: loaders upstream of it, and dashboards downstream."""

from collections.abc import Sequence

from catalog.enrich.lineage.descriptions import inherit_descriptions
from catalog.enrich.lineage.sensitivity import spread_sensitivity
from catalog.enrich.outside.connected import connected
from catalog.enrich.outside.matching import TableMatcher
from catalog.enrich.outside.nodes import joined, merged
from catalog.model.catalog import Catalog, Collection
from catalog.model.outside import Outside
from catalog.settings.setup import Setup
from catalog.support.collected import Collected
from catalog.support.frozen import replace
from catalog.support.wording import counted


def add_outside(catalog: Catalog, collections: Sequence[tuple[str, Collected[Outside]]], setup: Setup) -> Catalog:
    """Adds the collected nodes. It follows column lineage, and hands descriptions and sensitive marks on."""
    if not collections:
        return catalog
    settings = setup.settings
    outside = merged(node for _, one in collections for node in one.content.nodes)
    matcher = TableMatcher(catalog, settings.warehouse, setup.reporter)
    own_ids = {node.id: table.id for node in outside.values() if (table := matcher.find(node.tables))}
    kept = outside.keys() - own_ids.keys() if settings.keep_unconnected else connected(outside, own_ids)
    nodes = catalog.with_nodes(joined(catalog, outside, own_ids, kept)).nodes
    summaries = tuple(
        Collection(kind, one.at, sum(node.id not in kept and node.id not in own_ids for node in one.content.nodes))
        for kind, one in collections
    )
    for summary in summaries:
        if summary.left_out:
            setup.reporter.note(
                f"Left out {counted(summary.left_out, 'node')} from `collect {summary.kind}` that no table of this "
                "catalog connects to. If that is unexpected, check `warehouse.databases` and `warehouse.schemas`."
            )
    catalog = replace(catalog, nodes=dict(sorted(nodes.items())), collections=summaries)
    return spread_sensitivity(_with_descriptions(catalog, kept), settings.lineage.sensitive)


def _with_descriptions(catalog: Catalog, added: set[str]) -> Catalog:
    feeding = catalog.graph.upstream(added)
    tables = (catalog.nodes[id_] for id_ in catalog.graph.order if id_ in feeding)
    return catalog.with_nodes(node for node in inherit_descriptions(tables) if node.id in added)
