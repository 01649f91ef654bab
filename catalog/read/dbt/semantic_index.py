"""Finds the measures, dimensions and entities that metrics name, each with its table."""

from collections.abc import Iterator, Mapping

from catalog.model.nodes import Node
from catalog.read.dbt import shapes
from catalog.read.dbt.values import text, word, words
from catalog.support.frozen import replace

_KEY_ENTITIES = ("primary", "unique", "natural")


class SemanticIndex:
    def __init__(self, nodes: Mapping[str, Node], entries: Mapping[str, shapes.Entry]) -> None:
        self._nodes = nodes
        self.metric_labels = {nodes[id_].name: nodes[id_].label for id_ in entries if nodes[id_].traits.is_metric}
        self._metrics = {
            nodes[id_].name: one.type_params for id_, one in entries.items() if nodes[id_].traits.is_metric
        }
        self.measures: dict[str, tuple[str, shapes.SemanticField]] = {}
        self._models: dict[str, tuple[str, str]] = {}
        """Each semantic model's table id and default time dimension."""
        self._secondary_keys: set[str] = set()
        # By (table id or key entity, field name), since a filter names a field through the entity that joins to it.
        self._fields: dict[tuple[str, str], tuple[str, str]] = {}
        for id_, entry in entries.items():
            if nodes[id_].kind == "semantic_model":
                self._add(nodes[id_], entry)

    def _add(self, node: Node, entry: shapes.Entry) -> None:
        table, entities = self.table_of(node), entry.entities or ()
        self._models[node.name] = (table, word(entry.defaults.agg_time_dimension) if entry.defaults else "")
        keys = words([one.name for one in entities if word(one.type).lower() in _KEY_ENTITIES], entry.primary_entity)
        self._secondary_keys.update(one.name for one in entities if word(one.type).lower() == "unique")
        self.measures.update({one.name: self.with_table_and_defaults(node.name, one) for one in entry.measures or ()})
        for one in (*entities, *(entry.dimensions or ())):
            if isinstance(one, shapes.SemanticField):
                sql = text(one.expr).strip() or one.name
                self._fields.update({(key, one.name): (table, sql) for key in (table, *keys)})

    def table_of(self, node: Node) -> str:
        return next((parent for parent in node.parents if self._nodes[parent].is_table), "")

    def with_table_and_defaults(
        self, semantic_model: str, measure: shapes.SemanticField
    ) -> tuple[str, shapes.SemanticField]:
        """Gives a measure's table, and the measure with the defaults of its semantic model."""
        table, time = self._models.get(semantic_model, ("", ""))
        return table, replace(measure, agg_time_dimension=measure.agg_time_dimension or time)

    def field(self, own_table: str, path: list[str]) -> tuple[str, str] | None:
        """Finds the table and the SQL of a dimension or an entity, given the entities that lead to it and its name."""
        *entities, name = path
        return self._fields.get((entities[-1] if entities else own_table, name))

    def join_keys(self, own_table: str, path: list[str]) -> Iterator[tuple[str, str]]:
        """Gives the table and the SQL of each key, on both sides of the joins that lead to a field."""
        table = own_table
        for entity in path[:-1]:
            near, far = self._fields.get((table, entity)), self._fields.get((entity, entity))
            if far and far[0] != table:
                yield from filter(None, (near, far))
                table = far[0]

    def table_measured(self, name: str) -> str:
        """Gives the table of a measure, or of a simple metric."""
        own = self._metrics.get(name)
        if name not in self.measures and own and own.metric_aggregation_params:
            return self._models.get(own.metric_aggregation_params.semantic_model, ("", ""))[0]
        measure = own.measure.name if name not in self.measures and own and own.measure else name
        return self.measures[measure][0] if measure in self.measures else ""

    def field_as_sql(self, table: str, sql: str, path: list[str]) -> str:
        """Writes a field as SQL over its table. If the join is not by the primary key, it names the entity."""
        name = self._nodes[table].name if table else ""
        field = f"({sql})" if not sql.isidentifier() else f"{name}.{sql}" if name else sql
        return f"{field} (through {path[-2]})" if len(path) > 1 and path[-2] in self._secondary_keys else field
