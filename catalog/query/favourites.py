"""Which models to put before a newcomer."""

import heapq
from collections import Counter

from catalog.model.details import ModelDetails
from catalog.model.layers import ASIDE, Stage, stage_of
from catalog.model.nodes import Node
from catalog.query import Query
from catalog.query.usage import queries_of, rounded_down


def most_used(query: Query, limit: int) -> list[Node]:
    """Gives the tables that are queried most, and then the finished models that reach most dashboards and metrics."""

    def use(node: Node) -> tuple[int, bool, int, int]:
        children = len(query.children(node.id))
        return query.dashboards.count(node.id), bool(node.description), query.metrics.count(node.id), children

    def is_used(node: Node) -> bool:
        dashboards, is_described, metrics, children = use(node)
        # A table that only other models read, and that nobody described, is likely a helper.
        return bool(dashboards or metrics or (children and is_described))

    queried = (
        node for node in query.catalog.tables() if queries_of(node) and node.listed and not node.deprecation_date
    )
    unknown = (node for node in finished_models(query) if node.usage is None and is_used(node))
    return heapq.nlargest(limit, (*queried, *unknown), key=lambda node: (rounded_down(queries_of(node)), use(node)))


def starting_points(query: Query, limit: int, shown: list[Node]) -> list[Node]:
    """Gives the described final models that read the most tables, except those that are known to be unused."""

    def worth(node: Node) -> tuple[bool, int, int]:
        return bool(node.description), len(node.parents), sum(bool(column.description) for column in node.columns)

    ids = {node.id for node in shown}
    if any(map(queries_of, shown)):
        ids |= {node.id for node in query.catalog.tables() if node.usage and not queries_of(node)}
    return heapq.nlargest(limit, (node for node in finished_models(query) if node.id not in ids), key=worth)


def finished_models(query: Query) -> list[Node]:
    """Lists the models that people are meant to query. Where no layer is final, those of the last one."""
    models = [node for node in query.catalog.nodes.values() if _can_be_queried(node)]
    in_flow = [node for node in models if node.layer not in ASIDE]
    layers = {node.layer for node in in_flow}
    final = _final_layers(query) & layers or [layer for layer in query.catalog.layers if layer in layers][-1:]
    return [node for node in in_flow if node.layer in final or query.dashboards_on(node.id)] or models


def _can_be_queried(node: Node) -> bool:
    if not isinstance(node.details, ModelDetails) or not node.listed or node.materialized == "ephemeral":
        return False
    return not (node.is_stub or node.deprecation_date) and node.version in ("", node.details.latest_version)


def _final_layers(query: Query) -> set[str]:
    """Finds the layers that people query: by their names, or else because later layers read few of their tables."""
    nodes = query.catalog.nodes
    ranks = {layer: at for layer, at in query.catalog.layer_positions().items() if layer not in ASIDE}
    tables = [table for table in query.catalog.tables() if table.layer in ranks]
    sizes = Counter(table.layer for table in tables)
    feeding = Counter(
        table.layer
        for table in tables
        if any(ranks.get(nodes[child].layer, -1) > ranks[table.layer] for child in query.children(table.id))
    )

    def is_final(layer: str) -> bool:
        stage = stage_of(layer)
        if stage is None or stage == Stage.CORE:
            return 4 * feeding[layer] < sizes[layer]
        return stage > Stage.CORE

    return set(filter(is_final, sizes))
