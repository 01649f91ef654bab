"""Finds the columns that each metric reads."""

from catalog.enrich.lineage.planner import Planner
from catalog.enrich.lineage.tracer import Tracer
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.details import MetricDetails
from catalog.model.nodes import Node
from catalog.support.frozen import replace


def with_metric_columns(catalog: Catalog, planner: Planner, tracer: Tracer) -> list[Node]:
    metrics = [(node, node.details) for node in catalog.nodes.values() if isinstance(node.details, MetricDetails)]
    pairs = sorted({pair for _, details in metrics for pair in details.expressions if pair[0] in catalog.nodes})
    jobs = [planner.expression_job(*pair) for pair in pairs]
    read = {
        pair: [ColumnRef(edge.from_id, edge.from_column) for edge in tracer.result(key).column_edges(job)]
        for pair, job, key in zip(pairs, jobs, tracer.run(jobs), strict=True)
    }
    changed = []
    for node, details in metrics:
        columns = dict.fromkeys(column for pair in details.expressions for column in read.get(pair, ()))
        changed.append(replace(node, details=replace(details, columns=tuple(columns))))
    return changed
