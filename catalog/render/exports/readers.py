"""The rows for metrics and dashboards, which the CSV files and the workbook share."""

from collections.abc import Iterator

from catalog.model.details import ExposureDetails, MetricDetails
from catalog.model.nodes import Node
from catalog.render.exports.cells import joined
from catalog.render.site import Site
from catalog.render.titles import titles_of


def metrics_of(site: Site) -> Iterator[tuple[Node, MetricDetails]]:
    for node in site.catalog.nodes.values():
        if node.traits.is_metric:
            yield node, node.details if isinstance(node.details, MetricDetails) else MetricDetails()


def dashboards_of(site: Site) -> Iterator[tuple[Node, ExposureDetails]]:
    for node in site.catalog.nodes.values():
        if node.traits.is_dashboard:
            yield node, node.details if isinstance(node.details, ExposureDetails) else ExposureDetails()


def calculation(site: Site, metric: MetricDetails) -> tuple[str, str, str, str]:
    """Gives a metric's formula, its filters, the rest in words, and the columns behind it."""
    columns = joined(f"{titles_of(site)[ref.node_id]}.{ref.column}" for ref in metric.columns)
    return metric.definition, "\n".join(metric.filters), "\n".join(note.line for note in metric.notes), columns


def read_by(site: Site, node: Node) -> str:
    """Lists what a dashboard reads, with its sheets' datasets in place of its sheets."""
    own = (id_ for id_ in node.parents if not site.catalog.nodes[id_].traits.is_part)
    return joined(titles_of(site)[id_] for id_ in dict.fromkeys([*own, *site.query.shown.columns_of(node)]))
