"""The semantic layer: semantic models, metrics and saved queries, and the table columns that a metric reads."""

from collections.abc import Iterator, Mapping

from catalog.model.details import Details, MetricDetails, SavedQueryDetails, SemanticField, SemanticModelDetails
from catalog.model.nodes import Node
from catalog.read.dbt import shapes
from catalog.read.dbt.metric_wording import non_additive_rows, percentile
from catalog.read.dbt.metrics import MetricReader, read_old_metric
from catalog.read.dbt.semantic_filters import conditions, fields_in, ordering, without_jinja
from catalog.read.dbt.semantic_index import SemanticIndex
from catalog.read.dbt.values import prose, text, word, words
from catalog.support.frozen import replace
from catalog.support.walking import walk

KINDS = ("semantic_model", "metric", "saved_query")


def with_semantic_details(nodes: Mapping[str, Node], entries: Mapping[str, shapes.Entry]) -> Iterator[Node]:
    """Gives the node of each manifest entry, with its details added."""
    index = SemanticIndex(nodes, entries)
    details = {id_: _details(nodes[id_], entry, index) for id_, entry in entries.items()}
    metrics = {id_: found for id_, found in details.items() if isinstance(found, MetricDetails)}
    for id_, found in details.items():
        yield replace(nodes[id_], details=_with_inputs(id_, metrics, nodes) if id_ in metrics else found)


def _with_inputs(id_: str, metrics: Mapping[str, MetricDetails], nodes: Mapping[str, Node]) -> MetricDetails:
    """Completes a metric with what its inputs read. A metric made from other metrics reads all that they read."""
    reached = walk([id_], lambda metric: (parent for parent in nodes[metric].parents if parent in metrics))
    return replace(
        metrics[id_],
        measures=tuple(dict.fromkeys(name for one in reached for name in metrics[one].measures)),
        expressions=tuple(dict.fromkeys(pair for one in reached for pair in metrics[one].expressions)),
    )


def _details(node: Node, entry: shapes.Entry, index: SemanticIndex) -> Details:
    if node.kind == "semantic_model":
        return SemanticModelDetails(_semantic_fields(entry))
    if node.kind == "saved_query":
        query = entry.query_params or shapes.Query()
        return SavedQueryDetails(
            metrics=words(query.metrics),
            group_by=tuple(map(without_jinja, words(query.group_by))),
            filters=tuple(map(without_jinja, conditions(query.where))),
            exports=words([export.name for export in entry.exports or ()]),
            order_by=tuple(map(ordering, words(query.order_by))),
            limit=query.limit,
            named_fields=fields_in(*words(query.group_by, query.order_by), *conditions(query.where)),
        )
    if entry.type_params is None:
        return read_old_metric(entry, index.table_of(node))
    return MetricReader(index, entry, entry.type_params).details()


def _semantic_fields(entry: shapes.Entry) -> tuple[SemanticField, ...]:
    roles = {"entity": entry.entities, "dimension": entry.dimensions, "measure": entry.measures}
    return tuple(
        SemanticField(
            role=role,
            name=one.name,
            type=word(one.type or one.agg),
            expression=text(one.expr),
            description=prose(one.description),
            manner=", ".join(filter(None, (percentile(one), non_additive_rows(one)))),
        )
        for role, fields in roles.items()
        for one in fields or ()
        if isinstance(one, shapes.SemanticField)
    )
