"""The semantic layer: semantic models, metrics and saved queries, and the table columns that a metric reads."""

import re
from collections.abc import Iterator, Mapping

from catalog.model.details import Details, MetricDetails, SavedQueryDetails, SemanticField, SemanticModelDetails
from catalog.model.nodes import Node
from catalog.read.dbt import shapes
from catalog.read.dbt.values import prose, text, word, words
from catalog.support.frozen import replace

KINDS = ("semantic_model", "metric", "saved_query")
_FILTER_FIELD = re.compile(r"""\b(?:Dimension|TimeDimension|Entity)\(\s*["']([^"']+)["']""")
_KEY_ENTITIES = ("primary", "unique", "natural")


def with_semantic_details(nodes: Mapping[str, Node], entries: Mapping[str, shapes.Entry]) -> Iterator[Node]:
    """The nodes that `entries` are of, each with its details."""
    layer = _Layer(nodes, entries)
    details = {id_: layer.details(nodes[id_], entry) for id_, entry in entries.items()}
    metrics = {id_: found for id_, found in details.items() if isinstance(found, MetricDetails)}
    for id_, found in details.items():
        yield replace(nodes[id_], details=_with_inputs(id_, metrics, nodes) if id_ in metrics else found)


def _with_inputs(id_: str, metrics: Mapping[str, MetricDetails], nodes: Mapping[str, Node]) -> MetricDetails:
    """Completes a metric with what its inputs read. A metric made from other metrics reads all that they read."""
    reached, seen = [id_], {id_}
    for current in reached:
        inputs = [parent for parent in nodes[current].parents if parent in metrics and parent not in seen]
        seen.update(inputs)
        reached += inputs
    return replace(
        metrics[id_],
        measures=tuple(dict.fromkeys(name for one in reached for name in metrics[one].measures)),
        expressions=tuple(dict.fromkeys(pair for one in reached for pair in metrics[one].expressions)),
    )


class _Layer:
    def __init__(self, nodes: Mapping[str, Node], entries: Mapping[str, shapes.Entry]) -> None:
        self._nodes = nodes
        self._tables: dict[str, str] = {}
        self._measures: dict[str, tuple[str, SemanticField]] = {}
        # By (table id or key entity, field name), since a filter names a field through the entity that joins to it.
        self._fields: dict[tuple[str, str], tuple[str, str]] = {}
        for id_, entry in entries.items():
            if nodes[id_].kind == "semantic_model":
                self._index(nodes[id_], entry)

    def _index(self, node: Node, entry: shapes.Entry) -> None:
        table = self._tables[node.name] = self._table_of(node)
        fields = _semantic_fields(entry)
        keys = words(
            [one.name for one in fields if one.role == "entity" and one.type in _KEY_ENTITIES], entry.primary_entity
        )
        for one in fields:
            if one.role == "measure":
                self._measures[one.name] = (table, one)
            else:
                self._fields.update({(key, one.name): (table, one.expression or one.name) for key in (table, *keys)})

    def _table_of(self, node: Node) -> str:
        return next((parent for parent in node.parents if self._nodes[parent].is_table), "")

    def details(self, node: Node, entry: shapes.Entry) -> Details:
        if node.kind == "semantic_model":
            return SemanticModelDetails(_semantic_fields(entry))
        if node.kind == "saved_query":
            query = entry.query_params or shapes.Query()
            exports = words([export.name for export in entry.exports or ()])
            return SavedQueryDetails(words(query.metrics), words(query.group_by), _conditions(query.where), exports)
        if entry.type_params is None:
            return _old_metric(entry, self._table_of(node))
        return self._metric(node, entry, entry.type_params)

    def _metric(self, node: Node, entry: shapes.Entry, parameters: shapes.MetricParameters) -> MetricDetails:
        conversion = parameters.conversion_type_params or shapes.Conversion()
        measures = [one for one in (parameters.measure, conversion.base_measure, conversion.conversion_measure) if one]
        inputs = [*measures, parameters.numerator, parameters.denominator, *(parameters.metrics or ())]
        filters = _conditions(entry.filter, *(one.filter for one in inputs if one))
        sums = [self._measures[one.name] for one in measures if one.name in self._measures]
        if own := parameters.metric_aggregation_params:
            measure = SemanticField("measure", node.name, word(own.agg), text(own.expr or parameters.expr))
            sums = [(self._tables.get(own.semantic_model, ""), measure)]
        expressions = [(table, measure.expression or measure.name) for table, measure in sums]
        expressions += [
            pair for condition in filters for pair in self._filtered_on(condition, sums[0][0] if sums else "")
        ]
        return MetricDetails(
            type=word(entry.type),
            definition=_definition(parameters, [measure for _, measure in sums]),
            filters=filters,
            measures=words([one.name for one in measures]),
            expressions=tuple(pair for pair in expressions if pair[0]),
        )

    def _filtered_on(self, condition: str, own_table: str) -> Iterator[tuple[str, str]]:
        if "{{" not in condition:
            yield own_table, condition
        for path in _FILTER_FIELD.findall(condition):
            parts = [own_table, *path.split("__")]
            # The last part may be a time grain, as in `order__ordered_at__month`.
            steps = ((parts[at - 1], parts[at]) for at in range(len(parts) - 1, 0, -1))
            if found := next(filter(None, map(self._fields.get, steps)), None):
                yield found


def _definition(parameters: shapes.MetricParameters, measures: list[SemanticField]) -> str:
    if parameters.numerator and parameters.denominator:
        return f"{parameters.numerator.name} / {parameters.denominator.name}"
    if conversion := parameters.conversion_type_params:
        steps = (
            conversion.conversion_measure or conversion.conversion_metric,
            conversion.base_measure or conversion.base_metric,
        )
        return " / ".join(step.name for step in steps if step)
    if measures:
        return f"{measures[0].type}({measures[0].expression or measures[0].name})"
    base = parameters.measure or (parameters.cumulative_type_params or shapes.Cumulation()).metric
    return text(parameters.expr) or (base.name if base else "")


def _old_metric(entry: shapes.Entry, table: str) -> MetricDetails:
    """A metric of dbt 1.0 to 1.5, which reads a model directly."""
    method, sql = word(entry.calculation_method or entry.type), text(entry.expression or entry.sql)
    is_derived = method in ("derived", "expression")
    filters = tuple(f"{one.field} {one.operator} {one.value}" for one in entry.filters or ())
    reads = (sql, *filters) if table and not is_derived else ()
    return MetricDetails(
        type=method,
        definition=sql if is_derived or not sql else f"{method}({sql})",
        filters=filters,
        expressions=tuple((table, expression) for expression in reads if expression not in ("", "*")),
    )


def _semantic_fields(entry: shapes.Entry) -> tuple[SemanticField, ...]:
    roles = {"entity": entry.entities, "dimension": entry.dimensions, "measure": entry.measures}
    return tuple(
        SemanticField(role, one.name, word(one.type or one.agg), text(one.expr), prose(one.description))
        for role, fields in roles.items()
        for one in fields or ()
        if isinstance(one, shapes.SemanticField)
    )


def _conditions(*filters: shapes.Filter | None) -> tuple[str, ...]:
    parts: list[shapes.Filter | shapes.WhereFilter] = []
    for one in filter(None, filters):
        parts += [one, *one.where_filters]
    return words([text(part.where_sql_template) for part in parts])
